//! Choosing the windows of a pair that every method is fitted to.

use acutance_raster::Window;

use super::Pair;
use super::sample::Sample;
use crate::moments::Moments;
use crate::{Result, parallel};

/// The side of a window in pan pixels, and the limits to it in the bands'.
const PAN_SIDE: f64 = 192.0;
const SIDES: [usize; 2] = [16, 96];
/// Windows along each side at first, which is also how many, squared, are ever kept.
const FIRST_GRID: usize = 6;

impl Pair<'_> {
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
