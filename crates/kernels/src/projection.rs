//! A projection. A block of threads samples one run of points, and each thread then makes a block of the
//! matrix's rows for one point.

use cubecl::prelude::*;

use crate::buffers::Tables;
use crate::shared::launch::THREADS;
use crate::shared::sampling::{BLOCK_ROWS, Casting, MOST_SOURCES, PLACE_WORDS, RUN, Reading, SLAB};
use crate::target::{pixel, put_float};
use crate::traced::{corrected, reading, weight};

/// Threads that work on each point.
const SHARERS: usize = THREADS / RUN;

/// A point's corrected sample in entry `entry` of the tables. Raises `peak` to its brightest pixel.
#[cube]
fn sample(tables: &Tables, job: &Casting, entry: usize, own: usize, peak: &mut f32) -> f32 {
    let has_gain = tables.levels[entry * RUN + own] >> 16 != 0;
    let point = select(has_gain, own, tables.levels[entry * RUN + own] as usize % RUN);
    let (level, place) = (tables.levels[entry * RUN + point], entry * PLACE_WORDS);
    let x = fma(
        f32::cast_from(point),
        f32::reinterpret(tables.places[place + 4]),
        f32::reinterpret(tables.places[place + 2]),
    );
    let y = fma(
        f32::cast_from(point),
        f32::reinterpret(tables.places[place + 5]),
        f32::reinterpret(tables.places[place + 3]),
    );
    let (start, taps) = (tables.places[place] + point as u32, tables.places[place + 1]);
    let (across, down, mut value) = (taps & 0xff, (taps >> 8) & 0xff, 0.0f32);
    for row in 0..down {
        let mut sum = 0.0f32;
        for col in 0..across {
            let pixel = pixel(&tables.input, job.sample, (start + row * job.frame_width + col) as usize);
            sum = fma(weight(x, col, across), pixel, sum);
            *peak = select(has_gain && pixel > *peak, pixel, *peak);
        }
        value = fma(weight(y, row, down), sum, value);
    }
    corrected(
        value,
        f32::cast_from(level & 0xffff),
        f32::cast_from(level >> 16),
        job.darkest,
        job.dark_unit,
        job.gain_unit,
    )
}

#[cube]
fn zeros() -> Array<f32> {
    let mut sums = Array::<f32>::new(BLOCK_ROWS);
    #[unroll]
    for k in 0..BLOCK_ROWS {
        sums[k] = 0.0f32;
    }
    sums
}

/// Adds a column of a block of a matrix, times `value`, to `sums`.
#[cube]
fn add_column(tables: &Tables, column: usize, value: f32, sums: &mut Array<f32>) {
    #[unroll]
    for half in 0..2usize {
        let weights = tables.matrices[2 * column + half];
        #[unroll]
        for at in 0..4usize {
            sums[4 * half + at] = fma(weights.extract(at), value, sums[4 * half + at]);
        }
    }
}

/// Writes point `at` of the band that is made in this turn, times its gain if it has one.
#[cube]
fn put_band(tables: &mut Tables, job: &Casting, turn: usize, at: usize, value: f32) {
    let index = tables.order[turn] as usize * (job.width * job.height) as usize + at;
    let mut value = value;
    if job.after_turns != 0 {
        value *= tables.turns[job.after_turns as usize + index];
    }
    put_float(&mut tables.output, index, value);
}

#[cube]
pub fn project(tables: &mut Tables, job: &Casting) {
    let (point, sharer, run) = (UNIT_POS as usize % RUN, UNIT_POS as usize / RUN, CUBE_POS_X as usize);
    let (runs, samples) = (job.runs as usize, job.samples as usize);
    let (row, col, block) = (run / runs, run % runs * RUN + point, CUBE_POS_Y as usize * SHARERS + sharer);
    let mut shared = Shared::<[f32]>::new_slice(comptime![SLAB * RUN + THREADS]);
    let matrix = (tables.matrix_of_run[run] as usize * job.blocks as usize + block) * samples;

    let mut sums = zeros();
    let mut peak = f32::min_value();
    for first in range_stepped(0usize, samples, SLAB) {
        let count = (samples - first).min(SLAB);
        for k in range_stepped(sharer, count, SHARERS) {
            let entry = (row * samples + first + k) * runs + run % runs;
            shared[k * RUN + point] = sample(&*tables, job, entry, point, &mut peak);
        }
        shared[SLAB * RUN + UNIT_POS as usize] = peak;
        sync_cube();
        if block < job.blocks as usize {
            for k in 0..count {
                add_column(&*tables, matrix + first + k, shared[k * RUN + point], &mut sums);
            }
        }
        sync_cube();
    }

    let (bands, points) = (job.bands as usize, (job.width * job.height) as usize);
    let at = row * job.width as usize + col;
    if col < job.width as usize {
        if block == 0 {
            for other in 0..SHARERS {
                peak = peak.max(shared[SLAB * RUN + other * RUN + point]);
            }
            put_float(&mut tables.output, job.all_bands as usize * points + at, peak);
        }
        #[unroll]
        for form in 0..comptime![Reading::ALL.len()] {
            if job.reading as usize == form {
                let taken = comptime![Reading::ALL[form].sums()];
                #[unroll]
                for k in 0..comptime![BLOCK_ROWS / taken] {
                    let band = block * comptime![BLOCK_ROWS / taken] + k;
                    if band < bands {
                        let (mut cos, mut sin) =
                            (sums[comptime![k * taken + taken / 2]], sums[comptime![(k + 1) * taken - 1]]);
                        if comptime![form == Reading::Turned as usize] {
                            cos = tables.turns[2 * (run * bands + band) * RUN + point];
                            sin = tables.turns[(2 * (run * bands + band) + 1) * RUN + point];
                        }
                        let (re, im) =
                            (sums[comptime![k * taken]], sums[comptime![k * taken + 1.min(taken - 1)]]);
                        let made = reading(re, im, cos, sin, form);
                        put_band(tables, job, band, at, made);
                        shared[band % SLAB * RUN + point] = made;
                    }
                }
            }
        }
    }
    sync_cube();

    for derived in range_stepped(sharer * BLOCK_ROWS, job.all_bands as usize - bands, MOST_SOURCES) {
        let mut sums = zeros();
        for k in 0..bands {
            add_column(
                &*tables,
                job.deriving as usize + derived / BLOCK_ROWS * bands + k,
                shared[k * RUN + point],
                &mut sums,
            );
        }
        #[unroll]
        for k in 0..BLOCK_ROWS {
            if col < job.width as usize && bands + derived + k < job.all_bands as usize {
                put_band(tables, job, bands + derived + k, at, sums[k]);
            }
        }
    }
}
