//! Each sample's path difference, from the lasers' fringes and the white light's burst.

use std::f64::consts::TAU;

use acutance_raster::Window;
use nalgebra::{DMatrix, DVector};

use super::fringes::{Fringes, scattered};
use crate::error::require;
use crate::numeric::{best, dot, mean, quantile, span};
use crate::spectra::calibration::{Dispersion, Warps};
use crate::{Chip, Result};

/// The most that a crystal's birefringence at one line is taken to be of that at another.
const MOST_DISPERSION: f64 = 1.22;
/// The white frame is gathered in so many bins for each fringe.
const BINS: f64 = 16.0;
/// The least that a burst stands above what is usual in the frame.
const LEAST_BURST: f64 = 8.0;
const LEAST_AGREEMENT: f64 = 0.5;

/// Path differences are those at the middle line, in micrometres.
pub(super) struct Measured {
    pub(super) of_sub_images: Vec<f64>,
    pub(super) of_points: Vec<f32>,
    pub(super) residual: f64,
    pub(super) dispersion: Dispersion,
    pub(super) birefringence: Vec<[f64; 2]>,
    pub(super) polarity: f64,
    /// The mean cosine of the lines' phases at the zero path.
    pub(super) agreement: f64,
}

/// `lines` are in order of wavelength, and `white` has been divided by the flat.
pub(super) fn measure(
    mut lines: Vec<Fringes>,
    white: &Chip,
    warps: &Warps,
    window: Window,
) -> Result<Measured> {
    let slope = |line: &Fringes| [line.quadratic[1], line.quadratic[2]];
    // The path rises along the axis that it changes faster on.
    let [x, y] = slope(&lines[0]);
    let rising = [x, y].map(|along| along * if x.abs() > y.abs() { x.signum() } else { y.signum() });
    lines.iter_mut().filter(|line| dot(&slope(line), &rising) < 0.0).for_each(Fringes::reverse);
    let reference = &lines[lines.len() / 2];
    let radians = TAU * 1000.0 / reference.nanometres;

    // How many turns each line makes for one of the reference's.
    let places: Vec<_> = scattered(white, white.window, 1000).map(|(place, _)| place).collect();
    let centred = |line: &Fringes| {
        let phases = DVector::from_iterator(places.len(), places.iter().map(|place| line.phase(*place)));
        phases.add_scalar(-phases.mean())
    };
    let rates: Vec<_> = lines
        .iter()
        .map(|line| centred(line).dot(&centred(reference)) / centred(reference).norm_squared())
        .collect();
    let birefringence: Vec<_> = lines
        .iter()
        .zip(&rates)
        .map(|(line, rate)| [line.nanometres, rate * line.nanometres / reference.nanometres])
        .collect();
    let dispersion = dispersion(&birefringence)?;

    let (zero, polarity, agreement) = zero_path(&lines, reference, white)?;
    let offsets = |sub_image: usize| {
        lines.iter().zip(&rates).map(move |(line, rate)| line.offsets[sub_image] / rate / radians)
    };
    let samples = warps.cubics.len();
    let own: Vec<_> = (0..samples).map(|sub_image| mean(offsets(sub_image))).collect();
    let disagreement = mean(
        (0..samples)
            .flat_map(|sub_image| offsets(sub_image).map(move |offset| (offset, sub_image)))
            .map(|(offset, sub_image)| (offset - own[sub_image]).powi(2)),
    );

    // The paths of all samples are split into one for each sub-image and one for each point.
    let (mut of_sub_images, mut of_points, mut squares) = (vec![0.0; samples], Vec::new(), 0.0);
    for pixel in window.cut(1, 1) {
        let places = warps.places(warps.terms([pixel.col as f64, pixel.row as f64]));
        let paths: Vec<_> =
            places.zip(&own).map(|(place, own)| (reference.phase(place) - zero) / radians + own).collect();
        let point = mean(paths.iter().copied());
        for (sum, path) in of_sub_images.iter_mut().zip(paths) {
            *sum += (path - point) / window.area() as f64;
            squares += (path - point).powi(2) / window.area() as f64;
        }
        of_points.push(point);
    }
    let unsplit = (squares - dot(&of_sub_images, &of_sub_images)).max(0.0) / samples as f64;
    let middle = mean(of_points.iter().copied());
    of_sub_images.iter_mut().for_each(|path| *path += middle);

    let [least, most] = span(of_sub_images.iter().copied());
    let (step, shortest) = ((most - least) / (samples - 1) as f64, lines[0].nanometres);
    require!(
        2.0 * step * dispersion.frequency(reference.nanometres) < 1.0,
        "the sub-images are {:.0} nm of path apart, too far to resolve the lines from {shortest} nm\n  check the lines' wavelengths",
        1000.0 * step
    );
    let of_points = of_points.into_iter().map(|path| (path - middle) as f32).collect();
    Ok(Measured {
        of_sub_images,
        of_points,
        residual: (disagreement + unsplit).sqrt(),
        dispersion,
        birefringence,
        polarity,
        agreement,
    })
}

/// The curve through each line's wavelength and birefringence, with as many terms as they allow.
fn dispersion(points: &[[f64; 2]]) -> Result<Dispersion> {
    let [least, most] = span(points.iter().map(|point| point[1]));
    let steps = || points.windows(2).map(|pair| pair[1][1] / pair[0][1] - 1.0);
    require!(
        least > 0.0
            && most <= MOST_DISPERSION * least
            && (steps().all(|step| step < 0.002) || steps().all(|step| step > -0.002)),
        "the lines' fringes do not fit their wavelengths\n  check that each --line has its own frame"
    );
    let terms = DMatrix::from_fn(points.len(), points.len().min(4), |point, term| {
        Dispersion::terms(points[point][0])[term]
    });
    let values = DVector::from_iterator(points.len(), points.iter().map(|point| point[1]));
    let weights = terms.svd(true, true).solve(&values, 1e-12).expect("both factors were computed");
    Ok(Dispersion(std::array::from_fn(|term| weights.get(term).copied().unwrap_or(0.0))))
}

/// The reference line's phase at the zero path, whether that is bright or dark, and how well the lines agree.
fn zero_path(lines: &[Fringes], reference: &Fringes, white: &Chip) -> Result<(f64, f64, f64)> {
    let pixels: Vec<_> = scattered(white, white.window, 400_000)
        .map(|(place, value)| (reference.phase(place) * BINS / TAU, value))
        .collect();
    let ([first, last], level) =
        (span(pixels.iter().map(|pixel| pixel.0)), quantile(pixels.iter().map(|pixel| pixel.1), 0.5));
    let mut bins = vec![(0.0, 0.0); (last - first) as usize + 1];
    for (bin, value) in pixels {
        let (sum, count) = &mut bins[(bin - first) as usize];
        (*sum, *count) = (*sum + value - level, *count + 1.0);
    }
    let swings: Vec<_> =
        bins.iter().map(|(sum, count)| if *count >= 4.0 { sum / count } else { f64::NAN }).collect();
    let usual = quantile(swings.iter().filter(|swing| !swing.is_nan()).map(|swing| swing.abs()), 0.5);
    let peak = best(0..swings.len(), |bin| swings[*bin].abs()).unwrap_or(0);
    require!(
        swings[peak].abs() > (LEAST_BURST * usual).max(0.05 * level) && level > 0.0,
        "the white frame shows no burst of fringes at a zero path\n  check that --white is broad light with fringes, and that no frames are swapped"
    );
    let (burst, polarity) = ((first + peak as f64 + 0.5) * TAU / BINS, swings[peak].signum());

    // The burst says which fringe, and the lines say where in it. They are compared along the path's steepest rise.
    let direction = [reference.quadratic[1], reference.quadratic[2]];
    let place = |along: f64| {
        [0, 1].map(|axis| {
            reference.centre[axis] + along * direction[axis] * reference.unit / dot(&direction, &direction)
        })
    };
    let at_burst = (0..20).fold(0.0, |along, _| along + burst - reference.phase(place(along)));
    let agreement = |along: &f64| polarity * mean(lines.iter().map(|line| line.phase(place(*along)).cos()));
    let zero = best((-1000..=1000).map(|step| at_burst + f64::from(step) * TAU / 4000.0), agreement)
        .unwrap_or(at_burst);
    require!(
        agreement(&zero) > LEAST_AGREEMENT,
        "the lines do not peak together at the white frame's zero path\n  take all the frames without touching the camera"
    );
    Ok((reference.phase(place(zero)), polarity, agreement(&zero)))
}
