//! How a texture lies over a buffer.

use super::Format;
use crate::model::error::{Error, Result};
use gpu_abi::texture::Geometry;

// What every supported NVIDIA GPU allows.
pub(crate) const START_ALIGNMENT: u64 = 512;
const ROW_ALIGNMENT: usize = 32;
const MAX_ROW_BYTES: usize = (2 << 20) - ROW_ALIGNMENT;
const MAX_LEN: usize = 1 << 28;
const MAX_WIDTH: usize = 131072;
const MAX_HEIGHT: usize = 65000;

/// In texels.
#[derive(Clone, Copy)]
pub(crate) struct Rows {
    /// `Buffer`, which has one row, or `Plane`.
    pub geometry: Geometry,
    pub width: usize,
    pub height: usize,
    pub pitch: usize,
}

impl Rows {
    /// All of a buffer of `len` texels.
    pub fn one(len: usize) -> Result<Self> {
        if !(1..=MAX_LEN).contains(&len) {
            return Err(Error::invalid(format!(
                "the buffer has {len} elements, and a texture can lie over 1 to {MAX_LEN}"
            )));
        }
        Ok(Self {
            geometry: Geometry::Buffer,
            width: len,
            height: 1,
            pitch: len,
        })
    }

    /// A plane in a buffer of `len` texels.
    pub fn plane(len: usize, size: [usize; 2], pitch: usize, format: Format) -> Result<Self> {
        let ([width, height], step) = (size, ROW_ALIGNMENT / format.bytes());
        let fault = if !(1..=MAX_WIDTH).contains(&width) || !(1..=MAX_HEIGHT).contains(&height) {
            format!(
                "a plane over a buffer has from 1 x 1 to {MAX_WIDTH} x {MAX_HEIGHT} texels, not \
                 {width} x {height}"
            )
        } else if pitch < width || !pitch.is_multiple_of(step) {
            format!(
                "the pitch is {pitch} elements, and must be a multiple of {step} that is at least \
                 the width, such as {}",
                width.next_multiple_of(step)
            )
        } else if pitch > MAX_ROW_BYTES / format.bytes() {
            let most = MAX_ROW_BYTES / format.bytes();
            format!("the pitch is {pitch} elements, and can be at most {most}")
        } else if len < (height - 1) * pitch + width {
            format!(
                "the buffer has {len} elements, and {height} rows of {width} with a pitch of \
                 {pitch} need {}",
                (height - 1) * pitch + width
            )
        } else {
            return Ok(Self {
                geometry: Geometry::Plane,
                width,
                height,
                pitch,
            });
        };
        Err(Error::invalid(fault))
    }
}
