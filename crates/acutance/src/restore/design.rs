//! From a band's blur and spectrum to its step, with the strength that makes the least error.

use acutance_compute::fourier::Grid;
use acutance_compute::{RichardsonLucy, Step, TotalVariation};
use num_complex::Complex64;
use serde::Serialize;

use super::filters::{self, Bin, Method, bins, regularised};
use super::finite::{Cutter, Gain, Tolerance};
use super::{Balance, Restore};
use crate::numeric::{best, mean};
use crate::periodogram::{Periodogram, PowerModel, SIDE};
use crate::{Blur, Evidence, Result};

/// The most Richardson-Lucy updates that are made unasked.
const MOST_UPDATES: usize = 50;
/// After so many rounds, total variation changes by far less than the noise.
const TV_ROUNDS: usize = 30;
/// The least halo of an iterative step. Bright points reach farther than faint detail does.
const LEAST_HALO: usize = 16;
/// What total variation's halo has beyond its longest kernel's, for the rounds that build on each other.
const TV_MARGIN: usize = 8;
/// The part of its own error that cutting a filter may add, if its strength was chosen for the scene: for one that is
/// applied once, and for one that is applied in every round.
const CUT_ERROR: f64 = 0.01;
const ROUND_CUT_ERROR: f64 = 0.002;

/// What is done to one band, and what that should achieve.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Design {
    /// The method's `k`, unless it has none or it varies with frequency.
    pub balance: Option<f64>,
    /// The rounds of an iterative method.
    pub iterations: Option<usize>,
    /// The standard deviation of the noise, if it was measured.
    pub noise: Option<f64>,
    /// The sharpness before and after. For an iterative method, that of faint detail.
    #[serde(flatten)]
    pub evidence: Evidence,
    /// The blur that is undone, unless the design is another scene's.
    #[serde(skip)]
    pub blur: Option<Blur>,
    #[serde(skip)]
    pub(super) step: Step,
}

/// A band's measured spectrum, bin by bin.
struct Measured {
    spectrum: PowerModel,
    /// Each bin of a survey window, with the scene's power there.
    bins: Vec<(Bin, f64)>,
    range: [f64; 2],
}

impl Measured {
    /// The mean square by which a filter's result would differ from the scene.
    fn error(&self, gain: impl Fn(Bin) -> Complex64) -> f64 {
        mean(self.bins.iter().map(|(bin, scene)| {
            let gain = gain(*bin);
            (gain * bin.blur - 1.0).norm_sqr() * scene + gain.norm_sqr() * self.spectrum.noise
        }))
    }

    /// The balance, from 10⁻⁶ to 100, at which `filter` makes the least error.
    fn best_balance(&self, filter: fn(Bin, f64) -> Complex64) -> f64 {
        // Past some balance a filter does nothing, and the search must close in from the start of that plateau.
        let score = |power: &f64| -self.error(|bin| filter(bin, 10f64.powf(*power))) * (1.0 + 1e-9 * power);
        let around = |middle: f64, step: f64, steps: i32| {
            best((-steps..=steps).map(|at| middle + step * f64::from(at)), score).unwrap_or(0.0)
        };
        10f64.powf(around(around(around(-2.0, 0.5, 8), 0.1, 4), 0.025, 3))
    }

    fn wiener(&self, bin: Bin) -> Complex64 {
        if bin.frequency == 0.0 {
            1.0.into()
        } else {
            regularised(bin.blur, self.spectrum.noise / self.spectrum.scene(bin.frequency))
        }
    }

    /// The power of the image as it was recorded.
    fn seen(&self, bin: Bin) -> f64 {
        bin.blur.norm_sqr() * self.spectrum.scene(bin.frequency) + self.spectrum.noise
    }
}

impl Restore {
    /// Whether the steps depend on the pixels.
    pub(super) fn needs_spectrum(&self) -> bool {
        self.balance.is_none() || self.method == Method::Tv
    }

    /// `survey` must be there if [`Restore::needs_spectrum`].
    pub(super) fn design(
        &self,
        blur: &Blur,
        survey: Option<&Periodogram>,
        is_integer: bool,
        memory: usize,
    ) -> Result<Design> {
        let on_window = blur.transfer(SIDE, SIDE);
        let measured = survey.filter(|_| self.needs_spectrum()).map(|survey| {
            let spectrum = survey.fit(&on_window, is_integer);
            Measured {
                spectrum,
                bins: bins(&on_window).map(|bin| (bin, spectrum.scene(bin.frequency))).collect(),
                range: survey.range,
            }
        });
        // Two methods jump wherever the blur changes sign, and a strength of our own choosing binds nobody.
        let cutter = Cutter { blur, enough: None, memory };
        let is_exact =
            measured.is_none() && !matches!(self.method, Method::Inverse | Method::ModifiedInverse);
        let designer = Designer {
            cutter: if is_exact { cutter } else { cutter.settling() },
            on_window,
            noise: measured.as_ref().map(|measured| measured.spectrum.noise.sqrt()),
        };
        let filter = match self.method {
            Method::Inverse => filters::inverse,
            Method::ModifiedInverse => filters::modified_inverse,
            Method::Cls => filters::constrained_least_squares,
            _ => filters::wiener,
        };
        let balance = self.balance.map(Balance::get);
        match (self.method, &measured) {
            (Method::RichardsonLucy, Some(measured)) => designer.richardson_lucy(measured, self.iterations),
            (Method::Tv, Some(measured)) => {
                designer.total_variation(measured, balance, self.iterations.unwrap_or(TV_ROUNDS))
            }
            (Method::Wiener, Some(measured)) => {
                designer.linear(&|bin| measured.wiener(bin), None, Some(measured))
            }
            _ => {
                let k = balance
                    .or_else(|| measured.as_ref().map(|measured| measured.best_balance(filter)))
                    .expect("one of them is there");
                designer.linear(&|bin| filter(bin, k), Some(k), measured.as_ref())
            }
        }
    }
}

struct Designer<'a> {
    cutter: Cutter<'a>,
    on_window: Grid,
    noise: Option<f64>,
}

impl Designer<'_> {
    fn finish(&self, step: Step, gain: Gain, balance: Option<f64>, iterations: Option<usize>) -> Design {
        let response = Grid { values: bins(&self.on_window).map(gain).collect(), ..self.on_window };
        let evidence = Evidence::new(&self.on_window, &response);
        Design {
            balance,
            iterations,
            noise: self.noise,
            evidence,
            blur: Some(self.cutter.blur.clone()),
            step,
        }
    }

    fn linear(&self, gain: Gain, balance: Option<f64>, measured: Option<&Measured>) -> Result<Design> {
        let kernel = match measured {
            Some(measured) => self
                .cutter
                .kernel(gain, Tolerance::Within(CUT_ERROR * measured.error(gain), &|bin| measured.seen(bin))),
            None => self.cutter.kernel(gain, Tolerance::Typical),
        };
        Ok(self.finish(Step::Filter(kernel?), gain, balance, None))
    }

    fn richardson_lucy(&self, measured: &Measured, iterations: Option<usize>) -> Result<Design> {
        let least_error = || {
            best((1..=MOST_UPDATES).rev(), |count| {
                -measured.error(|bin| filters::richardson_lucy(bin, *count))
            })
            .unwrap_or(1)
        };
        let iterations = iterations.unwrap_or_else(least_error);
        let gain = &|bin| filters::richardson_lucy(bin, iterations);
        let blur = self.cutter.blur.kernel();
        // The halo must suit the taps that are applied, whose tail is shorter than the ideal blur's.
        let reach = Cutter { blur: &Blur::Psf(blur.clone().into()), enough: None, ..self.cutter }
            .kernel(gain, Tolerance::Typical)?
            .radius();
        let halo = [0, 1].map(|axis| reach[axis].max(blur.radius()[axis]).max(LEAST_HALO));

        let [least, greatest] =
            if measured.range[0] <= measured.range[1] { measured.range } else { [1.0; 2] };
        let offset = if least > 0.0 { 0.0 } else { 0.01 * (greatest - least) - least };
        let floor = (1e-6 * (greatest + offset)).max(1e-30);
        let step = RichardsonLucy { blur, iterations, offset: offset as f32, floor: floor as f32, halo };
        Ok(self.finish(Step::RichardsonLucy(step), gain, None, Some(iterations)))
    }

    fn total_variation(&self, measured: &Measured, weight: Option<f64>, iterations: usize) -> Result<Design> {
        let gradient = mean(measured.bins.iter().map(|(bin, scene)| bin.laplacian * scene)).sqrt();
        // Fitted to the best weights for WorldView-2 and Landsat 8 scenes with 0.5% to 20% of noise.
        let noise = measured.spectrum.noise.sqrt();
        let weight = weight.unwrap_or(0.7 * noise * (noise / gradient).powf(0.6));
        let penalty = 2.0 * weight / gradient;

        let start = &|bin| measured.wiener(bin);
        let (allowed, seen) = (ROUND_CUT_ERROR * measured.error(start), &|bin| measured.seen(bin));
        let cut = |gain: Gain, power: &dyn Fn(Bin) -> f64| {
            self.cutter.kernel(gain, Tolerance::Within(allowed, power))
        };
        let data = cut(&|bin| regularised(bin.blur, penalty * bin.laplacian), seen)?;
        let prior = cut(&|bin| (penalty / (bin.blur.norm_sqr() + penalty * bin.laplacian)).into(), &|bin| {
            bin.laplacian * gradient * gradient / 4.0
        })?;
        let first = cut(start, seen)?;
        // Over flat ground, each round also diffuses by about the root of the penalty.
        let diffused = (3.0 * (penalty * iterations as f64).sqrt()) as usize;
        let halo = [0, 1].map(|axis| {
            [&first, &data, &prior]
                .map(|kernel| kernel.radius()[axis])
                .into_iter()
                .fold(LEAST_HALO, usize::max)
        });
        let halo = halo.map(|halo| (halo + TV_MARGIN + diffused).min(acutance_compute::Axis::LONGEST_RADIUS));
        let step = TotalVariation {
            start: first,
            data,
            prior,
            threshold: (gradient / 2.0).max(1e-30) as f32,
            iterations,
            halo,
        };
        Ok(self.finish(Step::TotalVariation(step), start, Some(weight), Some(iterations)))
    }
}
