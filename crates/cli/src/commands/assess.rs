use std::path::{Path, PathBuf};

use acutance::assess::{Distortions, Scores};
use acutance::pansharpen::Align;
use acutance::raster::Dataset;
use acutance::{Assessed, Engine, Evidence, Progress, Scene, Settings};
use anyhow::Result;
use clap::ArgGroup;
use serde_json::json;

use crate::console::Console;
use crate::flags::{BlurFlags, InputFlags, ProductFlags};
use crate::summary::assess::score_rows;
use crate::summary::pansharpen::shift;
use crate::summary::restore::evidence_lines;

/// Score a pansharpened or a restored image, from any tool
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group(ArgGroup::new("against").required(true).args(["reference", "pan", "before"])))]
pub struct Args {
    /// The image to score
    image: PathBuf,
    /// The true image, for ERGAS, SAM, Q2n and SCC
    #[arg(long, value_name = "FILE", requires = "ratio", conflicts_with_all = ["GivenFlags", "Targets", "ProductFlags", "align"])]
    reference: Option<PathBuf>,
    /// The bands' pixel size over the pan's, which scales ERGAS
    #[arg(long, value_name = "N", requires = "reference", conflicts_with_all = ["pan", "before"])]
    ratio: Option<f64>,
    /// The pan that it was made from, or a Landsat _MTL.txt, for D_lambda, D_s, QNR and HQNR
    #[arg(long, value_name = "FILE", conflicts_with_all = ["nyquist", "psf", "mtf", "Targets"])]
    pan: Option<PathBuf>,
    /// The bands that it was made from; repeat it for each file
    #[arg(long, value_name = "FILE", requires = "pan", conflicts_with_all = ["reference", "before"])]
    ms: Vec<PathBuf>,
    /// Whether the bands' misregistration is measured, and allowed for
    #[arg(long, default_value_t, ignore_case = true)]
    align: Align,
    #[command(flatten)]
    product: ProductFlags,
    /// The image that it was restored from, for the sharpness gained and its cost in noise
    #[arg(long, value_name = "FILE", conflicts_with_all = ["ProductFlags", "align"])]
    before: Option<PathBuf>,
    #[command(flatten)]
    input_flags: InputFlags,
    #[command(flatten)]
    blur: BlurFlags,
    #[command(flatten)]
    engine: Settings,
}

const EXAMPLES: &str = "\
With --before, the blur is that of the image before, and is measured from it unless it is given.

Examples:
  acutance assess sharp.tif --pan pan.tif --ms ms.tif
  acutance assess sharp.tif --reference truth.tif --ratio 4 --json
  acutance assess sharp.tif --before scene.tif --nyquist 0.15";

/// A result, as JSON and as text.
type Verdict = (serde_json::Value, String);

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let (engine, file) = (console.engine(self.engine)?, Dataset::open(&self.image)?);
        let (result, text) = console.watch("assessing", |progress| {
            let nodata = self.input_flags.nodata;
            let image = Scene::new(
                &engine,
                &file,
                if self.before.is_some() { nodata } else { nodata.of_fused(&file) },
                progress,
            )
            .map_err(|error| error.in_file(&self.image))?;
            match (self.reference.as_deref().zip(self.ratio), &self.before) {
                (Some((reference, ratio)), _) => self.with_reference(&engine, &image, reference, ratio),
                (_, Some(before)) => self.restoration(&engine, &image, before, progress),
                _ => self.without_reference(&engine, &image, progress),
            }
        })?;
        console.finish(&result, &text)
    }

    fn scene<'a>(&self, engine: &Engine, file: &'a Dataset, progress: Progress<'a>) -> Result<Scene<'a>> {
        Ok(Scene::new(engine, file, self.input_flags.nodata, progress)
            .map_err(|error| error.in_file(file.path()))?)
    }

    fn with_reference(
        &self,
        engine: &Engine,
        image: &Scene,
        reference: &Path,
        ratio: f64,
    ) -> Result<Verdict> {
        let file = Dataset::open(reference)?;
        let scores = Scores::of(image, &self.scene(engine, &file, acutance::UNWATCHED)?, ratio);
        let scores = scores.map_err(|error| error.in_file(&self.image))?;
        let lines =
            score_rows(&scores).map(|(name, value, best)| format!("{name:6} {value:>8}   best {best}"));
        Ok((json!(scores), format!("{}\nover {} pixels", lines.join("\n"), scores.pixels)))
    }

    fn without_reference(&self, engine: &Engine, image: &Scene, progress: Progress) -> Result<Verdict> {
        let inputs: Vec<_> = self.pan.iter().chain(&self.ms).cloned().collect();
        let product = self.product.open(engine, &inputs, self.input_flags.nodata)?;
        let found = Distortions::of(image, &product.pair(engine, progress)?, self.align, self.blur.sensor());
        let found @ Distortions { d_lambda, d_s, qnr, d_lambda_khan, hqnr, .. } =
            found.map_err(|error| error.in_file(&self.image))?;
        let rows = [
            ("D_lambda", d_lambda, 0),
            ("D_lambda, Khan's", d_lambda_khan, 0),
            ("D_s", d_s, 0),
            ("QNR", qnr, 1),
            ("HQNR", hqnr, 1),
        ];
        let lines = rows.map(|(name, value, best)| format!("{name:17} {value:.4}   best {best}"));
        Ok((json!(found), format!("{}\nshift: {}", lines.join("\n"), shift(found.alignment, found.shift))))
    }

    fn restoration(
        &self,
        engine: &Engine,
        after: &Scene,
        path: &Path,
        progress: Progress,
    ) -> Result<Verdict> {
        let file = Dataset::open(path)?;
        let before = self.scene(engine, &file, progress)?;
        let assessed = Evidence::of_bands(&before, after, &self.blur.source(&file, Vec::new())?)
            .map_err(|error| error.in_file(path))?;
        let lines = assessed.iter().flat_map(|Assessed { band, evidence }| {
            [format!("band {band}")].into_iter().chain(evidence_lines(evidence))
        });
        Ok((json!({ "restored": assessed }), lines.collect::<Vec<_>>().join("\n")))
    }
}
