//! Resampling one small image, as surveys do, with a fusion's arithmetic.

use acutance_raster::Window;

use super::across::{Across, Table};
use super::rows::{Rows, Term};
use super::vector::{InstructionSet, LINE, WIDEST_GROUP};
use crate::fusion::{Along, Area, Resampling};

/// `made` of what resampling along x and y makes of `values`, which are those of `held`, row after row.
/// NaN spreads, and beyond `held` its outer pixels repeat.
pub fn resample(values: &[f32], held: Window, [x, y]: &[Resampling; 2], made: Window) -> Vec<f32> {
    let (set, made) = (InstructionSet::best(), Area::from(made));
    let read = made.with_span(Along::X, x.reach(made.span(Along::X)));
    let read = read.with_span(Along::Y, y.reach(made.span(Along::Y)));
    let padded = padded(values, held, read);
    let rows_of = |step: usize| vec![0.0; made.height * step + x.taps() + WIDEST_GROUP];
    let table = |by: &Resampling, along| {
        let span = if by.is_uniform() { 0..1 } else { made.span(along) };
        (span.clone().map(|at| by.first(at) as i32).collect::<Vec<_>>(), by.weights(0, span))
    };
    // With the same weights everywhere, the rows can be taken as one.
    let uniform = |values: &[f32], tap_step: usize, weights: &[f32]| {
        let (term, mut sums) =
            (Term { values, weights, taps: weights.len(), tap_step, ..Term::default() }, rows_of(read.width));
        Rows::of(term, made.height * read.width, 1).store(set, &mut sums, 0);
        sums
    };

    let (firsts, weights) = table(y, Along::Y);
    let halfway = if y.is_uniform() {
        uniform(&padded, read.width, &weights)
    } else {
        let (step, mut sums) = (read.width, rows_of(read.width));
        let term = Term {
            values: &padded,
            row_step: step,
            weights: &weights,
            taps: y.taps(),
            tap_step: step,
            firsts: &firsts,
        };
        Rows::of(term, step, made.height).store(set, &mut sums, step);
        sums
    };

    let (firsts, weights) = table(x, Along::X);
    let (mut sums, step) = if x.is_uniform() {
        (uniform(&halfway, 1, &weights), read.width)
    } else {
        let step = made.width.next_multiple_of(LINE);
        let (table, mut sums) = (Table { firsts: &firsts, weights: &weights, taps: x.taps() }, rows_of(step));
        Across::default().run(set, table, made.height, (&mut sums, step), (&halfway, read.width));
        (sums, step)
    };
    (1..made.height).for_each(|row| sums.copy_within(row * step..row * step + made.width, row * made.width));
    sums.truncate(made.width * made.height);
    sums
}

/// `area` of `values`, which are those of `held`, with room after it for a last group.
fn padded(values: &[f32], held: Window, area: Area) -> Vec<f32> {
    let inside = area.nearest_in(held);
    let mut padded = Vec::with_capacity(area.height * area.width + WIDEST_GROUP);
    for row in area.span(Along::Y) {
        let row = (row.max(0) as usize).clamp(held.row, held.rows().end - 1);
        let (own, start) = (&values[held.index(inside.col, row)..][..inside.width], padded.len());
        padded.resize(start + area.left_of(inside), own[0]);
        padded.extend(own);
        padded.resize(start + area.width, own[inside.width - 1]);
    }
    padded.extend([0.0; WIDEST_GROUP]);
    padded
}
