//! Sources and sinks of pixels.
//!
//! Pixels cross this crate's interface as bytes in the machine's byte order, band after band and
//! row after row, however the file stores them. Any number of threads may read or write at once.

mod array;
mod assembly;
mod buffer;
mod chunks;
mod companions;
mod dataset;
mod description;
mod error;
mod format;
mod gdal;
pub mod geo;
mod geometry;
mod input;
mod limits;
mod open;
mod png;
mod raw;
mod sample;
mod sidecars;
mod staged;
mod strided;
mod tags;
mod tiff;
mod vectorized;
mod writer;
mod xml;

pub use array::{Array, Canvas};
pub use assembly::{BandOf, assemble};
pub use buffer::Buffer;
pub use chunks::{Compression, CreationOption, Interleave, Layout, Predictor};
pub use dataset::Dataset;
pub use description::{Description, Unit};
pub use error::{Error, Problem, Result};
pub use format::Format;
pub use gdal::version as gdal_version;
pub use geometry::{Block, Shape, Window};
pub use sample::{ROUNDER, Sample, SampleType};
pub use sidecars::Sidecars;
pub use staged::{Existing, Staged};
pub use strided::Coding;
pub use tags::Tags;
#[doc(hidden)]
pub use vectorized::with_wide_vectors;
pub use writer::{Header, Writer};

/// How a file groups its pixels, which decides what is cheap to read or write together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grain {
    /// Full-width blocks are much cheaper than narrow ones.
    pub whole_rows: bool,
    /// The bands are stored together, so a block should hold them all.
    pub all_bands: bool,
    /// The bytes that each thread needs while it reads or writes.
    pub bytes_per_thread: usize,
    /// Those that it needs besides for each sample of its block.
    pub bytes_per_sample: usize,
}

impl Grain {
    /// The grain of a raster that is made of both.
    pub fn and(self, other: Self) -> Self {
        Self {
            whole_rows: self.whole_rows || other.whole_rows,
            all_bands: self.all_bands || other.all_bands,
            bytes_per_thread: self.bytes_per_thread.max(other.bytes_per_thread),
            bytes_per_sample: self.bytes_per_sample.max(other.bytes_per_sample),
        }
    }
}

/// What a band's values stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Light that the sensor recorded.
    Measurement,
    /// Opacity, which no optics blurred.
    Alpha,
}

/// Something that pixels can be read from.
pub trait Source: Sync {
    /// The raster's size and sample type.
    fn shape(&self) -> Shape;

    /// Fills `pixels` with `block`.
    ///
    /// # Panics
    /// If `block` is not inside the raster, or `pixels` is not its size.
    fn read(&self, block: &Block, pixels: &mut [u8]) -> Result<()>;

    /// The whole raster, if it is already in memory and so needs no reading.
    fn in_memory(&self) -> Option<&[u8]> {
        None
    }

    /// The value that the raster declares as fill.
    fn nodata(&self) -> Option<f64> {
        None
    }

    /// The bits that its integers use, if it says that they are fewer than their type has.
    fn bits(&self) -> Option<u32> {
        None
    }

    /// Whether some samples stand for no measurement, whatever their values.
    fn has_mask(&self) -> bool {
        false
    }

    /// Makes NaN those of `values`, which are `block`, that the mask hides.
    fn hide(&self, _block: &Block, _values: &mut [f32]) -> Result<()> {
        Ok(())
    }

    /// Says that these blocks are about to be read, for a source that fetches many as quickly as one.
    fn foresee(&self, _blocks: &mut dyn Iterator<Item = Block>) {}

    /// What `band` holds.
    fn role(&self, _band: usize) -> Role {
        Role::Measurement
    }

    /// The bands that hold measurements.
    fn measurement_bands(&self) -> Vec<usize> {
        (0..self.shape().bands).filter(|band| self.role(*band) == Role::Measurement).collect()
    }

    /// How the pixels are grouped.
    fn grain(&self) -> Grain {
        Grain::default()
    }

    /// Says that reads will move down the raster, `rows` at a time, and lets the source keep up
    /// to `bytes` so as not to decode anything twice. Returns how much of that it will use.
    fn allow(&self, _bytes: usize, _rows: usize) -> usize {
        0
    }

    /// Reads `block` as `f32`.
    fn read_f32(&self, block: &Block) -> Result<Vec<f32>> {
        let sample = self.shape().sample;
        let mut pixels = vec![0; block.samples() * sample.bytes()];
        self.read(block, &mut pixels)?;
        Ok(with_sample!(sample, T => T::each(&pixels).map(T::to_f32).collect()))
    }
}

/// Something that pixels can be written to: each pixel once, in any order.
pub trait Sink: Sync {
    /// Stores `pixels` as `block`, which must hold all bands if [`Grain::all_bands`] is set.
    fn write(&self, block: &Block, pixels: &[u8]) -> Result<()>;

    /// How the pixels are grouped.
    fn grain(&self) -> Grain;

    /// Lets the sink keep up to `bytes` of pixels that it cannot store until their neighbours come.
    fn allow(&self, bytes: usize);
}
