//! The arithmetic shared with the CPU, run once to record its operations in a kernel.

use cubecl::intrinsic;
use cubecl::prelude::*;

use crate::buffers::{Pair, pair};
use crate::shared::arithmetic::{Complex, Real};
use crate::shared::butterfly::Dft;
use crate::shared::form::Form;
use crate::shared::pointwise::{self, Combine, Estimate};
use crate::shared::sampling::{self, Reading};

#[derive(Clone, Copy)]
struct Traced<'a>(&'a Scope, NativeExpand<f32>);

#[cube]
fn sum(a: f32, b: f32) -> f32 {
    a + b
}

#[cube]
fn difference(a: f32, b: f32) -> f32 {
    a - b
}

#[cube]
fn quotient(a: f32, b: f32) -> f32 {
    a / b
}

#[cube]
fn opposite(a: f32) -> f32 {
    -a
}

#[cube]
fn root(a: f32) -> f32 {
    a.sqrt()
}

#[cube]
fn greater(a: f32, b: f32) -> f32 {
    a.max(b)
}

#[cube]
fn chosen(a: f32, limit: f32, then: f32, otherwise: f32) -> f32 {
    select(a > limit, then, otherwise)
}

impl Real for Traced<'_> {
    fn constant(self, value: f32) -> Self {
        Self(self.0, value.into_expand(self.0))
    }

    fn add(self, other: Self) -> Self {
        Self(self.0, sum::expand(self.0, self.1, other.1))
    }

    fn sub(self, other: Self) -> Self {
        Self(self.0, difference::expand(self.0, self.1, other.1))
    }

    /// CubeCL would fuse a plain product with a later sum. Adding −0 changes nothing, and stops that.
    fn mul(self, other: Self) -> Self {
        self.mul_add(other, self.constant(-0.0))
    }

    fn div(self, other: Self) -> Self {
        Self(self.0, quotient::expand(self.0, self.1, other.1))
    }

    fn neg(self) -> Self {
        Self(self.0, opposite::expand(self.0, self.1))
    }

    fn sqrt(self) -> Self {
        Self(self.0, root::expand(self.0, self.1))
    }

    fn max(self, other: Self) -> Self {
        Self(self.0, greater::expand(self.0, self.1, other.1))
    }

    fn if_above(self, limit: Self, then: Self, otherwise: Self) -> Self {
        Self(self.0, chosen::expand(self.0, self.1, limit.1, then.1, otherwise.1))
    }

    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(self.0, fma::expand(self.0, self.1, factor.1, addend.1))
    }
}

#[cube]
fn part(pair: Pair, #[comptime] index: usize) -> f32 {
    pair.extract(index)
}

#[cube]
fn get(points: &Array<Pair>, #[comptime] index: usize) -> Pair {
    points[index]
}

#[cube]
fn set(points: &mut Array<Pair>, #[comptime] index: usize, point: Pair) {
    points[index] = point;
}

fn unpacked(scope: &Scope, pair: NativeExpand<Pair>) -> Complex<Traced<'_>> {
    let [re, im] = [0, 1].map(|index| Traced(scope, part::expand(scope, pair, index)));
    Complex { re, im }
}

fn packed(Complex { re, im }: Complex<Traced>) -> NativeExpand<Pair> {
    pair::expand(re.0, re.1, im.1)
}

/// Transforms the first `radix` of `points`.
#[cube]
#[allow(unused_variables)]
pub fn dft(points: &mut Array<Pair>, #[comptime] radix: usize) {
    intrinsic!(|scope| match radix {
        2 => dft_of::<2>(scope, points),
        4 => dft_of::<4>(scope, points),
        8 => dft_of::<8>(scope, points),
        _ => dft_of::<16>(scope, points),
    })
}

fn dft_of<'a, const R: usize>(scope: &'a Scope, points: &mut NativeExpand<Array<Pair>>)
where
    [Complex<Traced<'a>>; R]: Dft,
{
    let before: [_; R] = std::array::from_fn(|index| unpacked(scope, get::expand(scope, points, index)));
    for (index, point) in before.dft().into_iter().enumerate() {
        set::expand(scope, points, index, packed(point));
    }
}

#[cube]
#[allow(unused_variables)]
pub fn product(a: Pair, b: Pair) -> Pair {
    intrinsic!(|scope| packed(unpacked(scope, a).mul(unpacked(scope, b))))
}

#[cube]
#[allow(unused_variables)]
pub fn scaled(a: Pair, factor: f32) -> Pair {
    intrinsic!(|scope| packed(unpacked(scope, a).scale(Traced(scope, factor))))
}

#[cube]
#[allow(unused_variables)]
pub fn swapped(a: Pair) -> Pair {
    intrinsic!(|scope| packed(unpacked(scope, a).swap()))
}

/// [`Estimate::informed_by`], on a value paired with its variance.
#[cube]
#[allow(unused_variables)]
pub fn informed(guess: Pair, neighbour: Pair) -> Pair {
    intrinsic!(|scope| {
        let [guess, neighbour] = [guess, neighbour]
            .map(|pair| unpacked(scope, pair))
            .map(|Complex { re, im }| Estimate { value: re, variance: im });
        let Estimate { value, variance } = guess.informed_by(neighbour);
        packed(Complex { re: value, im: variance })
    })
}

/// Applies `formula` to the left tile's part of each of `pairs`, and then to the right one's.
fn on_both<'a, const OUTPUTS: usize>(
    scope: &'a Scope,
    pairs: &[NativeExpand<Pair>],
    formula: impl Fn(&[Traced<'a>]) -> [Traced<'a>; OUTPUTS],
) -> [NativeExpand<Pair>; OUTPUTS] {
    let (left, right): (Vec<_>, Vec<_>) =
        pairs.iter().map(|pair| unpacked(scope, *pair)).map(|Complex { re, im }| (re, im)).unzip();
    let (left, right) = (formula(&left), formula(&right));
    std::array::from_fn(|index| packed(Complex { re: left[index], im: right[index] }))
}

/// The forms of [`Combine`], in the order of their numbers.
/// [`Combine::apply`], for the form of number `combine`.
#[cube]
#[allow(unused_variables)]
pub fn combined(value: Pair, with: Pair, offset: f32, floor: f32, #[comptime] combine: usize) -> Pair {
    intrinsic!(|scope| {
        assert_eq!(Combine::ALL[combine] as usize, combine);
        let constants = [Traced(scope, offset), Traced(scope, floor)];
        on_both(scope, &[value, with], |both| [Combine::ALL[combine].apply(both[0], both[1], constants)])[0]
    })
}

/// [`pointwise::symmetric_sums`] of the `2 radius + 1` points from `first`.
#[cube]
#[allow(unused_variables)]
pub fn symmetric_sum(
    taps: &Array<Pair>,
    points: &Array<Pair>,
    #[comptime] first: usize,
    #[comptime] radius: usize,
) -> Pair {
    intrinsic!(|scope| {
        let taps = (0..=radius).map(|index| get::expand(scope, taps, index));
        let all: Vec<_> =
            taps.chain((first..=first + 2 * radius).map(|index| get::expand(scope, points, index))).collect();
        on_both(scope, &all, |all| {
            pointwise::symmetric_sums::<_, 1>(radius, |at| all[at], |at| all[radius + 1 + at])
        })[0]
    })
}

/// [`pointwise::shrink`] of the five `points`, which leaves its four results in their place.
#[cube]
#[allow(unused_variables)]
pub fn shrink(points: &mut Array<Pair>, threshold: f32) {
    intrinsic!(|scope| {
        let before: [_; 5] = std::array::from_fn(|index| get::expand(scope, points, index));
        let after = on_both(scope, &before, |of| {
            let [u, w] = pointwise::shrink([of[0], of[1], of[2]], [of[3], of[4]], Traced(scope, threshold));
            [u[0], u[1], w[0], w[1]]
        });
        after.into_iter().enumerate().for_each(|(index, point)| set::expand(scope, points, index, point));
    })
}

/// A product that is never fused with a sum.
#[cube]
#[allow(unused_variables)]
pub fn times(a: f32, b: f32) -> f32 {
    intrinsic!(|scope| Traced(scope, a).mul(Traced(scope, b)).1)
}

/// The forms of [`Form`], in the order of their numbers.
/// [`Form::apply`], for the form of number `form`.
#[cube]
#[allow(unused_variables)]
pub fn formed(a: f32, b: f32, c: f32, limit: f32, #[comptime] form: usize) -> f32 {
    intrinsic!(|scope| {
        assert_eq!(Form::ALL[form] as usize, form);
        Form::ALL[form].apply([a, b, c].map(|value| Traced(scope, value)), Traced(scope, limit)).1
    })
}

/// [`sampling::tent`], or if there are only two `taps`, one of [`sampling::tents`].
#[cube]
pub fn weight(at: f32, tap: u32, taps: u32) -> f32 {
    select(
        taps == 2,
        select(tap == 0, tent(at, 0.0, 0usize), tent(at, 0.0, 1usize)),
        tent(at, f32::cast_from(tap), 2usize),
    )
}

#[cube]
#[allow(unused_variables)]
fn tent(at: f32, tap: f32, #[comptime] which: usize) -> f32 {
    intrinsic!(|scope| {
        let [first, second] = sampling::tents(Traced(scope, at));
        [first, second, sampling::tent(Traced(scope, at), Traced(scope, tap))][which].1
    })
}

/// [`sampling::corrected`].
#[cube]
#[allow(unused_variables)]
pub fn corrected(sample: f32, dark: f32, gain: f32, darkest: f32, dark_unit: f32, gain_unit: f32) -> f32 {
    intrinsic!(|scope| {
        let traced = |value| Traced(scope, value);
        sampling::corrected(
            traced(sample),
            [dark, gain].map(traced),
            [darkest, dark_unit, gain_unit].map(traced),
        )
        .1
    })
}

/// The forms of [`Reading`], in the order of their numbers.
/// [`Reading::apply`], for the form of number `form`.
#[cube]
#[allow(unused_variables)]
pub fn reading(re: f32, im: f32, cos: f32, sin: f32, #[comptime] form: usize) -> f32 {
    intrinsic!(|scope| {
        assert_eq!(Reading::ALL[form] as usize, form);
        Reading::ALL[form].apply([re, im, cos, sin].map(|value| Traced(scope, value))).1
    })
}
