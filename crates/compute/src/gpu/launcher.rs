//! What every kind of plan offers once it is on a GPU.

use acutance_raster::{Block, SampleType};

use super::driver::{Memory, Stream};
use super::{Fault, Gpu};
use crate::recipe::Held;

/// A plan whose tables are on a GPU.
pub(crate) trait Launcher: Send + Sync {
    /// Queues the making of `made`, a part of `output`, from inputs that hold at least what it needs.
    fn queue(
        &self,
        on: (&dyn Stream, &mut Scratch),
        inputs: &[Held<u64>],
        output: &Held<u64>,
        made: &Block,
    ) -> Result<(), Fault>;
}

/// What the kernels on one stream work in. It grows to fit, and outlives a plan.
pub(crate) struct Scratch {
    pub(super) planes: Memory,
    pub(super) spectra: Memory,
    /// All zero between batches.
    pub(super) flags: Memory,
}

impl Scratch {
    pub(super) fn new(gpu: &Gpu) -> Result<Self, Fault> {
        let empty = || Memory::new(gpu, 0);
        Ok(Self { planes: empty()?, spectra: empty()?, flags: empty()? })
    }

    /// Makes room for so many bytes of planes and of spectra, and so many flags.
    pub(super) fn reserve(
        &mut self,
        gpu: &Gpu,
        planes: usize,
        spectra: usize,
        flags: usize,
    ) -> Result<(), Fault> {
        for (memory, len) in [(&mut self.planes, planes), (&mut self.spectra, spectra)] {
            if memory.len() < len {
                // Growing stalls the GPU, and the next piece may well be a row or a column larger.
                *memory = Memory::new(gpu, (len + len / 16).min(gpu.driver.limits().buffer_bytes).max(len))?;
            }
        }
        if self.flags.len() < flags * size_of::<u32>() {
            self.flags = Memory::holding(gpu, &vec![0; flags * size_of::<u32>()])?;
        }
        Ok(())
    }
}

/// A sample type as the kernels know it.
pub(super) fn sample_number(sample: SampleType) -> u32 {
    SampleType::ALL.iter().position(|known| *known == sample).expect("it lists every type") as u32
}
