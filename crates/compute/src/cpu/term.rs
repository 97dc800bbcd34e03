//! The operands of a fusion's forms: constants, stored planes, and weighted sums of their rows, columns or planes.

use fearless_simd::Simd;

use super::instructions::{InstructionSet, dispatch};
use super::vector::{GROUP, Group, Vector, WIDEST_GROUP, unroll};
use crate::shared::arithmetic::Real;

/// The values that are worked on at a time. A few such runs fit the first-level cache.
pub(super) const RUN: usize = 512;
/// The terms of a sum whose weights and rows fit the registers. A longer sum takes several passes.
const MOST_TAPS: usize = 8;

/// An operand, from the first column of the first row that is made. Its rows are read in whole groups.
#[derive(Clone, Copy, Default)]
pub(super) struct Term<'a> {
    /// None for a constant, which is then the first of `weights`.
    pub(super) values: &'a [f32],
    pub(super) row_step: usize,
    /// The weights of its sum, whose terms lie `tap_step` apart. With no taps, it is `values` as they are.
    pub(super) weights: &'a [f32],
    pub(super) taps: usize,
    pub(super) tap_step: usize,
    /// If each row has weights of its own, the row at which each starts to read.
    pub(super) firsts: &'a [i32],
}

/// A [`Term`] from some column of one row.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    values: &'a [f32],
    step: usize,
    weights: &'a [f32],
}

impl<'a> Term<'a> {
    /// Whether its rows can be taken as one, beside others that are `step` apart.
    pub(super) fn runs_on(&self, step: usize) -> bool {
        self.values.is_empty() || (self.row_step == step && self.firsts.is_empty())
    }

    /// Puts a group of a constant at the start of `line`.
    pub(super) fn spread_constant(&self, line: &mut [f32; RUN]) {
        if self.values.is_empty() {
            line[..WIDEST_GROUP].fill(self.weights[0]);
        }
    }

    #[inline(always)]
    pub(super) fn row(&self, [col, y]: [usize; 2]) -> Row<'a> {
        let (row, weights) = match self.firsts {
            [] => (y, 0),
            firsts => ((firsts[y] - firsts[0]) as usize, y * self.taps),
        };
        let start = if self.values.is_empty() { 0 } else { row * self.row_step + col };
        Row {
            values: &self.values[start..],
            step: self.tap_step,
            weights: &self.weights[weights..][..self.taps],
        }
    }

    /// Works a sum out over so many columns and rows of `made`, which are `step` apart, in whole groups.
    pub(super) fn store(
        &self,
        set: InstructionSet,
        [width, height]: [usize; 2],
        made: &mut [f32],
        step: usize,
    ) {
        let is_one_run = self.runs_on(step) && self.taps <= MOST_TAPS;
        let [width, height] = if is_one_run { [(height - 1) * step + width, 1] } else { [width, height] };
        let len = width.next_multiple_of(set.lanes() * GROUP);
        (0..height).for_each(|y| self.row([0, y]).sum(set, &mut made[y * step..][..len]));
    }
}

impl<'a> Row<'a> {
    /// `len` of its values: where they are stored, or else in `line`, which holds a constant already.
    #[inline(always)]
    pub(super) fn stored(self, set: InstructionSet, line: &'a mut [f32; RUN], len: usize) -> Stored<'a> {
        match (self.values, self.weights) {
            ([], _) => Stored { values: line, mask: 0 },
            (values, []) => Stored::of(values),
            _ => {
                self.sum(set, &mut line[..len]);
                Stored::of(line)
            }
        }
    }

    /// Its sum, if that has four terms.
    #[inline(always)]
    pub(super) fn of_four(self, len: usize) -> Option<Weighted<'a, 4>> {
        if self.weights.len() == 4 { Some(self.weighted(len)) } else { None }
    }

    #[inline(always)]
    fn weighted<const TAPS: usize>(self, len: usize) -> Weighted<'a, TAPS> {
        let mut weighted = Weighted { rows: [&[]; TAPS], weights: [0.0; TAPS] };
        unroll!(tap < TAPS => {
            (weighted.rows[tap], weighted.weights[tap]) = (&self.values[tap * self.step..][..len], self.weights[tap]);
        });
        weighted
    }

    fn sum(self, set: InstructionSet, made: &mut [f32]) {
        dispatch!(set, simd => {
            for (pass, weights) in self.weights.chunks(MOST_TAPS).enumerate() {
                let part = Self { values: &self.values[pass * MOST_TAPS * self.step..], weights, ..self };
                let is_first = pass == 0;
                match weights.len() {
                    1 => part.add::<_, 1>(simd, is_first, made),
                    2 => part.add::<_, 2>(simd, is_first, made),
                    3 => part.add::<_, 3>(simd, is_first, made),
                    4 => part.add::<_, 4>(simd, is_first, made),
                    5 => part.add::<_, 5>(simd, is_first, made),
                    6 => part.add::<_, 6>(simd, is_first, made),
                    7 => part.add::<_, 7>(simd, is_first, made),
                    _ => part.add::<_, MOST_TAPS>(simd, is_first, made),
                }
            }
        });
    }

    #[inline(always)]
    fn add<S: Simd, const TAPS: usize>(self, simd: S, is_first: bool, made: &mut [f32]) {
        let (terms, len) = (self.weighted::<TAPS>(made.len()), Vector::<S>::IN_GROUP);
        for index in 0..made.len() / len {
            let col = index * len;
            // Adding to −0 leaves a product as it is, sign and all.
            let so_far = if is_first {
                [Vector::splat(simd, -0.0); GROUP]
            } else {
                Vector::load_group(simd, made, col)
            };
            let (sums, made) = (terms.added_to(simd, col, so_far), &mut made[col..col + len]);
            unroll!(part < GROUP => sums[part].store(made, part * Vector::<S>::LANES));
        }
    }
}

/// Gives a run's values a group at a time.
pub(super) trait Reader {
    /// The first `len` of them. When all are cut alike, one test of their bounds serves for all.
    fn cut(self, len: usize) -> Self;
    fn at<S: Simd>(&self, simd: S, col: usize) -> Group<S>;
}

/// Values in memory. A constant's `mask` takes every column to the first.
#[derive(Clone, Copy)]
pub(super) struct Stored<'a> {
    values: &'a [f32],
    mask: u32,
}

impl<'a> Stored<'a> {
    #[inline(always)]
    pub(super) fn of(values: &'a [f32]) -> Self {
        Self { values, mask: u32::MAX }
    }
}

impl Reader for Stored<'_> {
    #[inline(always)]
    fn cut(self, _: usize) -> Self {
        self
    }

    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, col: usize) -> Group<S> {
        Vector::load_group(simd, self.values, (col as u32 & self.mask) as usize)
    }
}

/// A sum whose count of terms is known when it is compiled.
pub(super) struct Weighted<'a, const TAPS: usize> {
    rows: [&'a [f32]; TAPS],
    weights: [f32; TAPS],
}

impl<const TAPS: usize> Weighted<'_, TAPS> {
    #[inline(always)]
    fn added_to<S: Simd>(&self, simd: S, col: usize, mut sums: Group<S>) -> Group<S> {
        unroll!(tap < TAPS => {
            let (weight, terms) = (Vector::splat(simd, self.weights[tap]), Vector::load_group(simd, self.rows[tap], col));
            unroll!(part < GROUP => sums[part] = weight.mul_add(terms[part], sums[part]));
        });
        sums
    }
}

impl<const TAPS: usize> Reader for Weighted<'_, TAPS> {
    #[inline(always)]
    fn cut(mut self, len: usize) -> Self {
        unroll!(tap < TAPS => self.rows[tap] = &self.rows[tap][..len]);
        self
    }

    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, col: usize) -> Group<S> {
        self.added_to(simd, col, [Vector::splat(simd, -0.0); GROUP])
    }
}
