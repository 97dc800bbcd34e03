//! When `auto` gives a job to wgpu. Its pixels may differ from the CPU's, so the choice depends on nothing but the
//! plan and the machine, and never on a timing.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use acutance_raster::Source;

use super::{Device, Engine, Fleet, Progress, Settings, Target, Work};
use crate::gpu::{self, Kind};
use crate::recipe::Recipe;
use crate::{Error, Result};

/// Samples times passes over them. So many take two cores over a second, which is twice what starting wgpu does.
const WORTH_WGPU: usize = 1 << 32;

impl Engine {
    /// The engine that is to do `plan` in place of this one, if any.
    pub(super) fn portable_for(&self, plan: &dyn Recipe) -> Option<Self> {
        let is_free = self.settings.device == Device::Auto && self.settings.gpu_share.is_none();
        if !is_free || plan.output().block().samples() * plan.passes() < WORTH_WGPU {
            return None;
        }
        // Where CUDA is installed, it decides: GPUs that it was told to hide are not taken by another way.
        let find = || {
            let adapters = if gpu::is_cuda_installed() { Vec::new() } else { gpu::adapters() };
            let discrete = adapters.into_iter().find(|adapter| adapter.kind == Kind::Discrete)?;
            Some(Fleet::new(Device::Wgpu(discrete.index)).into())
        };
        let fleet = self.portable.get_or_init(find).as_ref()?;
        Some(self.with(Settings { device: fleet.device, ..self.settings }, fleet))
    }

    /// Runs a job here if `portable` fails it, unless that has left pixels which cannot be taken back.
    pub(super) fn run_unless(
        &self,
        portable: &Self,
        plan: &dyn Recipe,
        sources: &[&dyn Source],
        mut target: Target,
        progress: Progress,
    ) -> Result<Vec<Work>> {
        let has_begun = AtomicBool::new(false);
        let watching = |done| {
            has_begun.store(true, Relaxed);
            progress(done)
        };
        let first = match &mut target {
            Target::Memory(pixels) => portable.run_here(plan, sources, Target::Memory(pixels), progress),
            Target::Sink(sink) => portable.run_here(plan, sources, Target::Sink(*sink), &watching),
        };
        match first {
            Err(Error::Gpu { device, cause }) if !has_begun.into_inner() => {
                let mut work = self.run_here(plan, sources, target, progress)?;
                work.push(Work { device, share: 0.0, threads: 0, fault: Some(cause) });
                Ok(work)
            }
            Err(Error::Memory { .. }) => self.run_here(plan, sources, target, progress),
            outcome => outcome,
        }
    }
}
