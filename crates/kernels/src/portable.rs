//! What is particular to wgpu, in place of each item of `cuda.rs`. WGSL has only words of 32 bits, and some GPUs
//! only 32 KiB of shared memory.

use anyhow::{Result, ensure};
use cubecl::Compiler;
use cubecl::prelude::*;
use cubecl::wgpu::WgslCompiler;

use crate::buffers::{Run, buffer};
use crate::shared::butterfly::RADIX;
use crate::shared::launch::samples::{F32, F64, U32};
use crate::shared::launch::{BLOCK_POINTS, KERNEL_MARK, PORTABLE_SHARED_BYTES};

pub const NAME: &str = "wgsl";
pub const SLOTS: usize = BLOCK_POINTS;

pub fn kernel(name: &str, builder: KernelBuilder) -> Result<String> {
    let compiled = WgslCompiler.compile(builder.build(), &Default::default())?;
    ensure!(compiled.shared_memory_size <= PORTABLE_SHARED_BYTES, "{name} needs too much shared memory");
    Ok(format!("{KERNEL_MARK}{name}\n{compiled}"))
}

/// Each kernel is a shader of its own, so that only those in use are compiled.
pub fn module(kernels: String) -> Result<String> {
    Ok(kernels)
}

/// With no room for gaps, each 16 points are shuffled to spread them over the banks.
#[cube]
pub fn slot(line: usize, first: usize, #[comptime] step: usize, #[comptime] length: usize) -> usize {
    line * length + ((first + step) ^ (((first + step) / RADIX + line) % RADIX))
}

/// A shader's compiler may assume that no float is NaN.
#[cube]
pub fn is_nan(value: f32) -> bool {
    u32::reinterpret(value) & 0x7fff_ffff > 0x7f80_0000
}

/// A buffer, and the byte at which the samples start, since it can be bound only at coarse steps.
#[derive(CubeType)]
pub struct Input {
    words: Box<[u32]>,
    first: u32,
}

/// The same for one whose words several threads may write parts of.
#[derive(CubeType)]
pub struct Output {
    words: Box<[Atomic<u32>]>,
    first: u32,
}

impl InputExpand {
    pub fn declare(builder: &mut KernelBuilder) -> Self {
        Self { words: buffer(builder), first: <u32 as LaunchArg>::expand(&(), builder) }
    }
}

impl OutputExpand {
    pub fn declare(builder: &mut KernelBuilder) -> Self {
        Self { words: buffer(builder), first: <u32 as LaunchArg>::expand(&(), builder) }
    }
}

/// The base-2 logarithm of a sample's bytes.
#[cube]
fn order(sample: u32) -> u32 {
    select(sample == F32, 2u32, sample / 2)
}

/// The word that holds a sample, shifted so that the sample starts it.
#[cube]
fn low_word(input: &Input, sample: u32, at: usize) -> u32 {
    let byte = input.first + ((at as u32) << order(sample));
    input.words[(byte / 4) as usize] >> (byte % 4 * 8)
}

#[cube]
fn high_word(input: &Input, at: usize) -> u32 {
    input.words[input.first as usize / 4 + 2 * at + 1]
}

/// The nearest `f32` to an `f64`, or 0 for one too small to be normal.
#[cube]
fn narrowed(low: u32, high: u32) -> f32 {
    let (exponent, fraction) = ((high >> 20) & 0x7ff, ((high & 0xf_ffff) << 3) | (low >> 29));
    let rounding = u32::cast_from((low & 0x1fff_ffff) + (fraction & 1) > 0x1000_0000);
    let huge = select(exponent == 0x7ff && (fraction | low) != 0, 0x7fc0_0000u32, 0x7f80_0000u32);
    let size = select(exponent >= 1151, huge, (((exponent - 896) << 23) | fraction) + rounding);
    f32::reinterpret((high & 0x8000_0000u32) | select(exponent <= 896, 0u32, size))
}

/// The value of a sample of up to 32 bits that starts `word`.
#[cube]
fn value_of(word: u32, sample: u32) -> f32 {
    let spare = 32 - (8u32 << order(sample));
    let unsigned = f32::cast_from((word << spare) >> spare);
    let signed = f32::cast_from(i32::reinterpret(word << spare) >> spare as i32);
    select(sample == F32, f32::reinterpret(word), select(sample % 2 == 0, unsigned, signed))
}

#[cube]
pub fn pixel(input: &Input, sample: u32, at: usize) -> f32 {
    let word = low_word(input, sample, at);
    if sample == F64 { narrowed(word, high_word(input, at)) } else { value_of(word, sample) }
}

#[cube]
pub fn gather(input: &Input, sample: u32, places: &Array<u32>, #[comptime] count: usize) -> Array<f32> {
    let mut values = Array::<f32>::new(count);
    if sample == F64 {
        #[unroll]
        for k in 0..count {
            values[k] =
                narrowed(low_word(input, sample, places[k] as usize), high_word(input, places[k] as usize));
        }
    } else {
        #[unroll]
        for k in 0..count {
            values[k] = value_of(low_word(input, sample, places[k] as usize), sample);
        }
    }
    values
}

#[cube]
pub fn scatter(output: &mut Output, sample: u32, run: &Run, values: &Array<f32>, #[comptime] count: usize) {
    for k in 0..count {
        let (at, value) = (run.first + k as u32 * run.stride, values[k]);
        if at < run.width {
            let bits = u32::reinterpret(value);
            let whole = select(sample == U32, u32::cast_from(value), u32::reinterpret(i32::cast_from(value)));
            // Values have been clamped, so an `f64` is never NaN.
            let size = select(bits & 0x7f80_0000 == 0, 0u32, ((bits & 0x7fff_ffff) >> 3) + (896u32 << 20));
            let low = select(sample < F32, whole, select(sample == F32, bits, bits << 29));
            put_bits(output, sample, (run.start + at) as usize, low, (bits & 0x8000_0000u32) | size);
        }
    }
}

#[cube]
pub fn put_float(output: &mut Output, at: usize, value: f32) {
    output.words[output.first as usize / 4 + at].store(u32::reinterpret(value));
}

#[cube]
pub fn put_bits(output: &mut Output, sample: u32, at: usize, low: u32, high: u32) {
    let byte = output.first + ((at as u32) << order(sample));
    let word = (byte / 4) as usize;
    if sample < U32 {
        // No other thread writes this sample, so flipping the bits that differ sets it and leaves its neighbours.
        let (shift, mask) = (byte % 4 * 8, select(sample < 2, 0xffu32, 0xffffu32));
        output.words[word].fetch_xor((output.words[word].load() ^ (low << shift)) & (mask << shift));
    } else {
        output.words[word].store(low);
        if sample == F64 {
            output.words[word + 1].store(high);
        }
    }
}

/// Copies a sample bit for bit.
#[cube]
pub fn carry(input: &Input, output: &mut Output, sample: u32, from: usize, to: usize) {
    let high = if sample == F64 { high_word(input, from) } else { 0u32.runtime() };
    put_bits(output, sample, to, low_word(input, sample, from), high);
}
