//! Times each kernel and copy on its device, when `GPU_PROFILE` asks for that.
//!
//! An event is recorded on each side of the work, and read once the device has passed both.

mod table;
mod trace;

use super::device::DeviceState;
use super::order::Timeline;
use crate::backend::{Event, EventKind, Function};
use crate::model::error::{Error, Result};
use crate::os::environment::{self, Profiling};
use crate::os::exit;
use crate::os::sync::lock;
use std::cell::Cell;
use std::collections::VecDeque;
use std::fmt;
use std::io::Write;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};
use table::Table;
use trace::Trace;

/// How long an ending process waits for work that is still running.
const PATIENCE_AT_EXIT: Duration = Duration::from_secs(1);

/// What a device spends time on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Activity {
    /// By its module's name and its own.
    Kernel(&'static str, &'static str),
    Upload,
    Download,
    Copy,
    Fill,
    /// Any work of the tuner's, which the program did not ask for.
    Trial,
}

impl Activity {
    #[inline]
    pub fn of(function: &Function) -> Self {
        Self::Kernel(function.module, function.table.name)
    }
}

impl fmt::Display for Activity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Kernel(module, name) => return write!(f, "{module}::{name}"),
            Self::Upload => "[upload]",
            Self::Download => "[download]",
            Self::Copy => "[copy]",
            Self::Fill => "[fill]",
            Self::Trial => "[tuning]",
        })
    }
}

/// Finished work.
struct Span {
    device: &'static str,
    stream: u64,
    activity: Activity,
    bytes: usize,
    /// From the start of the profile.
    start: Duration,
    length: Duration,
}

/// An event, and how long after the start of the profile it came.
type Anchor = (Arc<Event>, Duration);

/// One stream's work that has not been read yet.
pub(crate) struct Track {
    profile: &'static Profile,
    device: &'static DeviceState,
    state: Mutex<TrackState>,
}

struct TrackState {
    stream: u64,
    /// It moves along, because drivers give the time between two events as a `float`.
    anchor: Anchor,
    pending: VecDeque<(Activity, usize, [Event; 2])>,
}

struct Profile {
    /// A child of `fork` has a copy of all this, and leaves it alone.
    process: u32,
    start: Instant,
    tracks: Mutex<Vec<Arc<Track>>>,
    /// `None` once the profile has ended.
    sink: Mutex<Option<Sink>>,
}

enum Sink {
    Table(Table),
    Trace(Trace),
}

thread_local! {
    static IS_TUNING: Cell<bool> = const { Cell::new(false) };
}

static PROFILE: OnceLock<Result<Option<Profile>>> = OnceLock::new();

impl Profile {
    fn from_environment() -> Result<Option<Self>> {
        let sink = match environment::profiling()? {
            None => return Ok(None),
            Some(Profiling::Table) => Sink::Table(Table::default()),
            Some(Profiling::Trace(path)) => Sink::Trace(Trace::create(&path).map_err(|cause| {
                Error::invalid(format!(
                    "GPU_PROFILE names {}, which cannot be written: {cause}",
                    path.display()
                ))
            })?),
        };
        Ok(Some(Self {
            process: std::process::id(),
            start: Instant::now(),
            tracks: Mutex::default(),
            sink: Mutex::new(Some(sink)),
        }))
    }

    fn is_ours(&self) -> bool {
        self.process == std::process::id()
    }
}

extern "C" fn end() {
    let Some(Ok(Some(profile))) = PROFILE.get() else {
        return;
    };
    if !profile.is_ours() {
        return;
    }
    let (tracks, start) = (std::mem::take(&mut *lock(&profile.tracks)), Instant::now());
    let unfinished = loop {
        let unfinished: usize = tracks.iter().map(|track| track.read()).sum();
        if unfinished == 0 || start.elapsed() > PATIENCE_AT_EXIT {
            break unfinished;
        }
        std::thread::sleep(Duration::from_millis(1));
    };
    let mut text = match lock(&profile.sink).take() {
        None => return,
        Some(Sink::Table(table)) => table.to_string(),
        Some(Sink::Trace(trace)) => trace.finish().err().map_or_else(String::new, |cause| {
            format!("GPU_PROFILE's file could not be written: {cause}\n")
        }),
    };
    if unfinished > 0 {
        text += &format!(
            "GPU_PROFILE leaves out {unfinished} kernels and copies that had not ended.\n"
        );
    }
    let _ = std::io::stderr().write_all(text.as_bytes());
}

impl Track {
    /// `None` unless the profile is on. The caller has entered the device.
    pub fn new(device: &'static DeviceState) -> Result<Option<Arc<Self>>> {
        let profile = PROFILE
            .get_or_init(Profile::from_environment)
            .as_ref()
            .map_err(Error::clone)?;
        let Some(profile) = profile.as_ref().filter(|it| it.is_ours()) else {
            return Ok(None);
        };
        // Nothing is queued on this stream, so its clock and the host's can be read together.
        let event = device.backend.despite_captures(|| {
            device.with_side_stream(|stream| {
                let event = stream.record(EventKind::Timed)?;
                event.synchronize().map(|()| event)
            })
        })?;
        let mut anchor = (Arc::new(event), profile.start.elapsed());
        let mut tracks = lock(&profile.tracks);
        match tracks.iter().rfind(|it| std::ptr::eq(it.device, device)) {
            // A device's streams share a clock, so that their work lines up exactly.
            Some(other) => {
                let (event, time) = lock(&other.state).anchor.clone();
                anchor.1 = time + anchor.0.elapsed_since(&event)?;
            }
            // Handlers run last to first, so this one runs before its driver's.
            None => exit::at_exit(end),
        }
        tracks.retain(|it| Arc::strong_count(it) > 1 || it.read() > 0);
        let state = Mutex::new(TrackState {
            stream: 0,
            anchor,
            pending: VecDeque::new(),
        });
        let track = Arc::new(Self {
            profile,
            device,
            state,
        });
        tracks.push(track.clone());
        Ok(Some(track))
    }

    #[cold]
    fn measure(
        &self,
        timeline: &Timeline,
        activity: Activity,
        bytes: usize,
        issue: &mut dyn FnMut() -> Result<()>,
    ) -> Result<()> {
        if !self.profile.is_ours() || timeline.is_captured()? {
            return issue();
        }
        let (activity, bytes) = match IS_TUNING.get() {
            true => (Activity::Trial, 0),
            false => (activity, bytes),
        };
        let start = timeline.backend.record(EventKind::Timed)?;
        issue()?;
        // The work is queued, so the caller must not hear of a failure.
        if let Ok(end) = timeline.backend.record(EventKind::Timed) {
            let mut state = lock(&self.state);
            state.stream = timeline.id;
            state.pending.push_back((activity, bytes, [start, end]));
        }
        self.read();
        Ok(())
    }

    /// Hands on the work that has ended, and says how much has not.
    fn read(&self) -> usize {
        let mut state = lock(&self.state);
        let read = self.device.backend.despite_captures(|| {
            while state
                .pending
                .front()
                .map_or(Ok(false), |(.., [_, end])| end.is_complete())?
            {
                let Some((activity, bytes, [start, end])) = state.pending.pop_front() else {
                    break;
                };
                let span = Span {
                    device: &self.device.name,
                    stream: state.stream,
                    activity,
                    bytes,
                    start: state.anchor.1 + start.elapsed_since(&state.anchor.0)?,
                    length: end.elapsed_since(&start)?,
                };
                state.anchor = (Arc::new(start), span.start);
                match &mut *lock(&self.profile.sink) {
                    Some(Sink::Table(table)) => table.add(&span),
                    Some(Sink::Trace(trace)) => trace.add(&span),
                    None => {}
                }
            }
            Ok(())
        });
        // The device is lost, and its user hears of that at the next wait.
        if read.is_err() {
            state.pending.clear();
        }
        state.pending.len()
    }
}

/// Calls `issue`, which gives the stream's back end one piece of work. The caller holds the turn.
#[inline]
pub(crate) fn timed(
    timeline: &Timeline,
    activity: Activity,
    bytes: usize,
    mut issue: impl FnMut() -> Result<()>,
) -> Result<()> {
    match &timeline.track {
        None => issue(),
        Some(track) => track.measure(timeline, activity, bytes, &mut issue),
    }
}

/// Counts the work that this thread issues meanwhile as the tuner's.
pub(crate) fn as_trials<T>(run: impl FnOnce() -> T) -> T {
    IS_TUNING.set(true);
    let result = run();
    IS_TUNING.set(false);
    result
}

/// Whether the profile is on. A driver's graph would hide its steps from it.
pub(crate) fn is_on() -> bool {
    matches!(PROFILE.get_or_init(Profile::from_environment), Ok(Some(_)))
}
