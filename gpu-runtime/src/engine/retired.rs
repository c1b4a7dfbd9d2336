//! Keeps the driver's objects of dropped values until the work that may use them has ended.
//!
//! So a drop neither waits nor calls the driver. Memory needs none of this, since the pool keeps it.

use crate::engine::order::Waits;
use crate::model::error::Result;
use crate::os::sync::lock;
use std::collections::VecDeque;
use std::sync::Mutex;

/// With more than this, waiting beats growing.
const MAX_RETIRED: usize = 4096;

/// Anything whose drop releases it.
pub(crate) type Resource = Box<dyn Send + Sync>;

/// Oldest first.
#[derive(Default)]
pub(crate) struct Retired(Mutex<VecDeque<(Waits, Resource)>>);

impl Retired {
    pub fn add(&self, work: Waits, resource: Resource) {
        lock(&self.0).push_back((work, resource));
    }

    /// Releases those whose work has ended.
    pub fn shed(&self) -> Result<()> {
        self.shrink(MAX_RETIRED)
    }

    /// Waits for the work, and releases them all.
    pub fn clear(&self) -> Result<()> {
        self.shrink(0)
    }

    fn shrink(&self, most: usize) -> Result<()> {
        loop {
            let mut queue = lock(&self.0);
            let must_go = queue.len() > most;
            let Some(oldest) = queue.pop_front() else {
                return Ok(());
            };
            drop(queue);
            let ended = has_ended(&oldest.0, must_go);
            if !matches!(ended, Ok(true)) {
                lock(&self.0).push_front(oldest);
                return ended.map(drop);
            }
        }
    }
}

fn has_ended(work: &Waits, waits: bool) -> Result<bool> {
    for (timeline, tick) in work {
        if waits {
            timeline.wait_for(*tick)?;
        } else if timeline.completed() < *tick
            && !(timeline.poll()? && timeline.completed() >= *tick)
        {
            return Ok(false);
        }
    }
    Ok(true)
}
