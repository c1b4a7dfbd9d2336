//! The kernels in Rust. The tests are in `tests/rust`.

/// The generated bindings.
pub mod kernels {
    gpu_runtime::include_kernels!();
}
