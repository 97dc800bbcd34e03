//! The transforms of one row and of one strip, at any vector width.
//!
//! Each stage of radix 16 runs as two passes of four points, which fit the registers. From the
//! response onwards, real and imaginary parts are swapped, and they come out that way.

use std::hint::black_box;
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

use fearless_simd::{ExtractToken, Simd};
use prefetch_index::prefetch_index;

use super::aligned::Aligned;
use super::transpose::{transpose_blocks, transpose_within_blocks};
use super::vector::{LINE, Point, Quad, Vector, unroll};
use crate::shared::butterfly::{BLOCK, Dft, RADIX, join_quarters};
use crate::transform;

/// The twiddle factors for one length, each stage's as all the real parts, then the imaginary ones.
pub(super) struct Twiddles {
    length: usize,
    inner: Aligned,
    /// The inner factors in the order of [`position`].
    dealt: Aligned,
    outer: Aligned,
}

impl Twiddles {
    pub(super) fn new(length: usize) -> Self {
        let factors: Vec<_> = transform::twiddles(length).collect();
        let dealt: Vec<_> = (0..BLOCK).map(|at| factors[position(RADIX, at / RADIX, at % RADIX)]).collect();
        let [inner, dealt, outer] = [&factors[..BLOCK], &dealt, &factors[BLOCK..]].map(|factors| {
            factors.iter().map(|factor| factor.re).chain(factors.iter().map(|factor| factor.im)).collect()
        });
        Self { length, inner, dealt, outer }
    }
}

/// The position in a row's transform that [`forward_row`] deals to `lane` of `strip`.
pub(super) fn position(lanes: usize, strip: usize, lane: usize) -> usize {
    let (square, last) = (strip / RADIX, strip % RADIX);
    let (block, first_quad) = (square * lanes / RADIX, square * lanes % RADIX / 4);
    block * BLOCK + (first_quad + lane / 4 + 4 * (lane % 4)) * RADIX + last
}

/// The quad whose point `$j` is `$point`.
macro_rules! quad {
    ($j:ident => $point:expr) => {
        quad!($j, $point, 0 1 2 3)
    };
    ($j:ident, $point:expr, $($value:literal)+) => {
        [$({
            let $j: usize = $value;
            $point
        }),+]
    };
}

/// `f32`s from one strip's block of 256 rows to the next strip's. The gap keeps a row's points out
/// of each other's cache sets. Being constant, it leaves the transforms no addresses to work out.
pub(super) const fn pitch(lanes: usize) -> usize {
    2 * lanes * BLOCK + LINE
}

/// `f32`s of scratch that the transforms need: a block, and two sets of quarters at the widest.
pub(super) const SCRATCH: usize = 2 * BLOCK + 2 * QUARTERS;
const QUARTERS: usize = 3 * 4 * 2 * 16;

/// The transforms of the four quarters of 16 points, on their way to being joined. Three wait in
/// memory; there is room for the last in the registers.
struct Quarters<'a, S: Simd> {
    simd: S,
    stored: &'a mut [f32; QUARTERS],
    last: Quad<S>,
}

impl<S: Simd> Quarters<'_, S> {
    /// Takes in points `r + 4j`.
    #[inline(always)]
    fn put(&mut self, r: usize, points: Quad<S>) {
        let lanes = Vector::<S>::LANES;
        self.last = points.dft();
        if r < 3 {
            unroll!(k < 4 => self.last[k].store(self.stored, (4 * r + k) * 2 * lanes, lanes));
        } else {
            // Left to itself, the compiler would hold all 32 vectors "in registers", and spill twice as many.
            compiler_fence(SeqCst);
        }
    }

    /// Gives outputs `k + 4j`.
    #[inline(always)]
    fn join(&self, k: usize) -> Quad<S> {
        let lanes = Vector::<S>::LANES;
        join_quarters(
            k,
            quad!(r => if r < 3 { Point::load(self.simd, self.stored, (4 * r + k) * 2 * lanes, lanes) } else { self.last[k] }),
        )
    }
}

/// The scratch's parts. The fence works only on memory that the compiler has lost sight of.
#[inline(always)]
fn split<S: Simd>(simd: S, scratch: &mut [f32]) -> (&mut [f32; 2 * BLOCK], [Quarters<'_, S>; 2]) {
    let (block, rest) = black_box(scratch).split_first_chunk_mut().expect("the scratch is long enough");
    let [first, second, ..] = rest.as_chunks_mut().0 else { unreachable!("the scratch is long enough") };
    let last = [Point::splat(simd, 0.0, 0.0); 4];
    (block, [Quarters { simd, stored: first, last }, Quarters { simd, stored: second, last }])
}

/// Transforms 16 points. `$load` gives points `$r + 4j`; `$store` takes outputs `$k + 4j` in `$quad`.
macro_rules! sixteen {
    ($quarters:ident, $r:ident => $load:expr, $k:ident, $quad:ident => $store:expr) => {{
        unroll!($r < 4 => $quarters.put($r, $load));
        unroll!($k < 4 => {
            let $quad = $quarters.join($k);
            $store;
        });
    }};
}

/// `point`, number `k` of its butterfly, times the twiddle factor that `factor` loads.
///
/// The inner factors are applied on the way into a butterfly, where multiplications can run beside
/// the first pass's additions; the second pass has enough of its own.
#[inline(always)]
fn turned<S: Simd>(point: Point<S>, k: usize, factor: impl Fn() -> Point<S>) -> Point<S> {
    if k == 0 { point } else { point.mul(factor()) }
}

#[inline(always)]
fn turned_in_strip<S: Simd>(point: Point<S>, k: usize, inner: &[f32], butterfly: usize) -> Point<S> {
    let at = k * RADIX + butterfly;
    turned(
        point,
        k,
        #[inline(always)]
        || Point::splat(point.re.0.token(), inner[at], inner[BLOCK + at]),
    )
}

/// The stage across the `M` blocks of a line, which has a block every `stride` values, and its
/// imaginary parts `apart` from the real ones. `factor` gives the twiddle factors for a vector.
#[inline(always)]
fn outer_stage<S: Simd, const M: usize, const FORWARD: bool>(
    simd: S,
    values: &mut [f32],
    [step, stride, apart]: [usize; 3],
    count: usize,
    factor: impl Fn(usize, usize) -> Point<S>,
) where
    [Point<S>; M]: Dft,
{
    for index in 0..count {
        let values = &mut values[index * step..][..(M - 1) * stride + apart + Vector::<S>::LANES];
        let mut points = [Point::splat(simd, 0.0, 0.0); M];
        unroll!(k < M => {
            let point = Point::load(simd, values, k * stride, apart);
            points[k] = if FORWARD { point } else { turned(point, k, #[inline(always)] || factor(k, index)) };
        });
        points = points.dft();
        unroll!(k < M => {
            let point = if FORWARD { turned(points[k], k, #[inline(always)] || factor(k, index)) } else { points[k] };
            point.store(values, k * stride, apart);
        });
    }
}

#[inline(always)]
fn outer_stage_of<S: Simd, const FORWARD: bool>(
    simd: S,
    length: usize,
    values: &mut [f32],
    layout: [usize; 3],
    count: usize,
    factor: impl Fn(usize, usize) -> Point<S>,
) {
    match length / BLOCK {
        1 => {}
        2 => outer_stage::<S, 2, FORWARD>(simd, values, layout, count, factor),
        4 => outer_stage::<S, 4, FORWARD>(simd, values, layout, count, factor),
        _ => outer_stage::<S, 8, FORWARD>(simd, values, layout, count, factor),
    }
}

#[inline(always)]
fn outer_stage_of_row<S: Simd, const FORWARD: bool>(simd: S, twiddles: &Twiddles, line: &mut [f32]) {
    let (length, lanes, outer) = (twiddles.length, Vector::<S>::LANES, &*twiddles.outer);
    outer_stage_of::<S, FORWARD>(
        simd,
        length,
        line,
        [lanes, BLOCK, length],
        BLOCK / lanes,
        #[inline(always)]
        |k, index| Point::load(simd, outer, k * BLOCK + index * lanes, length),
    );
}

#[inline(always)]
fn outer_stage_of_strip<S: Simd, const FORWARD: bool>(
    simd: S,
    twiddles: &Twiddles,
    strip: &mut [f32],
    stride: usize,
) {
    let (length, lanes, outer) = (twiddles.length, Vector::<S>::LANES, &*twiddles.outer);
    outer_stage_of::<S, FORWARD>(
        simd,
        length,
        strip,
        [2 * lanes, stride, lanes],
        BLOCK,
        #[inline(always)]
        |k, index| Point::splat(simd, outer[k * BLOCK + index], outer[length + k * BLOCK + index]),
    );
}

/// Where a block's scratch has point `i` of quad `k`, for the second stage's vector of butterflies `part`.
#[inline(always)]
fn between<S: Simd>(part: usize, k: usize, i: usize) -> usize {
    (part * RADIX + 4 * k + i) * 2 * Vector::<S>::LANES
}

/// The same place, as the third stage finds input `r + 4j` for its vector of butterflies `square`.
#[inline(always)]
fn between_transposed<S: Simd>(square: usize, r: usize, j: usize) -> usize {
    let blocks = Vector::<S>::LANES / 4;
    between::<S>(j / blocks, square * blocks + j % blocks, r)
}

/// Fetches the point at `at`, which the hardware would not foresee.
#[inline(always)]
fn prefetch<S: Simd>(values: &[f32], at: usize) {
    for line in 0..Vector::<S>::LANES / 8 {
        prefetch_index(values, at + line * LINE);
    }
}

/// Transforms `line`, and deals it out to `strips`.
#[inline(always)]
pub(super) fn forward_row<S: Simd>(
    simd: S,
    twiddles: &Twiddles,
    line: &mut [f32],
    scratch: &mut [f32],
    strips: &mut [f32],
) {
    let (lanes, pitch, dealt) = (Vector::<S>::LANES, pitch(Vector::<S>::LANES), &twiddles.dealt[..2 * BLOCK]);
    let (scratch, [mut quarters, _]) = split(simd, scratch);
    outer_stage_of_row::<S, true>(simd, twiddles, line);
    let (re, im) = line.split_at(twiddles.length);
    for (block, (re, im)) in re.as_chunks::<BLOCK>().0.iter().zip(im.as_chunks::<BLOCK>().0).enumerate() {
        for part in 0..RADIX / lanes {
            let at = |k: usize| k * RADIX + part * lanes;
            sixteen!(quarters,
                r => quad!(j => Point { re: Vector::load(simd, re, at(r + 4 * j)), im: Vector::load(simd, im, at(r + 4 * j)) }),
                k, quad => {
                    let quad = transpose_within_blocks(quad);
                    unroll!(i < 4 => quad[i].store(scratch, between::<S>(part, k, i), lanes));
                }
            );
        }
        for square in 0..RADIX / lanes {
            let strips = &mut strips[(block * RADIX / lanes + square) * RADIX * pitch..]
                [..(RADIX - 1) * pitch + 2 * lanes];
            sixteen!(quarters,
                r => {
                    let quad = transpose_blocks(quad!(j => Point::load(simd, scratch, between_transposed::<S>(square, r, j), lanes)));
                    let at = |k: usize| k * RADIX + square * lanes;
                    quad!(j => turned(quad[j], r + 4 * j, #[inline(always)] || Point::load(simd, dealt, at(r + 4 * j), BLOCK)))
                },
                k, quad => unroll!(j < 4 => {
                    let point = &mut strips[(k + 4 * j) * pitch..][..2 * lanes];
                    quad[j].store(point, 0, lanes);
                    prefetch::<S>(point, 2 * lanes);
                })
            );
        }
    }
}

/// The inverse of [`forward_row`], unscaled.
#[inline(always)]
pub(super) fn inverse_row<S: Simd>(
    simd: S,
    twiddles: &Twiddles,
    strips: &[f32],
    scratch: &mut [f32],
    line: &mut [f32],
) {
    let (lanes, pitch, inner) = (Vector::<S>::LANES, pitch(Vector::<S>::LANES), &twiddles.inner[..2 * BLOCK]);
    let (scratch, [mut quarters, _]) = split(simd, scratch);
    let (re, im) = line.split_at_mut(twiddles.length);
    for (block, (re, im)) in
        re.as_chunks_mut::<BLOCK>().0.iter_mut().zip(im.as_chunks_mut::<BLOCK>().0).enumerate()
    {
        for square in 0..RADIX / lanes {
            let strips = &strips[(block * RADIX / lanes + square) * RADIX * pitch..]
                [..(RADIX - 1) * pitch + 2 * lanes];
            sixteen!(quarters,
                r => quad!(j => {
                    let point = &strips[(r + 4 * j) * pitch..][..2 * lanes];
                    prefetch::<S>(point, 2 * lanes);
                    Point::load(simd, point, 0, lanes)
                }),
                k, quad => {
                    let quad = transpose_blocks(quad);
                    unroll!(j < 4 => quad[j].store(scratch, between_transposed::<S>(square, k, j), lanes));
                }
            );
        }
        for part in 0..RADIX / lanes {
            let at = |k: usize| k * RADIX + part * lanes;
            sixteen!(quarters,
                r => {
                    let quad = transpose_within_blocks(quad!(i => Point::load(simd, scratch, between::<S>(part, r, i), lanes)));
                    quad!(j => turned(quad[j], r + 4 * j, #[inline(always)] || Point::load(simd, inner, at(r + 4 * j), BLOCK)))
                },
                k, quad => unroll!(j < 4 => {
                    quad[j].re.store(re, at(k + 4 * j));
                    quad[j].im.store(im, at(k + 4 * j));
                })
            );
        }
    }
    outer_stage_of_row::<S, false>(simd, twiddles, line);
}

/// Transforms a strip's columns, multiplies them by `gains`, real or complex, and transforms them back.
/// The strip's blocks are `stride` apart.
#[inline(always)]
pub(super) fn filter_strip<S: Simd>(
    simd: S,
    twiddles: &Twiddles,
    strip: &mut [f32],
    stride: usize,
    gains: &[f32],
    scratch: &mut [f32],
) {
    let (lanes, inner) = (Vector::<S>::LANES, &twiddles.inner[..2 * BLOCK]);
    let (_, [mut quarters, mut products]) = split(simd, scratch);
    let (point, per_group) = (2 * lanes, gains.len() / twiddles.length * RADIX);

    outer_stage_of_strip::<S, true>(simd, twiddles, strip, stride);
    for (block, gains) in strip.chunks_mut(stride).zip(gains.chunks_exact(RADIX * per_group)) {
        let block = &mut block[..BLOCK * point];
        for first in 0..RADIX {
            let at = |k: usize| k * RADIX + first;
            sixteen!(quarters,
                r => quad!(j => Point::load(simd, block, at(r + 4 * j) * point, lanes)),
                k, quad => unroll!(j < 4 => quad[j].store(block, at(k + 4 * j) * point, lanes))
            );
        }
        for (index, gains) in (0..RADIX).zip(gains.chunks_exact(per_group)) {
            let group = &mut block[index * RADIX * point..][..RADIX * point];
            // The outputs of a quad are the points of a quarter, so the next transform starts at once.
            macro_rules! multiplied {
                ($k:ident, $point:ident => $product:expr) => {
                    sixteen!(quarters,
                        r => quad!(j => turned_in_strip(Point::load(simd, group, (r + 4 * j) * point, lanes), r + 4 * j, inner, index)),
                        r, quad => products.put(r, quad!(j => {
                            let ($k, $point) = (r + 4 * j, quad[j]);
                            $product.swap()
                        }))
                    )
                };
            }
            if per_group == RADIX * lanes {
                multiplied!(k, value => value.scale(Vector::load(simd, gains, k * lanes)));
            } else {
                let gains = &gains[..RADIX * point];
                multiplied!(k, value => value.mul(Point::load(simd, gains, k * point, lanes)));
            }
            unroll!(k < 4 => {
                let quad = products.join(k);
                unroll!(j < 4 => quad[j].store(group, (k + 4 * j) * point, lanes));
            });
        }
        for first in 0..RADIX {
            let at = |k: usize| k * RADIX + first;
            sixteen!(quarters,
                r => quad!(j => turned_in_strip(Point::load(simd, block, at(r + 4 * j) * point, lanes), r + 4 * j, inner, first)),
                k, quad => unroll!(j < 4 => quad[j].store(block, at(k + 4 * j) * point, lanes))
            );
        }
    }
    outer_stage_of_strip::<S, false>(simd, twiddles, strip, stride);
}
