//! Decides whether one access happens before another.
//!
//! Blocks run one after another, so a single counter of epochs is a clock for all threads.
//! Barriers and wave operations are followed exactly, and [`Flags`] follows the atomics that state
//! their order. `atomicAdd` and its kin state none: a thread that reads one is ordered after all
//! that has been released so far, wherever it was released. That can hide a race but never makes
//! one up.

use super::flags::{Flags, Knowledge};
use gpu_abi::sim::Epoch;
use gpu_abi::sim::ordering::{ACQUIRES, FOR_DEVICE, READS, RELEASES, WRITES};
use std::collections::BTreeMap;

/// With more meetings than this to remember in one wave, the oldest are merged.
const MAX_MEETINGS: usize = 128;

/// Each field that is an epoch means "the accesses before this one".
pub(super) struct Order {
    pub now: Epoch,
    pub block_start: Epoch,
    pub barrier: Epoch,
    /// The running block's number.
    block: u64,
    history: Vec<Run>,
    wave_size: usize,
    /// By wave, since the last barrier.
    meetings: Vec<Vec<Meeting>>,
    /// The running block's latest fences of any scope, and of the device's.
    fenced: Epoch,
    fenced_for_device: Epoch,
    released_in_block: Released,
    released: BTreeMap<u64, Released>,
    flags: Flags,
}

/// Consecutive blocks that took equally many epochs, but for the last.
struct Run {
    start: Epoch,
    first_block: u64,
    blocks: u32,
    stride: u32,
}

struct Meeting {
    epoch: Epoch,
    lanes: u64,
    /// Those lanes, and all that have met one of them since.
    informed: u64,
}

/// Which accesses of one block were followed by a fence, and then by an atomic write.
#[derive(Default)]
struct Released {
    all: Epoch,
    by_thread: Vec<Epoch>,
}

impl Released {
    fn add(&mut self, thread: usize, epoch: Epoch) {
        if epoch > self.before(thread) {
            self.by_thread
                .resize(self.by_thread.len().max(thread + 1), 0);
            self.by_thread[thread] = epoch;
        }
    }

    fn before(&self, thread: usize) -> Epoch {
        self.all.max(self.by_thread.get(thread).map_or(0, |it| *it))
    }
}

impl Order {
    /// `now` is later than every stamp in memory.
    pub fn new(now: Epoch, threads: usize, wave_size: usize) -> Self {
        Self {
            now,
            block_start: now,
            barrier: now,
            block: 0,
            history: Vec::new(),
            wave_size,
            meetings: (0..threads.div_ceil(wave_size))
                .map(|_| Vec::new())
                .collect(),
            fenced: 0,
            fenced_for_device: 0,
            released_in_block: Released::default(),
            released: BTreeMap::new(),
            flags: Flags::new(threads),
        }
    }

    fn tick(&mut self) -> Epoch {
        self.now = self.now.saturating_add(1);
        self.now
    }

    /// No block starts twice.
    pub fn start_block(&mut self, block: u64) {
        self.flags.start_block();
        self.pass_barrier();
        (self.block, self.block_start) = (block, self.now);
        (self.fenced, self.fenced_for_device) = (0, 0);
        self.released_in_block = Released::default();
        if let Some(run) = self.history.last_mut()
            && run.first_block + u64::from(run.blocks) == block
        {
            if run.blocks == 1 {
                run.stride = (self.now - run.start).max(1);
            }
            if u64::from(self.now - run.start) == u64::from(run.blocks) * u64::from(run.stride) {
                run.blocks += 1;
                return;
            }
        }
        self.history.push(Run {
            start: self.now,
            first_block: block,
            blocks: 1,
            stride: 1,
        });
    }

    /// The block that ran at an epoch of this launch.
    pub fn block_at(&self, epoch: Epoch) -> u64 {
        let after = self.history.partition_point(|run| run.start <= epoch);
        self.history[..after].last().map_or(0, |run| {
            run.first_block + u64::from(((epoch - run.start) / run.stride).min(run.blocks - 1))
        })
    }

    pub fn pass_barrier(&mut self) {
        self.barrier = self.tick();
        self.meetings.iter_mut().for_each(Vec::clear);
        self.flags.pass_barrier();
    }

    /// These lanes of a wave have waited for each other.
    pub fn meet(&mut self, wave: usize, lanes: u64) {
        let epoch = self.tick();
        let meetings = &mut self.meetings[wave];
        meetings.retain_mut(|earlier| {
            if earlier.informed & lanes != 0 {
                earlier.informed |= lanes;
            }
            earlier.informed & !lanes != 0
        });
        if meetings.len() == MAX_MEETINGS {
            let oldest = meetings.remove(0);
            meetings[0].lanes |= oldest.lanes;
            meetings[0].informed |= oldest.informed;
        }
        meetings.push(Meeting {
            epoch,
            lanes,
            informed: lanes,
        });
        (self.flags).meet(bits(lanes).map(|lane| wave * self.wave_size + lane));
    }

    pub fn fence(&mut self, is_device_wide: bool) {
        self.fenced = self.tick();
        if is_device_wide {
            self.fenced_for_device = self.fenced;
        }
    }

    /// A read of an atomic that states no order.
    pub fn acquire(&mut self, thread: usize) {
        self.flags.acquire_anything(thread, self.now);
    }

    /// A write of one releases what precedes both it and the block's latest fence.
    pub fn release(&mut self, thread: usize) {
        if self.fenced != 0 {
            self.publish(thread, self.fenced, self.fenced_for_device);
            self.flags.release_anywhere(self.now);
        }
    }

    /// An operation that states its [order](gpu_abi::sim::ordering). With no flag it is a fence.
    pub fn operate(&mut self, thread: usize, flag: Option<u64>, ordering: u32) {
        let has = |part: u32| ordering & part != 0;
        let is_device_wide = has(FOR_DEVICE);
        let Some(flag) = flag else {
            if has(ACQUIRES) {
                (self.flags).acquire_observed(thread, is_device_wide, self.now);
            }
            if has(RELEASES) {
                self.fence(is_device_wide);
            }
            return;
        };
        if has(READS) && has(ACQUIRES) {
            self.flags.acquire(thread, flag, is_device_wide);
        } else if has(READS) {
            self.flags.observe(flag, is_device_wide);
        }
        let (limit, device_limit) = match has(RELEASES) {
            _ if !has(WRITES) => return,
            true => (self.tick(), self.now),
            false => (self.fenced, self.fenced_for_device),
        };
        if limit != 0 {
            let device_limit = if is_device_wide { device_limit } else { 0 };
            self.publish(thread, limit, device_limit);
            let accesses = Vec::from_iter(self.accesses_known_to(thread, limit));
            let for_device = self.block_start..device_limit;
            (self.flags).release(thread, flag, &accesses, for_device, self.now);
        }
    }

    /// Notes that the accesses before `limit` that a thread follows are released in the block, and
    /// those before `device_limit` for the device.
    fn publish(&mut self, thread: usize, limit: Epoch, device_limit: Epoch) {
        let mut in_block = std::mem::take(&mut self.released_in_block);
        self.add_known(&mut in_block, thread, limit);
        if device_limit != 0 {
            let mut released = self.released.remove(&self.block).unwrap_or_default();
            self.add_known(&mut released, thread, device_limit);
            let acquired = match self.flags.known_to(thread) {
                Some(known) if known.has_clock() => device_limit,
                Some(known) => known.anything.min(device_limit),
                None => 0,
            };
            if acquired != 0 && in_block.by_thread != released.by_thread {
                for (other, epoch) in in_block.by_thread.iter().enumerate() {
                    released.add(other, acquired.min(*epoch));
                }
            }
            self.released.insert(self.block, released);
        }
        self.released_in_block = in_block;
    }

    /// Adds the accesses before `limit` that a thread follows by barriers and wave operations.
    fn add_known(&self, released: &mut Released, thread: usize, limit: Epoch) {
        released.all = released.all.max(self.barrier.min(limit));
        (self.accesses_known_to(thread, limit))
            .for_each(|(other, epoch)| released.add(other, epoch));
    }

    /// The thread and those that it has met, each with the epoch before which it follows them.
    fn accesses_known_to(
        &self,
        thread: usize,
        limit: Epoch,
    ) -> impl Iterator<Item = (usize, Epoch)> {
        let first = thread - thread % self.wave_size;
        let met = self.meetings_known_to(thread).flat_map(move |meeting| {
            bits(meeting.lanes).map(move |lane| (first + lane, meeting.epoch.min(limit)))
        });
        met.chain([(thread, limit)])
    }

    fn meetings_known_to(&self, thread: usize) -> impl Iterator<Item = &Meeting> {
        let (wave, lane) = (thread / self.wave_size, thread % self.wave_size);
        (self.meetings[wave].iter()).filter(move |meeting| meeting.informed >> lane & 1 != 0)
    }

    /// Whether what `thread` does now follows what `other` did at an epoch of this launch.
    pub fn follows(&self, thread: usize, other: usize, epoch: Epoch) -> bool {
        let known = self.flags.known_to(thread);
        if epoch < self.block_start {
            let released = self.released.get(&self.block_at(epoch));
            return released.is_some_and(|it| epoch < it.before(other))
                && known
                    .is_some_and(|it| epoch < it.anything || it.earlier_blocks.contains(&epoch));
        }
        let is_acquired = |known: &Knowledge| {
            known.has(other, epoch)
                || epoch < self.released_in_block.before(other).min(known.anything)
        };
        let has_met = |meeting: &Meeting| {
            epoch < meeting.epoch && meeting.lanes >> (other % self.wave_size) & 1 != 0
        };
        other == thread
            || epoch < self.barrier
            || known.is_some_and(is_acquired)
            || other / self.wave_size == thread / self.wave_size
                && self.meetings_known_to(thread).any(has_met)
    }
}

/// The positions of the set bits.
pub(super) fn bits(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    const THREADS: usize = 8;
    const WAVE: usize = 4;

    #[derive(Clone, Debug)]
    enum Step {
        NextBlock,
        Barrier,
        Meet(usize, u64),
        /// A fence, then `atomicExch`.
        Release(usize, usize),
        Acquire(usize, usize),
        /// A thread, a flag, and what it does there.
        Operate(usize, usize, u32),
    }

    const FLAGS: usize = 3;

    /// The weights are those of a new block, of atomics with no order, and of those with one.
    fn steps(blocks: u32, unordered: u32, ordered: u32) -> impl Strategy<Value = Vec<Step>> {
        let place = || (0..THREADS, 0..FLAGS);
        let orderings = prop::sample::select(vec![
            READS,
            WRITES,
            READS | ACQUIRES,
            WRITES | RELEASES,
            READS | WRITES | ACQUIRES | RELEASES,
        ]);
        let operation = (place(), orderings, any::<bool>()).prop_map(|((t, f), ordering, wide)| {
            Step::Operate(t, f, ordering | if wide { FOR_DEVICE } else { 0 })
        });
        let meeting = (0..2usize, 1..16u64).prop_map(|(w, l)| Step::Meet(w, l));
        let step = prop::strategy::Union::new_weighted(
            [
                (blocks, Just(Step::NextBlock).boxed()),
                (1, Just(Step::Barrier).boxed()),
                (8, meeting.boxed()),
                (
                    unordered,
                    place().prop_map(|(t, f)| Step::Release(t, f)).boxed(),
                ),
                (
                    unordered,
                    place().prop_map(|(t, f)| Step::Acquire(t, f)).boxed(),
                ),
                (ordered, operation.boxed()),
            ]
            .into_iter()
            .filter(|(weight, _)| *weight > 0)
            .collect(),
        );
        prop::collection::vec(step, 1..16)
    }

    /// Every thread makes an access before each step. The reference keeps, for each thread, the set
    /// of accesses that it follows. Gives both answers for each thread and access.
    fn answers(steps: &[Step]) -> Vec<(bool, bool)> {
        let mut order = Order::new(7, THREADS, WAVE);
        let (mut known, mut block) = ([0u128; THREADS], 0);
        let (mut in_block, mut for_device) = ([0; FLAGS], [0; FLAGS]);
        let (mut accesses, mut answers) = (Vec::new(), Vec::new());
        order.start_block(0);
        for step in steps {
            for (thread, known) in known.iter_mut().enumerate() {
                *known |= 1 << accesses.len();
                accesses.push((thread, order.now, block));
            }
            let mut share = |threads: Vec<usize>| {
                let all = threads.iter().fold(0, |all, thread| all | known[*thread]);
                threads.iter().for_each(|thread| known[*thread] = all);
            };
            match *step {
                Step::NextBlock => {
                    (block, known, in_block) = (block + 1, [0; THREADS], [0; FLAGS]);
                    order.start_block(block);
                }
                Step::Barrier => {
                    share((0..THREADS).collect());
                    order.pass_barrier();
                }
                Step::Meet(wave, lanes) => {
                    share(bits(lanes).map(|lane| wave * WAVE + lane).collect());
                    order.meet(wave, lanes);
                }
                Step::Release(thread, flag) => {
                    in_block[flag] |= known[thread];
                    for_device[flag] |= known[thread];
                    order.fence(true);
                    order.release(thread);
                }
                Step::Acquire(thread, flag) => {
                    known[thread] |= in_block[flag] | for_device[flag];
                    order.acquire(thread);
                }
                Step::Operate(thread, flag, ordering) => {
                    let only = |part, set: u128| if ordering & part != 0 { set } else { 0 };
                    known[thread] |= only(
                        ACQUIRES,
                        in_block[flag] | only(FOR_DEVICE, for_device[flag]),
                    );
                    in_block[flag] |= only(RELEASES, known[thread]);
                    for_device[flag] |= only(RELEASES, only(FOR_DEVICE, known[thread]));
                    order.operate(thread, Some(flag as u64), ordering);
                }
            }
            for (index, &(other, epoch, its_block)) in accesses.iter().enumerate() {
                assert_eq!(order.block_at(epoch), its_block);
                let both = |t: usize| (order.follows(t, other, epoch), known[t] >> index & 1 != 0);
                answers.extend((0..THREADS).map(both));
            }
        }
        answers
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() })]

        #[test]
        fn barriers_and_meetings_are_followed_exactly(steps in steps(1, 0, 0)) {
            prop_assert!(answers(&steps).iter().all(|(ours, truth)| ours == truth));
        }

        #[test]
        fn stated_orders_are_followed_exactly_within_a_block(steps in steps(0, 0, 30)) {
            prop_assert!(answers(&steps).iter().all(|(ours, truth)| ours == truth));
        }

        #[test]
        fn no_stated_order_is_missed_between_blocks(steps in steps(5, 0, 40)) {
            prop_assert!(answers(&steps).iter().all(|(ours, truth)| *ours || !truth));
        }

        #[test]
        fn no_order_through_atomics_is_missed(steps in steps(2, 4, 8)) {
            prop_assert!(answers(&steps).iter().all(|(ours, truth)| *ours || !truth));
        }
    }
}
