//! Pairs each random kernel with each device.

mod case;

use case::Case;
use gpu_runtime::{Device, ErrorKind};
use libtest_mimic::{Arguments, Trial};
use random_tests::{SEEDS, kernels};
use std::process::ExitCode;
use std::sync::Arc;

const DEVICES: [&str; 5] = ["cpu", "cpu:wave64", "sim", "cuda:0", "hip:0"];

fn main() -> ExitCode {
    let arguments = Arguments::from_args();
    let cases: Vec<_> = SEEDS.map(|seed| Arc::new(Case::new(seed))).collect();
    let (mut trials, mut skipped) = (Vec::new(), Vec::new());
    for name in DEVICES {
        let device = usable(name);
        if let Err(reason) = &device {
            let reason = reason.lines().next().unwrap_or_default();
            skipped.push(format!("{name} was skipped: {reason}"));
        }
        for case in cases.iter().cloned() {
            let title = format!("{name}::{}", case.kernel.name());
            let (absent, device) = (device.is_err(), device.clone());
            let trial = Trial::test(title, move || Ok(case.check(&device?)?));
            trials.push(trial.with_ignored_flag(absent));
        }
    }

    let conclusion = libtest_mimic::run(&arguments, trials);
    if !arguments.list {
        skipped.iter().for_each(|line| println!("{line}"));
    }
    conclusion.exit_code()
}

/// The device, if it is there and the kernels were built for it.
fn usable(name: &str) -> Result<Device, String> {
    let device = Device::open(name).map_err(|error| error.to_string())?;
    match kernels::random::MODULE.load(&device) {
        Err(error) if error.kind() == ErrorKind::NoImage => Err(error.to_string()),
        // Any other failure to load is for the cases to report.
        _ => Ok(device),
    }
}
