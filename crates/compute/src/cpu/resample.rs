//! Resampling one small image, as surveys do, with a fusion's arithmetic.

use std::borrow::Cow;

use acutance_raster::Window;

use super::across::{Across, Table};
use super::instructions::InstructionSet;
use super::term::Term;
use super::vector::{LINE, WIDEST_GROUP};
use crate::fusion::{Along, Area, Resampling};

/// The values that are made at a time, in whole vectors of rows, so that they stay in the first-level cache.
const STRIP: usize = 3072;

/// `made` of what resampling along x and y makes of `values`, which are those of `held`, row after row.
/// NaN spreads, and beyond `held` its outer pixels repeat.
pub fn resample(values: &[f32], held: Window, [x, y]: &[Resampling; 2], made: Window) -> Vec<f32> {
    let (set, made) = (InstructionSet::best(), Area::from(made));
    let halfway = made.with_span(Along::X, x.reach(made.span(Along::X)));
    let rows = (STRIP / halfway.width).max(1).next_multiple_of(LINE).min(made.height);
    let (across, mut sums) = (Weights::of(x, made, Along::X), Across::default());
    let mut result = Vec::with_capacity(made.width * made.height);
    let step = halfway.width.max(made.width).next_multiple_of(LINE);
    let mut scratch = vec![0.0; 2 * (rows * step + x.taps() + WIDEST_GROUP)];
    let (between, last) = scratch.split_at_mut(rows * step + x.taps() + WIDEST_GROUP);

    for top in (0..made.height).step_by(rows) {
        let strip = Area { row: made.row + top as isize, height: rows.min(made.height - top), ..halfway };
        let (read, read_step) =
            padded(values, held, strip.with_span(Along::Y, y.reach(strip.span(Along::Y))), step);
        let down = Weights::of(y, strip, Along::Y);
        down.term(&read, read_step, read_step).store(set, [strip.width, strip.height], between, step);
        if x.is_uniform() {
            across.term(between, step, 1).store(set, [made.width, strip.height], last, step);
        } else {
            let table = Table { firsts: &across.firsts, weights: &across.weights, taps: across.taps };
            sums.run(set, table, strip.height, (last, step), (between, step));
        }
        last.chunks(step).take(strip.height).for_each(|row| result.extend_from_slice(&row[..made.width]));
    }
    result
}

/// A resampling's weights along one side of an area. If they are the same everywhere, it has no `firsts`.
struct Weights {
    firsts: Vec<i32>,
    weights: Vec<f32>,
    taps: usize,
}

impl Weights {
    fn of(by: &Resampling, area: Area, along: Along) -> Self {
        let (placed, weighed) =
            if by.is_uniform() { (0..0, 0..1) } else { (area.span(along), area.span(along)) };
        Self {
            firsts: placed.map(|at| by.first(at) as i32).collect(),
            weights: by.weights(0, weighed),
            taps: by.taps(),
        }
    }

    fn term<'a>(&'a self, values: &'a [f32], row_step: usize, tap_step: usize) -> Term<'a> {
        Term { values, row_step, weights: &self.weights, taps: self.taps, tap_step, firsts: &self.firsts }
    }
}

/// `area` of `values`, which are those of `held`, with room after it for a last group, and the step from row to row.
/// That is `step` if they must be copied.
fn padded(values: &[f32], held: Window, area: Area, step: usize) -> (Cow<'_, [f32]>, usize) {
    let inside = area.nearest_in(held);
    let rest = &values[held.index(inside.col, inside.row)..];
    if Area::from(inside) == area && rest.len() >= (area.height - 1) * held.width + area.width + WIDEST_GROUP
    {
        return (rest.into(), held.width);
    }
    let mut padded = Vec::with_capacity(area.height * step + WIDEST_GROUP);
    for row in area.span(Along::Y) {
        let row = (row.max(0) as usize).clamp(held.row, held.rows().end - 1);
        let (own, start) = (&values[held.index(inside.col, row)..][..inside.width], padded.len());
        padded.resize(start + area.left_of(inside), own[0]);
        padded.extend(own);
        padded.resize(start + step, own[inside.width - 1]);
    }
    padded.extend([0.0; WIDEST_GROUP]);
    (padded.into(), step)
}
