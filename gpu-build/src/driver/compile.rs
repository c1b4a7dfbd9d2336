//! The steps of a build that compiles, in order.

use super::plan::{Plan, Product};
use super::units::UnitBuilder;
use super::{editor, export, merge, messages};
use crate::cache::Cache;
use crate::cache::inputs::Snapshot;
use crate::cache::store::Store;
use crate::front::clang::device_headers;
use crate::model::target::Vendor;
use crate::model::unit::Format;
use crate::pipeline::Compiler;
use crate::support::cargo::{self, Directives};
use crate::support::error::{Error, Result};
use crate::toolchain::rust::RustTools;
use crate::toolchain::{Installation, Settings};
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(600);

impl Plan<'_> {
    /// Fills the output folder, all but the descriptor.
    pub fn compile(&self, cargo: &mut Directives) -> Result<Product> {
        let store = Store::open(self.package)?;
        let scratch = self.package.out_dir.join("gpu-build-scratch");
        let _ = fs::remove_dir_all(&scratch);
        fs::create_dir_all(&scratch).map_err(|cause| Error::io("create", &scratch, &cause))?;
        let product = self.compile_with(&store, &scratch, cargo);
        let _ = fs::remove_dir_all(&scratch);
        if let Some(warning) = store.close() {
            cargo.warn(warning);
        }
        product
    }

    fn compile_with(
        &self,
        store: &Store,
        scratch: &Path,
        cargo: &mut Directives,
    ) -> Result<Product> {
        let Self {
            package,
            manifest,
            output,
            ..
        } = self;
        let needs_lld = self
            .targets
            .of_any(manifest)
            .iter()
            .any(|target| target.vendor() == Some(Vendor::Amd));
        let installation = Installation::find(needs_lld, Some(store), cargo)?;
        for module in &manifest.modules {
            installation.check(std::slice::from_ref(module), &self.targets.of(module))?;
        }
        let has_rust = manifest.modules.iter().any(|module| module.is_rust());
        let settings = Settings {
            toolchain: installation.tools.clone(),
            paths: self.paths.clone(),
            headers: device_headers::unpack(&store.headers_folder())
                .or_else(|_| device_headers::unpack(scratch))?,
            triple: package.triple.clone(),
            namespace: package.namespace(),
            time_limit: time_limit()?,
            rust: has_rust.then(|| RustTools::find(package)).transpose()?,
        };
        let cache = Cache::new(store, &installation, &settings, scratch);
        let compiler = Compiler::new(&settings, scratch, &cache);
        // First, since an editor is most wanted while the kernels do not compile.
        editor::write_database(package, manifest, &compiler);
        self.dumps.prepare(&manifest.modules, cargo);

        let modules = UnitBuilder::new(self, &compiler, &cache).build()?;
        for warning in messages::warnings(&modules, &self.paths) {
            cargo.warn(warning);
        }
        let mut descriptor = merge::describe(self, &modules, cargo)?;

        let units = || modules.iter().flat_map(|module| &module.units);
        let images = units().flat_map(|unit| &unit.record.images);
        let objects = images.filter(|image| matches!(image.format, Format::Object { .. }));
        descriptor.native_library = output.archive(
            &objects.map(|image| image.blob.file.as_str()).collect(),
            package,
        )?;

        let mut snapshots: Vec<Arc<Snapshot>> =
            units().map(|unit| Arc::clone(&unit.snapshot)).collect();
        descriptor.exports = export::write(self, &compiler, &cache, &installation, &mut snapshots)?;
        snapshots.sort_by_key(|snapshot| snapshot.digest);
        snapshots.dedup_by_key(|snapshot| snapshot.digest);
        for snapshot in &snapshots {
            let paths = snapshot
                .own
                .iter()
                .chain(&snapshot.system)
                .chain(&snapshot.searched);
            paths.for_each(|path| cargo.watch(manifest.root.join(path)));
            snapshot
                .variables
                .iter()
                .for_each(|name| _ = cargo.variable(name));
        }
        Ok(Product {
            descriptor,
            inputs: snapshots
                .iter()
                .flat_map(|snapshot| snapshot.own.iter().chain(&snapshot.system))
                .cloned()
                .collect(),
            installation,
        })
    }
}

fn time_limit() -> Result<Duration> {
    let Some(text) = cargo::setting("GPU_BUILD_TIME_LIMIT") else {
        return Ok(DEFAULT_TIME_LIMIT);
    };
    let seconds = text
        .trim_end_matches('s')
        .parse::<u32>()
        .ok()
        .filter(|seconds| *seconds > 0);
    seconds
        .map(|seconds| Duration::from_secs(seconds.into()))
        .ok_or_else(|| {
            Error::new(format_args!(
                "GPU_BUILD_TIME_LIMIT is `{text}`, which is not a number of seconds"
            ))
        })
}
