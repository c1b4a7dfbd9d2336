//! The heap from which a device's kernels allocate.
//!
//! NVIDIA's driver has its own, which kernels from nvcc share. On the other devices it is made when
//! the first module that needs it is loaded, and stays.

use crate::backend::{Memory, Program, Stream, Word};
use crate::engine::device::DeviceState;
use crate::model::error::{Error, Result};
use crate::model::kind::DeviceKind;
use crate::os::sync::lock;
use gpu_abi::heap::{HEAP_GRANULE, Heap, VARIABLE};
use std::sync::Mutex;

/// As in CUDA.
const DEFAULT_BYTES: usize = 8 << 20;

/// Of the parts of the heap's memory.
const ALIGNMENT: u64 = 256;

pub(crate) struct KernelHeap(Mutex<State>);

struct State {
    bytes: usize,
    /// That of its [`Heap`], once it is in use. The simulator's has 0.
    address: Option<u64>,
}

impl Default for KernelHeap {
    fn default() -> Self {
        Self(Mutex::new(State {
            bytes: DEFAULT_BYTES,
            address: None,
        }))
    }
}

pub(crate) fn size(device: &'static DeviceState) -> Result<usize> {
    let drivers = device.backend.drivers_heap(None)?;
    Ok(drivers.unwrap_or_else(|| lock(&device.heap.0).bytes))
}

pub(crate) fn set_size(device: &'static DeviceState, bytes: usize) -> Result<()> {
    if bytes > device.info.total_memory {
        return Err(Error::out_of_memory(bytes, device.backend.free_memory()?));
    }
    if device.backend.drivers_heap(Some(bytes))?.is_some() {
        return Ok(());
    }
    let mut state = lock(&device.heap.0);
    if state.address.is_some() && state.bytes != bytes {
        return Err(Error::heap_in_use(state.bytes));
    }
    state.bytes = bytes;
    Ok(())
}

/// Lets a module's kernels find the heap, unless it is the driver's.
pub(crate) fn attach(device: &'static DeviceState, program: &dyn Program) -> Result<()> {
    if device.info.kind == DeviceKind::Cuda {
        return Ok(());
    }
    let mut state = lock(&device.heap.0);
    if let Some(simulator) = device.backend.simulator() {
        simulator.set_heap_size(state.bytes);
        state.address = Some(0);
        return Ok(());
    }
    let (variable, _) = program.variable(VARIABLE)?;
    device.backend.despite_captures(|| {
        device.with_side_stream(|stream| {
            let address = match state.address {
                Some(address) => address,
                None => create(device, stream, state.bytes as u64)?,
            };
            state.address = Some(address);
            // SAFETY: the variable is a `u64`. No kernel of the module has been launched.
            unsafe { stream.write(variable, &address.to_ne_bytes())? };
            stream.synchronize()
        })
    })
}

fn create(device: &'static DeviceState, stream: &dyn Stream, bytes: u64) -> Result<u64> {
    let granules = bytes.div_ceil(HEAP_GRANULE);
    let map_bytes = granules.div_ceil(8).next_multiple_of(ALIGNMENT);
    let books = ALIGNMENT + 2 * map_bytes;
    let total = (books + granules * HEAP_GRANULE) as usize;
    let allocate = || device.backend.allocate(Memory::Device, total);
    let address = allocate().or_else(|_| device.pool.clear(device).and_then(|()| allocate()))?;
    let heap = Heap {
        start: address + books,
        granules,
        taken: address + ALIGNMENT,
        ends: address + ALIGNMENT + map_bytes,
        ..Heap::default()
    };
    // SAFETY: a `Heap` is only `u64`s, and both ranges lie within the new memory.
    let prepared = unsafe {
        let header = std::slice::from_raw_parts((&raw const heap).cast(), size_of::<Heap>());
        (stream.fill(address, Word::U32(0), books as usize / 4))
            .and_then(|()| stream.write(address, header))
    };
    let finished = stream.synchronize();
    if prepared.is_err() && finished.is_ok() {
        // SAFETY: it was allocated so, and the stream is done with it.
        unsafe { device.backend.free(Memory::Device, address, total)? };
    }
    prepared.and(finished).map(|()| address)
}
