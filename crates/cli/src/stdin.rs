//! Standard input that a signal can stop waiting for. The system would restart a plain read.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::signals;

/// The most that is read at once: several times what a pipe holds, and still within a core's cache.
const RUN_BYTES: usize = 256 << 10;
const RUNS_AHEAD: usize = 4;
/// Too short for anybody to notice after Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(100);

pub struct Stdin {
    runs: Receiver<io::Result<Vec<u8>>>,
    run: Cursor<Vec<u8>>,
}

impl Stdin {
    /// Leaves the waiting to a thread that nobody joins.
    pub fn start() -> Self {
        let (sender, runs) = mpsc::sync_channel(RUNS_AHEAD);
        thread::spawn(move || {
            let mut input = BufReader::with_capacity(RUN_BYTES, io::stdin());
            loop {
                let run = input.fill_buf().map(<[u8]>::to_vec);
                let has_ended = run.as_ref().is_ok_and(Vec::is_empty);
                input.consume(input.buffer().len());
                if has_ended || sender.send(run).is_err() {
                    break;
                }
            }
        });
        Self { runs, run: Cursor::default() }
    }
}

impl Read for Stdin {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        while self.run.fill_buf()?.is_empty() {
            match self.runs.recv_timeout(PATIENCE) {
                Ok(run) => self.run = Cursor::new(run?),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(_) if signals::has_come() => return Err(io::Error::other("stopped waiting for it")),
                Err(_) => {}
            }
        }
        self.run.read(bytes)
    }
}
