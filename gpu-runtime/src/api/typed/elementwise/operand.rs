//! What may be passed to an elementwise function.

use crate::api::access::{DeviceRead, DeviceWrite, UntypedRead, UntypedWrite};
use crate::api::element::Element;
use crate::api::memory::{Buffer, PinnedBuffer, View, ViewMut};
use std::marker::PhantomData;
use std::sync::Arc;

/// An element type of elementwise functions: `bool`, an integer of up to 64 bits, or a float.
pub trait Scalar: Element + sealed::Sealed {}

mod sealed {
    pub trait Sealed: bytemuck::NoUninit {}
}

macro_rules! scalars {
    ($($ty:ty),*) => {$(
        impl sealed::Sealed for $ty {}
        impl Scalar for $ty {}
    )*};
}
scalars!(
    bool, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f32, f64
);
#[cfg(feature = "half")]
scalars!(half::f16, half::bf16);

/// An operand of an elementwise function, with elements of type `T`.
///
/// It is a `T`, which stands for every element, or a reference to device memory or to a host slice,
/// array or `Vec`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an operand of `{T}`",
    note = "an operand is a scalar, or a reference to a buffer, a view or a host slice"
)]
pub trait Operand<T> {
    #[doc(hidden)]
    fn source(&self) -> Source<'_, T>;
}

/// An operand whose element type the compiler has checked.
pub struct Source<'a, T>(Input<'a>, PhantomData<T>);

/// An operand, as the launch needs it.
pub struct Input<'a> {
    pub(super) place: Place<'a>,
    pub(super) element_size: usize,
}

pub(super) enum Place<'a> {
    /// Its bytes, in the low end.
    Scalar(u64),
    Host(&'a [u8]),
    Device(&'a dyn UntypedRead),
    /// To be overwritten.
    Written(&'a mut dyn UntypedWrite),
    /// Was `Written`, until its memory was taken for the output.
    Output,
}

impl<'a, T> Source<'a, T> {
    fn new(place: Place<'a>) -> Self {
        let element_size = size_of::<T>();
        Self(
            Input {
                place,
                element_size,
            },
            PhantomData,
        )
    }

    /// Forgets the type, so that operands of different types can share a list.
    pub fn input(self) -> Input<'a> {
        self.0
    }
}

impl<T: Scalar> Operand<T> for T {
    fn source(&self) -> Source<'_, T> {
        let mut bytes = [0; 8];
        bytes[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(self));
        Source::new(Place::Scalar(u64::from_le_bytes(bytes)))
    }
}

impl<T: Scalar> Operand<T> for &[T] {
    fn source(&self) -> Source<'_, T> {
        Source::new(Place::Host(bytemuck::cast_slice(self)))
    }
}

impl<T: Scalar, const N: usize> Operand<T> for &[T; N] {
    fn source(&self) -> Source<'_, T> {
        Source::new(Place::Host(bytemuck::cast_slice(*self)))
    }
}

impl<T: Scalar> Operand<T> for &Vec<T> {
    fn source(&self) -> Source<'_, T> {
        Source::new(Place::Host(bytemuck::cast_slice(self)))
    }
}

// A blanket impl over `&M` would overlap the one for scalars, which lets literals infer their type.
macro_rules! device_operands {
    ($($ty:ty),*) => {$(
        impl<T: Scalar> Operand<T> for $ty {
            fn source(&self) -> Source<'_, T> {
                Source::new(Place::Device(self))
            }
        }
    )*};
}
device_operands!(
    &Buffer<T>,
    &Arc<Buffer<T>>,
    &PinnedBuffer<T>,
    &View<'_, T>,
    &ViewMut<'_, T>,
    &(dyn DeviceRead<T> + '_)
);

/// The role of an operand that is only read.
pub struct Read;

/// The role of an operand that is overwritten with elements of type `T`.
pub struct Written<T>(PhantomData<T>);

/// An operand of an in-place call. The compiler infers `Role`.
pub trait InPlaceOperand<T, Role> {
    /// The operand, with its right to write if it has one.
    fn source(&mut self) -> Source<'_, T>;
}

impl<T, X: Operand<T>> InPlaceOperand<T, Read> for X {
    fn source(&mut self) -> Source<'_, T> {
        Operand::source(self)
    }
}

impl<T: Scalar, M: DeviceWrite<T> + ?Sized> InPlaceOperand<T, Written<T>> for &mut M {
    fn source(&mut self) -> Source<'_, T> {
        Source::new(Place::Written(self))
    }
}

/// A list of roles, `(First, (Second, ()))`, in which exactly one is `Written<T>`.
#[diagnostic::on_unimplemented(
    message = "an in-place call needs exactly one `&mut` operand, of the result's type `{T}`",
    label = "pass the operand to overwrite as `&mut`, and the others as `&`"
)]
pub trait OneWritten<T> {}

#[diagnostic::do_not_recommend]
impl<T, Rest: OneWritten<T>> OneWritten<T> for (Read, Rest) {}
#[diagnostic::do_not_recommend]
impl<T, Rest: AllRead> OneWritten<T> for (Written<T>, Rest) {}

/// A list of roles in which none is written.
pub trait AllRead {}

impl AllRead for () {}
impl<Rest: AllRead> AllRead for (Read, Rest) {}
