//! An image in device memory.

use super::parameter::{self, Bound};
use super::{Extent, Sampler, SurfaceHandle, Texel, Texture, UntypedSurface};
use crate::api::access::{DeviceRead, DeviceWrite};
use crate::api::device::Device;
use crate::api::memory::Buffer;
use crate::api::queue::Queue;
use crate::api::stream::Stream;
use crate::engine::destination::Destination;
use crate::engine::device::DeviceState;
use crate::engine::region::Readable;
use crate::engine::texture::{self, Binding, Level};
use crate::model::error::Result;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

/// An image, which a kernel's `cudaSurfaceObject_t` or `hipSurfaceObject_t` takes.
///
/// It stands for a `cudaArray` together with its surface object. Work that borrows it, or one of its
/// [textures](Self::texture), is ordered as the calls were, on any stream and from any thread. It may
/// be dropped while such work is in flight.
pub struct Surface<T> {
    level: Level,
    texels: PhantomData<T>,
}

impl<T: Texel> Surface<T> {
    /// An image of zeros. It is made at once, also while a graph is being recorded.
    pub fn zeros(queue: &dyn Queue, extent: Extent) -> Result<Self> {
        Self::create(queue, extent, None)
    }

    /// An image with a copy of `texels`, in the order that [`Extent`] gives.
    ///
    /// They are the first level of a mipmap, whose other levels are zeros.
    pub fn upload(queue: &dyn Queue, extent: Extent, texels: &[T]) -> Result<Self> {
        Self::create(queue, extent, Some(texels))
    }

    fn create(queue: &dyn Queue, extent: Extent, texels: Option<&[T]>) -> Result<Self> {
        let stream = match queue.destination()? {
            Destination::Stream(stream) => Stream::from_ref(stream),
            Destination::Recorder(_) => queue.device().default_stream()?,
        };
        on(stream.device().state, "making a surface", || {
            let first = Level::allocate(stream.timeline(), extent, T::FORMAT)?;
            match texels {
                Some(texels) => texture::write(
                    Destination::Stream(&stream.0),
                    &first,
                    &stream.upload(texels)?,
                )?,
                None => texture::clear(&stream.0, &first)?,
            }
            for index in 1..extent.levels() {
                texture::clear(&stream.0, &first.sibling(index)?)?;
            }
            Ok(Self::new(first))
        })
    }

    fn new(level: Level) -> Self {
        Self {
            level,
            texels: PhantomData,
        }
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        Device::from_ref(self.level.device())
    }

    /// Its shape. For a mipmap, that is the shape of this one level.
    pub fn extent(&self) -> Extent {
        self.level.extent()
    }

    /// A texture that shares the image, with all its levels.
    ///
    /// # Errors
    /// If the sampler does not suit the texels or the extent.
    pub fn texture(&self, sampler: Sampler) -> Result<Texture<T>> {
        let texture = || self.level.texture(sampler).map(Texture::new);
        on(self.level.device(), "making a texture", texture)
    }

    /// A surface that shares this level of the mipmap. The largest is level 0.
    pub fn level(&mut self, index: usize) -> Result<Self> {
        let level = || self.level.sibling(index).map(Self::new);
        on(self.level.device(), "making a surface", level)
    }

    /// Waits for the work that writes the texels, and copies them to the host.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let stream = self.home()?;
        let mut texels = Buffer::allocate(&stream, self.extent().texels())?;
        self.copy_to_buffer(&stream, &mut texels)?;
        texels.to_vec()
    }

    /// Sets every texel from a slice, which is read before this returns.
    pub fn copy_from_slice(&mut self, texels: &[T]) -> Result<()> {
        let stream = self.home()?;
        self.copy_from_buffer(&stream, &stream.upload(texels)?)
    }

    /// Sets every texel from memory of the same device. A graph can record this.
    pub fn copy_from_buffer(
        &mut self,
        queue: &dyn Queue,
        source: &dyn DeviceRead<T>,
    ) -> Result<()> {
        let copy = || texture::write(queue.destination()?, &self.level, source);
        on(queue.device().state, "copying to a surface", copy)
    }

    /// Copies every texel to memory of the same device. A graph can record this.
    pub fn copy_to_buffer(&self, queue: &dyn Queue, target: &mut dyn DeviceWrite<T>) -> Result<()> {
        let copy = || texture::read(queue.destination()?, &self.level, target);
        on(queue.device().state, "copying from a surface", copy)
    }

    /// The raw handle, for a struct's field, a buffer or a variable.
    ///
    /// Work that reaches the surface this way is not ordered, and does not keep it alive.
    /// [`lend`](Self::lend) sees to both.
    pub fn handle(&self) -> SurfaceHandle {
        SurfaceHandle(self.level.binding.handle)
    }

    /// Orders the work that `borrower` puts on `stream`, and keeps the surface alive for it, as if
    /// that work had borrowed the surface.
    pub fn lend<R>(
        &mut self,
        stream: &Stream,
        borrower: impl FnOnce(SurfaceHandle) -> R,
    ) -> Result<R> {
        parameter::lend(stream, &self.level.binding, || borrower(self.handle()))
    }

    fn home(&self) -> Result<Stream> {
        Stream::home_of(&self.level.binding.region())
    }
}

fn on<R>(device: &DeviceState, activity: &str, work: impl FnOnce() -> Result<R>) -> Result<R> {
    let _presence = device.enter()?;
    work().map_err(|e| device.explain(e, activity))
}

impl<T> Bound for Surface<T> {
    fn binding(&self) -> Option<&Arc<Binding>> {
        Some(&self.level.binding)
    }
}
impl<T> UntypedSurface for Surface<T> {}

impl<T: Texel> fmt::Debug for Surface<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (texel, device) = (std::any::type_name::<T>(), self.device().name());
        write!(f, "Surface<{texel}>({} on {device})", self.extent())
    }
}
