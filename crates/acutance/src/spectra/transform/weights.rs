//! Apodizing an interferogram, and correcting the phase of its transform.
//!
//! One complex transform serves two real ones: the spectrum's, and the coarser one that gives its phase.

use std::f64::consts::TAU;

use num_complex::{Complex32, Complex64};

use super::axis::Axis;
use crate::spectra::Phase;
use crate::spectra::stages::Taper;

/// What the samples around one zero path are multiplied by, and then each frequency.
pub(super) struct Weights {
    phase: Phase,
    /// That in the spectrum is the real part, and that in its phase the imaginary.
    samples: Vec<Complex32>,
    /// What moves each frequency's phase from the first sample to the zero path.
    turns: Vec<Complex32>,
    scale: f32,
}

impl Weights {
    pub(super) fn new(axis: &Axis, taper: Taper, zero: f64) -> Self {
        let weight = |at: usize| {
            let [own, phase] = taper.weights(at as f64 - zero).map(|weight| weight as f32);
            Complex32::new(own, if taper.phase == Phase::Mertz { phase } else { 0.0 })
        };
        let turn = |bin: usize| {
            let turn = Complex64::cis(TAU * bin as f64 * zero / axis.fft_size as f64);
            Complex32::new(turn.re as f32, turn.im as f32)
        };
        Self {
            phase: taper.phase,
            samples: (0..axis.paths.len()).map(weight).collect(),
            turns: (0..=axis.fft_size / 2).map(turn).collect(),
            // Splitting the two transforms doubles each, which is what the negative frequencies add.
            scale: axis.step_in_cm() as f32,
        }
    }

    /// Fills `line` with what is to be transformed. The samples are divided by their `height`, since the squares of
    /// faint ones would vanish in `f32`.
    #[inline(always)]
    pub(super) fn apply(&self, samples: &[f32], height: f32, line: &mut [Complex32]) {
        let scale = 1.0 / height.max(f32::MIN_POSITIVE);
        line.fill(Complex32::ZERO);
        // A transform that is shorter than the data samples the same spectrum, if the data wraps around.
        for (weights, samples) in self.samples.chunks(line.len()).zip(samples.chunks(line.len())) {
            let terms = weights.iter().zip(samples);
            line.iter_mut()
                .zip(terms)
                .for_each(|(point, (weight, sample))| *point += weight * (sample * scale));
        }
    }

    /// Splits the transform of such a line, and makes a spectrum of its parts.
    #[inline(always)]
    pub(super) fn read(&self, both: &[Complex32], height: f32, spectrum: &mut [f32]) {
        let scale = self.scale * height.max(f32::MIN_POSITIVE);
        match self.phase {
            Phase::Mertz => self.read_with(both, spectrum, |own, phase, _| {
                scale * ((own * phase.conj()).re / (phase.norm_sqr() + f32::MIN_POSITIVE).sqrt())
            }),
            Phase::Magnitude => self.read_with(both, spectrum, |own, _, _| scale * own.norm_sqr().sqrt()),
            Phase::Calibrated => self.read_with(both, spectrum, |own, _, turn| scale * (own * turn).re),
        }
    }

    #[inline(always)]
    fn read_with(
        &self,
        both: &[Complex32],
        spectrum: &mut [f32],
        value: impl Fn(Complex32, Complex32, Complex32) -> f32,
    ) {
        let read = |ahead: Complex32, behind: Complex32, turn| {
            value(ahead + behind.conj(), Complex32::new(ahead.im + behind.im, behind.re - ahead.re), turn)
        };
        spectrum[0] = read(both[0], both[0], self.turns[0]);
        let pairs = both[1..].iter().zip(both.iter().rev()).zip(&self.turns[1..]);
        for (to, ((ahead, behind), turn)) in spectrum[1..].iter_mut().zip(pairs) {
            *to = read(*ahead, *behind, *turn);
        }
    }
}
