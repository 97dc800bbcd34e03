//! The stages before the transform, for cameras and for any other instrument: detrending, regridding and apodizing.

use nalgebra::DMatrix;

use super::regrid::Regrid;
use super::{Options, Phase};
use crate::Result;
use crate::error::require;
use crate::numeric::span;

/// The interferograms that go through the stages together: a cache line of each sample.
pub(super) const LANES: usize = 16;
const LEAST_SAMPLES: usize = 8;
const MOST_DEGREE: usize = 10;
/// Data whose shorter side is this part of the longer, or more, is double-sided.
const DOUBLE_SIDED: f64 = 0.8;
/// The fewest samples on the shorter side that give a phase.
const LEAST_FOR_PHASE: f64 = 4.0;

/// Takes the trend off interferograms, and brings them to even steps.
pub(super) struct Conditioner {
    /// The path of the first even sample, and the step from each to the next.
    pub(super) start: f64,
    pub(super) step: f64,
    pub(super) samples: usize,
    /// Orthonormal polynomials, in columns.
    trends: DMatrix<f32>,
    regrid: Option<Regrid>,
}

/// The least and the greatest of `paths`, and the step of as many even ones, if they can lose a trend of this `degree`.
pub(super) fn even_steps(paths: &[f64], degree: usize) -> Result<([f64; 2], f64)> {
    let samples = paths.len();
    require!(
        samples >= LEAST_SAMPLES,
        "an interferogram needs {LEAST_SAMPLES} samples or more, and this has {samples}\n  the sample axis comes first"
    );
    require!(
        degree <= MOST_DEGREE.min(samples / 4),
        "--detrend is at most {} here",
        MOST_DEGREE.min(samples / 4)
    );
    let [start, end] = span(paths.iter().copied());
    let step = (end - start) / (samples - 1) as f64;
    require!(
        step.is_normal() && paths.iter().all(|path| path.is_finite()),
        "the path differences must be numbers, and not all the same"
    );
    Ok(([start, end], step))
}

impl Conditioner {
    /// For samples at `paths`, in any order.
    pub(super) fn new(paths: &[f64], degree: usize) -> Result<Self> {
        let (samples, ([start, end], step)) = (paths.len(), even_steps(paths, degree)?);
        let powers = DMatrix::from_fn(samples, degree + 1, |at, power| {
            (2.0 * (paths[at] - start) / (end - start) - 1.0).powi(power as i32)
        });
        let is_even =
            paths.iter().enumerate().all(|(at, path)| ((path - start) / step - at as f64).abs() < 1e-3);
        Ok(Self {
            start,
            step,
            samples,
            trends: powers.qr().q().cast(),
            regrid: (!is_even).then(|| Regrid::new(paths, step)),
        })
    }

    /// Conditions `count` interferograms, laid out sample after sample. None changes another's result.
    #[inline(always)]
    pub(super) fn apply(&self, mut values: Vec<f32>, count: usize) -> Vec<f32> {
        for block in 0..count / LANES {
            self.detrend::<LANES>(&mut values[block * LANES..], count);
        }
        for lane in count / LANES * LANES..count {
            self.detrend::<1>(&mut values[lane..], count);
        }
        self.regrid.as_ref().map(|regrid| regrid.apply(&values, count)).unwrap_or(values)
    }

    /// Takes the trends off the first few interferograms, whose samples lie `step` apart.
    #[inline(always)]
    fn detrend<const FEW: usize>(&self, values: &mut [f32], step: usize) {
        // With the level near 0, the sums lose no digits to it. Each pass takes one trend off and measures the next.
        let mut amounts: [f32; FEW] = *values.first_chunk().expect("there are so many");
        for pass in 0..=self.trends.ncols() {
            let trend = |index: usize| self.trends.as_slice().chunks(self.samples).nth(index);
            let (taken, next, mut sums) = (pass.checked_sub(1).and_then(trend), trend(pass), [0.0; FEW]);
            for at in 0..self.samples {
                let (taken, next) = (taken.map_or(1.0, |taken| taken[at]), next.map_or(0.0, |next| next[at]));
                let sample: &mut [f32; FEW] =
                    values[at * step..].first_chunk_mut().expect("there are so many");
                for lane in 0..FEW {
                    sample[lane] -= taken * amounts[lane];
                    sums[lane] += next * sample[lane];
                }
            }
            amounts = sums;
        }
    }
}

/// How the samples around a zero path are weighted. Lengths are in samples.
#[derive(Clone, Copy, Debug)]
pub(super) struct Taper {
    options: Options,
    pub(super) phase: Phase,
    pub(super) half_width: f64,
    phase_half_width: f64,
    /// For single-sided data, the length of the shorter side, which is negative if that comes last.
    pub(super) ramp: Option<f64>,
    /// Where the window's middle lies from the zero path, for data that does not reach that.
    pub(super) middle: f64,
}

impl Taper {
    /// For data that reaches so far before its zero path and after it. `usual` is the phase if none was asked for.
    pub(super) fn new(options: Options, usual: Phase, [before, after]: [f64; 2]) -> Result<Self> {
        let (short, long) = (before.min(after), before.max(after));
        let phase = options.phase.unwrap_or(match short {
            LEAST_FOR_PHASE.. => usual,
            -1.0.. => Phase::Calibrated,
            _ => Phase::Magnitude,
        });
        require!(
            phase != Phase::Mertz || short >= LEAST_FOR_PHASE,
            "Mertz's method needs {LEAST_FOR_PHASE} samples on each side of the zero path\n  use --phase magnitude"
        );
        let (middle, short, long) = if short < -1.0 {
            ((after - before) / 2.0, (before + after) / 2.0, (before + after) / 2.0)
        } else {
            (0.0, short.max(0.5), long)
        };
        let half_width = options
            .half_width
            .map_or(if short >= DOUBLE_SIDED * long { short } else { long }, |samples| samples as f64);
        require!(
            (2.0..=long + 1.0).contains(&half_width),
            "--half-width is from 2 to {:.0}, the longer side of the data",
            long.floor()
        );
        let phase_half_width = options
            .phase_half_width
            .map_or((half_width / 8.0).max(16.0).min(short), |samples| samples as f64);
        require!(
            phase != Phase::Mertz || (2.0..=short + 1.0).contains(&phase_half_width),
            "--phase-half-width is from 2 to {:.0}, the shorter side of the data",
            short.floor()
        );
        let ramp = (short + 1.0 < half_width).then_some(short.copysign(after - before));
        Ok(Self { options, phase, half_width, phase_half_width, ramp, middle })
    }

    /// The weight of a sample so far after the zero path: in the spectrum, and in its phase.
    pub(super) fn weights(&self, away: f64) -> [f64; 2] {
        // What both sides recorded would otherwise count twice.
        let ramp = self.ramp.map_or(1.0, |short| (1.0 + away / short).clamp(0.0, 2.0));
        let window = |half_width: f64| self.options.apodization.at((away - self.middle) / half_width);
        [ramp * window(self.half_width), window(self.phase_half_width)]
    }

    /// The full width of a line at half its height, in cycles per sample.
    pub(super) fn line_width(&self) -> f64 {
        self.options.apodization.line_width() / self.half_width
    }
}
