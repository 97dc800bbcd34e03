//! Cutting an image for the figures that are added up over it.

use acutance_raster::Window;

/// The side of the blocks that Q and Q2n are taken over.
pub(super) const BLOCK: usize = 32;
/// The samples of one image that a thread reads at a time, and those that it works on at a time, in its cache.
const TILE_SAMPLES: usize = 1 << 21;
const PART_SAMPLES: usize = 1 << 14;

/// Tiles of `whole` that hold whole blocks, for so many samples to a pixel. Whole rows are the quickest to read.
pub(super) fn tiles(whole: Window, samples: usize) -> Vec<Window> {
    let width = (TILE_SAMPLES / samples / BLOCK).max(1).next_multiple_of(BLOCK);
    whole.cut(width, if 4 * whole.width <= width { 2 * BLOCK } else { BLOCK }).collect()
}

/// The same for the parts of a tile.
pub(super) fn parts(tile: Window, samples: usize) -> impl Iterator<Item = Window> {
    tile.cut((PART_SAMPLES / samples / BLOCK).max(1).next_multiple_of(BLOCK), BLOCK)
}
