//! An array in device memory.

use crate::api::access::{DeviceRead, DeviceWrite, Holds};
use crate::api::device::Device;
use crate::api::element::{self, Element};
use crate::api::stream::Stream;
use crate::backend::Memory;
use crate::engine::pool::Allocation;
use crate::engine::region::{Readable, Region, Writable};
use crate::model::error::Result;
use std::marker::PhantomData;
use std::sync::Arc;

/// An array in a device's memory, aligned to 256 bytes.
///
/// Work that borrows it is ordered as the borrows were, on any stream and from any thread. It may
/// be dropped while such work is in flight. Its own methods use the stream that last wrote it.
pub struct Buffer<T> {
    device: Device,
    /// Shared with graphs and textures only.
    allocation: Arc<Allocation>,
    bytes: usize,
    elements: PhantomData<T>,
}

impl<T: Element> Buffer<T> {
    pub(crate) fn allocate(stream: &Stream, len: usize) -> Result<Self> {
        let device = stream.device().clone();
        let _presence = device.state.enter()?;
        let bytes = len.saturating_mul(element::size::<T>());
        let first_user = Some(&**stream.timeline());
        let allocation = Allocation::new(device.state, Memory::Device, bytes, first_user)
            .map_err(|e| device.state.explain(e, "allocating"))?;
        allocation.trace();
        Ok(Self {
            device,
            allocation: Arc::new(allocation),
            bytes,
            elements: PhantomData,
        })
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// A copy in new memory on the same device.
    pub fn try_clone(&self) -> Result<Self> {
        let stream = Stream::home_of(&self.region())?;
        let mut clone = Self::allocate(&stream, self.len())?;
        stream.copy(&mut clone, self)?;
        Ok(clone)
    }

    shape_methods!();
    read_methods!();
    write_methods!();
}

impl<T> Readable for Buffer<T> {
    fn region(&self) -> Region<'_> {
        Region::of(&self.allocation, self.bytes)
    }
}
impl<T> Writable for Buffer<T> {}
impl<T> Holds<T> for Buffer<T> {}
impl<T> DeviceRead<T> for Buffer<T> {}
impl<T> DeviceWrite<T> for Buffer<T> {}

debug_by_shape!(Buffer);
