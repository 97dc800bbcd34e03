//! Wald's protocol: with both inputs degraded by the ratio, the bands themselves are the truth.

use acutance_raster::{Array, Source, Window};
use serde::Serialize;

use super::windows::spread;
use super::{Align, Grids, Method, PAN_NYQUIST, Pair, Pansharpen, band_nyquists};
use crate::assess::Scores;
use crate::{Chip, Engine, Error, Nodata, Result, Scene, UNWATCHED};

/// The side of the window that is tried, in the bands' pixels, unless that is more of the pan's than this.
const SIDE: usize = 512;
const PAN_SIDE: f64 = 2048.0;
/// The fewest degraded pixels across it that are worth scoring.
const LEAST_SIDE: usize = 4;

/// How a method did on a scene, one scale down.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Trial {
    /// `None` is enlarging alone.
    pub method: Option<Method>,
    /// Against the bands as they were.
    #[serde(flatten)]
    pub scores: Scores,
}

fn joined(chips: &[Chip]) -> Vec<f32> {
    chips.iter().flat_map(|chip| chip.values.iter().copied()).collect()
}

fn array(values: &[f32], window: Window) -> Array<'_> {
    Array::new(values, window.width, window.height).expect("the values are whole bands")
}

impl Pansharpen {
    /// Tries every method that suits `pair`, whose bands lie `shift` off, on its most detailed part.
    /// A scene of only a few pixels gives no trials.
    pub fn trials(&self, engine: &Engine, pair: &Pair, shift: [f64; 2]) -> Result<Vec<Trial>> {
        let side = SIDE.min((PAN_SIDE / pair.grids.mean_ratio()) as usize);
        let window = pair.richest(&spread(pair.band_window(), side, 3), 1)?[0];
        // Grids of one size have no ratio to degrade by.
        let ratio = pair.grids.ratio.map(|ratio| if ratio < 1.5 { 2.0 } else { ratio });
        let down = Grids { ratio, corner: [window.col as f64, window.row as f64], ..pair.grids };
        let [width, height] =
            [0, 1].map(|axis| ([window.width, window.height][axis] as f64 / ratio[axis] + 0.01) as usize);
        if width.min(height) < LEAST_SIDE {
            return Ok(Vec::new());
        }
        let small = Window { col: 0, row: 0, width, height };
        let window = down.pan_window(small, window);

        let truth = pair.band_chips(window)?;
        let pan = pair.grids.shifted(shift).reduce(&pair.pan_around(window)?, PAN_NYQUIST, window).values;
        let bands: Vec<_> = (truth.iter().zip(band_nyquists(self.sensor, truth.len())))
            .map(|(band, nyquist)| band.resampled(&down.reducing(nyquist), small))
            .collect();
        let enlarged: Vec<_> =
            bands.iter().map(|band| band.resampled(&down.enlarging(self.resampling), window)).collect();
        let (truth, bands) = (joined(&truth), joined(&bands));
        let (truth, pan, bands) = (array(&truth, window), array(&pan, window), array(&bands, small));

        let scene = |source| Scene::new(engine, source as &dyn Source, Nodata::None, UNWATCHED);
        let degraded = Pair::new(scene(&pan)?, scene(&bands)?, Grids { corner: [0.0; 2], ..down })?;
        let (truth, enlarged) = (scene(&truth)?, joined(&enlarged));
        let trial = |method: Option<Method>| {
            pair.bands.check_interruption()?;
            let sharpen = |method| {
                let weights = self.weights.clone().filter(|_| method == self.method);
                let same = Self {
                    weights,
                    align: Align::None,
                    sensor: self.sensor,
                    resampling: self.resampling,
                    ..Self::new(method)
                };
                same.in_memory(engine, &degraded)
            };
            let mut sharp: Vec<f32> = method.map_or_else(|| Ok(enlarged.clone()), sharpen)?;
            // Enlarging alone spreads fill the farthest, and all are scored on the same pixels.
            sharp
                .iter_mut()
                .zip(&enlarged)
                .filter(|(_, plain)| plain.is_nan())
                .for_each(|(value, _)| *value = f32::NAN);
            let sharp = array(&sharp, window);
            Ok(Trial {
                method,
                scores: Scores::of(
                    &Scene::new(engine, &sharp, Nodata::None, UNWATCHED)?,
                    &truth,
                    down.mean_ratio(),
                )?,
            })
        };
        let methods = Method::ALL.map(Some).into_iter().chain([None]);
        methods.map(trial).filter(|trial| !matches!(trial, Err(Error::Invalid(_)))).collect()
    }
}
