//! The layout of an output, from its input's and the creation options.

use super::{Compression, CreationOption, Interleave, Layout, Predictor};
use crate::Problem;

/// GDAL's default, which every viewer handles well.
const TILE_SIDE: usize = 256;
/// GDAL's default for a COG.
const COG_TILE_SIDE: usize = 512;
/// Larger chunks in an input are not copied to the output: they would cost memory and threads.
const LARGEST_INHERITED_CHUNK: usize = 8 << 20;

impl Layout {
    /// The layout of an output: this one, an input's, as far as `options` leave it alone.
    pub fn with(&self, options: &[CreationOption]) -> Result<Self, Problem> {
        let lossless =
            if self.compression == Compression::Jpeg { Compression::Deflate } else { self.compression };
        let mut layout = Self { big_endian: false, compression: lossless, ..*self };
        let refuse = |cause: &str| Err(Problem::Unsupported(cause.to_owned()));
        let sample = self.shape.sample;
        let (mut tiled, mut width, mut height) = (self.tile_width.is_some(), None, None);
        let (mut predictor, mut deflate_level, mut zstd_level) = (None, None, None);
        for option in options {
            match *option {
                CreationOption::Compress(compression) => layout.compression = compression,
                CreationOption::Predictor(chosen) => predictor = Some(chosen),
                CreationOption::DeflateLevel(level) => deflate_level = Some(level),
                CreationOption::ZstdLevel(level) => zstd_level = Some(level),
                CreationOption::Tiled(chosen) => tiled = chosen,
                CreationOption::BlockWidth(chosen) => width = Some(chosen),
                CreationOption::BlockHeight(chosen) => height = Some(chosen),
                CreationOption::Level(level) => {
                    (deflate_level, zstd_level) = (Some(level.min(12)), Some(level))
                }
                CreationOption::BlockSize(side) => (tiled, width, height) = (true, Some(side), Some(side)),
                CreationOption::Bits(bits) if bits == 8 * sample.bytes() as u32 => layout.bits = None,
                CreationOption::Bits(bits) if Self::sample_of_bits(bits) == Some(sample) => {
                    layout.bits = Some(bits)
                }
                CreationOption::Bits(bits) => {
                    return refuse(&format!(
                        "{sample} pixels cannot be stored in {bits} bits\n  correct --co NBITS or --ot"
                    ));
                }
                CreationOption::Interleave(Interleave::Line) => {
                    return refuse("only ENVI is interleaved by line");
                }
                CreationOption::Interleave(chosen) => layout.planar = chosen == Interleave::Band,
                CreationOption::BigTiff(bigtiff) => layout.bigtiff = bigtiff,
                CreationOption::BigEndian(big_endian) => layout.big_endian = big_endian,
                CreationOption::Threads => {}
            }
        }

        let is_float = sample.is_float();
        layout.predictor = match predictor {
            _ if !layout.compression.takes_predictor() || layout.bits.is_some() => Predictor::None,
            Some(Some(Predictor::Float)) if !is_float => {
                return refuse("PREDICTOR=3 is for floats\n  use --co PREDICTOR=2");
            }
            Some(Some(chosen)) => chosen,
            None if layout.compression == self.compression => self.predictor,
            _ if is_float => Predictor::Float,
            _ => Predictor::Horizontal,
        };
        let level = if layout.compression == Compression::Zstd { zstd_level } else { deflate_level };
        layout.level = level.unwrap_or(self.level);

        let inherits = tiled == self.tile_width.is_some()
            && layout.chunk_bytes() <= LARGEST_INHERITED_CHUNK
            && self.tile_width.is_none_or(|width| width % 16 == 0 && self.chunk_height.is_multiple_of(16));
        if tiled {
            let inherited = if inherits {
                (self.chunk_width(), self.chunk_height)
            } else {
                [layout.tile_side(TILE_SIDE); 2].into()
            };
            layout.tile_width = Some(width.unwrap_or(inherited.0));
            layout.chunk_height = height.unwrap_or(inherited.1);
            if !(layout.chunk_width().is_multiple_of(16) && layout.chunk_height.is_multiple_of(16)) {
                return refuse("the sides of a tile, BLOCKXSIZE and BLOCKYSIZE, must be multiples of 16");
            }
        } else {
            layout.tile_width = None;
            let default = if inherits { self.chunk_height } else { layout.default_strip_height() };
            layout.chunk_height = height.unwrap_or(default).min(self.shape.height);
        }
        if layout.tile_width.is_some() && layout.chunk_bytes() > Self::LARGEST_TILE {
            return refuse("a tile may take up to 1 GiB\n  make BLOCKXSIZE and BLOCKYSIZE smaller");
        }
        Ok(layout)
    }

    /// The same for a COG, which has square tiles of all the bands, and is compressed unless told otherwise.
    pub(crate) fn for_cog(&self, options: &[CreationOption]) -> Result<Self, Problem> {
        let side = Self { planar: false, ..*self }.tile_side(COG_TILE_SIDE);
        let usual = [CreationOption::Interleave(Interleave::Pixel), CreationOption::BlockSize(side)];
        let packed =
            (self.compression == Compression::None).then_some(CreationOption::Compress(Compression::Deflate));
        let layout = self.with(&[&usual, packed.as_slice(), options].concat())?;
        if layout.planar || layout.tile_width != Some(layout.chunk_height) {
            return Err(Problem::Unsupported(
                "a COG has square tiles of all its bands\n  size them with --co BLOCKSIZE".into(),
            ));
        }
        Ok(layout)
    }

    /// The `usual` side of a tile, or less for so many bands that it would be large.
    fn tile_side(&self, usual: usize) -> usize {
        let fits = |side: &usize| side * side * self.pixel_bytes() <= LARGEST_INHERITED_CHUNK;
        (0..5).map(|halvings| usual >> halvings).find(fits).unwrap_or(16)
    }
}
