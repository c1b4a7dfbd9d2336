//! Runs the corpus's kernels on every device that is present, against references in plain Rust.

mod bench;
mod candle;
mod dfdx;
#[cfg(feature = "full")]
mod ggml;
#[cfg(feature = "full")]
mod libraries;
mod marlin;
mod mistralrs;
#[cfg(feature = "full")]
mod mmq;
#[cfg(feature = "full")]
mod moe;
#[cfg(feature = "full")]
mod quantized;
mod real;
mod sppark;

mod kernels {
    gpu_runtime::include_kernels!();
}

use std::process::ExitCode;

use bench::{Bench, Case};
use gpu_runtime::{Device, Error, ErrorKind};

const CASES: &[&[Case]] = &[
    dfdx::CASES,
    candle::CASES,
    mistralrs::CASES,
    sppark::CASES,
    #[cfg(feature = "full")]
    mmq::CASES,
    #[cfg(feature = "full")]
    moe::CASES,
    #[cfg(feature = "full")]
    quantized::CASES,
    #[cfg(feature = "full")]
    libraries::CASES,
    marlin::CASES,
];

fn report_skipped(name: &str, error: &Error) {
    let reason = error.to_string();
    println!(
        "{name}: skipped ({})",
        reason.lines().next().unwrap_or_default()
    );
}

/// dfdx's reductions call `__syncthreads` in a loop whose trip count differs between threads. GPUs
/// tolerate that, and the simulator rightly does not.
fn is_true_finding(error: &str) -> bool {
    error.contains("divergent barrier")
        && ["cuda_utils.cuh:89", "max_to.cu:40"]
            .iter()
            .any(|place| error.contains(place))
}

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for name in ["cuda:0", "hip:0", "cpu", "cpu:wave64", "sim", "sim:wave64"] {
        let device = match Device::open(name) {
            Ok(device) => device,
            Err(error) if !name.starts_with("cpu") => {
                report_skipped(name, &error);
                continue;
            }
            Err(error) => {
                println!("{name}: FAILED to open: {error}");
                return ExitCode::FAILURE;
            }
        };
        if let Err(error) = kernels::candle_affine::MODULE.load(&device)
            && error.kind() == ErrorKind::NoImage
        {
            report_skipped(name, &error);
            continue;
        }
        let bench = Bench::new(device);
        let failures = CASES
            .concat()
            .into_iter()
            .filter_map(|case| case(&bench).err());
        let (findings, errors): (Vec<_>, Vec<_>) = failures
            .map(|error| error.to_string())
            .partition(|error| is_true_finding(error));
        for finding in &findings {
            println!(
                "{name}: a fault in the kernel itself: {}",
                finding.lines().next().unwrap_or_default()
            );
        }
        for error in &errors {
            println!("{name}: FAILED {error}");
            status = ExitCode::FAILURE;
        }
        println!(
            "{name}: {} kernels ran, {} checks failed",
            bench.kernels_run(),
            errors.len()
        );
    }
    status
}
