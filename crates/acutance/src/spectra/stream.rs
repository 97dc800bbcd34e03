//! Many frames to many cubes. Each thread reads a frame, has it made, and writes its cube, so that all three overlap.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use acutance_raster::{Block, Buffer, Dataset, SampleType, Source};

use super::cube::Cube;
use super::frame::{refuse_mask, same_size};
use super::{Flaws, Reconstructor};
use crate::error::report;
use crate::{Batch, Encoding, Engine, Error, Output, Progress, Result, parallel};

/// Where frames come from.
pub enum Frames {
    /// Files of one frame or of several: a TIFF's pages, or any format's bands.
    Files(Vec<PathBuf>),
    /// Bare frames of this type, in the machine's byte order, until the reader ends.
    Raw(Box<dyn Read + Send>, SampleType),
}

/// A cube that was written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Made {
    #[allow(missing_docs)]
    pub output: PathBuf,
    #[allow(missing_docs)]
    pub flaws: Flaws,
}

/// Told, as it happens, of a frame that gave no cube.
pub type Failure<'a> = &'a (dyn Fn(&Error) + Sync);

/// What became of a stream's frames, in their order.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Streamed {
    #[allow(missing_docs)]
    pub made: Vec<Made>,
    #[allow(missing_docs)]
    pub failed: Vec<Error>,
    /// The frames whose cubes were already there.
    pub skipped: usize,
}

/// Frames, and where their cubes go.
pub struct Stream {
    queue: Queue,
    batch: Batch,
    /// The cubes' samples. By default `float32`, with NaN for fill.
    pub encoding: Encoding,
    /// What no cube may replace.
    inputs: Vec<PathBuf>,
    /// The frames, if that is known.
    count: Option<usize>,
}

enum Queue {
    Files(std::vec::IntoIter<Result<Listed>>),
    Raw { reader: Box<dyn Read + Send>, sample: SampleType, has_ended: bool },
}

/// A frame of a file. The file is not kept open, since there may be thousands.
struct Listed {
    path: PathBuf,
    band: usize,
    name: PathBuf,
}

/// The frames of `path`, each with the name that its cube goes by. The files that it is made of join `inputs`.
fn list(path: &Path, inputs: &mut Vec<PathBuf>) -> Result<Vec<Listed>> {
    let (series, stem) = (Dataset::open_frames(path)?, path.file_stem().unwrap_or_default());
    refuse_mask(&series).map_err(|error| error.in_file(path))?;
    let count = series.shape().bands;
    inputs.extend(series.files().skip(1).map(PathBuf::from));
    let frame = |band: usize| {
        let mut name = stem.to_owned();
        name.push(if count > 1 { format!("-{:06}", band + 1) } else { String::new() });
        Listed {
            path: path.into(),
            band,
            name: path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default()),
        }
    };
    Ok((0..count).map(frame).collect())
}

impl Stream {
    /// One frame may go to a file. Any number go to a folder, under their own names, where none may be in the way
    /// unless it is to `skip_existing`. No cube replaces a frame or one of `other_inputs`.
    pub fn new(frames: Frames, output: Output, skip_existing: bool, other_inputs: &[&Path]) -> Result<Self> {
        let mut inputs: Vec<_> = other_inputs.iter().map(PathBuf::from).collect();
        let (queue, count) = match frames {
            Frames::Raw(reader, sample) => (Queue::Raw { reader, sample, has_ended: false }, None),
            Frames::Files(paths) => {
                let frames = |path: &PathBuf| {
                    list(path, &mut inputs)
                        .map_or_else(|error| vec![Err(error)], |frames| frames.into_iter().map(Ok).collect())
                };
                let listed: Vec<_> = paths.iter().flat_map(frames).collect();
                inputs.extend(paths);
                let count = listed.len();
                (Queue::Files(listed.into_iter()), Some(count))
            }
        };
        let mut batch = Batch::new(output, count)?;
        batch.skip_existing = skip_existing;
        if let Queue::Files(listed) = &queue {
            let names = listed.as_slice().iter().flatten().map(|frame| &*frame.name);
            batch.check(names, &inputs.iter().map(PathBuf::as_path).collect::<Vec<_>>())?;
        }
        Ok(Self { queue, batch, encoding: Encoding::default(), inputs, count })
    }

    /// How many there are, unless they are bare.
    pub fn frames(&self) -> Option<usize> {
        self.count
    }

    /// Makes every frame's cube. One that fails does not stop the rest.
    pub fn run(
        self,
        engine: &Engine,
        reconstructor: &Reconstructor,
        progress: Progress,
        tell: Failure,
    ) -> Result<Streamed> {
        let Self { queue, batch, encoding, inputs, count } = self;
        batch.prepare()?;
        let (shape, size, settings) =
            (reconstructor.shape(), reconstructor.calibration().frame(), engine.settings());
        // A frame and a cube, and as much again on their way through a GPU or a codec.
        let each = 2 * (size[0] * size[1] * size_of::<u16>() + shape.bytes());
        let threads =
            (settings.memory.saturating_sub(reconstructor.table_bytes()) / each).min(settings.threads.get());
        if threads == 0 {
            return Err(acutance_compute::Error::memory(reconstructor.table_bytes() + each).into());
        }

        // The frames of files were checked before any was made.
        let inputs: Vec<_> = inputs.iter().map(PathBuf::as_path).filter(|_| count.is_none()).collect();
        let (queue, outcomes) = (Mutex::new((queue, 0)), Mutex::new(Vec::new()));
        let (about, parameters) = (reconstructor.description(), reconstructor.parameters());
        let kind = Cube { shape, rank: 3, about, encoding, job: "reconstruct", parameters };
        let work = |_: &usize| -> Result<()> {
            let (mut frame, mut cube) =
                (Buffer::zeros(size[0] * size[1] * size_of::<f64>()), Buffer::zeros(shape.bytes()));
            let mut open = None;
            while let Some((index, read)) = next(&queue, &batch, size, &mut open, &mut frame) {
                let make = |read: Wanted| {
                    let Some((output, sample)) = read else { return Ok(None) };
                    let (staged, frame) =
                        (output.stage(&inputs)?, &frame[..size[0] * size[1] * sample.bytes()]);
                    let flaws = reconstructor.bytes(frame, sample, bytemuck::cast_slice_mut(&mut cube))?;
                    kind.write(&output, staged, |sink| Ok(sink.write(&shape.block(), &cube)?))?;
                    Ok(Some(Made { output: output.path, flaws }))
                };
                let outcome = read.and_then(make).inspect_err(|error| tell(error));
                outcomes.lock().unwrap().push((index, outcome));
                report(progress, count.map_or(0.0, |count| (index + 1) as f64 / count as f64))?;
            }
            Ok(())
        };
        let workers = vec![0; threads.min(count.unwrap_or(threads))];
        parallel::map(threads, &workers, work).into_iter().collect::<Result<()>>()?;

        let (mut outcomes, mut streamed) = (outcomes.into_inner().unwrap(), Streamed::default());
        outcomes.sort_by_key(|(index, _)| *index);
        for (_, outcome) in outcomes {
            match outcome {
                Ok(Some(made)) => streamed.made.push(made),
                Ok(None) => streamed.skipped += 1,
                Err(error) => streamed.failed.push(error),
            }
        }
        Ok(streamed)
    }
}

/// A frame's cube and its type, unless the cube is skipped.
type Wanted = Option<(Output, SampleType)>;

/// Reads the next frame into `pixels`, and gives its number. `open` is the file that this thread read last.
fn next(
    queue: &Mutex<(Queue, usize)>,
    batch: &Batch,
    size: [usize; 2],
    open: &mut Option<Dataset>,
    pixels: &mut [u8],
) -> Option<(usize, Result<Wanted>)> {
    let mut guard = queue.lock().unwrap();
    let (index, area) = (guard.1, size[0] * size[1]);
    guard.1 += 1;
    let wanted_output = |name: &Path| Some(batch.output(name)).filter(|output| !batch.skips(output));
    let read = match &mut guard.0 {
        Queue::Raw { has_ended: true, .. } => return None,
        Queue::Raw { reader, sample, has_ended } => {
            let (wanted, name) = (area * sample.bytes(), PathBuf::from(format!("frame-{:06}", index + 1)));
            let got = fill(reader, &mut pixels[..wanted]);
            *has_ended = !matches!(got, Ok(got) if got == wanted);
            match got {
                Ok(0) => return None,
                Ok(got) if got == wanted => Ok(wanted_output(&name).zip(Some(*sample))),
                Ok(got) => Err(Error::Invalid(format!(
                    "frame {} ends after {got} of its {wanted} bytes\n  check --raw-type",
                    index + 1
                ))),
                Err(error) => Err(Error::Invalid(format!("frame {}: {error}", index + 1))),
            }
        }
        Queue::Files(listed) => {
            let listed = listed.next()?;
            drop(guard);
            listed.and_then(|Listed { path, band, name }| {
                let Some(output) = wanted_output(&name) else { return Ok(None) };
                let kept = open.take().filter(|series| series.path() == path);
                let series = open.insert(kept.map_or_else(|| Dataset::open_frames(&path), Ok)?);
                let shape = series.shape();
                same_size([shape.width, shape.height], size, "the calibration's")
                    .map_err(|error| error.in_file(&path))?;
                series.read(
                    &Block { window: shape.window(), bands: band..band + 1 },
                    &mut pixels[..area * shape.sample.bytes()],
                )?;
                Ok(Some((output, shape.sample)))
            })
        }
    };
    Some((index, read))
}

/// Reads until `bytes` are full or the reader ends, and says how many came.
fn fill(reader: &mut dyn Read, bytes: &mut [u8]) -> io::Result<usize> {
    let mut got = 0;
    while got < bytes.len() {
        match reader.read(&mut bytes[got..]) {
            Ok(0) => break,
            Ok(more) => got += more,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(got)
}
