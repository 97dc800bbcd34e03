//! The stages of a fusion. A thread makes a few rows of one column of one plane.

use cubecl::prelude::*;

use crate::buffers::{Run, Stacks};
use crate::pixels::{is_fill, settled};
use crate::shared::form::Form;
use crate::shared::launch::THREADS;
use crate::shared::launch::samples::F32;
use crate::shared::stage::{KIND_ACROSS, KIND_CONSTANT, KIND_DOWN, KIND_STORED, Launch, Operand, ROWS};
use crate::target::{gather, is_nan, put_bits, scatter};
use crate::traced::{formed, times};

/// The scalar arguments: a form's operands, and those that mark gaps.
#[derive(CubeType)]
pub struct Stage {
    pub launch: Launch,
    pub a: Operand,
    pub b: Operand,
    pub c: Operand,
    pub first_gap: Operand,
    pub second_gap: Operand,
}

/// A thread's pixels. Rows past the last repeat it.
#[derive(CubeType)]
struct Place {
    plane: u32,
    col: u32,
    top: u32,
    last: u32,
}

/// Planes take turns in the grid, so that one which they all read is still in the cache.
#[cube]
fn place(launch: &Launch) -> Place {
    Place {
        plane: CUBE_POS_X % launch.depth,
        col: CUBE_POS_Y * THREADS as u32 + UNIT_POS,
        top: CUBE_POS_X / launch.depth * ROWS as u32,
        last: launch.height - 1,
    }
}

#[cube]
fn row(place: &Place, #[comptime] k: usize) -> u32 {
    (place.top + k as u32).min(place.last)
}

#[cube]
fn read(stacks: &Stacks, operand: &Operand, place: &Place) -> Array<f32> {
    let mut values = Array::<f32>::new(ROWS);
    let from = operand.from + place.plane * operand.plane_step;
    let weights = operand.weights + place.plane * operand.per_plane;
    if operand.kind == KIND_CONSTANT {
        #[unroll]
        for k in 0..ROWS {
            values[k] = stacks.weights[weights as usize];
        }
    } else if operand.kind == KIND_DOWN {
        if operand.taps == 4 {
            four_down(stacks, operand, place, &mut values);
        } else {
            sum_down(stacks, operand, place, &mut values);
        }
    } else if operand.kind == KIND_STORED || operand.kind == KIND_ACROSS {
        let mut from = from + place.col;
        let mut weights = weights;
        if operand.kind == KIND_ACROSS {
            from += stacks.firsts[(operand.firsts + place.col) as usize] - place.col;
            weights += place.col * operand.per_place;
        }
        let mut starts = Array::<u32>::new(ROWS);
        #[unroll]
        for k in 0..ROWS {
            starts[k] = from + row(place, k) * operand.row_step;
            values[k] = stacks.planes[starts[k] as usize];
        }
        if operand.taps > 0 {
            #[unroll]
            for k in 0..ROWS {
                values[k] = times(stacks.weights[weights as usize], values[k]);
            }
            for tap in 1..operand.taps {
                let weight = stacks.weights[(weights + tap) as usize];
                #[unroll]
                for k in 0..ROWS {
                    values[k] =
                        fma(weight, stacks.planes[(starts[k] + tap * operand.tap_step) as usize], values[k]);
                }
            }
        }
    }
    values
}

/// Cubic enlarging, in which neighbouring rows are mostly made from the same four.
#[cube]
fn four_down(stacks: &Stacks, operand: &Operand, place: &Place, values: &mut Array<f32>) {
    let from = operand.from + place.plane * operand.plane_step + place.col;
    let (mut firsts, mut terms) = (Array::<u32>::new(ROWS), Array::<f32>::new(4usize));
    #[unroll]
    for k in 0..ROWS {
        firsts[k] = stacks.firsts[(operand.firsts + row(place, k)) as usize];
    }
    #[unroll]
    for k in 0..ROWS {
        if comptime![k == 0] || firsts[k] != firsts[comptime![k.max(1) - 1]] {
            #[unroll]
            for tap in 0..4usize {
                terms[tap] = stacks.planes[(from + (firsts[k] + tap as u32) * operand.row_step) as usize];
            }
        }
        let at = operand.weights + place.plane * operand.per_plane + row(place, k) * operand.per_place;
        let weights = stacks.fours[(at / 4) as usize];
        values[k] = times(weights.extract(0usize), terms[0usize]);
        #[unroll]
        for tap in 1..4usize {
            values[k] = fma(weights.extract(tap), terms[tap], values[k]);
        }
    }
}

#[cube]
fn sum_down(stacks: &Stacks, operand: &Operand, place: &Place, values: &mut Array<f32>) {
    let from = operand.from + place.plane * operand.plane_step + place.col;
    let (mut starts, mut weights) = (Array::<u32>::new(ROWS), Array::<u32>::new(ROWS));
    #[unroll]
    for k in 0..ROWS {
        starts[k] = from + stacks.firsts[(operand.firsts + row(place, k)) as usize] * operand.row_step;
        weights[k] = operand.weights + place.plane * operand.per_plane + row(place, k) * operand.per_place;
        values[k] = times(stacks.weights[weights[k] as usize], stacks.planes[starts[k] as usize]);
    }
    for tap in 1..operand.taps {
        #[unroll]
        for k in 0..ROWS {
            let term = stacks.planes[(starts[k] + tap * operand.row_step) as usize];
            values[k] = fma(stacks.weights[(weights[k] + tap) as usize], term, values[k]);
        }
    }
}

#[cube]
fn evaluate(stacks: &Stacks, stage: &Stage, place: &Place) -> Array<f32> {
    let mut values = read(stacks, &stage.a, place);
    if stage.launch.form != 0 {
        let b = read(stacks, &stage.b, place);
        let c = read(stacks, &stage.c, place);
        #[unroll]
        for form in 1..comptime![Form::ALL.len()] {
            if stage.launch.form as usize == form {
                #[unroll]
                for k in 0..ROWS {
                    values[k] = formed(values[k], b[k], c[k], stage.launch.limit, form);
                }
            }
        }
    }
    values
}

/// Where row `k` of the thread's pixels goes.
#[cube]
fn destination(launch: &Launch, place: &Place, #[comptime] k: usize) -> u32 {
    launch.to + place.plane * launch.plane_step + row(place, k) * launch.row_step + place.col
}

#[cube]
pub fn point(stacks: &mut Stacks, stage: &Stage) {
    let place = place(&stage.launch);
    if place.col < stage.launch.width {
        let values = evaluate(&*stacks, stage, &place);
        #[unroll]
        for k in 0..ROWS {
            stacks.planes[destination(&stage.launch, &place, k) as usize] = values[k];
        }
    }
}

/// The nearest of `size` pixels to the one at `at`, which is signed.
#[cube]
fn nearest(at: u32, size: u32) -> u32 {
    select(at >= 0x8000_0000u32, 0u32, at.min(size - 1))
}

#[cube]
pub fn load(stacks: &mut Stacks, stage: &Stage) {
    let launch = &stage.launch;
    let place = place(launch);
    if place.col < launch.width {
        let col = nearest(launch.col + place.col, launch.held_width);
        let mut places = Array::<u32>::new(ROWS);
        #[unroll]
        for k in 0..ROWS {
            let row =
                place.plane * launch.held_height + nearest(launch.row + row(&place, k), launch.held_height);
            places[k] = row * launch.held_width + col;
        }
        let values = gather(&stacks.input, launch.sample, &places, ROWS);
        #[unroll]
        for k in 0..ROWS {
            let value = select(is_fill(launch.fill, values[k]), launch.not_a_number, values[k]);
            stacks.planes[destination(launch, &place, k) as usize] = value;
        }
    }
}

/// The last stage, which writes samples.
#[cube]
pub fn finish(stacks: &mut Stacks, stage: &Stage) {
    let launch = &stage.launch;
    let place = place(launch);
    if place.col < launch.width {
        let mut values = evaluate(&*stacks, stage, &place);
        #[unroll]
        for k in 0..ROWS {
            let value = settled(values[k], launch.low, launch.high, launch.fill, launch.guard);
            values[k] = select(launch.sample < F32, value.round(), value);
        }
        let run = Run {
            start: destination(launch, &place, 0usize),
            first: 0u32.runtime(),
            stride: launch.row_step,
            width: (launch.height - place.top) * launch.row_step,
        };
        scatter(&mut stacks.output, launch.sample, &run, &values, ROWS);
        if launch.gaps > 0 {
            fill_gaps(stacks, launch, &stage.first_gap, &place);
        }
        if launch.gaps > 1 {
            fill_gaps(stacks, launch, &stage.second_gap, &place);
        }
    }
}

#[cube]
fn fill_gaps(stacks: &mut Stacks, launch: &Launch, operand: &Operand, place: &Place) {
    let gaps = read(&*stacks, operand, place);
    #[unroll]
    for k in 0..ROWS {
        if is_nan(gaps[k]) {
            let at = destination(launch, place, k) as usize;
            put_bits(&mut stacks.output, launch.sample, at, launch.fill_low, launch.fill_high);
        }
    }
}
