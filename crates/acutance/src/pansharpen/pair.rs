//! A pan and its bands, and reading the same ground of both.

use acutance_raster::{Block, Window};

use super::register::SEARCH;
use super::{Grids, Interpolation};
use crate::error::require;
use crate::{Chip, Result, Scene};

/// What a blur reaches beyond the search for the shift, in the bands' pixels.
const BLUR_MARGIN: usize = 3;

/// A pan and its bands being surveyed.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    /// The pan, which has one band.
    pub pan: Scene<'a>,
    /// The bands.
    pub bands: Scene<'a>,
    pub(crate) grids: Grids,
}

impl<'a> Pair<'a> {
    /// For `bands` that lie on `pan` as `grids` say.
    pub fn new(pan: Scene<'a>, bands: Scene<'a>, grids: Grids) -> Result<Self> {
        let pair = Self { pan, bands, grids };
        require!(
            pan.shape().bands == 1,
            "the pan has {} bands\n  are the inputs swapped?",
            pan.shape().bands
        );
        require!(
            pair.window().area() > 0 && pair.band_window().area() > 0,
            "the pan and the bands do not overlap"
        );
        Ok(pair)
    }

    /// How the bands lie on the pan.
    pub fn grids(&self) -> Grids {
        self.grids
    }

    /// The pan's pixels that the bands touch, which are the output's.
    pub fn window(&self) -> Window {
        self.grids.pan_window(self.bands.shape().window(), self.pan.shape().window())
    }

    /// The bands' pixels that the pan touches.
    pub(crate) fn band_window(&self) -> Window {
        self.grids.band_window(self.pan.shape().window(), self.bands.shape().window())
    }

    /// The threads that work on samples. That takes milliseconds, which starting more would only add to.
    pub(super) fn fitters(&self) -> usize {
        self.threads().min(4)
    }

    pub(crate) fn threads(&self) -> usize {
        self.pan.threads.min(self.bands.threads)
    }

    pub(crate) fn band_chips(&self, window: Window) -> Result<Vec<Chip>> {
        self.bands.chips(&Block { window, bands: 0..self.bands.shape().bands })
    }

    /// The bands as delivered, on `window` of the pan: each pixel has the one of theirs that it lies in.
    pub fn bands_on_pan(&self, window: Window) -> Result<Vec<Chip>> {
        let (whole, nearest) = (self.bands.shape().window(), self.grids.enlarging(Interpolation::Nearest));
        let chips = self.band_chips(self.grids.band_window(window.widened(1, 1), whole))?;
        Ok(chips.iter().map(|chip| chip.resampled(&nearest, window)).collect())
    }

    /// The pan's pixels under `window` of the bands, and as far around as any shift and blur reach.
    pub(super) fn around(&self, window: Window) -> Window {
        let [x, y] = self.grids.ratio.map(|ratio| ((SEARCH + BLUR_MARGIN) as f64 * ratio).ceil() as usize);
        let whole = self.pan.shape().window();
        self.grids.pan_window(window, whole).widened(x, y).clipped_to(&whole)
    }

    pub(super) fn pan_around(&self, window: Window) -> Result<Chip> {
        self.pan.chip(0, self.around(window))
    }
}
