//! The public types: typed, documented handles on the engine.

pub(crate) mod access;
pub(crate) mod completion;
pub(crate) mod device;
pub(crate) mod element;
pub(crate) mod event;
pub(crate) mod graph;
pub(crate) mod interop;
pub(crate) mod launch;
pub(crate) mod memory;
pub(crate) mod module;
pub(crate) mod pointer;
pub(crate) mod queue;
pub(crate) mod stream;
pub mod texture;
pub(crate) mod tuning;
pub(crate) mod typed;
