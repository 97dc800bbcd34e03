//! PNG, for chips and PSFs. It is decoded whole.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use png::{ColorType, Decoder, DecodingError};

use crate::chunks::{codec, interleave};
use crate::open::Opened;
use crate::{Block, Compression, CreationOption, Layout, Problem, Result, Shape, Source, Tags};

/// The bytes of pixels above which GDAL, which streams, is left to read it.
const LARGEST: usize = 256 << 20;

struct Picture {
    shape: Shape,
    /// A pixel's bands are together.
    samples: Vec<u8>,
}

impl From<DecodingError> for Problem {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(error) => error.into(),
            error => Self::Corrupt(error.to_string()),
        }
    }
}

pub(crate) fn open(path: &Path) -> Result<Opened, Problem> {
    let mut reader = Decoder::new(BufReader::new(File::open(path)?)).read_info()?;
    let (info, mut tags) = (reader.info(), Tags::default());
    let (bands, depth) = (info.color_type.samples(), info.bit_depth as u32);
    let sample = Layout::sample_of_bits(depth).expect("PNG has 1 to 16 bits");
    let shape = Shape { width: info.width as usize, height: info.height as usize, bands, sample };
    if info.color_type == ColorType::Indexed {
        return Err(Problem::palette());
    }
    crate::limits::check(shape, bands)?;
    if shape.bytes() > LARGEST {
        return Err(Problem::Foreign(format!("it is a PNG of over {} MiB of pixels", LARGEST >> 20)));
    }
    if let Some(transparent) = &info.trns {
        let mut values = transparent
            .chunks(sample.bytes())
            .map(|bytes| bytes.iter().fold(0.0, |high, low| 256.0 * high + f64::from(*low)));
        let first = values.next();
        if values.any(|value| Some(value) != first) {
            return Err(Problem::fills_differ());
        }
        tags.set_nodata(first);
    }
    tags.set_colours(bands, bands >= 3, bands % 2 == 0);

    let stored = Layout { bits: (depth < 8).then_some(depth), big_endian: true, ..Layout::plain(shape) };
    let mut samples = vec![0; stored.stored_row_bytes() * shape.height];
    reader.next_frame(&mut samples)?;
    codec::to_samples(&stored, &mut samples);
    let like = Layout::plain(shape).with(&[CreationOption::Compress(Compression::Deflate)])?;
    Ok(Opened { bits: stored.bits, ..Opened::new(Box::new(Picture { shape, samples }), like, tags) })
}

impl Source for Picture {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn read(&self, block: &Block, pixels: &mut [u8]) -> Result<()> {
        interleave::split(self.shape.sample, &self.shape.block(), &self.samples, block, pixels);
        Ok(())
    }
}
