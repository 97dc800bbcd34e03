//! A plan's steps on one CPU thread.

use acutance_raster::Block;

use super::aligned::Aligned;
use super::instructions::InstructionSet;
use super::mend::Mender;
use super::pixels::{Input, Output, Pair};
use super::planes;
use super::separable::Separable;
use super::spectrum::Spectrum;
use crate::program::{KEPT, Op, PASSING, PIXELS, Program, RESULT, Through};
use crate::recipe::{Held, Maker};
use crate::{Plan, Step};

/// The planes in which [`Op::Shrink`] keeps its state, along x and y.
const SHRINK_PLANES: usize = 2;
/// What each point of a pair of tiles takes: in the spectrum with its padding, in a plane, and as a variance and a gap.
const SPECTRUM_BYTES: usize = 9;
const PLANE_BYTES: usize = 8;
const MENDING_BYTES: usize = 10;

/// One thread's scratch space for one plan. Pages that its steps do not need are never touched.
pub(crate) struct Cpu<'a> {
    set: InstructionSet,
    plan: &'a Plan,
    spectrum: Spectrum,
    /// One row of the left tile, then of the right.
    line: Aligned,
    /// Each holds the left tile, then the right. A filter needs one only where there is fill.
    planes: Vec<Aligned>,
    mender: Mender,
    separable: Option<Separable>,
}

impl Maker for Cpu<'_> {
    fn make(&mut self, inputs: &[Held<&[u8]>], output: &Block, rows: &mut [&mut [u8]]) {
        let Held { block: held @ Block { window, .. }, samples } = &inputs[0];
        for (band, rows) in output.bands.clone().zip(rows.chunks_mut(output.window.height)) {
            let samples =
                &samples[held.index(band, window.col, window.row) * self.plan.shape.sample.bytes()..];
            self.run(band, Input { window: *window, samples }, Output { window: output.window, rows });
        }
    }
}

impl<'a> Cpu<'a> {
    pub(crate) fn new(plan: &'a Plan, set: InstructionSet) -> Self {
        let (spectrum, line) = (Spectrum::new(plan.tiling, set), Aligned::zeros(2 * plan.tiling.x.length));
        Self { set, plan, spectrum, line, planes: Vec::new(), mender: Mender::default(), separable: None }
    }

    /// The most memory that a thread needs for `plan`.
    pub(crate) fn scratch_bytes(plan: &Plan) -> usize {
        let planes = plan.planes(SHRINK_PLANES);
        let others = match plan.levels.may_have_fill() {
            true => planes * PLANE_BYTES + MENDING_BYTES,
            false if planes > 1 => planes * PLANE_BYTES,
            false => 0,
        };
        plan.tiling.area() * (SPECTRUM_BYTES + others)
    }

    /// Makes `output`, a window of `band` that starts on the plan's grid.
    fn run(&mut self, band: usize, input: Input, mut output: Output) {
        let (plan, window) = (self.plan, output.window);
        let program = plan.program(band);
        for kept in window.cut(plan.tiling.pair_width(), plan.tiling.y.step()) {
            let pair = Pair::new(self.set, plan, input, kept);
            let is_done = match program.step {
                Step::Copy => false,
                Step::Filter(_) => self.filter(program, &pair, &mut output),
                _ => self.iterate(program, &pair, &mut output),
            };
            if !is_done {
                output.copy(plan, input, kept);
            }
        }
    }

    /// Streams the rows through the spectrum. Returns false if the pair holds only fill.
    fn filter(&mut self, program: &Program, pair: &Pair, output: &mut Output) -> bool {
        let width = self.plan.tiling.x.length;
        let has_fill = (0..self.plan.tiling.y.length).any(|y| {
            let (left, right) = self.line.split_at_mut(width);
            let has_fill = pair.read(y, [left, right]) != [false; 2];
            if !has_fill {
                self.spectrum.put_row(y, &mut self.line);
            }
            has_fill
        });
        if has_fill {
            if !self.read_whole(program, pair) {
                return false;
            }
            self.take_in(PIXELS);
        }
        self.spectrum.apply(&program.responses[0]);
        for y in pair.kept_rows() {
            self.spectrum.get_row(y, &mut self.line);
            let (right, left) = self.line.split_at(width);
            pair.write(y, [left, right], has_fill, output);
        }
        true
    }

    /// Runs the program's operations. Returns false if the pair holds only fill.
    fn iterate(&mut self, program: &Program, pair: &Pair, output: &mut Output) -> bool {
        let (set, tiling) = (self.set, self.plan.tiling);
        if !self.read_whole(program, pair) {
            return false;
        }
        let result = if let (Some(taps), Step::RichardsonLucy(step)) = (&program.taps, &program.step) {
            // The same operations, fused.
            let separable = self.separable.get_or_insert_with(|| Separable::new(tiling, set));
            for tile in self.planes[PIXELS].chunks_mut(tiling.area()).take(pair.tiles()) {
                separable.run(taps, program.constants, step.iterations, tile, pair.kept_rows());
            }
            PIXELS
        } else {
            program.ops.iter().for_each(|op| self.apply(program, *op));
            RESULT
        };
        let (left, right) = self.planes[result].split_at(tiling.area());
        for y in pair.kept_rows() {
            pair.write(
                y,
                [left, right].map(|tile| &tile[y * tiling.x.length..]),
                self.plan.levels.may_have_fill(),
                output,
            );
        }
        true
    }

    fn read_whole(&mut self, program: &Program, pair: &Pair) -> bool {
        let area = self.plan.tiling.area();
        let planes = if program.taps.is_some() { 1 } else { program.planes(SHRINK_PLANES) };
        self.planes.resize_with(planes.max(self.planes.len()), || Aligned::zeros(2 * area));
        let (left, right) = self.planes[PIXELS].split_at_mut(area);
        pair.read_whole([left, right], &mut self.mender)
    }

    fn take_in(&mut self, plane: usize) {
        let (width, area) = (self.plan.tiling.x.length, self.plan.tiling.area());
        for y in 0..self.plan.tiling.y.length {
            for (values, tile) in self.line.chunks_mut(width).zip(self.planes[plane].chunks(area)) {
                values.copy_from_slice(&tile[y * width..][..width]);
            }
            self.spectrum.put_row(y, &mut self.line);
        }
    }

    fn apply(&mut self, program: &Program, op: Op) {
        let (set, width, area) = (self.set, self.plan.tiling.x.length, self.plan.tiling.area());
        match op {
            Op::Map { from, through, combine, with, to } => {
                if let Through::Response(response) = through {
                    self.take_in(from);
                    self.spectrum.apply(&program.responses[response]);
                }
                for y in 0..self.plan.tiling.y.length {
                    if through != Through::Nothing {
                        self.spectrum.get_row(y, &mut self.line);
                    }
                    for (side, values) in self.line.rchunks_mut(width).enumerate() {
                        let row = side * area + y * width..side * area + (y + 1) * width;
                        if through == Through::Nothing {
                            values.copy_from_slice(&self.planes[from][row.clone()]);
                        }
                        planes::combine(
                            set,
                            combine,
                            program.constants,
                            values,
                            &self.planes[with][row.clone()],
                        );
                        self.planes[to][row].copy_from_slice(values);
                    }
                }
            }
            Op::Shrink { round } => {
                let planes = self.planes.get_disjoint_mut([RESULT, PASSING, KEPT, KEPT + 1]);
                let [guess, result, along, down] = planes.expect("the planes are distinct");
                if round == 0 {
                    along.fill(0.0);
                    down.fill(0.0);
                }
                for tile in [0..area, area..2 * area] {
                    let u = [&mut along[tile.clone()], &mut down[tile.clone()]];
                    planes::shrink_tile(
                        set,
                        width,
                        program.constants[1],
                        &guess[tile.clone()],
                        u,
                        &mut result[tile],
                    );
                }
            }
        }
    }
}
