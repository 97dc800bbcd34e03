//! Timing a plan on each device.

use std::num::NonZero;
use std::time::Instant;

use acutance::compute::gpu::Resident;
use acutance::compute::{AnyPlan, Share, Target};
use acutance::raster::{Buffer, Source};
use acutance::{Device, Engine, Settings, Task, UNWATCHED};
use anyhow::{Result, ensure};

use super::table::{CudaTimings, Split, Timings};

struct Bench<'a> {
    plan: AnyPlan<'a>,
    sources: &'a [&'a dyn Source],
    result: Buffer,
    runs: usize,
}

/// Times what `make_plan` gives on each device that `settings` allow.
pub fn time(
    method: &'static str,
    make_plan: impl Fn() -> Result<Task>,
    sources: &[&dyn Source],
    settings: Settings,
    runs: usize,
) -> Result<Timings> {
    let plan = make_plan()?;
    let (plan, planning): (AnyPlan, _) =
        ((&plan).into(), median_seconds(runs, || make_plan().map(|task| _ = AnyPlan::from(&task)))?);
    let (shape, threads) = (plan.output(), settings.threads.get());
    let mut bench = Bench { plan, sources, result: Buffer::zeros(shape.bytes()), runs };

    let on_cpu = Settings { device: Device::Cpu, gpu_share: None, ..settings };
    let copy = bench.copy(threads)?;
    // One run, since it is by far the slowest and the steadiest.
    let (one_thread, _) = bench.once(&Engine::new(Settings { threads: NonZero::<usize>::MIN, ..on_cpu }))?;
    let engine = Engine::new(on_cpu);
    let cpu = median_seconds(runs, || bench.once(&engine).map(drop))?;
    let mut engine = Engine::new(settings);
    let (cuda, wgpu) = match (engine.warm_up()?, settings.device) {
        (false, _) => (None, None),
        (true, Device::Wgpu(_)) => (None, Some(bench.on_wgpu(&engine)?)),
        (true, _) => (Some(bench.with_cuda(&mut engine, one_thread)?), None),
    };
    Ok(Timings {
        method,
        width: shape.width,
        height: shape.height,
        threads,
        planning,
        copy,
        one_thread,
        cpu,
        cuda,
        wgpu,
    })
}

pub fn median_seconds(runs: usize, mut job: impl FnMut() -> Result<()>) -> Result<f64> {
    job()?;
    let timed = |_| {
        let start = Instant::now();
        job().map(|()| start.elapsed().as_secs_f64())
    };
    Ok(median((0..runs).map(timed).collect::<Result<_>>()?, |seconds| *seconds))
}

fn median<T>(mut runs: Vec<T>, seconds: impl Fn(&T) -> f64) -> T {
    runs.sort_by(|a, b| seconds(a).total_cmp(&seconds(b)));
    runs.swap_remove(runs.len() / 2)
}

impl<'a> Bench<'a> {
    fn inputs(&self) -> Vec<&'a [u8]> {
        self.sources.iter().filter_map(|source| source.in_memory()).collect()
    }

    /// Copies the first input to each band of the result.
    fn copy(&mut self, threads: usize) -> Result<f64> {
        let pixels = self.inputs()[0];
        let part = pixels.len().div_ceil(threads);
        median_seconds(self.runs, || {
            self.result.chunks_mut(pixels.len()).for_each(|band| {
                std::thread::scope(|scope| {
                    for (to, from) in band.chunks_mut(part).zip(pixels.chunks(part)) {
                        scope.spawn(|| to.copy_from_slice(from));
                    }
                })
            });
            Ok(())
        })
    }

    /// The seconds that `engine` takes, and the share that its GPUs took.
    fn once(&mut self, engine: &Engine) -> Result<(f64, f64)> {
        let start = Instant::now();
        let work = engine.run(self.plan, self.sources, Target::Memory(&mut self.result), UNWATCHED)?;
        ensure!(work.iter().all(|work| work.fault.is_none()), "a GPU failed: {work:?}");
        Ok((start.elapsed().as_secs_f64(), 1.0 - work[0].share))
    }

    /// Times an adapter, which shares no job, and checks its pixels against the CPU's in `self.result`.
    fn on_wgpu(&mut self, engine: &Engine) -> Result<f64> {
        let expected = bytemuck::cast_slice::<_, u16>(&self.result).to_vec();
        self.result.fill(0);
        let seconds = median_seconds(self.runs, || self.once(engine).map(drop))?;
        let found: &[u16] = bytemuck::cast_slice(&self.result);
        ensure!(
            found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 1),
            "the GPU's pixels differ from the CPU's by more than a count"
        );
        Ok(seconds)
    }

    /// The same for CUDA, alone and beside the CPU.
    fn with_cuda(&mut self, engine: &mut Engine, one_thread: f64) -> Result<CudaTimings> {
        let (settings, expected) = (*engine.settings(), self.result.to_vec());
        let tenths = || (0..10).map(|tenths| f64::from(tenths) / 10.0).collect();
        let pinned: Vec<_> = settings.gpu_share.map_or_else(tenths, |share| vec![share.get()]);
        let pinned = pinned.into_iter().filter(|share| *share < 1.0).chain([1.0]).map(Share::new);
        // A GPU that is named takes all the work that is not pinned to the CPU.
        let has_queue = settings.device == Device::Auto;
        let choices: Vec<_> = pinned.chain(has_queue.then_some(None)).collect();

        // The choices take turns, so that a busy spell slows them all alike.
        let mut timed = vec![Vec::new(); choices.len()];
        for round in 0..=self.runs {
            for (share, timed) in choices.iter().zip(&mut timed) {
                engine.set_gpu_share(*share);
                if round == 0 {
                    self.result.fill(0);
                    self.once(engine)?;
                    ensure!(*self.result == expected, "the GPU's pixels differ from the CPU's");
                } else {
                    timed.push(self.once(engine)?);
                }
            }
        }
        let mut medians: Vec<_> = timed.into_iter().map(|runs| median(runs, |run| run.0)).collect();
        let auto = medians.pop_if(|_| has_queue);
        let (cuda, cores) = (medians[medians.len() - 1].0, settings.threads.get() as f64);
        let split = |(seconds, share): (f64, f64)| Split {
            share,
            seconds,
            predicted: (share * cuda).max((1.0 - share) * one_thread / cores),
        };
        let (shares, speed) = (medians.into_iter().map(split).collect(), one_thread / cuda);

        let mut on_gpu = Resident::new(engine.gpu()?, self.plan, &self.inputs())?;
        let resident = median_seconds(self.runs, || Ok(on_gpu.run()?))?;
        self.result.fill(0);
        on_gpu.read(&mut self.result)?;
        ensure!(*self.result == expected, "the GPU's resident pixels differ from the CPU's");
        Ok(CudaTimings {
            cuda,
            resident,
            formula_share: speed / (speed + cores),
            shares,
            auto: auto.map(split),
        })
    }
}
