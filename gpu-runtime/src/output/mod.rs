//! What kernels print, and their failed assertions.
//!
//! Both reach the host through a channel in device memory (docs/formats.md), which is emptied when
//! the host next waits for the stream.

mod author;
mod channel;
mod collect;
mod printf;
mod record;
mod stdout;

pub(crate) use author::{Author, Capture, ThreadId};
pub(crate) use channel::Channel;
pub(crate) use collect::{Channels, prepare};
pub(crate) use stdout::Backlog;

use crate::order::Timeline;
use crate::{Error, Result, lock};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

/// Launches that went wrong, and the thread that made them.
pub(crate) struct Failure {
    pub thread: ThreadId,
    /// The launches that shared the channel. The culprit is one of them.
    pub kernels: Vec<&'static str>,
    pub error: Error,
}

#[derive(Default)]
pub(crate) struct DeviceOutput {
    /// Whether a loaded module has a kernel that uses the channel.
    is_wanted: AtomicBool,
    collecting: Mutex<()>,
    /// Each with its stream, until someone claims it.
    failures: Mutex<Vec<(u64, Failure)>>,
}

/// Which failures a wait reports.
///
/// Parallel tests share a device and its default stream, so a failure goes to the thread that
/// launched the kernel. Others get it if they wait for a stream that was made for the purpose, if
/// they read what that thread wrote, or if that thread has ended.
#[derive(Clone, Copy)]
pub(crate) struct Claim {
    threads: [ThreadId; 2],
    stream: Option<u64>,
    from_any_thread: bool,
}

impl Claim {
    pub fn own() -> Self {
        Self {
            threads: [ThreadId::current(); 2],
            stream: None,
            from_any_thread: false,
        }
    }

    pub fn stream(timeline: &Timeline) -> Self {
        Self {
            stream: Some(timeline.id),
            from_any_thread: !timeline.is_default,
            ..Self::own()
        }
    }

    pub fn and(mut self, thread: Option<ThreadId>) -> Self {
        self.threads[1] = thread.unwrap_or(self.threads[1]);
        self
    }

    fn covers(&self, stream: u64, thread: ThreadId) -> bool {
        self.stream.is_none_or(|own| own == stream)
            && (self.from_any_thread || self.threads.contains(&thread) || !thread.is_alive())
    }
}

impl DeviceOutput {
    /// Keeps the first failure of each thread on each stream, since later ones follow from it.
    fn add(&self, timeline: &Timeline, mut failure: Failure) {
        let mut failures = lock(&self.failures);
        if (failures.iter()).all(|(id, known)| (*id, known.thread) != (timeline.id, failure.thread))
        {
            let kernels = failure.kernels.join("` or `");
            let device = &timeline.device.name;
            failure.error = (failure.error).during(format_args!("kernel `{kernels}` on {device}"));
            failures.push((timeline.id, failure));
        }
    }

    /// Returns the oldest failure that the claim covers, once.
    pub fn report(&self, claim: Claim) -> Result<()> {
        let mut failures = lock(&self.failures);
        match (failures.iter()).position(|(stream, it)| claim.covers(*stream, it.thread)) {
            Some(index) => Err(failures.remove(index).1.error),
            None => Ok(()),
        }
    }
}
