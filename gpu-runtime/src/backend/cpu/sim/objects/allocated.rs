//! The objects of what kernels allocate, in this launch or an earlier one.

use super::{Entry, Name, Objects};
use crate::backend::cpu::sim::allocations::{Allocation, Backing};
use crate::os::sync::lock;
use gpu_abi::sim::{Object, Space, UNTYPED};
use std::collections::HashMap;

#[derive(Default)]
pub(super) struct Allocated {
    /// By the allocation's address.
    labels: HashMap<u64, usize>,
    /// By the chunk's address. Its memory must stay while the launch has objects in it.
    chunks: HashMap<u64, (Backing, Vec<u64>)>,
    /// Of the allocations whose chunks are gone. Kernel code may still hold their objects.
    spare_labels: Vec<usize>,
    /// Own the objects, and never move them.
    homes: Vec<Vec<Object>>,
}

impl Objects<'_> {
    /// The new allocation's object, or the unknown one if the heap has no room.
    pub fn allocate(
        &mut self,
        size: u64,
        alignment: u64,
        place: &'static str,
    ) -> Result<*mut Object, String> {
        let start = lock(self.allocations).allocate(size, alignment, place)?;
        let object = start.map(|start| self.find_allocated(start)).transpose()?;
        Ok(object.flatten().unwrap_or(self.first()))
    }

    /// False if no live allocation starts at this address.
    pub fn free(&mut self, address: u64, place: &'static str) -> bool {
        let mut allocations = lock(self.allocations);
        let Some(freed) = allocations.free(address, place) else {
            return false;
        };
        if let Some(&label) = self.allocated.labels.get(&address) {
            self.set(label, object_of(freed));
            self.entries[label].name = Name::Allocation(freed);
            self.entries[label].region = None;
        }
        while let Some(chunk) = allocations.retire_chunk() {
            self.forget_chunk(chunk);
        }
        true
    }

    pub(super) fn find_allocated(&mut self, address: u64) -> Result<Option<*mut Object>, String> {
        let allocations = lock(self.allocations);
        let Some((allocation, backing)) = allocations.near(address) else {
            return Ok(None);
        };
        if let Some(&label) = self.allocated.labels.get(&allocation.start) {
            return Ok(Some(self.entries[label].object));
        }
        let label = self.allocated.spare_labels.pop().unwrap_or_else(|| {
            let mut home = vec![Object::default()];
            self.entries.push(Entry {
                object: home.as_mut_ptr(),
                name: Name::None,
                region: None,
            });
            self.allocated.homes.push(home);
            self.entries.len() - 1
        });
        self.allocated.labels.insert(allocation.start, label);
        let chunk = self.allocated.chunks.entry(backing.buffer.start);
        let (_, starts) = chunk.or_insert_with(|| (backing.clone(), Vec::new()));
        starts.push(allocation.start);

        self.set(label, object_of(allocation));
        self.entries[label].name = Name::Allocation(allocation);
        if allocation.freed_at.is_none() {
            self.place_in(label, backing.buffer.clone(), false)?;
        }
        Ok(Some(self.entries[label].object))
    }

    fn forget_chunk(&mut self, chunk: u64) {
        let Some((backing, starts)) = self.allocated.chunks.remove(&chunk) else {
            return;
        };
        for start in starts {
            let Some(label) = self.allocated.labels.remove(&start) else {
                continue;
            };
            self.set(label, Object::default());
            (self.entries[label].name, self.entries[label].region) = (Name::None, None);
            self.allocated.spare_labels.push(label);
        }
        self.provenance.clear(chunk..chunk + backing.buffer.size);
        if let Some(index) = self.region_at.remove(&chunk) {
            self.regions[index].empty();
        }
    }
}

/// Nothing fits in one that is freed.
fn object_of(allocation: Allocation) -> Object {
    Object {
        start: allocation.start,
        size: allocation.freed_at.map_or(allocation.size, |_| 0),
        space: Space::Device.into(),
        is_writable: 1,
        element_size: UNTYPED,
        ..Object::default()
    }
}
