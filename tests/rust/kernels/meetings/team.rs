//! What the random programs are written against, on a device and on the host's threads.

pub const THREADS: usize = 64;

pub trait Team {
    fn id(&self) -> u32;
    fn sync(&self);
    /// How many threads of the block pass true.
    fn count(&self, predicate: bool) -> u32;
    /// The value of the thread at the block's other end. It takes two barriers.
    fn pass(&self, value: u32) -> u32;
    fn shuffle_xor(&self, value: u32, bits: usize) -> u32;
    /// The votes of the wave's first 32 lanes.
    fn ballot(&self, predicate: bool) -> u32;
}

pub enum Path {
    Left(u32),
    Right,
    Back,
}

pub struct SyncOnDrop<'a, T: Team>(pub &'a T);

impl<T: Team> Drop for SyncOnDrop<'_, T> {
    fn drop(&mut self) {
        self.0.sync();
    }
}

/// Branches in the same way before and after it calls `middle`.
pub fn around(x: u32, is_chosen: bool, middle: impl FnOnce(u32) -> u32) -> u32 {
    let x = middle(if is_chosen { x / (x % 5 + 1) } else { x });
    if is_chosen { (x / (x % 7 + 1)) ^ x } else { x }
}
