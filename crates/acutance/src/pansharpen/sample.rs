//! One window of a survey.

use acutance_raster::Window;

use crate::moments::Moments;
use crate::{Chip, parallel};

/// A window of the bands, and the pan around it.
pub(super) struct Sample {
    pub(super) bands: Vec<Chip>,
    pub(super) pan: Chip,
}

impl Sample {
    pub(super) fn window(&self) -> Window {
        self.bands[0].window
    }

    pub(super) fn details(&self) -> Vec<Chip> {
        self.bands.iter().map(Chip::detail).collect()
    }

    pub(super) fn weighted_sum(&self, weights: &[f64]) -> Chip {
        let terms = self.bands.iter().zip(weights).map(|(band, weight)| (band, *weight as f32));
        terms.fold(self.bands[0].map(|_| 0.0), |sum, (band, weight)| {
            sum.zip(band, |sum, value| sum + weight * value)
        })
    }

    /// The mean of the bands.
    pub(super) fn intensity(&self) -> Chip {
        self.weighted_sum(&vec![1.0 / self.bands.len() as f64; self.bands.len()])
    }
}

/// The moments, over all `samples`, of the chips that `variables` makes of each.
pub(super) fn moments<T: Sync>(
    threads: usize,
    samples: &[T],
    variables: impl Fn(&T) -> Vec<Chip> + Sync,
) -> Moments {
    let each = parallel::map(threads, samples, |sample| Moments::of_chips(variables(sample)));
    each.into_iter().reduce(Moments::merged).expect("a survey has samples")
}
