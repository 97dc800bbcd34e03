//! Fitting the field's standard methods to a survey.

use acutance_raster::Window;

use super::injection::{Injection, MOST_RATIO};
use super::sample::moments;
use super::survey::Survey;
use super::{Grids, Interpolation};
use crate::Result;
use crate::error::require;
use crate::numeric::quantile;
use crate::regression::slope;

/// The part of a band's pixels that are darker than its haze. The very darkest may be a defect.
const BELOW_HAZE: f64 = 0.001;

impl Survey<'_> {
    fn all_bands(&self) -> Vec<usize> {
        (0..self.bands()).collect()
    }

    /// The scale and the offset that give a pan of this mean and variance those of the bands' weighted sum.
    fn matching(&self, (pan_mean, pan_variance): (f64, f64), weights: &[f64]) -> (f64, f64) {
        let (mean, variance) = self.moments.of_sum(weights);
        let scale = slope(variance, pan_variance).sqrt();
        (scale, mean - scale * pan_mean)
    }

    /// The mean and the variance of the pan itself, where the bands are valid.
    fn full_pan(&self) -> (f64, f64) {
        let moments = moments(self.threads, &self.samples, |sample| {
            let pan = sample.pan.crop(self.grids.pan_window(sample.window(), sample.pan.window));
            let (intensity, nearest) = (sample.intensity(), self.grids.enlarging(Interpolation::Nearest));
            let mask = intensity
                .values
                .iter()
                .any(|value| value.is_nan())
                .then(|| intensity.resampled(&nearest, pan.window));
            vec![mask.map(|mask| pan.zip(&mask, |pan, mask| pan + 0.0 * mask)).unwrap_or(pan)]
        });
        (moments.means[0], moments.variance(0))
    }

    fn reduced_pan(&self) -> (f64, f64) {
        (self.moments.means[self.bands()], self.moments.variance(self.bands()))
    }

    /// A ratio of brightnesses means nothing unless they are measured from black.
    fn require_brightness(&self) -> Result<()> {
        require!(
            self.moments.means.iter().all(|mean| *mean > 0.0),
            "this method takes ratios, and the pan or a band is not above 0 on average\n  leave out --method"
        );
        Ok(())
    }

    pub(super) fn ihs(&self) -> Result<Injection> {
        self.require_brightness()?;
        let weights = vec![1.0 / 3.0; 3];
        let (scale, offset) = self.matching(self.full_pan(), &weights);
        Ok(Injection::Ratio { weights, haze: vec![0.0; 3], scale, offset, most: MOST_RATIO })
    }

    pub(super) fn fast_ihs(&self, weights: Option<&[f64]>) -> Injection {
        let weights = weights.map_or_else(|| vec![1.0; self.bands()], <[f64]>::to_vec);
        let sum: f64 = weights.iter().sum();
        let weights: Vec<_> = weights.iter().map(|weight| weight / sum).collect();
        let (scale, offset) = self.matching(self.full_pan(), &weights);
        Injection::Substitution { weights, gains: vec![1.0; self.bands()], scale, offset }
    }

    /// With no weights given, they are those whose sum is nearest to the pan, so that the bands keep their brightness.
    pub(super) fn brovey(&self, weights: Option<&[f64]>) -> Result<Injection> {
        self.require_brightness()?;
        let fitted = || self.moments.about_zero().positive_regression(self.bands(), &self.all_bands());
        let weights = weights.map_or_else(fitted, <[f64]>::to_vec);
        let most = MOST_RATIO * slope(self.reduced_pan().0, self.moments.of_sum(&weights).0);
        Ok(Injection::Ratio { weights, haze: vec![0.0; self.bands()], scale: 1.0, offset: 0.0, most })
    }

    pub(super) fn bt_h(&self) -> Result<Injection> {
        let weights = self.moments.positive_regression(self.bands(), &self.all_bands());
        require!(
            weights.iter().any(|weight| *weight > 0.0),
            "no band is bright where the pan is\n  leave out --method"
        );
        let haze_of = |band: usize| {
            let pixels = self.samples.iter().flat_map(|sample| sample.bands[band].pixels());
            quantile(pixels.map(|(_, value)| value), BELOW_HAZE)
        };
        let haze: Vec<_> = (0..self.bands()).map(haze_of).collect();
        let (scale, offset) = self.matching(self.reduced_pan(), &weights);
        let offset = offset - weights.iter().zip(&haze).map(|(weight, haze)| weight * haze).sum::<f64>();
        Ok(Injection::Ratio { weights, haze, scale, offset, most: MOST_RATIO })
    }

    pub(super) fn gsa(&self) -> Injection {
        let weights = self.moments.regression(self.bands(), &self.all_bands());
        let (mean, variance) = self.moments.of_sum(&weights);
        let gains = (0..self.bands())
            .map(|band| slope(self.moments.covariance_with_sum(band, &weights), variance))
            .collect();
        Injection::Substitution { weights, gains, scale: 1.0, offset: mean - self.reduced_pan().0 }
    }

    /// One scale down, each band's lost detail is fitted by the pan, less some of each blurred band.
    pub(super) fn bdsd_pc(&self, resampling: Interpolation) -> Injection {
        let (count, ratio) = (self.bands(), self.grids.ratio);
        let moments = moments(self.threads, &self.samples, |sample| {
            let window = sample.window();
            let down = Grids { corner: [window.col as f64, window.row as f64], ..self.grids };
            let [width, height] =
                [0, 1].map(|axis| ([window.width, window.height][axis] as f64 / ratio[axis]).ceil() as usize);
            let blurred: Vec<_> = (sample.bands.iter().zip(self.nyquist))
                .map(|(band, nyquist)| {
                    band.resampled(&down.reducing(*nyquist), Window { col: 0, row: 0, width, height })
                })
                .map(|small| small.resampled(&down.enlarging(resampling), window))
                .collect();
            let pan = sample.reduced.clone();
            let lost =
                sample.bands.iter().zip(&blurred).map(|(band, blurred)| band.zip(blurred, |a, b| a - b));
            blurred.iter().map(|band| band.map(|value| -value)).chain([pan]).chain(lost).collect()
        });
        let (moments, predictors) = (moments.about_zero(), (0..=count).collect::<Vec<_>>());
        let fits: Vec<_> =
            (0..count).map(|band| moments.positive_regression(count + 1 + band, &predictors)).collect();
        let entry = |at: usize| f64::from(at / count == at % count) - fits[at / count][at % count];
        Injection::Mixture {
            matrix: (0..count * count).map(entry).collect(),
            gains: fits.iter().map(|fit| fit[count]).collect(),
        }
    }

    /// Each band's regression on the pan.
    fn gains(&self) -> Vec<f64> {
        (0..self.bands())
            .map(|band| slope(self.moments.covariance(band, self.bands()), self.reduced_pan().1))
            .collect()
    }

    pub(super) fn mtf_glp(&self) -> Injection {
        Injection::Addition { gains: self.gains() }
    }

    pub(super) fn mtf_glp_hpm(&self) -> Result<Injection> {
        self.require_brightness()?;
        // Any steeper, and a black pan would match to less than nothing.
        let steepest = self.moments.means.iter().map(|mean| mean / self.reduced_pan().0);
        let gains: Vec<_> =
            self.gains().into_iter().zip(steepest).map(|(gain, steepest)| gain.min(steepest)).collect();
        let offsets = gains
            .iter()
            .zip(&self.moments.means)
            .map(|(gain, mean)| mean - gain * self.reduced_pan().0)
            .collect();
        Ok(Injection::Modulation { gains, offsets })
    }
}
