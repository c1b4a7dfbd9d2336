//! The shape of a tensor and of its tiles, and the limits that NVIDIA's tensor maps put on them.

use crate::model::error::{Error, Result};

const MAX_AXES: usize = 5;
const MAX_LENGTH: u64 = 1 << 32;
const MAX_TILE_LENGTH: u32 = 256;
const STRIDE_BYTES_LIMIT: u64 = 1 << 40;
/// Addresses, strides and a tile's rows are all multiples of this many bytes.
const GRAIN: u64 = 16;

/// How a kernel's `CUtensorMap` sees a buffer: as a tensor, which it copies a tile at a time.
///
/// Axes are listed from the outermost, as in `[rows, columns]`. The coordinates in the kernel's
/// instructions start with the innermost.
///
/// ```
/// use gpu_runtime::Tiling;
///
/// let matrix = Tiling::new([1000, 500], [64, 32]).strides([512, 1]).swizzle(128);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Tiling<const AXES: usize> {
    shape: [usize; AXES],
    tile: [u32; AXES],
    strides: Option<[usize; AXES]>,
    swizzle_bytes: u32,
    fills_with_nan: bool,
}

/// What an element is to the copy engine, which can also add or compare elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "half"), expect(dead_code))]
pub(crate) enum Number {
    U8,
    U16,
    U32,
    I32,
    U64,
    I64,
    F16,
    Bf16,
    F32,
    F64,
}

/// A checked tiling of some memory. Its axes start with the innermost, as the driver's do.
#[derive(Clone, Copy)]
pub(crate) struct TiledTensor {
    pub address: u64,
    pub number: Number,
    pub axes: u32,
    pub shape: [u64; MAX_AXES],
    pub stride_bytes: [u64; MAX_AXES],
    pub tile: [u32; MAX_AXES],
    pub swizzle_bytes: u32,
    pub fills_with_nan: bool,
}

/// A `CUtensorMap`.
pub(crate) type EncodedMap = [u64; 16];

impl Number {
    fn bytes(self) -> u64 {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }
}

impl<const AXES: usize> Tiling<AXES> {
    /// A row-major tensor of `shape`, in tiles of `tile` elements. There are one to five axes.
    pub fn new(shape: [usize; AXES], tile: [u32; AXES]) -> Self {
        const {
            assert!(
                1 <= AXES && AXES <= MAX_AXES,
                "a tensor map has 1 to 5 axes"
            )
        };
        Self {
            shape,
            tile,
            strides: None,
            swizzle_bytes: 0,
            fills_with_nan: false,
        }
    }

    /// How many elements lie between two neighbours along each axis. The last must be 1.
    pub fn strides(self, strides: [usize; AXES]) -> Self {
        Self {
            strides: Some(strides),
            ..self
        }
    }

    /// Swizzles a tile in shared memory within spans of 32, 64 or 128 bytes, against bank conflicts.
    pub fn swizzle(self, bytes: u32) -> Self {
        Self {
            swizzle_bytes: bytes,
            ..self
        }
    }

    /// Makes the part of a tile that lies outside a tensor of floats NaN, and not zero.
    pub fn fill_with_nan(self) -> Self {
        Self {
            fills_with_nan: true,
            ..self
        }
    }

    /// `bytes` is the size of the memory at `address`, if it is known.
    pub(crate) fn of(
        &self,
        number: Number,
        address: u64,
        bytes: Option<usize>,
    ) -> Result<TiledTensor> {
        let size = number.bytes();
        let mut tensor = TiledTensor {
            address,
            number,
            axes: AXES as u32,
            shape: [0; _],
            stride_bytes: [0; _],
            tile: [0; _],
            swizzle_bytes: self.swizzle_bytes,
            fills_with_nan: self.fills_with_nan,
        };
        let (mut packed, mut extent) = (size, u128::from(size));
        for (inner, axis) in (0..AXES).rev().enumerate() {
            let (length, tile) = (self.shape[axis] as u64, self.tile[axis]);
            let stride = (self.strides).map_or(packed, |it| size.saturating_mul(it[axis] as u64));
            check_axis(axis, length, tile)?;
            check_stride(axis, stride, (inner == 0).then_some(size))?;
            (tensor.shape[inner], tensor.tile[inner]) = (length, tile);
            tensor.stride_bytes[inner] = stride;
            packed = stride.saturating_mul(length);
            extent += u128::from(length - 1) * u128::from(stride);
        }
        tensor.check_tile()?;
        if let Some(bytes) = bytes.filter(|bytes| extent > *bytes as u128) {
            let (needed, len) = (extent / u128::from(size), bytes as u64 / size);
            return refuse(format!(
                "the tensor spans {needed} elements, and the buffer has {len}"
            ));
        }
        if address == 0 || !address.is_multiple_of(GRAIN) {
            return refuse(format!(
                "the tensor starts at {address:#x}, and must start at a nonzero multiple of {GRAIN} \
                 bytes; move the start of the view"
            ));
        }
        Ok(tensor)
    }
}

fn check_axis(axis: usize, length: u64, tile: u32) -> Result<()> {
    if !(1..=MAX_LENGTH).contains(&length) {
        refuse(format!(
            "axis {axis} has {length} elements, and may have from 1 to {MAX_LENGTH}"
        ))
    } else if !(1..=MAX_TILE_LENGTH).contains(&tile) {
        refuse(format!(
            "a tile has {tile} elements along axis {axis}, and may have from 1 to {MAX_TILE_LENGTH}"
        ))
    } else {
        Ok(())
    }
}

/// `element` is the size of one, for the innermost axis.
fn check_stride(axis: usize, bytes: u64, element: Option<u64>) -> Result<()> {
    match element {
        Some(element) if bytes != element => refuse("the last axis must have a stride of 1".into()),
        None if bytes >= STRIDE_BYTES_LIMIT => refuse(format!(
            "the stride of axis {axis} must be below {STRIDE_BYTES_LIMIT} bytes"
        )),
        None if !bytes.is_multiple_of(GRAIN) => refuse(format!(
            "the stride of axis {axis} is {bytes} bytes, and must be a multiple of {GRAIN}; pad the \
             rows, and say so with `Tiling::strides`"
        )),
        _ => Ok(()),
    }
}

impl TiledTensor {
    pub fn tile_bytes(&self) -> u64 {
        let lengths = self.tile[..self.axes as usize].iter();
        lengths.fold(self.number.bytes(), |bytes, length| {
            bytes * u64::from(*length)
        })
    }

    fn check_tile(&self) -> Result<()> {
        let (row, swizzle) = (
            u64::from(self.tile[0]) * self.number.bytes(),
            self.swizzle_bytes,
        );
        if !row.is_multiple_of(GRAIN) {
            refuse(format!(
                "a tile's rows have {row} bytes, and must have a multiple of {GRAIN}"
            ))
        } else if !matches!(swizzle, 0 | 32 | 64 | 128) {
            refuse(format!(
                "a swizzle spans 32, 64 or 128 bytes, not {swizzle}"
            ))
        } else if swizzle != 0 && row > swizzle.into() {
            refuse(format!(
                "a tile's rows have {row} bytes, which is more than the swizzle's {swizzle}"
            ))
        } else if self.fills_with_nan && !self.number.is_float() {
            refuse("only a tensor of floats can be filled with NaN".into())
        } else {
            Ok(())
        }
    }
}

pub(crate) fn refuse<T>(reason: String) -> Result<T> {
    Err(Error::invalid(format!(
        "cannot make a tensor map: {reason}"
    )))
}
