//! Commands, gathered until they are submitted together.

use std::cell::RefCell;
use std::num::NonZero;
use std::sync::Arc;

use wgpu::BufferUsages;

use super::Portable;
use crate::gpu::Fault;
use crate::gpu::driver::{self, Call, Memory, Result};

/// The room for one launch's scalars: a multiple of any adapter's step between bindings.
const SLOT: usize = 512;
/// The launches of one submission. A long one would keep the GPU from drawing the screen.
const SLOTS: usize = 64;

pub(super) struct Stream {
    pub(super) gpu: Arc<Portable>,
    scalars: wgpu::Buffer,
    /// The commands so far, and their scalars.
    gathered: RefCell<(Option<wgpu::CommandEncoder>, Vec<u8>)>,
}

impl Stream {
    pub(super) fn new(gpu: Arc<Portable>) -> Result<Self> {
        let scalars = gpu.buffer(SLOT * SLOTS, BufferUsages::STORAGE | BufferUsages::COPY_DST, false)?;
        Ok(Self { gpu, scalars, gathered: RefCell::default() })
    }

    pub(super) fn record(&self, commands: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<()> {
        let encoder = &mut self.gathered.borrow_mut().0;
        let start = || self.gpu.device.create_command_encoder(&Default::default());
        self.gpu.checked(|| commands(encoder.get_or_insert_with(start)))
    }

    pub(super) fn submit(&self) -> Result<wgpu::SubmissionIndex> {
        let ((encoder, scalars), queue) = (self.gathered.take(), &self.gpu.queue);
        self.gpu.checked(|| {
            queue.write_buffer(&self.scalars, 0, &scalars);
            queue.submit(encoder.map(wgpu::CommandEncoder::finish))
        })
    }

    pub(super) fn buffer_of(&self, memory: &Memory) -> wgpu::Buffer {
        self.gpu.buffer_at(memory.at(0)).expect("memory has a buffer")
    }
}

impl driver::Stream for Stream {
    fn call(&self, Call { module, kernel, blocks, samples, others, scalars, .. }: Call) -> Result<()> {
        let gpu = &self.gpu;
        if blocks.iter().any(|count| *count > gpu.limits.blocks) {
            return Err(Fault(format!(
                "the job is too large for this adapter, which runs up to {} workgroups along an axis",
                gpu.limits.blocks
            )));
        }
        if self.gathered.borrow().1.len() == SLOT * SLOTS {
            self.submit()?;
        }
        let offset = {
            let all = &mut self.gathered.borrow_mut().1;
            let offset = all.len();
            all.extend(scalars);
            // Where in their buffers the samples start.
            all.extend(samples.iter().flat_map(|address| (*address as u32).to_ne_bytes()));
            all.resize(offset + SLOT, 0);
            offset as u64
        };

        let buffer = |(address, blank): (&u64, &wgpu::Buffer)| {
            gpu.buffer_at(*address).unwrap_or_else(|| blank.clone())
        };
        let buffers: Vec<_> = samples.iter().chain(others).zip(&gpu.blanks).map(buffer).collect();
        let scalars = wgpu::BufferBinding { buffer: &self.scalars, offset, size: NonZero::new(SLOT as u64) };
        let resources = buffers
            .iter()
            .map(wgpu::Buffer::as_entire_binding)
            .chain([wgpu::BindingResource::Buffer(scalars)]);
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let kernel = gpu.kernel(module, kernel, buffers.len())?;
        self.record(|encoder| {
            let group = wgpu::BindGroupDescriptor { label: None, layout: &kernel.layout, entries: &entries };
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&kernel.pipeline);
            pass.set_bind_group(0, &gpu.device.create_bind_group(&group), &[]);
            pass.dispatch_workgroups(blocks[0] as u32, blocks[1] as u32, 1);
        })
    }

    fn clear(&self, memory: &Memory) -> Result<()> {
        self.record(|encoder| encoder.clear_buffer(&self.buffer_of(memory), 0, None))
    }
}
