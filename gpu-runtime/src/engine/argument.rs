//! A launch's arguments, with their types erased.

use super::failure::Access;
use super::region::{Readable, Writable};
use super::texture::Binding;
use smallvec::SmallVec;
use std::marker::PhantomData;
use std::sync::Arc;

/// A list with one entry per argument, on the stack for all but freakish kernels.
pub(crate) type PerArgument<T> = SmallVec<[T; 64]>;

/// One argument of a launch.
pub enum Arg<'a> {
    /// Bytes to pass as they are.
    Value(Bytes<'a>),
    /// Memory that the kernel reads, for a pointer or a span.
    Read(&'a dyn Readable),
    /// Memory that the kernel may write, for a pointer or a span.
    Write(&'a mut dyn Writable),
    /// Memory that the kernel sets every byte of, and does not read.
    Overwrite(&'a mut dyn Writable),
    /// A texture or a surface, or a null handle.
    Binding(Option<&'a Arc<Binding>>),
}

/// A borrowed value of any type.
#[derive(Clone, Copy)]
pub struct Bytes<'a> {
    pub(super) start: *const u8,
    pub(super) len: usize,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Arg<'a> {
    /// Passes the bytes of `value`.
    #[inline]
    pub fn value<T: ?Sized>(value: &'a T) -> Self {
        Self::Value(Bytes {
            start: std::ptr::from_ref(value).cast(),
            len: size_of_val(value),
            borrow: PhantomData,
        })
    }

    pub(crate) fn memory(&self) -> Option<&dyn Readable> {
        match self {
            Self::Value(_) => None,
            Self::Read(memory) => Some(*memory),
            Self::Write(memory) | Self::Overwrite(memory) => Some(&**memory),
            Self::Binding(binding) => Some(&***binding.as_ref()?),
        }
    }

    #[inline]
    pub(crate) fn access(&self) -> Option<Access<'_>> {
        let reads = !matches!(self, Self::Overwrite(_));
        let writes = match self {
            Self::Binding(binding) => binding.is_some_and(|it| it.writes),
            other => !matches!(other, Self::Read(_)),
        };
        self.memory()?.region().access(reads, writes)
    }
}
