//! Filtering pairs of tiles in three launches: rows forward; columns forward, through the response
//! and back; rows back. A block takes 4096 points of pair `CUBE_POS_Y`.

use cubecl::prelude::*;

use crate::buffers::{Buffers, Pair, pair};
use crate::line::Line;
use crate::pixels::{has_right, is_fill, is_kept, read, write};
use crate::planes::deliver;
use crate::shared::butterfly::RADIX;
use crate::shared::launch::samples::F32;
use crate::shared::launch::{BLOCK_POINTS, Job, MODE_DIRECT, MODE_MENDED, MODE_PLANE, MODE_SAMPLES};
use crate::target::is_nan;
use crate::traced::{product, scaled, swapped};

/// Where point (`x`, `y`) of the block's pair is in the tiles or the spectra.
#[cube]
pub fn place(job: &Job, x: usize, y: usize) -> usize {
    (CUBE_POS_Y as usize * job.length_y as usize + y) * job.length_x as usize + x
}

/// Flags the pairs that have fill. Their spectra are made again, from the tiles, once those are mended.
#[cube]
pub fn rows_forward(buffers: &mut Buffers, job: &Job, #[comptime] length: usize) {
    let threads = comptime![length / RADIX];
    let (index, x) = (UNIT_POS as usize / threads, UNIT_POS as usize % threads);
    let y = CUBE_POS_X as usize * comptime![BLOCK_POINTS / length] + index;
    let first = place(job, x, y);

    let mut points = Array::<Pair>::new(RADIX);
    if job.mode == MODE_SAMPLES || job.mode == MODE_DIRECT {
        read(&buffers.input, job, x, y, &mut points, length);
        if job.sample >= F32 || !is_nan(job.fill) {
            let has_right = has_right(job);
            let mut has_fill = false;
            #[unroll]
            for k in 0..RADIX {
                has_fill = has_fill || is_fill(job.fill, points[k].extract(0usize));
                has_fill = has_fill || (has_right && is_fill(job.fill, points[k].extract(1usize)));
            }
            if has_fill {
                buffers.flags[CUBE_POS_Y as usize] = 1;
            }
        }
        if job.mode == MODE_DIRECT {
            #[unroll]
            for k in 0..RADIX {
                buffers.tiles[first + k * threads] = points[k];
            }
            terminate!();
        }
    } else {
        if job.mode == MODE_MENDED && buffers.flags[CUBE_POS_Y as usize] == 0 {
            terminate!();
        }
        #[unroll]
        for k in 0..RADIX {
            points[k] = buffers.tiles[job.from as usize + first + k * threads];
        }
    }

    let mut line = Line::new(index, x, length);
    line.forward(&mut points, &buffers.twiddles);
    #[unroll]
    for k in 0..RADIX {
        buffers.spectra[first + k * threads] = points[k];
    }
}

#[cube]
pub fn columns(buffers: &mut Buffers, job: &Job, #[comptime] length: usize) {
    let lines = comptime![BLOCK_POINTS / length];
    let (index, y) = (UNIT_POS as usize % lines, UNIT_POS as usize / lines);
    let x = CUBE_POS_X as usize * lines + index;
    let (first, stride) = (place(job, x, y), job.length_x as usize * comptime![length / RADIX]);

    let mut points = Array::<Pair>::new(RADIX);
    #[unroll]
    for k in 0..RADIX {
        points[k] = buffers.spectra[first + k * stride];
    }
    let mut line = Line::new(index, y, length);
    line.forward(&mut points, &buffers.twiddles);

    let first_gain = y * job.length_x as usize + x;
    if job.is_real != 0 {
        #[unroll]
        for k in 0..RADIX {
            points[k] = swapped(scaled(points[k], buffers.gains[first_gain + k * stride]));
        }
    } else {
        #[unroll]
        for k in 0..RADIX {
            let at = first_gain + k * stride;
            points[k] =
                swapped(product(points[k], pair(buffers.gains[at], buffers.gains[at + RADIX * stride])));
        }
    }

    // The parts stay swapped until the rows are back too.
    line.backward(&mut points, &buffers.twiddles);
    #[unroll]
    for k in 0..RADIX {
        let row = (y + k * comptime![length / RADIX]) as u32;
        if job.mode == MODE_PLANE || (row >= job.radius_y && row < job.length_y - job.radius_y) {
            buffers.spectra[first + k * stride] = points[k];
        }
    }
}

#[cube]
pub fn rows_inverse(buffers: &mut Buffers, job: &Job, #[comptime] length: usize) {
    let threads = comptime![length / RADIX];
    let (index, x) = (UNIT_POS as usize / threads, UNIT_POS as usize % threads);
    let is_whole = job.mode == MODE_PLANE;
    let top = CUBE_POS_X as usize * comptime![BLOCK_POINTS / length]
        + select(is_whole, 0u32, job.radius_y) as usize;
    if !is_whole && !is_kept(job, top) {
        terminate!();
    }
    let y = top + index;
    let first = place(job, x, y);

    let mut points = Array::<Pair>::new(RADIX);
    if job.mode == MODE_DIRECT {
        #[unroll]
        for k in 0..RADIX {
            points[k] = buffers.tiles[job.from as usize + first + k * threads];
        }
    } else {
        #[unroll]
        for k in 0..RADIX {
            points[k] = buffers.spectra[first + k * threads];
        }
        let mut line = Line::new(index, x, length);
        line.backward(&mut points, &buffers.twiddles);
        #[unroll]
        for k in 0..RADIX {
            points[k] = swapped(points[k]);
        }
    }
    if is_whole {
        deliver(buffers, job, &points, first, threads);
    } else if is_kept(job, y) {
        write(buffers, job, x, y, &points, length);
    }
}
