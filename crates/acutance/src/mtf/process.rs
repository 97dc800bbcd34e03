//! The Gaussian processes that free an MTF to take any shape.

use std::sync::LazyLock;

use nalgebra::{DMatrix, DVector};

use super::curve::STEP;
use super::shape::FREQUENCIES;
use crate::numeric::best;

/// Their correlation lengths, in cycles per pixel.
const LENGTHS: [f64; 3] = [0.15, 0.3, 0.6];
/// Functions that each is made of.
pub(super) const RANK: usize = 22;
/// Little is passed at high frequencies, so each step counts this much less in choosing the functions.
const FADING: f64 = 0.06;

/// For each length, functions whose sum with normal weights is a Matérn-5/2 process that is 0 at 0.
pub(super) static PROCESSES: LazyLock<[DMatrix<f64>; 3]> = LazyLock::new(|| LENGTHS.map(process));

/// Factors the covariance by Cholesky's method, taking the greatest remaining variance first.
fn process(length: f64) -> DMatrix<f64> {
    let matern = |steps: usize| {
        let r = 5f64.sqrt() * steps as f64 * STEP / length;
        (1.0 + r + r * r / 3.0) * (-r).exp()
    };
    let matern: Vec<_> = (0..FREQUENCIES).map(matern).collect();
    let covariance = |a: usize, b: usize| matern[a.abs_diff(b)] - matern[a] * matern[b];
    let mut functions = DMatrix::<f64>::zeros(FREQUENCIES, RANK);
    for rank in 0..RANK {
        let left = |a: usize, b: usize| covariance(a, b) - functions.row(a).dot(&functions.row(b));
        let pivot = best(0..FREQUENCIES, |at| left(*at, *at) * (-FADING * *at as f64).exp()).unwrap_or(0);
        let function = DVector::from_fn(FREQUENCIES, |at, _| left(at, pivot)) / left(pivot, pivot).sqrt();
        functions.set_column(rank, &function);
    }
    functions
}
