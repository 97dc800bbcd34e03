//! Between a raster's samples and the points of a pair of tiles.

use cubecl::prelude::*;

use crate::buffers::{Buffers, Pair, Run, pair};
use crate::shared::butterfly::RADIX;
use crate::shared::launch::samples::F32;
use crate::shared::launch::{Job, THREADS};
use crate::shared::pointwise::HUGE;
use crate::target::{self, Input, gather, is_nan, scatter};

/// The first pixel that the left tile of this block's pair keeps.
#[derive(CubeType)]
struct Corner {
    col: u32,
    row: u32,
}

#[cube]
fn corner(job: &Job) -> Corner {
    let pair = job.first_pair + CUBE_POS_Y;
    Corner {
        col: job.output_col + pair % job.pairs_across * 2 * (job.length_x - 2 * job.radius_x),
        row: job.output_row + pair / job.pairs_across * (job.length_y - 2 * job.radius_y),
    }
}

/// The pixel that is `radius` before `shifted`, on a side of `size` pixels, as `Axis::pixel` has it.
#[cube]
fn mirrored(shifted: u32, radius: u32, size: u32) -> u32 {
    let clamped = shifted.min(size + 2 * radius - 1);
    let mut at = select(clamped < radius, radius - 1 - clamped, clamped - radius);
    while at >= size {
        at = select(at < 2 * size, 2 * size - 1 - at, at - 2 * size);
    }
    at
}

#[cube]
pub fn is_fill(fill: f32, value: f32) -> bool {
    value == fill || is_nan(value) || value.abs() >= HUGE
}

/// Reads a thread's points of row `y` of the block's pair: `x`, and each sixteenth of the row further on.
#[cube]
pub fn read(
    input: &Input,
    job: &Job,
    x: usize,
    y: usize,
    points: &mut Array<Pair>,
    #[comptime] length: usize,
) {
    let corner = corner(job);
    let row = mirrored(corner.row + y as u32, job.radius_y, job.height);
    let start = (row - job.input_row) * job.input_width - job.input_col;
    let step = job.length_x - 2 * job.radius_x;

    let mut places = Array::<u32>::new(comptime![2 * RADIX]);
    #[unroll]
    for k in 0..comptime![2 * RADIX] {
        places[k] = corner.col
            + x as u32
            + (k / RADIX) as u32 * step
            + (k % RADIX * comptime![length / RADIX]) as u32;
    }
    if corner.col < job.radius_x || corner.col + 2 * step + job.radius_x > job.width {
        #[unroll]
        for k in 0..comptime![2 * RADIX] {
            places[k] = mirrored(places[k], job.radius_x, job.width) + job.radius_x;
        }
    }

    #[unroll]
    for k in 0..comptime![2 * RADIX] {
        places[k] += start - job.radius_x;
    }
    let values = gather(input, job.sample, &places, comptime![2 * RADIX]);
    let has_right = corner.col + step < job.width;
    #[unroll]
    for k in 0..RADIX {
        points[k] = pair(values[k], select(has_right, values[k + RADIX], 0.0f32));
    }
}

/// Whether the block's pair has a right tile.
#[cube]
pub fn has_right(job: &Job) -> bool {
    corner(job).col + job.length_x - 2 * job.radius_x < job.width
}

/// Whether row `y` of the block's pair is kept.
#[cube]
pub fn is_kept(job: &Job, y: usize) -> bool {
    let y = y as u32;
    y >= job.radius_y && y < job.length_y - job.radius_y && corner(job).row + y - job.radius_y < job.height
}

/// Writes the kept ones among points laid out as [`read`] gives them.
#[cube]
pub fn write(
    buffers: &mut Buffers,
    job: &Job,
    x: usize,
    y: usize,
    points: &Array<Pair>,
    #[comptime] length: usize,
) {
    let corner = corner(job);
    let row = corner.row + y as u32 - job.radius_y;
    let step = job.length_x - 2 * job.radius_x;
    let is_integer = job.sample < F32;

    for side in 0..2u32 {
        let col = corner.col + side * step;
        let mut values = Array::<f32>::new(RADIX);
        #[unroll]
        for k in 0..RADIX {
            let value = select(side == 0, points[k].extract(0usize), points[k].extract(1usize));
            let value = settled(value, job.low, job.high, job.fill, job.guard);
            values[k] = select(is_integer, value.round(), value);
        }
        // Wraps around for points in the left margin, which then compare as too far right.
        let run = Run {
            first: x as u32 - job.radius_x,
            width: step.min(job.width - col.min(job.width)),
            start: (row - job.output_row) * job.output_width + col - job.output_col,
            stride: comptime![(length / RADIX) as u32].runtime(),
        };
        scatter(&mut buffers.output, job.sample, &run, &values, RADIX);
        if buffers.flags[CUBE_POS_Y as usize] != 0 {
            for k in 0..RADIX {
                let at = run.first + k as u32 * run.stride;
                if at < run.width {
                    carry(buffers, job, col + at, row, true);
                }
            }
        }
    }
}

/// `value` clamped, and kept off the fill value.
#[cube]
pub fn settled(value: f32, low: f32, high: f32, fill: f32, guard: f32) -> f32 {
    let value = select(value > low, value, low);
    let value = select(value < high, value, high);
    let beside = select(value < fill, fill - guard, fill + guard);
    select((value - fill).abs() < guard, beside, value)
}

/// Copies a pixel from the input to the output, or with `only_fill`, only if it is fill.
#[cube]
fn carry(buffers: &mut Buffers, job: &Job, col: u32, row: u32, #[comptime] only_fill: bool) {
    let from = ((row - job.input_row) * job.input_width + col - job.input_col) as usize;
    let to = ((row - job.output_row) * job.output_width + col - job.output_col) as usize;
    if comptime![!only_fill] || is_fill(job.fill, target::pixel(&buffers.input, job.sample, from)) {
        target::carry(&buffers.input, &mut buffers.output, job.sample, from, to);
    }
}

/// Copies the output window from the input, a row to each block.
#[cube]
pub fn copy(buffers: &mut Buffers, job: &Job, #[comptime] _length: usize) {
    for x in range_stepped(UNIT_POS, job.output_width, comptime![THREADS as u32]) {
        carry(buffers, job, job.output_col + x, job.output_row + CUBE_POS_X, false);
    }
}
