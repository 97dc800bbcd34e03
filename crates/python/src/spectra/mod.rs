//! Calibrating a camera, and making spectra.

mod calibration;
mod reconstruct;
mod transform;

use std::path::PathBuf;

pub use calibration::{Calibration, simulate};
use pyo3::prelude::*;
pub use reconstruct::Reconstructor;
pub use transform::Transformer;

/// A table that is given as its numbers, or as a file.
#[derive(FromPyObject)]
enum Table<T> {
    Numbers(Vec<T>),
    File(PathBuf),
}
