//! Kernels that come from the `prebuilt` folder.

/// What the macro makes of them.
pub mod kernels {
    gpu_runtime::include_kernels!();
}

/// Stands in for the C++ struct.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Pair {
    /// Unused by the kernel.
    pub first: i32,
    /// Added to each value.
    pub second: i32,
}
