//! A block of what a plan makes, from just the blocks of its inputs that it needs.

use acutance_raster::{Block, Shape, Window};

use crate::gpu::{Fault, Gpu, Launcher, Scratch, Stream};
use crate::recipe::{Held, Maker, Recipe};
use crate::{AnyPlan, InstructionSet};

/// A plan for a block of another's output. Its pixels are exactly those of the whole, but for wgpu's rounding.
pub struct Part<'a> {
    whole: &'a dyn Recipe,
    block: Block,
    inputs: Vec<Block>,
}

impl<'a> Part<'a> {
    /// The least part of `plan`'s output that covers `wanted`, and can be made by itself.
    pub fn covering(plan: impl Into<AnyPlan<'a>>, wanted: &Block) -> Self {
        let AnyPlan(whole) = plan.into();
        let ([x, y], all, window) = (whole.alignment(), whole.output().block(), wanted.window);
        let window = Window::spanning(
            window.col / x * x..window.cols().end.next_multiple_of(x),
            window.row / y * y..window.rows().end.next_multiple_of(y),
        );
        let bands = if whole.joins_bands() { &all.bands } else { &wanted.bands }.clone();
        let block = Block { window, bands }.clipped_to(&all);
        Self { whole, inputs: whole.needs(&block), block }
    }

    /// What it makes of the whole output.
    pub fn block(&self) -> &Block {
        &self.block
    }

    /// The block of each input that it is to be run on.
    pub fn inputs(&self) -> &[Block] {
        &self.inputs
    }

    fn in_whole<T: Copy>(&self, inputs: &[Held<T>]) -> Vec<Held<T>> {
        let moved = |(held, outer): (&Held<T>, &Block)| Held { block: held.block.out_of(outer), ..*held };
        inputs.iter().zip(&self.inputs).map(moved).collect()
    }
}

impl<'a> From<&'a Part<'_>> for AnyPlan<'a> {
    fn from(part: &'a Part) -> Self {
        Self(part)
    }
}

impl Recipe for Part<'_> {
    fn inputs(&self) -> Vec<Shape> {
        self.whole.inputs().iter().zip(&self.inputs).map(|(shape, block)| shape.holding(block)).collect()
    }

    fn output(&self) -> Shape {
        self.whole.output().holding(&self.block)
    }

    fn cell(&self) -> [usize; 2] {
        self.whole.cell()
    }

    fn alignment(&self) -> [usize; 2] {
        self.whole.alignment()
    }

    fn joins_bands(&self) -> bool {
        self.whole.joins_bands()
    }

    fn kernels(&self) -> usize {
        self.whole.kernels()
    }

    fn passes(&self) -> usize {
        self.whole.passes()
    }

    fn needs(&self, output: &Block) -> Vec<Block> {
        let blocks = self.whole.needs(&output.out_of(&self.block)).into_iter().zip(&self.inputs);
        blocks.map(|(block, outer)| block.within(outer)).collect()
    }

    fn table_bytes(&self) -> usize {
        self.whole.table_bytes()
    }

    fn scratch_bytes(&self) -> usize {
        self.whole.scratch_bytes()
    }

    fn on_cpu(&self, set: InstructionSet) -> Box<dyn Maker + '_> {
        Box::new((self, self.whole.on_cpu(set)))
    }

    fn on_gpu<'a>(&'a self, gpu: &'a Gpu) -> Result<Box<dyn Launcher + 'a>, Fault> {
        Ok(Box::new((self, self.whole.on_gpu(gpu)?)))
    }
}

impl Maker for (&Part<'_>, Box<dyn Maker + '_>) {
    fn make(&mut self, inputs: &[Held<&[u8]>], output: &Block, rows: &mut [&mut [u8]]) {
        let (part, whole) = self;
        whole.make(&part.in_whole(inputs), &output.out_of(&part.block), rows);
    }
}

impl Launcher for (&Part<'_>, Box<dyn Launcher + '_>) {
    fn queue(
        &self,
        on: (&dyn Stream, &mut Scratch),
        inputs: &[Held<u64>],
        output: &Held<u64>,
        made: &Block,
    ) -> Result<(), Fault> {
        let (part, whole) = self;
        let output = Held { block: output.block.out_of(&part.block), ..*output };
        whole.queue(on, &part.in_whole(inputs), &output, &made.out_of(&part.block))
    }
}
