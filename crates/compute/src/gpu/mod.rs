//! The steps on GPUs, from embedded kernels: PTX for NVIDIA's driver, and WGSL for any other GPU through wgpu.
//!
//! Nothing is loaded until a GPU is used. Everything but `cuda` and `portable` serves both.

mod batch;
mod cuda;
mod driver;
mod fusion;
mod lane;
mod launcher;
mod portable;
mod projection;
mod resident;
mod steps;
mod uploaded;

use std::sync::{Arc, Mutex};

pub use cuda::devices as cuda_devices;
pub(crate) use cuda::is_installed as is_cuda_installed;
use driver::Driver;
pub(crate) use driver::Stream;
pub(crate) use fusion::LoadedFusion;
use lane::Buffers;
pub(crate) use launcher::{Launcher, Scratch};
pub use portable::{Adapter, Kind, adapters};
pub(crate) use projection::{CastLane, LoadedProjection, ResidentLane};
pub use resident::OnGpu;
use serde::Serialize;
pub(crate) use steps::LoadedSteps;
#[doc(hidden)]
pub use uploaded::Resident;

/// Why a GPU cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Fault(pub(crate) String);

/// A GPU that NVIDIA's driver knows.
#[derive(Clone, Debug, Serialize)]
pub struct Description {
    /// The `N` of `cuda:N`.
    pub index: usize,
    /// The maker's name for it.
    pub name: String,
    /// Its memory, in bytes.
    pub memory: usize,
}

/// A GPU that has been started.
pub struct Gpu {
    /// As on the command line.
    name: String,
    driver: Arc<dyn Driver>,
    /// Pinning memory is slow, so lanes' buffers outlive a job.
    spare: Mutex<Vec<Buffers>>,
    /// So do the streams that make resident rasters.
    streams: Mutex<Vec<(cuda::Stream, Scratch)>>,
    /// And what surveys read those through.
    readers: Mutex<Vec<cuda::Staging>>,
}

impl Gpu {
    /// Starts `cuda:index`, which takes a few tenths of a second.
    pub fn cuda(index: usize) -> Result<Self, Fault> {
        Ok(Self::new(format!("cuda:{index}"), Arc::new(cuda::Cuda::open(index)?)))
    }

    /// Starts `wgpu:index`.
    pub(crate) fn wgpu(index: usize) -> Result<Self, Fault> {
        Ok(Self::new(format!("wgpu:{index}"), Arc::new(portable::Portable::open(index)?)))
    }

    fn new(name: String, driver: Arc<dyn Driver>) -> Self {
        Self { name, driver, spare: Mutex::default(), streams: Mutex::default(), readers: Mutex::default() }
    }

    pub(crate) fn name(&self) -> String {
        self.name.clone()
    }

    pub(crate) fn unusable(&self, fault: &Fault) -> crate::Error {
        crate::Error::Gpu { device: self.name(), cause: fault.to_string() }
    }

    /// What rasters that stay on it need.
    fn context(&self) -> Result<&cuda::Context, Fault> {
        self.driver.context().ok_or_else(|| Fault("only CUDA keeps rasters on the GPU".into()))
    }
}
