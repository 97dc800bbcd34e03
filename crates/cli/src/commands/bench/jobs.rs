//! The scenes and the jobs that are timed.

use acutance::pansharpen::{self, Align, Grids, Pair, Pansharpen};
use acutance::raster::{Array, Buffer, Source};
use acutance::restore::{Balance, Method, Restore};
use acutance::synthetic;
use acutance::{Blur, Engine, Nodata, Nyquist, Psf, Scene, UNWATCHED};
use anyhow::{Context, Result};

use super::Args;
use super::table::Timings;
use super::timing::time;

const PATTERN: usize = 640;
const RATIO: usize = 4;

/// Square bands of `pattern`, each repeated out to `width` × `height`.
fn repeated(pattern: &[u16], side: usize, [width, height]: [usize; 2]) -> Buffer {
    let mut pixels = Buffer::zeros(pattern.len() / (side * side) * width * height * size_of::<u16>());
    for (band, pattern) in
        bytemuck::cast_slice_mut(&mut pixels).chunks_mut(width * height).zip(pattern.chunks(side * side))
    {
        for (row, pattern) in band.chunks_mut(width).zip(pattern.chunks(side).cycle()) {
            row.chunks_mut(side).for_each(|run| run.copy_from_slice(&pattern[..run.len()]));
        }
    }
    pixels
}

fn array(pixels: &Buffer, [width, height]: [usize; 2]) -> Result<Array<'_>> {
    Array::new::<u16>(bytemuck::cast_slice(pixels), width, height).context("the scene is empty")
}

impl Args {
    pub(super) fn restoration(&self, engine: &Engine, size: [usize; 2]) -> Result<Timings> {
        // A landscape, since total variation's halo depends on what the scene is like.
        let pixels = repeated(&synthetic::landscape(PATTERN, 0.15, 4.0), PATTERN, size);
        let source = array(&pixels, size)?;
        let mut restore = Restore::new(match &self.psf {
            Some(path) => Blur::Psf(Psf::open(path)?),
            None => Blur::Gaussian(Nyquist::new(0.15, 0.15)?),
        });
        restore.method = self.method;
        match self.method {
            Method::RichardsonLucy => restore.iterations = Some(10),
            Method::Tv => {}
            _ => restore.balance = Some(Balance::new(0.02)?),
        }
        let plan = || Ok(restore.plan(&Scene::new(engine, &source, restore.nodata, UNWATCHED)?)?.task);
        time(self.method.name(), plan, &[&source], self.engine, self.runs.get())
    }

    pub(super) fn fusion(
        &self,
        engine: &Engine,
        method: pansharpen::Method,
        size: [usize; 2],
    ) -> Result<Timings> {
        let (pan, bands) = synthetic::pan_and_bands(PATTERN, RATIO, [0.0; 2]);
        let (side, coarse) = (PATTERN / RATIO, size.map(|side| (side / RATIO).max(1)));
        let (count, fine) =
            (if method == pansharpen::Method::Ihs { 3 } else { 4 }, coarse.map(|side| side * RATIO));
        let (pan, bands) =
            (repeated(&pan, PATTERN, fine), repeated(&bands[..count * side * side], side, coarse));
        let (pan, bands) = (array(&pan, fine)?, array(&bands, coarse)?);
        let mut job = Pansharpen::new(method);
        job.align = if method == pansharpen::Method::Adaptive { Align::Auto } else { Align::None };
        let plan = || {
            let scene = |source| Scene::new(engine, source, Nodata::Auto, UNWATCHED);
            let grids = Grids::corner_to_corner(pan.shape().window(), bands.shape().window())?;
            let pair = Pair::new(scene(&pan)?, scene(&bands)?, grids)?;
            Ok(job.plan(&pair)?.0)
        };
        time(method.name(), plan, &[&pan, &bands], self.engine, self.runs.get())
    }
}
