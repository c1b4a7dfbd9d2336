//! The shape of a launch, and the limits on it.

use crate::model::error::{Error, ErrorKind, Result};
use crate::model::mode::{Mode, Needs, Wishes};

/// The size of a grid or a block: a `u32`, or a tuple of two or three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dimensions([u32; 3]);

impl From<u32> for Dimensions {
    fn from(x: u32) -> Self {
        Self([x, 1, 1])
    }
}

impl From<(u32, u32)> for Dimensions {
    fn from((x, y): (u32, u32)) -> Self {
        Self([x, y, 1])
    }
}

impl From<(u32, u32, u32)> for Dimensions {
    fn from((x, y, z): (u32, u32, u32)) -> Self {
        Self([x, y, z])
    }
}

/// How many threads run a kernel: what C++ writes between `<<<` and `>>>`.
///
/// A launch of no threads does nothing.
///
/// ```
/// use gpu_runtime::Launch;
///
/// let one_thread_each = Launch::for_len(1_000_000);
/// let tiles = Launch::new((120, 68), (16, 16)).shared_bytes(4096);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Launch {
    threads: Threads,
    shared_bytes: usize,
    wishes: Wishes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Threads {
    Exactly { grid: [u32; 3], block: [u32; 3] },
    AtLeast(usize),
}

/// What one kernel may be launched with on one device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub block_threads: u32,
    pub wave_size: u32,
    pub dynamic_shared_bytes: u32,
    /// AMD counts the threads along each axis in 32 bits.
    pub axis_threads: u64,
    pub has_clusters: bool,
    pub needs: Needs,
}

/// A launch that is within the limits and not empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
    pub mode: Mode,
}

// The same on every device, so that what runs on one runs on all.
const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
const PREFERRED_BLOCK: u32 = 256;
const AXES: [char; 3] = ['x', 'y', 'z'];

impl Shape {
    pub fn blocks(&self) -> u64 {
        self.grid.map(u64::from).iter().product()
    }

    pub fn block_threads(&self) -> u32 {
        self.block.iter().product()
    }
}

impl Launch {
    /// `grid` blocks of `block` threads each.
    pub fn new(grid: impl Into<Dimensions>, block: impl Into<Dimensions>) -> Self {
        Self {
            threads: Threads::Exactly {
                grid: grid.into().0,
                block: block.into().0,
            },
            shared_bytes: 0,
            wishes: Wishes::NONE,
        }
    }

    /// At least `len` threads along x, in blocks of a size that the kernel's launch bounds and
    /// registers allow. The kernel must ignore the threads past `len`.
    pub fn for_len(len: usize) -> Self {
        Self {
            threads: Threads::AtLeast(len),
            shared_bytes: 0,
            wishes: Wishes::NONE,
        }
    }

    /// Gives each block this much `extern __shared__` memory. Any integer type will do.
    pub fn shared_bytes(self, bytes: impl TryInto<usize>) -> Self {
        Self {
            shared_bytes: bytes.try_into().unwrap_or(usize::MAX),
            ..self
        }
    }

    /// Runs all the blocks at once, so that any may wait for any other, or fails if they do not fit.
    /// A kernel that calls `grid.sync()` is launched so without being asked.
    pub fn cooperative(mut self) -> Self {
        self.wishes.is_cooperative = true;
        self
    }

    /// Groups the blocks into clusters of this size, which must divide the grid. Clusters of several
    /// blocks need NVIDIA's sm_90 or later. A kernel with sizes in `__cluster_dims__` needs no call.
    pub fn cluster(mut self, blocks: impl Into<Dimensions>) -> Self {
        self.wishes.cluster = Some(blocks.into().0);
        self
    }

    /// Lets the kernel start while the launch before it on the stream still runs, which NVIDIA calls
    /// a programmatic dependent launch. Until a thread has called `cudaGridDependencySynchronize()`,
    /// it must write no buffer, and read none that unfinished launches write.
    ///
    /// It has no effect before sm_90, on a cooperative launch, or if the kernel never makes that
    /// call, prints, asserts or indexes a span.
    pub fn overlap_previous(mut self) -> Self {
        self.wishes.overlaps = true;
        self
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        match self.threads {
            Threads::Exactly { grid, block } => grid.contains(&0) || block.contains(&0),
            Threads::AtLeast(len) => len == 0,
        }
    }

    #[inline]
    pub(crate) fn shape(&self, limits: &Limits) -> Result<Shape> {
        let mode = Mode::new(limits.needs, self.wishes, limits.has_clusters)?;
        let (mut grid, block) = match self.threads {
            Threads::Exactly { grid, block } => (grid, block),
            Threads::AtLeast(len) => cover(len, limits)?,
        };
        if mode.cluster.is_some() {
            grid = self.in_whole_clusters(grid, mode.cluster_sizes())?;
        }
        for axis in 0..3 {
            check_axis(axis, grid[axis], block[axis], limits)?;
        }
        let threads: u32 = block.iter().product();
        if threads > limits.block_threads {
            return Err(beyond(format_args!(
                "a block has {threads} threads, and the device, the kernel's registers and its \
                 `__launch_bounds__` allow {}",
                limits.block_threads
            )));
        }
        // Far from any launch that could end, but the threads of a Rust kernel need different numbers.
        if grid[2] > 1
            && grid.map(u128::from).iter().product::<u128>() * u128::from(threads) >= 1 << 63
        {
            return Err(beyond(format_args!("the launch has 2^63 threads or more")));
        }
        if self.shared_bytes > limits.dynamic_shared_bytes as usize {
            return Err(beyond(format_args!(
                "{} bytes of dynamic shared memory are asked for, and {} are left beside the \
                 kernel's `__shared__` variables",
                self.shared_bytes, limits.dynamic_shared_bytes
            )));
        }
        Ok(Shape {
            grid,
            block,
            shared_bytes: self.shared_bytes as u32,
            mode,
        })
    }

    #[cold]
    fn in_whole_clusters(&self, mut grid: [u32; 3], cluster: [u32; 3]) -> Result<[u32; 3]> {
        if let Threads::AtLeast(_) = self.threads {
            grid[0] = grid[0].next_multiple_of(cluster[0]);
        }
        match (0..3).find(|&axis| !grid[axis].is_multiple_of(cluster[axis])) {
            Some(axis) => Err(beyond(format_args!(
                "the grid is {} blocks along {}, which is no multiple of a cluster's {}",
                grid[axis], AXES[axis], cluster[axis]
            ))),
            None => Ok(grid),
        }
    }

    /// The shape of a launch like this one with as few blocks as it can have.
    pub(crate) fn smallest_shape(mut self, limits: &Limits) -> Result<Shape> {
        let mode = Mode::new(limits.needs, self.wishes, limits.has_clusters)?;
        let block = match self.threads {
            Threads::Exactly { block, .. } => block,
            Threads::AtLeast(_) => cover(1, limits)?.1,
        };
        if block.contains(&0) {
            return Err(beyond(format_args!("a block has no threads")));
        }
        let grid = mode.cluster_sizes();
        self.threads = Threads::Exactly { grid, block };
        self.shape(limits)
    }
}

#[inline]
fn check_axis(axis: usize, blocks: u32, threads: u32, limits: &Limits) -> Result<()> {
    let name = AXES[axis];
    if threads > MAX_BLOCK[axis] {
        return Err(beyond(format_args!(
            "a block is {threads} threads along {name}, and the limit is {}",
            MAX_BLOCK[axis]
        )));
    }
    if blocks > MAX_GRID[axis] {
        return Err(beyond(format_args!(
            "the grid is {blocks} blocks along {name}, and the limit is {}",
            MAX_GRID[axis]
        )));
    }
    if u64::from(blocks) * u64::from(threads) > limits.axis_threads {
        return Err(beyond(format_args!(
            "{blocks} blocks of {threads} threads along {name} are more than the {} threads that \
             the device can count; let each thread do more",
            limits.axis_threads
        )));
    }
    Ok(())
}

#[inline]
fn cover(len: usize, limits: &Limits) -> Result<([u32; 3], [u32; 3])> {
    let largest = if limits.block_threads >= limits.wave_size {
        limits.block_threads & !(limits.wave_size - 1)
    } else {
        limits.block_threads.max(1)
    };
    for block in [largest.min(PREFERRED_BLOCK), largest] {
        let blocks = len.div_ceil(block as usize);
        if blocks <= MAX_GRID[0] as usize {
            return Ok(([blocks as u32, 1, 1], [block, 1, 1]));
        }
    }
    Err(beyond(format_args!(
        "{len} threads do not fit in one grid; let each thread do more"
    )))
}

#[cold]
fn beyond(message: std::fmt::Arguments<'_>) -> Error {
    Error::new(ErrorKind::InvalidLaunch, message.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: Limits = Limits {
        block_threads: 1024,
        wave_size: 32,
        dynamic_shared_bytes: 1000,
        axis_threads: u64::MAX,
        has_clusters: false,
        needs: Needs::unpack(0),
    };

    #[test]
    fn for_len_covers_the_length_or_fails() {
        let lengths = (1..64).flat_map(|bit| [(1 << bit) - 1, 1 << bit, (1 << bit) + 1]);
        for len in lengths.chain([usize::MAX]) {
            for block_threads in [1, 20, 32, 100, 256, 640, 1024] {
                let limits = Limits {
                    block_threads,
                    ..LIMITS
                };
                let Ok(Shape { grid, block, .. }) = Launch::for_len(len).shape(&limits) else {
                    assert!(len > i32::MAX as usize * (block_threads as usize).div_ceil(2));
                    continue;
                };
                let (blocks, threads) = (grid[0] as usize, block[0] as usize);
                assert!((blocks - 1) * threads < len && len <= blocks * threads);
                assert!(block[0] <= block_threads && (block_threads < 32 || threads % 32 == 0));
            }
        }
    }

    #[test]
    fn each_limit_is_named() {
        let amd = Limits {
            axis_threads: u32::MAX.into(),
            ..LIMITS
        };
        for (launch, text) in [
            (Launch::new(1, (1, 1, 65)), "65 threads along z"),
            (Launch::new(1, (33, 32)), "a block has 1056 threads"),
            (Launch::new(1 << 31, 1), "2147483648 blocks along x"),
            (Launch::new(1 << 24, 256), "the device can count"),
            (Launch::new((1 << 22, 65535, 65535), (16, 1, 64)), "2^63"),
            (Launch::new(1, 1).shared_bytes(1001), "1001 bytes"),
            (
                Launch::new(1, 1).shared_bytes(1u64 << 32),
                "4294967296 bytes",
            ),
            (Launch::new(1, 1).shared_bytes(-1), "shared memory"),
        ] {
            let error = launch.shape(&amd).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidLaunch);
            assert!(error.to_string().contains(text), "{error}");
        }
        let largest = Launch::new((1 << 21, 65535, 65535), (16, 1, 64)).shared_bytes(1000);
        assert!(largest.shape(&amd).is_ok());
    }
}
