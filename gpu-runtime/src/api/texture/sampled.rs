//! A way to sample an image or a buffer.

use super::parameter::{self, Bound};
use super::{Sampler, Texel, TextureHandle, UntypedTexture};
use crate::api::access::DeviceRead;
use crate::api::device::Device;
use crate::api::stream::Stream;
use crate::engine::texture::Binding;
use crate::model::error::Result;
use crate::model::texture::Rows;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

/// What a kernel's `cudaTextureObject_t` or `hipTextureObject_t` takes.
///
/// It shares the texels of the [`Surface`](super::Surface) or the buffer that it was made from, and
/// keeps them alive. A launch that borrows it is ordered as a read of them, so it sees what earlier
/// work wrote. It may be dropped while such work is in flight.
pub struct Texture<T> {
    binding: Arc<Binding>,
    texels: PhantomData<T>,
}

impl<T: Texel> Texture<T> {
    pub(super) fn new(binding: Arc<Binding>) -> Self {
        Self {
            binding,
            texels: PhantomData,
        }
    }

    /// A texture for `tex1Dfetch`, which gives zeros for an index that is out of range.
    ///
    /// # Errors
    /// Unless `texels` is a [`Buffer`](crate::Buffer), or a view that starts a multiple of 512 bytes
    /// into one. Of the sampler's settings, only normalised reads apply, and the others are errors.
    pub fn over_buffer(texels: &dyn DeviceRead<T>, sampler: Sampler) -> Result<Self> {
        Binding::over(texels.region(), T::FORMAT, sampler, Rows::one).map(Self::new)
    }

    /// A texture for `tex2D`, of this width and height. Row `y` starts at element `y * pitch`.
    ///
    /// # Errors
    /// Unless `texels` starts as for [`over_buffer`](Self::over_buffer) and holds all the rows, and
    /// `pitch` elements take a multiple of 32 bytes.
    pub fn over_rows(
        texels: &dyn DeviceRead<T>,
        (width, height): (usize, usize),
        pitch: usize,
        sampler: Sampler,
    ) -> Result<Self> {
        let rows = |len| Rows::plane(len, [width, height], pitch, T::FORMAT);
        Binding::over(texels.region(), T::FORMAT, sampler, rows).map(Self::new)
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        Device::from_ref(&self.binding.allocation.device)
    }

    /// The raw handle, for a struct's field, a buffer or a variable.
    ///
    /// Work that reaches the texture this way is not ordered, and does not keep it alive.
    /// [`lend`](Self::lend) sees to both.
    pub fn handle(&self) -> TextureHandle {
        TextureHandle(self.binding.handle)
    }

    /// Orders the work that `borrower` puts on `stream`, and keeps the texture alive for it, as if
    /// that work had borrowed the texture.
    pub fn lend<R>(&self, stream: &Stream, borrower: impl FnOnce(TextureHandle) -> R) -> Result<R> {
        parameter::lend(stream, &self.binding, || borrower(self.handle()))
    }
}

impl<T> Bound for Texture<T> {
    fn binding(&self) -> Option<&Arc<Binding>> {
        Some(&self.binding)
    }
}
impl<T> UntypedTexture for Texture<T> {}

impl<T: Texel> fmt::Debug for Texture<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (texel, device) = (std::any::type_name::<T>(), self.device().name());
        write!(f, "Texture<{texel}>(on {device})")
    }
}
