//! The spectra of interferograms that are already registered.

mod axis;
mod ready;
mod weights;

use std::path::Path;

use acutance_raster::{Canvas, Dataset, Description, Shape, Sink, Source, Unit};
use axis::Axis;
use ready::Ready;
use serde::Serialize;
use serde_json::Value;

use super::cube::Cube;
use super::{Options, Phase};
use crate::{Encoding, Engine, Output, Progress, Result, UNWATCHED};

/// Where the samples lie.
#[derive(Clone, Debug, PartialEq)]
pub enum Paths {
    /// Evenly, so many micrometres apart.
    Step(f64),
    /// At these path differences, whose 0 is the zero path.
    Table(Vec<f64>),
}

/// How to transform interferograms.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct Transform {
    #[allow(missing_docs)]
    #[arg(skip = Paths::Table(Vec::new()))]
    pub paths: Paths,
    /// The sample at the zero path, from 0. By default a table's 0, or else the peak of each interferogram's own burst.
    #[arg(long, value_name = "N")]
    pub zpd: Option<usize>,
    /// The length of the transform. By default, the first power of two that is twice the samples or more.
    #[arg(long, value_name = "N")]
    pub fft_size: Option<usize>,
    /// The input's fill value, if not its own.
    #[arg(long = "src-nodata", id = "src_nodata", value_name = "V", allow_hyphen_values = true)]
    pub nodata: Option<f64>,
    #[allow(missing_docs)]
    #[command(flatten)]
    pub options: Options,
}

/// What was done to some interferograms.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Transformed {
    /// The spectra's size and type.
    #[serde(flatten)]
    pub shape: Shape,
    /// Each band's, per centimetre.
    pub wavenumber: Vec<f64>,
    /// The least and the greatest zero path, in even samples from the first.
    pub zpd: [f64; 2],
    /// The phase correction, the window's half-width and whether the data was single-sided, for the first of those.
    pub phase: Phase,
    #[allow(missing_docs)]
    pub half_width: f64,
    #[allow(missing_docs)]
    pub single_sided: bool,
    /// The full width of a line at half its height, per centimetre.
    pub resolution: f64,
    /// The interferograms whose peak lies too near an end for the options, and which got the defaults.
    pub unsuited: usize,
    /// The interferograms that had fill, and so give NaN.
    pub incomplete: usize,
}

impl Transform {
    /// The default transform of samples at `paths`.
    pub fn new(paths: Paths) -> Self {
        Self { paths, zpd: None, fft_size: None, options: Options::default(), nodata: None }
    }

    /// The wavenumbers of the spectra of interferograms of so many samples.
    pub fn wavenumbers(&self, samples: usize) -> Result<Vec<f64>> {
        Ok(Axis::new(self, samples)?.wavenumbers())
    }

    /// The spectra of `source`, whose bands are samples. They are the fringes' amplitude for each unit of wavenumber.
    ///
    /// ```
    /// use acutance::raster::Array;
    /// use acutance::spectra::{Paths, Transform};
    ///
    /// // A burst of fringes 2 µm apart, sampled every 0.25 µm, is a line at 5000 per centimetre.
    /// let fringe = |at: f32| (std::f32::consts::TAU * at / 8.0).cos() * (-(at / 40.0).powi(2)).exp();
    /// let samples: Vec<f32> = (-128..128).map(|at| fringe(at as f32)).collect();
    ///
    /// let job = Transform::new(Paths::Step(0.25));
    /// let (spectrum, found) = job.array(&acutance::Engine::default(), &Array::new(&samples, 1, 1).unwrap())?;
    /// let peak = (0..spectrum.len()).max_by(|a, b| spectrum[*a].total_cmp(&spectrum[*b])).unwrap();
    /// assert_eq!(found.wavenumber[peak].round(), 5000.0);
    /// # Ok::<(), acutance::Error>(())
    /// ```
    pub fn array(&self, engine: &Engine, source: &dyn Source) -> Result<(Vec<f32>, Transformed)> {
        let ready = Ready::new(self, source.shape().bands)?;
        let shape = ready.shape(source.shape());
        let mut spectra = vec![0.0; shape.block().samples()];
        let canvas = Canvas::new(shape, bytemuck::cast_slice_mut(&mut spectra));
        let found = ready.run(engine, source, &canvas, UNWATCHED)?;
        Ok((spectra, ready.judge(shape, found)?))
    }

    /// The same into `sink`, which takes `float32`, with a band for each of [`Transform::wavenumbers`].
    pub fn run(
        &self,
        engine: &Engine,
        source: &dyn Source,
        sink: &dyn Sink,
        progress: Progress,
    ) -> Result<Transformed> {
        let ready = Ready::new(self, source.shape().bands)?;
        ready.judge(ready.shape(source.shape()), ready.run(engine, source, sink, progress)?)
    }

    /// The same for a part of an input. Unlike the whole, it may be all fill, or have few bursts that suit the options.
    pub fn run_part(
        &self,
        engine: &Engine,
        source: &dyn Source,
        sink: &dyn Sink,
        progress: Progress,
    ) -> Result<()> {
        Ready::new(self, source.shape().bands)?.run(engine, source, sink, progress).map(drop)
    }

    /// The same from a file to a file, in bounded memory. On failure nothing is left or changed on disk.
    pub fn file(
        &self,
        engine: &Engine,
        input: &Path,
        (output, encoding): (&Output, Encoding),
        progress: Progress,
    ) -> Result<Transformed> {
        let source = Dataset::open_interferograms(input)?;
        let staged = output.stage(&source.files().collect::<Vec<_>>())?;
        let ready = Ready::new(self, source.shape().bands).map_err(|error| error.in_file(input))?;
        let note = "Fringe amplitude per unit of wavenumber, by acutance".into();
        let about = Description {
            note,
            unit: Unit::Wavenumber,
            centres: ready.axis.wavenumbers(),
            widths: Vec::new(),
            nodata: Some(f64::NAN),
        };
        let (shape, rank) =
            (ready.shape(source.shape()), source.stored_like(source.shape()).rank.unwrap_or(3));
        let cube =
            Cube { shape, rank, about: &about, encoding, job: "transform", parameters: self.parameters() };
        let stored = Shape { sample: encoding.sample.unwrap_or(shape.sample), ..shape };
        cube.write(output, staged, |sink| ready.judge(stored, ready.run(engine, &source, sink, progress)?))
            .map_err(|error| error.in_file(input))
    }

    /// What the output records of how it was made.
    fn parameters(&self) -> Value {
        let mut parameters = self.options.parameters();
        parameters["opd_step"] =
            if let Paths::Step(step) = self.paths { step.into() } else { "table".into() };
        (parameters["zpd"], parameters["fft_size"]) = (self.zpd.into(), self.fft_size.into());
        parameters
    }
}
