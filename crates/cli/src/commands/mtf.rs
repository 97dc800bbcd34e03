use std::fmt::Write as _;
use std::path::PathBuf;

use acutance::mtf::{self, Measurement, Search, Targets};
use acutance::raster::Dataset;
use acutance::{Scene, Settings};
use anyhow::Result;

use crate::console::Console;
use crate::flags::{InputFlags, SaveFlags};
use crate::report::Page;
use crate::summary::mtf::{conclusions, table};

/// Measure an image's MTF from edges, lines, point sources or sine patches
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The image to measure
    input: PathBuf,
    /// The band to measure, from 1
    #[arg(long, value_name = "N", default_value = "1")]
    band: std::num::NonZero<usize>,
    /// Save the MTF for `restore --mtf`: as CSV if the name ends in .csv, and otherwise as JSON
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input_flags: InputFlags,
    #[command(flatten)]
    targets: Targets,
    #[command(flatten)]
    save: SaveFlags,
    #[command(flatten)]
    engine: Settings,
}

const EXAMPLES: &str = "\
With no target marked, the whole scene is searched for edges.

Examples:
  acutance mtf scene.tif -o scene-mtf.json --report scene-mtf.html
  acutance mtf target.tif --edge 44,18,28,24 --edge 18,31,24,27
  acutance mtf bay.tif --line 310,520,40,60 --line-width 0.7 --band 2";

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let (engine, source, band) =
            (console.engine(self.engine)?, Dataset::open(&self.input)?, self.band.get() - 1);
        let measurement = console.watch("searching", |progress| -> Result<_> {
            let inputs: Vec<_> = source.files().collect();
            let saved = self.save.stage(self.output.as_deref(), &inputs, &[])?;
            let report = self.save.stage(self.save.report.as_deref(), &inputs, &[self.output.as_deref()])?;
            let scene = Scene::new(&engine, &source, self.input_flags.nodata, progress)?;
            let measurement = mtf::measure(&scene, band, &self.targets, Search::Whole)
                .map_err(|error| error.in_file(&self.input))?;
            if let Some(saved) = saved {
                let is_csv =
                    saved.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("csv"));
                saved.finish(
                    (if is_csv {
                        measurement.mtf.to_csv()
                    } else {
                        serde_json::to_string_pretty(&measurement.versioned())?
                    })
                    .as_bytes(),
                )?;
            }
            if let Some(report) = report {
                report.finish(Page::of_measurement(&self.input, &scene, band, &measurement)?.as_bytes())?;
            }
            Ok(measurement)
        })?;
        console.finish(&measurement.versioned(), &describe(&measurement)?)
    }
}

fn describe(measurement: &Measurement) -> Result<String> {
    let (table, mut text) = (table(measurement), String::new());
    let width = |column: usize| table.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    for row in &table {
        row.iter().enumerate().try_for_each(|(column, cell)| {
            write!(text, "{cell:>0$}", width(column) + if column > 0 { 2 } else { 0 })
        })?;
        text.push('\n');
    }
    Ok(text + "\n" + &conclusions(measurement).join("\n"))
}
