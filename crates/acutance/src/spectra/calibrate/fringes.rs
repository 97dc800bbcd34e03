//! The phase of a laser's fringes, as one quadratic over the whole frame.

use std::f64::consts::{PI, TAU};

use acutance_raster::Window;
use num_complex::Complex64;

use super::lenslets::Lenslets;
use crate::error::require;
use crate::numeric::{dot, least_squares, mean, mean_and_deviation};
use crate::spectra::calibration::terms;
use crate::{Chip, Result};

/// The terms of a quadratic.
const QUADRATIC: usize = 6;
/// The pixels that each fit takes, about.
const POINTS: usize = 12_000;
/// What the part fitted grows by, which is little enough for the phase to be foreseen within a fraction of a turn.
const GROWTH: f64 = 1.8;
/// The least part of a frame's variance that its fringes account for, and their least depth.
const LEAST_EXPLAINED: f64 = 0.5;
const LEAST_DEPTH: f64 = 0.02;

pub(super) struct Fringes {
    /// The line's wavelength.
    pub(super) nanometres: f64,
    /// The pixel and the length that the quadratic's variables are measured from and by.
    pub(super) centre: [f64; 2],
    pub(super) unit: f64,
    /// In radians.
    pub(super) quadratic: [f64; QUADRATIC],
    /// What each sub-image's phase is ahead of it by.
    pub(super) offsets: Vec<f64>,
}

/// About `count` valid pixels spread over `window`, with their places in the frame.
pub(super) fn scattered(
    frame: &Chip,
    window: Window,
    count: usize,
) -> impl Iterator<Item = ([f64; 2], f64)> + Clone {
    let window = window.clipped_to(&frame.window);
    // The plastic number's sequence, which falls in step with no fringes.
    let place = move |index: usize| {
        [(0.754_877_666_2, window.cols()), (0.569_840_291, window.rows())]
            .map(|(step, span)| span.start + ((index as f64 * step).fract() * span.len() as f64) as usize)
    };
    let pixel = |[col, row]: [usize; 2]| ([col as f64, row as f64], frame.at(col, row));
    (0..count.min(window.area())).map(place).map(pixel).filter(|(_, value)| value.is_finite())
}

impl Fringes {
    fn terms(&self, place: [f64; 2]) -> [f64; QUADRATIC] {
        let all = terms([0, 1].map(|axis| (place[axis] - self.centre[axis]) / self.unit));
        std::array::from_fn(|term| all[term])
    }

    /// The phase at a place in the frame.
    pub(super) fn phase(&self, place: [f64; 2]) -> f64 {
        dot(&self.quadratic, &self.terms(place))
    }

    /// The same fringes, with their phase running the other way.
    pub(super) fn reverse(&mut self) {
        self.quadratic.iter_mut().chain(&mut self.offsets).for_each(|phase| *phase = -*phase);
    }
}

/// The fringes in `frame`, which has been divided by the flat. The fit starts in the middle, and grows.
pub(super) fn fit(nanometres: f64, frame: &Chip, lenslets: &Lenslets) -> Result<Fringes> {
    let ((cell, centre), unit) =
        (lenslets.cells[lenslets.central], frame.window.width.max(frame.window.height) as f64);
    let around = |radius: f64| {
        Window { col: centre[0] as usize, row: centre[1] as usize, width: 0, height: 0 }
            .widened(radius as usize, radius as usize)
    };
    let mut radius = (1.5 * cell.width.max(cell.height) as f64).min(256.0);
    let hann = |place: f64| (PI * place).sin().powi(2);
    let [along_x, along_y] =
        frame.crop(around(radius)).strongest_wave(hann).map(|frequency| TAU * frequency * unit);
    let mut fringes = Fringes {
        nanometres,
        centre,
        unit,
        quadratic: [0.0, along_x, along_y, 0.0, 0.0, 0.0],
        offsets: Vec::new(),
    };

    let mut level = mean(scattered(frame, around(radius), POINTS).map(|(_, value)| value));
    let turned = scattered(frame, around(radius / 2.0), POINTS)
        .map(|(place, value)| Complex64::from_polar(value - level, -fringes.phase(place)));
    let (mut depth, phase) = (2.0 * turned.clone().sum::<Complex64>() / turned.count() as f64).to_polar();
    fringes.quadratic[0] = phase;
    let (mut points, mut is_whole) = (Vec::new(), false);
    while !is_whole {
        points = scattered(frame, around(radius), POINTS)
            .map(|(place, value)| (fringes.terms(place), value))
            .collect();
        let start = std::array::from_fn(|at| {
            [level, depth].get(at).copied().unwrap_or_else(|| fringes.quadratic[at - 2])
        });
        let [found_level, found_depth, quadratic @ ..] =
            least_squares::<{ QUADRATIC + 2 }>(start, |[level, depth, quadratic @ ..]| {
                let residual = |(terms, value): &([f64; QUADRATIC], f64)| {
                    let (sin, cos) = dot(&quadratic, terms).sin_cos();
                    (
                        level + depth * cos - value,
                        std::array::from_fn(|at| {
                            [1.0, cos].get(at).copied().unwrap_or_else(|| -depth * sin * terms[at - 2])
                        }),
                    )
                };
                points.iter().map(residual).collect()
            });
        (level, depth, fringes.quadratic) = (found_level, found_depth, quadratic);
        (is_whole, radius) = (radius >= unit, radius * GROWTH);
    }
    let (_, deviation) = mean_and_deviation(points.iter().map(|(_, value)| *value));
    require!(
        depth * depth / 2.0 > LEAST_EXPLAINED * deviation * deviation
            && depth > LEAST_DEPTH * level
            && level > 0.0,
        "the frame for {nanometres} nm does not show one laser's fringes throughout\n  check that no frames are swapped"
    );

    let ahead = |(cell, _): &(Window, [f64; 2])| {
        let phases =
            scattered(frame, *cell, POINTS / 8).map(|(place, value)| (fringes.phase(place).sin_cos(), value));
        -mean(phases.clone().map(|((sin, cos), value)| (value - level - depth * cos) * sin))
            / mean(phases.map(|((sin, _), _)| depth * sin * sin))
    };
    fringes.offsets = lenslets.cells.iter().map(ahead).collect();
    Ok(fringes)
}
