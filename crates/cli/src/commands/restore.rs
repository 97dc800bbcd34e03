use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use acutance::raster::Dataset;
use acutance::restore::{Summary, Treatment};
use acutance::{Batch, Engine, PlanFile, Progress, Settings};
use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;

use crate::console::Console;
use crate::flags::{BatchFlags, RasterFlags, RestoreFlags, misuse};
use crate::report::Page;
use crate::summary;
use crate::summary::restore::{choices, evidence_lines};

/// Undo the blur of an image, keeping its georeferencing
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The images to restore: GeoTIFF, ENVI, NPY, PNG, or with GDAL installed, anything that it reads
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The file to write, or a folder for several
    output: PathBuf,
    #[command(flatten)]
    job: RestoreFlags,
    #[command(flatten)]
    raster: RasterFlags,
    #[command(flatten)]
    batch: BatchFlags,
    #[command(flatten)]
    engine: Settings,
}

const EXAMPLES: &str = "\
With no blur given and no target marked, the blur is measured from edges found in the scene.

Examples:
  acutance restore scene.tif sharp.tif --report sharp.html
  acutance restore scene.tif sharp.tif --nyquist 0.15 --balance 0.02
  acutance restore scene.tif sharp.tif --mtf scene-mtf.json --method tv --bit-depth 11
  acutance restore scene.tif sharp.tif --sensor worldview-2 --co COMPRESS=ZSTD --co TILED=YES
  acutance restore delivery/*.jp2 restored/ --plan delivery.json --of COG --skip-existing";

/// The most bands that the summary spells out.
const BANDS_SHOWN: usize = 8;

#[derive(Serialize)]
struct Outcome {
    input: String,
    output: String,
    seconds: f64,
    #[serde(flatten)]
    summary: Summary,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let (start, engine) = (Instant::now(), console.engine(self.engine)?);
        let mut batch = Batch::new(self.raster.output(&self.output), Some(self.inputs.len()))?;
        batch.skip_existing = self.batch.skip_existing;
        ensure!(
            self.inputs.len() == 1 || !self.raster.are_for_one(),
            misuse("--report and --save-plan are for one scene")
        );
        let inputs: Vec<_> = self.inputs.iter().map(PathBuf::as_path).collect();
        batch.check(inputs.iter().copied(), &self.job.files().chain(inputs.clone()).collect::<Vec<_>>())?;
        let (skipped, wanted): (Vec<_>, Vec<_>) =
            inputs.into_iter().partition(|input| batch.skips(&batch.output(input)));
        let restore = |engine: &Engine, input: &Path, progress: Progress| {
            self.restore(engine, input, &batch.output(input).path, progress)
        };
        if let (false, [input]) = (batch.is_folder(), &*wanted) {
            let outcome = console.watch("restoring", |progress| restore(&engine, input, progress))?;
            return console.finish(&outcome, &describe(&outcome)?);
        }

        let outcomes = console.watch("restoring", |progress| {
            batch.run(&engine, &wanted, progress, |engine, input, progress| {
                // Each is told as it happens, since a batch may take all night.
                restore(engine, input, progress).inspect_err(|error| {
                    let is_retried =
                        Batch::lacks_memory(error) && engine.settings().memory < self.engine.memory;
                    if !is_retried && progress(1.0).is_continue() {
                        console.tell_failure(error);
                    }
                })
            })
        })?;
        let (scenes, seconds): (Vec<_>, _) =
            (outcomes.iter().flatten().collect(), start.elapsed().as_secs_f64());
        let failures = wanted
            .iter()
            .zip(&outcomes)
            .filter_map(|(input, outcome)| Some((input.display(), outcome.as_ref().err()?)));
        let failed: Vec<_> = failures
            .map(|(input, error)| json!({ "input": input.to_string(), "error": format!("{error:#}") }))
            .collect();
        let lines =
            scenes.iter().map(|scene| summary::heading(&scene.output, scene.summary.shape, scene.seconds));
        let total = format!(
            "{} restored in {seconds:.2} s, {} already there, {} failed",
            scenes.len(),
            skipped.len(),
            failed.len()
        );
        let result =
            json!({ "seconds": seconds, "scenes": scenes, "skipped": skipped.len(), "failed": failed });
        console.finish(&result, &lines.chain([total]).collect::<Vec<_>>().join("\n"))?;
        let names: Vec<_> = failed.iter().filter_map(|scene| scene["input"].as_str()).collect();
        ensure!(
            failed.is_empty(),
            "{} of {} scenes failed: {}",
            failed.len(),
            wanted.len(),
            names.join(", ")
        );
        Ok(())
    }

    fn restore(&self, engine: &Engine, input: &Path, output: &Path, progress: Progress) -> Result<Outcome> {
        let (start, source) = (Instant::now(), Dataset::open(input)?);
        let restore = self.job.job(&source, Vec::new(), None)?;
        let outputs =
            self.raster.stage(output, &self.job.files().chain(source.files()).collect::<Vec<_>>())?;
        let summary = restore.file(engine, &source, &outputs.raster, progress)?;
        if let Some(plan) = outputs.plan {
            plan.finish(
                PlanFile::from(Treatment::new(summary.method, &summary.restored)).to_json().as_bytes(),
            )?;
        }
        if let Some(report) = outputs.report {
            report.finish(Page::of_restoration(engine, &source, output, &summary)?.as_bytes())?;
        }
        let [input, output] = [input, output].map(|path| path.display().to_string());
        Ok(Outcome { input, output, seconds: start.elapsed().as_secs_f64(), summary })
    }
}

fn describe(Outcome { output, summary, seconds, .. }: &Outcome) -> Result<String> {
    let Summary { shape, fill, method, work, restored, .. } = summary;
    let mut text = summary::heading(output, *shape, *seconds) + "\n";
    for band in restored.iter().take(BANDS_SHOWN) {
        writeln!(
            text,
            "band {}: {}\n{}",
            band.band,
            choices(*method, band),
            evidence_lines(&band.design.evidence).join("\n")
        )?;
    }
    if restored.len() > BANDS_SHOWN {
        writeln!(text, "--json has the other {} bands", restored.len() - BANDS_SHOWN)?;
    }
    let fill = summary::fill(*fill).map(|fill| format!("fill: {fill}"));
    Ok(text + &fill.into_iter().chain(summary::work(work)).collect::<Vec<_>>().join("\n"))
}
