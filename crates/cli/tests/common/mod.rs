#![allow(dead_code)]

use std::path::PathBuf;
use std::process::{Command, Stdio};

use acutance::raster::{Array, Existing, Sample, Sink, Source, Staged};
use acutance::raster::{Dataset, Format, Header, Layout, Tags, Writer};
use tempfile::TempDir;

/// An empty folder to run the program in.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = self
            .0
            .path()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    pub fn write<T: Sample>(&self, name: &str, samples: &[T], size: [usize; 2], options: &str) {
        self.write_tagged(name, samples, size, options, Tags::default());
    }

    pub fn write_tagged<T: Sample>(
        &self,
        name: &str,
        samples: &[T],
        [width, height]: [usize; 2],
        options: &str,
        tags: Tags,
    ) {
        let shape = Array::new(samples, width, height).unwrap().shape();
        let options: Vec<_> = options.split_whitespace().map(|option| option.parse().unwrap()).collect();
        let (path, header) = (self.path(name), Header::new(Layout::plain(shape), tags));
        let (staged, format) = (Staged::new(&path, Existing::Replace).unwrap(), Format::of(&path).unwrap());
        let writer = Writer::new(staged, format, &options, header).unwrap();
        writer.write(&shape.block(), bytemuck::cast_slice(samples)).unwrap();
        writer.commit().unwrap();
    }

    /// Writes noise, with a corner of zeros.
    pub fn scene(&self, name: &str, [width, height, bands]: [usize; 3], options: &str) {
        let mut random = fastrand::Rng::with_seed(1);
        let pixel =
            |at: usize| if at % width + at / width % height < width / 5 { 0 } else { random.u16(1000..1200) };
        self.write(
            name,
            &(0..width * height * bands).map(pixel).collect::<Vec<_>>(),
            [width, height],
            options,
        );
    }

    pub fn open(&self, name: &str) -> Dataset {
        Dataset::open(&self.path(name)).unwrap()
    }

    pub fn pixels(&self, name: &str) -> Vec<f32> {
        let raster = self.open(name);
        raster.read_f32(&raster.shape().block()).unwrap()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_acutance"));
        command.args(arguments.split_whitespace()).current_dir(&self.0).stderr(Stdio::piped());
        command
    }

    /// Runs the program, which must succeed in silence, and returns its standard output.
    pub fn run(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json"))).unwrap()
    }

    /// Runs the program, which must fail with `status`, name `cause`, and leave the folder as it was.
    pub fn refuses(&self, arguments: &str, status: i32, cause: &str) {
        let contents = || {
            self.names()
                .into_iter()
                .map(|name| (std::fs::read(self.path(&name)).ok(), name))
                .collect::<Vec<_>>()
        };
        let before = contents();
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && message.contains(cause),
            "{arguments}: {}, {message}",
            output.status
        );
        assert!(output.stdout.is_empty() && contents() == before, "{arguments} left something behind");
    }
}
