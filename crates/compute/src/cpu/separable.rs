//! Richardson-Lucy with short, separable, symmetric taps, a tile at a time.
//!
//! Each row is *dealt*: every lane owns a stretch of it, so that a pixel's neighbours are in the
//! same lane of the neighbouring vectors, and no load is unaligned. An iteration is one sweep down
//! the tile, with the ratio kept only for the few rows between its two blurs.

use std::hint::black_box;
use std::ops::Range;
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

use fearless_simd::prelude::*;

use super::aligned::Aligned;
use super::instructions::{InstructionSet, dispatch};
use super::planes::combine;
use super::vector::{LINE, Vector};
use crate::program::{self, Taps};
use crate::shared::launch::{LENGTHS, SHORT_RADIUS};
use crate::shared::pointwise::{Combine, symmetric_sums};
use crate::tiling::Tiling;

/// Outputs made together, which share most of their inputs.
const GROUP: usize = 4;
/// Planes are stored as columns of this width, side by side. With every distance within one a
/// constant, the loops have no addresses to work out.
const SPAN: usize = LENGTHS[0];
/// Rows are a little longer than a span, which keeps a column out of one cache set.
const PITCH: usize = SPAN + LINE;
/// Room for the widest tile's row, and the taps' reach at each end in the widest vectors.
const HALFWAY_PITCH: usize = LENGTHS[LENGTHS.len() - 1] + (2 * SHORT_RADIUS + 1) * LINE;
/// Rows of the ratio that are made before the last few are moved back to the start of its plane.
const RUN: usize = 32;

/// Some rows of a tile, after [`SHORT_RADIUS`] rows for the taps' reach, and as many after them.
struct Plane {
    values: Aligned,
    rows: usize,
}

impl Plane {
    fn new(width: usize, rows: usize) -> Self {
        let rows = rows + 2 * SHORT_RADIUS;
        Self { values: Aligned::zeros(width / SPAN * rows * PITCH), rows }
    }

    /// Each span, from the row that is stored `row`-th onwards.
    #[inline(always)]
    fn spans(&mut self, row: usize) -> impl Iterator<Item = &mut [f32]> {
        self.values.chunks_mut(self.rows * PITCH).map(move |span| &mut span[row * PITCH..])
    }

    #[inline(always)]
    fn copy_row(&mut self, from: usize, to: Range<usize>) {
        self.spans(0).for_each(|span| {
            to.clone().for_each(|to| span.copy_within(from * PITCH..from * PITCH + SPAN, to * PITCH))
        });
    }
}

pub(super) struct Separable {
    set: InstructionSet,
    width: usize,
    /// The pixels made positive.
    seen: Plane,
    guess: Plane,
    ratio: Plane,
    /// A group of rows blurred along y.
    halfway: Aligned,
}

impl Separable {
    pub(super) fn new(tiling: Tiling, set: InstructionSet) -> Self {
        let (width, height) = (tiling.x.length, tiling.y.length);
        let [seen, guess, ratio] = [height, height, RUN].map(|rows| Plane::new(width, rows));
        Self { set, width, seen, guess, ratio, halfway: Aligned::zeros(GROUP * HALFWAY_PITCH) }
    }

    /// Replaces the rows of `tile` that are `kept` by their restoration.
    pub(super) fn run(
        &mut self,
        taps: &Taps,
        constants: [f32; 2],
        iterations: usize,
        tile: &mut [f32],
        kept: Range<usize>,
    ) {
        let (set, width) = (self.set, self.width);
        for (y, pixels) in tile.chunks(width).enumerate() {
            let (row, spare) = self.halfway[..2 * width].split_at_mut(width);
            row.copy_from_slice(pixels);
            combine(set, Combine::Lift, constants, row, pixels);
            dispatch!(set, simd => deal::<_, true>(simd, row, spare));
            for plane in [&mut self.seen, &mut self.guess] {
                plane
                    .spans(SHORT_RADIUS + y)
                    .zip(row.chunks(SPAN))
                    .for_each(|(span, row)| span[..SPAN].copy_from_slice(row));
            }
        }
        for _ in 0..iterations {
            match program::radius(taps) {
                0..=2 => dispatch!(set, simd => self.iterate::<_, 2>(simd, taps, constants)),
                3 => dispatch!(set, simd => self.iterate::<_, 3>(simd, taps, constants)),
                4 => dispatch!(set, simd => self.iterate::<_, 4>(simd, taps, constants)),
                _ => dispatch!(set, simd => self.iterate::<_, SHORT_RADIUS>(simd, taps, constants)),
            }
        }
        for (y, pixels) in tile.chunks_mut(width).enumerate().take(kept.end).skip(kept.start) {
            let (row, spare) = self.halfway[..2 * width].split_at_mut(width);
            row.chunks_mut(SPAN)
                .zip(self.guess.spans(SHORT_RADIUS + y))
                .for_each(|(row, span)| row.copy_from_slice(&span[..SPAN]));
            dispatch!(set, simd => deal::<_, false>(simd, row, spare));
            combine(set, Combine::Lower, constants, pixels, row);
        }
    }

    #[inline(always)]
    fn iterate<S: Simd, const R: usize>(&mut self, simd: S, taps: &Taps, constants: [f32; 2]) {
        const EDGE: usize = SHORT_RADIUS;
        let Self { width, seen, guess, ratio, halfway, .. } = self;
        let (width, height, lag) = (*width, seen.rows - 2 * EDGE, R.next_multiple_of(GROUP));
        let constants = [Vector::splat(simd, constants[0]), Vector::splat(simd, constants[1])];
        // The tile's edges repeat.
        guess.copy_row(EDGE, EDGE - R..EDGE);
        guess.copy_row(EDGE + height - 1, EDGE + height..EDGE + height + R);

        // Where the ratio's row `top` is stored.
        let mut next = EDGE;
        for top in (0..height + lag).step_by(GROUP) {
            if next + GROUP > ratio.rows {
                ratio.spans(0).for_each(|span| span.copy_within((next - lag - R) * PITCH..next * PITCH, 0));
                next = lag + R;
            }
            if top < height {
                blur_group::<S, R>(simd, &taps[1], guess, EDGE + top, width, halfway);
                for (start, (target, seen)) in
                    (0..).step_by(SPAN).zip(ratio.spans(next).zip(seen.spans(EDGE + top)))
                {
                    along_x::<S, R>(simd, &taps[0], &halfway[start..], target, Some(seen), constants);
                }
            } else {
                ratio.copy_row(next - 1, next..next + GROUP);
            }
            if top == 0 {
                ratio.copy_row(EDGE, EDGE - R..EDGE);
            }
            if let Some(top) = top.checked_sub(lag) {
                blur_group::<S, R>(simd, &taps[1], ratio, next - lag, width, halfway);
                for (start, target) in (0..).step_by(SPAN).zip(guess.spans(EDGE + top)) {
                    along_x::<S, R>(simd, &taps[0], &halfway[start..], target, None, constants);
                }
            }
            next += GROUP;
        }
    }
}

/// Blurs the group of rows stored from `row` along y, into `halfway`, with `R` more vectors at each end.
#[inline(always)]
fn blur_group<S: Simd, const R: usize>(
    simd: S,
    taps: &[f32; SHORT_RADIUS + 1],
    plane: &mut Plane,
    row: usize,
    width: usize,
    halfway: &mut [f32],
) {
    let lanes = Vector::<S>::LANES;
    let (start, end) = (R * lanes, R * lanes + width);
    for (first, window) in (start..).step_by(SPAN).zip(plane.spans(row - R)) {
        along_y::<S, R>(simd, taps, window, &mut halfway[first..]);
    }
    // Each lane's stretch goes on in the next lane, and the tile's edges repeat.
    for row in halfway.chunks_exact_mut(HALFWAY_PITCH) {
        let (left, right) = (row[start], row[end - 1]);
        for at in (0..R).map(|index| index * lanes) {
            Vector::<S>(Vector::load(simd, row, width + at).0.shift_elements_right::<1>(left)).store(row, at);
            Vector::<S>(Vector::load(simd, row, start + at).0.shift_elements_left::<1>(right))
                .store(row, end + at);
        }
    }
}

/// Deals `row` to the lanes, or gathers it back, by perfect shuffles.
#[inline(always)]
fn deal<S: Simd, const FORWARD: bool>(simd: S, row: &mut [f32], spare: &mut [f32]) {
    let lanes = Vector::<S>::LANES;
    let (mut from, mut to) = (row, spare);
    for _ in 0..lanes.ilog2() {
        let (halves, pairs) = if FORWARD { (&mut *from, &mut *to) } else { (&mut *to, &mut *from) };
        let (first, second) = halves.split_at_mut(halves.len() / 2);
        for ((first, second), pair) in first
            .chunks_exact_mut(lanes)
            .zip(second.chunks_exact_mut(lanes))
            .zip(pairs.chunks_exact_mut(2 * lanes))
        {
            let (low, high) = pair.split_at_mut(lanes);
            let ((a, b), (c, d)) =
                if FORWARD { ((first, second), (low, high)) } else { ((low, high), (first, second)) };
            let (a, b) = (S::f32s::from_slice(simd, a), S::f32s::from_slice(simd, b));
            let (a, b) = if FORWARD { a.interleave(b) } else { a.deinterleave(b) };
            a.store_slice(c);
            b.store_slice(d);
        }
        std::mem::swap(&mut from, &mut to);
    }
    if lanes.ilog2() % 2 == 1 {
        to.copy_from_slice(from);
    }
}

/// Blurs a group of points, given the vectors from `R` before the first to `R` after the last.
#[inline(always)]
fn blurred<S: Simd, const R: usize>(
    simd: S,
    taps: &[f32; SHORT_RADIUS + 1],
    load: impl Fn(usize) -> Vector<S>,
) -> [Vector<S>; GROUP] {
    // Taps that were kept from group to group would crowd the points out of the registers.
    compiler_fence(SeqCst);
    symmetric_sums(
        R,
        #[inline(always)]
        |away| Vector::splat(simd, taps[away]),
        load,
    )
}

/// Blurs a group of rows of one span along y, given the `window` from `R` rows above it.
#[inline(always)]
fn along_y<S: Simd, const R: usize>(
    simd: S,
    taps: &[f32; SHORT_RADIUS + 1],
    window: &[f32],
    halfway: &mut [f32],
) {
    let halfway = &mut halfway[..(GROUP - 1) * HALFWAY_PITCH + SPAN];
    let (lanes, taps) = (Vector::<S>::LANES, black_box(taps));
    let window = &window[..(GROUP + 2 * R) * PITCH];
    for x in (0..SPAN / lanes).map(|index| index * lanes) {
        let sums = blurred::<S, R>(
            simd,
            taps,
            #[inline(always)]
            |index| Vector::load(simd, window, index * PITCH + x),
        );
        for (index, sum) in sums.into_iter().enumerate() {
            sum.store(halfway, index * HALFWAY_PITCH + x);
        }
    }
}

/// Blurs a group of rows of one span along x. With `seen`, sets `target` to the ratio; without, multiplies it.
#[inline(always)]
fn along_x<S: Simd, const R: usize>(
    simd: S,
    taps: &[f32; SHORT_RADIUS + 1],
    halfway: &[f32],
    target: &mut [f32],
    seen: Option<&[f32]>,
    constants: [Vector<S>; 2],
) {
    let (lanes, taps) = (Vector::<S>::LANES, black_box(taps));
    for row in 0..GROUP {
        let (halfway, target) =
            (&halfway[row * HALFWAY_PITCH..][..SPAN + 2 * R * lanes], &mut target[row * PITCH..][..SPAN]);
        let seen = seen.map(|seen| &seen[row * PITCH..][..SPAN]);
        for first in (0..SPAN / GROUP / lanes).map(|index| index * GROUP * lanes) {
            let sums = blurred::<S, R>(
                simd,
                taps,
                #[inline(always)]
                |index| Vector::load(simd, halfway, first + index * lanes),
            );
            for (index, sum) in sums.into_iter().enumerate() {
                let (combine, with) =
                    seen.map_or((Combine::Product, &*target), |seen| (Combine::Ratio, seen));
                combine
                    .apply(sum, Vector::load(simd, with, first + index * lanes), constants)
                    .store(target, first + index * lanes);
            }
        }
    }
}
