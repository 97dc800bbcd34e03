//! A raster being written, whatever its format.

use std::path::Path;

use crate::companions::Companions;
use crate::error::At;
use crate::sidecars::{MASK, SHARED_MASK, followed_by};
use crate::tags::Item;
use crate::tiff::{self, Parts};
use crate::{
    Block, Compression, CreationOption, Format, Grain, Interleave, Layout, Problem, Result, Sidecars, Sink,
    Source, Staged, Tags,
};
use crate::{limits, raw};

/// All that a new raster has but its pixels.
#[derive(Clone)]
pub struct Header<'a> {
    /// Its shape, and how it is stored if it is a TIFF.
    pub layout: Layout,
    /// How it is stored if it is ENVI.
    pub interleave: Interleave,
    /// Its axes if it is NPY. By default two for one band, and otherwise three.
    pub rank: Option<usize>,
    /// What describes it.
    pub tags: Tags,
    /// What goes beside it.
    pub sidecars: Sidecars,
    /// One band of bytes, which are 0 where it has no measurement.
    pub mask: Option<&'a dyn Source>,
}

impl Header<'_> {
    /// With no sidecars and no mask.
    pub fn new(layout: Layout, tags: Tags) -> Self {
        Self {
            layout,
            interleave: Interleave::Band,
            rank: None,
            tags,
            sidecars: Sidecars::default(),
            mask: None,
        }
    }

    /// The same, as `options` have it stored in `format`.
    fn with(self, format: Format, path: &Path, options: &[CreationOption]) -> Result<Self, Problem> {
        let mut interleave = path
            .extension()
            .and_then(|ending| Interleave::named(ending.to_str()?))
            .unwrap_or(self.interleave);
        let layout = match format {
            Format::GTiff | Format::Cog if self.layout.shape.bands > limits::MOST_BANDS => {
                return Err(Problem::Unsupported(format!(
                    "a GeoTIFF may have up to {} bands\n  write ENVI or NPY",
                    limits::MOST_BANDS
                )));
            }
            Format::GTiff => self.layout.with(options)?,
            Format::Cog => self.layout.for_cog(options)?,
            Format::Envi | Format::Npy => {
                for option in options {
                    match (format, option) {
                        (Format::Envi, CreationOption::Interleave(chosen)) => interleave = *chosen,
                        (_, CreationOption::Threads) => {}
                        _ => {
                            return Err(Problem::Unsupported(
                                "ENVI takes only --co INTERLEAVE, and NPY no --co".into(),
                            ));
                        }
                    }
                }
                Layout::plain(self.layout.shape)
            }
        };
        if layout.chunk_count() > limits::MOST_CHUNKS && matches!(format, Format::GTiff | Format::Cog) {
            return Err(Problem::Unsupported(format!(
                "it would have over {} strips or tiles\n  raise --co BLOCKYSIZE",
                limits::MOST_CHUNKS
            )));
        }
        if let Some((bits, fill)) = layout.bits.zip(self.tags.nodata()?)
            && fill >= 2f64.powi(bits as i32)
        {
            return Err(Problem::Unsupported(format!(
                "its fill value, {fill}, does not fit {bits} bits\n  correct --co NBITS or --nodata"
            )));
        }
        Ok(Self { layout, interleave, ..self })
    }
}

/// A raster being written. It and its sidecars get their names only from [`Writer::commit`].
pub struct Writer {
    file: File,
    companions: Companions,
}

enum File {
    Tiff(Box<tiff::Writer>),
    Raw(raw::Writer),
}

impl Writer {
    /// Starts a raster in `staged`, stored as `header` says except where `options` differ.
    pub fn new(staged: Staged, format: Format, options: &[CreationOption], header: Header) -> Result<Self> {
        let path = &staged.path().to_owned();
        let Header { layout, interleave, rank, tags, sidecars, mask } =
            header.with(format, path, options).at(path)?;
        let (shape, mut wanted) = (layout.shape, sidecars.copies(path, format));
        if format == Format::Envi {
            wanted.push((
                path.with_extension("hdr"),
                raw::envi_header(shape, interleave, &tags, &sidecars).at(path)?.into(),
            ));
        }
        let mut companions = Companions::stage(&staged, format, &wanted)?;
        if let (Format::Envi | Format::Npy, Some(mask)) = (format, mask) {
            companions.files.push(mask_beside(&staged, mask, shape.bands)?);
        }
        let file = match format {
            Format::GTiff | Format::Cog => {
                let parts = Parts { mask, is_cog: format == Format::Cog, nodata: tags.nodata().at(path)? };
                File::Tiff(tiff::Writer::new(staged, layout, tags, parts)?.into())
            }
            Format::Envi => File::Raw(raw::Writer::new(staged, shape, interleave, &[])?),
            Format::Npy => {
                File::Raw(raw::Writer::new(staged, shape, Interleave::Band, &raw::npy_header(shape, rank))?)
            }
        };
        Ok(Self { file, companions })
    }

    fn sink(&self) -> &dyn Sink {
        match &self.file {
            File::Tiff(writer) => &**writer,
            File::Raw(writer) => writer,
        }
    }

    /// Completes the files and gives them their names.
    ///
    /// # Panics
    /// If some of a TIFF's pixels were never written.
    pub fn commit(self) -> Result<()> {
        self.companions.commit(match self.file {
            File::Tiff(writer) => writer.finish()?,
            File::Raw(writer) => writer.finish(),
        })
    }
}

/// GDAL's mask file, for a `raster` of so many `bands` whose format has no room for one.
fn mask_beside(raster: &Staged, mask: &dyn Source, bands: usize) -> Result<Staged> {
    let (layout, mut tags) =
        (Layout { compression: Compression::Deflate, ..Layout::plain(mask.shape()) }, Tags::default());
    tags.add_items(
        (1..=bands)
            .map(|band| Item::new(&format!("INTERNAL_MASK_FLAGS_{band}"), None, SHARED_MASK.to_string())),
        &[],
    );
    let staged = Staged::new(&followed_by(raster.path(), MASK), raster.existing())?;
    let writer = tiff::Writer::new(staged, layout, tags, Parts::default())?;
    for block in (0..layout.chunk_count()).map(|index| layout.covered(index)) {
        let shown: Vec<_> =
            mask.read_f32(&block)?.into_iter().map(|value| if value == 0.0 { 0 } else { u8::MAX }).collect();
        writer.write(&block, &shown)?;
    }
    writer.finish()
}

impl Sink for Writer {
    fn write(&self, block: &Block, pixels: &[u8]) -> Result<()> {
        self.sink().write(block, pixels)
    }

    fn grain(&self) -> Grain {
        self.sink().grain()
    }

    fn allow(&self, bytes: usize) {
        self.sink().allow(bytes);
    }
}
