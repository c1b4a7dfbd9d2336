//! Where a thread is in its launch.

use crate::primitives::primitives;

primitives! {
    safe fn thread_idx_x() -> u32;
    safe fn thread_idx_y() -> u32;
    safe fn thread_idx_z() -> u32;
    safe fn block_idx_x() -> u32;
    safe fn block_idx_y() -> u32;
    safe fn block_idx_z() -> u32;
    safe fn block_dim_x() -> u32;
    safe fn block_dim_y() -> u32;
    safe fn block_dim_z() -> u32;
    safe fn grid_dim_x() -> u32;
    safe fn grid_dim_y() -> u32;
    safe fn grid_dim_z() -> u32;
    safe fn thread_rank() -> u32;
}

/// A position or a size along the three axes of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dim3 {
    /// The axis along which a wave's lanes lie.
    pub x: usize,
    /// The second axis.
    pub y: usize,
    /// The third axis.
    pub z: usize,
}

#[inline]
fn axes(x: u32, y: u32, z: u32) -> Dim3 {
    Dim3 {
        x: x as usize,
        y: y as usize,
        z: z as usize,
    }
}

/// The thread's position in its block: CUDA's `threadIdx`.
#[inline]
pub fn thread_idx() -> Dim3 {
    axes(thread_idx_x(), thread_idx_y(), thread_idx_z())
}

/// The block's position in the grid: CUDA's `blockIdx`.
#[inline]
pub fn block_idx() -> Dim3 {
    axes(block_idx_x(), block_idx_y(), block_idx_z())
}

/// The threads of a block along each axis: CUDA's `blockDim`.
#[inline]
pub fn block_dim() -> Dim3 {
    axes(block_dim_x(), block_dim_y(), block_dim_z())
}

/// The blocks of the grid along each axis: CUDA's `gridDim`.
#[inline]
pub fn grid_dim() -> Dim3 {
    axes(grid_dim_x(), grid_dim_y(), grid_dim_z())
}

/// The thread's position in the whole launch: `block_idx() * block_dim() + thread_idx()`.
#[inline]
pub fn global_idx() -> Dim3 {
    let (block, size, thread) = (block_idx(), block_dim(), thread_idx());
    Dim3 {
        x: block.x * size.x + thread.x,
        y: block.y * size.y + thread.y,
        z: block.z * size.z + thread.z,
    }
}

/// The thread's number in its block, with x counting fastest.
#[inline]
pub fn thread_id() -> usize {
    thread_rank() as usize
}

/// The number of threads in a block, which is at most 1024.
#[inline]
pub fn block_size() -> usize {
    (block_dim_x() * block_dim_y() * block_dim_z()) as usize
}

/// The block's number in the grid, with x counting fastest.
#[inline]
pub fn block_id() -> usize {
    // The grid's y and z have 16 bits each.
    let row = block_idx_z() * grid_dim_y() + block_idx_y();
    row as usize * grid_dim_x() as usize + block_idx_x() as usize
}

/// The number of blocks.
#[inline]
pub fn block_count() -> usize {
    (grid_dim_z() * grid_dim_y()) as usize * grid_dim_x() as usize
}

/// The thread's number in the whole launch, which no other thread has, whatever the launch's shape.
///
/// It is `block_id() * block_size() + thread_id()`.
#[inline]
pub fn global_id() -> usize {
    block_id() * block_size() + thread_id()
}

/// The number of threads in the whole launch, which is below 2^63.
#[inline]
pub fn global_size() -> usize {
    block_count() * block_size()
}

/// This thread's share of `0..len`, where all the threads of the launch take turns.
///
/// It starts at [`global_id`] and goes in steps of [`global_size`], so neighbouring threads touch
/// neighbouring elements, and a launch of any size covers them all.
#[inline]
pub fn strided(len: usize) -> impl Iterator<Item = usize> {
    Steps::new(global_id(), global_size(), len)
}

/// What `step_by` gives, in the form of the loop that the optimiser knows from C++.
pub(crate) struct Steps {
    next: usize,
    step: usize,
    end: usize,
}

impl Steps {
    /// No value comes twice if `step` is above 0, and neither it nor `end` is above `isize::MAX`.
    #[inline]
    pub(crate) fn new(first: usize, step: usize, end: usize) -> Self {
        let next = first;
        Self { next, step, end }
    }
}

impl Iterator for Steps {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let current = self.next;
        if current >= self.end {
            return None;
        }
        self.next = current.wrapping_add(self.step);
        Some(current)
    }
}
