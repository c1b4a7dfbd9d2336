//! `nvcuda::wmma`, against products in plain Rust.

mod element;
mod form;

use conformance_libraries::kernels::*;
use form::Form;
use gpu_runtime::{Device, ErrorKind, Module, Result};

cases![forms_of_turing, forms_of_ampere];

fn check_forms(device: &Device, module: &'static Module) -> Result<()> {
    match module.load(device) {
        // A GPU may be older than the module's types.
        Err(error) if error.kind() == ErrorKind::NoImage && device.name().starts_with("cuda") => {
            return Ok(());
        }
        loaded => _ = loaded?,
    }
    assert!(module.kernels().count() > 0);
    for kernel in module.kernels() {
        Form::of(kernel).check(device)?;
    }
    Ok(())
}

fn forms_of_turing(device: &Device) -> Result<()> {
    check_forms(device, &wmma_turing::MODULE)
}

fn forms_of_ampere(device: &Device) -> Result<()> {
    check_forms(device, &wmma_ampere::MODULE)?;
    #[cfg(feature = "wmma_sweep")]
    check_forms(device, &wmma_sweep::MODULE)?;
    Ok(())
}
