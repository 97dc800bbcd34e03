//! A projection on one CPU thread, a row of points at a time.
//!
//! Within a run, neighbouring points read neighbouring pixels, so sampling loads whole vectors.

use acutance_raster::{Sample, SampleType, with_sample};
use fearless_simd::Simd;
use prefetch_index::prefetch_index;

use super::aligned::Aligned;
use super::instructions::{InstructionSet, dispatch};
use super::prefetch::prefetch;
use super::vector::{Vector, unroll};
use crate::projection::{Projection, Sampling};
use crate::shared::arithmetic::Real;
use crate::shared::sampling::{BLOCK_ROWS, MOST_SOURCES, PLACE_WORDS, RUN, Reading, corrected, tent, tents};

/// Sub-images between the one being fetched and the one being sampled.
const AHEAD: usize = 3;

pub(crate) struct Caster {
    set: InstructionSet,
    /// One row's samples: for each run, each sub-image's. After them come each run's brightest pixels.
    stacks: Aligned,
    /// One run of each band that others are derived from.
    sources: Aligned,
}

impl Caster {
    pub(crate) fn new(Projection { sampling, .. }: &Projection, set: InstructionSet) -> Self {
        Self {
            set,
            stacks: Aligned::zeros(sampling.runs() * (sampling.samples + 1) * RUN),
            sources: Aligned::zeros(MOST_SOURCES * RUN),
        }
    }

    pub(crate) fn cast(
        &mut self,
        projection: &Projection,
        frame: &[u8],
        sample: SampleType,
        bands: &mut [f32],
        peaks: &mut [f32],
    ) {
        let (sampling, set) = (&projection.sampling, self.set);
        let (stacks, brightest) =
            self.stacks.as_chunks_mut::<RUN>().0.split_at_mut(sampling.runs() * sampling.samples);
        for (row, peaks) in peaks.chunks_mut(sampling.width).enumerate() {
            brightest.fill([f32::MIN; RUN]);
            with_sample!(sample, T => dispatch!(set, simd => sample_row::<_, T>(simd, sampling, row, frame, stacks, brightest)));
            peaks.copy_from_slice(&brightest.as_flattened()[..sampling.width]);
            for (run, stack) in stacks.chunks(sampling.samples).enumerate() {
                let sources = self.sources.as_chunks_mut().0;
                dispatch!(set, simd => match projection.reading {
                    Reading::Real => make_run(simd, Reading::Real, projection, [run, row], stack, sources, bands),
                    reading => make_run(simd, reading, projection, [run, row], stack, sources, bands),
                });
            }
        }
    }
}

#[inline(always)]
fn sample_row<S: Simd, T: Sample>(
    simd: S,
    sampling: &Sampling,
    row: usize,
    frame: &[u8],
    stacks: &mut [[f32; RUN]],
    brightest: &mut [[f32; RUN]],
) {
    let (runs, samples, row_bytes) = (sampling.runs(), sampling.samples, sampling.frame[0] * size_of::<T>());
    // If the compiler knows that the next pixel is the next, it shuffles one load together in place of making another.
    let next = std::hint::black_box(size_of::<T>());
    for sub_image in 0..samples {
        let first = (row * samples + sub_image) * runs;
        if let Some([start, ..]) = sampling.places.get(first + AHEAD * runs) {
            // The row above was read for the last row of points.
            let start = *start as usize * size_of::<T>() + row_bytes;
            prefetch(frame, start..start + sampling.width * size_of::<T>());
        }
        let tables = sampling.places[first..][..runs].iter().zip(&sampling.levels[first..]);
        for (run, ((place, levels), brightest)) in tables.zip(&mut *brightest).enumerate() {
            let made = &mut stacks[run * samples + sub_image];
            macro_rules! sample {
                ($across:expr, $down:expr, $borrows:expr) => {
                    sample_run::<S, T>(
                        simd,
                        sampling,
                        (place, levels),
                        ([$across, $down], $borrows),
                        (frame, next),
                        made,
                        brightest,
                    )
                };
            }
            // The usual shapes get their loops unrolled.
            match place[1] {
                0x0202 => sample!(2, 2, false),
                0x0203 => sample!(3, 2, false),
                0x0302 => sample!(2, 3, false),
                0x0303 => sample!(3, 3, false),
                shape => sample!(shape & 0xff, shape >> 8 & 0xff, true),
            }
            if place[1] >> 16 != 0 {
                for (point, level) in levels.iter().enumerate().filter(|(_, level)| **level >> 16 == 0) {
                    made[point] = made[*level as usize % RUN];
                }
            }
        }
    }
}

#[inline(always)]
fn sample_run<S: Simd, T: Sample>(
    simd: S,
    sampling: &Sampling,
    (place, levels): (&[u32; PLACE_WORDS], &[u32; RUN]),
    ([across, down], borrows): ([u32; 2], bool),
    (frame, next): (&[u8], usize),
    made: &mut [f32; RUN],
    brightest: &mut [f32; RUN],
) {
    const POINTS: [f32; RUN] =
        [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0];
    let (lanes, zero) = (Vector::<S>::LANES, Vector::splat(simd, 0.0));
    let ([darkest, dark_unit, gain_unit], word) = (sampling.units, |at: usize| f32::from_bits(place[at]));
    unroll!(part < 4 => if part * lanes < RUN {
        let (at, mut lane_values) = (part * lanes, [0.0; RUN]);
        let points = Vector::load(simd, &POINTS, at);
        let x = points.mul_add(zero.constant(word(4)), zero.constant(word(2)));
        let y = points.mul_add(zero.constant(word(5)), zero.constant(word(3)));
        let before = Vector::load(simd, brightest, at);
        let (mut sample, mut peak) = (zero, before);
        for row in 0..down {
            let start = place[0] as usize + row as usize * sampling.frame[0] + at;
            let pixels = &frame[start * size_of::<T>()..][..(across as usize - 1 + lanes) * size_of::<T>()];
            let mut sum = zero;
            for col in 0..across {
                let pixels = T::each(&pixels[col as usize * next..][..lanes * size_of::<T>()]);
                lane_values.iter_mut().zip(pixels).for_each(|(value, pixel)| *value = pixel.to_f32());
                let pixels = Vector::load(simd, &lane_values, 0);
                sum = weight(x, col, across).mul_add(pixels, sum);
                peak = pixels.max(peak);
            }
            sample = weight(y, row, down).mul_add(sum, sample);
        }
        let (levels, mut gains) = (&levels[at..at + lanes], [0.0; RUN]);
        lane_values.iter_mut().zip(levels).for_each(|(value, level)| *value = (level & 0xffff) as i32 as f32);
        gains.iter_mut().zip(levels).for_each(|(value, level)| *value = (level >> 16) as i32 as f32);
        let (dark, gain) = (Vector::load(simd, &lane_values, 0), Vector::load(simd, &gains, 0));
        let units = [zero.constant(darkest), zero.constant(dark_unit), zero.constant(gain_unit)];
        corrected(sample, [dark, gain], units).store(made, at);
        if borrows { gain.if_above(zero, peak, before) } else { peak }.store(brightest, at);
    });
}

#[inline(always)]
fn weight<T: Real>(at: T, tap: u32, taps: u32) -> T {
    if taps == 2 { tents(at)[tap as usize & 1] } else { tent(at, at.constant(tap as f32)) }
}

/// A block of a matrix, times a run of each of its columns' values.
#[inline(always)]
fn multiply<S: Simd>(simd: S, block: &[f32], stack: &[[f32; RUN]]) -> [[f32; RUN]; BLOCK_ROWS] {
    let (lanes, parts, zero) = (Vector::<S>::LANES, RUN / Vector::<S>::LANES, Vector::splat(simd, 0.0));
    let mut sums = [[0.0; RUN]; BLOCK_ROWS];
    // Eight vectors of sums at a time: enough to keep the multipliers busy, and few enough for the registers.
    unroll!(pass < 4 => if pass < parts {
        let (first, mut vectors) = (pass * BLOCK_ROWS / parts, [zero; 8]);
        for (column, samples) in block.as_chunks::<BLOCK_ROWS>().0.iter().zip(stack) {
            unroll!(at < 8 => {
                let samples = Vector::load(simd, samples, at % parts * lanes);
                vectors[at] = zero.constant(column[first + at / parts]).mul_add(samples, vectors[at]);
            });
        }
        unroll!(at < 8 => vectors[at].store(&mut sums[first + at / parts], at % parts * lanes));
    });
    sums
}

/// Makes one run of each band.
#[inline(always)]
fn make_run<S: Simd>(
    simd: S,
    reading: Reading,
    projection: &Projection,
    [run, row]: [usize; 2],
    stack: &[[f32; RUN]],
    sources: &mut [[f32; RUN]],
    bands: &mut [f32],
) {
    let (Projection { sampling, matrices, order, direct, .. }, lanes) = (projection, Vector::<S>::LANES);
    let (index, block_len) = (row * sampling.runs() + run, stack.len() * BLOCK_ROWS);
    let matrix = &matrices[projection.matrix_of_run[index] as usize * projection.blocks() * block_len..];
    let (start, count) = (row * sampling.width + run * RUN, RUN.min(sampling.width - run * RUN));
    let mut write = |band: usize, made: &[f32; RUN]| {
        let to = &mut bands[order[band] as usize * projection.points() + start..];
        // There are more bands than the processor follows by itself.
        prefetch_index(&*to, 2 * RUN);
        match to.first_chunk_mut().filter(|_| count == RUN) {
            Some(to) => *to = *made,
            None => to[..count].copy_from_slice(&made[..count]),
        }
    };

    for (first, block) in
        (0..*direct).step_by(BLOCK_ROWS / reading.sums()).zip(matrix.chunks_exact(block_len))
    {
        for (band, sums) in (first..*direct).zip(multiply(simd, block, stack).chunks(reading.sums())) {
            let (last, mut made) = (sums.len() - 1, [0.0; RUN]);
            let turn = (reading == Reading::Turned)
                .then(|| &projection.turns.as_chunks().0[2 * (index * direct + band)..]);
            let phase = turn.unwrap_or(&sums[last.saturating_sub(1)..]);
            unroll!(part < 4 => if part * lanes < RUN {
                let (rows, mut values) = ([&sums[0], &sums[last.min(1)], &phase[0], &phase[last.min(1)]], [Vector::splat(simd, 0.0); 4]);
                unroll!(at < 4 => values[at] = Vector::load(simd, rows[at], part * lanes));
                reading.apply(values).store(&mut made, part * lanes);
            });
            write(band, &made);
            sources[band % MOST_SOURCES] = made;
        }
    }
    for (first, block) in (*direct..order.len())
        .step_by(BLOCK_ROWS)
        .zip(matrices[projection.deriving..].chunks_exact(direct * BLOCK_ROWS))
    {
        (first..order.len()).zip(&multiply(simd, block, sources)).for_each(|(band, made)| write(band, made));
    }
}
