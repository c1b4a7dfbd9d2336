//! Kernels. gpu.toml lists this file, and the build script compiles it for each device.

#![no_std]

use gpu_kernel::{Output, global_id, kernel};

/// Adds `a * x` to `y`.
#[kernel]
pub fn saxpy(y: Output<f32>, x: &[f32], a: f32) {
    if let Some(y) = y.own() {
        *y += a * x[global_id()];
    }
}
