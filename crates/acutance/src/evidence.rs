//! The figures that say what a restoration gained, and what it cost.

use acutance_compute::fourier::Grid;
use acutance_raster::Block;
use num_complex::Complex64;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::mtf::relative_edge_response;
use crate::numeric::{interpolate, mean};
use crate::periodogram::{self, SIDE};
use crate::restore::BlurSource;
use crate::{Blur, Result, Scene};

/// A figure along x and along y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Axes<T = f64> {
    pub x: T,
    pub y: T,
}

/// How sharp an image is.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sharpness {
    /// The MTF at 0.5 cycles per pixel.
    pub nyquist: Axes,
    /// The relative edge response, from the MTF up to Nyquist.
    pub rer: Axes,
    /// The MTF at evenly spaced frequencies from 0 to 0.5.
    #[serde(skip)]
    pub mtf: Axes<Vec<f64>>,
}

/// An image's sharpness before and after a filter.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// As it was recorded.
    pub before: Sharpness,
    /// Restored.
    pub after: Sharpness,
    /// What the standard deviation of white noise is multiplied by.
    pub noise_gain: f64,
}

/// The evidence for one band.
#[derive(Clone, Debug, Serialize)]
pub struct Assessed {
    /// Its number, from 1.
    pub band: usize,
    #[allow(missing_docs)]
    #[serde(flatten)]
    pub evidence: Evidence,
}

impl Sharpness {
    fn new(width: usize, height: usize, mtf: impl Fn(usize) -> f64) -> Self {
        let mtf: Axes<Vec<_>> = Axes {
            x: (0..=width / 2).map(&mtf).collect(),
            y: (0..=height / 2).map(|y| mtf(y * width)).collect(),
        };
        let rer = |curve: &[f64]| {
            let frequencies: Vec<_> =
                (0..curve.len()).map(|at| 0.5 * at as f64 / (curve.len() - 1) as f64).collect();
            relative_edge_response(|frequency| interpolate(&frequencies, curve, frequency), 0.5)
        };
        Self {
            nyquist: Axes { x: mtf.x[width / 2], y: mtf.y[height / 2] },
            rer: Axes { x: rer(&mtf.x), y: rer(&mtf.y) },
            mtf,
        }
    }
}

impl Evidence {
    /// For a `blur` and a `filter` on the same grid.
    pub(crate) fn new(blur: &Grid, filter: &Grid) -> Self {
        Self {
            before: Sharpness::new(blur.width, blur.height, |at| blur.values[at].norm()),
            after: Sharpness::new(blur.width, blur.height, |at| (blur.values[at] * filter.values[at]).norm()),
            noise_gain: mean(filter.values.iter().map(Complex64::norm_sqr)).sqrt(),
        }
    }

    /// For each band of two images of the same ground, the first of which has the blur of `source`.
    ///
    /// The filter between them is their cross-spectrum over the first one's spectrum, so it may have
    /// been applied by any tool. A scale between them, as from counts to reflectance, is left out.
    pub fn of_bands(before: &Scene, after: &Scene, source: &BlurSource) -> Result<Vec<Assessed>> {
        let assess = |(band, blur)| {
            Ok(Assessed { band: band + 1, evidence: Self::between(before, after, band, &blur)? })
        };
        source.blurs(before)?.into_iter().map(assess).collect()
    }

    fn between(before: &Scene, after: &Scene, band: usize, blur: &Blur) -> Result<Self> {
        let [first, second] = [before, after].map(|scene| scene.source.shape());
        require!(
            first.block() == second.block(),
            "the images differ in size: {} band(s) of {} × {} before, and {} of {} × {} after",
            first.bands,
            first.width,
            first.height,
            second.bands,
            second.width,
            second.height
        );
        let (mut cross, mut power) = (Grid::zeros(SIDE, SIDE), vec![0.0; SIDE * SIDE]);
        let windows = periodogram::windows(first.window(), 24).0.concat();
        [before, after].iter().for_each(|scene| scene.foresee(windows.iter().copied(), band..band + 1));
        for window in windows {
            let block = Block { window, bands: band..band + 1 };
            let [before, after] = [before, after]
                .map(|scene| scene.chips(&block).map(|chips| periodogram::transform(&chips[0])));
            for (at, (before, after)) in before?
                .zip(after?)
                .into_iter()
                .flat_map(|(before, after)| before.values.into_iter().zip(after.values))
                .enumerate()
            {
                cross.values[at] += after * before.conj();
                power[at] += before.norm_sqr();
            }
        }
        // The lowest frequency that a window resolves stands in for 0.
        let scale = (cross.values[1] + cross.values[SIDE]).re / (power[1] + power[SIDE]);
        require!(scale > 0.0, "band {} of the two images shows nothing in common", band + 1);
        cross
            .values
            .iter_mut()
            .zip(power)
            .for_each(|(cross, power)| *cross /= scale * power.max(f64::MIN_POSITIVE));
        cross.values[0] = Complex64::ONE;
        Ok(Self::new(&blur.transfer(SIDE, SIDE), &cross))
    }
}
