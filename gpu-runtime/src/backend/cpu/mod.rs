//! The host's processor as a device. The simulator is the same back end with another image.

mod channel;
mod crew;
pub(crate) mod execution;
mod queue;
pub(crate) mod sim;
mod stream;

pub(crate) use stream::Event;

use super::{Backend, Entry, Found, Function, Info, KernelInfo, Memory, Program, Stream};
use crate::model::error::{Error, ErrorKind, Result};
use crate::model::kind::DeviceKind;
use crate::model::launch::Shape;
use crate::model::table::{Code, Resources};
use crate::os::{machine, memory, workers};
use sim::Simulator;
use std::alloc::{self, Layout};

/// More than any GPU has, so that what runs there runs here.
const SHARED_BYTES: u32 = 256 << 10;
const ALIGNMENT: usize = 256;

struct Cpu {
    wave_size: u32,
    simulator: Option<Simulator>,
}

pub(crate) fn open(kind: DeviceKind, wave_size: u32) -> Found {
    let total_memory = memory::total_memory();
    let target = match kind {
        DeviceKind::Sim => "sim",
        _ => "cpu",
    };
    let info = Info {
        kind,
        model: machine::processor_name(),
        target: target.into(),
        driver: concat!("gpu-runtime ", env!("CARGO_PKG_VERSION")).into(),
        newest_ptx: None,
        wave_size,
        multiprocessors: workers::count() as u32,
        shared_bytes: SHARED_BYTES,
        axis_threads: u64::MAX,
        is_hopper_or_later: false,
        total_memory,
        pooled_bytes: (total_memory / 8).max(memory::CHECKED_BYTES),
        direct_write_bytes: usize::MAX,
    };
    let simulator = (kind == DeviceKind::Sim).then(Simulator::new);
    (
        info,
        Box::leak(Box::new(Cpu {
            wave_size,
            simulator,
        })),
    )
}

impl Backend for Cpu {
    fn allocate(&'static self, _: Memory, bytes: usize) -> Result<u64> {
        let exhausted = || Error::out_of_memory(bytes, memory::available_memory());
        if memory::lacks(bytes) {
            return Err(exhausted());
        }
        let layout = Layout::from_size_align(bytes.max(1), ALIGNMENT).map_err(|_| exhausted())?;
        // SAFETY: the size is not zero.
        let start = unsafe { alloc::alloc(layout) };
        if start.is_null() {
            return Err(exhausted());
        }
        memory::prefer_huge_pages(start, bytes);
        // Zeroed, so that what a failed kernel left unwritten can still be read.
        // SAFETY: the block has this size.
        unsafe { start.write_bytes(0, layout.size()) };
        Ok(start as u64)
    }

    unsafe fn free(&'static self, _: Memory, address: u64, bytes: usize) -> Result<()> {
        // SAFETY: `allocate` made this block with this layout, and it is no longer used.
        unsafe {
            let layout = Layout::from_size_align_unchecked(bytes.max(1), ALIGNMENT);
            match &self.simulator {
                Some(simulator) => simulator.heap.free(address, layout),
                None => alloc::dealloc(address as *mut u8, layout),
            }
        }
        Ok(())
    }

    fn free_memory(&'static self) -> Result<usize> {
        Ok(memory::available_memory())
    }

    fn new_stream(&'static self) -> Result<Box<dyn Stream>> {
        Ok(Box::new(stream::CpuStream::new(
            self.wave_size,
            self.simulator(),
        )))
    }

    fn load(&'static self, code: Code) -> Result<Box<dyn Program>> {
        let Code::Native(table) = code else {
            return Err(Error::new(ErrorKind::Driver, "it is not CPU code"));
        };
        let program = execution::Program::load(table)?;
        if let Some(simulator) = &self.simulator {
            for (address, size) in program.variables() {
                simulator.heap.add(address as u64, size, true);
            }
        }
        Ok(Box::new(program))
    }

    fn resident_blocks(&'static self, function: &Function, shape: &Shape) -> Result<u32> {
        let Entry::Cpu(function) = function.entry else {
            return Err(Error::invalid("it is not CPU code"));
        };
        Ok(function.resident_blocks(shape.block_threads(), shape.shared_bytes))
    }

    fn simulator(&'static self) -> Option<&'static Simulator> {
        self.simulator.as_ref()
    }
}

impl Program for execution::Program {
    fn kernel(&self, symbol: &str, resources: &Resources) -> Result<KernelInfo> {
        Ok(KernelInfo {
            entry: Entry::Cpu(self.function(symbol).ok_or_else(|| not_found(symbol))?),
            block_threads: execution::MAX_BLOCK_THREADS,
            dynamic_shared_bytes: SHARED_BYTES.saturating_sub(resources.static_shared_bytes),
        })
    }

    fn variable(&self, symbol: &str) -> Result<(u64, usize)> {
        let found = execution::Program::variable(self, symbol);
        let (address, size) = found.ok_or_else(|| not_found(symbol))?;
        Ok((address as u64, size))
    }
}

fn not_found(symbol: &str) -> Error {
    Error::new(ErrorKind::NotFound, format!("the image has no `{symbol}`"))
}
