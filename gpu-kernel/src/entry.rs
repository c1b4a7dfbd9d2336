//! Turns a launch's arguments into a kernel's parameters.
//!
//! gpu-build learns a kernel's signature from the calls of `read` in its entry: from the type that
//! each returns, and from whether it is that of [`ByValue`]. It refuses any type that the host
//! could not make safely. What that leaves to the compiler is the lifetimes, which end with the
//! launch because each `read` borrows the arguments.

use crate::matrix::{Rows, Tiles};
use crate::output::Output;
use crate::primitives::on_device;
use core::cell::Cell;
use core::marker::PhantomData;
use gpu_abi::element::Element;

/// The addresses of the arguments that have not been read yet.
#[repr(transparent)]
pub struct Arguments(Cell<*const *const ()>);

/// A buffer as the runtime passes it. Its address is aligned, and never null.
#[repr(C)]
struct Span<T> {
    start: *mut T,
    len: usize,
}

on_device! {
    "gpu.not_null" => safe fn not_null(address: *mut u8) -> *mut u8;
}

impl Arguments {
    /// # Safety
    /// The next argument is a `T`.
    #[inline]
    unsafe fn next<T>(&self) -> T {
        let address = self.0.get();
        // SAFETY: the caller vouches that there is one.
        unsafe {
            self.0.set(address.add(1));
            address.read().cast::<T>().read()
        }
    }

    /// # Safety
    /// The next argument is a buffer of `T`.
    #[inline]
    unsafe fn span<T>(&self) -> Span<T> {
        // SAFETY: the caller vouches for the type.
        let span: Span<T> = unsafe { self.next() };
        if span.len > isize::MAX as usize / size_of::<T>() {
            // SAFETY: the runtime passes no such buffer. Unoptimised code does not say so itself.
            unsafe { core::hint::unreachable_unchecked() }
        }
        let start = not_null(span.start.cast()).cast();
        Span { start, ..span }
    }

    /// # Safety
    /// The same, and the launch has borrowed the buffer mutably.
    #[inline]
    unsafe fn output<T>(&self) -> Output<'_, T> {
        // SAFETY: the caller vouches for the type.
        let Span { start, len } = unsafe { self.span() };
        let borrow = PhantomData;
        Output { start, len, borrow }
    }
}

/// Chooses how to read a parameter by its type. A method of its own wins over [`ByValue`]'s.
///
/// Each `read` is unsafe, and may be called only by the entry that `#[kernel]` writes.
pub struct Parameter<T>(PhantomData<T>);

impl<T> Parameter<T> {
    /// Its only value.
    pub const NEW: Self = Self(PhantomData);
}

/// Reads any parameter that is not a buffer with a length.
pub trait ByValue<T>: Sized {
    /// The type of the data that the host supplies.
    fn payload(self) -> Payload<T> {
        Payload(PhantomData)
    }

    /// # Safety
    /// See [`Parameter`].
    unsafe fn read(self, arguments: &Arguments) -> T;
}

impl<T> ByValue<T> for Parameter<T> {
    #[inline]
    unsafe fn read(self, arguments: &Arguments) -> T {
        // SAFETY: gpu-build has made the signature from this call.
        unsafe { arguments.next() }
    }
}

impl<'launch, T> Parameter<&'launch [T]> {
    /// The type of the buffer's elements.
    pub fn payload(self) -> Payload<T> {
        Payload(PhantomData)
    }

    /// # Safety
    /// See [`Parameter`].
    #[inline]
    pub unsafe fn read(self, arguments: &'launch Arguments) -> &'launch [T] {
        // SAFETY: gpu-build has made the signature from this call. Nothing writes to the buffer during
        // the launch, unless through atomics in `T`.
        unsafe {
            let Span { start, len } = arguments.span();
            core::slice::from_raw_parts(start, len)
        }
    }
}

impl<'launch, T> Parameter<Output<'launch, T>> {
    /// The type of the buffer's elements.
    pub fn payload(self) -> Payload<T> {
        Payload(PhantomData)
    }

    /// # Safety
    /// See [`Parameter`].
    #[inline]
    pub unsafe fn read(self, arguments: &'launch Arguments) -> Output<'launch, T> {
        // SAFETY: gpu-build has made the signature from this call.
        unsafe { arguments.output() }
    }
}

impl<'launch, T> Parameter<Rows<'launch, T>> {
    /// The type of the buffer's elements.
    pub fn payload(self) -> Payload<T> {
        Payload(PhantomData)
    }

    /// # Safety
    /// See [`Parameter`].
    #[inline]
    pub unsafe fn read(self, arguments: &'launch Arguments) -> Rows<'launch, T> {
        // SAFETY: gpu-build has made the signature from this call.
        let (all, width) = unsafe { (arguments.output(), arguments.next()) };
        Rows { all, width }
    }
}

impl<'launch, T, const R: usize, const C: usize> Parameter<Tiles<'launch, T, R, C>> {
    /// The type of the buffer's elements.
    pub fn payload(self) -> Payload<T> {
        Payload(PhantomData)
    }

    /// # Safety
    /// See [`Parameter`].
    #[inline]
    pub unsafe fn read(self, arguments: &'launch Arguments) -> Tiles<'launch, T, R, C> {
        // SAFETY: gpu-build has made the signature from this call.
        let (all, width) = unsafe { (arguments.output(), arguments.next()) };
        Tiles { all, width }
    }
}

/// Tells gpu-build whether a type is known to be an [`Element`], by which `vouch` is called.
pub struct Payload<T>(PhantomData<T>);

impl<T: Element> Payload<T> {
    /// It is, so its private fields may hold anything.
    pub fn vouch(self) {}
}

/// For the other types.
pub trait Unvouched: Sized {
    /// gpu-build must judge it by its fields.
    fn vouch(self) {}
}

impl<T> Unvouched for Payload<T> {}

#[cfg(gpu_device)]
unsafe extern "Rust" {
    /// As on the host.
    #[link_name = "gpu.kernel"]
    pub unsafe fn mark(entry: fn(&Arguments), description: &'static str, max_threads: usize);
}

/// Stands at the start of a kernel, where gpu-build reads and removes it.
///
/// The lines of `description` are `safe` or `unsafe`, each parameter's name with a comma, and the doc comment.
///
/// # Safety
/// `#[kernel]` wrote `entry` and `description`, for one function.
#[cfg(not(gpu_device))]
#[inline]
pub unsafe fn mark(_entry: fn(&Arguments), _description: &'static str, _max_threads: usize) {}

/// Checks that option of `#[kernel]`.
pub const fn max_threads(count: usize) -> usize {
    assert!(
        1 <= count && count <= 1024,
        "a block has from 1 to 1024 threads"
    );
    count
}

/// A kernel's address, which makes rustc compile it.
#[repr(transparent)]
pub struct Root(pub *const ());

// SAFETY: it is only a number.
unsafe impl Sync for Root {}

#[cfg(gpu_device)]
#[doc(hidden)]
#[macro_export]
macro_rules! __root {
    ($kernel:ident) => {
        const _: () = {
            #[used]
            static __GPU_ROOT: $crate::__private::Root =
                $crate::__private::Root($kernel as *const ());
        };
    };
}

#[cfg(not(gpu_device))]
#[doc(hidden)]
#[macro_export]
macro_rules! __root {
    ($kernel:ident) => {};
}

/// Compiles an instance of a generic kernel, for an entry of `instances`.
#[doc(hidden)]
#[macro_export]
macro_rules! __instance {
    ($index:literal, $kernel:expr) => {
        const _: () = {
            #[unsafe(export_name = concat!("gpu.instance.", $index))]
            static ROOT: $crate::__private::Root = $crate::__private::Root($kernel as *const ());
        };
    };
}

/// Gives a function one signature and a name that C++ can call, for an entry of `elementwise`.
/// It is `unsafe` because C++ must call that name with those types.
#[doc(hidden)]
#[macro_export]
macro_rules! __elementwise {
    (unsafe $symbol:literal, $function:expr, $result:ty, $($operand:ident: $ty:ty),*) => {
        const _: () = {
            #[unsafe(export_name = $symbol)]
            fn call(result: &mut ::core::mem::MaybeUninit<$result>, $($operand: &$ty),*) {
                result.write($function($(*$operand),*));
            }
        };
    };
}
