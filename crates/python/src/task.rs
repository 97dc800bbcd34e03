//! What a survey decided: run here, or pickled and run in parts elsewhere.

use std::sync::Arc;

use acutance::compute::{Part, Target};
use acutance::raster::Source;
use acutance::{Encoding, Progress};
use anyhow::{Context, Result};
use pyo3::prelude::*;

use crate::borrowed::sample_type;
use crate::call::{detached, json};
use crate::engine::Engine;
use crate::raster::{Raster, Spans, block, spans};

#[pyclass(frozen, module = "acutance._core")]
pub struct Task(pub Arc<acutance::Task>);

/// `encoding`, for samples that will end as NumPy's `dtype`.
pub fn typed(encoding: Encoding, dtype: &str) -> Result<Encoding> {
    let (sample, coding) = sample_type(dtype)?;
    Ok(Encoding { sample: Some(sample), wide_integers: coding.wide_integers, ..encoding })
}

#[pymethods]
impl Task {
    #[new]
    fn new(py: Python, text: &str) -> PyResult<Self> {
        detached(py, |_| Ok(Self(Arc::new(serde_json::from_str(text)?))))
    }

    fn text(&self, py: Python) -> PyResult<String> {
        detached(py, |_| json(&*self.0))
    }

    /// The output's bands, and its place among the first input's pixels.
    #[getter]
    fn place(&self) -> Spans {
        spans(&acutance::raster::Block { window: self.0.window(), ..self.0.shape().block() })
    }

    #[getter]
    fn dtype(&self) -> String {
        self.0.shape().sample.into()
    }

    #[getter]
    fn nodata(&self) -> Option<f64> {
        self.0.nodata()
    }

    /// For each of `wanted`, the block that must be made to cover it, and that of each input which this takes.
    fn parts(&self, py: Python, wanted: Vec<Spans>) -> PyResult<Vec<(Spans, Vec<Spans>)>> {
        let part = |wanted| {
            let part = Part::covering(&*self.0, &block(wanted));
            (spans(part.block()), part.inputs().iter().map(spans).collect())
        };
        detached(py, |_| Ok(wanted.into_iter().map(part).collect()))
    }

    /// Fills `output` with the whole result, or with one of its `parts` from just the inputs that this takes.
    fn run(
        &self,
        py: Python,
        engine: &Engine,
        inputs: Vec<Py<Raster>>,
        output: &Raster,
        part: Option<Spans>,
    ) -> PyResult<()> {
        let inputs: Vec<_> = inputs.iter().map(Py::get).collect();
        detached(py, |progress| {
            let part = part.map(|part| Part::covering(&*self.0, &block(part)));
            self.make(engine, &inputs, output, part.as_ref(), progress)
        })
    }
}

impl Task {
    fn make(
        &self,
        engine: &Engine,
        inputs: &[&Raster],
        output: &Raster,
        part: Option<&Part>,
        progress: Progress,
    ) -> Result<()> {
        if let Some(output) = output.on_device() {
            let inputs = inputs
                .iter()
                .map(|input| input.on_device().context("the arrays are on different devices")?.whole());
            return Ok(self.0.run_resident(part, &inputs.collect::<Result<Vec<_>>>()?, &output.whole()?)?);
        }
        let sources: Vec<_> = inputs.iter().map(|input| *input as &dyn Source).collect();
        output.on_host()?.write(|pixels| {
            match part {
                Some(part) => {
                    self.0.run_part(&engine.inner, part, &sources, Target::Memory(pixels), progress)
                }
                None => self.0.run(&engine.inner, &sources, Target::Memory(pixels), progress),
            }?;
            Ok(())
        })
    }
}
