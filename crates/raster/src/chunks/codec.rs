//! Packing and unpacking one chunk.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{self, BufRead, Read, Write};

use libdeflater::{CompressionLvl, Compressor, Decompressor};
use weezl::BitOrder;

use super::{Compression, Jpeg, Layout, bits, lzw, packbits, predictor};
use crate::Problem;

/// Coders that are slow to set up, kept for the thread's next chunk.
#[derive(Default)]
struct Coders {
    inflate: Option<Decompressor>,
    deflate: Option<(i32, Compressor)>,
    unlzw: Vec<u8>,
    unzstd: Option<zstd::bulk::Decompressor<'static>>,
    zstd: Option<zstd::bulk::Compressor<'static>>,
}

thread_local! {
    static CODERS: RefCell<Coders> = RefCell::default();
}

/// Unpacks a chunk into `rows` of samples. At least `needed` rows of it must be there.
pub(crate) fn decode(
    (layout, jpeg): (&Layout, &Jpeg),
    packed: &[u8],
    needed: usize,
    rows: &mut Vec<u8>,
) -> Result<(), String> {
    rows.resize(layout.stored_row_bytes() * layout.chunk_height, 0);
    let length = CODERS.with_borrow_mut(|coders| coders.unpack((layout, jpeg), packed, rows))?;
    let needed = needed * layout.stored_row_bytes();
    if length < needed {
        return Err(format!("it holds {length} bytes of {needed}"));
    }
    rows.truncate(needed);
    to_samples(layout, rows);
    rows.resize(layout.chunk_bytes(), 0);
    Ok(())
}

/// Turns whole rows, as a codec gave them, into samples.
pub(crate) fn to_samples(layout: &Layout, rows: &mut Vec<u8>) {
    if let Some(bits) = layout.bits {
        let stored = rows.clone();
        rows.resize(stored.len() / layout.stored_row_bytes() * layout.row_bytes(), 0);
        bits::spread(layout, bits, &stored, rows);
    } else {
        predictor::undo(layout, rows);
    }
}

/// Unpacks a chunk a little at a time, which is slower but needs no memory.
pub(super) fn pour(
    compression: Compression,
    mut packed: impl BufRead,
    to: &mut impl Write,
) -> io::Result<()> {
    match compression {
        Compression::None => io::copy(&mut packed, to).map(drop),
        Compression::Deflate => io::copy(&mut flate2::bufread::ZlibDecoder::new(packed), to).map(drop),
        Compression::Zstd => io::copy(&mut zstd::Decoder::with_buffer(packed)?.single_frame(), to).map(drop),
        Compression::PackBits => packbits::unpack(packed, to),
        Compression::Lzw => {
            weezl::decode::Decoder::with_tiff_size_switch(BitOrder::Msb, 8)
                .into_stream(to)
                .decode(packed)
                .status
        }
        Compression::Jpeg => unreachable!("JPEG is decoded whole"),
    }
}

/// Packs the samples of a chunk, which are left scrambled.
pub(crate) fn encode<'a>(layout: &Layout, rows: &'a mut [u8]) -> Result<Cow<'a, [u8]>, Problem> {
    let rows = match layout.bits {
        Some(bits) => Cow::Owned(bits::squeeze(layout, bits, rows)),
        None => {
            predictor::apply(layout, rows);
            Cow::Borrowed(&*rows)
        }
    };
    if layout.compression == Compression::None {
        return Ok(rows);
    }
    Ok(CODERS.with_borrow_mut(|coders| coders.pack(layout, &rows))?.into())
}

impl Coders {
    fn unpack(
        &mut self,
        (layout, jpeg): (&Layout, &Jpeg),
        packed: &[u8],
        rows: &mut [u8],
    ) -> Result<usize, String> {
        match layout.compression {
            Compression::None => (&mut &*packed).read(rows).map_err(|error| error.to_string()),
            Compression::PackBits => {
                // It fails only where the rows or the runs end, and the length tells which.
                let mut rows = io::Cursor::new(rows);
                packbits::unpack(packed, &mut rows).ok();
                Ok(rows.position() as usize)
            }
            Compression::Jpeg => jpeg.unpack(layout, packed, rows),
            Compression::Lzw => lzw::unpack(packed, rows, &mut self.unlzw),
            Compression::Deflate => (self.inflate.get_or_insert_default().zlib_decompress(packed, rows))
                .map_err(|_| "its Deflate data is invalid".to_owned()),
            Compression::Zstd => (self.unzstd.get_or_insert_default().decompress_to_buffer(packed, rows))
                .map_err(|error| error.to_string()),
        }
    }

    fn pack(&mut self, layout: &Layout, rows: &[u8]) -> io::Result<Vec<u8>> {
        match layout.compression {
            Compression::None | Compression::Jpeg => Err(io::ErrorKind::Unsupported.into()),
            Compression::PackBits => {
                let mut packed = Vec::with_capacity(rows.len());
                rows.chunks(layout.stored_row_bytes()).for_each(|row| packbits::pack(row, &mut packed));
                Ok(packed)
            }
            Compression::Lzw => Ok(lzw::pack(rows)),
            Compression::Deflate => {
                let level = CompressionLvl::new(layout.level).map_err(|_| io::Error::other("bad level"))?;
                self.deflate.take_if(|(level, _)| *level != layout.level);
                let (_, coder) = self.deflate.get_or_insert_with(|| (layout.level, Compressor::new(level)));
                let mut packed = vec![0; coder.zlib_compress_bound(rows.len())];
                let length = coder.zlib_compress(rows, &mut packed).map_err(io::Error::other)?;
                packed.truncate(length);
                Ok(packed)
            }
            Compression::Zstd => {
                let coder = self.zstd.get_or_insert_default();
                coder.set_compression_level(layout.level)?;
                coder.compress(rows)
            }
        }
    }
}
