use std::path::PathBuf;

use acutance::raster::Staged;
use acutance::spectra::{Light, Simulator};
use anyhow::{Result, ensure};

use crate::console::Console;
use crate::flags::pair;
use crate::folder::Folder;

/// Write the calibration frames and a scene of a modelled snapshot camera
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  acutance spectra simulate camera\n  acutance spectra simulate small --grid 9x12 --size 1200x900"
)]
pub struct Args {
    /// The folder to write to
    #[arg(default_value = "acutance-camera")]
    dir: PathBuf,
    /// The rows and the columns of sub-images
    #[arg(long, value_name = "ROWSxCOLS", default_value = "13x18", value_parser = pair)]
    grid: [usize; 2],
    /// The sensor's pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "3296x2472", value_parser = pair)]
    size: [usize; 2],
    /// Chooses the camera's flaws and its noise
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Replace the files of an earlier run
    #[arg(long)]
    overwrite: bool,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let camera = Simulator::new(self.grid, self.size, self.seed)?;
        let (mut folder, [rows, cols]) = (Folder::new(self.dir.clone(), self.overwrite)?, self.grid);
        let mut flags = format!("--grid {rows}x{cols} --lamp-spectrum lamp.csv");
        console.watch("simulating", |progress| -> Result<()> {
            Staged::new(&folder.file("lamp", "lamp.csv"), folder.existing)?
                .finish(camera.lamp().to_csv().as_bytes())?;
            let scene = std::iter::once_with(|| (Light::Chart, camera.expose(Light::Chart)));
            let frames = camera.calibration_frames().chain(scene);
            let count = frames.size_hint().0;
            for (index, (light, pixels)) in frames.enumerate() {
                ensure!(
                    progress(index as f64 / count as f64).is_continue(),
                    acutance::compute::Error::Interrupted
                );
                let name = if let Light::Line(at) = light {
                    format!("line-{at}")
                } else {
                    format!("{light:?}").to_lowercase()
                };
                let path = folder.file(&name, &format!("{name}.tif"));
                folder.write(&path, &pixels, self.size)?;
                match light {
                    Light::Chart => {}
                    Light::Line(at) => flags += &format!(" --line {at}={name}.tif"),
                    _ => flags += &format!(" --{name} {name}.tif"),
                }
            }
            Ok(())
        })?;
        let text = format!(
            "Wrote the frames to {}. There, run:\n  acutance spectra calibrate {flags} -o camera.cal\n  \
             acutance spectra reconstruct chart.tif cube.tif --calibration camera.cal --white-reference white.tif --report cube.html",
            self.dir.display()
        );
        console.finish(&folder.files, &text)
    }
}
