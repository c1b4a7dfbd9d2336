//! Shares a launch's blocks among host threads.

use super::block::Block;
use super::tables::Kernel;
use super::{Function, Grid, schedule};
use crate::os::workers;
use gpu_abi::cpu::Wait;
use smallvec::SmallVec;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Host threads take blocks with about this many threads at a time. Fewer would have them fight
/// over the counter, and more would leave some idle at the end.
const THREADS_PER_CLAIM: u64 = 32 << 10;

/// How many neighbouring blocks take the trips of a grid-stride loop together. One block alone
/// touches too little memory in a trip for the processor to fetch ahead.
pub(super) const MAX_ABREAST: usize = 32;

/// Blocks with more bytes of local arrays than this run one at a time.
const MAX_FRAME_ABREAST: usize = 4 << 20;

/// A streaming kernel runs about this many threads of a block before it goes on to the next block.
const THREADS_PER_BAND: usize = 64;

/// Work shorter than this is over before another thread could have joined in.
pub(super) const NOT_WORTH_SHARING: Duration = Duration::from_micros(20);

struct Distribution<'a> {
    function: Function,
    grid: &'a Grid,
    total: u64,
    claim: u64,
    abreast: usize,
    /// How many threads of each block to run at a time, if not all.
    band: Option<usize>,
    next: AtomicU64,
    failure: OnceLock<String>,
}

/// `block_nanos` remembers how long one of this kernel's blocks last took.
///
/// # Safety
/// As for [`Function::run`].
pub(super) unsafe fn run(
    function: Function,
    grid: &Grid,
    block_nanos: &AtomicU64,
) -> Result<(), String> {
    let total: u64 = grid.blocks.map(u64::from).iter().product();
    let block_threads: u64 = grid.threads.map(u64::from).iter().product();
    let workers = workers::count() as u64;
    let strides = function
        .kernel
        .sites
        .iter()
        .any(|site| site.wait == Wait::GridStride);
    let abreast = if strides && function.kernel.table.frame_bytes <= MAX_FRAME_ABREAST {
        (total / (2 * workers)).clamp(1, MAX_ABREAST as u64)
    } else {
        1
    };
    let Kernel { table, sites, .. } = function.kernel;
    let keeps_nothing =
        sites.len() == 1 && table.shared_bytes == 0 && grid.dynamic_shared_bytes == 0;
    let band = THREADS_PER_BAND.next_multiple_of(grid.threads[0] as usize);
    let launch = Distribution {
        function,
        grid,
        total,
        claim: (THREADS_PER_CLAIM / block_threads)
            .min(total / (16 * workers))
            .max(1)
            .next_multiple_of(abreast),
        abreast: abreast as usize,
        band: (table.is_streaming == 1 && keeps_nothing && band < block_threads as usize)
            .then_some(band),
        next: AtomicU64::new(0),
        failure: OnceLock::new(),
    };

    if total == 1 {
        // SAFETY: the caller's promise.
        unsafe { launch.work(|_| true) };
    } else {
        let expected = Duration::from_nanos(block_nanos.load(Relaxed).saturating_mul(total));
        let timed = |alone: bool| {
            let (start, mut blocks) = (Instant::now(), 0);
            let goes_on = |done| {
                blocks += done;
                !alone || start.elapsed() < 2 * NOT_WORTH_SHARING
            };
            // SAFETY: the caller's promise.
            unsafe { launch.work(goes_on) };
            (start.elapsed().as_nanos() as u64)
                .checked_div(blocks)
                .inspect(|nanos| block_nanos.store(*nanos, Relaxed));
        };
        if expected < NOT_WORTH_SHARING {
            timed(true);
        }
        let left = total.saturating_sub(launch.next.load(Relaxed));
        if left > 0 {
            workers::share(usize::try_from(left - 1).unwrap_or(usize::MAX), &|| {
                timed(false)
            });
        }
    }
    // A thread that had no memory did no harm if the others ran every block.
    launch
        .failure
        .into_inner()
        .filter(|_| launch.next.into_inner() < total)
        .map_or(Ok(()), Err)
}

impl Distribution<'_> {
    /// Claims and runs blocks while there are any, and while `goes_on`, which is told how many were
    /// run, agrees.
    ///
    /// # Safety
    /// As for [`Function::run`].
    unsafe fn work(&self, mut goes_on: impl FnMut(u64) -> bool) {
        let mut blocks = SmallVec::<[Block; 1]>::new();
        for _ in 0..self.abreast {
            // SAFETY: the caller's promise.
            match unsafe { Block::new(self.function.kernel, self.function.variables, self.grid) } {
                Ok(block) => blocks.push(block),
                Err(cause) => return drop(self.failure.set(cause)),
            }
        }
        loop {
            let first = self.next.fetch_add(self.claim, Relaxed);
            let count = self.claim.min(self.total.saturating_sub(first));
            if count == 0 {
                return;
            }
            match self.band {
                Some(band) => self.run_bands(&mut blocks[0], first, count as usize, band),
                None => self.run_blocks(&mut blocks, first, count as usize),
            }
            if !goes_on(count) {
                return;
            }
        }
    }

    /// The indices of the blocks from `first` on.
    fn indices(&self, first: u64) -> impl Iterator<Item = [u32; 3]> + Clone {
        let [width, height, _] = self.grid.blocks;
        std::iter::successors(Some(self.grid.block_index(first)), move |&[x, y, z]| {
            Some(if x + 1 < width {
                [x + 1, y, z]
            } else if y + 1 < height {
                [0, y + 1, z]
            } else {
                [0, 0, z + 1]
            })
        })
    }

    /// Runs the first rows of every block, then the next rows, so that memory is read in order.
    fn run_bands(&self, block: &mut Block, first: u64, count: usize, band: usize) {
        let (threads, indices) = (block.thread_count(), self.indices(first).take(count));
        for start in (0..threads).step_by(band) {
            for index in indices.clone() {
                block.start_part(index, start..threads.min(start + band));
            }
        }
    }

    fn run_blocks(&self, blocks: &mut [Block], first: u64, mut count: usize) {
        let mut indices = self.indices(first);
        let waits = blocks[0].sites.len() > 1;
        while count > 0 {
            let group = &mut blocks[..count.min(self.abreast)];
            count -= group.len();
            for (block, index) in group.iter_mut().zip(&mut indices) {
                block.start(index);
            }
            if waits {
                take_strides(group);
                schedule::finish(group, &self.grid.watch, None);
            }
        }
    }
}

/// Runs the trips of a grid-stride loop in all these blocks together, while any is in one.
pub(super) fn take_strides(blocks: &mut [Block]) {
    let take_one = |any, block: &mut Block| take_a_stride(block) | any;
    while blocks.len() > 1 && blocks.iter_mut().fold(false, take_one) {}
}

/// Runs one trip, if all the block's threads are in a grid-stride loop.
fn take_a_stride(block: &mut Block) -> bool {
    let strides = block
        .common_position()
        .is_some_and(|site| block.sites[site].wait == Wait::GridStride);
    if strides {
        block.resume_all();
    }
    strides
}
