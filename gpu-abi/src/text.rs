//! The values that a Rust kernel leaves in its text for the host to format.
//!
//! Each is [`ESCAPE`], a letter, and for a float more letters and a semicolon. docs/formats.md spells
//! them out.

use core::fmt::{self, Alignment, Write};

/// Unicode keeps this character for a program's internal use.
pub const ESCAPE: char = '\u{fdd0}';

/// Stands for a channel's `index`, in a panic's message.
#[macro_export]
macro_rules! first_number {
    () => {
        "\u{fdd0}i"
    };
}

/// Stands for its `length`.
#[macro_export]
macro_rules! second_number {
    () => {
        "\u{fdd0}l"
    };
}

/// The trait of `core::fmt` that a float is shown by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named after its trait")]
pub enum Notation {
    Display,
    Debug,
    LowerExp,
    UpperExp,
}

/// A float, and all that a format string can say of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Float {
    /// Those of the `f32` or the `f64`.
    pub bits: u64,
    /// Whether it is an `f64`.
    pub is_double: bool,
    /// The trait.
    pub notation: Notation,
    /// The flag `+`.
    pub has_plus: bool,
    /// The flag `0`.
    pub pads_with_zeros: bool,
    /// The digits after the point.
    pub precision: Option<u16>,
    /// The least number of characters.
    pub width: u16,
    /// The character to pad with.
    pub fill: u32,
    /// Where the number stands within its width.
    pub alignment: Alignment,
}

impl Float {
    /// The options as one number, which is small for a plain `{}`.
    #[inline]
    fn options(&self) -> u64 {
        let alignment = match self.alignment {
            Alignment::Right => 0,
            Alignment::Left => 1,
            Alignment::Center => 2,
        };
        self.notation as u64
            | u64::from(self.is_double) << 2
            | u64::from(self.precision.is_some()) << 3
            | u64::from(self.has_plus) << 4
            | u64::from(self.pads_with_zeros) << 5
            | alignment << 6
            | u64::from(self.precision.unwrap_or(0)) << 8
            | u64::from(self.width) << 24
            | u64::from(self.fill ^ b' ' as u32) << 40
    }

    /// Writes its escape.
    ///
    /// # Errors
    /// If `out` fails.
    #[inline]
    pub fn write(&self, out: &mut impl Write) -> fmt::Result {
        out.write_str("\u{fdd0}f")?;
        write_number(out, self.bits, ',')?;
        write_number(out, self.options(), ';')
    }

    /// Reads what follows [`ESCAPE`], and gives the rest of the text too.
    pub fn read(text: &str) -> Option<(Self, &str)> {
        let (bits, text) = read_number(text.strip_prefix('f')?, ',')?;
        let (options, text) = read_number(text, ';')?;
        let has = |bit: u32| options >> bit & 1 != 0;
        use {Alignment::*, Notation::*};
        let float = Self {
            bits,
            is_double: has(2),
            notation: [Display, Debug, LowerExp, UpperExp][options as usize & 3],
            has_plus: has(4),
            pads_with_zeros: has(5),
            precision: has(3).then_some((options >> 8) as u16),
            width: (options >> 24) as u16,
            fill: (options >> 40) as u32 ^ b' ' as u32,
            alignment: *[Right, Left, Center].get(options as usize >> 6 & 3)?,
        };
        Some((float, text))
    }
}

/// Six bits to a character from `?` on, with the lowest first.
#[inline]
fn write_number(out: &mut impl Write, mut number: u64, end: char) -> fmt::Result {
    while number != 0 {
        out.write_char(char::from(b'?' + (number as u8 & 63)))?;
        number >>= 6;
    }
    out.write_char(end)
}

fn read_number(text: &str, end: char) -> Option<(u64, &str)> {
    let (digits, rest) = text.split_once(end)?;
    let add = |number: u64, digit: u8| {
        let digit = digit.checked_sub(b'?').filter(|digit| *digit < 64)?;
        Some(number.checked_mul(64)? | u64::from(digit))
    };
    Some((digits.bytes().rev().try_fold(0, add)?, rest))
}
