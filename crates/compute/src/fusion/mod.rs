//! Plans that make one raster from several on different grids, by resampling and pointwise arithmetic.
//!
//! Each pixel is a function of the inputs around it alone, worked out in one order, so it is the same
//! however the output is cut and whichever device makes it.

mod area;
mod graph;
mod lower;
mod resampling;
mod schedule;

use acutance_raster::{Block, Shape, Window};
pub(crate) use area::Area;
pub(crate) use graph::Along;
pub use graph::{Graph, Term, Value};
pub use resampling::Resampling;
pub(crate) use schedule::{Kind, Operand, Schedule, Stage, Work};

use crate::cpu::Fuser;
pub use crate::cpu::resample;
use crate::gpu::{Fault, Gpu, Launcher, LoadedFusion};
use crate::recipe::{Maker, Recipe};
use crate::{AnyPlan, InstructionSet, Levels};

/// What the CPU makes at a time, unless many bands make that too large. Its margins are then a small
/// part of it, and its planes still fit the caches.
const CELL: [usize; 2] = [512, 128];
const SMALLEST_CELL: [usize; 2] = [64, 32];
const CELL_BYTES: usize = 6 << 20;

/// What a [`Fusion`] makes.
pub struct Formula<'g> {
    /// The output's bands.
    pub bands: Value<'g>,
    /// Up to two values that are NaN where the output is fill, as it must be wherever an input has nothing else.
    pub gaps: Vec<Value<'g>>,
}

/// A formula on some rasters, ready to be run many times.
pub struct Fusion {
    pub(crate) inputs: Vec<(Shape, Levels)>,
    pub(crate) levels: Levels,
    window: Window,
    cell: [usize; 2],
    /// For parts with no fill, and for any part.
    pub(crate) plain: Schedule,
    careful: Option<Schedule>,
}

impl Fusion {
    /// A plan for `window` of what `formula` makes of `inputs`, with these `levels`.
    ///
    /// The formula is asked twice, with and without [`Graph::has_fill`]. Both must give the same bits
    /// wherever the one without meets no fill.
    pub fn new(
        inputs: Vec<(Shape, Levels)>,
        window: Window,
        levels: Levels,
        formula: impl for<'g> Fn(&'g Graph) -> Formula<'g>,
    ) -> Self {
        let schedule = |is_careful: bool| {
            let graph = Graph::new(
                inputs.iter().map(|(shape, levels)| (shape.bands, is_careful && levels.may_have_fill())),
            );
            let Formula { bands, gaps } = formula(&graph);
            let gaps: Vec<_> = gaps.iter().map(|gap| gap.node).collect();
            lower::lower(&graph.nodes.borrow(), bands.node, &gaps, window.into())
        };
        let may_have_fill = inputs.iter().any(|(_, levels)| levels.may_have_fill());
        let (plain, careful) = (schedule(false), may_have_fill.then(|| schedule(true)));
        let mut fusion = Self { inputs, levels, window, cell: CELL, plain, careful };
        while fusion.cell != SMALLEST_CELL && fusion.bytes_for(&fusion.plain) > CELL_BYTES {
            let [width, height] = fusion.cell;
            fusion.cell = if width > 2 * height { [width / 2, height] } else { [width, height / 2] };
        }
        fusion
    }

    /// The raster that the plan makes.
    pub fn shape(&self) -> Shape {
        let (Window { width, height, .. }, stages) = (self.window, &self.plain.stages);
        Shape { width, height, bands: stages[stages.len() - 1].planes, sample: self.levels.sample }
    }

    /// The schedule that is right whatever the inputs hold.
    pub(crate) fn careful(&self) -> &Schedule {
        self.careful.as_ref().unwrap_or(&self.plain)
    }

    /// The area of each of `schedule`'s stages that it takes to make `window` of the output.
    pub(crate) fn areas(&self, schedule: &Schedule, window: Window) -> Vec<Area> {
        schedule.areas(self.area(window))
    }

    /// Where `window` of the output lies on the formula's grid.
    pub(crate) fn area(&self, window: Window) -> Area {
        window.out_of(self.window).into()
    }

    fn bytes_for(&self, schedule: &Schedule) -> usize {
        let [width, height] = self.cell;
        let cell = Window { col: 0, row: 0, width, height }.clipped_to(&self.shape().window());
        Fuser::scratch_bytes(schedule, &self.areas(schedule, cell))
    }
}

impl<'a> From<&'a Fusion> for AnyPlan<'a> {
    fn from(fusion: &'a Fusion) -> Self {
        Self(fusion)
    }
}

impl Recipe for Fusion {
    fn inputs(&self) -> Vec<Shape> {
        self.inputs.iter().map(|(shape, _)| *shape).collect()
    }

    fn output(&self) -> Shape {
        self.shape()
    }

    fn cell(&self) -> [usize; 2] {
        self.cell
    }

    fn alignment(&self) -> [usize; 2] {
        [1, 1]
    }

    fn joins_bands(&self) -> bool {
        true
    }

    fn kernels(&self) -> usize {
        self.careful().stages.len()
    }

    fn passes(&self) -> usize {
        0
    }

    fn needs(&self, output: &Block) -> Vec<Block> {
        let needed = |((shape, _), area): (&(Shape, Levels), Area)| Block {
            window: area.nearest_in(shape.window()),
            bands: 0..shape.bands,
        };
        self.inputs.iter().zip(self.areas(self.careful(), output.window)).map(needed).collect()
    }

    fn table_bytes(&self) -> usize {
        let bytes = |schedule: &Schedule| size_of_val(&*schedule.weights) + size_of_val(&*schedule.firsts);
        self.careful.iter().chain([&self.plain]).map(bytes).sum()
    }

    fn scratch_bytes(&self) -> usize {
        self.careful.iter().chain([&self.plain]).map(|schedule| self.bytes_for(schedule)).sum()
    }

    fn on_cpu(&self, set: InstructionSet) -> Box<dyn Maker + '_> {
        Box::new(Fuser::new(self, set))
    }

    fn on_gpu<'a>(&'a self, gpu: &'a Gpu) -> Result<Box<dyn Launcher + 'a>, Fault> {
        Ok(Box::new(LoadedFusion::new(gpu, self)?))
    }
}
