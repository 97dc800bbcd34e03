//! The means and covariances of some images.

use acutance_raster::vectorized;
use nalgebra::{DMatrix, DVector};

use crate::Chip;
use crate::sums::sum_over;

/// The first two moments of some variables, over the pixels where all are known.
#[derive(Clone, Debug)]
pub(crate) struct Moments {
    pub(crate) count: f64,
    pub(crate) means: DVector<f64>,
    /// The sums of the products of their deviations.
    products: DMatrix<f64>,
}

impl Moments {
    pub(crate) fn empty(variables: usize) -> Self {
        Self { count: 0.0, means: DVector::zeros(variables), products: DMatrix::zeros(variables, variables) }
    }

    /// Drops the pixels at which any of `variables` is NaN.
    pub(crate) fn keep_known(variables: &mut [Vec<f32>]) {
        if variables.iter().any(|values| sum_over(values, values, |value, _| value).is_nan()) {
            let mut is_known = vec![true; variables[0].len()];
            for values in &*variables {
                is_known.iter_mut().zip(values).for_each(|(is_known, value)| *is_known &= !value.is_nan());
            }
            let runs: Vec<_> = is_known.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect();
            for values in variables {
                let (mut from, mut to) = (0, 0);
                for (is_known, len) in &runs {
                    if *is_known {
                        values.copy_within(from..from + len, to);
                        to += len;
                    }
                    from += len;
                }
                values.truncate(to);
            }
        }
    }

    /// Of some values of each variable, with NaN for those unknown.
    pub(crate) fn of(mut variables: Vec<Vec<f32>>) -> Self {
        let (mut moments, count) = (Self::empty(variables.len()), variables[0].len() as f64);
        if count == 0.0 {
            return moments;
        }
        // Measured from the first, so that a constant has no variance at all.
        let rest = |values: &Vec<f32>| {
            let first = values[0];
            sum_over(values, values, |value, _| value - first) / count
        };
        let rests: Vec<_> = variables.iter().map(rest).collect();
        if rests.iter().any(|rest| rest.is_nan()) {
            Self::keep_known(&mut variables);
            if variables[0].len() < count as usize {
                return Self::of(variables);
            }
        }
        for ((values, mean), rest) in variables.iter_mut().zip(&mut moments.means).zip(rests) {
            *mean = f64::from(values[0]) + rest;
            vectorized!({
                let (first, rest) = (values[0], rest as f32);
                values.iter_mut().for_each(|value| *value = *value - first - rest);
            });
        }
        for (i, j) in (0..variables.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let product = sum_over(&variables[i], &variables[j], |a, b| a * b);
            (moments.products[(i, j)], moments.products[(j, i)]) = (product, product);
        }
        Self { count, ..moments }
    }

    pub(crate) fn of_chips(chips: impl IntoIterator<Item = Chip>) -> Self {
        Self::of(chips.into_iter().map(|chip| chip.values).collect())
    }

    /// Those of both sets of pixels together.
    pub(crate) fn merged(mut self, other: Self) -> Self {
        if other.count > 0.0 {
            let (apart, share) = (other.means - &self.means, other.count / (self.count + other.count));
            self.products += other.products;
            self.products.ger(self.count * share, &apart, &apart, 1.0);
            self.means += apart * share;
            self.count += other.count;
        }
        self
    }

    /// Those of the variables times `factor`.
    pub(crate) fn scaled(self, factor: f64) -> Self {
        Self { means: self.means * factor, products: self.products * factor * factor, ..self }
    }

    /// The mean products of the variables themselves, as if they were covariances.
    pub(crate) fn about_zero(&self) -> Self {
        let products = &self.products + self.count * &self.means * self.means.transpose();
        Self { count: self.count, means: DVector::zeros(self.means.len()), products }
    }

    pub(crate) fn covariance(&self, a: usize, b: usize) -> f64 {
        self.products[(a, b)] / self.count.max(1.0)
    }

    pub(crate) fn variance(&self, variable: usize) -> f64 {
        self.covariance(variable, variable)
    }

    /// The covariance of `variable` with a weighted sum of the first few.
    pub(crate) fn covariance_with_sum(&self, variable: usize, weights: &[f64]) -> f64 {
        weights.iter().enumerate().map(|(other, weight)| weight * self.covariance(variable, other)).sum()
    }

    /// The mean and the variance of a weighted sum of the first few variables.
    pub(crate) fn of_sum(&self, weights: &[f64]) -> (f64, f64) {
        let sum = |term: &dyn Fn(usize) -> f64| {
            weights.iter().enumerate().map(|(at, weight)| weight * term(at)).sum::<f64>()
        };
        (sum(&|at| self.means[at]), sum(&|at| self.covariance_with_sum(at, weights)).max(0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merging_parts_gives_the_moments_of_the_known_pixels() {
        let part = |a: &[f32], b: &[f32]| Moments::of(vec![a.to_vec(), b.to_vec()]);
        let both = part(&[1.0, 2.0, f32::NAN], &[2.0, 4.0, 9.0]).merged(part(&[3.0, 6.0], &[6.0, 0.0]));
        assert_eq!((both.count, both.means[0], both.means[1]), (4.0, 3.0, 3.0));
        assert_eq!([both.variance(0), both.variance(1), both.covariance(0, 1)], [3.5, 5.0, -2.0]);
    }
}
