//! Measuring how far the bands lie from where they are said to, and how blurred they are beside the pan.
//!
//! Both are those at which the fine detail of the reduced pan is best explained by that of the bands.

use acutance_raster::Window;

use super::grids::nyquist_of;
use super::sample::Sample;
use super::{Align, Alignment, Grids, Pair};
use crate::moments::Moments;
use crate::numeric::{best, sigma_of};
use crate::regression::{slope, solved};
use crate::sums::sum_over;
use crate::{Chip, Result, parallel};

/// The farthest that the bands are looked for, in their own pixels. A match that far off is not trusted.
pub(super) const SEARCH: usize = 5;
/// The bands' MTF at their Nyquist, where nothing else is known.
pub(super) const USUAL_NYQUIST: f64 = 0.3;
/// The windows that agree best are the ones fitted. That leaves out cloud, which moves between exposures.
const FITTED: usize = 12;
const MOST_STEPS: usize = 12;
/// The step of the derivatives, and the change at which the fit has settled, in the bands' pixels.
const NUDGE: f64 = 0.02;
const SETTLED: f64 = 0.004;
/// A fit is believed if it explains this much of the pan's detail, and leaves the shift this sure, in the bands' pixels.
const LEAST_EXPLAINED: f64 = 0.2;
const MOST_DOUBT: f64 = 0.05;

#[derive(Clone, Copy, Debug)]
pub(super) struct Registration {
    /// In pan pixels.
    pub(super) shift: [f64; 2],
    /// The MTF, at the bands' Nyquist, that takes the pan to them.
    pub(super) nyquist: f64,
}

impl Registration {
    /// The shift to allow for, and how it is known.
    pub(super) fn applied(found: Option<Self>, align: Align) -> ([f64; 2], Alignment) {
        match found {
            _ if align == Align::None => ([0.0; 2], Alignment::Off),
            Some(found) => (found.shift, Alignment::Measured),
            None => ([0.0; 2], Alignment::Unmeasurable),
        }
    }
}

impl Pair<'_> {
    /// A survey, and if it `is_wanted` and can be had, what it shows of the shift and the blur.
    pub(super) fn registered(&self, is_wanted: bool) -> Result<(Vec<Sample>, Option<Registration>)> {
        let judge = |samples: &[Sample]| {
            if is_wanted { register(self.fitters(), samples, self.grids).map(Some) } else { Some(None) }
        };
        self.survey(judge).map(|(samples, found)| (samples, found.flatten()))
    }

    /// The shift to allow for, and how it is known.
    pub(crate) fn alignment(&self, align: Align) -> Result<([f64; 2], Alignment)> {
        let found = if align == Align::Auto { self.registered(true)?.1 } else { None };
        Ok(Registration::applied(found, align))
    }
}

/// The shift and the blur, unless the samples do not tell.
fn register(threads: usize, samples: &[Sample], grids: Grids) -> Option<Registration> {
    let matches = parallel::map(threads, samples, |sample| Matches::of(sample, grids));
    let offsets = (0..Matches::SIDE).flat_map(|y| (0..Matches::SIDE).map(move |x| [x, y]));
    let offset = best(offsets, |offset| {
        matches.iter().map(|matches| matches.explained(*offset) * matches.count).sum()
    })?;
    if offset.iter().any(|at| [0, Matches::SIDE - 1].contains(at)) {
        return None;
    }

    let mut ranked: Vec<_> =
        samples.iter().zip(&matches).filter(|(_, matches)| matches.explained(offset) > 0.0).collect();
    let merit = |matches: &Matches| matches.explained(offset) * matches.count;
    ranked.sort_by(|a, b| merit(b.1).total_cmp(&merit(a.1)));
    // Each is scaled by what the match leaves unexplained, so that no bright window outvotes the rest.
    let weighted = |(sample, matches): (_, &Matches)| {
        let explained = matches.explained(offset).min(0.9);
        let details: Vec<_> = Sample::details(sample);
        (sample, details, (explained / (1.0 - explained) * matches.count / matches.pan_power).sqrt())
    };
    let fitted: Vec<_> = ranked.into_iter().take(FITTED).map(weighted).collect();

    // Along x and y, and the Gaussian's deviation, all in the bands' pixels.
    let mut found =
        [offset[0] as f64 - SEARCH as f64, offset[1] as f64 - SEARCH as f64, sigma_of(USUAL_NYQUIST)];
    // Bands that were enlarged to the pan's grid are blurred over several of their pixels.
    let sigmas = [0.25, (4.0 / grids.mean_ratio()).max(0.8)];
    let as_registration = |[x, y, sigma]: [f64; 3]| Registration {
        shift: [x * grids.ratio[0], y * grids.ratio[1]],
        nyquist: nyquist_of(sigma),
    };
    for round in 0..MOST_STEPS {
        let moments = parallel::map(threads, &fitted, |(sample, bands, scale)| {
            let detail = |at: [f64; 3]| {
                let Registration { shift, nyquist } = as_registration(at);
                grids.shifted(shift).reduce(&sample.pan, nyquist, sample.window()).detail()
            };
            let here = detail(found);
            let slopes = [0, 1, 2].map(|axis| {
                let nudged =
                    std::array::from_fn(|other| found[other] + if other == axis { NUDGE } else { 0.0 });
                detail(nudged).zip(&here, |there, here| (there - here) / NUDGE as f32)
            });
            Moments::of_chips(bands.iter().cloned().chain([here]).chain(slopes)).scaled(*scale)
        });
        let (step, is_sure) = improvement(&moments.into_iter().reduce(Moments::merged)?)?;
        let before = found;
        // A fit that is slow to settle is swinging, and shorter steps end that.
        let pace = if round < MOST_STEPS / 2 { 1.0 } else { 0.5 };
        found = [0, 1, 2].map(|axis| found[axis] + pace * step[axis].clamp(-0.4, 0.4));
        found[2] = found[2].clamp(sigmas[0], sigmas[1]);
        if found.iter().zip(before).all(|(now, before)| (now - before).abs() < SETTLED * found[2].max(1.0)) {
            return (is_sure && found[..2].iter().all(|at| at.abs() < SEARCH as f64))
                .then(|| as_registration(found));
        }
    }
    None
}

/// Gauss and Newton's step, and whether it can be trusted, from the moments of the bands' detail, the
/// pan's, and its three derivatives.
fn improvement(moments: &Moments) -> Option<([f64; 3], bool)> {
    let pan = moments.means.len() - 4;
    let weights = moments.regression(pan, &(0..pan).collect::<Vec<_>>());
    // The bands' sum is what gets explained, so that their noise biases nothing, and no blur gains by fading the pan.
    let terms: Vec<_> = (pan..pan + 4).collect();
    let with_sum: Vec<_> = terms.iter().map(|term| moments.covariance_with_sum(*term, &weights)).collect();
    let factors = solved(moments.among(&terms), with_sum.clone().into());
    let left = moments.of_sum(&weights).1 - factors.iter().zip(&with_sum).map(|(a, b)| a * b).sum::<f64>();
    let inverse = moments.among(&terms).try_inverse().filter(|_| factors[0] > 0.0)?;
    let doubt = (left.max(0.0) * inverse[(1, 1)].max(inverse[(2, 2)]) / moments.count).sqrt() / factors[0];
    let is_sure = slope(with_sum[0], moments.variance(pan)) >= LEAST_EXPLAINED
        && doubt <= MOST_DOUBT
        && moments.count > 8.0 * (pan + 4) as f64;
    Some(([1, 2, 3].map(|term| factors[term] / factors[0]), is_sure))
}

/// How alike a sample's pan and bands are at each whole shift.
struct Matches {
    /// The squared correlations, row after row, with no shift in the middle.
    explained: Vec<f64>,
    count: f64,
    pan_power: f64,
}

impl Matches {
    const SIDE: usize = 2 * SEARCH + 1;

    fn of(sample: &Sample, grids: Grids) -> Self {
        let known = |chip: Chip| chip.map(|value| if value.is_nan() { 0.0 } else { value });
        let power = |chip: &Chip| sum_over(&chip.values, &chip.values, |a, b| a * b);
        let details = sample.details();
        let count = details[0].pixels().count() as f64;
        // Each band has an equal say, whatever its contrast.
        let standard = details.into_iter().map(known).map(|band| {
            let scale = slope(1.0, power(&band).sqrt()) as f32;
            band.map(|value| value * scale)
        });
        let bands = standard.reduce(|sum, band| sum.zip(&band, |a, b| a + b)).expect("there are bands");

        let Window { width, height, .. } = sample.window();
        let around = Window { width: width + 2 * SEARCH, height: height + 2 * SEARCH, ..sample.window() };
        let start = grids.shifted(grids.ratio.map(|ratio| -ratio * SEARCH as f64));
        let pan = known(start.reduce(&sample.pan, USUAL_NYQUIST, around).detail());
        let (pan_power, band_power) =
            (power(&pan) * (width * height) as f64 / around.area() as f64, power(&bands));
        // With the bands' rows as long as the pan's, a shift is one offset for the whole window.
        let padded: Vec<_> =
            bands.values.chunks(width).flat_map(|row| row.iter().copied().chain([0.0; 2 * SEARCH])).collect();
        let padded = &padded[..padded.len() - 2 * SEARCH];
        let explained = |index: usize| {
            let shifted =
                &pan.values[index / Self::SIDE * around.width + index % Self::SIDE..][..padded.len()];
            slope(sum_over(padded, shifted, |a, b| a * b).powi(2), pan_power * band_power)
        };
        Self { explained: (0..Self::SIDE.pow(2)).map(explained).collect(), count, pan_power }
    }

    fn explained(&self, [x, y]: [usize; 2]) -> f64 {
        self.explained[y * Self::SIDE + x]
    }
}
