//! A stream's progress, counted in ticks.

use super::tracker::{Use, Waited, Waits};
use crate::backend;
use crate::backend::EventKind;
use crate::engine::device::DeviceState;
use crate::engine::failure::{Dependencies, Ledger};
use crate::engine::output::Channels;
use crate::engine::profile::Track;
use crate::engine::stream::{OpenStream, StreamHandle};
use crate::model::error::{Error, Result};
use crate::model::table::KernelTable;
use crate::model::ticks::Tick;
use crate::os::stdout::Backlog;
use crate::os::sync::lock;
use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::Duration;
use std::{ptr, thread};

/// An event, and a tick that it comes after.
type Mark = (Tick, Arc<backend::Event>);

const KEPT_MARKS: usize = 32;
const KEPT_KERNELS: usize = 8;
/// A stream made while fewer than this live has a channel of its own. Others borrow one.
const STREAMS_WITH_CHANNELS: usize = 8;

/// Stands for a replay among the recent kernels.
static GRAPH: KernelTable = KernelTable {
    symbol: "",
    name: "",
    signature: "",
    generated: true,
    params: &[],
};

pub(crate) struct Timeline {
    pub id: u64,
    pub device: &'static DeviceState,
    pub backend: Box<dyn backend::Stream>,
    /// Whether it is the default stream, which unrelated threads share.
    pub is_default: bool,
    /// The first tick whose output may be uncollected, or `Tick::MAX`.
    pub output_since: AtomicU64,
    /// A tick up to which all failures are in the ledger.
    pub checked: Arc<AtomicU64>,
    pub backlog: Backlog,
    pub dependencies: Dependencies,
    /// Only while `GPU_PROFILE` is set.
    pub track: Option<Arc<Track>>,
    has_own_channel: bool,
    handle: Weak<OpenStream>,
    turn: Mutex<TurnState>,
    /// The last tick that the back end has been given.
    submitted: AtomicU64,
    /// A tick that is known to have ended.
    completed: AtomicU64,
    /// Oldest first.
    marks: Mutex<VecDeque<Mark>>,
    /// Whether other libraries have the raw stream.
    is_exposed: AtomicBool,
    /// The kernels of the latest ticks, for naming after a fault.
    recent: [AtomicPtr<KernelTable>; KEPT_KERNELS],
}

pub(crate) struct TurnState {
    waited: Waited,
    pub channels: Channels,
    pub ledger: Arc<Ledger>,
}

/// The right to give the back end one tick's work, with its memory ordered.
pub(crate) struct Turn<'a> {
    timeline: &'a Timeline,
    state: MutexGuard<'a, TurnState>,
    tick: Tick,
    wants_mark: bool,
}

impl Timeline {
    pub fn new(
        device: &'static DeviceState,
        backend: Box<dyn backend::Stream>,
        handle: Weak<OpenStream>,
        is_default: bool,
        track: Option<Arc<Track>>,
    ) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let checked = Arc::<AtomicU64>::default();
        let is_among_few = lock(&device.tracker).live_streams() < STREAMS_WITH_CHANNELS;
        Arc::new_cyclic(|this| Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            device,
            backend,
            is_default,
            output_since: AtomicU64::new(Tick::MAX),
            checked: checked.clone(),
            backlog: Backlog::default(),
            dependencies: Dependencies::default(),
            track,
            has_own_channel: is_default || is_among_few,
            handle,
            turn: Mutex::new(TurnState {
                waited: Waited::default(),
                channels: Channels::default(),
                ledger: Ledger::new(this.clone(), checked),
            }),
            submitted: AtomicU64::new(0),
            completed: AtomicU64::new(0),
            marks: Mutex::default(),
            is_exposed: AtomicBool::new(false),
            recent: Default::default(),
        })
    }

    /// The stream, unless users have dropped it.
    pub fn stream(&self) -> Option<StreamHandle> {
        StreamHandle::upgrade(&self.handle)
    }

    /// Whether it keeps a channel between waits, so that its launches need not get one.
    pub fn keeps_channel(&self) -> bool {
        // Getting one could spoil another library's capture.
        (self.has_own_channel || self.is_exposed()) && self.handle.strong_count() > 0
    }

    /// Notes that other libraries have the raw stream.
    pub fn expose(&self) -> Result<()> {
        match self.is_exposed.swap(true, Relaxed) {
            true => Ok(()),
            false => self.prepare_output(),
        }
    }

    pub fn is_exposed(&self) -> bool {
        self.is_exposed.load(Relaxed)
    }

    pub fn submitted(&self) -> Tick {
        self.submitted.load(Acquire)
    }

    pub fn completed(&self) -> Tick {
        self.completed.load(Acquire)
    }

    pub fn note_completed(&self, tick: Tick) {
        self.completed.fetch_max(tick, Release);
    }

    /// Keeps all other work off the stream.
    #[inline]
    pub fn hold(&self) -> MutexGuard<'_, TurnState> {
        lock(&self.turn)
    }

    pub fn try_hold(&self) -> Option<MutexGuard<'_, TurnState>> {
        self.turn.try_lock().ok()
    }

    /// Takes the next tick, and makes the stream wait for the conflicting work of the others.
    #[inline]
    pub fn begin(&self, uses: &[Use]) -> Result<Turn<'_>> {
        let state = self.hold();
        let tick = self.submitted.load(Relaxed) + 1;
        let mut waits = Waits::new();
        // All the uses are noted at once, so two pieces of work never wait for each other.
        let wants_mark =
            lock(&self.device.tracker).note((self.id, tick), uses, &state.waited, &mut waits);
        let mut turn = Turn {
            timeline: self,
            state,
            tick,
            wants_mark,
        };
        turn.note(ptr::null());
        if !waits.is_empty() {
            turn.wait(&waits)?;
            lock(&self.device.tracker).forget_awaited(uses, &waits);
        }
        Ok(turn)
    }

    /// Orders the stream as if work made this use now.
    pub fn touch(&self, used: Option<Use>) -> Result<()> {
        self.begin(used.as_slice())?.finish()
    }

    /// Blocks until `tick` has ended.
    pub fn wait_for(&self, tick: Tick) -> Result<()> {
        if self.completed() >= tick {
            return Ok(());
        }
        self.await_submission(tick);
        let Some((reached, event)) = self.find_mark(tick) else {
            return self.synchronize();
        };
        event.synchronize()?;
        self.note_completed(reached);
        Ok(())
    }

    pub fn synchronize(&self) -> Result<()> {
        self.refuse_capture("waiting for its work")?;
        let tick = self.submitted();
        self.backend.synchronize()?;
        self.note_completed(tick);
        Ok(())
    }

    /// Whether all the work has ended. Does not wait.
    pub fn poll(&self) -> Result<bool> {
        let tick = self.submitted();
        let is_idle =
            self.completed() >= tick || (!self.is_captured()? && self.backend.is_idle()?);
        if is_idle {
            self.note_completed(tick);
        }
        Ok(is_idle)
    }

    /// The latest kernels that are not known to have ended.
    pub fn unfinished(&self) -> Vec<String> {
        let ticks = (self.completed() + 1..=self.submitted()).rev();
        let kernels = ticks.take(KEPT_KERNELS).filter_map(|tick| {
            let kernel = self.recent[tick as usize % KEPT_KERNELS].load(Relaxed);
            // SAFETY: only null and `'static` references are stored.
            unsafe { kernel.as_ref() }
        });
        let describe = |kernel: &KernelTable| match ptr::eq(kernel, &GRAPH) {
            true => "a graph".into(),
            false => format!("`{}`", kernel.name),
        };
        kernels.map(describe).collect()
    }

    /// Whether another library is capturing the stream into a graph of its own.
    pub fn is_captured(&self) -> Result<bool> {
        Ok(self.is_exposed() && self.backend.is_capturing()?)
    }

    /// Fails during such a capture, which cannot hold `activity`.
    pub fn refuse_capture(&self, activity: &str) -> Result<()> {
        match self.is_captured()? {
            true => Err(Error::invalid(format!(
                "another library is capturing a stream, which rules out {activity}; do it before \
                 or after the capture"
            ))),
            false => Ok(()),
        }
    }

    /// An event that comes after `tick`, and the last tick that it covers.
    fn mark(&self, tick: Tick) -> Result<Mark> {
        self.await_submission(tick);
        if let Some(mark) = self.find_mark(tick) {
            return Ok(mark);
        }
        // A stream that waited for a captured event would join the capture, and run nothing.
        self.refuse_capture("using its buffers on another stream")?;
        self.add_mark()
    }

    fn find_mark(&self, tick: Tick) -> Option<Mark> {
        lock(&self.marks).iter().find(|it| it.0 >= tick).cloned()
    }

    /// Marks the work given so far. The stream is not being captured.
    fn add_mark(&self) -> Result<Mark> {
        let mut marks = lock(&self.marks);
        let reached = self.submitted();
        let event = self.backend.record(EventKind::Ordering)?;
        let is_full = marks.len() == KEPT_MARKS;
        let event = match is_full.then(|| marks.pop_front()).flatten() {
            // Reusing the oldest mark's box keeps a busy pipeline off the heap.
            Some((_, mut oldest)) => match Arc::get_mut(&mut oldest) {
                Some(place) => {
                    *place = event;
                    oldest
                }
                None => Arc::new(event),
            },
            None => Arc::new(event),
        };
        marks.push_back((reached, event.clone()));
        Ok((reached, event))
    }

    /// A tick is noted before its work reaches the back end. Another thread sees that gap only if
    /// it uses the same allocation at the same moment, through a graph or a split view.
    fn await_submission(&self, tick: Tick) {
        let mut tries = 0u32;
        while self.submitted() < tick {
            tries = tries.saturating_add(1);
            match tries {
                ..100 => thread::yield_now(),
                _ => thread::sleep(Duration::from_micros(50)),
            }
        }
    }
}

impl Turn<'_> {
    pub fn tick(&self) -> Tick {
        self.tick
    }

    pub fn channels(&mut self) -> &mut Channels {
        &mut self.state.channels
    }

    pub fn ledger(&self) -> &Arc<Ledger> {
        &self.state.ledger
    }

    #[inline]
    pub fn note_kernel(&mut self, kernel: &'static KernelTable) {
        self.note(kernel);
    }

    pub fn note_graph(&mut self) {
        self.note(&GRAPH);
    }

    #[inline]
    fn note(&mut self, kernel: *const KernelTable) {
        self.timeline.recent[self.tick as usize % KEPT_KERNELS].store(kernel.cast_mut(), Relaxed);
    }

    /// Asks for an event right after this work, since the host will wait for just that.
    pub fn request_mark(&mut self) {
        self.wants_mark = true;
    }

    #[inline]
    pub fn finish(self) -> Result<()> {
        let timeline = self.timeline;
        // A captured event cannot be waited for.
        if self.wants_mark && !timeline.is_captured()? {
            timeline.submitted.store(self.tick, Release);
            timeline.add_mark()?;
        }
        Ok(())
    }

    #[cold]
    fn wait(&mut self, waits: &Waits) -> Result<()> {
        let timeline = self.timeline;
        let is_captured = timeline.is_captured()?;
        for (other, tick) in waits {
            let (reached, event) = other.mark(*tick)?;
            if is_captured {
                // A capture cannot depend on work outside it, so that work has to end first.
                timeline.backend.wait_outside_capture(&event)?;
                other.note_completed(reached);
            } else {
                timeline.backend.wait(&event)?;
                self.state.waited.insert(other.id, reached);
            }
        }
        if self.state.waited.len() > 4 * KEPT_MARKS {
            // Forgetting costs a repeated wait at most, and short-lived streams would pile up.
            self.state.waited.clear();
        }
        Ok(())
    }
}

impl Drop for Turn<'_> {
    // Also after a failure, since the tracker has handed the tick to others.
    #[inline]
    fn drop(&mut self) {
        self.timeline.submitted.store(self.tick, Release);
    }
}
