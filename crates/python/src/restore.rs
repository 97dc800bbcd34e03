//! Surveying for a restoration.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use acutance::mtf::Mtf;
use acutance::restore::{Restoration, Restore, Treatment};
use acutance::{Blur, Encoding, Evidence, PlanFile, Psf};
use acutance_cli::RestoreFlags;
use anyhow::Result;
use pyo3::prelude::*;
use serde_json::json;

use crate::call::{detached, json};
use crate::engine::Engine;
use crate::flags::{Flags, parse};
use crate::raster::Raster;
use crate::task::{Task, typed};

/// The tasks that are kept of a filter that depends on no pixel. Making one takes longer than restoring a chip.
const KEPT: usize = 4;

#[pyclass(frozen, module = "acutance._core")]
pub struct Restorer {
    flags: RestoreFlags,
    blurs: Vec<Blur>,
    plan: Option<PlanFile>,
    kept: Mutex<VecDeque<(Encoding, Arc<acutance::Task>)>>,
}

impl Restorer {
    fn job(&self, image: &Raster) -> Result<Restore> {
        self.flags.job(image, self.blurs.clone(), self.plan.clone())
    }
}

#[pymethods]
impl Restorer {
    /// `psfs`, and the texts of `mtfs` and of a `plan`, stand for the files that the flags name.
    #[new]
    fn new(
        py: Python,
        flags: Flags,
        psfs: Vec<Py<Raster>>,
        mtfs: Vec<String>,
        plan: Option<&str>,
    ) -> PyResult<Self> {
        let psfs = psfs.iter().map(|psf| Psf::of(psf.get()).map(Blur::Psf));
        let mtfs = mtfs.iter().map(|text| Ok(Blur::Mtf(Mtf::parse(text, 1)?.remove(0).into())));
        detached(py, |_| {
            let (flags, blurs) = (parse(flags)?, psfs.chain(mtfs).collect::<acutance::Result<_>>()?);
            Ok(Self { flags, blurs, plan: plan.map(PlanFile::parse).transpose()?, kept: Mutex::default() })
        })
    }

    /// The task that restores `image` to `dtype`.
    fn task(&self, py: Python, engine: &Engine, image: &Raster, dtype: &str) -> PyResult<Task> {
        detached(py, |progress| {
            let mut job = self.job(image)?;
            job.encoding = typed(job.encoding, dtype)?;
            let scene = image.scene(engine, job.nodata, progress)?;
            let suits = |(encoding, task): &&(Encoding, Arc<acutance::Task>)| {
                *encoding == job.encoding && task.suits(&[scene])
            };
            if let Some((_, task)) = self.kept.lock().unwrap().iter().find(suits) {
                return Ok(Task(Arc::clone(task)));
            }
            let task = Arc::new(job.plan(&scene)?.task);
            if job.is_fixed() {
                let mut kept = self.kept.lock().unwrap();
                kept.push_front((job.encoding, Arc::clone(&task)));
                kept.truncate(KEPT);
            }
            Ok(Task(task))
        })
    }

    /// The text of the plan for `image`, and what its survey found.
    fn plan(&self, py: Python, engine: &Engine, image: &Raster) -> PyResult<(String, String)> {
        detached(py, |progress| {
            let job = self.job(image)?;
            let scene = image.scene(engine, job.nodata, progress)?;
            let Restoration { method, bands, .. } = job.plan(&scene)?;
            let found = json!({ "method": method, "fill": scene.fill(), "restored": bands });
            Ok((PlanFile::from(Treatment::new(method, &bands)).to_json(), json(&found)?))
        })
    }

    /// What `after` gained on `before`, which has this blur.
    fn assess(&self, py: Python, engine: &Engine, before: &Raster, after: &Raster) -> PyResult<String> {
        detached(py, |progress| {
            let job = self.job(before)?;
            let [before, after] = [before, after].map(|image| image.scene(engine, job.nodata, progress));
            json(&json!({ "restored": Evidence::of_bands(&before?, &after?, &job.blur)? }))
        })
    }
}
