//! Runs kernels that were compiled for the host's processor, on all its cores.
//!
//! Host threads take blocks in order and run them to their end. So a block may wait for one with a
//! lower index, which has already started, but not for one with a higher index. Only the
//! blocks of a cooperative launch are all held at once.

mod arena;
mod block;
mod cooperative;
mod grid;
mod linked;
mod observe;
mod resident;
mod schedule;
mod tables;
mod watch;

pub(crate) use arena::Arena;
pub(crate) use observe::Event;
pub(crate) use resident::Deadlock;
pub(crate) use watch::{Patience, Watch};

use crate::model::error::{Error, ErrorKind, Result};
use crate::model::table::NativeTable;
use gpu_abi::cpu::{MAX_THREADS, Variable, runs_by_wave};
use std::collections::HashMap;
use std::sync::atomic::AtomicU64;
use tables::{Kernel, Tables};

/// The most threads in a block.
pub(crate) const MAX_BLOCK_THREADS: u32 = MAX_THREADS as u32;

/// A CPU image with its own copy of the `__device__` variables.
pub(crate) struct Program {
    table: &'static Tables,
    /// Each with how long one of its blocks last took.
    kernels: HashMap<&'static [u8], (&'static Kernel, AtomicU64)>,
    variables: Arena,
    _claim: Option<linked::Claim>,
}

/// A kernel of a [`Program`], which must outlive its use.
#[derive(Clone, Copy)]
pub(crate) struct Function {
    program: &'static Tables,
    kernel: &'static Kernel,
    block_nanos: *const AtomicU64,
    variables: *mut u8,
}

// SAFETY: the tables are constant, and one pointer is to an atomic. The other is only handed to
// kernels, whose accesses the launch's caller answers for.
unsafe impl Send for Function {}
// SAFETY: as above.
unsafe impl Sync for Function {}

/// One launch, already checked against the device's limits and not empty.
pub(crate) struct Grid {
    pub blocks: [u32; 3],
    pub threads: [u32; 3],
    pub dynamic_shared_bytes: u32,
    /// 32 or 64.
    pub wave_size: u32,
    /// Whether its blocks may wait for each other.
    pub is_cooperative: bool,
    /// The arguments, each at the next multiple of its alignment. Needs no alignment itself.
    pub arguments: *const u8,
    /// Null if the kernel does not use the channel.
    pub channel: *mut u8,
    pub watch: Watch,
}

// SAFETY: the arguments are only read, and kernels share the channel through atomics.
unsafe impl Sync for Grid {}

impl Grid {
    /// The `blockIdx` of the block with this linear index.
    pub fn block_index(&self, number: u64) -> [u32; 3] {
        let [width, height, _] = self.blocks.map(u64::from);
        let rows = number / width;
        [number % width, rows % height, rows / height].map(|n| n as u32)
    }
}

impl Program {
    /// Fails if the image's format is unknown, memory runs out, or it cannot have a second copy.
    pub fn load(module: NativeTable) -> Result<Self> {
        let refused = |reason| Error::new(ErrorKind::Driver, reason);
        let table = Tables::read(module).map_err(refused)?;
        let variables = Arena::new(table.variable_bytes).map_err(refused)?;
        for variable in table
            .variables
            .iter()
            .filter(|variable| variable.offset >= 0)
        {
            let initial = std::ptr::with_exposed_provenance::<u8>(variable.linked);
            // SAFETY: the build placed each such variable within `variable_bytes`. No code writes
            // the linked one, which only holds its first value.
            unsafe {
                variables
                    .start()
                    .offset(variable.offset)
                    .copy_from_nonoverlapping(initial, variable.size)
            };
        }
        let claim = linked::Claim::take(&table)?;
        // A loaded module stays for the life of the process.
        let table: &'static Tables = Box::leak(Box::new(table));
        let kernels = (table.kernels.iter()).map(|kernel| {
            (
                kernel.table.symbol.bytes(),
                (kernel, AtomicU64::new(u64::MAX)),
            )
        });
        Ok(Self {
            table,
            kernels: kernels.collect(),
            variables,
            _claim: claim,
        })
    }

    /// The kernel with this symbol.
    pub fn function(&self, symbol: &str) -> Option<Function> {
        let (kernel, block_nanos) = self.kernels.get(symbol.as_bytes())?;
        Some(Function {
            program: self.table,
            kernel,
            block_nanos,
            variables: self.variables.start(),
        })
    }

    /// The address and size of the variable with this symbol.
    pub fn variable(&self, symbol: &str) -> Option<(*mut u8, usize)> {
        self.table.variable(self.variables.start(), symbol)
    }

    /// The address and size of each variable.
    pub fn variables(&self) -> impl Iterator<Item = (*mut u8, usize)> {
        let all = self.table.variables.iter();
        all.map(|variable| place(variable, self.variables.start()))
    }
}

impl Tables {
    fn variable(&self, own_copy: *mut u8, symbol: &str) -> Option<(*mut u8, usize)> {
        let mut all = self.variables.iter();
        let variable = all.find(|it| it.symbol.bytes() == symbol.as_bytes())?;
        Some(place(variable, own_copy))
    }
}

/// A variable's address and size on the device whose variables start at `own_copy`.
fn place(variable: &Variable, own_copy: *mut u8) -> (*mut u8, usize) {
    let address = match variable.offset {
        ..0 => std::ptr::with_exposed_provenance_mut(variable.linked),
        offset => own_copy.wrapping_offset(offset),
    };
    (address, variable.size)
}

impl Function {
    /// As [`Program::variable`].
    pub fn variable(self, symbol: &str) -> Option<(*mut u8, usize)> {
        self.program.variable(self.variables, symbol)
    }

    fn suited_to(self, grid: &Grid) -> Self {
        let suits = runs_by_wave(grid.wave_size, grid.threads[0], grid.blocks[0]);
        let by_wave = self.kernel.by_wave.as_deref().filter(|_| suits);
        Self {
            kernel: by_wave.unwrap_or(self.kernel),
            ..self
        }
    }

    /// Runs every block and returns when all have ended. The calling thread takes part, and any
    /// number of threads may call at once. Fails, with the reason, if memory runs out or a
    /// block misses a grid barrier.
    ///
    /// # Safety
    /// The arguments match the kernel's parameters, and the kernel keeps to them.
    pub unsafe fn run(self, grid: &Grid) -> Result<(), String> {
        // SAFETY: the caller's promise, and the program outlives its functions.
        unsafe {
            match grid.is_cooperative {
                true => cooperative::run(self, grid),
                false => grid::run(self.suited_to(grid), grid, &*self.block_nanos),
            }
        }
    }
}
