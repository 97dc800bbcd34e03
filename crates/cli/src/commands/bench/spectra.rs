//! `acutance bench --spectra`.

use std::time::Instant;

use acutance::spectra::{Calibration, Light, Reconstruct, Simulator};
use acutance::{Device, Engine, Settings};
use anyhow::{Result, ensure};
use serde_json::json;

use super::timing::median_seconds;
use crate::console::Console;

/// Frames that take turns, so that none is still in a cache, and the frames that each thread makes in a run.
const FRAMES: usize = 8;
const EACH: usize = 16;
/// The camera's rows and columns of sub-images, and its sensor.
const GRID: [usize; 2] = [13, 18];
const SENSOR: [usize; 2] = [3296, 2472];
/// How far wgpu's values may be from the CPU's, as a part of the greatest.
const WGPU_ROUNDING: f32 = 1e-4;

/// Times a simulated camera, from frames in memory to cubes in memory.
pub fn run(console: &Console, settings: Settings, runs: usize) -> Result<()> {
    let camera = Simulator::new(GRID, SENSOR, 1)?;
    let (exposures, frames) = (camera.exposures(), vec![camera.expose(Light::Chart); FRAMES]);
    let (on_cpu, start) =
        (Engine::new(Settings { device: Device::Cpu, gpu_share: None, ..settings }), Instant::now());
    let (calibration, calibrating) =
        (exposures.calibrate(&on_cpu, acutance::UNWATCHED)?.calibration, start.elapsed().as_secs_f64());

    let mut job = Reconstruct::default();
    job.wavelengths = Some("460:880:4".parse()?);
    let time = |engine: &Engine| time(engine, &job, &calibration, &frames, runs);

    let (cpu, expected) = time(&on_cpu)?;
    let (name, rounding) = match settings.device {
        Device::Wgpu(_) => ("wgpu", WGPU_ROUNDING * expected.iter().copied().fold(0.0, f32::max)),
        _ => ("cuda", 0.0),
    };
    let device = if settings.device == Device::Auto { Device::Cuda(0) } else { settings.device };
    let has_gpu = Engine::new(settings).warm_up()?;
    let on_gpu = has_gpu.then(|| time(&Engine::new(Settings { device, ..settings }))).transpose()?;
    let agree = |(a, b): (&f32, &f32)| a.to_bits() == b.to_bits() || (a - b).abs() < rounding;
    ensure!(
        on_gpu.as_ref().is_none_or(|(_, cube)| cube.iter().zip(&expected).all(agree)),
        "the GPU's cube differs from the CPU's"
    );

    let (gpu, [width, height], bands) =
        (on_gpu.map(|(seconds, _)| seconds), SENSOR, job.wavelengths(&calibration)?.len());
    let line = |name: &str, seconds: f64| {
        format!("{name:6} {:7.2} ms a frame {:7.0} frames a second\n", 1e3 * seconds, 1.0 / seconds)
    };
    let text = format!(
        "{width} × {height} uint16 to {bands} wavelengths, after {calibrating:.1} s of calibration\n\n{}{}",
        line("cpu", cpu),
        gpu.map_or_else(String::new, |gpu| line(name, gpu))
    );
    console.finish(
        &json!({ "threads": settings.threads, "calibration": calibrating, "cpu": cpu, (name): gpu }),
        &text,
    )
}

/// The seconds for each frame of a stream, and a cube.
fn time(
    engine: &Engine,
    job: &Reconstruct,
    calibration: &Calibration,
    frames: &[Vec<u16>],
    runs: usize,
) -> Result<(f64, Vec<f32>)> {
    let (reconstructor, threads) = (&job.prepare(engine, calibration)?, engine.settings().threads.get());
    let mut cubes = vec![vec![0.0; reconstructor.shape().block().samples()]; threads];
    let seconds = median_seconds(runs, || {
        std::thread::scope(|scope| {
            let stream = |(first, cube): (usize, &'_ mut Vec<f32>)| {
                frames
                    .iter()
                    .cycle()
                    .skip(first)
                    .take(EACH)
                    .try_for_each(|frame| reconstructor.frame(frame, cube).map(drop))
            };
            let threads: Vec<_> =
                cubes.iter_mut().enumerate().map(|own| scope.spawn(move || stream(own))).collect();
            Ok(threads.into_iter().try_for_each(|thread| thread.join().unwrap())?)
        })
    })?;
    Ok((seconds / (threads * EACH) as f64, cubes.swap_remove(0)))
}
