//! The data that the stages of a build pass to each other.

pub(crate) mod architectures;
pub(crate) mod findings;
pub(crate) mod interface;
pub(crate) mod own_targets;
pub(crate) mod paths;
pub(crate) mod spec;
pub(crate) mod target;
pub(crate) mod tuning;
pub(crate) mod unit;
