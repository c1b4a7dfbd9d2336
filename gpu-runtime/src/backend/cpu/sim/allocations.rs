//! What kernels have allocated on a simulated device. It outlives their launches.
//!
//! Allocations lie apart from each other in chunks, and no address is given out twice while its
//! chunk exists. So a stray or stale pointer still tells which allocation it came from.

use super::heap::Buffer;
use crate::backend::cpu::execution::Arena;
use gpu_abi::heap::HEAP_GRANULE;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

const CHUNK_BYTES: u64 = 64 << 10;

/// Bytes left unused on each side of an allocation.
const MARGIN: u64 = 32;

/// Chunks in which everything is freed are kept until they add up to this.
const QUARANTINE_BYTES: u64 = 16 << 20;

/// The places are the texts of sites, which any module may have.
#[derive(Clone, Copy)]
pub(super) struct Allocation {
    pub start: u64,
    pub size: u64,
    pub made_at: &'static str,
    pub freed_at: Option<&'static str>,
}

/// A chunk's bytes, and which of them are written.
#[derive(Clone)]
pub(super) struct Backing {
    pub buffer: Arc<Buffer>,
    _memory: Arc<Arena>,
}

struct Chunk {
    backing: Backing,
    /// In the order of their addresses.
    allocations: Vec<Allocation>,
    live: usize,
}

#[derive(Default)]
pub(super) struct Allocations {
    /// The heap's size, and how much of it is used.
    pub capacity: u64,
    used: u64,
    chunks: BTreeMap<u64, Chunk>,
    /// The chunk that small allocations go to.
    open: Option<u64>,
    quarantine: VecDeque<u64>,
    quarantined_bytes: u64,
}

/// What an allocation counts for, as on the other devices.
fn weight(size: u64) -> Option<u64> {
    size.max(1).checked_next_multiple_of(HEAP_GRANULE)
}

impl Chunk {
    fn place(&self, size: u64, alignment: u64) -> Option<u64> {
        let buffer = &self.backing.buffer;
        let taken =
            (self.allocations.last()).map_or(buffer.start, |it| it.start + it.size + MARGIN);
        let start = (taken + MARGIN).next_multiple_of(alignment);
        (start + size + MARGIN <= buffer.start + buffer.size).then_some(start)
    }

    fn index_near(&self, address: u64) -> Option<usize> {
        let after = (self.allocations).partition_point(|it| it.start - MARGIN <= address);
        after.checked_sub(1)
    }
}

impl Allocations {
    /// `None` if the heap has no room. `alignment` is a power of two.
    pub fn allocate(
        &mut self,
        size: u64,
        alignment: u64,
        made_at: &'static str,
    ) -> Result<Option<u64>, String> {
        let room = (self.capacity.next_multiple_of(HEAP_GRANULE)).saturating_sub(self.used);
        let Some(weight) =
            weight(size).filter(|it| *it <= room && alignment <= self.capacity.max(1))
        else {
            return Ok(None);
        };
        let alignment = alignment.max(HEAP_GRANULE);
        let fits = |start: &u64| self.chunks[start].place(size, alignment).is_some();
        let home = match self.open.filter(fits) {
            Some(open) => open,
            None => self.add_chunk(size + alignment + 2 * MARGIN)?,
        };
        let Some(chunk) = self.chunks.get_mut(&home) else {
            return Ok(None);
        };
        Ok(chunk.place(size, alignment).inspect(|&start| {
            chunk.allocations.push(Allocation {
                start,
                size,
                made_at,
                freed_at: None,
            });
            chunk.live += 1;
            self.used += weight;
        }))
    }

    /// A large allocation gets one to itself.
    fn add_chunk(&mut self, least_bytes: u64) -> Result<u64, String> {
        let is_shared = least_bytes <= CHUNK_BYTES / 4;
        let bytes = if is_shared { CHUNK_BYTES } else { least_bytes };
        let memory = Arc::new(Arena::new(bytes as usize)?);
        let start = memory.start() as u64;
        let backing = Backing {
            buffer: Buffer::new(start, bytes, false),
            _memory: memory,
        };
        let chunk = Chunk {
            backing,
            allocations: Vec::new(),
            live: 0,
        };
        self.chunks.insert(start, chunk);
        if is_shared && let Some(closed) = self.open.replace(start) {
            self.quarantine_if_empty(closed);
        }
        Ok(start)
    }

    fn quarantine_if_empty(&mut self, start: u64) {
        let chunk = &self.chunks[&start];
        if chunk.live == 0 && self.open != Some(start) {
            self.quarantined_bytes += chunk.backing.buffer.size;
            self.quarantine.push_back(start);
        }
    }

    /// The allocation, live or freed, that has this address or that it narrowly misses.
    pub fn near(&self, address: u64) -> Option<(Allocation, &Backing)> {
        let (start, chunk) = self.chunks.range(..=address).next_back()?;
        let index = chunk.index_near(address)?;
        (address - start < chunk.backing.buffer.size)
            .then_some((chunk.allocations[index], &chunk.backing))
    }

    /// Gives the allocation as it is now, or `None` if no live one starts at this address.
    pub fn free(&mut self, address: u64, freed_at: &'static str) -> Option<Allocation> {
        let (&start, chunk) = self.chunks.range_mut(..=address).next_back()?;
        let index = chunk.index_near(address)?;
        let allocation = &mut chunk.allocations[index];
        if allocation.start != address || allocation.freed_at.is_some() {
            return None;
        }
        allocation.freed_at = Some(freed_at);
        let freed = *allocation;
        chunk.live -= 1;
        self.used -= weight(freed.size)?;
        self.quarantine_if_empty(start);
        Some(freed)
    }

    /// Forgets the oldest empty chunk if too many have gathered, and gives its address. The latest
    /// stays however large it is.
    pub fn retire_chunk(&mut self) -> Option<u64> {
        if self.quarantined_bytes <= QUARANTINE_BYTES || self.quarantine.len() < 2 {
            return None;
        }
        let start = self.quarantine.pop_front()?;
        self.quarantined_bytes -= self.chunks.remove(&start)?.backing.buffer.size;
        Some(start)
    }
}
