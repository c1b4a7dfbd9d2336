//! Decides which of a block's waiting threads go next.
//!
//! While all threads wait at one site, they are released together. Otherwise each wave advances as
//! far as it can, and the block meets again at a barrier.

use super::Watch;
use super::block::{Block, all_equal};
use super::observe::{Event, Observer};
use gpu_abi::cpu::Wait;
use std::ops::Range;

/// How often a wave's lanes may go round a polling loop before impatient lanes go on without them.
/// The polling ones may be waiting for a lock that those hold.
const PATIENCE: u32 = 64;

/// A loop that polls may wait only at wave operations, and must still let other waves run.
const STEPS_PER_TURN: u32 = 256;

/// How many barriers a block whose threads agree may pass before the scheduler looks at it again.
const BARRIERS_PER_STEP: u32 = 16;

/// After this many rounds of polling, the blocks are probably waiting for another host thread.
const ROUNDS_PER_OS_YIELD: u32 = 64;

/// Runs started blocks until all their threads have ended, or `watch` gives up on them. One may
/// wait for another, so they take turns whenever they poll.
pub(super) fn finish(mut blocks: &mut [Block], watch: &Watch, observer: Option<Observer<'_>>) {
    blocks.iter_mut().for_each(|block| block.polls.fill(0));
    let (mut rounds, mut lookout) = (0u32, watch.lookout());
    loop {
        let mut polling = 0;
        for index in 0..blocks.len() {
            let gives_up = || lookout.gives_up(rounds);
            if take_turn(&mut blocks[index], gives_up, observer) == Standing::Polling {
                blocks.swap(polling, index);
                polling += 1;
            }
        }
        blocks = &mut blocks[..polling];
        let Some(block) = blocks.first() else { return };
        rounds = rounds.wrapping_add(1);
        if let Some(observer) = observer {
            let threads = block.thread_count();
            observer(Event::Polled { threads });
        } else if rounds.is_multiple_of(ROUNDS_PER_OS_YIELD) {
            std::thread::yield_now();
        }
    }
}

/// Runs a block until it has ended, polls, or waits for the grid.
#[inline]
pub(super) fn take_turn(
    block: &mut Block,
    mut gives_up: impl FnMut() -> bool,
    observer: Option<Observer<'_>>,
) -> Standing {
    while !gives_up() {
        let wait = block
            .common_position()
            .map(|position| block.sites[position].wait);
        if wait == Some(Wait::Ended) {
            return Standing::Ended;
        } else if observer.is_none() && wait == Some(Wait::GridBarrier) {
            return Standing::AtGridBarrier;
        } else if observer.is_none() && wait.is_some_and(|wait| release_in_lockstep(block, wait)) {
            block.resume_through_barriers(BARRIERS_PER_STEP);
            // Whichever wait ends a polling loop's trip, other blocks must get their turn.
            if let Some(Wait::Yield | Wait::Retry | Wait::ConvergedSync) = wait {
                return Standing::Polling;
            }
            continue;
        }
        let standings = waves(block).map(|wave| advance(block, wave, observer));
        match standings.max().unwrap_or(Standing::Ended) {
            Standing::AtBarrier { counts } => {
                if let Some(observer) = observer {
                    let positions = block.positions();
                    observer(Event::Barrier { positions, counts });
                }
                if counts {
                    count_at_barrier(block);
                }
                block.resume_all();
            }
            Standing::AtGridBarrier => {
                if let Some(observer) = observer {
                    let (positions, counts) = (block.positions(), false);
                    observer(Event::Barrier { positions, counts });
                }
                return Standing::AtGridBarrier;
            }
            standing => return standing,
        }
    }
    Standing::Ended
}

fn waves(block: &Block) -> impl Iterator<Item = Range<usize>> + use<> {
    let (count, size) = (block.thread_count(), block.wave_size());
    (0..count)
        .step_by(size)
        .map(move |first| first..count.min(first + size))
}

/// Serves a wait that every thread is at. False if their lane masks need a closer look.
fn release_in_lockstep(block: &mut Block, wait: Wait) -> bool {
    let is_masked = matches!(wait, Wait::WaveSync | Wait::WaveExchange | Wait::WaveBallot);
    if is_masked && !all_equal(block.mail().awaited_lanes) {
        return false;
    }
    match wait {
        Wait::BarrierCount => count_at_barrier(block),
        Wait::WaveExchange | Wait::ConvergedExchange => {
            let mail = block.mail();
            mail.inbox.copy_from_slice(mail.outbox);
        }
        Wait::WaveBallot | Wait::ConvergedBallot | Wait::ActiveLanes => {
            let mask = if is_masked {
                block.mail().awaited_lanes[0]
            } else {
                u64::MAX
            };
            for wave in waves(block) {
                let present = u64::MAX >> (64 - wave.len());
                deliver(block, wave, present, mask);
            }
        }
        _ => {}
    }
    true
}

fn count_at_barrier(block: &mut Block) {
    block.spread();
    let mut count = 0;
    for thread in 0..block.thread_count() {
        let counts = block.sites[block.positions()[thread] as usize].wait == Wait::BarrierCount;
        count += u64::from(counts && block.mail().outbox[thread] != 0);
    }
    block.mail().tally.fill(count);
}

/// Gives a group of lanes each other's values, and the ballot of those among `voters`.
fn deliver(block: &mut Block, wave: Range<usize>, group: u64, voters: u64) {
    let mail = block.mail();
    let (outbox, inbox, tally) = (
        &mail.outbox[wave.clone()],
        &mut mail.inbox[wave.clone()],
        &mut mail.tally[wave],
    );
    let mut ballot = 0;
    for lanes in runs(group) {
        inbox[lanes.clone()].copy_from_slice(&outbox[lanes.clone()]);
        ballot = lanes.fold(ballot, |ballot, lane| {
            ballot | u64::from(outbox[lane] != 0) << lane
        });
    }
    runs(group).for_each(|lanes| tally[lanes].fill(ballot & voters));
}

/// The ranges of consecutive set bits.
fn runs(mut lanes: u64) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let start = (lanes != 0).then(|| lanes.trailing_zeros())?;
        let end = start + (lanes >> start).trailing_ones();
        lanes &= u64::MAX.checked_shl(end).unwrap_or(0);
        Some(start as usize..end as usize)
    })
}

/// How far a wave has got. A block stands where its greatest wave does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Ended,
    AtBarrier { counts: bool },
    AtGridBarrier,
    Polling,
}

/// The lanes at the earliest of some sites.
#[derive(Default)]
struct Earliest {
    position: u32,
    lanes: u64,
}

impl Earliest {
    fn consider(&mut self, position: u32, lanes: u64) {
        if self.lanes == 0 || position < self.position {
            *self = Self { position, lanes };
        } else if position == self.position {
            self.lanes |= lanes;
        }
    }
}

/// A wave's lanes, by what they wait for.
#[derive(Default)]
struct Lanes {
    live: u64,
    counting: u64,
    awaiting_grid: u64,
    masked: u64,
    yielding: u64,
    retrying: u64,
    interleaving: u64,
    /// Among the sites that involve whichever lanes arrive together. Lanes at later sites stay
    /// until these have caught up.
    converged: Earliest,
    /// Among those of these sites that do not wait long for lanes that are polling.
    impatient: Earliest,
}

impl Lanes {
    fn of(block: &Block, wave: Range<usize>) -> Self {
        let mut lanes = Self::default();
        let positions = &block.positions()[wave];
        let together = if all_equal(positions) {
            positions.len()
        } else {
            1
        };
        for lane in (0..positions.len()).step_by(together) {
            let (position, bits) = (positions[lane], u64::MAX >> (64 - together) << lane);
            match block.sites[position as usize].wait {
                Wait::Ended => continue,
                Wait::Barrier => {}
                Wait::GridBarrier => lanes.awaiting_grid |= bits,
                Wait::BarrierCount => lanes.counting |= bits,
                Wait::WaveSync | Wait::WaveExchange | Wait::WaveBallot => lanes.masked |= bits,
                Wait::Yield => lanes.yielding |= bits,
                Wait::Interleave | Wait::GridStride => lanes.interleaving |= bits,
                Wait::ConvergedSync | Wait::ConvergedExchange | Wait::ConvergedBallot => {
                    lanes.converged.consider(position, bits);
                }
                Wait::ActiveLanes | Wait::Lockstep => {
                    lanes.converged.consider(position, bits);
                    lanes.impatient.consider(position, bits);
                }
                Wait::Retry => {
                    lanes.converged.consider(position, bits);
                    lanes.retrying |= bits;
                }
            }
            lanes.live |= bits;
        }
        lanes
    }
}

/// Runs a wave until it has ended or reached a barrier, or has had a turn at polling.
fn advance(block: &mut Block, wave: Range<usize>, observer: Option<Observer<'_>>) -> Standing {
    let number = wave.start / block.wave_size();
    for _ in 0..STEPS_PER_TURN {
        block.spread();
        let lanes = Lanes::of(block, wave.clone());
        let serve = |block: &mut Block, group: u64, mask: Option<u64>| {
            let position = block.positions()[wave.start + group.trailing_zeros() as usize];
            let wait = block.sites[position as usize].wait;
            // These two exchange nothing, and order no access as far as the simulator is concerned.
            if matches!(wait, Wait::Lockstep | Wait::Retry) {
                return;
            }
            deliver(block, wave.clone(), group, mask.unwrap_or(u64::MAX));
            if let Some(observer) = observer {
                observer(Event::Lanes {
                    wave: wave.clone(),
                    lanes: group,
                    live: lanes.live,
                    mask,
                    votes: matches!(wait, Wait::WaveBallot | Wait::ConvergedBallot),
                });
            }
        };
        let polling = lanes.yielding | lanes.retrying;
        let is_patient = block.polls[number] < PATIENCE;
        let mut ready =
            release_groups(block, wave.clone(), &lanes, false, serve) | lanes.interleaving;
        let mut next = lanes.converged.lanes;
        // Polling lanes still wait for those that are behind them.
        let is_ahead = lanes.yielding == 0 && next & (lanes.retrying | lanes.impatient.lanes) == 0;
        if is_patient || polling == 0 || is_ahead {
            ready |= lanes.yielding;
        } else if lanes.impatient.lanes == 0 {
            ready |= polling;
        } else {
            // The polling lanes rest while the others go on, which keeps those in step.
            next = lanes.impatient.lanes;
        }
        if ready == 0 && next != 0 {
            serve(block, next, None);
            ready = next;
        }
        if ready == 0 {
            // Masks that name lanes which will never come are a common slip, and a GPU goes on.
            ready = release_groups(block, wave.clone(), &lanes, true, serve);
        }
        if ready == 0 || ready == lanes.live && polling == 0 {
            block.polls[number] = 0;
        }
        if ready == 0 {
            return if lanes.live == 0 {
                Standing::Ended
            } else if lanes.awaiting_grid != 0 {
                Standing::AtGridBarrier
            } else {
                Standing::AtBarrier {
                    counts: lanes.counting != 0,
                }
            };
        }
        runs(ready)
            .for_each(|lanes| block.resume(wave.start + lanes.start..wave.start + lanes.end));
        if ready & polling != 0 {
            let held_up = (lanes.impatient.lanes | lanes.retrying) & !ready;
            if !is_patient || held_up == 0 {
                break;
            }
            block.polls[number] += 1;
        }
    }
    Standing::Polling
}

/// Serves each group of lanes that wait with one mask, once all its live lanes are there.
/// With `incomplete`, serves the first group as it is. Returns the lanes that were served.
fn release_groups(
    block: &mut Block,
    wave: Range<usize>,
    lanes: &Lanes,
    incomplete: bool,
    serve: impl Fn(&mut Block, u64, Option<u64>),
) -> u64 {
    let (mut unseen, mut served) = (lanes.masked, 0);
    while unseen != 0 {
        let masks = &block.mail().awaited_lanes[wave.clone()];
        let mask = masks[unseen.trailing_zeros() as usize];
        let group = match all_equal(masks) {
            true => unseen,
            false => runs(unseen)
                .flatten()
                .filter(|lane| masks[*lane] == mask)
                .map(|lane| 1 << lane)
                .sum(),
        };
        unseen &= !group;
        if incomplete || mask & lanes.live & !group == 0 {
            serve(block, group, Some(mask));
            served |= group;
            if incomplete {
                break;
            }
        }
    }
    served
}
