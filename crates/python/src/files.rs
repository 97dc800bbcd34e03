//! The small files that results are saved in.

use std::path::{Path, PathBuf};

use acutance::PlanFile;
use acutance::raster::{Existing, Staged};
use pyo3::prelude::*;

use crate::call::detached;

pub fn stage(path: &Path, overwrite: bool) -> acutance::raster::Result<Staged> {
    Staged::new(path, Existing::replaced_if(overwrite))
}

/// Writes a file that gets its name only when it is complete.
#[pyfunction]
pub fn write_file(py: Python, path: PathBuf, text: &str, overwrite: bool) -> PyResult<()> {
    detached(py, |_| Ok(stage(&path, overwrite)?.finish(text.as_bytes())?))
}

/// The text of a saved plan.
#[pyfunction]
pub fn read_plan(py: Python, path: PathBuf) -> PyResult<String> {
    detached(py, |_| Ok(PlanFile::open(&path)?.to_json()))
}
