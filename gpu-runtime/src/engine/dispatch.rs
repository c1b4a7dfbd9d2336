//! The one path from every stub to a back end. It checks the launch and allocates nothing.

use crate::backend::{Call, Pointer};
use crate::engine::argument::{Arg, PerArgument};
use crate::engine::destination::Destination;
use crate::engine::device::DeviceState;
use crate::engine::loader::Loader;
use crate::engine::order::Use;
use crate::engine::profile::{self, Activity};
use crate::engine::stream::StreamHandle;
use crate::engine::texture::Binding;
use crate::engine::{failure, residency};
use crate::model::error::{Error, Result};
use crate::model::launch::Launch;
use crate::model::table::{KernelTable, ParamKind, ParamTable};
use smallvec::SmallVec;
use std::sync::Arc;

/// Where a span of no memory points. To Rust it is a slice, which is aligned and never null.
const EMPTY_SPAN: u64 = 256;

/// Launches the module's kernel number `index`. The caller has entered the device.
///
/// # Safety
/// With these arguments and this shape, the kernel keeps to the memory that it is given.
#[inline]
pub(crate) unsafe fn launch(
    destination: Destination<'_>,
    module: &'static Loader,
    index: usize,
    launch: &Launch,
    args: &mut [Arg<'_>],
) -> Result<()> {
    let device = destination.device();
    let loaded = module.on(device)?;
    let function = loaded.function(index)?;
    let shape = launch.shape(&function.limits)?;
    if shape.mode.runs_blocks_together() {
        residency::check(device, function, &shape)?;
    }
    let table = function.table;

    // Three lists and not one struct, which the compiler would copy, spare room and all.
    let (mut values, mut pointers, mut uses) = (SmallVec::new(), SmallVec::new(), SmallVec::new());
    let mut binder = Binder {
        values: &mut values,
        pointers: &mut pointers,
        uses: &mut uses,
        has_foreign: false,
    };
    binder.bind(table, args, device, destination.stream())?;
    let has_foreign = binder.has_foreign;
    uses.push(Use {
        slot: loaded.slot,
        writes: false,
    });
    let mut call = Call {
        function,
        shape,
        values: &values,
        pointers: &pointers,
        channel: 0,
        tick: 0,
    };
    let stream = match destination {
        Destination::Stream(stream) => stream,
        // SAFETY: the caller vouches for the kernel, at each replay.
        Destination::Recorder(it) => return unsafe { it.add_launch(&call, args, &uses) },
    };

    let timeline = stream.timeline();
    tracing::trace!(
        device = device.name,
        stream = timeline.id,
        kernel = table.name,
        grid = ?shape.grid,
        block = ?shape.block,
        "launch"
    );
    if has_foreign {
        fence_foreign(args, stream)?;
    }
    let mut turn = timeline.begin(&uses)?;
    turn.note_kernel(table);
    call.tick = turn.tick();
    if function.uses_channel {
        call.channel = turn.channels().claim(timeline, table.name)?;
    }
    let accesses = args.iter().filter_map(Arg::access);
    // SAFETY: the values have the parameters' sizes, the memory is the device's and is ordered on
    // this stream, and the caller vouches for the kernel.
    let start = || unsafe { timeline.backend.launch(&call) };
    let issue = || profile::timed(timeline, Activity::of(function), 0, start);
    failure::flow_through_launch(timeline, &turn, call.channel, accesses, issue)?;
    let finished = turn.finish();
    match has_foreign {
        // The work is queued even if that failed.
        true => finished.and(fence_foreign(args, stream)),
        false => finished,
    }
}

/// Puts a launch's arguments in the form that back ends take.
struct Binder<'a> {
    /// Some point into `pointers`, which must then stay where it is.
    values: &'a mut PerArgument<*const u8>,
    pointers: &'a mut PerArgument<Pointer>,
    uses: &'a mut PerArgument<Use>,
    has_foreign: bool,
}

impl Binder<'_> {
    #[inline]
    fn bind(
        &mut self,
        table: &KernelTable,
        args: &mut [Arg<'_>],
        device: &DeviceState,
        stream: Option<&StreamHandle>,
    ) -> Result<()> {
        if args.len() < table.params.len() {
            return Err(Error::invalid(format!(
                "the kernel takes {} arguments, not {}",
                table.params.len(),
                args.len()
            )));
        }
        for (index, arg) in args.iter_mut().enumerate() {
            self.bind_one(table, index, arg, device, stream)
                .map_err(|error| blame(error, table, index))?;
        }
        for pointer in self.pointers.iter() {
            self.values[pointer.param] = std::ptr::from_ref(pointer).cast();
        }
        Ok(())
    }

    #[inline]
    fn bind_one(
        &mut self,
        table: &KernelTable,
        index: usize,
        arg: &mut Arg<'_>,
        device: &DeviceState,
        stream: Option<&StreamHandle>,
    ) -> Result<()> {
        let param = table.params.get(index);
        let (region, writes) = match arg {
            Arg::Value(bytes) => {
                if param.is_none_or(|param| param.size as usize != bytes.len) {
                    return Err(Error::invalid(format!("{} bytes do not fit", bytes.len)));
                }
                self.values.push(bytes.start);
                return Ok(());
            }
            Arg::Binding(binding) => return self.bind_handle(param, *binding, device),
            Arg::Read(memory) => ((**memory).region(), false),
            Arg::Write(memory) | Arg::Overwrite(memory) => {
                memory.fence_write(stream)?;
                ((**memory).region(), true)
            }
        };
        region.check_device(device)?;
        self.has_foreign |= region.is_foreign();
        if let Some(used) = region.used(writes) {
            self.uses.push(used);
        }
        let Some(param) = param else { return Ok(()) };
        let bytes = match param.kind {
            ParamKind::Value => return Err(Error::invalid("a value is needed, not memory")),
            ParamKind::Texture | ParamKind::Surface => {
                return Err(Error::invalid(
                    "a texture or a surface is needed, not memory",
                ));
            }
            ParamKind::Read | ParamKind::Write => region.bytes(),
            ParamKind::ReadSpan | ParamKind::WriteSpan => Some(region.known_bytes()?),
        };
        let size = param.element_size.max(1);
        // A division is slow enough to show in the time of a launch.
        let count = |bytes: usize| match size.is_power_of_two() {
            true => bytes as u64 >> size.trailing_zeros(),
            false => bytes as u64 / u64::from(size),
        };
        let is_span = matches!(param.kind, ParamKind::ReadSpan | ParamKind::WriteSpan);
        self.pointers.push(Pointer {
            address: match region.address() {
                0 if is_span && bytes == Some(0) => EMPTY_SPAN,
                address => address,
            },
            len: bytes.map_or(Pointer::UNKNOWN_LEN, count),
            param: index,
        });
        self.values.push(std::ptr::null());
        Ok(())
    }

    fn bind_handle(
        &mut self,
        param: Option<&ParamTable>,
        binding: Option<&Arc<Binding>>,
        device: &DeviceState,
    ) -> Result<()> {
        if !param.is_some_and(|it| matches!(it.kind, ParamKind::Texture | ParamKind::Surface)) {
            return Err(Error::invalid("a texture or a surface does not fit"));
        }
        if let Some(binding) = binding {
            binding.check_device(device)?;
            self.uses.push(binding.allocation.used(binding.writes));
        }
        let handle: &u64 = binding.map_or(&0, |it| &it.handle);
        self.values.push(std::ptr::from_ref(handle).cast());
        Ok(())
    }
}

#[cold]
fn blame(error: Error, table: &KernelTable, index: usize) -> Error {
    let argument = match table.params.get(index).map_or("", |param| param.name) {
        "" => format!("argument {}", index + 1),
        name => format!("argument `{name}`"),
    };
    let message = format!("{argument}: {error}");
    error.reworded(message)
}

#[cold]
fn fence_foreign(args: &mut [Arg<'_>], stream: &StreamHandle) -> Result<()> {
    let fences = args.iter_mut().map(|arg| match arg {
        Arg::Value(_) | Arg::Binding(_) => Ok(()),
        Arg::Read(memory) => memory.fence_read(stream),
        Arg::Write(memory) | Arg::Overwrite(memory) => memory.fence_write(Some(stream)),
    });
    // One failure must not skip the others.
    fences.fold(Ok(()), Result::and)
}
