//! Reads inline PTX, and translates it for the targets that cannot run it.
//!
//! `syntax/` parses a statement, `forms/` lists the instructions that are translated, and
//! `translate/` makes the IR. For NVIDIA, `statement.rs` skims any text without judging it, and
//! `isa.rs` says what its instructions need.

pub(crate) mod constant_bank;
#[cfg(test)]
mod fixtures;
pub(crate) mod forms;
mod isa;
pub(crate) mod splice;
mod statement;
mod syntax;
mod template;
pub(crate) mod thread_variables;
pub(crate) mod translate;

pub(crate) use isa::Form;
pub(crate) use statement::{Statement, declares_names, statements, without_comments};
