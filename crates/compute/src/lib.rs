//! The compute steps of acutance, and the engine that runs them on CPU threads and GPUs together.
//!
//! A [`Plan`] says what to do to each band of a raster, and a [`Fusion`] how to make one raster from
//! several. An [`Engine`] cuts the output on a grid that only the plan decides, and every device does
//! the same arithmetic in the same order, so the pixels never depend on threads, memory or device. Only wgpu
//! may differ, by rounding, and so it never shares a job.

mod cpu;
mod engine;
mod error;
pub mod fourier;
pub mod fusion;
pub mod gpu;
mod kernel;
mod levels;
mod part;
mod plan;
mod program;
pub mod projection;
mod recipe;
mod shared;
mod step;
mod tiling;
mod transform;

pub use cpu::{InstructionSet, transpose};
pub use engine::{Device, Engine, Progress, Settings, Share, Target, Work};
pub use error::{Error, Result};
pub use fusion::Fusion;
pub use kernel::Kernel;
pub use levels::Levels;
pub use part::Part;
pub use plan::Plan;
pub use recipe::AnyPlan;
pub use step::{RichardsonLucy, Step, TotalVariation};
pub use tiling::Axis;
