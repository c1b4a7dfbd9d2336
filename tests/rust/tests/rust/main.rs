//! Kernels written in Rust. A test is named `<device>::<file>::<case>`.

// Three files of the conformance suite run here as they are, on Rust's kernels of the same names.
extern crate rust_tests as conformance;

#[macro_use]
#[path = "../../../conformance/tests/suite/harness.rs"]
mod harness;

#[path = "../../../conformance/tests/suite/elementwise.rs"]
mod elementwise;
#[path = "../../../conformance/tests/suite/minmax.rs"]
mod minmax;
#[path = "../../../conformance/tests/suite/waves.rs"]
#[allow(unused_unsafe, reason = "most of these stubs are safe")]
mod waves;

mod crates;
mod language;
mod meetings;
mod memory;
mod panics;
mod printing;
mod tuning;

use gpu_runtime::{Device, ErrorKind, Result};

fn main() -> std::process::ExitCode {
    let files = [
        crates::CASES,
        elementwise::CASES,
        language::CASES,
        meetings::CASES,
        memory::CASES,
        minmax::CASES,
        panics::CASES,
        printing::CASES,
        tuning::CASES,
        waves::CASES,
    ];
    harness::run(rust_tests::kernels::MODULES, &files)
}

/// The error of a launch, which may come from the launch or from waiting for it.
#[track_caller]
fn failure(dev: &Device, launched: Result<()>) -> String {
    let error = launched
        .and_then(|()| dev.synchronize())
        .expect_err("the kernel fails");
    assert_eq!(error.kind(), ErrorKind::KernelFailed, "{error}");
    error.to_string()
}

#[track_caller]
fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(
            message.contains(part),
            "{part:?} is missing from: {message}"
        );
    }
}

/// The number of the line of `source` that holds `code`.
fn line_of(source: &str, code: &str) -> usize {
    1 + source
        .lines()
        .position(|line| line.contains(code))
        .expect("the kernel has this code")
}
