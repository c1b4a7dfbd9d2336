//! Decides whether one access happens before another.
//!
//! Blocks run one after another, so a single counter of epochs is a clock for all threads.
//! Barriers and wave operations are followed exactly. Fences and atomics are not: a thread that
//! reads any atomic is ordered after all that has been released so far, wherever it was released.
//! That can hide a race but never makes one up, and it needs no vector clocks.

use gpu_abi::sim::{Epoch, MAX_THREADS};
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
    /// By thread. Empty until a thread of the block acquires.
    acquired: Vec<Epoch>,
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
            acquired: Vec::new(),
        }
    }

    fn tick(&mut self) -> Epoch {
        self.now = self.now.saturating_add(1);
        self.now
    }

    /// No block starts twice.
    pub fn start_block(&mut self, block: u64) {
        self.acquired.clear();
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
        if let Some(latest) = self.acquired.iter().copied().max() {
            self.acquired.fill(latest);
        }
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
        if !self.acquired.is_empty() {
            let threads = || bits(lanes).map(|lane| wave * self.wave_size + lane);
            let latest = threads().map(|it| self.acquired[it]).max().unwrap_or(0);
            threads().for_each(|thread| self.acquired[thread] = latest);
        }
    }

    pub fn fence(&mut self, is_device_wide: bool) {
        self.fenced = self.tick();
        if is_device_wide {
            self.fenced_for_device = self.fenced;
        }
    }

    pub fn acquire(&mut self, thread: usize) {
        self.acquired.resize(MAX_THREADS, 0);
        self.acquired[thread] = self.now;
    }

    /// An atomic write releases what precedes both it and the block's latest fence.
    pub fn release(&mut self, thread: usize) {
        if self.fenced == 0 {
            return;
        }
        let mut in_block = std::mem::take(&mut self.released_in_block);
        self.add_known(&mut in_block, thread, self.fenced);
        if self.fenced_for_device != 0 {
            let mut released = self.released.remove(&self.block).unwrap_or_default();
            self.add_known(&mut released, thread, self.fenced_for_device);
            let limit = self.acquired_by(thread).min(self.fenced_for_device);
            if limit != 0 && in_block.by_thread != released.by_thread {
                for (other, epoch) in in_block.by_thread.iter().enumerate() {
                    released.add(other, limit.min(*epoch));
                }
            }
            self.released.insert(self.block, released);
        }
        self.released_in_block = in_block;
    }

    /// Adds the accesses before `limit` that a thread follows by barriers and wave operations.
    fn add_known(&self, released: &mut Released, thread: usize, limit: Epoch) {
        released.all = released.all.max(self.barrier.min(limit));
        released.add(thread, limit);
        let first = thread - thread % self.wave_size;
        for meeting in self.meetings_known_to(thread) {
            bits(meeting.lanes)
                .for_each(|lane| released.add(first + lane, meeting.epoch.min(limit)));
        }
    }

    fn meetings_known_to(&self, thread: usize) -> impl Iterator<Item = &Meeting> {
        let (wave, lane) = (thread / self.wave_size, thread % self.wave_size);
        (self.meetings[wave].iter()).filter(move |meeting| meeting.informed >> lane & 1 != 0)
    }

    fn acquired_by(&self, thread: usize) -> Epoch {
        self.acquired.get(thread).map_or(0, |epoch| *epoch)
    }

    /// Whether what `thread` does now follows what `other` did at an epoch of this launch.
    pub fn follows(&self, thread: usize, other: usize, epoch: Epoch) -> bool {
        let is_acquired =
            |released: &Released| epoch < released.before(other).min(self.acquired_by(thread));
        if epoch < self.block_start {
            return self
                .released
                .get(&self.block_at(epoch))
                .is_some_and(is_acquired);
        }
        let has_met = |meeting: &Meeting| {
            epoch < meeting.epoch && meeting.lanes >> (other % self.wave_size) & 1 != 0
        };
        other == thread
            || epoch < self.barrier
            || other / self.wave_size == thread / self.wave_size
                && self.meetings_known_to(thread).any(has_met)
            || is_acquired(&self.released_in_block)
    }
}

/// The positions of the set bits.
pub(super) fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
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
        /// A fence, then an atomic write to the one flag.
        Release(usize),
        Acquire(usize),
    }

    fn steps(with_atomics: bool) -> impl Strategy<Value = Vec<Step>> {
        let atomics = u32::from(with_atomics) * 4;
        let step = prop::strategy::Union::new_weighted(
            [
                (1, Just(Step::NextBlock).boxed()),
                (1, Just(Step::Barrier).boxed()),
                (
                    8,
                    (0..2usize, 1..16u64)
                        .prop_map(|(w, l)| Step::Meet(w, l))
                        .boxed(),
                ),
                (atomics, (0..THREADS).prop_map(Step::Release).boxed()),
                (atomics, (0..THREADS).prop_map(Step::Acquire).boxed()),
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
        let (mut known, mut flag, mut block) = ([0u128; THREADS], 0, 0);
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
                    (block, known) = (block + 1, [0; THREADS]);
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
                Step::Release(thread) => {
                    flag |= known[thread];
                    order.fence(true);
                    order.release(thread);
                }
                Step::Acquire(thread) => {
                    known[thread] |= flag;
                    order.acquire(thread);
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
        fn barriers_and_meetings_are_followed_exactly(steps in steps(false)) {
            prop_assert!(answers(&steps).iter().all(|(ours, truth)| ours == truth));
        }

        #[test]
        fn no_order_through_atomics_is_missed(steps in steps(true)) {
            prop_assert!(answers(&steps).iter().all(|(ours, truth)| *ours || !truth));
        }
    }
}
