//! How a file cuts a raster into chunks and packs each one.

use super::runs::RUN_BYTES;
use crate::{Block, Grain, SampleType, Shape, Window};

/// The size that strips are given when nobody chose one: small enough to stay in cache.
const STRIP_BYTES: usize = 64 << 10;

/// A way to pack chunks. The discriminants are TIFF's codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Compression {
    None = 1,
    Lzw = 5,
    /// Read, but never written.
    Jpeg = 7,
    Deflate = 8,
    PackBits = 32773,
    Zstd = 50000,
}

impl Compression {
    /// Whether readers apply a predictor with this compression.
    pub(crate) fn takes_predictor(self) -> bool {
        matches!(self, Self::Lzw | Self::Deflate | Self::Zstd)
    }
}

/// What is done to each row to help it compress. The discriminants are TIFF's codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predictor {
    /// Nothing.
    None = 1,
    /// Each sample becomes its difference from the one to its left.
    Horizontal = 2,
    /// The samples' bytes are sorted by significance, then differenced.
    Float = 3,
}

/// What a file stores together, in ENVI's terms: BSQ, BIL and BIP.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Interleave {
    Band,
    Line,
    Pixel,
}

impl Interleave {
    /// Each with ENVI's name for it.
    pub(crate) const NAMED: [(&str, Self); 3] =
        [("BSQ", Self::Band), ("BIL", Self::Line), ("BIP", Self::Pixel)];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::NAMED.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, own)| own)
    }
}

/// A raster's shape, and how a file stores it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The raster's size and sample type.
    pub shape: Shape,
    /// The width of a tile, or `None` for strips.
    pub tile_width: Option<usize>,
    /// Rows in a chunk.
    pub chunk_height: usize,
    /// Each band has chunks of its own.
    pub planar: bool,
    /// The bits that a sample takes in the file, if they are fewer than its type has.
    pub bits: Option<u32>,
    /// How chunks are packed.
    pub compression: Compression,
    /// The effort that Deflate or ZSTD makes when writing.
    pub level: i32,
    /// What is done to rows before they are packed.
    pub predictor: Predictor,
    /// The most significant byte comes first.
    pub big_endian: bool,
    /// Whether the file is BigTIFF. `None` makes it so only if it passes 4 GiB.
    pub bigtiff: Option<bool>,
}

impl Layout {
    /// The most bytes of a chunk that must be decoded whole.
    pub(crate) const LARGEST_TILE: usize = 1 << 30;

    /// The type that holds unsigned samples of so many bits. Writers disagree on the byte order of 24.
    pub(crate) fn sample_of_bits(bits: u32) -> Option<SampleType> {
        match bits {
            1..=8 => Some(SampleType::U8),
            9..=16 => Some(SampleType::U16),
            17..=23 | 25..=32 => Some(SampleType::U32),
            _ => None,
        }
    }

    /// Uncompressed strips.
    pub fn plain(shape: Shape) -> Self {
        let layout = Self {
            shape,
            tile_width: None,
            chunk_height: 1,
            planar: false,
            bits: None,
            compression: Compression::None,
            // With a predictor, level 1 packs imagery as well as level 6, several times faster.
            level: 1,
            predictor: Predictor::None,
            big_endian: false,
            bigtiff: None,
        };
        Self { chunk_height: layout.default_strip_height(), ..layout }
    }

    /// Uncompressed strips, with each band's apart.
    pub fn by_band(shape: Shape) -> Self {
        let layout = Self { planar: true, ..Self::plain(shape) };
        Self { chunk_height: layout.default_strip_height(), ..layout }
    }

    /// The same chunks, as they are once they have been decoded.
    pub(crate) fn decoded(&self) -> Self {
        let Self { tile_width, chunk_height, planar, .. } = *self;
        Self { tile_width, chunk_height, planar, ..Self::plain(self.shape) }
    }

    /// This way of storing a raster, for one of another `shape`.
    pub(crate) fn reshaped(&self, shape: Shape) -> Self {
        if shape == self.shape {
            return *self;
        }
        let predictor = match self.predictor {
            Predictor::Float if !shape.sample.is_float() => Predictor::Horizontal,
            same => same,
        };
        let (planar, bits) =
            (self.planar && self.shape.bands > 1, self.bits.filter(|_| shape.sample == self.shape.sample));
        let layout = Self { shape, predictor, planar, bits, bigtiff: None, ..*self };
        Self {
            chunk_height: self.tile_width.map_or(layout.default_strip_height(), |_| self.chunk_height),
            ..layout
        }
    }

    pub(crate) fn default_strip_height(&self) -> usize {
        (STRIP_BYTES / self.row_bytes()).clamp(1, self.shape.height)
    }

    pub(crate) fn chunk_width(&self) -> usize {
        self.tile_width.unwrap_or(self.shape.width)
    }

    pub(crate) fn bands_per_chunk(&self) -> usize {
        if self.planar { 1 } else { self.shape.bands }
    }

    pub(crate) fn pixel_bytes(&self) -> usize {
        self.bands_per_chunk() * self.shape.sample.bytes()
    }

    /// The size of one row of a chunk, unpacked.
    pub(crate) fn row_bytes(&self) -> usize {
        self.chunk_width() * self.pixel_bytes()
    }

    /// The same before its bits are spread to whole samples.
    pub(crate) fn stored_row_bytes(&self) -> usize {
        let samples = self.chunk_width() * self.bands_per_chunk();
        self.bits.map_or(self.row_bytes(), |bits| (samples * bits as usize).div_ceil(8))
    }

    /// The size of a full chunk, unpacked.
    pub(crate) fn chunk_bytes(&self) -> usize {
        self.row_bytes() * self.chunk_height
    }

    pub(crate) fn chunks_across(&self) -> usize {
        self.shape.width.div_ceil(self.chunk_width())
    }

    fn chunks_down(&self) -> usize {
        self.shape.height.div_ceil(self.chunk_height)
    }

    pub(crate) fn planes(&self) -> usize {
        self.shape.bands / self.bands_per_chunk()
    }

    pub(crate) fn chunk_count(&self) -> usize {
        self.chunks_across() * self.chunks_down() * self.planes()
    }

    /// What chunk `index` stores. A tile keeps its full size at the raster's edge; a strip does not.
    pub(crate) fn stored(&self, index: usize) -> Block {
        let (line, across) = (index / self.chunks_across(), index % self.chunks_across());
        let (band, down) = (line / self.chunks_down(), line % self.chunks_down());
        let (width, height) = (self.chunk_width(), self.chunk_height);
        let window = Window { col: across * width, row: down * height, width, height };
        Block {
            window: if self.tile_width.is_some() { window } else { window.clipped_to(&self.shape.window()) },
            bands: band..band + self.bands_per_chunk(),
        }
    }

    /// The part of chunk `index` that lies inside the raster.
    pub(crate) fn covered(&self, index: usize) -> Block {
        self.stored(index).clipped_to(&self.shape.block())
    }

    /// The chunks that hold some of `block`, in the file's order.
    pub(crate) fn chunks_in(&self, block: &Block) -> impl Iterator<Item = usize> + use<> {
        let planes = if self.planar { block.bands.clone() } else { 0..1 };
        let (cols, rows) = (block.window.cols(), block.window.rows());
        let across = cols.start / self.chunk_width()..cols.end.div_ceil(self.chunk_width());
        let down = rows.start / self.chunk_height..rows.end.div_ceil(self.chunk_height);
        let (all_across, all_down) = (self.chunks_across(), self.chunks_down());
        planes
            .flat_map(move |plane| down.clone().map(move |down| (plane * all_down + down) * all_across))
            .flat_map(move |first| across.clone().map(move |across| first + across))
    }

    /// Whether any run of pixels in a row has a known place in the file.
    pub(crate) fn is_raw_strips(&self) -> bool {
        self.tile_width.is_none() && self.compression == Compression::None && self.bits.is_none()
    }

    /// Whether the file's byte order is not the machine's.
    pub(crate) fn is_swapped(&self) -> bool {
        self.big_endian != cfg!(target_endian = "big")
    }

    pub(crate) fn grain(&self) -> Grain {
        Grain {
            whole_rows: self.tile_width.is_none(),
            all_bands: self.bands_per_chunk() > 1,
            bytes_per_sample: 0,
            bytes_per_thread: if self.is_raw_strips() {
                RUN_BYTES
            } else {
                // A chunk, its packed form (LZW can grow it by half), and the codec's tables.
                self.chunk_bytes().saturating_mul(3).saturating_add(1 << 20)
            },
        }
    }
}
