//! A raster that is open for reading, whatever its format.

use std::path::{Path, PathBuf};

use crate::error::At;
use crate::geo::Georeference;
use crate::open::{Holding, Opened, open};
use crate::{
    Block, Grain, Header, Layout, Problem, Result, Role, SampleType, Shape, Sidecars, Source, Tags, limits,
};

/// An open raster. TIFF, ENVI, NPY and PNG are read here, and anything else by the user's GDAL.
pub struct Dataset {
    path: PathBuf,
    opened: Opened,
    sidecars: Sidecars,
    nodata: Option<f64>,
    alpha: Option<usize>,
}

impl Dataset {
    /// Opens an image.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_as(path, Holding::Image).at(path)
    }

    /// Opens a file whose bands, or whose pages if it is a TIFF, are a series of frames.
    pub fn open_frames(path: &Path) -> Result<Self> {
        Self::open_as(path, Holding::Frames).at(path)
    }

    /// The same for a series of samples, where an NPY file of two axes is `(sample, x)`.
    pub fn open_interferograms(path: &Path) -> Result<Self> {
        Self::open_as(path, Holding::Interferograms).at(path)
    }

    fn open_as(path: &Path, holding: Holding) -> Result<Self, Problem> {
        let mut sidecars = Sidecars::of(path)?;
        let opened = open(path, &mut sidecars, holding)?;
        let shape = opened.pixels.shape();
        limits::check(
            shape,
            if holding == Holding::Image { limits::MOST_BANDS } else { limits::LONGEST_SIDE },
        )?;
        let one_band = Shape { bands: 1, sample: SampleType::U8, ..shape };
        if opened.mask.as_ref().is_some_and(|mask| mask.shape() != one_band) {
            return Err(Problem::Unsupported("its mask is not one band of bytes, of its own size".into()));
        }
        let alpha = opened.tags.alpha(shape.bands);
        Ok(Self { path: path.into(), nodata: sidecars.nodata(&opened.tags)?, opened, sidecars, alpha })
    }

    /// The file, as the caller named it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// That, and the other files that it is made of.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        [&self.path].into_iter().chain(&self.opened.files).map(PathBuf::as_path)
    }

    /// How a TIFF stores its pixels, or how one that is like this file would.
    pub fn layout(&self) -> &Layout {
        &self.opened.layout
    }

    /// What describes the raster and stays true when its pixels change.
    pub fn tags(&self) -> &Tags {
        &self.opened.tags
    }

    /// The files beside it that do the same.
    pub fn sidecars(&self) -> &Sidecars {
        &self.sidecars
    }

    /// Where the raster lies, as its tags and sidecars say.
    pub fn georeference(&self) -> Result<Georeference> {
        self.sidecars.amend(self.tags().georeference()).at(&self.path)
    }

    /// The header of a raster of `shape` that is stored like this one, and says nothing of itself.
    pub fn stored_like(&self, shape: Shape) -> Header<'static> {
        let Opened { layout, interleave, rank, .. } = self.opened;
        Header { interleave, rank, ..Header::new(layout.reshaped(shape), Tags::default()) }
    }

    /// The header of a raster that is like this one in all but its pixels, which are `sample`s.
    pub fn header(&self, sample: SampleType) -> Result<Header<'_>> {
        let (mut tags, tagged) = (self.tags().clone(), self.tags().georeference().transform);
        // A world file goes by its raster's ending, so it may not carry over.
        if let (None, Some(transform)) = (tagged, self.sidecars.transform(tagged).at(&self.path)?) {
            tags.set_transform(transform);
        }
        tags.set_nodata(self.nodata);
        let (sidecars, mask) = (self.sidecars.clone(), self.opened.mask.as_deref().map(|mask| mask as _));
        Ok(Header { tags, sidecars, mask, ..self.stored_like(Shape { sample, ..self.shape() }) })
    }

    /// Whether it has a mask that is no alpha band.
    pub fn has_mask_band(&self) -> bool {
        self.opened.mask.is_some()
    }

    /// Makes NaN those of `values`, which are `block`, that its mask hides, or where band `alpha` is 0.
    pub fn hide_by(&self, alpha: Option<usize>, block: &Block, values: &mut [f32]) -> Result<()> {
        let one = |band: usize| Block { window: block.window, bands: band..band + 1 };
        let mask = self.opened.mask.as_ref().map(|mask| mask.read_f32(&one(0)));
        for opacity in mask.into_iter().chain(alpha.map(|band| self.read_f32(&one(band)))) {
            let opacity = opacity?;
            let planes = block.bands.clone().zip(values.chunks_mut(opacity.len()));
            for (_, plane) in planes.filter(|(band, _)| Some(*band) != alpha) {
                plane
                    .iter_mut()
                    .zip(&opacity)
                    .for_each(|(value, opacity)| *value = if *opacity == 0.0 { f32::NAN } else { *value });
            }
        }
        Ok(())
    }
}

impl Source for Dataset {
    fn shape(&self) -> Shape {
        self.opened.pixels.shape()
    }

    fn read(&self, block: &Block, pixels: &mut [u8]) -> Result<()> {
        assert!(self.shape().block().covers(block));
        assert_eq!(pixels.len(), block.samples() * self.shape().sample.bytes());
        self.opened.pixels.read(block, pixels)
    }

    fn nodata(&self) -> Option<f64> {
        self.nodata
    }

    fn bits(&self) -> Option<u32> {
        self.opened.bits
    }

    fn has_mask(&self) -> bool {
        // As in GDAL, a fill value comes before an alpha band.
        self.has_mask_band() || (self.alpha.is_some() && self.nodata.is_none())
    }

    fn hide(&self, block: &Block, values: &mut [f32]) -> Result<()> {
        self.hide_by(self.alpha.filter(|_| self.has_mask()), block, values)
    }

    fn role(&self, band: usize) -> Role {
        if self.alpha.is_none() { Role::Measurement } else { self.tags().role(band, self.shape().bands) }
    }

    fn grain(&self) -> Grain {
        let grain =
            self.opened.mask.iter().fold(self.opened.pixels.grain(), |grain, mask| grain.and(mask.grain()));
        // A plane of opacities, as they are stored and as `f32`.
        let opacity = if self.has_mask() { self.shape().sample.bytes() + size_of::<f32>() } else { 0 };
        Grain { bytes_per_sample: grain.bytes_per_sample + opacity, ..grain }
    }

    fn allow(&self, bytes: usize, rows: usize) -> usize {
        let for_mask = self.opened.mask.as_ref().map_or(0, |mask| mask.allow(bytes / 3, rows));
        for_mask + self.opened.pixels.allow(bytes - for_mask, rows)
    }
}
