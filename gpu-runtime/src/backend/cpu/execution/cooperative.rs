//! Runs a launch whose blocks may wait for each other.
//!
//! It goes in rounds, in which host threads give each block a turn. No host thread ever waits for a
//! block, so it does not matter how many of them join in.

use super::block::Block;
use super::grid::{MAX_ABREAST, NOT_WORTH_SHARING, take_strides};
use super::resident::{Outlook, Residents, Stage};
use super::schedule::{self, Standing};
use super::{Function, Grid};
use crate::os::sync::lock;
use crate::os::workers;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// How often a block goes round a loop that may be polling before the next has its turn. Most such
/// loops end by themselves.
const POLLS_PER_TURN: usize = 16;

/// # Safety
/// As for [`Residents::new`].
pub(super) unsafe fn run(function: Function, grid: &Grid) -> Result<(), String> {
    // SAFETY: the caller's promise.
    let mut residents = unsafe { Residents::new(function, grid) }?;
    let (mut lookout, mut polling_rounds) = (grid.watch.lookout(), 0u32);
    let mut work = Duration::MAX;
    loop {
        work = round(&mut residents, grid, work >= NOT_WORTH_SHARING);
        let outlook = residents.settle();
        polling_rounds = polling_rounds.wrapping_add(matches!(outlook, Outlook::Polling).into());
        match outlook {
            Outlook::Finished => return Ok(()),
            _ if grid.watch.has_given_up() || lookout.look(polling_rounds) => return Ok(()),
            Outlook::Missed(deadlock) => {
                let cause = deadlock.describe(grid);
                return Err(format!("a block misses `grid.sync()`: {cause}"));
            }
            Outlook::Polling | Outlook::Released => {}
        }
    }
}

/// Returns how long the host threads worked in all, which predicts the next round.
fn round(residents: &mut Residents, grid: &Grid, is_shared: bool) -> Duration {
    let count = residents.blocks.len();
    let claim = (count / (4 * workers::count())).clamp(1, MAX_ABREAST);
    let claims = (residents.blocks.chunks_mut(claim)).zip(residents.stages.chunks_mut(claim));
    let (claims, nanos) = (Mutex::new(claims.enumerate()), AtomicU64::new(0));
    let work = || {
        let start = Instant::now();
        for (index, (blocks, stages)) in std::iter::from_fn(|| lock(&claims).next()) {
            take_turns(blocks, stages, index * claim, grid);
        }
        nanos.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
    };
    workers::share(if is_shared { count - 1 } else { 0 }, &work);
    Duration::from_nanos(nanos.into_inner())
}

fn take_turns(blocks: &mut [Block], stages: &mut [Stage], first: usize, grid: &Grid) {
    for (number, (block, stage)) in (first..).zip(blocks.iter_mut().zip(&*stages)) {
        stage.enter(block, number, grid);
    }
    // Where the compiler has removed the barrier, a kernel may have no wait at all.
    if blocks[0].sites.len() == 1 {
        return stages.fill(Stage::Ended);
    }
    take_strides(blocks);
    for (block, stage) in blocks.iter_mut().zip(stages).filter(|it| it.1.has_turn()) {
        let mut lookout = grid.watch.lookout();
        let mut turns =
            (0..POLLS_PER_TURN).map(|_| schedule::take_turn(block, || lookout.gives_up(0), None));
        let standing = turns.find(|standing| *standing != Standing::Polling);
        *stage = standing.map_or(Stage::Running, Stage::after);
    }
}
