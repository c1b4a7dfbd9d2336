//! Orders the work of different streams by the memory that it uses.
//!
//! Each piece of work takes the next *tick* of its stream's [`Timeline`]. The device's [`Tracker`]
//! remembers, for each allocation, the last tick at which each stream read and wrote it. Only when
//! another stream needs the allocation is an event recorded, so one stream costs no driver call.
//!
//! Locks are taken in this order: a timeline's turn, the pool, the tracker. A timeline's marks have
//! a lock of their own, which other streams take without waiting for its turn.

mod timeline;
mod tracker;

pub(crate) use timeline::{Tick, Timeline};
pub(crate) use tracker::{Slot, Tracker, Use};

use crate::device::DeviceState;
use crate::{Result, lock};
use std::sync::Arc;

pub(crate) fn timelines(device: &DeviceState) -> Vec<Arc<Timeline>> {
    lock(&device.tracker).timelines().cloned().collect()
}

/// Blocks until the host may make this use of the memory.
pub(crate) fn wait_on_host(device: &DeviceState, used: Use) -> Result<()> {
    let pending = lock(&device.tracker).pending(used);
    (pending.iter()).try_for_each(|(timeline, tick)| timeline.wait_for(*tick))
}

pub(crate) fn synchronize_all(device: &DeviceState) -> Result<()> {
    for timeline in timelines(device) {
        timeline.synchronize()?;
        timeline.print_output()?;
    }
    retire_finished(device)
}

/// Lets go of the streams that users have dropped and whose work has ended.
pub(crate) fn retire_finished(device: &DeviceState) -> Result<()> {
    for timeline in timelines(device) {
        if timeline.is_abandoned() && timeline.poll()? && !timeline.is_captured()? {
            timeline.print_output()?;
            lock(&device.tracker).remove_timeline(timeline.id);
        }
    }
    Ok(())
}

/// A clause that names the kernels that may have caused a fault.
pub(crate) fn suspects(device: &DeviceState) -> String {
    let mut names: Vec<_> = (timelines(device).iter())
        .flat_map(|timeline| timeline.unfinished())
        .collect();
    names.sort_unstable();
    names.dedup();
    match names[..] {
        [] => String::new(),
        _ => format!("\nthe latest work in flight: {}", names.join(", ")),
    }
}
