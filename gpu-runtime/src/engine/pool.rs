//! Keeps the memory of dropped buffers for the next allocation.
//!
//! A block keeps its slot in the tracker, so its next owner is ordered after the work of its last,
//! as any writer would be. That is all it takes to keep a dropped buffer alive, and a drop never
//! calls the driver.

use crate::backend::Memory;
use crate::backend::cpu::sim;
use crate::engine::device::DeviceState;
use crate::engine::failure::Lineage;
use crate::engine::order::{self, Slot, Timeline, Use};
use crate::model::error::{Error, ErrorKind, Result};
use crate::os::memory;
use crate::os::sync::lock;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const SMALLEST_BLOCK: usize = 256;
/// Drivers hand out large allocations in pages of this size.
const COARSEST_STEP: usize = 2 << 20;
const KEPT_PINNED_BYTES: usize = 256 << 20;
/// With this many blocks of a size still in use by other streams, waiting beats growing.
const MAX_BUSY_BLOCKS: usize = 4;

/// Memory that goes back to the pool when dropped.
pub(crate) struct Allocation {
    pub device: &'static DeviceState,
    pub memory: Memory,
    pub lineage: Lineage,
    block: Block,
    is_new: bool,
}

#[derive(Clone, Copy)]
struct Block {
    address: u64,
    size: usize,
    slot: Slot,
}

#[derive(Default)]
pub(crate) struct Pool {
    device: Shelf,
    pinned: Shelf,
}

#[derive(Default)]
struct Shelf {
    /// By size, oldest first.
    blocks: Mutex<BTreeMap<usize, VecDeque<Block>>>,
    bytes: AtomicUsize,
}

impl Allocation {
    /// At least `bytes` bytes, for `stream` to use first, or else the host.
    ///
    /// The stream's later work comes after the last owner's. The host has to wait for that itself.
    pub fn new(
        device: &'static DeviceState,
        memory: Memory,
        bytes: usize,
        stream: Option<&Timeline>,
    ) -> Result<Self> {
        let reused = |size| (device.pool.shelf(memory)).take(device, size, stream.map(|it| it.id));
        let fresh = |size| (device.pool.grow(device, memory, size)).map(|block| (block, false));
        let simulator = device.backend.simulator();
        let mut is_new = false;
        let block = match block_size(bytes.saturating_add(simulator.map_or(0, |_| sim::GAP))) {
            Some(size) => reused(size).map_or_else(|| fresh(size).inspect(|_| is_new = true), Ok),
            None => Err(Error::out_of_memory(bytes, 0)),
        };
        match block {
            Ok((block, is_busy)) => {
                if let Some(simulator) = simulator {
                    (simulator.heap).add(block.address, bytes, memory == Memory::Pinned);
                }
                let allocation = Self {
                    device,
                    memory,
                    lineage: Lineage::default(),
                    block,
                    is_new,
                };
                if is_busy && let Some(stream) = stream {
                    // The first use may be through a raw pointer, which the tracker does not see.
                    stream.touch(Some(allocation.used(true)))?;
                }
                Ok(allocation)
            }
            Err(error) if is_out_of_memory(&error) => {
                let free = match memory {
                    Memory::Device => device.backend.free_memory()?,
                    Memory::Pinned => memory::available_memory(),
                };
                Err(Error::out_of_memory(bytes, free))
            }
            Err(error) => Err(error),
        }
    }

    /// Tells `tracing` if the pool had to grow. The caller holds no lock and is no thread of ours,
    /// since a subscriber may block or call the runtime.
    pub fn trace(&self) {
        if self.is_new {
            let (bytes, memory) = (self.block.size, self.memory);
            tracing::debug!(device = self.device.name, bytes, ?memory, "allocate");
        }
    }

    pub fn address(&self) -> u64 {
        self.block.address
    }

    pub fn slot(&self) -> Slot {
        self.block.slot
    }

    pub fn used(&self, writes: bool) -> Use {
        Use {
            slot: self.slot(),
            writes,
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let Ok(_presence) = self.device.enter() else {
            return;
        };
        if let Some(simulator) = self.device.backend.simulator() {
            simulator.heap.remove(self.block.address);
        }
        self.device.pool.shelf(self.memory).put(self.block);
    }
}

impl Pool {
    fn shelf(&self, memory: Memory) -> &Shelf {
        match memory {
            Memory::Device => &self.device,
            Memory::Pinned => &self.pinned,
        }
    }

    fn grow(&self, device: &DeviceState, memory: Memory, size: usize) -> Result<Block> {
        (self.shelf(memory)).shrink(device, memory, limit(device, memory), true)?;
        let address = device.backend.allocate(memory, size).or_else(|error| {
            if !is_out_of_memory(&error) {
                return Err(error);
            }
            self.clear(device)?;
            device.backend.allocate(memory, size)
        })?;
        Ok(Block {
            address,
            size,
            slot: lock(&device.tracker).add(),
        })
    }

    /// Memory whose uses the tracker does not see, so that it must be idle when it is dropped.
    pub fn idle(device: &'static DeviceState, memory: Memory, bytes: usize) -> Result<Allocation> {
        let allocation = Allocation::new(device, memory, bytes, None)?;
        order::wait_on_host(device, allocation.used(true))?;
        Ok(allocation)
    }

    /// Frees every block, and what dropped textures held.
    pub fn clear(&self, device: &DeviceState) -> Result<()> {
        device.retired.clear()?;
        [Memory::Device, Memory::Pinned]
            .into_iter()
            .try_for_each(|memory| self.shelf(memory).shrink(device, memory, 0, true))
    }

    /// Frees the idle blocks that are over the limit, and what dropped textures no longer need.
    pub fn shed(&self, device: &DeviceState) -> Result<()> {
        device.retired.shed()?;
        [Memory::Device, Memory::Pinned]
            .into_iter()
            .try_for_each(|it| self.shelf(it).shrink(device, it, limit(device, it), false))
    }
}

impl Shelf {
    fn put(&self, block: Block) {
        let mut blocks = lock(&self.blocks);
        blocks.entry(block.size).or_default().push_back(block);
        self.bytes.fetch_add(block.size, Relaxed);
    }

    /// A block, and whether another stream may still be using it.
    fn take(
        &self,
        device: &DeviceState,
        size: usize,
        stream: Option<u64>,
    ) -> Option<(Block, bool)> {
        let mut blocks = lock(&self.blocks);
        let mut tracker = lock(&device.tracker);
        let mut near = blocks.range_mut(size..=size.saturating_add(size / 4));
        let block = near.find_map(|(_, same)| {
            let mut newest = same.iter().enumerate().rev().take(MAX_BUSY_BLOCKS);
            match newest.find(|(_, block)| tracker.is_ready(block.slot, stream)) {
                Some((index, _)) => same.remove(index),
                None if same.len() >= MAX_BUSY_BLOCKS => same.pop_front(),
                None => None,
            }
        })?;
        self.bytes.fetch_sub(block.size, Relaxed);
        tracker.forget_writer(block.slot);
        Some((block, !tracker.is_ready(block.slot, stream)))
    }

    /// Frees blocks, the largest first, until at most `bytes` are left.
    fn shrink(&self, device: &DeviceState, memory: Memory, bytes: usize, wait: bool) -> Result<()> {
        while self.bytes.load(Relaxed) > bytes {
            let Some(block) = self.take_largest(device, wait) else {
                break;
            };
            let used = Use {
                slot: block.slot,
                writes: true,
            };
            order::wait_on_host(device, used)
                // SAFETY: no buffer owns the block, and the work on it has ended.
                .and_then(|()| unsafe { device.backend.free(memory, block.address, block.size) })
                .inspect_err(|_| self.put(block))?;
            lock(&device.tracker).remove(block.slot);
        }
        Ok(())
    }

    fn take_largest(&self, device: &DeviceState, even_if_busy: bool) -> Option<Block> {
        let mut blocks = lock(&self.blocks);
        let tracker = lock(&device.tracker);
        blocks.retain(|_, same| !same.is_empty());
        let can_go = |block: &Block| even_if_busy || tracker.is_ready(block.slot, None);
        let mut sizes = blocks.values_mut().rev();
        let block = sizes.find(|same| can_go(&same[0]))?.pop_front()?;
        self.bytes.fetch_sub(block.size, Relaxed);
        Some(block)
    }
}

fn limit(device: &DeviceState, memory: Memory) -> usize {
    match memory {
        Memory::Device => device.info.pooled_bytes,
        Memory::Pinned => KEPT_PINNED_BYTES,
    }
}

fn is_out_of_memory(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::OutOfMemory { .. })
}

/// Rounds up by at most an eighth, so that similar requests share blocks.
fn block_size(bytes: usize) -> Option<usize> {
    let step = (bytes.checked_next_power_of_two()? / 16).clamp(SMALLEST_BLOCK, COARSEST_STEP);
    let size = bytes.max(1).checked_next_multiple_of(step)?;
    (size <= isize::MAX as usize).then_some(size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_fit_and_waste_little() {
        for bytes in (0..61).flat_map(|bit| [(1 << bit) - 1, 1 << bit, (1 << bit) + 1, 3 << bit]) {
            let size = block_size(bytes).unwrap();
            assert!(size >= bytes && size.is_multiple_of(SMALLEST_BLOCK));
            assert!(size - bytes <= (bytes / 8).clamp(SMALLEST_BLOCK, COARSEST_STEP));
        }
        assert_eq!(block_size(usize::MAX), None);
    }
}
