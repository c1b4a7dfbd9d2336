//! Launches a kernel that was chosen at run time, with its signature checked then.

use crate::api::access::{DeviceRead, DeviceWrite, UntypedRead, UntypedWrite};
use crate::api::element::Element;
use crate::api::launch;
use crate::api::module::Kernel;
use crate::api::queue::Queue;
use crate::api::texture::parameter::bound;
use crate::api::texture::{SurfaceHandle, TextureHandle, UntypedSurface, UntypedTexture};
use crate::api::typed::tensor_map::{Bind, TensorMap};
use crate::engine::argument::{Arg, PerArgument};
use crate::model::error::{Error, Result};
use crate::model::launch::Launch;
use crate::model::table::{ParamKind, ParamTable};
use crate::model::tiling::EncodedMap;
use smallvec::{SmallVec, smallvec};
use std::any::{TypeId, type_name};
use std::fmt;

/// One argument for [`Kernel::launch`].
pub struct Argument<'a> {
    form: Form<'a>,
    /// The type of the value, or of the memory's elements.
    type_id: TypeId,
    type_name: &'static str,
}

enum Form<'a> {
    /// Words, so that the bytes are aligned for any scalar.
    Value {
        words: SmallVec<[u128; 2]>,
        size: usize,
    },
    Read(&'a dyn UntypedRead),
    Write(&'a mut dyn UntypedWrite),
    Texture(&'a dyn UntypedTexture),
    Surface(&'a mut dyn UntypedSurface),
    /// With room for its words.
    TensorMap(Box<(TensorMap<'a>, EncodedMap)>),
}

impl<'a> Argument<'a> {
    /// A copy of `value`, for a parameter of exactly its type.
    pub fn value<T: Element>(value: &T) -> Self {
        let size = size_of::<T>();
        let mut words: SmallVec<_> = smallvec![0; size.div_ceil(size_of::<u128>())];
        value.encode(&mut bytemuck::cast_slice_mut(&mut words)[..size]);
        Self::of::<T>(Form::Value { words, size })
    }

    /// Memory for a `const T*`, a `const void*` or a `gpu::span<const T>`.
    pub fn read<T: Element>(memory: &'a dyn DeviceRead<T>) -> Self {
        Self::of::<T>(Form::Read(memory))
    }

    /// Memory for any pointer to `T` or `void`, or any span of `T`.
    pub fn write<T: Element>(memory: &'a mut dyn DeviceWrite<T>) -> Self {
        Self::of::<T>(Form::Write(memory))
    }

    /// A texture, for a `cudaTextureObject_t`.
    pub fn texture(texture: &'a dyn UntypedTexture) -> Self {
        Self::of::<TextureHandle>(Form::Texture(texture))
    }

    /// A surface, for a `cudaSurfaceObject_t`.
    pub fn surface(surface: &'a mut dyn UntypedSurface) -> Self {
        Self::of::<SurfaceHandle>(Form::Surface(surface))
    }

    /// A map, for a `CUtensorMap`.
    pub fn tensor_map(map: TensorMap<'a>) -> Self {
        Self::of::<EncodedMap>(Form::TensorMap(Box::new((map, [0; _]))))
    }

    fn of<T: Element>(form: Form<'a>) -> Self {
        Self {
            form,
            type_id: TypeId::of::<T>(),
            type_name: type_name::<T>(),
        }
    }

    fn fits(&self, param: &ParamTable) -> bool {
        let form_fits = match self.form {
            Form::Value { .. } => param.kind == ParamKind::Value,
            Form::Read(_) => matches!(param.kind, ParamKind::Read | ParamKind::ReadSpan),
            Form::Write(_) => !matches!(
                param.kind,
                ParamKind::Value | ParamKind::Texture | ParamKind::Surface
            ),
            Form::Texture(_) => param.kind == ParamKind::Texture,
            Form::Surface(_) => param.kind == ParamKind::Surface,
            // Its twin has no one type, so it is known by its layout.
            Form::TensorMap(_) => return param.size == 128 && param.align >= 64,
        };
        form_fits && param.type_id.is_none_or(|id| id() == self.type_id)
    }

    /// Adds to `unpassed` the memory that the value stands for.
    fn untyped<'s>(
        &'s mut self,
        queue: &dyn Queue,
        unpassed: &mut Vec<Arg<'s>>,
    ) -> Result<Arg<'s>> {
        Ok(match &mut self.form {
            Form::Value { words, size } => {
                Arg::value(&bytemuck::cast_slice::<_, u8>(words)[..*size])
            }
            Form::Read(memory) => Arg::Read(*memory),
            Form::Write(memory) => Arg::Write(*memory),
            Form::Texture(texture) => bound(*texture),
            Form::Surface(surface) => bound(*surface),
            Form::TensorMap(map) => {
                let (map, room) = &mut **map;
                let (words, memory) = map.bind_map(queue.device())?;
                *room = words;
                unpassed.push(memory);
                Arg::value(room)
            }
        })
    }
}

impl fmt::Debug for Argument<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let form = match self.form {
            Form::Value { .. } => "a value",
            Form::Read(_) => "read-only memory",
            Form::Write(_) => "writable memory",
            Form::Texture(_) => return f.write_str("a texture"),
            Form::Surface(_) => return f.write_str("a surface"),
            Form::TensorMap(_) => return f.write_str("a tensor map"),
        };
        write!(f, "{form} of {}", self.type_name)
    }
}

impl Kernel {
    /// Launches the kernel, as its stub would.
    ///
    /// # Errors
    /// If the arguments' number, types or mutability do not fit the signature, and wherever the stub
    /// would fail.
    ///
    /// # Safety
    /// With these arguments and this launch, the kernel must stay inside the memory that it is
    /// given, write only what came from [`Argument::write`], and have no data race.
    pub unsafe fn launch<'a>(
        &self,
        queue: &dyn Queue,
        launch: Launch,
        mut arguments: impl AsMut<[Argument<'a>]>,
    ) -> Result<()> {
        let arguments = arguments.as_mut();
        self.check(arguments)?;
        let (mut args, mut unpassed) = (PerArgument::new(), Vec::new());
        for argument in arguments {
            args.push(argument.untyped(queue, &mut unpassed)?);
        }
        args.extend(unpassed);
        // SAFETY: the arguments fit the parameters, and the caller vouches for the kernel.
        unsafe { launch::launch(queue, self.module, self.index, launch, &mut args) }
    }

    fn check(&self, arguments: &[Argument<'_>]) -> Result<()> {
        let (signature, params) = (self.signature(), self.table().params);
        if arguments.len() != params.len() {
            return Err(Error::invalid(format!(
                "`{signature}` takes {} arguments, but was given {}",
                params.len(),
                arguments.len()
            )));
        }
        let mut pairs = params.iter().zip(arguments).zip(1..);
        match pairs.find(|((param, argument), _)| !argument.fits(param)) {
            Some(((param, argument), position)) => Err(Error::invalid(format!(
                "argument {position} does not fit `{signature}`: `{} {}` was given {argument:?}",
                param.spelling, param.name
            ))),
            None => Ok(()),
        }
    }
}
