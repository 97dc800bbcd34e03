//! From the `f32`s that are computed on to valid samples.

use acutance_raster::{ROUNDER, Sample, SampleType, vectorized, with_sample};
use fearless_simd::prelude::*;

use super::instructions::{InstructionSet, dispatch};
use super::prefetch::prefetch_part;
use super::vector::{GROUP, Group, Vector, WIDEST_GROUP, unroll};
use crate::Levels;
use crate::shared::arithmetic::Real;

/// Converts `values` to valid samples, and NaN to the fill value.
pub(crate) fn pack(set: InstructionSet, levels: &Levels, values: &[f32], samples: &mut [u8]) {
    dispatch!(set, simd => Packer::new(simd, levels).pack_row(values, true, samples, &[]));
}

/// [`Levels`], ready for a group of vectors at a time.
#[derive(Clone, Copy)]
pub(super) struct Packer<'a, S: Simd> {
    simd: S,
    levels: &'a Levels,
    /// The bytes of a sample.
    pub(super) size: usize,
    /// The bytes of a group, for types that have no more digits than `f32`.
    in_vectors: usize,
    avoids_fill: bool,
    range: [Vector<S>; 2],
    /// What a gap becomes.
    fill: f32,
}

impl<'a, S: Simd> Packer<'a, S> {
    #[inline(always)]
    pub(super) fn new(simd: S, levels: &'a Levels) -> Self {
        let (sample, size) = (levels.sample, levels.sample.bytes());
        let in_vectors =
            if size <= 2 || sample == SampleType::F32 { size * Vector::<S>::IN_GROUP } else { usize::MAX };
        let fill = if levels.fill.is_nan() && !sample.is_float() { 0.0 } else { levels.fill };
        Self {
            simd,
            levels,
            size,
            in_vectors,
            avoids_fill: levels.fill_is_in_range(),
            range: [Vector::splat(simd, levels.low), Vector::splat(simd, levels.high)],
            fill,
        }
    }

    /// Converts all of `values`, and if it `keeps_gaps`, NaN to the fill value. Fetches as much of a row `ahead`.
    #[inline(always)]
    pub(super) fn pack_row(&self, values: &[f32], keeps_gaps: bool, samples: &mut [u8], ahead: &[u8]) {
        let len = Vector::<S>::IN_GROUP;
        let mut padded;
        let (last, values) = match values.len().checked_sub(len) {
            Some(last) => (last, values),
            None => {
                padded = [0.0; WIDEST_GROUP];
                padded[..values.len()].copy_from_slice(values);
                (0, &padded[..len])
            }
        };
        // A loop of its own for the commonest samples, with nothing left to decide inside it.
        if self.size == 2 && !self.avoids_fill && !keeps_gaps && samples.len() >= 2 * values.len() {
            let known = Self { size: 2, in_vectors: 2 * len, avoids_fill: false, ..*self };
            known.pack_groups(values, last, false, &mut samples[..2 * values.len()], ahead);
        } else {
            self.pack_groups(values, last, keeps_gaps, samples, ahead);
        }
    }

    /// The `last` group overlaps the one before it, so that it too is whole.
    #[inline(always)]
    fn pack_groups(&self, values: &[f32], last: usize, keeps_gaps: bool, samples: &mut [u8], ahead: &[u8]) {
        let len = Vector::<S>::IN_GROUP;
        let whole = values[..last.next_multiple_of(len)]
            .chunks_exact(len)
            .zip(samples.chunks_exact_mut(len * self.size));
        for (index, (values, samples)) in whole.enumerate() {
            let group = Vector::load_group(self.simd, values, 0);
            self.pack(group, keeps_gaps.then_some(group), samples, (ahead, index * len * self.size));
        }
        let (group, at) = (Vector::load_group(self.simd, values, last), last * self.size);
        self.pack(group, keeps_gaps.then_some(group), &mut samples[at..], (ahead, at));
    }

    /// Converts as many of `values` as `samples` has room for, and fetches as much of a row ahead, from `at`.
    /// They are clamped and kept off the fill value, which they get only where `gaps` are NaN.
    #[inline(always)]
    pub(super) fn pack(
        &self,
        mut values: Group<S>,
        gaps: Option<Group<S>>,
        samples: &mut [u8],
        (ahead, at): (&[u8], usize),
    ) {
        let (simd, lanes, len) = (self.simd, Vector::<S>::LANES, Vector::<S>::IN_GROUP);
        let [low, high] = self.range;
        unroll!(part < GROUP => values[part].0 = values[part].max(low).0.min(high.0));
        if self.avoids_fill {
            let (fill, guard) = (Vector::splat(simd, self.fill), Vector::splat(simd, self.levels.guard));
            unroll!(part < GROUP => {
                let beside = fill.if_above(values[part], fill.sub(guard), fill.add(guard));
                values[part] = guard.if_above(Vector(values[part].sub(fill).0.abs()), beside, values[part]);
            });
        }

        if samples.len() < self.in_vectors {
            let (mut plain, mut unknown) = ([0.0; WIDEST_GROUP], [0.0; WIDEST_GROUP]);
            unroll!(part < GROUP => values[part].store(&mut plain, part * lanes));
            if let Some(gaps) = gaps {
                unroll!(part < GROUP => gaps[part].store(&mut unknown, part * lanes));
            }
            return pack_each(self.levels, &plain[..len], &unknown, samples);
        }
        if let Some(gaps) = gaps {
            let fill = S::f32s::splat(simd, self.fill);
            unroll!(part < GROUP => values[part].0 = gaps[part].0.is_nan().select(fill, values[part].0));
        }
        if self.in_vectors == 4 * len {
            prefetch_part(ahead, at, 4 * len);
            unroll!(part < GROUP => values[part].0.to_bytes().store_slice(&mut samples[part * len..][..len]));
            return;
        }
        let mut rounded = [S::u32s::splat(simd, 0); GROUP];
        unroll!(part < GROUP => rounded[part] = (values[part].0 + ROUNDER).to_bits());
        let halves = [rounded[0].narrow(rounded[1]), rounded[2].narrow(rounded[3])];
        if self.in_vectors == 2 * len {
            prefetch_part(ahead, at, 2 * len);
            unroll!(half < 2 => halves[half].to_bytes().store_slice(&mut samples[half * len..][..len]));
        } else {
            prefetch_part(ahead, at, len);
            halves[0].narrow(halves[1]).store_slice(&mut samples[..len]);
        }
    }
}

/// The end of a row, or a type that has more digits than `f32`.
#[cold]
#[allow(clippy::unnecessary_cast)]
fn pack_each(levels: &Levels, values: &[f32], gaps: &[f32], samples: &mut [u8]) {
    with_sample!(levels.sample, T => vectorized!(pack_as(levels.nodata as T, values, gaps, samples)));
}

#[inline(always)]
fn pack_as<T: Sample>(fill: T, values: &[f32], gaps: &[f32], samples: &mut [u8]) {
    for (sample, (value, gap)) in samples.chunks_exact_mut(size_of::<T>()).zip(values.iter().zip(gaps)) {
        sample.copy_from_slice(bytemuck::bytes_of(&if gap.is_nan() { fill } else { T::from_f32(*value) }));
    }
}
