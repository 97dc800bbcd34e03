//! Reading the rows of a pair of tiles from a band in memory, and writing them back.

use std::ops::Range;

use acutance_raster::Window;

use super::convert;
use super::instructions::InstructionSet;
use super::mend::Mender;
use super::pack::pack;
use super::prefetch::{ROWS_AHEAD, prefetch_ahead};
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
    /// Both tiles' bytes in a row of the input.
    bytes: Range<usize>,
}

impl<'a> Pair<'a> {
    pub(super) fn new(set: InstructionSet, plan: &'a Plan, input: Input<'a>, kept: Window) -> Self {
        let x = plan.tiling.x;
        let read = |first: usize, width: usize| {
            first.saturating_sub(x.radius)..plan.shape.width.min(first + width + x.radius)
        };
        let sides = [kept.col, kept.col + x.step()].map(|first| {
            let cols = read(first, x.step());
            (first < plan.shape.width).then(|| Side {
                kept: first..plan.shape.width.min(first + x.step()),
                inside: cols.start + x.radius - first..cols.end + x.radius - first,
                bytes: span(plan, input.window, cols),
            })
        });
        Self { set, plan, input, kept, sides, bytes: span(plan, input.window, read(kept.col, kept.width)) }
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
        prefetch_ahead(samples, self.bytes.clone(), self.input.window.width * shape.sample.bytes());

        let read = |side: &Option<Side>, values: &mut [f32]| {
            let Some(Side { kept, inside, bytes }) = side else {
                values.fill(0.0);
                return false;
            };
            let has_fill =
                convert::unpack(self.set, levels, &samples[bytes.clone()], &mut values[inside.clone()]);
            if inside.len() < values.len() {
                // Past the margin, the last pixel repeats.
                let end = values.len().min(inside.end + tiling.x.radius);
                for x in (0..inside.start).chain(inside.end..end) {
                    values[x] =
                        values[tiling.x.pixel(kept.start, x, shape.width) + tiling.x.radius - kept.start];
                }
                let last = values[end - 1];
                values[end..].fill(last);
            }
            has_fill
        };
        [read(&self.sides[0], left), read(&self.sides[1], right)]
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
        for (Side { kept, .. }, values) in self.sides.iter().flatten().zip(values) {
            let bytes = span(self.plan, output.window, kept.clone());
            let ahead = later.get(ROWS_AHEAD - 1).map_or(&[][..], |row| &row[bytes.clone()]);
            pack(
                self.set,
                levels,
                &values[tiling.x.radius..][..kept.len()],
                false,
                &mut samples[bytes],
                ahead,
            );
        }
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
