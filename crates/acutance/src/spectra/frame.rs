//! One exposure of a camera, or the mean of several.

use std::path::PathBuf;

use acutance_raster::{Block, Dataset, Sample, SampleType, Source, Window};

use crate::error::require;
use crate::{Chip, Error, Result};

/// The most pixels in a frame, which the kernels count in 32 bits.
const MOST_PIXELS: usize = 1 << 30;

/// A frame in memory.
#[derive(Clone, Debug)]
pub struct Frame(pub(super) Chip);

impl Frame {
    /// From `samples`, in rows of `width`.
    pub fn new<T: Sample>(samples: &[T], width: usize) -> Result<Self> {
        require!(
            width > 0 && !samples.is_empty() && samples.len().is_multiple_of(width),
            "{} samples are not rows of {width}",
            samples.len()
        );
        require!(samples.len() <= MOST_PIXELS, "a frame may have up to {MOST_PIXELS} pixels");
        let window = Window { col: 0, row: 0, width, height: samples.len() / width };
        Ok(Self(Chip {
            window,
            values: samples.iter().map(|sample| sample.to_f32()).collect(),
            sample: SampleType::F32,
        }))
    }

    /// The mean of every frame in `paths`.
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let mut mean = Mean::default();
        for path in paths {
            mean.add(&Dataset::open_frames(path)?).map_err(|error| error.in_file(path))?;
        }
        mean.frame()
    }

    /// The mean of the bands of `source`.
    pub fn mean_of(source: &dyn Source) -> Result<Self> {
        let mut mean = Mean::default();
        mean.add(source)?;
        mean.frame()
    }

    /// The part of its pixels that are at the top of a bit depth, if its brightest is.
    pub(super) fn saturated(&self) -> f64 {
        let brightest = self.0.values.iter().copied().fold(f32::MIN, f32::max);
        let count = if is_ceiling(brightest) {
            self.0.values.iter().filter(|value| **value == brightest).count()
        } else {
            0
        };
        count as f64 / self.0.values.len() as f64
    }

    /// Its width and height.
    pub fn size(&self) -> [usize; 2] {
        [self.0.window.width, self.0.window.height]
    }
}

#[derive(Default)]
struct Mean {
    so_far: Option<Frame>,
    count: f32,
}

impl Mean {
    fn add(&mut self, source: &dyn Source) -> Result<()> {
        refuse_mask(source)?;
        let window = source.shape().window();
        require!(window.area() <= MOST_PIXELS, "a frame may have up to {MOST_PIXELS} pixels");
        for band in 0..source.shape().bands {
            let values = source.read_f32(&Block { window, bands: band..band + 1 })?;
            self.count += 1.0;
            match &mut self.so_far {
                None => self.so_far = Some(Frame(Chip { window, values, sample: SampleType::F32 })),
                Some(mean) => {
                    same_size([window.width, window.height], mean.size(), "the one before")?;
                    mean.0
                        .values
                        .iter_mut()
                        .zip(values)
                        .for_each(|(mean, value)| *mean += (value - *mean) / self.count);
                }
            }
        }
        Ok(())
    }

    fn frame(self) -> Result<Frame> {
        self.so_far.ok_or_else(|| Error::Invalid("no frame was given".into()))
    }
}

/// Fails if `frames` have a mask, whose hidden values would be taken for measurements.
pub(super) fn refuse_mask(frames: &dyn Source) -> Result<()> {
    require!(
        !frames.has_mask(),
        "a frame cannot have a mask\n  give it with none: calibrating finds the dead pixels"
    );
    Ok(())
}

/// Fails unless a frame of `size` has that of `other`, which is `expected`.
pub(super) fn same_size(size: [usize; 2], expected: [usize; 2], other: &str) -> Result<()> {
    let ([width, height], [wanted_width, wanted_height]) = (size, expected);
    require!(
        size == expected,
        "the frame is {width} × {height}, and {other} is {wanted_width} × {wanted_height}\n  is it from the same camera, and not cropped or binned?"
    );
    Ok(())
}

/// Whether `level` is the highest of 8 to 16 bits, as they are or moved to the top of 16.
pub(super) fn is_ceiling(level: f32) -> bool {
    (8..=16).any(|bits| {
        [(1 << bits) - 1, (1 << 16) - (1 << (16 - bits))].map(|top: i32| top as f32).contains(&level)
    })
}
