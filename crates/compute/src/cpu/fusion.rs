//! A fusion on one CPU thread, a cell at a time.
//!
//! Stages that the bands share are made whole, and then each band's own, which keeps few planes in the cache. Those
//! of the tail go from one to the next, and on to the output, a few rows at a time.

use acutance_raster::{Block, Window};

use super::across::{Across, Table};
use super::aligned::Aligned;
use super::convert;
use super::instructions::InstructionSet;
use super::prefetch::{ROWS_AHEAD, prefetch, prefetch_ahead};
use super::rows::{Lines, Rows};
use super::term::Term;
use super::vector::{LINE, WIDEST_GROUP};
use crate::fusion::{Along, Area, Fusion, Kind, Operand, Schedule, Stage, Work};
use crate::recipe::{Held, Maker, Recipe};

/// The rows at a time of a tail that has several stages: few enough to stay in the cache, and enough to pay for setting each up.
const STRIP: usize = 8;

pub(crate) struct Fuser<'a> {
    set: InstructionSet,
    fusion: &'a Fusion,
    slots: Vec<Aligned>,
    lines: Lines,
    across: Across<'a>,
}

/// How a stage's values lie in its slot.
#[derive(Clone, Copy)]
struct Layout {
    area: Area,
    row_step: usize,
    plane_step: usize,
}

/// What an input holds in an area.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Found {
    Scene,
    Both,
    Fill,
}

/// One cell's stages.
struct Cell<'a> {
    schedule: &'a Schedule,
    layouts: Vec<Layout>,
}

impl Layout {
    fn of_stages(schedule: &Schedule, areas: &[Area]) -> Vec<Self> {
        let layout = |(index, (stage, area)): (usize, (&Stage, &Area))| {
            let area = if index < schedule.tail { *area } else { Area { height: STRIP, ..*area } };
            // Coarse, so that stages on one grid mostly have the same, and can take their rows as one.
            // A multiple of a large power of two would crowd a column's values into few of the cache's sets.
            let row_step = area.width.next_multiple_of(2 * LINE);
            let row_step = if row_step.is_multiple_of(8 * LINE) { row_step + LINE } else { row_step };
            let has_planes = stage.planes > 1 && index < schedule.by_band;
            Self { area, row_step, plane_step: if has_planes { row_step * area.height } else { 0 } }
        };
        schedule.stages.iter().zip(areas).enumerate().map(layout).collect()
    }

    /// Rows are read and written in whole groups. What spills from one is made again as the next.
    fn values(&self, planes: usize) -> usize {
        (planes - 1) * self.plane_step + self.area.height * self.row_step + WIDEST_GROUP
    }

    fn index(&self, plane: usize, col: isize, row: isize) -> usize {
        plane * self.plane_step
            + (row - self.area.row) as usize * self.row_step
            + (col - self.area.col) as usize
    }
}

impl Maker for Fuser<'_> {
    fn make(&mut self, inputs: &[Held<&[u8]>], output: &Block, rows: &mut [&mut [u8]]) {
        let (fusion, [width, height]) = (self.fusion, self.fusion.cell());
        let size = fusion.levels.sample.bytes();
        for window in output.window.cut(width, height) {
            let (mut cell, mut found) = self.start(&fusion.plain, window, inputs);
            if found != Found::Scene {
                (cell, found) = self.start(fusion.careful(), window, inputs);
            }
            let (left, top) = (window.col - output.window.col, window.row - output.window.row);
            let bands = rows.chunks_mut(output.window.height).map(|rows| &mut rows[top..][..window.height]);
            let bytes = left * size..(left + window.width) * size;
            if found == Found::Fill {
                bands.flatten().for_each(|row| convert::fill(&fusion.levels, &mut row[bytes.clone()]));
                continue;
            }
            let (Schedule { stages, by_band, tail, .. }, area) = (cell.schedule, fusion.area(window));
            for (index, stage) in stages.iter().enumerate().take(*by_band).skip(inputs.len()) {
                (0..stage.planes).for_each(|plane| self.store(&cell, index, plane));
            }
            for (band, rows) in bands.enumerate() {
                rows.iter().take(ROWS_AHEAD).for_each(|row| prefetch(row, bytes.clone()));
                (*by_band..*tail).for_each(|stage| self.store(&cell, stage, band));
                self.finish(&mut cell, (band, area), rows, left);
            }
        }
    }
}

impl<'a> Fuser<'a> {
    pub(crate) fn new(fusion: &'a Fusion, set: InstructionSet) -> Self {
        Self { set, fusion, slots: Vec::new(), lines: Lines::default(), across: Across::default() }
    }

    /// The memory that it takes to make these areas of a schedule's stages.
    pub(crate) fn scratch_bytes(schedule: &Schedule, areas: &[Area]) -> usize {
        let layouts = Layout::of_stages(schedule, areas);
        let slots = schedule.slot_lengths(|stage| layouts[stage].values(schedule.stages[stage].planes));
        slots.iter().sum::<usize>() * size_of::<f32>()
    }

    /// Makes room for `window`, and loads the inputs.
    fn start(&mut self, schedule: &'a Schedule, window: Window, inputs: &[Held<&[u8]>]) -> (Cell<'a>, Found) {
        let layouts = Layout::of_stages(schedule, &self.fusion.areas(schedule, window));
        let lengths = schedule.slot_lengths(|stage| layouts[stage].values(schedule.stages[stage].planes));
        self.slots.resize_with(lengths.len().max(self.slots.len()), Aligned::default);
        self.slots.iter_mut().zip(lengths).for_each(|(slot, len)| slot.grow_to(len));

        let load = |(input, held)| self.load(input, held, layouts[input], schedule.stages[input].slot);
        let found = inputs.iter().enumerate().map(load).fold(Found::Scene, Found::max);
        (Cell { schedule, layouts }, found)
    }

    fn load(
        &mut self,
        input: usize,
        Held { block, samples }: &Held<&[u8]>,
        layout: Layout,
        slot: usize,
    ) -> Found {
        let ((shape, levels), area) = (&self.fusion.inputs[input], layout.area);
        let (inside, size) = (area.nearest_in(shape.window()), shape.sample.bytes());
        let (mut has_fill, mut has_scene) = (false, false);
        for (band, row) in (0..shape.bands).flat_map(|band| area.span(Along::Y).map(move |row| (band, row))) {
            let nearest = row.clamp(0, shape.height as isize - 1) as usize;
            let from = block.index(band, inside.col, nearest) * size;
            prefetch_ahead(samples, from..from + inside.width * size, block.window.width * size);
            let values = &mut self.slots[slot][layout.index(band, area.col, row)..][..area.width];
            let (before, values) = values.split_at_mut(area.left_of(inside));
            let (values, after) = values.split_at_mut(inside.width);
            if convert::unpack(self.set, levels, &samples[from..][..inside.width * size], values) {
                has_fill = true;
                has_scene |= convert::blank_fill(self.set, levels, values);
            } else {
                has_scene = true;
            }
            before.fill(values[0]);
            after.fill(values[inside.width - 1]);
        }
        match (has_fill, has_scene) {
            (false, _) => Found::Scene,
            (true, true) => Found::Both,
            (true, false) => Found::Fill,
        }
    }

    /// Makes a plane of a stage.
    fn store(&mut self, cell: &Cell<'a>, index: usize, plane: usize) {
        let (stage, layout) = (&cell.schedule.stages[index], cell.layouts[index]);
        let (operand, Area { col, row, width, height }) = (&stage.operands()[0], layout.area);
        let mut slot = std::mem::take(&mut self.slots[stage.slot]);
        let made = &mut slot[layout.index(plane, col, row)..];
        if operand.varies_along_rows() {
            let (from, source) = (cell.layouts[operand.source], cell.schedule.stages[operand.source].slot);
            let firsts = &cell.schedule.firsts[operand.first_at(col)..][..width];
            let weights = &cell.schedule.weights[operand.weights_at(plane, col)..][..width * operand.taps];
            let values = &self.slots[source][from.index(plane, firsts[0] as isize, row)..];
            let table = Table { firsts, weights, taps: operand.taps };
            self.across.run(self.set, table, height, (made, layout.row_step), (values, from.row_step));
        } else {
            cell.rows(index, plane, &self.slots).store(self.set, made, layout.row_step, &mut self.lines);
        }
        self.slots[stage.slot] = slot;
    }

    /// Runs the tail for `area` of `band`, and writes it to `rows` from column `left`.
    fn finish(
        &mut self,
        cell: &mut Cell<'a>,
        (band, area): (usize, Area),
        rows: &mut [&mut [u8]],
        left: usize,
    ) {
        let Schedule { stages, tail, .. } = cell.schedule;
        let last = stages.len() - 1;
        let height = if *tail == last { area.height } else { STRIP };
        for top in (0..area.height).step_by(height) {
            let strip = Area { row: area.row + top as isize, height: height.min(area.height - top), ..area };
            cell.layouts[*tail..].iter_mut().for_each(|layout| layout.area = strip);
            (*tail..last).for_each(|stage| self.store(cell, stage, band));
            let (operands, mut gaps) = (&stages[last].operands()[3..], [Term::default(); 2]);
            for (gap, operand) in gaps.iter_mut().zip(operands) {
                *gap = cell.term(operand, strip, band, &self.slots);
            }
            let valid = (&self.fusion.levels, &gaps[..operands.len()]);
            cell.rows(last, band, &self.slots).pack(
                self.set,
                valid,
                (&mut rows[top..], left),
                &mut self.lines,
            );
        }
    }
}

impl<'a> Cell<'a> {
    /// A plane of a stage, ready to be made.
    fn rows(&self, stage: usize, plane: usize, slots: &'a [Aligned]) -> Rows<'a> {
        let Work::Point { form, limit, operands } = &self.schedule.stages[stage].work else {
            unreachable!("inputs are loaded")
        };
        let area = self.layouts[stage].area;
        let term = |index: usize| self.term(&operands[index], area, plane, slots);
        let terms = [term(0), term(1), term(2)];
        Rows { form: *form, limit: *limit, terms, width: area.width, height: area.height }
    }

    /// `operand`, for `area` of `plane`.
    fn term(&self, operand: &Operand, area: Area, plane: usize, slots: &'a [Aligned]) -> Term<'a> {
        let (Schedule { stages, weights, firsts, .. }, Area { col, row, .. }) = (self.schedule, area);
        let (from, first) = (&self.layouts[operand.source], |at| firsts[operand.first_at(at)] as isize);
        let (start, tap_step, place) = match operand.kind {
            Kind::Constant => {
                return Term { weights: &weights[operand.weights_at(plane, 0)..], ..Term::default() };
            }
            Kind::Plain => (from.index(plane, col, row), 0, 0),
            Kind::Sum(Along::X) => (from.index(plane, first(col), row), 1, col),
            Kind::Sum(Along::Y) => (from.index(plane, col, first(row)), from.row_step, row),
            Kind::Mix => (from.index(0, col, row), from.plane_step, 0),
        };
        Term {
            values: &slots[stages[operand.source].slot][start..],
            row_step: from.row_step,
            weights: &weights[operand.weights_at(plane, place)..],
            taps: operand.taps,
            tap_step,
            firsts: if operand.per_place > 0 { &firsts[operand.first_at(row)..] } else { &[] },
        }
    }
}
