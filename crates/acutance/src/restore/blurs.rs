//! Settling each band's blur.

use crate::Scene;
use crate::error::require;
use crate::mtf::{self, Measurement, Search, Targets};
use crate::periodogram::{Periodogram, SIDE};
use crate::{Blur, Result, Sensor};

/// If undoing a blur would leave the scene's power rising with this power of the frequency, the
/// scene is plainly sharper than that blur. Even a city's does not rise.
const FLATTEST: f64 = 0.25;

/// Where the blur to undo comes from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum BlurSource {
    /// One blur for all the bands, or one for each. Alpha bands do not count.
    Given(Vec<Blur>),
    /// A sensor's published MTF. It is refused for a scene that is plainly sharper.
    Sensor(Sensor),
    /// These targets in each band or, with none, edges found in the scene.
    Measured(Targets),
}

impl Default for BlurSource {
    fn default() -> Self {
        Self::Measured(Targets::default())
    }
}

impl From<Blur> for BlurSource {
    fn from(blur: Blur) -> Self {
        Self::Given(vec![blur])
    }
}

impl BlurSource {
    /// Whether nobody vouches for the blur, so that it is checked against the scene's spectrum.
    pub(super) fn is_checked(&self) -> bool {
        matches!(self, Self::Sensor(_))
            || matches!(self, Self::Measured(targets) if *targets == Targets::default())
    }

    /// Each band of `scene` that has a blur, counted from 0, with that blur.
    pub(crate) fn blurs(&self, scene: &Scene) -> Result<Vec<(usize, Blur)>> {
        Ok(scene
            .source
            .measurement_bands()
            .into_iter()
            .zip(self.settle(scene)?.0.into_iter().cycle())
            .collect())
    }

    /// The blur of each band, or one for all, with the measurements that they come from.
    pub(super) fn settle(&self, scene: &Scene) -> Result<(Vec<Blur>, Vec<Measurement>)> {
        let bands = scene.source.measurement_bands();
        let mut measurements: Vec<Measurement> = Vec::new();
        let blurs = match self {
            Self::Given(blurs) => {
                let count = bands.len();
                require!(
                    [1, count].contains(&blurs.len()),
                    "there are {} blurs for {count} band(s)\n  give one for all, or one for each",
                    blurs.len()
                );
                blurs.clone()
            }
            Self::Sensor(sensor) => sensor.blurs(bands.len())?.into_iter().map(Blur::Gaussian).collect(),
            Self::Measured(targets) => {
                measurements = bands
                    .iter()
                    .map(|band| mtf::measure(scene, *band, targets, Search::Enough))
                    .collect::<Result<_>>()?;
                measurements.iter().map(|measurement| Blur::Mtf(measurement.mtf.clone().into())).collect()
            }
        };
        Ok((blurs, measurements))
    }

    /// Refuses `blurs` that would over-sharpen their `bands`.
    pub(super) fn check(&self, blurs: &[Blur], bands: &[usize], surveys: &[Periodogram]) -> Result<()> {
        for (blur, band) in blurs.iter().zip(bands).filter(|_| self.is_checked()) {
            let cause = match self {
                Self::Sensor(sensor) => format!("the {sensor} preset, so its provider has probably sharpened it\n  leave out --sensor to measure its blur"),
                _ => "the edges found in it, so they are soft on the ground\n  mark a true edge with --edge COL,ROW,WIDTH,HEIGHT, or give the blur with --sensor or --nyquist".into(),
            };
            let slope = surveys[*band].slope_without(&blur.transfer(SIDE, SIDE));
            require!(
                !slope.is_some_and(|slope| slope > FLATTEST),
                "band {} is plainly sharper than {cause}",
                band + 1
            );
        }
        Ok(())
    }
}
