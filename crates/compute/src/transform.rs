//! The tables of a tile's Fourier transform. They are made once, here, for every device.

use std::f64::consts::TAU;
use std::sync::OnceLock;

use num_complex::{Complex32, Complex64};

use crate::Kernel;
use crate::cpu::Gains;
use crate::shared::butterfly::{BLOCK, RADIX};
use crate::tiling::Tiling;

/// The twiddle factors for a line of `length`: those after the second stage, which are the same
/// for every block, then those after the first.
///
/// Each factor sits at the position, in its block or line, of the point that it multiplies.
pub(crate) fn twiddles(length: usize) -> impl Iterator<Item = Complex32> {
    let stage = |span: usize, stride: usize| {
        (0..span).map(move |at| Complex64::cis(-TAU * ((at / stride) * (at % stride)) as f64 / span as f64))
    };
    let factors = stage(BLOCK, RADIX).chain(stage(length, BLOCK));
    factors.map(|factor| Complex32::new(factor.re as f32, factor.im as f32))
}

/// The frequency bin that the forward transform, done in place, leaves at `position`.
pub(crate) fn bin(length: usize, position: usize) -> usize {
    let (block, group, last) = (position / BLOCK, position % BLOCK / RADIX, position % RADIX);
    block + length / BLOCK * (group + RADIX * last)
}

/// A kernel's response on a tile, with the inverse transform's scale folded in.
#[derive(Debug)]
pub(crate) struct Response {
    tiling: Tiling,
    /// The columns up to the middle one, one after another.
    gains: Vec<Complex32>,
    /// A symmetric kernel has no phase, which halves the table and the multiplications.
    pub(crate) is_real: bool,
    /// The gains in the order that vectors of 4, 8 and 16 lanes want them.
    pub(crate) on_cpu: [OnceLock<Gains>; 3],
}

impl Response {
    pub(crate) fn new(kernel: &Kernel, tiling: Tiling) -> Self {
        /// Far more than rounding leaves of no phase, and far less than `f32` shows.
        const REAL_WITHIN: f64 = 1e-9;
        let (width, height, scale) = (tiling.x.length, tiling.y.length, 1.0 / tiling.area() as f64);
        let (mut gains, mut is_real) = (Vec::with_capacity((width / 2 + 1) * height), true);
        kernel.for_columns(width, height, |_, column| {
            is_real &= column.iter().fold(true, |is_real, gain| is_real & (gain.im.abs() < REAL_WITHIN));
            gains.extend(
                column.iter().map(|gain| Complex32::new((gain.re * scale) as f32, (gain.im * scale) as f32)),
            );
        });
        Self { tiling, gains, is_real, on_cpu: Default::default() }
    }

    #[inline]
    pub(crate) fn at(&self, x_bin: usize, y_bin: usize) -> Complex32 {
        let (width, height) = (self.tiling.x.length, self.tiling.y.length);
        match x_bin <= width / 2 {
            true => self.gains[x_bin * height + y_bin],
            // Lengths are powers of two.
            false => self.gains[(width - x_bin) * height + ((height - y_bin) & (height - 1))].conj(),
        }
    }
}
