//! The file that a job writes.

use std::path::{Path, PathBuf};

use acutance_raster::{CreationOption, Existing, Format, Header, Problem, Staged, Writer};
use serde_json::Value;

use crate::Result;
use crate::error::require;

/// A raster to write. It is stored as the input is, except where its format or `options` say otherwise.
#[derive(Clone, Debug)]
pub struct Output {
    /// Its name.
    pub path: PathBuf,
    /// What to do if it is already there.
    pub existing: Existing,
    /// GDAL's creation options.
    pub options: Vec<CreationOption>,
    /// By default, what the name's ending promises, or else GeoTIFF.
    pub format: Option<Format>,
}

impl Output {
    /// A new file, stored as the input is.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), existing: Existing::Refuse, options: Vec::new(), format: None }
    }

    fn settled_format(&self) -> Format {
        self.format.or(Format::of(&self.path)).unwrap_or(Format::GTiff)
    }

    /// The files that writing it may replace or remove.
    pub(crate) fn files(&self) -> impl Iterator<Item = PathBuf> {
        let format = self.settled_format();
        let header = (format == Format::Envi).then(|| self.path.with_extension("hdr"));
        [self.path.clone()].into_iter().chain(header).chain(format.parts_of(&self.path))
    }

    /// Starts the file, so that a job that could not write it, or would replace one of `inputs`, fails before any work.
    pub(crate) fn stage(&self, inputs: &[&Path]) -> Result<Staged> {
        require!(
            self.settled_format().suits(&self.path),
            "{}: its ending is not that of its format\n  end a GeoTIFF in .tif, ENVI in .img, or NPY in .npy",
            self.path.display()
        );
        self.files().try_for_each(|path| refuse_input(&path, inputs))?;
        Ok(Staged::new(&self.path, self.existing)?)
    }

    /// Gives the `staged` file its `header`, with a record of the `job` and of its `parameters`, a JSON object.
    pub(crate) fn writer(
        &self,
        staged: Staged,
        mut header: Header,
        job: &str,
        parameters: &Value,
    ) -> Result<Writer> {
        let pairs = parameters.as_object().into_iter().flatten().map(|(name, value)| (name, spelled(value)));
        let pairs: Vec<_> =
            pairs.filter(|(_, text)| !text.is_empty()).map(|(name, text)| format!("{name}={text}")).collect();
        header.tags.record(job, &pairs.join("; "));
        Ok(Writer::new(staged, self.settled_format(), &self.options, header)?)
    }

    pub(crate) fn failure(&self, problem: Problem) -> crate::Error {
        acutance_raster::Error { path: self.path.clone(), problem }.into()
    }
}

/// A parameter's value. A list whose items agree is given as one of them.
fn spelled(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) if items.iter().all(|item| *item == items[0]) => {
            items.first().map(spelled).unwrap_or_default()
        }
        Value::Array(items) => items.iter().map(spelled).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// Fails if `output` is one of `inputs`, under any name.
pub fn refuse_input(output: &Path, inputs: &[&Path]) -> Result<()> {
    require!(
        !(output.is_file()
            && inputs.iter().any(|input| same_file::is_same_file(input, output).unwrap_or(false))),
        "{}: is the input, which would be lost\n  give the output another name",
        output.display()
    );
    Ok(())
}
