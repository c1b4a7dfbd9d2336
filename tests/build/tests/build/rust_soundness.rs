//! Programs with no `unsafe` that would be undefined if they built. docs/rust-soundness.md has the argument.

use crate::BuildScript;
use build_tests::{Outcome, Project};

/// One module, with these settings in gpu.toml.
fn project(settings: &str, source: &str) -> Project {
    let manifest = format!("sources = ['a.rs']\n[modules.a]\n{settings}");
    let source = format!("#![forbid(unsafe_code)] use gpu_kernel::*;\n{source}");
    Project::new(&[("gpu.toml", &manifest), ("a.rs", &source)])
}

fn build(project: &Project) -> Outcome {
    project.build_with(&[("GPU_BUILD_TARGETS", "cpu")])
}

#[test]
fn only_the_macros_can_vouch_for_a_kernel_or_a_type() {
    let source = r#"#[derive(Clone, Copy)] struct A(char); __element!([] A []);
        __elementwise!("memcpy", |x| x, u8, x: u8);"#;
    build(&project("", source)).fails_with(&["a.rs:2:", "a.rs:3:", "keyword `unsafe`"]);

    let source = r#"fn forged() { __private::mark(|_| (), "safe\n", 0) }
        struct A; impl A { #[kernel] fn k<T>() {} } #[kernel] fn k<T>() {}"#;
    build(&project("", source)).fails_with(&["call to unsafe function", "a.rs:3:"]);
}

#[test]
fn a_kernels_body_cannot_replace_its_entry() {
    let source = "#[kernel] fn wide(a: u64, b: u64) {}
        #[kernel] fn narrow(a: u8, b: u8) { use crate::__gpu_entry_wide as __gpu_entry_narrow; }";
    let project = project("", source);
    let kernels = build(&project).ok().module("a").kernels;
    let sizes = kernels.iter().map(|it| (&*it.name, it.params[0].size));
    assert_eq!(Vec::from_iter(sizes), [("wide", 8), ("narrow", 1)]);
}

#[test]
fn a_module_cannot_change_what_an_elementwise_signature_means() {
    let source = "type u8 = [u64; 99]; fn same(x: u8) -> u8 { x }";
    build(&project("elementwise = { same = ['u8(u8)'] }", source))
        .fails_with(&["mismatched types"]);
}

#[test]
fn an_elementwise_function_cannot_meet_its_kernels_barriers() {
    let source = "fn add(a: u32, b: u32) -> u32 { a + block::sync_count(b > 0) as u32 }";
    build(&project(
        "elementwise = { add = ['u32(u32, u32)'] }",
        source,
    ))
    .fails_with(&["a.rs:2:", "an elementwise function waits for other threads"]);
}

#[test]
fn the_host_makes_only_values_that_the_kernel_could() {
    let source = "mod checked { pub struct Index(usize); pub struct Open(pub(crate) usize); }
        #[repr(align(512))] struct Wide(u8);
        #[kernel] fn a(index: checked::Index, wide: &[Wide], count: core::num::NonZeroU8) {}
        #[kernel] fn b(cells: &[core::cell::Cell<u8>], text: &[&str], orders: &[core::cmp::Ordering]) {}
        #[kernel] fn c(letter: [char; 1], maybe: Option<u8>, call: fn(), open: checked::Open) {}";
    let report = build(&project("", source)).fails_with(&[
        "`Index` has private fields",
        "to 256 bytes at most",
        "cannot take `count",
        "cannot take `cells",
        "cannot take `text",
        "cannot take `orders",
        "cannot take `letter",
        "cannot take `maybe",
        "cannot take `call",
    ]);
    assert!(!report.contains("`open"), "{report}");
}

#[test]
fn a_variable_that_a_device_would_misplace_is_refused() {
    let source = "#[repr(align(4096))] struct Page([u8; 9]);
        #[kernel] fn a(i: usize) { core::hint::black_box(&mut Page([1; 9])); }
        #[kernel] fn b(i: usize) { core::hint::black_box(&mut [1u8; 1 << 54]); block::sync(); }
        #[kernel] fn c(i: usize) { shared::<[Shared<u8>; 1 << 33]>()[i].set(1); }";
    build(&project("", source)).fails_with(&[
        "`a` has a variable that is aligned to 4096 bytes",
        "`b` has a variable of 18014398509481984 bytes",
        "`c` has a variable of 8589934592 bytes",
    ]);
}

#[test]
fn no_atomic_instruction_of_a_gpu_gets_a_local_address() {
    let source = "use core::sync::atomic::{AtomicU32, Ordering::*};
        #[inline(never)] fn either(a: &AtomicU32) -> u32 { a.fetch_or(1, Relaxed) }
        #[kernel] fn k(out: Output<u32>, all: &[AtomicU32], x: u32) {
            let (own, float) = (AtomicU32::new(x), atomic::AtomicF32::new(1.0));
            let _ = own.compare_exchange(1, 2, AcqRel, Acquire);
            float.fetch_add(x as f32, Relaxed);
            *out.own().unwrap() = either(&own) + either(&all[0]) + float.load(Acquire) as u32;
            all[1].fetch_xor(x, Relaxed);
        }";
    let project = project("", source);
    let built = project.build_with(&[("GPU_BUILD_TARGETS", "sm_75")]);
    let ptx = built.ok().ptx("a");
    assert_eq!(ptx.matches("isspacep.local").count(), 1, "{ptx}");
    assert!(
        !ptx.contains("cas.b32") && !ptx.contains("atom.sys.add.f32"),
        "{ptx}"
    );
}
