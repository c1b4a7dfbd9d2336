//! Times variants, on copies of all that the kernel writes.

use super::{Request, cannot_launch};
use crate::api::launch::launch;
use crate::api::memory::Buffer;
use crate::api::module::Module;
use crate::api::stream::Stream;
use crate::engine::argument::Arg;
use crate::engine::destination::Destination;
use crate::engine::output::Capture;
use crate::engine::profile;
use crate::engine::region::{Readable, Region, Writable};
use crate::engine::transfer;
use crate::model::error::{Error, Result};
use crate::model::kind::DeviceKind;
use crate::model::launch::Launch;
use std::time::{Duration, Instant};

/// The first round loads the code and warms the caches, so there are at least two.
const ROUNDS: std::ops::RangeInclusive<u32> = 2..=12;
/// No further round starts after this long.
const PATIENCE: Duration = Duration::from_millis(250);
/// A variant that takes this many times as long as the best is not timed again.
const HOPELESS: f64 = 1.5;
/// That of every buffer. A kernel may take another path for an address that has less.
const ALIGNMENT: u64 = 256;

/// Refuses a call whose trials could change the caller's data, even once the winner is known, so
/// that what works does not depend on what was stored.
pub(super) fn check(request: &Request<'_>, writes_unseen: bool, args: &[Arg<'_>]) -> Result<()> {
    let allocates = |variant: &&Module| {
        let entry = variant
            .table()
            .images
            .first()
            .map(|it| it.entry(request.kernel));
        matches!(entry, Some(Ok(resources)) if resources.needs.uses_heap)
    };
    if request.tuning.variants.iter().any(allocates) {
        return Err(Error::invalid(
            "trials would change the heap, which the kernel uses; pin a variant",
        ));
    }
    let has_no_length = |arg| written(arg).is_some_and(|it| it.region().bytes().is_none());
    let cause = match args.iter().position(has_no_length) {
        Some(index) => format!("argument {} is a raw pointer with no length", index + 1),
        None if writes_unseen => {
            "an argument is a surface or a tensor map, or holds a pointer through which the kernel can write".into()
        }
        None => return Ok(()),
    };
    Err(Error::invalid(format!(
        "trials run on copies of what a kernel writes, but {cause}; pass a buffer or a view, or pin a variant"
    )))
}

fn written<'a>(arg: &'a Arg<'_>) -> Option<&'a dyn Readable> {
    match arg {
        Arg::Value(_) | Arg::Read(_) | Arg::Binding(_) => None,
        Arg::Write(memory) | Arg::Overwrite(memory) => Some(&**memory),
    }
}

/// Each variant that can launch, with its shortest time. It is empty if there is no work to time.
///
/// # Safety
/// Each variant, with its shape, keeps to the memory that it is given.
pub(super) unsafe fn run(
    request: &Request<'_>,
    stream: &Stream,
    args: &[Arg<'_>],
) -> Result<Vec<(usize, Duration)>> {
    let variants = 0..request.tuning.variants.len();
    let shapes = variants.filter_map(|variant| Some((variant, (request.shape)(variant)?)));
    let contenders: Vec<_> = shapes.collect();
    if contenders.iter().any(|(_, shape)| shape.is_empty()) {
        return Ok(Vec::new());
    }
    // Earlier work prints, and fails, as itself.
    stream.synchronize()?;
    let stand_ins = args.iter().map(|arg| StandIn::new(stream, arg));
    let mut bench = Bench {
        request,
        stream,
        args,
        stand_ins: stand_ins.collect::<Result<_>>()?,
    };
    let silence = Capture::start(stream.device().state);
    // SAFETY: the caller vouches for each variant.
    let times = profile::as_trials(|| unsafe { bench.race(contenders) });
    silence.finish();
    times
}

struct Bench<'a, 'args> {
    request: &'a Request<'a>,
    stream: &'a Stream,
    args: &'a [Arg<'args>],
    /// By argument.
    stand_ins: Vec<Option<StandIn>>,
}

impl Bench<'_, '_> {
    /// The variants take turns, so that a changing clock rate favours none.
    ///
    /// # Safety
    /// As for [`run`].
    unsafe fn race(&mut self, contenders: Vec<(usize, Launch)>) -> Result<Vec<(usize, Duration)>> {
        let mut field = Vec::new();
        for (variant, shape) in contenders {
            // SAFETY: the caller vouches for each variant.
            match unsafe { self.time(variant, shape) } {
                Ok(time) => field.push((variant, shape, time)),
                Err(error) if cannot_launch(&error) => {
                    tracing::debug!(variant = self.request.tuning.labels[variant], %error, "skipped");
                }
                Err(error) => return Err(error),
            }
        }
        // The simulator has now checked each variant that a real device could choose. Its times
        // mean nothing.
        if self.stream.device().state.info.kind == DeviceKind::Sim {
            return Ok(field.iter().map(|it| (it.0, Duration::ZERO)).collect());
        }
        let (start, mut limit) = (Instant::now(), Duration::MAX);
        for round in ROUNDS {
            for (variant, shape, shortest) in field.iter_mut().filter(|it| it.2 <= limit) {
                // SAFETY: likewise.
                *shortest = unsafe { self.time(*variant, *shape)? }.min(*shortest);
            }
            if round > *ROUNDS.start() {
                limit = field
                    .iter()
                    .map(|it| it.2.mul_f64(HOPELESS))
                    .min()
                    .unwrap_or_default();
            }
            if start.elapsed() > PATIENCE || field.iter().filter(|it| it.2 <= limit).count() < 2 {
                break;
            }
        }
        Ok(field.iter().map(|it| (it.0, it.2)).collect())
    }

    /// # Safety
    /// As for [`run`].
    unsafe fn time(&mut self, variant: usize, shape: Launch) -> Result<Duration> {
        let (request, stream) = (self.request, self.stream);
        let mut args = Vec::new();
        for (arg, stand_in) in self.args.iter().zip(&mut self.stand_ins) {
            args.push(match (arg, stand_in) {
                (Arg::Value(bytes), _) => Arg::Value(*bytes),
                (Arg::Binding(texture), _) => Arg::Binding(*texture),
                (Arg::Read(memory), _) => Arg::Read(*memory),
                (Arg::Write(memory) | Arg::Overwrite(memory), Some(stand_in)) => {
                    // What the last trial left could send this one out of bounds.
                    transfer::copy(Destination::Stream(&stream.0), stand_in, &**memory, 1)?;
                    Arg::Write(stand_in)
                }
                (Arg::Write(memory) | Arg::Overwrite(memory), None) => Arg::Read(&**memory),
            });
        }
        let start = stream.record_event()?;
        // SAFETY: the copies hold what the caller's memory does, and the caller vouches for the kernel.
        unsafe {
            launch(
                stream,
                request.tuning.variants[variant],
                request.kernel,
                shape,
                &mut args,
            )?
        };
        stream
            .record_event()?
            .elapsed_since(&start)
            .map_err(|error| {
                error.append(&format!(
                    "\nThat was a trial of the variant {}.",
                    request.tuning.labels[variant]
                ))
            })
    }
}

/// Takes the place of memory that the kernel writes.
struct StandIn {
    buffer: Buffer<u8>,
    start: usize,
}

impl StandIn {
    /// `None` where there is nothing to write, as for a null pointer.
    fn new(stream: &Stream, arg: &Arg<'_>) -> Result<Option<Self>> {
        let Some(region) = written(arg).map(Readable::region) else {
            return Ok(None);
        };
        region.check_device(stream.device().state)?;
        let (start, bytes) = (
            (region.address() % ALIGNMENT) as usize,
            region.known_bytes()?,
        );
        let buffer = (bytes > 0).then(|| Buffer::allocate(stream, start + bytes));
        Ok(buffer.transpose()?.map(|buffer| Self { buffer, start }))
    }
}

impl Readable for StandIn {
    fn region(&self) -> Region<'_> {
        self.buffer.region().part(self.start..self.buffer.len())
    }
}

impl Writable for StandIn {}
