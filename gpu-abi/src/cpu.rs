//! CPU code: the tables that lead to it, and the record of a running block.
//!
//! Each kernel is cut at its *sites*, the places where a thread waits. A site's function runs a
//! range of a block's threads from there to their next wait.
//!
//! Each table may gain fields at its end, leaving no padding there. A field's default must be right
//! for the code that was stored without it.

use crate::number::numbered;
use crate::{Stored, Symbol, Tables, channel, sim};
use core::ffi::c_void;
use core::ptr::null;

/// The version at the start of a [`Module`]. Version 1 differs only in that its module table ends
/// after `extended`, and has padding in place of `size`.
pub const VERSION: u32 = 2;

/// The most threads in a block.
pub const MAX_THREADS: usize = 1024;

/// The alignment of the arguments, the variables, the slots, the frame and shared memory.
pub const ALIGN: usize = 1024;

/// The elements in a row of slots: one for each thread that a block can have, and some more so
/// that rows fall in different cache sets. The first rows hold the threads' outcomes.
pub const ROW: usize = 1040;

/// The most words in a site's key. Only threads with equal keys run together.
pub const MAX_KEY_WORDS: usize = 16;

/// The lanes of a wave in [`Module::waves`].
pub const WAVE_LANES: u32 = 32;

/// The widest grid for [`Module::waves`]. Its threads can be numbered by an `int`.
pub const MAX_BLOCKS_BY_WAVE: u32 = 1 << 21;

/// Whether a launch with this `warpSize`, `blockDim.x` and `gridDim.x` may use [`Module::waves`].
pub fn runs_by_wave(wave_size: u32, block_width: u32, grid_width: u32) -> bool {
    wave_size == WAVE_LANES
        && block_width.is_multiple_of(WAVE_LANES)
        && grid_width <= MAX_BLOCKS_BY_WAVE
}

/// A thread's next site, then its key.
pub type Outcome = [u32; 1 + MAX_KEY_WORDS];

/// The one symbol that a CPU object exports.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Module {
    /// [`VERSION`] at the time of the build.
    pub version: u32,
    /// The size of this table.
    pub size: u32,
    /// The program for any processor.
    pub baseline: *const Program,
    /// The same program for x86-64-v3, or null.
    pub extended: *const Program,
    /// The size of each [`Program`].
    pub program_size: usize,
    /// The size of each [`Kernel`].
    pub kernel_size: usize,
    /// The size of each [`Variable`].
    pub variable_size: usize,
    /// The size of each [`Site`].
    pub site_size: usize,
    /// [`sim::VERSION`] at the time of the build.
    pub sim_version: u64,
    /// Null, or a program for x86-64-v3 with other code for some of the kernels, which serves the
    /// launches that [`runs_by_wave`] accepts. There each "thread" is a whole wave. It uses the
    /// variables of the other programs.
    pub waves: *const Program,
}

/// What version 1 implies.
impl Default for Module {
    fn default() -> Self {
        Self {
            version: 1,
            size: 24,
            baseline: null(),
            extended: null(),
            program_size: 48,
            kernel_size: 64,
            variable_size: 32,
            site_size: 16,
            sim_version: sim::FIRST_VERSION.into(),
            waves: null(),
        }
    }
}

/// A module's code for one instruction set.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Program {
    /// The kernels.
    pub kernels: Tables<Kernel>,
    /// The variables that the host can reach.
    pub variables: Tables<Variable>,
    /// The size of a device's own copy of the variables.
    pub variable_bytes: usize,
    /// The simulator's table, or null. Its layout is that of the module's `sim_version`.
    pub checks: *const sim::Table,
}

/// One kernel.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Kernel {
    /// Its symbol in the GPU images.
    pub symbol: Symbol,
    /// The first is its start, and also stands for a thread that has ended.
    pub sites: Tables<Site>,
    /// The size of its arguments, each at the next multiple of its alignment.
    pub argument_bytes: usize,
    /// The size of its `__shared__` variables.
    pub shared_bytes: usize,
    /// The size of the values that its threads keep while they wait.
    pub slot_bytes: usize,
    /// The size of the local arrays that they keep.
    pub frame_bytes: usize,
    /// 1 if each thread makes one pass over the elements next to its neighbours', or else 0.
    pub is_streaming: u64,
}

/// A `__device__` or `__constant__` variable.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Variable {
    /// Its symbol in the GPU images.
    pub symbol: Symbol,
    /// The address of the linked variable.
    pub linked: usize,
    /// Its size.
    pub size: usize,
    /// Its place in a device's own copy, or -1 if the code uses the linked variable itself.
    pub offset: isize,
}

/// A place that threads resume from.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Site {
    /// Its code.
    pub run: Option<Run>,
    /// Why threads wait there.
    pub wait: Stored<Wait>,
    /// The length of its key.
    pub key_words: u32,
}

/// Runs the threads from `begin` up to `end`, whose last outcome was `state`, until each waits
/// again or ends. Returns the end of the leading threads whose one outcome it put in `agreed`. It
/// writes those of the others to the rows.
pub type Run = unsafe extern "C" fn(
    block: &Block,
    arguments: *const u8,
    state: &Outcome,
    slots: *mut u32,
    begin: u32,
    end: u32,
    agreed: &mut Outcome,
) -> u32;

numbered! {
    /// Why threads wait at a site, and what the scheduler leaves for them.
    pub enum Wait: u32, "reason to wait" {
        /// The site of the kernel's start, and of threads that have ended.
        Ended = 0,
        /// For the whole block.
        Barrier = 1,
        /// The same. The tally is how many threads posted a nonzero value.
        BarrierCount = 2,
        /// For the awaited lanes.
        WaveSync = 3,
        /// The same. The inbox has what each lane posted.
        WaveExchange = 4,
        /// The same. The tally has the lanes that posted a nonzero value.
        WaveBallot = 5,
        /// As `WaveSync`, for all the lanes that took the same path.
        ConvergedSync = 6,
        /// As `WaveExchange`, for those lanes.
        ConvergedExchange = 7,
        /// As `WaveBallot`, for those lanes.
        ConvergedBallot = 8,
        /// Lets the block's other threads run.
        Yield = 9,
        /// As `ConvergedBallot`, but it does not wait long for lanes that are polling.
        ActiveLanes = 10,
        /// Only so that threads take the trips of a loop together.
        Interleave = 11,
        /// The same, in a loop whose trips neighbouring blocks had best take together too.
        GridStride = 12,
        /// Keeps a wave's lanes in step at `volatile` accesses, unless some are polling.
        Lockstep = 13,
        /// The same, at the end of a trip of a loop that may be polling.
        Retry = 14,
        /// For the whole grid.
        GridBarrier = 15,
    }
}

impl Wait {
    /// Whether it involves the whole block.
    pub fn is_barrier(self) -> bool {
        matches!(self, Self::Barrier | Self::BarrierCount | Self::GridBarrier)
    }

    /// Whether it involves all the lanes that took the same path, however long they take.
    pub fn needs_convergence(self) -> bool {
        matches!(
            self,
            Self::ConvergedSync | Self::ConvergedExchange | Self::ConvergedBallot
        )
    }

    /// Whether it involves those lanes too, but goes on without any that keep polling.
    pub fn prefers_convergence(self) -> bool {
        matches!(self, Self::ActiveLanes | Self::Lockstep)
    }
}

/// What a running block can see. The runtime fills it in.
#[repr(C)]
pub struct Block {
    /// `blockIdx`.
    pub block_idx: [u32; 3],
    /// `blockDim`.
    pub block_dim: [u32; 3],
    /// `gridDim`.
    pub grid_dim: [u32; 3],
    /// 32 or 64.
    pub wave_size: u32,
    /// What the launch asked for.
    pub dynamic_shared_bytes: u32,
    /// The product of `block_dim`.
    pub thread_count: u32,
    /// The device's own copy of the variables.
    pub variables: *mut c_void,
    /// The start of dynamic shared memory. The `__shared__` variables lie below it.
    pub shared: *mut c_void,
    /// The local arrays that outlive a wait.
    pub frame: *mut c_void,
    /// By thread: the value that it posts before it waits.
    pub outbox: *mut u32,
    /// By thread: the lanes that it waits for.
    pub awaited_lanes: *mut u64,
    /// By thread: its posted value, for the others to read after the wait.
    pub inbox: *mut u32,
    /// By thread: the result of its count or ballot.
    pub tally: *mut u64,
    /// Null if the kernel does not use one.
    pub channel: *mut channel::Header,
    /// The simulator's [`sim::State`], or null.
    pub checker: *mut c_void,
}
