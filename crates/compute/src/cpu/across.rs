//! Sums along rows, in which each column has weights of its own.

use fearless_simd::prelude::*;

use super::aligned::Aligned;
use super::instructions::{InstructionSet, dispatch};
use super::transpose::transpose_square;
use super::vector::{LINE, Vector, unroll};
use crate::shared::arithmetic::Real;

/// Lanes that one shuffle can rearrange on any processor.
const BLOCK: usize = 4;

/// For each column made, the first column read, and `taps` weights. The rows read start at the first of all.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub(super) firsts: &'a [i32],
    pub(super) weights: &'a [f32],
    pub(super) taps: usize,
}

/// Runs tables, and keeps the last that enlarged, laid out for vectors.
#[derive(Default)]
pub(super) struct Across<'a> {
    enlarging: Option<Table<'a>>,
    /// For each block of columns the first that it reads, and for each column the bytes of its own from there.
    starts: Vec<u32>,
    picks: Vec<u32>,
    /// For each vector of columns, a vector for each tap.
    weights: Vec<f32>,
    columns: Aligned,
}

/// Some rows, and the step from each to the next.
type Made<'r> = (&'r mut [f32], usize);
type Read<'r> = (&'r [f32], usize);

impl<'a> Across<'a> {
    /// Makes `height` rows in `to` from those in `from`. Both have room for whole vectors.
    pub(super) fn run(&mut self, set: InstructionSet, table: Table<'a>, height: usize, to: Made, from: Read) {
        let Table { firsts, weights, taps } = table;
        let is_known = (self.enlarging)
            .is_some_and(|known| std::ptr::eq(known.firsts, firsts) && std::ptr::eq(known.weights, weights));
        // One block of the row then holds two taps of every column in a block.
        let enlarges =
            || firsts.chunks(BLOCK).all(|block| block[block.len() - 1] - block[0] + 2 <= BLOCK as i32);
        if is_known || enlarges() {
            if !is_known {
                self.lay_out(table, set.lanes());
            }
            dispatch!(set, simd => match taps {
                4 => self.shuffled(simd, 4, height, to, from),
                taps => self.shuffled(simd, taps, height, to, from),
            });
        } else {
            self.columns.grow_to(((firsts[firsts.len() - 1] - firsts[0]) as usize + taps + LINE) * LINE);
            dispatch!(set, simd => transposed(simd, table, height, to, from, &mut self.columns));
        }
    }

    fn lay_out(&mut self, table: Table<'a>, lanes: usize) {
        let Table { firsts, weights, taps } = table;
        // Spare columns repeat the last.
        let cols = (0..firsts.len().next_multiple_of(lanes)).map(|col| col.min(firsts.len() - 1));
        self.starts = cols.clone().step_by(BLOCK).map(|col| (firsts[col] - firsts[0]) as u32).collect();
        let pick = |(lane, col): (usize, usize)| (firsts[col] - firsts[0]) as u32 - self.starts[lane / BLOCK];
        self.picks =
            cols.enumerate().map(|at| u32::from_ne_bytes([0, 1, 2, 3]) + pick(at) * NEXT_LANE).collect();
        self.weights.resize(self.picks.len() * taps, 0.0);
        for (vectors, weights) in self.weights.chunks_mut(lanes * taps).zip(weights.chunks(lanes * taps)) {
            for (lane, weights) in weights.chunks_exact(taps).enumerate() {
                weights.iter().enumerate().for_each(|(tap, weight)| vectors[tap * lanes + lane] = *weight);
            }
        }
        self.enlarging = Some(table);
    }

    /// A column to each lane. Each block of lanes loads a block of the row, and picks its terms from that.
    #[inline(always)]
    fn shuffled<S: Simd>(
        &self,
        simd: S,
        taps: usize,
        height: usize,
        (to, to_step): Made,
        (from, from_step): Read,
    ) {
        let lanes = Vector::<S>::LANES;
        let (len, reach) = (self.picks.len(), (taps - 1) / 2 * 2 + BLOCK);
        for row in 0..height {
            let (made, from) = (to[row * to_step..][..len].chunks_exact_mut(lanes), &from[row * from_step..]);
            let places = self.picks.chunks_exact(lanes).zip(self.starts.chunks_exact(lanes / BLOCK));
            for ((made, weights), (picks, starts)) in
                made.zip(self.weights.chunks_exact(taps * lanes)).zip(places)
            {
                let picks = S::u32s::from_slice(simd, picks);
                let (picks, mut blocks) =
                    ([picks.to_bytes(), (picks + NEXT_LANE).to_bytes()], [&[][..]; LINE / BLOCK]);
                unroll!(block < 4 => if block < lanes / BLOCK {
                    blocks[block] = &from[starts[block] as usize..starts[block] as usize + reach];
                });
                let mut sum = Vector::splat(simd, -0.0);
                for tap in (0..taps).step_by(2) {
                    let mut values = [0.0; LINE];
                    unroll!(block < 4 => if block < lanes / BLOCK {
                        values[block * BLOCK..][..BLOCK].copy_from_slice(&blocks[block][tap..][..BLOCK]);
                    });
                    let values = Vector::load(simd, &values, 0).0;
                    unroll!(next < 2 => if tap + next < taps {
                        let term = Vector(values.swizzle_dyn_within_blocks(picks[next]));
                        sum = Vector::load(simd, weights, (tap + next) * lanes).mul_add(term, sum);
                    });
                }
                sum.store(made, 0);
            }
        }
    }
}

/// Added to the four bytes that pick a lane, picks the next.
const NEXT_LANE: u32 = u32::from_ne_bytes([size_of::<f32>() as u8; 4]);

/// A row to each lane. A few rows at a time are turned into `columns`, so that nothing is gathered.
#[inline(always)]
fn transposed<S: Simd>(
    simd: S,
    Table { firsts, weights, taps }: Table,
    height: usize,
    (to, to_step): Made,
    (from, from_step): Read,
    columns: &mut [f32],
) {
    let (lanes, last) = (Vector::<S>::LANES, firsts.len() - 1);
    let read = (firsts[last] - firsts[0]) as usize + taps;
    let mut square = [Vector::splat(simd, 0.0); LINE];
    for top in (0..height).step_by(lanes) {
        // Spare lanes repeat the last row, and spare columns the last column.
        let row = |lane: usize| (top + lane).min(height - 1);
        for left in (0..read).step_by(lanes) {
            unroll!(lane < 16 => if lane < lanes {
                square[lane] = Vector::load(simd, from, row(lane) * from_step + left);
            });
            transpose_square(&mut square);
            let columns = &mut columns[left * lanes..][..lanes * lanes];
            unroll!(lane < 16 => if lane < lanes { square[lane].store(columns, lane * lanes) });
        }
        for left in (0..=last).step_by(lanes) {
            // Four sums at once, since each waits on its own last term.
            unroll!(block < 4 => if block < lanes / BLOCK {
                let mut sums = [(&[][..], &[][..]); BLOCK];
                unroll!(lane < 4 => {
                    let col = (left + block * BLOCK + lane).min(last);
                    let terms = &columns[(firsts[col] - firsts[0]) as usize * lanes..][..taps * lanes];
                    sums[lane] = (&weights[col * taps..][..taps], terms);
                    square[block * BLOCK + lane] = Vector::splat(simd, sums[lane].0[0]).mul(Vector::load(simd, terms, 0));
                });
                for tap in 1..taps {
                    unroll!(lane < 4 => {
                        let ((weights, terms), sum) = (sums[lane], &mut square[block * BLOCK + lane]);
                        *sum = Vector::splat(simd, weights[tap]).mul_add(Vector::load(simd, terms, tap * lanes), *sum);
                    });
                }
            });
            transpose_square(&mut square);
            unroll!(lane < 16 => if lane < lanes { square[lane].store(to, row(lane) * to_step + left) });
        }
    }
}
