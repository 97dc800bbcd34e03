//! The operations of an iterative step that need no transform. A block takes 4096 points of pair `CUBE_POS_Y`.

use cubecl::prelude::*;

use crate::buffers::{Buffers, Pair, pair};
use crate::filter::place;
use crate::shared::butterfly::RADIX;
use crate::shared::launch::{BLOCK_POINTS, Job, SHORT_RADIUS, THREADS};
use crate::shared::pointwise::Combine;
use crate::traced::{self, combined, symmetric_sum};

/// Combines a thread's `points`, which are `stride` apart from `first`, with one plane, and stores them in another.
#[cube]
pub fn deliver(
    buffers: &mut Buffers,
    job: &Job,
    points: &Array<Pair>,
    first: usize,
    #[comptime] stride: usize,
) {
    let mut values = Array::<Pair>::new(RADIX);
    #[unroll]
    for k in 0..RADIX {
        values[k] = buffers.tiles[job.with as usize + first + k * stride];
    }
    #[unroll]
    for combine in 0..comptime![Combine::ALL.len()] {
        if job.combine as usize == combine {
            #[unroll]
            for k in 0..RADIX {
                values[k] = combined(points[k], values[k], job.offset, job.floor, combine);
            }
        }
    }
    #[unroll]
    for k in 0..RADIX {
        buffers.tiles[job.to as usize + first + k * stride] = values[k];
    }
}

/// The first of a thread's points, which are a block's width apart.
#[cube]
fn first_point(job: &Job) -> usize {
    place(job, CUBE_POS_X as usize * BLOCK_POINTS + UNIT_POS as usize, 0usize)
}

#[cube]
pub fn map(buffers: &mut Buffers, job: &Job, #[comptime] _length: usize) {
    let mut points = Array::<Pair>::new(RADIX);
    #[unroll]
    for k in 0..RADIX {
        points[k] = buffers.tiles[job.from as usize + first_point(job) + k * THREADS];
    }
    deliver(buffers, job, &points, first_point(job), THREADS);
}

#[cube]
pub fn blur_near(buffers: &mut Buffers, job: &Job, #[comptime] length: usize) {
    blur(buffers, job, length, comptime![SHORT_RADIUS / 2]);
}

#[cube]
pub fn blur_far(buffers: &mut Buffers, job: &Job, #[comptime] length: usize) {
    blur(buffers, job, length, SHORT_RADIUS);
}

#[cube]
fn taps_along(buffers: &Buffers, #[comptime] axis: usize, #[comptime] radius: usize) -> Array<Pair> {
    let mut taps = Array::<Pair>::new(comptime![radius + 1]);
    #[unroll]
    for k in 0..comptime![radius + 1] {
        let tap = buffers.gains[comptime![axis * (SHORT_RADIUS + 1)] + k];
        taps[k] = pair(tap, tap);
    }
    taps
}

/// Blurs along y from registers, a column to each thread, and then along x from shared memory.
#[cube]
fn blur(buffers: &mut Buffers, job: &Job, #[comptime] length: usize, #[comptime] radius: usize) {
    let rows = comptime![BLOCK_POINTS / length];
    let (thread, top) = (UNIT_POS as usize, CUBE_POS_X as usize * rows);
    let mut halfway = Shared::<[Pair]>::new_slice(BLOCK_POINTS);

    let taps = taps_along(&*buffers, 1usize, radius);
    for x in range_stepped(thread, length, THREADS) {
        let mut column = Array::<Pair>::new(comptime![rows + 2 * radius]);
        #[unroll]
        for k in 0..comptime![rows + 2 * radius] {
            let y = ((top + k).max(radius) - radius).min(job.length_y as usize - 1);
            column[k] = buffers.tiles[job.from as usize + place(job, x, y)];
        }
        #[unroll]
        for k in 0..rows {
            halfway[k * length + x] = symmetric_sum(&taps, &column, k, radius);
        }
    }
    sync_cube();

    let taps = taps_along(&*buffers, 0usize, radius);
    let mut points = Array::<Pair>::new(RADIX);
    #[unroll]
    for k in 0..RADIX {
        let (row, x) = (k * THREADS / length, thread + k * THREADS % length);
        let mut near = Array::<Pair>::new(comptime![2 * radius + 1]);
        #[unroll]
        for tap in 0..comptime![2 * radius + 1] {
            near[tap] = halfway[row * length + ((x + tap).max(radius) - radius).min(comptime![length - 1])];
        }
        points[k] = symmetric_sum(&taps, &near, 0usize, radius);
    }
    deliver(buffers, job, &points, first_point(job), THREADS);
}

/// The new state and `v - 2u` at (`x`, `y`), along x and y. The old state's two planes start at `old`.
#[cube]
fn shrunk(buffers: &Buffers, job: &Job, old: usize, x: usize, y: usize) -> Array<Pair> {
    let (guess, at, zero) = (job.from as usize, place(job, x, y), pair(0.0f32, 0.0f32));
    let mut points = Array::<Pair>::new(5usize);
    points[0] = buffers.tiles[guess + at];
    points[1] = buffers.tiles[guess + place(job, (x + 1).min(job.length_x as usize - 1), y)];
    points[2] = buffers.tiles[guess + place(job, x, (y + 1).min(job.length_y as usize - 1))];
    points[3] = zero;
    points[4] = zero;
    if job.mode > 0 {
        points[3] = buffers.tiles[old + at];
        points[4] = buffers.tiles[old + plane(job) + at];
    }
    traced::shrink(&mut points, job.floor);
    points
}

/// The distance between planes, given that `shrink` writes the one after the one that it reads.
#[cube]
fn plane(job: &Job) -> usize {
    (job.to - job.from) as usize
}

/// Updates total variation's state, from two planes at `with` to the next two or back, and makes `Dᵀ(v - 2u)`.
#[cube]
pub fn shrink(buffers: &mut Buffers, job: &Job, #[comptime] length: usize) {
    let is_odd = job.mode as usize % 2;
    let (old, new) =
        (job.with as usize + 2 * is_odd * plane(job), job.with as usize + 2 * (1 - is_odd) * plane(job));
    for k in 0..RADIX {
        let point = CUBE_POS_X as usize * BLOCK_POINTS + k * THREADS + UNIT_POS as usize;
        let (x, y) = (point % length, point / length);
        let own = shrunk(&*buffers, job, old, x, y);
        let left = shrunk(&*buffers, job, old, x.max(1) - 1, y);
        let above = shrunk(&*buffers, job, old, x, y.max(1) - 1);
        let zero = pair(0.0f32, 0.0f32);
        let at = place(job, x, y);
        buffers.tiles[new + at] = own[0];
        buffers.tiles[new + plane(job) + at] = own[1];
        buffers.tiles[job.to as usize + at] =
            (select(x > 0, left[2], zero) - own[2]) + (select(y > 0, above[3], zero) - own[3]);
    }
}
