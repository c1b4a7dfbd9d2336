//! How a launch's blocks are scheduled: all at once, in clusters, or ahead of their turn.

use crate::model::error::{Error, ErrorKind, Result};

/// No GPU has larger clusters.
const MAX_CLUSTER_BLOCKS: u64 = 16;

/// What a kernel's code asks of its launches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Needs {
    /// It reaches a grid-wide barrier.
    pub is_cooperative: bool,
    /// It waits for the launch before it by itself.
    pub awaits_previous: bool,
    pub cluster: Cluster,
    /// It allocates or frees, and its device's driver has no heap.
    pub uses_heap: bool,
}

/// What `__cluster_dims__` says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Cluster {
    #[default]
    Optional,
    AtLaunch,
    Fixed([u8; 3]),
}

/// What a caller asks of one launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Wishes {
    pub is_cooperative: bool,
    pub cluster: Option<[u32; 3]>,
    pub overlaps: bool,
}

/// How one launch is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mode {
    pub is_cooperative: bool,
    /// It may start before the launch before it has ended.
    pub overlaps: bool,
    pub cluster: Option<[u8; 3]>,
}

impl Needs {
    /// From the last word of an image's entry.
    pub const fn unpack(word: u32) -> Self {
        let [flags, blocks @ ..] = word.to_le_bytes();
        Self {
            is_cooperative: flags & 1 != 0,
            awaits_previous: flags & 2 != 0,
            uses_heap: flags & 8 != 0,
            cluster: match (flags & 4, blocks) {
                (0, _) => Cluster::Optional,
                (_, [0, 0, 0]) => Cluster::AtLaunch,
                _ => Cluster::Fixed(blocks),
            },
        }
    }
}

impl Wishes {
    pub const NONE: Self = Self {
        is_cooperative: false,
        cluster: None,
        overlaps: false,
    };
}

impl Mode {
    #[inline]
    pub fn new(needs: Needs, wishes: Wishes, has_clusters: bool) -> Result<Self> {
        let is_cooperative = needs.is_cooperative || wishes.is_cooperative;
        Ok(Self {
            is_cooperative,
            overlaps: wishes.overlaps && needs.awaits_previous && !is_cooperative,
            cluster: match (needs.cluster, wishes.cluster) {
                (Cluster::Optional, None) => None,
                (needed, asked) => cluster(needed, asked, has_clusters)?,
            },
        })
    }

    #[inline]
    pub fn is_plain(self) -> bool {
        !self.overlaps && !self.runs_blocks_together()
    }

    /// Whether the device must have room for several blocks at once.
    #[inline]
    pub fn runs_blocks_together(self) -> bool {
        self.is_cooperative || self.cluster.is_some()
    }

    /// The blocks of a cluster along each axis. Without clusters, each block is its own.
    pub fn cluster_sizes(self) -> [u32; 3] {
        self.cluster.unwrap_or([1; 3]).map(u32::from)
    }

    pub fn cluster_blocks(self) -> u32 {
        self.cluster_sizes().iter().product()
    }
}

#[cold]
fn cluster(
    needed: Cluster,
    asked: Option<[u32; 3]>,
    has_clusters: bool,
) -> Result<Option<[u8; 3]>> {
    let refused = |message: String| Err(Error::new(ErrorKind::InvalidLaunch, message));
    let text = |[x, y, z]: [u32; 3]| format!("({x}, {y}, {z})");
    let fixed = match needed {
        Cluster::Fixed(blocks) => Some(blocks.map(u32::from)),
        Cluster::Optional | Cluster::AtLaunch => None,
    };
    let Some(sizes) = asked.or(fixed) else {
        return refused(
            "the kernel's `__cluster_dims__()` gives no size, so `Launch::cluster` must".into(),
        );
    };
    if let Some(fixed) = fixed.filter(|fixed| *fixed != sizes) {
        return refused(format!(
            "clusters of {} blocks are asked for, and the kernel's `__cluster_dims__` says {}",
            text(sizes),
            text(fixed)
        ));
    }
    match sizes
        .map(u64::from)
        .into_iter()
        .fold(1, u64::saturating_mul)
    {
        1 if !has_clusters => Ok(None),
        1..=MAX_CLUSTER_BLOCKS if has_clusters => Ok(Some(sizes.map(|size| size as u8))),
        1..=MAX_CLUSTER_BLOCKS => refused(format!(
            "clusters of {} blocks are asked for, and only NVIDIA's sm_90 and later have clusters",
            text(sizes)
        )),
        _ => refused(format!(
            "clusters of {} blocks are asked for, and a cluster has from 1 to \
             {MAX_CLUSTER_BLOCKS} blocks",
            text(sizes)
        )),
    }
}
