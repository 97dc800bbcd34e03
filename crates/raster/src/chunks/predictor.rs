//! Byte order and predictors: the reversible changes made to rows before they are compressed.

use super::{Layout, Predictor};
use crate::sample::with_word;
use crate::vectorized;

/// Turns rows as the file has them into samples.
pub(crate) fn undo(layout: &Layout, rows: &mut [u8]) {
    let (size, stride) = (layout.shape.sample.bytes(), layout.bands_per_chunk());
    if layout.predictor == Predictor::Float {
        let mut sorted = vec![0; layout.row_bytes()];
        for row in rows.chunks_exact_mut(layout.row_bytes()) {
            accumulate(row, 1, stride);
            sorted.copy_from_slice(row);
            with_word!(size, U => vectorized!(gather_ranks::<{ size_of::<U>() }>(&sorted, row)));
        }
        return;
    }
    swap_if_needed(layout, rows);
    if layout.predictor == Predictor::Horizontal {
        rows.chunks_exact_mut(layout.row_bytes()).for_each(|row| accumulate(row, size, stride));
    }
}

/// Turns samples into rows as the file has them.
pub(crate) fn apply(layout: &Layout, rows: &mut [u8]) {
    let (size, stride) = (layout.shape.sample.bytes(), layout.bands_per_chunk());
    if layout.predictor == Predictor::None {
        return swap_if_needed(layout, rows);
    }
    let mut before = vec![0; layout.row_bytes()];
    for row in rows.chunks_exact_mut(layout.row_bytes()) {
        if layout.predictor == Predictor::Float {
            with_word!(size, U => vectorized!(sort_ranks::<{ size_of::<U>() }>(row, &mut before)));
            difference(&before, row, 1, stride);
        } else {
            before.copy_from_slice(row);
            difference(&before, row, size, stride);
            swap_if_needed(layout, row);
        }
    }
}

/// Where a sample in memory keeps its `rank`-th most significant byte.
fn place_of_rank(rank: usize, size: usize) -> usize {
    if cfg!(target_endian = "big") { rank } else { size - 1 - rank }
}

/// Puts the most significant byte of every sample first, then the next, and so on.
#[inline(always)]
fn sort_ranks<const SIZE: usize>(row: &[u8], sorted: &mut [u8]) {
    let count = row.len() / SIZE;
    for (rank, bytes) in sorted.chunks_exact_mut(count).enumerate() {
        let from = &row[place_of_rank(rank, SIZE)..];
        bytes.iter_mut().zip(from.chunks_exact(SIZE)).for_each(|(byte, sample)| *byte = sample[0]);
        bytes[count - 1] = from[(count - 1) * SIZE];
    }
}

/// The inverse of [`sort_ranks`].
#[inline(always)]
fn gather_ranks<const SIZE: usize>(sorted: &[u8], row: &mut [u8]) {
    let samples = row.as_chunks_mut::<SIZE>().0;
    let count = samples.len();
    let ranks: [_; SIZE] =
        std::array::from_fn(|place| &sorted[place_of_rank(place, SIZE) * count..][..count]);
    for (at, sample) in (0..count).zip(samples) {
        (0..SIZE).for_each(|place| sample[place] = ranks[place][at]);
    }
}

fn swap_if_needed(layout: &Layout, bytes: &mut [u8]) {
    if layout.is_swapped() {
        layout.shape.sample.swap_bytes(bytes);
    }
}

/// Adds to each word of `size` bytes the one `stride` words before it, from left to right.
fn accumulate(row: &mut [u8], size: usize, stride: usize) {
    with_word!(size, U => {
        /// With the stride known, each band's sum stays in a register.
        fn in_registers<const STRIDE: usize>(words: &mut [[u8; size_of::<U>()]]) {
            let mut sums: [U; STRIDE] = [0; STRIDE];
            for pixel in words.as_chunks_mut::<STRIDE>().0 {
                for (sum, word) in sums.iter_mut().zip(pixel) {
                    *sum = sum.wrapping_add(U::from_ne_bytes(*word));
                    *word = sum.to_ne_bytes();
                }
            }
        }
        let words = row.as_chunks_mut().0;
        match stride {
            1 => in_registers::<1>(words),
            3 => in_registers::<3>(words),
            4 => in_registers::<4>(words),
            8 => in_registers::<8>(words),
            _ => (stride..words.len()).for_each(|at| {
                words[at] = U::from_ne_bytes(words[at]).wrapping_add(U::from_ne_bytes(words[at - stride])).to_ne_bytes();
            }),
        }
    });
}

/// The inverse of [`accumulate`].
fn difference(from: &[u8], to: &mut [u8], size: usize, stride: usize) {
    with_word!(size, U => {
        let (from, to) = (from.as_chunks().0, to.as_chunks_mut().0);
        to[..stride].copy_from_slice(&from[..stride]);
        for ((to, word), left) in to[stride..].iter_mut().zip(&from[stride..]).zip(from) {
            *to = U::from_ne_bytes(*word).wrapping_sub(U::from_ne_bytes(*left)).to_ne_bytes();
        }
    });
}
