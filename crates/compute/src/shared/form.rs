//! The pointwise forms that a fusion is made of.

use super::arithmetic::Real;

/// Stands in for zero in a ratio, so that black over black is 1.
const TINY: f32 = 1e-20;

/// A function of three values, `a`, `b` and `c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `a`
    Copy,
    /// `a b + c`
    MulAdd,
    /// `a / b`, with `b` no less than `c`.
    Quotient,
    /// `a / b` of two brightnesses, from 0 to `c`.
    Ratio,
    /// `a`, from `b` to `c`.
    Clamp,
    /// `b` where `a` is above the limit, and `c` where it is not, or is NaN.
    Choose,
}

impl Form {
    /// Each at its own number, for the kernels to choose among.
    #[cfg(feature = "generator")]
    pub const ALL: [Self; 6] =
        [Self::Copy, Self::MulAdd, Self::Quotient, Self::Ratio, Self::Clamp, Self::Choose];

    #[inline(always)]
    pub fn apply<T: Real>(self, [a, b, c]: [T; 3], limit: T) -> T {
        match self {
            Self::Copy => a,
            Self::MulAdd => a.mul_add(b, c),
            Self::Quotient => a.div(b.if_above(c, b, c)),
            Self::Ratio => {
                let tiny = a.constant(TINY);
                let ratio = a.max(tiny).div(b.max(tiny));
                ratio.if_above(c, c, ratio)
            }
            Self::Clamp => a.if_above(c, c, a.if_above(b, a, b)),
            Self::Choose => a.if_above(limit, b, c),
        }
    }
}
