//! Runs embedded CUDA and HIP kernels on NVIDIA, AMD or the CPU.
//!
//! `gpu-build` compiles the kernels, and `include_kernels!` turns each into a Rust function that
//! takes a [`Device`] or a [`Stream`], a [`Launch`] and the kernel's own arguments. Work is
//! asynchronous, and the runtime orders it by the buffers that it borrows.
//!
//! ```
//! use gpu_runtime::Device;
//!
//! let dev = Device::open("cpu")?;
//! let x = dev.upload(&[1.0f32, 2.0, 3.0])?;
//! let mut y = dev.zeros::<f32>(4)?;
//! dev.new_stream()?.copy(&mut y.slice_mut(1..), &x)?;
//! assert_eq!(y.to_vec()?, [0.0, 1.0, 2.0, 3.0]);
//! # Ok::<(), gpu_runtime::Error>(())
//! ```

// Each imports only from those after it.
mod api;

mod engine;

mod backend;

mod os;

mod model;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

/// The version of `bytemuck` whose traits [`impl_element!`] asks for.
pub use bytemuck;
/// The version of `half` whose types stubs take.
#[cfg(feature = "half")]
pub use half;

pub use api::access::{DeviceRead, DeviceWrite, UntypedRead, UntypedWrite};
pub use api::completion::Completion;
pub use api::device::Device;
#[doc(inline)]
pub use api::element::Element;
pub use api::event::Event;
pub use api::graph::{Graph, Recorder};
#[cfg(feature = "cudarc-0-19")]
pub use api::interop::cudarc_0_19;
pub use api::memory::{Buffer, PinnedBuffer, View, ViewMut};
pub use api::module::{Kernel, Module};
pub use api::pointer::{DevicePtr, Null, null};
pub use api::queue::Queue;
pub use api::stream::Stream;
pub use api::texture;
pub use api::tuning::TunedLaunch;
pub use api::typed::argument::Argument;
pub use api::typed::elementwise::operand::{Operand, Scalar};
pub use api::typed::tensor_map::{TensorMap, TensorMapArgument};
pub use api::typed::twin::DeviceSpan;
pub use api::typed::variable::Variable;
pub use api::typed::vector::*;
pub use gpu_macros::include_kernels;
pub use model::error::{Error, ErrorKind, Result};
pub use model::kind::DeviceKind;
pub use model::launch::{Dimensions, Launch};
pub use model::table::Resources;
pub use model::tiling::Tiling;
