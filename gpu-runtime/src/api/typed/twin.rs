//! Support for the Rust twins of C++ structs.

use crate::api::element::Element;
use crate::api::pointer::DevicePtr;
use crate::engine::argument::Arg;
use std::mem::MaybeUninit;
use std::{fmt, slice};

/// A `gpu::span<T>` inside a struct, a buffer or a variable.
///
/// As with a [`DevicePtr`], nothing keeps its memory alive.
#[repr(C)]
pub struct DeviceSpan<T> {
    /// The first element.
    pub data: DevicePtr<T>,
    /// The number of elements.
    pub len: usize,
}

impl<T> Clone for DeviceSpan<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for DeviceSpan<T> {}

impl<T> Default for DeviceSpan<T> {
    fn default() -> Self {
        let data = DevicePtr::default();
        Self { data, len: 0 }
    }
}

impl<T> PartialEq for DeviceSpan<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.data, self.len) == (other.data, other.len)
    }
}

impl<T> Eq for DeviceSpan<T> {}

impl<T> fmt::Debug for DeviceSpan<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("DeviceSpan");
        fields.field("data", &self.data).field("len", &self.len);
        fields.finish()
    }
}

// SAFETY: it is two 64-bit integers.
unsafe impl<T: 'static> Element for DeviceSpan<T> {}

/// The argument for `value`, with zeros for its padding. It may be built in `scratch`.
#[inline]
pub fn encoded<'a, T: Element>(value: &'a T, scratch: &'a mut MaybeUninit<T>) -> Arg<'a> {
    if !T::HAS_PADDING {
        return Arg::value(value);
    }
    value.encode(zeroed_bytes(scratch));
    Arg::value(scratch)
}

/// The value that starts with as much of `bytes` as fits, and goes on with zeros.
#[inline]
pub fn decode<T: Element>(bytes: &[u8]) -> T {
    let mut value = MaybeUninit::uninit();
    let storage = zeroed_bytes(&mut value);
    let len = bytes.len().min(storage.len());
    storage[..len].copy_from_slice(&bytes[..len]);
    T::normalize(storage);
    // SAFETY: any bytes are a valid element once they are normalised.
    unsafe { value.assume_init() }
}

/// The value whose bytes are all zero.
#[inline]
pub fn zeroed<T: Element>() -> T {
    decode(&[])
}

#[inline]
fn zeroed_bytes<T>(storage: &mut MaybeUninit<T>) -> &mut [u8] {
    let start = storage.as_mut_ptr().cast::<u8>();
    // SAFETY: the storage is this long and borrowed exclusively, and is initialised first.
    unsafe {
        start.write_bytes(0, size_of::<T>());
        slice::from_raw_parts_mut(start, size_of::<T>())
    }
}

/// A type that the user's own struct may have where the twin would have a `Twin`.
#[diagnostic::on_unimplemented(
    message = "a field of a struct under [types] in gpu.toml is `{Self}` in Rust, but `{Twin}` in C++",
    label = "the two must agree"
)]
pub trait Mirrors<Twin>: Element {}

#[diagnostic::do_not_recommend]
impl<T: Element> Mirrors<T> for T {}
#[diagnostic::do_not_recommend]
impl<T> Mirrors<DevicePtr<T>> for u64 {}
#[diagnostic::do_not_recommend]
impl<T> Mirrors<DevicePtr<T>> for usize {}

/// Compiles only if the field's type is right.
pub fn expect_field<Twin, Field: Mirrors<Twin>>(_: Field) {}
