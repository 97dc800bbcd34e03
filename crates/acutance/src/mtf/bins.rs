//! What a smooth fit left over, gathered by distance from the target.

use nalgebra::DVector;

use super::smooth_fit::SmoothFit;

/// Bins to a pixel: everywhere, and besides those within so many pixels of the target. Both are finer than anything
/// that the MTF passes there.
const EVERYWHERE: f64 = 3.0;
const NEARBY: (f64, f64) = (9.0, 4.0);

/// Misfits in units of the fit's scale.
pub(super) struct Bins {
    pub(super) across: Vec<f64>,
    /// The root of each bin's count, and its mean value times that.
    pub(super) weights: DVector<f64>,
    pub(super) values: DVector<f64>,
    /// The sum of squares of the samples about their bins' means.
    pub(super) scatter: f64,
}

impl Bins {
    pub(super) fn new(fit: &SmoothFit) -> Self {
        let key =
            |across: f64| (NEARBY.0 * across.clamp(-NEARBY.1, NEARBY.1) + EVERYWHERE * across).floor() as i64;
        let mut samples: Vec<_> = fit
            .samples
            .iter()
            .zip(&fit.misfits)
            .map(|(sample, [misfit, _])| (key(sample.across), sample.across, misfit / fit.scale))
            .collect();
        samples.sort_by_key(|sample| sample.0);
        let (mut across, mut weights, mut values, mut scatter) = (Vec::new(), Vec::new(), Vec::new(), 0.0);
        for bin in samples.chunk_by(|a, b| a.0 == b.0) {
            let count = bin.len() as f64;
            let value = bin.iter().map(|sample| sample.2).sum::<f64>() / count;
            across.push(bin.iter().map(|sample| sample.1).sum::<f64>() / count);
            weights.push(count.sqrt());
            values.push(count.sqrt() * value);
            scatter += bin.iter().map(|sample| (sample.2 - value).powi(2)).sum::<f64>();
        }
        Self { across, weights: weights.into(), values: values.into(), scatter }
    }
}
