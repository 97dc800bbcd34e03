//! A camera's stages as matrices.
//!
//! Detrending, regridding, apodizing and transforming are linear, so they fold into one matrix for each
//! group of points that have nearly the same zero path.

use std::f64::consts::TAU;

use acutance_compute::projection::{MOST_SOURCES, Projection, RUN, Reading};
use nalgebra::DMatrix;

use super::stages::{Conditioner, Taper};
use super::{Calibration, Options, Phase};
use crate::error::require;
use crate::numeric::{best, span};
use crate::{Engine, Result, parallel};

/// How far apart the groups' zero paths are, in samples: when that sets the phase, and when it only places the window.
const FINE: f64 = 1.0 / 16.0;
const COARSE: f64 = 0.5;
/// The most that the zero path may change along a run, in samples, for its points to share a phase.
const SHARED_PHASE: f64 = 0.12;
/// What a band that is derived from others may be off by, as a part of what white noise gives it.
const DERIVED_ERROR: f64 = 5e-4;

/// The stages for one camera and one set of wavelengths.
pub(super) struct Folded<'a> {
    calibration: &'a Calibration,
    conditioner: Conditioner,
    taper: Taper,
    /// Each even sample's row has the weights that make it.
    conditioning: DMatrix<f32>,
    /// Each band's fringes in a micrometre, and what its sum is multiplied by.
    bands: Vec<(f64, f64)>,
    /// The sine and the cosine of each band's fringes at each even sample.
    waves: Vec<Vec<(f64, f64)>>,
}

impl<'a> Folded<'a> {
    pub(super) fn new(calibration: &'a Calibration, options: Options, wavelengths: &[f64]) -> Result<Self> {
        let (conditioner, taper) =
            (Conditioner::new(&calibration.sub_image_paths, options.detrend)?, calibration.taper(options)?);
        let Conditioner { start, step, samples, .. } = conditioner;
        let [shortest, longest] = calibration.resolved_range();
        let band = |nanometres: &f64| {
            require!(
                (shortest..=longest).contains(nanometres),
                "{nanometres} nm is outside what the camera resolves, {shortest} to {longest} nm\n  correct --wavelengths"
            );
            let response =
                calibration.response.as_ref().map_or(Some(1.0), |response| response.at(*nanometres));
            let [first, last] = calibration.lit;
            require!(
                response.is_some(),
                "at {nanometres} nm the lamp did not show the instrument's response, as it did from {first} to {last} nm\n  correct --wavelengths"
            );
            let sign = if taper.phase == Phase::Calibrated { calibration.polarity } else { 1.0 };
            Ok((
                calibration.dispersion.frequency(*nanometres),
                sign * 2.0 * step * calibration.dispersion.slope(*nanometres) / response.unwrap_or(1.0),
            ))
        };
        let bands = wavelengths.iter().map(band).collect::<Result<Vec<_>>>()?;
        let wave = |(frequency, _): &(f64, f64)| {
            (0..samples).map(|at| (TAU * frequency * (start + at as f64 * step)).sin_cos()).collect()
        };
        let identity = DMatrix::<f32>::identity(samples, samples).data.into();
        let conditioning = DMatrix::from_row_slice(samples, samples, &conditioner.apply(identity, samples));
        Ok(Self {
            calibration,
            conditioner,
            taper,
            conditioning,
            waves: bands.iter().map(wave).collect(),
            bands,
        })
    }

    /// The matrix that takes the samples of a point with this path to the sums of `reading`.
    pub(super) fn matrix(&self, reading: Reading, path: f64) -> DMatrix<f32> {
        let Conditioner { start, step, samples, .. } = self.conditioner;
        let turns: Vec<_> =
            self.bands.iter().map(|(frequency, _)| (TAU * frequency * path).sin_cos()).collect();
        let mut rows = DMatrix::zeros(self.bands.len() * reading.sums(), samples);
        for (at, mut column) in rows.column_iter_mut().enumerate() {
            let [own, phase] = self.taper.weights((start + path) / step + at as f64);
            for (band, sums) in column.as_mut_slice().chunks_mut(reading.sums()).enumerate() {
                let ((sin, cos), (turn_sin, turn_cos), own) =
                    (self.waves[band][at], turns[band], own * self.bands[band].1);
                let (sin, cos) = (sin * turn_cos + cos * turn_sin, cos * turn_cos - sin * turn_sin);
                sums.iter_mut()
                    .zip([own * cos, own * sin, phase * cos, phase * sin])
                    .for_each(|(sum, weight)| *sum = weight as f32);
            }
        }
        rows * &self.conditioning
    }

    /// Bands closer together than a line is wide depend on each other. Keeps those that the rest can be derived
    /// from, if that is less work, and gives the weights that do so and the order of them all.
    fn thin_out(&mut self) -> Option<(Vec<f32>, Vec<usize>)> {
        let (Conditioner { step, samples, .. }, count) = (&self.conditioner, self.bands.len());
        let places = (0..2 * self.taper.half_width as u32 + 2).map(|half| f64::from(half) / 2.0);
        let places: Vec<_> = places
            .map(|away| (away * step, self.taper.weights(away)[0].hypot(self.taper.weights(-away)[0])))
            .collect();
        let all = DMatrix::from_fn(places.len(), count, |at, band| {
            places[at].1 * (TAU * self.bands[band].0 * places[at].0).cos()
        });

        // Each time, the band that those so far say the least about.
        let (mut left, mut kept, enough) = (all.clone(), Vec::new(), DERIVED_ERROR * all.column(0).norm());
        while let Some(band) =
            best(0..count, |band| left.column(*band).norm()).filter(|band| left.column(*band).norm() > enough)
        {
            let direction = left.column(band).normalize();
            left.ger(-1.0, &direction, &left.tr_mul(&direction), 1.0);
            kept.push(band);
            if kept.len() > MOST_SOURCES {
                return None;
            }
        }
        let rest: Vec<_> = (0..count).filter(|band| !kept.contains(band)).collect();
        if rest.is_empty() || kept.len() >= *samples {
            return None;
        }
        let weights =
            all.select_columns(&kept).svd(true, true).solve(&all.select_columns(&rest), 0.0).ok()?;
        let scaled = DMatrix::from_fn(rest.len(), kept.len(), |to, from| {
            (weights[(from, to)] * self.bands[rest[to]].1 / self.bands[kept[from]].1) as f32
        });
        (self.bands, self.waves) =
            kept.iter().map(|band| (self.bands[*band], self.waves[*band].clone())).unzip();
        Some((scaled.data.into(), [kept, rest].concat()))
    }

    /// What the engine runs, and the points for which some sub-image has no sample.
    pub(super) fn projection(mut self, engine: &Engine) -> Result<(Projection, Vec<usize>)> {
        let (Calibration { window, point_paths, .. }, step, threads) =
            (self.calibration, self.conditioner.step, engine.settings().threads.get());
        let path = |col: usize, row: usize| f64::from(point_paths[row * window.width + col]);
        let run = |col: usize, row: usize| span((col..window.width.min(col + RUN)).map(|col| path(col, row)));
        let runs =
            (0..window.height).flat_map(|row| (0..window.width).step_by(RUN).map(move |col| (col, row)));
        let reading = match self.taper.phase {
            Phase::Mertz => Reading::Mertz,
            Phase::Magnitude => Reading::Magnitude,
            // With both sides, a small error of phase cancels between them.
            _ if self.taper.ramp.is_some() => Reading::Turned,
            _ if runs
                .map(|(col, row)| run(col, row))
                .all(|[least, most]| most - least <= SHARED_PHASE * step) =>
            {
                Reading::Real
            }
            _ => Reading::Turned,
        };
        let (apart, [least, most]) = (
            step * if reading == Reading::Real { FINE } else { COARSE },
            span(point_paths.iter().map(|path| f64::from(*path))),
        );
        let groups: Vec<_> = (0..=((most - least) / apart).round() as u32)
            .map(|group| least + f64::from(group) * apart)
            .collect();
        let derived = if reading == Reading::Real { self.thin_out() } else { None };
        let turns = if reading == Reading::Turned { 2 * window.area() } else { 0 };
        let bytes = size_of::<f32>()
            * self.bands.len()
            * (2 * groups.len() * reading.sums() * self.conditioner.samples + turns);
        if bytes > engine.settings().memory {
            return Err(acutance_compute::Error::memory(2 * bytes).into());
        }

        let matrices = parallel::map(threads, &groups, |path| self.matrix(reading, *path).data.into());
        let group = |col: usize, row: usize| {
            ((run(col, row).iter().sum::<f64>() / 2.0 - least) / apart).round() as usize
        };
        let turn = |col: usize, row: usize, band: usize| {
            let (sin, cos) =
                (TAU * self.bands[band].0 * (path(col, row) - groups[group(col / RUN * RUN, row)])).sin_cos();
            [cos as f32, -sin as f32]
        };
        let (sampling, blind) = self.calibration.sampling(threads)?;
        let projection = Projection::new(sampling, reading, &matrices, group, turn);
        Ok((
            derived
                .into_iter()
                .fold(projection, |projection, (weights, order)| projection.deriving(&weights, &order)),
            blind,
        ))
    }
}
