//! A tuned module. The tests are in `tests/tuning`.

/// The generated bindings.
pub mod kernels {
    gpu_runtime::include_kernels!();
}
