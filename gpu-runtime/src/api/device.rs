//! A GPU or the CPU.

use crate::api::element::Element;
use crate::api::graph::{Graph, Recorder};
use crate::api::memory::{Buffer, PinnedBuffer};
use crate::api::module::Module;
use crate::api::stream::Stream;
use crate::engine::device::DeviceState;
use crate::engine::failure::Claim;
use crate::engine::stream::StreamHandle;
use crate::engine::{discovery, heap, order, output};
use crate::model::error::{Error, Result};
use crate::model::kind::DeviceKind;
use std::fmt;
use std::hash::{Hash, Hasher};

/// A GPU, the CPU or the simulator.
///
/// This is a cheap handle: all handles of one name are one device, which stays open for the life
/// of the process. Work given to a device goes on its [default stream](Self::default_stream).
#[derive(Clone)]
#[repr(transparent)]
pub struct Device {
    pub(crate) state: &'static DeviceState,
}

impl Device {
    fn new(state: &'static DeviceState) -> Self {
        Self { state }
    }

    #[inline]
    pub(super) fn from_ref<'a>(state: &'a &'static DeviceState) -> &'a Self {
        // SAFETY: a device is a transparent wrapper of that reference.
        unsafe { &*std::ptr::from_ref(state).cast() }
    }

    /// Every GPU whose driver works, then the CPU. A GPU costs nothing until it is used.
    pub fn all() -> Vec<Device> {
        discovery::all().into_iter().map(Self::new).collect()
    }

    /// Why each driver or GPU that [`all`](Self::all) leaves out is left out.
    ///
    /// The kind is [`NoDevice`](crate::ErrorKind::NoDevice) where the machine has no such GPU.
    pub fn unavailable() -> Vec<Error> {
        discovery::unavailable()
    }

    /// The device with this name: `cuda:N`, `hip:N`, `cpu`, `cpu:wave64`, `sim` or `sim:wave64`.
    ///
    /// `cuda` and `hip` stand for device 0. The error lists the devices that there are. Its kind is
    /// [`NoDevice`](crate::ErrorKind::NoDevice) only if the machine has no such device, and
    /// otherwise the cause's.
    pub fn open(name: &str) -> Result<Device> {
        discovery::open(name).map(Self::new)
    }

    /// The name that [`open`](Self::open) takes, such as `cuda:0`.
    pub fn name(&self) -> &str {
        &self.state.name
    }

    /// The product's name, such as `NVIDIA H100`.
    pub fn model(&self) -> &str {
        &self.state.info.model
    }

    /// The back end.
    pub fn kind(&self) -> DeviceKind {
        self.state.info.kind
    }

    /// Whether kernels run on the host's processor, in the simulator or not.
    pub fn is_cpu(&self) -> bool {
        self.state.is_cpu()
    }

    /// The build target that suits it best, such as `sm_90`, `gfx942` or `cpu`.
    pub fn target(&self) -> &str {
        &self.state.info.target
    }

    /// The driver and its version, such as `CUDA 13.0`.
    pub fn driver(&self) -> &str {
        &self.state.info.driver
    }

    /// The lanes in a wave: 32 or 64.
    pub fn wave_size(&self) -> u32 {
        self.state.info.wave_size
    }

    /// The number of multiprocessors, compute units or CPU threads.
    pub fn multiprocessors(&self) -> u32 {
        self.state.info.multiprocessors
    }

    /// The most shared memory that a block may have, static and dynamic together.
    pub fn max_shared_bytes(&self) -> usize {
        self.state.info.shared_bytes as usize
    }

    /// The size of its memory in bytes.
    pub fn total_memory(&self) -> usize {
        self.state.info.total_memory
    }

    /// The bytes that the driver has free. That leaves out what the pool keeps for reuse.
    pub fn free_memory(&self) -> Result<usize> {
        (self.state.backend.free_memory()).map_err(|e| self.state.explain(e, "measuring memory"))
    }

    /// Gives the memory of dropped buffers back to the driver, waiting for the work that uses it.
    pub fn trim_memory(&self) -> Result<()> {
        let _presence = self.state.enter()?;
        self.state.channels.clear();
        (self.state.pool.clear(self.state)).map_err(|e| self.state.explain(e, "freeing memory"))
    }

    /// The size in bytes of the heap from which `malloc` and `new` in kernels take their memory.
    pub fn heap_size(&self) -> Result<usize> {
        let _presence = self.state.enter()?;
        heap::size(self.state).map_err(|e| self.state.explain(e, "measuring the heap"))
    }

    /// Sets that size, which is 8 MiB by default. NVIDIA's driver may round it up.
    ///
    /// Call this before the first use of a module whose kernels allocate. A later change is an error.
    pub fn set_heap_size(&self, bytes: usize) -> Result<()> {
        let _presence = self.state.enter()?;
        heap::set_size(self.state, bytes).map_err(|e| self.state.explain(e, "sizing the heap"))
    }

    /// The stream that takes the work given to the device itself.
    ///
    /// It is an ordinary stream, not CUDA's null stream.
    #[inline]
    pub fn default_stream(&self) -> Result<&Stream> {
        self.state.default_stream().map(Stream::from_ref)
    }

    /// A new stream, whose work may overlap that of the others.
    pub fn new_stream(&self) -> Result<Stream> {
        let _presence = self.state.enter()?;
        StreamHandle::create(self.state, false)
            .map(Stream)
            .map_err(|e| self.state.explain(e, "creating a stream"))
    }

    /// A buffer with a copy of `values`, which are read before this returns.
    pub fn upload<T: Element>(&self, values: &[T]) -> Result<Buffer<T>> {
        self.default_stream()?.upload(values)
    }

    /// A buffer of `len` elements whose bytes are all zero.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        self.default_stream()?.zeros(len)
    }

    /// Page-locked host memory for `len` elements, all zero.
    pub fn pinned<T: Element>(&self, len: usize) -> Result<PinnedBuffer<T>> {
        PinnedBuffer::zeros(self.state, len)
    }

    /// Waits for the work on all the device's streams, and prints what it printed.
    ///
    /// Fails if a kernel that this thread launched failed an assertion.
    pub fn synchronize(&self) -> Result<()> {
        let _presence = self.state.enter()?;
        let wait = || {
            order::synchronize_all(self.state)?;
            self.state.pool.shed(self.state)
        };
        wait().map_err(|e| self.state.explain(e, "synchronizing"))?;
        self.state.unclaimed.report(Claim::own())
    }

    /// Runs `launches`, waits for them, and returns what they printed.
    ///
    /// Only launches and replays that the calling thread makes on this device count, so tests can
    /// run in parallel. After a failure, the text goes to stdout.
    pub fn capture_output(&self, launches: impl FnOnce() -> Result<()>) -> Result<String> {
        let capture = output::Capture::start(self.state);
        let launched = launches();
        let finished = self.synchronize();
        launched.and(finished).map(|()| capture.finish())
    }

    /// Sets how many steps the simulator gives each block of later launches, before it reports a
    /// kernel that never ends. A step is one thread's trip round a loop.
    ///
    /// The default is `GPU_SIM_STEPS`, or else 250 million. Other devices have no limit.
    pub fn set_step_limit(&self, steps: u64) {
        if let Some(simulator) = self.state.backend.simulator() {
            simulator.set_step_limit(steps);
        }
    }

    /// Records the work that `launches` gives to the [`Recorder`], without running it.
    pub fn record_graph(&self, launches: impl FnOnce(&Recorder) -> Result<()>) -> Result<Graph> {
        let recorder = Recorder::new(self);
        launches(&recorder)?;
        let _presence = self.state.enter()?;
        (recorder.finish()).map_err(|e| self.state.explain(e, "recording a graph"))
    }
}

/// The device that `GPU_DEVICE` names, or else the best one that can run all the modules.
pub fn best_device(modules: &[&'static Module]) -> Result<Device> {
    let tables: Vec<_> = modules.iter().map(|module| module.table()).collect();
    discovery::best_device(&tables).map(Device::new)
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.state, other.state)
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(self.state, hasher);
    }
}

/// Such as `cuda:0 (NVIDIA H100, sm_90)`.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.state.fmt(f)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.name()).finish()
    }
}
