//! Runs each case on each device. Those of an absent device show as ignored.

mod cases;
mod reference;

use anyhow::Result;
use example_app::kernels;
use gpu_runtime::{Device, ErrorKind};
use libtest_mimic::{Arguments, Trial};
use std::collections::BTreeSet;
use std::process::ExitCode;

type Case = (&'static str, fn(&Device) -> Result<()>);

const ON_EVERY_DEVICE: &[Case] = &[
    ("blur", cases::blur),
    ("widest_blur", cases::widest_blur),
    ("sharpen", cases::sharpen),
    ("edges", cases::edges),
    ("rotate", cases::rotate),
    ("histogram", cases::histogram),
    ("equalize", cases::equalize),
];

const ON_GPUS: &[Case] = &[(
    "agrees_with_the_cpu_on_20_megapixels",
    cases::agrees_with_the_cpu_on_20_megapixels,
)];

/// Whether the device is there, and the kernels were built for it.
fn is_present(name: &str) -> bool {
    Device::open(name).is_ok_and(|dev| {
        let loaded = kernels::blur::MODULE.load(&dev);
        !loaded.is_err_and(|error| error.kind() == ErrorKind::NoImage)
    })
}

fn main() -> ExitCode {
    let expected = ["cpu", "cpu:wave64", "sim", "cuda:0", "hip:0"];
    let mut names = BTreeSet::from(expected.map(String::from));
    names.extend(Device::all().iter().map(|dev| dev.name().to_owned()));

    let mut trials = Vec::new();
    for name in names {
        let is_gpu = name.starts_with("cuda") || name.starts_with("hip");
        let is_skipped = !is_present(&name);
        for &(title, case) in ON_EVERY_DEVICE
            .iter()
            .chain(if is_gpu { ON_GPUS } else { &[] })
        {
            let name = name.clone();
            let trial = Trial::test(format!("{name}::{title}"), move || {
                Ok(case(&Device::open(&name)?)?)
            });
            trials.push(trial.with_ignored_flag(is_skipped));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
