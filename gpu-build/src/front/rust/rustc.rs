//! Runs rustc on a module, and gets one unoptimised piece of IR with all that it depends on.

use super::library::{self, Library};
use super::package;
use super::root::{self, FLOAT_TRIAL, Lessons};
use crate::front::clang::depfile;
use crate::model::paths::ENVIRONMENT;
use crate::model::spec::ModuleSpec;
use crate::support::failure::Failure;
use crate::support::{cargo, files};
use crate::toolchain::run::{Outcome, Tools};
use crate::toolchain::rust::RustTools;
use serde_json::Value as Json;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

/// For every crate that a device's code comes from.
const FLAGS: [&str; 10] = [
    // rustc's optimisers do not know that a barrier must not be copied.
    "-Copt-level=0",
    "-Cno-prepopulate-passes",
    "-Cpanic=abort",
    "-Ccodegen-units=1",
    // Signatures come from it.
    "-Cdebuginfo=2",
    // Kernels are the same in every profile, and behave as a release build does.
    "-Cdebug-assertions=off",
    "-Coverflow-checks=off",
    // Its objects are bitcode, so no time goes on the host's machine code.
    "-Clinker-plugin-lto",
    "-Cembed-bitcode=yes",
    "--cfg=gpu_device",
];

/// Only when it also writes IR does rustc keep the names of local variables, which findings show.
pub(super) const KEEP_NAMES: &str = "--emit=link,llvm-bc";

/// The name of the crate that a file is.
const FILE_CRATE: &str = "kernels";
/// Starts the variables that `gpu_kernel::define!` reads.
const DEFINE: &str = "GPU_BUILD_DEFINE_";

/// What rustc made of a module.
pub(super) struct Compiled {
    pub ir: String,
    /// That of the module's own crate.
    pub crate_name: String,
    pub warnings: Vec<String>,
    /// The files that it read, and the variables, as paths below [`ENVIRONMENT`].
    pub inputs: Vec<PathBuf>,
}

/// rustc, set up for one module.
pub(super) struct Rustc<'a> {
    pub tools: &'a Tools<'a>,
    pub rust: &'a RustTools,
    pub spec: &'a ModuleSpec,
    /// The options that keep this machine's folders out of panics and debug info.
    remaps: Vec<String>,
}

/// The crate to hand to rustc.
struct Root {
    /// Where rustc runs.
    folder: PathBuf,
    file: PathBuf,
    /// What comes before the items that the build writes.
    text: String,
    /// The crates that it can name.
    externs: Vec<(&'static str, Library)>,
}

pub(super) fn compile(tools: &Tools<'_>, spec: &ModuleSpec) -> Result<Compiled, Failure> {
    let rustc = Rustc::new(tools, spec)?;
    let source = tools.settings.paths.root.join(&spec.source);
    if !spec.is_rust_crate() {
        return rustc.compile_file(&source);
    }
    let built = package::build(&rustc, &source)?;
    let library = built
        .gpu_kernel
        .map_or_else(|| library::compiled(&rustc), Ok)?;
    let root = Root {
        folder: tools.scratch.to_owned(),
        file: "root.rs".into(),
        text: "#![no_std] #![allow(warnings)] extern crate __module; use __module::*;".into(),
        externs: vec![("__module", built.library), ("gpu_kernel", library)],
    };
    let compiled = rustc.link(&root, "gpu_root")?;
    drop(built.lock);
    Ok(Compiled {
        crate_name: built.crate_name,
        inputs: built.inputs,
        ..compiled
    })
}

impl<'a> Rustc<'a> {
    fn new(tools: &'a Tools<'a>, spec: &'a ModuleSpec) -> Result<Self, Failure> {
        let rust = tools.settings.rust.as_ref();
        let rust = rust.ok_or_else(|| Failure::Tool("rustc was not looked for".into()))?;
        let sysroot = rust
            .sysroot()
            .map_err(|error| Failure::Tool(error.summary()))?;
        let commit = rust
            .version
            .lines()
            .find_map(|line| line.strip_prefix("commit-hash: "));
        let cargo_home = cargo::setting("CARGO_HOME").map(PathBuf::from);
        let cargo_home = cargo_home.or_else(|| Some(std::env::home_dir()?.join(".cargo")));
        let mut remaps = vec![remap(
            &sysroot.join("lib/rustlib/src/rust"),
            &format!("/rustc/{}", commit.unwrap_or_default()),
        )];
        let downloads = cargo_home
            .iter()
            .flat_map(|it| ["registry/src", "git/checkouts"].map(|name| it.join(name)));
        for folder in downloads {
            // One folder for each registry or repository, which the crates' own names say enough of.
            remaps.extend(
                files::names_in(&folder)
                    .iter()
                    .map(|name| remap(&folder.join(name), "")),
            );
        }
        Ok(Self {
            tools,
            rust,
            spec,
            remaps,
        })
    }

    /// With none of its options for a device yet.
    pub fn command(&self, folder: &Path) -> Command {
        let mut command = Command::new(&self.rust.rustc);
        command
            .current_dir(folder)
            .args(["--edition=2024", "--error-format=json"]);
        command
    }

    /// All but the target.
    pub fn device_flags(&self) -> Vec<String> {
        FLAGS
            .iter()
            .map(ToString::to_string)
            .chain(self.rust.cfgs.iter().map(|it| format!("--cfg={it}")))
            .chain(self.remaps.clone())
            .collect()
    }

    pub fn flags_for_dependencies(&self) -> Vec<String> {
        let target = format!("--target={}", self.tools.settings.triple);
        [self.device_flags(), vec![KEEP_NAMES.into(), target]].concat()
    }

    /// Gives `gpu_kernel::define!` the module's values, and no others.
    pub fn set_defines(&self, command: &mut Command) {
        let inherited = std::env::vars_os().map(|(name, _)| name);
        for name in inherited.filter(|name| name.to_string_lossy().starts_with(DEFINE)) {
            command.env_remove(name);
        }
        command.envs(
            self.spec
                .defines
                .iter()
                .map(|(name, it)| (format!("{DEFINE}{name}"), it)),
        );
    }

    fn compile_file(&self, source: &Path) -> Result<Compiled, Failure> {
        let text =
            std::fs::read_to_string(source).map_err(|it| Failure::io("read", source, &it))?;
        // The mirror starts where the file's name does, so that rustc calls it by that name.
        let is_below = self
            .spec
            .source
            .components()
            .all(|it| matches!(it, Component::Normal(_)));
        let (original, file) = match (is_below, source.parent(), source.file_name()) {
            (false, Some(folder), Some(name)) => (folder, Path::new(name)),
            _ => (&*self.tools.settings.paths.root, &*self.spec.source),
        };
        let mirror = self.tools.scratch.join("project");
        root::mirror_all_but(file, original, &mirror)?;
        let root = Root {
            folder: mirror.clone(),
            file: file.to_owned(),
            text: root::as_no_std(&text),
            externs: vec![("gpu_kernel", library::compiled(self)?)],
        };
        let mut compiled = self.link(&root, FILE_CRATE)?;
        for input in compiled
            .inputs
            .iter_mut()
            .filter(|it| !it.starts_with(ENVIRONMENT))
        {
            *input = original.join(input.strip_prefix(&mirror).unwrap_or(input));
        }
        Ok(compiled)
    }

    /// Compiles the root, with all its dependencies merged into it.
    fn link(&self, root: &Root, crate_name: &str) -> Result<Compiled, Failure> {
        let (mut lessons, scratch) = (Lessons::default(), self.tools.scratch);
        let generated = scratch.join("generated");
        let messages = loop {
            let text = root.text.clone() + &root::items(self.spec, &lessons, &generated)?;
            write(&root.folder.join(&root.file), text.as_bytes())?;
            let mut command = self.command(&root.folder);
            command.args(self.device_flags()).arg(remap(&generated, ""));
            command.args([
                "--target",
                &self.tools.settings.triple,
                "--crate-name",
                crate_name,
            ]);
            // Only on the way to a library does rustc merge the crates.
            command.args([
                "--crate-type=staticlib",
                "-Clto=fat",
                "--emit=link,llvm-ir,dep-info",
            ]);
            for (name, library) in &root.externs {
                command.arg(format!("--extern={name}={}", library.rlib.display()));
                command.args(
                    library
                        .folders
                        .iter()
                        .map(|it| format!("-Ldependency={}", it.display())),
                );
            }
            command
                .arg("--out-dir")
                .arg(scratch)
                .arg("--")
                .arg(&root.file);
            self.set_defines(&mut command);
            let outcome = self.tools.run_command(command)?;
            let messages = messages(&outcome.messages);
            if outcome.succeeded {
                break messages;
            }
            let before = lessons.clone();
            messages
                .iter()
                .filter(|it| is_error(it))
                .for_each(|it| learn(&mut lessons, it));
            if lessons == before {
                return Err(errors(&messages, &outcome));
            }
        };

        let text = |extension| {
            let bytes = self.tools.read(&format!("{crate_name}.{extension}"))?;
            String::from_utf8(bytes).map_err(|cause| Failure::internal(cause.to_string()))
        };
        let mut inputs = inputs(&text("d")?, Path::new(""));
        inputs.retain(|input| !input.starts_with(&generated));
        let warnings = messages.iter().filter(|it| it["level"] == "warning");
        Ok(Compiled {
            ir: text("ll")?,
            crate_name: crate_name.to_owned(),
            warnings: warnings.filter_map(rendered).collect(),
            inputs,
        })
    }
}

fn learn(lessons: &mut Lessons, error: &Json) {
    /// A second panic handler.
    const DUPLICATE_LANGUAGE_ITEM: &str = "E0152";
    lessons.links_std |= error["code"]["code"] == DUPLICATE_LANGUAGE_ITEM;
    let mut spans = Vec::from_iter(error["spans"].as_array().into_iter().flatten());
    while let Some(span) = spans.pop() {
        let position = span["file_name"]
            .as_str()
            .and_then(|it| it.strip_prefix(FLOAT_TRIAL));
        lessons
            .refuse_floats
            .extend(position.and_then(|it| it.parse::<usize>().ok()));
        spans.extend(span["expansion"].get("span"));
    }
}

/// The lines of a tool's output that are JSON.
pub(super) fn messages(text: &str) -> Vec<Json> {
    text.lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect()
}

fn is_error(message: &Json) -> bool {
    message["level"]
        .as_str()
        .is_some_and(|level| level.starts_with("error"))
}

/// As rustc prints it. `None` for its count of the others.
fn rendered(message: &Json) -> Option<String> {
    let text = message["message"].as_str()?;
    let is_count = text.starts_with("aborting due to") || text.ends_with(" emitted");
    let has_place = message["spans"].get(0).is_some();
    (has_place || !is_count).then_some(message["rendered"].as_str()?.trim_end().to_owned())
}

/// Why a run failed.
pub(super) fn errors(messages: &[Json], outcome: &Outcome) -> Failure {
    let errors = Vec::from_iter(
        messages
            .iter()
            .filter(|it| is_error(it))
            .filter_map(rendered),
    );
    match errors.is_empty() {
        true => Failure::Tool(outcome.messages.trim().to_owned()),
        false => Failure::Diagnostics(errors),
    }
}

/// What a file of dependencies lists. Its relative paths start from `folder`.
pub(super) fn inputs(dep_info: &str, folder: &Path) -> Vec<PathBuf> {
    let first_rule = dep_info.lines().next().unwrap_or_default();
    let files = depfile::prerequisites(first_rule)
        .into_iter()
        .map(|file| folder.join(file));
    // The cache knows the defines already. The folders differ between checkouts, and matter only
    // through the files in them.
    let is_known =
        |name: &str| name.starts_with(DEFINE) || ["OUT_DIR", "CARGO_MANIFEST_DIR"].contains(&name);
    let variables = dep_info
        .lines()
        .filter_map(|line| line.strip_prefix("# env-dep:")?.split('=').next());
    let variables = variables.filter(|name| !is_known(name));
    files
        .chain(variables.map(|name| Path::new(ENVIRONMENT).join(name)))
        .collect()
}

/// The option that has rustc call a folder by another name.
pub(super) fn remap(folder: &Path, name: &str) -> String {
    format!("--remap-path-prefix={}={name}", folder.display())
}

pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    files::write_atomically(path, bytes).map_err(|cause| Failure::io("write", path, &cause))
}
