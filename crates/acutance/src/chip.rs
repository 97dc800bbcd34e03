//! The pixels that surveys look at.

use acutance_compute::fourier::{Grid, offset};
use acutance_compute::fusion::{Resampling, resample};
use acutance_raster::{SampleType, Window};

use crate::numeric::{best, mean};

/// The taps of the smallest blur, from the centre outwards.
pub(crate) const NEIGHBOURS: [f64; 2] = [0.5, 0.25];

/// A window of one band.
#[derive(Clone, Debug)]
pub struct Chip {
    /// Where it is in the raster.
    pub window: Window,
    /// Its pixels, row after row, with NaN for fill.
    pub values: Vec<f32>,
    pub(crate) sample: SampleType,
}

impl Chip {
    /// The pixel at (`x`, `y`) from the chip's corner.
    pub(crate) fn at(&self, x: usize, y: usize) -> f64 {
        self.values[y * self.window.width + x].into()
    }

    /// Each valid pixel, with its place from the chip's corner.
    pub(crate) fn pixels(&self) -> impl Iterator<Item = ([f64; 2], f64)> + Clone {
        let rows = self.values.chunks(self.window.width).enumerate();
        let all = rows.flat_map(|(y, row)| {
            row.iter().enumerate().map(move |(x, value)| ([x as f64, y as f64], f64::from(*value)))
        });
        all.filter(|(_, value)| !value.is_nan())
    }

    /// Some hundreds of its valid pixels, from all over it.
    pub(crate) fn few(&self) -> impl Iterator<Item = f32> {
        self.values.iter().copied().step_by(self.values.len() / 512 + 1).filter(|value| !value.is_nan())
    }

    /// The part that `window` of the raster covers.
    pub(crate) fn crop(&self, window: Window) -> Self {
        let window = window.clipped_to(&self.window);
        let mut values = Vec::with_capacity(window.area());
        window.rows().for_each(|row| {
            values.extend_from_slice(&self.values[self.window.index(window.col, row)..][..window.width])
        });
        Self { window, values, sample: self.sample }
    }

    pub(crate) fn map(&self, change: impl Fn(f32) -> f32) -> Self {
        Self { values: self.values.iter().map(|value| change(*value)).collect(), ..*self }
    }

    /// Combined, pixel by pixel, with a chip of the same window.
    pub(crate) fn zip(&self, other: &Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        Self {
            values: self.values.iter().zip(&other.values).map(|(a, b)| combine(*a, *b)).collect(),
            ..*self
        }
    }

    /// `window` of what resampling along x and y makes. Fill spreads, and the chip's outer pixels repeat.
    pub(crate) fn resampled(&self, by: &[Resampling; 2], window: Window) -> Self {
        Self { window, values: resample(&self.values, self.window, by, window), sample: self.sample }
    }

    /// Filtered along x and y by symmetric `taps`, from the centre outwards.
    pub(crate) fn filtered(&self, taps: &[f64]) -> Self {
        self.resampled(&[(); 2].map(|()| Resampling::symmetric(taps)), self.window)
    }

    /// What a blur by these taps takes away.
    pub(crate) fn without(&self, blur: &[f64]) -> Self {
        self.zip(&self.filtered(blur), |own, around| own - around)
    }

    /// The frequency of its strongest wave, in cycles per pixel along x and y. `taper` weighs each pixel by
    /// its place along a side, from 0 to 1.
    pub(crate) fn strongest_wave(&self, taper: fn(f64) -> f64) -> [f64; 2] {
        let (Window { width, height, .. }, level) =
            (self.window, mean(self.pixels().map(|(_, value)| value)));
        let [across, down] = [width, height].map(|side| (2 * side).next_power_of_two());
        let mut grid = Grid::zeros(across, down);
        for ([x, y], value) in self.pixels() {
            let weight = taper((x + 0.5) / width as f64) * taper((y + 0.5) / height as f64);
            grid.values[y as usize * across + x as usize].re = (value - level) * weight;
        }
        // The rows after the middle one mirror those before it.
        let spectrum = grid.forward().values;
        let peak = best(1..across * (down / 2 + 1), |at| spectrum[*at].norm_sqr()).unwrap_or(0);
        [(peak % across, across), (peak / across, down)]
            .map(|(bin, side)| offset(bin, side) as f64 / side as f64)
    }

    /// The finest detail. The outer pixels are NaN.
    pub(crate) fn detail(&self) -> Self {
        let mut detail = self.without(&NEIGHBOURS);
        let Window { width, height, .. } = self.window;
        for (y, row) in detail.values.chunks_mut(width).enumerate() {
            if y == 0 || y + 1 == height {
                row.fill(f32::NAN);
            }
            (row[0], row[width - 1]) = (f32::NAN, f32::NAN);
        }
        detail
    }
}

/// Sobel's gradient, in counts per pixel, at the middle of three rows of three.
#[inline(always)]
pub(crate) fn gradient([above, level, below]: [[f32; 3]; 3]) -> [f32; 2] {
    let (falling, rising) = (below[2] - above[0], above[2] - below[0]);
    [
        (falling + rising) / 8.0 + (level[2] - level[0]) / 4.0,
        (falling - rising) / 8.0 + (below[1] - above[1]) / 4.0,
    ]
}
