//! The way in and out: two buffers that the host maps between rounds.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use acutance_raster::Buffer;
use wgpu::{BufferAsyncError, BufferUsages, MapMode, PollType};

use super::stream::Stream;
use super::{Portable, fault};
use crate::gpu::driver::{self, Memory, Result};

pub(super) struct Staging {
    stream: Stream,
    /// What the threads fill, since mapped memory may be very slow to read back or to write out of order.
    host: Buffer,
    inward: wgpu::Buffer,
    outward: wgpu::Buffer,
    round: Round,
}

enum Round {
    /// With what it downloaded.
    Over(Option<wgpu::BufferView>),
    /// It is being queued, or it failed.
    Open,
    /// It has been submitted, and so many of the buffers have yet to be mapped.
    Running(wgpu::SubmissionIndex, Receiver<std::result::Result<(), BufferAsyncError>>, usize),
}

/// A copy's length, in the whole words that wgpu moves.
fn words(len: usize) -> u64 {
    (len as u64).next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT)
}

impl Staging {
    pub(super) fn new(gpu: Arc<Portable>, len: usize) -> Result<Self> {
        Ok(Self {
            inward: gpu.buffer(len, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC, true)?,
            outward: gpu.buffer(len, BufferUsages::MAP_READ | BufferUsages::COPY_DST, false)?,
            stream: Stream::new(gpu)?,
            host: Buffer::zeros(len),
            round: Round::Over(None),
        })
    }

    /// Whether the round is over, after waiting for that if `waits`.
    fn advance(&mut self, waits: bool) -> Result<bool> {
        while let Round::Running(submission, mapped, left) = &mut self.round {
            let wait = PollType::Wait { submission_index: Some(submission.clone()), timeout: None };
            self.stream.gpu.device.poll(if waits { wait } else { PollType::Poll }).map_err(fault)?;
            // Another thread's poll may be about to tell us.
            match mapped.recv_timeout(Duration::from_micros(if waits { 100 } else { 0 })) {
                Ok(Ok(())) if *left > 1 => *left -= 1,
                Ok(Ok(())) => {
                    self.round = Round::Over(Some(self.outward.get_mapped_range(..).map_err(fault)?))
                }
                Err(RecvTimeoutError::Timeout) if waits => {}
                Err(RecvTimeoutError::Timeout) => return Ok(false),
                _ => self.round = Round::Open,
            }
        }
        if let Round::Over(_) = self.round {
            Ok(true)
        } else {
            Err(fault("the GPU did not return its results"))
        }
    }
}

impl driver::Staging for Staging {
    fn len(&self) -> usize {
        self.host.len()
    }

    fn stream(&self) -> &dyn driver::Stream {
        &self.stream
    }

    fn is_idle(&mut self) -> bool {
        self.advance(false).unwrap_or(true)
    }

    fn bytes(&mut self) -> Result<&mut [u8]> {
        self.advance(true).map(|_| &mut *self.host)
    }

    fn received(&mut self) -> Result<&[u8]> {
        self.advance(true)?;
        Ok(if let Round::Over(Some(view)) = &self.round { view } else { &[] })
    }

    fn upload(&mut self, memory: &Memory, len: usize) -> Result<()> {
        self.advance(true)?;
        if let Round::Over(Some(view)) = std::mem::replace(&mut self.round, Round::Open) {
            drop(view);
            self.stream.gpu.checked(|| self.outward.unmap())?;
        }
        self.inward.get_mapped_range_mut(..).map_err(fault)?.slice(..len).copy_from_slice(&self.host[..len]);
        self.stream.record(|encoder| {
            self.inward.unmap();
            encoder.copy_buffer_to_buffer(&self.inward, 0, &self.stream.buffer_of(memory), 0, words(len));
        })
    }

    fn download(&mut self, memory: &Memory, len: usize) -> Result<()> {
        let (tell, mapped) = channel();
        self.stream.record(|encoder| {
            encoder.copy_buffer_to_buffer(&self.stream.buffer_of(memory), 0, &self.outward, 0, words(len));
            for (buffer, mode) in [(&self.inward, MapMode::Write), (&self.outward, MapMode::Read)] {
                let tell = tell.clone();
                encoder.map_buffer_on_submit(buffer, mode, .., move |outcome| drop(tell.send(outcome)));
            }
        })?;
        self.round = Round::Running(self.stream.submit()?, mapped, 2);
        Ok(())
    }
}
