//! Runs a launch in a fixed order, and tells the simulator what the scheduler does.

use super::block::Block;
use super::resident::{Deadlock, Outlook, Residents, Stage};
use super::{Function, Grid, schedule};
use gpu_abi::sim;
use std::ffi::c_void;
use std::ops::Range;

/// How often a block of a cooperative launch polls before the next has its turn. That can hide a race,
/// so it is rare until one block has shown that the kernel needs it.
const POLLS_BEFORE_SWITCH: u32 = 1024;
const POLLS_AFTER_SWITCH: u32 = 16;

/// Each is told before the threads in question go on.
pub(crate) enum Event<'a> {
    /// The block with this linear index starts.
    Block(u64),
    /// Every thread has reached a barrier or, if its position is 0, has ended.
    Barrier { positions: &'a [u32], counts: bool },
    /// Lanes of a wave make a wave operation together.
    Lanes {
        wave: Range<usize>,
        lanes: u64,
        live: u64,
        /// `None` if the operation involves whichever lanes arrive.
        mask: Option<u64>,
        /// Whether it is a ballot.
        votes: bool,
    },
    /// The block has had a turn at polling.
    Polled { threads: usize },
    /// In a cooperative launch, this takes the place of `Block`. The block starts, or goes on.
    Turn(usize),
    /// The block's turn ends while it polls.
    Interrupted,
    /// Every block has reached a grid barrier.
    GridBarrier,
    /// This thread of the block waits at a grid barrier that can never open.
    Missed(Deadlock, usize),
}

/// Returns whether further blocks should run.
pub(super) type Observer<'a> = &'a dyn Fn(Event<'_>) -> bool;

impl Function {
    /// The simulator's table, if the code was built for it.
    pub fn checks(self) -> Option<&'static sim::Table> {
        self.program.checks
    }

    /// Runs the blocks in order on this thread. Kernel code gets `checker`.
    ///
    /// # Safety
    /// As for [`run`](Self::run), and `checker` is what the code expects.
    pub unsafe fn run_observed(
        self,
        grid: &Grid,
        checker: *mut c_void,
        observer: Observer<'_>,
    ) -> Result<(), String> {
        if grid.is_cooperative {
            // SAFETY: the caller's promise.
            let mut residents = unsafe { Residents::new(self, grid) }?;
            (residents.blocks.iter_mut()).for_each(|block| block.set_checker(checker));
            take_turns(&mut residents, grid, observer);
            return Ok(());
        }
        // SAFETY: the caller's promise.
        let mut block = unsafe { Block::new(self.kernel, self.variables, grid) }?;
        block.set_checker(checker);
        let total = grid.blocks.map(u64::from).iter().product();
        for number in (0..total).take_while(|it| observer(Event::Block(*it))) {
            block.start(grid.block_index(number));
            if self.kernel.sites.len() > 1 {
                schedule::finish(
                    std::slice::from_mut(&mut block),
                    &grid.watch,
                    Some(observer),
                );
            }
        }
        Ok(())
    }
}

/// Gives the blocks of a cooperative launch their turns, in order.
fn take_turns(residents: &mut Residents, grid: &Grid, observer: Observer<'_>) {
    let (mut lookout, mut patience) = (grid.watch.lookout(), POLLS_BEFORE_SWITCH);
    loop {
        let all = residents.blocks.iter_mut().zip(&mut residents.stages);
        for (number, (block, stage)) in all.enumerate().filter(|(_, it)| it.1.has_turn()) {
            if !observer(Event::Turn(number)) {
                return;
            }
            stage.enter(block, number, grid);
            if block.sites.len() == 1 {
                *stage = Stage::Ended;
                continue;
            }
            let threads = block.thread_count();
            for _ in 0..patience {
                let gives_up = || lookout.gives_up(0);
                *stage = Stage::after(schedule::take_turn(block, gives_up, Some(observer)));
                if *stage != Stage::Running {
                    break;
                }
                observer(Event::Polled { threads });
            }
            if *stage == Stage::Running {
                patience = POLLS_AFTER_SWITCH;
                observer(Event::Interrupted);
            }
        }
        match residents.settle() {
            Outlook::Finished => return,
            _ if lookout.look(0) => return,
            Outlook::Polling => {}
            Outlook::Released => _ = observer(Event::GridBarrier),
            Outlook::Missed(deadlock) => {
                let block = &mut residents.blocks[deadlock.waiting];
                block.spread();
                let thread = block.positions().iter().position(|site| *site != 0);
                observer(Event::Turn(deadlock.waiting));
                observer(Event::Missed(deadlock, thread.unwrap_or(0)));
                return;
            }
        }
    }
}
