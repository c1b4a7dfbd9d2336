//! The launches that each kernel is tried with.

use crate::program::ast::Kernel;
use crate::program::interface::{BUFFER_LEN, MAX_BLOCKS, MAX_FEW, MAX_N};
use fastrand::Rng;

const ONE_ROW: [(u32, u32); 6] = [(64, 1), (70, 1), (128, 1), (33, 1), (96, 1), (5, 1)];
const ROWS: [(u32, u32); 6] = [(32, 2), (35, 3), (16, 8), (7, 5), (48, 2), (100, 1)];

/// A launch's shape and its scalar arguments.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    /// The grid's width.
    pub blocks: u32,
    /// A block's width and height.
    pub block: (u32, u32),
    /// The values of [`SCALARS`](crate::program::interface::SCALARS).
    pub scalars: [u32; 4],
    /// Whether the target buffer is passed as the source too.
    pub in_place: bool,
}

/// The four buffers.
#[derive(Clone)]
pub struct Buffers {
    /// Never written.
    pub input: Vec<u32>,
    /// Has a column for each thread.
    pub output: Vec<u32>,
    /// Unused by a call that works in place.
    pub source: Vec<u32>,
    /// Written by strided loops.
    pub target: Vec<u32>,
}

impl Buffers {
    /// What a kernel's launches start from.
    pub fn initial(kernel: &Kernel) -> Self {
        let mut rng = Rng::with_seed(kernel.seed);
        let mut noise = || (0..BUFFER_LEN).map(|_| rng.u32(..)).collect();
        Self {
            input: noise(),
            output: noise(),
            source: noise(),
            target: noise(),
        }
    }
}

/// Each block shape twice, with counters that cross 2^31 in one call and 2^32 in the other.
pub fn calls(kernel: &Kernel) -> Vec<Call> {
    let mut rng = Rng::with_seed(!kernel.seed);
    let mut calls = Vec::new();
    for block in if kernel.has_rows { ROWS } else { ONE_ROW } {
        for edge in [0u32, 1 << 31] {
            let (blocks, width) = (rng.u32(1..=MAX_BLOCKS), block.0);
            let base = match rng.u32(..6) {
                0 => rng.u32(..4),
                1 => edge.wrapping_sub(rng.u32(..4 * width)),
                _ => edge.wrapping_sub(rng.u32(..width)),
            };
            let bound = match rng.u32(..4) {
                0 => rng.u32(..),
                _ => base.wrapping_add(rng.u32(..width)),
            };
            // Enough for a batch of trips, and few enough to interpret quickly.
            let n = rng.u32(..=MAX_N.min(9 * blocks * width * block.1));
            calls.push(Call {
                blocks,
                block,
                scalars: [n, rng.u32(..=MAX_FEW), base, bound],
                in_place: rng.bool(),
            });
        }
    }
    calls
}
