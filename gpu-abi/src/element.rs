//! The types that device memory may hold.

use core::slice;

/// Plain data, which a buffer can hold.
///
/// Numbers, `bool`, arrays, vector types, `DevicePtr` and the generated twins of kernels' types
/// implement it. It is one trait in `gpu-runtime` and in `gpu-kernel`.
///
/// # Safety
/// Do not implement it by hand: its items are hidden, and may change in any release. The
/// supported ways are `impl_element!`, for a `bytemuck::Pod` type, and `gpu-kernel`'s derive.
// What our own impls promise: the type has no interior mutability. Any bytes are a valid value of
// it once `normalize` has run over them, or at once if `NEEDS_NORMALIZING` is false. If it has
// padding, it sets `HAS_PADDING` and overrides `encode`. `BOOLS` lists each `bool` in it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot go in device memory",
    label = "not plain data",
    note = "for a `#[repr(C)]` type of your own, derive `bytemuck::Pod` and write `gpu_runtime::impl_element!(YourType);`, or derive `gpu_kernel::Element`"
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

    /// Where its `bool`s are.
    #[doc(hidden)]
    const BOOLS: Bools = Bools::None;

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

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        // SAFETY: a number has no padding, and any bytes are one.
        unsafe impl Element for $ty {}
    )*};
}

numbers!(u8, u16, u32, u64, u128, usize, f32);
numbers!(i8, i16, i32, i64, i128, isize, f64);
#[cfg(feature = "half")]
numbers!(half::f16, half::bf16);

// SAFETY: one byte, which `normalize` leaves 0 or 1.
unsafe impl Element for bool {
    const NEEDS_NORMALIZING: bool = true;
    const BOOLS: Bools = Bools::Itself;

    fn normalize(bytes: &mut [u8]) {
        for byte in bytes {
            *byte = u8::from(*byte != 0);
        }
    }
}

// SAFETY: an array is its elements and nothing else.
unsafe impl<T: Element, const N: usize> Element for [T; N] {
    const NEEDS_NORMALIZING: bool = T::NEEDS_NORMALIZING;
    const BOOLS: Bools = Bools::Repeated(size_of::<T>(), &T::BOOLS);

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

/// Which bytes of a type are `bool`s, in a form that constants can compare.
///
/// A kernel in Rust takes each to be 0 or 1. So the host's type for its data must have just the same.
#[derive(Clone, Copy, Debug)]
pub enum Bools {
    /// No byte is.
    None,
    /// The type is `bool`.
    Itself,
    /// An array, with the size of an element.
    Repeated(usize, &'static Bools),
    /// A struct, with the offset and the size of each field.
    Fields(&'static [(usize, usize, Bools)]),
}

impl Bools {
    /// An entry of [`Bools::Fields`].
    pub const fn field<F: Element>(offset: usize) -> (usize, usize, Self) {
        (offset, size_of::<F>(), F::BOOLS)
    }

    /// Whether they are those of `T`.
    pub const fn are_those_of<T: Element>(&self) -> bool {
        let mut byte = 0;
        if matches!(self, Self::None) {
            return !T::NEEDS_NORMALIZING;
        }
        while byte < size_of::<T>() && self.has(byte) == T::BOOLS.has(byte) {
            byte += 1;
        }
        byte == size_of::<T>()
    }

    const fn has(&self, byte: usize) -> bool {
        match *self {
            Self::None => false,
            Self::Itself => true,
            Self::Repeated(size, element) => element.has(byte % size),
            Self::Fields(mut fields) => {
                while let [(offset, size, field), rest @ ..] = fields {
                    if byte >= *offset && byte - *offset < *size {
                        return field.has(byte - *offset);
                    }
                    fields = rest;
                }
                false
            }
        }
    }
}

/// Writes one field of a struct that is being encoded.
#[inline]
pub fn encode_field<F: Element>(value: F, bytes: &mut [u8], offset: usize) {
    let bytes = &mut bytes[offset..][..size_of::<F>()];
    // A union's earlier member may have left something where this one has padding.
    bytes.fill(0);
    value.encode(bytes);
}

/// Normalises one field of a struct.
#[inline]
pub fn normalize_field<F: Element>(bytes: &mut [u8], offset: usize) {
    if F::NEEDS_NORMALIZING {
        F::normalize(&mut bytes[offset..][..size_of::<F>()]);
    }
}

/// Makes valid values of whole elements' bytes.
pub fn normalize_all<T: Element>(bytes: &mut [u8]) {
    if T::NEEDS_NORMALIZING {
        bytes
            .chunks_exact_mut(size_of::<T>().max(1))
            .for_each(T::normalize);
    }
}

/// Writes each value's fields, and leaves the zeros between them.
pub fn encode_all<T: Element>(values: &[T], zeroed: &mut [u8]) {
    for (value, zeroed) in values.iter().zip(zeroed.chunks_mut(size_of::<T>().max(1))) {
        value.encode(zeroed);
    }
}

/// The bytes of the values.
///
/// # Safety
/// `T` has no padding.
pub unsafe fn raw_bytes<T>(values: &[T]) -> &[u8] {
    // SAFETY: without padding, every byte is initialised.
    unsafe { slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bools_are_compared_by_their_bytes() {
        let pair = Bools::Fields(&[(0, 1, Bools::Itself), (1, 1, Bools::Itself)]);
        assert!(pair.are_those_of::<[bool; 2]>() && pair.are_those_of::<[[bool; 1]; 2]>());
        assert!(!pair.are_those_of::<[u8; 2]>() && !pair.are_those_of::<[bool; 3]>());
        assert!(!Bools::Fields(&[(1, 1, Bools::Itself)]).are_those_of::<[bool; 2]>());
        assert!(Bools::None.are_those_of::<u16>() && !Bools::None.are_those_of::<[bool; 2]>());
    }
}
