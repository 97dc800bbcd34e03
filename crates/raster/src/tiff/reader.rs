use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use positioned_io::ReadAt;

use super::pages::Pages;
use super::parse_directory::{Directory, parse};
use crate::chunks::runs::Strips;
use crate::chunks::{Cache, Spool, codec};
use crate::error::At;
use crate::input::{Input, input};
use crate::open::Opened;
use crate::{Block, Grain, Problem, Result, Shape, Sidecars, Source, with_sample};

/// Opens a file's only image, or if it `is_series`, its pages as bands. Every chunk is checked to be there.
pub(crate) fn open(path: &Path, sidecars: &Sidecars, is_series: bool) -> Result<Opened, Problem> {
    let file = File::open(path)?;
    let (mut tags, images, mask) = parse(&file, is_series)?;
    let (file, layout) = (Arc::new(input(file)?), images[0].layout);
    let fill = sidecars.nodata(&tags)?.unwrap_or(0.0);
    if images[0].jpeg.is_ycbcr {
        tags.set_rgb();
    }
    let mut images: Vec<_> = images.into_iter().map(|image| Reader::new(path, &file, image, fill)).collect();
    let pixels: Box<dyn Source + Send> =
        if images.len() == 1 { Box::new(images.remove(0)) } else { Box::new(Pages::new(images)?) };
    let mask = mask.map(|mask| Box::new(Reader::new(path, &file, mask, 0.0)) as _);
    Ok(Opened { mask, bits: layout.bits, ..Opened::new(pixels, layout, tags) })
}

/// An image of an open TIFF file.
pub(super) struct Reader {
    path: PathBuf,
    file: Arc<Input>,
    directory: Directory,
    /// The sample that a sparse chunk is made of.
    fill: Vec<u8>,
    way: Way,
}

enum Way {
    Runs,
    Chunks(Cache),
    Spool(Spool),
}

impl Way {
    fn of(Directory { layout, chunks, .. }: &Directory) -> Self {
        if layout.is_raw_strips() && chunks.iter().all(|(_, length)| *length > 0) {
            Self::Runs
        } else {
            Spool::of(*layout).map_or_else(|| Self::Chunks(Cache::new(*layout)), Self::Spool)
        }
    }
}

impl Reader {
    fn new(path: &Path, file: &Arc<Input>, directory: Directory, fill: f64) -> Self {
        let (layout, way) = (directory.layout, Way::of(&directory));
        let fill = with_sample!(layout.shape.sample, T => (fill as T).to_ne_bytes().to_vec());
        Self { path: path.to_owned(), file: Arc::clone(file), directory, fill, way }
    }

    /// Reads it as one of a series, which may be too long for each page to keep what it has decoded.
    pub(super) fn read_page(&self, block: &Block, pixels: &mut [u8]) -> Result<()> {
        match &self.way {
            Way::Chunks(cache) => self.read(block, pixels).inspect(|()| cache.clear()),
            // Only a page that is read in parts needs its spool again.
            Way::Spool(_) if block.window == self.shape().window() => {
                self.read_by(&Way::of(&self.directory), block, pixels)
            }
            _ => self.read(block, pixels),
        }
    }

    fn read_by(&self, way: &Way, block: &Block, pixels: &mut [u8]) -> Result<()> {
        let (Directory { layout, chunks, .. }, file) = (&self.directory, &*self.file);
        match way {
            Way::Runs => Strips { layout, file, start: |index: usize| chunks[index].0 }
                .read(block, pixels)
                .at(&self.path),
            Way::Chunks(cache) => {
                cache.read(block, pixels, |index, samples| self.decode(index, samples)).at(&self.path)
            }
            Way::Spool(spool) => spool.read((file, chunks, &self.fill), block, pixels).at(&self.path),
        }
    }

    fn decode(&self, index: usize, samples: &mut Vec<u8>) -> Result<(), Problem> {
        let Directory { layout, chunks, jpeg } = &self.directory;
        let ((offset, length), covered) = (chunks[index], layout.covered(index).window);
        if length == 0 {
            samples.extend(self.fill.repeat(layout.chunk_bytes() / self.fill.len()));
            return Ok(());
        }
        // No codec quadruples its input, so whatever lies beyond that is not this chunk's.
        let mut packed = vec![0; (length as usize).min(4 * layout.chunk_bytes() + (64 << 10))];
        self.file.read_exact_at(offset, &mut packed)?;
        codec::decode((layout, jpeg), &packed, covered.height, samples).map_err(|cause| {
            Problem::Corrupt(format!("the chunk at column {}, row {}: {cause}", covered.col, covered.row))
        })
    }
}

impl Source for Reader {
    fn shape(&self) -> Shape {
        self.directory.layout.shape
    }

    fn read(&self, block: &Block, pixels: &mut [u8]) -> Result<()> {
        self.read_by(&self.way, block, pixels)
    }

    fn grain(&self) -> Grain {
        if let Way::Spool(spool) = &self.way { spool.grain() } else { self.directory.layout.grain() }
    }

    fn allow(&self, bytes: usize, rows: usize) -> usize {
        if let Way::Chunks(cache) = &self.way { cache.allow(bytes, rows) } else { 0 }
    }
}
