//! What the runtime keeps for each device.

use crate::backend;
use crate::backend::{Backend, Info};
use crate::engine::failure::{Notifier, Unclaimed};
use crate::engine::heap::KernelHeap;
use crate::engine::order::{self, Tracker};
use crate::engine::output::ChannelStock;
use crate::engine::pool::Pool;
use crate::engine::retired::Retired;
use crate::engine::stream::StreamHandle;
use crate::model::error::{Error, ErrorKind, Result};
use crate::model::kind::DeviceKind;
use crate::os::presence::{self, Presence};
use crate::os::sync::lock;
use std::fmt;
use std::sync::{Mutex, OnceLock};

pub(crate) struct DeviceState {
    pub name: String,
    pub info: Info,
    pub backend: &'static dyn Backend,
    pub tracker: Mutex<Tracker>,
    pub pool: Pool,
    pub heap: KernelHeap,
    pub retired: Retired,
    pub channels: ChannelStock,
    pub unclaimed: Unclaimed,
    pub notifier: Notifier,
    /// That of the process which found the device.
    generation: u32,
    default_stream: OnceLock<StreamHandle>,
    side_stream: Mutex<Option<Box<dyn backend::Stream>>>,
    /// Names the kernels that were in flight when the device was lost.
    suspects: OnceLock<String>,
}

impl DeviceState {
    pub fn new(name: String, info: Info, backend: &'static dyn Backend) -> Self {
        Self {
            name,
            info,
            backend,
            tracker: Mutex::default(),
            pool: Pool::default(),
            heap: KernelHeap::default(),
            retired: Retired::default(),
            channels: ChannelStock::default(),
            unclaimed: Unclaimed::default(),
            notifier: Notifier::default(),
            generation: presence::generation(),
            default_stream: OnceLock::new(),
            side_stream: Mutex::default(),
            suspects: OnceLock::new(),
        }
    }

    #[inline]
    pub fn is_cpu(&self) -> bool {
        matches!(self.info.kind, DeviceKind::Cpu | DeviceKind::Sim)
    }

    /// Comes first in each call that takes the device's locks, and is kept until its end. Fails
    /// in a child of `fork` that cannot use the device.
    #[inline]
    pub fn enter(&self) -> Result<Option<Presence>> {
        let entered = match self.info.kind {
            DeviceKind::Cpu | DeviceKind::Sim => Presence::new().map(Some),
            _ if self.generation == presence::generation() => Ok(None),
            _ => Err(presence::parents_driver()),
        };
        entered.map_err(|error| error.during(format_args!("using {}", self.name)))
    }

    #[inline]
    pub fn default_stream(&'static self) -> Result<&'static StreamHandle> {
        if let Some(stream) = self.default_stream.get() {
            return Ok(stream);
        }
        let _presence = self.enter()?;
        let stream = StreamHandle::create(self, true).map_err(|e| self.explain(e, "starting"))?;
        Ok(self.default_stream.get_or_init(|| stream))
    }

    /// Lends a stream that has none of the user's work on it.
    pub fn with_side_stream<R>(
        &self,
        work: impl FnOnce(&dyn backend::Stream) -> Result<R>,
    ) -> Result<R> {
        let mut kept = lock(&self.side_stream);
        let stream = kept.take().map_or_else(|| self.backend.new_stream(), Ok)?;
        // After a failure its state is unknown, so it is not kept.
        let result = work(&*stream)?;
        *kept = Some(stream);
        Ok(result)
    }

    /// Adds what was being done and where, unless an inner call already has.
    #[cold]
    pub fn explain(&self, mut error: Error, activity: impl fmt::Display) -> Error {
        if error.has_activity() {
            return error;
        }
        if error.kind() == ErrorKind::DeviceLost {
            error = error.append(self.suspects.get_or_init(|| order::suspects(self)));
        }
        error.during(format_args!("{activity} on {}", self.name))
    }
}

/// Such as `cuda:0 (NVIDIA H100, sm_90)`.
impl fmt::Display for DeviceState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}", self.name, self.info.model)?;
        if !self.is_cpu() {
            write!(f, ", {}", self.info.target)?;
        }
        f.write_str(")")
    }
}
