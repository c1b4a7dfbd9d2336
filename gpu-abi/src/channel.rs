//! The memory that kernels print into and report failures in: a [`Header`], then records.

use crate::Stored;
use crate::number::numbered;

/// The start of a channel. Any bytes are a header.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Header {
    /// Bytes available for records. The host sets it.
    pub capacity: u32,
    /// Bytes of whole records written.
    pub used: u32,
    /// Messages that did not fit.
    pub dropped: u32,
    /// 0, or the first [`Failure`] of a kernel that does not know its launch's number.
    pub failed: u32,
    /// The block that failed.
    pub block: [u32; 3],
    /// The thread that failed.
    pub thread: [u32; 3],
    /// The source line of the failure, or 0.
    pub line: u32,
    /// Bytes that threads have claimed, which may pass `capacity`.
    pub reserved: u32,
    /// The index that was outside a span.
    pub index: u64,
    /// The length of that span.
    pub length: u64,
    /// The file of the failure. Each text ends at a NUL or at the end of its field.
    pub file: [u8; 256],
    /// The function that failed.
    pub function: [u8; 192],
    /// The assertion that failed, or the message of a panic.
    pub expression: [u8; 480],
    /// The address of the channel's [`Beacon`] on a GPU. The host sets it. It is void while `failed`
    /// is set, since a kernel that sets that may write its expression over it.
    pub beacon: u64,
    /// Takes the place of `failed` in a kernel that knows its launch's number.
    pub numbered_failed: u32,
    /// 1 once a launch was ended for polling too long after an earlier one had failed.
    pub has_given_up: u32,
    /// The number of the first launch that failed, or 0.
    pub first_launch: u64,
    /// The number of the latest launch that failed, or 0.
    pub last_launch: u64,
}

/// What a GPU's channel keeps in pinned memory, where the host reaches it while kernels run. A copy
/// could be queued behind the very kernel that it is meant to end.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Beacon {
    /// The number of the first launch that failed or was ended, or 0.
    pub first_failed: u64,
    /// The number of the latest such launch, or 0.
    pub last_failed: u64,
    /// The launches that depend on a failure in another channel. The low half is that of the first
    /// one's number, and the high half says how many there are. The host sets it.
    pub doubted: u64,
}

/// The room for an assertion, or for the message of a panic.
pub const EXPRESSION_BYTES: usize = 480;

/// Where the records start.
pub const HEADER_BYTES: usize = size_of::<Header>();

// Stored code writes its records there.
const _: () = assert!(HEADER_BYTES == 1024);

numbered! {
    /// Why a thread ended early.
    pub enum Failure: u32, "kind of failure" {
        /// An `assert` did not hold.
        Assertion = 1,
        /// It reached a trap.
        Trap = 2,
        /// It indexed a span out of bounds.
        SpanIndex = 3,
        /// It reached code that was declared unreachable. Only the CPU reports it.
        Unreachable = 4,
        /// Its stack overflowed. A GPU reports it only for Rust.
        StackOverflow = 5,
        /// It called through a pointer that leads to no fitting function. Only the CPU reports it.
        BadCall = 6,
        /// Rust code panicked. The message may hold [escapes](crate::text).
        Panic = 7,
    }
}

/// The start of a record, which its values follow.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RecordHeader {
    /// Of the whole record, a multiple of 8.
    pub size: u32,
    /// How to print the values.
    pub kind: Stored<Message>,
    /// How many values there are.
    pub count: u16,
}

numbered! {
    /// The call that wrote a record.
    pub enum Message: u16, "kind of message" {
        /// `printf`. The first value is the format.
        Printf = 0,
        /// `gpu::println`.
        Println = 1,
        /// Rust's `print!`. The one value is text, which may hold [escapes](crate::text).
        Text = 2,
    }
}

/// One argument of a message.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Value {
    /// Its type.
    pub tag: Stored<Tag>,
    /// The bytes of a number, or of the text that follows a string, before its padding to 8.
    pub length: u32,
    /// The number, extended by its sign, or the address.
    pub bits: u64,
}

numbered! {
    /// The type of a [`Value`].
    pub enum Tag: u32, "type of value" {
        /// A signed integer.
        SignedInteger = 0,
        /// An unsigned integer.
        UnsignedInteger = 1,
        /// A `double`.
        Real = 2,
        /// A `bool`.
        Boolean = 3,
        /// An address.
        Pointer = 4,
        /// An address, which the text follows.
        String = 5,
        /// A `char`.
        Character = 6,
    }
}
