//! The blocks of a cooperative launch, which are all held at once.
//!
//! A block that waits is only memory, so any number of host threads can give the blocks turns.

use super::arena::Arena;
use super::block::{self, Block, Layout};
use super::schedule::Standing;
use super::{Function, Grid};

/// The limits are those of a GPU with 160 multiprocessors, so that most grids which were sized for a
/// GPU run. They are the same on every machine.
const MOST_BLOCKS: usize = 160 * 32;
const MOST_THREADS: usize = 160 * 2048;
const MOST_BYTES: usize = 2 << 30;

/// More memory than this is given back at the end of a launch.
const KEPT_BYTES: usize = 64 << 20;

pub(super) struct Residents {
    pub blocks: Vec<Block>,
    pub stages: Vec<Stage>,
    memory: Option<Arena>,
}

/// What a block does in its next turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Unstarted,
    /// It leaves a grid barrier.
    Released,
    Running,
    /// It gets no turn until all have arrived.
    Arrived,
    Ended,
}

/// What is left to do once each block has had a turn.
pub(super) enum Outlook {
    Finished,
    /// Some blocks are polling.
    Polling,
    /// All were at a grid barrier, and have been released.
    Released,
    Missed(Deadlock),
}

/// Why a grid barrier can never open. Blocks are given by their linear index.
#[derive(Clone, Copy)]
pub(crate) struct Deadlock {
    pub waiting: usize,
    absent: usize,
    /// If not, only the block's first thread has ended.
    is_whole: bool,
}

impl Function {
    /// The most blocks of a cooperative launch.
    pub fn resident_blocks(self, threads: u32, dynamic_shared_bytes: u32) -> u32 {
        let bytes = Layout::new(self.kernel, dynamic_shared_bytes).bytes;
        let fitting = (MOST_THREADS / threads as usize).min(MOST_BYTES / bytes);
        fitting.clamp(1, MOST_BLOCKS) as u32
    }
}

impl Stage {
    pub fn has_turn(self) -> bool {
        !matches!(self, Self::Arrived | Self::Ended)
    }

    /// Runs a block that is not polling to its first wait.
    pub fn enter(self, block: &mut Block, number: usize, grid: &Grid) {
        match self {
            Self::Unstarted => block.start(grid.block_index(number as u64)),
            Self::Released => block.resume_all(),
            Self::Running | Self::Arrived | Self::Ended => {}
        }
    }

    pub fn after(standing: Standing) -> Self {
        match standing {
            Standing::Ended => Self::Ended,
            Standing::AtGridBarrier => Self::Arrived,
            Standing::AtBarrier { .. } | Standing::Polling => Self::Running,
        }
    }
}

impl Residents {
    /// # Safety
    /// As for [`Function::run`], and the grid has at most [`Function::resident_blocks`].
    pub unsafe fn new(function: Function, grid: &Grid) -> Result<Self, String> {
        let count = grid.blocks.iter().product::<u32>() as usize;
        let layout = Layout::new(function.kernel, grid.dynamic_shared_bytes);
        let memory = block::take_memory(count * layout.bytes)?;
        let block = |number: usize| {
            let start = memory.start().wrapping_add(number * layout.bytes);
            // SAFETY: the caller's promise. Each block has its own part of the memory, which stays.
            unsafe { Block::within(start, &layout, function.kernel, function.variables, grid) }
        };
        Ok(Self {
            blocks: (0..count).map(block).collect(),
            stages: vec![Stage::Unstarted; count],
            memory: Some(memory),
        })
    }

    /// Opens the grid barrier if every block is there.
    pub fn settle(&mut self) -> Outlook {
        if self.stages.iter().any(|stage| stage.has_turn()) {
            return Outlook::Polling;
        }
        let find = |wanted| self.stages.iter().position(|stage| *stage == wanted);
        let Some(waiting) = find(Stage::Arrived) else {
            return Outlook::Finished;
        };
        let ended = find(Stage::Ended);
        let has_no_leader =
            |block: &Block| block.common_position().is_none() && block.positions()[0] == 0;
        match ended.or_else(|| self.blocks.iter().position(has_no_leader)) {
            Some(absent) => Outlook::Missed(Deadlock {
                waiting,
                absent,
                is_whole: ended.is_some(),
            }),
            None => {
                self.stages.fill(Stage::Released);
                Outlook::Released
            }
        }
    }
}

impl Drop for Residents {
    fn drop(&mut self) {
        if let Some(memory) = self.memory.take().filter(|it| it.len() <= KEPT_BYTES) {
            block::keep_memory(memory);
        }
    }
}

impl Deadlock {
    pub fn describe(self, grid: &Grid) -> String {
        let [x, y, z] = grid.block_index(self.absent as u64);
        match self.is_whole {
            true => format!("block ({x}, {y}, {z}) has ended, so a GPU would wait for ever"),
            false => format!(
                "thread (0, 0, 0) of block ({x}, {y}, {z}) has ended, and on a GPU it arrives for \
                 its block"
            ),
        }
    }
}
