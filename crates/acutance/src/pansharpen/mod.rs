//! Fusing a sharp panchromatic band with coarse colour bands.
//!
//! The result lies on the pan's grid wherever the bands touch it, and has the bands' radiometry.
//! [`Pansharpen::default`] needs no parameter: it measures the bands' shift and blur from the scene.
//!
//! ```
//! use acutance::Engine;
//! use acutance::pansharpen::Pansharpen;
//! use acutance::raster::Array;
//!
//! // A bright line that the band, with pixels twice as wide, smears over two of the pan's columns.
//! let pan: Vec<u16> = [100, 100, 100, 100, 900, 100, 100, 100, 100, 100].repeat(10);
//! let band: Vec<u16> = [50, 50, 250, 50, 50].repeat(5);
//! let (pan, band) = (Array::new(&pan, 10, 10).unwrap(), Array::new(&band, 5, 5).unwrap());
//!
//! let sharp: Vec<u16> = Pansharpen::default().array(&Engine::default(), &pan, &band)?;
//! assert!(sharp[4] > 3 * sharp[5]);
//! # Ok::<(), acutance::Error>(())
//! ```

mod adaptive;
mod choices;
mod classic;
mod files;
mod grids;
mod images;
mod injection;
mod landsat;
mod pair;
mod product;
mod register;
mod sample;
mod sharpness;
mod survey;
mod treatment;
mod wald;
mod windows;

use acutance_compute::Target;
use acutance_raster::{Sample, Source};
use adaptive::Adaptive;
pub use choices::{Align, Interpolation, Method};
pub use files::Summary;
pub use grids::{Basis, Grids};
use injection::Injection;
pub use landsat::landsat;
pub use pair::Pair;
pub use product::{Pick, Product};
use register::{Registration, USUAL_NYQUIST};
use survey::Survey;
pub use treatment::{Alignment, Treatment};
pub use wald::Trial;

use crate::encoding::Form;
use crate::error::require;
use crate::{Encoding, Engine, Nodata, Result, Scene, Sensor, Task, UNWATCHED};

/// A pan's MTF at its Nyquist, as the literature has it for an unknown sensor.
pub(crate) const PAN_NYQUIST: f64 = 0.15;

/// The MTF at Nyquist of each of so many bands, as published.
pub(crate) fn band_nyquists(sensor: Option<Sensor>, bands: usize) -> Vec<f64> {
    sensor.map_or_else(|| vec![USUAL_NYQUIST; bands], |sensor| sensor.band_gains(bands))
}

/// How to pansharpen.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct Pansharpen {
    /// How detail goes into the bands.
    #[arg(long, default_value_t, ignore_case = true)]
    pub method: Method,
    /// Whether the bands' misregistration is measured, and allowed for.
    #[arg(long, default_value_t, ignore_case = true)]
    pub align: Align,
    /// Each band's part in the intensity. By default, brovey fits them to the pan, and fast-ihs takes them as equal.
    #[arg(short, long, value_name = "W,W,...", value_delimiter = ',', allow_negative_numbers = true)]
    pub weights: Option<Vec<f64>>,
    /// Gives the bands' published MTF: quickbird, ikonos, geoeye-1, worldview-2, worldview-3 or worldview-4.
    /// Otherwise the default method measures it, and the others take 0.3 at Nyquist.
    #[arg(long, value_name = "NAME")]
    pub sensor: Option<Sensor>,
    /// How the bands are brought to the pan's grid.
    #[arg(short, long, default_value_t, ignore_case = true)]
    pub resampling: Interpolation,
    /// Another scene's treatment, which stands in for all of the above.
    #[arg(skip)]
    pub treatment: Option<Treatment>,
    /// Where arrays' fill value comes from. A [`Product`] settles its own.
    #[arg(skip)]
    pub nodata: Nodata,
    /// The output's samples.
    #[command(flatten)]
    pub encoding: Encoding,
}

impl Pansharpen {
    /// Pansharpening by `method`, with all else as by default.
    pub fn new(method: Method) -> Self {
        Self { method, ..Self::default() }
    }

    fn check(&self, bands: usize) -> Result<()> {
        let method = self.method;
        require!(
            method != Method::Ihs || bands == 3,
            "ihs is for three bands, and these are {bands}\n  pick three with FILE,band=N, or use --method fast-ihs"
        );
        let Some(weights) = &self.weights else { return Ok(()) };
        require!(
            matches!(method, Method::Brovey | Method::FastIhs),
            "{method} finds its own weights\n  leave out --weights, or add --method brovey"
        );
        require!(
            weights.len() == bands,
            "there are {} weights for {bands} bands\n  give --weights one for each",
            weights.len()
        );
        require!(
            weights.iter().all(|weight| (0.0..=1e12).contains(weight)) && weights.iter().sum::<f64>() > 1e-12,
            "weights are numbers from 0 up, and not all 0\n  correct --weights"
        );
        Ok(())
    }

    /// Surveys `pair`, and fits the method to it.
    pub fn fit(&self, pair: &Pair) -> Result<Treatment> {
        if let Some(treatment) = &self.treatment {
            return Ok(treatment.clone());
        }
        let (method, bands, threads) = (self.method, pair.bands.shape().bands, pair.fitters());
        self.check(bands)?;
        let is_adaptive = method == Method::Adaptive;
        let measures_blur = is_adaptive && self.sensor.is_none();
        let (samples, found) = pair.registered(measures_blur || self.align == Align::Auto)?;
        let (shift, alignment) = Registration::applied(found, self.align);

        let boost = if is_adaptive { sharpness::boost(&samples) } else { 1.0 };
        let nyquist = match found.filter(|_| measures_blur) {
            Some(found) => vec![sharpness::nyquist(found.nyquist, boost, pair.grids); bands],
            None => band_nyquists(self.sensor, bands),
        };

        let survey = Survey::new(threads, &samples, pair.grids.shifted(shift), &nyquist, boost)?;
        let injection = match method {
            _ if survey.has_flat_pan() && self.weights.is_none() => Injection::nothing(bands),
            Method::Adaptive => Injection::Adaptive(Adaptive::fit(&survey, boost)),
            Method::Ihs => survey.ihs()?,
            Method::FastIhs => survey.fast_ihs(self.weights.as_deref()),
            Method::Brovey => survey.brovey(self.weights.as_deref())?,
            Method::BtH => survey.bt_h()?,
            Method::Gsa => survey.gsa(),
            Method::BdsdPc => survey.bdsd_pc(self.resampling),
            Method::MtfGlp => survey.mtf_glp(),
            Method::MtfGlpHpm => survey.mtf_glp_hpm()?,
        };
        Ok(Treatment {
            method,
            resampling: self.resampling,
            ratio: pair.grids.ratio,
            shift,
            alignment,
            nyquist,
            injection,
        })
    }

    /// Sharpens `bands`, which cover the same ground as `pan`, to samples of any type, band after band.
    ///
    /// Fill comes out as the bands' fill value, or else the pan's, or else as NaN or the type's least value.
    pub fn array<T: Sample>(&self, engine: &Engine, pan: &dyn Source, bands: &dyn Source) -> Result<Vec<T>> {
        let grids = Grids::corner_to_corner(pan.shape().window(), bands.shape().window())?;
        let scene = |source| Scene::new(engine, source, self.nodata, UNWATCHED);
        self.in_memory(engine, &Pair::new(scene(pan)?, scene(bands)?, grids)?)
    }

    /// Surveys `pair`, and plans its fusion.
    pub fn plan(&self, pair: &Pair) -> Result<(Task, Treatment)> {
        let may_have_fill = |scene: &Scene| scene.levels().may_have_fill() || scene.source.has_mask();
        let fills = [pair.bands, pair.pan].map(|scene| scene.fill.value());
        let shape = pair.bands.shape().sized_as(pair.window());
        self.plan_as(
            pair,
            self.encoding.settle(
                (shape, pair.bands.source.bits()),
                &fills,
                [pair.pan, pair.bands].iter().any(may_have_fill),
            )?,
        )
    }

    fn plan_as(&self, pair: &Pair, output: Form) -> Result<(Task, Treatment)> {
        let treatment = self.fit(pair)?;
        treatment.check(pair)?;
        Ok((Task::sharpening(pair, treatment.clone(), output), treatment))
    }

    fn in_memory<T: Sample>(&self, engine: &Engine, pair: &Pair) -> Result<Vec<T>> {
        let typed = Self { encoding: Encoding { sample: Some(T::TYPE), ..self.encoding }, ..self.clone() };
        let (task, _) = typed.plan(pair)?;
        let mut sharp = bytemuck::zeroed_vec(task.shape().block().samples());
        let target = Target::Memory(bytemuck::cast_slice_mut(&mut sharp));
        task.run(engine, &[pair.pan.source, pair.bands.source], target, UNWATCHED)?;
        Ok(sharp)
    }
}
