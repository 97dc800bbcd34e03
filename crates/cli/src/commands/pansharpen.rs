use std::path::PathBuf;
use std::time::Instant;

use acutance::pansharpen::{Summary, Trial};
use acutance::{PlanFile, Settings};
use anyhow::Result;
use serde::Serialize;

use crate::console::Console;
use crate::flags::{FusionFlags, ProductFlags, RasterFlags};
use crate::report::Page;
use crate::summary;

/// Give coarse colour bands the detail of a sharp panchromatic band
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = USAGE)]
pub struct Args {
    /// The pan, the bands as one stack or one file each, and the file to write. FILE,band=N picks a band.
    /// A Landsat _MTL.txt stands for the pan and the bands
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    product: ProductFlags,
    #[command(flatten)]
    job: FusionFlags,
    #[command(flatten)]
    raster: RasterFlags,
    #[command(flatten)]
    engine: Settings,
}

const USAGE: &str = "\
acutance pansharpen [OPTIONS] <PAN> <BANDS>... <OUTPUT>
       acutance pansharpen [OPTIONS] <MTL> <OUTPUT>";

const EXAMPLES: &str = "\
The output lies on the pan's grid wherever the bands touch it, and has their type, scale and names.

Examples:
  acutance pansharpen pan.tif ms.tif sharp.tif --report sharp.html
  acutance pansharpen LC08_L1TP_195025_MTL.txt sharp.tif --bands 2,3,4,5
  acutance pansharpen pan.tif ms.tif,band=3 ms.tif,band=2 ms.tif,band=1 rgb.tif --method ihs
  acutance pansharpen pan.tif ms.tif sharp.tif --method brovey --weights 0.1,0.3,0.3,0.3 --bit-depth 11";

#[derive(Serialize)]
struct Outcome {
    inputs: Vec<String>,
    output: String,
    seconds: f64,
    #[serde(flatten)]
    summary: Summary,
    /// By Wald's protocol, when there is a report.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    trials: Vec<Trial>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let (start, engine) = (Instant::now(), console.engine(self.engine)?);
        let (output, inputs) = self.files.split_last().expect("files are required");
        let job = self.job.job(None)?;
        let product = self.product.open(&engine, inputs, job.nodata)?;

        let (summary, trials) = console.watch("sharpening", |progress| -> Result<_> {
            let named = inputs.iter().chain(&self.job.plan).map(PathBuf::as_path);
            let outputs = self.raster.stage(output, &named.chain(product.paths()).collect::<Vec<_>>())?;
            let (summary, mut trials) = (job.file(&engine, &product, &outputs.raster, progress)?, Vec::new());
            if let Some(plan) = outputs.plan {
                plan.finish(PlanFile::from(summary.treatment.clone()).to_json().as_bytes())?;
            }
            if let Some(report) = outputs.report {
                let finishing = |_| progress(1.0);
                trials = job.trials(&engine, &product.pair(&engine, &finishing)?, summary.treatment.shift)?;
                report.finish(Page::of_fusion(&engine, &product, output, &summary, &trials)?.as_bytes())?;
            }
            Ok((summary, trials))
        })?;
        let (output, seconds) = (output.display().to_string(), start.elapsed().as_secs_f64());
        let lines = [summary::heading(&output, summary.shape, seconds)]
            .into_iter()
            .chain(summary::pansharpen::findings(&summary))
            .chain(summary::work(&summary.work));
        let text = lines.collect::<Vec<_>>().join("\n");
        let inputs = inputs.iter().map(|path| path.display().to_string()).collect();
        console.finish(&Outcome { inputs, output, seconds, summary, trials }, &text)
    }
}
