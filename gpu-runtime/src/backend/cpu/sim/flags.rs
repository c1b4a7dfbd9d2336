//! What threads learn from each other through atomics that state their order and scope.
//!
//! A *flag* is the address of such an atomic. A release leaves there what its thread follows, and an
//! acquire picks that up. Within a block this is exact, by vector clocks. Those would grow with the
//! grid, so of earlier blocks only the first and the last epoch that a thread has heard of are kept.

use gpu_abi::sim::Epoch;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

/// Beyond so many flags, a release counts for all of them. A block's flag may take 4 KiB.
const MAX_BLOCK_FLAGS: usize = 1 << 12;
const MAX_DEVICE_FLAGS: usize = 1 << 20;

/// Beyond so many flags that a block has read without acquiring, a fence acquires from all.
const MAX_OBSERVED: usize = 16;

/// By thread of the running block: its accesses before this epoch. Threads that have passed one
/// barrier share one, which keeps a phase's cost linear in their number.
type Clock = Rc<Vec<Epoch>>;

/// The accesses that a thread follows, or that a flag stands for.
#[derive(Clone, Default)]
pub(super) struct Knowledge {
    /// Whatever was released before this epoch, at any address.
    pub anything: Epoch,
    /// What earlier blocks did in these epochs, if they released it for the device.
    pub earlier_blocks: Range<Epoch>,
    clock: Option<Clock>,
}

#[derive(Default)]
struct BlockFlag {
    released: Knowledge,
    /// The latest thread's clock that went into it.
    includes: Option<Clock>,
}

#[derive(Default)]
pub(super) struct Flags {
    threads: usize,
    /// By thread. Empty until a thread of the block acquires.
    known: Vec<Knowledge>,
    in_block: HashMap<u64, BlockFlag>,
    for_device: HashMap<u64, Knowledge>,
    /// The time of the latest release that is tied to no flag.
    unaddressed: Epoch,
    /// Each with whether the read had the device's scope.
    observed: Vec<(u64, bool)>,
    joiner: Joiner,
}

/// Remembers the latest two clocks that it joined, and the result.
#[derive(Default)]
struct Joiner(Option<[Clock; 3]>);

impl Joiner {
    fn join(&mut self, ours: &mut Knowledge, theirs: &Knowledge) {
        ours.add_epochs(theirs.anything, &theirs.earlier_blocks);
        ours.clock = match (ours.clock.take(), &theirs.clock) {
            (Some(a), Some(b)) if !Rc::ptr_eq(&a, b) => Some(self.join_clocks(a, b)),
            (a, b) => a.or_else(|| b.clone()),
        };
    }

    fn join_clocks(&mut self, a: Clock, b: &Clock) -> Clock {
        if let Some([left, right, joined]) = &self.0
            && Rc::ptr_eq(left, &a)
            && Rc::ptr_eq(right, b)
        {
            return joined.clone();
        }
        let latest = Vec::from_iter(a.iter().zip(b.iter()).map(|(a, b)| *a.max(b)));
        let same = [b, &a].into_iter().find(|clock| ***clock == latest);
        let joined = same.cloned().unwrap_or_else(|| Rc::new(latest));
        self.0 = Some([a, b.clone(), joined.clone()]);
        joined
    }
}

impl Knowledge {
    /// Whether it holds what a thread of the running block did at this epoch.
    pub fn has(&self, thread: usize, epoch: Epoch) -> bool {
        self.clock.as_ref().is_some_and(|it| epoch < it[thread])
    }

    /// Whether it holds anything of the running block.
    pub fn has_clock(&self) -> bool {
        self.clock.is_some()
    }

    fn add_epochs(&mut self, anything: Epoch, blocks: &Range<Epoch>) {
        self.anything = self.anything.max(anything);
        let ours = &mut self.earlier_blocks;
        if Range::is_empty(ours) {
            *ours = blocks.clone();
        } else if !blocks.is_empty() {
            *ours = ours.start.min(blocks.start)..ours.end.max(blocks.end);
        }
    }
}

impl Flags {
    pub fn new(threads: usize) -> Self {
        Self {
            threads,
            ..Self::default()
        }
    }

    pub fn start_block(&mut self) {
        self.known.clear();
        self.in_block.clear();
        self.observed.clear();
    }

    pub fn known_to(&self, thread: usize) -> Option<&Knowledge> {
        self.known.get(thread)
    }

    fn known_mut(known: &mut Vec<Knowledge>, threads: usize, thread: usize) -> &mut Knowledge {
        known.resize_with(threads, Knowledge::default);
        &mut known[thread]
    }

    /// A barrier orders all that the clocks could tell.
    pub fn pass_barrier(&mut self) {
        let mut all = Knowledge::default();
        (self.known.iter()).for_each(|it| all.add_epochs(it.anything, &it.earlier_blocks));
        self.known.fill(all);
    }

    /// These threads have waited for each other. Those past the block's end are left out.
    pub fn meet(&mut self, threads: impl Iterator<Item = usize> + Clone) {
        if self.known.is_empty() {
            return;
        }
        let (threads, mut all) = (
            threads.filter(|it| *it < self.threads),
            Knowledge::default(),
        );
        (threads.clone()).for_each(|thread| self.joiner.join(&mut all, &self.known[thread]));
        threads.for_each(|thread| self.known[thread] = all.clone());
    }

    /// The thread follows whatever was released before `now`.
    pub fn acquire_anything(&mut self, thread: usize, now: Epoch) {
        Self::known_mut(&mut self.known, self.threads, thread).anything = now;
    }

    pub fn acquire(&mut self, thread: usize, flag: u64, is_device_wide: bool) {
        let known = Self::known_mut(&mut self.known, self.threads, thread);
        known.anything = known.anything.max(self.unaddressed);
        let in_block = self.in_block.get(&flag).map(|it| &it.released);
        let for_device = self.for_device.get(&flag).filter(|_| is_device_wide);
        for released in in_block.into_iter().chain(for_device) {
            self.joiner.join(known, released);
        }
    }

    /// A read that acquires only if a fence follows it.
    pub fn observe(&mut self, flag: u64, is_device_wide: bool) {
        let read = (flag, is_device_wide);
        if self.observed.len() <= MAX_OBSERVED && !self.observed.contains(&read) {
            self.observed.push(read);
        }
    }

    /// That fence. Kernels often have one thread poll and all fence, so any thread's read counts.
    pub fn acquire_observed(&mut self, thread: usize, is_device_wide: bool, now: Epoch) {
        if self.observed.len() > MAX_OBSERVED {
            return self.acquire_anything(thread, now);
        }
        for index in 0..self.observed.len() {
            let (flag, was_device_wide) = self.observed[index];
            self.acquire(thread, flag, is_device_wide && was_device_wide);
        }
    }

    /// A release that any acquire may pick up.
    pub fn release_anywhere(&mut self, now: Epoch) {
        self.unaddressed = now;
    }

    /// Leaves at the flag what the thread has acquired, and `accesses`: for some threads, those
    /// before an epoch. Other blocks get to see the accesses in the epochs `for_device`.
    pub fn release(
        &mut self,
        thread: usize,
        flag: u64,
        accesses: &[(usize, Epoch)],
        for_device: Range<Epoch>,
        now: Epoch,
    ) {
        let is_full = self.in_block.len() >= MAX_BLOCK_FLAGS && !self.in_block.contains_key(&flag)
            || self.for_device.len() >= MAX_DEVICE_FLAGS;
        if is_full {
            return self.release_anywhere(now);
        }
        let known = self.known.get(thread).cloned().unwrap_or_default();
        if !for_device.is_empty() {
            let released = self.for_device.entry(flag).or_default();
            released.add_epochs(known.anything, &known.earlier_blocks);
            released.add_epochs(0, &for_device);
        }
        let BlockFlag { released, includes } = self.in_block.entry(flag).or_default();
        if includes.as_ref().map(Rc::as_ptr) == known.clock.as_ref().map(Rc::as_ptr) {
            released.add_epochs(known.anything, &known.earlier_blocks);
        } else {
            self.joiner.join(released, &known);
            *includes = known.clock;
        }
        let clock = (released.clock).get_or_insert_with(|| Rc::new(vec![0; self.threads]));
        let clock = Rc::make_mut(clock);
        for &(thread, epoch) in accesses {
            if let Some(before) = clock.get_mut(thread) {
                *before = epoch.max(*before);
            }
        }
    }
}
