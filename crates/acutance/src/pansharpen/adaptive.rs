//! The default method: `U C M + U g · (P − U C L)`.
//!
//! The pan `P` and the bands `M` are first brought to a usual sensor's sharpness. `L` is `P` as the bands'
//! optics would record it, and `U` enlarges. `C` undoes what enlarging and recording again would lose,
//! which is where back-projection converges, as far as the bands' noise allows. The gain `g` is a regression
//! of each band's finest detail on that of `L` around each pixel, which falls back on their ratio where there is none.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use acutance_compute::fusion::{Resampling, Value};
use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

use super::images::{Images, by_band};
use super::sharpness::{USUAL_ROUGHNESS, band_roughness, roughness, sharpening, softening, softness};
use super::survey::Survey;
use crate::chip::NEIGHBOURS;
use crate::moments::Moments;
use crate::numeric::{mean, quantile};
use crate::regression::{slope, solved};
use crate::{Chip, parallel};

/// The range of a band's ratio to the pan, over its usual value.
const RATIOS: [f64; 2] = [0.1, 4.0];
/// The steepest gain, over the one that takes a band to black where the pan is at its darkest.
const STEEPEST: f64 = 1.1;
/// What the pan leaves unexplained is colour up to this many times its roughness, and beyond that noise or aliasing.
const COLOUR_ROUGHNESS: f64 = 1.25;
/// Keeps `C` from raising any frequency more than about five times.
const DAMPING: f64 = 0.005;
const CORRECTION_RADIUS: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Adaptive {
    /// What the pan's MTF at Nyquist is multiplied by.
    pub(super) boost: f64,
    /// The outer tap of three that soften the bands.
    pub(super) softness: f64,
    /// The power of the bands' noise over that of their colour, which `C` allows for as a Wiener filter does.
    noise: f64,
    /// With no detail to go by, `g` is `gains` times `M / L`, with that ratio from `least` to `most`.
    gains: Vec<f64>,
    least: Vec<f64>,
    most: Vec<f64>,
    /// The least `L` that is divided by.
    floor: f64,
    /// The power of `L`'s detail at which the regression has half the say.
    doubt: f64,
    /// The pan's darkest, unless the bands are not measured from black.
    darkest: Option<f64>,
}

/// The value that a thousandth of `pixels` lie below.
fn darkest(pixels: impl Iterator<Item = f32>) -> f64 {
    quantile(pixels.map(f64::from), 0.001)
}

impl Adaptive {
    /// How far softening and `C` reach, which is farther than the regression.
    pub(super) const REACH: usize = 1 + CORRECTION_RADIUS;

    /// From a survey whose pan has had this `boost`.
    pub(super) fn fit(survey: &Survey, boost: f64) -> Self {
        let Survey { samples, threads, moments: Moments { means, .. }, .. } = survey;
        let (count, softness) = (survey.bands(), softness(survey));
        // Reflectance can dip a little below 0. Any more, and a ratio says nothing, and is held at 1.
        let is_bright = |band: usize| {
            means[band] > 0.0
                && darkest(samples.iter().flat_map(|sample| sample.bands[band].few())) > -means[band] / 2.0
        };
        let is_from_black = (0..count).all(is_bright) && means[count] > 0.0;
        let limits = |part: f64| -> Vec<_> {
            (0..count)
                .map(|band| if is_from_black { part * means[band] / means[count] } else { 1.0 })
                .collect()
        };
        let ([least, most], floor) = (RATIOS.map(limits), (0.01 * means[count].abs()).max(1e-20));

        // Each band's detail, then what its ratio to the pan would make of the pan's, and last the pan's.
        let details = parallel::map(*threads, samples, |sample| {
            let pan = &sample.reduced;
            let (detail, bands) =
                (pan.detail(), sample.bands.iter().map(|band| band.filtered(&softening(softness))));
            let pair = |(band, chip): (usize, Chip)| {
                let ratio = chip.zip(pan, |own, pan| {
                    (own / pan.max(floor as f32)).clamp(least[band] as f32, most[band] as f32)
                });
                (chip.detail(), ratio.zip(&detail, |ratio, detail| ratio * detail))
            };
            let (own, expected): (Vec<_>, Vec<_>) = bands.enumerate().map(pair).unzip();
            let chips = [own, expected, vec![detail]].concat();
            (Moments::of_chips(chips.clone()), chips)
        });
        let moments = details
            .iter()
            .map(|(moments, _)| moments.clone())
            .fold(Moments::empty(2 * count + 1), Moments::merged);
        let gain =
            |band: usize| slope(moments.covariance(band, count + band), moments.variance(count + band));
        let gains: Vec<_> = (0..count).map(gain).collect();

        let unexplained = |band: usize| {
            let rest = |(_, chips): &(_, Vec<Chip>)| {
                chips[band].zip(&chips[count + band], |own, expected| own - gains[band] as f32 * expected)
            };
            roughness(&details.iter().map(rest).collect::<Vec<_>>())
        };
        let beside_pan = slope(
            mean((0..count).map(unexplained)),
            roughness(details.iter().map(|(_, chips)| &chips[2 * count])),
        );
        // Softening hides noise that the bands as delivered still show.
        let noise = (beside_pan - COLOUR_ROUGHNESS).max(0.0)
            + (band_roughness(samples.iter().map(|sample| &**sample)) / USUAL_ROUGHNESS - 1.0).max(0.0) / 2.0;
        // Detail of the scene's mean power counts as much as the ratio does.
        let doubt = moments.variance(2 * count).max(1e-30);
        let darkest = Some(darkest(samples.iter().flat_map(|sample| sample.few.iter().copied())))
            .filter(|darkest| is_from_black && darkest.is_finite());
        Self { boost, softness, noise, gains, least, most, floor, doubt, darkest }
    }

    pub(super) fn suits(&self, bands: usize) -> bool {
        [&self.gains, &self.least, &self.most].iter().all(|list| list.len() == bands)
    }

    pub(super) fn apply<'g>(&self, images: &Images<'g>) -> Value<'g> {
        let pan = if self.boost == 1.0 { images.pan } else { images.filtered_pan(&sharpening(self.boost)) };
        let bands =
            if self.softness == 0.0 { images.bands } else { images.bands.filter(&softening(self.softness)) };
        let (low, detail) = (images.reduce(pan), |image: Value<'g>| image - image.filter(&NEIGHBOURS));

        let expected = bands.over(low, self.floor).clamp(&*self.least, &*self.most) * &*self.gains;
        let (own, pans) = (detail(bands), detail(low));
        let unexpected = (expected.mul_add(pans * -1.0, own) * pans).filter(&NEIGHBOURS);
        let mut gain = unexpected.over((pans * pans).filter(&NEIGHBOURS) + self.doubt, self.doubt) + expected;
        if let Some(darkest) = self.darkest {
            gain = gain.clamp(
                f64::from(f32::MIN),
                bands.over(low.mul_add(1.0 / STEEPEST, -darkest / STEEPEST), self.floor),
            );
        }

        let each = images
            .reducing
            .iter()
            .map(|by| [0, 1].map(|axis| self.correction(&images.enlarging[axis], &by[axis])));
        let correction = by_band(&each.collect::<Vec<_>>());
        let consistent = |image: Value<'g>| images.enlarge(image.resample(&correction));
        images.enlarge(gain).mul_add(pan - consistent(low), consistent(bands))
    }

    /// `C` along one axis: the short filter that best undoes `enlarging` followed by `reducing`.
    fn correction(&self, enlarging: &Resampling, reducing: &Resampling) -> Resampling {
        const PIXELS: isize = 8;
        const FREQUENCIES: usize = 32;
        // What a few pixels take, by that way round, from those so far from them.
        let mut taken = BTreeMap::new();
        for pixel in 0..PIXELS {
            for (fine, weight) in (reducing.first(pixel)..).zip(reducing.weights(0, pixel..pixel + 1)) {
                for (other, share) in (enlarging.first(fine)..).zip(enlarging.weights(0, fine..fine + 1)) {
                    *taken.entry(other.abs_diff(pixel)).or_insert(0.0) +=
                        f64::from(weight * share) / PIXELS as f64;
                }
            }
        }
        let wave = |at: usize, away: usize| (PI * (at as f64 + 0.5) / FREQUENCIES as f64 * away as f64).cos();
        let kept = DVector::from_fn(FREQUENCIES, |at, _| {
            taken.iter().map(|(away, weight)| weight * wave(at, *away)).sum::<f64>()
        });
        let lacking =
            kept.map(|kept| slope(kept * kept * (1.0 + self.noise), kept * kept + self.noise) - kept);
        // Each pair of taps takes its own from the centre's, so that flat ground stays as it is.
        let pairs = DMatrix::from_fn(FREQUENCIES, CORRECTION_RADIUS, |at, tap| 2.0 * wave(at, tap + 1) - 2.0);
        let through = DMatrix::from_diagonal(&kept) * &pairs;
        let taps =
            solved(through.tr_mul(&through) + DAMPING * pairs.tr_mul(&pairs), through.tr_mul(&lacking));
        Resampling::symmetric(&[&[1.0 - 2.0 * taps.iter().sum::<f64>()], &*taps].concat())
    }
}
