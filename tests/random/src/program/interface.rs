//! What every kernel is given, and the limits that keep its indices in bounds.

use super::ast::{Type, Variable};

/// The length of each of the four buffers.
pub const BUFFER_LEN: u32 = 4096;
/// The most threads in a block.
pub const MAX_BLOCK_THREADS: u32 = 128;
/// The most blocks in a grid.
pub const MAX_BLOCKS: u32 = 3;
/// The largest value of [`N`].
pub const MAX_N: u32 = 700;
/// The largest value of [`FEW`].
pub const MAX_FEW: u32 = 3;

/// A parameter: where strided loops end.
pub const N: Variable = Variable::new("n", Type::U32);
/// A parameter: a small number.
pub const FEW: Variable = Variable::new("few", Type::U32);
/// A parameter: where counters start, close to where they wrap.
pub const BASE: Variable = Variable::new("base", Type::U32);
/// A parameter: what counters are compared with.
pub const BOUND: Variable = Variable::new("bound", Type::U32);
/// The parameters that follow the buffers.
pub const SCALARS: [Variable; 4] = [N, FEW, BASE, BOUND];

/// The thread's column.
pub const THREAD_X: Variable = Variable::new("threadIdx.x", Type::U32);
/// The thread's row.
pub const THREAD_Y: Variable = Variable::new("threadIdx.y", Type::U32);
/// The block's columns.
pub const WIDTH: Variable = Variable::new("blockDim.x", Type::U32);
/// The block's rows.
pub const HEIGHT: Variable = Variable::new("blockDim.y", Type::U32);
/// The block's index.
pub const BLOCK: Variable = Variable::new("blockIdx.x", Type::U32);
/// The number of blocks.
pub const BLOCKS: Variable = Variable::new("gridDim.x", Type::U32);
