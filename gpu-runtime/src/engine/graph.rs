//! Work that is recorded once and replayed often.

use crate::backend;
use crate::backend::{Call, Function, Memory, Pointer};
use crate::engine::argument::{Arg, PerArgument};
use crate::engine::device::DeviceState;
use crate::engine::failure::{self, Access};
use crate::engine::order::{Slot, Timeline, Use};
use crate::engine::output::{Author, Channel};
use crate::engine::pool::Allocation;
use crate::engine::profile::{self, Activity};
use crate::engine::region::{Owner, Region};
use crate::engine::stream::StreamHandle;
use crate::engine::texture::{Binding, TexelCopy};
use crate::model::error::{Error, Result};
use crate::model::launch::Shape;
use crate::model::ticks::Tick;
use crate::os::sync::lock;
use std::collections::BTreeMap;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::{Arc, Mutex, Weak};

/// A finished recording.
pub(crate) struct RecordedGraph {
    pub device: &'static DeviceState,
    /// The driver's form, where it has one. Otherwise the steps are issued one by one.
    compiled: Option<Box<dyn backend::Graph>>,
    recording: Recording,
    uses: Vec<Use>,
    /// Whose output the channel may hold. Also keeps replays apart, as drivers demand.
    last_replay: Mutex<Option<(Weak<Timeline>, Author)>>,
}

/// A recording in progress.
pub struct GraphBuilder {
    pub(crate) device: &'static DeviceState,
    recording: Mutex<Recording>,
}

#[derive(Default)]
struct Recording {
    steps: Vec<Step>,
    /// Whether each is written.
    slots: BTreeMap<Slot, bool>,
    allocations: BTreeMap<Slot, Footprint>,
    /// The textures and surfaces that launches take.
    bindings: Vec<Arc<Binding>>,
    channel: Option<Arc<Channel>>,
    /// The kernels that use the channel.
    printers: Vec<&'static str>,
}

/// An allocation that a graph keeps alive, and what the graph as a whole does to it.
struct Footprint {
    allocation: Arc<Allocation>,
    parts: Vec<Part>,
}

struct Part {
    addresses: Range<u64>,
    /// Whether what it held before the replay matters.
    reads: bool,
    writes: bool,
}

/// A step's memory, and what the step does to it.
pub(crate) type Operand<'a> = (Region<'a>, Option<Access<'a>>);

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
    Texels(TexelCopy),
}

impl Step {
    /// What a profile calls it, and the bytes that it moves.
    fn activity(&self) -> (Activity, usize) {
        match self {
            Self::Launch { function, .. } => (Activity::of(function), 0),
            Self::Fill { bytes, .. } => (Activity::Fill, *bytes),
            Self::Copy { bytes, .. } => (Activity::Copy, *bytes),
            Self::Texels(copy) => (Activity::Copy, copy.bytes()),
        }
    }
}

impl GraphBuilder {
    pub(crate) fn new(device: &'static DeviceState) -> Self {
        Self {
            device,
            recording: Mutex::default(),
        }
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
        let operands: Vec<_> = (args.iter())
            .filter_map(|arg| Some((arg.memory()?.region(), arg.access())))
            .collect();
        let bindings = args.iter().filter_map(|arg| match arg {
            Arg::Binding(binding) => binding.cloned(),
            _ => None,
        });
        lock(&self.recording).bindings.extend(bindings);
        self.add(step, &operands, uses)
    }

    pub(crate) fn add(&self, step: Step, operands: &[Operand<'_>], uses: &[Use]) -> Result<()> {
        let mut recording = lock(&self.recording);
        for (region, _) in operands {
            region.check_device(self.device)?;
            recording.keep_alive(region)?;
        }
        if let Step::Launch { function, .. } = step
            && function.uses_channel
            && !recording.printers.contains(&function.table.name)
        {
            if recording.channel.is_none() {
                recording.channel = Some(Channel::new(self.device)?);
            }
            recording.printers.push(function.table.name);
        }
        for used in uses {
            *recording.slots.entry(used.slot).or_default() |= used.writes;
        }
        for (region, access) in operands {
            let footprint = region
                .slot()
                .and_then(|it| recording.allocations.get_mut(&it));
            if let (Some(footprint), Some(access)) = (footprint, access) {
                footprint.add(access);
            }
        }
        recording.steps.push(step);
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<RecordedGraph> {
        let recording = std::mem::take(&mut *lock(&self.recording));
        let can_capture = recording.steps.iter().all(|step| match step {
            Step::Launch { shape, .. } => self.device.backend.can_capture(shape.mode),
            Step::Fill { .. } | Step::Copy { .. } | Step::Texels(_) => true,
        });
        let compiled = match can_capture && !profile::is_on() {
            true => self.device.with_side_stream(|stream| {
                // SAFETY: a capture runs nothing.
                let issue = |step| unsafe { recording.issue(step, stream, 1) };
                stream.capture(&|| recording.steps.iter().try_for_each(issue))
            })?,
            false => None,
        };
        let uses = recording.slots.iter();
        Ok(RecordedGraph {
            device: self.device,
            compiled,
            uses: uses.map(|(&slot, &writes)| Use { slot, writes }).collect(),
            recording,
            last_replay: Mutex::default(),
        })
    }
}

impl Footprint {
    fn add(&mut self, access: &Access<'_>) {
        let Range { start, end } = access.addresses;
        let is_set_by_graph = (self.parts.iter())
            .any(|it| !it.reads && it.addresses.start <= start && end <= it.addresses.end);
        match (self.parts.iter_mut()).find(|it| it.addresses == access.addresses) {
            _ if is_set_by_graph => {}
            Some(part) => part.writes |= access.writes,
            None => self.parts.push(Part {
                addresses: start..end,
                reads: access.reads,
                writes: access.writes,
            }),
        }
    }

    fn accesses(&self) -> impl Iterator<Item = Access<'_>> + Clone {
        self.parts.iter().map(|part| Access {
            lineage: &self.allocation.lineage,
            addresses: part.addresses.clone(),
            reads: part.reads,
            writes: part.writes,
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
                (self.allocations.entry(allocation.slot())).or_insert_with(|| Footprint {
                    allocation: allocation.clone(),
                    parts: Vec::new(),
                });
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
    unsafe fn issue(&self, step: &Step, stream: &dyn backend::Stream, tick: Tick) -> Result<()> {
        match step {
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
                    tick,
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
                unsafe { backend::fill_pattern(stream, *address, *bytes, pattern) }
            }
            // SAFETY: likewise.
            &Step::Copy { to, from, bytes } => unsafe { stream.copy(to, from, bytes) },
            // SAFETY: likewise.
            Step::Texels(copy) => unsafe { copy.issue(stream) },
        }
    }
}

impl RecordedGraph {
    pub fn steps(&self) -> usize {
        self.recording.steps.len()
    }

    /// The caller has entered the device.
    pub fn replay(&self, stream: &StreamHandle) -> Result<()> {
        let mut emptied = Vec::new();
        let replayed = self.try_replay(stream, &mut emptied);
        for timeline in emptied {
            timeline.backlog.print();
        }
        replayed
    }

    /// Adds to `emptied` the streams whose output it collects, for printing outside its locks.
    fn try_replay(&self, stream: &StreamHandle, emptied: &mut Vec<Arc<Timeline>>) -> Result<()> {
        if !std::ptr::eq(*stream.device(), self.device) {
            let other = &stream.device().name;
            return Err(Error::invalid(format!("the stream is on {other}")));
        }
        let timeline = stream.timeline();
        tracing::trace!(
            device = self.device.name,
            stream = timeline.id,
            steps = self.recording.steps.len(),
            "replay"
        );
        let mut last_replay = lock(&self.last_replay);
        if let Some(channel) = &self.recording.channel {
            // The channel's address is recorded, so it must be emptied before it changes hands.
            // Replays have one number too, so a limit on an earlier one's polling would hit this.
            let author = Author::current(self.device);
            if let Some((last, last_author)) = &*last_replay
                && let Some(last) = last.upgrade()
                && (last.id != timeline.id
                    || *last_author != author
                    || last.dependencies.are_outdated(channel.address))
            {
                emptied.push(last.clone());
                last.collect_output()?;
            }
            *last_replay = Some((Arc::downgrade(timeline), author));
        }
        let mut turn = timeline.begin(&self.uses)?;
        turn.note_graph();
        let channel = self.recording.channel.as_ref();
        if let Some(channel) = channel {
            (turn.channels()).host(timeline, channel, &self.recording.printers)?;
        }
        let issue = || match &self.compiled {
            // SAFETY: the turn orders the stream against all that the graph uses and keeps alive.
            Some(graph) => unsafe { graph.launch(&*timeline.backend) },
            None => self.recording.steps.iter().try_for_each(|step| {
                let (activity, bytes) = step.activity();
                // SAFETY: likewise.
                let issue =
                    || unsafe { self.recording.issue(step, &*timeline.backend, turn.tick()) };
                profile::timed(timeline, activity, bytes, issue)
            }),
        };
        let accesses = (self.recording.allocations.values()).flat_map(Footprint::accesses);
        let address = channel.map_or(0, |channel| channel.address);
        failure::flow_through_launch(timeline, &turn, address, accesses, issue)?;
        let is_crowded = channel.is_some() && turn.channels().is_crowded();
        turn.finish()?;
        if is_crowded && !timeline.is_captured()? {
            emptied.push(timeline.clone());
            timeline.collect_output()?;
        }
        Ok(())
    }
}
