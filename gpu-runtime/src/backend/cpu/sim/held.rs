//! Copies to shared memory that count as undefined until a barrier's phase ends.

use super::objects::Objects;
use gpu_abi::sim::{Object, Token, mark};
use std::collections::HashMap;

/// By the barrier's address.
#[derive(Default)]
pub(super) struct HeldCopies(HashMap<u64, Held>);

#[derive(Default)]
struct Held {
    /// Each copy's address, the address of its marks, and its size.
    copies: Vec<(u64, *mut u8, usize)>,
    /// The marks that the copies brought, one after another.
    marks: Vec<u8>,
}

impl HeldCopies {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The bytes have just been written, so they lie within the object, which is shared.
    pub fn hold(
        &mut self,
        objects: &mut Objects<'_>,
        barrier: u64,
        object: &Object,
        (address, size): (u64, u64),
        token: Token,
    ) {
        if object.marks == 0 {
            return;
        }
        let (start, size) = (object.marks.wrapping_add(address) as *mut u8, size as usize);
        // SAFETY: each byte of the object has a mark, and kernel code is not running.
        let marks = unsafe { std::slice::from_raw_parts_mut(start, size) };
        let held = self.0.entry(barrier).or_default();
        held.copies.push((address, start, size));
        held.marks.extend_from_slice(marks);
        marks.fill(mark::UNWRITTEN);
        (objects.provenance).set(address..address + size as u64, token);
    }

    pub fn deliver(&mut self, objects: &mut Objects<'_>, barrier: u64) {
        let Held { copies, marks } = self.0.remove(&barrier).unwrap_or_default();
        let mut next = marks.as_ptr();
        for (address, start, size) in copies {
            // SAFETY: `hold` saved so many marks from there. Those of shared memory last as long as
            // the launch.
            unsafe {
                start.copy_from_nonoverlapping(next, size);
                next = next.add(size);
            }
            objects.provenance.clear(address..address + size as u64);
        }
    }
}
