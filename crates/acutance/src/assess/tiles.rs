//! Cutting an image for the figures that are added up over it.

use acutance_raster::Window;

/// The side of the blocks that Q and Q2n are taken over.
pub(super) const BLOCK: usize = 32;
/// The samples of one image that a thread reads at a time, and those that it works on at a time, in its cache.
const TILE_SAMPLES: usize = 1 << 20;
const PART_SAMPLES: usize = 1 << 14;

/// Tiles of `whole` that hold whole blocks, for so many samples to a pixel.
pub(super) fn tiles(whole: Window, samples: usize) -> Vec<Window> {
    whole.cut((TILE_SAMPLES / samples / (2 * BLOCK)).max(1).next_multiple_of(BLOCK), 2 * BLOCK).collect()
}

/// The same for the parts of a tile.
pub(super) fn parts(tile: Window, samples: usize) -> impl Iterator<Item = Window> {
    tile.cut((PART_SAMPLES / samples / BLOCK).max(1).next_multiple_of(BLOCK), BLOCK)
}
