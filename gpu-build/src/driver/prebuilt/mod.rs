//! Compiled kernels that a crate ships, so that its users need no clang.
//!
//! The folder holds one `<triple>.json` for each platform, and the files that those name. Files
//! are named by their content, so platforms share the GPU images that they have in common.

mod outside;
mod release;
mod settings;
mod simulator;

pub(super) use settings::module_settings;

use super::plan::{Plan, Product};
use super::targets::Selection;
use crate::manifest::Manifest;
use crate::model::spec::{CRATE_MANIFEST, ModuleSpec};
use crate::model::target::Target;
use crate::support::cargo::{Directives, Package};
use crate::support::digest::Digest;
use crate::support::error::{Error, Result};
use crate::support::{files, suggest};
use gpu_descriptor::Descriptor;
use gpu_descriptor::Variant;
use gpu_descriptor::naming::identifier;
use outside::OutsideFolders;
use release::Release;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

const REFRESH: &str = "the crate's author renews them with `cargo kernels build --prebuilt`";

/// The format that is written. Each earlier one reads as this one does, but its runtime could not
/// run this one's code.
const VERSION: u32 = 2;

/// The contents of `<triple>.json`. The maps give hashes.
#[derive(Serialize, Deserialize)]
struct Shipment {
    /// Of this file, the descriptor in it and the images.
    version: u32,
    #[serde(default)]
    release: Release,
    /// Those that have images.
    targets: BTreeSet<String>,
    /// By the table of gpu.toml that each covers.
    settings: BTreeMap<String, String>,
    /// The crate's sources and headers.
    inputs: BTreeMap<String, String>,
    /// Those from elsewhere, but for the system's.
    #[serde(default)]
    outside_inputs: BTreeMap<String, String>,
    /// The files that the descriptor names.
    files: BTreeMap<String, String>,
    descriptor: Descriptor,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// Use them if they are fresh, and compile if not.
    Prefer,
    Require,
    Ignore,
    Write,
}

pub(crate) struct Prebuilt {
    folder: PathBuf,
    mode: Mode,
}

impl Prebuilt {
    /// `None` for a crate that ships none.
    pub fn new(
        manifest: &Manifest,
        package: &Package,
        cargo: &mut Directives,
    ) -> Result<Option<Self>> {
        // It names a package, or every dependency would write among its own sources too.
        let writes = cargo
            .variable("GPU_BUILD_WRITE_PREBUILT")
            .is_some_and(|name| name == package.name);
        let Some(folder) = &manifest.prebuilt else {
            if writes {
                return Err(Error::new("gpu.toml names no folder for prebuilt kernels")
                    .help("add `prebuilt = \"prebuilt\"` at its top"));
            }
            return Ok(None);
        };
        let mode = match cargo
            .variable("GPU_BUILD_PREBUILT")
            .map(|mode| mode.to_lowercase())
            .as_deref()
        {
            _ if writes => Mode::Write,
            None | Some("prefer") => Mode::Prefer,
            Some("require") => Mode::Require,
            Some("ignore") => Mode::Ignore,
            Some(other) => {
                return Err(Error::new(format_args!(
                    "GPU_BUILD_PREBUILT has an unknown value, `{other}`"
                ))
                .help(suggest::advice(
                    other,
                    &["prefer", "require", "ignore"],
                    "values",
                )));
            }
        };
        Ok(Some(Self {
            folder: manifest.root.join(folder),
            mode,
        }))
    }

    pub fn is_being_written(&self) -> bool {
        self.mode == Mode::Write
    }

    /// Fills the output folder from the prebuilt kernels, or by compiling.
    pub fn provide(&self, plan: &Plan<'_>, cargo: &mut Directives) -> Result<Descriptor> {
        cargo.watch(&self.folder);
        #[cfg(feature = "compiler")]
        if self.mode == Mode::Write {
            return self.write(plan, plan.compile(cargo)?);
        }
        let whole = Selection::whole(plan.manifest);
        let adds_target = plan.manifest.modules.iter().any(|module| {
            let configured = whole.of(module);
            (plan.targets.of(module).iter()).any(|target| !configured.contains(target))
        });
        if matches!(self.mode, Mode::Ignore | Mode::Write)
            || self.mode == Mode::Prefer && (plan.dumps.are_wanted() || adds_target)
        {
            return Ok(plan.compile(cargo)?.descriptor);
        }
        let problem = match self.unpack(plan, cargo)? {
            Ok(shipment) => {
                let mut descriptor = self.best_of(shipment, plan, cargo);
                simulator::bring_up_to_date(&mut descriptor, plan, cargo);
                return Ok(descriptor);
            }
            Err(problem) => problem,
        };
        if self.mode == Mode::Require {
            return Err(Error::new(problem).help(REFRESH));
        }
        cargo.warn(format_args!("{problem}, so they were compiled; {REFRESH}"));
        let product = plan.compile(cargo).map_err(|error| error.note(problem))?;
        Ok(product.descriptor)
    }

    /// Kernels from a release with known faults are compiled again if they can be. If not, they
    /// still serve, as they did before.
    fn best_of(&self, shipment: Shipment, plan: &Plan<'_>, cargo: &mut Directives) -> Descriptor {
        let Some(doubt) = shipment.release.doubt() else {
            return shipment.descriptor;
        };
        let compiled = match self.mode {
            Mode::Require => Err("GPU_BUILD_PREBUILT is `require`".into()),
            _ => plan.compile(cargo).map_err(|error| error.summary()),
        };
        match compiled {
            Ok(product) => {
                cargo.warn(format_args!(
                    "{doubt}, so they were compiled again; {REFRESH}"
                ));
                product.descriptor
            }
            Err(cause) => {
                cargo.warn(format_args!(
                    "{doubt}. They are used all the same, because {cause}; {REFRESH}"
                ));
                shipment.descriptor
            }
        }
    }

    /// The inner error says why the prebuilt kernels cannot serve.
    fn unpack(&self, plan: &Plan<'_>, cargo: &mut Directives) -> Result<Result<Shipment, String>> {
        let mut shipment = match self.fresh_shipment(plan, cargo) {
            Ok(shipment) => shipment,
            Err(problem) => return Ok(Err(problem)),
        };
        let whole = Selection::whole(plan.manifest);
        for (module, spec) in (shipment.descriptor.modules.iter_mut()).zip(&plan.manifest.modules) {
            let wanted = plan.targets.of(spec);
            // Then all that was shipped is wanted, whatever the default targets are today.
            if wanted == whole.of(spec) {
                continue;
            }
            let is_shipped =
                |it: &&Target| module.images.iter().any(|image| image.target == it.name());
            if let Some(target) = wanted.iter().find(|it| !is_shipped(it)) {
                return Ok(Err(format!(
                    "the prebuilt kernels lack {target}, which GPU_BUILD_TARGETS asks for"
                )));
            }
            (module.images).retain(|image| wanted.iter().any(|it| image.target == it.name()));
        }
        if !plan
            .targets
            .of_any(plan.manifest)
            .iter()
            .any(Target::is_linked)
        {
            shipment.descriptor.native_library = None;
        }
        for name in plan.output.files_of(&shipment.descriptor) {
            let bytes = is_plain(&name)
                .then(|| fs::read(self.folder.join(&name)).ok())
                .flatten();
            match bytes
                .filter(|bytes| shipment.files.get(&name) == Some(&Digest::of(bytes).to_string()))
            {
                Some(bytes) => plan.output.write(&name, &bytes)?,
                None => {
                    return Ok(Err(format!(
                        "the prebuilt kernels' file {name} is missing or damaged"
                    )));
                }
            }
        }
        Ok(Ok(shipment))
    }

    fn fresh_shipment(&self, plan: &Plan<'_>, cargo: &mut Directives) -> Result<Shipment, String> {
        let triples = self.triples();
        let own = triples
            .iter()
            .find(|triple| **triple == plan.package.triple);
        // rustdoc links nothing, so on docs.rs any platform's kernels will do.
        let Some(triple) = own.or_else(|| cargo.variable("DOCS_RS").and(triples.first())) else {
            let others = if triples.is_empty() {
                String::new()
            } else {
                format!(" (only for {})", suggest::list(&triples))
            };
            return Err(format!(
                "there are no prebuilt kernels for {}{others}",
                plan.package.triple
            ));
        };
        let mut shipment = self.read(triple)?;
        // Kernels that were shipped with every cargo feature also serve a build with fewer.
        let is_wanted = |name: &str| {
            let tuned = name
                .rsplit_once(Variant::SEPARATOR)
                .map_or(name, |(module, _)| module);
            ![name, tuned]
                .iter()
                .any(|it| plan.manifest.left_out.contains(&identifier(it)))
        };
        (shipment.descriptor.modules).retain(|module| is_wanted(&module.name));
        (shipment.settings).retain(|table, _| table.strip_prefix("modules.").is_none_or(is_wanted));

        let settings = settings::of(plan.manifest, &plan.paths);
        let parts: BTreeSet<&String> = settings.keys().chain(shipment.settings.keys()).collect();
        let mut changed: Vec<String> = parts
            .into_iter()
            .filter(|part| settings.get(*part) != shipment.settings.get(*part))
            .map(|part| format!("[{part}]"))
            .collect();
        let outside = OutsideFolders::of(plan.manifest);
        let own = (shipment.inputs.iter()).map(|it| (it, plan.paths.locate(it.0)));
        let others =
            (shipment.outside_inputs.iter()).filter_map(|it| Some((it, outside.locate(it.0)?)));
        // cargo leaves an inner crate out of a package, and rewrites the package's own two files.
        let is_left_out =
            |it: &ModuleSpec| it.is_rust_crate() && !plan.manifest.root.join(&it.source).exists();
        let is_packaged = plan.manifest.modules.iter().any(is_left_out);
        for ((name, digest), path) in own.chain(others) {
            let is_cargos = [CRATE_MANIFEST, "Cargo.lock"]
                .iter()
                .any(|it| path.ends_with(it));
            if is_packaged && (is_cargos || !path.exists()) {
                continue;
            }
            if text_digest(&path).as_ref() != Some(digest) {
                changed.push(name.clone());
            }
            cargo.watch(path);
        }
        if !changed.is_empty() {
            return Err(format!(
                "the prebuilt kernels are stale: {} changed",
                suggest::list(changed)
            ));
        }
        Ok(shipment)
    }

    #[cfg(feature = "compiler")]
    fn write(
        &self,
        plan: &Plan<'_>,
        Product {
            descriptor,
            inputs,
            installation,
        }: Product,
    ) -> Result<Descriptor> {
        let mut shipment = Shipment {
            version: VERSION,
            release: Release::current(),
            targets: (plan.targets.of_any(plan.manifest).iter())
                .map(Target::to_string)
                .collect(),
            settings: settings::of(plan.manifest, &plan.paths),
            inputs: BTreeMap::new(),
            outside_inputs: BTreeMap::new(),
            files: BTreeMap::new(),
            descriptor,
        };
        let outside = OutsideFolders::of(plan.manifest);
        let system = installation.system_folders()?;
        for path in inputs {
            let name = plan.paths.name(&path);
            let (list, name) = if Path::new(&name).is_relative() {
                (&mut shipment.inputs, name)
            } else if outside.is_the_systems(&path, &system) {
                continue;
            } else {
                (
                    &mut shipment.outside_inputs,
                    outside.name(&path).unwrap_or(name),
                )
            };
            list.extend(text_digest(&path).map(|digest| (name, digest)));
        }
        for name in plan.output.files_of(&shipment.descriptor) {
            let path = plan.output.folder.join(&name);
            let bytes = fs::read(&path).map_err(|cause| Error::io("read", &path, &cause))?;
            files::update(&self.folder.join(&name), &bytes)?;
            shipment.files.insert(name, Digest::of(bytes).to_string());
        }
        // Git must not change the line ends of PTX.
        files::update(&self.folder.join(".gitattributes"), b"* binary\n")?;

        let before = self.files_in_use();
        let json = serde_json::to_vec(&shipment).map_err(Error::new)?;
        files::update(
            &self.folder.join(format!("{}.json", plan.package.triple)),
            &json,
        )?;
        for name in before
            .difference(&self.files_in_use())
            .filter(|name| is_plain(name))
        {
            let _ = fs::remove_file(self.folder.join(name));
        }
        Ok(shipment.descriptor)
    }

    fn triples(&self) -> Vec<String> {
        let names = files::names_in(&self.folder);
        names
            .iter()
            .filter_map(|name| name.strip_suffix(".json"))
            .map(str::to_owned)
            .collect()
    }

    fn read(&self, triple: &str) -> Result<Shipment, String> {
        let explain =
            |problem: String| format!("the prebuilt kernels' file {triple}.json {problem}");
        let json = self
            .json(triple)
            .map_err(|cause| explain(format!("cannot be read ({cause})")))?;
        gpu_descriptor::read_shipped(&json, VERSION)
            .and_then(|it: Shipment| it.descriptor.check().map(|()| it))
            .map_err(|problem| explain(problem.to_string()))
    }

    fn json(&self, triple: &str) -> io::Result<Vec<u8>> {
        fs::read(self.folder.join(format!("{triple}.json")))
    }

    /// Platforms share files, and a later release may have written another platform's.
    fn files_in_use(&self) -> BTreeSet<String> {
        #[derive(Deserialize)]
        struct Listing {
            files: BTreeMap<String, String>,
        }
        let listing = |triple: &String| serde_json::from_slice(&self.json(triple).ok()?).ok();
        (self.triples().iter().filter_map(listing))
            .flat_map(|Listing { files }| files.into_keys())
            .collect()
    }
}

fn is_plain(name: &str) -> bool {
    Path::new(name).file_name().is_some_and(|file| file == name)
}

/// The same for a file that git or an editor gave other line ends or a byte-order mark.
fn text_digest(path: &Path) -> Option<String> {
    let mut bytes = fs::read(path).ok()?;
    if bytes.contains(&b'\r') {
        bytes.retain(|&byte| byte != b'\r');
    }
    Some(Digest::of(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)).to_string())
}
