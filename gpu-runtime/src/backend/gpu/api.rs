//! The functions and constants that the CUDA driver and HIP share under different names.

use crate::model::error::{Error, ErrorKind, Result};
use libloading::Library;
use std::ffi::{c_char, c_int, c_uint, c_void};

/// A context, stream, event, module, function or graph.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Handle(pub *mut c_void);

// SAFETY: a handle only names an object of the driver, which any thread may use.
unsafe impl Send for Handle {}
// SAFETY: likewise.
unsafe impl Sync for Handle {}

impl Handle {
    pub const NULL: Self = Self(std::ptr::null_mut());
    /// The null stream by another name, in both drivers.
    pub const LEGACY_STREAM: Self = Self(std::ptr::without_provenance_mut(1));
    /// A different stream on each thread, in both drivers.
    pub const PER_THREAD_STREAM: Self = Self(std::ptr::without_provenance_mut(2));
}

/// A `CUresult` or `hipError_t`. It stays an integer, since every version adds values.
pub(super) type Status = c_int;

/// A function of a driver, with its name for errors.
pub(super) struct Symbol<F> {
    pub name: &'static str,
    pub call: F,
}

impl<F: Copy> Symbol<F> {
    /// # Safety
    /// `F` is the type of the function with this name.
    pub unsafe fn load(library: &'static Library, name: &'static str) -> Result<Self> {
        const { assert!(size_of::<F>() == size_of::<*const ()>()) };
        // SAFETY: the caller promises the type, and the library is never closed.
        let call = unsafe { std::mem::transmute_copy(&address(library, name)?) };
        Ok(Self { name, call })
    }
}

/// Takes no type, so that `libloading`'s generic code is compiled once and not for each signature.
fn address(library: &Library, name: &str) -> Result<*const ()> {
    // SAFETY: any symbol has an address, and nothing is read there.
    match unsafe { library.get::<*const ()>(name) } {
        Ok(symbol) => Ok(*symbol),
        Err(_) => Err(Error::new(
            ErrorKind::Driver,
            format!("the driver has no function `{name}`, so it is too old; update it"),
        )),
    }
}

/// Declares a table of functions. Where there are two names, the first is CUDA's.
macro_rules! functions {
    ($(#[$doc:meta])* $table:ident {
        $($field:ident: $($name:literal)|+ fn($($param:ty),*) $(-> $result:ty)?;)*
    }) => {
        $(#[$doc])*
        pub(super) struct $table {
            $(pub $field: $crate::backend::gpu::api::Symbol<
                unsafe extern "C" fn($($param),*) -> functions!(@result $($result)?)
            >,)*
        }

        impl $table {
            /// # Safety
            /// The library is the driver whose names are in this column.
            pub unsafe fn load(
                library: &'static libloading::Library,
                column: usize,
            ) -> $crate::model::error::Result<Self> {
                use $crate::backend::gpu::api::Symbol;
                // SAFETY: a test compares the types with the vendors' headers.
                unsafe { Ok(Self { $($field: Symbol::load(library, [$($name),+][column])?,)* }) }
            }

            #[cfg(test)]
            pub fn declarations() -> Vec<$crate::backend::gpu::headers::Declaration> {
                use $crate::backend::gpu::headers::{Declaration, HasAbi};
                vec![$(Declaration {
                    names: &[$($name),+],
                    params: vec![$(<$param>::ABI),*],
                    result: <functions!(@result $($result)?)>::ABI,
                }),*]
            }
        }
    };
    (@result) => { $crate::backend::gpu::api::Status };
    (@result $result:ty) => { $result };
}

/// Declares constants, each with its names in the vendors' headers.
macro_rules! constants {
    ($($constant:ident: $ty:ty = $value:expr, $($name:literal)|+;)*) => {
        $(pub(super) const $constant: $ty = $value;)*

        #[cfg(test)]
        pub(super) const CONSTANTS: &[(i64, &[&str])] = &[$(($constant as i64, &[$($name),+])),*];
    };
}

/// Calls a function of a table, and turns its status into a `Result` through `$judge.check`.
macro_rules! call {
    ($judge:expr, $symbol:expr $(, $argument:expr)* $(,)?) => {
        $judge.check($symbol.name, ($symbol.call)($($argument),*))
    };
}

functions! {
    /// What every driver must have.
    Api {
        init: "cuInit" | "hipInit" fn(c_uint);
        version: "cuDriverGetVersion" | "hipRuntimeGetVersion" fn(*mut c_int);
        device_count: "cuDeviceGetCount" | "hipGetDeviceCount" fn(*mut c_int);
        device: "cuDeviceGet" | "hipDeviceGet" fn(*mut c_int, c_int);
        device_name: "cuDeviceGetName" | "hipDeviceGetName" fn(*mut c_char, c_int, c_int);
        device_memory: "cuDeviceTotalMem_v2" | "hipDeviceTotalMem" fn(*mut usize, c_int);
        device_attribute: "cuDeviceGetAttribute" | "hipDeviceGetAttribute"
            fn(*mut c_int, c_int, c_int);

        memory_info: "cuMemGetInfo_v2" | "hipMemGetInfo" fn(*mut usize, *mut usize);
        allocate: "cuMemAlloc_v2" | "hipMalloc" fn(*mut u64, usize);
        free: "cuMemFree_v2" | "hipFree" fn(u64);
        allocate_pinned: "cuMemHostAlloc" | "hipHostMalloc" fn(*mut u64, usize, c_uint);
        free_pinned: "cuMemFreeHost" | "hipHostFree" fn(u64);
        fill_8: "cuMemsetD8Async" | "hipMemsetD8Async" fn(u64, u8, usize, Handle);
        fill_16: "cuMemsetD16Async" | "hipMemsetD16Async" fn(u64, u16, usize, Handle);
        fill_32: "cuMemsetD32Async" | "hipMemsetD32Async" fn(u64, u32, usize, Handle);

        stream_create: "cuStreamCreate" | "hipStreamCreateWithFlags" fn(*mut Handle, c_uint);
        stream_destroy: "cuStreamDestroy_v2" | "hipStreamDestroy" fn(Handle);
        stream_query: "cuStreamQuery" | "hipStreamQuery" fn(Handle);
        stream_synchronize: "cuStreamSynchronize" | "hipStreamSynchronize" fn(Handle);
        stream_wait: "cuStreamWaitEvent" | "hipStreamWaitEvent" fn(Handle, Handle, c_uint);

        event_create: "cuEventCreate" | "hipEventCreateWithFlags" fn(*mut Handle, c_uint);
        event_destroy: "cuEventDestroy_v2" | "hipEventDestroy" fn(Handle);
        event_record: "cuEventRecord" | "hipEventRecord" fn(Handle, Handle);
        event_query: "cuEventQuery" | "hipEventQuery" fn(Handle);
        event_synchronize: "cuEventSynchronize" | "hipEventSynchronize" fn(Handle);
        event_elapsed: "cuEventElapsedTime" | "hipEventElapsedTime" fn(*mut f32, Handle, Handle);

        module_unload: "cuModuleUnload" | "hipModuleUnload" fn(Handle);
        module_function: "cuModuleGetFunction" | "hipModuleGetFunction"
            fn(*mut Handle, Handle, *const c_char);
        module_global: "cuModuleGetGlobal_v2" | "hipModuleGetGlobal"
            fn(*mut u64, *mut usize, Handle, *const c_char);
        function_attribute: "cuFuncGetAttribute" | "hipFuncGetAttribute"
            fn(*mut c_int, c_int, Handle);
        launch: "cuLaunchKernel" | "hipModuleLaunchKernel"
            fn(Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle,
               *const *const u8, *const *const u8);
    }
}

functions! {
    /// Without these, a replay issues its launches one by one.
    GraphApi {
        begin_capture: "cuStreamBeginCapture_v2" | "hipStreamBeginCapture" fn(Handle, c_int);
        end_capture: "cuStreamEndCapture" | "hipStreamEndCapture" fn(Handle, *mut Handle);
        is_capturing: "cuStreamIsCapturing" | "hipStreamIsCapturing" fn(Handle, *mut c_int);
        exchange_capture_mode:
            "cuThreadExchangeStreamCaptureMode" | "hipThreadExchangeStreamCaptureMode"
            fn(*mut c_int);
        instantiate: "cuGraphInstantiateWithFlags" | "hipGraphInstantiateWithFlags"
            fn(*mut Handle, Handle, u64);
        launch: "cuGraphLaunch" | "hipGraphLaunch" fn(Handle, Handle);
        destroy_template: "cuGraphDestroy" | "hipGraphDestroy" fn(Handle);
        destroy: "cuGraphExecDestroy" | "hipGraphExecDestroy" fn(Handle);
    }
}

constants! {
    SUCCESS: Status = 0, "CUDA_SUCCESS" | "hipSuccess";
    OUT_OF_MEMORY: Status = 2, "CUDA_ERROR_OUT_OF_MEMORY" | "hipErrorOutOfMemory";
    NO_DEVICE: Status = 100, "CUDA_ERROR_NO_DEVICE" | "hipErrorNoDevice";
    INVALID_DEVICE: Status = 101, "CUDA_ERROR_INVALID_DEVICE" | "hipErrorInvalidDevice";
    INVALID_CONTEXT: Status = 201, "CUDA_ERROR_INVALID_CONTEXT" | "hipErrorInvalidContext";
    INVALID_HANDLE: Status = 400, "CUDA_ERROR_INVALID_HANDLE" | "hipErrorInvalidHandle";
    NOT_FOUND: Status = 500, "CUDA_ERROR_NOT_FOUND" | "hipErrorNotFound";
    NOT_READY: Status = 600, "CUDA_ERROR_NOT_READY" | "hipErrorNotReady";

    PINNED_PORTABLE: c_uint = 1, "CU_MEMHOSTALLOC_PORTABLE" | "hipHostMallocPortable";
    PINNED_MAPPED: c_uint = 2, "CU_MEMHOSTALLOC_DEVICEMAP" | "hipHostMallocMapped";
    STREAM_NON_BLOCKING: c_uint = 1, "CU_STREAM_NON_BLOCKING" | "hipStreamNonBlocking";
    EVENT_SLEEPS: c_uint = 1, "CU_EVENT_BLOCKING_SYNC" | "hipEventBlockingSync";
    EVENT_UNTIMED: c_uint = 2, "CU_EVENT_DISABLE_TIMING" | "hipEventDisableTiming";
    CAPTURE_RELAXED: c_int = 2, "CU_STREAM_CAPTURE_MODE_RELAXED" | "hipStreamCaptureModeRelaxed";
    NOT_CAPTURING: c_int = 0, "CU_STREAM_CAPTURE_STATUS_NONE" | "hipStreamCaptureStatusNone";
    FUNCTION_MAX_THREADS: c_int = 0,
        "CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK" | "HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK";
    FUNCTION_SHARED_BYTES: c_int = 1,
        "CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES" | "HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES";
}
