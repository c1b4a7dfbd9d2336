//! From a seed to a kernel's source. The build script includes this module too.

pub mod ast;
mod generate;
pub mod interface;
mod operators;
mod print;

pub use generate::generate;
