//! Writes formatted text for the host to read.
//!
//! Floats are left for the host to format, as `gpu_abi::text` describes. `core`'s code for them is larger
//! than most kernels, takes seconds to compile for each target, and needs kilobytes of stack.

use crate::primitives::primitives;
use core::fmt::{self, Alignment, Arguments, Formatter, Write};
use gpu_abi::text::{self, Notation};

/// The memory that a launch prints into. Only the primitives look inside.
#[repr(C)]
pub(crate) struct Channel([u8; 0]);

primitives! {
    safe fn report_channel() -> *mut Channel;
}

/// Keeps as much text as fits, and counts all of it. Nothing here can panic.
pub(crate) struct Sink {
    start: *mut u8,
    room: usize,
    len: usize,
}

impl Sink {
    /// # Safety
    /// `room` bytes can be written at `start`, for as long as the sink is in use.
    #[inline]
    pub unsafe fn new(start: *mut u8, room: usize) -> Self {
        let len = 0;
        Self { start, room, len }
    }

    /// # Safety
    /// `text` has `len` bytes.
    #[inline(always)]
    pub unsafe fn append(&mut self, text: *const u8, len: usize) {
        let (mut from, mut to) = (0, self.len);
        while from < len && to < self.room {
            // SAFETY: both are in range.
            unsafe { *self.start.add(to) = *text.add(from) };
            (from, to) = (from + 1, to + 1);
        }
        self.len = self.len.saturating_add(len);
    }

    /// Returns the length so far. If a `Display` fails, the text ends there.
    #[inline]
    pub fn format(&mut self, arguments: Arguments<'_>) -> usize {
        let _ = fmt::write(self, arguments);
        self.len
    }
}

impl Write for Sink {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // SAFETY: a `str` has as many bytes as it says.
        unsafe { self.append(text.as_ptr(), text.len()) };
        Ok(())
    }

    // `encode_utf8` has a way to panic that only a full optimiser would remove.
    fn write_char(&mut self, character: char) -> fmt::Result {
        let code = u32::from(character);
        let mut following =
            u32::from(code >= 0x80) + u32::from(code >= 0x800) + u32::from(code >= 0x1_0000);
        let mark = if following == 0 {
            0
        } else {
            0xff80 >> following
        };
        let mut byte = (mark | code >> (6 * following)) as u8;
        loop {
            // SAFETY: it is one byte.
            unsafe { self.append(&byte, 1) };
            if following == 0 {
                return Ok(());
            }
            following -= 1;
            byte = 0x80 | (code >> (6 * following)) as u8 & 0x3f;
        }
    }
}

#[inline(never)]
fn defer_float(
    f: &mut Formatter<'_>,
    notation: Notation,
    is_double: bool,
    bits: u64,
) -> fmt::Result {
    let float = text::Float {
        bits,
        is_double,
        notation,
        has_plus: f.sign_plus(),
        pads_with_zeros: f.sign_aware_zero_pad(),
        precision: f.precision().map(|it| it as u16),
        width: f.width().map_or(0, |it| it as u16),
        fill: f.fill() as u32,
        alignment: f.align().unwrap_or(Alignment::Right),
    };
    float.write(f)
}

/// gpu-build puts each in the place of the function that its symbol names, in a module that formats
/// into no sink but ours.
macro_rules! float_formats {
    ($($ty:ident $is_double:literal: $($Trait:ident)*;)*) => {$($(
        const _: () = {
            #[unsafe(export_name = concat!(
                "gpu.defers.<", stringify!($ty), " as core::fmt::", stringify!($Trait), ">::fmt"
            ))]
            fn format(value: &$ty, f: &mut Formatter<'_>) -> fmt::Result {
                defer_float(f, Notation::$Trait, $is_double, value.to_bits().into())
            }
        };
    )*)*};
}

float_formats! {
    f32 false: Display Debug LowerExp UpperExp;
    f64 true: Display Debug LowerExp UpperExp;
}
