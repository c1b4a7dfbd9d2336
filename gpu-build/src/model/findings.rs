//! What the stages learn about a unit on the way.

use super::interface::Interface;
use gpu_descriptor::{Cluster, Kernel, Location};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// What is known of a module beside its IR. Each stage adds to it.
#[derive(Clone, Default)]
pub(crate) struct Findings {
    pub interface: Interface,
    /// The most threads that `__launch_bounds__` allows, by kernel symbol.
    pub bounds: HashMap<String, u32>,
    pub omissions: Omissions,
    /// Where each template of inline PTX is.
    pub assembly_lines: HashMap<String, Location>,
    /// The kernels that got the channel as an argument, by symbol.
    pub printing: BTreeSet<String>,
    /// The kernels that may wait for their whole grid, by symbol.
    pub cooperative: BTreeSet<String>,
    /// The kernels that use the heap, by symbol.
    pub allocating: BTreeSet<String>,
    /// The kernels whose recursion is held to a budget, by symbol.
    pub guarded: BTreeSet<String>,
    /// What `__cluster_dims__` says, by kernel symbol.
    pub clusters: HashMap<String, Cluster>,
    pub warnings: Vec<String>,
    pub depfile: String,
}

/// Why each kernel that a target cannot run was left out, by symbol.
#[derive(Clone, Default)]
pub(crate) struct Omissions(pub BTreeMap<String, String>);

impl Omissions {
    /// One warning for each cause. It names no target, so that it is shown once.
    pub fn warnings(&self, kernels: &[Kernel]) -> Vec<String> {
        let mut names_by_reason: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for kernel in kernels {
            if let Some(reason) = self.0.get(&kernel.symbol) {
                names_by_reason
                    .entry(reason)
                    .or_default()
                    .push(format!("`{}`", kernel.name));
            }
        }
        let warning = |(reason, names): (&str, Vec<String>)| {
            format!(
                "some targets leave out {}, because {reason}",
                names.join(", ")
            )
        };
        names_by_reason.into_iter().map(warning).collect()
    }
}
