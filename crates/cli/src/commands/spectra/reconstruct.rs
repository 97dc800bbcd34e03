use std::path::{Path, PathBuf};
use std::time::Instant;

use acutance::raster::{SampleType, Shape};
use acutance::spectra::{Calibration, Frame, Frames, Reconstruct, Reconstructor, Stream, Streamed};
use acutance::{Encoding, Settings};
use anyhow::{Result, bail, ensure};
use serde_json::json;

use crate::console::Console;
use crate::flags::{BatchFlags, FormatFlags, SaveFlags, misuse};
use crate::report::Page;
use crate::stdin::Stdin;
use crate::summary;

/// Make spectral cubes of a snapshot camera's frames
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = "acutance spectra reconstruct [OPTIONS] --calibration <FILE> <FRAME>... <OUTPUT>")]
pub struct Args {
    /// The frames, as raster files, or - for bare ones on standard input; then the cube, or a folder for several
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What `spectra calibrate` saved
    #[arg(long, value_name = "FILE")]
    calibration: PathBuf,
    /// A frame of a white target under the same light, to give reflectance. Repeat it to average several
    #[arg(long, value_name = "FILE")]
    white_reference: Vec<PathBuf>,
    /// The type of the pixels on standard input, in this machine's byte order
    #[arg(long, value_name = "TYPE", default_value = "uint16")]
    raw_type: SampleType,
    #[command(flatten)]
    job: Reconstruct,
    #[command(flatten)]
    encoding: Encoding,
    #[command(flatten)]
    format: FormatFlags,
    #[command(flatten)]
    batch: BatchFlags,
    #[command(flatten)]
    save: SaveFlags,
    #[command(flatten)]
    engine: Settings,
}

const EXAMPLES: &str = "\
Examples:
  acutance spectra reconstruct frame.tif cube.tif --calibration camera.cal --report cube.html
  acutance spectra reconstruct frames/*.tif cubes/ --calibration camera.cal --wavelengths 460:880:4 --of ENVI
  grabber | acutance spectra reconstruct - cubes/ --calibration camera.cal --white-reference panel.tif";

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let (start, engine) = (Instant::now(), console.engine(self.engine)?);
        let (output, inputs) = self.files.split_last().expect("files are required");
        let is_standard = |path: &PathBuf| path.as_os_str() == "-";
        let frames = match inputs {
            _ if inputs.is_empty() || is_standard(output) => {
                bail!(misuse("name the frames, and then the cube or a folder"))
            }
            [only] if is_standard(only) => Frames::Raw(Box::new(Stdin::start()), self.raw_type),
            _ if inputs.iter().any(is_standard) => {
                bail!(misuse("- stands for all the frames, so no file can be named with it"))
            }
            _ => Frames::Files(inputs.to_vec()),
        };
        let others: Vec<_> =
            self.white_reference.iter().chain([&self.calibration]).map(PathBuf::as_path).collect();
        let cubes = self.format.output(output, self.save.overwrite);
        let mut stream = Stream::new(frames, cubes, self.batch.skip_existing, &others)?;
        stream.encoding = self.encoding;
        let calibration = Calibration::open(&self.calibration)?;
        let mut job = self.job.clone();
        job.white_reference =
            (!self.white_reference.is_empty()).then(|| Frame::open(&self.white_reference)).transpose()?;
        let reconstructor = job.prepare(&engine, &calibration)?;

        let streamed = console.watch("reconstructing", |progress| -> Result<_> {
            let inputs: Vec<_> = inputs.iter().map(PathBuf::as_path).chain(others).collect();
            let report = self.save.stage(self.save.report.as_deref(), &inputs, &[Some(output)])?;
            let is_single = stream.frames() == Some(1);
            let tell = |error: &acutance::Error| {
                if !is_single {
                    console.tell_failure(error);
                }
            };
            let mut streamed = stream.run(&engine, &reconstructor, progress, &tell)?;
            if let Some(error) = streamed.failed.pop_if(|_| is_single) {
                bail!(error);
            }
            if let Some((report, first)) = report.zip(streamed.made.first()) {
                let page = Page::of_cube(&first.output, reconstructor.description(), self.encoding.nodata)?;
                report.finish(page.as_bytes())?;
            }
            Ok(streamed)
        })?;
        let (Streamed { made, failed, skipped, .. }, seconds, about) =
            (&streamed, start.elapsed().as_secs_f64(), reconstructor.description());
        ensure!(made.len() + failed.len() + skipped > 0, "standard input held no frame");
        let shape @ Shape { width, height, bands, .. } =
            Shape { sample: self.encoding.sample.unwrap_or(SampleType::F32), ..reconstructor.shape() };
        let result = json!({
            "seconds": seconds, "width": width, "height": height, "bands": bands,
            "values": about.note, "response_removed": calibration.is_corrected(),
            "wavelength": about.centres, "fwhm": about.widths, "blind_pixels": reconstructor.blind_pixels(),
            "cubes": made.iter().map(|made| json!({ "output": made.output.display().to_string(),
                "saturated_samples": made.flaws.saturated_samples, "saturated_pixels": made.flaws.saturated_pixels })).collect::<Vec<_>>(),
            "skipped": skipped, "failed": failed.iter().map(ToString::to_string).collect::<Vec<_>>(), "work": reconstructor.work(),
        });
        console.finish(&result, &describe((output, shape), &reconstructor, &streamed, seconds))?;
        ensure!(failed.is_empty(), "{} of {} frames gave no cube", failed.len(), made.len() + failed.len());
        Ok(())
    }
}

fn describe(
    (output, shape): (&Path, Shape),
    reconstructor: &Reconstructor,
    Streamed { made, skipped, .. }: &Streamed,
    seconds: f64,
) -> String {
    let name = match &made[..] {
        [only] => only.output.display().to_string(),
        _ => format!("{} cubes in {}", made.len(), output.display()),
    };
    let [samples, pixels] = made.iter().fold([0; 2], |[samples, pixels], made| {
        [samples + made.flaws.saturated_samples, pixels + made.flaws.saturated_pixels]
    });
    let lines = [
        Some(summary::heading(&name, shape, seconds)),
        Some(summary::spectra::contents(reconstructor.description())),
        (*skipped > 0).then(|| format!("skipped: {skipped} that were already there")),
        (pixels > 0).then(|| format!("saturated: {samples} samples, which leave {pixels} pixels NaN")),
        (reconstructor.blind_pixels() > 0)
            .then(|| format!("dead pixels: {} pixels of each cube are NaN", reconstructor.blind_pixels())),
    ];
    lines.into_iter().flatten().chain(summary::work(&reconstructor.work())).collect::<Vec<_>>().join("\n")
}
