//! The regressions that follow from some images' moments.

use nalgebra::{DMatrix, DVector};

use crate::moments::Moments;
use crate::numeric::best;

impl Moments {
    /// The covariances among `predictors`, raised enough to outweigh the rounding of `f32`.
    pub(crate) fn among(&self, predictors: &[usize]) -> DMatrix<f64> {
        DMatrix::from_fn(predictors.len(), predictors.len(), |i, j| {
            let covariance = self.covariance(predictors[i], predictors[j]);
            if i == j { covariance.mul_add(1.0 + 1e-5, 1e-100) } else { covariance }
        })
    }

    /// The weights of `predictors` whose sum is nearest to `target`.
    pub(crate) fn regression(&self, target: usize, predictors: &[usize]) -> Vec<f64> {
        let with_target = predictors.iter().map(|predictor| self.covariance(target, *predictor));
        solved(self.among(predictors), DVector::from_iterator(predictors.len(), with_target))
    }

    /// The same, with no weight below 0, by Lawson and Hanson's method.
    pub(crate) fn positive_regression(&self, target: usize, predictors: &[usize]) -> Vec<f64> {
        let (all, among) = (0..predictors.len(), self.among(predictors));
        let (mut weights, mut free) = (DVector::zeros(predictors.len()), Vec::new());
        for _ in 0..3 * predictors.len() {
            let explained = &among * &weights;
            let pull = |at: &usize| {
                (self.covariance(target, predictors[*at]) - explained[*at]) / among[(*at, *at)].sqrt()
            };
            let next = best(all.clone().filter(|at| !free.contains(at)), pull);
            let Some(next) = next.filter(|next| pull(next) > 1e-6 * self.variance(target).sqrt()) else {
                break;
            };
            free.push(next);
            loop {
                let wanted =
                    self.regression(target, &free.iter().map(|at| predictors[*at]).collect::<Vec<_>>());
                // As far towards those as keeps every weight from 0 up.
                let limits = free.iter().zip(&wanted).filter(|(_, wanted)| **wanted <= 0.0);
                let limit =
                    best(limits.map(|(at, wanted)| (*at, weights[*at] / (weights[*at] - wanted))), |limit| {
                        -limit.1
                    });
                let part = limit.map_or(1.0, |(_, part)| part);
                free.iter()
                    .zip(&wanted)
                    .for_each(|(at, wanted)| weights[*at] += part * (wanted - weights[*at]));
                let Some((bound, _)) = limit else { break };
                weights[bound] = 0.0;
                free.retain(|at| *at != bound);
            }
        }
        weights.data.into()
    }
}

/// The `x` of `matrix · x = right`, for a covariance matrix. Zeros, if rounding has left it none.
pub(crate) fn solved(matrix: DMatrix<f64>, right: DVector<f64>) -> Vec<f64> {
    matrix.cholesky().map_or_else(|| vec![0.0; right.len()], |factors| factors.solve(&right).data.into())
}

/// `a / b` for a variance `b`, or 0 if there is none.
pub(crate) fn slope(a: f64, b: f64) -> f64 {
    if b > 0.0 { a / b } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positive_regression_meets_the_conditions_of_its_optimum() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let common: Vec<_> = (0..40).map(|_| random.f32()).collect();
            let moments = Moments::of(
                (0..7).map(|_| common.iter().map(|value| value + random.f32()).collect()).collect(),
            );
            let weights = moments.positive_regression(6, &[0, 1, 2, 3, 4, 5]);
            for (at, weight) in weights.iter().enumerate() {
                let pull = moments.covariance(6, at) - moments.covariance_with_sum(at, &weights);
                assert!(*weight >= 0.0 && pull < 1e-5 && (*weight == 0.0 || pull > -1e-5), "{weights:?}");
            }
        }
    }
}
