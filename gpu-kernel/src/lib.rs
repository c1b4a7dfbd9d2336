//! What a GPU kernel written in Rust imports.
//!
//! ```
//! use gpu_kernel::{Output, kernel};
//!
//! /// Adds `a * x` to `y`.
//! #[kernel]
//! pub fn saxpy(y: Output<f32>, x: &[f32], a: f32) {
//!     let i = gpu_kernel::global_id();
//!     if let Some(y) = y.own() {
//!         *y += a * x[i];
//!     }
//! }
//! ```
//!
//! List the file in `gpu.toml`. `gpu-build` then compiles it for NVIDIA, AMD and the CPU, and
//! `gpu_runtime::include_kernels!` writes a function that launches it.
//!
//! | For | Use |
//! |---|---|
//! | Where a thread is | [`global_id`] and the functions beside it |
//! | Results | [`Output`], [`Rows`], [`Tiles`], and slices of [atomics](atomic) |
//! | Working together | [`shared`], [`block`] and [`wave`] |
//! | Math | [`Float`], [`struct@f16`] and [`bf16`] |
//! | Debugging | [`println!`], and Rust's own `assert!` and `panic!` |
//!
//! The host can depend on a crate that uses this one, and share its types and their methods. What
//! only makes sense on a device, such as a thread's id, panics there. `cfg(gpu_device)` is set in
//! the builds for devices, the CPU included.

#![no_std]

pub mod atomic;
pub mod block;
mod element;
mod entry;
mod float;
mod half;
mod ids;
mod matrix;
mod output;
#[cfg(gpu_device)]
mod panic;
mod primitives;
mod print;
mod shared;
#[cfg(gpu_device)]
mod text;
pub mod wave;

pub use float::Float;
pub use gpu_abi::element::Element;
pub use half::{bf16, f16};
pub use ids::{
    Dim3, block_count, block_dim, block_id, block_idx, block_size, global_id, global_idx,
    global_size, grid_dim, strided, thread_id, thread_idx,
};
pub use matrix::{Rows, Tiles};
pub use output::Output;
pub use shared::{Shared, SharedLayout, dynamic_shared, shared};

/// Makes a function a kernel.
///
/// | Parameter | What the launching function takes |
/// |---|---|
/// | A number, a `bool`, or an array, struct or plain enum of those | Its value |
/// | `&[T]` | `&buffer` |
/// | [`Output<T>`], or a slice of [atomics](atomic) | `&mut buffer` |
/// | [`Rows<T>`], [`Tiles<T>`] | `&mut buffer`, and then the length of a row |
/// | `*const T`, `*mut T`, in an `unsafe fn` | `&buffer`, `&mut buffer` |
///
/// The launching function is safe if the kernel is. A generic kernel is compiled for the
/// `instances` that `gpu.toml` lists.
///
/// `#[kernel(max_threads = 256)]` limits the size of a block, so that each thread can have more
/// registers. Its value is a constant `usize`.
///
/// Every thread gets the same arguments, so none of them can be `&mut`:
///
/// ```compile_fail
/// #[gpu_kernel::kernel]
/// fn clear(values: &mut [f32]) {}
/// ```
///
/// Nor can a thread keep one past the launch:
///
/// ```compile_fail,E0521
/// #[gpu_kernel::kernel]
/// fn keep<'a: 'static>(values: &'a [f32]) {}
/// ```
pub use gpu_kernel_macros::kernel;

/// Implements [`Element`](trait@Element) for a `#[repr(C)]` struct whose fields are elements.
///
/// The struct can then go in shared memory, from lane to lane, and in the host's buffers. Any
/// code can then make one with any values in its fields, private ones too.
///
/// ```
/// #[derive(Clone, Copy, gpu_kernel::Element)]
/// #[repr(C)]
/// struct Best<T> {
///     value: T,
///     is_found: bool,
/// }
/// ```
pub use gpu_kernel_macros::Element;

/// The value that `defines` or `tune` in `gpu.toml` gives a name, or else a default.
///
/// ```
/// const TILE: usize = gpu_kernel::define!(TILE, 16);
/// # assert_eq!(TILE, 16);
/// ```
///
/// The host's build of a crate always has the default.
pub use gpu_kernel_macros::define;

/// What the macros' expansions use. Not part of the public API.
#[doc(hidden)]
pub mod __private {
    pub use crate::entry::{Arguments, ByValue, Parameter, Root, Unvouched, mark, max_threads};
    #[cfg(gpu_device)]
    pub use crate::panic::{NoHeap, handle_panic};
    pub use crate::print::print;
    pub use gpu_abi::element::{Bools, encode_field, normalize_field};
}
