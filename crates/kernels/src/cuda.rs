//! What is particular to CUDA: samples of every type, padded shared memory, and making PTX.
//!
//! A `sample` type is its place among u8, i8, u16, i16, u32, i32, f32 and f64.

use anyhow::{Result, anyhow, ensure};
use cubecl::Compiler;
use cubecl::prelude::*;
use cubecl_cpp::shared::{CompilationOptions, CppCompiler, CppSupportedFeatures};
use cubecl_cpp::target::Cuda;
use cudarc::nvrtc::{CompileOptions, compile_ptx_with_opts};

use crate::buffers::{Run, buffer};
use crate::shared::butterfly::RADIX;
use crate::shared::launch::SHARED_BYTES;

/// The folder of the generated files, and their ending.
pub const NAME: &str = "ptx";
/// The points of shared memory that a block's lines take.
pub const SLOTS: usize = SHARED_BYTES / size_of::<[f32; 2]>();

/// The CUDA C++ of a kernel.
pub fn kernel(name: &str, builder: KernelBuilder) -> Result<String> {
    let supports_features = CppSupportedFeatures { grid_constants: true, ..Default::default() };
    let options = CompilationOptions { supports_features, ..Default::default() };
    let compiled = CppCompiler::<Cuda>::default().compile(builder.build(), &options)?;
    ensure!(compiled.shared_memory_size <= SHARED_BYTES, "{name} needs more shared memory than it is given");
    // Each kernel's source repeats the same helper types.
    Ok(format!("namespace of_{name} {{\n{}\n}}\n", compiled.source))
}

pub fn module(kernels: String) -> Result<String> {
    let options = CompileOptions { arch: Some("compute_75"), fmad: Some(false), ..Default::default() };
    Ok(compile_ptx_with_opts(kernels, options).map_err(|error| anyhow!("{error}"))?.to_src())
}

/// Where point `first + step` of a block's `line` is in shared memory. The gaps put neighbouring threads, and
/// neighbouring lines, in different banks. `step` is a multiple of 16, or stays within `first`'s 16.
#[cube]
pub fn slot(line: usize, first: usize, #[comptime] step: usize, #[comptime] length: usize) -> usize {
    line * comptime![length + length / RADIX + 1] + first + first / RADIX + comptime![step + step / RADIX]
}

#[cube]
pub fn is_nan(value: f32) -> bool {
    value.is_nan()
}

/// One buffer, seen as each sample type.
#[derive(CubeType)]
pub struct Input {
    uint8: Box<[u8]>,
    int8: Box<[i8]>,
    uint16: Box<[u16]>,
    int16: Box<[i16]>,
    uint32: Box<[u32]>,
    int32: Box<[i32]>,
    float32: Box<[f32]>,
    float64: Box<[f64]>,
}

pub type Output = Input;
pub type OutputExpand = InputExpand;

impl InputExpand {
    pub fn declare(builder: &mut KernelBuilder) -> Self {
        Self {
            uint8: buffer(builder),
            int8: buffer(builder),
            uint16: buffer(builder),
            int16: buffer(builder),
            uint32: buffer(builder),
            int32: buffer(builder),
            float32: buffer(builder),
            float64: buffer(builder),
        }
    }
}

#[cube]
pub fn pixel(input: &Input, sample: u32, at: usize) -> f32 {
    match sample {
        0 => f32::cast_from(input.uint8[at]),
        1 => f32::cast_from(input.int8[at]),
        2 => f32::cast_from(input.uint16[at]),
        3 => f32::cast_from(input.int16[at]),
        4 => f32::cast_from(input.uint32[at]),
        5 => f32::cast_from(input.int32[at]),
        6 => input.float32[at],
        _ => f32::cast_from(input.float64[at]),
    }
}

/// Reads the samples at the first `count` of `places`, all at once.
#[cube]
pub fn gather(input: &Input, sample: u32, places: &Array<u32>, #[comptime] count: usize) -> Array<f32> {
    let mut values = Array::<f32>::new(count);
    match sample {
        0 => gather_as::<u8>(&input.uint8, places, &mut values, count),
        1 => gather_as::<i8>(&input.int8, places, &mut values, count),
        2 => gather_as::<u16>(&input.uint16, places, &mut values, count),
        3 => gather_as::<i16>(&input.int16, places, &mut values, count),
        4 => gather_as::<u32>(&input.uint32, places, &mut values, count),
        5 => gather_as::<i32>(&input.int32, places, &mut values, count),
        6 => gather_as::<f32>(&input.float32, places, &mut values, count),
        _ => gather_as::<f64>(&input.float64, places, &mut values, count),
    }
    values
}

#[cube]
fn gather_as<T: Numeric>(
    samples: &[T],
    places: &Array<u32>,
    values: &mut Array<f32>,
    #[comptime] count: usize,
) {
    #[unroll]
    for k in 0..count {
        values[k] = f32::cast_from(samples[places[k] as usize]);
    }
}

/// Writes `count` `values`, which are whole numbers in range if the samples are integers.
#[cube]
pub fn scatter(output: &mut Output, sample: u32, run: &Run, values: &Array<f32>, #[comptime] count: usize) {
    match sample {
        0 | 1 => scatter_as::<i32, u8>(&mut output.uint8, run, values, count),
        2 | 3 => scatter_as::<i32, u16>(&mut output.uint16, run, values, count),
        4 => scatter_as::<u32, u32>(&mut output.uint32, run, values, count),
        5 => scatter_as::<i32, i32>(&mut output.int32, run, values, count),
        6 => scatter_as::<f32, f32>(&mut output.float32, run, values, count),
        _ => scatter_as::<f64, f64>(&mut output.float64, run, values, count),
    }
}

#[cube]
fn scatter_as<Wide: Numeric, T: Numeric>(
    samples: &mut [T],
    run: &Run,
    values: &Array<f32>,
    #[comptime] count: usize,
) {
    #[unroll]
    for k in 0..count {
        let at = run.first + k as u32 * run.stride;
        if at < run.width {
            samples[(run.start + at) as usize] = T::cast_from(Wide::cast_from(values[k]));
        }
    }
}

#[cube]
pub fn put_float(output: &mut Output, at: usize, value: f32) {
    output.float32[at] = value;
}

/// Writes the sample that has these `low` and `high` words.
#[cube]
pub fn put_bits(output: &mut Output, sample: u32, at: usize, low: u32, high: u32) {
    match sample {
        0 | 1 => output.uint8[at] = u8::cast_from(low),
        2 | 3 => output.uint16[at] = u16::cast_from(low),
        7 => output.float64[at] = f64::reinterpret(u64::cast_from(high) << 32 | u64::cast_from(low)),
        _ => output.uint32[at] = low,
    }
}

/// Copies a sample bit for bit.
#[cube]
pub fn carry(input: &Input, output: &mut Output, sample: u32, from: usize, to: usize) {
    match sample {
        0 | 1 => output.uint8[to] = input.uint8[from],
        2 | 3 => output.uint16[to] = input.uint16[from],
        7 => output.float64[to] = input.float64[from],
        _ => output.uint32[to] = input.uint32[from],
    }
}
