//! The shape of an image.

use crate::model::error::{Error, Result};
use gpu_abi::texture::Geometry;
use std::fmt;

// What every supported NVIDIA GPU allows, for textures and for surfaces.
const MAX_SIDE: usize = 32768;
const MAX_VOLUME_SIDE: usize = 16384;
/// For a plane with no layers or mipmaps.
const MAX_PLANE: [usize; 3] = [131072, 65536, 1];
const MAX_LAYERS: usize = 2048;
const FACES: usize = 6;

/// The shape of an image, in texels.
///
/// In a slice or a buffer, `x` runs fastest, then `y`, then `z` or the face, then the layer. A
/// cube's faces are +x, -x, +y, -y, +z and -z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extent {
    kind: Kind,
    size: [usize; 3],
    layers: Option<usize>,
    levels: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Kind {
    Line,
    Plane,
    Volume,
    Cube,
}

impl Extent {
    /// For `tex1D` and `surf1Dwrite`.
    pub const fn line(width: usize) -> Self {
        Self::new(Kind::Line, [width, 1, 1])
    }

    /// For `tex2D` and `surf2Dwrite`.
    pub const fn plane(width: usize, height: usize) -> Self {
        Self::new(Kind::Plane, [width, height, 1])
    }

    /// For `tex3D` and `surf3Dwrite`.
    pub const fn volume(width: usize, height: usize, depth: usize) -> Self {
        Self::new(Kind::Volume, [width, height, depth])
    }

    /// Six square faces, for `texCubemap` and `surfCubemapwrite`.
    pub const fn cube(side: usize) -> Self {
        Self::new(Kind::Cube, [side, side, 1])
    }

    const fn new(kind: Kind, size: [usize; 3]) -> Self {
        Self {
            kind,
            size,
            layers: None,
            levels: 1,
        }
    }

    /// This many lines, planes or cubes, for the functions with `Layered` in their names.
    #[must_use]
    pub const fn with_layers(mut self, layers: usize) -> Self {
        self.layers = Some(layers);
        self
    }

    /// A mipmap of this many levels. Each has half the sides of the last, rounded down.
    #[must_use]
    pub const fn with_levels(mut self, levels: usize) -> Self {
        self.levels = levels;
        self
    }

    /// The width, height and depth. Those that it lacks are 1.
    pub const fn size(&self) -> [usize; 3] {
        self.size
    }

    /// The number of texels in the first level, with all its faces and layers.
    pub fn texels(&self) -> usize {
        self.sides().into_iter().fold(1, usize::saturating_mul)
    }

    pub(crate) fn levels(&self) -> usize {
        self.levels
    }

    /// The size, with faces and layers counted in the last.
    pub(crate) fn sides(&self) -> [usize; 3] {
        let [width, height, depth] = self.size;
        let slices = if self.kind == Kind::Cube {
            FACES
        } else {
            depth
        };
        let slices = slices.saturating_mul(self.layers.unwrap_or(1));
        [width, height, slices]
    }

    /// That level alone.
    pub(crate) fn level(&self, index: usize) -> Self {
        Self {
            size: self.size.map(|side| (side >> index).max(1)),
            levels: 1,
            ..*self
        }
    }

    pub(crate) fn geometry(&self) -> Geometry {
        match (self.kind, self.layers) {
            (Kind::Line, None) => Geometry::Line,
            (Kind::Line, Some(_)) => Geometry::Lines,
            (Kind::Plane, None) => Geometry::Plane,
            (Kind::Plane, Some(_)) => Geometry::Planes,
            (Kind::Cube, None) => Geometry::Cube,
            (Kind::Cube, Some(_)) => Geometry::Cubes,
            (Kind::Volume, _) => Geometry::Volume,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let refuse = |reason: String| Err(Error::invalid(format!("{self} {reason}")));
        if self.size.contains(&0) || self.layers == Some(0) || self.levels == 0 {
            return refuse("has no texels".into());
        }
        let (largest, most_layers) = match self.kind {
            Kind::Volume if self.layers.is_some() => {
                return refuse("cannot be made: only lines, planes and cubes have layers".into());
            }
            Kind::Volume => ([MAX_VOLUME_SIDE; 3], 1),
            Kind::Plane if self.layers.is_none() && self.levels == 1 => (MAX_PLANE, 1),
            Kind::Cube => ([MAX_SIDE; 3], MAX_LAYERS / FACES),
            Kind::Line | Kind::Plane => ([MAX_SIDE; 3], MAX_LAYERS),
        };
        let mut axes = ["width", "height", "depth"]
            .iter()
            .zip(self.size)
            .zip(largest);
        if let Some(((name, _), most)) = axes.find(|((_, side), most)| side > most) {
            return refuse(format!("is too large: its {name} can be at most {most}"));
        }
        if self.layers.is_some_and(|layers| layers > most_layers) {
            return refuse(format!("is too large: it can have {most_layers} layers"));
        }
        let most_levels = self.size.into_iter().fold(1, usize::max).ilog2() as usize + 1;
        if self.levels > most_levels {
            return refuse(format!("is too small: it can have {most_levels} levels"));
        }
        Ok(())
    }
}

/// Such as `a plane of 640 x 480 with 3 levels`.
impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height, depth] = self.size;
        match self.kind {
            Kind::Line => write!(f, "a line of {width}"),
            Kind::Plane => write!(f, "a plane of {width} x {height}"),
            Kind::Volume => write!(f, "a volume of {width} x {height} x {depth}"),
            Kind::Cube => write!(f, "a cube of {width} x {height}"),
        }?;
        match self.layers {
            Some(1) => write!(f, " in 1 layer")?,
            Some(layers) => write!(f, " in {layers} layers")?,
            None => {}
        }
        match self.levels {
            1 => Ok(()),
            levels => write!(f, " with {levels} levels"),
        }
    }
}
