//! How many of a kernel's blocks a device can run at once.

use crate::backend::Function;
use crate::engine::device::DeviceState;
use crate::model::error::{Error, ErrorKind, Result};
use crate::model::launch::Shape;
use crate::os::sync::lock;

/// Most programs launch a kernel in one shape, so only the last answer is kept.
pub(crate) fn most_blocks(device: &DeviceState, function: &Function, shape: &Shape) -> Result<u32> {
    let question = Shape {
        grid: shape.mode.cluster_sizes(),
        ..*shape
    };
    let known = *lock(&function.resident);
    if let Some((_, blocks)) = known.filter(|(asked, _)| *asked == question) {
        return Ok(blocks);
    }
    let blocks = device.backend.resident_blocks(function, &question)?;
    *lock(&function.resident) = Some((question, blocks));
    Ok(blocks)
}

/// Fails if blocks that wait for each other could not all be running.
#[cold]
pub(crate) fn check(device: &DeviceState, function: &Function, shape: &Shape) -> Result<()> {
    let most = most_blocks(device, function, shape)?;
    let each = || match (shape.block_threads(), shape.shared_bytes) {
        (threads, 0) => format!("{threads} threads"),
        (threads, bytes) => format!("{threads} threads and {bytes} bytes of dynamic shared memory"),
    };
    let message = if shape.mode.cluster.is_some() && most == 0 {
        let (blocks, each) = (shape.mode.cluster_blocks(), each());
        format!("the device has no room for a cluster of {blocks} blocks of {each}")
    } else if shape.mode.is_cooperative && shape.blocks() > most.into() {
        let each = each();
        format!(
            "the kernel may wait for its whole grid, so its {} blocks must run at once, and the \
             device has room for {most} blocks of {each}; `Kernel::max_resident_blocks` gives that number",
            shape.blocks()
        )
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::InvalidLaunch, message))
}
