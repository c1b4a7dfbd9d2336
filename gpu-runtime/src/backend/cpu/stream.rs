//! A stream on the CPU, and the operations on it.

use super::channel;
use super::queue::{PATIENCE_MS, Queue};
use crate::backend;
use crate::backend::cpu::execution::{self, Patience};
use crate::backend::cpu::sim::{self, Simulator};
use crate::backend::{Call, Entry, EventKind, Failure, Function, Pointer, Source, Stream, Word};
use crate::model::channel::gave_up;
use crate::model::error::{Error, ErrorKind, Result};
use crate::model::launch::Shape;
use crate::model::ticks::{Tick, TickSet};
use crate::os::memory;
use crate::os::thread_id::ThreadId;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{ptr, slice};

/// Work of this many threads or bytes is worth waking a thread for.
const LARGE_THREADS: u64 = 1 << 16;
const LARGE_BYTES: usize = 1 << 20;

pub(super) struct CpuStream {
    queue: Arc<Queue>,
    wave_size: u32,
    simulator: Option<&'static Simulator>,
}

pub(crate) struct Event {
    queue: Arc<Queue>,
    position: u64,
    time: Option<Arc<OnceLock<Instant>>>,
}

pub(super) enum Operation {
    Launch(Launch),
    Fill {
        address: u64,
        word: Word,
        count: usize,
    },
    Copy {
        to: u64,
        from: u64,
        bytes: usize,
    },
    Write {
        to: u64,
        bytes: Vec<u8>,
    },
    Wait {
        queue: Arc<Queue>,
        position: u64,
    },
    Stamp(Arc<OnceLock<Instant>>),
    /// Tells the simulator of the fill or copy that follows.
    Note(sim::Transfer),
    #[cfg(test)]
    Panic,
}

pub(super) struct Launch {
    function: &'static Function,
    shape: Shape,
    wave_size: u32,
    channel: u64,
    thread: ThreadId,
    tick: Tick,
    storage: Storage,
    simulated: Option<sim::Setting>,
}

/// A launch's lists, which later launches reuse.
#[derive(Default)]
pub(super) struct Storage {
    arguments: Vec<MaybeUninit<u8>>,
    /// The extent of the memory behind each pointer, for checked execution.
    pointers: Vec<Pointer>,
}

impl CpuStream {
    pub fn new(wave_size: u32, simulator: Option<&'static Simulator>) -> Self {
        Self {
            queue: Arc::default(),
            wave_size,
            simulator,
        }
    }

    fn transfer(&self, to: u64, from: Option<u64>, bytes: usize) -> Option<sim::Transfer> {
        self.simulator?.heap.transfer(to, from, bytes)
    }

    fn note(&self, to: u64, from: Option<u64>, bytes: usize) {
        if let Some(transfer) = self.transfer(to, from, bytes) {
            self.push(Operation::Note(transfer));
        }
    }

    fn push(&self, operation: Operation) -> u64 {
        self.queue.push(|_| operation)
    }
}

impl Stream for CpuStream {
    unsafe fn launch(&self, call: &Call<'_>) -> Result<()> {
        self.queue.push(|spare| {
            let mut storage = spare.pop().unwrap_or_default();
            storage.arguments.clear();
            // SAFETY: the caller's values match the parameters.
            for (param, value) in unsafe { call.arguments() } {
                let offset = (storage.arguments.len()).next_multiple_of(param.align.max(1) as _);
                storage.arguments.resize(offset, MaybeUninit::new(0));
                storage.arguments.extend_from_slice(value);
            }
            call.pointers.clone_into(&mut storage.pointers);
            Operation::Launch(Launch {
                function: call.function,
                shape: call.shape,
                wave_size: self.wave_size,
                channel: call.channel,
                thread: ThreadId::current(),
                tick: call.tick,
                storage,
                simulated: self.simulator.map(Simulator::setting),
            })
        });
        Ok(())
    }

    unsafe fn fill(&self, address: u64, word: Word, count: usize) -> Result<()> {
        let word_bytes = match word {
            Word::U8(_) => 1,
            Word::U16(_) => 2,
            Word::U32(_) => 4,
        };
        self.note(address, None, count * word_bytes);
        self.push(Operation::Fill {
            address,
            word,
            count,
        });
        Ok(())
    }

    unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()> {
        self.note(to, Some(from), bytes);
        self.push(Operation::Copy { to, from, bytes });
        Ok(())
    }

    unsafe fn write(&self, to: u64, bytes: &[u8]) -> Result<()> {
        if self.is_idle()? {
            let (from, bytes) = (bytes.as_ptr() as u64, bytes.len());
            self.transfer(to, None, bytes).inspect(|it| it.apply());
            // SAFETY: the caller may write there, and nothing comes before it.
            unsafe { Operation::Copy { to, from, bytes }.run(&Patience::default()) };
            return Ok(());
        }
        let mut kept = memory::try_with_capacity(bytes.len())?;
        kept.extend_from_slice(bytes);
        self.note(to, None, bytes.len());
        let position = self.push(Operation::Write { to, bytes: kept });
        if bytes.len() >= LARGE_BYTES {
            // A loop of uploads must not pile up copies of its data.
            self.queue.wait(position.saturating_sub(16));
        }
        Ok(())
    }

    fn record(&self, kind: EventKind) -> Result<backend::Event> {
        let time = (kind == EventKind::Timed).then(Arc::default);
        let position = match &time {
            Some(time) => self.push(Operation::Stamp(Arc::clone(time))),
            None => self.queue.end(),
        };
        Ok(backend::Event::Cpu(Event {
            queue: self.queue.clone(),
            position,
            time,
        }))
    }

    fn wait(&self, event: &backend::Event) -> Result<()> {
        let backend::Event::Cpu(event) = event else {
            return event.synchronize();
        };
        if !event.is_complete() {
            self.push(Operation::Wait {
                queue: event.queue.clone(),
                position: event.position,
            });
        }
        Ok(())
    }

    fn synchronize(&self) -> Result<()> {
        self.queue.wait(self.queue.end());
        Ok(())
    }

    fn is_idle(&self) -> Result<bool> {
        Ok(self.queue.has_reached(self.queue.end()))
    }

    fn has_failure(&self, fits: &dyn Fn(&Failure) -> bool) -> bool {
        self.queue.has_failure(fits)
    }

    fn limit_polling(&self, thread: ThreadId, ticks: Range<Tick>) {
        self.queue.limit_polling(thread, ticks);
    }

    fn take_failures(&self) -> Vec<Failure> {
        self.queue.take_failures()
    }
}

impl Event {
    pub fn synchronize(&self) {
        self.queue.wait(self.position);
    }

    pub fn is_complete(&self) -> bool {
        self.queue.has_reached(self.position)
    }

    pub fn elapsed_since(&self, start: &Self) -> Duration {
        let time = |event: &Self| event.time.as_ref()?.get().copied();
        (time(self).zip(time(start))).map_or(Duration::ZERO, |(end, start)| end - start)
    }
}

impl Operation {
    pub fn is_large(&self) -> bool {
        match self {
            Self::Launch(Launch { shape, .. }) => {
                let sizes = shape.grid.into_iter().chain(shape.block);
                sizes.map(u64::from).fold(1, u64::saturating_mul) >= LARGE_THREADS
            }
            Self::Fill { count: bytes, .. } | Self::Copy { bytes, .. } => *bytes >= LARGE_BYTES,
            _ => false,
        }
    }

    /// The thread and the tick, if it is a launch.
    pub fn origin(&self) -> Option<(ThreadId, Tick)> {
        match self {
            Self::Launch(launch) => Some((launch.thread, launch.tick)),
            _ => None,
        }
    }

    /// Like [`run`](Self::run), but a panic becomes a failure, so that the stream goes on.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    pub unsafe fn run_contained(self, patience: &Patience) -> (Option<Storage>, Option<Failure>) {
        let (thread, tick, name) = match &self {
            Self::Launch(launch) => (launch.thread, launch.tick, launch.function.table.name),
            _ => (ThreadId::NOBODY, 0, "(a copy or a fill)"),
        };
        // SAFETY: as the caller promises.
        catch_unwind(AssertUnwindSafe(|| unsafe { self.run(patience) })).unwrap_or_else(|_| {
            let message = "gpu-runtime panicked while running it, which is a bug in gpu-runtime";
            let error = Error::new(ErrorKind::KernelFailed, message);
            (None, Some(failure(thread, tick, name, error)))
        })
    }

    /// # Safety
    /// The conditions of the [`Stream`] method that made it hold now.
    unsafe fn run(self, patience: &Patience) -> (Option<Storage>, Option<Failure>) {
        // SAFETY: each arm does what the caller vouched for.
        unsafe {
            match self {
                Self::Launch(launch) => {
                    let failure = launch.run(patience).err();
                    return (Some(launch.storage), failure);
                }
                Self::Fill {
                    address,
                    word,
                    count,
                } => match word {
                    Word::U8(word) => fill(address, word, count),
                    Word::U16(word) => fill(address, word, count),
                    Word::U32(word) => fill(address, word, count),
                },
                Self::Copy { to, from, bytes } => ptr::copy(from as *const u8, to as _, bytes),
                Self::Write { to, bytes } => ptr::copy(bytes.as_ptr(), to as _, bytes.len()),
                // The queue holds it back until that point is reached.
                Self::Wait { .. } => {}
                Self::Note(transfer) => transfer.apply(),
                Self::Stamp(time) => _ = time.set(Instant::now()),
                #[cfg(test)]
                Self::Panic => panic!("as the test asked"),
            }
        }
        (None, None)
    }
}

fn failure(thread: ThreadId, tick: Tick, kernel: &'static str, error: Error) -> Failure {
    Failure {
        thread,
        source: Source::Thread(thread),
        ticks: TickSet::one(tick),
        kernels: vec![kernel],
        error,
        has_given_up: false,
    }
}

impl Launch {
    /// # Safety
    /// As for [`Stream::launch`].
    unsafe fn run(&self, patience: &Patience) -> Result<(), Failure> {
        // SAFETY: a stream runs one operation at a time.
        if unsafe { channel::hints_at_failure(self.channel) } {
            patience.limit(PATIENCE_MS);
        }
        // The simulator counts steps, which keeps its runs repeatable.
        let patience = match self.simulated {
            Some(_) => ptr::null(),
            None => ptr::from_ref(patience),
        };
        let grid = execution::Grid {
            blocks: self.shape.grid,
            threads: self.shape.block,
            dynamic_shared_bytes: self.shape.shared_bytes,
            wave_size: self.wave_size,
            is_cooperative: self.shape.mode.is_cooperative,
            arguments: self.storage.arguments.as_ptr().cast(),
            channel: self.channel as *mut u8,
            // SAFETY: the channel and the queue live until the launch has ended.
            watch: unsafe { execution::Watch::new(channel::failure_flag(self.channel), patience) },
        };
        let outcome = match (self.function.entry, &self.simulated) {
            // SAFETY: the caller vouches for the kernel and its arguments.
            (Entry::Cpu(function), None) => unsafe { function.run(&grid) },
            (Entry::Cpu(function), Some(setting)) => {
                let job = sim::Job {
                    function,
                    kernel: self.function.table,
                    grid: &grid,
                    pointers: &self.storage.pointers,
                    setting,
                };
                // SAFETY: the caller vouches for the arguments.
                unsafe { job.run() }
            }
            (Entry::Gpu(_), _) => Err("it is not CPU code".into()),
        };
        // SAFETY: the launch has ended, and a stream runs one operation at a time.
        let asserted = unsafe { channel::take_failure(self.channel) };
        let has_given_up = grid.watch.has_given_up() && asserted.is_none();
        // Whatever else went wrong may follow from the assertion.
        let error = asserted
            .or_else(|| Some(Error::new(ErrorKind::KernelFailed, outcome.err()?)))
            .or_else(|| has_given_up.then(gave_up));
        let name = self.function.table.name;
        error.map_or(Ok(()), |it| {
            Err(Failure {
                has_given_up,
                ..failure(self.thread, self.tick, name, it)
            })
        })
    }
}

/// # Safety
/// `count` aligned words may be written at `address`.
unsafe fn fill<W: Copy>(address: u64, word: W, count: usize) {
    // SAFETY: as the caller promises.
    let words = unsafe { slice::from_raw_parts_mut(address as *mut W, count) };
    let Some(first) = words.first_mut() else {
        return;
    };
    // Copies run at memory speed in a debug build too, which a loop over the words does not.
    *first = word;
    let mut done = 1;
    while done < count {
        let more = done.min(count - done).min(4096);
        words.copy_within(..more, done);
        done += more;
    }
}
