//! One GPU: its context, its memory, and whether it still works.

use super::api::{Api, Handle, Status};
use super::driver::Driver;
use super::program::GpuProgram;
use super::stream::{EventPool, GpuStream};
use super::texture::TextureUnits;
use super::{api, modes, tensor_map};
use crate::backend::{Backend, Function, Info, Memory, Program, Stream};
use crate::model::error::{Error, ErrorKind, Result};
use crate::model::kind::DeviceKind;
use crate::model::launch::Shape;
use crate::model::mode::Mode;
use crate::model::table::Code;
use crate::model::tiling::{EncodedMap, TiledTensor};
use crate::os::presence;
use crate::os::sync::lock;
use gpu_abi::amdgcn::Borrower;
use std::any::Any;
use std::cell::Cell;
use std::ffi::c_int;
use std::sync::{Mutex, OnceLock};

/// What a block may have without asking for more.
const PLAIN_SHARED_BYTES: u32 = 48 << 10;

thread_local! {
    /// The context that was current when we last looked.
    static LEFT_CURRENT: Cell<Handle> = const { Cell::new(Handle::NULL) };
}

pub(crate) struct Context {
    pub(super) driver: &'static Driver,
    pub(super) shared_bytes: u32,
    pub(super) multiprocessors: u32,
    pub(super) events: EventPool,
    pub(super) borrower: Option<&'static Borrower>,
    device: c_int,
    /// The primary context, which other libraries share. Retained at the first use.
    handle: OnceLock<Handle>,
    starting: Mutex<()>,
    fault: OnceLock<Error>,
    /// That of the process which opened the driver.
    generation: u32,
}

/// Proof that the context is the thread's current one. Dropping it restores any other.
pub(super) struct Entered {
    context: &'static Context,
    pub api: &'static Api,
    previous: Handle,
}

impl Context {
    pub(super) fn new(driver: &'static Driver, device: c_int, info: &Info) -> Self {
        Self {
            driver,
            shared_bytes: info.shared_bytes,
            multiprocessors: info.multiprocessors,
            events: EventPool::default(),
            borrower: Borrower::named(&info.target),
            device,
            handle: OnceLock::new(),
            starting: Mutex::default(),
            fault: OnceLock::new(),
            generation: presence::generation(),
        }
    }

    #[inline]
    pub(crate) fn handle(&self) -> Result<Handle> {
        self.handle.get().map_or_else(|| self.start(), |it| Ok(*it))
    }

    #[cold]
    fn start(&self) -> Result<Handle> {
        let _starting = lock(&self.starting);
        if let Some(handle) = self.handle.get() {
            return Ok(*handle);
        }
        let handle = self.driver.vendor.retain(self.driver, self.device)?;
        Ok(*self.handle.get_or_init(|| handle))
    }

    #[inline]
    pub(super) fn enter(&'static self) -> Result<Entered> {
        if self.is_lost() {
            return Err(self
                .fault
                .get()
                .cloned()
                .unwrap_or_else(presence::parents_driver));
        }
        let (driver, handle) = (self.driver, self.handle()?);
        let judge = |error| self.recognize_fault(error);
        let mut previous = driver.vendor.current(driver).map_err(judge)?;
        if previous == handle {
            previous = Handle::NULL;
        } else {
            (driver.vendor.make_current(driver, handle)).map_err(judge)?;
        }
        if previous == Handle::NULL {
            LEFT_CURRENT.set(handle);
        }
        Ok(Entered {
            context: self,
            api: &driver.api,
            previous,
        })
    }

    /// Whether it works and is the thread's current one, unless another library has changed that.
    #[inline]
    pub(super) fn is_probably_current(&self) -> bool {
        self.handle.get() == Some(&LEFT_CURRENT.get()) && !self.is_lost()
    }

    #[inline]
    pub(super) fn is_lost(&self) -> bool {
        self.fault.get().is_some() || self.generation != presence::generation()
    }

    /// Whether a block has more shared memory than it may have without asking for it.
    #[inline]
    pub(super) fn is_roomy(&self, function: &Function, shape: &Shape) -> bool {
        let static_bytes = self.shared_bytes - function.limits.dynamic_shared_bytes;
        static_bytes + shape.shared_bytes > PLAIN_SHARED_BYTES
    }

    #[cold]
    fn recognize_fault(&self, error: Error) -> Error {
        match error.driver_code() {
            Some(status) if self.driver.vendor.is_fatal(status) => {
                self.error("selecting the device", status)
            }
            _ => error,
        }
    }

    /// # Safety
    /// The stream belongs to this context, and is valid for as long as `owner` lives.
    pub(crate) unsafe fn adopt(
        &'static self,
        stream: Handle,
        owner: Box<dyn Any + Send + Sync>,
    ) -> Box<dyn Stream> {
        Box::new(GpuStream::new(self, stream, Some(owner)))
    }

    #[cold]
    pub(super) fn error(&self, function: &str, status: Status) -> Error {
        let error = |kind| self.driver.error(kind, function, status);
        match status {
            api::NOT_FOUND => error(ErrorKind::NotFound),
            _ if self.driver.vendor.is_fatal(status) => {
                let fault = self.fault.get_or_init(|| {
                    error(ErrorKind::DeviceLost).append(
                        "\nthe device is unusable until the process ends; if a kernel faulted, \
                         run with GPU_DEVICE=sim to find the access",
                    )
                });
                fault.clone()
            }
            _ => error(ErrorKind::Driver),
        }
    }
}

impl Entered {
    #[inline]
    pub fn check(&self, function: &str, status: Status) -> Result<()> {
        match status {
            api::SUCCESS => Ok(()),
            _ => Err(self.context.error(function, status)),
        }
    }

    /// For a query, which answers through its status.
    pub fn is_ready(&self, function: &str, status: Status) -> Result<bool> {
        match status {
            api::NOT_READY => Ok(false),
            _ => self.check(function, status).map(|()| true),
        }
    }
}

impl Drop for Entered {
    #[inline]
    fn drop(&mut self) {
        if self.previous != Handle::NULL {
            let driver = self.context.driver;
            // The work itself is done, and our next call selects its context again.
            let _ = driver.vendor.make_current(driver, self.previous);
        }
    }
}

impl Backend for Context {
    fn allocate(&'static self, memory: Memory, bytes: usize) -> Result<u64> {
        let on = self.enter()?;
        let mut address = 0;
        let flags = api::PINNED_PORTABLE | api::PINNED_MAPPED;
        // SAFETY: `address` is there to be written.
        let allocated = unsafe {
            match memory {
                Memory::Device => call!(on, on.api.allocate, &mut address, bytes),
                Memory::Pinned => call!(on, on.api.allocate_pinned, &mut address, bytes, flags),
            }
        };
        match allocated.as_ref().map_err(Error::driver_code) {
            Err(Some(api::OUT_OF_MEMORY)) => Err(Error::out_of_memory(bytes, self.free_memory()?)),
            _ => allocated.map(|()| address),
        }
    }

    unsafe fn free(&'static self, memory: Memory, address: u64, _: usize) -> Result<()> {
        let on = self.enter()?;
        // SAFETY: the caller allocated it as this kind of memory, and is done with it.
        unsafe {
            match memory {
                Memory::Device => call!(on, on.api.free, address),
                Memory::Pinned => call!(on, on.api.free_pinned, address),
            }
        }
    }

    fn free_memory(&'static self) -> Result<usize> {
        let on = self.enter()?;
        let (mut free, mut total) = (0, 0);
        // SAFETY: both are there to be written.
        unsafe { call!(on, on.api.memory_info, &mut free, &mut total)? };
        Ok(free)
    }

    fn new_stream(&'static self) -> Result<Box<dyn Stream>> {
        let on = self.enter()?;
        let mut stream = Handle::NULL;
        // SAFETY: `stream` is there to be written.
        unsafe {
            call!(
                on,
                on.api.stream_create,
                &mut stream,
                api::STREAM_NON_BLOCKING
            )?
        };
        Ok(Box::new(GpuStream::new(self, stream, None)))
    }

    fn relax_captures(&'static self, work: &mut dyn FnMut()) -> Result<()> {
        let Some(api) = &self.driver.graphs else {
            work();
            return Ok(());
        };
        let on = self.enter()?;
        let mut mode = api::CAPTURE_RELAXED;
        // SAFETY: `mode` is there to be written, and the second exchange undoes the first.
        let mut exchange = || unsafe { call!(on, api.exchange_capture_mode, &mut mode) };
        exchange()?;
        work();
        exchange()
    }

    fn texture_units(&'static self) -> Option<TextureUnits> {
        (self.driver.kind == DeviceKind::Cuda).then_some(TextureUnits(self))
    }

    fn drivers_heap(&'static self, bytes: Option<usize>) -> Result<Option<usize>> {
        super::heap::exchange_size(self, bytes)
    }

    fn reserve_stack(&'static self, bytes: usize) -> Result<()> {
        super::heap::reserve_stack(self, bytes)
    }

    fn load(&'static self, code: Code) -> Result<Box<dyn Program>> {
        Ok(Box::new(GpuProgram::load(self, code)?))
    }

    fn resident_blocks(&'static self, function: &Function, shape: &Shape) -> Result<u32> {
        modes::resident_blocks(self, function, shape)
    }

    fn encode_tensor_map(&'static self, tensor: &TiledTensor) -> Result<EncodedMap> {
        tensor_map::encode(self, tensor)
    }

    fn can_capture(&'static self, mode: Mode) -> bool {
        modes::can_capture(self.driver, mode)
    }
}
