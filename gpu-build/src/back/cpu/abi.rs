//! The names and numbers that generated code uses. Layouts come from [`gpu_abi`].

use gpu_abi::cpu::{self, Block};
use std::mem::offset_of;

pub(crate) use gpu_abi::cpu::Wait;

const _: () = assert!(
    size_of::<usize>() == 8,
    "kernels take their layouts from the building machine, which must have 64-bit pointers"
);

/// The calls that the device headers leave for us.
pub(crate) const BLOCK: &str = "__gpu_cpu_block";
pub(crate) const THREAD: &str = "__gpu_cpu_thread";
pub(crate) const WAIT: &str = "__gpu_cpu_wait";
pub(super) const CLOCK: &str = "__gpu_cpu_clock";
pub(super) const EXIT: &str = "__gpu_cpu_exit";

pub(crate) use crate::passes::legalize::internalize::FAULT;

/// The simulator's table, which the program table points to.
pub(crate) const CHECKS: &str = "__gpu_checks";

/// Offsets in a [`Block`], and its size.
pub(super) const BLOCK_IDX: i64 = offset_of!(Block, block_idx) as i64;
pub(super) const WAVE_SIZE: i64 = offset_of!(Block, wave_size) as i64;
pub(super) const BLOCK_DIM: i64 = offset_of!(Block, block_dim) as i64;
pub(super) const GRID_DIM: i64 = offset_of!(Block, grid_dim) as i64;
pub(super) const THREAD_COUNT: i64 = offset_of!(Block, thread_count) as i64;
pub(super) const VARIABLES: i64 = offset_of!(Block, variables) as i64;
pub(super) const SHARED: i64 = offset_of!(Block, shared) as i64;
pub(super) const FRAME: i64 = offset_of!(Block, frame) as i64;
/// The pointers to what threads pass each other in a wave operation.
pub(super) const MAIL: [i64; 4] = [
    offset_of!(Block, outbox) as i64,
    offset_of!(Block, awaited_lanes) as i64,
    offset_of!(Block, inbox) as i64,
    offset_of!(Block, tally) as i64,
];
pub(crate) const CHECKER: i64 = offset_of!(Block, checker) as i64;
pub(super) const BLOCK_BYTES: u64 = size_of::<Block>() as u64;

pub(super) const ALIGN: u64 = cpu::ALIGN as u64;
pub(super) const ROW: u64 = cpu::ROW as u64;
pub(super) const MAX_KEY_WORDS: u64 = cpu::MAX_KEY_WORDS as u64;
