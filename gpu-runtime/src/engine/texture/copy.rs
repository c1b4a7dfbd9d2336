//! Copies between an image and plain device memory.

use super::Level;
use crate::backend::{Memory, Stream};
use crate::engine::destination::Destination;
use crate::engine::graph::Step;
use crate::engine::pool::Allocation;
use crate::engine::profile::{self, Activity};
use crate::engine::region::{Readable, Region, Writable};
use crate::engine::stream::StreamHandle;
use crate::engine::{failure, transfer};
use crate::model::error::{Error, Result};
use crate::model::texture::Direction;
use smallvec::SmallVec;
use std::sync::Arc;

/// One checked copy.
pub(crate) struct TexelCopy {
    level: Level,
    address: u64,
    direction: Direction,
}

impl TexelCopy {
    pub fn bytes(&self) -> usize {
        self.level.bytes()
    }

    /// # Safety
    /// The stream is the device's, and is ordered against both ends, which are alive.
    pub unsafe fn issue(&self, stream: &dyn Stream) -> Result<()> {
        // SAFETY: as the caller promises, and the sizes were checked.
        unsafe { self.level.copy(stream, self.address, self.direction) }
    }
}

/// Sets every texel. The caller has entered the device.
pub(crate) fn write(
    destination: Destination<'_>,
    level: &Level,
    from: &dyn Readable,
) -> Result<()> {
    let fence = || {
        destination
            .stream()
            .map_or(Ok(()), |it| from.fence_read(it))
    };
    fence()?;
    // After a failure too, some of the work may be queued.
    copy(destination, level, from.region(), Direction::ToImage).and(fence())
}

/// The caller has entered the device.
pub(crate) fn read(
    destination: Destination<'_>,
    level: &Level,
    to: &mut dyn Writable,
) -> Result<()> {
    to.fence_write(destination.stream())?;
    copy(destination, level, to.region(), Direction::FromImage)
        .and(to.fence_write(destination.stream()))
}

fn copy(
    destination: Destination<'_>,
    level: &Level,
    plain: Region<'_>,
    direction: Direction,
) -> Result<()> {
    let (device, image) = (destination.device(), level.binding.region());
    level.binding.check_device(device)?;
    plain.check_device(device)?;
    let (extent, len) = (
        level.extent(),
        plain.known_bytes()? / level.format().bytes(),
    );
    if len != extent.texels() {
        return Err(Error::invalid(format!(
            "{extent} has {} texels, not {len}",
            extent.texels()
        )));
    }
    let (to, from) = match direction {
        Direction::ToImage => (image, plain),
        Direction::FromImage => (plain, image),
    };
    let uses: SmallVec<[_; 2]> = to.used(true).into_iter().chain(from.used(false)).collect();
    let copy = TexelCopy {
        level: level.clone(),
        address: plain.address(),
        direction,
    };
    match destination {
        Destination::Stream(stream) => {
            let timeline = stream.timeline();
            let bytes = plain.bytes();
            tracing::trace!(
                device = device.name,
                stream = timeline.id,
                from = device.name,
                bytes,
                "copy"
            );
            let turn = timeline.begin(&uses)?;
            // SAFETY: both ends are the device's, and the turn orders them.
            let issue = || unsafe { copy.issue(&*timeline.backend) };
            profile::timed(timeline, Activity::Copy, copy.bytes(), issue)?;
            failure::flow(from.read().into_iter().chain(to.overwritten()));
            turn.finish()
        }
        Destination::Recorder(recorder) => {
            let operands = [(from, from.read()), (to, to.overwritten())];
            recorder.add(Step::Texels(copy), &operands, &uses)
        }
    }
}

/// Sets every texel to zero. The caller has entered the device.
pub(crate) fn clear(stream: &StreamHandle, level: &Level) -> Result<()> {
    let (timeline, destination) = (stream.timeline(), Destination::Stream(stream));
    if timeline.device.backend.texture_units().is_none() {
        return transfer::fill(destination, &mut Plain(level.binding.region()), &[0]);
    }
    // The driver cannot fill an array.
    let bytes = level.bytes();
    let zeros = Arc::new(Allocation::new(
        timeline.device,
        Memory::Device,
        bytes,
        Some(timeline),
    )?);
    let mut zeros = Plain(Region::of(&zeros, bytes));
    transfer::fill(destination, &mut zeros, &[0])?;
    write(destination, level, &zeros)
}

struct Plain<'a>(Region<'a>);

impl Readable for Plain<'_> {
    fn region(&self) -> Region<'_> {
        self.0
    }
}
impl Writable for Plain<'_> {}
