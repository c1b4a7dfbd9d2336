//! The state of one running block, and the calls that advance its threads.

use super::Grid;
use super::arena::Arena;
use super::tables::{Kernel, Site};
use gpu_abi::cpu::{self, ALIGN, MAX_THREADS, Outcome, ROW, Wait};
use std::cell::RefCell;
use std::ops::Range;
use std::slice::{from_raw_parts, from_raw_parts_mut};

thread_local! {
    /// Kept between launches, so that a launch allocates nothing.
    static SPARE: RefCell<Vec<Arena>> = const { RefCell::new(Vec::new()) };
}

/// What threads pass to each other in a wave operation, by thread.
pub(super) struct Mail<'a> {
    pub outbox: &'a [u32],
    pub awaited_lanes: &'a [u64],
    pub inbox: &'a mut [u32],
    pub tally: &'a mut [u64],
}

/// One host thread's means to run the blocks of one launch, one after another.
pub(super) struct Block {
    pub sites: &'static [Site],
    /// For each wave: how often some lanes have held up others by polling, since all last met.
    pub polls: [u32; MAX_THREADS / 32],
    /// A wave that runs as one counts as a thread, here and in the scheduler.
    thread_count: u32,
    record: cpu::Block,
    arguments: *const u8,
    slots: *mut u32,
    /// A call reads the one at `latest` and writes the other. Copying an outcome that was just
    /// written would stall until the kernel's stores had reached the cache.
    outcomes: [Outcome; 2],
    latest: usize,
    /// Whether all threads have the latest outcome. The rows are then out of date.
    is_common: bool,
    memory: Option<Arena>,
}

// SAFETY: its memory is its own, and none of its state belongs to a host thread.
unsafe impl Send for Block {}

/// Where the parts of a block's memory start.
pub(super) struct Layout {
    arguments: usize,
    frame: usize,
    mail: [usize; 4],
    slots: usize,
    shared: usize,
    pub bytes: usize,
}

impl Layout {
    #[inline]
    pub fn new(Kernel { table: kernel, .. }: &Kernel, dynamic_shared_bytes: u32) -> Self {
        let mut end = 0usize;
        let mut reserve = |bytes: usize| {
            let start = end;
            end = (start + bytes).next_multiple_of(ALIGN);
            start
        };
        let arguments = reserve(kernel.argument_bytes);
        // Before the tally, by which kernels tell a local address from a shared one.
        let frame = reserve(kernel.frame_bytes);
        let mail = [4, 8, 4, 8].map(|size| reserve(size * MAX_THREADS));
        let slots = reserve(kernel.slot_bytes);
        // A GPU forgives a small overrun of shared memory, and kernels come to depend on that.
        reserve(kernel.shared_bytes + ALIGN);
        let shared = reserve(dynamic_shared_bytes as usize + 4 * ALIGN);
        Self {
            arguments,
            frame,
            mail,
            slots,
            shared,
            bytes: end,
        }
    }
}

/// Memory of at least this size, from an earlier launch if there is some.
pub(super) fn take_memory(bytes: usize) -> Result<Arena, String> {
    let spare = SPARE.try_with(|spare| spare.borrow_mut().pop());
    let spare = spare.ok().flatten().filter(|arena| arena.len() >= bytes);
    spare.map_or_else(|| Arena::new(bytes), Ok)
}

pub(super) fn keep_memory(memory: Arena) {
    // A thread that is ending has no use for it.
    let _ = SPARE.try_with(|spare| spare.borrow_mut().push(memory));
}

impl Block {
    /// # Safety
    /// As for [`Function::run`](super::Function::run).
    pub unsafe fn new(
        kernel: &'static Kernel,
        variables: *mut u8,
        grid: &Grid,
    ) -> Result<Self, String> {
        let layout = Layout::new(kernel, grid.dynamic_shared_bytes);
        let memory = take_memory(layout.bytes)?;
        // SAFETY: the caller's promise, and the block keeps the memory.
        let mut block = unsafe { Self::within(memory.start(), &layout, kernel, variables, grid) };
        block.memory = Some(memory);
        Ok(block)
    }

    /// # Safety
    /// As for [`Self::new`]. The layout is this launch's, and `start` is aligned and has its bytes,
    /// which are the block's alone for as long as it lives.
    #[inline]
    pub unsafe fn within(
        start: *mut u8,
        layout: &Layout,
        Kernel {
            table: kernel,
            sites,
            lanes,
            ..
        }: &'static Kernel,
        variables: *mut u8,
        grid: &Grid,
    ) -> Self {
        let Layout {
            arguments,
            frame,
            mail: [outbox, awaited_lanes, inbox, tally],
            slots,
            shared,
            ..
        } = *layout;
        let at = |offset| start.wrapping_add(offset);
        if kernel.argument_bytes > 0 {
            // SAFETY: the caller gives that many bytes, and the arena has room for them.
            unsafe {
                at(arguments).copy_from_nonoverlapping(grid.arguments, kernel.argument_bytes)
            };
        }
        let record = cpu::Block {
            block_idx: [0; 3],
            block_dim: grid.threads,
            grid_dim: grid.blocks,
            wave_size: grid.wave_size,
            dynamic_shared_bytes: grid.dynamic_shared_bytes,
            thread_count: grid.threads[0] * grid.threads[1] * grid.threads[2],
            variables: variables.cast(),
            shared: at(shared).cast(),
            frame: at(frame).cast(),
            outbox: at(outbox).cast(),
            awaited_lanes: at(awaited_lanes).cast(),
            inbox: at(inbox).cast(),
            tally: at(tally).cast(),
            channel: grid.channel.cast(),
            checker: std::ptr::null_mut(),
        };
        Self {
            sites,
            polls: [0; _],
            thread_count: record.thread_count / lanes,
            record,
            arguments: at(arguments),
            slots: at(slots).cast(),
            outcomes: [Outcome::default(); 2],
            latest: 0,
            is_common: false,
            memory: None,
        }
    }

    pub fn set_checker(&mut self, checker: *mut std::ffi::c_void) {
        self.record.checker = checker;
    }

    pub fn thread_count(&self) -> usize {
        self.thread_count as usize
    }

    pub fn wave_size(&self) -> usize {
        self.record.wave_size as usize
    }

    /// Becomes another block, and runs each of its threads to its first wait.
    #[inline]
    pub fn start(&mut self, index: [u32; 3]) {
        self.start_part(index, 0..self.thread_count());
    }

    /// The same for some of its threads, in a kernel that never waits.
    #[inline]
    pub fn start_part(&mut self, index: [u32; 3], threads: Range<usize>) {
        self.record.block_idx = index;
        self.outcomes[self.latest][0] = 0;
        self.call(threads, 0);
    }

    /// The site of all threads, if they are at one. Like all that follows, this is for a kernel that
    /// waits, once the block has started.
    pub fn common_position(&self) -> Option<usize> {
        match self.is_common {
            true => Some(self.outcomes[self.latest][0] as usize),
            false => all_equal(self.positions()).then(|| self.positions()[0] as usize),
        }
    }

    /// Brings the rows up to date, so that threads can be looked at and resumed one by one.
    pub fn spread(&mut self) {
        if std::mem::take(&mut self.is_common) {
            self.fill_rows(0..self.thread_count());
        }
    }

    fn fill_rows(&mut self, threads: Range<usize>) {
        let outcome = &self.outcomes[self.latest];
        let words = 1 + self.sites[outcome[0] as usize].key_words as usize;
        for (index, word) in outcome[..words].iter().enumerate() {
            // SAFETY: as in `row`.
            unsafe {
                from_raw_parts_mut(self.slots.add(index * ROW + threads.start), threads.len())
            }
            .fill(*word);
        }
    }

    /// Each thread's site, after [`Self::spread`].
    pub fn positions(&self) -> &[u32] {
        self.row(0)
    }

    fn row(&self, index: usize) -> &[u32] {
        // SAFETY: a kernel that waits has these rows at the start of its slots, and is not running.
        unsafe { from_raw_parts(self.slots.add(index * ROW), self.thread_count()) }
    }

    pub fn mail(&mut self) -> Mail<'_> {
        let (record, len) = (&self.record, self.thread_count());
        // SAFETY: these are separate parts of the arena, with an element for each possible thread.
        unsafe {
            Mail {
                outbox: from_raw_parts(record.outbox, len),
                awaited_lanes: from_raw_parts(record.awaited_lanes, len),
                inbox: from_raw_parts_mut(record.inbox, len),
                tally: from_raw_parts_mut(record.tally, len),
            }
        }
    }

    pub fn resume_all(&mut self) {
        self.resume_through_barriers(0);
    }

    /// Resumes these threads, in as few calls as their sites and keys allow. After [`Self::spread`].
    pub fn resume(&mut self, mut threads: Range<usize>) {
        while threads.start < threads.end {
            let (first, mut end) = (threads.start, threads.end);
            let words = 1 + self.sites[self.positions()[first] as usize].key_words as usize;
            for index in 0..words {
                let row = &self.row(index)[first..end];
                (self.outcomes[self.latest][index], end) = (row[0], first + run_length(row));
            }
            if self.outcomes[self.latest][0] != 0 {
                self.call(first..end, 0);
            }
            threads.start = end;
        }
    }

    /// Resumes all threads, and then again up to `most` times while they agree on a wait that needs
    /// nothing of the scheduler.
    #[inline]
    pub fn resume_through_barriers(&mut self, most: u32) {
        match self.is_common {
            true => self.call(0..self.thread_count(), most),
            false => self.resume(0..self.thread_count()),
        }
    }

    /// Runs threads whose last outcome is the latest. Only a whole block may have `repeats`.
    #[inline(always)]
    fn call(&mut self, threads: Range<usize>, mut repeats: u32) {
        let [even, odd] = &mut self.outcomes;
        let (mut state, mut agreed) = if self.latest == 0 {
            (even, odd)
        } else {
            (odd, even)
        };
        let (begin, end) = (threads.start as u32, threads.end as u32);
        let mut site = &self.sites[state[0] as usize];
        let agreed_end = loop {
            // SAFETY: these threads are at this site with this key, the memory has the sizes in the
            // kernel's table, and whoever made this block vouched for the kernel and its arguments.
            let agreed_end = unsafe {
                (site.run)(
                    &self.record,
                    self.arguments,
                    state,
                    self.slots,
                    begin,
                    end,
                    agreed,
                )
            };
            self.latest ^= 1;
            if repeats == 0 || agreed_end != end {
                break agreed_end;
            }
            site = &self.sites[agreed[0] as usize];
            if !matches!(site.wait, Wait::Barrier | Wait::Interleave) {
                break agreed_end;
            }
            (state, agreed, repeats) = (agreed, state, repeats - 1);
        };
        self.is_common = agreed_end - begin == self.thread_count;
        if !self.is_common && agreed_end > begin {
            self.fill_rows(threads.start..agreed_end as usize);
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Some(memory) = self.memory.take() {
            keep_memory(memory);
        }
    }
}

/// Whether the items are all the same. A slice comparison is a `memcmp`, so this is quick even
/// when the runtime is built without optimisation.
pub(super) fn all_equal<T: Eq>(items: &[T]) -> bool {
    items.is_empty() || items[1..] == items[..items.len() - 1]
}

/// How many items at the start are equal to the first. `items` is not empty.
fn run_length(items: &[u32]) -> usize {
    if items.len() > 1 && items[0] != items[1] {
        return 1;
    }
    if all_equal(items) {
        return items.len();
    }
    let (mut equal, mut unequal) = (1, items.len());
    while unequal - equal > 1 {
        let middle = equal.midpoint(unequal);
        if all_equal(&items[equal - 1..middle]) {
            equal = middle;
        } else {
            unequal = middle;
        }
    }
    equal
}
