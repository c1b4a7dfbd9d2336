//! A GPU's streams, events and graphs.

use super::api::{GraphApi, Handle};
use super::{Context, api, modes};
use crate::backend;
use crate::backend::{Backend, Call, Entry, EventKind, Graph, Stream, Word};
use crate::model::error::{Error, Result};
use crate::model::kind::DeviceKind;
use crate::model::launch::Shape;
use crate::os::sync::lock;
use smallvec::SmallVec;
use std::any::Any;
use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex};
use std::time::Duration;

const KEPT_EVENTS: usize = 256;

pub(super) struct GpuStream {
    context: &'static Context,
    handle: Handle,
    life: Arc<StreamLife>,
    /// CUDA refuses a launch from the wrong context, so asking first would only cost time. On
    /// another library's stream, though, the refusal could spoil a capture.
    tries_launch_first: bool,
    /// Pageable memory, which the driver has read when an upload from it returns. The caller's own
    /// slice may be pinned, and would then be read later.
    pageable: Mutex<Vec<u8>>,
}

/// Keeps the driver's stream until its last event has gone. HIP, up to 6.3 at least, looks at an
/// event's stream whenever it is asked about the event.
struct StreamLife {
    context: &'static Context,
    handle: Handle,
    /// Present if the stream is another library's.
    owner: Option<Box<dyn Any + Send + Sync>>,
    /// Whether all its events are complete, and its owner may have destroyed it.
    is_over: AtomicBool,
}

pub(crate) struct Event {
    context: &'static Context,
    stream: Arc<StreamLife>,
    handle: Handle,
    kind: EventKind,
}

/// Unused events of each kind.
pub(super) type EventPool = [Mutex<Vec<Handle>>; 3];

struct GpuGraph {
    context: &'static Context,
    api: &'static GraphApi,
    handle: Handle,
    /// The end of the last replay, kept on HIP, where a graph must not be destroyed before it.
    last_replay: Mutex<Option<backend::Event>>,
}

impl GpuStream {
    pub fn new(
        context: &'static Context,
        handle: Handle,
        owner: Option<Box<dyn Any + Send + Sync>>,
    ) -> Self {
        Self {
            context,
            handle,
            tries_launch_first: owner.is_none() && context.driver.kind == DeviceKind::Cuda,
            life: Arc::new(StreamLife {
                context,
                handle,
                owner,
                is_over: AtomicBool::new(false),
            }),
            pageable: Mutex::default(),
        }
    }
}

impl Stream for GpuStream {
    unsafe fn launch(&self, call: &Call<'_>) -> Result<()> {
        let Entry::Gpu(function) = call.function.entry else {
            return Err(Error::invalid("it is not GPU code"));
        };
        let mut extended;
        let mut values = call.values;
        if call.function.uses_channel {
            extended = SmallVec::<[_; 96]>::from_slice(values);
            // A driver reads only as many as the kernel has, which may leave out the tick.
            extended.extend([&call.channel, &call.tick].map(|it| ptr::from_ref(it).cast()));
            values = &extended;
        }
        let values = match values {
            [] => ptr::null(),
            _ => values.as_ptr(),
        };
        let Shape {
            grid: [gx, gy, gz],
            block: [bx, by, bz],
            shared_bytes,
            mode,
        } = call.shape;
        let (context, stream, extra) = (self.context, self.handle, ptr::null());
        if !mode.is_plain() {
            let is_foreign = self.life.owner.is_some();
            if is_foreign && !modes::can_capture(context.driver, mode) && self.is_capturing()? {
                return Err(Error::invalid(
                    "the stream is being captured, and HIP cannot capture a cooperative launch",
                ));
            }
            // SAFETY: there is one value for each parameter, and the caller vouches for the kernel.
            return unsafe { modes::launch(context, call, stream, values) };
        }
        let launch = &context.driver.api.launch;
        // SAFETY: there is one value for each parameter, and the caller vouches for the kernel.
        let issue = || unsafe {
            (launch.call)(
                function,
                gx,
                gy,
                gz,
                bx,
                by,
                bz,
                shared_bytes,
                stream,
                values,
                extra,
            )
        };

        let is_roomy = context.is_roomy(call.function, &call.shape);
        if self.tries_launch_first && !is_roomy && context.is_probably_current() {
            match issue() {
                api::SUCCESS => return Ok(()),
                api::INVALID_CONTEXT | api::INVALID_HANDLE => {}
                status => return Err(context.error(launch.name, status)),
            }
        }
        let on = context.enter()?;
        if is_roomy {
            let most_dynamic = call.function.limits.dynamic_shared_bytes;
            (context.driver.vendor).allow_shared(&on, function, most_dynamic)?;
        }
        on.check(launch.name, issue())
    }

    unsafe fn fill(&self, address: u64, word: Word, count: usize) -> Result<()> {
        let on = self.context.enter()?;
        // SAFETY: the caller promises the range.
        unsafe {
            match word {
                Word::U8(word) => call!(on, on.api.fill_8, address, word, count, self.handle),
                Word::U16(word) => call!(on, on.api.fill_16, address, word, count, self.handle),
                Word::U32(word) => call!(on, on.api.fill_32, address, word, count, self.handle),
            }
        }
    }

    unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()> {
        let on = self.context.enter()?;
        // SAFETY: the caller promises the ranges.
        unsafe { (self.context.driver.vendor).copy(&on, to, from, bytes, self.handle) }
    }

    unsafe fn write(&self, to: u64, bytes: &[u8]) -> Result<()> {
        let mut pageable = lock(&self.pageable);
        bytes.clone_into(&mut pageable);
        // SAFETY: the caller promises the target, and only drivers that are done with pageable
        // memory on return offer direct writes.
        unsafe { self.copy(to, pageable.as_ptr() as u64, bytes.len()) }
    }

    fn record(&self, kind: EventKind) -> Result<backend::Event> {
        let on = self.context.enter()?;
        let kept = lock(&self.context.events[kind as usize]).pop();
        let mut handle = kept.unwrap_or(Handle::NULL);
        if kept.is_none() {
            let flags = match kind {
                EventKind::Timed => 0,
                EventKind::Ordering => api::EVENT_UNTIMED,
                EventKind::Sleeping => api::EVENT_UNTIMED | api::EVENT_SLEEPS,
            };
            // SAFETY: `handle` is there to be written.
            unsafe { call!(on, on.api.event_create, &mut handle, flags)? };
        }
        let event = Event {
            context: self.context,
            stream: self.life.clone(),
            handle,
            kind,
        };
        // SAFETY: both are this context's.
        unsafe { call!(on, on.api.event_record, handle, self.handle)? };
        Ok(backend::Event::Gpu(event))
    }

    fn wait(&self, event: &backend::Event) -> Result<()> {
        match event {
            backend::Event::Gpu(event) if event.is_over() => Ok(()),
            backend::Event::Gpu(event) if ptr::eq(event.context.driver, self.context.driver) => {
                let on = self.context.enter()?;
                // SAFETY: both are this driver's.
                unsafe { call!(on, on.api.stream_wait, self.handle, event.handle, 0) }
            }
            _ => event.synchronize(),
        }
    }

    fn synchronize(&self) -> Result<()> {
        let on = self.context.enter()?;
        // SAFETY: the stream is valid.
        unsafe { call!(on, on.api.stream_synchronize, self.handle) }
    }

    fn is_idle(&self) -> Result<bool> {
        let on = self.context.enter()?;
        let query = &on.api.stream_query;
        // SAFETY: the stream is valid.
        on.is_ready(query.name, unsafe { (query.call)(self.handle) })
    }

    fn retire(&self) -> Result<()> {
        let is_hip = self.context.driver.kind == DeviceKind::Hip;
        if is_hip && self.life.owner.is_some() && Arc::strong_count(&self.life) > 1 {
            // An event may come after the owner's own work.
            self.synchronize()?;
            self.life.is_over.store(true, Release);
        }
        Ok(())
    }

    fn capture(&self, issue: &dyn Fn() -> Result<()>) -> Result<Option<Box<dyn Graph>>> {
        let Some(api) = &self.context.driver.graphs else {
            return Ok(None);
        };
        let on = self.context.enter()?;
        let (mut template, mut handle) = (Handle::NULL, Handle::NULL);
        // SAFETY: the stream is valid and the caller's alone, and the handles are the driver's own.
        unsafe {
            // The other modes would forbid allocation and waiting on other threads meanwhile.
            call!(on, api.begin_capture, self.handle, api::CAPTURE_RELAXED)?;
            let issued = issue();
            let made = issued
                .and(call!(on, api.end_capture, self.handle, &mut template))
                .and_then(|()| call!(on, api.instantiate, &mut handle, template, 0));
            if template != Handle::NULL {
                let _ = call!(on, api.destroy_template, template);
            }
            made?;
        }
        Ok(Some(Box::new(GpuGraph {
            context: self.context,
            api,
            handle,
            last_replay: Mutex::default(),
        })))
    }

    fn is_capturing(&self) -> Result<bool> {
        let api = self.context.driver.graphs.as_ref();
        // The null stream cannot be captured, and asking about it can spoil another's capture.
        let Some(api) =
            api.filter(|_| !matches!(self.handle, Handle::NULL | Handle::LEGACY_STREAM))
        else {
            return Ok(false);
        };
        let on = self.context.enter()?;
        let mut status = api::NOT_CAPTURING;
        // SAFETY: the stream is valid, and `status` is there to be written.
        unsafe { call!(on, api.is_capturing, self.handle, &mut status)? };
        Ok(status != api::NOT_CAPTURING)
    }

    fn wait_outside_capture(&self, event: &backend::Event) -> Result<()> {
        <dyn Backend>::despite_captures(self.context, || event.synchronize())
    }

    fn raw(&self) -> Option<*mut c_void> {
        Some(self.handle.0)
    }

    #[cfg(feature = "cudarc-0-19")]
    fn owner(&self) -> Option<&dyn Any> {
        Some(&**self.life.owner.as_ref()?)
    }
}

impl Drop for StreamLife {
    fn drop(&mut self) {
        if self.owner.is_none() && !self.context.is_lost() {
            // SAFETY: we created the stream, and this is its last use.
            unsafe { (self.context.driver.api.stream_destroy.call)(self.handle) };
        }
    }
}

impl Event {
    fn is_over(&self) -> bool {
        self.stream.is_over.load(Acquire)
    }

    pub fn synchronize(&self) -> Result<()> {
        let on = self.context.enter()?;
        if self.is_over() {
            return Ok(());
        }
        // SAFETY: the event is valid.
        unsafe { call!(on, on.api.event_synchronize, self.handle) }
    }

    pub fn is_complete(&self) -> Result<bool> {
        let on = self.context.enter()?;
        if self.is_over() {
            return Ok(true);
        }
        let query = &on.api.event_query;
        // SAFETY: the event is valid.
        on.is_ready(query.name, unsafe { (query.call)(self.handle) })
    }

    pub fn elapsed_since(&self, start: &Self) -> Result<Duration> {
        let on = self.context.enter()?;
        let mut milliseconds = 0.0;
        // SAFETY: the events are valid, and the time is there to be written.
        unsafe {
            call!(
                on,
                on.api.event_elapsed,
                &mut milliseconds,
                start.handle,
                self.handle
            )?
        };
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        let mut kept = lock(&self.context.events[self.kind as usize]);
        if kept.len() < KEPT_EVENTS {
            // Recording it anew does not affect the streams that already wait for it.
            kept.push(self.handle);
        } else if !self.context.is_lost() {
            // SAFETY: we created the event, and this is its last use.
            unsafe { (self.context.driver.api.event_destroy.call)(self.handle) };
        }
    }
}

impl Graph for GpuGraph {
    unsafe fn launch(&self, stream: &dyn Stream) -> Result<()> {
        let raw = (stream.raw()).ok_or_else(|| Error::invalid("the stream is not a GPU's"))?;
        let on = self.context.enter()?;
        let mut last_replay = lock(&self.last_replay);
        if let Some(event) = &*last_replay {
            stream.wait(event)?;
        }
        // SAFETY: the caller vouches for the work and for the stream.
        unsafe { call!(on, self.api.launch, self.handle, Handle(raw))? };
        if self.context.driver.kind == DeviceKind::Hip {
            let end = stream.record(EventKind::Ordering);
            *last_replay = Some(end.inspect_err(|_| drop(stream.synchronize()))?);
        }
        Ok(())
    }
}

impl Drop for GpuGraph {
    fn drop(&mut self) {
        if let Some(event) = &*lock(&self.last_replay) {
            let _ = event.synchronize();
        }
        if !self.context.is_lost() {
            // SAFETY: this is the graph's last use, and CUDA lets a replay in flight finish.
            unsafe { (self.api.destroy.call)(self.handle) };
        }
    }
}
