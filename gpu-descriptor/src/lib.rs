//! What `gpu-build` tells `gpu-macros` about a crate's compiled kernels.
//!
//! This crate is plumbing between those two, which pin it exactly. Its Rust API is not stable.
//! Its JSON form is: prebuilt kernels store it, under [`FORMAT_VERSION`].

mod consistency;
mod image;
mod module;
pub mod naming;
mod stored;
mod types;

pub use image::{Blob, Cluster, Code, Entry, Image, Resources};
pub use module::{
    Elementwise, ElementwiseSignature, Family, FamilyMember, Kernel, Language, Location, Module,
    Param, Variable, Variant,
};
pub use stored::{Unreadable, read_shipped};
pub use types::{Enumerator, Field, Scalar, Shape, Type, TypeDef, TypeId};

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The version of the JSON form.
pub const FORMAT_VERSION: u32 = 1;

/// The features that this release knows. A change that an older release would get wrong, if it
/// skipped what it does not know, gets a name here. Descriptors that depend on it then list that name
/// in [`Descriptor::requires`]. A name is never removed.
pub const FEATURES: &[&str] = &[
    "borrowed-code",
    "cluster-launch",
    "cooperative-launch",
    "heap",
    "rust",
    "textures",
    "tuning",
];

/// The variable through which the build script gives rustc the descriptor's path.
pub const PATH_VARIABLE: &str = "GPU_KERNELS_DESCRIPTOR";

/// The name and text of each source file. The build's cache is keyed by them, since a version
/// number does not tell two commits apart.
pub const SOURCES: &[(&str, &str)] = &[
    ("consistency.rs", include_str!("consistency.rs")),
    ("image.rs", include_str!("image.rs")),
    ("lib.rs", include_str!("lib.rs")),
    ("module.rs", include_str!("module.rs")),
    ("naming/identifier.rs", include_str!("naming/identifier.rs")),
    ("naming/mod.rs", include_str!("naming/mod.rs")),
    ("naming/signature.rs", include_str!("naming/signature.rs")),
    ("stored.rs", include_str!("stored.rs")),
    ("types.rs", include_str!("types.rs")),
];

/// Everything that one gpu.toml produced. File names are relative to the descriptor's folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Descriptor {
    /// [`FORMAT_VERSION`] at the time of writing.
    pub version: u32,
    /// The [`FEATURES`] that a reader must know.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub requires: BTreeSet<String>,
    /// The modules, sorted by name. The variants of a tuned module follow its first.
    pub modules: Vec<Module>,
    /// Every struct, union and enum that a module mentions, once per C++ definition.
    pub types: BTreeMap<TypeId, TypeDef>,
    /// The user's own Rust types (as paths) for C++ types (by qualified name).
    pub type_mappings: BTreeMap<String, String>,
    /// The static library, on cargo's search path, that holds the [`Code::Native`] images.
    pub native_library: Option<String>,
    /// A second one, where the simulator's images were compiled to replace prebuilt ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sim_library: Option<String>,
    /// A file of Rust constants from the headers under `export`.
    pub exports: Option<String>,
}

impl Descriptor {
    /// The static libraries to link.
    pub fn libraries(&self) -> impl Iterator<Item = &String> {
        self.native_library.iter().chain(&self.sim_library)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    #[test]
    fn the_builds_cache_sees_every_source_file() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let mut paths = vec![root.clone()];
        while let Some(path) = paths.pop() {
            if let Ok(entries) = path.read_dir() {
                paths.extend(entries.map(|entry| entry.unwrap().path()));
            } else if path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs") {
                let is_listed = super::SOURCES.iter().any(|it| root.join(it.0) == path);
                assert!(is_listed, "add {} to SOURCES", path.display());
            }
        }
    }
}
