//! The kernels that test the libraries. The tests are in `tests/libraries`.

/// The generated bindings.
pub mod kernels {
    gpu_runtime::include_kernels!();
}
