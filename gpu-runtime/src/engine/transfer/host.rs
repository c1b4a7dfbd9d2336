//! Copies between ordinary host memory and a device.

use super::staging;
use crate::engine::device::DeviceState;
use crate::engine::failure::{self, Claim, Suspects};
use crate::engine::order::Timeline;
use crate::engine::profile::{self, Activity};
use crate::engine::region::Region;
use crate::engine::stream::StreamHandle;
use crate::model::error::{Error, Result};
use crate::os::presence::Presence;
use crate::os::sync::lock;
use crate::os::thread_id::ThreadId;
use std::mem::MaybeUninit;
use std::sync::Arc;

/// Who last wrote some memory, and so whose failures a reader of it must hear of.
pub(crate) struct Origin {
    timeline: Option<Arc<Timeline>>,
    thread: Option<ThreadId>,
    suspects: Suspects,
}

impl Origin {
    pub fn of(region: &Region<'_>) -> Self {
        let writer = (region.device().zip(region.slot()))
            .and_then(|(device, slot)| lock(&device.tracker).writer(slot));
        let (timeline, thread) = writer.unzip();
        Self {
            timeline: timeline.flatten(),
            thread,
            suspects: suspects(region),
        }
    }

    fn stream(&self, region: &Region<'_>) -> Result<StreamHandle> {
        if let Some(stream) = self.timeline.as_ref().and_then(|it| it.stream()) {
            return Ok(stream);
        }
        let device = region.device();
        let device = device.ok_or_else(|| Error::invalid("the memory is on no known device"))?;
        device.default_stream().cloned()
    }

    /// Hands on what the writer printed, and reports the failures that spoilt what was read.
    pub fn settle(mut self, device: &DeviceState, region: &Region<'_>) -> Result<()> {
        if let Some(timeline) = &self.timeline {
            (timeline.print_finished_output())
                .map_err(|e| device.explain(e, "collecting output"))?;
        }
        // Another thread's replay of a graph may have got in before the read.
        region.read().inspect(|it| self.suspects.gather(it));
        self.suspects.check()?;
        device.unclaimed.report(Claim::own().and(self.thread))?;
        self.suspects.report()
    }
}

pub(crate) fn suspects(region: &Region<'_>) -> Suspects {
    let mut suspects = Suspects::default();
    region.read().inspect(|it| suspects.gather(it));
    suspects
}

fn enter(region: &Region<'_>) -> Result<Option<Presence>> {
    region.device().map_or(Ok(None), DeviceState::enter)
}

/// The stream that last wrote the memory, where more work on it needs no waiting.
pub(crate) fn home_stream(region: &Region<'_>) -> Result<StreamHandle> {
    let _presence = enter(region)?;
    Origin::of(region).stream(region)
}

/// Copies `bytes` to `region`, which has their size, and is done with them on return.
pub(crate) fn write(stream: &StreamHandle, region: Region<'_>, bytes: &[u8]) -> Result<()> {
    let timeline = stream.timeline();
    let device = timeline.device;
    tracing::trace!(
        device = device.name,
        stream = timeline.id,
        bytes = bytes.len(),
        "upload"
    );
    let _presence = device.enter()?;
    let write = || {
        region.check_device(device)?;
        if bytes.is_empty() {
            return Ok(());
        }
        // A replay would read the host memory that we stage in, long after it is reused.
        timeline.refuse_capture("an upload")?;
        if bytes.len() > device.info.direct_write_bytes {
            return staging::upload(timeline, region, bytes);
        }
        let turn = timeline.begin(region.used(true).as_slice())?;
        // SAFETY: the region is the device's and of this size, and the turn orders it.
        let issue = || unsafe { timeline.backend.write(region.address(), bytes) };
        profile::timed(timeline, Activity::Upload, bytes.len(), issue)?;
        turn.finish()
    };
    write().map_err(|e| device.explain(e, "uploading"))?;
    failure::flow(region.overwritten().into_iter());
    Ok(())
}

/// Reads on `stream`, or else on the stream that last wrote the region.
pub(crate) fn read(
    stream: Option<&StreamHandle>,
    region: Region<'_>,
    bytes: &mut [MaybeUninit<u8>],
) -> Result<()> {
    let _home_presence = enter(&region)?;
    let origin = Origin::of(&region);
    let stream = stream.map_or_else(|| origin.stream(&region), |it| Ok(it.clone()))?;
    let timeline = stream.timeline();
    let device = timeline.device;
    tracing::trace!(
        device = device.name,
        stream = timeline.id,
        bytes = bytes.len(),
        "download"
    );
    let _presence = device.enter()?;
    let mut read = || {
        region.check_device(device)?;
        if bytes.is_empty() {
            return Ok(());
        }
        timeline.refuse_capture("a download")?;
        if stream.device().is_cpu() {
            read_directly(timeline, region, bytes)?;
        } else {
            staging::download(timeline, region, bytes)?;
        }
        // The writer has ended, but its own stream has not heard.
        if let Some(writer) = origin.timeline.as_ref().filter(|it| it.id != timeline.id) {
            writer.print_output()?;
        }
        timeline.print_finished_output()
    };
    read().map_err(|e| device.explain(e, "downloading"))?;
    origin.settle(device, &region)
}

fn read_directly(timeline: &Timeline, from: Region, to: &mut [MaybeUninit<u8>]) -> Result<()> {
    let turn = timeline.begin(from.used(false).as_slice())?;
    let (tick, address, bytes) = (turn.tick(), to.as_mut_ptr() as u64, to.len());
    // SAFETY: the turn orders the region, and `to` stays borrowed until the wait below, which on
    // the CPU cannot end early.
    let issue = || unsafe { (timeline.backend).copy(address, from.address(), bytes) };
    profile::timed(timeline, Activity::Download, bytes, issue)?;
    let finished = turn.finish();
    timeline.wait_for(tick).and(finished)
}
