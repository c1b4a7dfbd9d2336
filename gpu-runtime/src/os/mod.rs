//! All that a port to another operating system would touch.

mod cgroup;
pub(crate) mod environment;
pub(crate) mod exit;
pub(crate) mod fork;
pub(crate) mod library;
pub(crate) mod machine;
pub(crate) mod memory;
pub(crate) mod presence;
pub(crate) mod stdout;
pub(crate) mod stream_threads;
pub(crate) mod streaming;
pub(crate) mod sync;
pub(crate) mod thread_id;
pub(crate) mod workers;
