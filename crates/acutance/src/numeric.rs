//! Small numerical tools that the surveys share.

use std::f64::consts::{PI, TAU};

use acutance_raster::vectorized;
use fastrand::Rng;
use levenberg_marquardt::{LeastSquaresProblem, LevenbergMarquardt};
use nalgebra::{DMatrix, DVector, Dyn, Owned};

/// A residual, and its derivative by each parameter.
pub(crate) type Residual<const N: usize> = (f64, [f64; N]);

/// The parameters, searched for from `start`, at which `residuals` have the least sum of squares.
pub(crate) fn least_squares<const N: usize>(
    start: [f64; N],
    residuals: impl Fn([f64; N]) -> Vec<Residual<N>>,
) -> [f64; N] {
    /// With a triangular factor of the Gram matrix of the derivatives and the residuals, which has the same sums of
    /// products in far fewer rows.
    struct Problem<F, const N: usize>(F, [f64; N], Option<DMatrix<f64>>);

    impl<F: Fn([f64; N]) -> Vec<Residual<N>>, const N: usize> LeastSquaresProblem<f64, Dyn, Dyn>
        for Problem<F, N>
    {
        type ResidualStorage = Owned<f64, Dyn>;
        type JacobianStorage = Owned<f64, Dyn, Dyn>;
        type ParameterStorage = Owned<f64, Dyn>;

        fn set_params(&mut self, parameters: &DVector<f64>) {
            self.1.copy_from_slice(parameters.as_slice());
            self.2 = condensed(&self.0(self.1));
        }

        fn params(&self) -> DVector<f64> {
            DVector::from_row_slice(&self.1)
        }

        fn residuals(&self) -> Option<DVector<f64>> {
            // A step into nonsense is only a bad step.
            Some(
                self.2
                    .as_ref()
                    .map_or_else(|| DVector::repeat(N + 1, 1e30), |factor| factor.column(N).into()),
            )
        }

        fn jacobian(&self) -> Option<DMatrix<f64>> {
            Some(self.2.as_ref()?.columns(0, N).into())
        }
    }

    let first = condensed(&residuals(start));
    let solver = LevenbergMarquardt::new().with_ftol(1e-5).with_xtol(1e-6).with_patience(8);
    solver.minimize(Problem(residuals, start, first)).0.1
}

/// `R`, where `RᵀR` has the sums of the products of the derivatives and, last, the residuals. `None` unless all are finite.
fn condensed<const N: usize>(residuals: &[Residual<N>]) -> Option<DMatrix<f64>> {
    let (mut products, mut moments, mut squares) = ([[0.0; N]; N], [0.0; N], 0.0);
    vectorized!(for (value, derivatives) in residuals {
        for a in 0..N {
            (0..N).for_each(|b| products[a][b] += derivatives[a] * derivatives[b]);
            moments[a] += derivatives[a] * value;
        }
        squares += value * value;
    });
    let gram = DMatrix::from_fn(N + 1, N + 1, |a, b| {
        let sum = if a.max(b) < N { products[a][b] } else { *moments.get(a.min(b)).unwrap_or(&squares) };
        // Raised past rounding, so that a parameter that changes nothing leaves it positive.
        if a == b { sum * (1.0 + 1e-12) + 1e-200 } else { sum }
    });
    Some(gram.cholesky()?.unpack().transpose()).filter(|factor| factor.sum().is_finite())
}

/// The value that `part` of `values` lie below, or NaN if there are none.
pub(crate) fn quantile(values: impl IntoIterator<Item = f64>, part: f64) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    let index = (part * values.len().saturating_sub(1) as f64).round() as usize;
    if values.is_empty() { f64::NAN } else { *values.select_nth_unstable_by(index, f64::total_cmp).1 }
}

/// The mean of `values`, or NaN if there are none.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The mean and the standard deviation of `values`.
pub(crate) fn mean_and_deviation(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let middle = mean(values.clone());
    (middle, mean(values.map(|value| (value - middle).powi(2))).sqrt())
}

/// Where `score` is greatest among `items`.
pub(crate) fn best<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f64) -> Option<T> {
    items
        .into_iter()
        .map(|item| (score(&item), item))
        .filter(|(score, _)| !score.is_nan())
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, item)| item)
}

/// The broken line through `xs` and `ys` at `x`, level beyond its ends.
pub(crate) fn interpolate(xs: &[f64], ys: &[f64], x: f64) -> f64 {
    match xs.partition_point(|known| *known < x) {
        0 => ys[0],
        after if after == xs.len() => ys[after - 1],
        after if xs[after] == x => ys[after],
        after => {
            ys[after - 1] + (ys[after] - ys[after - 1]) * (x - xs[after - 1]) / (xs[after] - xs[after - 1])
        }
    }
}

/// The least and the greatest of `values`, leaving out NaN.
pub(crate) fn span(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values
        .fold([f64::INFINITY, f64::NEG_INFINITY], |[least, most], value| [least.min(value), most.max(value)])
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The standard deviation, in its own pixels, of a Gaussian that has this MTF at Nyquist.
pub(crate) fn sigma_of(nyquist: f64) -> f64 {
    (-2.0 * nyquist.ln()).sqrt() / PI
}

/// A number from the standard normal distribution.
pub(crate) fn normal(random: &mut Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos()
}
