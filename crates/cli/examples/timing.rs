//! Times one job through the Rust library, from memory to memory, for `benchmarks/wide.py`. Surveys and plans are
//! included. It prints the median of some runs in seconds, after one to warm up.

use std::path::{Path, PathBuf};
use std::time::Instant;

use acutance::assess::Scores;
use acutance::compute::{InstructionSet, Levels, Plan, Step, Target};
use acutance::mtf::{self, Search, Targets};
use acutance::pansharpen::{Grids, Pair};
use acutance::raster::{
    Array, Buffer, Canvas, CreationOption, Dataset, Existing, Format, SampleType, Shape, Source, Staged,
    Writer,
};
use acutance::spectra::{Calibration, Exposures, Frame, Paths, Reconstruct, Transform};
use acutance::{Engine, Nodata, Scene, Settings, UNWATCHED};
use acutance_cli::{FusionFlags, RestoreFlags};
use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

#[derive(Parser)]
struct Args {
    #[arg(long)]
    runs: usize,
    /// Such as AVX2, in place of the best.
    #[arg(long)]
    instructions: Option<String>,
    #[arg(long)]
    input: Vec<PathBuf>,
    #[command(flatten)]
    engine: Settings,
    #[command(subcommand)]
    job: Job,
}

#[derive(Subcommand)]
enum Job {
    Restore(Box<RestoreFlags>),
    Pansharpen(Box<FusionFlags>),
    /// From a file to a file, with no arithmetic.
    Copy {
        output: PathBuf,
        #[arg(long, default_value = "GTiff")]
        of: Format,
        #[arg(long)]
        co: Vec<CreationOption>,
    },
    Mtf(Targets),
    Assess {
        #[arg(long)]
        ratio: f64,
    },
    /// The inputs are the dark, the flat, the checkerboard, the white, and one for each line.
    Calibrate {
        #[arg(long, value_delimiter = 'x')]
        grid: Vec<usize>,
        #[arg(long)]
        line: Vec<f64>,
    },
    Reconstruct {
        #[arg(long)]
        calibration: PathBuf,
        #[command(flatten)]
        job: Reconstruct,
    },
    Transform {
        #[arg(long)]
        opd_step: f64,
    },
}

fn load(path: &Path) -> Result<(Shape, Buffer)> {
    let file = Dataset::open_frames(path)?;
    let mut pixels = Buffer::zeros(file.shape().bytes());
    file.allow(usize::MAX, 1024);
    file.read(&file.shape().block(), &mut pixels)?;
    Ok((file.shape(), pixels))
}

fn median<T>(runs: usize, job: impl FnMut() -> Result<T>) -> Result<f64> {
    median_with(runs, job, || Ok(()))
}

/// `tidy` follows each run, and is not timed.
fn median_with<T>(
    runs: usize,
    mut job: impl FnMut() -> Result<T>,
    tidy: impl Fn() -> Result<()>,
) -> Result<f64> {
    let once = |_| {
        let start = Instant::now();
        let seconds = job().map(|_| start.elapsed().as_secs_f64());
        tidy().and(seconds)
    };
    let mut times = (0..=runs).map(once).collect::<Result<Vec<_>>>()?.split_off(1);
    times.sort_by(f64::total_cmp);
    Ok(times[runs / 2])
}

fn main() -> Result<()> {
    let Args { runs, instructions, input, mut engine, job } = Args::parse();
    if let Some(name) = instructions {
        let named = InstructionSet::all().into_iter().find(|set| set.to_string() == name);
        engine.instructions = named.context("this processor lacks those instructions")?;
    }
    let (engine, loaded) =
        (&Engine::new(engine), input.iter().map(|path| load(path)).collect::<Result<Vec<_>>>()?);
    engine.warm_up()?;
    let arrays: Vec<_> = loaded.iter().map(|(shape, pixels)| Array::of_bytes(*shape, pixels)).collect();
    let sources: Vec<_> = arrays.iter().map(|array| array as &dyn Source).collect();
    let scene = |index: usize, nodata| Scene::new(engine, sources[index], nodata, UNWATCHED);
    let mut output = None;
    let mut run = |task: acutance::Task| {
        let pixels = output.get_or_insert_with(|| Buffer::zeros(task.shape().bytes()));
        Ok(task.run(engine, &sources, Target::Memory(pixels), UNWATCHED)?)
    };

    let seconds = match job {
        Job::Restore(flags) => {
            let job = flags.job(sources[0], Vec::new(), None)?;
            median(runs, || run(job.plan(&scene(0, job.nodata)?)?.task))
        }
        Job::Pansharpen(flags) => {
            let (job, [pan, bands]) = (flags.job(None)?, [0, 1].map(|index| sources[index].shape().window()));
            let grids = Grids::corner_to_corner(pan, bands)?;
            median(runs, || {
                run(job.plan(&Pair::new(scene(0, job.nodata)?, scene(1, job.nodata)?, grids)?)?.0)
            })
        }
        Job::Copy { output, of, co } => {
            let copy = || {
                let file = Dataset::open(&input[0])?;
                let (shape, staged) = (file.shape(), Staged::new(&output, Existing::Refuse)?);
                let plan =
                    Plan::new(shape, Levels::new(shape.sample, None, None), vec![&Step::Copy; shape.bands]);
                let writer = Writer::new(staged, of, &co, file.header(shape.sample)?)?;
                engine.run(&plan, &[&file], Target::Sink(&writer), UNWATCHED)?;
                Ok(writer.commit()?)
            };
            median_with(runs, copy, || Ok(std::fs::remove_file(&output)?))
        }
        Job::Mtf(targets) => {
            median(runs, || Ok(mtf::measure(&scene(0, Nodata::Auto)?, 0, &targets, Search::Whole)?))
        }
        Job::Assess { ratio } => {
            median(runs, || Ok(Scores::of(&scene(0, Nodata::Auto)?, &scene(1, Nodata::Auto)?, ratio)?))
        }
        Job::Calibrate { grid, line } => median(runs, || {
            let mut frames =
                sources.iter().map(|source| Frame::mean_of(*source)).collect::<Result<Vec<_>, _>>()?;
            let lines = line.iter().copied().zip(frames.split_off(4)).collect();
            let [dark, flat, checkerboard, white] = frames.try_into().expect("they are four");
            let exposures =
                Exposures { grid: [grid[0], grid[1]], dark, flat, checkerboard, white, lines, lamp: None };
            Ok(exposures.calibrate(engine, UNWATCHED)?)
        }),
        Job::Reconstruct { calibration, job } => {
            let calibration = Calibration::open(&calibration)?;
            let reconstructor = job.prepare(engine, &calibration)?;
            let mut cubes = Buffer::zeros(reconstructor.shape().bytes() * sources[0].shape().bands);
            median(runs, || {
                Ok(reconstructor.stack(sources[0], bytemuck::cast_slice_mut(&mut cubes), UNWATCHED)?)
            })
        }
        Job::Transform { opd_step } => {
            let (job, input) = (Transform::new(Paths::Step(opd_step)), sources[0].shape());
            let shape =
                Shape { bands: job.wavenumbers(input.bands)?.len(), sample: SampleType::F32, ..input };
            let mut spectra = Buffer::zeros(shape.bytes());
            median(runs, || Ok(job.run(engine, sources[0], &Canvas::new(shape, &mut spectra), UNWATCHED)?))
        }
    }?;
    println!("{seconds}");
    Ok(())
}
