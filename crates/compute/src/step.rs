use serde::{Deserialize, Serialize};

use crate::{Axis, Kernel};

/// What is done to one band, mirrored at its borders and continued across its fill.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// Nothing: the band is copied.
    Copy,
    /// Convolution.
    Filter(Kernel),
    /// Multiplicative updates.
    RichardsonLucy(RichardsonLucy),
    /// Alternate filtering and shrinking of the gradient.
    TotalVariation(TotalVariation),
}

/// `x ← x · Hᵀ(y / Hx)`, from `x = y`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RichardsonLucy {
    /// `H`. It is several times faster if it is separable, symmetric, and of radius 8 or less.
    pub blur: Kernel,
    /// How many updates are made.
    pub iterations: usize,
    /// Added to the pixels first, and taken off again last.
    pub offset: f32,
    /// The least value that is updated, above 0. Whatever a pixel lies below it is left as it is.
    pub floor: f32,
    /// How far, along x and y, a pixel's influence is taken to reach.
    pub halo: [usize; 2],
}

/// ADMM: from `x = start ∗ y` and `u = 0`, repeats `v = Dx + u`, `u = v` cut to a length of
/// `threshold`, and `x = data ∗ y + prior ∗ Dᵀ(v − 2u)`, where `D` is the gradient.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TotalVariation {
    /// Makes the first guess.
    pub start: Kernel,
    /// Makes the part of each guess that comes from the pixels.
    pub data: Kernel,
    /// Makes the part that comes from the shrunken gradient.
    pub prior: Kernel,
    /// The longest gradient that is shrunk to nothing, above 0.
    pub threshold: f32,
    /// How many rounds are made.
    pub iterations: usize,
    /// How far, along x and y, a pixel's influence is taken to reach.
    pub halo: [usize; 2],
}

impl Step {
    /// The different ones among `steps`, and which of those each is.
    pub fn distinct<'a>(steps: impl IntoIterator<Item = &'a Self>) -> (Vec<&'a Self>, Vec<usize>) {
        let mut distinct: Vec<&Self> = Vec::new();
        let index = |step: &'a Self| {
            // Hundreds of bands may share one long kernel.
            distinct.iter().position(|known| std::ptr::eq(*known, step) || *known == step).unwrap_or_else(
                || {
                    distinct.push(step);
                    distinct.len() - 1
                },
            )
        };
        let indexes = steps.into_iter().map(index).collect();
        (distinct, indexes)
    }

    /// Whether one that was read from a file can be run, in up to so many iterations.
    pub fn is_sound(&self, most_iterations: usize) -> bool {
        let (kernels, iterations, least) = match self {
            Self::Copy => (vec![], 1, 1.0),
            Self::Filter(kernel) => (vec![kernel], 1, 1.0),
            Self::RichardsonLucy(step) => (vec![&step.blur], step.iterations, step.floor),
            Self::TotalVariation(step) => {
                (vec![&step.start, &step.data, &step.prior], step.iterations, step.threshold)
            }
        };
        kernels.into_iter().all(Kernel::is_sound)
            && self.reach().iter().all(|reach| *reach <= Axis::LONGEST_RADIUS)
            && (1..=most_iterations).contains(&iterations)
            && least > 0.0
    }

    /// How far, along x and y, a pixel's influence reaches.
    pub fn reach(&self) -> [usize; 2] {
        match self {
            Self::Copy => [0, 0],
            Self::Filter(kernel) => kernel.radius(),
            Self::RichardsonLucy(RichardsonLucy { halo, .. })
            | Self::TotalVariation(TotalVariation { halo, .. }) => *halo,
        }
    }
}
