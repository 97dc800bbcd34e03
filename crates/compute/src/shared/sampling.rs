//! How a projection samples a frame, and what it makes of its sums.

use super::arithmetic::Real;
use super::launch::THREADS;
use super::scalars;

/// Neighbouring points of a row, which share their place in each sub-image and their matrix.
pub const RUN: usize = 16;
/// A matrix is stored as blocks of so many rows, each column after column.
pub const BLOCK_ROWS: usize = 8;

/// The 32-bit words that say where a run lies in one sub-image: the index of the first pixel read; the
/// columns read for each point, with the rows in the next byte and whether any sample is borrowed in
/// the one after; and as floats, the first point's x and y from that pixel, and what each gains from one
/// point to the next. A point's x is also one pixel more than the last one's.
pub const PLACE_WORDS: usize = 6;

/// The weight of pixel `tap` in a sample at `at`, between straight lines.
#[inline(always)]
pub fn tent<T: Real>(at: T, tap: T) -> T {
    let away = at.sub(tap);
    at.constant(1.0).sub(away.max(away.neg())).max(at.constant(0.0))
}

/// The same for both of only two pixels.
#[inline(always)]
pub fn tents<T: Real>(at: T) -> [T; 2] {
    [at.constant(1.0).sub(at), at]
}

/// A sample less its dark level, times its gain. Both come as whole numbers, with an origin and units.
#[inline(always)]
pub fn corrected<T: Real>(sample: T, [dark, gain]: [T; 2], [darkest, dark_unit, gain_unit]: [T; 3]) -> T {
    sample.sub(dark.mul_add(dark_unit, darkest)).mul(gain.mul(gain_unit))
}

/// What is made of the real and imaginary parts of a transform, and those of its phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// The real part.
    Real,
    /// The length.
    Magnitude,
    /// The part along a phase of unit length, which comes from a table.
    Turned,
    /// The part along a phase of any length, which comes from the sums.
    Mertz,
}

impl Reading {
    /// Each at its own number, for the kernels to choose among.
    #[cfg(feature = "generator")]
    pub const ALL: [Self; 4] = [Self::Real, Self::Magnitude, Self::Turned, Self::Mertz];

    /// The sums that it takes.
    pub const fn sums(self) -> usize {
        match self {
            Self::Real => 1,
            Self::Magnitude | Self::Turned => 2,
            Self::Mertz => 4,
        }
    }

    /// Its value, for a transform and a phase.
    #[inline(always)]
    pub fn apply<T: Real>(self, [re, im, cos, sin]: [T; 4]) -> T {
        let length = |a: T, b: T| a.mul_add(a, b.mul(b)).sqrt();
        match self {
            Self::Real => re,
            Self::Magnitude => length(re, im),
            Self::Turned => re.mul_add(cos, im.mul(sin)),
            Self::Mertz => {
                let (size, tiny) = (length(cos, sin), re.constant(1e-30));
                re.mul_add(cos, im.mul(sin)).div(size.if_above(tiny, size, tiny))
            }
        }
    }
}

scalars! {
    /// The scalar arguments of the kernel.
    Casting, CastingExpand {
        /// What `corrected` is given.
        darkest: f32,
        dark_unit: f32,
        gain_unit: f32,
        /// Keeps the floats a multiple of 8 bytes long.
        spare: f32,
        sample: u32,
        frame_width: u32,
        /// The points, and the runs in a row of them.
        width: u32,
        height: u32,
        runs: u32,
        /// The samples of each point, the bands that a matrix makes of them, and the blocks in one.
        samples: u32,
        bands: u32,
        blocks: u32,
        /// All the bands, and the column of a block at which the matrix that derives the rest starts.
        all_bands: u32,
        deriving: u32,
        /// A `Reading`.
        reading: u32,
        /// Where a gain for each value starts in the table of turns, or 0 if there are none.
        after_turns: u32,
    }
}

/// The most bands that others are derived from: those that one block of threads makes.
pub const MOST_SOURCES: usize = THREADS / RUN * BLOCK_ROWS;

/// Samples that a block of threads holds at a time.
pub const SLAB: usize = 256;
