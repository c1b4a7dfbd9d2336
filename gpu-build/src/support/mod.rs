//! What any part of the build may use: errors, digests, files and cargo's protocol.

pub(crate) mod cargo;
pub(crate) mod digest;
pub(crate) mod error;
#[cfg(feature = "compiler")]
pub(crate) mod failure;
pub(crate) mod files;
#[cfg(feature = "compiler")]
pub(crate) mod library;
pub(crate) mod memo;
pub(crate) mod suggest;
#[cfg(feature = "compiler")]
pub(crate) mod symbols;
