//! Running a projection on frame after frame.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use acutance_raster::{SampleType, Source};

use super::Projection;
use crate::cpu::Caster;
use crate::gpu::{CastLane, Fault, Gpu, LoadedProjection, OnGpu, ResidentLane};
use crate::{Engine, Result, Work};

/// A projection, ready on an engine's devices. Threads that share one overlap their frames' transfers and arithmetic.
pub struct Projector<'a> {
    engine: &'a Engine,
    projection: Projection,
    gains: Option<Vec<f32>>,
    /// The tables on each GPU, and what took it out of use.
    gpus: OnceLock<Vec<Placed<'a>>>,
    /// What threads work in, while none does.
    idle: Mutex<Vec<Station>>,
    stations: AtomicUsize,
    frames: AtomicUsize,
}

struct Placed<'a> {
    gpu: &'a Gpu,
    tables: OnceLock<Result<LoadedProjection<'a>, Fault>>,
    fault: OnceLock<Fault>,
    frames: AtomicUsize,
}

impl<'a> Placed<'a> {
    fn tables(
        &self,
        Projector { projection, gains, .. }: &Projector,
    ) -> Result<&LoadedProjection<'a>, Fault> {
        self.tables
            .get_or_init(|| LoadedProjection::new(self.gpu, projection, gains.as_deref()))
            .as_ref()
            .map_err(Fault::clone)
    }
}

struct Station {
    index: usize,
    caster: Caster,
    lane: Option<CastLane>,
    resident: Option<ResidentLane>,
    peaks: Vec<f32>,
}

impl<'a> Projector<'a> {
    /// Fails if a GPU that was asked for by name cannot be started.
    pub fn new(engine: &'a Engine, projection: Projection) -> Result<Self> {
        engine.start_if_pinned()?;
        let (stations, frames) = Default::default();
        Ok(Self {
            engine,
            projection,
            gains: None,
            gpus: OnceLock::new(),
            idle: Mutex::default(),
            stations,
            frames,
        })
    }

    /// The memory that its tables take on the host.
    pub fn table_bytes(&self) -> usize {
        self.projection.table_bytes()
    }

    /// Makes `bands` of `frame`. They are NaN at the points that `flawed` names, given each point's brightest pixel.
    /// A thread's buffers are kept from frame to frame.
    ///
    /// # Panics
    /// If either is not of the projection's size.
    pub fn project(
        &self,
        frame: &[u8],
        sample: SampleType,
        bands: &mut [f32],
        flawed: impl FnOnce(&[f32]) -> Vec<usize>,
    ) -> Result<()> {
        let Self { engine, projection, .. } = self;
        assert_eq!(frame.len(), projection.sampling.frame.iter().product::<usize>() * sample.bytes());
        assert_eq!(bands.len(), projection.order.len() * projection.points());
        let mut station = self.station();
        let mut is_done = false;
        if let Some(on) = self.gpu_for(station.index, self.frames.fetch_add(1, Relaxed)) {
            match on
                .tables(self)
                .and_then(|tables| tables.cast(&mut station.lane, frame, sample, [bands, &mut station.peaks]))
            {
                Ok(()) => {
                    on.frames.fetch_add(1, Relaxed);
                    is_done = true;
                }
                Err(fault) => engine.survive(on.fault.get_or_init(|| fault))?,
            }
        }
        if !is_done {
            let start = Instant::now();
            station.caster.cast(projection, frame, sample, bands, &mut station.peaks);
            if let Some(gains) = &self.gains {
                bands.iter_mut().zip(gains).for_each(|(value, gain)| *value *= gain);
            }
            // Each thread has a frame and its bands, and with a GPU as much again on their way.
            let threads = self.stations.load(Relaxed);
            let held = self.table_bytes() + 2 * threads * (frame.len() + size_of_val(bands));
            engine.count_arithmetic(start.elapsed() / threads as u32, held);
        }
        for point in flawed(&station.peaks) {
            bands[point..].iter_mut().step_by(projection.points()).for_each(|value| *value = f32::NAN);
        }
        self.idle.lock().unwrap().push(station);
        Ok(())
    }

    /// The same for band `index` of `frames`, which like `cube` is on the engine's first GPU.
    pub fn project_resident(
        &self,
        (frames, index): (&OnGpu, usize),
        cube: &OnGpu,
        flawed: impl FnOnce(&[f32]) -> Vec<usize>,
    ) -> Result<()> {
        let (Self { projection, engine, .. }, [frame, made]) = (self, [frames, cube].map(Source::shape));
        assert!([frame.width, frame.height] == projection.sampling.frame && index < frame.bands);
        assert_eq!((made.bands, made.window().area()), (projection.order.len(), projection.points()));
        let mut station = self.station();
        engine.gpu()?;
        let on = &self.placed().expect("they have been started")[0];
        self.frames.fetch_add(1, Relaxed);
        let cast = |tables: &LoadedProjection| {
            tables.cast_resident(&mut station.resident, (frames, index), cube, flawed)
        };
        on.tables(self).and_then(cast).map_err(|fault| on.gpu.unusable(&fault))?;
        on.frames.fetch_add(1, Relaxed);
        self.idle.lock().unwrap().push(station);
        Ok(())
    }

    /// Multiplies each value of every frame to come by its own of `gains`.
    pub fn set_gains(&mut self, gains: Vec<f32>) {
        self.gains = Some(gains);
        self.gpus.get_mut().into_iter().flatten().for_each(|on| drop(on.tables.take()));
    }

    fn station(&self) -> Station {
        self.idle.lock().unwrap().pop().unwrap_or_else(|| Station {
            index: self.stations.fetch_add(1, Relaxed),
            caster: Caster::new(&self.projection, self.engine.settings().instructions),
            lane: None,
            resident: None,
            peaks: vec![0.0; self.projection.points()],
        })
    }

    /// The engine's GPUs, once they have been started.
    fn placed(&self) -> Option<&[Placed<'a>]> {
        let started = self.engine.started_gpus()?;
        let on = |gpu| Placed {
            gpu,
            tables: OnceLock::new(),
            fault: OnceLock::new(),
            frames: AtomicUsize::new(0),
        };
        Some(self.gpus.get_or_init(|| started.map(on).collect()))
    }

    fn gpu_for(&self, station: usize, frame: usize) -> Option<&Placed<'a>> {
        let gpus = self.placed().filter(|_| self.engine.is_for_gpus(frame))?;
        // One that was asked for by name is tried again, since no other may do its work.
        gpus.get(station.checked_rem(gpus.len())?)
            .filter(|on| on.fault.get().is_none_or(|fault| self.engine.survive(fault).is_err()))
    }

    /// Which device has done how much.
    pub fn work(&self) -> Vec<Work> {
        let (all, threads) = (self.frames.load(Relaxed).max(1) as f64, self.stations.load(Relaxed));
        let on_gpus = self.gpus.get().into_iter().flatten().map(|on| Work {
            device: on.gpu.name(),
            share: on.frames.load(Relaxed) as f64 / all,
            threads,
            fault: on.fault.get().map(Fault::to_string),
        });
        let share = 1.0 - on_gpus.clone().map(|work| work.share).sum::<f64>();
        [Work { device: "cpu".into(), share, threads, fault: None }].into_iter().chain(on_gpus).collect()
    }
}
