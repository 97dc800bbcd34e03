//! The page for `acutance mtf`.

use std::path::Path;

use acutance::mtf::Measurement;
use acutance::{Blur, Scene};
use anyhow::Result;

use super::chart::{Series, chart};
use super::{FREQUENCY, Page, images, name};
use crate::summary::mtf::{conclusions, table};

impl Page {
    /// With the targets marked on `band` of `scene`.
    pub fn of_measurement(
        input: &Path,
        scene: &Scene,
        band: usize,
        measurement: &Measurement,
    ) -> Result<String> {
        let mut page =
            Self { title: format!("MTF of {}, band {}", name(input), band + 1), body: String::new() };
        page.measurement(Some((scene, band)), measurement)?;
        Ok(page.finish())
    }

    /// A measurement's figures, for a notebook.
    pub fn measurement_cell(measurement: &Measurement) -> Result<String> {
        let mut page = Self { title: String::new(), body: String::new() };
        page.measurement(None, measurement)?;
        Ok(page.cell())
    }

    pub(super) fn measurement(
        &mut self,
        image: Option<(&Scene, usize)>,
        measurement: &Measurement,
    ) -> Result<()> {
        self.text("h3", "Measured MTF");
        self.paragraphs(&conclusions(measurement));

        let targets = measurement.targets.iter().map(|target| Series {
            class: "target",
            xs: &target.curve.frequency,
            ys: &target.curve.mtf,
            sigmas: &[],
        });
        let combined = measurement.mtf.curves().map(|(class, curve)| Series {
            class,
            xs: &curve.frequency,
            ys: &curve.mtf,
            sigmas: &curve.sigma,
        });
        let legend: Vec<_> = measurement
            .mtf
            .curves()
            .map(|(name, _)| (name, name))
            .chain([("target", "each target")])
            .collect();
        let mut figures = vec![
            chart("MTF, ± 2σ", FREQUENCY, 0.8, &targets.chain(combined).collect::<Vec<_>>(), &legend),
            images::plane(&Blur::Mtf(measurement.mtf.clone().into()))?,
        ];

        // The most distinct target that faces each axis.
        let clearest = |class: &'static str, angles: std::ops::Range<f64>| {
            let facing = measurement.targets.iter().zip(1..).filter(|(target, _)| {
                target.spread.is_some() && target.angle.is_some_and(|angle| angles.contains(&angle))
            });
            let (target, number): (_, usize) = facing.max_by(|a, b| a.0.snr.total_cmp(&b.0.snr))?;
            Some((class, format!("target {number}, along {class}"), target.spread.as_ref()?))
        };
        let spreads: Vec<_> =
            [clearest("x", -45.0..45.0), clearest("y", 45.0..135.0)].into_iter().flatten().collect();
        let legend: Vec<_> = spreads.iter().map(|(class, name, _)| (*class, name.as_str())).collect();
        for (title, is_edge) in [("Edge spread function, ± 2σ", true), ("Line spread function, ± 2σ", false)]
            .into_iter()
            .filter(|_| !spreads.is_empty())
        {
            let series = spreads.iter().map(|(class, _, spread)| {
                let [ys, sigmas] = if is_edge { &spread.edge } else { &spread.line };
                Series { class, xs: &spread.distance, ys, sigmas }
            });
            figures.push(chart(title, "pixels", f64::INFINITY, &series.collect::<Vec<_>>(), &legend));
        }
        self.figures(figures);

        self.text("h3", "Targets");
        if let Some((scene, band)) = image {
            self.body += &images::preview(scene, band, &measurement.targets)?;
        }
        self.table(table(measurement));
        Ok(())
    }
}
