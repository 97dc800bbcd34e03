//! The way in and out: page-locked memory, with a stream that copies to and from it.

use std::ptr;

use acutance_raster::Buffer;
use cudarc::driver::sys;

use super::{Context, Stream, release};
use crate::gpu::driver::{self, Memory, Result};

pub(in crate::gpu) struct Staging {
    stream: Stream,
    buffer: Buffer,
    /// A copy may be using the memory.
    is_busy: bool,
}

impl Staging {
    /// Locking our own huge pages is several times faster than asking the driver for memory.
    pub(in crate::gpu) fn new(context: &Context, len: usize) -> Result<Self> {
        let (stream, mut buffer) = (Stream::new(context)?, Buffer::zeros(len));
        // Touched first, since the driver would fault the pages in while holding its lock.
        buffer.fill(0);
        // SAFETY: the pages never move, and are unlocked before they are freed.
        unsafe { sys::cuMemHostRegister_v2(buffer.as_mut_ptr().cast(), len, 0) }.result()?;
        Ok(Self { stream, buffer, is_busy: false })
    }

    /// Queues a copy, to byte `to`, of `height` rows of `width` bytes that start at `address` and lie `pitch` apart.
    pub(in crate::gpu) fn download_rows(
        &mut self,
        to: usize,
        address: u64,
        pitch: usize,
        [width, height]: [usize; 2],
    ) -> Result<()> {
        let copy = sys::CUDA_MEMCPY2D {
            srcXInBytes: 0,
            srcY: 0,
            srcMemoryType: sys::CUmemorytype::CU_MEMORYTYPE_DEVICE,
            srcHost: ptr::null(),
            srcDevice: address,
            srcArray: ptr::null_mut(),
            srcPitch: pitch,
            dstXInBytes: 0,
            dstY: 0,
            dstMemoryType: sys::CUmemorytype::CU_MEMORYTYPE_HOST,
            dstHost: self.buffer[to..][..width * height].as_mut_ptr().cast(),
            dstDevice: 0,
            dstArray: ptr::null_mut(),
            dstPitch: width,
            WidthInBytes: width,
            Height: height,
        };
        self.is_busy = true;
        self.stream.context.enter()?;
        // SAFETY: the buffer was checked to be long enough, and the host keeps off until the stream is idle.
        Ok(unsafe { sys::cuMemcpy2DAsync_v2(&copy, self.stream.handle()) }.result()?)
    }

    fn start_copy(&mut self, memory: &Memory, len: usize) -> Result<()> {
        assert!(len <= self.buffer.len().min(memory.len()));
        self.is_busy = true;
        self.stream.context.enter()
    }
}

impl driver::Staging for Staging {
    fn len(&self) -> usize {
        self.buffer.len()
    }

    fn stream(&self) -> &dyn driver::Stream {
        &self.stream
    }

    fn is_idle(&mut self) -> bool {
        // SAFETY: the stream is alive.
        let state = self.stream.context.enter().map(|()| unsafe { sys::cuStreamQuery(self.stream.handle()) });
        self.is_busy &= !matches!(state, Ok(sys::CUresult::CUDA_SUCCESS));
        !matches!(state, Ok(sys::CUresult::CUDA_ERROR_NOT_READY))
    }

    fn bytes(&mut self) -> Result<&mut [u8]> {
        if self.is_busy {
            self.stream.wait()?;
            self.is_busy = false;
        }
        Ok(&mut self.buffer)
    }

    fn received(&mut self) -> Result<&[u8]> {
        Ok(self.bytes()?)
    }

    fn upload(&mut self, memory: &Memory, len: usize) -> Result<()> {
        self.start_copy(memory, len)?;
        // SAFETY: both sides are long enough, and the host keeps off until the stream is idle.
        Ok(unsafe {
            sys::cuMemcpyHtoDAsync_v2(
                memory.at(0),
                self.buffer.as_mut_ptr().cast(),
                len,
                self.stream.handle(),
            )
        }
        .result()?)
    }

    fn download(&mut self, memory: &Memory, len: usize) -> Result<()> {
        self.start_copy(memory, len)?;
        // SAFETY: as for `upload`.
        Ok(unsafe {
            sys::cuMemcpyDtoHAsync_v2(
                self.buffer.as_mut_ptr().cast(),
                memory.at(0),
                len,
                self.stream.handle(),
            )
        }
        .result()?)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // SAFETY: this is the allocation's only owner.
        release(&self.stream.context.handle, || unsafe {
            sys::cuMemHostUnregister(self.buffer.as_mut_ptr().cast()).result()
        });
    }
}
