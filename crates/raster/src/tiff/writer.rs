use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use positioned_io::{RandomAccessFile, ReadAt, WriteAt};

use super::encode_directory::{Listing, encode};
use super::parse_directory::{MASK, OVERVIEW};
use super::{cog, overviews};
use crate::chunks::runs::Strips;
use crate::chunks::{Jpeg, Pending, codec};
use crate::error::At;
use crate::{
    Block, Compression, Grain, Layout, Predictor, Problem, Result, SampleType, Shape, Sink, Source, Staged,
    Tags,
};

/// What a file holds besides its pixels.
#[derive(Clone, Copy, Default)]
pub(crate) struct Parts<'a> {
    /// A band of bytes, which are 0 where there is no measurement.
    pub(crate) mask: Option<&'a dyn Source>,
    /// Whether it has overviews, and is laid out as a COG.
    pub(crate) is_cog: bool,
    /// What the overviews leave out.
    pub(crate) nodata: Option<f64>,
}

/// A TIFF file being written. Its directories come first, but are written last, into room that was left for them.
pub(crate) struct Writer {
    staged: Staged,
    /// Takes chunks as they are finished. A COG's must be in order, so for it this is a scratch file.
    file: RandomAccessFile,
    end: AtomicU64,
    /// The full size, and then each overview.
    levels: Vec<Image>,
    /// The mask of each, or of none.
    masks: Vec<Image>,
    is_cog: bool,
    nodata: Option<f64>,
    alpha: Option<usize>,
    missing_samples: AtomicUsize,
}

struct Image {
    layout: Layout,
    tags: Tags,
    pending: Pending,
    /// The offset and length of each chunk. If the full size is not compressed, its own are known from the start.
    chunks: Mutex<Vec<(u64, u64)>>,
}

impl Image {
    fn new(layout: Layout, tags: Tags) -> Self {
        Self {
            layout,
            tags,
            pending: Pending::new(layout),
            chunks: vec![(0, 0); layout.chunk_count()].into(),
        }
    }

    fn mask(&self, kind: usize) -> Self {
        let (shape, bits) = (Shape { bands: 1, sample: SampleType::U8, ..self.layout.shape }, Some(1));
        let (compression, predictor) = (Compression::Deflate, Predictor::None);
        Self::new(
            Layout { shape, bits, compression, predictor, planar: false, level: 1, ..self.layout },
            Tags::of_mask(kind),
        )
    }

    fn listing(&self) -> Listing<'_> {
        Listing { layout: &self.layout, tags: &self.tags, chunks: self.chunks.lock().unwrap().clone() }
    }
}

impl Writer {
    /// Starts a raster in `staged`, and writes its mask.
    pub(crate) fn new(staged: Staged, layout: Layout, tags: Tags, parts: Parts) -> Result<Self> {
        let (Parts { mask, is_cog, nodata }, shape) = (parts, layout.shape);
        let alpha = tags.alpha(shape.bands);
        let overviews = overviews::layouts(layout).filter(|_| is_cog);
        let mut levels: Vec<_> =
            overviews.map(|layout| Image::new(layout, tags.of_overview(OVERVIEW))).collect();
        levels.insert(0, Image::new(layout, tags));
        let kind = |level: usize| if level == 0 { MASK } else { MASK | OVERVIEW };
        let masks =
            (0..).zip(&levels).filter(|_| mask.is_some()).map(|(level, image)| image.mask(kind(level)));
        let file = if is_cog { staged.scratch() } else { staged.file().try_clone() };
        let writer = Self {
            file: file.and_then(RandomAccessFile::try_new).at(staged.path())?,
            staged,
            end: AtomicU64::new(0),
            masks: masks.collect(),
            levels,
            is_cog,
            nodata,
            alpha,
            missing_samples: shape.block().samples().into(),
        };
        if !is_cog {
            writer.leave_room().at(writer.staged.path())?;
        }
        mask.map_or(Ok(()), |mask| writer.write_mask(mask))?;
        Ok(writer)
    }

    fn layout(&self) -> &Layout {
        &self.levels[0].layout
    }

    /// Whether each chunk of the full size has a place before it is made.
    fn is_placed(&self) -> bool {
        self.layout().compression == Compression::None && !self.is_cog
    }

    /// The images of a file that is no COG.
    fn listings(&self) -> Vec<Listing<'_>> {
        self.levels.iter().chain(&self.masks).map(Image::listing).collect()
    }

    fn leave_room(&self) -> Result<(), Problem> {
        let layout = self.layout();
        let mut end = encode(&self.listings(), "", layout.bigtiff != Some(false)).len() as u64;
        if self.is_placed() {
            for (index, chunk) in self.levels[0].chunks.lock().unwrap().iter_mut().enumerate() {
                *chunk = (end, (layout.stored(index).window.height * layout.stored_row_bytes()) as u64);
                end += chunk.1;
            }
            needs_bigtiff(layout, end)?;
            self.staged.reserve(end)?;
        }
        self.end.store(end, Relaxed);
        Ok(())
    }

    fn write_mask(&self, mask: &dyn Source) -> Result<()> {
        let (layout, mut pixels) = (self.masks[0].layout, Vec::new());
        (0..layout.chunk_count()).try_for_each(|index| {
            let block = layout.covered(index);
            pixels.resize(block.samples(), 0);
            mask.read(&block, &mut pixels)?;
            self.add(true, 0, &block, &pixels).at(self.staged.path())
        })
    }

    /// Stores each chunk that `block` completes at a `level` of the pixels or the mask, and hands it on to the next.
    fn add(&self, is_mask: bool, level: usize, block: &Block, pixels: &[u8]) -> Result<(), Problem> {
        let images = if is_mask { &self.masks } else { &self.levels };
        let Image { layout, pending, chunks, .. } = &images[level];
        let finish = |index: usize, samples: &mut [u8]| {
            if level + 1 < images.len() {
                let (block, pixels) = if is_mask {
                    overviews::halve(layout, index, samples, (Some(0.0), None, None))
                } else {
                    let mask = self.masks.get(level).map(|mask| self.read_back(mask, index)).transpose()?;
                    overviews::halve(layout, index, samples, (self.nodata, self.alpha, mask))
                };
                self.add(is_mask, level + 1, &block, &pixels)?;
            }
            let packed = codec::encode(layout, samples)?;
            let length = packed.len() as u64;
            if is_mask || !self.is_placed() {
                let offset = self.end.fetch_add(length, Relaxed);
                needs_bigtiff(layout, offset + length)?;
                chunks.lock().unwrap()[index] = (offset, length);
            }
            let offset = chunks.lock().unwrap()[index].0;
            Ok((&self.file).write_all_at(offset, &packed)?)
        };
        let add = |index| pending.add(index, block, pixels, &self.staged, |samples| finish(index, samples));
        layout.chunks_in(block).try_for_each(add)
    }

    fn read_back(&self, Image { layout, chunks, .. }: &Image, index: usize) -> Result<Vec<u8>, Problem> {
        let (offset, length) = chunks.lock().unwrap()[index];
        let (mut packed, mut samples) = (vec![0; length as usize], Vec::new());
        self.file.read_exact_at(offset, &mut packed)?;
        codec::decode((layout, &Jpeg::default()), &packed, layout.chunk_height, &mut samples)
            .map_err(Problem::Corrupt)?;
        Ok(samples)
    }

    /// Completes the file, which has yet to be given its name.
    ///
    /// # Panics
    /// If some pixels were never written.
    pub(crate) fn finish(self) -> Result<Staged> {
        assert_eq!(self.missing_samples.load(Relaxed), 0, "every pixel must be written");
        let finished = if self.is_cog {
            let [levels, masks] =
                [&self.levels, &self.masks].map(|images| images.iter().map(Image::listing).collect());
            cog::arrange(levels, masks, &self.file, &self.staged)
        } else {
            needs_bigtiff(self.layout(), self.end.load(Relaxed))
                .and_then(|bigtiff| Ok((&self.file).write_all_at(0, &encode(&self.listings(), "", bigtiff))?))
        };
        finished.at(self.staged.path())?;
        Ok(self.staged)
    }
}

impl Sink for Writer {
    fn write(&self, block: &Block, pixels: &[u8]) -> Result<()> {
        let Image { layout, chunks, .. } = &self.levels[0];
        assert!(layout.shape.block().covers(block) && block.bands.len() >= layout.bands_per_chunk());
        assert_eq!(pixels.len(), block.samples() * layout.shape.sample.bytes());
        if layout.is_raw_strips() {
            let start = |index: usize| chunks.lock().unwrap()[index].0;
            Strips { layout, file: &self.file, start }.write(block, pixels).at(self.staged.path())?;
        } else {
            self.add(false, 0, block, pixels).at(self.staged.path())?;
        }
        self.missing_samples.fetch_sub(block.samples(), Relaxed);
        Ok(())
    }

    fn grain(&self) -> Grain {
        let grain = self.layout().grain();
        // Finishing a tile may finish one at each level, while the others are held.
        Grain {
            bytes_per_thread: grain.bytes_per_thread
                + 2 * (self.levels.len() - 1) * self.layout().chunk_bytes(),
            ..grain
        }
    }

    fn allow(&self, bytes: usize) {
        // A row of tiles is half as long at each level as at the last.
        let halved = usize::from(self.levels.len() > 1);
        (halved..).zip(&self.levels).for_each(|(level, image)| image.pending.allow(bytes >> level));
    }
}

pub(super) fn needs_bigtiff(layout: &Layout, length: u64) -> Result<bool, Problem> {
    match (layout.bigtiff, length > u32::MAX.into()) {
        (Some(false), true) => {
            Err(Problem::Unsupported("would pass TIFF's limit of 4 GiB\n  leave out --co BIGTIFF=NO".into()))
        }
        (chosen, too_long) => Ok(chosen.unwrap_or(too_long)),
    }
}
