//! The memory that a block's threads share.

use crate::element::normalized;
use crate::primitives::{BLOCK_SCOPE, on_device, primitives};
use core::cell::UnsafeCell;
use core::mem::MaybeUninit;
use gpu_abi::element::Element;

// gpu-build replaces the calls of these. Their sizes and alignments must be constants.
on_device! {
    "gpu.shared.fixed" => unsafe fn fixed(count: usize, element_size: usize, align: usize) -> *mut u8;
    "gpu.shared.dynamic" => unsafe fn dynamic() -> *mut u8;
    "gpu.shared.read" => unsafe fn read_frozen(to: *mut u8, from: *const u8, size: usize, align: usize);
    "gpu.shared.write" => unsafe fn write(to: *mut u8, from: *const u8, size: usize, align: usize);
}

primitives! {
    safe fn block_dynamic_bytes() -> u32;
}

/// One value in a block's shared memory, which any of its threads can read and write.
///
/// Like a `Cell`, it only lets values be copied in and out. What one thread has set, another gets
/// once both have passed a barrier, such as [`block::sync`](crate::block::sync).
///
/// A read with no barrier since another thread's write, or before any write, gives a valid `T` whose
/// value is unspecified. That is a bug, which the simulator reports, but it cannot harm anything else.
#[repr(transparent)]
pub struct Shared<T>(UnsafeCell<MaybeUninit<T>>);

impl<T: Element> Shared<T> {
    /// Copies the value out.
    #[inline]
    pub fn get(&self) -> T {
        // SAFETY: the pointer is valid, and each write to it is one of this type's own.
        unsafe { frozen(self.as_ptr()) }
    }

    /// Replaces the value.
    #[inline]
    pub fn set(&self, value: T) {
        let (to, from) = (self.as_ptr().cast(), (&raw const value).cast());
        // SAFETY: both have room for a `T`, and no reference to the contents exists.
        unsafe {
            write(
                to,
                from,
                const { size_of::<T>() },
                const { align_of::<T>() },
            )
        }
    }

    /// The value's address. Whoever follows it must rule out races and reads of unset memory.
    #[inline]
    pub fn as_ptr(&self) -> *mut T {
        self.0.get().cast()
    }
}

/// Reads memory that may be unset or may be changing. Each bit of it comes out as 0 or 1, and stays so.
///
/// # Safety
/// `from` is aligned, and has room for a `T`.
#[inline]
unsafe fn frozen<T: Element>(from: *const T) -> T {
    let mut value = MaybeUninit::<T>::uninit();
    let (to, from) = (value.as_mut_ptr(), from.cast());
    // SAFETY: both have room for a `T`, and the copy initialises every byte.
    unsafe {
        read_frozen(
            to.cast(),
            from,
            const { size_of::<T>() },
            const { align_of::<T>() },
        );
        normalized(to)
    }
}

/// `$bits` is the type that the primitive takes.
macro_rules! updates {
    ($($ty:ty { $($method:ident: $primitive:ident($bits:ty), $what:literal;)* })*) => {$(
        impl Shared<$ty> {$(
            #[doc = concat!($what, " in one step, and returns the value from before. It orders no other access.")]
            #[inline]
            pub fn $method(&self, value: $ty) -> $ty {
                primitives! {
                    unsafe fn $primitive(address: *mut $bits, value: $bits, scope: u32) -> $bits;
                }
                // SAFETY: the address is valid, and an old value that was never set is frozen.
                unsafe { frozen(&($primitive(self.as_ptr().cast(), value as $bits, BLOCK_SCOPE) as $ty)) }
            }
        )*}
    )*};
}

macro_rules! integer_updates {
    ($($ty:ty: $min:ident $max:ident, $bits:ty: $add:ident $and:ident $or:ident $xor:ident $swap:ident;)*) => {
        updates! {$($ty {
            fetch_add: $add($bits), "Adds `value`, wrapping around,";
            fetch_min: $min($ty), "Keeps the lesser of its value and `value`,";
            fetch_max: $max($ty), "Keeps the greater of its value and `value`,";
            fetch_and: $and($bits), "Clears the bits that `value` lacks,";
            fetch_or: $or($bits), "Sets the bits of `value`";
            fetch_xor: $xor($bits), "Flips the bits of `value`";
            swap: $swap($bits), "Stores `value`";
        })*}
    };
}

integer_updates! {
    u32: atomic_min_u32 atomic_max_u32, u32: atomic_add_u32 atomic_and_u32 atomic_or_u32 atomic_xor_u32 atomic_exchange_u32;
    i32: atomic_min_i32 atomic_max_i32, u32: atomic_add_u32 atomic_and_u32 atomic_or_u32 atomic_xor_u32 atomic_exchange_u32;
    u64: atomic_min_u64 atomic_max_u64, u64: atomic_add_u64 atomic_and_u64 atomic_or_u64 atomic_xor_u64 atomic_exchange_u64;
    i64: atomic_min_i64 atomic_max_i64, u64: atomic_add_u64 atomic_and_u64 atomic_or_u64 atomic_xor_u64 atomic_exchange_u64;
}

updates! {
    f32 { fetch_add: atomic_add_f32(f32), "Adds `value`"; }
    f64 { fetch_add: atomic_add_f64(f64), "Adds `value`"; }
}

macro_rules! compare_exchange {
    ($($ty:ty: $primitive:ident($bits:ty);)*) => {$(
        impl Shared<$ty> {
            /// Stores `new` if the value is `current`, in one step. It orders no other access.
            ///
            /// # Errors
            /// With the value, if it was another.
            #[inline]
            pub fn compare_exchange(&self, current: $ty, new: $ty) -> Result<$ty, $ty> {
                primitives! {
                    unsafe fn $primitive(address: *mut $bits, current: $bits, new: $bits, scope: u32) -> $bits;
                }
                let address = self.as_ptr().cast();
                // SAFETY: the address is valid, and an old value that was never set is frozen.
                let old = unsafe {
                    frozen(&($primitive(address, current as $bits, new as $bits, BLOCK_SCOPE) as $ty))
                };
                if old == current { Ok(old) } else { Err(old) }
            }
        }
    )*};
}

compare_exchange! {
    u32: atomic_cas_u32(u32);
    i32: atomic_cas_u32(u32);
    u64: atomic_cas_u64(u64);
    i64: atomic_cas_u64(u64);
}

mod sealed {
    pub trait Sealed {
        /// How many values it holds, and the size of each.
        const COUNT: usize;
        const ELEMENT_SIZE: usize;
    }
}

/// What [`shared`] can give: a [`Shared`] value, or arrays of those to any depth.
pub trait SharedLayout: sealed::Sealed + 'static {}

impl<T: Element> SharedLayout for Shared<T> {}
impl<T: Element> sealed::Sealed for Shared<T> {
    const COUNT: usize = 1;
    const ELEMENT_SIZE: usize = size_of::<T>();
}

impl<T: SharedLayout, const N: usize> SharedLayout for [T; N] {}
impl<T: SharedLayout, const N: usize> sealed::Sealed for [T; N] {
    const COUNT: usize = N * T::COUNT;
    const ELEMENT_SIZE: usize = T::ELEMENT_SIZE;
}

/// Shared memory of a fixed size, of which each block has its own. It starts with unspecified values.
///
/// Like a `__shared__` variable, each place in the source that calls this has one piece of memory,
/// and so has each instance of a generic function.
///
/// ```
/// use gpu_kernel::{Output, Shared, block, kernel, shared, thread_id};
///
/// #[kernel]
/// fn reverse(values: Output<f32>) {
///     let staged: &[Shared<f32>; 256] = shared();
///     let Some(value) = values.own() else { return };
///     staged[thread_id()].set(*value);
///     block::sync();
///     *value = staged[255 - thread_id()].get();
/// }
/// ```
// gpu-build gives each call of this function a variable of its own.
#[inline(never)]
pub fn shared<L: SharedLayout>() -> &'static L {
    // SAFETY: the memory lasts as long as the block, and the reference cannot leave the thread,
    // because `L` is not `Sync`. `L` needs no initialisation.
    unsafe { &*fixed(L::COUNT, L::ELEMENT_SIZE, const { align_of::<L>() }).cast() }
}

/// The shared memory that `Launch::shared_bytes` asks for, as many whole values as fit.
///
/// Every call gives the same memory, whatever its type. It starts with unspecified values.
#[inline]
pub fn dynamic_shared<T: Element>() -> &'static [Shared<T>] {
    const { assert!(size_of::<T>() > 0, "an element needs a size") };
    const {
        assert!(
            align_of::<T>() <= 16,
            "dynamic shared memory is aligned to 16 bytes"
        )
    };
    let len = block_dynamic_bytes() as usize / size_of::<T>();
    // SAFETY: as for `shared`. Any bytes are an element, so types may overlap.
    unsafe { core::slice::from_raw_parts(dynamic().cast(), len) }
}
