//! Asking for a raster's rows before they are needed.

use std::ops::Range;

use prefetch_index::prefetch_index;

/// Rows between the one being fetched and the one being used: enough to cover a trip to memory.
pub(super) const ROWS_AHEAD: usize = 3;
const CACHE_LINE: usize = 64;

#[inline]
pub(super) fn prefetch(bytes: &[u8], span: Range<usize>) {
    prefetch_part(bytes, span.start, span.len());
    prefetch_index(bytes, span.end);
}

/// Fetches what `span` is of its row, a few rows further down.
#[inline]
pub(super) fn prefetch_ahead(bytes: &[u8], span: Range<usize>, row_bytes: usize) {
    prefetch(bytes, span.start + ROWS_AHEAD * row_bytes..span.end + ROWS_AHEAD * row_bytes);
}

/// Fetches a line for each line's worth of `len` bytes, which is enough for a caller that goes on from there.
#[inline(always)]
pub(super) fn prefetch_part(bytes: &[u8], start: usize, len: usize) {
    // An empty slice points at no page, and looking for that takes long.
    if !bytes.is_empty() {
        (0..len.div_ceil(CACHE_LINE)).for_each(|line| prefetch_index(bytes, start + line * CACHE_LINE));
    }
}
