//! From a raster's samples to the `f32`s that are computed on, and its fill.

use acutance_raster::{Sample, with_sample};

use super::instructions::{InstructionSet, dispatch};
use crate::Levels;
use crate::shared::pointwise::HUGE;

/// Converts `samples`, and says whether any is fill.
pub(crate) fn unpack(set: InstructionSet, levels: &Levels, samples: &[u8], values: &mut [f32]) -> bool {
    with_sample!(levels.sample, T => dispatch!(set, _simd => unpack_as::<T>(*levels, samples, values)))
}

#[inline(always)]
pub(super) fn unpack_as<T: Sample>(levels: Levels, samples: &[u8], values: &mut [f32]) -> bool {
    let pairs = values.iter_mut().zip(T::each(samples));
    if !levels.may_have_fill() {
        pairs.for_each(|(value, sample)| *value = sample.to_f32());
        return false;
    }
    // `Levels::is_fill`, as a least and a greatest magnitude, which vectorise better than its tests.
    let magnitude = |value: f32| value.abs().to_bits();
    let (mut nearest, mut largest) = (u32::MAX, 0);
    for (value, sample) in pairs {
        *value = sample.to_f32();
        nearest = nearest.min(magnitude(*value - levels.fill));
        largest = largest.max(magnitude(*value));
    }
    nearest == 0 || (T::TYPE.is_float() && largest >= magnitude(HUGE))
}

/// Copies the samples of `input` that are fill over those of `output`.
pub(super) fn keep_fill(set: InstructionSet, levels: &Levels, input: &[u8], output: &mut [u8]) {
    with_sample!(levels.sample, T => dispatch!(set, _simd => keep_fill_as::<T>(*levels, input, output)));
}

#[inline(always)]
fn keep_fill_as<T: Sample>(levels: Levels, input: &[u8], output: &mut [u8]) {
    for (sample, before) in output.chunks_exact_mut(size_of::<T>()).zip(T::each(input)) {
        let kept =
            if levels.is_fill(before.to_f32()) { before } else { bytemuck::pod_read_unaligned(sample) };
        sample.copy_from_slice(bytemuck::bytes_of(&kept));
    }
}

/// Turns the fill among `values` into NaN, and says whether anything else is there.
pub(crate) fn blank_fill(set: InstructionSet, levels: &Levels, values: &mut [f32]) -> bool {
    let levels = *levels;
    dispatch!(set, _simd => {
        let mut has_scene = false;
        for value in values {
            has_scene |= !levels.is_fill(*value);
            *value = if levels.is_fill(*value) { f32::NAN } else { *value };
        }
        has_scene
    })
}

/// Makes all of `samples` fill.
#[allow(clippy::unnecessary_cast)]
pub(crate) fn fill(levels: &Levels, samples: &mut [u8]) {
    with_sample!(levels.sample, T => {
        samples.as_chunks_mut::<{ size_of::<T>() }>().0.fill((levels.nodata as T).to_ne_bytes());
    });
}
