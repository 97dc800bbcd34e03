//! Unsigned samples of fewer bits than their type has: the most significant first, and each row on a new byte.

use super::Layout;
use crate::sample::with_word;

/// Spreads each row of `stored` over a row of whole samples.
pub(crate) fn spread(layout: &Layout, bits: u32, stored: &[u8], rows: &mut [u8]) {
    let lines = stored.chunks_exact(layout.stored_row_bytes()).zip(rows.chunks_exact_mut(layout.row_bytes()));
    let mut padded = vec![0; layout.stored_row_bytes() + size_of::<u64>()];
    with_word!(layout.shape.sample.bytes(), U => for (line, row) in lines {
        padded[..line.len()].copy_from_slice(line);
        for (index, sample) in row.as_chunks_mut().0.iter_mut().enumerate() {
            let first = index * bits as usize;
            let word = u64::from_be_bytes(*padded[first / 8..].first_chunk().expect("it is padded"));
            *sample = ((word << (first % 8) >> (64 - bits)) as U).to_ne_bytes();
        }
    });
}

/// The inverse of [`spread`]. A sample that does not fit becomes the greatest that does.
pub(super) fn squeeze(layout: &Layout, bits: u32, rows: &[u8]) -> Vec<u8> {
    let mut stored = Vec::with_capacity(layout.stored_row_bytes() * layout.chunk_height);
    with_word!(layout.shape.sample.bytes(), U => for row in rows.chunks_exact(layout.row_bytes()) {
        let (mut waiting, mut count) = (0_u64, 0);
        for sample in row.as_chunks().0 {
            #[allow(clippy::useless_conversion)]
            let value = u64::from(U::from_ne_bytes(*sample)).min((1 << bits) - 1);
            (waiting, count) = (waiting << bits | value, count + bits);
            if count >= 32 {
                count -= 32;
                stored.extend(((waiting >> count) as u32).to_be_bytes());
            }
        }
        stored.extend(&((waiting << (32 - count)) as u32).to_be_bytes()[..count.div_ceil(8) as usize]);
    });
    stored
}
