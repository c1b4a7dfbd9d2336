//! The argument for a `CUtensorMap`, through which sm_90 and later copy tiles of a buffer.

use crate::api::access::{DeviceRead, DeviceWrite};
use crate::api::device::Device;
use crate::api::element::Element;
use crate::api::pointer::Null;
use crate::engine::argument::Arg;
use crate::engine::region::{Readable, Region, Writable};
use crate::model::error::Result;
use crate::model::tiling::{EncodedMap, Number, TiledTensor, Tiling, refuse};
use std::any::{TypeId, type_name};
use std::fmt;

/// A buffer with its [`Tiling`], for one launch of a kernel that takes a `CUtensorMap`.
///
/// It borrows the buffer, and the launch is ordered as if it had been given the buffer itself.
#[must_use]
pub struct TensorMap<'a> {
    tensor: TiledTensor,
    memory: Memory<'a>,
}

enum Memory<'a> {
    Read(&'a dyn Readable),
    Write(&'a mut dyn Writable),
}

impl<const AXES: usize> Tiling<AXES> {
    /// A map for a kernel that only loads through it.
    ///
    /// # Errors
    /// If the tensor does not fit in `memory`, or is not aligned as a tensor map needs.
    pub fn read<'a, T: Element>(&self, memory: &'a dyn DeviceRead<T>) -> Result<TensorMap<'a>> {
        Ok(TensorMap {
            tensor: self.of_region::<T>(memory.region())?,
            memory: Memory::Read(memory),
        })
    }

    /// A map for a kernel that may also store through it.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn write<'a, T: Element>(
        &self,
        memory: &'a mut dyn DeviceWrite<T>,
    ) -> Result<TensorMap<'a>> {
        Ok(TensorMap {
            tensor: self.of_region::<T>(memory.region())?,
            memory: Memory::Write(memory),
        })
    }

    fn of_region<T: Element>(&self, region: Region<'_>) -> Result<TiledTensor> {
        self.of(number::<T>()?, region.address(), region.bytes())
    }
}

/// A type that the copy engine does not know is moved as an unsigned integer of its size.
fn number<T: Element>() -> Result<Number> {
    let known = [
        (TypeId::of::<i32>(), Number::I32),
        (TypeId::of::<i64>(), Number::I64),
        #[cfg(feature = "half")]
        (TypeId::of::<half::f16>(), Number::F16),
        #[cfg(feature = "half")]
        (TypeId::of::<half::bf16>(), Number::Bf16),
        (TypeId::of::<f32>(), Number::F32),
        (TypeId::of::<f64>(), Number::F64),
    ];
    let known = known.into_iter().find(|(id, _)| *id == TypeId::of::<T>());
    match (known, size_of::<T>()) {
        (Some((_, number)), _) => Ok(number),
        (_, 1) => Ok(Number::U8),
        (_, 2) => Ok(Number::U16),
        (_, 4) => Ok(Number::U32),
        (_, 8) => Ok(Number::U64),
        (_, size) => refuse(format!(
            "`{}` has {size} bytes, and an element must have 1, 2, 4 or 8",
            type_name::<T>()
        )),
    }
}

impl TensorMap<'_> {
    /// The `opaque` words of a `CUtensorMap` that goes inside a struct or a buffer. They are zeros on a
    /// device without tensor maps.
    ///
    /// As with a [`DevicePtr`](crate::DevicePtr), nothing then orders the buffer or keeps it alive.
    pub fn to_words(&self, device: &Device) -> Result<[u64; 16]> {
        let device = device.state;
        let region = match &self.memory {
            Memory::Read(memory) => memory.region(),
            Memory::Write(memory) => memory.region(),
        };
        region.check_device(device)?;
        let (bytes, most) = (self.tensor.tile_bytes(), device.info.shared_bytes);
        if !device.info.is_hopper_or_later {
            return Ok([0; _]);
        } else if bytes > most.into() {
            return refuse(format!(
                "a tile has {bytes} bytes, and a block on {} has {most} of shared memory",
                device.name
            ));
        }
        let _presence = device.enter()?;
        (device.backend.encode_tensor_map(&self.tensor))
            .map_err(|error| device.explain(error, format_args!("making a tensor map")))
    }
}

impl fmt::Debug for TensorMap<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let axes = || (0..self.tensor.axes as usize).rev();
        f.debug_struct("TensorMap")
            .field(
                "shape",
                &Vec::from_iter(axes().map(|it| self.tensor.shape[it])),
            )
            .field(
                "tile",
                &Vec::from_iter(axes().map(|it| self.tensor.tile[it])),
            )
            .finish_non_exhaustive()
    }
}

/// What a stub takes for a `CUtensorMap`: a [`TensorMap`], or `Raw`, which is the generated twin of
/// that struct, with a map that another library made. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tensor map",
    note = "make one with `Tiling::read` or `Tiling::write`"
)]
pub trait TensorMapArgument<Raw>: Bind {}

impl<Raw> TensorMapArgument<Raw> for TensorMap<'_> {}
#[diagnostic::do_not_recommend]
impl<Raw: Element> TensorMapArgument<Raw> for Raw {}

/// Gives the parameter's value, and the memory to order the launch by.
pub trait Bind {
    fn bind_map(&mut self, device: &Device) -> Result<(EncodedMap, Arg<'_>)>;
}

impl Bind for TensorMap<'_> {
    fn bind_map(&mut self, device: &Device) -> Result<(EncodedMap, Arg<'_>)> {
        let words = self.to_words(device)?;
        Ok(match &mut self.memory {
            Memory::Read(memory) => (words, Arg::Read(*memory)),
            Memory::Write(memory) => (words, Arg::Write(*memory)),
        })
    }
}

impl<Raw: Element> Bind for Raw {
    fn bind_map(&mut self, _: &Device) -> Result<(EncodedMap, Arg<'_>)> {
        const { assert!(size_of::<Raw>() == size_of::<EncodedMap>()) };
        let mut words: EncodedMap = [0; _];
        self.encode(bytemuck::cast_slice_mut(&mut words));
        Ok((words, Arg::Read(&Null)))
    }
}

/// The encoded map, and the argument that orders its buffer, for generated code.
pub fn bind_map<'a>(map: &'a mut impl Bind, device: &Device) -> Result<(EncodedMap, Arg<'a>)> {
    map.bind_map(device)
}
