//! Interferograms through the stages and a fast transform, part by part.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex};

use acutance_raster::{Block, Buffer, SampleType, Shape, Sink, Source, Window, vectorized};
use num_complex::{Complex32, Complex64};
use rustfft::{Fft, FftPlanner};

use super::axis::Axis;
use super::{Transform, Transformed};
use crate::error::require;
use crate::floats::Floats;
use crate::spectra::stages::Conditioner;
use crate::spectra::{Options, Phase};
use crate::{Engine, Nodata, Progress, Result, Scene, parallel};

/// The most values in a part of the input that a thread takes: enough for long runs of each band.
const PART_VALUES: usize = 1 << 21;
/// The interferograms that go through the stages together: a cache line of each sample.
const LANES: usize = 16;

/// A transform, ready for interferograms of one length.
pub(super) struct Ready<'a> {
    job: &'a Transform,
    pub(super) axis: Axis,
    conditioner: Conditioner,
    fft: Arc<dyn Fft<f32>>,
}

/// What the samples around one zero path are multiplied by, and then each frequency.
struct Weights {
    phase: Phase,
    /// That in the spectrum is the real part, and that in its phase the imaginary.
    samples: Vec<Complex32>,
    /// What moves each frequency's phase from the first sample to the zero path.
    turns: Vec<Complex32>,
    scale: f64,
    found: Found,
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

    fn weights(&self, zero: f64) -> Result<Weights> {
        // A pixel that has no burst, such as a dead one, peaks anywhere, and must not stop the rest.
        let suiting = Options { phase: None, half_width: None, phase_half_width: None, ..self.job.options };
        let (taper, found) = match self.axis.taper(self.job.options, zero) {
            Ok(taper) => (taper, Found { zeros: [zero; 2], ..Found::NOTHING }),
            Err(_) => (self.axis.taper(suiting, zero)?, Found { unsuited: (1, zero), ..Found::NOTHING }),
        };
        let size = self.fft.len();
        // Splitting the two transforms doubles each, which is what the negative frequencies add.
        let scale = self.axis.step_in_cm();
        let weight = |at: usize| {
            let [own, phase] = taper.weights(at as f64 - zero).map(|weight| weight as f32);
            Complex32::new(own, if taper.phase == Phase::Mertz { phase } else { 0.0 })
        };
        let turn = |bin: usize| {
            let turn = Complex64::from_polar(1.0, std::f64::consts::TAU * bin as f64 * zero / size as f64);
            Complex32::new(turn.re as f32, turn.im as f32)
        };
        Ok(Weights {
            phase: taper.phase,
            samples: (0..self.conditioner.samples).map(weight).collect(),
            turns: (0..=size / 2).map(turn).collect(),
            scale,
            found,
        })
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
        let values = (engine.settings().memory / scene.threads / 32).min(PART_VALUES);
        let pixels = (values / self.conditioner.samples.max(shape.bands))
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
        let mut found = Found::NOTHING;
        for (index, batch) in parts.chunks(16 * scene.threads).enumerate() {
            scene.report((index * 16 * scene.threads) as f64 / parts.len() as f64)?;
            for more in parallel::map(scene.threads, batch, part) {
                found = found.and(more?);
            }
        }
        Ok(found)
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
        let (mut known, mut found) = (HashMap::new(), Found::NOTHING);
        let mut made = vec![0.0; bins * LANES.min(count)];
        let (mut line, mut scratch) =
            (vec![Complex32::ZERO; size], vec![Complex32::ZERO; self.fft.get_inplace_scratch_len()]);
        for first in (0..count).step_by(LANES) {
            let (lanes, mut some) =
                (LANES.min(count - first), Vec::with_capacity(samples * LANES.min(count)));
            for sample in values.chunks(count) {
                // With its length known, a copy needs no call.
                match sample[first..].first_chunk::<LANES>() {
                    Some(whole) => some.extend_from_slice(whole),
                    None => some.extend_from_slice(&sample[first..]),
                }
            }
            let some = self.conditioner.apply(some, lanes);
            let peaks = if self.axis.zero.is_none() { peaks(&some, lanes) } else { [0; LANES] };

            for (lane, (made, peak)) in made.chunks_mut(bins).zip(peaks).take(lanes).enumerate() {
                let weights = match known.entry(peak) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => {
                        entry.insert(self.weights(self.axis.zero.unwrap_or(peak.into()))?)
                    }
                };
                found = found.and(if some[lane].is_nan() {
                    Found { incomplete: 1, ..Found::NOTHING }
                } else {
                    weights.found
                });
                line.fill(Complex32::ZERO);
                // A transform that is shorter than the data samples the same spectrum, if the data wraps around.
                for (weights, values) in weights.samples.chunks(size).zip(some.chunks(size * lanes)) {
                    let terms = weights.iter().zip(values.chunks_exact(lanes));
                    line.iter_mut()
                        .zip(terms)
                        .for_each(|(point, (weight, values))| *point += weight * values[lane]);
                }
                self.fft.process_with_scratch(&mut line, &mut scratch);
                weights.read(&line, made);
            }
            for (bin, spectra) in spectra.chunks_mut(count).enumerate() {
                spectra[first..][..lanes]
                    .iter_mut()
                    .zip(made.chunks_exact(bins))
                    .for_each(|(to, made)| *to = made[bin]);
            }
        }
        Ok(found)
    }
}

/// The first sample at which each of `lanes` interferograms is furthest from 0, or the middle one if it is flat.
#[inline(always)]
fn peaks(samples: &[f32], lanes: usize) -> [u32; LANES] {
    // Sizes are compared as bits, whose greatest and least take one instruction.
    let (mut heights, mut peaks, size) = ([0; LANES], [u32::MAX; LANES], |value: &f32| value.abs().to_bits());
    for sample in samples.chunks(lanes) {
        heights.iter_mut().zip(sample).for_each(|(height, value)| *height = size(value).max(*height));
    }
    for (sample, at) in samples.chunks(lanes).zip(0..) {
        for ((peak, height), value) in peaks.iter_mut().zip(heights).zip(sample) {
            *peak = (at | u32::from(size(value) != height).wrapping_neg()).min(*peak);
        }
    }
    std::array::from_fn(|lane| {
        if f32::from_bits(heights[lane]) > 0.0 { peaks[lane] } else { (samples.len() / lanes / 2) as u32 }
    })
}

impl Weights {
    /// Splits the transform of an interferogram and of its phase's part, and makes a spectrum of them.
    #[inline(always)]
    fn read(&self, both: &[Complex32], spectrum: &mut [f32]) {
        // Squares of faint signals would vanish in `f32`.
        let wide = |value: Complex32| Complex64::new(value.re.into(), value.im.into());
        match self.phase {
            Phase::Mertz => self.read_with(both, spectrum, |own, phase, _| {
                let phase = wide(phase);
                (wide(own) * phase.conj()).re / (phase.norm_sqr() + f64::MIN_POSITIVE).sqrt()
            }),
            Phase::Magnitude => self.read_with(both, spectrum, |own, _, _| wide(own).norm_sqr().sqrt()),
            Phase::Calibrated => self.read_with(both, spectrum, |own, _, turn| (own * turn).re.into()),
        }
    }

    #[inline(always)]
    fn read_with(
        &self,
        both: &[Complex32],
        spectrum: &mut [f32],
        value: impl Fn(Complex32, Complex32, Complex32) -> f64,
    ) {
        let read = |ahead: Complex32, behind: Complex32, turn| {
            (self.scale
                * value(
                    ahead + behind.conj(),
                    Complex32::new(ahead.im + behind.im, behind.re - ahead.re),
                    turn,
                )) as f32
        };
        spectrum[0] = read(both[0], both[0], self.turns[0]);
        let pairs = both[1..].iter().zip(both.iter().rev()).zip(&self.turns[1..]);
        for (to, ((ahead, behind), turn)) in spectrum[1..].iter_mut().zip(pairs) {
            *to = read(*ahead, *behind, *turn);
        }
    }
}
