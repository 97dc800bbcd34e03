use std::path::{Path, PathBuf};

use acutance::raster::{CreationOption, Existing, Format, Staged};
use acutance::{Nodata, Output};
use anyhow::{Result, ensure};

#[derive(clap::Args)]
pub struct InputFlags {
    /// The input's fill value, or none. With auto it is its own, or 0 if it has a collar of zeros
    #[arg(
        long = "src-nodata",
        id = "src_nodata",
        value_name = "V|none",
        default_value = "auto",
        allow_hyphen_values = true
    )]
    pub nodata: Nodata,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct SaveFlags {
    /// Replace existing outputs, once the new ones are complete
    #[arg(long)]
    pub overwrite: bool,
    /// Write a self-contained HTML page of the evidence
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct FormatFlags {
    /// GTiff, COG, ENVI or NPY [default: by the output's ending, or else GTiff]
    #[arg(long, value_name = "FORMAT")]
    of: Option<Format>,
    /// A creation option, as in GDAL, such as COMPRESS=DEFLATE or TILED=YES
    #[arg(long, value_name = "NAME=VALUE")]
    co: Vec<CreationOption>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct BatchFlags {
    /// Leave out the inputs whose outputs are there, to resume a batch
    #[arg(long, conflicts_with = "overwrite")]
    pub skip_existing: bool,
}

/// For a command that makes a raster by a plan.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct RasterFlags {
    #[command(flatten)]
    save: SaveFlags,
    #[command(flatten)]
    format: FormatFlags,
    /// Save what was measured and chosen, for --plan
    #[arg(long, value_name = "FILE")]
    save_plan: Option<PathBuf>,
}

/// A command's files, started so that one that cannot be written is found before any work is done.
pub struct Outputs {
    pub raster: Output,
    pub report: Option<Staged>,
    pub plan: Option<Staged>,
}

impl FormatFlags {
    pub fn output(&self, path: &Path, overwrite: bool) -> Output {
        Output {
            path: path.into(),
            existing: Existing::replaced_if(overwrite),
            options: self.co.clone(),
            format: self.of,
        }
    }
}

impl SaveFlags {
    /// Starts a file, if one is wanted. It may be none of the `inputs`, nor of the `other` outputs.
    pub fn stage(
        &self,
        path: Option<&Path>,
        inputs: &[&Path],
        others: &[Option<&Path>],
    ) -> Result<Option<Staged>> {
        let Some(path) = path else { return Ok(None) };
        let place = |path: &Path| {
            Some((
                std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?,
                path.file_name()?.to_owned(),
            ))
        };
        ensure!(
            place(path).is_none() || others.iter().all(|other| other.and_then(place) != place(path)),
            "{}: is the output too\n  give each file a name of its own",
            path.display()
        );
        acutance::refuse_input(path, inputs)?;
        Ok(Some(Staged::new(path, Existing::replaced_if(self.overwrite))?))
    }
}

impl RasterFlags {
    pub fn output(&self, path: &Path) -> Output {
        self.format.output(path, self.save.overwrite)
    }

    /// Whether they name a file that describes one scene.
    pub fn are_for_one(&self) -> bool {
        self.save.report.is_some() || self.save_plan.is_some()
    }

    pub fn stage(&self, raster: &Path, inputs: &[&Path]) -> Result<Outputs> {
        let Self { save, save_plan, .. } = self;
        acutance::refuse_input(raster, inputs)?;
        Ok(Outputs {
            raster: self.output(raster),
            report: save.stage(save.report.as_deref(), inputs, &[Some(raster)])?,
            plan: save.stage(save_plan.as_deref(), inputs, &[Some(raster), save.report.as_deref()])?,
        })
    }
}
