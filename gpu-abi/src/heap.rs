//! The heap of `malloc` and `new` in kernels, on the devices whose driver has none.
//!
//! It is one allocation: a [`Heap`], two maps with a bit for each granule, and the granules.

/// The `u64` variable of a module that holds the address of its device's [`Heap`].
pub const VARIABLE: &str = "__gpu_heap";

/// Sizes are rounded up to this, and addresses aligned to it.
pub const HEAP_GRANULE: u64 = 16;

/// The host sets the first four fields. The others, and the maps, start as zeros.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Heap {
    /// The address of the first granule.
    pub start: u64,
    /// How many there are.
    pub granules: u64,
    /// The address of the map of those that are taken, in words of 64 bits.
    pub taken: u64,
    /// The same, for those that end an allocation.
    pub ends: u64,
    /// How many are in allocations.
    pub used: u64,
    /// The same, with those that threads are still looking for.
    pub wanted: u64,
    /// Where the next search starts.
    pub cursor: u64,
}
