//! What happens between a public call and a back end, in bytes and addresses.
//!
//! `device`, `stream`, `pool`, `retired`, `order`, `output` and `failure` are the state of one device.
//! Its parts point back to it, so these seven refer to each other. The rest stand on them.

pub(crate) mod argument;
pub(crate) mod completion;
pub(crate) mod destination;
pub(crate) mod device;
pub(crate) mod discovery;
pub(crate) mod dispatch;
pub(crate) mod event;
pub(crate) mod failure;
pub(crate) mod graph;
pub(crate) mod heap;
mod image;
pub(crate) mod loader;
pub(crate) mod loan;
pub(crate) mod order;
pub(crate) mod output;
pub(crate) mod pool;
pub(crate) mod profile;
pub(crate) mod region;
pub(crate) mod residency;
pub(crate) mod retired;
pub(crate) mod stream;
pub(crate) mod texture;
pub(crate) mod transfer;
