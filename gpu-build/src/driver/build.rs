//! What a build script calls.

use super::dumps::Dumps;
use super::interface_file;
use super::output::Output;
use super::plan::Plan;
use super::prebuilt::Prebuilt;
use super::targets::Selection;
use crate::manifest::{Document, Edits, Manifest};
use crate::model::paths::ProjectPaths;
use crate::model::spec::InstanceSpec;
use crate::support::cargo::{self, Directives, Package};
use crate::support::error::{Error, Result};
use crate::support::files;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Compiles a crate's kernels, with settings that only the build script knows.
///
/// ```no_run
/// # fn main() -> Result<(), gpu_build::Error> {
/// let mut build = gpu_build::Build::new();
/// if std::env::var_os("CARGO_FEATURE_DOUBLE").is_some() {
///     build.define("REAL", "double");
/// }
/// if std::env::var_os("CARGO_FEATURE_FFT").is_none() {
///     build.exclude("kernels/fft");
/// }
/// build.run()
/// # }
/// ```
///
/// Paths start from the crate's folder, and may lead into `OUT_DIR`. What is left out stays out,
/// whatever the order of the calls.
#[derive(Clone, Debug, Default)]
pub struct Build {
    manifest: Option<PathBuf>,
    out_dir: Option<PathBuf>,
    defines: BTreeMap<String, String>,
    include: Vec<PathBuf>,
    edits: Edits,
}

impl Build {
    /// A build of the `gpu.toml` beside `Cargo.toml`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads this file in place of `gpu.toml`. The paths in it start from its own folder.
    pub fn manifest(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.manifest = Some(path.as_ref().to_owned());
        self
    }

    /// Defines a macro in every module. It overrides a value in `gpu.toml`.
    pub fn define(&mut self, name: impl Into<String>, value: impl Display) -> &mut Self {
        self.defines.insert(name.into(), value.to_string());
        self
    }

    /// Adds a folder to search for headers, after those in `gpu.toml`.
    pub fn include(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.include.push(folder.as_ref().to_owned());
        self
    }

    /// Adds a file, a folder or a glob to `sources`, even one that `gpu.toml` excludes.
    ///
    /// A crate whose build script names its files needs no `gpu.toml`.
    pub fn source(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.edits.sources.push(path.as_ref().to_owned());
        self
    }

    /// Leaves out a file, a folder or a glob, from `sources` and from each module's `source`.
    pub fn exclude(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.edits.exclude.push(path.as_ref().to_owned());
        self
    }

    /// Adds a module made of these files, or replaces its `source`. Its table in `gpu.toml` applies.
    ///
    /// `sources` is an array, a slice or a vector, even for one file:
    ///
    /// ```compile_fail,E0277
    /// gpu_build::Build::new().module("solver", std::path::Path::new("kernels/step.cu"));
    /// ```
    // An iterator would let such a path pass, as the list of its components.
    pub fn module<P: AsRef<Path>>(
        &mut self,
        name: impl Into<String>,
        sources: impl AsRef<[P]>,
    ) -> &mut Self {
        let sources = sources.as_ref().iter().map(|path| path.as_ref().to_owned());
        self.edits.modules.insert(name.into(), sources.collect());
        self
    }

    /// Leaves out a module, which need have no more than a table in `gpu.toml`.
    pub fn exclude_module(&mut self, name: impl Into<String>) -> &mut Self {
        self.edits.excluded_modules.insert(name.into());
        self
    }

    /// Adds to a module's `instances`, as in `instance("gemm", "sgemm_64", "sgemm<64, 8>")`. It
    /// replaces an instance of that name.
    #[track_caller]
    pub fn instance(
        &mut self,
        module: impl Into<String>,
        name: impl Into<String>,
        kernel: impl Into<String>,
    ) -> &mut Self {
        let call = std::panic::Location::caller();
        let instance = InstanceSpec {
            alias: name.into(),
            expression: kernel.into(),
            file: call.file(),
            line: call.line(),
        };
        self.edits.instances.push((module.into(), instance));
        self
    }

    /// Leaves out one of a module's `instances`, and takes it from the families that list it.
    pub fn exclude_instance(
        &mut self,
        module: impl Into<String>,
        name: impl Into<String>,
    ) -> &mut Self {
        let instance = (module.into(), name.into());
        self.edits.excluded_instances.push(instance);
        self
    }

    /// Writes below this folder in place of `OUT_DIR`. Not part of the public API.
    #[doc(hidden)]
    pub fn out_dir(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.out_dir = Some(folder.as_ref().to_owned());
        self
    }

    /// Compiles the kernels, and tells cargo what to link and what to watch.
    ///
    /// With `export` in `gpu.toml` it sets `LIBCLANG_PATH` while bindgen runs, so no other thread
    /// of the build script should be running C code that reads the environment. A crate has one
    /// set of kernels, so a second run replaces those of the first.
    ///
    /// # Errors
    /// If `gpu.toml` or a kernel has a mistake, if a tool is missing or fails, or if the output
    /// cannot be written.
    pub fn run(&self) -> Result<(), Error> {
        let package = Package::from_environment(self.out_dir.as_deref())?;
        let mut cargo = Directives::default();
        let (document, manifest) = self.read_manifest(&package, &mut cargo)?;
        let prebuilt = Prebuilt::new(&manifest, &package, &mut cargo)?;
        let targets = match &prebuilt {
            Some(prebuilt) if prebuilt.is_being_written() => Selection::whole(&manifest),
            _ => Selection::from_environment(&manifest, &package, &mut cargo)?,
        };
        let plan = Plan {
            dumps: Dumps::from_environment(&package, &mut cargo)?,
            output: Output::new(&package),
            paths: ProjectPaths::new(&manifest.root, &package.out_dir),
            package: &package,
            document: &document,
            manifest: &manifest,
            targets,
        };
        let outcome = match prebuilt {
            Some(prebuilt) => prebuilt.provide(&plan, &mut cargo),
            None => plan.compile(&mut cargo).map(|product| product.descriptor),
        };
        let descriptor = interface_file::settle(&plan, outcome, &mut cargo)?;
        plan.output.publish(&descriptor, &mut cargo)?;
        cargo.emit(&package);
        Ok(())
    }

    fn read_manifest(
        &self,
        package: &Package,
        cargo: &mut Directives,
    ) -> Result<(Document, Manifest)> {
        let absolute = |path: &Path| {
            std::path::absolute(path).map_err(|cause| Error::io("find", path, &cause))
        };
        let path = absolute(self.manifest.as_deref().unwrap_or(Path::new("gpu.toml")))?;
        let needs_none = self.manifest.is_none() && self.edits.adds_files() && !path.exists();
        let document = match needs_none {
            true => Document::new("gpu.toml", b""),
            false => Document::read(&path)?,
        };
        let root = path.parent().unwrap_or(&path);
        let root = &root
            .canonicalize()
            .map_err(|cause| Error::io("find", root, &cause))?;
        let mut edits = self.edits.clone();
        let lists = [&mut edits.sources, &mut edits.exclude].into_iter();
        for path in lists.chain(edits.modules.values_mut()).flatten() {
            *path = from_root(&absolute(path)?, root, package);
        }
        let mut manifest = Manifest::parse(&document, root, &edits)?;
        // `OUT_DIR` may lie below gpu.toml, but its place there differs between builds.
        let paths = ProjectPaths::new(root, &package.out_dir);
        for module in &mut manifest.modules {
            for source in [&mut module.source]
                .into_iter()
                .chain(&mut module.other_sources)
            {
                let whole = root.join(&source);
                if paths
                    .generated
                    .as_ref()
                    .is_some_and(|it| whole.starts_with(it))
                {
                    *source = whole;
                }
            }
        }

        let include = self.include.iter().map(|folder| {
            let folder = absolute(folder)?;
            let is_generated = folder.starts_with(&package.out_dir);
            Ok(if is_generated {
                folder
            } else {
                files::tidy(&folder, root)
            })
        });
        let include = include.collect::<Result<Vec<_>>>()?;
        for module in manifest.modules.iter_mut().chain(&mut manifest.exports) {
            module.defines.extend(self.defines.clone());
            module.include.extend_from_slice(&include);
        }
        let modules = std::mem::take(&mut manifest.modules).into_iter();
        manifest
            .modules
            .extend(modules.flat_map(|it| it.into_variants(&self.defines)));

        cargo.watch(&path);
        for folder in &manifest.source_folders {
            let path = root.join(folder);
            if cargo::holds_output(&path, package) && !path.starts_with(&package.out_dir) {
                cargo.warn(format_args!(
                    "cargo cannot watch `{}` for new kernel files, because the build writes below it; \
                     give the kernels a folder of their own",
                    folder.display()
                ));
            }
            cargo.watch(path);
        }
        Ok((document, manifest))
    }
}

/// An absolute path as gpu.toml would spell it, so that the two lists can name one file. That
/// takes `..` where gpu.toml lies deeper in the crate.
fn from_root(path: &Path, root: &Path, package: &Package) -> PathBuf {
    let crate_folder = std::env::current_dir().unwrap_or_default();
    let mut above = root
        .ancestors()
        .take_while(|it| it.starts_with(&crate_folder))
        .enumerate();
    let relative = above.find_map(|(steps, folder)| {
        let up = PathBuf::from_iter(std::iter::repeat_n("..", steps));
        Some(up.join(path.strip_prefix(folder).ok()?))
    });
    let relative = relative.filter(|_| !path.starts_with(&package.out_dir));
    files::tidy(relative.as_deref().unwrap_or(path), root)
}
