//! NVIDIA and AMD GPUs, through drivers that are opened at run time.
//!
//! HIP's module API mirrors CUDA's driver API, so one back end serves both, and the tests on
//! NVIDIA hardware cover most of what AMD runs. A [`Vendor`] holds the differences.

#[macro_use]
mod api;

mod context;
mod cuda;
mod driver;
#[cfg(test)]
mod headers;
mod heap;
mod hip;
mod modes;
mod program;
mod stream;
mod tensor_map;
pub(crate) mod texture;

pub(crate) use api::Handle;
pub(crate) use context::Context;
pub(crate) use driver::discover;
pub(crate) use stream::Event;

use crate::model::error::Result;
use api::Status;
use context::Entered;
use driver::Driver;
use std::ffi::c_int;

/// What the two drivers do differently.
trait Vendor: Send + Sync {
    /// Such as `CUDA 13.0`.
    fn version_name(&self, version: c_int) -> String;

    fn properties(&self, driver: &Driver, device: c_int) -> Result<Properties>;

    /// What [`make_current`](Self::make_current) takes to select the device.
    fn retain(&self, driver: &Driver, device: c_int) -> Result<Handle>;

    /// Null if the thread has no device selected.
    fn current(&self, driver: &Driver) -> Result<Handle>;

    fn make_current(&self, driver: &Driver, context: Handle) -> Result<()>;

    /// # Safety
    /// Both ranges stay valid until the stream has made the copy.
    unsafe fn copy(
        &self,
        on: &Entered,
        to: u64,
        from: u64,
        bytes: usize,
        stream: Handle,
    ) -> Result<()>;

    /// # Safety
    /// `image` is a whole image followed by a NUL.
    unsafe fn load(&self, on: &Entered, image: &[u8]) -> Result<Handle>;

    /// Lets the function be launched with this much dynamic shared memory.
    fn allow_shared(&self, on: &Entered, function: Handle, bytes: u32) -> Result<()>;

    /// The status's name and meaning.
    fn describe(&self, status: Status) -> String;

    /// Whether the device refuses all work after this status.
    fn is_fatal(&self, status: Status) -> bool;
}

struct Properties {
    target: String,
    wave_size: u32,
    multiprocessors: u32,
    shared_bytes: u32,
    axis_threads: u64,
    is_hopper_or_later: bool,
    newest_ptx: Option<(u32, u32)>,
    direct_write_bytes: usize,
}
