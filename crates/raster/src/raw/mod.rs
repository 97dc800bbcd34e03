//! Formats that are a header and then bare samples: ENVI and NPY.

mod envi;
mod envi_entries;
mod envi_header;
mod envi_place;
mod npy;
mod reader;
mod writer;

pub(crate) use envi::{header_of, open as open_envi};
pub(crate) use envi_header::envi_header;
pub(crate) use npy::{header as npy_header, open as open_npy};
pub(crate) use writer::Writer;

use crate::{Interleave, Layout, Shape};

/// Where a file holds its samples.
#[derive(Clone, Copy, Debug)]
struct Storage {
    /// As strips, which for an interleave by line have one row each.
    layout: Layout,
    interleave: Interleave,
    offset: u64,
}

impl Storage {
    fn new(shape: Shape, interleave: Interleave, offset: u64) -> Self {
        let chunk_height = if interleave == Interleave::Line { 1 } else { shape.height };
        let (planar, big_endian) = (interleave != Interleave::Pixel, cfg!(target_endian = "big"));
        Self {
            layout: Layout { planar, chunk_height, big_endian, ..Layout::plain(shape) },
            interleave,
            offset,
        }
    }

    /// The offset of a strip.
    fn start(&self, index: usize) -> u64 {
        let Shape { height, bands, .. } = self.layout.shape;
        let place =
            if self.interleave == Interleave::Line { index % height * bands + index / height } else { index };
        self.offset + (place * self.layout.chunk_bytes()) as u64
    }
}
