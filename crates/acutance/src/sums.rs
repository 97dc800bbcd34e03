//! Sums over many `f32`s, with vectors and without losing digits.

use acutance_raster::vectorized;

/// Sums are kept in this many parts, which the compiler makes the lanes of vectors.
const PARTS: usize = 32;
/// The most terms that are added in `f32`.
const RUN: usize = 2048;

/// The sum of `term` of the pairs of `a` and `b`.
#[inline(always)]
pub(crate) fn sum_over(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f64 {
    vectorized!(sum_in_parts(a, b, term))
}

#[inline(always)]
fn sum_in_parts(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f64 {
    let mut sum = 0.0;
    for (a, b) in a.chunks(RUN).zip(b.chunks(RUN)) {
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<PARTS>(), b.as_chunks::<PARTS>());
        let mut parts = [0.0; PARTS];
        for (a, b) in a.iter().zip(b) {
            parts.iter_mut().zip(a.iter().zip(b)).for_each(|(part, (a, b))| *part += term(*a, *b));
        }
        sum += total(parts) + a_rest.iter().zip(b_rest).map(|(a, b)| f64::from(term(*a, *b))).sum::<f64>();
    }
    sum
}

/// Kept apart, or else the compiler shapes the loop's vectors to suit it.
#[inline(never)]
fn total(parts: [f32; PARTS]) -> f64 {
    let add = |sums: [f32; 4], parts: &[f32; 4]| std::array::from_fn(|at| sums[at] + parts[at]);
    parts.as_chunks().0.iter().fold([0.0; 4], add).into_iter().map(f64::from).sum()
}
