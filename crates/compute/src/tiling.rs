//! The grid of overlapping tiles that a raster is filtered on.
//!
//! It starts at the raster's origin and depends only on the plan. Tiles go in pairs, side by side,
//! as the real and imaginary parts of one complex transform.

use acutance_raster::{Shape, Window};
use serde::Serialize;

use crate::shared::launch::LENGTHS;

/// The tiles along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Axis {
    /// The side of a tile.
    pub length: usize,
    /// The margin on each side, which is read but not kept.
    pub radius: usize,
}

impl Axis {
    /// The farthest that a step may reach.
    pub const LONGEST_RADIUS: usize = 768;

    /// The cheapest tiles for a step that reaches `radius`.
    pub(crate) fn reaching(radius: usize) -> Self {
        // Each doubling costs more arithmetic for each point, and a slower cache.
        let cost =
            |axis: &Self| 1.3f64.powi(axis.length.ilog2() as i32) * axis.length as f64 / axis.step() as f64;
        // A GPU takes kept rows 16 at a time, and the last of those must not leave the tile.
        let radius = radius.next_multiple_of(if radius < 16 { 8 } else { 4 });
        let fitting =
            LENGTHS.into_iter().filter(|length| *length > 2 * radius).map(|length| Self { length, radius });
        fitting.min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("the longest tile fits the longest radius")
    }

    /// The part of a tile that is kept.
    pub(crate) fn step(&self) -> usize {
        self.length - 2 * self.radius
    }

    /// The pixel at `index` in the tile whose kept part starts at `start`, on a side of `size` pixels.
    ///
    /// The raster is mirrored at its borders. Beyond the reach of any kept pixel the last one
    /// repeats, so that a tile never needs more than its own margin.
    #[inline]
    pub(crate) fn pixel(&self, start: usize, index: usize, size: usize) -> usize {
        let at = (start + index).min(size + 2 * self.radius - 1) as isize - self.radius as isize;
        let at = if at < 0 { -1 - at } else { at } as usize;
        let at = if at < 2 * size { at } else { at % (2 * size) };
        at.min(2 * size - 1 - at)
    }
}

/// The tiles along both axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tiling {
    pub(crate) x: Axis,
    pub(crate) y: Axis,
}

impl Tiling {
    /// Points in a tile.
    pub(crate) fn area(&self) -> usize {
        self.x.length * self.y.length
    }

    /// The columns that a pair of tiles keeps.
    pub(crate) fn pair_width(&self) -> usize {
        2 * self.x.step()
    }

    /// What must be read to make `output`, which starts on the grid.
    pub(crate) fn patch(&self, shape: Shape, output: Window) -> Patch {
        Patch { input: output.widened(self.x.radius, self.y.radius).clipped_to(&shape.window()), output }
    }

    /// The pairs across and down `output`.
    pub(crate) fn pairs(&self, output: Window) -> [usize; 2] {
        [output.width.div_ceil(self.pair_width()), output.height.div_ceil(self.y.step())]
    }
}

/// A window to make, and the window that it is made from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch {
    pub(crate) input: Window,
    pub(crate) output: Window,
}
