//! The pointwise operations of an iterative step, on rows of whole tiles.

use fearless_simd::Simd;

use super::instructions::{InstructionSet, dispatch};
use super::vector::Vector;
use crate::shared::pointwise::{Combine, shrink};

/// Combines each of `values` with its own in `with`.
pub(super) fn combine(
    set: InstructionSet,
    combine: Combine,
    constants: [f32; 2],
    values: &mut [f32],
    with: &[f32],
) {
    #[inline(always)]
    fn each(combine: Combine, constants: [f32; 2], values: &mut [f32], with: &[f32]) {
        values
            .iter_mut()
            .zip(with)
            .for_each(|(value, with)| *value = combine.apply(*value, *with, constants));
    }
    // A loop for each form, with nothing left to decide inside it.
    dispatch!(set, _simd => match combine {
        Combine::Replace => {}
        Combine::Sum => each(Combine::Sum, constants, values, with),
        Combine::Lift => each(Combine::Lift, constants, values, with),
        Combine::Lower => each(Combine::Lower, constants, values, with),
        Combine::Ratio => each(Combine::Ratio, constants, values, with),
        Combine::Product => each(Combine::Product, constants, values, with),
    });
}

/// Updates the state `u` of one tile from its guess, and puts `Dᵀ(v − 2u)` in `result`.
pub(super) fn shrink_tile(
    set: InstructionSet,
    width: usize,
    threshold: f32,
    guess: &[f32],
    u: [&mut [f32]; 2],
    result: &mut [f32],
) {
    // `v − 2u` along x, after a zero for the pixel before the first; along y; and along y a row up.
    let (mut along, mut down, mut above) = (vec![0.0; width + 1], vec![0.0; width], vec![0.0; width]);
    let mut right = vec![0.0; width];
    let [u_along, u_down] = u.map(|u| u.chunks_exact_mut(width));
    for (y, ((result, u_along), u_down)) in
        result.chunks_exact_mut(width).zip(u_along).zip(u_down).enumerate()
    {
        let [here, below] = [y, y + 1].map(|y| &guess[(y * width).min(guess.len() - width)..][..width]);
        right[..width - 1].copy_from_slice(&here[1..]);
        right[width - 1] = here[width - 1];
        dispatch!(set, simd => shrink_row(simd, threshold, [here, &right, below], [u_along, u_down, &mut along[1..], &mut down]));
        dispatch!(set, _simd => {
            let (result, left, along, above, down) = (&mut result[..width], &along[..width], &along[1..][..width], &above[..width], &down[..width]);
            (0..width).for_each(|x| result[x] = (left[x] - along[x]) + (above[x] - down[x]));
        });
        std::mem::swap(&mut above, &mut down);
    }
}

#[inline(always)]
fn shrink_row<S: Simd>(simd: S, threshold: f32, pixels: [&[f32]; 3], outputs: [&mut [f32]; 4]) {
    let ([here, right, below], [u_along, u_down, along, down]) = (pixels, outputs);
    for x in (0..here.len()).step_by(Vector::<S>::LANES) {
        let pixels =
            [Vector::load(simd, here, x), Vector::load(simd, right, x), Vector::load(simd, below, x)];
        let [u, w] = shrink(
            pixels,
            [Vector::load(simd, u_along, x), Vector::load(simd, u_down, x)],
            Vector::splat(simd, threshold),
        );
        u[0].store(u_along, x);
        u[1].store(u_down, x);
        w[0].store(along, x);
        w[1].store(down, x);
    }
}
