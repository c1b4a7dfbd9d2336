//! Finishes the text of a Rust kernel, which leaves some of its numbers for the host to format.

use gpu_abi::text::{ESCAPE, Float, Notation};
use gpu_abi::{first_number, second_number};
use std::fmt::{Alignment, Debug, Display, LowerExp, UpperExp};
use std::iter::repeat_n;

/// `text` with its floats written out. What only looks like an escape stays as it is.
pub(crate) fn with_floats(mut text: &str) -> String {
    let mut finished = String::with_capacity(text.len());
    while let Some((before, after)) = text.split_once(ESCAPE) {
        finished += before;
        text = match Float::read(after) {
            Some((float, rest)) => {
                finished += &shown(&float);
                rest
            }
            None => {
                finished.push(ESCAPE);
                after
            }
        };
    }
    finished + text
}

/// The message of a panic. One that filled its room was cut, perhaps within an escape.
pub(crate) fn panic_message(text: &str, is_cut: bool, [first, second]: [u64; 2]) -> String {
    let text = with_floats(text)
        .replace(first_number!(), &first.to_string())
        .replace(second_number!(), &second.to_string());
    if !is_cut {
        return text;
    }
    let whole = text.rsplit_once(ESCAPE).map_or(&*text, |(whole, _)| whole);
    format!("{}...", whole.trim_end_matches(char::REPLACEMENT_CHARACTER))
}

fn shown(float: &Float) -> String {
    let mut number = match float.is_double {
        true => digits(f64::from_bits(float.bits), float),
        false => digits(f32::from_bits(float.bits as u32), float),
    };
    if float.has_plus && !number.starts_with(['-', 'N']) {
        number.insert(0, '+');
    }
    let missing = usize::from(float.width).saturating_sub(number.len());
    if float.pads_with_zeros {
        let start = usize::from(number.starts_with(['+', '-']));
        number.insert_str(start, &"0".repeat(missing));
        return number;
    }
    let before = match float.alignment {
        Alignment::Left => 0,
        Alignment::Center => missing / 2,
        Alignment::Right => missing,
    };
    let fill = |count| repeat_n(char::from_u32(float.fill).unwrap_or(' '), count);
    (fill(before)
        .chain(number.chars())
        .chain(fill(missing - before)))
    .collect()
}

fn digits<T: Display + Debug + LowerExp + UpperExp>(value: T, float: &Float) -> String {
    // `core` panics at an exponent form with the greatest precision.
    let precision = float.precision.map(|it| usize::from(it.min(u16::MAX - 1)));
    match (float.notation, precision) {
        (Notation::Display, None) => format!("{value}"),
        (Notation::Debug, None) => format!("{value:?}"),
        (Notation::LowerExp, None) => format!("{value:e}"),
        (Notation::UpperExp, None) => format!("{value:E}"),
        (Notation::Display | Notation::Debug, Some(count)) => format!("{value:.count$}"),
        (Notation::LowerExp, Some(count)) => format!("{value:.count$e}"),
        (Notation::UpperExp, Some(count)) => format!("{value:.count$E}"),
    }
}
