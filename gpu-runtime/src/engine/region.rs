//! Memory as the engine sees it: an address, a size and an owner.
//!
//! The traits are `pub` so that they can seal the public ones. No other crate can name them.

use crate::backend::Memory;
use crate::engine::device::DeviceState;
use crate::engine::failure::Access;
use crate::engine::order::{Slot, Use};
use crate::engine::pool::Allocation;
use crate::engine::stream::StreamHandle;
use crate::model::error::{Error, Result};
use std::ops::Range;
use std::sync::Arc;

/// Memory that work may read.
pub trait Readable {
    fn region(&self) -> Region<'_>;

    /// Orders another library's memory against the stream, before and after the work.
    fn fence_read(&self, _stream: &StreamHandle) -> Result<()> {
        Ok(())
    }
}

/// Memory that work may write.
pub trait Writable: Readable {
    /// Announces a write, before it. For another library's memory, after it too.
    fn fence_write(&mut self, _stream: Option<&StreamHandle>) -> Result<()> {
        Ok(())
    }
}

/// A stretch of device memory, and who answers for it.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    address: u64,
    bytes: Option<usize>,
    pub(crate) owner: Owner<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Owner<'a> {
    /// A raw or null pointer.
    Unknown,
    Allocation(&'a Arc<Allocation>),
    /// A module's variable, or with no slot, memory that an `unsafe` caller vouched for.
    Device(&'static DeviceState, Option<Slot>),
    /// Another library's, which the `fence` methods keep informed.
    #[cfg_attr(not(feature = "cudarc-0-19"), expect(dead_code))]
    Library,
}

impl<'a> Region<'a> {
    pub(crate) const NULL: Self = Self::new(0, 0, Owner::Unknown);

    pub(crate) const fn new(address: u64, bytes: usize, owner: Owner<'a>) -> Self {
        Self {
            address,
            bytes: Some(bytes),
            owner,
        }
    }

    /// What a raw pointer leads to.
    pub(crate) const fn raw(address: u64) -> Self {
        Self {
            address,
            bytes: None,
            owner: Owner::Unknown,
        }
    }

    /// The first `bytes` bytes of an allocation.
    pub(crate) fn of(allocation: &'a Arc<Allocation>, bytes: usize) -> Self {
        Self::new(allocation.address(), bytes, Owner::Allocation(allocation))
    }

    /// The address of the first byte.
    pub(crate) fn address(&self) -> u64 {
        self.address
    }

    /// The size, which a raw pointer does not have.
    pub(crate) fn bytes(&self) -> Option<usize> {
        self.bytes
    }

    pub(crate) fn known_bytes(&self) -> Result<usize> {
        self.bytes.ok_or_else(|| {
            Error::invalid("a raw pointer has no length; use `View::from_raw` to give it one")
        })
    }

    /// These bytes of it, which the caller has checked.
    pub(crate) fn part(self, bytes: Range<usize>) -> Self {
        Self::new(self.address + bytes.start as u64, bytes.len(), self.owner)
    }

    pub(crate) fn device(&self) -> Option<&'static DeviceState> {
        match self.owner {
            Owner::Allocation(allocation) => Some(allocation.device),
            Owner::Device(device, _) => Some(device),
            Owner::Unknown | Owner::Library => None,
        }
    }

    pub(crate) fn is_pinned(&self) -> bool {
        matches!(self.owner, Owner::Allocation(it) if it.memory == Memory::Pinned)
    }

    pub(crate) fn is_foreign(&self) -> bool {
        matches!(self.owner, Owner::Library)
    }

    #[inline]
    pub(crate) fn check_device(&self, device: &DeviceState) -> Result<()> {
        match self.device() {
            Some(home) if !std::ptr::eq(home, device) => Err(wrong_device(home, device)),
            _ => Ok(()),
        }
    }

    pub(crate) fn slot(&self) -> Option<Slot> {
        match self.owner {
            Owner::Allocation(allocation) => Some(allocation.slot()),
            Owner::Device(_, slot) => slot,
            Owner::Unknown | Owner::Library => None,
        }
    }

    pub(crate) fn used(&self, writes: bool) -> Option<Use> {
        self.slot().map(|slot| Use { slot, writes })
    }

    /// For work that reads it, or writes it, or both. Only our own allocations are followed.
    #[inline]
    pub(crate) fn access(&self, reads: bool, writes: bool) -> Option<Access<'a>> {
        let Owner::Allocation(allocation) = self.owner else {
            return None;
        };
        Some(Access {
            lineage: &allocation.lineage,
            addresses: self.address..self.address + self.bytes? as u64,
            reads,
            writes,
        })
    }

    #[inline]
    pub(crate) fn read(&self) -> Option<Access<'a>> {
        self.access(true, false)
    }

    /// For work that sets every byte, whatever it held.
    #[inline]
    pub(crate) fn overwritten(&self) -> Option<Access<'a>> {
        self.access(false, true)
    }
}

#[cold]
fn wrong_device(home: &DeviceState, device: &DeviceState) -> Error {
    Error::invalid(format!(
        "the buffer is on {}, not on {}; `copy_from` moves data between devices",
        home.name, device.name
    ))
}
