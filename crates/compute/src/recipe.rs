//! What the engine needs to know of a plan, whatever its kind.

use acutance_raster::{Block, Shape};

use crate::InstructionSet;
use crate::gpu::{Fault, Gpu, Launcher};

/// A plan of any kind: a reference to a [`Plan`](crate::Plan), a [`Fusion`](crate::Fusion) or a [`Part`](crate::Part).
#[derive(Clone, Copy)]
pub struct AnyPlan<'a>(pub(crate) &'a dyn Recipe);

impl AnyPlan<'_> {
    /// The raster that the plan makes.
    pub fn output(&self) -> Shape {
        self.0.output()
    }
}

/// A block of a raster, and where its samples are: in memory, or at an address on a GPU.
#[derive(Clone)]
pub(crate) struct Held<T> {
    pub(crate) block: Block,
    pub(crate) samples: T,
}

pub(crate) trait Recipe: Sync {
    fn inputs(&self) -> Vec<Shape>;

    fn output(&self) -> Shape;

    /// The width and height of the cells, counted from the output's origin, that pieces are made of.
    fn cell(&self) -> [usize; 2];

    /// The steps from the output's origin at which it can be cut without changing a pixel.
    fn alignment(&self) -> [usize; 2];

    /// Whether a piece must have all the bands.
    fn joins_bands(&self) -> bool;

    /// The kernels that a GPU runs on a piece whatever its size, where they are short enough for that to matter.
    fn kernels(&self) -> usize;

    /// The passes that an iterative step makes over each sample, which a GPU makes far sooner.
    fn passes(&self) -> usize;

    /// What must be read of each input to make `output`.
    fn needs(&self, output: &Block) -> Vec<Block>;

    /// The most memory that the plan's tables take on the host.
    fn table_bytes(&self) -> usize;

    /// The most memory that a thread needs to compute.
    fn scratch_bytes(&self) -> usize;

    /// Gets one thread ready to compute.
    fn on_cpu(&self, set: InstructionSet) -> Box<dyn Maker + '_>;

    /// Uploads the plan's tables.
    fn on_gpu<'a>(&'a self, gpu: &'a Gpu) -> Result<Box<dyn Launcher + 'a>, Fault>;
}

/// One thread's scratch space for one plan.
pub(crate) trait Maker {
    /// Makes `output` in `rows`, band after band, from inputs that hold at least what it needs.
    fn make(&mut self, inputs: &[Held<&[u8]>], output: &Block, rows: &mut [&mut [u8]]);
}
