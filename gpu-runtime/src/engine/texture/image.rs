//! The texels that surfaces and textures share.

use super::binding::{Backing, Binding};
use super::record;
use crate::backend::gpu::texture::Array;
use crate::backend::{Memory, Stream};
use crate::engine::device::DeviceState;
use crate::engine::order::Timeline;
use crate::engine::pool::Allocation;
use crate::engine::region::Readable;
use crate::model::error::{Error, ErrorKind, Result};
use crate::model::texture::{Direction, Extent, Format, Sampler};
use gpu_abi::texture::TextureLevel;
use std::ops::Range;
use std::sync::Arc;

struct Image {
    extent: Extent,
    format: Format,
    /// Without an array, it holds each level's texels in order.
    allocation: Arc<Allocation>,
    array: Option<Arc<Array>>,
}

/// One level of an image, as a surface. The binding keeps the array until the work on it has ended.
#[derive(Clone)]
pub(crate) struct Level {
    image: Arc<Image>,
    index: usize,
    pub binding: Arc<Binding>,
}

impl Level {
    /// The first of a new image, for `stream` to fill. The caller has entered the device.
    pub fn allocate(stream: &Timeline, extent: Extent, format: Format) -> Result<Self> {
        extent.check()?;
        // Before the allocation, which could spoil the capture.
        stream.refuse_capture("making a surface")?;
        let array = new_array(stream.device, extent, format)?;
        let bytes = bytes_of(extent, format, array.is_some(), extent.levels() - 1).end;
        let allocation = Allocation::new(stream.device, Memory::Device, bytes, Some(stream))?;
        allocation.trace();
        let image = Image {
            extent,
            format,
            allocation: Arc::new(allocation),
            array,
        };
        Self::of(Arc::new(image), 0)
    }

    fn of(image: Arc<Image>, index: usize) -> Result<Self> {
        let bind = |backing| Binding::new(&image.allocation, image.bytes(index), true, backing);
        let binding = match &image.array {
            Some(array) => bind(Backing::Hardware(&|| array.surface(index)))?,
            None => {
                let (geometry, level) = (image.extent.geometry(), image.describe(index));
                let record = record::new(geometry, image.format, Sampler::new(), [level]);
                bind(Backing::Software(&record))?
            }
        };
        Ok(Self {
            image,
            index,
            binding,
        })
    }

    pub fn device(&self) -> &&'static DeviceState {
        &self.image.allocation.device
    }

    pub fn extent(&self) -> Extent {
        self.image.extent.level(self.index)
    }

    pub fn format(&self) -> Format {
        self.image.format
    }

    /// The size of its texels, with no padding.
    pub fn bytes(&self) -> usize {
        self.extent().texels() * self.format().bytes()
    }

    /// Another level of the same image. The caller has entered the device.
    pub fn sibling(&self, index: usize) -> Result<Self> {
        let extent = self.image.extent;
        match index < extent.levels() {
            true => Self::of(self.image.clone(), index),
            false => Err(Error::invalid(format!("{extent} has no level {index}"))),
        }
    }

    /// A texture of the whole image. The caller has entered the device.
    pub fn texture(&self, sampler: Sampler) -> Result<Arc<Binding>> {
        let image = &*self.image;
        let (geometry, levels) = (image.extent.geometry(), image.extent.levels());
        let sampler = sampler.fitted(geometry, levels, image.format)?;
        let bytes = 0..image.bytes(levels - 1).end;
        let bind = |backing| Binding::new(&image.allocation, bytes, false, backing);
        match &image.array {
            Some(array) => bind(Backing::Hardware(&|| array.texture(sampler))),
            None => {
                let levels = (0..levels).map(|index| image.describe(index));
                let record = record::new(geometry, image.format, sampler, levels);
                bind(Backing::Software(&record))
            }
        }
    }

    /// # Safety
    /// The stream is the device's, and is ordered against the image and against as many texels at
    /// `address`, which stay valid until it has run.
    pub(super) unsafe fn copy(
        &self,
        stream: &dyn Stream,
        address: u64,
        direction: Direction,
    ) -> Result<()> {
        let texels = self.binding.region();
        let (own, bytes) = (texels.address(), texels.known_bytes()?);
        // SAFETY: as the caller promises.
        unsafe {
            match (&self.image.array, direction) {
                (Some(array), _) => array.copy(stream, self.index, address, direction),
                (None, Direction::ToImage) => stream.copy(own, address, bytes),
                (None, Direction::FromImage) => stream.copy(address, own, bytes),
            }
        }
    }
}

impl Image {
    fn bytes(&self, level: usize) -> Range<usize> {
        bytes_of(self.extent, self.format, self.array.is_some(), level)
    }

    fn describe(&self, level: usize) -> TextureLevel {
        let sides = self.extent.level(level).sides();
        TextureLevel {
            texels: self.allocation.address() + self.bytes(level).start as u64,
            row_bytes: (sides[0] * self.format.bytes()) as u64,
            size: sides.map(|side| side as u32),
            texel_bytes: self.format.bytes() as u32,
        }
    }
}

/// A level's part of the allocation.
fn bytes_of(extent: Extent, format: Format, has_array: bool, level: usize) -> Range<usize> {
    let size = |level| match has_array {
        true => 1,
        false => extent.level(level).texels() * format.bytes(),
    };
    let start = (0..level).map(size).sum();
    start..start + size(level)
}

fn new_array(device: &DeviceState, extent: Extent, format: Format) -> Result<Option<Arc<Array>>> {
    let Some(units) = device.backend.texture_units() else {
        return Ok(None);
    };
    device.retired.shed()?;
    let array = match units.new_array(extent, format) {
        Err(error) if matches!(error.kind(), ErrorKind::OutOfMemory { .. }) => {
            device.pool.clear(device)?;
            units.new_array(extent, format)
        }
        made => made,
    };
    array.map(Some)
}
