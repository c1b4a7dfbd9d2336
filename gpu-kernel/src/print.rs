//! Printing from a kernel.

use core::fmt::Arguments;

/// Prints to the host's standard output, as `std`'s does. The text of one call is never split.
///
/// It appears when the host next waits for the launch.
#[macro_export]
macro_rules! print {
    ($($arguments:tt)*) => {
        $crate::__private::print(::core::format_args!($($arguments)*))
    };
}

/// Like [`print!`], and ends the line.
#[macro_export]
macro_rules! println {
    () => {
        $crate::print!("\n")
    };
    ($($arguments:tt)*) => {
        $crate::print!("{}\n", ::core::format_args!($($arguments)*))
    };
}

/// What the macros call.
#[cfg(not(gpu_device))]
pub fn print(_arguments: Arguments<'_>) {
    crate::primitives::not_on_host()
}

#[cfg(gpu_device)]
pub use device::print;

#[cfg(gpu_device)]
mod device {
    use super::Arguments;
    use crate::primitives::primitives;
    use crate::text::{Channel, Sink, report_channel};
    use core::mem::MaybeUninit;

    primitives! {
        unsafe fn report_text(channel: *mut Channel, len: usize) -> *mut u8;
    }

    /// A longer message is formatted twice: once to learn its length, and then into its record.
    const STAGED_BYTES: usize = 192;

    #[inline(always)]
    pub fn print(arguments: Arguments<'_>) {
        // SAFETY: it is the launch's channel.
        unsafe {
            match arguments.as_str() {
                Some(text) => plain(report_channel(), text.as_ptr(), text.len()),
                None => formatted(report_channel(), arguments),
            }
        }
    }

    /// # Safety
    /// `channel` is the launch's, and `text` has `len` bytes.
    #[cold]
    #[inline(never)]
    unsafe fn plain(channel: *mut Channel, text: *const u8, len: usize) {
        // SAFETY: a record that is not null has room for the text.
        unsafe {
            let record = report_text(channel, len);
            if !record.is_null() {
                Sink::new(record, len).append(text, len);
            }
        }
    }

    /// # Safety
    /// `channel` is the launch's.
    #[cold]
    #[inline(never)]
    unsafe fn formatted(channel: *mut Channel, arguments: Arguments<'_>) {
        let mut staged = MaybeUninit::<[u8; STAGED_BYTES]>::uninit();
        let staged = staged.as_mut_ptr().cast();
        // SAFETY: each sink is told how much room it has, and only what it wrote is read.
        unsafe {
            let len = Sink::new(staged, STAGED_BYTES).format(arguments);
            if len <= STAGED_BYTES {
                return plain(channel, staged, len);
            }
            let record = report_text(channel, len);
            if !record.is_null() {
                let mut sink = Sink::new(record, len);
                // A `Display` need not write the same again.
                for _ in sink.format(arguments)..len {
                    sink.append(&b' ', 1);
                }
            }
        }
    }
}
