//! What the hardware at hand cannot show, on doubles of the drivers.

mod abandoned_locks;
mod calls;
mod choice;
mod failures;
mod forks;
mod launch_modes;
mod lifetimes;
mod reports;
mod sharing;
mod textures;

use driver_tests::kernels::{self, probe};
use driver_tests::{Child, Double, Vendor};
use gpu_runtime::{Buffer, Device, Launch, Queue, Result};

/// Whether this build has every target in gpu.toml, which GPU_BUILD_TARGETS may have narrowed.
fn require_all_targets() {
    let targets: Vec<_> = probe::MODULE.targets().collect();
    for target in ["sm_75", "sm_90", "gfx942", "gfx1100", "gfx1101", "cpu"] {
        assert!(
            targets.contains(&target),
            "these tests need {target}; unset GPU_BUILD_TARGETS"
        );
    }
}

/// One GPU of the vendor that is named `cuda` or `hip`, not yet opened.
fn one_gpu(vendor: &str) -> Double {
    require_all_targets();
    match vendor {
        "cuda" => Double::new(Vendor::Cuda, &["sm_90"]),
        _ => Double::new(Vendor::Hip, &["gfx942"]),
    }
}

fn on_both_vendors(body: impl Fn(&Double, &Device) -> Result<()>) {
    for input in ["cuda", "hip"] {
        Child {
            input,
            ..Child::default()
        }
        .run(|vendor| body(&one_gpu(vendor), &Device::open(vendor)?));
    }
}

fn count(calls: &[String], part: &str) -> usize {
    calls.iter().filter(|call| call.contains(part)).count()
}

fn touch(queue: &dyn Queue, out: &mut Buffer<i32>) -> Result<()> {
    // SAFETY: every buffer here holds an element.
    unsafe { probe::touch(queue, Launch::new(1, 1), out) }
}

fn greet(queue: &dyn Queue, threads: u32) -> Result<()> {
    // SAFETY: the kernel takes no memory.
    unsafe { probe::greet(queue, Launch::new(1, threads)) }
}

fn mixed(queue: &dyn Queue, out: &mut Buffer<f32>, values: &Buffer<i32>) -> Result<()> {
    let padded = probe::Padded {
        tag: 7,
        weight: 1.0,
    };
    let vector = gpu_runtime::Float4 {
        x: 1.0,
        y: 2.0,
        z: -2.0,
        w: 0.0,
    };
    let launch = Launch::new((2, 3, 4), (5, 6, 7)).shared_bytes(8);
    // SAFETY: every buffer here holds an element.
    unsafe { probe::mixed(queue, launch, 0xab, out, -2, padded, values, vector) }
}

fn best() -> Result<Device> {
    kernels::best_device()
}

/// Turns a deadlock into a failure.
fn abort_if_stuck() {
    std::thread::spawn(|| {
        std::thread::sleep(std::time::Duration::from_secs(60));
        std::process::abort();
    });
}

#[track_caller]
fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in: {text}");
    }
}
