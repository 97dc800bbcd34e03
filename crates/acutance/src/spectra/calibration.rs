//! What is known of a snapshot camera.

use acutance_raster::Window;

use super::regrid::BAND;
use super::stages::Taper;
use super::{Options, Phase, Spectrum};
use crate::numeric::{dot, span};
use crate::{Chip, Result};

/// The terms of a cubic in two variables, lowest first.
pub(super) const TERMS: usize = 10;
/// How far the dispersion is trusted beyond the outermost lines, as a factor.
const EXTRAPOLATION: f64 = 1.6;
/// The fewest fringes on each side of the zero path that tell a wavelength from the trend.
const LEAST_FRINGES: f64 = 3.0;

pub(super) fn terms([x, y]: [f64; 2]) -> [f64; TERMS] {
    [1.0, x, y, x * x, x * y, y * y, x * x * x, x * x * y, x * y * y, y * y * y]
}

/// Where the central sub-image's pixels lie in each one.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Warps {
    /// A pixel of the frame, and a length, from which and by which the cubics' variables are measured.
    pub(super) centre: [f64; 2],
    pub(super) unit: f64,
    /// For each sub-image, row after row, the cubics that give its column and its row.
    pub(super) cubics: Vec<[[f64; TERMS]; 2]>,
}

impl Warps {
    pub(super) fn terms(&self, pixel: [f64; 2]) -> [f64; TERMS] {
        terms([0, 1].map(|axis| (pixel[axis] - self.centre[axis]) / self.unit))
    }

    /// Where the point with these `terms` lies in each sub-image.
    pub(super) fn places(&self, terms: [f64; TERMS]) -> impl Iterator<Item = [f64; 2]> {
        self.cubics.iter().map(move |cubic| cubic.map(|along| dot(&along, &terms)))
    }
}

/// The crystal's birefringence, over that at the reference line, as the weights of 1, λ⁻², λ² and λ⁻⁴ in micrometres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Dispersion(pub(super) [f64; 4]);

impl Dispersion {
    pub(super) fn terms(nanometres: f64) -> [f64; 4] {
        [0, -2, 2, -4].map(|power| (nanometres / 1000.0).powi(power))
    }

    /// The fringes in a micrometre of path.
    pub(super) fn frequency(&self, nanometres: f64) -> f64 {
        1000.0 * dot(&self.0, &Self::terms(nanometres)) / nanometres
    }

    /// What that falls by for each nanometre.
    pub(super) fn slope(&self, nanometres: f64) -> f64 {
        self.frequency(nanometres - 0.5) - self.frequency(nanometres + 0.5)
    }
}

/// All that it takes to make cubes of a camera's frames.
#[derive(Clone, Debug)]
pub struct Calibration {
    pub(super) grid: [usize; 2],
    pub(super) window: Window,
    pub(super) dark: Chip,
    /// The flat less the dark, with NaN where a pixel is dead or unlit.
    pub(super) flat: Chip,
    pub(super) warps: Warps,
    /// A sample's path difference at the reference line is its sub-image's plus its point's.
    pub(super) sub_image_paths: Vec<f64>,
    pub(super) point_paths: Vec<f32>,
    pub(super) lines: Vec<f64>,
    pub(super) dispersion: Dispersion,
    /// 1 if the zero path is bright, and −1 if it is dark.
    pub(super) polarity: f64,
    /// The wavelengths between which the white frame showed light.
    pub(super) lit: [f64; 2],
    /// What the instrument makes of unit power, if a lamp's spectrum was known.
    pub(super) response: Option<Spectrum>,
}

impl Calibration {
    /// The width and the height of the camera's frames.
    pub fn frame(&self) -> [usize; 2] {
        [self.dark.window.width, self.dark.window.height]
    }

    /// The rows and the columns of sub-images.
    pub fn grid(&self) -> [usize; 2] {
        self.grid
    }

    /// The part of a frame, in the central sub-image, that is the cubes' grid of pixels.
    pub fn window(&self) -> Window {
        self.window
    }

    /// Whether the instrument's own response is known, and is removed from cubes.
    pub fn is_corrected(&self) -> bool {
        self.response.is_some()
    }

    /// The wavelengths between which the white frame showed light, which cubes cover by default.
    pub fn usable_range(&self) -> [f64; 2] {
        self.lit
    }

    /// The mean step in path difference from one sub-image to the next.
    pub fn step(&self) -> f64 {
        let [least, most] = span(self.sub_image_paths.iter().copied());
        (most - least) / (self.sub_image_paths.len() - 1) as f64
    }

    /// The taper that suits every point.
    pub(super) fn taper(&self, options: Options) -> Result<Taper> {
        let (of_sub_images, of_points) = (
            span(self.sub_image_paths.iter().copied()),
            span(self.point_paths.iter().map(|path| f64::from(*path))),
        );
        let sides = [-of_sub_images[0] - of_points[1], of_sub_images[1] + of_points[0]];
        Taper::new(options, Phase::Calibrated, sides.map(|side| side / self.step()))
    }

    /// The shortest and the longest wavelength that the sampling resolves, and the lines vouch for.
    pub fn resolved_range(&self) -> [f64; 2] {
        let ([shortest, longest], step) = (span(self.lines.iter().copied()), self.step());
        let reach = if self.lines.len() > 1 { EXTRAPOLATION } else { 100.0 };
        let fringes = LEAST_FRINGES * 2.0 / (step * self.sub_image_paths.len() as f64)..=BAND / 2.0 / step;
        let is_resolved = |nanometres: &f64| {
            (shortest / reach..=longest * reach).contains(nanometres)
                && fringes.contains(&self.dispersion.frequency(*nanometres))
                && self.dispersion.slope(*nanometres) > 0.0
        };
        let middle = self.lines[self.lines.len() / 2].round();
        [-1.0, 1.0].map(|step| {
            std::iter::successors(Some(middle), |at| Some(at + step))
                .take_while(is_resolved)
                .last()
                .unwrap_or(middle)
        })
    }

    /// Some wavelengths across the usable range, each with its [`Calibration::resolution`] by the default window.
    pub fn resolution_curve(&self) -> Result<Vec<[f64; 2]>> {
        let [first, last] = self.lit;
        let wavelengths: Vec<_> =
            (0..=8).map(|at| (first + (last - first) * f64::from(at) / 8.0).round()).collect();
        let widths = self.resolution(Options::default(), &wavelengths)?;
        Ok(wavelengths.into_iter().zip(widths).map(Into::into).collect())
    }

    /// The full width of a line at half its height, in nanometres, at each of `wavelengths`.
    pub fn resolution(&self, options: Options, wavelengths: &[f64]) -> Result<Vec<f64>> {
        let width = self.taper(options)?.line_width() / self.step();
        Ok(wavelengths.iter().map(|nanometres| width / self.dispersion.slope(*nanometres)).collect())
    }
}
