//! What the threads of one job share.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use acutance_raster::Source;

use super::budget::Budget;
use super::pool::Pool;
use super::queue::{Target, Task, tasks};
use super::worker::Worker;
use super::{Engine, Progress, Work};
use crate::gpu::Fault;
use crate::recipe::Recipe;
use crate::{Error, Result};

/// The arithmetic, done or foreseen, that pays for a GPU. Starting and stopping one takes about a
/// third of a second, and reading and writing get no faster.
pub(super) const WORTH_A_GPU: Duration = Duration::from_millis(450);
/// A piece that takes this long is slow for more than first touches of memory.
const LONG_PIECE: Duration = Duration::from_millis(22);
/// What a sample is taken to cost a thread until the CPU has made a piece.
const FASTEST_NANOS: f64 = 2.0;

pub(super) struct Job<'a> {
    pub(super) engine: &'a Engine,
    pub(super) plan: &'a dyn Recipe,
    pub(super) sources: &'a [&'a dyn Source],
    pub(super) budget: Budget,
    progress: Progress<'a>,
    queue: Mutex<Box<dyn Iterator<Item = Task<'a>> + Send + 'a>>,
    /// The first failure, which stops every thread.
    failure: Mutex<Option<Error>>,
    pools: OnceLock<Vec<Pool<'a>>>,
    done: AtomicUsize,
    on_cpu: AtomicUsize,
    cpu_nanos: AtomicU64,
}

impl<'a> Job<'a> {
    pub(super) fn new<'t: 'a>(
        engine: &'a Engine,
        plan: &'a dyn Recipe,
        sources: &'a [&'a dyn Source],
        target: Target<'t>,
        budget: Budget,
        progress: Progress<'a>,
    ) -> Self {
        Self {
            engine,
            plan,
            sources,
            budget,
            progress,
            queue: Mutex::new(Box::new(tasks(plan, budget, target))),
            failure: Mutex::default(),
            pools: OnceLock::new(),
            done: AtomicUsize::new(0),
            on_cpu: AtomicUsize::new(0),
            cpu_nanos: AtomicU64::new(0),
        }
    }

    pub(super) fn run(&self) -> Result<Vec<Work>> {
        let work = |index| {
            if let Err(error) = Worker::new(self, index).run() {
                self.failure.lock().unwrap().get_or_insert(error);
            }
        };
        thread::scope(|scope| {
            // A thread that the system refuses only makes the job slower.
            for index in 1..self.budget.threads {
                thread::Builder::new().spawn_scoped(scope, move || work(index)).ok();
            }
            work(0);
        });
        self.engine.computed.fetch_add(self.cpu_nanos.load(Relaxed) / self.budget.threads as u64, Relaxed);
        self.failure.lock().unwrap().take().map_or_else(|| Ok(self.report()), Err)
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failure.lock().unwrap().is_some()
    }

    /// The next task, unless there is none or the job has failed.
    pub(super) fn take(&self) -> Option<Task<'a>> {
        if self.has_failed() { None } else { self.queue.lock().unwrap().next() }
    }

    /// The GPU that thread `index` feeds, once there is one.
    pub(super) fn pool_of(&self, index: usize) -> Option<&Pool<'a>> {
        let gpus = self.engine.fleet.started().filter(|_| self.budget.lanes > 0)?.as_ref().ok()?;
        let gpus = &gpus[..gpus.len().min(self.budget.threads)];
        let lanes = self.budget.lanes.div_ceil(gpus.len());
        self.pools
            .get_or_init(|| gpus.iter().map(|gpu| Pool::new(gpu.as_ref(), lanes)).collect())
            .get(index % gpus.len())
    }

    /// Whether a GPU would finish the whole job before a thread could make `samples` of it.
    pub(super) fn is_sooner_on(&self, pool: &Pool, samples: usize) -> bool {
        let left = self.plan.output().block().samples() - self.done.load(Relaxed);
        let on_gpu = pool.since.elapsed().as_nanos() as f64 * left as f64 / pool.done.load(Relaxed) as f64;
        let nanos_each =
            (self.cpu_nanos.load(Relaxed) as f64 / self.on_cpu.load(Relaxed) as f64).max(FASTEST_NANOS);
        on_gpu < nanos_each * samples as f64
    }

    /// Takes a GPU out of the job, or fails the job if that GPU was asked for by name.
    pub(super) fn retire(&self, pool: &Pool, fault: Fault) -> Result<()> {
        self.engine.survive(pool.fault.get_or_init(|| fault))
    }

    /// Counts `samples` that a GPU made.
    pub(super) fn made_on_gpu(&self, pool: &Pool, samples: usize) -> Result<()> {
        pool.done.fetch_add(samples, Relaxed);
        self.advance(samples)
    }

    /// Counts `samples` that the CPU made, and calls the GPUs in if that took long enough.
    pub(super) fn made_on_cpu(&self, samples: usize, arithmetic: Duration) -> Result<()> {
        let nanos = arithmetic.as_nanos() as u64;
        let nanos = nanos + self.cpu_nanos.fetch_add(nanos, Relaxed);
        let done = samples + self.on_cpu.fetch_add(samples, Relaxed);
        // The first pieces are slow, while memory is touched for the first time.
        let is_warm = done >= 2 * self.budget.threads * samples || arithmetic > LONG_PIECE;
        if is_warm && self.budget.lanes > 0 {
            self.engine.call_gpus_if_worth(nanos as f64 / self.part(done) / self.budget.threads as f64);
        }
        self.advance(samples)
    }

    fn advance(&self, samples: usize) -> Result<()> {
        let done = samples + self.done.fetch_add(samples, Relaxed);
        if (self.progress)(self.part(done)).is_break() { Err(Error::Interrupted) } else { Ok(()) }
    }

    fn part(&self, samples: usize) -> f64 {
        samples as f64 / self.plan.output().block().samples() as f64
    }

    fn report(&self) -> Vec<Work> {
        let (threads, gpus) = (self.budget.threads, self.pools.get().map_or(&[][..], Vec::as_slice));
        let mut report = vec![Work {
            device: "cpu".into(),
            share: self.part(self.on_cpu.load(Relaxed)),
            threads,
            fault: None,
        }];
        report.extend(gpus.iter().enumerate().map(|(index, pool)| Work {
            device: pool.gpu.name(),
            share: self.part(pool.done.load(Relaxed)),
            threads: (index..threads).step_by(gpus.len()).len(),
            fault: pool.fault.get().map(Fault::to_string),
        }));
        if let (Some(Err(fault)), Some(_)) = (self.engine.fleet.started(), self.engine.pinned_share()) {
            report.push(Work {
                device: "cuda".into(),
                share: 0.0,
                threads: 0,
                fault: Some(fault.to_string()),
            });
        }
        report
    }
}
