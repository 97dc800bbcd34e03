//! The processor's widest vectors, whichever they are.

use fearless_simd::prelude::*;

use crate::shared::arithmetic::{Complex, Real};

/// `f32`s in a cache line.
pub(super) const LINE: usize = 16;

/// Repeats `$body` with `$index` set to each number under `$count`, which is 16 or at most 8. An array
/// indexed only by constants stays in registers; a loop would leave that to chance.
macro_rules! unroll {
    ($index:ident < 4 => $body:expr) => {
        unroll!($index, 4, $body, 0 1 2 3)
    };
    ($index:ident < 16 => $body:expr) => {
        unroll!($index, 16, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($index:ident < $count:expr => $body:expr) => {
        unroll!($index, $count, $body, 0 1 2 3 4 5 6 7)
    };
    ($index:ident, $count:expr, $body:expr, $($value:literal)+) => {{$(
        if const { $value < $count } {
            let $index: usize = std::convert::identity($value);
            $body;
        }
    )+}};
}
pub(super) use unroll;

/// Vectors that are worked on together: enough to keep the arithmetic busy, and to fill one with bytes.
pub(super) const GROUP: usize = 4;
pub(super) type Group<S> = [Vector<S>; GROUP];
/// `f32`s in the widest group.
pub(super) const WIDEST_GROUP: usize = GROUP * LINE;

#[derive(Clone, Copy)]
pub(super) struct Vector<S: Simd>(pub(super) S::f32s);

impl<S: Simd> Vector<S> {
    pub(super) const LANES: usize = S::f32s::LEN;
    pub(super) const IN_GROUP: usize = GROUP * Self::LANES;

    #[inline(always)]
    pub(super) fn splat(simd: S, value: f32) -> Self {
        Self(S::f32s::splat(simd, value))
    }

    #[inline(always)]
    pub(super) fn load(simd: S, values: &[f32], at: usize) -> Self {
        Self(S::f32s::from_slice(simd, &values[at..at + Self::LANES]))
    }

    #[inline(always)]
    pub(super) fn load_group(simd: S, values: &[f32], at: usize) -> Group<S> {
        let (values, mut group) = (&values[at..at + Self::IN_GROUP], [Self::splat(simd, 0.0); GROUP]);
        unroll!(part < GROUP => group[part] = Self::load(simd, values, part * Self::LANES));
        group
    }

    #[inline(always)]
    pub(super) fn store(self, values: &mut [f32], at: usize) {
        self.0.store_slice(&mut values[at..at + Self::LANES]);
    }
}

impl<S: Simd> Real for Vector<S> {
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self::splat(self.0.token(), value)
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0)
    }

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        Self(self.0 / other.0)
    }

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        // Only x86's instruction gives the second if either is NaN, as the other devices do.
        if cfg!(target_arch = "x86_64") {
            Self(self.0.max(other.0))
        } else {
            self.if_above(other, self, other)
        }
    }

    #[inline(always)]
    fn if_above(self, limit: Self, then: Self, otherwise: Self) -> Self {
        Self(self.0.simd_gt(limit.0).select(then.0, otherwise.0))
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(self.0.mul_add_precise(factor.0, addend.0))
    }
}

impl Real for f32 {
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self + other
    }

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self - other
    }

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self * other
    }

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        self / other
    }

    #[inline(always)]
    fn neg(self) -> Self {
        -self
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f32::sqrt(self)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        if self > other { self } else { other }
    }

    #[inline(always)]
    fn if_above(self, limit: Self, then: Self, otherwise: Self) -> Self {
        if self > limit { then } else { otherwise }
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        f32::mul_add(self, factor, addend)
    }
}

/// A complex number in each lane.
pub(super) type Point<S> = Complex<Vector<S>>;

impl<S: Simd> Point<S> {
    /// Loads the real parts from `at`, and the imaginary parts from `apart` further on.
    #[inline(always)]
    pub(super) fn load(simd: S, values: &[f32], at: usize, apart: usize) -> Self {
        Self { re: Vector::load(simd, values, at), im: Vector::load(simd, values, at + apart) }
    }

    #[inline(always)]
    pub(super) fn store(self, values: &mut [f32], at: usize, apart: usize) {
        self.re.store(values, at);
        self.im.store(values, at + apart);
    }

    #[inline(always)]
    pub(super) fn splat(simd: S, re: f32, im: f32) -> Self {
        Self { re: Vector::splat(simd, re), im: Vector::splat(simd, im) }
    }
}

/// Four complex vectors: as many as fit the registers with room to work.
pub(super) type Quad<S> = [Point<S>; 4];
