//! Keeps a stream open for as long as users can give it work.

use crate::backend;
use crate::engine::completion::Watcher;
use crate::engine::device::DeviceState;
use crate::engine::order::{self, Timeline};
use crate::engine::profile::Track;
use crate::model::error::Result;
use crate::os::sync::lock;
use std::sync::{Arc, Weak};

/// Clones are the same stream.
#[derive(Clone)]
pub struct StreamHandle(Arc<OpenStream>);

/// Lives while users can still give the stream work. The timeline stays until that work is done.
pub(crate) struct OpenStream {
    device: &'static DeviceState,
    timeline: Arc<Timeline>,
    watcher: Arc<Watcher>,
}

impl Drop for OpenStream {
    fn drop(&mut self) {
        if let Ok(_presence) = self.device.enter() {
            lock(&self.device.tracker).abandon(self.timeline.clone());
        }
    }
}

impl StreamHandle {
    pub(crate) fn create(device: &'static DeviceState, is_default: bool) -> Result<Self> {
        Self::wrap(device, device.backend.new_stream()?, is_default)
    }

    pub(crate) fn wrap(
        device: &'static DeviceState,
        backend: Box<dyn backend::Stream>,
        is_default: bool,
    ) -> Result<Self> {
        order::make_room_for_stream(device)?;
        let track = Track::new(device)?;
        let stream = Self(Arc::new_cyclic(|handle| OpenStream {
            device,
            timeline: Timeline::new(device, backend, handle.clone(), is_default, track),
            watcher: Arc::default(),
        }));
        lock(&device.tracker).add_timeline(stream.0.timeline.clone());
        stream.timeline().prepare_output()?;
        Ok(stream)
    }

    pub(crate) fn upgrade(handle: &Weak<OpenStream>) -> Option<Self> {
        handle.upgrade().map(Self)
    }

    #[inline]
    pub(crate) fn timeline(&self) -> &Arc<Timeline> {
        &self.0.timeline
    }

    pub(crate) fn watcher(&self) -> &Arc<Watcher> {
        &self.0.watcher
    }

    /// By reference, so that the public stream can lend it as a device.
    #[inline]
    pub(crate) fn device(&self) -> &&'static DeviceState {
        &self.0.device
    }
}

impl PartialEq for StreamHandle {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
