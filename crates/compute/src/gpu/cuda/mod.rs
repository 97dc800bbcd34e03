//! The back end for NVIDIA's GPUs: owned handles on the CUDA driver's objects.
//!
//! Every call needs the context to be current on its thread, which [`Context::enter`] sees to.
#![allow(unsafe_code)]

mod staging;
mod stream;

use std::ffi::CString;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, TryLockError};

use acutance_raster::Shape;
use cudarc::driver::{CudaContext, DriverError, result, sys};
pub(super) use staging::Staging;
pub(super) use stream::Stream;

use super::driver::{self, Driver, Limits, Module, Result, modules};
use super::{Description, Fault, Gpu, OnGpu};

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
pub(super) struct Context {
    handle: Arc<CudaContext>,
    modules: Arc<[OnceLock<Result<Loaded>>; Module::COUNT]>,
}

impl Context {
    fn enter(&self) -> Result<()> {
        Ok(self.handle.bind_to_thread()?)
    }

    /// Waits for the work on the default stream, and for whatever that was told to wait for.
    pub(super) fn wait_for_default_stream(&self) -> Result<()> {
        Ok(self.handle.default_stream().synchronize()?)
    }

    /// Fills `bytes` from those at `address`.
    pub(super) fn read(&self, address: u64, bytes: &mut [u8]) -> Result<()> {
        self.enter()?;
        // SAFETY: only `bytes` are written, and the copy has ended when this returns.
        Ok(unsafe { result::memcpy_dtoh_sync(bytes, address) }?)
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
        Ok(Self {
            context: Context { handle: CudaContext::new(index)?, modules: Arc::default() },
            turn: Mutex::default(),
        })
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
        release(&self.context.handle, || unsafe { result::free_sync(address) });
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
        Ok(Self { context: Arc::clone(&context.handle), handle })
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // SAFETY: this is the module's only owner.
        release(&self.context, || unsafe { result::module::unload(self.handle) });
    }
}
