//! From curves along any directions to those along x, y and the diagonals.

use std::f64::consts::FRAC_PI_4;

use nalgebra::{Matrix4, Vector4};

use super::curve::{Curve, POINTS};
use super::plane::{Mtf, weights};
use crate::numeric::{mean, quantile};

/// A curve at the frequencies that are measured, and its direction from x towards y.
pub(super) struct Directed {
    pub(super) radians: f64,
    pub(super) curve: Curve,
}

/// The nearest of 0°, 45°, 90° and 135° to a direction, from 0 to 3.
pub(super) fn sector(radians: f64) -> usize {
    (radians / FRAC_PI_4).round().rem_euclid(4.0) as usize
}

/// Whether any of `curves` lies in the [`sector`] `direction`.
pub(super) fn is_measured(curves: &[Directed], direction: usize) -> bool {
    curves.iter().any(|curve| sector(curve.radians) == direction)
}

/// Fits the MTF of the plane to `curves`, frequency by frequency. A direction that none of them is
/// near takes after the others, with the uncertainty of that.
pub(super) fn combine(curves: &[Directed]) -> Mtf {
    let points: Vec<_> = (0..POINTS).map(|index| at_frequency(curves, index)).collect();
    let along = |direction: usize| Curve::from_fn(|index| points[index][direction]);
    let diagonal = |direction| is_measured(curves, direction).then(|| along(direction));
    Mtf { x: along(0), y: along(2), diagonal: diagonal(1), antidiagonal: diagonal(3) }
}

/// The part of the usual difference between the axes that is allowed when one of them has no target.
const UNMEASURED_SPREAD: f64 = 0.01;
/// The part of a good target's uncertainty that comes from what all the fits assume.
const COMMON: f64 = 0.4;

/// The value and the uncertainty along each of the four directions.
fn at_frequency(curves: &[Directed], index: usize) -> [(f64, f64); 4] {
    let sigma = |curve: &Directed| curve.curve.sigma[index].max(1e-6);
    let level = mean(curves.iter().map(|curve| curve.curve.mtf[index])).clamp(0.01, 0.99);
    // The axes of real systems differ by up to a third in the logarithm; the diagonals depart less.
    let [axes_spread, diagonal_spread] = [0.3, 0.1].map(|part| -part * level * level.ln());
    // Tilted targets would otherwise be extrapolated to an axis that none of them faces.
    let is_unmeasured = |direction| direction % 2 == 0 && !is_measured(curves, direction);
    let between_axes =
        (axes_spread * if is_unmeasured(0) || is_unmeasured(2) { UNMEASURED_SPREAD } else { 1.0 }).powi(-2);
    let off_diagonal = diagonal_spread.powi(-2);
    let difference = Vector4::new(1.0, 0.0, -1.0, 0.0);
    let mut precision = difference * difference.transpose() * between_axes
        + Matrix4::from_diagonal(&Vector4::new(0.0, off_diagonal, 0.0, off_diagonal));
    let mut moments = Vector4::zeros();
    let terms = |radians: f64| Vector4::from(weights(radians.cos(), radians.sin()));
    for curve in curves {
        precision += terms(curve.radians) * terms(curve.radians).transpose() / sigma(curve).powi(2);
        moments += terms(curve.radians) * curve.curve.mtf[index] / sigma(curve).powi(2);
    }
    let covariance = precision.try_inverse().unwrap_or_default();
    let fitted = covariance * moments;

    // Curves that disagree widen the result, and what their fits assume in common never averages out.
    let misfit = |curve: &Directed| {
        ((terms(curve.radians).dot(&fitted) - curve.curve.mtf[index]) / sigma(curve)).powi(2)
    };
    let excess = (curves.iter().map(misfit).sum::<f64>() / (curves.len() as f64 - 2.0).max(1.0)).max(1.0);
    let common = COMMON * quantile(curves.iter().map(sigma), 0.25);
    [0, 1, 2, 3].map(|direction| {
        let terms = terms(direction as f64 * FRAC_PI_4);
        let common = if is_unmeasured(direction) { common.hypot(axes_spread) } else { common };
        if index == 0 {
            (1.0, 0.0)
        } else {
            (terms.dot(&fitted).max(0.0), (excess * terms.dot(&(covariance * terms))).sqrt().hypot(common))
        }
    })
}
