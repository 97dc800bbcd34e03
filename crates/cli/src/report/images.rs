//! The report's pictures: the scene with its targets, the MTF's plane, and before and after.

use std::fmt::Write;

use acutance::mtf::Target;
use acutance::raster::Window;
use acutance::{Blur, Chip, Scene};
use anyhow::Result;
use base64::prelude::*;

use crate::picture;

/// The longest side of the scene's preview, and of the part that the slider shows.
const PREVIEW: usize = 900;
const DETAIL: [usize; 2] = [900, 600];
/// The preview's longest side on the page, in the CSS pixels that its marks are sized in.
const PREVIEW_SHOWN: f64 = 700.0;

pub fn image(png: &[u8], attributes: &str) -> String {
    format!(r#"<img {attributes} src="data:image/png;base64,{}">"#, BASE64_STANDARD.encode(png))
}

/// The range that shows all but the darkest and the brightest half percent.
pub fn stretch(values: &[f32]) -> [f32; 2] {
    let mut valid: Vec<_> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    valid.sort_by(f32::total_cmp);
    [valid.len() / 200, valid.len().saturating_sub(1 + valid.len() / 200)]
        .map(|at| valid.get(at).copied().unwrap_or(0.0))
}

/// The whole scene, reduced, with a numbered box around each target.
pub fn preview(scene: &Scene, band: usize, targets: &[Target]) -> Result<String> {
    let whole = scene.shape().window();
    let step = whole.width.max(whole.height).div_ceil(PREVIEW);
    let mut values = Vec::new();
    for row in whole.rows().step_by(step) {
        let line = scene.chip(band, Window { row, height: 1, ..whole })?.values;
        values.extend(line.chunks(step).map(|run| run.iter().sum::<f32>() / run.len() as f32));
    }
    let png = picture::grey(&values, whole.width.div_ceil(step), stretch(&values))?;

    let unit = whole.width.max(whole.height) as f64 / PREVIEW_SHOWN;
    let mut marks = String::new();
    for (Target { window, .. }, number) in targets.iter().zip(1..) {
        let [width, height] = [window.width, window.height].map(|side| (side as f64).max(8.0 * unit));
        let (x, y) = (
            window.col as f64 + (window.width as f64 - width) / 2.0,
            window.row as f64 + (window.height as f64 - height) / 2.0,
        );
        write!(
            marks,
            r#"<rect x="{x}" y="{y}" width="{width}" height="{height}"/><text x="{x}" y="{}">{number}</text>"#,
            (y - 3.0 * unit).max(12.0 * unit)
        )?;
    }
    let (Window { width, height, .. }, font) = (whole, 13.0 * unit);
    let picture = image(&png, r#"alt="The scene""#);
    let widest = (PREVIEW_SHOWN * width as f64 / width.max(height) as f64).max(40.0);
    Ok(format!(
        r#"<div class="preview" style="max-width:{widest:.0}px">{picture}<svg viewBox="0 0 {width} {height}" font-size="{font}">{marks}</svg></div>"#
    ))
}

/// The MTF from −0.5 to 0.5 cycles per pixel along both axes, in steps of a tenth.
pub fn plane(blur: &Blur) -> Result<String> {
    const SIDE: usize = 256;
    let transfer = blur.transfer(SIDE, SIDE);
    let offsets = -(SIDE as isize) / 2..SIDE as isize / 2;
    let step = |x, y| (10.0 * transfer.values[transfer.index(x, y)].norm() - 1e-6).floor() as f32;
    let values: Vec<_> = offsets.clone().flat_map(|y| offsets.clone().map(move |x| step(x, y))).collect();
    let picture =
        image(&picture::grey(&values, SIDE, [-1.0, 9.0])?, r#"class="plane" alt="The two-dimensional MTF""#);
    Ok(format!(
        r#"<figure><figcaption>Two-dimensional MTF</figcaption>{picture}<p class="legend">−0.5 to 0.5 cycles per pixel; each shade is a step of 0.1, up to 1 at the centre</p></figure>"#
    ))
}

/// Of nine places in the scene, the one with the most detail.
pub fn busiest(scene: &Scene, band: usize) -> Result<Chip> {
    let whole = scene.shape().window();
    let (width, height) = (DETAIL[0].min(whole.width), DETAIL[1].min(whole.height));
    let place = |at: usize| Window {
        col: (whole.width - width) * (1 + at % 3) / 4,
        row: (whole.height - height) * (1 + at / 3) / 4,
        width,
        height,
    };
    let detail = |chip: &Chip| {
        chip.values
            .windows(2)
            .map(|pair| f64::from((pair[1] - pair[0]).abs()))
            .filter(|step| !step.is_nan())
            .sum::<f64>()
    };
    (1..9).try_fold(scene.chip(band, place(0))?, |best, at| {
        let next = scene.chip(band, place(at))?;
        Ok(if detail(&next) > detail(&best) { next } else { best })
    })
}

/// `window` before and after, pixel for pixel, under a slider. Each has one band, or red, green and blue.
pub fn slider(before: &[Chip], after: &[Chip], window: Window) -> Result<String> {
    let ranges: Vec<_> = before.iter().map(|chip| stretch(&chip.values)).collect();
    let [first, second] = [(before, "before"), (after, "after")].map(|(chips, name)| {
        let channels: Vec<_> = chips.iter().map(|chip| &*chip.values).zip(ranges.iter().copied()).collect();
        picture::png(&channels, window.width)
            .map(|png| image(&png, &format!(r#"class="{name}" alt="The scene {name}""#)))
    });
    let (first, second, Window { width, height, .. }) = (first?, second?, window);
    Ok(format!(
        r#"<p>Window {window}: before on the left, after on the right. Drag across it.
<label><input type="checkbox" class="zoom"> Enlarge three times</label></p>
<div class="scroll"><div class="slider" style="--width:{width}px;--height:{height}px">{second}{first}<input type="range" step="0.1" aria-label="Where before meets after"></div></div>"#
    ))
}
