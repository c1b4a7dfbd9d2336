//! The memory that NVIDIA's driver keeps for kernels: a heap for `malloc`, and their stacks.

use super::Context;
use super::api::Status;
use crate::model::error::{Error, Result};
use crate::model::kind::DeviceKind;
use crate::os::sync::lock;
use std::ffi::c_int;
use std::sync::Mutex;

functions! {
    /// NVIDIA's alone.
    HeapApi {
        limit: "cuCtxGetLimit" fn(*mut usize, c_int);
        set_limit: "cuCtxSetLimit" fn(c_int, usize);
    }
}

constants! {
    STACK_BYTES: c_int = 0, "CU_LIMIT_STACK_SIZE";
    HEAP_BYTES: c_int = 2, "CU_LIMIT_MALLOC_HEAP_SIZE";
    INVALID_VALUE: Status = 1, "CUDA_ERROR_INVALID_VALUE";
}

/// Sets it, if `bytes` says so, and gives the size from before. `None` if the GPU is not NVIDIA's.
pub(super) fn exchange_size(
    context: &'static Context,
    bytes: Option<usize>,
) -> Result<Option<usize>> {
    if context.driver.kind != DeviceKind::Cuda {
        return Ok(None);
    }
    let api = context.driver.heap.as_ref().map_err(Error::clone)?;
    let (on, mut old) = (context.enter()?, 0);
    // SAFETY: `old` is there to be written.
    unsafe { call!(on, api.limit, &mut old, HEAP_BYTES)? };
    let Some(bytes) = bytes.filter(|bytes| *bytes != old) else {
        return Ok(Some(old));
    };
    // SAFETY: it takes only numbers.
    match unsafe { call!(on, api.set_limit, HEAP_BYTES, bytes) } {
        Err(error) if error.driver_code() == Some(INVALID_VALUE) => Err(Error::heap_in_use(old)),
        result => result.map(|()| Some(old)),
    }
}

/// Raises the size of each thread's stack to `bytes`, if it is less. Only NVIDIA's images ask for that.
pub(super) fn reserve_stack(context: &'static Context, bytes: usize) -> Result<()> {
    /// Or a smaller request could undo a larger one.
    static RAISING: Mutex<()> = Mutex::new(());
    let api = context.driver.heap.as_ref().map_err(Error::clone)?;
    let (_turn, on, mut old) = (lock(&RAISING), context.enter()?, 0);
    // SAFETY: `old` is there to be written.
    unsafe { call!(on, api.limit, &mut old, STACK_BYTES)? };
    if old < bytes {
        // SAFETY: it takes only numbers.
        unsafe { call!(on, api.set_limit, STACK_BYTES, bytes)? };
    }
    Ok(())
}
