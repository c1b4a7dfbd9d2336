//! Atomic floats, to go with the integers of `core::sync::atomic`.
//!
//! A kernel's parameter can be a slice of either kind. Any thread can then update any element, which
//! suits histograms, and results whose place depends on the data. The launching function takes a
//! buffer of the plain numbers, as `&mut`.

use crate::primitives::{SYSTEM_SCOPE, primitives};
use core::cell::UnsafeCell;
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering, fence};

macro_rules! atomic_float {
    ($name:ident, $float:ty, $bits:ty, $add:ident) => {
        #[doc = concat!("An `", stringify!($float), "` that threads can update at the same time.")]
        #[repr(transparent)]
        pub struct $name(UnsafeCell<$float>);

        // SAFETY: every access is atomic.
        unsafe impl Sync for $name {}

        impl $name {
            /// Holds `value`.
            pub const fn new(value: $float) -> Self {
                Self(UnsafeCell::new(value))
            }

            #[inline]
            fn bits(&self) -> &$bits {
                // SAFETY: the two types have one size and, with 64-bit pointers, one alignment.
                unsafe { <$bits>::from_ptr(self.0.get().cast()) }
            }

            /// Reads the value.
            #[inline]
            pub fn load(&self, order: Ordering) -> $float {
                <$float>::from_bits(self.bits().load(order))
            }

            /// Replaces the value.
            #[inline]
            pub fn store(&self, value: $float, order: Ordering) {
                self.bits().store(value.to_bits(), order);
            }

            /// Replaces the value, and returns the one from before.
            #[inline]
            pub fn swap(&self, value: $float, order: Ordering) -> $float {
                <$float>::from_bits(self.bits().swap(value.to_bits(), order))
            }

            /// Adds `value`, and returns the value from before. A GPU may take a subnormal `f32` for 0.
            #[inline]
            pub fn fetch_add(&self, value: $float, order: Ordering) -> $float {
                primitives! {
                    unsafe fn $add(address: *mut $float, value: $float, scope: u32) -> $float;
                }
                match cfg!(gpu_device) {
                    // SAFETY: the address is valid, and the access is atomic.
                    true => ordered(order, || unsafe { $add(self.0.get(), value, SYSTEM_SCOPE) }),
                    false => self.update(order, |old| old + value),
                }
            }

            /// Keeps the lesser of its value and `value`, and returns the value from before.
            #[inline]
            pub fn fetch_min(&self, value: $float, order: Ordering) -> $float {
                self.update(order, |old| old.min(value))
            }

            /// Keeps the greater of its value and `value`, and returns the value from before.
            #[inline]
            pub fn fetch_max(&self, value: $float, order: Ordering) -> $float {
                self.update(order, |old| old.max(value))
            }

            #[inline]
            fn update(&self, order: Ordering, change: impl Fn($float) -> $float) -> $float {
                use Ordering::Relaxed;
                let mut old = self.bits().load(Relaxed);
                loop {
                    let new = change(<$float>::from_bits(old)).to_bits();
                    match self.bits().compare_exchange(old, new, order, Relaxed) {
                        Ok(_) => return <$float>::from_bits(old),
                        Err(other) => old = other,
                    }
                }
            }
        }
    };
}

atomic_float!(AtomicF32, f32, AtomicU32, atomic_add_f32);
atomic_float!(AtomicF64, f64, AtomicU64, atomic_add_f64);

/// Gives a relaxed update the order of another.
#[inline]
fn ordered<T>(order: Ordering, update: impl FnOnce() -> T) -> T {
    if !matches!(order, Ordering::Relaxed | Ordering::Acquire) {
        fence(order);
    }
    let old = update();
    if !matches!(order, Ordering::Relaxed | Ordering::Release) {
        fence(order);
    }
    old
}
