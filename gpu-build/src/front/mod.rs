//! Turns source into IR, and learns what it declares.

pub(crate) mod clang;
pub(crate) mod link;
pub(crate) mod reflect;
pub(crate) mod rust;
