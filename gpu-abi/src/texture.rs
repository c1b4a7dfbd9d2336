//! What the handle of a texture or a surface points to, on the targets that sample in software.
//!
//! Only the runtime writes these, and only kernels read them.

use crate::number::numbered;

/// Enough for a side of 32768 texels.
pub const MAX_TEXTURE_LEVELS: usize = 16;

numbered! {
    /// Which functions read a texture.
    pub enum Geometry: u32, "kind of texture" {
        /// `tex1Dfetch`.
        Buffer = 0,
        /// `tex1D`.
        Line = 1,
        /// `tex2D`.
        Plane = 2,
        /// `tex3D`.
        Volume = 3,
        /// `texCubemap`.
        Cube = 4,
        /// `tex1DLayered`.
        Lines = 5,
        /// `tex2DLayered`.
        Planes = 6,
        /// `texCubemapLayered`.
        Cubes = 7,
    }
}

numbered! {
    /// How one channel is stored, and what a read makes of it. Integer reads come first.
    pub enum TexelFormat: u32, "texel format" {
        /// A `u8`.
        Uint8 = 0,
        /// An `i8`.
        Sint8 = 1,
        /// A `u16`.
        Uint16 = 2,
        /// An `i16`.
        Sint16 = 3,
        /// A `u32` or an `i32`.
        Int32 = 4,
        /// A `u8` that is read as a float from 0 to 1.
        Unorm8 = 5,
        /// An `i8` that is read as a float from -1 to 1.
        Snorm8 = 6,
        /// A `u16` that is read as a float from 0 to 1.
        Unorm16 = 7,
        /// An `i16` that is read as a float from -1 to 1.
        Snorm16 = 8,
        /// An `f16` that is read as a float.
        Float16 = 9,
        /// An `f32`.
        Float32 = 10,
    }
}

numbered! {
    /// What lies beyond an edge. The numbers are those of CUDA's driver too.
    pub enum AddressMode: u32, "address mode" {
        /// The texture again.
        Wrap = 0,
        /// The texel at the edge.
        Clamp = 1,
        /// The texture's mirror image.
        Mirror = 2,
        /// Zeros.
        Border = 3,
    }
}

/// One level of a mipmap, or all of an image that has none.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct TextureLevel {
    /// The address of the first texel.
    pub texels: u64,
    /// From one row to the next. Slices and layers follow each other with no gap.
    pub row_bytes: u64,
    /// In texels, and at least 1. The last counts layers and faces too.
    pub size: [u32; 3],
    /// The size of a texel.
    pub texel_bytes: u32,
}

/// A texture, or a surface, which uses only its geometry and its first level.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TextureRecord {
    /// Which functions read it.
    pub geometry: Geometry,
    /// That of each channel.
    pub format: TexelFormat,
    /// The index of the last of `levels` that is in use.
    pub last_level: u32,
    /// By axis. Only normalised coordinates wrap or mirror.
    pub address: [AddressMode; 3],
    /// 1 if coordinates run from 0 to 1, or else 0.
    pub has_normalized_coordinates: u32,
    /// 1 for linear filtering within a level, or else 0.
    pub blends_texels: u32,
    /// 1 for linear filtering between levels, or else 0.
    pub blends_levels: u32,
    /// The size of a texel where a read only clamps its coordinates and loads one. Otherwise 0.
    pub direct_bytes: u32,
    /// The largest first.
    pub levels: [TextureLevel; MAX_TEXTURE_LEVELS],
}
