//! Strips too large to hold, each decoded once into a nameless temporary file that can be read anywhere.

use std::io::{self, BufReader, Read, Write};
use std::sync::{Mutex, OnceLock};

use positioned_io::{Cursor, RandomAccessFile, WriteAt};

use super::runs::{RUN_BYTES, Strips};
use super::{Compression, Layout, codec};
use crate::input::Input;
use crate::{Block, Grain, Problem};

/// Up to this size a strip is decoded in memory, where each thread may hold three times as much.
const LARGEST_HELD: usize = 16 << 20;

pub(crate) struct Spool {
    layout: Layout,
    file: OnceLock<RandomAccessFile>,
    is_decoded: Vec<Mutex<bool>>,
}

impl Spool {
    /// One for the strips of `layout`, if they need it.
    pub(crate) fn of(layout: Layout) -> Option<Self> {
        let can_stream = layout.tile_width.is_none() && layout.compression != Compression::Jpeg;
        (can_stream && layout.chunk_bytes() > LARGEST_HELD).then(|| Self {
            layout,
            file: OnceLock::new(),
            is_decoded: (0..layout.chunk_count()).map(|_| Mutex::default()).collect(),
        })
    }

    pub(crate) fn grain(&self) -> Grain {
        Grain { bytes_per_thread: 4 * RUN_BYTES.max(self.layout.row_bytes()), ..self.layout.grain() }
    }

    /// Reads `block` of the strips that lie at `chunks` of `source`. One of no length repeats `fill`.
    pub(crate) fn read(
        &self,
        (source, chunks, fill): (&Input, &[(u64, u64)], &[u8]),
        block: &Block,
        pixels: &mut [u8],
    ) -> Result<(), Problem> {
        let file = match self.file.get() {
            Some(file) => file,
            None => tempfile::tempfile()
                .and_then(|file| file.set_len(self.layout.shape.bytes() as u64).map(|()| file))
                .and_then(RandomAccessFile::try_new)
                .map(|file| self.file.get_or_init(|| file))
                .map_err(no_room)?,
        };
        let start = |index: usize| {
            let Block { window, bands } = self.layout.stored(index);
            (bands.start * self.layout.shape.window().area() * fill.len()
                + window.row * self.layout.row_bytes()) as u64
        };
        // Threads that want the same strips start on different ones.
        for wait in [false, true] {
            for index in self.layout.chunks_in(block).filter(|index| chunks[*index].1 > 0) {
                let state = &self.is_decoded[index];
                let state = if wait { Some(state.lock().unwrap()) } else { state.try_lock().ok() };
                if let Some(mut is_decoded) = state.filter(|is_decoded| !**is_decoded) {
                    let left = self.layout.covered(index).window.height;
                    let rows = Rows {
                        layout: &self.layout,
                        held: Vec::new(),
                        left,
                        padding: 0,
                        file,
                        at: start(index),
                        fault: None,
                    };
                    rows.fill_from(source, chunks[index])?;
                    *is_decoded = true;
                }
            }
        }
        Strips { layout: &self.layout.decoded(), file, start }.read(block, pixels)?;
        for index in self.layout.chunks_in(block).filter(|index| chunks[*index].1 == 0) {
            let Block { window, bands } = self.layout.stored(index).clipped_to(block);
            for band in bands {
                let sparse = &mut pixels[block.index(band, window.col, window.row) * fill.len()..]
                    [..window.area() * fill.len()];
                sparse.chunks_exact_mut(fill.len()).for_each(|sample| sample.copy_from_slice(fill));
            }
        }
        Ok(())
    }
}

fn no_room(error: io::Error) -> Problem {
    let folder = std::env::temp_dir();
    Problem::Unsupported(format!(
        "its strips cannot be unpacked in {}: {error}\n  set TMPDIR",
        folder.display()
    ))
}

/// Takes what a codec gives, and stores it as rows of samples.
struct Rows<'a> {
    layout: &'a Layout,
    held: Vec<u8>,
    /// The rows still to be stored, and where the next goes.
    left: usize,
    file: &'a RandomAccessFile,
    at: u64,
    /// The bytes that came after the last row.
    padding: usize,
    /// A failure to store, which the codec would pass off as its own.
    fault: Option<io::Error>,
}

impl Rows<'_> {
    fn fill_from(mut self, source: &Input, (offset, length): (u64, u64)) -> Result<(), Problem> {
        let packed = BufReader::with_capacity(RUN_BYTES, Cursor::new_pos(source, offset).take(length));
        let poured = codec::pour(self.layout.compression, packed, &mut self).and_then(|()| self.flush());
        match (self.fault, poured) {
            (Some(fault), _) => Err(no_room(fault)),
            (_, Ok(())) if self.left == 0 => Ok(()),
            (_, Ok(())) => Err(Problem::Corrupt(format!("a strip lacks its last {} rows", self.left))),
            (_, Err(error)) => Err(Problem::Corrupt(format!("a strip cannot be unpacked: {error}"))),
        }
    }

    fn store(&mut self, samples: &[u8]) -> io::Result<()> {
        self.file.write_all_at(self.at, samples)?;
        self.at += samples.len() as u64;
        Ok(())
    }
}

impl Write for Rows<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A last strip may be padded to the full height, and no further.
        if self.padding > self.layout.chunk_bytes() {
            return Err(io::Error::other("it holds more than its pixels"));
        }
        self.held.extend(bytes);
        if self.held.len() >= RUN_BYTES {
            self.flush()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let rows = self.left.min(self.held.len() / self.layout.stored_row_bytes());
        let mut samples: Vec<_> = self.held.drain(..rows * self.layout.stored_row_bytes()).collect();
        codec::to_samples(self.layout, &mut samples);
        self.left -= rows;
        if self.left == 0 {
            self.padding += self.held.drain(..).len();
        }
        self.store(&samples).map_err(|fault| self.fault.insert(fault).kind().into())
    }
}
