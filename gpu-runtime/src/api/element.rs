//! The types that device memory may hold.

use crate::model::error::Result;
use crate::os::memory;
use std::borrow::Cow;
use std::slice;

/// Plain data, which a buffer can hold.
///
/// Numbers, `bool`, arrays, vector types, [`DevicePtr`](crate::DevicePtr) and the generated twins
/// of C++ types implement it.
///
/// # Safety
/// Do not implement it by hand: its items are hidden, and may change in any release. The only
/// supported way is [`impl_element!`](crate::impl_element), for a [`bytemuck::Pod`] type.
// What our own impls promise: the type has no interior mutability. Any bytes are a valid value of
// it once `normalize` has run over them, or at once if `NEEDS_NORMALIZING` is false. If it has
// padding, it sets `HAS_PADDING` and overrides `encode`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot go in device memory",
    label = "not plain data",
    note = "for a `#[repr(C)]` type of your own, derive `bytemuck::Pod` and write `gpu_runtime::impl_element!(YourType);`"
)]
pub unsafe trait Element: Copy + Send + Sync + 'static {
    /// Whether some bytes are not a valid value, as with `bool`.
    #[doc(hidden)]
    const NEEDS_NORMALIZING: bool = false;

    /// Makes a valid value of one element's bytes, as a kernel left them.
    #[doc(hidden)]
    fn normalize(bytes: &mut [u8]) {
        let _ = bytes;
    }

    /// Whether some of its bytes belong to no field.
    #[doc(hidden)]
    const HAS_PADDING: bool = false;

    /// Writes the fields into one element's worth of zero bytes.
    #[doc(hidden)]
    fn encode(&self, zeroed: &mut [u8]) {
        // SAFETY: a type with padding overrides this, so every byte is initialised.
        zeroed.copy_from_slice(unsafe { raw_bytes(slice::from_ref(self)) });
    }
}

/// Implements [`Element`] for types that are [`bytemuck::Pod`].
///
/// ```
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// #[repr(C)]
/// struct Particle {
///     position: [f32; 3],
///     mass: f32,
/// }
/// gpu_runtime::impl_element!(Particle);
/// ```
#[macro_export]
macro_rules! impl_element {
    ($($ty:ty),+ $(,)?) => {$(
        const _: fn() = $crate::__private::require_pod::<$ty>;
        // SAFETY: a `Pod` type has no padding, and any bytes are a valid value of it.
        unsafe impl $crate::Element for $ty {}
    )+};
}

impl_element!(
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize
);
impl_element!(f32, f64);
#[cfg(feature = "half")]
impl_element!(half::f16, half::bf16);

// SAFETY: one byte, which `normalize` leaves 0 or 1.
unsafe impl Element for bool {
    const NEEDS_NORMALIZING: bool = true;

    fn normalize(bytes: &mut [u8]) {
        for byte in bytes {
            *byte = u8::from(*byte != 0);
        }
    }
}

// SAFETY: an array is its elements and nothing else.
unsafe impl<T: Element, const N: usize> Element for [T; N] {
    const NEEDS_NORMALIZING: bool = T::NEEDS_NORMALIZING;

    fn normalize(bytes: &mut [u8]) {
        normalize_all::<T>(bytes);
    }

    const HAS_PADDING: bool = T::HAS_PADDING;

    fn encode(&self, zeroed: &mut [u8]) {
        match T::HAS_PADDING {
            true => encode_all(self, zeroed),
            // SAFETY: just checked.
            false => zeroed.copy_from_slice(unsafe { raw_bytes(self) }),
        }
    }
}

/// The size of an element. A type without one fails to compile.
pub(crate) const fn size<T: Element>() -> usize {
    const { assert!(size_of::<T>() > 0, "an element needs a size") };
    const { assert!(align_of::<T>() <= 256, "device memory is aligned to 256") };
    size_of::<T>()
}

pub(crate) fn normalize_all<T: Element>(bytes: &mut [u8]) {
    if T::NEEDS_NORMALIZING {
        bytes
            .chunks_exact_mut(size_of::<T>().max(1))
            .for_each(T::normalize);
    }
}

/// The bytes of `values`, with any padding zeroed.
pub(crate) fn bytes_of<T: Element>(values: &[T]) -> Result<Cow<'_, [u8]>> {
    if !T::HAS_PADDING {
        // SAFETY: just checked.
        return Ok(unsafe { raw_bytes(values) }.into());
    }
    let mut bytes = memory::try_repeat(0, size_of_val(values))?;
    encode_all(values, &mut bytes);
    Ok(bytes.into())
}

fn encode_all<T: Element>(values: &[T], zeroed: &mut [u8]) {
    for (value, zeroed) in values.iter().zip(zeroed.chunks_mut(size_of::<T>().max(1))) {
        value.encode(zeroed);
    }
}

/// # Safety
/// `T` has no padding.
unsafe fn raw_bytes<T>(values: &[T]) -> &[u8] {
    // SAFETY: without padding, every byte is initialised.
    unsafe { slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}
