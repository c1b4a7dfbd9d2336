//! Reads the records of a channel. A kernel gone astray may have written anything there.

use super::printf;
use crate::model::text::with_floats;
use gpu_abi::channel::{self, Message, RecordHeader, Tag};

const UNREADABLE: &str =
    "gpu-runtime: a kernel overwrote the rest of the output, or wrote it in an unknown form\n";

/// One argument of a `printf` or a `println`.
#[derive(Clone, Copy, Debug)]
pub(super) enum Value<'a> {
    /// `bits` is extended by its sign from `size` bytes.
    Integer {
        bits: u64,
        size: u32,
        is_signed: bool,
    },
    Double(f64),
    Bool(bool),
    Pointer(u64),
    Text {
        address: u64,
        bytes: &'a [u8],
    },
    Char(u64),
}

/// The text of all the records.
pub(super) fn render(mut records: &[u8]) -> Vec<u8> {
    let (mut text, mut values) = (Vec::new(), Vec::new());
    while !records.is_empty() {
        values.clear();
        match (read_record(&mut records, &mut values), &values[..]) {
            (Some(Message::Printf), [Value::Text { bytes, .. }, rest @ ..]) => {
                printf::format(&mut text, bytes, rest);
            }
            // A null format.
            (Some(Message::Printf), _) => {}
            (Some(Message::Println), _) => printf::line(&mut text, &values),
            (Some(Message::Text), [Value::Text { bytes, .. }]) => {
                text.extend(with_floats(&String::from_utf8_lossy(bytes)).as_bytes());
            }
            (Some(Message::Text) | None, _) => {
                text.extend(UNREADABLE.as_bytes());
                break;
            }
        }
    }
    text
}

/// Takes one record off the front, and returns its kind.
fn read_record<'a>(records: &mut &'a [u8], values: &mut Vec<Value<'a>>) -> Option<Message> {
    // SAFETY: it is only numbers.
    let header: RecordHeader = unsafe { take(records)? };
    let rest = (header.size as usize).checked_sub(size_of::<RecordHeader>())?;
    let mut record = records.split_off(..rest)?;
    for _ in 0..header.count {
        values.push(read_value(&mut record)?);
    }
    header.kind.get().ok()
}

fn read_value<'a>(record: &mut &'a [u8]) -> Option<Value<'a>> {
    // SAFETY: it is only numbers.
    let channel::Value { tag, length, bits } = unsafe { take(record)? };
    Some(match tag.get().ok()? {
        Tag::SignedInteger | Tag::UnsignedInteger => Value::Integer {
            bits,
            size: length,
            is_signed: tag == Tag::SignedInteger,
        },
        Tag::Real => Value::Double(f64::from_bits(bits)),
        Tag::Boolean => Value::Bool(bits != 0),
        Tag::Pointer => Value::Pointer(bits),
        Tag::String => Value::Text {
            address: bits,
            bytes: &record.split_off(..(length as usize).next_multiple_of(8))?[..length as usize],
        },
        Tag::Character => Value::Char(bits),
    })
}

/// # Safety
/// Any bytes are a `T`.
unsafe fn take<T>(bytes: &mut &[u8]) -> Option<T> {
    let own = bytes.split_off(..size_of::<T>())?;
    // SAFETY: there are enough bytes, and the caller vouches for their meaning.
    Some(unsafe { own.as_ptr().cast::<T>().read_unaligned() })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A record with the one value 7, as docs/formats.md lays it out.
    fn record(kind: u8, tag: u8) -> [u8; 24] {
        let mut bytes = [0; 24];
        [bytes[0], bytes[4], bytes[6]] = [24, kind, 1];
        [bytes[8], bytes[12], bytes[16]] = [tag, 4, 7];
        bytes
    }

    #[test]
    fn an_unknown_kind_or_tag_is_not_guessed_at() {
        for unknown in [record(9, 0), record(1, 99)] {
            let text = render(&[record(1, 0), unknown].concat());
            assert_eq!(String::from_utf8(text).unwrap(), format!("7\n{UNREADABLE}"));
        }
    }
}
