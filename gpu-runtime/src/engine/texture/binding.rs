//! A handle that kernels take, and the memory behind it.

use super::record;
use crate::backend::Memory;
use crate::backend::gpu::texture::Object;
use crate::engine::device::DeviceState;
use crate::engine::pool::Allocation;
use crate::engine::region::{Owner, Readable, Region};
use crate::engine::retired::Resource;
use crate::model::error::{Error, Result};
use crate::model::texture::{Format, Rows, START_ALIGNMENT, Sampler};
use crate::os::sync::lock;
use gpu_abi::texture::{TextureLevel, TextureRecord};
use std::ops::Range;
use std::sync::Arc;

/// A texture or a surface. It may be dropped while work that uses it is in flight.
pub struct Binding {
    pub(crate) handle: u64,
    /// Whether it is a surface.
    pub(crate) writes: bool,
    pub(crate) allocation: Arc<Allocation>,
    bytes: Range<usize>,
    /// What the handle names. Present until the drop.
    resource: Option<Resource>,
}

/// What a handle is made from.
pub(super) enum Backing<'a> {
    Hardware(&'a dyn Fn() -> Result<Object>),
    Software(&'a TextureRecord),
}

impl Binding {
    /// Work on any stream can use it at once. The caller has entered the device.
    pub(super) fn new(
        allocation: &Arc<Allocation>,
        bytes: Range<usize>,
        writes: bool,
        backing: Backing<'_>,
    ) -> Result<Arc<Self>> {
        let device = allocation.device;
        let (handle, resource): (_, Resource) = device.backend.despite_captures(|| {
            device.retired.shed()?;
            match backing {
                Backing::Hardware(create) => create().map(|it| (it.handle, Box::new(it) as _)),
                Backing::Software(it) => {
                    record::upload(device, it).map(|it| (it.address(), Box::new(it) as _))
                }
            }
        })?;
        Ok(Arc::new(Self {
            handle,
            writes,
            allocation: allocation.clone(),
            bytes,
            resource: Some(resource),
        }))
    }

    pub(crate) fn check_device(&self, device: &DeviceState) -> Result<()> {
        let home = self.allocation.device;
        if std::ptr::eq(home, device) {
            return Ok(());
        }
        let noun = if self.writes { "surface" } else { "texture" };
        Err(Error::invalid(format!(
            "the {noun} is on {}, not on {}; make one on each device",
            home.name, device.name
        )))
    }

    /// A texture over a buffer. `rows` is given its length in texels.
    pub(crate) fn over(
        region: Region<'_>,
        format: Format,
        sampler: Sampler,
        rows: impl FnOnce(usize) -> Result<Rows>,
    ) -> Result<Arc<Self>> {
        let allocation = match region.owner {
            Owner::Allocation(it) if it.memory == Memory::Device => it,
            _ => {
                return Err(Error::invalid(
                    "a texture can lie only over a `Buffer` or a view of one, which it keeps alive",
                ));
            }
        };
        let device = allocation.device;
        let _presence = device.enter()?;
        let make = || {
            let (address, len) = (region.address(), region.known_bytes()?);
            let start = address - allocation.address();
            if !start.is_multiple_of(START_ALIGNMENT) {
                return Err(Error::invalid(format!(
                    "the view starts {start} bytes into its buffer, and a texture must start at a \
                     multiple of {START_ALIGNMENT}"
                )));
            }
            let bytes = start as usize..start as usize + len;
            let rows = rows(len / format.bytes())?;
            let sampler = sampler.fitted(rows.geometry, 1, format)?;
            if let Some(units) = device.backend.texture_units() {
                let create = || units.texture_over(address, rows, format, sampler);
                return Self::new(allocation, bytes, false, Backing::Hardware(&create));
            }
            let level = TextureLevel {
                texels: address,
                row_bytes: (rows.pitch * format.bytes()) as u64,
                size: [rows.width as u32, rows.height as u32, 1],
                texel_bytes: format.bytes() as u32,
            };
            let record = record::new(rows.geometry, format, sampler, [level]);
            Self::new(allocation, bytes, false, Backing::Software(&record))
        };
        make().map_err(|e| device.explain(e, "making a texture"))
    }
}

impl Readable for Binding {
    fn region(&self) -> Region<'_> {
        Region::of(&self.allocation, self.bytes.end).part(self.bytes.clone())
    }
}

impl Drop for Binding {
    fn drop(&mut self) {
        let device = self.allocation.device;
        if let (Ok(_presence), Some(resource)) = (device.enter(), self.resource.take()) {
            let work = lock(&device.tracker).pending(self.allocation.used(true));
            device.retired.add(work, resource);
        }
    }
}
