//! Interferograms through the stages and a fast transform, part by part.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::{Arc, Mutex};

use acutance_compute::transpose;
use acutance_raster::{Block, Buffer, SampleType, Shape, Sink, Source, Window, vectorized};
use num_complex::Complex32;
use rustfft::{Fft, FftPlanner};

use super::axis::Axis;
use super::weights::Weights;
use super::{Transform, Transformed};
use crate::error::require;
use crate::floats::Floats;
use crate::spectra::Options;
use crate::spectra::stages::{Conditioner, LANES};
use crate::{Engine, Nodata, Progress, Result, Scene, parallel};

/// The values in a part of the input that a thread takes, which then stays in the cache.
const PART_VALUES: usize = 1 << 19;
/// The least pixels in a part of a file, since each band of a part takes a call to read or write.
const FILE_PIXELS: usize = 4096;

/// A transform, ready for interferograms of one length.
pub(super) struct Ready<'a> {
    job: &'a Transform,
    pub(super) axis: Axis,
    conditioner: Conditioner,
    fft: Arc<dyn Fft<f32>>,
}

/// What became of some interferograms.
#[derive(Clone, Copy)]
pub(super) struct Found {
    /// The least and the greatest zero path among those that the options suit.
    zeros: [f64; 2],
    /// How many they do not suit, and the zero path of one.
    unsuited: (usize, f64),
    incomplete: usize,
}

impl Found {
    const NOTHING: Self = Self { zeros: [f64::MAX, f64::MIN], unsuited: (0, 0.0), incomplete: 0 };

    fn and(self, other: Self) -> Self {
        Self {
            zeros: [self.zeros[0].min(other.zeros[0]), self.zeros[1].max(other.zeros[1])],
            unsuited: (
                self.unsuited.0 + other.unsuited.0,
                if self.unsuited.0 > 0 { self.unsuited.1 } else { other.unsuited.1 },
            ),
            incomplete: self.incomplete + other.incomplete,
        }
    }
}

impl<'a> Ready<'a> {
    pub(super) fn new(job: &'a Transform, samples: usize) -> Result<Self> {
        let axis = Axis::new(job, samples)?;
        let conditioner = Conditioner::new(&axis.paths, job.options.detrend)?;
        Ok(Self { job, conditioner, fft: FftPlanner::new().plan_fft_forward(axis.fft_size), axis })
    }

    pub(super) fn shape(&self, input: Shape) -> Shape {
        Shape { bands: self.fft.len() / 2 + 1, sample: SampleType::F32, ..input }
    }

    fn weights(&self, zero: f64) -> Result<(Weights, Found)> {
        // A pixel that has no burst, such as a dead one, peaks anywhere, and must not stop the rest.
        let suiting = Options { phase: None, half_width: None, phase_half_width: None, ..self.job.options };
        let (taper, found) = match self.axis.taper(self.job.options, zero) {
            Ok(taper) => (taper, Found { zeros: [zero; 2], ..Found::NOTHING }),
            Err(_) => (self.axis.taper(suiting, zero)?, Found { unsuited: (1, zero), ..Found::NOTHING }),
        };
        Ok((Weights::new(&self.axis, taper, zero), found))
    }

    pub(super) fn run(
        &self,
        engine: &Engine,
        source: &dyn Source,
        sink: &dyn Sink,
        progress: Progress,
    ) -> Result<Found> {
        let shape = self.shape(source.shape());
        let own = source.nodata().filter(|value| source.shape().sample.holds(*value));
        let scene = Scene::new(
            engine,
            source,
            self.job.nodata.or(own).map_or(Nodata::None, Nodata::Value),
            progress,
        )?;
        // A part is held as it is stored, as floats, and as spectra.
        let (values, depth) =
            (engine.settings().memory / scene.threads / 32, self.conditioner.samples.max(shape.bands));
        let is_on_file = source.grain().whole_rows || sink.grain().whole_rows;
        let least = if is_on_file { FILE_PIXELS } else { 1 };
        let pixels = (PART_VALUES / depth)
            .max(least)
            .min(values / depth)
            .min(shape.window().area().div_ceil(scene.threads))
            .max(1);
        let parts: Vec<_> =
            shape.window().cut(pixels.min(shape.width), (pixels / shape.width).max(1)).collect();
        let idle = Mutex::new(Vec::new());
        let part = |window: &Window| -> Result<Found> {
            let blocks =
                [source.shape().bands, shape.bands].map(|bands| Block { window: *window, bands: 0..bands });
            let room = || {
                blocks.each_ref().map(|block| Buffer::zeros(block.bands.len() * pixels * size_of::<f32>()))
            };
            let mut buffers = idle.lock().unwrap().pop().unwrap_or_else(room);
            let [values, spectra] =
                buffers.each_mut().map(|buffer| bytemuck::cast_slice_mut::<u8, f32>(buffer));
            let (values, spectra) = (&mut values[..blocks[0].samples()], &mut spectra[..blocks[1].samples()]);
            Floats { source, levels: scene.levels() }.read_values(&blocks[0], values)?;
            let found = vectorized!(self.spectra(values, spectra, window.area()))?;
            sink.write(&blocks[1], bytemuck::cast_slice(spectra))?;
            idle.lock().unwrap().push(buffers);
            Ok(found)
        };
        parallel::total(scene.threads, &parts, |done| scene.report(done), part, Found::and)
    }

    /// Sums up what was `found` of a whole input, whose spectra are of `shape`. Fails if they are of no use.
    pub(super) fn judge(&self, shape: Shape, found: Found) -> Result<Transformed> {
        let (Found { zeros: zpd, unsuited: (unsuited, example), incomplete }, count) =
            (found, shape.window().area());
        require!(incomplete < count, "every interferogram has samples that are fill or NaN");
        // Options that suit only a few are a mistake, which this finds again.
        let taper = self
            .axis
            .taper(self.job.options, if 2 * unsuited > count - incomplete { example } else { zpd[0] })?;
        let resolution = taper.line_width() / self.axis.step_in_cm();
        let (phase, half_width, single_sided) = (taper.phase, taper.half_width, taper.ramp.is_some());
        Ok(Transformed {
            shape,
            wavenumber: self.axis.wavenumbers(),
            zpd,
            phase,
            half_width,
            single_sided,
            resolution,
            unsuited,
            incomplete,
        })
    }

    /// Makes the spectra of `count` interferograms. Both are laid out sample after sample.
    #[inline(always)]
    fn spectra(&self, values: &[f32], spectra: &mut [f32], count: usize) -> Result<Found> {
        let (size, bins, samples) = (self.fft.len(), self.fft.len() / 2 + 1, self.conditioner.samples);
        let (mut known, mut found, mut some) = (BTreeMap::new(), Found::NOTHING, Vec::new());
        let (mut made, mut rows) =
            (vec![0.0; bins * LANES.min(count)], vec![0.0; samples * LANES.min(count)]);
        let (mut line, mut scratch) =
            (vec![Complex32::ZERO; size], vec![Complex32::ZERO; self.fft.get_inplace_scratch_len()]);
        for first in (0..count).step_by(LANES) {
            let lanes = LANES.min(count - first);
            some.clear();
            for sample in values.chunks(count) {
                // With its length known, a copy needs no call.
                match sample[first..].first_chunk::<LANES>() {
                    Some(whole) => some.extend_from_slice(whole),
                    None => some.extend_from_slice(&sample[first..]),
                }
            }
            some = self.conditioner.apply(some, lanes);
            transpose([lanes, samples], (&some, lanes), (&mut rows, samples));

            for (row, made) in rows.chunks(samples).zip(made.chunks_mut(bins)).take(lanes) {
                let height = height(row);
                let peak = if self.axis.zero.is_none() { peak(row, height) } else { 0 };
                let (weights, own) = match known.entry(peak) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => {
                        entry.insert(self.weights(self.axis.zero.unwrap_or(peak.into()))?)
                    }
                };
                found =
                    found.and(if row[0].is_nan() { Found { incomplete: 1, ..Found::NOTHING } } else { *own });
                weights.apply(row, height, &mut line);
                self.fft.process_with_scratch(&mut line, &mut scratch);
                weights.read(&line, height, made);
            }
            transpose([bins, lanes], (&made, bins), (&mut spectra[first..], count));
        }
        Ok(found)
    }
}

/// How far an interferogram gets from 0. Sizes are compared as bits, whose greatest and least take one instruction.
#[inline(always)]
fn height(samples: &[f32]) -> f32 {
    f32::from_bits(samples.iter().map(|value| value.abs().to_bits()).fold(0, u32::max))
}

/// The first sample at which it does, or the middle one if it is flat.
#[inline(always)]
fn peak(samples: &[f32], height: f32) -> u32 {
    let unless_lower =
        |(at, value): (u32, &f32)| at | u32::from(value.abs().to_bits() != height.to_bits()).wrapping_neg();
    if height > 0.0 {
        (0..samples.len() as u32).zip(samples).map(unless_lower).fold(u32::MAX, u32::min)
    } else {
        samples.len() as u32 / 2
    }
}
