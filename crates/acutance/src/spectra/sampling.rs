//! A calibration's tables for sampling a frame.

use std::sync::Mutex;

use acutance_compute::projection::{RUN, Sampled, Sampling, SamplingRow};
use acutance_raster::vectorized;

use super::Calibration;
use crate::error::require;
use crate::numeric::{dot, span};
use crate::{Result, parallel};

/// The farthest that a sample is borrowed, in place of one that a dead pixel spoils.
const BORROWED: usize = 3;

impl Calibration {
    /// The tables, and the points for which some sub-image has no sample.
    pub(super) fn sampling(&self, threads: usize) -> Result<(Sampling, Vec<usize>)> {
        let (size, [darks, flats]) = (
            [self.window.width, self.window.height],
            [&self.dark, &self.flat].map(|chip| vectorized!(span_where_lit(&chip.values, &self.flat.values))),
        );
        let mut sampling = Sampling::new(self.frame(), size, self.warps.cubics.len(), darks, 1.0 / flats[0]);
        let rows: Vec<_> = sampling.rows().map(Mutex::new).enumerate().collect();
        let blind =
            parallel::map(threads, &rows, |(row, tables)| self.set_row(*row, &mut tables.lock().unwrap()));
        require!(
            blind.iter().all(Option::is_some),
            "a sub-image is turned or stretched too far from the central one, or leaves the frame"
        );
        Ok((sampling, blind.into_iter().flatten().flatten().collect()))
    }

    /// Sets each sub-image's runs for a row of points, and gives the points that are blind.
    fn set_row(&self, row: usize, tables: &mut SamplingRow) -> Option<Vec<usize>> {
        let (window, frame) = (self.window, self.frame());
        let run = |first: usize| {
            let count = RUN.min(window.width - first);
            let col = |part: f64| (window.col + first) as f64 + part * (count - 1) as f64;
            (
                first,
                count,
                [0.0, 0.5, 1.0].map(|part| self.warps.terms([col(part), (window.row + row) as f64])),
            )
        };
        let (runs, mut is_blind): (Vec<_>, _) =
            ((0..window.width).step_by(RUN).map(run).collect(), vec![false; window.width]);
        let each = self.warps.cubics.iter().flat_map(|cubics| runs.iter().map(move |run| (cubics, run)));
        for (index, (cubics, &(first, count, ref terms))) in each.enumerate() {
            // The straight line that is nearest to a gentle curve: its first point, and its step.
            let line = |axis: usize, step_if_alone: f64| {
                let [start, middle, end] = [0, 1, 2].map(|at| dot(&cubics[axis], &terms[at]));
                let step = if count > 1 { (end - start) / (count - 1) as f64 } else { step_if_alone };
                (start + (2.0 * middle - start - end) / 3.0, step)
            };
            let (x, y) = (line(0, 1.0), line(1, 0.0));
            let run = Sampled::new([x.0, y.0], [x.1, y.1], count, frame)?;
            let run = run.levelled(&self.dark.values, &self.flat.values, frame[0]);
            tables.set(index, &run);
            if run.gains.contains(&0.0) {
                for (point, is_blind) in is_blind[first..][..count].iter_mut().enumerate() {
                    let near = point.saturating_sub(BORROWED)..RUN.min(point + BORROWED + 1);
                    *is_blind |= run.gains[near].iter().all(|gain| *gain == 0.0);
                }
            }
        }
        Some((0..window.width).filter(|col| is_blind[*col]).map(|col| row * window.width + col).collect())
    }
}

/// The least and the greatest of `values` where `flat` is above 0.
#[inline(always)]
fn span_where_lit(values: &[f32], flat: &[f32]) -> [f32; 2] {
    let (mut least, mut most) = ([f32::NAN; RUN], [f32::NAN; RUN]);
    for (values, flat) in values.chunks(RUN).zip(flat.chunks(RUN)) {
        for ((least, most), (value, flat)) in least.iter_mut().zip(&mut most).zip(values.iter().zip(flat)) {
            let value = if *flat > 0.0 { *value } else { f32::NAN };
            (*least, *most) = (least.min(value), most.max(value));
        }
    }
    span(least.into_iter().chain(most).map(f64::from)).map(|end| end as f32)
}
