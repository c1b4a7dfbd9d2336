//! What is particular to NVIDIA's driver.

use super::api::{Handle, Status};
use super::driver::{Driver, Installation, status_text, text_before_nul};
use super::{Entered, Properties, Vendor};
use crate::model::error::Result;
use std::ffi::{c_char, c_int, c_uint};
use std::ptr;

/// Up to this size, the driver's own path for pageable memory beats staging.
const DIRECT_WRITE_BYTES: usize = 16 << 10;

functions! {
    Cuda {
        retain: "cuDevicePrimaryCtxRetain" fn(*mut Handle, c_int);
        current: "cuCtxGetCurrent" fn(*mut Handle);
        make_current: "cuCtxSetCurrent" fn(Handle);
        copy: "cuMemcpyAsync" fn(u64, u64, usize, Handle);
        load: "cuModuleLoadDataEx" fn(*mut Handle, *const u8, c_uint, *mut c_int, *mut usize);
        set_function_attribute: "cuFuncSetAttribute" fn(Handle, c_int, c_int);
        error_name: "cuGetErrorName" fn(Status, *mut *const c_char);
        error_meaning: "cuGetErrorString" fn(Status, *mut *const c_char);
    }
}

constants! {
    WAVE_SIZE: c_int = 10, "CU_DEVICE_ATTRIBUTE_WARP_SIZE";
    MULTIPROCESSORS: c_int = 16, "CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT";
    MAJOR: c_int = 75, "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR";
    MINOR: c_int = 76, "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR";
    SHARED_BYTES: c_int = 97, "CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN";
    FUNCTION_DYNAMIC_SHARED: c_int = 8, "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES";
    JIT_LOG: c_int = 5, "CU_JIT_ERROR_LOG_BUFFER";
    JIT_LOG_SIZE: c_int = 6, "CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES";

    BAD_MEMORY: Status = 214, "CUDA_ERROR_ECC_UNCORRECTABLE";
    CONTAINED: Status = 226, "CUDA_ERROR_CONTAINED";
    ILLEGAL_ADDRESS: Status = 700, "CUDA_ERROR_ILLEGAL_ADDRESS";
    TIMEOUT: Status = 702, "CUDA_ERROR_LAUNCH_TIMEOUT";
    ASSERT: Status = 710, "CUDA_ERROR_ASSERT";
    FIRST_EXCEPTION: Status = 714, "CUDA_ERROR_HARDWARE_STACK_ERROR";
    LAST_EXCEPTION: Status = 719, "CUDA_ERROR_LAUNCH_FAILED";
    TENSOR_MEMORY_LEAK: Status = 721, "CUDA_ERROR_TENSOR_MEMORY_LEAK";
    CLIENT_TERMINATED: Status = 810, "CUDA_ERROR_MPS_CLIENT_TERMINATED";
    EXTERNAL_DEVICE: Status = 911, "CUDA_ERROR_EXTERNAL_DEVICE";
}

pub(super) fn installation() -> Installation {
    Installation {
        column: 0,
        libraries: vec!["libcuda.so.1".into(), "libcuda.so".into()],
        pci_vendor: "0x10de",
        remedy: "install NVIDIA's driver, or give the container the GPU (`--gpus all`)",
        first_graph_version: 0,
        // SAFETY: it is called with the library that was opened under one of the names above.
        vendor: |library| Ok(Box::new(unsafe { Cuda::load(library, 0)? })),
    }
}

fn split_version(version: c_int) -> (u32, u32) {
    let version = version.max(0) as u32;
    (version / 1000, version % 1000 / 10)
}

impl Vendor for Cuda {
    fn version_name(&self, version: c_int) -> String {
        let (major, minor) = split_version(version);
        format!("CUDA {major}.{minor}")
    }

    fn properties(&self, driver: &Driver, device: c_int) -> Result<Properties> {
        let attribute = |attribute| driver.attribute(attribute, device);
        let (major, minor) = split_version(driver.version);
        let generation = attribute(MAJOR)?;
        Ok(Properties {
            target: format!("sm_{generation}{}", attribute(MINOR)?),
            wave_size: attribute(WAVE_SIZE)?,
            multiprocessors: attribute(MULTIPROCESSORS)?,
            shared_bytes: attribute(SHARED_BYTES)?,
            axis_threads: u64::MAX,
            is_hopper_or_later: generation >= 9,
            // An upper bound: some releases bring no new version.
            newest_ptx: Some(match major {
                11.. => (major - 4, minor),
                10 => (6, 3 + minor),
                _ => (6, minor),
            }),
            direct_write_bytes: DIRECT_WRITE_BYTES,
        })
    }

    fn retain(&self, driver: &Driver, device: c_int) -> Result<Handle> {
        let mut context = Handle::NULL;
        // SAFETY: `context` is there to be written.
        unsafe { call!(driver, self.retain, &mut context, device)? };
        Ok(context)
    }

    fn current(&self, driver: &Driver) -> Result<Handle> {
        let mut context = Handle::NULL;
        // SAFETY: `context` is there to be written.
        unsafe { call!(driver, self.current, &mut context)? };
        Ok(context)
    }

    fn make_current(&self, driver: &Driver, context: Handle) -> Result<()> {
        // SAFETY: the driver gave us this context.
        unsafe { call!(driver, self.make_current, context) }
    }

    unsafe fn copy(
        &self,
        on: &Entered,
        to: u64,
        from: u64,
        bytes: usize,
        stream: Handle,
    ) -> Result<()> {
        // SAFETY: the caller promises the ranges.
        unsafe { call!(on, self.copy, to, from, bytes, stream) }
    }

    unsafe fn load(&self, on: &Entered, image: &[u8]) -> Result<Handle> {
        let (mut module, mut log) = (Handle::NULL, [0u8; 2048]);
        let mut options = [JIT_LOG, JIT_LOG_SIZE];
        let mut values = [log.as_mut_ptr() as usize, log.len() - 1];
        let (options, values) = (options.as_mut_ptr(), values.as_mut_ptr());
        // SAFETY: the caller promises the image, and the two options describe `log`.
        match unsafe {
            call!(
                on,
                self.load,
                &mut module,
                image.as_ptr(),
                2,
                options,
                values
            )
        } {
            Ok(()) => Ok(module),
            Err(error) if log[0] == 0 => Err(error),
            Err(error) => Err(error.append(&format!(": {}", text_before_nul(&log)))),
        }
    }

    fn allow_shared(&self, on: &Entered, function: Handle, bytes: u32) -> Result<()> {
        let (attribute, bytes) = (FUNCTION_DYNAMIC_SHARED, bytes as c_int);
        // SAFETY: the driver gave us this function.
        unsafe { call!(on, self.set_function_attribute, function, attribute, bytes) }
    }

    fn describe(&self, status: Status) -> String {
        let (mut name, mut meaning) = (ptr::null(), ptr::null());
        // SAFETY: each call leaves its pointer null or sets it to a static string.
        unsafe {
            (self.error_name.call)(status, &mut name);
            (self.error_meaning.call)(status, &mut meaning);
            status_text(status, name, meaning)
        }
    }

    fn is_fatal(&self, status: Status) -> bool {
        matches!(
            status,
            BAD_MEMORY | CONTAINED | ILLEGAL_ADDRESS | TIMEOUT | ASSERT | FIRST_EXCEPTION
                ..=LAST_EXCEPTION | TENSOR_MEMORY_LEAK | CLIENT_TERMINATED | EXTERNAL_DEVICE
        )
    }
}
