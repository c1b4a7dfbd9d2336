//! Buffers that are divided among the threads by rows and columns.
//!
//! The width comes with the launch, and the tile's shape with the type. Neither can then differ
//! between two threads, so all of them divide the buffer in the same way.

use crate::ids::{Steps, block_id, block_size, global_idx, thread_id};
use crate::output::Output;

/// A kernel's parameter for a row-major matrix in which each block can write one row.
///
/// The row is that of [`block_id`], and the block's threads take turns along it. The launching
/// function takes the buffer and then the length of a row. With a length of 1, the first thread of
/// each block has one element, which suits a block's total.
pub struct Rows<'launch, T> {
    pub(crate) all: Output<'launch, T>,
    pub(crate) width: usize,
}

impl<'launch, T> Rows<'launch, T> {
    /// The length of a row.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// This thread's elements with their columns, which are those of
    /// [`block::strided`](crate::block::strided). Any beyond the buffer's end are left out.
    #[inline]
    pub fn own(self) -> impl Iterator<Item = (usize, &'launch mut T)> {
        let first = block_id().saturating_mul(self.width).min(self.all.len);
        let len = self.width.min(self.all.len - first);
        // SAFETY: `first` is at most the buffer's length.
        let row = unsafe { self.all.start.add(first) };
        // SAFETY: each column comes once and is in range. The row is this block's, and within the
        // block the column is this thread's.
        let element = move |column| (column, unsafe { &mut *row.add(column) });
        Steps::new(thread_id(), block_size(), len).map(element)
    }
}

/// A kernel's parameter for a row-major matrix in which each thread can write one tile, of `ROWS` by
/// `COLUMNS` elements.
///
/// The tiles lie as the threads do: [`global_idx`]`().x` counts them along a row, and `.y` down a
/// column. A thread whose `.z` is not 0 has none. The launching function takes the buffer and then
/// the length of a row.
pub struct Tiles<'launch, T, const ROWS: usize = 1, const COLUMNS: usize = 1> {
    pub(crate) all: Output<'launch, T>,
    pub(crate) width: usize,
}

/// No memory holds more elements, and a row of a tile times this cannot overflow.
const MOST_ELEMENTS: usize = 1 << 47;

impl<'launch, T, const ROWS: usize, const COLUMNS: usize> Tiles<'launch, T, ROWS, COLUMNS> {
    /// The length of a row of the matrix.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// The row and the column of the matrix at which this thread's tile starts.
    #[inline]
    pub fn origin(&self) -> (usize, usize) {
        // A launch has fewer than 2^41 threads along an axis, so these cannot overflow.
        const {
            assert!(
                ROWS <= 1 << 16 && COLUMNS <= 1 << 16,
                "the tile is too large"
            )
        };
        let thread = global_idx();
        (thread.y * ROWS, thread.x * COLUMNS)
    }

    /// An element of this thread's tile, counted from the tile's corner. `None` if it lies outside
    /// the tile or the matrix.
    #[inline]
    pub fn get_mut(&mut self, row: usize, column: usize) -> Option<&mut T> {
        // SAFETY: the element is this thread's, and `self` stays borrowed.
        unsafe { self.element(row, column) }
    }

    /// What is costly here does not depend on `row` and `column`, so that a loop does it once.
    ///
    /// # Safety
    /// Nothing else in this thread refers to the element while the result is in use.
    #[inline]
    unsafe fn element(&self, row: usize, column: usize) -> Option<&'launch mut T> {
        let (len, (top, left)) = (self.all.len.min(MOST_ELEMENTS), self.origin());
        let corner = match global_idx().z {
            0 => top.saturating_mul(self.width).saturating_add(left).min(len),
            _ => len,
        };
        if row >= ROWS || column >= self.width.saturating_sub(left).min(COLUMNS) {
            return None;
        }
        // With a longer row, all but the first lie beyond the buffer's end either way.
        let offset = row * self.width.min(MOST_ELEMENTS) + column;
        // SAFETY: it is in range, and in no other thread's tile. The caller vouches for the rest.
        (offset < len - corner).then(|| unsafe { &mut *self.all.start.add(corner).add(offset) })
    }
}

impl<'launch, T> Tiles<'launch, T> {
    /// The element in row [`global_idx`]`().y` and column `.x`, if the matrix has it.
    #[inline]
    pub fn own(self) -> Option<&'launch mut T> {
        // SAFETY: the element is this thread's, and `self` is used up.
        unsafe { self.element(0, 0) }
    }
}
