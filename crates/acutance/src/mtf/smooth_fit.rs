//! Fitting a target's course and a smooth MTF to its pixels.

use std::collections::BTreeMap;

use acutance_raster::vectorized;
use nalgebra::DMatrix;

use super::curve::STEP;
use super::shape::{POWER_SPREAD, Part, Shape, Smooth, USUAL_POWER};
use crate::numeric::{best, least_squares, mean};

/// A pixel, placed relative to a target's course.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub(super) across: f64,
    pub(super) along: f64,
    pub(super) value: f64,
}

/// Samples, and the smooth model that fits them.
#[derive(Clone, Debug)]
pub(super) struct SmoothFit {
    pub(super) shape: Shape,
    /// Placed relative to the fitted course.
    pub(super) samples: Vec<Sample>,
    /// How far that course is from the one given, and by how much it is turned.
    pub(super) shift: f64,
    pub(super) turn: f64,
    pub(super) level: f64,
    /// What the shape's profile is multiplied by.
    pub(super) scale: f64,
    pub(super) mtf: Smooth,
    /// Each sample's misfit, and the model's slope there.
    pub(super) misfits: Vec<[f64; 2]>,
}

/// Profiles are tabulated this many times a pixel, and interpolated.
const PER_PIXEL: f64 = 6.0;

/// A smooth MTF's profile, and its derivatives by the MTF's two parameters, from one step before the target outwards.
struct Table {
    /// The fourth of each only fills a vector.
    rows: Vec<[f64; 4]>,
    parity: f64,
}

impl Table {
    fn new(shape: Shape, profiles: &DMatrix<f64>, mtf: Smooth) -> Self {
        #[inline(always)]
        fn add(rows: &mut [[f64; 4]], profile: &[f64], [a, b, c]: [f64; 3]) {
            for (row, height) in rows.iter_mut().zip(profile) {
                row.iter_mut().zip([a, b, c, 0.0]).for_each(|(sum, gain)| *sum += gain * height);
            }
        }
        let mut rows = vec![[0.0; 4]; profiles.nrows()];
        for (index, profile) in profiles.as_slice().chunks(rows.len()).enumerate() {
            let gains = mtf.at(index as f64 * STEP);
            vectorized!(add(&mut rows, profile, gains));
        }
        Self { rows, parity: shape.parity() }
    }

    /// The Catmull-Rom curves through them at `distance`, and the first one's slope.
    fn at(&self, distance: f64) -> ([f64; 3], f64) {
        let index = (distance.abs() * PER_PIXEL).min(self.rows.len() as f64 - 3.001);
        let (first, t) = (index as usize, index - (index as usize) as f64);
        let [a, b, c, d] = self.rows[first..].first_chunk().expect("the table goes on past the farthest");
        let terms = |at: usize| {
            [
                (c[at] - a[at]) / 2.0,
                a[at] - 2.5 * b[at] + 2.0 * c[at] - d[at] / 2.0,
                (d[at] - a[at]) / 2.0 + 1.5 * (b[at] - c[at]),
            ]
        };
        let (sign, slope_sign) = if distance < 0.0 { (self.parity, -self.parity) } else { (1.0, 1.0) };
        let height = |at: usize| {
            let [linear, square, cube] = terms(at);
            sign * (b[at] + t * (linear + t * (square + t * cube)))
        };
        let [linear, square, cube] = terms(0);
        (
            [height(0), height(1), height(2)],
            slope_sign * PER_PIXEL * (linear + t * (2.0 * square + 3.0 * t * cube)),
        )
    }
}

fn is_lengthless(samples: &[Sample]) -> bool {
    samples.iter().all(|sample| sample.along.abs() < 0.1)
}

impl SmoothFit {
    /// Fits `samples`, whose `noise` is roughly known, starting from this `level` and `scale`.
    pub(super) fn new(shape: Shape, mut samples: Vec<Sample>, [level, scale]: [f64; 2], noise: f64) -> Self {
        let reach = samples.iter().map(|sample| sample.across.abs()).fold(0.0, f64::max).ceil() + 2.0;
        let distances: Vec<_> =
            (-1..=(reach * PER_PIXEL) as i32).map(|index| f64::from(index) / PER_PIXEL).collect();
        let profiles = shape.profiles(Part::Even, &distances);
        let noise = noise.max(1e-4 * scale.abs());

        // A point's sums have no length, and turning them would only stretch them.
        let stiffness = if is_lengthless(&samples) { 1e6 } else { 0.0 };

        // Level and scale are in units of the first scale, so that all parameters are of a size.
        let residuals = |[shift, turn, offset, gain, log_scale, power]: [f64; 6]| {
            let table = Table::new(shape, &profiles, Smooth { log_scale, power });
            let ((sin, cos), per_noise) = (turn.sin_cos(), 1.0 / noise);
            let residual = |sample: &Sample| {
                let ([height, by_scale, by_power], slope) =
                    table.at(sample.across * cos + sample.along * sin - shift);
                let slope = gain * slope;
                let derivatives = [
                    -slope,
                    slope * (sample.along * cos - sample.across * sin),
                    1.0,
                    height,
                    gain * by_scale,
                    gain * by_power,
                ];
                (
                    (level + scale * (offset + gain * height) - sample.value) * per_noise,
                    derivatives.map(|derivative| derivative * scale * per_noise),
                )
            };
            let priors = [
                ((power - USUAL_POWER) / POWER_SPREAD, [0.0, 0.0, 0.0, 0.0, 0.0, 1.0 / POWER_SPREAD]),
                (turn * stiffness, [0.0, stiffness, 0.0, 0.0, 0.0, 0.0]),
            ];
            samples.iter().map(residual).chain(priors).collect::<Vec<_>>()
        };
        let found @ [shift, turn, offset, gain, log_scale, power] =
            least_squares([0.0, 0.0, 0.0, 1.0, Smooth::USUAL.log_scale, USUAL_POWER], residuals);
        let misfits = residuals(found)
            .iter()
            .take(samples.len())
            .map(|(misfit, derivatives)| [-misfit * noise, -derivatives[0] * noise])
            .collect();

        let (sin, cos) = turn.sin_cos();
        for sample in &mut samples {
            (sample.across, sample.along) =
                (sample.across * cos + sample.along * sin - shift, sample.along * cos - sample.across * sin);
        }
        let mtf = Smooth { log_scale, power };
        Self { shape, samples, shift, turn, level: level + scale * offset, scale: scale * gain, mtf, misfits }
    }

    /// The rms misfit.
    pub(super) fn noise(&self) -> f64 {
        mean(self.misfits.iter().map(|[misfit, _]| misfit * misfit)).sqrt()
    }

    /// How many pixels say as much as one independent pixel would: 1 if the misfit beside the target
    /// is white noise, and up to 9 if it is the texture of the ground.
    pub(super) fn redundancy(&self) -> f64 {
        let mut cells = BTreeMap::<_, [f64; 3]>::new();
        let beside = self
            .samples
            .iter()
            .zip(&self.misfits)
            .filter(|(sample, _)| sample.across.abs() > 3.0 * self.mtf.width().max(1.0));
        for (sample, [misfit, _]) in beside {
            let [count, sum, squares] =
                cells.entry([sample.across, sample.along].map(|at| (at / 3.0).floor() as i32)).or_default();
            (*count, *sum, *squares) = (*count + 1.0, *sum + misfit, *squares + misfit * misfit);
        }
        let ratio = cells.values().map(|[_, sum, _]| sum * sum).sum::<f64>()
            / cells.values().map(|[.., squares]| squares).sum::<f64>();
        // On white noise, so few cells scatter by about this much.
        if is_lengthless(&self.samples) { 1.0 } else { (ratio - 3.0 / (cells.len() as f64).sqrt()).max(1.0) }
    }

    /// The step of an edge, or the height of a line.
    pub(super) fn contrast(&self) -> f64 {
        let fitted = self
            .samples
            .iter()
            .zip(&self.misfits)
            .map(|(sample, [misfit, _])| (sample.value - misfit - self.level).abs());
        if self.shape == Shape::Edge {
            self.scale.abs()
        } else {
            best(fitted, |height| *height).unwrap_or(0.0)
        }
    }

    /// How far, rms in pixels, the target strays from its course, beyond what noise would show.
    pub(super) fn waviness(&self) -> f64 {
        /// Pixels of the target's length that are placed together.
        const STRETCH: f64 = 4.0;
        let first = self.samples.iter().map(|sample| sample.along).fold(f64::INFINITY, f64::min);
        let mut stretches = Vec::new();
        for (sample, [misfit, slope]) in self.samples.iter().zip(&self.misfits) {
            let index = ((sample.along - first) / STRETCH) as usize;
            stretches.resize(stretches.len().max(index + 1), [0.0; 2]);
            stretches[index] = [stretches[index][0] + misfit * slope, stretches[index][1] + slope * slope];
        }
        let total: f64 = stretches.iter().map(|[_, weight]| weight).sum();
        let variance = self.noise().powi(2);
        let excess: f64 = stretches
            .iter()
            .filter(|[_, weight]| *weight > 0.0)
            .map(|[sum, weight]| sum * sum / weight - variance)
            .sum();
        (excess.max(0.0) / total).sqrt()
    }
}
