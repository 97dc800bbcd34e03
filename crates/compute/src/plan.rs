use std::sync::Arc;

use acutance_raster::{Block, Shape};

use crate::cpu::Cpu;
use crate::gpu::{Fault, Gpu, Launcher, LoadedSteps};
use crate::program::Program;
use crate::recipe::{AnyPlan, Maker, Recipe};
use crate::tiling::{Axis, Tiling};
use crate::{InstructionSet, Levels, Step};

/// A step for each band, and all else that decides its pixels. It is made once and can be run many times.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) shape: Shape,
    pub(crate) levels: Levels,
    pub(crate) tiling: Tiling,
    /// The distinct steps.
    pub(crate) programs: Vec<Arc<Program>>,
    /// Which of them each band gets.
    pub(crate) program_of_band: Vec<usize>,
}

impl Plan {
    /// A plan that gives each band of a raster of `shape` its step.
    ///
    /// # Panics
    /// Unless there is one step for each band, and `levels` are for the raster's sample type.
    pub fn new<'a>(shape: Shape, levels: Levels, steps: impl IntoIterator<Item = &'a Step>) -> Self {
        let (distinct, program_of_band) = Step::distinct(steps);
        assert!(program_of_band.len() == shape.bands && levels.sample == shape.sample);

        let axis =
            |axis: usize| Axis::reaching(distinct.iter().map(|step| step.reach()[axis]).fold(1, usize::max));
        let tiling = Tiling { x: axis(0), y: axis(1) };
        let program = |step: &&Step| Arc::new(Program::new(step, tiling));
        Self { shape, levels, tiling, programs: distinct.iter().map(program).collect(), program_of_band }
    }

    /// The raster that the plan is for.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The tiles along x and y.
    pub fn tiles(&self) -> [Axis; 2] {
        [self.tiling.x, self.tiling.y]
    }

    pub(crate) fn program(&self, band: usize) -> &Program {
        &self.programs[self.program_of_band[band]]
    }

    /// The most planes that any band's step uses; see [`Program::planes`].
    pub(crate) fn planes(&self, state: usize) -> usize {
        self.programs.iter().map(|program| program.planes(state)).fold(1, usize::max)
    }
}

impl<'a> From<&'a Plan> for AnyPlan<'a> {
    fn from(plan: &'a Plan) -> Self {
        Self(plan)
    }
}

impl Recipe for Plan {
    fn inputs(&self) -> Vec<Shape> {
        vec![self.shape]
    }

    fn output(&self) -> Shape {
        self.shape
    }

    fn cell(&self) -> [usize; 2] {
        [self.tiling.pair_width(), self.tiling.y.step()]
    }

    fn alignment(&self) -> [usize; 2] {
        self.cell()
    }

    fn kernels(&self) -> usize {
        1
    }

    fn joins_bands(&self) -> bool {
        false
    }

    fn passes(&self) -> usize {
        self.programs.iter().map(|program| program.ops.len()).max().unwrap_or(0)
    }

    fn needs(&self, output: &Block) -> Vec<Block> {
        vec![Block {
            window: self.tiling.patch(self.shape, output.window).input,
            bands: output.bands.clone(),
        }]
    }

    fn table_bytes(&self) -> usize {
        let responses: usize = self.programs.iter().map(|program| program.responses.len()).sum();
        responses * self.tiling.area() * 2 * size_of::<[f32; 2]>()
    }

    fn scratch_bytes(&self) -> usize {
        Cpu::scratch_bytes(self)
    }

    fn on_cpu(&self, set: InstructionSet) -> Box<dyn Maker + '_> {
        Box::new(Cpu::new(self, set))
    }

    fn on_gpu<'a>(&'a self, gpu: &'a Gpu) -> Result<Box<dyn Launcher + 'a>, Fault> {
        Ok(Box::new(LoadedSteps::new(gpu, self)?))
    }
}
