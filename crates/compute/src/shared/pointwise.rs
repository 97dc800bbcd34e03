//! What is done to single pixels.

use super::arithmetic::Real;

/// Floats this large, like NaN, are fill even if nobody declared them: no sensor records such
/// values, and they would overflow the transform.
pub const HUGE: f32 = 1e30;

/// The variance of a pixel about which nothing is known yet.
pub const UNKNOWN: f32 = 1e18;

/// A guess at a pixel. A valid pixel has no variance.
#[derive(Clone, Copy)]
pub struct Estimate<T> {
    pub value: T,
    pub variance: T,
}

impl<T: Real> Estimate<T> {
    /// Improves the guess with a neighbour's, as a Kalman filter would if the scene were a random
    /// walk. After a sweep down, up, right and left, a lone hole has the mean of its four
    /// neighbours, and a collar continues the scene beside it, ever more smoothly.
    #[inline(always)]
    pub fn informed_by(self, neighbour: Self) -> Self {
        let doubt = neighbour.variance.add(self.value.constant(1.0));
        let weight = self.variance.div(self.variance.add(doubt));
        Self {
            value: self.value.add(weight.mul(neighbour.value.sub(self.value))),
            variance: weight.mul(doubt),
        }
    }
}

/// How an operation's value is combined with another plane's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    Replace,
    Sum,
    /// Makes a pixel positive.
    Lift,
    /// Takes off a result what [`Combine::Lift`] added to its pixel.
    Lower,
    Ratio,
    Product,
}

impl Combine {
    /// Each at its own number, for the kernels to choose among.
    #[cfg(feature = "generator")]
    pub const ALL: [Self; 6] =
        [Self::Replace, Self::Sum, Self::Lift, Self::Lower, Self::Ratio, Self::Product];

    /// `constants` are an offset and a floor.
    #[inline(always)]
    pub fn apply<T: Real>(self, value: T, with: T, [offset, floor]: [T; 2]) -> T {
        match self {
            Self::Replace => value,
            Self::Sum => value.add(with),
            Self::Lift => value.add(offset).max(floor),
            Self::Lower => with.add(value.sub(value.add(offset).max(floor))),
            // Beside a bright pixel, a negative tap or a rounding error can bring a blurred one to zero.
            Self::Ratio => with.div(value.max(with.mul(with.constant(1.0 / 64.0)))),
            Self::Product => value.mul(with).max(floor),
        }
    }
}

/// `N` neighbouring points, from point `radius` on, blurred by symmetric taps that run from the
/// centre outwards. Each tap is applied to all of them in turn, so that no sum waits for itself.
#[inline(always)]
pub fn symmetric_sums<T: Real, const N: usize>(
    radius: usize,
    tap: impl Fn(usize) -> T,
    point: impl Fn(usize) -> T,
) -> [T; N] {
    let mut sums = [tap(0); N];
    for (index, sum) in sums.iter_mut().enumerate() {
        *sum = sum.mul(point(index + radius));
    }
    for away in 1..radius + 1 {
        for (index, sum) in sums.iter_mut().enumerate() {
            *sum = tap(away).mul_add(point(index + radius - away).add(point(index + radius + away)), *sum);
        }
    }
    sums
}

/// One pixel's part in ADMM for total variation, given it and its neighbours to the right and
/// below. With `v` their gradient plus `u`, gives the new `u`, which is `v` cut to a length of
/// `threshold`, and `v - 2u`.
#[inline(always)]
pub fn shrink<T: Real>([here, right, below]: [T; 3], u: [T; 2], threshold: T) -> [[T; 2]; 2] {
    let v = [right.sub(here).add(u[0]), below.sub(here).add(u[1])];
    let scale = threshold.div(v[0].mul(v[0]).add(v[1].mul(v[1])).sqrt().max(threshold));
    let u = [v[0].mul(scale), v[1].mul(scale)];
    [u, [v[0].sub(u[0].add(u[0])), v[1].sub(u[1].add(u[1]))]]
}
