//! Gives a stream's launches their channels, and empties those when the host waits.

use super::{Author, Channel, Failure};
use crate::Result;
use crate::device::DeviceState;
use crate::order::{self, Tick, Timeline};
use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

/// How many of the kernels that share a channel an error names.
const NAMED_KERNELS: usize = 4;
const KEPT_CHANNELS: usize = 4;

/// A stream's channels: one for each author with launches in flight.
#[derive(Default)]
pub(crate) struct Channels(Vec<Lease>);

struct Lease {
    channel: Arc<Channel>,
    /// `None` while it is empty and idle.
    author: Option<Author>,
    kernels: SmallVec<[&'static str; NAMED_KERNELS]>,
    has_more_kernels: bool,
    /// Whether it is a graph's, and here only until it is emptied.
    is_guest: bool,
    /// Whether another library captured a launch that uses it, and can replay that at any time.
    is_replayed_unseen: bool,
}

/// Gives every stream a channel now, so that no launch has to allocate one.
pub(crate) fn prepare(device: &'static DeviceState) -> Result<()> {
    device.output.is_wanted.store(true, SeqCst);
    (order::timelines(device).iter()).try_for_each(|timeline| timeline.prepare_output())
}

impl Lease {
    fn new(channel: Arc<Channel>, is_guest: bool) -> Self {
        Self {
            channel,
            author: None,
            kernels: SmallVec::new(),
            has_more_kernels: false,
            is_guest,
            is_replayed_unseen: false,
        }
    }

    /// Called during the turn of the work that will use it.
    fn sign(
        &mut self,
        timeline: &Timeline,
        author: Author,
        kernels: &[&'static str],
    ) -> Result<()> {
        if !self.is_replayed_unseen && timeline.is_captured()? {
            self.is_replayed_unseen = true;
            // That graph may outlive the stream, and nothing tells us of its end.
            std::mem::forget(self.channel.clone());
        }
        self.author = Some(author);
        for kernel in kernels {
            if !self.kernels.contains(kernel) {
                match self.kernels.len() {
                    ..NAMED_KERNELS => self.kernels.push(kernel),
                    _ => self.has_more_kernels = true,
                }
            }
        }
        if timeline.output_since.load(Relaxed) == Tick::MAX {
            (timeline.output_since).store(timeline.submitted() + 1, Release);
        }
        Ok(())
    }

    fn drain(&mut self, timeline: &Timeline) -> Result<()> {
        let Some(author) = &self.author else {
            return Ok(());
        };
        let contents = self.channel.drain(&*timeline.backend)?;
        author.deliver(&contents.text, &timeline.backlog);
        if let Some(error) = contents.failure {
            let more = self.has_more_kernels.then_some("...");
            let failure = Failure {
                thread: author.thread,
                kernels: self.kernels.iter().copied().chain(more).collect(),
                error,
            };
            timeline.device.output.add(timeline, failure);
        }
        if !self.is_replayed_unseen {
            self.author = None;
            self.kernels.clear();
            self.has_more_kernels = false;
        }
        Ok(())
    }
}

impl Channels {
    /// The address of the channel for this thread's launch.
    pub fn claim(&mut self, timeline: &Timeline, kernel: &'static str) -> Result<u64> {
        let author = Author::current(timeline.device);
        // Threads are kept apart only on the default stream, and only while they live.
        let can_share = |other: &Author| {
            !author.is_capturing()
                && !other.is_capturing()
                && (!timeline.is_default
                    || other.thread == author.thread
                    || !other.thread.is_alive())
        };
        let find = |fits: &dyn Fn(Option<&Author>) -> bool| {
            (self.0.iter()).position(|lease| !lease.is_guest && fits(lease.author.as_ref()))
        };
        let found = find(&|other| other == Some(&author)).or_else(|| find(&|it| it.is_none()));
        let index = match found.or_else(|| find(&|other| other.is_some_and(can_share))) {
            Some(index) => index,
            None => {
                self.0
                    .push(Lease::new(Channel::new(timeline.device)?, false));
                self.0.len() - 1
            }
        };
        let lease = &mut self.0[index];
        lease.sign(timeline, author, &[kernel])?;
        Ok(lease.channel.address)
    }

    /// Takes a graph's channel until it is next emptied.
    pub fn host(
        &mut self,
        timeline: &Timeline,
        channel: &Arc<Channel>,
        kernels: &[&'static str],
    ) -> Result<()> {
        let known = (self.0.iter()).position(|lease| Arc::ptr_eq(&lease.channel, channel));
        let index = known.unwrap_or_else(|| {
            self.0.push(Lease::new(channel.clone(), true));
            self.0.len() - 1
        });
        self.0[index].sign(timeline, Author::current(timeline.device), kernels)
    }
}

impl Timeline {
    pub fn prepare_output(&self) -> Result<()> {
        if self.device.output.is_wanted.load(SeqCst) && !self.is_abandoned() {
            let leases = &mut self.hold().channels.0;
            if leases.iter().all(|lease| lease.is_guest) {
                leases.push(Lease::new(Channel::new(self.device)?, false));
            }
        }
        Ok(())
    }

    /// Collects and prints the output. The caller holds no lock, since stdout may block.
    pub fn print_output(&self) -> Result<()> {
        let collected = self.collect_output();
        self.backlog.print();
        collected
    }

    /// Like [`print_output`](Self::print_output), if some of it is from work that has ended.
    pub fn print_finished_output(&self) -> Result<()> {
        let collected = self.collect_finished_output();
        self.backlog.print();
        collected
    }

    /// Collects the output if some of it is from work that is known to have ended.
    pub fn collect_finished_output(&self) -> Result<()> {
        if self.output_since.load(Acquire) <= self.completed() {
            return self.collect_output();
        }
        self.collect_failures();
        Ok(())
    }

    /// Empties the channels into the captures and the backlog. If a launch that may print is in
    /// flight, waits for the stream.
    pub fn collect_output(&self) -> Result<()> {
        if self.output_since.load(Acquire) != Tick::MAX {
            self.refuse_capture("reading what its kernels printed")?;
            if self.completed() < self.submitted() {
                // The long wait comes before other threads are kept off the stream.
                self.synchronize()?;
            }
            let leases = &mut self.hold().channels.0;
            leases.iter_mut().try_for_each(|lease| lease.drain(self))?;
            let mut kept = 0;
            leases.retain(|lease| {
                kept += usize::from(!lease.is_guest);
                lease.author.is_some() || (!lease.is_guest && kept <= KEPT_CHANNELS)
            });
            if leases.iter().all(|lease| lease.author.is_none()) {
                self.output_since.store(Tick::MAX, Release);
            }
        }
        self.collect_failures();
        Ok(())
    }

    fn collect_failures(&self) {
        // Under the lock, so that a thread that finds none here then finds them on the device.
        let _collecting = crate::lock(&self.device.output.collecting);
        for failure in self.backend.take_failures() {
            self.device.output.add(self, failure);
        }
    }
}
