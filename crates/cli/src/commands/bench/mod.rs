mod jobs;
mod spectra;
mod table;
mod timing;

use std::num::NonZero;
use std::path::PathBuf;

use acutance::restore::Method;
use acutance::{Settings, pansharpen};
use anyhow::Result;

use crate::console::Console;

/// Time a job on each device, and on CPU and GPU together, from array to array
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  acutance bench\n  acutance bench --width 4096 --height 4096 -j 4 --json\n  acutance bench --pansharpen adaptive"
)]
pub struct Args {
    /// The width of the generated uint16 scene
    #[arg(long, default_value_t = 18192, value_parser = clap::value_parser!(u32).range(1..=65536))]
    width: u32,
    /// Its height
    #[arg(long, default_value_t = 18499, value_parser = clap::value_parser!(u32).range(1..=65536))]
    height: u32,
    /// The way to restore: linear ones with a balance of 0.02, and richardson-lucy with 10 iterations
    #[arg(long, default_value_t, ignore_case = true)]
    method: Method,
    /// The blur [default: a Gaussian with 0.15 at Nyquist]
    #[arg(long, value_name = "FILE")]
    psf: Option<PathBuf>,
    /// Pansharpen instead, with four bands (three for ihs) at a ratio of 4. Only adaptive aligns them
    #[arg(long, value_name = "METHOD", ignore_case = true)]
    #[arg(conflicts_with_all = ["method", "psf"])]
    pansharpen: Option<pansharpen::Method>,
    /// Make spectral cubes of a simulated camera's frames instead
    #[arg(long, conflicts_with_all = ["method", "psf", "pansharpen", "width", "height"])]
    spectra: bool,
    /// Timed runs of each job, after one to warm up. The median is shown
    #[arg(long, default_value = "5")]
    runs: NonZero<usize>,
    #[command(flatten)]
    engine: Settings,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let engine = console.engine(self.engine)?;
        if self.spectra {
            return spectra::run(console, self.engine, self.runs.get());
        }
        let size = [self.width, self.height].map(|side| side as usize);
        let timings = match self.pansharpen {
            Some(method) => self.fusion(&engine, method, size)?,
            None => self.restoration(&engine, size)?,
        };
        console.finish(&timings, &table::describe(&timings)?)
    }
}
