//! `nvcuda::wmma` and rocWMMA, against products in plain Rust.

mod element;
mod form;
mod layout;

use crate::harness::random;
use conformance_libraries::kernels::*;
use form::{Form, Library};
use gpu_runtime::{Device, ErrorKind, Launch, Module, Result};
use half::f16;

cases![
    forms_of_turing,
    forms_of_ampere,
    blocks_of_rocwmma,
    a_kernel_may_count_on_the_layout,
    the_instructions_work_in_inline_ptx,
    filling_packs_narrow_elements,
];

fn check_forms(device: &Device, library: Library, module: &'static Module) -> Result<()> {
    assert!(module.kernels().count() > 0);
    (module.kernels()).try_for_each(|kernel| Form::of(library, kernel).check(device))
}

fn forms_of_turing(device: &Device) -> Result<()> {
    check_forms(device, Library::Cuda, &wmma_turing::MODULE)
}

fn forms_of_ampere(device: &Device) -> Result<()> {
    let is_missing = |error: gpu_runtime::Error| error.kind() == ErrorKind::NoImage;
    if device.name().starts_with("cuda") && wmma_ampere::MODULE.load(device).is_err_and(is_missing)
    {
        return Ok(());
    }
    #[cfg(feature = "wmma_sweep")]
    check_forms(device, Library::Cuda, &wmma_sweep::MODULE)?;
    check_forms(device, Library::Cuda, &wmma_ampere::MODULE)
}

fn blocks_of_rocwmma(device: &Device) -> Result<()> {
    #[cfg(feature = "wmma_sweep")]
    check_forms(device, Library::Rocwmma, &rocwmma_sweep::MODULE)?;
    check_forms(device, Library::Rocwmma, &rocwmma_sample::MODULE)
}

fn a_kernel_may_count_on_the_layout(device: &Device) -> Result<()> {
    const DEPTH: usize = 48;
    let [a, b] = [32, 16].map(|lines| random(lines * DEPTH, |rng| f16::from(rng.i8(-9..9))));
    let mut expected = Vec::new();
    for row in a.chunks(DEPTH) {
        let dot = |column: &[f16]| -> f32 {
            let terms = row.iter().zip(column).map(|(x, y)| x.to_f32() * y.to_f32());
            terms.sum()
        };
        let sums = Vec::from_iter(b.chunks(DEPTH).map(dot));
        let largest = sums.iter().copied().fold(f32::MIN, f32::max);
        expected.extend(sums.iter().map(|sum| sum - largest));
    }
    let (mut out, a, b) = (
        device.zeros(32 * 16)?,
        device.upload(&a)?,
        device.upload(&b)?,
    );
    let launch = Launch::new(1, 64);
    // SAFETY: the matrices have the kernel's sizes.
    unsafe {
        wmma_idioms::rows_less_their_largest(device, launch, &mut out, &a, &b, DEPTH as i32)?
    };
    assert_eq!(out.to_vec()?, expected);
    Ok(())
}

fn the_instructions_work_in_inline_ptx(device: &Device) -> Result<()> {
    let (mut out, input) = (device.zeros(64)?, device.upload(&Vec::from_iter(0..128))?);
    // SAFETY: it reads the right half of 8 rows of 16, and writes 64 elements.
    unsafe {
        wmma_idioms::transpose_by_instructions(device, Launch::new(1, 32), &mut out, &input)?
    };
    let expected = Vec::from_iter((0..64).map(|i| 8 + i % 8 * 16 + i / 8));
    assert_eq!(out.to_vec()?, expected);
    Ok(())
}

fn filling_packs_narrow_elements(device: &Device) -> Result<()> {
    let mut out = device.zeros(4)?;
    // SAFETY: it writes four elements.
    unsafe { wmma_idioms::fill(device, Launch::new(1, 1), &mut out)? };
    assert_eq!(out.to_vec()?, [0xdddd_dddd, !0, !1, 0x3e00]);
    Ok(())
}
