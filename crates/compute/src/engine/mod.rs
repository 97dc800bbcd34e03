//! Running a plan: CPU threads and GPU lanes take pieces from one queue until it is empty.

mod accelerator;
mod budget;
mod fleet;
mod job;
mod pool;
mod portable;
mod queue;
mod settings;
pub(crate) mod streaming;
#[cfg(test)]
mod tests;
mod worker;

use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub(crate) use accelerator::{Accelerator, Lane, Session};
use acutance_raster::Source;
use budget::{Appetite, Demand};
use fleet::Fleet;
use job::{Job, WORTH_A_GPU};
pub use queue::Target;
pub(crate) use queue::{Piece, packed};
use serde::Serialize;
pub use settings::{Device, Settings, Share};

use crate::gpu::{Fault, Gpu};
use crate::recipe::Recipe;
use crate::{AnyPlan, Error, Result};

/// Samples for each thread, times the passes over them, that the CPU makes sooner than they could reach a GPU and return.
const BRIEF: usize = 1 << 19;

/// Told, from any thread, what part of a job is done. It stops the job by breaking.
pub type Progress<'a> = &'a (dyn Fn(f64) -> ControlFlow<()> + Sync);

/// What one device did of a job.
#[derive(Clone, Debug, Serialize)]
pub struct Work {
    /// `cpu`, `cuda:N` or `wgpu:N`.
    pub device: String,
    /// Its part of the pixels, from 0 to 1.
    pub share: f64,
    /// The threads that computed, or that fed it.
    pub threads: usize,
    /// Why a GPU left its work to the CPU.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
}

/// Runs plans. Keep one for many jobs: GPUs are started once, and their buffers are reused.
pub struct Engine {
    settings: Settings,
    fleet: Arc<Fleet>,
    /// The adapter that `auto` may give a whole job to, once that is known.
    portable: Arc<OnceLock<Option<Arc<Fleet>>>>,
    /// Nanoseconds of arithmetic that the CPU has done, divided among its threads.
    computed: Arc<AtomicU64>,
}

impl Default for Engine {
    fn default() -> Self {
        Self::new(Settings::default())
    }
}

impl Engine {
    /// An engine that has started nothing yet.
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            fleet: Fleet::new(settings.device).into(),
            portable: Arc::default(),
            computed: Arc::default(),
        }
    }

    /// An engine for one of several jobs that run at once, with the same GPUs, and one part in `threads` of the
    /// threads and in `memory` of the memory.
    pub fn shared_among(&self, threads: usize, memory: usize) -> Self {
        let threads = NonZero::new(self.settings.threads.get() / threads).unwrap_or(NonZero::<usize>::MIN);
        let settings = Settings { threads, memory: self.settings.memory / memory, ..self.settings };
        self.with(settings, &self.fleet)
    }

    fn with(&self, settings: Settings, fleet: &Arc<Fleet>) -> Self {
        Self {
            settings,
            fleet: Arc::clone(fleet),
            portable: Arc::clone(&self.portable),
            computed: Arc::clone(&self.computed),
        }
    }

    /// What the engine may use.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Changes the GPUs' share for the jobs to come.
    pub fn set_gpu_share(&mut self, share: Option<Share>) {
        self.settings.gpu_share = share;
    }

    /// Starts the GPUs now, so that even a short job can use them. Says whether there are any.
    pub fn warm_up(&self) -> Result<bool> {
        match self.fleet.start() {
            Err(fault) if self.insists() => Err(self.cannot_use(fault)),
            gpus => Ok(gpus.is_ok()),
        }
    }

    /// Waits for any GPU that is being started, as a process must before it exits. Dropping it does the same.
    pub fn settle(&self) {
        self.fleet.settle();
    }

    /// The first of its GPUs, started.
    pub fn gpu(&self) -> Result<&Gpu> {
        let gpus = self.fleet.start().as_ref().map_err(|fault| self.cannot_use(fault))?;
        Ok(gpus.iter().find_map(|gpu| gpu.gpu()).expect("a fleet that started has a GPU"))
    }

    /// Lets `source` cache what a survey reads, and says how many threads may read it at once.
    pub fn admit(&self, source: &dyn Source) -> Result<usize> {
        /// What a survey's thread holds besides the chunks that it decodes.
        const SURVEY_BYTES: usize = 4 << 20;
        /// The rows that its windows lie in at any time, and how many more for each thread.
        const SURVEY_ROWS: usize = 256;
        const THREAD_ROWS: usize = 64;
        let each = source.grain().bytes_per_thread.saturating_add(SURVEY_BYTES);
        let free = self.settings.memory.saturating_sub(budget::RESERVE);
        if free < each {
            return Err(Error::memory(each.saturating_add(budget::RESERVE)));
        }
        // The threads get half of the memory, and each of up to three sources a part of the rest.
        let threads = (free / 2 / each).clamp(1, self.settings.threads.get());
        source.allow((free - threads * each) / 3, SURVEY_ROWS + THREAD_ROWS * threads);
        Ok(threads)
    }

    /// Applies `plan` to `sources`, and says which device did how much.
    ///
    /// # Panics
    /// If the sources or the target are not of the plan's shapes.
    pub fn run<'p>(
        &self,
        plan: impl Into<AnyPlan<'p>>,
        sources: &[&dyn Source],
        target: Target,
        progress: Progress,
    ) -> Result<Vec<Work>> {
        let AnyPlan(plan) = plan.into();
        match self.portable_for(plan) {
            Some(portable) => self.run_unless(&portable, plan, sources, target, progress),
            None => self.run_here(plan, sources, target, progress),
        }
    }

    fn run_here(
        &self,
        plan: &dyn Recipe,
        sources: &[&dyn Source],
        target: Target,
        progress: Progress,
    ) -> Result<Vec<Work>> {
        assert!(sources.iter().map(|source| source.shape()).eq(plan.inputs()));
        let sink = match &target {
            Target::Sink(sink) => Some(*sink),
            Target::Memory(pixels) => {
                assert_eq!(pixels.len(), plan.output().bytes());
                None
            }
        };
        let work = plan.output().block().samples() * (1 + plan.passes());
        let appetite = match (self.settings.device, self.pinned_share()) {
            (Device::Auto, None) if work / self.settings.threads.get() < BRIEF => Appetite::None,
            (Device::Auto, None) => Appetite::Spare,
            _ if self.start_if_pinned()? => Appetite::Needed,
            _ => Appetite::None,
        };
        let gpus = self.fleet.started().into_iter().flatten().flatten();
        let demand = Demand {
            plan,
            sources: sources
                .iter()
                .map(|source| source.in_memory().is_none().then(|| source.grain()))
                .collect(),
            sink: sink.map(|sink| sink.grain()),
            gpu: appetite,
            memory: self.settings.memory,
            // wgpu's two mapped buffers come on top of the one that the threads fill.
            lane_copies: if matches!(self.settings.device, Device::Wgpu(_)) { 3 } else { 1 },
            largest_lane: gpus.map(|gpu| gpu.largest_buffer()).min().unwrap_or(usize::MAX),
        };
        let budget = demand.budget(self.settings.threads.get())?;
        let rows = demand.rows_in_use(&budget);
        let allow =
            |(source, rows): (&&dyn Source, usize)| source.allow(budget.spare / 2 / sources.len(), rows);
        let kept_by_sources: usize = sources.iter().zip(rows).map(allow).sum();
        sink.inspect(|sink| sink.allow(budget.spare - kept_by_sources));
        Job::new(self, plan, sources, target, budget, progress).run()
    }

    /// Starts the GPUs if they have a pinned part of the work, and says whether they can do it.
    pub(crate) fn start_if_pinned(&self) -> Result<bool> {
        let is_pinned =
            self.settings.device != Device::Cpu && self.pinned_share().is_some_and(|share| share.get() > 0.0);
        Ok(is_pinned && self.warm_up()?)
    }

    /// The GPUs, if they have been started.
    pub(crate) fn started_gpus(&self) -> Option<impl Iterator<Item = &Gpu>> {
        Some(self.fleet.started()?.as_ref().ok()?.iter().filter_map(|gpu| gpu.gpu()))
    }

    /// Whether item `index` of a stream may go to a GPU.
    pub(crate) fn is_for_gpus(&self, index: usize) -> bool {
        self.pinned_share().is_none_or(|share| share.includes(index))
    }

    /// Counts a stream's arithmetic on the CPU, and calls the GPUs in once there has been enough, if the bytes that
    /// the stream has `held` leave room for their driver.
    pub(crate) fn count_arithmetic(&self, time: Duration, held: usize) {
        self.computed.fetch_add(time.as_nanos() as u64, Relaxed);
        let has_room = held + budget::DRIVER_BYTES <= self.settings.memory;
        if has_room && self.settings.device == Device::Auto && self.pinned_share().is_none() {
            self.call_gpus_if_worth(0.0);
        }
    }

    /// Starts the GPUs, if the arithmetic so far and so many nanoseconds `foreseen` pay for that.
    fn call_gpus_if_worth(&self, foreseen: f64) {
        if foreseen + self.computed.load(Relaxed) as f64 > WORTH_A_GPU.as_nanos() as f64 {
            self.fleet.start_in_background();
        }
    }

    /// Fails if the GPU that has `fault` was asked for by name.
    pub(crate) fn survive(&self, fault: &Fault) -> Result<()> {
        if self.insists() { Err(self.cannot_use(fault)) } else { Ok(()) }
    }

    /// Whether a GPU's failure is the job's.
    fn insists(&self) -> bool {
        matches!(self.settings.device, Device::Cuda(_) | Device::Wgpu(_))
    }

    fn pinned_share(&self) -> Option<Share> {
        let may_share = !matches!(self.settings.device, Device::Wgpu(_));
        self.settings.gpu_share.filter(|_| may_share).or(self.insists().then_some(Share::ALL))
    }

    fn cannot_use(&self, fault: &Fault) -> Error {
        Error::Gpu { device: self.settings.device.to_string(), cause: fault.to_string() }
    }
}
