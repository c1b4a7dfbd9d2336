//! The ways to panic.

#![no_std]

use gpu_kernel::{Output, block, global_id, kernel};

#[path = "panics/ways.rs"]
mod ways;

#[kernel]
fn attempt(out: Output<u32>, values: &[u32], way: u32, a: usize, b: usize) {
    if let Some(out) = out.own() {
        *out = ways::attempt(values, way, a, b);
    }
}

/// The other threads must get past the barrier when one fails.
#[kernel]
fn check_positive(values: &[i32]) {
    let value = values[global_id()];
    assert!(value > 0);
    block::sync();
}

#[inline(never)]
fn depth(n: u64) -> u64 {
    if n == 0 {
        0
    } else {
        core::hint::black_box(depth(n - 1)) + 1
    }
}

#[kernel]
fn descend(out: Output<u64>, levels: u64) {
    if let Some(out) = out.own() {
        *out = depth(levels);
    }
}
