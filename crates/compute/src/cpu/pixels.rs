//! Reading the rows of a pair of tiles from a band in memory, and writing them back.

use std::ops::Range;

use acutance_raster::{Window, with_sample};

use super::convert;
use super::instructions::{InstructionSet, dispatch};
use super::mend::Mender;
use super::pack::Packer;
use super::prefetch::{ROWS_AHEAD, prefetch_ahead};
use super::vector::unroll;
use crate::Plan;

/// A window of one band, to be read.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub(super) window: Window,
    pub(super) samples: &'a [u8],
}

/// A window of one band, to be written. Its rows need not be contiguous.
pub(super) struct Output<'a, 'b> {
    pub(super) window: Window,
    pub(super) rows: &'a mut [&'b mut [u8]],
}

/// Where `cols` are in a row of `window`, in bytes.
fn span(plan: &Plan, window: Window, cols: Range<usize>) -> Range<usize> {
    let size = plan.shape.sample.bytes();
    (cols.start - window.col) * size..(cols.end - window.col) * size
}

impl<'a> Input<'a> {
    /// The samples from the start of `row` onwards.
    fn starting_at(&self, plan: &Plan, row: usize) -> &'a [u8] {
        &self.samples[self.window.index(self.window.col, row) * plan.shape.sample.bytes()..]
    }
}

impl Output<'_, '_> {
    /// Copies `window` from `input` as it is.
    pub(super) fn copy(&mut self, plan: &Plan, input: Input, window: Window) {
        let [from, to] = [input.window, self.window].map(|within| span(plan, within, window.cols()));
        for row in window.rows() {
            self.rows[row - self.window.row][to.clone()]
                .copy_from_slice(&input.starting_at(plan, row)[from.clone()]);
        }
    }
}

/// Where one tile is, across the raster.
struct Side {
    kept: Range<usize>,
    /// The tile's points that lie inside the raster, and their bytes in a row of the input.
    inside: Range<usize>,
    bytes: Range<usize>,
}

/// Two tiles side by side. At the raster's edge the right one may be missing.
pub(super) struct Pair<'a> {
    set: InstructionSet,
    plan: &'a Plan,
    input: Input<'a>,
    kept: Window,
    sides: [Option<Side>; 2],
}

impl<'a> Pair<'a> {
    pub(super) fn new(set: InstructionSet, plan: &'a Plan, input: Input<'a>, kept: Window) -> Self {
        let x = plan.tiling.x;
        let sides = [kept.col, kept.col + x.step()].map(|first| {
            let cols = first.saturating_sub(x.radius)..plan.shape.width.min(first + x.step() + x.radius);
            (first < plan.shape.width).then(|| Side {
                kept: first..plan.shape.width.min(first + x.step()),
                inside: cols.start + x.radius - first..cols.end + x.radius - first,
                bytes: span(plan, input.window, cols),
            })
        });
        Self { set, plan, input, kept, sides }
    }

    /// How many of the two tiles there are.
    pub(super) fn tiles(&self) -> usize {
        self.sides.iter().flatten().count()
    }

    /// The tiles' rows that are kept.
    pub(super) fn kept_rows(&self) -> Range<usize> {
        self.plan.tiling.y.radius..self.plan.tiling.y.radius + self.kept.height
    }

    /// Reads row `y` of each tile, and says which have fill.
    pub(super) fn read(&self, y: usize, [left, right]: [&mut [f32]; 2]) -> [bool; 2] {
        let Plan { shape, levels, tiling, .. } = self.plan;
        let samples = self.input.starting_at(self.plan, tiling.y.pixel(self.kept.row, y, shape.height));
        let mut tiles = [left, right];
        let has_fill = with_sample!(levels.sample, T => dispatch!(self.set, _simd => {
            let mut has_fill = [false; 2];
            unroll!(index < 2 => if let Some(Side { inside, bytes, .. }) = &self.sides[index] {
                prefetch_ahead(samples, bytes.clone(), self.input.window.width * size_of::<T>());
                has_fill[index] = convert::unpack_as::<T>(*levels, &samples[bytes.clone()], &mut tiles[index][inside.clone()]);
            });
            has_fill
        }));
        for (side, values) in self.sides.iter().zip(tiles) {
            match side {
                None => values.fill(0.0),
                Some(side) if side.inside.len() < values.len() => self.continue_row(side, values),
                Some(_) => {}
            }
        }
        has_fill
    }

    /// Mirrors a tile's row at the raster's border. Past the margin, the last pixel repeats.
    fn continue_row(&self, Side { kept, inside, .. }: &Side, values: &mut [f32]) {
        let (axis, width) = (self.plan.tiling.x, self.plan.shape.width);
        let end = values.len().min(inside.end + axis.radius);
        for x in (0..inside.start).chain(inside.end..end) {
            values[x] = values[axis.pixel(kept.start, x, width) + axis.radius - kept.start];
        }
        let last = values[end - 1];
        values[end..].fill(last);
    }

    /// Reads both tiles and mends their fill. Returns false if they hold nothing else.
    pub(super) fn read_whole(&self, [left, right]: [&mut [f32]; 2], mender: &mut Mender) -> bool {
        let (width, mut has_fill) = (self.plan.tiling.x.length, [false; 2]);
        for (y, (left, right)) in left.chunks_mut(width).zip(right.chunks_mut(width)).enumerate() {
            let found = self.read(y, [left, right]);
            has_fill = [has_fill[0] | found[0], has_fill[1] | found[1]];
        }
        let mut has_scene = |side: usize, tile| match has_fill[side] {
            true => mender.mend(&self.plan.levels, tile, width),
            false => self.sides[side].is_some(),
        };
        has_scene(0, left) | has_scene(1, right)
    }

    /// Writes the kept part of row `y` of each tile.
    pub(super) fn write(&self, y: usize, values: [&[f32]; 2], has_fill: bool, output: &mut Output) {
        let Plan { levels, tiling, .. } = self.plan;
        let row = self.kept.row + y - tiling.y.radius;
        let (samples, later) =
            output.rows[row - output.window.row..].split_first_mut().expect("the row is kept");
        let ahead = later.get(ROWS_AHEAD - 1).map_or(&[][..], |row| row);
        dispatch!(self.set, simd => {
            let packer = Packer::new(simd, levels);
            for (side, values) in self.sides.iter().zip(values) {
                if let Some(Side { kept, .. }) = side {
                    let (start, values) = ((kept.start - output.window.col) * packer.size, &values[tiling.x.radius..][..kept.len()]);
                    let samples = &mut samples[start..][..kept.len() * packer.size];
                    packer.pack_row(values, false, samples, ahead.get(start..).unwrap_or_default());
                }
            }
        });
        if has_fill {
            let [from, to] =
                [self.input.window, output.window].map(|within| span(self.plan, within, self.kept.cols()));
            convert::keep_fill(
                self.set,
                levels,
                &self.input.starting_at(self.plan, row)[from],
                &mut samples[to],
            );
        }
    }
}
