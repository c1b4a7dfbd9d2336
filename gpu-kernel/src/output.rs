//! A buffer that is divided among the threads by their numbers.

use crate::ids::{Steps, global_id, global_size};
use core::marker::PhantomData;

/// A kernel's parameter for a buffer in which each thread can write its own elements.
///
/// Of `n` threads, the one with [`global_id`] `i` owns the elements `i`, `i + n`, `i + 2n` and so
/// on. They hold what the buffer held before the launch. For several neighbouring values in each
/// thread, take an `Output<[T; N]>`.
pub struct Output<'launch, T> {
    pub(crate) start: *mut T,
    pub(crate) len: usize,
    pub(crate) borrow: PhantomData<&'launch mut [T]>,
}

impl<'launch, T> Output<'launch, T> {
    /// The length of the whole buffer.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the whole buffer is empty.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The element at [`global_id`], if the buffer is that long.
    #[inline]
    pub fn own(self) -> Option<&'launch mut T> {
        let index = global_id();
        // SAFETY: the element is in range and is this thread's, and `self` is used up.
        (index < self.len).then(|| unsafe { &mut *self.start.add(index) })
    }

    /// All of this thread's elements with their indices, which are those of
    /// [`strided`](crate::strided).
    #[inline]
    pub fn strided(self) -> impl Iterator<Item = (usize, &'launch mut T)> {
        let indices = Steps::new(global_id(), global_size(), self.len);
        // SAFETY: each index comes once, is in range and is this thread's.
        indices.map(move |index| (index, unsafe { &mut *self.start.add(index) }))
    }

    /// The start of the whole buffer, for a kernel that divides it in some other way.
    #[inline]
    pub fn as_mut_ptr(&self) -> *mut T {
        self.start
    }
}
