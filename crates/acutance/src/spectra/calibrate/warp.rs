//! Registering each sub-image of the checkerboard to the central one, by a cubic warp.

use nalgebra::{DMatrix, DVector, Matrix2};

use super::lenslets::Lenslets;
use crate::error::require;
use crate::numeric::{best, dot, mean, mean_and_deviation, quantile};
use crate::spectra::calibration::{TERMS, Warps};
use crate::{Chip, Error, Result, parallel};

/// A Gaussian of 1.2 pixels, which hides the noise and the aliasing.
const BLUR: [f64; 4] = [1.0, 0.707, 0.249, 0.044];
/// The most points of the board that are compared: those on its steepest edges.
const POINTS: usize = 6000;
/// The unknowns: the two cubics, and a sub-image's gain and level.
const UNKNOWNS: usize = 2 * TERMS + 2;
const MOST_STEPS: usize = 30;
/// A step that moves no point by more than this, in pixels, ends the fit.
const SETTLED: f64 = 1e-3;
/// The least contrast of a board, the least that its weaker direction has of its edges, and the most of it that a fit leaves.
const LEAST_CONTRAST: f64 = 0.05;
const LEAST_CROSSING: f64 = 0.1;
const MOST_LEFT: f64 = 0.3;

/// The points of the central sub-image that the others are compared at.
struct Board {
    terms: Vec<[f64; TERMS]>,
    values: Vec<f64>,
    /// Takes the differences at those points to the step that best explains them.
    solver: DMatrix<f64>,
    deviation: f64,
    /// The rms gradient.
    steepness: f64,
}

/// A sub-image, blurred across its dead pixels.
fn blurred(board: &Chip, lenslets: &Lenslets, index: usize) -> Chip {
    let chip = board.crop(lenslets.cells[index].0);
    let [sums, weights] = [
        chip.map(|value| if value.is_finite() { value } else { 0.0 }),
        chip.map(|value| f32::from(value.is_finite())),
    ]
    .map(|chip| chip.filtered(&BLUR));
    sums.zip(&weights, |sum, weight| if weight > 0.85 { sum / weight } else { f32::NAN })
}

/// The chip's value at a place in the frame, or NaN outside it.
fn at(chip: &Chip, place @ [x, y]: [f64; 2]) -> f64 {
    let window = chip.window;
    let is_inside = (window.col as f64..(window.cols().end - 1) as f64).contains(&x)
        && (window.row as f64..(window.rows().end - 1) as f64).contains(&y);
    if is_inside { bilinear(chip, place).into() } else { f64::NAN }
}

fn not_found(cause: &str) -> Error {
    Error::Invalid(format!(
        "the checkerboard was not found: {cause}\n  check that --checkerboard shows one, in focus and with no fringes"
    ))
}

/// The warps, and the rms shift in pixels that would account for what each leaves.
pub(super) fn register(threads: usize, board: &Chip, lenslets: &Lenslets) -> Result<(Warps, Vec<f64>)> {
    let (cell, centre) = lenslets.cells[lenslets.central];
    let mut warps = Warps { centre, unit: cell.width.max(cell.height) as f64 / 2.0, cubics: Vec::new() };
    let central = Board::new(&blurred(board, lenslets, lenslets.central), &warps)?;
    let fit = |index: &usize| {
        let fitted = central.fit(&blurred(board, lenslets, *index), lenslets.cells[*index].1, warps.unit);
        fitted.ok_or_else(|| not_found(&format!("sub-image {} does not match the central one", index + 1)))
    };
    let fits = parallel::map(threads, &(0..lenslets.cells.len()).collect::<Vec<_>>(), fit);
    let residuals;
    (warps.cubics, residuals) = fits.into_iter().collect::<Result<(Vec<_>, Vec<_>)>>()?;
    Ok((warps, residuals))
}

impl Board {
    fn new(chip: &Chip, warps: &Warps) -> Result<Self> {
        let point = |([x, y], value): ([f64; 2], f64)| {
            let [x, y] = [x + chip.window.col as f64, y + chip.window.row as f64];
            let gradient = [
                at(chip, [x + 1.0, y]) - at(chip, [x - 1.0, y]),
                at(chip, [x, y + 1.0]) - at(chip, [x, y - 1.0]),
            ];
            Some((warps.terms([x, y]), value, gradient.map(|step| step / 2.0)))
                .filter(|_| !(gradient[0] + gradient[1]).is_nan())
        };
        let mut points: Vec<_> = chip.pixels().filter_map(point).collect();
        let (level, deviation) = mean_and_deviation(points.iter().map(|point| point.1));
        if deviation.is_nan() || deviation <= LEAST_CONTRAST * level.abs().max(LEAST_CONTRAST) {
            return Err(not_found("the central sub-image is even"));
        }
        let least = quantile(points.iter().map(|point| dot(&point.2, &point.2)), 0.65);
        points.retain(|point| dot(&point.2, &point.2) >= least);
        let points: Vec<_> = points.iter().step_by(points.len().div_ceil(POINTS)).collect();
        let edges = Matrix2::from_fn(|i, j| mean(points.iter().map(|point| point.2[i] * point.2[j])));
        if edges.symmetric_eigenvalues().min() < LEAST_CROSSING * edges.trace() {
            return Err(not_found("the central sub-image has stripes, as fringes are"));
        }

        let slopes = DMatrix::from_fn(UNKNOWNS, points.len(), |unknown, index| {
            let (terms, value, gradient) = points[index];
            gradient
                .get(unknown / TERMS)
                .map_or([*value, 1.0][unknown % 2], |gradient| gradient * terms[unknown % TERMS])
        });
        // Where the board does not reach, the higher terms stay small.
        let normal = &slopes * slopes.transpose()
            + DMatrix::identity(UNKNOWNS, UNKNOWNS) * 1e-6 * edges.trace() * points.len() as f64;
        require!(points.len() > 4 * UNKNOWNS, "the sub-images are too small to register");
        let solver = normal.cholesky().ok_or_else(|| not_found("it has too few edges"))?.solve(&slopes);
        let (terms, values) = points.iter().map(|(terms, value, _)| (*terms, *value)).unzip();
        Ok(Self { terms, values, solver, deviation, steepness: edges.trace().sqrt() })
    }

    /// The warp to `chip`, whose middle is given, and its residual, by Gauss and Newton's method.
    fn fit(&self, chip: &Chip, [x, y]: [f64; 2], unit: f64) -> Option<([[f64; TERMS]; 2], f64)> {
        let moved = |[dx, dy]: [f64; 2]| {
            let mut cubic = [[0.0; TERMS]; 2];
            (cubic[0][0], cubic[0][1], cubic[1][0], cubic[1][2]) = (x + dx, unit, y + dy, unit);
            cubic
        };
        let differences = |cubic: [[f64; TERMS]; 2], [gain, level]: [f64; 2], step: usize| {
            let pairs = self.terms.iter().zip(&self.values).step_by(step);
            pairs.map(move |(terms, value)| {
                (at(chip, cubic.map(|along| dot(&along, terms))) - level) / gain - value
            })
        };
        // Parallax moves the scene within its stop, but by less than a square.
        let reach = (unit / 15.0) as i32;
        let shifts =
            (-reach..=reach).flat_map(|dy| (-reach..=reach).map(move |dx| moved([dx, dy].map(f64::from))));
        let likeness = |cubic: &_| {
            -mean_and_deviation(
                differences(*cubic, [1.0, 0.0], self.terms.len().div_ceil(200)).filter(|left| !left.is_nan()),
            )
            .1
        };
        let (mut cubic, mut light) = (best(shifts, likeness)?, [1.0, 0.0]);

        for _ in 0..MOST_STEPS {
            let left = DVector::from_iterator(self.terms.len(), differences(cubic, light, 1));
            let step = &self.solver * left.map(|left| if left.is_nan() { 0.0 } else { left });
            cubic.as_flattened_mut().iter_mut().zip(&step).for_each(|(term, step)| *term -= step);
            light = [light[0] * (1.0 + step[2 * TERMS]), light[1] + light[0] * step[2 * TERMS + 1]];
            if step.rows(0, 2 * TERMS).amax() < SETTLED {
                break;
            }
        }
        let left: Vec<_> = differences(cubic, light, 1).filter(|left| !left.is_nan()).collect();
        let rms = mean(left.iter().map(|left| left * left)).sqrt();
        (2 * left.len() > self.terms.len() && rms < MOST_LEFT * self.deviation)
            .then_some((cubic, rms / self.steepness))
    }
}

/// The value between the four pixels around a place, which must have them.
fn bilinear(chip: &Chip, [x, y]: [f64; 2]) -> f32 {
    let (col, row, width) = (x as usize, y as usize, chip.window.width);
    let (right, down, at) = ((x - col as f64) as f32, (y - row as f64) as f32, chip.window.index(col, row));
    let along = |at: usize| chip.values[at] + right * (chip.values[at + 1] - chip.values[at]);
    along(at) + down * (along(at + width) - along(at))
}
