use std::path::PathBuf;

use acutance::pansharpen::{Pansharpen, Product};
use acutance::raster::Dataset;
use acutance::raster::{Block, Source, Staged, Window};
use acutance::restore::Restore;
use acutance::spectra::{Frames, Light, Reconstruct, Simulator, Stream};
use acutance::synthetic;
use acutance::{Engine, Nodata, Progress, UNWATCHED};
use anyhow::Result;

use crate::console::Console;
use crate::folder::Folder;
use crate::picture;
use crate::report::Page;
use crate::summary::pansharpen::findings;
use crate::summary::restore::{choices, evidence_lines};
use crate::summary::spectra::contents;

/// Run each job on a generated scene, and leave the results and their reports to look at
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  acutance demo\n  acutance demo results --overwrite")]
pub struct Args {
    /// The folder to write to
    #[arg(default_value = "acutance-demo")]
    dir: PathBuf,
    /// Replace the files of an earlier demo
    #[arg(long)]
    overwrite: bool,
}

const SIDE: usize = 1024;
const NYQUIST: f64 = 0.1;
const NOISE: f64 = 4.0;
/// The part of the scene in the picture, which shows each pixel twice as large.
const DETAIL: Window = Window { col: 400, row: 400, width: 240, height: 240 };

const RATIO: usize = 4;
/// How far the bands lie from the pan, in its pixels.
const SHIFT: [f64; 2] = [1.3, -0.8];
/// The camera's rows and columns of sub-images, and its sensor.
const GRID: [usize; 2] = [11, 14];
const SENSOR: [usize; 2] = [1568, 1232];

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let (mut folder, engine) = (Folder::new(self.dir, self.overwrite)?, Engine::default());
        let texts = [
            console.watch("restoring", |progress| folder.restore(&engine, progress))?,
            console.watch("sharpening", |progress| folder.pansharpen(&engine, progress))?,
            console.watch("reconstructing", |progress| folder.spectra(&engine, progress))?,
        ];
        console.finish(&folder.files, &texts.join("\n\n"))
    }
}

impl Folder {
    fn spectra(&mut self, engine: &Engine, progress: Progress) -> Result<String> {
        let paths = [("frame", "frame.tif"), ("cube", "cube.tif"), ("cube_report", "cube.html")]
            .map(|(key, name)| self.file(key, name));
        let [frame, cube, report] = &paths;
        let (report, camera) = (Staged::new(report, self.existing)?, Simulator::new(GRID, SENSOR, 1)?);
        self.write(frame, &camera.expose(Light::Chart), SENSOR)?;

        let (exposures, mut job) = (camera.exposures(), Reconstruct::default());
        let calibration = exposures.calibrate(engine, progress)?.calibration;
        job.white_reference = Some(exposures.white);
        let (reconstructor, stream) = (
            job.prepare(engine, &calibration)?,
            Stream::new(Frames::Files(vec![frame.clone()]), self.output(cube), false, &[])?,
        );
        stream.run(engine, &reconstructor, progress, &|_| ())?.failed.pop().map_or(Ok(()), Err)?;
        report.finish(Page::of_cube(cube, reconstructor.description(), None)?.as_bytes())?;

        let ([frame, cube, report], [rows, cols]) = (paths.each_ref().map(|path| path.display()), GRID);
        Ok(format!(
            "Simulated {frame}, a colour chart through {rows} × {cols} lenslets.\nCalibrated the camera, and made {cube}: {}.\nLook at {report}.",
            contents(reconstructor.description())
        ))
    }

    fn restore(&mut self, engine: &Engine, progress: Progress) -> Result<String> {
        let paths = [
            ("before", "before.tif"),
            ("after", "after.tif"),
            ("picture", "before-after.png"),
            ("report", "report.html"),
        ]
        .map(|(key, name)| self.file(key, name));
        let [before, after, picture, report] = &paths;
        let (picture, report) = (Staged::new(picture, self.existing)?, Staged::new(report, self.existing)?);
        self.write(before, &synthetic::landscape(SIDE, NYQUIST, NOISE), [SIDE; 2])?;

        let source = Dataset::open(before)?;
        let summary = Restore::default().file(engine, &source, &self.output(after), progress)?;
        let detail = Block { window: DETAIL, bands: 0..1 };
        picture
            .finish(&side_by_side(&source.read_f32(&detail)?, &Dataset::open(after)?.read_f32(&detail)?)?)?;
        report.finish(Page::of_restoration(engine, &source, after, &summary)?.as_bytes())?;

        let ([before, after, picture, report], band) =
            (paths.each_ref().map(|path| path.display()), &summary.restored[0]);
        Ok(format!(
            "Generated {before}, with an MTF at Nyquist of {NYQUIST} and noise of {NOISE}.\nRestored it unaided as {after}: {}\n{}\nLook at {picture} and {report}.",
            choices(summary.method, band),
            evidence_lines(&band.design.evidence).join("\n"),
        ))
    }

    fn pansharpen(&mut self, engine: &Engine, progress: Progress) -> Result<String> {
        let paths = [
            ("pan", "pan.tif"),
            ("bands", "bands.tif"),
            ("sharp", "sharp.tif"),
            ("sharp_report", "sharp.html"),
        ]
        .map(|(key, name)| self.file(key, name));
        let [pan, bands, sharp, report] = &paths;
        let (report, samples) =
            (Staged::new(report, self.existing)?, synthetic::pan_and_bands(SIDE, RATIO, SHIFT));
        self.write(pan, &samples.0, [SIDE; 2])?;
        self.write(bands, &samples.1, [SIDE / RATIO; 2])?;

        let product = Product::open(engine, &pan.clone().into(), &[bands.clone().into()], Nodata::Auto)?;
        let job = Pansharpen::default();
        let summary = job.file(engine, &product, &self.output(sharp), progress)?;
        let trials = job.trials(engine, &product.pair(engine, UNWATCHED)?, summary.treatment.shift)?;
        report.finish(Page::of_fusion(engine, &product, sharp, &summary, &trials)?.as_bytes())?;

        let ([pan, bands, sharp, report], [x, y]) = (paths.each_ref().map(|path| path.display()), SHIFT);
        let findings = findings(&summary).join("\n  ");
        Ok(format!(
            "Generated {pan} and {bands}, which lies x {x:+}, y {y:+} pan pixels off it.\nPansharpened them unaided as {sharp}:\n  {findings}\nLook at {report}."
        ))
    }
}

fn side_by_side(left: &[f32], right: &[f32]) -> Result<Vec<u8>> {
    const GAP: [f32; 4] = [f32::MAX; 4];
    let rows = left
        .chunks(DETAIL.width)
        .zip(right.chunks(DETAIL.width))
        .map(|(left, right)| [left, &GAP, right].concat());
    let doubled: Vec<_> =
        rows.flat_map(|row| row.iter().flat_map(|value| [*value; 2]).collect::<Vec<_>>().repeat(2)).collect();
    picture::grey(&doubled, 2 * (2 * DETAIL.width + GAP.len()), [250.0, 1650.0])
}
