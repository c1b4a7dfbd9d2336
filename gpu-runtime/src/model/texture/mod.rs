//! What an image holds and how it is read. The same rules and limits hold on every device.

mod extent;
mod format;
mod rows;
mod sampler;

pub use extent::Extent;
pub use format::{Channel, Format};
pub(crate) use rows::{Rows, START_ALIGNMENT};
pub use sampler::{AddressMode, Filter, Sampler};

/// Which way a copy between an image and plain memory goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    ToImage,
    FromImage,
}
