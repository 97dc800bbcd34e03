//! The pages for `acutance spectra`.

use std::path::Path;

use acutance::raster::{Block, Dataset, Description, Source};
use acutance::spectra::{Calibrated, Calibration};
use anyhow::Result;
use base64::prelude::*;

use super::chart::{Series as Curve, chart};
use super::{Page, images, name};
use crate::picture;
use crate::summary::spectra::{contents, findings};

/// The most values that a page holds. A larger cube is shown with every few of its pixels.
const MOST_VALUES: usize = 8 << 20;
/// Stands for NaN among the page's 16-bit values.
const UNKNOWN: u16 = u16::MAX;

/// What red, green and blue see of a wavelength: bells that follow sRGB's primaries.
fn primaries(nanometres: f64) -> [f64; 3] {
    [(610.0, 38.0), (545.0, 40.0), (460.0, 35.0)]
        .map(|(centre, width): (f64, f64)| (-((nanometres - centre) / width).powi(2)).exp())
}

fn figure(title: &str, across: &str, points: &[[f64; 2]]) -> String {
    let (xs, ys): (Vec<_>, Vec<_>) = points.iter().map(|[x, y]| (*x, *y)).unzip();
    chart(title, across, f64::INFINITY, &[Curve { class: "x", xs: &xs, ys: &ys, sigmas: &[] }], &[])
}

fn resolution(curve: &[[f64; 2]]) -> String {
    figure("A line's full width at half its height, nm", "wavelength, nm", curve)
}

impl Page {
    /// The page for `spectra calibrate`.
    pub fn of_calibration(output: &Path, found: &Calibrated) -> String {
        let mut page = Self { title: format!("Calibration {}", name(output)), body: String::new() };
        page.calibration(found);
        page.finish()
    }

    /// The same for a notebook. Of a calibration that was loaded, the residuals are not known.
    pub fn calibration_cell(calibration: &Calibration, found: Option<&Calibrated>) -> Result<String> {
        let mut page = Self { title: String::new(), body: String::new() };
        if let Some(found) = found {
            page.calibration(found);
            return Ok(page.cell());
        }
        let ([rows, cols], [first, last]) = (calibration.grid(), calibration.usable_range());
        let (window, response) =
            (calibration.window(), if calibration.is_corrected() { "known" } else { "unknown" });
        page.text("p", &format!("{rows} × {cols} sub-images, sharing window {window}; {first} to {last} nm; response {response}"));
        page.figures([resolution(&calibration.resolution_curve()?)]);
        Ok(page.cell())
    }

    fn calibration(&mut self, found: &Calibrated) {
        self.paragraphs(&findings(found));
        let residuals: Vec<_> = found
            .registration_residuals
            .iter()
            .zip(1..)
            .map(|(residual, index)| [f64::from(index), *residual])
            .collect();
        self.figures([
            resolution(&found.resolution),
            figure("Registration residual, pixels", "sub-image", &residuals),
        ]);
    }

    /// The page for `spectra reconstruct`, once `cube` is written with the `nodata` that was asked for.
    pub fn of_cube(cube: &Path, about: &Description, nodata: Option<f64>) -> Result<String> {
        let (series, mut page) = (
            Dataset::open_frames(cube)?,
            Self { title: format!("Cube {}", name(cube)), body: String::new() },
        );
        let shape = series.shape();
        // NPY declares no fill, and that of integers is by default their least.
        let fill = series.nodata().or(nodata).unwrap_or(shape.sample.range().0) as f32;
        let step = (shape.block().samples() as f64 / MOST_VALUES as f64).sqrt().ceil() as usize;
        let band = |band: usize| -> Result<Vec<f32>> {
            let values = series.read_f32(&Block { window: shape.window(), bands: band..band + 1 })?;
            Ok(values
                .chunks(shape.width)
                .step_by(step)
                .flat_map(|row| row.iter().copied().step_by(step))
                .map(|value| if value == fill { f32::NAN } else { value })
                .collect())
        };
        let (bands, width) =
            ((0..shape.bands).map(band).collect::<Result<Vec<_>>>()?, shape.width.div_ceil(step));

        // A cube that misses one of the primaries is spread over all three instead.
        let (first, last) = (about.centres[0], about.centres[shape.bands - 1]);
        let is_visible = first <= 500.0 && last >= 600.0;
        let seen = |at: f64| {
            primaries(if is_visible { at } else { 440.0 + 190.0 * (at - first) / (last - first).max(1.0) })
        };
        let channel = |primary: usize| {
            let mut sums = vec![[0.0_f32; 2]; bands[0].len()];
            for (band, centre) in bands.iter().zip(&about.centres) {
                let (weight, known) = (
                    seen(*centre)[primary] as f32,
                    sums.iter_mut().zip(band).filter(|(_, value)| !value.is_nan()),
                );
                known.for_each(|(sum, value)| *sum = [sum[0] + weight * value, sum[1] + weight]);
            }
            sums.into_iter().map(|[sum, weight]| (sum / weight).max(0.0).powf(1.0 / 2.2)).collect::<Vec<_>>()
        };
        let channels = [0, 1, 2].map(channel);
        let png = picture::png(
            &channels.each_ref().map(|channel| (&**channel, [0.0, images::stretch(channel)[1]])),
            width,
        )?;

        let all = bands.concat();
        let [least, most] =
            all.iter().fold([0.0_f32; 2], |[least, most], value| [least.min(*value), most.max(*value)]);
        let unit = (most - least).max(f32::MIN_POSITIVE) / f32::from(UNKNOWN - 1);
        let coded = all.iter().flat_map(|value| {
            if value.is_nan() { UNKNOWN } else { ((value - least) / unit).round() as u16 }.to_le_bytes()
        });
        page.text("p", &contents(about));
        let colour = if is_visible {
            "In true colour, balanced to its brightest"
        } else {
            "In false colour, from blue to red"
        };
        page.text("p", &format!("{colour}. Click a pixel for its spectrum."));
        page.body += &format!(
            r#"<div class="figures cube" data-wavelengths="{:?}" data-least="{least:e}" data-unit="{unit:e}" data-step="{step}" data-values="{}">{}<figure><figcaption></figcaption><svg viewBox="0 0 440 300"></svg></figure></div>"#,
            about.centres,
            BASE64_STANDARD.encode(coded.collect::<Vec<_>>()),
            images::image(&png, r#"alt="The cube""#),
        );
        Ok(page.finish())
    }
}
