//! CPU, CUDA and the two together give identical pixels, and wgpu the same but for rounding. Without such a
//! device, its test says that it was skipped.

mod common;

use std::io::Write;

use acutance_compute::gpu::{self, Gpu, Resident};
use acutance_compute::{Device, Engine, Settings, Share, Step};
use acutance_raster::{Sample, SampleType, with_sample};
use common::{Case, bytes, cpu, iterative_steps, sharpening, sparse};

const FILL: f32 = 50.0;

struct Devices {
    /// For rasters that stay on it.
    gpu: Option<Gpu>,
    engines: Vec<Engine>,
    /// By how much floats may differ. Unless that is 0, integers may by a count.
    rounding: f32,
}

impl Devices {
    fn compare<T: Sample>(&self, name: &str, case: &Case<T>) {
        let expected = case.run();
        let slack = if T::TYPE.is_float() { self.rounding } else { self.rounding.ceil() };
        let check = |device: String, found: &[T]| {
            let agree = |a: T, b: T| {
                bytes(&[a]) == bytes(&[b]) || (slack > 0.0 && (a.to_f32() - b.to_f32()).abs() <= slack)
            };
            // A value that would be the fill value goes a count to one side of it or to the other.
            let straddle = |a: T, b: T| {
                slack > 0.0
                    && case.nodata == Some(FILL.into())
                    && [a, b].iter().all(|value| (value.to_f32() - FILL).abs() == 1.0)
            };
            let pairs = found.iter().zip(&expected).enumerate();
            let wrong: Vec<_> = pairs.filter(|(_, (a, b))| !agree(**a, **b) && !straddle(**a, **b)).collect();
            let first =
                wrong.first().map(|(at, (a, b))| (at % case.width, at / case.width, a.to_f32(), b.to_f32()));
            assert!(
                wrong.is_empty(),
                "{name}, {}, {device}: {} pixels differ, first {first:?}",
                T::TYPE,
                wrong.len()
            );
        };
        for engine in &self.engines {
            check(format!("{:?}", engine.settings()), &case.run_on(engine));
        }
        if let Some(gpu) = &self.gpu {
            let (plan, mut found) = (case.plan(), case.samples.clone());
            let mut resident = Resident::new(gpu, &plan, &[bytes(&case.samples)]).unwrap();
            resident.run().unwrap();
            resident.read(bytemuck::cast_slice_mut(&mut found)).unwrap();
            check("resident".into(), &found);
        }
    }

    fn compare_all(&self, [width, height]: [usize; 2]) {
        for radius in [[8, 8], [20, 20], [24, 90], [96, 5], [200, 16], [3, 250], [600, 400]] {
            let case = Case::<f32>::noise(width, height, Step::Filter(sparse(radius)));
            self.compare(&format!("radius {radius:?}"), &case);
            self.compare(&format!("radius {radius:?} with fill"), &case.with_fill(f32::NAN, None));
        }
        for (width, height) in
            [(1, 1), (1, 700), (700, 1), (3, 5), (208, 208), (209, 209), (417, 30), (5 * width, height)]
        {
            let case = Case::<u16>::noise(width, height, Step::Filter(sharpening()));
            self.compare(&format!("{width} × {height}"), &case);
            self.compare(&format!("{width} × {height} with fill"), &case.with_fill(0, Some(0.0)));
        }
        for (index, step) in iterative_steps().into_iter().enumerate() {
            let case = Case::<f32>::noise(width, height, step.clone());
            self.compare(&format!("iterative step {index}"), &case);
            self.compare(&format!("iterative step {index} with fill"), &case.with_fill(f32::NAN, None));
            self.compare(&format!("iterative step {index}, small"), &Case::<u16>::noise(50, 30, step));
        }
        for sample in SampleType::ALL {
            with_sample!(sample, T => {
                let case = Case::<T>::noise(width, 301, Step::Filter(sharpening())).with_fill(T::from_f32(FILL), Some(FILL.into()));
                let steps = vec![Step::Filter(sharpening()), Step::Copy, Step::Filter(sparse([9, 9]))];
                self.compare("three bands", &Case { samples: case.samples.repeat(3), steps, ..case });
            });
        }
    }
}

/// Straight to the stream, since the test harness hides what `eprintln!` writes.
fn skip(what: &str) {
    writeln!(std::io::stderr(), "SKIPPED, comparing the CPU and {what}").ok();
}

#[test]
fn cpu_cuda_and_both_give_identical_pixels() {
    let Ok(gpu) = Gpu::cuda(0) else { return skip("CUDA") };
    let engines = [(Device::Cuda(0), None), (Device::Auto, Share::new(0.5)), (Device::Auto, None)]
        .map(|(device, gpu_share)| Engine::new(Settings { device, gpu_share, ..cpu(3) }));
    assert!(engines.iter().all(|engine| engine.warm_up().unwrap()));
    Devices { gpu: Some(gpu), engines: engines.into(), rounding: 0.0 }.compare_all([2301, 1103]);
}

#[test]
fn wgpu_differs_from_the_cpu_only_by_rounding() {
    // CI installs a software driver.
    if gpu::adapters().is_empty() && std::env::var_os("CI").is_none() {
        return skip("wgpu");
    }
    let engine = Engine::new(Settings { device: Device::Wgpu(0), ..cpu(3) });
    Devices { gpu: None, engines: vec![engine], rounding: 0.01 }.compare_all([901, 503]);
}
