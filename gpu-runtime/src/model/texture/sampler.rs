//! How a texture turns coordinates into values.

use super::Format;
use crate::model::error::{Error, Result};
use gpu_abi::texture::{self as abi, Geometry};

/// How a value is made from the texels around a point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The texel that the point lies in.
    #[default]
    Point,
    /// A blend of the nearest texels, in steps of 1/256. Texel `i` has its centre at `i + 0.5`.
    Linear,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AddressMode {
    /// The texel at the edge.
    #[default]
    Clamp,
    /// Zeros.
    Border,
    /// The texture again. This needs normalised coordinates.
    Wrap,
    /// The texture's mirror image. This needs normalised coordinates.
    Mirror,
}

/// How a texture is read. It stands for `cudaTextureDesc`.
///
/// At first, coordinates count texels and are clamped, and a read gives one texel as it is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sampler {
    pub(crate) filter: Filter,
    pub(crate) mipmap_filter: Filter,
    pub(crate) address: [AddressMode; 3],
    pub(crate) has_normalized_coordinates: bool,
    pub(crate) has_normalized_reads: bool,
}

impl Sampler {
    /// The default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the filter within a level. A linear one needs floats, or normalised reads.
    #[must_use]
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// Sets the filter between the levels of a mipmap. A linear one needs the same.
    #[must_use]
    pub fn mipmap_filter(self, mipmap_filter: Filter) -> Self {
        Self {
            mipmap_filter,
            ..self
        }
    }

    /// Sets what lies beyond every edge.
    #[must_use]
    pub fn address_mode(self, mode: AddressMode) -> Self {
        self.address_modes([mode; 3])
    }

    /// Sets that for `x`, `y` and `z` apart.
    #[must_use]
    pub fn address_modes(self, address: [AddressMode; 3]) -> Self {
        Self { address, ..self }
    }

    /// Makes coordinates run from 0 to 1 across the texture. A mipmap needs this.
    #[must_use]
    pub fn normalized_coordinates(mut self) -> Self {
        self.has_normalized_coordinates = true;
        self
    }

    /// Makes kernels read 8-bit and 16-bit integers as floats, from 0 to 1 or from -1 to 1.
    #[must_use]
    pub fn normalized_reads(mut self) -> Self {
        self.has_normalized_reads = true;
        self
    }

    /// Refuses what CUDA would refuse or ignore, and settles what has no effect.
    pub(crate) fn fitted(
        mut self,
        geometry: Geometry,
        levels: usize,
        format: Format,
    ) -> Result<Self> {
        let refuse = |reason: &str| Err(Error::invalid(reason));
        let axes = match geometry {
            Geometry::Buffer | Geometry::Line | Geometry::Lines => 1,
            Geometry::Plane | Geometry::Planes | Geometry::Cube | Geometry::Cubes => 2,
            Geometry::Volume => 3,
        };
        self.address[axes..].fill(AddressMode::Clamp);
        self.has_normalized_coordinates |= matches!(geometry, Geometry::Cube | Geometry::Cubes);
        self.has_normalized_reads &= !format.channel.is_float();
        if levels == 1 {
            self.mipmap_filter = Filter::Point;
        }

        let repeats = |mode| matches!(mode, AddressMode::Wrap | AddressMode::Mirror);
        let blends = [self.filter, self.mipmap_filter].contains(&Filter::Linear);
        let gives_floats = format.channel.is_float() || self.has_normalized_reads;
        if geometry == Geometry::Buffer
            && (blends || self.has_normalized_coordinates || repeats(self.address[0]))
        {
            refuse(
                "`tex1Dfetch` takes an index, so a texture over a whole buffer cannot filter, wrap, \
                 mirror or have normalised coordinates; use a `Surface`, or `Texture::over_rows`",
            )
        } else if format.channel.bytes() == 4
            && !format.channel.is_float()
            && (blends || gives_floats)
        {
            refuse("32-bit integers can be neither filtered nor normalised; store floats")
        } else if blends && !gives_floats {
            refuse("linear filtering gives floats, so integer texels need `normalized_reads`")
        } else if !self.has_normalized_coordinates && self.address.into_iter().any(repeats) {
            refuse("wrapping and mirroring need `normalized_coordinates`")
        } else if !self.has_normalized_coordinates && levels > 1 {
            refuse("a mipmap needs `normalized_coordinates`, since its levels differ in size")
        } else {
            Ok(self)
        }
    }
}

impl From<AddressMode> for abi::AddressMode {
    fn from(mode: AddressMode) -> Self {
        match mode {
            AddressMode::Clamp => Self::Clamp,
            AddressMode::Border => Self::Border,
            AddressMode::Wrap => Self::Wrap,
            AddressMode::Mirror => Self::Mirror,
        }
    }
}
