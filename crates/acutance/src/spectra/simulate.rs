//! A modelled snapshot camera.
//!
//! Behind a polariser, a birefringent wedge delays one half of the light against the other, and an analyser
//! makes them interfere. The wedge is turned against the lenslets, so that its thickness rises by one step from
//! each sub-image to the next along a row, and by a whole row's steps from one row to the next.

use std::f64::consts::TAU;

use fastrand::Rng;

use super::{Exposures, Frame, Spectrum};
use crate::error::require;
use crate::numeric::normal;
use crate::{Result, parallel};

/// The step in path difference between sub-images, in micrometres, at 600 nm.
const STEP: f64 = 0.19;
/// The part of each lenslet's pitch that the field stop lights.
const STOP: f64 = 0.92;
const VISIBILITY: f64 = 0.85;
/// The sensor: 12 bits, with so many counts for full light, and so many electrons to a count.
const FULL_SCALE: f64 = 4095.0;
const BRIGHT: f64 = 3300.0;
const ELECTRONS: f64 = 8.0;
const READ_NOISE: f64 = 1.2;
/// One pixel in so many is dead, and as many are stuck at full scale.
const DEFECTS: u32 = 100_000;
const LASERS: [f64; 4] = [473.0, 532.0, 632.8, 808.0];
/// The scene: a chart of so many patches across and down.
const CHART: [usize; 2] = [4, 3];

/// What the camera looks at.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Light {
    /// Nothing.
    Dark,
    /// An even scene, with no fringes.
    Flat,
    /// A checkerboard, with no fringes.
    Checkerboard,
    /// A white scene under the lamp.
    White,
    /// An even scene in a laser's light of this wavelength.
    Line(f64),
    /// A colour chart under the lamp.
    Chart,
}

/// How one lenslet departs from the ideal.
struct Lenslet {
    shift: [f64; 2],
    zoom: f64,
    roll: f64,
    barrel: f64,
    gain: f64,
}

/// A camera whose flaws are drawn from a seed.
pub struct Simulator {
    grid: [usize; 2],
    size: [usize; 2],
    seed: u64,
    lenslets: Vec<Lenslet>,
    /// The wedge's steps at the frame's middle, and from one lenslet to the next along x and along y.
    wedge: [f64; 3],
    polarity: f64,
}

/// The crystal's birefringence over that at 600 nm, by Cauchy's law with about calcite's dispersion.
fn birefringence(nanometres: f64) -> f64 {
    1.0 + 0.048 * ((600.0 / nanometres).powi(2) - 1.0) - 0.006 * ((nanometres / 600.0).powi(2) - 1.0)
}

/// Rises from 0 to 1 as `distance` passes 0, over about `width`.
fn edge(distance: f64, width: f64) -> f64 {
    1.0 / (1.0 + (-4.0 * distance / width).exp())
}

/// The part of the light that the filters pass and the sensor records.
fn sensitivity(nanometres: f64) -> f64 {
    edge(nanometres - 465.0, 15.0)
        * edge(890.0 - nanometres, 25.0)
        * (-((nanometres - 560.0) / 330.0).powi(2)).exp()
}

/// A black body at 3200 K, whose peak is about 1.
fn lamp(nanometres: f64) -> f64 {
    88.0 * (1000.0 / nanometres).powi(5) / (14_387_770.0 / 3200.0 / nanometres).exp_m1()
}

impl Simulator {
    /// With so many rows and columns of sub-images, on a sensor of this width and height.
    pub fn new(grid @ [rows, cols]: [usize; 2], size: [usize; 2], seed: u64) -> Result<Self> {
        require!(size.iter().all(|side| *side <= 16_384), "a simulated frame has up to 16384 pixels a side");
        require!(
            (1..=64).contains(&rows)
                && (1..=64).contains(&cols)
                && size[0] >= 32 * cols
                && size[1] >= 32 * rows,
            "a simulated camera has up to 64 sub-images a side, each of 32 pixels or more"
        );
        let mut random = Rng::with_seed(seed);
        let mut spread = |deviation: f64| deviation * normal(&mut random);
        let wedge = [spread(1.0), 1.0 + spread(0.008), cols as f64];
        let lenslet = |_| Lenslet {
            shift: [spread(0.6), spread(0.6)],
            zoom: 1.0 + spread(0.002),
            roll: spread(0.002),
            barrel: 0.015 + spread(0.004),
            gain: 1.0 + spread(0.03),
        };
        Ok(Self { grid, size, seed, lenslets: (0..rows * cols).map(lenslet).collect(), wedge, polarity: 1.0 })
    }

    /// The same with its wedge turned by a right angle, and its polarisers crossed, so that the zero path is dark.
    pub fn turned(self) -> Self {
        Self { wedge: [self.wedge[0], self.grid[0] as f64, self.wedge[1]], polarity: -1.0, ..self }
    }

    /// The spectrum of the lamp, before the camera's response.
    pub fn lamp(&self) -> Spectrum {
        let wavelengths: Vec<_> = (76..=200).map(|step| 5.0 * f64::from(step)).collect();
        Spectrum { values: wavelengths.iter().copied().map(lamp).collect(), wavelengths }
    }

    /// The reflectance of a patch of the chart, counted row after row.
    pub fn reflectance(patch: usize, nanometres: f64) -> f64 {
        let bump = |centre: f64, width: f64| (-((nanometres - centre) / width).powi(2)).exp();
        0.06 + match patch {
            0 => 0.8 * edge(nanometres - 610.0, 40.0),
            1 => 0.12 * bump(550.0, 35.0) + 0.7 * edge(nanometres - 715.0, 40.0),
            2 => 0.7 * edge(510.0 - nanometres, 50.0),
            3 => 0.8 * edge(nanometres - 520.0, 40.0),
            4 => 0.6 * bump(530.0, 45.0),
            5 => 0.8 - 0.72 * bump(545.0, 50.0),
            6 => 0.7 * edge(580.0 - nanometres, 50.0),
            7 => 0.75 * edge(nanometres - 575.0, 40.0),
            8 => 0.85,
            9 => 0.7 - 0.45 * bump(580.0, 16.0) - 0.5 * bump(745.0, 20.0) - 0.4 * bump(805.0, 20.0),
            10 => 0.3,
            _ => 0.5 * (nanometres - 400.0) / 500.0,
        }
    }

    /// The sub-image that a pixel is in, and the point of the scene that it sees, in pitches from the middle.
    pub fn sees(&self, [x, y]: [f64; 2]) -> (usize, [f64; 2]) {
        let ([rows, cols], pitch) = (self.grid, self.pitch());
        let cell = [
            (((x + 0.5) / pitch[0]) as usize).min(cols - 1),
            (((y + 0.5) / pitch[1]) as usize).min(rows - 1),
        ];
        let (index, own) = (cell[1] * cols + cell[0], [x, y]);
        let Lenslet { shift, zoom, roll, barrel, .. } = self.lenslets[index];
        let [u, v] =
            [0, 1].map(|axis| (own[axis] + 0.5 - shift[axis]) / pitch[axis] - cell[axis] as f64 - 0.5);
        let zoom = zoom + barrel * (u * u + v * v);
        (index, [zoom * (u + roll * v), zoom * (v - roll * u)])
    }

    /// The patch of the chart at a point of the scene.
    pub fn patch(point: [f64; 2]) -> usize {
        let [col, row] = [0, 1]
            .map(|axis| (((point[axis] / STOP + 0.5) * CHART[axis] as f64) as usize).min(CHART[axis] - 1));
        row * CHART[0] + col
    }

    fn pitch(&self) -> [f64; 2] {
        [self.size[0] as f64 / self.grid[1] as f64, self.size[1] as f64 / self.grid[0] as f64]
    }

    /// The light that passes the analyser, as a function of the path difference, for this power at each wavelength.
    fn fringes(&self, powers: &[(f64, f64)]) -> impl Fn(f64) -> f64 + use<> {
        const APART: f64 = 0.005;
        let longest = STEP * (self.lenslets.len() as f64 / 2.0 + self.wedge[1] + self.wedge[2] + 10.0);
        let passed = |path: f64| {
            let each = |(nanometres, power): &(f64, f64)| {
                power
                    * (1.0
                        + self.polarity
                            * VISIBILITY
                            * (TAU * 1000.0 * path * birefringence(*nanometres) / nanometres).cos())
            };
            powers.iter().map(each).sum::<f64>() / 2.0
        };
        let table: Vec<_> = (0..(longest / APART) as u32).map(|at| passed(f64::from(at) * APART)).collect();
        move |path: f64| {
            let (at, part) = ((path.abs() / APART) as usize, (path.abs() / APART).fract());
            table[at] + part * (table[at + 1] - table[at])
        }
    }

    /// One exposure, row after row.
    pub fn expose(&self, light: Light) -> Vec<u16> {
        self.record(light, 1.0, 1.0)
    }

    /// The mean of so many exposures of `light` times `brightness`.
    pub fn record(&self, light: Light, brightness: f64, exposures: f64) -> Vec<u16> {
        let wavelengths = (210..=470).map(|at| 2.0 * f64::from(at));
        let white: f64 = wavelengths.clone().map(|at| lamp(at) * sensitivity(at)).sum();
        let lit = |reflectance: &dyn Fn(f64) -> f64| {
            self.fringes(
                &wavelengths
                    .clone()
                    .map(|at| (at, lamp(at) * sensitivity(at) * reflectance(at) / white))
                    .collect::<Vec<_>>(),
            )
        };
        let fringes: Vec<_> = match light {
            Light::Line(nanometres) => vec![self.fringes(&[(nanometres, 1.0)])],
            Light::White => vec![lit(&|_| 1.0)],
            Light::Chart => {
                (0..CHART[0] * CHART[1]).map(|patch| lit(&|at| Self::reflectance(patch, at))).collect()
            }
            _ => Vec::new(),
        };
        // The optics blur an edge over a few pixels.
        let (pitch, blur) = (self.pitch()[0], 2.8);
        let squares =
            |at: f64, count: f64| edge((at * count * TAU / 2.0).sin() * pitch / count / (TAU / 2.0), blur);
        let passed = |point @ [u, v]: [f64; 2], path: f64| match light {
            Light::Dark => 0.0,
            Light::Flat => 0.5,
            Light::Checkerboard => {
                0.5 - 0.45 * (squares(u, 7.0) + squares(v, 7.0) - 2.0 * squares(u, 7.0) * squares(v, 7.0))
            }
            Light::Chart => {
                let inside = |axis: usize| {
                    edge(
                        (0.42 - (((point[axis] / STOP + 0.5) * CHART[axis] as f64).fract() - 0.5).abs())
                            * pitch
                            * STOP
                            / CHART[axis] as f64,
                        blur,
                    )
                };
                let patch = inside(0) * inside(1);
                patch * fringes[Self::patch(point)](path) + (1.0 - patch) * 0.2 * fringes[10](path)
            }
            _ => fringes[0](path),
        };

        let exposure = format!("{light:?}{brightness}")
            .bytes()
            .fold(self.seed, |hash, byte| hash.wrapping_mul(131).wrapping_add(byte.into()));
        let line = |row: &usize| -> Vec<u16> {
            let [mut sensor, mut noise] = [self.seed, !exposure]
                .map(|seed| Rng::with_seed(seed.wrapping_mul(1 << 20).wrapping_add(*row as u64)).fork());
            let pixel = |col: usize| {
                let (place, size) = ([col as f64, *row as f64], self.size.map(|side| side as f64));
                let ((index, point @ [u, v]), [x, y]) =
                    (self.sees(place), [0, 1].map(|axis| (place[axis] + 0.5) / size[axis] - 0.5));
                let (offset, response, defect) =
                    (90.0 + 6.0 * sensor.f64(), 0.98 + 0.04 * sensor.f64(), sensor.u32(..DEFECTS));
                let stop = ((STOP / 2.0 - u.abs().max(v.abs())) * pitch + 0.5).clamp(0.0, 1.0);
                let shading =
                    self.lenslets[index].gain * (1.0 - 0.3 * (x * x + y * y) - 0.35 * (u * u + v * v));
                let path = STEP
                    * (self.wedge[0]
                        + self.wedge[1] * x * self.grid[1] as f64
                        + self.wedge[2] * y * self.grid[0] as f64
                        + 0.3 * (x * x + y * y));
                let counts = if stop > 0.0 && defect != 0 {
                    BRIGHT * brightness * stop * shading * response * passed(point, path)
                } else {
                    0.0
                };
                let deviation = ((counts / ELECTRONS + READ_NOISE * READ_NOISE) / exposures).sqrt();
                (if defect == 1 { FULL_SCALE } else { offset + counts + deviation * normal(&mut noise) })
                    .round()
                    .min(FULL_SCALE) as u16
            };
            (0..self.size[0]).map(pixel).collect()
        };
        let threads = std::thread::available_parallelism().map_or(1, Into::into);
        parallel::map(threads, &(0..self.size[1]).collect::<Vec<_>>(), line).concat()
    }

    /// What a calibration takes, each the mean of 64 exposures: dark, flat, checkerboard and white, and then the lasers.
    pub fn calibration_frames(&self) -> impl Iterator<Item = (Light, Vec<u16>)> {
        let lights = [Light::Dark, Light::Flat, Light::Checkerboard, Light::White]
            .into_iter()
            .chain(LASERS.map(Light::Line));
        lights.map(|light| (light, self.record(light, 1.0, 64.0)))
    }

    /// The same, with the lamp's spectrum, ready to be calibrated from.
    pub fn exposures(&self) -> Exposures {
        let mut frames = self
            .calibration_frames()
            .map(|(_, pixels)| Frame::new(&pixels, self.size[0]).expect("the pixels are whole rows"));
        let [dark, flat, checkerboard, white] = [(); 4].map(|()| frames.next().expect("these come first"));
        Exposures {
            grid: self.grid,
            dark,
            flat,
            checkerboard,
            white,
            lines: LASERS.into_iter().zip(frames).collect(),
            lamp: Some(self.lamp()),
        }
    }
}
