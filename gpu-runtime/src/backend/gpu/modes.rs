//! Cooperative, clustered and overlapping launches, and how many blocks fit on a GPU.
//!
//! Older drivers lack these functions, which then costs only the launches that need them.

use super::Context;
use super::api::Handle;
use super::context::Entered;
use super::driver::Driver;
use crate::backend::{Call, Entry, Function};
use crate::model::error::{Error, Result};
use crate::model::kind::DeviceKind;
use crate::model::launch::Shape;
use crate::model::mode::Mode;
use libloading::Library;
use smallvec::SmallVec;
use std::ffi::{c_int, c_uint};
use std::ptr;

/// Every GPU with clusters has those of this size. Larger ones must be asked for.
const PORTABLE_CLUSTER_BLOCKS: u32 = 8;

/// Before CUDA 12.3, a graph cannot hold launches that overlap.
const FIRST_OVERLAP_VERSION: c_int = 12_030;

functions! {
    OccupancyApi {
        blocks: "cuOccupancyMaxActiveBlocksPerMultiprocessor"
            | "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor"
            fn(*mut c_int, Handle, c_int, usize);
    }
}

functions! {
    CooperativeApi {
        launch: "cuLaunchCooperativeKernel" | "hipModuleLaunchCooperativeKernel"
            fn(Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle,
               *const *const u8);
    }
}

functions! {
    /// NVIDIA's alone.
    ExtendedApi {
        launch: "cuLaunchKernelEx" fn(*const Config, Handle, *const *const u8, *const *const u8);
        clusters: "cuOccupancyMaxActiveClusters" fn(*mut c_int, Handle, *const Config);
        set_function_attribute: "cuFuncSetAttribute" fn(Handle, c_int, c_int);
    }
}

constants! {
    COOPERATIVE: c_int = 2, "CU_LAUNCH_ATTRIBUTE_COOPERATIVE";
    CLUSTER: c_int = 4, "CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION";
    OVERLAP: c_int = 6, "CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION";
    ALLOW_LARGE_CLUSTERS: c_int = 14, "CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED";
    INVALID_CLUSTER_SIZE: c_int = 912, "CUDA_ERROR_INVALID_CLUSTER_SIZE";
}

/// `CUlaunchConfig`.
#[repr(C)]
pub(super) struct Config {
    grid: [c_uint; 3],
    block: [c_uint; 3],
    shared_bytes: c_uint,
    stream: Handle,
    attributes: *const Attribute,
    attribute_count: c_uint,
}

/// `CUlaunchAttribute`.
#[repr(C, align(8))]
pub(super) struct Attribute {
    id: c_int,
    padding: c_uint,
    value: [c_uint; 16],
}

/// Each table, or which of its functions the driver lacks.
pub(super) struct Modes {
    occupancy: Result<OccupancyApi>,
    cooperative: Result<CooperativeApi>,
    extended: Result<ExtendedApi>,
}

impl Modes {
    /// # Safety
    /// The library is the driver whose names are in this column.
    pub unsafe fn load(library: &'static Library, column: usize) -> Self {
        // SAFETY: as the caller promises. HIP has no function of NVIDIA's name.
        unsafe {
            Self {
                occupancy: OccupancyApi::load(library, column),
                cooperative: CooperativeApi::load(library, column),
                extended: ExtendedApi::load(library, 0),
            }
        }
    }
}

fn present<T>(table: &Result<T>) -> Result<&T> {
    table.as_ref().map_err(Error::clone)
}

/// Some releases of HIP run a cooperative launch at once on a stream that is being captured.
pub(super) fn can_capture(driver: &Driver, mode: Mode) -> bool {
    !(mode.is_cooperative && driver.kind == DeviceKind::Hip)
}

/// Enters the context, and lets the function have what this shape asks for.
fn prepare(
    context: &'static Context,
    function: &Function,
    shape: &Shape,
) -> Result<(Entered, Handle)> {
    let Entry::Gpu(handle) = function.entry else {
        return Err(Error::invalid("it is not GPU code"));
    };
    let (on, driver) = (context.enter()?, context.driver);
    if context.is_roomy(function, shape) {
        (driver.vendor).allow_shared(&on, handle, function.limits.dynamic_shared_bytes)?;
    }
    if shape.mode.cluster_blocks() > PORTABLE_CLUSTER_BLOCKS {
        let api = present(&driver.modes.extended)?;
        // SAFETY: the driver gave us this function.
        unsafe {
            call!(
                on,
                api.set_function_attribute,
                handle,
                ALLOW_LARGE_CLUSTERS,
                1
            )?
        };
    }
    Ok((on, handle))
}

fn with_config<R>(shape: &Shape, stream: Handle, work: impl FnOnce(&Config) -> R) -> R {
    let mode = shape.mode;
    let attribute = |id, [x, y, z]: [c_uint; 3]| {
        let mut value = [0; 16];
        value[..3].copy_from_slice(&[x, y, z]);
        Attribute {
            id,
            padding: 0,
            value,
        }
    };
    let attributes = [
        (mode.cluster).map(|_| attribute(CLUSTER, mode.cluster_sizes())),
        (mode.is_cooperative).then(|| attribute(COOPERATIVE, [1, 0, 0])),
        (mode.overlaps).then(|| attribute(OVERLAP, [1, 0, 0])),
    ];
    let attributes: SmallVec<[_; 3]> = attributes.into_iter().flatten().collect();
    work(&Config {
        grid: shape.grid,
        block: shape.block,
        shared_bytes: shape.shared_bytes,
        stream,
        attributes: attributes.as_ptr(),
        attribute_count: attributes.len() as c_uint,
    })
}

pub(super) fn resident_blocks(
    context: &'static Context,
    function: &Function,
    shape: &Shape,
) -> Result<u32> {
    let (on, handle) = prepare(context, function, shape)?;
    let (modes, mut count) = (&context.driver.modes, 0);
    let factor = if shape.mode.cluster.is_some() {
        let api = present(&modes.extended)?;
        let mut shape = *shape;
        (shape.mode.is_cooperative, shape.mode.overlaps) = (false, false);
        // SAFETY: the function and the configuration are valid, and `count` is there to be written.
        let ask = |config: &Config| unsafe { call!(on, api.clusters, &mut count, handle, config) };
        match with_config(&shape, Handle::NULL, ask) {
            Err(error) if error.driver_code() == Some(INVALID_CLUSTER_SIZE) => return Ok(0),
            asked => asked?,
        }
        shape.mode.cluster_blocks()
    } else {
        let api = present(&modes.occupancy)?;
        let (threads, bytes) = (shape.block_threads() as c_int, shape.shared_bytes as usize);
        // SAFETY: the function is valid, and `count` is there to be written.
        unsafe { call!(on, api.blocks, &mut count, handle, threads, bytes)? };
        context.multiprocessors
    };
    Ok((count.max(0) as u32).saturating_mul(factor))
}

/// # Safety
/// There is one value for each of the kernel's parameters, and the kernel keeps to them.
pub(super) unsafe fn launch(
    context: &'static Context,
    call: &Call<'_>,
    stream: Handle,
    values: *const *const u8,
) -> Result<()> {
    let (driver, mut shape) = (context.driver, call.shape);
    let (on, function) = prepare(context, call.function, &shape)?;
    shape.mode.overlaps &= driver.version >= FIRST_OVERLAP_VERSION;
    let ([gx, gy, gz], [bx, by, bz], bytes) = (shape.grid, shape.block, shape.shared_bytes);
    let extra = ptr::null();
    // SAFETY: as the caller promises.
    unsafe {
        if shape.mode.cluster.is_some() || shape.mode.overlaps {
            let api = present(&driver.modes.extended)?;
            with_config(&shape, stream, |config| {
                call!(on, api.launch, config, function, values, extra)
            })
        } else if shape.mode.is_cooperative {
            let api = present(&driver.modes.cooperative)?;
            call!(
                on, api.launch, function, gx, gy, gz, bx, by, bz, bytes, stream, values
            )
        } else {
            call!(
                on,
                on.api.launch,
                function,
                gx,
                gy,
                gz,
                bx,
                by,
                bz,
                bytes,
                stream,
                values,
                extra
            )
        }
    }
}
