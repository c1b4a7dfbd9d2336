//! Fills and copies that do not involve ordinary host memory.

use super::host;
use crate::backend;
use crate::backend::EventKind;
use crate::engine::destination::Destination;
use crate::engine::failure::{self, Access};
use crate::engine::graph::Step;
use crate::engine::order::{Timeline, Use};
use crate::engine::profile::{self, Activity};
use crate::engine::region::{Readable, Region, Writable};
use crate::engine::stream::StreamHandle;
use crate::model::error::{Error, Result};
use crate::os::memory;
use smallvec::SmallVec;

/// How much of a copy between vendors is in host memory at a time.
const RELAY_BYTES: usize = 64 << 20;

/// Repeats `pattern` over `memory`, whose size is a multiple of the pattern's.
pub(crate) fn fill(
    destination: Destination<'_>,
    memory: &mut dyn Writable,
    pattern: &[u8],
) -> Result<()> {
    let device = destination.device();
    let _presence = device.enter()?;
    let mut fill = || {
        memory.fence_write(destination.stream())?;
        let region = memory.region();
        region.check_device(device)?;
        let (address, bytes) = (region.address(), region.known_bytes()?);
        let used = region.used(true);
        match destination {
            _ if bytes == 0 => Ok(()),
            Destination::Stream(stream) => {
                let timeline = stream.timeline();
                tracing::trace!(device = device.name, stream = timeline.id, bytes, "fill");
                let turn = timeline.begin(used.as_slice())?;
                // SAFETY: the region is the device's, and the turn orders it.
                let issue = || unsafe {
                    backend::fill_pattern(&*timeline.backend, address, bytes, pattern)
                };
                let issued = profile::timed(timeline, Activity::Fill, bytes, issue);
                let overwritten = region.overwritten().filter(|_| issued.is_ok());
                failure::flow(overwritten.into_iter());
                // After a failure too, some of the work may be queued.
                issued
                    .and(turn.finish())
                    .and(memory.fence_write(Some(stream)))
            }
            Destination::Recorder(recorder) => {
                let step = Step::Fill {
                    address,
                    bytes,
                    pattern: pattern.to_vec(),
                };
                recorder.add(step, &[(region, region.overwritten())], used.as_slice())
            }
        }
    };
    fill().map_err(|e| device.explain(e, "filling"))
}

pub(crate) fn copy(
    destination: Destination<'_>,
    to: &mut dyn Writable,
    from: &dyn Readable,
    element_size: usize,
) -> Result<()> {
    let device = destination.device();
    let _presence = device.enter()?;
    let mut copy = || {
        to.fence_write(destination.stream())?;
        let regions = [to.region(), from.region()];
        regions[0].check_device(device)?;
        let (room, bytes) = (regions[0].known_bytes()?, regions[1].known_bytes()?);
        if room != bytes {
            return Err(Error::invalid(format!(
                "the source has {} elements and the target has {}",
                bytes / element_size,
                room / element_size
            )));
        }
        match destination {
            _ if bytes == 0 => Ok(()),
            Destination::Stream(stream) => {
                from.fence_read(stream)?;
                let copied = copy_now(stream, regions, bytes);
                // After a failure too, some of the work may be queued.
                copied
                    .and(from.fence_read(stream))
                    .and(to.fence_write(Some(stream)))
            }
            Destination::Recorder(recorder) => {
                let [target, source] = regions;
                let memory = [(source, source.read()), (target, target.overwritten())];
                let [to, from] = regions.map(|region| region.address());
                recorder.add(Step::Copy { to, from, bytes }, &memory, &uses(regions))
            }
        }
    };
    copy().map_err(|e| device.explain(e, "copying"))
}

fn uses([to, from]: [Region<'_>; 2]) -> SmallVec<[Use; 2]> {
    to.used(true).into_iter().chain(from.used(false)).collect()
}

fn accesses<'a>(to: Region<'a>, from: Region<'a>) -> impl Iterator<Item = Access<'a>> + Clone {
    from.read().into_iter().chain(to.overwritten())
}

fn copy_now(stream: &StreamHandle, [to, from]: [Region<'_>; 2], bytes: usize) -> Result<()> {
    let timeline = stream.timeline();
    let device = timeline.device;
    let origin = from.device().unwrap_or(device);
    tracing::trace!(
        device = device.name,
        stream = timeline.id,
        from = origin.name,
        bytes,
        "copy"
    );
    if std::ptr::eq(origin, device) {
        let turn = timeline.begin(&uses([to, from]))?;
        // SAFETY: both regions have this size, and the turn orders them.
        let issue = || unsafe { timeline.backend.copy(to.address(), from.address(), bytes) };
        let activity = match [to, from].map(|it| it.is_pinned()) {
            [false, true] => Activity::Upload,
            [true, false] => Activity::Download,
            _ => Activity::Copy,
        };
        profile::timed(timeline, activity, bytes, issue)?;
        failure::flow(accesses(to, from));
        turn.finish()
    } else if origin.info.kind == device.info.kind {
        copy_from_peer(timeline, host::home_stream(&from)?.timeline(), to, from)
    } else {
        relay(stream, to, from, bytes)
    }
}

/// Copies between two devices of one driver, without the host waiting.
fn copy_from_peer(here: &Timeline, peer: &Timeline, to: Region, from: Region) -> Result<()> {
    // The events below would draw the other stream into the capture.
    for timeline in [here, peer] {
        timeline.refuse_capture("a copy between devices")?;
    }
    let begin_here = || here.begin(to.used(true).as_slice());
    let begin_peer = || peer.begin(from.used(false).as_slice());
    // Copies in opposite directions must take the two turns in one order.
    let turns = match here.device.name < peer.device.name {
        true => [begin_here()?, begin_peer()?],
        false => [begin_peer()?, begin_here()?],
    };
    (here.backend).wait(&peer.backend.record(EventKind::Ordering)?)?;
    let bytes = from.known_bytes()?;
    // SAFETY: both regions have this size, and this stream is now ordered against both.
    let issue = || unsafe { (here.backend).copy(to.address(), from.address(), bytes) };
    profile::timed(here, Activity::Copy, bytes, issue)?;
    failure::flow(accesses(to, from));
    let fence = here.backend.record(EventKind::Ordering);
    fence
        .and_then(|copied| peer.backend.wait(&copied))
        // The source must not be reused while it is being read.
        .inspect_err(|_| drop(here.backend.synchronize()))?;
    turns.into_iter().try_for_each(|turn| turn.finish())
}

/// Copies between devices that know nothing of each other, through the host.
fn relay(stream: &StreamHandle, to: Region, from: Region, bytes: usize) -> Result<()> {
    for start in (0..bytes).step_by(RELAY_BYTES) {
        let part = start..bytes.min(start + RELAY_BYTES);
        let mut piece = memory::try_with_capacity::<u8>(part.len())?;
        let room = &mut piece.spare_capacity_mut()[..part.len()];
        host::read(None, from.part(part.clone()), room)?;
        // SAFETY: the read has written that many bytes.
        unsafe { piece.set_len(part.len()) };
        host::write(stream, to.part(part.clone()), &piece)?;
        // The read succeeds on a thread that has heard of the source's failures. Others have not.
        failure::flow(accesses(to.part(part.clone()), from.part(part)));
    }
    Ok(())
}
