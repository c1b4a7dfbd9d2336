//! Work that is recorded once and replayed often.

use crate::access::{Owner, Region};
use crate::backend::{self, Call, Memory, Pointer};
use crate::dispatch::{Arg, PerArgument};
use crate::launch::Shape;
use crate::loader::Function;
use crate::memory::{Allocation, device_ops};
use crate::order::{Slot, Timeline, Use};
use crate::output::{Author, Channel};
use crate::{Device, DeviceRead, DeviceWrite, Element, Error, Queue, Result, element, lock, queue};
use std::collections::BTreeMap;
use std::fmt;
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex, Weak};

/// Recorded launches, fills and copies, from [`Device::record_graph`].
///
/// A replay costs far less than its launches. The graph keeps its buffers alive, and each replay
/// is ordered against their other uses as one launch would be. Arguments that were passed by
/// value stay as they were recorded.
///
/// ```
/// # let dev = gpu_runtime::Device::open("cpu")?;
/// let mut input = dev.zeros::<u32>(2)?;
/// let mut output = dev.zeros::<u32>(2)?;
/// let graph = dev.record_graph(|recorder| recorder.copy(&mut output, &input))?;
/// input.copy_from_slice(&[4, 5])?;
/// graph.replay(&dev)?;
/// assert_eq!(output.to_vec()?, [4, 5]);
/// # Ok::<(), gpu_runtime::Error>(())
/// ```
pub struct Graph {
    device: Device,
    /// The driver's form, where it has one. Otherwise the steps are issued one by one.
    compiled: Option<Box<dyn backend::Graph>>,
    recording: Recording,
    uses: Vec<Use>,
    /// Whose output the channel may hold. Also keeps replays apart, as drivers demand.
    last_replay: Mutex<Option<(Weak<Timeline>, Author)>>,
}

/// Takes the place of a device or a stream while a [`Graph`] is recorded.
///
/// The safety conditions of an `unsafe` stub that is called on it apply to every replay.
pub struct Recorder {
    device: Device,
    recording: Mutex<Recording>,
}

#[derive(Default)]
struct Recording {
    steps: Vec<Step>,
    /// Whether each is written.
    slots: BTreeMap<Slot, bool>,
    allocations: BTreeMap<Slot, Arc<Allocation>>,
    channel: Option<Arc<Channel>>,
    /// The kernels that use the channel.
    printers: Vec<&'static str>,
}

pub(crate) enum Step {
    Launch {
        function: &'static Function,
        shape: Shape,
        values: Vec<Box<[MaybeUninit<u8>]>>,
        pointers: Vec<Pointer>,
    },
    Fill {
        address: u64,
        bytes: usize,
        pattern: Vec<u8>,
    },
    Copy {
        to: u64,
        from: u64,
        bytes: usize,
    },
}

impl Recorder {
    pub(crate) fn new(device: Device) -> Self {
        Self {
            device,
            recording: Mutex::default(),
        }
    }

    /// The device that will run the graph.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Records setting every element of `target` to `value`.
    pub fn fill<T: Element>(&self, target: &mut dyn DeviceWrite<T>, value: T) -> Result<()> {
        device_ops::fill(self, target, &element::bytes_of(&[value])?)
    }

    /// Records copying `source` to `target` of the same length.
    pub fn copy<T: Element>(
        &self,
        target: &mut dyn DeviceWrite<T>,
        source: &dyn DeviceRead<T>,
    ) -> Result<()> {
        device_ops::copy(self, target, source, element::size::<T>())
    }

    /// # Safety
    /// The call is sound to launch whenever the memory in `args` is alive and ordered.
    pub(crate) unsafe fn add_launch(
        &self,
        call: &Call<'_>,
        args: &[Arg<'_>],
        uses: &[Use],
    ) -> Result<()> {
        let step = Step::Launch {
            function: call.function,
            shape: call.shape,
            // SAFETY: the caller made a call whose values can be read.
            values: unsafe { call.arguments() }.map(|it| it.1.into()).collect(),
            pointers: call.pointers.to_vec(),
        };
        let memory = args.iter().filter_map(Arg::memory);
        let regions: Vec<_> = memory.map(|memory| memory.region()).collect();
        self.add(step, &regions, uses)
    }

    pub(crate) fn add(&self, step: Step, regions: &[Region<'_>], uses: &[Use]) -> Result<()> {
        let mut recording = lock(&self.recording);
        for region in regions {
            region.check_device(self.device.state)?;
            recording.keep_alive(region)?;
        }
        if let Step::Launch { function, .. } = step
            && function.uses_channel
            && !recording.printers.contains(&function.table.name)
        {
            if recording.channel.is_none() {
                recording.channel = Some(Channel::new(self.device.state)?);
            }
            recording.printers.push(function.table.name);
        }
        for used in uses {
            *recording.slots.entry(used.slot).or_default() |= used.writes;
        }
        recording.steps.push(step);
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<Graph> {
        let recording = std::mem::take(&mut *lock(&self.recording));
        let compiled = self.device.state.with_side_stream(|stream| {
            // SAFETY: a capture runs nothing.
            stream.capture(&|| unsafe { recording.issue(stream) })
        })?;
        let uses = recording.slots.iter();
        Ok(Graph {
            device: self.device,
            compiled,
            uses: uses.map(|(&slot, &writes)| Use { slot, writes }).collect(),
            recording,
            last_replay: Mutex::default(),
        })
    }
}

impl Recording {
    fn keep_alive(&mut self, region: &Region<'_>) -> Result<()> {
        match region.owner {
            Owner::Allocation(allocation) if allocation.memory == Memory::Pinned => {
                Err(Error::invalid(
                    "a graph cannot use a pinned buffer, which the host may be reading during a \
                     replay; copy before or after it",
                ))
            }
            Owner::Allocation(allocation) => {
                (self.allocations).insert(allocation.slot(), allocation.clone());
                Ok(())
            }
            Owner::Library => Err(Error::invalid(
                "a graph cannot keep another library's memory alive; pass a `DevicePtr` and keep \
                 it alive yourself",
            )),
            Owner::Unknown | Owner::Device(..) => Ok(()),
        }
    }

    /// # Safety
    /// The stream is ordered against the memory that the steps use.
    unsafe fn issue(&self, stream: &dyn backend::Stream) -> Result<()> {
        self.steps.iter().try_for_each(|step| match step {
            Step::Launch {
                function,
                shape,
                values,
                pointers,
            } => {
                let values: PerArgument<_> = values.iter().map(|it| it.as_ptr().cast()).collect();
                let channel = self.channel.as_ref().filter(|_| function.uses_channel);
                let call = Call {
                    function,
                    shape: *shape,
                    values: &values,
                    pointers,
                    channel: channel.map_or(0, |channel| channel.address),
                };
                // SAFETY: whoever recorded the launch vouched for it, and its memory is alive.
                unsafe { stream.launch(&call) }
            }
            Step::Fill {
                address,
                bytes,
                pattern,
            } => {
                // SAFETY: the range was checked when it was recorded, and is alive.
                unsafe { device_ops::issue_fill(stream, *address, *bytes, pattern) }
            }
            // SAFETY: likewise.
            &Step::Copy { to, from, bytes } => unsafe { stream.copy(to, from, bytes) },
        })
    }
}

impl Graph {
    /// Runs the recorded work on a stream of its device, or on the device's default stream.
    pub fn replay(&self, queue: &dyn Queue) -> Result<()> {
        let mut emptied = None;
        let replayed = self.try_replay(queue, &mut emptied);
        if let Some(timeline) = emptied {
            timeline.backlog.print();
        }
        replayed.map_err(|e| self.device.state.explain(e, "replaying a graph"))
    }

    /// Sets `emptied` to the stream whose output it collects, for printing outside its locks.
    fn try_replay(&self, queue: &dyn Queue, emptied: &mut Option<Arc<Timeline>>) -> Result<()> {
        let stream = queue::stream(queue, "a replay")?;
        if *stream.device() != self.device {
            let other = stream.device().name();
            return Err(Error::invalid(format!("the stream is on {other}")));
        }
        let timeline = stream.timeline();
        tracing::trace!(
            device = self.device.name(),
            stream = timeline.id,
            steps = self.recording.steps.len(),
            "replay"
        );
        let mut last_replay = lock(&self.last_replay);
        if self.recording.channel.is_some() {
            // The channel's address is recorded, so it must be emptied before it changes hands.
            let author = Author::current(self.device.state);
            if let Some((last, last_author)) = &*last_replay
                && let Some(last) = last.upgrade()
                && (last.id != timeline.id || *last_author != author)
            {
                emptied.insert(last).collect_output()?;
            }
            *last_replay = Some((Arc::downgrade(timeline), author));
        }
        let mut turn = timeline.begin(&self.uses)?;
        turn.note_graph();
        if let Some(channel) = &self.recording.channel {
            (turn.channels()).host(timeline, channel, &self.recording.printers)?;
        }
        match &self.compiled {
            // SAFETY: the turn orders the stream against all that the graph uses and keeps alive.
            Some(graph) => unsafe { graph.launch(&*timeline.backend)? },
            // SAFETY: likewise.
            None => unsafe { self.recording.issue(&*timeline.backend)? },
        }
        turn.finish()
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph")
            .field("device", &self.device.name())
            .field("steps", &self.recording.steps.len())
            .finish()
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Recorder").field(&self.device).finish()
    }
}
