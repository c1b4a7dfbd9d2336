//! Has cargo build a module that is a crate, with its dependencies.
//!
//! cargo runs in the crate's own workspace, so its lock file, patches and registries apply.

use super::build_scripts;
use super::library::Library;
use super::rustc::{self, Rustc};
use crate::support::cargo;
use crate::support::failure::Failure;
use serde_json::Value as Json;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Is set for all that the inner cargo runs.
const NESTED: &str = "GPU_BUILD_NESTED";
/// How the variables start that describe the outer package, which the inner cargo would pass on.
const OUTER_VARIABLES: [&str; 6] = [
    "CARGO_CFG_",
    "CARGO_FEATURE_",
    "CARGO_PRIMARY_PACKAGE",
    "DEP_",
    "OUT_DIR",
    "RUSTC_WORKSPACE_WRAPPER",
];

pub(super) struct Built {
    pub crate_name: String,
    pub library: Library,
    /// Its own copy, if it depends on that crate.
    pub gpu_kernel: Option<Library>,
    pub inputs: Vec<PathBuf>,
    /// Until this is dropped, no other module's values of `defines` can replace the libraries.
    pub lock: File,
}

pub(super) fn build(rustc: &Rustc<'_>, manifest: &Path) -> Result<Built, Failure> {
    if cargo::setting(NESTED).is_some() {
        let message = "a crate that is a module of kernels cannot have such modules itself, or \
            depend on a package that has";
        return Err(Failure::Tool(message.into()));
    }
    let folder = &rustc.rust.target_dir;
    let lock = fs::create_dir_all(folder)
        .and_then(|()| File::create(folder.join("modules.lock")))
        .and_then(|file| file.lock().map(|()| file))
        .map_err(|cause| Failure::io("write in", folder, &cause))?;

    let mut command = command(rustc, "rustc", manifest);
    command.args([
        "--lib",
        "--crate-type=rlib",
        "--quiet",
        "--message-format=json",
    ]);
    command
        .args(["--target", &rustc.tools.settings.triple, "--target-dir"])
        .arg(folder);
    command.args(
        rustc
            .spec
            .features
            .iter()
            .map(|it| format!("--features={it}")),
    );
    command.args((!rustc.spec.default_features).then_some("--no-default-features"));
    let flags = [rustc.device_flags(), vec![rustc::KEEP_NAMES.into()]].concat();
    command
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        // In a folder that the outer cargo has locked, this one would wait for ever.
        .env("CARGO_BUILD_BUILD_DIR", folder)
        .env("CARGO_INCREMENTAL", "0");
    rustc.set_defines(&mut command);
    let outcome = rustc.tools.run_command(command)?;
    let events = rustc::messages(&String::from_utf8_lossy(&outcome.output));
    if !outcome.succeeded {
        let messages = Vec::from_iter(events.iter().map(|event| event["message"].clone()));
        return Err(rustc::errors(&messages, &outcome));
    }

    let artifacts = Vec::from_iter(
        events
            .iter()
            .filter(|it| it["reason"] == "compiler-artifact"),
    );
    // cargo may give each crate a folder of its own.
    let libraries = artifacts.iter().flat_map(|it| files(it));
    let folders = BTreeSet::from_iter(libraries.filter_map(Path::parent));
    let for_target = folder.join(&rustc.tools.settings.triple);
    let library = |artifact: &Json| {
        let is_rlib = |file: &Path| file.extension().is_some_and(|it| it == "rlib");
        let rlib = files(artifact).find(|it| is_rlib(it) && it.starts_with(&for_target))?;
        Some(Library {
            rlib: rlib.to_owned(),
            folders: folders.iter().map(PathBuf::from).collect(),
        })
    };
    let real = |path: &Path| path.canonicalize().ok();
    let is_own = |it: &&&Json| {
        it["manifest_path"]
            .as_str()
            .is_some_and(|it| real(Path::new(it)) == real(manifest))
    };
    let own = artifacts
        .iter()
        .filter(is_own)
        .find_map(|it| Some((name(it), library(it)?)));
    let (crate_name, own) = own.ok_or_else(|| Failure::Tool("cargo built no library".into()))?;
    let mut gpu_kernel = None;
    for artifact in artifacts.iter().filter(|it| name(it) == "gpu_kernel") {
        check_version(artifact)?;
        gpu_kernel = gpu_kernel.or(library(artifact));
    }
    Ok(Built {
        crate_name,
        library: own,
        gpu_kernel,
        inputs: inputs(&events, &artifacts, &workspace(rustc, manifest)?),
        lock,
    })
}

fn command(rustc: &Rustc<'_>, action: &str, manifest: &Path) -> Command {
    let mut command = Command::new(&rustc.rust.cargo);
    command.arg(action).arg("--manifest-path").arg(manifest);
    command
        .current_dir(&rustc.tools.settings.paths.root)
        .env(NESTED, "1");
    for (name, _) in std::env::vars_os() {
        if OUTER_VARIABLES
            .iter()
            .any(|start| name.to_string_lossy().starts_with(start))
        {
            command.env_remove(name);
        }
    }
    command
}

/// The manifest of the crate's workspace.
fn workspace(rustc: &Rustc<'_>, manifest: &Path) -> Result<PathBuf, Failure> {
    let mut command = command(rustc, "locate-project", manifest);
    command.args(["--workspace", "--message-format=plain"]);
    let outcome = rustc.tools.run_command(command)?;
    match outcome.succeeded {
        true => Ok(outcome.into_text().trim_end().into()),
        false => Err(Failure::Tool(outcome.messages)),
    }
}

fn name(artifact: &Json) -> String {
    artifact["target"]["name"]
        .as_str()
        .unwrap_or_default()
        .replace('-', "_")
}

fn files(artifact: &Json) -> impl Iterator<Item = &Path> {
    let names = artifact["filenames"].as_array().into_iter().flatten();
    names.filter_map(Json::as_str).map(Path::new)
}

/// The two crates speak to each other through names that any release may change.
fn check_version(gpu_kernel: &Json) -> Result<(), Failure> {
    let id = gpu_kernel["package_id"].as_str().unwrap_or_default();
    match (
        id.rsplit(['#', '@']).next().unwrap_or(id),
        env!("CARGO_PKG_VERSION"),
    ) {
        (theirs, ours) if theirs == ours => Ok(()),
        (theirs, ours) => Err(Failure::Tool(format!(
            "the crate depends on gpu-kernel {theirs}, and gpu-build {ours} needs gpu-kernel {ours}"
        ))),
    }
}

/// The lock file stands for the crates that cargo has downloaded.
fn inputs(events: &[Json], artifacts: &[&Json], workspace: &Path) -> Vec<PathBuf> {
    let mut inputs = vec![workspace.to_owned(), workspace.with_file_name("Cargo.lock")];
    let is_local = |artifact: &&&Json| {
        artifact["package_id"]
            .as_str()
            .is_some_and(|id| id.starts_with("path+"))
    };
    let root = workspace.parent().unwrap_or(workspace);
    for artifact in artifacts.iter().filter(is_local) {
        if artifact["target"]["kind"][0] == "custom-build" {
            let manifest = Path::new(artifact["manifest_path"].as_str().unwrap_or_default());
            let runs = events
                .iter()
                .filter(|it| it["package_id"] == artifact["package_id"]);
            for out_dir in runs.filter_map(|it| it["out_dir"].as_str()) {
                let package = manifest.parent().unwrap_or(manifest);
                inputs.extend(build_scripts::inputs(package, Path::new(out_dir)));
            }
            inputs.extend(files(artifact).flat_map(|it| build_scripts::sources(it, root)));
        }
        let named = [&artifact["manifest_path"], &artifact["target"]["src_path"]];
        inputs.extend(
            named
                .into_iter()
                .filter_map(Json::as_str)
                .map(PathBuf::from),
        );
        // Beside `libNAME-HASH.rmeta`, or a procedural macro's library, lies `NAME-HASH.d`.
        for file in files(artifact) {
            let file = file.with_extension("d");
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let file = file.with_file_name(name.strip_prefix("lib").unwrap_or(&name));
            let text = fs::read_to_string(file).unwrap_or_default();
            inputs.extend(rustc::inputs(&text, root));
        }
    }
    inputs
}
