//! Undoing a blur.
//!
//! The result is what filtering the whole image, mirrored at its borders, would give. Fill neither
//! spreads nor rings, and no valid pixel becomes fill or wraps around. [`Restore::default`]
//! needs no parameter: it measures the blur and the noise from the scene.
//!
//! ```
//! use acutance::restore::{Balance, Restore};
//! use acutance::{Blur, Engine, Nyquist};
//!
//! // A soft edge, in two rows of eight pixels.
//! let soft: Vec<u16> = [100, 100, 102, 140, 260, 298, 300, 300].repeat(2);
//! let mut restore = Restore::new(Blur::Gaussian(Nyquist::new(0.15, 0.15)?));
//! restore.balance = Some(Balance::new(0.02)?);
//!
//! let sharp = restore.array(&Engine::default(), &soft, 8, 2)?;
//! assert!(sharp[4] - sharp[3] > soft[4] - soft[3]);
//! # Ok::<(), acutance::Error>(())
//! ```

mod blurs;
mod design;
mod files;
mod filters;
mod finite;
mod treatment;

use acutance_compute::{Step, Target};
use acutance_raster::{Array, Sample};
pub use blurs::BlurSource;
pub use design::Design;
pub use files::Summary;
pub use filters::{Balance, Method};
use serde::Serialize;
pub use treatment::Treatment;

use crate::error::require;
use crate::mtf::Measurement;
use crate::periodogram::Periodogram;
use crate::{Encoding, Engine, Error, Nodata, Result, Scene, Task, UNWATCHED, parallel};

/// The most iterations that may be asked for.
const MOST_ITERATIONS: usize = 1000;

/// How to restore an image.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct Restore {
    /// The blur to undo, in every band but an alpha band.
    #[arg(skip)]
    pub blur: BlurSource,
    /// How to undo the blur.
    #[arg(long, default_value_t, ignore_case = true)]
    pub method: Method,
    /// The method's strength; smaller is sharper and noisier. By default, the best for the band's noise.
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    pub balance: Option<Balance>,
    /// The rounds of richardson-lucy or tv. By default, the best for the band's noise; for tv, 30.
    #[arg(long, value_name = "N")]
    pub iterations: Option<usize>,
    /// Another scene's filters, which stand in for all of the above.
    #[arg(skip)]
    pub treatment: Option<Treatment>,
    /// Where the input's fill value comes from.
    #[arg(skip)]
    pub nodata: Nodata,
    /// The output's samples.
    #[command(flatten)]
    pub encoding: Encoding,
}

/// What is done to one band.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Band {
    /// Its number, from 1.
    pub band: usize,
    /// Its filter.
    #[serde(flatten)]
    pub design: Design,
    /// Its MTF, if that was measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measured: Option<Measurement>,
}

/// What a survey found, and the plan made from it.
#[non_exhaustive]
pub struct Restoration {
    /// What there is to do.
    pub task: Task,
    /// The method.
    pub method: Method,
    /// The bands that are restored.
    pub bands: Vec<Band>,
}

impl Restore {
    /// The default restoration of `blur`.
    pub fn new(blur: impl Into<BlurSource>) -> Self {
        Self { blur: blur.into(), ..Self::default() }
    }

    /// Whether the filters follow from the options alone, and so suit every scene of one shape and fill.
    pub fn is_fixed(&self) -> bool {
        self.treatment.is_some() || (matches!(self.blur, BlurSource::Given(_)) && !self.needs_spectrum())
    }

    fn check(&self) -> Result<()> {
        let method = self.method;
        if let Some(iterations) = self.iterations {
            require!(
                matches!(method, Method::RichardsonLucy | Method::Tv),
                "{method} does not iterate\n  leave out --iterations, or add --method richardson-lucy"
            );
            require!(
                (1..=MOST_ITERATIONS).contains(&iterations),
                "--iterations is from 1 to {MOST_ITERATIONS}, not {iterations}"
            );
        }
        require!(
            method != Method::RichardsonLucy || self.balance.is_none(),
            "{method} has no balance\n  set its strength with --iterations"
        );
        Ok(())
    }

    /// The design for each of the `restored` bands, or one for all, and their MTFs if those were measured.
    fn designs(&self, scene: &Scene, restored: &[usize]) -> Result<(Vec<Design>, Vec<Measurement>)> {
        if let Some(treatment) = &self.treatment {
            return Ok((treatment.designs(restored.len())?, Vec::new()));
        }
        let surveys = if self.needs_spectrum() || self.blur.is_checked() {
            Periodogram::of_bands(scene)?
        } else {
            Vec::new()
        };
        let (blurs, measurements) = self.blur.settle(scene)?;
        self.blur.check(&blurs, restored, &surveys)?;

        // Designing for a long blur takes too much memory to do several at once.
        let threads = if blurs.iter().all(|blur| blur.extent().iter().all(|extent| *extent <= 8)) {
            scene.threads
        } else {
            1
        };
        let distinct: Vec<_> = (0..if surveys.is_empty() { blurs.len() } else { restored.len() }).collect();
        let design = |at: &usize| {
            self.design(
                &blurs[at % blurs.len()],
                restored.get(*at).and_then(|band| surveys.get(*band)),
                !scene.shape().sample.is_float(),
                scene.memory,
            )
        };
        Ok((parallel::map(threads, &distinct, design).into_iter().collect::<Result<_>>()?, measurements))
    }

    /// Surveys `scene`, whose fill value stands in for [`Restore::nodata`], and plans its restoration.
    pub fn plan(&self, scene: &Scene) -> Result<Restoration> {
        let (shape, restored) = (scene.shape(), scene.source.measurement_bands());
        self.check()?;
        let output = self.encoding.like(scene)?;
        let (designs, measurements) = self.designs(scene, &restored)?;
        let design_of = |at: usize| &designs[at % designs.len()];
        let steps = (0..shape.bands)
            .map(|band| restored.binary_search(&band).map_or(&Step::Copy, |at| &design_of(at).step));
        let task = Task::restoring(scene, steps, output);
        let mut measurements = measurements.into_iter();
        let band = |(at, band)| Band {
            band: band + 1,
            design: design_of(at).clone(),
            measured: measurements.next(),
        };
        let method = self.treatment.as_ref().map_or(self.method, |treatment| treatment.method);
        Ok(Restoration { task, method, bands: restored.into_iter().enumerate().map(band).collect() })
    }

    /// Restores `samples`: bands of `width` × `height` pixels, one after another.
    pub fn array<T: Sample>(
        &self,
        engine: &Engine,
        samples: &[T],
        width: usize,
        height: usize,
    ) -> Result<Vec<T>> {
        let misshapen =
            || Error::Invalid(format!("{} samples are not bands of {width} × {height}", samples.len()));
        let source = Array::new(samples, width, height).ok_or_else(misshapen)?;
        let mut restored = bytemuck::zeroed_vec(samples.len());
        let target = Target::Memory(bytemuck::cast_slice_mut(&mut restored));
        let same_type = Self { encoding: Encoding { sample: None, ..self.encoding }, ..self.clone() };
        let task = same_type.plan(&Scene::new(engine, &source, self.nodata, UNWATCHED)?)?.task;
        task.run(engine, &[&source], target, UNWATCHED)?;
        Ok(restored)
    }
}
