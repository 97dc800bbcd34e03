//! The spectra of interferograms that are already registered.

use acutance::raster::{Canvas, Source};
use acutance::spectra::{self, Paths, Transform};
use pyo3::prelude::*;

use super::Table;
use crate::call::detached;
use crate::engine::Engine;
use crate::flags::{Flags, parse};
use crate::raster::Raster;

#[pyclass(frozen, module = "acutance._core")]
pub struct Transformer(Transform);

#[pymethods]
impl Transformer {
    #[new]
    fn new(py: Python, flags: Flags, step: Option<f64>, table: Option<Table<f64>>) -> PyResult<Self> {
        detached(py, |_| {
            let mut job: Transform = parse(flags)?;
            job.paths = match (step, table) {
                (Some(step), None) => Paths::Step(step),
                (None, Some(Table::Numbers(paths))) => Paths::Table(paths),
                (None, Some(Table::File(path))) => Paths::Table(spectra::read_paths(&path)?),
                _ => anyhow::bail!("give one of --opd-step and --opd-table"),
            };
            Ok(Self(job))
        })
    }

    /// The path differences, if they are a table.
    fn table(&self) -> Option<Vec<f64>> {
        if let Paths::Table(paths) = &self.0.paths { Some(paths.clone()) } else { None }
    }

    fn wavenumbers(&self, py: Python, samples: usize) -> PyResult<Vec<f64>> {
        detached(py, |_| Ok(self.0.wavenumbers(samples)?))
    }

    /// Fills `spectra` with those of `interferograms`, which are the whole input or a chunk of it.
    fn run(
        &self,
        py: Python,
        engine: &Engine,
        interferograms: &Raster,
        spectra: &Raster,
        is_chunk: bool,
    ) -> PyResult<()> {
        detached(py, |progress| {
            spectra.on_host()?.write(|pixels| {
                let canvas = Canvas::new(spectra.shape(), pixels);
                if is_chunk {
                    self.0.run_part(&engine.inner, interferograms, &canvas, progress)?;
                } else {
                    self.0.run(&engine.inner, interferograms, &canvas, progress)?;
                }
                Ok(())
            })
        })
    }
}
