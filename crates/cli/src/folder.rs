//! A folder of generated files.

use std::fs;
use std::path::{Path, PathBuf};

use acutance::Output;
use acutance::raster::{Array, Existing, Format, Header, Layout, Sink, Source, Staged, Tags, Writer};
use anyhow::{Context, Result};
use serde_json::{Map, Value};

pub struct Folder {
    path: PathBuf,
    pub existing: Existing,
    /// The files named so far, by their keys in the JSON.
    pub files: Map<String, Value>,
}

impl Folder {
    pub fn new(path: PathBuf, overwrite: bool) -> Result<Self> {
        fs::create_dir_all(&path).with_context(|| path.display().to_string())?;
        Ok(Self { path, existing: Existing::replaced_if(overwrite), files: Map::new() })
    }

    /// The path of the file `name`, which the JSON gives under `key`.
    pub fn file(&mut self, key: &str, name: &str) -> PathBuf {
        let path = self.path.join(name);
        self.files.insert(key.into(), path.display().to_string().into());
        path
    }

    pub fn output(&self, path: &Path) -> Output {
        Output { existing: self.existing, ..Output::new(path) }
    }

    pub fn write(&self, path: &Path, samples: &[u16], [width, height]: [usize; 2]) -> Result<()> {
        let shape = Array::new(samples, width, height).context("the image is empty")?.shape();
        let file = Writer::new(
            Staged::new(path, self.existing)?,
            Format::GTiff,
            &[],
            Header::new(Layout::plain(shape), Tags::default()),
        )?;
        file.write(&shape.block(), bytemuck::cast_slice(samples))?;
        Ok(file.commit()?)
    }
}
