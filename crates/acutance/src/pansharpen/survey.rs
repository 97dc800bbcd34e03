//! The windows of a pan and its bands that every method is fitted to.

use acutance_raster::{Block, Window};

use super::register::SEARCH;
use super::{Grids, Interpolation};
use crate::error::require;
use crate::moments::Moments;
use crate::{Chip, Result, Scene, parallel};

/// The side of a window in pan pixels, and the limits to it in the bands'.
const PAN_SIDE: f64 = 192.0;
const SIDES: [usize; 2] = [16, 96];
/// Windows along each side at first, which is also how many, squared, are ever kept.
const FIRST_GRID: usize = 6;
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

/// A window of the bands, and the pan around it.
pub(super) struct Sample {
    pub(super) bands: Vec<Chip>,
    pub(super) pan: Chip,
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
    fn around(&self, window: Window) -> Window {
        let [x, y] = self.grids.ratio.map(|ratio| ((SEARCH + BLUR_MARGIN) as f64 * ratio).ceil() as usize);
        let whole = self.pan.shape().window();
        self.grids.pan_window(window, whole).widened(x, y).clipped_to(&whole)
    }

    pub(super) fn pan_around(&self, window: Window) -> Result<Chip> {
        self.pan.chip(0, self.around(window))
    }

    /// Says that `windows` of the bands, and the pan around them, are about to be read.
    fn foresee(&self, windows: &[Window]) {
        self.bands.foresee(windows.iter().copied(), 0..self.bands.shape().bands);
        self.pan.foresee(windows.iter().map(|window| self.around(*window)), 0..1);
    }

    /// Surveys ever more closely until there is enough, and `judge` of it is something, or all has been seen.
    pub(super) fn survey<T>(
        &self,
        judge: impl Fn(&[Sample]) -> Option<T>,
    ) -> Result<(Vec<Sample>, Option<T>)> {
        let (whole, ratio) = (self.band_window(), self.grids.mean_ratio());
        let side = ((PAN_SIDE / ratio) as usize).clamp(SIDES[0], SIDES[1]);
        let mut count = FIRST_GRID;
        loop {
            let windows = spread(whole, side, count);
            let is_all = count * side >= whole.width.max(whole.height);
            let windows =
                if count == FIRST_GRID { windows } else { self.richest(&windows, FIRST_GRID.pow(2))? };
            self.foresee(&windows);
            let read = |window: &Window| {
                Ok(Sample { bands: self.band_chips(*window)?, pan: self.pan_around(*window)? })
            };
            let threads = if self.pan.source.in_memory().is_some() { self.fitters() } else { self.threads() };
            let mut samples =
                parallel::map(threads, &windows, read).into_iter().collect::<Result<Vec<_>>>()?;
            samples.retain(|sample| {
                sample
                    .bands
                    .iter()
                    .chain([&sample.pan])
                    .all(|chip| chip.values.iter().any(|value| !value.is_nan()))
            });
            if is_all || samples.len() >= FIRST_GRID {
                let judgement = judge(&samples);
                if is_all || judgement.is_some() {
                    return Ok((samples, judgement));
                }
            }
            count *= 4;
        }
    }

    /// Up to `count` of the bands' `windows`: those with the most detail, where the pan is not fill.
    pub(super) fn richest(&self, windows: &[Window], count: usize) -> Result<Vec<Window>> {
        let detail = |window: &Window| -> Result<f64> {
            self.bands.check_interruption()?;
            let chips = self.band_chips(*window)?;
            let steps = chips.iter().map(|chip| {
                let steps = Moments::of(vec![chip.values.windows(2).map(|pair| pair[1] - pair[0]).collect()]);
                steps.count * steps.variance(0).sqrt()
            });
            let under = self.grids.pan_window(*window, self.pan.shape().window());
            let line = Window { row: under.row + under.height / 2, height: 1, ..under };
            let detail: f64 = steps.sum();
            Ok(if detail > 0.0 && under.area() > 0 {
                detail * self.pan.chip(0, line)?.pixels().count() as f64
            } else {
                0.0
            })
        };
        self.foresee(windows);
        let details =
            parallel::map(self.threads(), windows, detail).into_iter().collect::<Result<Vec<_>>>()?;
        let mut order: Vec<_> = (0..windows.len()).collect();
        order.sort_by(|a, b| details[*b].total_cmp(&details[*a]));
        order.truncate(count);
        order.sort();
        Ok(order.into_iter().map(|index| windows[index]).collect())
    }
}

/// Windows of `side`, up to `count` each way, spread evenly over `whole`. They tile it, if that many can.
pub(super) fn spread(whole: Window, side: usize, count: usize) -> Vec<Window> {
    let starts = |length: usize| -> Vec<usize> {
        match length <= count * side {
            true => (0..length).step_by(side).collect(),
            false => (0..count).map(|index| (2 * index + 1) * length / (2 * count) - side / 2).collect(),
        }
    };
    let (cols, rows) = (starts(whole.width), starts(whole.height));
    let window = |col: usize, row: usize| Window {
        col: whole.col + col,
        row: whole.row + row,
        width: side,
        height: side,
    };
    rows.iter().flat_map(|row| cols.iter().map(|col| window(*col, *row).clipped_to(&whole))).collect()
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
