//! Textures and surfaces.
//!
//! A [`Surface`] is an image that kernels read and write by position. A [`Texture`] samples such an
//! image, or a buffer, as its [`Sampler`] says. Stubs borrow both as they borrow buffers.
//!
//! ```
//! use gpu_runtime::texture::{Extent, Filter, Sampler, Surface};
//!
//! # let dev = gpu_runtime::Device::open("cpu")?;
//! let mut image = Surface::upload(&dev, Extent::plane(2, 2), &[0.0f32, 1.0, 2.0, 3.0])?;
//! let smooth = image.texture(Sampler::new().filter(Filter::Linear))?;
//! // Kernels that are given `&smooth` from here on see the new texels.
//! image.copy_from_slice(&[4.0, 5.0, 6.0, 7.0])?;
//! # Ok::<(), gpu_runtime::Error>(())
//! ```

mod handle;
pub(crate) mod parameter;
mod sampled;
mod surface;
mod texel;

pub use crate::model::texture::{AddressMode, Extent, Filter, Sampler};
pub use handle::{SurfaceHandle, TextureHandle};
pub use parameter::{UntypedSurface, UntypedTexture};
pub use sampled::Texture;
pub use surface::Surface;
pub use texel::Texel;
