//! What compiled kernels and `gpu-runtime` agree on.
//!
//! `gpu-build` generates code from these definitions, and `gpu-runtime` runs that code with them.
//! Both pin this crate exactly, and its Rust API is not stable. The layouts are: prebuilt kernels
//! hold them, and `docs/formats.md` says how each may grow.
//!
//! The kernels' side is in `gpu-build/include/gpu/detail/abi`. A test compares the two.

#![no_std]

pub mod amdgcn;
pub mod channel;
pub mod cpu;
pub mod element;
pub mod elementwise;
pub mod heap;
mod number;
pub mod sim;
mod table;
pub mod text;
pub mod texture;

pub use number::{Numbered, Stored, UnknownNumber};
pub use table::{List, Symbol, Tables, read_table};

/// The name and text of each source file. The build's cache is keyed by them, since a version
/// number does not tell two commits apart.
pub const SOURCES: &[(&str, &str)] = &[
    ("amdgcn.rs", include_str!("amdgcn.rs")),
    ("channel.rs", include_str!("channel.rs")),
    ("cpu.rs", include_str!("cpu.rs")),
    ("element.rs", include_str!("element.rs")),
    ("elementwise.rs", include_str!("elementwise.rs")),
    ("heap.rs", include_str!("heap.rs")),
    ("lib.rs", include_str!("lib.rs")),
    ("number.rs", include_str!("number.rs")),
    ("sim.rs", include_str!("sim.rs")),
    ("table.rs", include_str!("table.rs")),
    ("text.rs", include_str!("text.rs")),
    ("texture.rs", include_str!("texture.rs")),
];
