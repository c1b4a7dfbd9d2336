//! NVIDIA's arrays, texture objects and surface objects.
//!
//! HIP's are not used. AMD's data-centre GPUs have no texture units, and the others round otherwise.

use super::Context;
use super::api::{self, Handle};
use super::context::Entered;
use crate::backend::{Backend, Stream};
use crate::model::error::{Error, Result};
use crate::model::texture::{Channel, Direction, Extent, Filter, Format, Rows, Sampler};
use gpu_abi::texture::{AddressMode, Geometry};
use std::ffi::{c_int, c_uint};
use std::sync::Arc;

functions! {
    TextureApi {
        array_create: "cuArray3DCreate_v2" fn(*mut Handle, *const ArrayDescription);
        array_destroy: "cuArrayDestroy" fn(Handle);
        mipmap_create: "cuMipmappedArrayCreate" fn(*mut Handle, *const ArrayDescription, c_uint);
        mipmap_level: "cuMipmappedArrayGetLevel" fn(*mut Handle, Handle, c_uint);
        mipmap_destroy: "cuMipmappedArrayDestroy" fn(Handle);
        copy: "cuMemcpy3DAsync_v2" fn(*const BoxCopy, Handle);
        texture_create: "cuTexObjectCreate"
            fn(*mut u64, *const Resource, *const Sampling, *const u8);
        texture_destroy: "cuTexObjectDestroy" fn(u64);
        surface_create: "cuSurfObjectCreate" fn(*mut u64, *const Resource);
        surface_destroy: "cuSurfObjectDestroy" fn(u64);
    }
}

constants! {
    U8: c_uint = 0x01, "CU_AD_FORMAT_UNSIGNED_INT8";
    U16: c_uint = 0x02, "CU_AD_FORMAT_UNSIGNED_INT16";
    U32: c_uint = 0x03, "CU_AD_FORMAT_UNSIGNED_INT32";
    I8: c_uint = 0x08, "CU_AD_FORMAT_SIGNED_INT8";
    I16: c_uint = 0x09, "CU_AD_FORMAT_SIGNED_INT16";
    I32: c_uint = 0x0a, "CU_AD_FORMAT_SIGNED_INT32";
    F16: c_uint = 0x10, "CU_AD_FORMAT_HALF";
    F32: c_uint = 0x20, "CU_AD_FORMAT_FLOAT";

    LAYERED: c_uint = 1, "CUDA_ARRAY3D_LAYERED";
    WRITABLE: c_uint = 2, "CUDA_ARRAY3D_SURFACE_LDST";
    CUBEMAP: c_uint = 4, "CUDA_ARRAY3D_CUBEMAP";

    ARRAY: c_int = 0, "CU_RESOURCE_TYPE_ARRAY";
    MIPMAP: c_int = 1, "CU_RESOURCE_TYPE_MIPMAPPED_ARRAY";
    LINEAR: c_int = 2, "CU_RESOURCE_TYPE_LINEAR";
    PITCHED: c_int = 3, "CU_RESOURCE_TYPE_PITCH2D";

    IN_ARRAY: c_int = 3, "CU_MEMORYTYPE_ARRAY";
    AT_ADDRESS: c_int = 4, "CU_MEMORYTYPE_UNIFIED";

    POINT_FILTER: c_int = 0, "CU_TR_FILTER_MODE_POINT";
    LINEAR_FILTER: c_int = 1, "CU_TR_FILTER_MODE_LINEAR";
    READS_INTEGERS: c_uint = 0x01, "CU_TRSF_READ_AS_INTEGER";
    NORMALIZED_COORDINATES: c_uint = 0x02, "CU_TRSF_NORMALIZED_COORDINATES";
    BLENDS_LEVELS_FULLY: c_uint = 0x20, "CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION";
}

/// `CUDA_ARRAY3D_DESCRIPTOR`.
#[repr(C)]
pub(super) struct ArrayDescription {
    /// 0 for an axis that it lacks.
    size: [usize; 3],
    format: c_uint,
    channels: c_uint,
    flags: c_uint,
}

/// `CUDA_RESOURCE_DESC`. The members of its union start alike, and end in zeros.
#[derive(Default)]
#[repr(C)]
pub(super) struct Resource {
    kind: c_int,
    /// An array, a mipmap or an address.
    memory: u64,
    format: c_uint,
    channels: c_uint,
    /// The bytes, or else the width, the height and the bytes of a row.
    sizes: [usize; 3],
    reserved: [u64; 11],
    flags: c_uint,
}

/// `CUDA_TEXTURE_DESC`.
#[derive(Default)]
#[repr(C)]
pub(super) struct Sampling {
    address: [c_int; 3],
    filter: c_int,
    flags: c_uint,
    anisotropy: c_uint,
    mipmap_filter: c_int,
    level_bias: f32,
    first_level: f32,
    last_level: f32,
    border: [f32; 4],
    reserved: [c_int; 12],
}

/// `CUDA_MEMCPY3D`.
#[repr(C)]
pub(super) struct BoxCopy {
    from: CopyEnd,
    to: CopyEnd,
    /// The first counts bytes.
    size: [usize; 3],
}

#[derive(Default)]
#[repr(C)]
struct CopyEnd {
    start: [usize; 3],
    level: usize,
    kind: c_int,
    host: u64,
    address: u64,
    array: u64,
    reserved: u64,
    row_bytes: usize,
    rows: usize,
}

/// Those of one GPU.
#[derive(Clone, Copy)]
pub(crate) struct TextureUnits(pub(super) &'static Context);

/// An image in the hardware's own layout. Dropped only when no work uses it.
pub(crate) struct Array {
    units: TextureUnits,
    handle: Handle,
    extent: Extent,
    format: Format,
}

/// A texture or a surface. Dropped only when no work uses it.
pub(crate) struct Object {
    pub handle: u64,
    units: TextureUnits,
    is_surface: bool,
    _array: Option<Arc<Array>>,
}

impl TextureUnits {
    fn enter(self) -> Result<(Entered, &'static TextureApi)> {
        let api = self.0.driver.textures.as_ref().map_err(Error::clone)?;
        Ok((self.0.enter()?, api))
    }

    /// A drop has no second chance, so it tries even if the context could not be selected.
    fn enter_to_release(self) -> Option<(Option<Entered>, &'static TextureApi)> {
        let (on, api) = (self.0.enter().ok(), self.0.driver.textures.as_ref().ok()?);
        (!self.0.is_lost()).then_some((on, api))
    }

    pub fn new_array(self, extent: Extent, format: Format) -> Result<Arc<Array>> {
        let [width, height, slices] = extent.sides();
        let (height, slices, flags) = match extent.geometry() {
            Geometry::Buffer | Geometry::Line => (0, 0, 0),
            Geometry::Plane => (height, 0, 0),
            Geometry::Volume => (height, slices, 0),
            Geometry::Cube => (height, slices, CUBEMAP),
            Geometry::Lines => (0, slices, LAYERED),
            Geometry::Planes => (height, slices, LAYERED),
            Geometry::Cubes => (height, slices, CUBEMAP | LAYERED),
        };
        let description = ArrayDescription {
            size: [width, height, slices],
            format: code_of(format),
            channels: format.channels,
            flags: flags | WRITABLE,
        };
        let ((on, api), mut handle) = (self.enter()?, Handle::NULL);
        // SAFETY: `handle` is there to be written.
        let created = unsafe {
            match extent.levels() as c_uint {
                1 => call!(on, api.array_create, &mut handle, &description),
                levels => call!(on, api.mipmap_create, &mut handle, &description, levels),
            }
        };
        if created.as_ref().map_err(Error::driver_code) == Err(Some(api::OUT_OF_MEMORY)) {
            let levels = (0..extent.levels()).map(|it| extent.level(it).texels());
            let bytes = levels.sum::<usize>() * format.bytes();
            return Err(Error::out_of_memory(bytes, self.0.free_memory()?));
        }
        created?;
        Ok(Arc::new(Array {
            units: self,
            handle,
            extent,
            format,
        }))
    }

    /// A texture over the device memory at `address`.
    pub fn texture_over(
        self,
        address: u64,
        rows: Rows,
        format: Format,
        sampler: Sampler,
    ) -> Result<Object> {
        let row_bytes = rows.pitch * format.bytes();
        let (kind, sizes) = match rows.geometry {
            Geometry::Buffer => (LINEAR, [row_bytes, 0, 0]),
            _ => (PITCHED, [rows.width, rows.height, row_bytes]),
        };
        let resource = Resource {
            kind,
            memory: address,
            format: code_of(format),
            channels: format.channels,
            sizes,
            ..Resource::default()
        };
        self.new_object(&resource, Some(&sampling(sampler, format, 1)), None)
    }

    /// A surface, unless there is a way to sample.
    fn new_object(
        self,
        resource: &Resource,
        sampling: Option<&Sampling>,
        array: Option<Arc<Array>>,
    ) -> Result<Object> {
        let ((on, api), mut handle, no_view) = (self.enter()?, 0, std::ptr::null());
        // SAFETY: `handle` is there to be written, and the resource is this context's.
        unsafe {
            match sampling {
                Some(it) => call!(on, api.texture_create, &mut handle, resource, it, no_view)?,
                None => call!(on, api.surface_create, &mut handle, resource)?,
            }
        }
        Ok(Object {
            handle,
            units: self,
            is_surface: sampling.is_none(),
            _array: array,
        })
    }
}

impl Array {
    pub fn texture(self: &Arc<Self>, sampler: Sampler) -> Result<Object> {
        let levels = self.extent.levels();
        let resource = Resource {
            kind: if levels == 1 { ARRAY } else { MIPMAP },
            memory: self.handle.0 as u64,
            ..Resource::default()
        };
        let sampling = sampling(sampler, self.format, levels);
        (self.units).new_object(&resource, Some(&sampling), Some(self.clone()))
    }

    pub fn surface(self: &Arc<Self>, level: usize) -> Result<Object> {
        let resource = Resource {
            kind: ARRAY,
            memory: self.level(level)?.0 as u64,
            ..Resource::default()
        };
        self.units.new_object(&resource, None, Some(self.clone()))
    }

    fn level(&self, index: usize) -> Result<Handle> {
        let mut level = self.handle;
        if self.extent.levels() > 1 {
            let (on, api) = self.units.enter()?;
            // SAFETY: `level` is there to be written. The mipmap owns it.
            unsafe {
                call!(
                    on,
                    api.mipmap_level,
                    &mut level,
                    self.handle,
                    index as c_uint
                )?
            };
        }
        Ok(level)
    }

    /// Copies a whole level.
    ///
    /// # Safety
    /// The stream is this GPU's, and that many bytes at `address` stay valid until it has run.
    pub unsafe fn copy(
        &self,
        stream: &dyn Stream,
        level: usize,
        address: u64,
        direction: Direction,
    ) -> Result<()> {
        let [width, rows, slices] = self.extent.level(level).sides();
        let row_bytes = width * self.format.bytes();
        let image = CopyEnd {
            kind: IN_ARRAY,
            array: self.level(level)?.0 as u64,
            ..CopyEnd::default()
        };
        let plain = CopyEnd {
            kind: AT_ADDRESS,
            address,
            row_bytes,
            rows,
            ..CopyEnd::default()
        };
        let (from, to) = match direction {
            Direction::ToImage => (plain, image),
            Direction::FromImage => (image, plain),
        };
        let size = [row_bytes, rows, slices];
        let stream = stream
            .raw()
            .ok_or_else(|| Error::invalid("it is no GPU's stream"))?;
        let (on, api) = self.units.enter()?;
        // SAFETY: the caller promises the stream and the memory.
        unsafe { call!(on, api.copy, &BoxCopy { from, to, size }, Handle(stream)) }
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        if let Some((_on, api)) = self.units.enter_to_release() {
            let destroy = match self.extent.levels() {
                1 => &api.array_destroy,
                _ => &api.mipmap_destroy,
            };
            // SAFETY: we created it, and this is its last use.
            unsafe { (destroy.call)(self.handle) };
        }
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        if let Some((_on, api)) = self.units.enter_to_release() {
            let destroy = match self.is_surface {
                true => &api.surface_destroy,
                false => &api.texture_destroy,
            };
            // SAFETY: we created it, and this is its last use.
            unsafe { (destroy.call)(self.handle) };
        }
    }
}

fn code_of(format: Format) -> c_uint {
    match format.channel {
        Channel::U8 => U8,
        Channel::I8 => I8,
        Channel::U16 => U16,
        Channel::I16 => I16,
        Channel::U32 => U32,
        Channel::I32 => I32,
        Channel::F16 => F16,
        Channel::F32 => F32,
    }
}

fn sampling(sampler: Sampler, format: Format, levels: usize) -> Sampling {
    let filter = |filter| match filter {
        Filter::Point => POINT_FILTER,
        Filter::Linear => LINEAR_FILTER,
    };
    let flag = |is_set: bool, flag: c_uint| if is_set { flag } else { 0 };
    let reads_integers = !format.channel.is_float() && !sampler.has_normalized_reads;
    Sampling {
        address: sampler.address.map(|it| AddressMode::from(it) as c_int),
        filter: filter(sampler.filter),
        flags: flag(reads_integers, READS_INTEGERS)
            | flag(sampler.has_normalized_coordinates, NORMALIZED_COORDINATES)
            | flag(levels > 1, BLENDS_LEVELS_FULLY),
        mipmap_filter: filter(sampler.mipmap_filter),
        last_level: (levels - 1) as f32,
        ..Sampling::default()
    }
}
