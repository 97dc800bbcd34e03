//! Turns what an optical sensor recorded into the sharpest true image it can.
//!
//! Every job takes one path: *survey* a few windows of the input, make a *plan* from them, *run*
//! it on an [`Engine`], and *commit* the output. See [`restore`], [`mtf`], [`pansharpen`] and
//! [`spectra`] for examples.
//!
//! Spatial frequencies are in cycles per pixel. Arithmetic on pixels is in `f32`.

pub mod assess;
mod batch;
mod blur;
mod chip;
mod encoding;
mod error;
mod evidence;
mod fill;
mod floats;
mod moments;
pub mod mtf;
mod named;
mod numeric;
mod output;
pub mod pansharpen;
mod parallel;
mod periodogram;
mod plan_file;
mod psf;
mod regression;
pub mod restore;
mod saved;
mod scene;
mod sensor;
pub mod spectra;
mod stack;
mod sums;
#[doc(hidden)]
pub mod synthetic;
mod table;
mod task;

pub use acutance_compute as compute;
pub use acutance_compute::{Device, Engine, Progress, Settings};
pub use acutance_raster as raster;
pub use batch::Batch;
pub use blur::{Blur, Nyquist};
pub use chip::Chip;
pub use encoding::Encoding;
pub use error::{Error, Result};
pub use evidence::{Assessed, Axes, Evidence, Sharpness};
pub use fill::{Fill, Nodata};
pub use output::{Output, refuse_input};
pub use plan_file::PlanFile;
pub use psf::Psf;
pub use scene::Scene;
pub use sensor::Sensor;
pub use task::Task;

/// The [`Progress`] of a job that nobody watches or stops.
pub const UNWATCHED: Progress<'static> = &|_| std::ops::ControlFlow::Continue(());
