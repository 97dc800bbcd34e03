//! Calibrating a snapshot camera, or a model of one.

use std::path::PathBuf;
use std::sync::Arc;

use acutance::spectra::{self, Calibrated, Exposures, Frame, Light, Reconstruct, Simulator, Spectrum};
use acutance_cli::Page;
use anyhow::Result;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use super::Table;
use crate::call::{detached, json};
use crate::engine::Engine;
use crate::files::stage;
use crate::flags::{Flags, parse};
use crate::raster::Raster;

#[pyclass(frozen, module = "acutance._core")]
pub struct Calibration {
    pub inner: Arc<spectra::Calibration>,
    /// How well it fits its frames, unless it was loaded.
    found: Option<Calibrated>,
}

#[pymethods]
impl Calibration {
    /// From the dark, flat, checkerboard and white frames, and those of the lines.
    #[staticmethod]
    fn measure(
        py: Python,
        engine: &Engine,
        grid: [usize; 2],
        frames: [Py<Raster>; 4],
        lines: Vec<(f64, Py<Raster>)>,
        lamp: Option<Table<(f64, f64)>>,
    ) -> PyResult<Self> {
        detached(py, |progress| {
            let mean = |frames: &Py<Raster>| Frame::mean_of(frames.get());
            let [dark, flat, checkerboard, white] = frames.each_ref().map(mean);
            let lines =
                lines.iter().map(|(line, frames)| Ok((*line, mean(frames)?))).collect::<Result<_>>()?;
            let lamp = lamp.map(|lamp| match lamp {
                Table::Numbers(rows) => Spectrum::new(rows),
                Table::File(path) => Spectrum::open(&path),
            });
            let (dark, flat, checkerboard, white, lamp) =
                (dark?, flat?, checkerboard?, white?, lamp.transpose()?);
            let found = Exposures { grid, dark, flat, checkerboard, white, lines, lamp }
                .calibrate(&engine.inner, progress)?;
            Ok(Self { inner: Arc::clone(&found.calibration), found: Some(found) })
        })
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        detached(py, |_| Ok(Self { inner: spectra::Calibration::open(&path)?.into(), found: None }))
    }

    #[staticmethod]
    fn from_bytes(py: Python, bytes: &[u8]) -> PyResult<Self> {
        detached(py, |_| Ok(Self { inner: spectra::Calibration::from_bytes(bytes)?.into(), found: None }))
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        detached(py, |_| Ok(self.inner.to_bytes()))
    }

    fn save(&self, py: Python, path: PathBuf, overwrite: bool) -> PyResult<()> {
        detached(py, |_| Ok(self.inner.save(stage(&path, overwrite)?)?))
    }

    fn json(&self, py: Python) -> PyResult<String> {
        let (inner, window) = (&self.inner, self.inner.window());
        let mut known = serde_json::json!({
            "grid": inner.grid(), "frame": inner.frame(), "origin": [window.col, window.row],
            "size": [window.width, window.height], "usable_range": inner.usable_range(),
            "response_removed": inner.is_corrected(),
        });
        if let serde_json::Value::Object(found) = serde_json::json!(self.found) {
            found.into_iter().for_each(|(key, value)| known[key] = value);
        }
        detached(py, |_| json(&known))
    }

    fn html(&self, py: Python) -> PyResult<String> {
        detached(py, |_| Page::calibration_cell(&self.inner, self.found.as_ref()))
    }

    fn wavelengths(&self, py: Python, flags: Flags) -> PyResult<Vec<f64>> {
        detached(py, |_| Ok(parse::<Reconstruct>(flags)?.wavelengths(&self.inner)?))
    }
}

/// A frame's name or its line's wavelength, and its `uint16` pixels.
type Simulated<'py> = (String, Option<f64>, Bound<'py, PyByteArray>);

/// The frames of a modelled camera, and its lamp's spectrum as a table.
#[pyfunction]
pub fn simulate(
    py: Python<'_>,
    grid: [usize; 2],
    size: [usize; 2],
    seed: u64,
) -> PyResult<(Vec<Simulated<'_>>, String)> {
    let (frames, lamp) = detached(py, |_| {
        let camera = Simulator::new(grid, size, seed)?;
        let frames: Vec<_> =
            camera.calibration_frames().chain([(Light::Chart, camera.expose(Light::Chart))]).collect();
        Ok((frames, camera.lamp().to_csv()))
    })?;
    let simulated = |(light, pixels): (Light, Vec<u16>)| {
        let line = if let Light::Line(line) = light { Some(line) } else { None };
        (format!("{light:?}").to_lowercase(), line, PyByteArray::new(py, bytemuck::cast_slice(&pixels)))
    };
    Ok((frames.into_iter().map(simulated).collect(), lamp))
}
