//! A fusion as the stages that every device runs, with their tables of weights.

use std::ops::Range;

use super::area::Area;
use super::graph::Along;
use crate::shared::form::Form;

/// Makes a stack of planes, on whatever area later stages need.
pub(crate) struct Stage {
    pub(crate) work: Work,
    pub(crate) planes: usize,
    /// The buffer that holds it. Stages that are never needed at once share one.
    pub(crate) slot: usize,
}

pub(crate) enum Work {
    /// Converts the samples of this input.
    Load(usize),
    /// A form of the first three operands. In the last stage, any others are NaN where the output is fill.
    Point { form: Form, limit: f32, operands: Vec<Operand> },
}

#[derive(Clone, Copy)]
pub(crate) struct Operand {
    pub(crate) kind: Kind,
    /// The stage that it reads, unless it is a constant.
    pub(crate) source: usize,
    /// The terms in its sum.
    pub(crate) taps: usize,
    /// Where its weights or its constants start in [`Schedule::weights`], and the steps to those of
    /// the next plane and of the next column or row. A step of 0 means that they are the same.
    pub(crate) weights: usize,
    pub(crate) per_plane: usize,
    pub(crate) per_place: usize,
    /// Where it starts in [`Schedule::firsts`], and the column or row that its tables start at.
    pub(crate) firsts: usize,
    pub(crate) start: isize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Constant,
    Plain,
    Sum(Along),
    Mix,
}

pub(crate) struct Schedule {
    /// Those that load come first, and the last makes the output.
    pub(crate) stages: Vec<Stage>,
    /// From this one on, each plane of a stage is needed only by the same plane of another.
    pub(crate) by_band: usize,
    /// From this one on, each row of it is needed only by the same row, too.
    pub(crate) tail: usize,
    pub(crate) weights: Vec<f32>,
    /// The column or row at which each sum starts.
    pub(crate) firsts: Vec<i32>,
}

impl Stage {
    pub(crate) fn operands(&self) -> &[Operand] {
        match &self.work {
            Work::Load(_) => &[],
            Work::Point { operands, .. } => operands,
        }
    }

    /// The operands that read another stage.
    pub(super) fn reads(&self) -> impl Iterator<Item = &Operand> {
        self.operands().iter().filter(|operand| operand.kind != Kind::Constant)
    }
}

impl Operand {
    /// Whether each column has weights of its own.
    pub(crate) fn varies_along_rows(&self) -> bool {
        self.kind == Kind::Sum(Along::X) && self.per_place > 0
    }

    /// Where the weights for column or row `at` of `plane` start.
    pub(crate) fn weights_at(&self, plane: usize, at: isize) -> usize {
        self.weights + plane * self.per_plane + (at - self.start) as usize * self.per_place
    }

    /// Where it says at which column or row the sum for `at` starts.
    pub(crate) fn first_at(&self, at: isize) -> usize {
        self.firsts + (at - self.start) as usize
    }
}

impl Schedule {
    /// The area of each stage that it takes to make `output`.
    pub(crate) fn areas(&self, output: Area) -> Vec<Area> {
        let mut areas = vec![Area::default(); self.stages.len()];
        areas[self.stages.len() - 1] = output;
        for (index, stage) in self.stages.iter().enumerate().rev() {
            let area = areas[index];
            for operand in stage.reads() {
                areas[operand.source].include(match operand.kind {
                    Kind::Sum(along) => area.with_span(along, self.reach(operand, area.span(along))),
                    _ => area,
                });
            }
        }
        areas
    }

    fn reach(&self, operand: &Operand, made: Range<isize>) -> Range<isize> {
        let first = |at| self.firsts[operand.first_at(at)] as isize;
        first(made.start)..first(made.end - 1) + operand.taps as isize
    }

    /// The values that each slot must hold, if stage `index` takes `len(index)` of them.
    pub(crate) fn slot_lengths(&self, len: impl Fn(usize) -> usize) -> Vec<usize> {
        let mut lengths = Vec::new();
        for (index, stage) in self.stages.iter().enumerate() {
            lengths.resize(lengths.len().max(stage.slot + 1), 0);
            lengths[stage.slot] = len(index).max(lengths[stage.slot]);
        }
        lengths
    }
}
