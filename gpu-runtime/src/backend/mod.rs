//! What the runtime needs from a kind of device.
//!
//! A back end checks nothing and orders nothing across streams. Both happen once, above it.

pub(crate) mod cpu;
mod failure;
mod fill;
pub(crate) mod gpu;

pub(crate) use failure::{Failure, Source};
pub(crate) use fill::fill_pattern;

use crate::backend::cpu::execution;
use crate::backend::cpu::sim::Simulator;
use crate::model::error::{Error, Result};
use crate::model::kind::DeviceKind;
use crate::model::launch::{Limits, Shape};
use crate::model::mode::Mode;
use crate::model::table::{Code, KernelTable, ParamTable, Resources};
use crate::model::ticks::Tick;
use crate::model::tiling::{EncodedMap, TiledTensor};
use crate::os::thread_id::ThreadId;
use std::any::Any;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::Mutex;
use std::time::Duration;

pub(crate) type Found = (Info, &'static dyn Backend);

/// What is known of a device without starting it.
pub(crate) struct Info {
    pub kind: DeviceKind,
    pub model: String,
    pub target: String,
    pub driver: String,
    pub newest_ptx: Option<(u32, u32)>,
    pub wave_size: u32,
    pub multiprocessors: u32,
    pub shared_bytes: u32,
    pub axis_threads: u64,
    /// Whether it has clusters and tensor maps.
    pub is_hopper_or_later: bool,
    pub total_memory: usize,
    /// How much memory of dropped buffers the pool may keep.
    pub pooled_bytes: usize,
    /// The most that [`Stream::write`] takes.
    pub direct_write_bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Memory {
    Device,
    /// Host memory that the device reaches at the same address.
    Pinned,
}

pub(crate) trait Backend: Any + Send + Sync {
    /// Memory aligned to 256 bytes. Running out is an error of kind `OutOfMemory`.
    fn allocate(&'static self, memory: Memory, bytes: usize) -> Result<u64>;

    /// # Safety
    /// It was allocated with these arguments, and nothing uses it any more.
    unsafe fn free(&'static self, memory: Memory, address: u64, bytes: usize) -> Result<()>;

    fn free_memory(&'static self) -> Result<usize>;

    fn new_stream(&'static self) -> Result<Box<dyn Stream>>;

    /// Calls `work` so that its waits and queries do not spoil the captures of other threads.
    fn relax_captures(&'static self, work: &mut dyn FnMut()) -> Result<()> {
        work();
        Ok(())
    }

    /// An image that the driver refuses is an error of kind `NoImage`.
    fn load(&'static self, code: Code) -> Result<Box<dyn Program>>;

    /// How many blocks of this shape it can run at once.
    fn resident_blocks(&'static self, function: &Function, shape: &Shape) -> Result<u32>;

    /// Whether [`Stream::capture`] takes such a launch.
    fn can_capture(&'static self, _mode: Mode) -> bool {
        true
    }

    fn encode_tensor_map(&'static self, _tensor: &TiledTensor) -> Result<EncodedMap> {
        Err(Error::invalid("the device has no tensor maps"))
    }

    /// Without them, kernels sample plain memory in software.
    fn texture_units(&'static self) -> Option<gpu::texture::TextureUnits> {
        None
    }

    /// Sets the size of the driver's own heap for kernels, if `bytes` says so, and gives the size from
    /// before. `None` if it has no such heap.
    fn drivers_heap(&'static self, _bytes: Option<usize>) -> Result<Option<usize>> {
        Ok(None)
    }

    /// Gives each thread at least so much stack, where the driver cannot tell what a kernel needs.
    fn reserve_stack(&'static self, _bytes: usize) -> Result<()> {
        Ok(())
    }

    fn simulator(&'static self) -> Option<&'static Simulator> {
        None
    }
}

impl dyn Backend {
    /// [`Backend::relax_captures`], for work with a result.
    pub fn despite_captures<R>(&'static self, work: impl FnOnce() -> Result<R>) -> Result<R> {
        let (mut work, mut result) = (Some(work), None);
        self.relax_captures(&mut || result = work.take().map(|work| work()))?;
        result.unwrap_or_else(|| Err(Error::invalid("the back end skipped the work")))
    }
}

/// A loaded image.
pub(crate) trait Program: Send + Sync {
    fn kernel(&self, symbol: &str, resources: &Resources) -> Result<KernelInfo>;

    /// The address and the size.
    fn variable(&self, symbol: &str) -> Result<(u64, usize)>;
}

pub(crate) struct KernelInfo {
    pub entry: Entry,
    pub block_threads: u32,
    pub dynamic_shared_bytes: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum Entry {
    Gpu(gpu::Handle),
    Cpu(execution::Function),
}

/// A kernel on a device.
pub(crate) struct Function {
    /// The name of its module.
    pub module: &'static str,
    pub table: &'static KernelTable,
    pub entry: Entry,
    pub limits: Limits,
    pub uses_channel: bool,
    /// The last answer of [`Backend::resident_blocks`], and the shape that it was for.
    pub resident: Mutex<Option<(Shape, u32)>>,
}

/// One checked launch.
pub(crate) struct Call<'a> {
    pub function: &'static Function,
    pub shape: Shape,
    /// Where each parameter's value is. Not necessarily aligned.
    pub values: &'a [*const u8],
    /// The parameters that were given memory.
    pub pointers: &'a [Pointer],
    /// 0 if the kernel does not use the channel.
    pub channel: u64,
    /// What a failure calls this launch. Never 0.
    pub tick: Tick,
}

/// Starts like a `T*`, and like a `gpu::span<T>`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Pointer {
    pub address: u64,
    /// In elements, or in bytes for `void`.
    pub len: u64,
    /// The index among the kernel's parameters, which have the name and the mutability.
    pub param: usize,
}

impl Pointer {
    /// The length of a raw pointer.
    pub const UNKNOWN_LEN: u64 = u64::MAX;
}

impl Call<'_> {
    /// # Safety
    /// Each of `values` points to as many bytes as its parameter has.
    pub unsafe fn arguments(&self) -> impl Iterator<Item = (&ParamTable, &[MaybeUninit<u8>])> {
        let params = self.function.table.params.iter();
        params.zip(self.values).map(|(param, value)| {
            // SAFETY: the caller promises that many bytes.
            (param, unsafe {
                std::slice::from_raw_parts(value.cast(), param.size as usize)
            })
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Word {
    U8(u8),
    U16(u16),
    U32(u32),
}

impl Word {
    pub fn new(bytes: &[u8]) -> Self {
        match *bytes {
            [a, b, c, d] => Self::U32(u32::from_ne_bytes([a, b, c, d])),
            [a, b] => Self::U16(u16::from_ne_bytes([a, b])),
            _ => Self::U8(bytes[0]),
        }
    }
}

/// Work that runs in order. The `unsafe` methods need memory that stays valid until it has run.
pub(crate) trait Stream: Send + Sync {
    /// # Safety
    /// The values match the kernel's parameters, and the kernel keeps to them.
    unsafe fn launch(&self, call: &Call<'_>) -> Result<()>;

    /// # Safety
    /// `count` aligned words may be written.
    unsafe fn fill(&self, address: u64, word: Word, count: usize) -> Result<()>;

    /// # Safety
    /// Both ranges are valid, in device or host memory.
    unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()>;

    /// Has read `bytes` when it returns.
    ///
    /// # Safety
    /// That many bytes may be written.
    unsafe fn write(&self, to: u64, bytes: &[u8]) -> Result<()>;

    fn record(&self, kind: EventKind) -> Result<Event>;

    /// For an event that the driver does not know, it is the host that waits.
    fn wait(&self, event: &Event) -> Result<()>;

    fn synchronize(&self) -> Result<()>;

    fn is_idle(&self) -> Result<bool>;

    /// Called once users have dropped it and its ticks have ended. Another library may then
    /// destroy its own stream, while events of it live on.
    fn retire(&self) -> Result<()> {
        Ok(())
    }

    /// Whether [`take_failures`](Self::take_failures) would give one that fits.
    fn has_failure(&self, _fits: &dyn Fn(&Failure) -> bool) -> bool {
        false
    }

    /// Limits how long a thread's launches may poll, in a back end that needs no channel for it.
    /// One of them may be running.
    fn limit_polling(&self, _thread: ThreadId, _ticks: Range<Tick>) {}

    /// Takes the failures of finished launches that did not go through the channel.
    fn take_failures(&self) -> Vec<Failure> {
        Vec::new()
    }

    /// Makes a graph of the work that `issue` gives this stream. Without graphs, does not call it.
    fn capture(&self, _issue: &dyn Fn() -> Result<()>) -> Result<Option<Box<dyn Graph>>> {
        Ok(None)
    }

    fn is_capturing(&self) -> Result<bool> {
        Ok(false)
    }

    /// Blocks the host, in a way that leaves a capture of this stream intact.
    fn wait_outside_capture(&self, event: &Event) -> Result<()> {
        event.synchronize()
    }

    /// The driver's handle.
    fn raw(&self) -> Option<*mut c_void> {
        None
    }

    /// What another library gave to keep its stream alive.
    #[cfg(feature = "cudarc-0-19")]
    fn owner(&self) -> Option<&dyn Any> {
        None
    }
}

pub(crate) trait Graph: Send + Sync {
    /// # Safety
    /// As for the captured work, on this stream of the same device, and on one thread at a time.
    unsafe fn launch(&self, stream: &dyn Stream) -> Result<()>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EventKind {
    /// The cheapest.
    Ordering,
    Timed,
    /// A thread that waits for it does not spin.
    Sleeping,
}

pub(crate) enum Event {
    Gpu(gpu::Event),
    Cpu(cpu::Event),
}

impl Event {
    pub fn synchronize(&self) -> Result<()> {
        match self {
            Self::Gpu(event) => event.synchronize(),
            Self::Cpu(event) => {
                event.synchronize();
                Ok(())
            }
        }
    }

    pub fn is_complete(&self) -> Result<bool> {
        match self {
            Self::Gpu(event) => event.is_complete(),
            Self::Cpu(event) => Ok(event.is_complete()),
        }
    }

    /// Both are timed and complete.
    pub fn elapsed_since(&self, start: &Self) -> Result<Duration> {
        match (self, start) {
            (Self::Gpu(end), Self::Gpu(start)) => end.elapsed_since(start),
            (Self::Cpu(end), Self::Cpu(start)) => Ok(end.elapsed_since(start)),
            _ => Err(Error::invalid("the events are of different devices")),
        }
    }
}
