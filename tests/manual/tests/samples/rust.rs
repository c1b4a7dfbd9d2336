//! What the Rust samples may take for granted, and then the samples.

// A sample shows one thing, and leaves the rest undone.
#![allow(unused, clippy::all)]

use gpu_runtime::half::{bf16, f16};
use gpu_runtime::*;

pub mod kernels {
    // SAFETY: each thread along x writes only its own element, and the others do nothing.
    gpu_runtime::include_kernels!(unsafe { blas::scale, blas::clamp });
}

struct Given {
    dev: Device,
    stream: Stream,
    x: Buffer<f32>,
    y: Buffer<f32>,
    n: i32,
}

type Sample = fn(Given) -> std::result::Result<(), Box<dyn std::error::Error>>;

/// A value of any type, for a sample's hidden code.
fn given<T>() -> T {
    unreachable!("samples are not run")
}

include!(concat!(env!("OUT_DIR"), "/pages.rs"));
