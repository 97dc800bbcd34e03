use num_complex::Complex64;
use rustfft::FftDirection;
use serde::{Deserialize, Serialize};

use crate::fourier::{Grid, planned};
use crate::program::Taps;
use crate::shared::launch::SHORT_RADIUS;
use crate::tiling::Axis;

/// What `f32` cannot tell from nothing, in the sum of a kernel's misfits and in one tap.
const SEPARABLE_WITHIN: f64 = 1e-5;
const NEGLIGIBLE_TAP: f64 = 1e-8;

/// The taps of a convolution, centred on the pixel that they make.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    radius: [usize; 2],
    taps: Vec<f64>,
}

impl Kernel {
    /// The kernel with `tap(x, y)` at each offset up to `radius`, along x and y.
    ///
    /// # Panics
    /// If a radius is over [`Axis::LONGEST_RADIUS`].
    pub fn from_fn(radius: [usize; 2], mut tap: impl FnMut(isize, isize) -> f64) -> Self {
        assert!(radius.iter().all(|radius| *radius <= Axis::LONGEST_RADIUS));
        Self { radius, taps: offsets(radius).map(|(x, y)| tap(x, y)).collect() }
    }

    /// How far the taps reach along x and y.
    pub fn radius(&self) -> [usize; 2] {
        self.radius
    }

    /// The taps, row after row.
    pub fn taps(&self) -> &[f64] {
        &self.taps
    }

    /// The same kernel, scaled to this sum. With 1, flat areas keep their brightness.
    pub fn with_sum(mut self, sum: f64) -> Self {
        let scale = sum / self.taps.iter().sum::<f64>();
        self.taps.iter_mut().for_each(|tap| *tap *= scale);
        self
    }

    /// Whether one that was read from a file has the taps that its radius calls for.
    pub(crate) fn is_sound(&self) -> bool {
        self.radius.iter().all(|radius| *radius <= Axis::LONGEST_RADIUS)
            && self.taps.len() == offsets(self.radius).count()
    }

    /// The kernel turned half way round, which is the adjoint of convolving with it.
    pub(crate) fn flipped(&self) -> Self {
        Self { radius: self.radius, taps: self.taps.iter().rev().copied().collect() }
    }

    /// The kernel's two factors, if it is short, symmetric and separable, and sums to 1, as far as `f32` can tell.
    pub(crate) fn short_taps(&self) -> Option<Taps> {
        let mut factors = [[0.0; SHORT_RADIUS + 1]; 2];
        for ((x, y), tap) in offsets(self.radius).zip(&self.taps) {
            for (factor, at) in factors.iter_mut().zip([x, y]) {
                if let Some(sum) = factor.get_mut(at as usize) {
                    *sum += tap;
                }
            }
        }
        let factor = |axis: usize, at: isize| factors[axis].get(at.unsigned_abs()).copied().unwrap_or(0.0);
        let misfit: f64 = offsets(self.radius)
            .zip(&self.taps)
            .map(|((x, y), tap)| (tap - factor(0, x) * factor(1, y)).abs())
            .sum();
        (misfit < SEPARABLE_WITHIN).then(|| {
            factors.map(|factor| factor.map(|tap| if tap.abs() < NEGLIGIBLE_TAP { 0.0 } else { tap as f32 }))
        })
    }

    /// The kernel's response at the frequencies of a `width` × `height` transform.
    pub fn response(&self, width: usize, height: usize) -> Grid {
        let mut grid = Grid::zeros(width, height);
        self.for_columns(width, height, |x, column| {
            column.iter().enumerate().for_each(|(y, gain)| grid.set_with_mirror(x, y, *gain));
        });
        grid
    }

    /// Gives `take` each column of that response up to the middle one. The rest mirror them, since the taps are real.
    pub fn for_columns(&self, width: usize, height: usize, mut take: impl FnMut(usize, &[Complex64])) {
        let y = self.radius[1] as isize;
        let mut rows = Grid::zeros(width, 2 * self.radius[1] + 1);
        for ((col, row), tap) in offsets(self.radius).zip(&self.taps) {
            let index = rows.index(col, row + y);
            rows.values[index].re += tap;
        }
        planned(width, FftDirection::Forward).process(&mut rows.values);
        let (down, mut column) = (planned(height, FftDirection::Forward), Grid::zeros(1, height));
        let mut scratch = vec![Complex64::ZERO; down.get_inplace_scratch_len()];
        let places: Vec<_> = (-y..=y).map(|row| column.index(0, row)).collect();
        for x in 0..=width / 2 {
            column.values.fill(Complex64::ZERO);
            places
                .iter()
                .zip(rows.values.chunks(width))
                .for_each(|(place, row)| column.values[*place] += row[x]);
            down.process_with_scratch(&mut column.values, &mut scratch);
            take(x, &column.values);
        }
    }
}

fn offsets(radius: [usize; 2]) -> impl Iterator<Item = (isize, isize)> {
    let [x, y] = radius.map(|radius| -(radius as isize)..=radius as isize);
    y.flat_map(move |y| x.clone().map(move |x| (x, y)))
}
