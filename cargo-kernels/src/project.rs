//! Has cargo run a package's build script, and reads what it made.
//!
//! Going through cargo means that the kernels are those of the user's own `build.rs`, features and
//! version of gpu-build.

use crate::progress;
use anyhow::{Context, Result, anyhow, bail};
use cargo_metadata::{Dependency, Message, Metadata, MetadataCommand, Package, PackageId};
use gpu_build::__private::LOG_VARIABLE;
use gpu_descriptor::{Descriptor, PATH_VARIABLE};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Which package to build, and how.
#[derive(clap::Args)]
pub struct Selection {
    /// The package, in a workspace where several have kernels
    #[arg(short, long)]
    package: Option<String>,
    /// The path of Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Passed to cargo, such as `--features x` or `--target TRIPLE`
    #[arg(last = true, value_name = "CARGO_ARGS")]
    cargo: Vec<OsString>,
}

/// A package that has kernels.
pub struct Project {
    pub name: String,
    id: PackageId,
    manifest: PathBuf,
    cargo_arguments: Vec<OsString>,
}

impl Project {
    pub fn find(selection: Selection) -> Result<Self> {
        let metadata = metadata(selection.manifest_path.as_deref())?;
        let packages = metadata
            .packages
            .iter()
            .filter(|package| gpu_build_of(package).is_some());
        let packages: Vec<&Package> = packages.collect();
        let names = packages
            .iter()
            .map(|package| package.name.as_str())
            .collect::<Vec<_>>()
            .join(", ");
        let here = match &selection.manifest_path {
            Some(path) => path.canonicalize()?,
            None => std::env::current_dir()?,
        };
        let around_here = packages.iter().filter_map(|package| {
            let folder = package.manifest_path.parent()?.canonicalize().ok()?;
            here.starts_with(&folder).then_some((folder, *package))
        });
        let innermost = around_here
            .max_by(|(a, _), (b, _)| a.cmp(b))
            .map(|(_, package)| package);
        let package = match (&selection.package, innermost, packages.as_slice()) {
            (_, _, []) => bail!(
                "no package here has gpu-build among its build dependencies; `cargo kernels init` adds it"
            ),
            (Some(name), ..) => packages
                .iter()
                .find(|package| package.name.as_str() == name)
                .with_context(|| format!("no package `{name}` has kernels; these do: {names}"))?,
            (None, Some(package), _) | (None, None, &[package]) => package,
            (None, None, _) => {
                bail!("several packages have kernels; choose one with --package: {names}")
            }
        };
        // A library that ships prebuilt kernels may have turned the compiler off for its users.
        let mut cargo_arguments = Vec::new();
        if let Some(builder) = gpu_build_of(package).filter(|it| !it.uses_default_features) {
            let name = builder.rename.as_ref().unwrap_or(&builder.name);
            cargo_arguments.push(format!("--features={name}/compiler").into());
        }
        cargo_arguments.extend(selection.cargo);
        Ok(Self {
            name: package.name.to_string(),
            id: package.id.clone(),
            manifest: package.manifest_path.clone().into(),
            cargo_arguments,
        })
    }

    /// Builds the kernels with some more variables set. Mistakes in the Rust code do not matter.
    pub fn build(&self, variables: &[(&str, &OsStr)]) -> Result<Descriptor> {
        let folder = tempfile::tempdir()?;
        let (log, messages) = (folder.path().join("log"), folder.path().join("messages"));
        let mut check = cargo();
        // gpu.toml may narrow the targets of the `dev` profile, which this build uses.
        if std::env::var_os("GPU_BUILD_TARGETS").is_none() {
            check.env("GPU_BUILD_TARGETS", "all");
        }
        check
            .args([
                "check",
                "--keep-going",
                "--message-format=json-render-diagnostics",
                "--manifest-path",
            ])
            .arg(&self.manifest)
            .args(&self.cargo_arguments)
            .envs(variables.iter().copied())
            .env(LOG_VARIABLE, &log)
            .stdout(File::create(&messages)?);
        let succeeded = progress::follow(check, &log)?.success();

        let messages = Message::parse_stream(BufReader::new(File::open(messages)?));
        let mut paths = messages.flatten().filter_map(|message| match message {
            Message::BuildScriptExecuted(script) if script.package_id == self.id => script
                .env
                .into_iter()
                .find(|(name, _)| name == PATH_VARIABLE)
                .map(|(_, path)| path),
            _ => None,
        });
        match paths.next() {
            Some(path) => read_descriptor(Path::new(&path)),
            None if succeeded => bail!(
                "the build.rs of `{}` does not call `gpu_build::build()`",
                self.name
            ),
            None => bail!("the kernels of `{}` did not build", self.name),
        }
    }
}

fn read_descriptor(path: &Path) -> Result<Descriptor> {
    const MISMATCH: &str =
        "the project's gpu-build is of another version than this command; install the same one";
    let json = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Descriptor::from_json(&json)
        .map_err(|problem| anyhow!("its descriptor {problem}").context(MISMATCH))
}

fn gpu_build_of(package: &Package) -> Option<&Dependency> {
    let mut dependencies = package.dependencies.iter();
    dependencies.find(|dependency| {
        dependency.name == "gpu-build" && dependency.kind == cargo_metadata::DependencyKind::Build
    })
}

/// The workspace's own packages.
pub fn metadata(manifest: Option<&Path>) -> Result<Metadata> {
    let mut command = MetadataCommand::new();
    if let Some(manifest) = manifest {
        command.manifest_path(manifest);
    }
    command.no_deps().exec().map_err(|error| match error {
        cargo_metadata::Error::CargoMetadata { stderr } => {
            anyhow::anyhow!("{}", stderr.trim().trim_start_matches("error: "))
        }
        other => other.into(),
    })
}

/// The cargo that started us.
pub fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}
