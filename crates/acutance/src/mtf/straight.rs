//! Measuring a knife edge or a line.

use acutance_raster::Window;

use super::Refusal;
use super::free_fit::FreeFit;
use super::locate::{self, Course, Sides};
use super::shape::Shape;
use super::smooth_fit::{Sample, SmoothFit};
use super::target::{Kind, Spread, Target};
use crate::chip::Chip;
use crate::numeric::{best, quantile};

/// What a target must be like to be measured.
#[derive(Clone, Copy)]
pub(super) struct Standard {
    /// The least contrast, over the rougher side's deviation.
    pub(super) distinctness: f64,
    /// The most that it may stray from a straight line, rms in pixels.
    pub(super) waviness: f64,
}

impl Standard {
    /// Somebody vouches for a marked target, so it is refused only if the result would mislead.
    pub(super) const MARKED: Self = Self { distinctness: 6.0, waviness: 0.2 };
}

/// How far from an edge its sides begin, in pixels.
pub(super) const MARGIN: f64 = 3.5;

/// An edge or a line that is fit to be measured.
#[derive(Clone, Debug)]
pub(super) struct Straight {
    pub(super) window: Window,
    pub(super) course: Course,
    pub(super) fit: SmoothFit,
}

impl Straight {
    pub(super) fn new(chip: &Chip, shape: Shape, standard: Standard) -> Result<Self, Refusal> {
        let course = locate::course(chip, shape)?;
        let margin = if let Shape::Line(width) = shape { MARGIN + width / 2.0 } else { MARGIN };
        let [low, high] = [0.02, 0.98].map(|part| quantile(chip.pixels().map(|(_, value)| value), part));
        // A very soft edge is still rising where its sides should begin, and looks like a second feature.
        let sides = |times: f64| Sides::of(chip, course, times * margin, Some(0.15 * (high - low)));
        let sides = sides(1.0).or_else(|_| sides(2.0)).or_else(|_| sides(4.0))?;

        let coordinates = course.coordinates();
        let sample = |(place, value)| {
            let [across, along] = coordinates(place);
            Sample { across, along, value }
        };
        let samples: Vec<_> =
            chip.pixels().map(sample).filter(|sample| sides.clear.contains(&sample.across)).collect();
        let level = (sides.levels[0] + sides.levels[1]) / 2.0;
        let scale = match shape {
            Shape::Edge => sides.levels[1] - sides.levels[0],
            Shape::Line(width) => {
                let middle = samples
                    .iter()
                    .filter(|sample| sample.across.abs() < 0.5)
                    .map(|sample| sample.value - level);
                quantile(middle, 0.5) * width.max(1.6)
            }
        };
        let [quieter, rougher] =
            [f64::min, f64::max].map(|pick| pick(sides.roughness[0], sides.roughness[1]));
        if scale.is_nan() || scale.abs() <= 3.0 * quieter {
            return Err(Refusal::Faint);
        }
        if locate::is_saturated(
            chip,
            rougher,
            if shape == Shape::Edge { samples.len() / 16 } else { 8 }.max(4),
        ) {
            return Err(Refusal::Saturated);
        }

        let fit = SmoothFit::new(shape, samples, [level, scale], quieter);
        let course = course.moved(fit.shift, 0.0, fit.turn);
        let reach = |sign: f64| {
            best(&fit.samples, |sample| sign * sample.across).map_or(0.0, |sample| sample.across.abs())
        };
        match () {
            () if fit.mtf.width().is_nan() || 4.0 * fit.mtf.width() > reach(-1.0).min(reach(1.0)) => {
                Err(Refusal::Gradual)
            }
            () if fit.waviness() > standard.waviness * fit.mtf.width().max(1.0) => Err(Refusal::Curved),
            () if fit.contrast() < standard.distinctness * fit.noise() => Err(Refusal::Uneven),
            () if locate::is_on_grid(chip, course) => Err(Refusal::OnGrid),
            () => Ok(Self { window: chip.window, course, fit }),
        }
    }

    pub(super) fn measure(&self) -> Result<Target, Refusal> {
        let free = FreeFit::new(&self.fit).ok_or(Refusal::Faint)?;
        let kind = if self.fit.shape == Shape::Edge { Kind::Edge } else { Kind::Line };
        let target = Target::new(
            kind,
            self.window,
            Some(self.course.angle),
            free.curve(self.fit.waviness()),
            self.fit.contrast() / free.noise,
        );
        Ok(Target { spread: Some(Spread::new(&free, self.fit.mtf.width())), ..target })
    }
}
