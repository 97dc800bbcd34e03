//! From a snapshot camera's frames to cubes.

use std::sync::Arc;

use acutance::spectra::{self, Frame, Reconstruct};
use pyo3::prelude::*;

use super::Calibration;
use crate::call::detached;
use crate::engine::Engine;
use crate::flags::{Flags, parse};
use crate::raster::Raster;

type Prepared<'a> = spectra::Reconstructor<'a>;

self_cell::self_cell!(
    struct Owning {
        owner: (Arc<acutance::Engine>, Arc<spectra::Calibration>),
        #[not_covariant]
        dependent: Prepared,
    }
);

#[pyclass(frozen, module = "acutance._core")]
pub struct Reconstructor(Owning);

#[pymethods]
impl Reconstructor {
    #[new]
    fn new(
        py: Python,
        engine: &Engine,
        calibration: &Calibration,
        flags: Flags,
        white: Option<&Raster>,
    ) -> PyResult<Self> {
        detached(py, |_| {
            let mut job: Reconstruct = parse(flags)?;
            job.white_reference = white.map(|white| Frame::mean_of(white)).transpose()?;
            let owner = (Arc::clone(&engine.inner), Arc::clone(&calibration.inner));
            Ok(Self(Owning::try_new(owner, |(engine, calibration)| job.prepare(engine, calibration))?))
        })
    }

    /// Fills `cubes`, whose bands are those of each frame's cube in turn.
    fn run(&self, py: Python, frames: &Raster, cubes: &Raster) -> PyResult<()> {
        detached(py, |progress| {
            self.0.with_dependent(|_, prepared| {
                let Some((frames, cubes)) = frames.on_device().zip(cubes.on_device()) else {
                    let make = |cubes: &mut [u8]| {
                        Ok(prepared.stack(frames, bytemuck::cast_slice_mut(cubes), progress)?)
                    };
                    return cubes.on_host()?.write(make).map(drop);
                };
                let shape = prepared.shape();
                (0..frames.shape.bands).try_for_each(|index| {
                    anyhow::ensure!(progress(0.0).is_continue(), acutance::compute::Error::Interrupted);
                    Ok(prepared.resident(
                        &frames.whole()?,
                        index,
                        &cubes.part(index * shape.bands, shape)?,
                    )?)
                })
            })
        })
    }
}
