//! A job whose pixels are uploaded once, so that the kernels alone can be timed and tested.

use acutance_raster::Shape;

use super::driver::Memory;
use super::launcher::Launcher;
use super::{Fault, Gpu, OnGpu};
use crate::AnyPlan;
use crate::recipe::Recipe;

/// A plan's tables, its inputs and its result, all in a GPU's memory.
pub struct Resident<'a> {
    gpu: &'a Gpu,
    plan: &'a dyn Recipe,
    launcher: Box<dyn Launcher + 'a>,
    inputs: Vec<Memory>,
    output: Memory,
}

impl<'a> Resident<'a> {
    /// Uploads the pixels of each input, band after band.
    ///
    /// # Panics
    /// If they are not of the plan's shapes.
    pub fn new(gpu: &'a Gpu, plan: impl Into<AnyPlan<'a>>, inputs: &[&[u8]]) -> Result<Self, Fault> {
        let AnyPlan(plan) = plan.into();
        assert!(inputs.iter().map(|pixels| pixels.len()).eq(plan.inputs().iter().map(Shape::bytes)));
        Ok(Self {
            gpu,
            plan,
            launcher: plan.on_gpu(gpu)?,
            inputs: inputs.iter().map(|pixels| Memory::holding(gpu, pixels)).collect::<Result<_, _>>()?,
            output: Memory::new(gpu, plan.output().bytes())?,
        })
    }

    /// Runs the plan, and waits for it.
    pub fn run(&mut self) -> Result<(), Fault> {
        let raster = |(memory, shape)| OnGpu::of(self.gpu, memory, shape);
        let inputs: Vec<_> = self.inputs.iter().zip(self.plan.inputs()).map(raster).collect();
        raster((&self.output, self.plan.output())).make_with(self.plan, &*self.launcher, &inputs)
    }

    /// Downloads the result.
    pub fn read(&self, pixels: &mut [u8]) -> Result<(), Fault> {
        assert!(pixels.len() <= self.output.len());
        self.gpu.context()?.read(self.output.at(0), pixels)
    }
}
