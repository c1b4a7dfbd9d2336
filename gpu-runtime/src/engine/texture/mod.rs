//! Images, and the textures and surfaces through which kernels reach them.
//!
//! Each stands on an [`Allocation`](super::pool::Allocation), so it is ordered, and its failures are
//! followed, as a buffer's are. Where the hardware has a layout of its own, the allocation is a
//! stand-in with one byte for each level.

mod binding;
mod copy;
mod image;
mod record;

pub use binding::Binding;
pub(crate) use copy::{TexelCopy, clear, read, write};
pub(crate) use image::Level;
