//! Describes a texture or a surface to kernels that sample in software.

use crate::backend::Memory;
use crate::engine::device::DeviceState;
use crate::engine::pool::{Allocation, Pool};
use crate::model::error::Result;
use crate::model::texture::{Channel, Filter, Format, Sampler};
use gpu_abi::texture::{Geometry, MAX_TEXTURE_LEVELS, TexelFormat, TextureLevel, TextureRecord};

pub(super) fn new(
    geometry: Geometry,
    format: Format,
    sampler: Sampler,
    levels: impl IntoIterator<Item = TextureLevel>,
) -> TextureRecord {
    let is_direct = sampler == Sampler::new() && format.channel != Channel::F16;
    let mut record = TextureRecord {
        geometry,
        format: texel_format(format.channel, sampler.has_normalized_reads),
        last_level: 0,
        address: sampler.address.map(Into::into),
        has_normalized_coordinates: sampler.has_normalized_coordinates.into(),
        blends_texels: (sampler.filter == Filter::Linear).into(),
        blends_levels: (sampler.mipmap_filter == Filter::Linear).into(),
        direct_bytes: if is_direct { format.bytes() as u32 } else { 0 },
        levels: [TextureLevel::default(); MAX_TEXTURE_LEVELS],
    };
    for ((place, level), index) in record.levels.iter_mut().zip(levels).zip(0..) {
        (*place, record.last_level) = (level, index);
    }
    record
}

fn texel_format(channel: Channel, is_normalized: bool) -> TexelFormat {
    match (channel, is_normalized) {
        (Channel::U8, false) => TexelFormat::Uint8,
        (Channel::U8, true) => TexelFormat::Unorm8,
        (Channel::I8, false) => TexelFormat::Sint8,
        (Channel::I8, true) => TexelFormat::Snorm8,
        (Channel::U16, false) => TexelFormat::Uint16,
        (Channel::U16, true) => TexelFormat::Unorm16,
        (Channel::I16, false) => TexelFormat::Sint16,
        (Channel::I16, true) => TexelFormat::Snorm16,
        (Channel::U32 | Channel::I32, _) => TexelFormat::Int32,
        (Channel::F16, _) => TexelFormat::Float16,
        (Channel::F32, _) => TexelFormat::Float32,
    }
}

/// The record is there when this returns, so a handle needs no ordering of its own.
pub(super) fn upload(device: &'static DeviceState, record: &TextureRecord) -> Result<Allocation> {
    let bytes = size_of_val(record);
    let memory = Pool::idle(device, Memory::Device, bytes)?;
    device.with_side_stream(|stream| {
        // SAFETY: both have this size, and stay until the wait, which follows even a failure.
        let copied = unsafe { stream.copy(memory.address(), &raw const *record as u64, bytes) };
        copied.and(stream.synchronize())
    })?;
    Ok(memory)
}
