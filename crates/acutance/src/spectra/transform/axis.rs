//! Where a transform's samples lie, and where its frequencies do.

use super::{Paths, Transform};
use crate::error::require;
use crate::spectra::stages::{Taper, even_steps};
use crate::spectra::{Options, Phase};
use crate::{Error, Result};

const MOST_FFT_SIZE: usize = 1 << 25;
const MICROMETRES_IN_CM: f64 = 1e4;

/// The axis of interferograms of one length, which the options have been checked against.
pub(super) struct Axis {
    pub(super) paths: Vec<f64>,
    /// From each even sample to the next, in micrometres.
    step: f64,
    /// In even samples from the first, unless each interferogram has its own.
    pub(super) zero: Option<f64>,
    pub(super) fft_size: usize,
}

impl Axis {
    pub(super) fn new(job: &Transform, samples: usize) -> Result<Self> {
        require!(
            samples <= MOST_FFT_SIZE / 2,
            "an interferogram may have up to {} samples",
            MOST_FFT_SIZE / 2
        );
        let paths = match &job.paths {
            Paths::Step(step) => {
                require!(step.is_normal() && *step > 0.0, "--opd-step is a length above 0, in micrometres");
                (0..samples).map(|at| at as f64 * step).collect()
            }
            Paths::Table(paths) => paths.clone(),
        };
        require!(
            paths.len() == samples,
            "there are {} path differences for {samples} samples\n  the sample axis comes first",
            paths.len()
        );
        require!(job.zpd.is_none_or(|zpd| zpd < samples), "--zpd is a sample from 0 to {}", samples - 1);
        let fft_size = job.fft_size.unwrap_or((2 * samples).next_power_of_two());
        require!((2..=MOST_FFT_SIZE).contains(&fft_size), "--fft-size is from 2 to {MOST_FFT_SIZE}");
        let ([start, _], step) = even_steps(&paths, job.options.detrend)?;
        let zero = job.zpd.map(|zpd| paths[zpd]).or(matches!(job.paths, Paths::Table(_)).then_some(0.0));
        let zero = zero.map(|path| ((path - start) / step * 1e6).round() / 1e6);
        let axis = Self { paths, step, zero, fft_size };
        zero.map(|zero| axis.taper(job.options, zero)).transpose()?;
        Ok(axis)
    }

    pub(super) fn step_in_cm(&self) -> f64 {
        self.step / MICROMETRES_IN_CM
    }

    pub(super) fn wavenumbers(&self) -> Vec<f64> {
        (0..=self.fft_size / 2)
            .map(|bin| bin as f64 * MICROMETRES_IN_CM / (self.step * self.fft_size as f64))
            .collect()
    }

    pub(super) fn taper(&self, options: Options, zero: f64) -> Result<Taper> {
        Taper::new(options, Phase::Mertz, [zero, (self.paths.len() - 1) as f64 - zero]).map_err(|error| {
            Error::Invalid(format!(
                "{error}\n  if the zero path is not at sample {zero:.0}, correct it with --zpd"
            ))
        })
    }
}
