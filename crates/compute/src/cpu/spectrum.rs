//! The two-dimensional transform of a pair of tiles.
//!
//! Rows are transformed one at a time, as they stream in from memory, and dealt out to *strips* as
//! wide as a vector. Each strip then goes forward, through the response and back, with a column in
//! each lane, while it is in the first-level cache.

use super::aligned::Aligned;
use super::fft::{self, Twiddles};
use super::instructions::{InstructionSet, dispatch};
use crate::shared::butterfly::BLOCK;
use crate::tiling::Tiling;
use crate::transform::{self, Response};

/// A response in the order that the strips meet it.
#[derive(Debug)]
pub(crate) struct Gains(Aligned);

impl Gains {
    fn new(response: &Response, tiling: Tiling, lanes: usize) -> Self {
        let (width, height) = (tiling.x.length, tiling.y.length);
        let parts = if response.is_real { 1 } else { 2 };
        let y_bins: Vec<_> = (0..height).map(|y| transform::bin(height, y)).collect();
        let mut values = Aligned::zeros(parts * width * height);
        for (strip, values) in values.chunks_mut(parts * lanes * height).enumerate() {
            for lane in 0..lanes {
                let x_bin = transform::bin(width, fft::position(lanes, strip, lane));
                for (y_bin, values) in y_bins.iter().zip(values.chunks_exact_mut(parts * lanes)) {
                    let gain = response.at(x_bin, *y_bin);
                    values[lane] = gain.re;
                    if !response.is_real {
                        values[lanes + lane] = gain.im;
                    }
                }
            }
        }
        Self(values)
    }
}

/// A pair of tiles between the row transforms.
pub(super) struct Spectrum {
    set: InstructionSet,
    tiling: Tiling,
    lanes: usize,
    /// For x and for y.
    twiddles: [Twiddles; 2],
    strips: Aligned,
    /// `f32`s from one block of 256 rows, of all the strips, to the next.
    stride: usize,
    scratch: Aligned,
}

impl Spectrum {
    pub(super) fn new(tiling: Tiling, set: InstructionSet) -> Self {
        let (width, height) = (tiling.x.length, tiling.y.length);
        let stride = width / set.lanes() * fft::pitch(set.lanes());
        let (strips, scratch) = (Aligned::zeros(height / BLOCK * stride), Aligned::zeros(fft::SCRATCH));
        Self {
            set,
            tiling,
            lanes: set.lanes(),
            twiddles: [width, height].map(Twiddles::new),
            strips,
            stride,
            scratch,
        }
    }

    fn start_of_row(&self, y: usize) -> usize {
        y / BLOCK * self.stride + y % BLOCK * 2 * self.lanes
    }

    /// Takes in row `y`: the left tile's pixels, then the right one's. `line` is left scrambled.
    #[inline]
    pub(super) fn put_row(&mut self, y: usize, line: &mut [f32]) {
        let start = self.start_of_row(y);
        let (strips, scratch) = (&mut self.strips[start..], &mut *self.scratch);
        dispatch!(self.set, simd => fft::forward_row(simd, &self.twiddles[0], line, scratch, strips));
    }

    /// Multiplies the tiles' spectra by `response`, once all the rows are in.
    pub(super) fn apply(&mut self, response: &Response) {
        let make = || Gains::new(response, self.tiling, self.lanes);
        let Gains(gains) = response.on_cpu[(self.lanes / 4).ilog2() as usize].get_or_init(make);
        let pitch = fft::pitch(self.lanes);
        for (index, gains) in gains.chunks(gains.len() / (self.stride / pitch)).enumerate() {
            let (strip, scratch) = (&mut self.strips[index * pitch..], &mut *self.scratch);
            dispatch!(self.set, simd => fft::filter_strip(simd, &self.twiddles[1], strip, self.stride, gains, scratch));
        }
    }

    /// Gives back row `y`: the right tile's pixels, then the left one's.
    #[inline]
    pub(super) fn get_row(&mut self, y: usize, line: &mut [f32]) {
        let (strips, scratch) = (&self.strips[self.start_of_row(y)..], &mut *self.scratch);
        dispatch!(self.set, simd => fft::inverse_row(simd, &self.twiddles[0], strips, scratch, line));
    }
}
