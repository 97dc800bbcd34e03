//! The arithmetic of a fusion: a form of three terms, worked out in registers a group of vectors at a time.

use fearless_simd::Simd;

use super::pack::Packer;
use super::prefetch::ROWS_AHEAD;
use super::vector::{GROUP, Group, InstructionSet, Vector, dispatch, unroll};
use crate::Levels;
use crate::shared::arithmetic::Real;
use crate::shared::form::Form;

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

/// One row of a [`Term`]. Columns are counted in 32 bits, which spares each load a test for overflow.
#[derive(Clone, Copy)]
enum Row<'a> {
    Constant(f32),
    Stored(&'a [f32]),
    Sum { values: &'a [f32], step: u32, weights: &'a [f32] },
}

impl<'a> Term<'a> {
    #[inline(always)]
    fn row(&self, y: usize) -> Row<'a> {
        let (row, weights) = match self.firsts {
            [] => (y, 0),
            firsts => ((firsts[y] - firsts[0]) as usize, y * self.taps),
        };
        match (self.values, self.taps) {
            ([], _) => Row::Constant(self.weights[0]),
            (values, 0) => Row::Stored(&values[row * self.row_step..]),
            (values, taps) => Row::Sum {
                values: &values[row * self.row_step..],
                step: self.tap_step as u32,
                weights: &self.weights[weights..][..taps],
            },
        }
    }
}

impl Row<'_> {
    #[inline(always)]
    fn at<S: Simd>(self, simd: S, col: u32) -> Group<S> {
        match self {
            Self::Constant(value) => [Vector::splat(simd, value); GROUP],
            Self::Stored(values) => Vector::load_group(simd, values, col as usize),
            // Cubic enlarging makes most of the pixels, so its loop is unrolled.
            Self::Sum { values, step, weights: weights @ [_, _, _, _] } => {
                sum(simd, values, col, step, weights)
            }
            Self::Sum { values, step, weights } => sum(simd, values, col, step, weights),
        }
    }
}

#[inline(always)]
fn sum<S: Simd>(simd: S, values: &[f32], mut at: u32, step: u32, weights: &[f32]) -> Group<S> {
    let (mut sums, weight) = (Vector::load_group(simd, values, at as usize), Vector::splat(simd, weights[0]));
    unroll!(part < GROUP => sums[part] = weight.mul(sums[part]));
    for weight in &weights[1..] {
        at += step;
        let (terms, weight) = (Vector::load_group(simd, values, at as usize), Vector::splat(simd, *weight));
        unroll!(part < GROUP => sums[part] = weight.mul_add(terms[part], sums[part]));
    }
    sums
}

/// A form of three terms, over so many columns and rows.
pub(super) struct Rows<'a> {
    pub(super) form: Form,
    pub(super) limit: f32,
    pub(super) terms: [Term<'a>; 3],
    pub(super) width: usize,
    pub(super) height: usize,
}

impl<'a> Rows<'a> {
    pub(super) fn of(term: Term<'a>, width: usize, height: usize) -> Self {
        let unused = Term { weights: &[0.0], ..Term::default() };
        Self { form: Form::Copy, limit: 0.0, terms: [term, unused, unused], width, height }
    }

    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, [a, b, c]: &[Row; 3], col: u32) -> Group<S> {
        let mut made = a.at(simd, col);
        if self.form == Form::Copy {
            return made;
        }
        let (b, c, limit) = (b.at(simd, col), c.at(simd, col), Vector::splat(simd, self.limit));
        macro_rules! one_of {
            ($($form:ident),+) => {
                match self.form {
                    $(Form::$form => unroll!(part < GROUP => {
                        made[part] = Form::$form.apply([made[part], b[part], c[part]], limit);
                    }),)+
                }
            };
        }
        // A jump through a table costs more than this test for the commonest.
        if self.form == Form::MulAdd {
            unroll!(part < GROUP => made[part] = Form::MulAdd.apply([made[part], b[part], c[part]], limit));
        } else {
            one_of!(Copy, MulAdd, Quotient, Ratio, Clamp, Choose);
        }
        made
    }

    #[inline(always)]
    fn row(&self, y: usize) -> [Row<'a>; 3] {
        [self.terms[0].row(y), self.terms[1].row(y), self.terms[2].row(y)]
    }

    /// Makes them in `made`, `step` apart, and in whole groups.
    pub(super) fn store(&self, set: InstructionSet, made: &mut [f32], step: usize) {
        dispatch!(set, simd => self.store_with(simd, made, step));
    }

    #[inline(always)]
    fn store_with<S: Simd>(&self, simd: S, made: &mut [f32], step: usize) {
        let len = Vector::<S>::IN_GROUP;
        for y in 0..self.height {
            let (terms, made) = (self.row(y), &mut made[y * step..][..self.width.next_multiple_of(len)]);
            for (made, col) in made.chunks_exact_mut(len).zip((0..).step_by(len)) {
                let group = self.at(simd, &terms, col);
                unroll!(part < GROUP => group[part].store(made, part * Vector::<S>::LANES));
            }
        }
    }

    /// Makes them as samples from column `left` of `rows`, which are fill where any of `gaps` is NaN.
    /// Any further rows are only fetched.
    pub(super) fn pack(
        &self,
        set: InstructionSet,
        (levels, gaps): (&Levels, &[Term]),
        rows: &mut [&mut [u8]],
        left: usize,
    ) {
        dispatch!(set, simd => self.pack_with(simd, (Packer::new(simd, levels), gaps), rows, left));
    }

    #[inline(always)]
    fn pack_with<S: Simd>(
        &self,
        simd: S,
        (packer, gaps): (Packer<S>, &[Term]),
        rows: &mut [&mut [u8]],
        left: usize,
    ) {
        let (len, size) = (Vector::<S>::IN_GROUP, packer.size);
        for y in 0..self.height {
            let (row, later) = rows[y..].split_first_mut().expect("every row has a place");
            let ahead = later.get(ROWS_AHEAD - 1).map_or(&[][..], |ahead| &ahead[left * size..]);
            let (terms, samples) = (self.row(y), &mut row[left * size..][..self.width * size]);
            let gaps = gaps.first().zip(gaps.last()).map(|(first, last)| [first.row(y), last.row(y)]);
            for (samples, col) in samples.chunks_mut(len * size).zip((0..).step_by(len)) {
                let (group, mut unknown) = (self.at(simd, &terms, col), None);
                if let Some([first, last]) = gaps {
                    let (mut either, other) = (first.at(simd, col), last.at(simd, col));
                    unroll!(part < GROUP => either[part] = either[part].add(other[part]));
                    unknown = Some(either);
                }
                packer.pack(group, unknown, samples, (ahead, col as usize * size));
            }
        }
    }
}
