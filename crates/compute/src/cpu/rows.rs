//! The arithmetic of a fusion: a form of three terms, a run of a row at a time.

use fearless_simd::Simd;

use super::aligned::Aligned;
use super::instructions::{InstructionSet, dispatch};
use super::pack::Packer;
use super::prefetch::{ROWS_AHEAD, prefetch_part};
use super::term::{RUN, Reader, Stored, Term};
use super::vector::{GROUP, Group, Vector, unroll};
use crate::Levels;
use crate::shared::arithmetic::Real;
use crate::shared::form::Form;

/// A form of three terms, over so many columns and rows.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub(super) form: Form,
    pub(super) limit: f32,
    pub(super) terms: [Term<'a>; 3],
    pub(super) width: usize,
    pub(super) height: usize,
}

/// A run for each of three terms and two gaps, and for the result.
pub(super) struct Lines(Aligned);

impl Default for Lines {
    fn default() -> Self {
        Self(Aligned::zeros(6 * RUN))
    }
}

impl Lines {
    fn each(&mut self) -> &mut [[f32; RUN]; 6] {
        self.0.as_chunks_mut().0.try_into().expect("there are six")
    }
}

impl Rows<'_> {
    /// Makes them in `made`, `step` apart, and in whole groups.
    pub(super) fn store(mut self, set: InstructionSet, made: &mut [f32], step: usize, lines: &mut Lines) {
        if self.form == Form::Copy && self.terms[0].taps > 0 {
            return self.terms[0].store(set, [self.width, self.height], made, step);
        }
        if self.terms.iter().all(|term| term.runs_on(step)) {
            (self.width, self.height) = ((self.height - 1) * step + self.width, 1);
        }
        let [lines @ .., _, _, _] = lines.each();
        self.spread_constants(lines);
        for (y, left) in
            (0..self.height).flat_map(|y| (0..self.width).step_by(RUN).map(move |left| (y, left)))
        {
            let len = RUN.min(self.width - left).next_multiple_of(set.lanes() * GROUP);
            self.make(set, [left, y], lines, &mut made[y * step + left..][..len]);
        }
    }

    fn spread_constants(&self, lines: &mut [[f32; RUN]; 3]) {
        self.terms.iter().zip(lines).for_each(|(term, line)| term.spread_constant(line));
    }

    /// The run that starts `at` a column and row.
    #[inline(always)]
    fn make(&self, set: InstructionSet, at: [usize; 2], [a, b, c]: &mut [[f32; RUN]; 3], made: &mut [f32]) {
        let (Self { terms: [first, second, third], limit, .. }, len) = (self, made.len());
        let (a, b) = (first.row(at).stored(set, a, len), second.row(at).stored(set, b, len));
        let (operands, limit) = ([a, b, third.row(at).stored(set, c, len)], *limit);
        dispatch!(set, simd => match self.form {
            Form::Copy => apply(simd, Form::Copy, limit, made, operands),
            Form::MulAdd => apply(simd, Form::MulAdd, limit, made, operands),
            Form::Quotient => apply(simd, Form::Quotient, limit, made, operands),
            Form::Ratio => apply(simd, Form::Ratio, limit, made, operands),
            Form::Clamp => apply(simd, Form::Clamp, limit, made, operands),
            Form::Choose => apply(simd, Form::Choose, limit, made, operands),
        });
    }

    /// Makes them as samples from column `first` of `rows`, which are fill where any of `gaps` is NaN.
    /// Any further rows are only fetched.
    pub(super) fn pack(
        &self,
        set: InstructionSet,
        (levels, gaps): (&Levels, &[Term]),
        (rows, first): (&mut [&mut [u8]], usize),
        lines: &mut Lines,
    ) {
        let ([lines @ .., first_gap, last_gap, result], size) = (lines.each(), levels.sample.bytes());
        self.spread_constants(lines);
        for (y, left) in
            (0..self.height).flat_map(|y| (0..self.width).step_by(RUN).map(move |left| (y, left)))
        {
            let (at, width, start) = ([left, y], RUN.min(self.width - left), (first + left) * size);
            let len = width.next_multiple_of(set.lanes() * GROUP);
            let (row, later) = rows[y..].split_first_mut().expect("every row has a place");
            let gaps = match gaps {
                [] => None,
                [only] => Some([only.row(at).stored(set, first_gap, len); 2]),
                [first, .., last] => {
                    Some([first.row(at).stored(set, first_gap, len), last.row(at).stored(set, last_gap, len)])
                }
            };
            let ahead = later.get(ROWS_AHEAD - 1).map_or(&[][..], |ahead| &ahead[start..]);
            let to = Samples { levels, gaps, samples: &mut row[start..][..width * size], ahead, len };

            // Nearly every method ends by adding or multiplying what cubic interpolation makes of four rows.
            // Those go to the output without being stored.
            let [a, b, c] = [self.terms[0].row(at), self.terms[1].row(at), self.terms[2].row(at)];
            match (self.form, a.of_four(len), c.of_four(len), &mut *lines) {
                (Form::MulAdd, Some(a), Some(c), [_, line, _]) => {
                    to.take(set, a, b.stored(set, line, len), c)
                }
                (Form::MulAdd, Some(a), None, [_, line, other]) => {
                    to.take(set, a, b.stored(set, line, len), c.stored(set, other, len));
                }
                (Form::MulAdd, None, Some(c), [other, line, _]) => {
                    to.take(set, a.stored(set, other, len), b.stored(set, line, len), c);
                }
                _ => {
                    self.make(set, at, lines, &mut result[..len]);
                    to.take_whole(set, Stored::of(result));
                }
            }
        }
    }
}

#[inline(always)]
fn apply<S: Simd>(simd: S, form: Form, limit: f32, made: &mut [f32], [a, b, c]: [Stored; 3]) {
    let (limit, len) = (Vector::splat(simd, limit), Vector::<S>::IN_GROUP);
    for (index, made) in made.chunks_exact_mut(len).enumerate() {
        let (a, b, c) = (a.at(simd, index * len), b.at(simd, index * len), c.at(simd, index * len));
        unroll!(part < GROUP => form.apply([a[part], b[part], c[part]], limit).store(made, part * Vector::<S>::LANES));
    }
}

/// Where a run of the output goes. `len` is its length in whole groups.
struct Samples<'a> {
    levels: &'a Levels,
    gaps: Option<[Stored<'a>; 2]>,
    samples: &'a mut [u8],
    ahead: &'a [u8],
    len: usize,
}

/// `a b + c`.
struct MulAdd<'a, A, C>(A, Stored<'a>, C);

impl<A: Reader, C: Reader> Reader for MulAdd<'_, A, C> {
    #[inline(always)]
    fn cut(self, len: usize) -> Self {
        Self(self.0.cut(len), self.1.cut(len), self.2.cut(len))
    }

    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, col: usize) -> Group<S> {
        let (mut a, b, c) = (self.0.at(simd, col), self.1.at(simd, col), self.2.at(simd, col));
        unroll!(part < GROUP => a[part] = a[part].mul_add(b[part], c[part]));
        a
    }
}

impl Samples<'_> {
    #[inline(always)]
    fn take(self, set: InstructionSet, a: impl Reader, b: Stored, c: impl Reader) {
        self.take_whole(set, MulAdd(a, b, c));
    }

    #[inline(always)]
    fn take_whole(self, set: InstructionSet, values: impl Reader) {
        dispatch!(set, simd => self.take_with(simd, values));
    }

    #[inline(always)]
    fn take_with<S: Simd>(self, simd: S, values: impl Reader) {
        let Self { levels, gaps, samples, ahead, len } = self;
        let (packer, values, step) = (Packer::new(simd, levels), values.cut(len), Vector::<S>::IN_GROUP);
        // The run seldom starts on a line, and so ends in one more.
        prefetch_part(ahead, samples.len(), 1);
        for index in 0..len / step {
            let (col, mut unknown) = (index * step, None);
            let group = values.at(simd, col);
            if let Some([first, last]) = gaps {
                let (mut either, other) = (first.at(simd, col), last.at(simd, col));
                unroll!(part < GROUP => either[part] = either[part].add(other[part]));
                unknown = Some(either);
            }
            packer.pack(group, unknown, &mut samples[col * packer.size..], (ahead, col * packer.size));
        }
    }
}
