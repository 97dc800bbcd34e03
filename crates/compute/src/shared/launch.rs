//! What the host and the GPU kernels of the steps must agree on.

use super::scalars;

/// The sides that a tile can have. Each has its own module of GPU kernels.
pub const LENGTHS: [usize; 4] = [256, 512, 1024, 2048];

/// The farthest that a separable kernel is applied directly. Beyond it, transforms are as fast.
pub const SHORT_RADIUS: usize = 8;

/// Threads in a block, for every kernel.
pub const THREADS: usize = 256;

/// Points that a block transforms: 16 in each thread's registers.
pub const BLOCK_POINTS: usize = 16 * THREADS;

/// The shared memory that a block may use: its points, a gap after every 16, and one after each line.
pub const SHARED_BYTES: usize = (BLOCK_POINTS + THREADS + 16) * size_of::<[f32; 2]>();

/// What every GPU that wgpu runs on has.
pub const PORTABLE_SHARED_BYTES: usize = 32 << 10;

/// What comes before each kernel's name and source in a module of WGSL.
pub const KERNEL_MARK: &str = "// The kernel ";

scalars! {
    /// The scalar arguments of every kernel.
    Job, JobExpand {
        /// The plan's levels.
        fill: f32,
        guard: f32,
        low: f32,
        high: f32,
        /// The program's constants: an offset, and a floor or a threshold.
        offset: f32,
        floor: f32,
        /// The sample type, as its place among u8, i8, u16, i16, u32, i32, f32 and f64.
        sample: u32,
        /// The raster's size.
        width: u32,
        height: u32,
        /// The tiles.
        length_x: u32,
        length_y: u32,
        radius_x: u32,
        radius_y: u32,
        /// The window in the input buffer.
        input_col: u32,
        input_row: u32,
        input_width: u32,
        /// The window in the output buffer, which starts on the grid of tiles.
        output_col: u32,
        output_row: u32,
        output_width: u32,
        output_height: u32,
        /// Pairs of tiles across that window, and the first that this launch works on.
        pairs_across: u32,
        first_pair: u32,
        /// One of the `MODE`s, or for `shrink` the round.
        mode: u32,
        /// Where, in the tiles, the planes start that are read, combined with, and written.
        from: u32,
        with: u32,
        to: u32,
        /// How they are combined, as a `Combine`.
        combine: u32,
        /// 1 if the response has no imaginary part.
        is_real: u32,
    }
}

/// The transform runs between the raster's samples and the spectra.
pub const MODE_SAMPLES: u32 = 0;
/// It runs between a plane and the spectra.
pub const MODE_PLANE: u32 = 1;
/// The same, for only the pairs that have fill.
pub const MODE_MENDED: u32 = 2;
/// There is no transform: rows go between the samples and a plane.
pub const MODE_DIRECT: u32 = 3;

/// Places in `SampleType::ALL`, by which the kernels know a type. Those before `U32` are narrower, and those before
/// `F32` are integers.
#[cfg(feature = "generator")]
pub mod samples {
    #[allow(dead_code)]
    pub const U32: u32 = 4;
    pub const F32: u32 = 6;
    #[allow(dead_code)]
    pub const F64: u32 = 7;
}
