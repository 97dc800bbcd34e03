//! How the bands' grid lies on the pan's.

use std::f64::consts::PI;

use acutance_compute::fusion::Resampling;
use acutance_raster::Window;
use acutance_raster::geo::Georeference;
use serde::{Deserialize, Serialize};

use super::Interpolation;
use crate::error::require;
use crate::numeric::mean;
use crate::numeric::sigma_of;
use crate::{Chip, Result};

/// The most pan pixels across a band's.
const MOST_RATIO: f64 = 32.0;
/// Providers round their pixel sizes, so grids of one size can have a ratio this far under 1.
const RATIO_SLACK: f64 = 0.01;
/// A footprint that enters a pixel by less than this does so only by rounding.
const GRAZE: f64 = 1e-3;
/// How far, in the bands' pixels, two grids may be from parallel anywhere that they overlap.
const MOST_SKEW: f64 = 0.5;

/// What tells where the bands lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// Both rasters' georeferencing.
    Map,
    /// Both rasters' RPCs.
    Rpc,
    /// Nothing: they are taken to cover the same ground, corner to corner.
    Corners,
}

/// Where the bands' pixels lie among the pan's. Pairs are along x, then y.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grids {
    /// The pan pixels across one of the bands'.
    pub ratio: [f64; 2],
    /// The bands' first corner, in pan pixels from the pan's.
    pub corner: [f64; 2],
    /// How that is known.
    pub basis: Basis,
}

fn sides(window: Window) -> [f64; 2] {
    [window.width as f64, window.height as f64]
}

pub(super) fn nyquist_of(sigma: f64) -> f64 {
    (-0.5 * (PI * sigma).powi(2)).exp()
}

impl Grids {
    /// For rasters that cover the same ground.
    pub fn corner_to_corner(pan: Window, bands: Window) -> Result<Self> {
        let ([fine, coarse], basis) = ([pan, bands].map(sides), Basis::Corners);
        let grids = Self { ratio: [0, 1].map(|axis| fine[axis] / coarse[axis]), corner: [0.0; 2], basis }
            .checked()?;
        let misfit = (grids.ratio[0] / grids.ratio[1] - 1.0).abs();
        require!(
            misfit <= RATIO_SLACK + 1.0 / coarse[0] + 1.0 / coarse[1],
            "a pan of {} × {} and bands of {} × {} cannot cover the same ground, and nothing else says where they lie\n  give both georeferencing",
            pan.width,
            pan.height,
            bands.width,
            bands.height
        );
        Ok(grids)
    }

    /// For two rasters, each given as its extent and its place.
    pub fn between(
        (pan, on_pan): (Window, &Georeference),
        (bands, on_bands): (Window, &Georeference),
    ) -> Result<Self> {
        // Software that has no place to give writes pixels of size 1 at the origin.
        let transform = |place: &Georeference| {
            place.transform.filter(|map| map.0.map(f64::abs) != [0.0, 1.0, 0.0, 0.0, 0.0, 1.0])
        };
        match (transform(on_pan).zip(transform(on_bands)), on_pan.rpc.as_ref().zip(on_bands.rpc.as_ref())) {
            (Some((fine, coarse)), _) => {
                require!(
                    !on_pan.crs.differs_from(&on_bands.crs),
                    "their coordinate systems differ: the pan is in {}, and the bands in {}\n  reproject the bands first, with gdalwarp -t_srs",
                    on_pan.crs,
                    on_bands.crs
                );
                Self::following(pan, bands, Basis::Map, |pixel| fine.to_pixel(coarse.to_map(pixel)))
            }
            (_, Some((fine, coarse))) => Self::following(pan, bands, Basis::Rpc, |pixel| {
                fine.to_pixel(coarse.to_ground(pixel, fine.height()), fine.height())
            }),
            _ => Self::corner_to_corner(pan, bands),
        }
    }

    /// The parallel grids that are nearest to `to_pan` where the rasters overlap.
    fn following(
        pan: Window,
        bands: Window,
        basis: Basis,
        to_pan: impl Fn([f64; 2]) -> [f64; 2],
    ) -> Result<Self> {
        let fit = |part: Window| {
            let at =
                |index: u8, start: usize, side: usize| start as f64 + side as f64 * f64::from(index) / 4.0;
            let points = (0..25)
                .map(|index| [at(index % 5, part.col, part.width), at(index / 5, part.row, part.height)]);
            let pairs: Vec<_> = points.map(|point| (point, to_pan(point))).collect();
            let [x, y] = [0, 1].map(|axis| {
                let along = || pairs.iter().map(|(from, to)| (from[axis], to[axis]));
                let (from, to) = (mean(along().map(|pair| pair.0)), mean(along().map(|pair| pair.1)));
                let ratio = mean(along().map(|(a, b)| (a - from) * (b - to)))
                    / mean(along().map(|(a, _)| (a - from).powi(2)));
                // What differs from a round number by rounding alone should resample as that number does.
                let rounded = |value: f64, within: f64| {
                    Some((4.0 * value).round() / 4.0)
                        .filter(|round| (round - value).abs() < within)
                        .unwrap_or(value)
                };
                let (ratio, corner) = (rounded(ratio, 1e-9), rounded(to - ratio * from, 1e-5));
                let skew = along().map(|(from, to)| ((to - corner) / ratio - from).abs()).fold(0.0, f64::max);
                (ratio, corner, if ratio > 0.0 { skew } else { f64::INFINITY })
            });
            (Self { ratio: [x.0, y.0], corner: [x.1, y.1], basis }, x.2.max(y.2))
        };
        let (first, skew) = fit(bands);
        let overlap = first.band_window(pan, bands);
        require!(
            skew.is_infinite() || overlap.area() > 0,
            "the pan and the bands do not overlap\n  are they of the same scene?"
        );
        let (grids, skew) = if skew.is_finite() { fit(overlap) } else { (first, skew) };
        require!(
            skew <= MOST_SKEW,
            "the bands' grid is turned, mirrored or bent against the pan's\n  bring both to one projection first, with gdalwarp"
        );
        grids.checked()
    }

    fn checked(self) -> Result<Self> {
        let (least, most) = (self.ratio[0].min(self.ratio[1]), self.ratio[0].max(self.ratio[1]));
        require!(
            least >= 1.0 - RATIO_SLACK,
            "the pan's pixels are {:.2} times as large as the bands'\n  are the inputs swapped? The pan comes first",
            1.0 / least
        );
        require!(
            most <= MOST_RATIO,
            "the bands' pixels are {most:.0} times as large as the pan's, and the limit is {MOST_RATIO}"
        );
        Ok(self)
    }

    /// The same, with the bands moved by so many pan pixels.
    pub(crate) fn shifted(self, shift: [f64; 2]) -> Self {
        Self { corner: [0, 1].map(|axis| self.corner[axis] + shift[axis]), ..self }
    }

    /// The geometric mean of the two ratios.
    pub fn mean_ratio(&self) -> f64 {
        (self.ratio[0] * self.ratio[1]).sqrt()
    }

    /// The pixels of `pan` that `bands` touch.
    pub fn pan_window(&self, bands: Window, pan: Window) -> Window {
        touched(bands, |axis, at| self.corner[axis] + at * self.ratio[axis]).clipped_to(&pan)
    }

    /// The pixels of `bands` that `pan` touches.
    pub(crate) fn band_window(&self, pan: Window, bands: Window) -> Window {
        touched(pan, |axis, at| (at - self.corner[axis]) / self.ratio[axis]).clipped_to(&bands)
    }

    /// From the bands' grid to the pan's.
    pub(crate) fn enlarging(&self, kind: Interpolation) -> [Resampling; 2] {
        [0, 1].map(|axis| {
            let (ratio, offset) = (self.ratio[axis], (0.5 - self.corner[axis]) / self.ratio[axis] - 0.5);
            Resampling::new(1.0 / ratio, offset, kind.radius(), move |distance| kind.weight(distance, ratio))
        })
    }

    /// `pan` on `window` of the bands' grid, through this MTF. It is NaN where the pan has no pixels.
    pub(super) fn reduce(&self, pan: &Chip, nyquist: f64, window: Window) -> Chip {
        let mut reduced = pan.resampled(&self.reducing(nyquist), window);
        let inside = self.band_window(pan.window, window);
        for (row, values) in window.rows().zip(reduced.values.chunks_mut(window.width)) {
            let known = if inside.area() > 0 && inside.rows().contains(&row) {
                inside.col - window.col..inside.cols().end - window.col
            } else {
                0..0
            };
            values[known.end..].fill(f32::NAN);
            values[..known.start].fill(f32::NAN);
        }
        reduced
    }

    /// From the pan's grid to the bands', through a Gaussian that has this MTF at the bands' Nyquist.
    pub(crate) fn reducing(&self, nyquist: f64) -> [Resampling; 2] {
        [0, 1].map(|axis| {
            let (ratio, sigma) = (self.ratio[axis], self.ratio[axis] * sigma_of(nyquist));
            let (gaussian, radius) =
                (move |distance: f64| (-0.5 * (distance / sigma).powi(2)).exp(), 3.5 * sigma.max(0.3));
            // Lowered to end at 0, so that no weight jumps as the shift and the blur are searched for.
            let profile = move |distance: f64| (gaussian(distance) - gaussian(radius)).max(0.0);
            Resampling::new(ratio, self.corner[axis] + 0.5 * ratio - 0.5, radius, profile)
        })
    }
}

/// The pixels of another grid that `window` touches, where `to_other` takes an edge along an axis there.
fn touched(window: Window, to_other: impl Fn(usize, f64) -> f64) -> Window {
    let span = |axis, own: std::ops::Range<usize>| {
        (to_other(axis, own.start as f64) + GRAZE).floor() as usize
            ..(to_other(axis, own.end as f64) - GRAZE).ceil() as usize
    };
    Window::spanning(span(0, window.cols()), span(1, window.rows()))
}
