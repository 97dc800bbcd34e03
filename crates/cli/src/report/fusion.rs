//! The page for `acutance pansharpen`.

use std::path::Path;

use acutance::pansharpen::{Product, Summary, Trial};
use acutance::raster::Dataset;
use acutance::raster::Window;
use acutance::{Engine, Nodata, Scene, UNWATCHED};
use anyhow::Result;

use super::{Page, images, name};
use crate::summary::{assess, pansharpen};

impl Page {
    /// Once `output` is written.
    pub fn of_fusion(
        engine: &Engine,
        product: &Product,
        output: &Path,
        summary: &Summary,
        trials: &[Trial],
    ) -> Result<String> {
        let mut page = Self { title: format!("Pansharpened as {}", name(output)), body: String::new() };
        let inputs: Vec<_> = product.paths().into_iter().map(name).collect();
        page.text("p", &format!("From {}.", inputs.join(", ")));
        page.paragraphs(&pansharpen::findings(summary));

        let (file, pair) = (Dataset::open(output)?, product.pair(engine, UNWATCHED)?);
        let sharp = Scene::new(engine, &file, summary.nodata.map_or(Nodata::None, Nodata::Value), UNWATCHED)?;
        let window = images::busiest(&sharp, 0)?.window;
        let on_pan =
            Window { col: summary.window.col + window.col, row: summary.window.row + window.row, ..window };
        let (coarse, colours) = (pair.bands_on_pan(on_pan)?, product.true_colour());
        let after = colours.iter().map(|band| sharp.chip(*band, window)).collect::<Result<Vec<_>, _>>()?;
        page.body += &images::slider(&colours.map(|band| coarse[band].clone()), &after, window)?;

        page.text("h2", "Each method on this scene");
        let Some(first) = trials.first() else {
            page.text("p", "The scene has too few valid pixels to score the methods on.");
            return Ok(page.finish());
        };
        page.text(
            "p",
            &format!(
                "By Wald's protocol: on the scene's most detailed part, both inputs are aligned and degraded by the ratio, \
                 and each result is compared with {} pixels of the bands as they were. The least ERGAS comes first.",
                first.scores.pixels
            ),
        );
        let heading =
            assess::score_rows(&first.scores).map(|(name, _, best)| format!("{name} (best {best})"));
        let mut ranked = trials.to_vec();
        ranked.sort_by(|a, b| a.scores.ergas.total_cmp(&b.scores.ergas));
        let rows = ranked.iter().map(|Trial { method, scores, .. }| {
            let name = match method {
                Some(method) if *method == summary.treatment.method => format!("{method}, as used"),
                Some(method) => method.to_string(),
                None => "enlarging alone".into(),
            };
            (name, assess::score_rows(scores).map(|(_, value, _)| value))
        });
        page.table(
            [("method".into(), heading)]
                .into_iter()
                .chain(rows)
                .map(|(name, cells)| [name].into_iter().chain(cells)),
        );
        Ok(page.finish())
    }
}
