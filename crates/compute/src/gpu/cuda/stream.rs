//! A queue of kernels and copies.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use acutance_raster::{SampleType, Shape};
use cudarc::driver::{CudaStream, result, sys};

use super::{Context, Loaded};
use crate::gpu::driver::{self, Call, Memory, Result};
use crate::gpu::{Fault, OnGpu};
use crate::shared::launch::THREADS;

/// Room for any kernel's scalars, in words, and for its arguments: its buffers, and then those.
const MOST_SCALARS: usize = 96;
const MOST_ARGUMENTS: usize = 24;

pub(in crate::gpu) struct Stream {
    pub(super) context: Context,
    stream: Arc<CudaStream>,
}

impl driver::Stream for Stream {
    fn call(
        &self,
        Call { module, kernel, blocks, samples, others, scalars, shared_bytes }: Call,
    ) -> Result<()> {
        // CubeCL appends the buffers' lengths, which unchecked kernels never read.
        let mut padded = [0_u64; MOST_SCALARS];
        bytemuck::bytes_of_mut(&mut padded)[..scalars.len()].copy_from_slice(scalars);
        let mut arguments: [*mut c_void; MOST_ARGUMENTS] =
            [ptr::from_mut(&mut padded).cast(); MOST_ARGUMENTS];
        // The input and the output are passed once for each sample type.
        let addresses = samples.iter().flat_map(|address| [address; SampleType::ALL.len()]).chain(others);
        assert!(addresses.clone().count() < MOST_ARGUMENTS);
        arguments
            .iter_mut()
            .zip(addresses)
            .for_each(|(argument, address)| *argument = ptr::from_ref(address).cast_mut().cast());

        self.context.enter()?;
        let module = self.context.modules[module.0].get_or_init(|| Loaded::new(&self.context, module));
        let (module, mut function) = (module.as_ref().map_err(Fault::clone)?, ptr::null_mut());
        // SAFETY: the arguments match the one signature that the generator gives the module, and
        // are only copied, before the call returns. A kernel can touch only the GPU's memory.
        unsafe {
            sys::cuModuleGetFunction(&mut function, module.handle, kernel.as_ptr()).result()?;
            let (grid, block) = ((blocks[0] as u32, blocks[1] as u32, 1), (THREADS as u32, 1, 1));
            Ok(result::launch_kernel(
                function,
                grid,
                block,
                shared_bytes as u32,
                self.handle(),
                &mut arguments,
            )?)
        }
    }

    fn clear(&self, memory: &Memory) -> Result<()> {
        self.context.enter()?;
        // SAFETY: exactly the allocation is written, and it is freed only once the GPU is idle.
        Ok(unsafe { result::memset_d8_async(memory.at(0), 0, memory.len(), self.handle()) }?)
    }
}

impl Stream {
    pub(in crate::gpu) fn new(context: &Context) -> Result<Self> {
        Ok(Self { context: context.clone(), stream: context.handle.new_stream()? })
    }

    /// Queues a copy of the start of `memory` over `raster`.
    pub(in crate::gpu) fn copy(&self, memory: &Memory, raster: &OnGpu) -> Result<()> {
        assert!(raster.shape.bytes() <= memory.len());
        self.context.enter()?;
        // SAFETY: both are long enough, and only the GPU's memory is touched.
        Ok(unsafe {
            result::memcpy_dtod_async(raster.address, memory.at(0), raster.shape.bytes(), self.handle())
        }?)
    }

    /// Queues making `pixels` NaN in every band of a `float32` raster.
    pub(in crate::gpu) fn blank(&self, raster: &OnGpu, pixels: Range<usize>) -> Result<()> {
        let (Shape { bands, sample, .. }, area) = (raster.shape, raster.shape.window().area());
        assert!(sample == SampleType::F32 && pixels.end <= area);
        let (first, pitch) = (raster.address + (pixels.start * sample.bytes()) as u64, area * sample.bytes());
        self.context.enter()?;
        // SAFETY: the pixels were checked to lie in the raster.
        Ok(unsafe {
            sys::cuMemsetD2D32Async(first, pitch, f32::NAN.to_bits(), pixels.len(), bands, self.handle())
        }
        .result()?)
    }

    pub(in crate::gpu) fn wait(&self) -> Result<()> {
        Ok(self.stream.synchronize()?)
    }

    pub(super) fn handle(&self) -> sys::CUstream {
        self.stream.cu_stream()
    }
}
