//! What a build has to make, and what compiling gives.

use super::dumps::Dumps;
use super::output::Output;
use super::targets::Selection;
use crate::manifest::{Document, Manifest};
use crate::model::paths::ProjectPaths;
use crate::support::cargo::Package;
use gpu_descriptor::Descriptor;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// What a build has to make.
pub(crate) struct Plan<'a> {
    pub package: &'a Package,
    pub document: &'a Document,
    pub manifest: &'a Manifest,
    pub paths: ProjectPaths,
    pub targets: Selection,
    pub dumps: Dumps,
    pub output: Output,
}

/// What compiling made.
pub(crate) struct Product {
    pub descriptor: Descriptor,
    /// The files that went into it, but for our own headers.
    pub inputs: BTreeSet<PathBuf>,
    #[cfg(feature = "compiler")]
    pub installation: crate::toolchain::Installation,
}

#[cfg(not(feature = "compiler"))]
mod without_compiler {
    use super::{Plan, Product};
    use crate::support::cargo::Directives;
    use crate::support::error::{Error, Result};

    impl Plan<'_> {
        /// Always fails, so all that follows is as on a machine without clang.
        pub fn compile(&self, _: &mut Directives) -> Result<Product> {
            let feature = match self.manifest.exports.is_empty() {
                true => "compiler",
                false => "export",
            };
            let name = &self.package.name;
            Err(
                Error::new("compiling kernels needs the `compiler` feature of gpu-build")
                    .help(format_args!(
                        "in a crate that uses `{name}`, run `cargo add --build gpu-build --features {feature}`"
                    ))
                    .help(format_args!(
                        "in `{name}` itself, pass `--features gpu-build/{feature}` to cargo"
                    )),
            )
        }
    }
}
