//! `acutance._core`: the library, as the Python package calls it. Results cross as JSON, and options as flags.

mod assess;
mod borrowed;
mod call;
mod engine;
mod fetched;
mod files;
mod flags;
mod mtf;
mod pansharpen;
mod raster;
mod restore;
mod spectra;
mod task;

#[pyo3::pymodule(name = "_core", gil_used = false)]
mod core {
    #[pymodule_export]
    use super::{
        assess::{assess_blind, assess_referenced},
        engine::{Engine, command, main},
        files::{read_plan, write_file},
        flags::options,
        mtf::Measurement,
        pansharpen::Sharpener,
        raster::Raster,
        restore::Restorer,
        spectra::{Calibration, Reconstructor, Transformer, simulate},
        task::Task,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
