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

pub(crate) use timeline::{Timeline, Turn, TurnState};
pub(crate) use tracker::{Slot, Tracker, Use, Waits};

use crate::engine::device::DeviceState;
use crate::model::error::Result;
use crate::os::sync::lock;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// With more dropped streams than this still at work, making a stream waits for them.
const MAX_ABANDONED: usize = 32;
/// They may be waiting for the caller, so it waits only this long for the next to end.
const THROTTLE: Duration = Duration::from_millis(10);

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
    retire_finished(device).map(drop)
}

/// Keeps a program that drops streams faster than they run from piling them up.
pub(crate) fn make_room_for_stream(device: &DeviceState) -> Result<()> {
    let (mut left, mut since) = (retire_finished(device)?, Instant::now());
    while left > MAX_ABANDONED && since.elapsed() < THROTTLE {
        std::thread::sleep(THROTTLE / 100);
        let before = std::mem::replace(&mut left, retire_finished(device)?);
        if left < before {
            since = Instant::now();
        }
    }
    Ok(())
}

/// Lets go of the streams that users have dropped and whose work has ended. Counts the others.
fn retire_finished(device: &DeviceState) -> Result<usize> {
    let abandoned = lock(&device.tracker).abandoned();
    let mut left = abandoned.len();
    for timeline in abandoned {
        if timeline.poll()? && !timeline.is_captured()? {
            timeline.print_output()?;
            timeline.hold().channels.release(0);
            timeline.backend.retire()?;
            lock(&device.tracker).remove_timeline(timeline.id);
            left -= 1;
        }
    }
    Ok(left)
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
