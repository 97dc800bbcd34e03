//! The page for `acutance restore`.

use std::path::Path;

use acutance::raster::{Dataset, Source};
use acutance::restore::{Band, Summary};
use acutance::{Engine, Evidence, Nodata, Scene, UNWATCHED};
use anyhow::Result;

use super::chart::{Series, chart};
use super::{FREQUENCY, Page, images, name};
use crate::summary::restore::{choices, evidence_rows};

/// The most bands that get pictures. The rest get only their row in the table.
const BANDS_PICTURED: usize = 4;

impl Page {
    /// Once `output` is written.
    pub fn of_restoration(
        engine: &Engine,
        input: &Dataset,
        output: &Path,
        summary: &Summary,
    ) -> Result<String> {
        let (restored, fill) =
            (Dataset::open(output)?, summary.fill.value().filter(|value| input.shape().sample.holds(*value)));
        let before = Scene::new(engine, input, fill.map_or(Nodata::None, Nodata::Value), UNWATCHED)?;
        let after = Scene::new(engine, &restored, Nodata::None, UNWATCHED)?;
        let mut page = Self {
            title: format!("{} restored as {}", name(input.path()), name(output)),
            body: String::new(),
        };

        let cells = |band: &Band| {
            let own = [("band", band.band.to_string()), ("filter", choices(summary.method, band))];
            own.into_iter().chain(evidence_rows(&band.design.evidence))
        };
        let heading = summary.restored.first().map(|band| cells(band).map(|(name, _)| name.into()).collect());
        let rows =
            summary.restored.iter().map(|band| cells(band).map(|(_, value)| value).collect::<Vec<_>>());
        page.table(heading.into_iter().chain(rows));
        for band in summary.restored.iter().take(BANDS_PICTURED) {
            page.text("h2", &format!("Band {}", band.band));
            let first = images::busiest(&before, band.band - 1)?;
            let (window, mut second) = (first.window, after.chip(band.band - 1, first.window)?);
            // The output's fill lies where the input's does, but may have another value, and NPY declares none.
            for (after, _) in
                second.values.iter_mut().zip(&first.values).filter(|(_, before)| before.is_nan())
            {
                *after = f32::NAN;
            }
            page.body += &images::slider(&[first], &[second], window)?;
            let plane = band
                .design
                .blur
                .as_ref()
                .filter(|_| band.measured.is_none())
                .map(images::plane)
                .transpose()?;
            page.figures([gain(&band.design.evidence)].into_iter().chain(plane));
            if let Some(measurement) = &band.measured {
                page.measurement(Some((&before, band.band - 1)), measurement)?;
            }
        }
        Ok(page.finish())
    }
}

fn gain(Evidence { before, after, .. }: &Evidence) -> String {
    let last = before.mtf.x.len() - 1;
    let xs: Vec<_> = (0..=last).map(|at| 0.5 * at as f64 / last as f64).collect();
    let curves = [
        ("x dashed", "x before", &before.mtf.x),
        ("x", "x after", &after.mtf.x),
        ("y dashed", "y before", &before.mtf.y),
        ("y", "y after", &after.mtf.y),
    ];
    let series = curves.map(|(class, _, ys)| Series { class, xs: &xs, ys, sigmas: &[] });
    chart("MTF before and after", FREQUENCY, 0.5, &series, &curves.map(|(class, name, _)| (class, name)))
}
