//! A band's power spectrum, and the scene and the noise that it is made of.

use std::f64::consts::PI;
use std::ops::Range;

use acutance_compute::fourier::{Grid, frequencies};
use acutance_raster::{Block, Window};
use num_complex::Complex64;

use crate::numeric::{least_squares, mean, mean_and_deviation};
use crate::{Chip, Scene};
use crate::{Result, parallel};

/// The side of a survey window. The spectrum is known from 2/64 cycles per pixel upwards.
pub(crate) const SIDE: usize = 64;
const LOWEST: f64 = 2.0 / SIDE as f64;
/// Windows along each side at first. The grid is made finer until enough are usable.
const FIRST_GRID: usize = 10;
const ENOUGH: usize = 24;

/// Survey windows in rows, on a grid of up to `count` a side, and whether a finer grid would see more.
pub(crate) fn windows(whole: Window, count: usize) -> (Vec<Vec<Window>>, bool) {
    let starts = |side: usize| {
        let count = count.min(side.div_ceil(SIDE));
        (0..count).map(move |index| side.saturating_sub(SIDE) * index / (count - 1).max(1))
    };
    let row = |row| {
        starts(whole.width)
            .map(|col| Window { col, row, width: SIDE, height: SIDE }.clipped_to(&whole))
            .collect()
    };
    (starts(whole.height).map(row).collect(), count * SIDE < whole.width.max(whole.height))
}

/// The transform of `chip` under a Hann window, scaled so that white noise has its variance as power.
/// `None` if it is flat, or has more fill than a few lone pixels.
pub(crate) fn transform(chip: &Chip) -> Option<Grid> {
    let Window { width, height, .. } = chip.window;
    let (level, deviation) = mean_and_deviation(chip.pixels().map(|(_, value)| value));
    if deviation.is_nan() || deviation == 0.0 {
        return None;
    }
    let hann = |side: usize| {
        (0..side).map(|at| (PI * (at as f64 + 0.5) / side as f64).sin().powi(2)).collect::<Vec<_>>()
    };
    let (along_x, along_y) = (hann(width), hann(height));
    let scale = [&along_x, &along_y]
        .map(|weights| weights.iter().map(|weight| weight * weight).sum::<f64>())
        .iter()
        .product::<f64>()
        .sqrt();
    let mut grid = Grid::zeros(SIDE, SIDE);
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let mut value = chip.at(x, y);
        if value.is_nan() {
            let around = [
                (x.max(1) - 1, y),
                ((x + 1).min(width - 1), y),
                (x, y.max(1) - 1),
                (x, (y + 1).min(height - 1)),
            ];
            value =
                Some(mean(around.map(|(x, y)| chip.at(x, y)).into_iter().filter(|value| !value.is_nan())))
                    .filter(|mean| !mean.is_nan())?;
        }
        grid.values[y * SIDE + x].re = (value - level) * along_x[x] * along_y[y] / scale;
    }
    Some(grid.forward())
}

/// The frequency of each bin of a `width` × `height` transform, as its distance from 0.
fn radii(width: usize, height: usize) -> impl Iterator<Item = f64> {
    let along_x = frequencies(width);
    frequencies(height)
        .into_iter()
        .flat_map(move |y| along_x.clone().into_iter().map(move |x| (x * x + y * y).sqrt()))
}

/// The mean periodogram of a band's survey windows.
#[derive(Clone, Debug)]
pub(crate) struct Periodogram {
    sum: Vec<f64>,
    windows: usize,
    /// The least and the greatest pixel seen.
    pub(crate) range: [f64; 2],
}

impl Periodogram {
    fn empty() -> Self {
        Self { sum: vec![0.0; SIDE * SIDE], windows: 0, range: [f64::INFINITY, f64::NEG_INFINITY] }
    }

    fn add(&mut self, powers: impl Iterator<Item = f64>, windows: usize, [least, greatest]: [f64; 2]) {
        self.sum.iter_mut().zip(powers).for_each(|(sum, power)| *sum += power);
        self.windows += windows;
        self.range = [self.range[0].min(least), self.range[1].max(greatest)];
    }

    /// Surveys every band, on a finer grid as long as none has enough windows that show something.
    pub(crate) fn of_bands(scene: &Scene) -> Result<Vec<Self>> {
        let shape = scene.source.shape();
        let survey_row = |windows: &Vec<Window>| -> Result<Vec<Self>> {
            let mut bands = vec![Self::empty(); shape.bands];
            for window in windows {
                for (band, chip) in
                    bands.iter_mut().zip(scene.chips(&Block { window: *window, bands: 0..shape.bands })?)
                {
                    let range = chip.pixels().fold(band.range, |[least, greatest], (_, value)| {
                        [least.min(value), greatest.max(value)]
                    });
                    let values = transform(&chip).map_or_else(Vec::new, |grid| grid.values);
                    band.add(values.iter().map(Complex64::norm_sqr), usize::from(!values.is_empty()), range);
                }
            }
            Ok(bands)
        };
        let mut count = FIRST_GRID;
        loop {
            let (rows, is_coarse) = windows(shape.window(), count);
            let mut bands = vec![Self::empty(); shape.bands];
            for rows in rows.chunks(FIRST_GRID) {
                scene.check_interruption()?;
                scene.foresee(rows.iter().flatten().copied(), 0..shape.bands);
                for row in parallel::map(scene.threads, rows, survey_row) {
                    bands
                        .iter_mut()
                        .zip(row?)
                        .for_each(|(band, row)| band.add(row.sum.into_iter(), row.windows, row.range));
                }
            }
            if !is_coarse || bands.iter().any(|band| band.windows >= ENOUGH) {
                return Ok(bands);
            }
            count *= 3;
        }
    }

    /// Each bin's frequency, power, and `|H|²` for `blur`. The other half of the plane is the same.
    fn bins<'a>(&'a self, blur: &'a Grid) -> impl Iterator<Item = (f64, f64, f64)> + 'a {
        let all = radii(SIDE, SIDE).zip(&self.sum).zip(&blur.values).take(SIDE * (SIDE / 2 + 1));
        all.map(|((frequency, sum), gain)| (frequency, sum / self.windows as f64, gain.norm_sqr()))
            .filter(|bin| bin.0 >= LOWEST)
    }

    /// How the scene's power would go with frequency, as an exponent, if `blur` were undone.
    /// `None` if noise hides it.
    pub(crate) fn slope_without(&self, blur: &Grid) -> Option<f64> {
        let ring = |span: Range<f64>| {
            let bins: Vec<_> = self.bins(blur).filter(|bin| span.contains(&bin.0)).collect();
            (mean(bins.iter().map(|bin| bin.1)), mean(bins.iter().map(|bin| bin.2)))
        };
        let (noise, low, high) = (ring(0.6..1.0).0, ring(0.15..0.25), ring(0.35..0.45));
        let scene = |(power, gain): (f64, f64)| (power - noise) / gain;
        (self.windows >= 4 && high.0 > 2.0 * noise).then(|| (scene(high) / scene(low)).log2())
    }

    /// Fits the periodogram with `|H|² S + N`, given `blur` on a survey window's grid.
    pub(crate) fn fit(&self, blur: &Grid, is_integer: bool) -> PowerModel {
        let bins: Vec<_> = self.bins(blur).filter(|bin| bin.1 > 0.0).collect();
        if bins.is_empty() {
            // Nothing but flat ground was seen, which every filter leaves alone.
            return PowerModel { shape: [0.0, 2.0, 0.0], noise: 1e-3 };
        }
        let level = |span: Range<f64>| mean(bins.iter().filter(|bin| span.contains(&bin.0)).map(|bin| bin.1));
        let (low, corners) = (level(0.0..2.0 * LOWEST), level(0.6..1.0));
        // Rounding is noise too, and no image is trusted to more than `f32` holds.
        let least_noise = (if is_integer { 1.0 / 12.0 } else { 0.0f64 }).min(corners).max(1e-9 * low);
        let points: Vec<_> = bins
            .iter()
            .map(|(frequency, power, gain)| ((frequency / LOWEST).ln(), power.ln(), *gain))
            .collect();
        // The slope and the curvature enter as squares, which keeps ln S falling and concave.
        let [top, slope, curve, noise] = least_squares(
            [(2.0 * low).ln(), 1.2, 0.4, (0.5 * corners).ln()],
            |[top, slope, curve, noise]| {
                let noise = noise.exp();
                let residual = |&(u, power, gain): &(f64, f64, f64)| {
                    let signal = gain * (top - slope * slope * u - (curve * u).powi(2)).exp();
                    let total = signal + noise + least_noise;
                    let part = signal / total;
                    (
                        total.ln() - power,
                        [part, -2.0 * slope * u * part, -2.0 * curve * u * u * part, noise / total],
                    )
                };
                points.iter().map(residual).collect()
            },
        );
        // The logarithm of a mean of n periodograms lies this far under that of their expectation.
        let bias = 0.55 / self.windows as f64;
        PowerModel {
            shape: [top + bias, slope * slope, curve * curve],
            noise: (noise + bias).exp() + least_noise,
        }
    }
}

/// The power of the scene before it was blurred, and of the noise after.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PowerModel {
    /// ln S = a − b u − c u², where u = ln(f / LOWEST).
    shape: [f64; 3],
    /// The noise's variance.
    pub(crate) noise: f64,
}

impl PowerModel {
    /// The scene's power at `frequency`. Below what a survey sees, it goes on rising as f⁻².
    pub(crate) fn scene(&self, frequency: f64) -> f64 {
        let ([top, slope, curve], u) = (self.shape, (frequency.max(LOWEST / 4.0) / LOWEST).ln());
        (if u < 0.0 { top - 2.0 * u } else { top - slope * u - curve * u * u }).exp()
    }
}
