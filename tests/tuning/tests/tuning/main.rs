//! Tuned modules and the profiler, on every device.

#[macro_use]
#[path = "../../../conformance/tests/suite/harness.rs"]
#[allow(dead_code, reason = "these cases need no random numbers")]
mod harness;

mod choosing;
mod profiling;
mod storing;

use std::process::{ExitCode, Termination};

fn main() -> ExitCode {
    if let Ok(keys) = std::env::var(storing::KEYS) {
        return storing::child(&keys);
    }
    if let Ok(device) = std::env::var(profiling::DEVICE) {
        return profiling::child(&device).report();
    }
    // SAFETY: there is no other thread yet.
    unsafe {
        std::env::set_var("GPU_TUNE_DIR", "none");
        std::env::remove_var("GPU_TUNE_PIN");
    }
    harness::run(
        tuning_tests::kernels::MODULES,
        &[choosing::CASES, profiling::CASES, storing::CASES],
    )
}
