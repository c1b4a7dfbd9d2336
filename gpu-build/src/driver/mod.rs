//! One build: what it has to make, in which jobs, and where the results go.

mod build;
#[cfg(feature = "compiler")]
mod compile;
mod dumps;
#[cfg(feature = "compiler")]
mod editor;
#[cfg(feature = "compiler")]
mod export;
#[cfg(feature = "compiler")]
mod identical_ptx;
mod interface_file;
#[cfg(feature = "compiler")]
mod jobs;
#[cfg(feature = "compiler")]
mod memory_limit;
#[cfg(feature = "compiler")]
mod merge;
#[cfg(feature = "compiler")]
mod messages;
mod native_gpus;
mod output;
mod plan;
mod prebuilt;
#[cfg(feature = "compiler")]
pub(crate) mod progress;
mod targets;
#[cfg(feature = "compiler")]
mod units;

pub use build::Build;
