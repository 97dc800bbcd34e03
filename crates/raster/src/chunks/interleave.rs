//! Moving samples between a chunk, where a pixel's bands are together, and band-after-band blocks.

use std::ops::Range;

use crate::sample::with_word;
use crate::{Block, SampleType, vectorized};

/// Calls a function with the bytes in a sample, and with the count of bands if it is a usual one or
/// else 0. With both known, the compiler moves whole vectors.
macro_rules! with_sizes {
    ($sample:expr, $bands:expr, $function:ident $arguments:tt) => {
        with_word!($sample.bytes(), U => match $bands {
            1 => vectorized!($function::<{ size_of::<U>() }, 1> $arguments),
            3 => vectorized!($function::<{ size_of::<U>() }, 3> $arguments),
            4 => vectorized!($function::<{ size_of::<U>() }, 4> $arguments),
            8 => vectorized!($function::<{ size_of::<U>() }, 8> $arguments),
            _ => vectorized!($function::<{ size_of::<U>() }, 0> $arguments),
        })
    };
}

/// Copies what `chunk` has of `block` from `stored` to `pixels`.
pub(crate) fn split(sample: SampleType, chunk: &Block, stored: &[u8], block: &Block, pixels: &mut [u8]) {
    with_sizes!(sample, chunk.bands.len(), split_as(chunk, stored, block, pixels));
}

#[inline(always)]
fn split_as<const SIZE: usize, const BANDS: usize>(
    chunk: &Block,
    stored: &[u8],
    block: &Block,
    pixels: &mut [u8],
) {
    let (stored, pixels) = (stored.as_chunks::<SIZE>().0, pixels.as_chunks_mut::<SIZE>().0);
    for (in_chunk, bands, in_block) in rows(chunk, block) {
        let stride = if BANDS > 0 { BANDS } else { chunk.bands.len() };
        for (index, band) in bands.enumerate() {
            let (to, from) = (
                &mut pixels[in_block + index * block.window.area()..],
                &stored[in_chunk.start + band..in_chunk.end],
            );
            // The last pixel is cut short before the next band's sample, so it goes by itself.
            let (to, last) = to.split_at_mut((from.len() - 1) / stride);
            last[0] = from[to.len() * stride];
            to.iter_mut().zip(from.chunks_exact(stride)).for_each(|(to, pixel)| *to = pixel[0]);
        }
    }
}

/// Copies what `chunk` has of `block`, which has all its bands, from `pixels` to `stored`.
pub(crate) fn merge(sample: SampleType, block: &Block, pixels: &[u8], chunk: &Block, stored: &mut [u8]) {
    with_sizes!(sample, chunk.bands.len(), merge_as(block, pixels, chunk, stored));
}

#[inline(always)]
fn merge_as<const SIZE: usize, const BANDS: usize>(
    block: &Block,
    pixels: &[u8],
    chunk: &Block,
    stored: &mut [u8],
) {
    let (pixels, stored) = (pixels.as_chunks::<SIZE>().0, stored.as_chunks_mut::<SIZE>().0);
    for (in_chunk, bands, in_block) in rows(chunk, block) {
        let (to, width) = (&mut stored[in_chunk.clone()], in_chunk.len() / bands.len());
        let from = |band: usize| &pixels[in_block + band * block.window.area()..][..width];
        if BANDS > 0 {
            let lines: [_; BANDS] = std::array::from_fn(from);
            for (at, pixel) in (0..width).zip(to.chunks_exact_mut(BANDS)) {
                pixel.iter_mut().zip(&lines).for_each(|(to, line)| *to = line[at]);
            }
        } else {
            for band in bands.clone() {
                to.chunks_exact_mut(bands.len())
                    .zip(from(band))
                    .for_each(|(pixel, from)| pixel[band] = *from);
            }
        }
    }
}

/// For each shared row: its pixels' samples in the chunk, the shared bands among the chunk's, and where
/// the first of those starts in the block.
fn rows(chunk: &Block, block: &Block) -> impl Iterator<Item = (Range<usize>, Range<usize>, usize)> {
    let (Block { window, bands }, stride) = (chunk.clipped_to(block), chunk.bands.len());
    window.rows().map(move |row| {
        let start = chunk.window.index(window.col, row) * stride;
        let own = bands.start - chunk.bands.start..bands.end - chunk.bands.start;
        (start..start + window.width * stride, own, block.index(bands.start, window.col, row))
    })
}
