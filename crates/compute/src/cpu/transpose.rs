//! The shuffles that turn lanes along a row into lanes across its butterflies, or down a column.

use fearless_simd::prelude::*;

use super::instructions::{InstructionSet, dispatch};
use super::vector::{LINE, Point, Quad, Vector, unroll};

/// Turns `height` rows of `width` values in `from` into columns of `to`. Each comes with its step from row to row.
pub fn transpose(
    [width, height]: [usize; 2],
    (from, from_step): (&[f32], usize),
    (to, to_step): (&mut [f32], usize),
) {
    #[inline(always)]
    fn with<S: Simd>(
        simd: S,
        [width, height]: [usize; 2],
        from: &[f32],
        to: &mut [f32],
        [from_step, to_step]: [usize; 2],
    ) {
        let (lanes, mut square) = (Vector::<S>::LANES, [Vector::splat(simd, 0.0); LINE]);
        if width.min(height) < lanes {
            return (0..height).for_each(|row| {
                (0..width).for_each(|col| to[col * to_step + row] = from[row * from_step + col])
            });
        }
        // The last square each way overlaps the one before it.
        for left in (0..width).step_by(lanes).map(|left| left.min(width - lanes)) {
            for top in (0..height).step_by(lanes).map(|top| top.min(height - lanes)) {
                unroll!(lane < 16 => if lane < lanes { square[lane] = Vector::load(simd, from, (top + lane) * from_step + left) });
                transpose_square(&mut square);
                unroll!(lane < 16 => if lane < lanes { square[lane].store(to, (left + lane) * to_step + top) });
            }
        }
    }
    dispatch!(InstructionSet::best(), simd => with(simd, [width, height], from, to, [from_step, to_step]));
}

/// Transposes the square that the first of `rows` make: as many as a vector has lanes.
#[inline(always)]
pub(super) fn transpose_square<S: Simd>(rows: &mut [Vector<S>; LINE]) {
    // The shuffles are for points, so each vector stands for both parts. The spare one is never computed.
    macro_rules! shuffle {
        ($how:ident, $($at:expr),+) => {{
            let (places, points) = ([$($at),+], $how([$(Point { re: rows[$at], im: rows[$at] }),+]));
            unroll!(index < 4 => rows[places[index]] = points[index].re);
        }};
    }
    unroll!(block < 4 => shuffle!(transpose_within_blocks, 4 * block, 4 * block + 1, 4 * block + 2, 4 * block + 3));
    unroll!(row < 4 => shuffle!(transpose_blocks, row, row + 4, row + 8, row + 12));
}

/// In each block of four lanes, transposes the square that the four points make.
#[inline(always)]
pub(super) fn transpose_within_blocks<S: Simd>([a, b, c, d]: Quad<S>) -> Quad<S> {
    let ([a, c], [b, d]) = (shuffle::<S, true>(a, c), shuffle::<S, true>(b, d));
    let ([a, b], [c, d]) = (shuffle::<S, true>(a, b), shuffle::<S, true>(c, d));
    [a, b, c, d]
}

/// Transposes the squares that whole blocks of four lanes make, in as many points as a vector has blocks.
#[inline(always)]
pub(super) fn transpose_blocks<S: Simd>([a, b, c, d]: Quad<S>) -> Quad<S> {
    if const { Vector::<S>::LANES == 4 } {
        return [a, b, c, d];
    }
    let ([a, b], [c, d]) = (shuffle::<S, false>(a, b), shuffle::<S, false>(c, d));
    if const { Vector::<S>::LANES == 8 } {
        return [a, b, c, d];
    }
    let ([a, c], [b, d]) = (shuffle::<S, false>(a, c), shuffle::<S, false>(b, d));
    [a, b, c, d]
}

#[inline(always)]
fn shuffle<S: Simd, const WITHIN_BLOCKS: bool>(a: Point<S>, b: Point<S>) -> [Point<S>; 2] {
    let (re, im) = (mix::<S>(a.re.0, b.re.0, WITHIN_BLOCKS), mix::<S>(a.im.0, b.im.0, WITHIN_BLOCKS));
    [Point { re: Vector(re[0]), im: Vector(im[0]) }, Point { re: Vector(re[1]), im: Vector(im[1]) }]
}

/// The lanes of `a` and `b` zipped within each block of four, or else their even and their odd blocks.
///
/// x86 has one instruction for each, which the portable shuffles do not find.
#[inline(always)]
fn mix<S: Simd>(a: S::f32s, b: S::f32s, within_blocks: bool) -> [S::f32s; 2] {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::*;

        use fearless_simd::{f32x8, f32x16, kernel};

        macro_rules! on {
            ($level:ident, $as_level:ident, $vector:ident, $low:expr, $high:expr, $even:expr, $odd:expr) => {{
                kernel!(
                    #[inline(always)]
                    fn mixed(
                        token: $level,
                        a: &[f32],
                        b: &[f32],
                        within_blocks: bool,
                    ) -> [$vector<fearless_simd::$level>; 2] {
                        let (a, b) =
                            ($vector::from_slice(token, a).into(), $vector::from_slice(token, b).into());
                        let [first, second] =
                            if within_blocks { [$low(a, b), $high(a, b)] } else { [$even(a, b), $odd(a, b)] };
                        [first.simd_into(token), second.simd_into(token)]
                    }
                );
                if let Some(token) = a.token().level().$as_level() {
                    let [first, second] = mixed(token, a.as_slice(), b.as_slice(), within_blocks);
                    return [
                        S::f32s::from_slice(a.token(), first.as_slice()),
                        S::f32s::from_slice(a.token(), second.as_slice()),
                    ];
                }
            }};
        }
        if const { S::f32s::LEN == 16 } {
            on!(
                Avx512,
                as_avx512,
                f32x16,
                _mm512_unpacklo_ps,
                _mm512_unpackhi_ps,
                _mm512_shuffle_f32x4::<0x88>,
                _mm512_shuffle_f32x4::<0xdd>
            );
        }
        if const { S::f32s::LEN == 8 } {
            on!(
                Avx2,
                as_avx2,
                f32x8,
                _mm256_unpacklo_ps,
                _mm256_unpackhi_ps,
                _mm256_permute2f128_ps::<0x20>,
                _mm256_permute2f128_ps::<0x31>
            );
        }
    }
    assert!(within_blocks && S::f32s::LEN == 4, "other vectors are one block");
    a.interleave(b).into()
}
