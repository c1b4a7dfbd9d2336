//! Reads and rewrites LLVM IR, through the libLLVM of the clang in use.
//!
//! [`Value`], [`Block`] and [`Type`] are plain handles, as in LLVM itself. The code that uses them
//! must not keep one past the erasure of what it names, nor past a run of passes, and must call a
//! method only on the kind of value that the method is documented for.

mod access;
mod annotation;
mod api;
mod assembly;
mod atomics;
mod attribute;
mod block;
mod builder;
mod cfg;
mod debug;
mod functions;
mod hints;
mod lanes;
mod lines;
mod linkage;
mod module;
mod speculation;
mod sys;
mod tags;
mod types;
mod uses;
mod value;

pub(crate) use attribute::Place;
pub(crate) use block::Block;
pub(crate) use builder::Builder;
pub(crate) use cfg::Cfg;
pub(crate) use lines::LineTables;
pub(crate) use module::{Context, Module};
pub(crate) use sys::{
    LLVMAtomicRMWBinOp as AtomicOp, LLVMIntPredicate as Predicate, LLVMLinkage as Linkage,
    LLVMOpcode as Opcode,
};
pub(crate) use types::Type;
pub(crate) use uses::Uses;
pub(crate) use value::Value;

use std::ffi::{CStr, CString, c_char};

/// The address space of `__device__` variables, on both GPUs.
pub(crate) const GLOBAL_SPACE: u32 = 1;
/// The address space of `__shared__` variables, on both GPUs.
pub(crate) const SHARED_SPACE: u32 = 3;
/// Where `__constant__` variables are.
pub(crate) const CONSTANT_SPACE: u32 = 4;

/// The alignment of the place `offset` bytes into an object of this alignment.
pub(crate) fn alignment_at(alignment: u64, offset: u64) -> u64 {
    1 << (alignment.max(1) | offset).trailing_zeros()
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

/// Copies `len` bytes that LLVM owns.
fn borrowed_text(start: *const c_char, len: usize) -> String {
    if start.is_null() {
        return String::new();
    }
    // SAFETY: LLVM returned this pointer and this length together.
    let bytes = unsafe { std::slice::from_raw_parts(start.cast::<u8>(), len) };
    String::from_utf8_lossy(bytes).into_owned()
}

/// Copies a NUL-terminated string that LLVM returned.
fn terminated_text(start: *const c_char) -> String {
    if start.is_null() {
        return String::new();
    }
    // SAFETY: LLVM's messages end in a NUL.
    unsafe { CStr::from_ptr(start) }
        .to_string_lossy()
        .into_owned()
}

/// Copies and frees a message that LLVM handed over.
fn take_message(message: *mut c_char) -> String {
    let text = terminated_text(message);
    api::llvm!(LLVMDisposeMessage(message));
    text
}

/// Follows one of LLVM's linked lists. The result is a snapshot, so callers may edit the list.
fn linked<P>(first: *mut P, next: impl Fn(*mut P) -> *mut P) -> Vec<*mut P> {
    let mut items = Vec::new();
    let mut item = first;
    while !item.is_null() {
        items.push(item);
        item = next(item);
    }
    items
}
