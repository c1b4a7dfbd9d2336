//! The folder that `include_kernels!` reads: the descriptor, and the files that it names.

use crate::support::cargo::{Directives, Package};
use crate::support::error::{Error, Result};
use crate::support::files;
use gpu_descriptor::{Code, Descriptor, PATH_VARIABLE};
use std::collections::BTreeSet;
use std::path::PathBuf;

const DESCRIPTOR: &str = "descriptor.json";

pub(crate) struct Output {
    pub folder: PathBuf,
}

impl Output {
    pub fn new(package: &Package) -> Self {
        Self {
            folder: package.out_dir.join("kernels"),
        }
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        files::update(&self.folder.join(name), bytes)
    }

    /// Gathers object files of this folder into a static library, and returns its name.
    #[cfg(feature = "compiler")]
    pub fn archive(&self, objects: &BTreeSet<&str>, package: &Package) -> Result<Option<String>> {
        if objects.is_empty() {
            return Ok(None);
        }
        // Every crate's folder is on the linker's path, so each library needs a name of its own.
        let mut contents = crate::support::digest::Fields::default();
        objects.iter().for_each(|name| _ = contents.add(name));
        let name = format!("gpu_{}_{}", package.namespace(), contents.digest().short());
        cc::Build::new()
            .cargo_metadata(false)
            .cargo_warnings(false)
            .emit_rerun_if_env_changed(false)
            .host(env!("GPU_BUILD_HOST"))
            .target(&package.triple)
            .opt_level(0)
            .debug(false)
            .out_dir(&self.folder)
            .objects(objects.iter().map(|name| self.folder.join(name)))
            .try_compile(&name)
            .map_err(|cause| {
                Error::new(format_args!("cannot archive the CPU kernels: {cause}")).help(
                    format_args!(
                        "install binutils for {}, or name an archiver with AR",
                        package.triple
                    ),
                )
            })?;
        Ok(Some(name))
    }

    /// Writes the descriptor, removes the files that it does not name, and tells rustc of it.
    pub fn publish(&self, descriptor: &Descriptor, cargo: &mut Directives) -> Result<()> {
        self.write(
            DESCRIPTOR,
            &serde_json::to_vec(descriptor).map_err(Error::new)?,
        )?;
        let named = self.files_of(descriptor);
        for name in files::names_in(&self.folder) {
            if name != DESCRIPTOR && !named.contains(&name) {
                let _ = std::fs::remove_file(self.folder.join(name));
            }
        }
        cargo.add(
            "rustc-env",
            format_args!("{PATH_VARIABLE}={}", self.folder.join(DESCRIPTOR).display()),
        );
        if descriptor.libraries().next().is_some() {
            cargo.add(
                "rustc-link-search",
                format_args!("native={}", self.folder.display()),
            );
        }
        Ok(())
    }

    /// The files that `descriptor` needs beside it.
    pub fn files_of(&self, descriptor: &Descriptor) -> BTreeSet<String> {
        let mut names = BTreeSet::from_iter(descriptor.exports.clone());
        names.extend(descriptor.libraries().map(|name| format!("lib{name}.a")));
        for image in descriptor.modules.iter().flat_map(|module| &module.images) {
            let code = match &image.code {
                Code::Ptx(blob) | Code::Cubin(blob) | Code::CodeObject(blob) => Some(blob),
                Code::Native { .. } => None,
            };
            names.extend(
                code.into_iter()
                    .chain(&image.assembly)
                    .map(|blob| blob.file.clone()),
            );
        }
        names
    }
}
