//! The simulator: the CPU back end, with code that checks each access.
//!
//! The checks that pass are compiled into the kernels. This side knows the buffers, decides the
//! harder questions of order, and words the findings. A launch runs its blocks in order on one
//! thread and stops at its first finding, so that a report repeats.

mod allocations;
mod callbacks;
mod checker;
mod flags;
mod heap;
mod held;
mod objects;
mod order;
mod parked;
mod provenance;
mod report;

pub(crate) use heap::{GAP, Heap, Transfer};

use crate::backend::Pointer;
use crate::backend::cpu::execution;
use crate::model::table::KernelTable;
use crate::os::environment::SIM_STEPS;
use crate::os::sync::lock;
use allocations::Allocations;
use checker::{Checker, Scratch};
use heap::Snapshot;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const DEFAULT_STEPS: u64 = 250_000_000;

/// The stack of the thread that runs a launch, and how much of it a kernel's calls may take.
const STACK_BYTES: usize = 64 << 20;
const CALL_BYTES: usize = 16 << 20;

/// One simulated device.
pub(crate) struct Simulator {
    pub heap: Heap,
    allocations: Mutex<Allocations>,
    step_limit: AtomicU64,
    /// What the last launch left, which saves the next one from touching new pages.
    spare: Mutex<Scratch>,
}

/// The device as a launch found it when it was queued.
pub(crate) struct Setting {
    simulator: &'static Simulator,
    buffers: Snapshot,
    step_limit: u64,
}

/// One launch.
pub(crate) struct Job<'a> {
    pub function: execution::Function,
    pub kernel: &'static KernelTable,
    pub grid: &'a execution::Grid,
    pub pointers: &'a [Pointer],
    pub setting: &'a Setting,
}

impl Simulator {
    pub fn new() -> Self {
        // `Device::open` reports a mistake in it.
        let asked = SIM_STEPS.read().ok().flatten();
        Self {
            heap: Heap::default(),
            allocations: Mutex::default(),
            step_limit: asked.unwrap_or(DEFAULT_STEPS).into(),
            spare: Mutex::default(),
        }
    }

    pub fn set_step_limit(&self, steps: u64) {
        self.step_limit.store(steps, Relaxed);
    }

    /// That of the heap from which kernels allocate.
    pub fn set_heap_size(&self, bytes: usize) {
        lock(&self.allocations).capacity = bytes as u64;
    }

    pub fn setting(&'static self) -> Setting {
        Setting {
            simulator: self,
            buffers: self.heap.snapshot(),
            step_limit: self.step_limit.load(Relaxed),
        }
    }
}

impl Job<'_> {
    /// Runs the kernel. The error is a finding.
    ///
    /// # Safety
    /// The arguments match the kernel's parameters.
    pub unsafe fn run(&self) -> Result<(), String> {
        let spare = &self.setting.simulator.spare;
        let work = || {
            let scratch = std::mem::take(&mut *lock(spare));
            // SAFETY: the caller's promise.
            let (outcome, scratch) = unsafe { Checker::run(self, scratch, CALL_BYTES) };
            *lock(spare) = scratch;
            outcome
        };
        // The caller's own stack may be small, and how much is left would vary from run to run.
        std::thread::scope(|scope| {
            let builder = std::thread::Builder::new().name("gpu-sim".into());
            let thread = (builder.stack_size(STACK_BYTES).spawn_scoped(scope, work))
                .map_err(|error| format!("cannot start the simulator's thread: {error}"))?;
            (thread.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}
