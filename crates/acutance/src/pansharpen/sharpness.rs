//! How sharp a pan and its bands are as delivered, and the filters that bring both to a usual sensor's sharpness.

use std::f64::consts::PI;

use super::Grids;
use super::register::USUAL_NYQUIST;
use super::sample::{Sample, moments};
use super::survey::{Aligned, Survey};
use crate::Chip;
use crate::numeric::interpolate;
use crate::regression::slope;
use crate::sums::sum_over;

/// The [`roughness`] of ordinary ground through an MTF of 0.3 at Nyquist. Real scenes gave 1.33 to 1.43.
pub(super) const USUAL_ROUGHNESS: f64 = 1.45;
/// The most that the pan's MTF at Nyquist is raised: from a usual pan's 0.15 to usual bands' 0.3.
const MOST_BOOST: f64 = 2.0;
/// The most that a measured MTF is taken to be off by, as a factor.
const MOST_BIAS: f64 = 1.25;
/// Bands that have up to this much more fine detail than the pan accounts for are left as they are.
const TOLERATED_EXCESS: f64 = 1.05;
/// The outer tap of the softest filter that is tried on the bands, and of two sharper ones.
const SOFTENINGS: [f64; 3] = [0.25, 0.1, 0.0];

/// The taps that raise the pan's MTF at Nyquist by `boost`. Like a Gaussian's inverse, they do little below half of that.
pub(super) fn sharpening(boost: f64) -> [f64; 3] {
    // The gain is 1 + (boost − 1) (0.4 s² + 0.6 s⁴), where s = sin πf.
    let (second, fourth) = (0.4 * (boost - 1.0) / 4.0, 0.6 * (boost - 1.0) / 16.0);
    [1.0 + 2.0 * second + 6.0 * fourth, -second - 4.0 * fourth, fourth]
}

/// The taps that soften the bands, of which the outer is `softness`.
pub(super) fn softening(softness: f64) -> [f64; 2] {
    [1.0 - 2.0 * softness, softness]
}

pub(super) fn band_roughness<'a>(samples: impl IntoIterator<Item = &'a Sample>) -> f64 {
    roughness(&samples.into_iter().map(Sample::intensity).collect::<Vec<_>>())
}

/// The gain at Nyquist that makes the pan as rough, pixel to pixel, as the bands are or usual ones would be.
/// The ground is about as rough at one scale as at another, so a pan that is already sharp, or noisy, gets none.
pub(super) fn boost(samples: &[Sample]) -> f64 {
    let pan = roughness(samples.iter().map(|sample| &sample.pan));
    // Roughness grows about as the root of the boost.
    slope(band_roughness(samples).min(USUAL_ROUGHNESS), pan).powi(2).clamp(1.0, MOST_BOOST)
}

/// The MTF that takes the pan to the bands once it has this `boost`, if `measured` does so without.
pub(super) fn nyquist(measured: f64, boost: f64, grids: Grids) -> f64 {
    let ([centre, near, far], turn) = (sharpening(boost), PI / grids.mean_ratio());
    let found = measured / (centre + 2.0 * near * turn.cos() + 2.0 * far * (2.0 * turn).cos());
    // Aliasing and colour that the pan does not see bias the measurement, so the usual value gets half the say.
    found * (USUAL_NYQUIST / found).sqrt().clamp(1.0 / MOST_BIAS, MOST_BIAS)
}

/// The softness that leaves the bands no more fine detail, beside their broad detail, than the reduced pan has.
///
/// Bands that their provider has sharpened have more, which no blur of the pan can account for.
pub(super) fn softness(survey: &Survey) -> f64 {
    const BLUR: [f64; 3] = [6.0, 4.0, 1.0];
    let (count, broad) = (survey.bands(), |chip: &Chip| chip.filtered(&BLUR).without(&BLUR));
    let each = |sample: &Aligned| sample.bands.iter().chain([&sample.reduced]).map(broad).collect();
    let weights =
        moments(survey.threads, &survey.samples, each).regression(count, &(0..count).collect::<Vec<_>>());

    let powers = moments(survey.threads, &survey.samples, |sample| {
        let like_pan = sample.weighted_sum(&weights);
        let softened = SOFTENINGS.map(|softness| like_pan.filtered(&softening(softness)));
        [&sample.reduced].into_iter().chain(&softened).flat_map(|chip| [chip.detail(), broad(chip)]).collect()
    });
    let fineness = |chip: usize| slope(powers.variance(2 * chip), powers.variance(2 * chip + 1)).sqrt();
    let excesses = [1, 2, 3].map(|chip| slope(fineness(chip), fineness(0)));
    if excesses[2] > TOLERATED_EXCESS && excesses.is_sorted() {
        interpolate(&excesses, &SOFTENINGS, TOLERATED_EXCESS)
    } else {
        0.0
    }
}

/// The rms of the fourth differences, over that of second differences twice as wide.
pub(super) fn roughness<'a>(chips: impl IntoIterator<Item = &'a Chip>) -> f64 {
    let (mut fine, mut coarse, mut wide, mut near) = (0.0, 0.0, Vec::new(), Vec::new());
    let square = |value: f32| if value.is_nan() { 0.0 } else { value * value };
    for Chip { window, values, .. } in chips {
        // Large chips are sampled, every few rows.
        for row in (0..window.height.saturating_sub(4)).step_by(window.height.div_ceil(32)) {
            for step in [1, window.width] {
                let at = |k: usize| {
                    values[row * window.width + k * step..][..window.width.saturating_sub(4)].iter()
                };
                for (bends, away) in [(&mut wide, 2), (&mut near, 1)] {
                    bends.clear();
                    bends
                        .extend(at(2 - away).zip(at(2)).zip(at(2 + away)).map(|((a, b), c)| a + c - 2.0 * b));
                }
                fine += sum_over(&wide, &near, |wide, near| square(wide - 4.0 * near));
                coarse += sum_over(&wide, &near, |wide, near| square(wide + 0.0 * near));
            }
        }
    }
    slope(fine, coarse).sqrt()
}
