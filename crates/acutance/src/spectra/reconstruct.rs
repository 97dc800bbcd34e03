//! From a camera's frame to a cube.

use std::sync::Mutex;

use acutance_compute::Work;
use acutance_compute::gpu::OnGpu;
use acutance_compute::projection::Projector;
use acutance_raster::{Block, Description, Sample, SampleType, Shape, Source, Unit, with_sample};
use serde::Serialize;

use super::folded::Folded;
use super::frame::{is_ceiling, refuse_mask, same_size};
use super::{Calibration, Frame, Options, Wavelengths};
use crate::error::{report, require};
use crate::{Engine, Progress, Result, parallel};

/// A white reference says nothing where it has less than this part of its brightest.
const FAINTEST: f32 = 1e-3;

/// How to make cubes of a camera's frames.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct Reconstruct {
    /// In nm, with both ends included. By default the usable range, in steps of about half the narrowest line.
    #[arg(long, value_name = "FIRST:LAST:STEP")]
    pub wavelengths: Option<Wavelengths>,
    /// A frame of a white target under the scene's light. Cubes are divided by its cube, which gives reflectance.
    #[arg(skip)]
    pub white_reference: Option<Frame>,
    /// The level from which a pixel is saturated. By default the frame's brightest, if that is the top of a bit depth.
    #[arg(long, value_name = "LEVEL")]
    pub saturation: Option<f64>,
    #[allow(missing_docs)]
    #[command(flatten)]
    pub options: Options,
}

/// How much of a frame was saturated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Flaws {
    /// The frame's live pixels that are saturated.
    pub saturated_samples: usize,
    /// The cube's pixels that take something from one.
    pub saturated_pixels: usize,
}

/// Makes a cube of each frame that it is given. Its tables stay on their device, and any number of threads may share it.
pub struct Reconstructor<'a> {
    calibration: &'a Calibration,
    projector: Projector<'a>,
    threads: usize,
    about: Description,
    /// The points that dead pixels leave with no sample in some sub-image.
    blind: Vec<usize>,
    saturation: Option<f64>,
    options: Options,
}

impl Reconstruct {
    /// The wavelengths of the cubes of this camera.
    pub fn wavelengths(&self, calibration: &Calibration) -> Result<Vec<f64>> {
        if let Some(Wavelengths(chosen)) = &self.wavelengths {
            return Ok(chosen.clone());
        }
        let [first, last] = calibration.lit;
        let step = (calibration.resolution(self.options, &[first])?[0] / 2.0).floor().max(1.0);
        let start = ((first / step).ceil() * step).min(last);
        Ok(Wavelengths::new(start, last, step)?.0)
    }

    /// Makes the tables for frames of the camera that `calibration` describes.
    pub fn prepare<'a>(&self, engine: &'a Engine, calibration: &'a Calibration) -> Result<Reconstructor<'a>> {
        require!(self.saturation.is_none_or(|level| level > 0.0), "--saturation is a level above 0");
        let centres = self.wavelengths(calibration)?;
        let (projection, blind) = Folded::new(calibration, self.options, &centres)?.projection(engine)?;
        let note = match (&self.white_reference, calibration.is_corrected()) {
            (Some(_), _) => "Reflectance, against a white reference",
            (None, true) => "Per nanometre, in the lamp's units, with the instrument's response removed",
            (None, false) => "Per nanometre, relative to the flat; uncorrected for the instrument's response",
        };
        let widths = calibration
            .resolution(self.options, &centres)?
            .iter()
            .map(|width| (100.0 * width).round() / 100.0)
            .collect();
        let about = Description {
            note: note.into(),
            unit: Unit::Nanometres,
            centres,
            widths,
            nodata: Some(f64::NAN),
        };
        let mut reconstructor = Reconstructor {
            calibration,
            projector: Projector::new(engine, projection)?,
            threads: engine.settings().threads.get(),
            about,
            blind,
            saturation: self.saturation,
            options: self.options,
        };
        if let Some(white) = &self.white_reference {
            same_size(white.size(), calibration.frame(), "the calibration's")?;
            let mut cube = vec![0.0; reconstructor.shape().block().samples()];
            reconstructor.frame(&white.0.values, &mut cube)?;
            let faintest = FAINTEST * cube.iter().copied().fold(0.0, f32::max);
            cube.iter_mut()
                .for_each(|value| *value = if *value > faintest { 1.0 / *value } else { f32::NAN });
            require!(
                2 * cube.iter().filter(|value| value.is_nan()).count() < cube.len(),
                "the white reference is dark or saturated in most of the cube"
            );
            reconstructor.projector.set_gains(cube);
        }
        Ok(reconstructor)
    }
}

impl Reconstructor<'_> {
    /// What a cube records of how it was made.
    pub(super) fn parameters(&self) -> serde_json::Value {
        let mut parameters = self.options.parameters();
        parameters["saturation"] = self.saturation.into();
        parameters
    }

    /// The size of a cube.
    pub fn shape(&self) -> Shape {
        let window = self.calibration.window;
        Shape {
            width: window.width,
            height: window.height,
            bands: self.about.centres.len(),
            sample: SampleType::F32,
        }
    }

    /// A cube's wavelengths, its lines' widths, and what its values are.
    pub fn description(&self) -> &Description {
        &self.about
    }

    /// The camera.
    pub fn calibration(&self) -> &Calibration {
        self.calibration
    }

    /// The pixels of every cube that are NaN, because dead pixels leave them with no sample in some sub-image.
    pub fn blind_pixels(&self) -> usize {
        self.blind.len()
    }

    /// Which device has done how much.
    pub fn work(&self) -> Vec<Work> {
        self.projector.work()
    }

    pub(super) fn table_bytes(&self) -> usize {
        self.projector.table_bytes() + 2 * size_of_val(&*self.calibration.dark.values)
    }

    /// Makes `cube`, band after band, of `frame`.
    pub fn frame<T: Sample>(&self, frame: &[T], cube: &mut [f32]) -> Result<Flaws> {
        self.bytes(bytemuck::cast_slice(frame), T::TYPE, cube)
    }

    fn check(&self, frames: Shape) -> Result<()> {
        same_size([frames.width, frames.height], self.calibration.frame(), "the calibration's")
    }

    /// Makes a cube of each band of `frames`, one after another in `cubes`, on as many threads as there are of both.
    pub fn stack(&self, frames: &dyn Source, cubes: &mut [f32], progress: Progress) -> Result<Vec<Flaws>> {
        let (shape, values) = (frames.shape(), self.shape().block().samples());
        self.check(shape)?;
        refuse_mask(frames)?;
        require!(
            cubes.len() == shape.bands * values,
            "the cubes have {} values, not {}",
            shape.bands * values,
            cubes.len()
        );
        let make = |(index, cube): &(usize, Mutex<&mut [f32]>)| {
            report(progress, *index as f64 / shape.bands as f64)?;
            let (length, mut copy) = (shape.bytes() / shape.bands, Vec::new());
            if frames.in_memory().is_none() {
                copy.resize(length, 0);
                frames.read(&Block { window: shape.window(), bands: *index..index + 1 }, &mut copy)?;
            }
            let frame = frames.in_memory().map_or(&*copy, |all| &all[index * length..][..length]);
            self.bytes(frame, shape.sample, &mut cube.lock().unwrap())
        };
        let cubes: Vec<_> = cubes.chunks_mut(values).map(Mutex::new).enumerate().collect();
        parallel::map(self.threads, &cubes, make).into_iter().collect()
    }

    /// Makes `cube` of band `index` of `frames`. Both are on the one GPU that the engine is for.
    pub fn resident(&self, frames: &OnGpu, index: usize, cube: &OnGpu) -> Result<()> {
        self.check(frames.shape())?;
        Ok(self.projector.project_resident((frames, index), cube, |peaks| self.flawed(peaks).0)?)
    }

    /// The points that are blind or saturated, in that order, and the level of saturation if any reaches it.
    fn flawed(&self, peaks: &[f32]) -> (Vec<usize>, Option<f32>) {
        let brightest = peaks.iter().copied().fold(f32::MIN, f32::max);
        let level = self.saturation.map(|level| level as f32).or(is_ceiling(brightest).then_some(brightest));
        let level = level.filter(|level| brightest >= *level);
        let saturated =
            level.into_iter().flat_map(|level| (0..peaks.len()).filter(move |point| peaks[*point] >= level));
        (self.blind.iter().copied().chain(saturated).collect(), level)
    }

    pub(super) fn bytes(&self, frame: &[u8], sample: SampleType, cube: &mut [f32]) -> Result<Flaws> {
        let [width, height] = self.calibration.frame();
        require!(
            frame.len() == width * height * sample.bytes(),
            "the frame has {} pixels, and the calibration's has {width} × {height}",
            frame.len() / sample.bytes()
        );
        require!(
            cube.len() == self.shape().block().samples(),
            "a cube has {} values, not {}",
            self.shape().block().samples(),
            cube.len()
        );
        let mut flaws = Flaws::default();
        self.projector.project(frame, sample, cube, |peaks| {
            let ((points, level), flat) = (self.flawed(peaks), &self.calibration.flat.values);
            let count = |level: f32| {
                let is_saturated = |(pixel, flat): &(f32, &f32)| (*pixel >= level) & !flat.is_nan();
                with_sample!(sample, T => T::each(frame).map(T::to_f32).zip(flat).filter(is_saturated).count())
            };
            flaws = Flaws { saturated_samples: level.map_or(0, count), saturated_pixels: points.len() - self.blind.len() };
            points
        })?;
        Ok(flaws)
    }
}
