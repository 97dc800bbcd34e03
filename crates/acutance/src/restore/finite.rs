//! Cutting a filter down to a finite kernel, so that tiles leave no seam.

use std::f64::consts::PI;

use acutance_compute::fourier::{Grid, offset};
use acutance_compute::{Axis, Kernel};
use num_complex::Complex64;

use super::filters::{Bin, bin_of};
use crate::{Blur, Error, Result};

/// The radii that are tried.
const RADII: [usize; 14] = [8, 16, 20, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, Axis::LONGEST_RADIUS];

/// The taps; and over half of the grid, the filter, the input's power and a cut's rows.
const BYTES_PER_BIN: usize = 3 * size_of::<Complex64>();

/// A filter's gain at any frequency.
pub(super) type Gain<'a> = &'a dyn Fn(Bin) -> Complex64;

/// How much error a cut may cause.
#[derive(Clone, Copy)]
pub(super) enum Tolerance<'a> {
    /// 0.1% of the standard deviation of a scene as sharp as satellites deliver, rms, and [`LARGEST_LOST_TAP`].
    Typical,
    /// This mean square, in an input that has this power at each frequency.
    Within(f64, &'a dyn Fn(Bin) -> f64),
}

/// A glint 20 deviations high then leaves an error of 2% of one. The rms alone does not see that.
const LARGEST_LOST_TAP: f64 = 1e-3;

/// A power law, less some of what optics lose towards Nyquist. On WorldView-2 and Landsat 8 scenes, it
/// overstates a cut's error by a quarter or more.
fn typical_power(bin: Bin) -> f64 {
    let squared = bin.frequency.powi(2);
    f64::from(((squared + 1.0 / 4096.0) as f32).powf(-1.3)) / (1.0 + 10.0 * squared * squared)
}

/// Cuts filters of one blur.
#[derive(Clone, Copy)]
pub(super) struct Cutter<'a> {
    pub(super) blur: &'a Blur,
    /// A radius to settle for. A gain that jumps needs one, and the taper then smooths the jump.
    pub(super) enough: Option<usize>,
    /// The bytes that may be used.
    pub(super) memory: usize,
}

impl Cutter<'_> {
    /// The same, settling for a radius many times the blur's own.
    pub(super) fn settling(self) -> Self {
        Self { enough: Some(16 * self.blur.extent().into_iter().fold(6, usize::max)), ..self }
    }

    /// The smallest kernel that stands in for a filter.
    pub(super) fn kernel(self, gain: Gain, tolerance: Tolerance) -> Result<Kernel> {
        let Self { blur, enough, memory } = self;
        // A grid shows a tail only if it goes on well past the cut.
        let grid_for = |radius: usize| (radius * 8 / 3).next_power_of_two().max(128);
        let mut rungs = [0, 0];
        loop {
            let size = [0, 1].map(|axis| grid_for(RADII[rungs[axis]].max(blur.extent()[axis])));
            let needed = BYTES_PER_BIN * size[0] * size[1];
            if needed > memory {
                return Err(acutance_compute::Error::memory(needed).into());
            }
            let exact = Exact::new(blur.transfer(size[0], size[1]), gain, tolerance);
            while (0..2).all(|axis| grid_for(RADII[rungs[axis]]) <= size[axis]) {
                let radius = rungs.map(|rung| RADII[rung]);
                let worse = usize::from(exact.tail(1, radius[1]) > exact.tail(0, radius[0]));
                if enough.is_some_and(|enough| radius[worse] >= enough.min(Axis::LONGEST_RADIUS)) {
                    return Ok(exact.cut(radius));
                }
                if let Some(kernel) = exact.cut_within_tolerance(radius) {
                    return Ok(kernel);
                }
                rungs[worse] += 1;
                if rungs[worse] == RADII.len() {
                    let longest = Axis::LONGEST_RADIUS;
                    return Err(Error::Invalid(format!(
                        "this filter rings for more than {longest} pixels\n  give a larger --balance, or fewer --iterations"
                    )));
                }
            }
        }
    }
}

/// A filter, and an input to judge it on, on one grid.
struct Exact {
    taps: Grid,
    /// The kernel's energy in each column and in each row.
    energy: [Vec<f64>; 2],
    /// The filter's gain and the input's power, in each column up to the middle one. The rest mirror them.
    columns: Vec<(Complex64, f64)>,
    allowed: f64,
    /// How far the taps reach, along x and y, that are too large to lose.
    least_radius: [usize; 2],
}

impl Exact {
    fn new(blur: Grid, gain: Gain, tolerance: Tolerance) -> Self {
        let Grid { width, height, .. } = blur;
        let (power, allowed, largest_lost): (&dyn Fn(Bin) -> f64, _, _) = match tolerance {
            Tolerance::Typical => (&typical_power, None, LARGEST_LOST_TAP),
            Tolerance::Within(allowed, power) => (power, Some(allowed), f64::INFINITY),
        };
        let half = (0..=width / 2).flat_map(|x| (0..height).map(move |y| [x, y]));
        let (bin, mut columns) = (bin_of(&blur), Vec::with_capacity((width / 2 + 1) * height));
        half.clone().map(&bin).for_each(|bin| columns.push((gain(bin), power(bin))));
        drop(bin);

        let mut response = blur;
        half.zip(&columns).for_each(|([x, y], (gain, _))| response.set_with_mirror(x, y, *gain));
        let taps = response.inverse();
        let mut energy = [vec![0.0; width], vec![0.0; height]];
        for (y, row) in taps.values.chunks(width).enumerate() {
            energy[0].iter_mut().zip(row).for_each(|(sum, tap)| *sum += tap.re * tap.re);
            energy[1][y] = row.iter().map(|tap| tap.re * tap.re).sum();
        }
        let mut least_radius = [0; 2];
        for (at, _) in taps.values.iter().enumerate().filter(|(_, tap)| tap.re.abs() > largest_lost) {
            let away = [offset(at % width, width), offset(at / width, height)].map(isize::unsigned_abs);
            least_radius = [0, 1].map(|axis| least_radius[axis].max(away[axis]));
        }
        let mut exact = Self { taps, energy, columns, allowed: 0.0, least_radius };
        let total = |(x, column): (usize, &[(Complex64, f64)])| {
            exact.share(x) * column.iter().map(|bin| bin.1).sum::<f64>()
        };
        exact.allowed = allowed
            .unwrap_or_else(|| 1e-6 * exact.columns.chunks(height).enumerate().map(total).sum::<f64>());
        exact
    }

    /// What a bin of column `x` counts for in a mean over the whole grid.
    fn share(&self, x: usize) -> f64 {
        (if x == 0 || 2 * x == self.taps.width { 1.0 } else { 2.0 }) / self.taps.values.len() as f64
    }

    /// The kernel's energy beyond `radius` along one axis.
    fn tail(&self, axis: usize, radius: usize) -> f64 {
        let energy = &self.energy[axis];
        (0..energy.len())
            .filter(|at| offset(*at, energy.len()).unsigned_abs() > radius)
            .map(|at| energy[at])
            .sum()
    }

    /// The kernel cut to `radius`, with the filter's own gain on flat ground.
    fn cut(&self, radius: [usize; 2]) -> Kernel {
        let [taper_x, taper_y] = radius.map(taper);
        let tap = |x: isize, y: isize| {
            self.taps.values[self.taps.index(x, y)].re * taper_x[x.unsigned_abs()] * taper_y[y.unsigned_abs()]
        };
        Kernel::from_fn(radius, tap).with_sum(self.columns[0].0.re)
    }

    fn cut_within_tolerance(&self, radius: [usize; 2]) -> Option<Kernel> {
        let Grid { width, height, .. } = self.taps;
        // Where a cut errs, an input has at least half its power at Nyquist, so most radii fail with no transform.
        let weakest = 0.5 * self.columns[width / 2 * height].1.min(self.columns[height / 2].1);
        if (self.tail(0, radius[0]) + self.tail(1, radius[1])) * weakest > self.allowed
            || (0..2).any(|axis| radius[axis] < self.least_radius[axis])
        {
            return None;
        }
        let (kernel, mut error) = (self.cut(radius), 0.0);
        kernel.for_columns(width, height, |x, achieved| {
            let bins = achieved.iter().zip(&self.columns[x * height..]);
            error += self.share(x)
                * bins.map(|(achieved, (wanted, power))| (achieved - wanted).norm_sqr() * power).sum::<f64>();
        });
        (error <= self.allowed).then_some(kernel)
    }
}

/// Weights from the centre outwards. A bare cut would spread its error to the low frequencies,
/// where scenes are strong; a long taper would waste radius.
fn taper(radius: usize) -> Vec<f64> {
    let length = (radius / 8).max(3) as f64;
    (0..=radius).map(|at| 0.5 - 0.5 * (PI * ((radius + 1 - at) as f64 / length).min(1.0)).cos()).collect()
}
