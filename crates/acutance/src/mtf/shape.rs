//! How an edge or a line looks across its width, given the MTF.

use std::f64::consts::{PI, TAU};

use nalgebra::{DMatrix, DVector};

use super::curve::STEP;

/// The frequencies that profiles are integrated over: up to 1.5 cycles per pixel, where no sensor passes much.
pub(super) const FREQUENCIES: usize = 151;
/// Pixels farther than this from a target are left out: [`STEP`] cannot describe them.
pub(super) const FARTHEST: f64 = 40.0;
/// The exponent of `exp(−(f/f₀)^p)` that real systems scatter around, and by how much.
pub(super) const USUAL_POWER: f64 = 1.6;
pub(super) const POWER_SPREAD: f64 = 0.5;

/// What is on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    /// A step from −½ to ½.
    Edge,
    /// A stripe of this width in pixels, and of unit area.
    Line(f64),
}

/// A transfer function's real part is even, and its imaginary part odd.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Even,
    Odd,
}

impl Shape {
    /// The matrix that takes one part of a transfer function to the profile at `distances`.
    pub(super) fn profiles(self, part: Part, distances: &[f64]) -> DMatrix<f64> {
        let (sines, cosines): (Vec<_>, Vec<_>) =
            distances.iter().map(|distance| (TAU * STEP * distance).sin_cos()).unzip();
        let (mut re, mut im) = (vec![1.0; distances.len()], vec![0.0; distances.len()]);
        let mut profiles = Vec::with_capacity(FREQUENCIES * distances.len());
        profiles.extend(distances.iter().map(|distance| match (self, part) {
            (_, Part::Odd) => 0.0,
            (Self::Edge, _) => STEP * distance,
            (Self::Line(_), _) => STEP,
        }));
        for index in 1..FREQUENCIES {
            let f = index as f64 * STEP;
            let weight = match self {
                Self::Edge => STEP / (PI * f),
                Self::Line(width) if width > 0.0 => 2.0 * STEP * (PI * f * width).sin() / (PI * f * width),
                Self::Line(_) => 2.0 * STEP,
            };
            for ((re, im), (sin, cos)) in re.iter_mut().zip(&mut im).zip(sines.iter().zip(&cosines)) {
                (*re, *im) = (*re * cos - *im * sin, *re * sin + *im * cos);
            }
            let (constant, factor, wave) = match (self, part) {
                (Self::Edge, Part::Even) | (Self::Line(_), Part::Odd) => (0.0, weight, &im),
                (Self::Edge, Part::Odd) => (weight, -weight, &re),
                (Self::Line(_), Part::Even) => (0.0, weight, &re),
            };
            profiles.extend(wave.iter().map(|wave| constant + factor * wave));
        }
        DMatrix::from_vec(distances.len(), FREQUENCIES, profiles)
    }

    /// What the even part's profile is multiplied by on the other side of the target.
    pub(super) fn parity(self) -> f64 {
        if self == Self::Edge { -1.0 } else { 1.0 }
    }
}

/// The MTF `exp(−(f/f₀)^p)`, which every fit starts from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Smooth {
    /// ln f₀
    pub(super) log_scale: f64,
    pub(super) power: f64,
}

impl Smooth {
    pub(super) const USUAL: Self = Self { log_scale: -1.1, power: USUAL_POWER };

    /// The MTF at `frequency`, and its derivatives by ln f₀ and by p.
    pub(super) fn at(self, frequency: f64) -> [f64; 3] {
        if frequency == 0.0 {
            return [1.0, 0.0, 0.0];
        }
        let log = frequency.ln() - self.log_scale;
        let loss = (self.power * log).exp().min(700.0);
        let mtf = (-loss).exp();
        [mtf, mtf * loss * self.power, -mtf * loss * log]
    }

    /// The same at every frequency, as three vectors.
    pub(super) fn sampled(self) -> [DVector<f64>; 3] {
        let all: Vec<_> = (0..FREQUENCIES).map(|index| self.at(index as f64 * STEP)).collect();
        [0, 1, 2].map(|part| DVector::from_fn(FREQUENCIES, |index, _| all[index][part]))
    }

    /// The standard deviation of the Gaussian line spread function with the same f₀, in pixels.
    pub(super) fn width(self) -> f64 {
        (-self.log_scale).exp() / (PI * 2f64.sqrt())
    }
}
