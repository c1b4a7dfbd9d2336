//! The types that device memory may hold.

use crate::model::error::Result;
use crate::os::memory;
use gpu_abi::element::{encode_all, raw_bytes};
use std::borrow::Cow;

pub use gpu_abi::element::Element;
pub(crate) use gpu_abi::element::normalize_all;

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

/// The size of an element. A type without one fails to compile.
pub(crate) const fn size<T: Element>() -> usize {
    const { assert!(size_of::<T>() > 0, "an element needs a size") };
    const { assert!(align_of::<T>() <= 256, "device memory is aligned to 256") };
    size_of::<T>()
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
