//! A raster being surveyed, and reading it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Mutex;

use acutance_compute::{Engine, Levels};
use acutance_raster::{Block, SampleType, Shape, Source, Window};

use crate::error::report;
use crate::floats::Floats;
use crate::{Chip, Fill, Nodata, Progress, Result};

/// A raster being surveyed, with its fill value settled.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub(crate) source: &'a dyn Source,
    pub(crate) fill: Fill,
    pub(crate) threads: usize,
    pub(crate) memory: usize,
    pub(crate) progress: Progress<'a>,
}

impl<'a> Scene<'a> {
    /// Gets ready to survey `source`, with the threads and memory that `engine` may use.
    /// `progress` hears from a search of the whole scene, and can stop it.
    pub fn new(
        engine: &Engine,
        source: &'a dyn Source,
        nodata: Nodata,
        progress: Progress<'a>,
    ) -> Result<Self> {
        let threads = engine.admit(source)?;
        Ok(Self { source, fill: nodata.survey(source)?, threads, memory: engine.settings().memory, progress })
    }

    /// The raster's size and sample type.
    pub fn shape(&self) -> Shape {
        self.source.shape()
    }

    /// The raster's fill value.
    pub fn fill(&self) -> Fill {
        self.fill
    }

    pub(crate) fn levels(&self) -> Levels {
        Levels::new(self.shape().sample, self.fill.value(), None)
    }

    /// Says that these `windows` of these bands are about to be read.
    pub(crate) fn foresee(&self, windows: impl IntoIterator<Item = Window>, bands: Range<usize>) {
        self.source.foresee(&mut windows.into_iter().map(|window| Block { window, bands: bands.clone() }));
    }

    /// Fails if the job has been told to stop.
    pub(crate) fn check_interruption(&self) -> Result<()> {
        self.report(0.0)
    }

    /// Says what part of the job is done, and fails if it has been told to stop.
    pub(crate) fn report(&self, done: f64) -> Result<()> {
        report(self.progress, done)
    }

    /// Reads `window` of `band`, counted from 0.
    pub fn chip(&self, band: usize, window: Window) -> Result<Chip> {
        Ok(self.chips(&Block { window, bands: band..band + 1 })?.remove(0))
    }

    /// Reads `window` of every band, to be looked at part by part.
    pub(crate) fn excerpt(&self, window: Window, rooms: &'a Rooms) -> Result<Excerpt<'a>> {
        self.read(Block { window, bands: 0..self.shape().bands }, rooms)
    }

    pub(crate) fn chips(&self, block: &Block) -> Result<Vec<Chip>> {
        let rooms = Rooms::default();
        let excerpt = self.read(block.clone(), &rooms)?;
        Ok(block.bands.clone().map(|band| excerpt.chip(band, block.window)).collect())
    }

    fn read(&self, block: Block, rooms: &'a Rooms) -> Result<Excerpt<'a>> {
        let floats = Floats { source: self.source, levels: self.levels() };
        let (source, levels): (&dyn Source, _) = match self.source.has_mask() {
            true => (&floats, Levels::new(SampleType::F32, None, None)),
            false => (self.source, floats.levels),
        };
        let sample = source.shape().sample;
        let (block, pixels) = match self.source.in_memory().filter(|_| !self.source.has_mask()) {
            Some(whole) => (self.shape().block(), whole.into()),
            None => {
                let len = block.samples() * sample.bytes();
                let mut pixels = rooms.0.lock().unwrap().pop().unwrap_or_else(|| vec![0; len]);
                pixels.resize(len, 0);
                source.read(&block, &mut pixels)?;
                (block, pixels.into())
            }
        };
        Ok(Excerpt { source: self.source, sample, levels, block, pixels, rooms })
    }
}

/// The memory of excerpts that are done with, since fresh pages take longer to get than to fill.
#[derive(Default)]
pub(crate) struct Rooms(Mutex<Vec<Vec<u8>>>);

/// A block of a scene, as it is stored, or as `f32` if it has a mask.
pub(crate) struct Excerpt<'a> {
    source: &'a dyn Source,
    sample: SampleType,
    levels: Levels,
    block: Block,
    pixels: Cow<'a, [u8]>,
    rooms: &'a Rooms,
}

impl Drop for Excerpt<'_> {
    fn drop(&mut self) {
        if let Cow::Owned(room) = std::mem::take(&mut self.pixels) {
            self.rooms.0.lock().unwrap().push(room);
        }
    }
}

impl Excerpt<'_> {
    /// `window` of every band but an alpha band.
    pub(crate) fn measurements(&self, window: Window) -> Vec<Chip> {
        self.source.measurement_bands().into_iter().map(|band| self.chip(band, window)).collect()
    }

    fn chip(&self, band: usize, window: Window) -> Chip {
        let (size, mut values) = (self.sample.bytes(), vec![0.0; window.area()]);
        for (row, values) in window.rows().zip(values.chunks_mut(window.width.max(1))) {
            let samples = &self.pixels[self.block.index(band, window.col, row) * size..];
            self.levels.unpack(&samples[..window.width * size], values);
        }
        Chip { window, sample: self.source.shape().sample, values }
    }
}
