//! A survey once its shift and blur are settled, with the moments that every method starts from.

use std::ops::Deref;

use super::Grids;
use super::sample::{Sample, moments};
use super::sharpness::sharpening;
use crate::error::require;
use crate::moments::Moments;
use crate::numeric::mean;
use crate::{Chip, Result, parallel};

pub(super) struct Survey<'a> {
    pub(super) samples: Vec<Aligned<'a>>,
    pub(super) threads: usize,
    pub(super) grids: Grids,
    /// Each band's MTF at Nyquist.
    pub(super) nyquist: &'a [f64],
    /// Of the bands, and then of the reduced pan.
    pub(super) moments: Moments,
}

/// A sample, and what its pan comes to once it is boosted.
pub(super) struct Aligned<'a> {
    sample: &'a Sample,
    /// On the bands' grid, through their mean MTF.
    pub(super) reduced: Chip,
    /// A few of its pixels.
    pub(super) few: Vec<f32>,
}

impl Deref for Aligned<'_> {
    type Target = Sample;

    fn deref(&self) -> &Sample {
        self.sample
    }
}

impl Aligned<'_> {
    pub(super) fn with_reduced_pan(&self) -> Vec<Chip> {
        self.bands.iter().chain([&self.reduced]).cloned().collect()
    }
}

impl<'a> Survey<'a> {
    /// With the pan's MTF at Nyquist multiplied by `boost`.
    pub(super) fn new(
        threads: usize,
        samples: &'a [Sample],
        grids: Grids,
        nyquist: &'a [f64],
        boost: f64,
    ) -> Result<Self> {
        let align = |sample: &&'a Sample| {
            let boosted = (boost > 1.0).then(|| sample.pan.filtered(&sharpening(boost)));
            let pan = boosted.as_ref().unwrap_or(&sample.pan);
            let reduced = grids.reduce(pan, mean(nyquist.iter().copied()), sample.window());
            Aligned { sample, reduced, few: pan.few().collect() }
        };
        let samples = parallel::map(threads, &samples.iter().collect::<Vec<_>>(), align);
        let moments = if samples.is_empty() {
            Moments::empty(0)
        } else {
            moments(threads, &samples, Aligned::with_reduced_pan)
        };
        require!(
            moments.count > 0.0,
            "the pan and the bands have no valid ground in common\n  check --src-nodata"
        );
        Ok(Self { samples, threads, grids, nyquist, moments })
    }

    /// Whether the pan varies by no more than rounding, which a regression would take for detail.
    pub(super) fn has_flat_pan(&self) -> bool {
        self.moments.variance(self.bands()).sqrt() <= 1e-6 * self.moments.means[self.bands()].abs()
    }

    /// The count of bands, which is also the reduced pan's place among the moments.
    pub(super) fn bands(&self) -> usize {
        self.nyquist.len()
    }
}
