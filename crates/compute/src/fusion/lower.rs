//! From a graph to a schedule.
//!
//! A sum that only one form uses becomes that form's operand, and is never stored.

use std::ops::Range;

use super::Resampling;
use super::area::Area;
use super::graph::{Along, Node};
use super::schedule::{Kind, Operand, Schedule, Stage, Work};
use crate::shared::form::Form;

struct Lowering<'a> {
    nodes: &'a [(Node, usize)],
    /// For each node, the area that the whole output needs of it, and how many use it.
    areas: Vec<Area>,
    users: Vec<usize>,
    stage_of: Vec<Option<usize>>,
    /// The tables made so far, for what and where.
    tables: Vec<(&'a Resampling, Range<isize>, Operand)>,
    schedule: Schedule,
}

/// The schedule that makes `output` of node `result`, which is fill where any of `gaps` is NaN.
pub(super) fn lower(nodes: &[(Node, usize)], result: usize, gaps: &[usize], output: Area) -> Schedule {
    let (areas, users) = demand(nodes, [result].iter().chain(gaps), output);
    let schedule =
        Schedule { stages: Vec::new(), by_band: 0, tail: 0, weights: Vec::new(), firsts: Vec::new() };
    let mut lowering =
        Lowering { nodes, areas, users, stage_of: vec![None; nodes.len()], tables: Vec::new(), schedule };
    for (node, (kind, _)) in nodes.iter().enumerate() {
        if matches!(kind, Node::Input(_)) {
            lowering.stage(node);
        }
    }
    let planes = nodes[result].1;
    let gaps: Vec<_> = gaps.iter().map(|gap| lowering.operand(*gap, planes)).collect();
    let mut work = lowering.work(result);
    if let Work::Point { operands, .. } = &mut work {
        operands.extend(gaps);
    }
    let mut schedule = lowering.schedule;
    schedule.stages.push(Stage { work, planes, slot: 0 });
    order_by_need(&mut schedule);
    share_slots(&mut schedule, output);
    schedule
}

/// The area needed of each node, and the count of its users, if `output` is wanted of each of `roots`.
fn demand<'a>(
    nodes: &[(Node, usize)],
    roots: impl Iterator<Item = &'a usize>,
    output: Area,
) -> (Vec<Area>, Vec<usize>) {
    let (mut areas, mut users) = (vec![Area::default(); nodes.len()], vec![0; nodes.len()]);
    for root in roots {
        (areas[*root], users[*root]) = (output, users[*root] + 1);
    }
    for (index, (node, _)) in nodes.iter().enumerate().rev() {
        let area = areas[index];
        let (sources, needed) = match node {
            _ if users[index] == 0 => continue,
            Node::Input(_) | Node::Constant(_) => continue,
            Node::Resample { source, along, resampling } => {
                (vec![*source], area.with_span(*along, resampling.reach(area.span(*along))))
            }
            Node::Mix { source, .. } => (vec![*source], area),
            Node::Point { operands, .. } => (operands.to_vec(), area),
        };
        for source in sources {
            areas[source].include(needed);
            users[source] += 1;
        }
    }
    (areas, users)
}

impl<'a> Lowering<'a> {
    /// The stage that stores `node`, which is added if there is none yet.
    fn stage(&mut self, node: usize) -> usize {
        self.stage_of[node].unwrap_or_else(|| {
            assert!(self.users[node] > 0, "every input must be used");
            let work = match self.nodes[node].0 {
                Node::Input(input) => Work::Load(input),
                _ => self.work(node),
            };
            self.schedule.stages.push(Stage { work, planes: self.nodes[node].1, slot: 0 });
            *self.stage_of[node].insert(self.schedule.stages.len() - 1)
        })
    }

    fn work(&mut self, node: usize) -> Work {
        let (form, limit, operands) = match self.nodes[node] {
            (Node::Point { form, limit, operands }, planes) => {
                (form, limit, operands.map(|operand| self.operand(operand, planes)))
            }
            _ => (Form::Copy, 0.0, [self.inline(node), self.constant(&[0.0]), self.constant(&[0.0])]),
        };
        Work::Point { form, limit, operands: operands.into() }
    }

    /// `node` as an operand of a form that makes so many planes.
    fn operand(&mut self, node: usize, planes: usize) -> Operand {
        let is_computed_once = self.users[node] == 1 && self.nodes[node].1 == planes;
        match &self.nodes[node].0 {
            Node::Constant(_) => self.inline(node),
            // The CPU has a loop of its own for these.
            Node::Resample { along: Along::X, resampling, .. } if !resampling.is_uniform() => {
                self.plain(node)
            }
            Node::Resample { .. } | Node::Mix { .. } if is_computed_once => self.inline(node),
            _ => self.plain(node),
        }
    }

    fn plain(&mut self, node: usize) -> Operand {
        Operand { kind: Kind::Plain, source: self.stage(node), ..self.constant(&[]) }
    }

    fn constant(&mut self, numbers: &[f32]) -> Operand {
        // A GPU reads four weights at once.
        let (weights, per_plane) =
            (self.schedule.weights.len().next_multiple_of(4), usize::from(numbers.len() > 1));
        self.schedule.weights.resize(weights, 0.0);
        self.schedule.weights.extend(numbers);
        Operand {
            kind: Kind::Constant,
            source: 0,
            taps: 0,
            weights,
            per_plane,
            per_place: 0,
            firsts: 0,
            start: 0,
        }
    }

    /// The operand that works `node` out on the spot.
    fn inline(&mut self, node: usize) -> Operand {
        match &self.nodes[node].0 {
            Node::Input(_) | Node::Point { .. } => self.plain(node),
            Node::Constant(numbers) => self.constant(numbers),
            Node::Mix { source, weights } => {
                let taps = self.nodes[*source].1;
                let per_plane = if weights.len() > taps { taps } else { 0 };
                Operand {
                    kind: Kind::Mix,
                    source: self.stage(*source),
                    taps,
                    per_plane,
                    ..self.constant(weights)
                }
            }
            Node::Resample { source, along, resampling } => {
                let table = self.table(resampling, self.areas[node].span(*along));
                Operand { kind: Kind::Sum(*along), source: self.stage(*source), ..table }
            }
        }
    }

    /// An operand with the tables of `resampling` over `span`.
    fn table(&mut self, resampling: &'a Resampling, span: Range<isize>) -> Operand {
        if let Some((.., table)) =
            self.tables.iter().find(|(known, made, _)| known.is(resampling) && *made == span)
        {
            return *table;
        }
        let (taps, places) = (resampling.taps(), if resampling.is_uniform() { 0..1 } else { span.clone() });
        let table = Operand {
            taps,
            per_plane: if resampling.planes() > 1 { places.len() * taps } else { 0 },
            per_place: if resampling.is_uniform() { 0 } else { taps },
            firsts: self.schedule.firsts.len(),
            start: span.start,
            ..self.constant(&[])
        };
        (0..resampling.planes())
            .for_each(|plane| self.schedule.weights.extend(resampling.weights(plane, places.clone())));
        self.schedule.firsts.extend(span.clone().map(|at| resampling.first(at) as i32));
        self.tables.push((resampling, span, table));
        table
    }
}

/// How much of a stage is needed at once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Whole,
    Plane,
    Row,
}

/// Puts the stages of [`Schedule::by_band`] after the others, and those of [`Schedule::tail`] last.
fn order_by_need(schedule: &mut Schedule) {
    let stages = &mut schedule.stages;
    let planes = stages[stages.len() - 1].planes;
    let own_need = |stage: &Stage| match stage.work {
        Work::Point { .. } if stage.planes == planes => {
            if stage.reads().any(Operand::varies_along_rows) {
                Need::Plane
            } else {
                Need::Row
            }
        }
        _ => Need::Whole,
    };
    let mut needs: Vec<_> = stages.iter().map(own_need).collect();
    assert!(needs[stages.len() - 1] == Need::Row, "the result is a form, or a sum down columns");
    for (index, stage) in stages.iter().enumerate().rev() {
        for operand in stage.reads() {
            let read = match operand.kind {
                Kind::Mix => Need::Whole,
                Kind::Sum(_) => Need::Plane,
                _ => Need::Row,
            };
            needs[operand.source] = needs[operand.source].min(needs[index]).min(read);
        }
    }
    let mut numbered: Vec<_> = std::mem::take(stages).into_iter().enumerate().collect();
    numbered.sort_by_key(|(index, _)| needs[*index]);
    let order: Vec<_> = numbered.iter().map(|(index, _)| *index).collect();
    for (_, mut stage) in numbered {
        if let Work::Point { operands, .. } = &mut stage.work {
            for Operand { source, .. } in operands {
                *source = order.iter().position(|old| old == source).expect("every stage has a place");
            }
        }
        stages.push(stage);
    }
    [schedule.by_band, schedule.tail] =
        [Need::Plane, Need::Row].map(|from| needs.iter().filter(|need| **need < from).count());
}

/// Gives each stage the free slot that is nearest to its size, so that few are touched.
fn share_slots(schedule: &mut Schedule, output: Area) {
    let areas = schedule.areas(output);
    let mut last_use = vec![usize::MAX; areas.len()];
    for (index, stage) in schedule.stages.iter().enumerate() {
        for Operand { source, .. } in stage.reads() {
            // What is read again for each band, or for each row, is needed to the end.
            let is_read_again =
                index >= schedule.tail || (*source < schedule.by_band && index >= schedule.by_band);
            last_use[*source] = if is_read_again { usize::MAX } else { index };
        }
    }
    // The size of each, and the last stage that reads what it holds.
    let mut slots: Vec<(usize, usize)> = Vec::new();
    for (index, stage) in schedule.stages.iter_mut().enumerate() {
        let size = areas[index].width * areas[index].height * stage.planes;
        let free = (0..slots.len()).filter(|slot| slots[*slot].1 < index);
        stage.slot = free.min_by_key(|slot| slots[*slot].0.abs_diff(size)).unwrap_or(slots.len());
        slots.resize(slots.len().max(stage.slot + 1), (0, 0));
        slots[stage.slot] = (slots[stage.slot].0.max(size), last_use[index]);
    }
}
