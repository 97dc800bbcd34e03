//! The header of NumPy's files.

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::Path;

use npyz::{DType, NpyHeader, TypeChar};

use super::reader::{Order, Reader};
use crate::open::{Holding, Opened};
use crate::{Coding, Interleave, Layout, Problem, Shape, Tags};

/// NumPy's own limit. Its plain arrays' headers take 128 bytes.
const LONGEST_HEADER: u64 = 10_000;
/// A last axis this short is likelier to be the bands of a multispectral image than its width.
const MOST_BANDS_LAST: u64 = 16;

/// Opens an array that is `(band, y, x)`, `(y, x)` or `(band,)`.
pub(crate) fn open(path: &Path, holding: Holding) -> Result<Opened, Problem> {
    let mut reader = BufReader::new(File::open(path)?);
    let header = NpyHeader::from_reader(reader.by_ref().take(LONGEST_HEADER))?;
    let unsupported =
        |cause: String| Problem::Unsupported(format!("{cause}\n  save a float32 array of up to three axes"));
    let unknown = || unsupported(format!("its type, {}, cannot be read", header.dtype().descr()));
    let DType::Plain(kind) = header.dtype() else { return Err(unknown()) };
    if kind.type_char() == TypeChar::Complex {
        return Err(Problem::complex());
    }
    let (sample, coding) = Coding::of_numpy(&kind.to_string()).ok_or_else(unknown)?;
    let (bands, height, width) = match (header.shape(), holding) {
        (&[bands], Holding::Frames | Holding::Interferograms) => (bands, 1, 1),
        (&[bands, width], Holding::Interferograms) => (bands, 1, width),
        (&[height, width], _) => (1, height, width),
        (&[bands, height, width], Holding::Image)
            if width <= MOST_BANDS_LAST && bands.min(height) > MOST_BANDS_LAST =>
        {
            return Err(Problem::Unsupported(format!(
                "as (band, y, x) it has {bands} bands that are {width} wide, so its bands may be last\n  \
                 save numpy.moveaxis(image, -1, 0)"
            )));
        }
        (&[bands, height, width], _) => (bands, height, width),
        (other, _) => return Err(unsupported(format!("it has {} axes", other.len()))),
    };
    let shape = Shape { width: width as usize, height: height as usize, bands: bands as usize, sample };
    let order = if header.order() == npyz::Order::C { Order::Rows(Interleave::Band) } else { Order::Fortran };
    let pixels = Reader::new(path, shape, order, reader.stream_position()?, coding)?;
    Ok(Opened {
        rank: Some(header.shape().len()),
        ..Opened::new(Box::new(pixels), Layout::by_band(shape), Tags::default())
    })
}

/// The header of an array of `shape`, less those of its axes of one that `rank` has no room for.
pub(crate) fn header(shape: Shape, rank: Option<usize>) -> Vec<u8> {
    let sizes = match (rank, shape) {
        (Some(1), Shape { bands, height: 1, width: 1, .. }) => format!("{bands},"),
        (Some(2), Shape { bands, height: 1, width, .. }) => format!("{bands}, {width}"),
        (Some(2) | None, Shape { bands: 1, height, width, .. }) => format!("{height}, {width}"),
        (_, Shape { bands, height, width, .. }) => format!("{bands}, {height}, {width}"),
    };
    let order = if cfg!(target_endian = "big") { '>' } else { '<' };
    let fields = format!(
        "{{'descr': '{order}{}', 'fortran_order': False, 'shape': ({sizes})}}",
        shape.sample.numpy_code()
    );
    // Padded, so that the samples start on a multiple of 64 bytes.
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{fields:117}\n").as_bytes()].concat()
}
