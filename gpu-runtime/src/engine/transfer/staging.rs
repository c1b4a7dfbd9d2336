//! Moves pageable memory through pinned chunks, on several threads.
//!
//! A GPU copies pinned memory several times faster than one thread can fill it. Each thread has two
//! chunks, and works on one while the device works on the other.

use crate::backend::Memory;
use crate::engine::order::{self, Timeline};
use crate::engine::pool::Allocation;
use crate::engine::profile::{self, Activity};
use crate::engine::region::Region;
use crate::model::error::Result;
use crate::os::sync::lock;
use crate::os::{streaming, workers};
use std::mem::MaybeUninit;
use std::sync::{Mutex, OnceLock};
use std::{ptr, slice};

const LARGEST_CHUNK: usize = 2 << 20;
/// Below these sizes, another call to the driver costs more than it overlaps.
const SMALLEST_UPLOAD_CHUNK: usize = 384 << 10;
const SMALLEST_DOWNLOAD_CHUNK: usize = 256 << 10;
/// A thread is worth waking only if it has this much to do.
const BYTES_PER_THREAD: usize = 512 << 10;
/// More than these get in each other's way, unless each has [`MUCH`] to do.
const FEW_THREADS: usize = 4;
const MUCH: usize = 4 << 20;
const MAX_THREADS: usize = 12;

struct Plan {
    threads: usize,
    chunk: usize,
}

impl Plan {
    fn new(bytes: usize, smallest_chunk: usize) -> Self {
        let few = (bytes / BYTES_PER_THREAD).min(FEW_THREADS);
        let many = bytes / MUCH;
        let threads = few.max(many).clamp(1, MAX_THREADS.min(workers::count()));
        let chunk = (bytes / threads / 2).next_power_of_two();
        Self {
            threads,
            chunk: chunk.clamp(smallest_chunk, LARGEST_CHUNK),
        }
    }

    /// Runs `work` on the caller's thread, and on those that join in time.
    fn run(&self, work: impl Fn() -> Result<()> + Sync) -> Result<()> {
        let failure = OnceLock::new();
        workers::share(self.threads - 1, &|| {
            let _ = work().map_err(|error| failure.set(error));
        });
        failure.into_inner().map_or(Ok(()), Err)
    }
}

/// A thread's pinned chunks, taken from the pool when first needed.
#[derive(Default)]
struct Chunks([Option<Allocation>; 2]);

impl Chunks {
    /// The chunk that was not returned last.
    fn next(&mut self, timeline: &Timeline) -> Result<&Allocation> {
        self.0.swap(0, 1);
        let chunk = match self.0[0].take() {
            Some(chunk) => chunk,
            None => Allocation::new(timeline.device, Memory::Pinned, LARGEST_CHUNK, None)?,
        };
        Ok(self.0[0].insert(chunk))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Up,
    Down,
}

/// Starts a copy between a chunk and a part of the device's memory.
fn start(
    timeline: &Timeline,
    direction: Direction,
    part: Region<'_>,
    chunk: &Allocation,
    with_mark: bool,
) -> Result<()> {
    let is_upload = direction == Direction::Up;
    let chunk_use = chunk.used(!is_upload);
    let mut turn = timeline.begin(&[chunk_use, part.used(is_upload).unwrap_or(chunk_use)])?;
    let (to, from, activity) = match direction {
        Direction::Up => (part.address(), chunk.address(), Activity::Upload),
        Direction::Down => (chunk.address(), part.address(), Activity::Download),
    };
    let bytes = part.known_bytes()?;
    // SAFETY: a part is no larger than a chunk, and the turn orders both.
    let issue = || unsafe { timeline.backend.copy(to, from, bytes) };
    profile::timed(timeline, activity, bytes, issue)?;
    if with_mark {
        turn.request_mark();
    }
    turn.finish()
}

pub(super) fn upload(timeline: &Timeline, to: Region<'_>, from: &[u8]) -> Result<()> {
    let plan = Plan::new(from.len(), SMALLEST_UPLOAD_CHUNK);
    let pieces = Mutex::new((0..).step_by(plan.chunk).zip(from.chunks(plan.chunk)));
    let next_piece = || lock(&pieces).next();
    plan.run(|| {
        let mut chunks = Chunks::default();
        while let Some((offset, piece)) = next_piece() {
            let chunk = chunks.next(timeline)?;
            order::wait_on_host(timeline.device, chunk.used(true))?;
            // SAFETY: the chunk is host memory, large enough, and now this thread's alone.
            let room = unsafe { slice::from_raw_parts_mut(chunk.address() as _, piece.len()) };
            streaming::copy(room, piece);
            let part = to.part(offset..offset + piece.len());
            start(timeline, Direction::Up, part, chunk, true)?;
        }
        Ok(())
    })
}

pub(super) fn download(
    timeline: &Timeline,
    from: Region<'_>,
    to: &mut [MaybeUninit<u8>],
) -> Result<()> {
    let plan = Plan::new(to.len(), SMALLEST_DOWNLOAD_CHUNK);
    let has_several_pieces = to.len() > plan.chunk;
    let pieces = Mutex::new((0..).step_by(plan.chunk).zip(to.chunks_mut(plan.chunk)));
    let next_piece = || lock(&pieces).next();
    plan.run(|| {
        let mut chunks = Chunks::default();
        let mut in_flight = None;
        loop {
            let mut started = None;
            if let Some((offset, piece)) = next_piece() {
                let chunk = chunks.next(timeline)?;
                let part = from.part(offset..offset + piece.len());
                start(timeline, Direction::Down, part, chunk, has_several_pieces)?;
                started = Some((piece, chunk.address(), chunk.used(false)));
            }
            if let Some((piece, chunk, used)) = std::mem::replace(&mut in_flight, started) {
                order::wait_on_host(timeline.device, used)?;
                // SAFETY: this thread still owns the chunk, and the device has filled it.
                unsafe { ptr::copy_nonoverlapping(chunk as _, piece.as_mut_ptr(), piece.len()) };
            }
            if in_flight.is_none() {
                return Ok(());
            }
        }
    })
}
