//! Makes elements of the user's types, and moves elements as words.

use core::mem::MaybeUninit;
use gpu_abi::element::Element;

/// Implements [`Element`](trait@Element) for types that are `bytemuck::Pod`.
///
/// It serves a struct with fields from a crate that knows bytemuck and not this one. Your crate must
/// depend on `bytemuck`.
///
/// ```
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// #[repr(C)]
/// struct Particle {
///     position: [f32; 3],
///     mass: f32,
/// }
/// gpu_kernel::impl_element!(Particle);
/// ```
#[macro_export]
macro_rules! impl_element {
    ($($ty:ty),+ $(,)?) => {$(
        const _: fn($ty) -> $ty = ::bytemuck::cast::<$ty, $ty>;
        // SAFETY: only a `Pod` type can be cast both ways. It has no padding, and any bytes are a
        // valid value of it.
        unsafe impl $crate::Element for $ty {}
    )+};
}

/// What `#[derive(Element)]` expands to. It is `unsafe` because it pastes tokens into an `unsafe impl`.
#[doc(hidden)]
#[macro_export]
macro_rules! __element {
    (unsafe [$($generics:tt)*] $name:ty [$($bounds:tt)*] $($field:tt: $ty:ty,)*) => {
        // SAFETY: it is a struct of elements, each of which is normalised and encoded in its place.
        unsafe impl<$($generics)*> $crate::Element for $name
        where
            $($bounds)* $($ty: $crate::Element,)*
            Self: ::core::marker::Copy + ::core::marker::Send + ::core::marker::Sync + 'static,
        {
            const NEEDS_NORMALIZING: bool = false $(|| <$ty as $crate::Element>::NEEDS_NORMALIZING)*;
            const HAS_PADDING: bool = 0 $(+ ::core::mem::size_of::<$ty>())* != ::core::mem::size_of::<Self>()
                $(|| <$ty as $crate::Element>::HAS_PADDING)*;
            const BOOLS: $crate::__private::Bools = $crate::__private::Bools::Fields(&[
                $($crate::__private::Bools::field::<$ty>(::core::mem::offset_of!(Self, $field))),*
            ]);

            #[inline]
            fn normalize(_bytes: &mut [u8]) {
                $($crate::__private::normalize_field::<$ty>(_bytes, ::core::mem::offset_of!(Self, $field));)*
            }

            #[inline]
            fn encode(&self, _bytes: &mut [u8]) {
                // Another macro may have changed the struct since the derive saw it.
                let _ = || Self { $($field: self.$field),* };
                $($crate::__private::encode_field::<$ty>(self.$field, _bytes, ::core::mem::offset_of!(Self, $field));)*
            }
        }
    };
}

/// Room for a value that is a whole number of 32-bit words.
#[repr(C, align(4))]
struct Words<T>(MaybeUninit<T>);

/// Passes each word of a value through `exchange`, which may return any bits.
#[inline]
pub(crate) fn exchange_words<T: Element>(value: T, exchange: impl Fn(u32) -> u32) -> T {
    let mut words = MaybeUninit::<Words<T>>::uninit();
    let start = words.as_mut_ptr();
    // SAFETY: `words` is initialised, aligned for words and for `T`, and never gets padding.
    unsafe {
        // In place, since moving a value need not keep the bytes of its padding.
        start.write_bytes(0, 1);
        match T::HAS_PADDING {
            true => value.encode(core::slice::from_raw_parts_mut(
                start.cast(),
                size_of::<T>(),
            )),
            false => start.cast::<T>().write(value),
        }
        let one = |index: usize| {
            let word = start.cast::<u32>().add(index);
            word.write(exchange(word.read()));
        };
        // The CPU does not unroll a loop that waits for other lanes.
        match const { size_of::<Words<T>>() / 4 } {
            1 => one(0),
            2 => (one(0), one(1)).0,
            count => (0..count).for_each(one),
        }
        normalized(start.cast())
    }
}

/// # Safety
/// `value` leads to initialised bytes that may be changed.
#[inline]
pub(crate) unsafe fn normalized<T: Element>(value: *mut T) -> T {
    // SAFETY: any bytes are an element once they are normalised.
    unsafe {
        if T::NEEDS_NORMALIZING {
            T::normalize(core::slice::from_raw_parts_mut(
                value.cast(),
                size_of::<T>(),
            ));
        }
        value.read()
    }
}
