use std::path::PathBuf;

use acutance::Settings;
use acutance::spectra::{Exposures, Frame, Spectrum};
use anyhow::Result;

use crate::console::Console;
use crate::flags::{SaveFlags, pair};
use crate::report::Page;
use crate::summary::spectra::findings;

/// Calibrate a snapshot camera: its sub-images, their path differences, and its dispersion
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The rows and the columns of sub-images
    #[arg(long, value_name = "ROWSxCOLS", value_parser = pair)]
    grid: [usize; 2],
    /// With no light
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    dark: Vec<PathBuf>,
    /// An even scene, with the polariser turned so that there are no fringes
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    flat: Vec<PathBuf>,
    /// A checkerboard, likewise with no fringes
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    checkerboard: Vec<PathBuf>,
    /// An even scene in broad light, with fringes
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    white: Vec<PathBuf>,
    /// The same in a laser's light of this wavelength. Four lines across the range give the dispersion well
    #[arg(long, value_name = "NM=FILE", required = true, num_args = 1.., value_parser = line)]
    line: Vec<(f64, PathBuf)>,
    /// The white light's known spectrum, as a table of nm and power, to remove the instrument's response
    #[arg(long, value_name = "FILE")]
    lamp_spectrum: Option<PathBuf>,
    /// The calibration to write, which numpy.load opens too
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    save: SaveFlags,
    #[command(flatten)]
    engine: Settings,
}

const EXAMPLES: &str = "\
Several files for one frame, and the pages of a file, are averaged.

Examples:
  acutance spectra calibrate --grid 13x18 --dark dark*.tif --flat flat*.tif --checkerboard board.tif \\
      --white white.tif --line 532=green.tif --line 632.8=red.tif -o camera.cal --report camera.html";

fn line(text: &str) -> Result<(f64, PathBuf), &'static str> {
    let parts = text.split_once('=').and_then(|(nanometres, path)| {
        Some((nanometres.trim_end_matches("nm").trim().parse().ok()?, path.into()))
    });
    parts.ok_or("a line is its wavelength and its frame, such as 632.8=red.tif")
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let frames = [&self.dark, &self.flat, &self.checkerboard, &self.white].into_iter().flatten();
        let inputs: Vec<_> = frames
            .chain(self.line.iter().map(|(_, path)| path))
            .chain(&self.lamp_spectrum)
            .map(PathBuf::as_path)
            .collect();
        let found = console.watch("calibrating", |progress| -> Result<_> {
            let file = self.save.stage(Some(&self.output), &inputs, &[])?.expect("it has a name");
            let report = self.save.stage(self.save.report.as_deref(), &inputs, &[Some(&self.output)])?;
            let found = self.exposures()?.calibrate(&*console.engine(self.engine)?, progress)?;
            found.calibration.save(file)?;
            report
                .map(|report| report.finish(Page::of_calibration(&self.output, &found).as_bytes()))
                .transpose()?;
            Ok(found)
        })?;
        console.finish(&found, &format!("{}\n{}", self.output.display(), findings(&found).join("\n")))
    }

    fn exposures(&self) -> Result<Exposures> {
        let mut lines: Vec<(f64, Vec<PathBuf>)> = Vec::new();
        for (nanometres, path) in &self.line {
            match lines.iter_mut().find(|(known, _)| known == nanometres) {
                Some((_, paths)) => paths.push(path.clone()),
                None => lines.push((*nanometres, vec![path.clone()])),
            }
        }
        Ok(Exposures {
            grid: self.grid,
            lamp: self.lamp_spectrum.as_deref().map(Spectrum::open).transpose()?,
            dark: Frame::open(&self.dark)?,
            flat: Frame::open(&self.flat)?,
            checkerboard: Frame::open(&self.checkerboard)?,
            white: Frame::open(&self.white)?,
            lines: lines
                .into_iter()
                .map(|(nanometres, paths)| Ok((nanometres, Frame::open(&paths)?)))
                .collect::<Result<_>>()?,
        })
    }
}
