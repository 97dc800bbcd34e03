//! The back end for NVIDIA's GPUs: owned handles on the CUDA driver's objects.
//!
//! Every call needs the context to be current on its thread, which [`Context::enter`] sees to.
#![allow(unsafe_code)]

use std::ffi::{CString, c_void};
use std::ops::Range;
use std::ptr;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, TryLockError};

use acutance_raster::{Buffer, SampleType, Shape};
use cudarc::driver::{CudaContext, CudaStream, DriverError, result, sys};

use super::driver::{self, Call, Driver, Limits, Memory, Module, Result, modules};
use super::{Description, Fault, Gpu, OnGpu};
use crate::shared::launch::THREADS;

static PTX: [&str; Module::COUNT] = modules!("ptx");

/// The oldest driver that understands the embedded PTX.
const OLDEST_DRIVER: i32 = 12000;

impl From<DriverError> for Fault {
    fn from(error: DriverError) -> Self {
        Self(
            error
                .error_string()
                .map_or_else(|_| format!("{:?}", error.0), |text| text.to_string_lossy().into()),
        )
    }
}

pub(crate) fn is_installed() -> bool {
    // SAFETY: loading NVIDIA's library runs only its own initialisers.
    unsafe { sys::is_culib_present() }
}

/// The NVIDIA GPUs of this machine, or why there are none.
pub fn devices() -> Result<Vec<Description>> {
    if !is_installed() {
        return Err(Fault("NVIDIA's driver is not installed".into()));
    }
    let mut version = 0;
    // SAFETY: the pointer is to a live integer.
    unsafe { sys::cuDriverGetVersion(&mut version) }.result()?;
    if version < OLDEST_DRIVER {
        return Err(Fault("NVIDIA's driver is older than CUDA 12.0 (release 525)".into()));
    }
    result::init()?;
    let describe = |index| {
        let device = result::device::get(index)?;
        // SAFETY: the driver has just named this device.
        let memory = unsafe { result::device::total_mem(device) }?;
        Ok(Description { index: index as usize, name: result::device::get_name(device)?, memory })
    };
    (0..result::device::get_count()?).map(describe).collect()
}

/// A GPU's primary context, and the modules that the driver has compiled for it so far.
#[derive(Clone)]
pub(super) struct Context(Arc<CudaContext>, Arc<[OnceLock<Result<Loaded>>; Module::COUNT]>);

impl Context {
    fn enter(&self) -> Result<()> {
        Ok(self.0.bind_to_thread()?)
    }

    /// Waits for the work on the default stream, and for whatever that was told to wait for.
    pub(super) fn wait_for_default_stream(&self) -> Result<()> {
        Ok(self.0.default_stream().synchronize()?)
    }

    /// Fills `bytes` from those at `address`.
    pub(super) fn read(&self, address: u64, bytes: &mut [u8]) -> Result<()> {
        self.enter()?;
        // SAFETY: only `bytes` are written, and the copy has ended when this returns.
        Ok(unsafe { result::memcpy_dtoh_sync(bytes, address) }?)
    }

    /// Fills `rows`, of `width` bytes each, from those that start at `address` and lie `pitch` apart.
    pub(super) fn read_rows(&self, address: u64, pitch: usize, rows: &mut [u8], width: usize) -> Result<()> {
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
            dstHost: rows.as_mut_ptr().cast(),
            dstDevice: 0,
            dstArray: ptr::null_mut(),
            dstPitch: width,
            WidthInBytes: width,
            Height: rows.len() / width,
        };
        self.enter()?;
        // SAFETY: only `rows` is written, and the copy has ended when this returns. The plain call may refuse
        // a pitch that the driver did not choose.
        Ok(unsafe { sys::cuMemcpy2DUnaligned_v2(&copy) }.result()?)
    }
}

/// Frees something once the GPU can no longer be using it. Nothing can be done about a failure.
fn release(context: &CudaContext, free: impl FnOnce() -> std::result::Result<(), DriverError>) {
    context.synchronize().ok();
    free().ok();
}

pub(super) struct Cuda {
    context: Context,
    turn: Mutex<()>,
}

impl Cuda {
    pub(super) fn open(index: usize) -> Result<Self> {
        let count = devices()?.len();
        if index >= count {
            return Err(Fault(format!("this machine has {count} CUDA GPU(s), counted from 0")));
        }
        Ok(Self { context: Context(CudaContext::new(index)?, Arc::default()), turn: Mutex::default() })
    }
}

impl Driver for Cuda {
    fn limits(&self) -> Limits {
        Limits { buffer_bytes: usize::MAX, blocks: i32::MAX as usize }
    }

    fn allocate(&self, len: usize, contents: &[u8]) -> Result<u64> {
        assert!(contents.len() <= len);
        self.context.enter()?;
        // SAFETY: the host never dereferences the address, and any bits are valid samples.
        let address = unsafe { result::malloc_sync(len.max(1)) }?;
        if !contents.is_empty() {
            // SAFETY: the allocation is long enough.
            let copied = unsafe { result::memcpy_htod_sync(address, contents) }.map_err(Fault::from);
            // The copy may have returned with its last part still on the way.
            copied
                .and_then(|()| self.context.wait_for_default_stream())
                .inspect_err(|_| self.free(address))?;
        }
        Ok(address)
    }

    fn free(&self, address: u64) {
        // SAFETY: only the allocation's owner calls this, once.
        release(&self.context.0, || unsafe { result::free_sync(address) });
    }

    fn staging(self: Arc<Self>, len: usize) -> Result<Box<dyn driver::Staging>> {
        Ok(Box::new(Staging::new(&self.context, len)?))
    }

    /// Calls take microseconds, but a thread that meets another inside the driver is put to sleep for far longer.
    fn take_turn(&self) -> Option<MutexGuard<'_, ()>> {
        loop {
            match self.turn.try_lock() {
                Err(TryLockError::WouldBlock) => std::thread::yield_now(),
                taken => return taken.ok(),
            }
        }
    }

    fn context(&self) -> Option<&Context> {
        Some(&self.context)
    }
}

impl<'a> OnGpu<'a> {
    /// Borrows the raster at `address`, once the default stream's work is done.
    ///
    /// # Safety
    /// That must be `shape`'s bytes of this GPU's memory, which nothing else uses or frees in the meantime.
    pub unsafe fn borrow(gpu: &'a Gpu, address: u64, shape: Shape) -> Result<Self> {
        gpu.context()?.wait_for_default_stream()?;
        Ok(Self { gpu, address, shape })
    }
}

/// A module that the driver has compiled.
struct Loaded {
    context: Arc<CudaContext>,
    handle: sys::CUmodule,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl Send for Loaded {}
// SAFETY: as above; a loaded module never changes.
unsafe impl Sync for Loaded {}

impl Loaded {
    /// The context must be current.
    fn new(context: &Context, module: Module) -> Result<Self> {
        let ptx = CString::new(PTX[module.0]).expect("PTX is text");
        // SAFETY: the image is text that ends in a zero.
        let handle = unsafe { result::module::load_data(ptx.as_ptr().cast()) }?;
        Ok(Self { context: Arc::clone(&context.0), handle })
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // SAFETY: this is the module's only owner.
        release(&self.context, || unsafe { result::module::unload(self.handle) });
    }
}

pub(super) struct Stream {
    context: Context,
    stream: Arc<CudaStream>,
}

impl driver::Stream for Stream {
    fn call(
        &self,
        Call { module, kernel, blocks, samples, others, scalars, shared_bytes }: Call,
    ) -> Result<()> {
        // CubeCL appends the buffers' lengths, which unchecked kernels never read.
        let mut padded = [0_u64; 96];
        bytemuck::bytes_of_mut(&mut padded)[..scalars.len()].copy_from_slice(scalars);
        let mut arguments: [*mut c_void; 24] = [ptr::from_mut(&mut padded).cast(); 24];
        // The input and the output are passed once for each sample type.
        let addresses = samples.iter().flat_map(|address| [address; SampleType::ALL.len()]).chain(others);
        arguments
            .iter_mut()
            .zip(addresses)
            .for_each(|(argument, address)| *argument = ptr::from_ref(address).cast_mut().cast());

        self.context.enter()?;
        let module = self.context.1[module.0].get_or_init(|| Loaded::new(&self.context, module));
        let (module, mut function) = (module.as_ref().map_err(Fault::clone)?, ptr::null_mut());
        // SAFETY: the arguments match the one signature that the generator gives the module, and
        // are only copied, before the call returns. A kernel can touch only the GPU's memory.
        unsafe {
            sys::cuModuleGetFunction(&mut function, module.handle, kernel.as_ptr()).result()?;
            let (grid, block) = ((blocks[0] as u32, blocks[1] as u32, 1), (THREADS as u32, 1, 1));
            Ok(result::launch_kernel(
                function,
                grid,
                block,
                shared_bytes as u32,
                self.handle(),
                &mut arguments,
            )?)
        }
    }

    fn clear(&self, memory: &Memory) -> Result<()> {
        self.context.enter()?;
        // SAFETY: exactly the allocation is written, and it is freed only once the GPU is idle.
        Ok(unsafe { result::memset_d8_async(memory.at(0), 0, memory.len(), self.handle()) }?)
    }
}

impl Stream {
    pub(super) fn new(context: &Context) -> Result<Self> {
        Ok(Self { context: context.clone(), stream: context.0.new_stream()? })
    }

    /// Queues a copy of the start of `memory` over `raster`.
    pub(super) fn copy(&self, memory: &Memory, raster: &OnGpu) -> Result<()> {
        assert!(raster.shape.bytes() <= memory.len());
        self.context.enter()?;
        // SAFETY: both are long enough, and only the GPU's memory is touched.
        Ok(unsafe {
            result::memcpy_dtod_async(raster.address, memory.at(0), raster.shape.bytes(), self.handle())
        }?)
    }

    /// Queues making `pixels` NaN in every band of a `float32` raster.
    pub(super) fn blank(&self, raster: &OnGpu, pixels: Range<usize>) -> Result<()> {
        let (Shape { bands, sample, .. }, area) = (raster.shape, raster.shape.window().area());
        assert!(sample == SampleType::F32 && pixels.end <= area);
        let (first, pitch) = (raster.address + (pixels.start * sample.bytes()) as u64, area * sample.bytes());
        self.context.enter()?;
        // SAFETY: the pixels were checked to lie in the raster.
        Ok(unsafe {
            sys::cuMemsetD2D32Async(first, pitch, f32::NAN.to_bits(), pixels.len(), bands, self.handle())
        }
        .result()?)
    }

    pub(super) fn wait(&self) -> Result<()> {
        Ok(self.stream.synchronize()?)
    }

    fn handle(&self) -> sys::CUstream {
        self.stream.cu_stream()
    }
}

/// Its memory is page-locked.
struct Staging {
    stream: Stream,
    buffer: Buffer,
    /// A copy may be using the memory.
    is_busy: bool,
}

impl Staging {
    /// Locking our own huge pages is several times faster than asking the driver for memory.
    fn new(context: &Context, len: usize) -> Result<Self> {
        let (stream, mut buffer) = (Stream::new(context)?, Buffer::zeros(len));
        // Touched first, since the driver would fault the pages in while holding its lock.
        buffer.fill(0);
        // SAFETY: the pages never move, and are unlocked before they are freed.
        unsafe { sys::cuMemHostRegister_v2(buffer.as_mut_ptr().cast(), len, 0) }.result()?;
        Ok(Self { stream, buffer, is_busy: false })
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
        release(&self.stream.context.0, || unsafe {
            sys::cuMemHostUnregister(self.buffer.as_mut_ptr().cast()).result()
        });
    }
}
