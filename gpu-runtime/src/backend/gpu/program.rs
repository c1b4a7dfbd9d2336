//! An image that a GPU has loaded.

use super::api::Handle;
use super::{Context, api};
use crate::backend::{Entry, KernelInfo, Program};
use crate::model::error::{Error, ErrorKind, Result};
use crate::model::table::{Code, Resources};
use std::ffi::CString;

pub(super) struct GpuProgram {
    context: &'static Context,
    module: Handle,
    /// Drivers load kernels lazily, and some do so from the caller's copy.
    _image: Vec<u8>,
}

impl GpuProgram {
    pub fn load(context: &'static Context, code: Code) -> Result<Self> {
        let (Code::Ptx(blob) | Code::Cubin(blob) | Code::CodeObject(blob)) = code else {
            return Err(Error::new(ErrorKind::NoImage, "it is not GPU code"));
        };
        // The copy also aligns it, which an embedded ELF file may not be.
        let mut image = blob.unpack()?.into_owned();
        context.borrower.inspect(|it| it.relabel(&mut image));
        image.push(0);
        let on = context.enter()?;
        // SAFETY: the build made the image, and it now ends with a NUL.
        let module =
            unsafe { context.driver.vendor.load(&on, &image) }.map_err(|error| {
                match (error.kind(), error.driver_code()) {
                    (ErrorKind::DeviceLost, _) | (_, Some(api::OUT_OF_MEMORY)) => error,
                    _ => error.with_kind(ErrorKind::NoImage),
                }
            })?;
        Ok(Self {
            context,
            module,
            _image: image,
        })
    }
}

impl Program for GpuProgram {
    fn kernel(&self, symbol: &str, _: &Resources) -> Result<KernelInfo> {
        let (on, name) = (self.context.enter()?, c_string(symbol)?);
        let mut function = Handle::NULL;
        // SAFETY: the module is loaded, and `function` is there to be written.
        unsafe {
            call!(
                on,
                on.api.module_function,
                &mut function,
                self.module,
                name.as_ptr()
            )?
        };
        let attribute = |attribute| {
            let mut value = 0;
            // SAFETY: the function is valid, and `value` is there to be written.
            unsafe {
                call!(
                    on,
                    on.api.function_attribute,
                    &mut value,
                    attribute,
                    function
                )?
            };
            Result::Ok(value.max(0) as u32)
        };
        let static_bytes = attribute(api::FUNCTION_SHARED_BYTES)?;
        let dynamic_shared_bytes = self.context.shared_bytes.saturating_sub(static_bytes);
        Ok(KernelInfo {
            entry: Entry::Gpu(function),
            block_threads: attribute(api::FUNCTION_MAX_THREADS)?,
            dynamic_shared_bytes,
        })
    }

    fn variable(&self, symbol: &str) -> Result<(u64, usize)> {
        let (on, name) = (self.context.enter()?, c_string(symbol)?);
        let (mut address, mut size) = (0, 0);
        let (module, name) = (self.module, name.as_ptr());
        // SAFETY: the module is loaded, and both places are there to be written.
        unsafe {
            call!(
                on,
                on.api.module_global,
                &mut address,
                &mut size,
                module,
                name
            )?
        };
        Ok((address, size))
    }
}

impl Drop for GpuProgram {
    fn drop(&mut self) {
        if let Ok(on) = self.context.enter() {
            // SAFETY: a program is dropped only before any of its kernels is handed out.
            let _ = unsafe { call!(on, on.api.module_unload, self.module) };
        }
    }
}

fn c_string(symbol: &str) -> Result<CString> {
    CString::new(symbol).map_err(|_| Error::new(ErrorKind::NotFound, "the name holds a NUL"))
}
