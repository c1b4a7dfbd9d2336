//! A module's compiled code for one target.

use serde::{Deserialize, Serialize};

/// Code that one kind of device can load.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    /// Such as `sm_90`, `gfx942`, `cpu` or `sim`.
    pub target: String,
    /// The code.
    pub code: Code,
    /// For `sim`, the version of the simulator that the code needs. The first release gave none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sim_version: Option<u32>,
    /// Assembly text under `embed-assembly`. PTX is its own assembly, and has none here.
    pub assembly: Option<Blob>,
    /// One entry for each of [`Module::kernels`](crate::Module::kernels), in that order.
    pub entries: Vec<Entry>,
}

/// The form of an [`Image`]'s code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// PTX text, with no terminating NUL.
    Ptx(Blob),
    /// NVIDIA machine code.
    Cubin(Blob),
    /// An AMD code object: a bare ELF file.
    CodeObject(Blob),
    /// CPU code, linked into the binary.
    Native {
        /// The symbol of its module table.
        symbol: String,
    },
}

/// A file to embed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blob {
    /// The file's name.
    pub file: String,
    /// For an LZ4 block, the size once unpacked. `None` if the file is stored as it is.
    pub unpacked_size: Option<u64>,
}

/// What an [`Image`] holds for one kernel.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// The kernel is there.
    Present(Resources),
    /// It is not.
    Absent {
        /// Completes "the kernel is not in this image because …".
        reason: String,
    },
}

/// What a kernel needs on one target.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Resources {
    /// Whether it prints or asserts. On a GPU it then takes the channel's address as one more
    /// argument, after its own.
    pub uses_channel: bool,
    /// The size of its `__shared__` variables.
    pub static_shared_bytes: u32,
    /// The limit that `__launch_bounds__` sets.
    pub max_block_threads: Option<u32>,
    /// Registers per thread (vector registers on AMD), where known.
    pub registers: Option<u32>,
    /// Bytes per thread spilled from registers, where known.
    pub spill_bytes: Option<u32>,
    /// Whether it reaches a grid-wide barrier, so that all its blocks must run at once.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_cooperative: bool,
    /// Whether it waits for the launch before it by itself, and so may start early.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub awaits_previous: bool,
    /// Whether it reaches `malloc` or `free`. The runtime gives it a heap where the driver has none.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uses_heap: bool,
    /// What `__cluster_dims__` says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<Cluster>,
    /// The stack that the driver must be told to give each thread, since the kernel recurses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stack_bytes: Option<u32>,
}

/// The clusters that a kernel's blocks must form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cluster {
    /// So many blocks along each axis.
    Fixed([u8; 3]),
    /// Each launch must give a size.
    AtLaunch,
}

impl Resources {
    /// The [`FEATURES`](crate::FEATURES) without which the kernel would be launched wrongly.
    pub fn features(&self) -> impl Iterator<Item = &'static str> + use<> {
        let cooperative = self.is_cooperative.then_some("cooperative-launch");
        (cooperative.into_iter())
            .chain(self.cluster.map(|_| "cluster-launch"))
            .chain(self.uses_heap.then_some("heap"))
    }
}
