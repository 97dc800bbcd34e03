//! Many inputs, each with an output of its own in one folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use acutance_raster::{Existing, Format, Problem};

use crate::error::{report, require};
use crate::{Engine, Error, Output, Progress, Result, parallel, refuse_input};

/// The least memory with which a scene is given a turn beside another.
const MEMORY_EACH: usize = 256 << 20;

/// What a boxed error holds, or one of `anyhow`'s.
type AnyError = dyn std::error::Error + Send + Sync;

/// Where some outputs go: one to a file, or any number to a folder, under their inputs' names.
#[derive(Clone, Debug)]
pub struct Batch {
    output: Output,
    is_folder: bool,
    /// Leave out the inputs whose outputs are there, to resume a batch that was stopped.
    pub skip_existing: bool,
}

impl Batch {
    /// For `count` outputs, if that is known. `output` is a folder if it is one, ends as one, or must hold several.
    pub fn new(output: Output, count: Option<usize>) -> Result<Self> {
        let path = &output.path;
        let is_named_as_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        let is_folder = is_named_as_folder || count != Some(1);
        require!(
            !is_folder || is_named_as_folder || (path.extension().is_none() && !path.exists()),
            "{}: several outputs need a folder to go to\n  name one last",
            path.display()
        );
        Ok(Self { output, is_folder, skip_existing: false })
    }

    /// Whether the outputs go to a folder.
    pub fn is_folder(&self) -> bool {
        self.is_folder
    }

    /// The output of the input called `name`. It keeps that name's ending if that is one of its format's.
    pub fn output(&self, name: &Path) -> Output {
        if !self.is_folder {
            return self.output.clone();
        }
        let (format, path) = (
            self.output.format.unwrap_or(Format::GTiff),
            self.output.path.join(name.file_name().unwrap_or_default()),
        );
        let path = if format.is_ending_of(&path) { path } else { path.with_extension(format.endings()[0]) };
        Output { path, format: Some(format), ..self.output.clone() }
    }

    /// Whether `output` is to be left as it is.
    pub fn skips(&self, output: &Output) -> bool {
        self.skip_existing && output.path.is_file()
    }

    /// Fails if two of `names` would share an output, or one would replace one of `inputs` or is in the way.
    pub fn check<'a>(&self, names: impl IntoIterator<Item = &'a Path>, inputs: &[&Path]) -> Result<()> {
        // An output is compared only with the inputs that it could be, or a long batch would take for ever to start.
        let (mut stems, mut places) = (HashMap::new(), HashMap::<PathBuf, Vec<&Path>>::new());
        for (place, input) in inputs.iter().filter_map(|input| Some((input.canonicalize().ok()?, *input))) {
            places.entry(place).or_default().push(input);
        }
        for name in names {
            let output = self.output(name);
            // Sidecars go by the stem, and some file systems ignore letter case.
            let other = stems.insert(output.path.with_extension("").to_string_lossy().to_lowercase(), name);
            require!(
                other.is_none(),
                "{}: {} and {} would both become this\n  rename one, or run them separately",
                output.path.display(),
                other.unwrap_or(name).display(),
                name.display()
            );
            for file in output.files() {
                let suspects = file.canonicalize().ok().and_then(|place| places.get(&place));
                refuse_input(&file, suspects.map_or(&[], Vec::as_slice))?;
            }
            if output.existing == Existing::Refuse
                && !self.skips(&output)
                && output.path.symlink_metadata().is_ok()
            {
                return Err(output.failure(Problem::Exists));
            }
        }
        Ok(())
    }

    /// Makes the folder, if there is to be one.
    pub fn prepare(&self) -> Result<()> {
        let made = if self.is_folder { std::fs::create_dir_all(&self.output.path) } else { Ok(()) };
        made.map_err(|error| self.output.failure(error.into()))
    }

    /// Whether a job ended in `error` for want of memory, which it may have once it runs alone.
    pub fn lacks_memory(error: &impl AsRef<AnyError>) -> bool {
        matches!(error.as_ref().downcast_ref(), Some(Error::Compute(acutance_compute::Error::Memory { .. })))
    }

    /// Does `job` for each of `scenes`, several at once, each with its part of `engine`'s threads and memory and
    /// all with its GPUs. Any whose part is too small is done again, alone. It fails only if it is told to stop.
    pub fn run<S: Sync, R: Send, E: AsRef<AnyError> + Send>(
        &self,
        engine: &Engine,
        scenes: &[S],
        progress: Progress,
        job: impl Fn(&Engine, &S, Progress) -> Result<R, E> + Sync,
    ) -> Result<Vec<Result<R, E>>> {
        self.prepare()?;
        let (settings, count) = (engine.settings(), scenes.len());
        let at_once = settings.threads.get().min(settings.memory / MEMORY_EACH).min(count).max(1);
        let done = Mutex::new((0.0, vec![0.0; count]));
        let attempt = |engine: &Engine, index: usize| {
            let advance = |part: f64| {
                let (sum, parts) = &mut *done.lock().unwrap();
                *sum += part - std::mem::replace(&mut parts[index], part);
                *sum / count as f64
            };
            report(progress, advance(0.0))?;
            let outcome = job(engine, &scenes[index], &|part| progress(advance(part)));
            report(progress, advance(1.0)).map(|()| outcome)
        };
        let shared = |index: &usize| {
            // The last few have fewer to share with.
            let sharing = at_once.min(count - index / at_once * at_once);
            attempt(&engine.shared_among(sharing, at_once), *index)
        };
        let settled = |(index, outcome)| match outcome {
            Ok(Err(error)) if at_once > 1 && Self::lacks_memory(&error) => attempt(engine, index),
            outcome => outcome,
        };
        parallel::map(at_once, &(0..count).collect::<Vec<_>>(), shared)
            .into_iter()
            .enumerate()
            .map(settled)
            .collect()
    }
}
