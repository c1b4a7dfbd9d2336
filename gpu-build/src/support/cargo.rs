//! What cargo tells a build script, and what the script tells cargo.

use super::error::{Error, Result};
use super::files;
use std::collections::BTreeSet;
use std::env;
use std::fmt::{Display, Write as _};
use std::io::Write as _;
use std::path::{Path, PathBuf};

/// The crate whose kernels are being built.
pub(crate) struct Package {
    pub name: String,
    /// The part of the version that cargo never links two of, such as `1` or `0.3`.
    pub series: String,
    pub triple: String,
    pub out_dir: PathBuf,
    /// Cargo's target directory, which all profiles share.
    pub target_dir: PathBuf,
}

impl Package {
    /// Outside a build script, only the output folder has no default.
    pub fn from_environment(out_dir: Option<&Path>) -> Result<Self> {
        let out_dir = out_dir
            .map(Path::to_owned)
            .or_else(|| env::var_os("OUT_DIR").map(Into::into));
        let Some(out_dir) = out_dir.and_then(|path| std::path::absolute(path).ok()) else {
            return Err(Error::new("OUT_DIR is not set").help("call gpu_build from build.rs"));
        };
        let triple = setting("TARGET").unwrap_or_else(|| env!("GPU_BUILD_HOST").into());
        Ok(Self {
            name: setting("CARGO_PKG_NAME").unwrap_or_else(|| "kernels".into()),
            series: series(&setting("CARGO_PKG_VERSION").unwrap_or_default()),
            target_dir: target_dir(&out_dir, &triple).unwrap_or(&out_dir).to_owned(),
            triple,
            out_dir,
        })
    }

    /// Differs between any two crates in one binary.
    pub fn namespace(&self) -> String {
        files::plain_name(&format!("{}_{}", self.name, self.series))
    }

    /// The cargo profile of this build, and then the one that it inherits from. A crate that cargo
    /// has downloaded has none, since cargo ignores the profiles of dependencies too.
    pub fn profiles(&self) -> Vec<String> {
        let folder = env::current_dir().unwrap_or_default();
        let is_download = |folder: &Path| {
            [".cargo-ok", ".cargo-checksum.json"]
                .iter()
                .any(|mark| folder.join(mark).exists())
        };
        if folder.ancestors().any(is_download) {
            return Vec::new();
        }
        let own = profile_dir(&self.out_dir)
            .and_then(|folder| Some(folder.file_name()?.to_str()?.to_owned()));
        let names = own.into_iter().chain(setting("PROFILE"));
        names
            .map(|name| if name == "debug" { "dev".into() } else { name })
            .collect()
    }

    /// Where we keep what outlives one profile.
    pub fn shared_dir(&self) -> PathBuf {
        self.target_dir.join("gpu-build")
    }
}

fn series(version: &str) -> String {
    let parts: Vec<&str> = version.split(['.', '-', '+']).take(3).collect();
    let significant = parts.iter().position(|part| *part != "0");
    parts[..significant.map_or(parts.len(), |index| index + 1)].join(".")
}

/// `OUT_DIR` is `<target dir>/[<triple>/]<profile>/build/<one or two folders>/out`.
fn profile_dir(out_dir: &Path) -> Option<&Path> {
    let build = out_dir
        .ancestors()
        .skip(2)
        .take(2)
        .find(|path| path.ends_with("build"))?;
    build.parent().filter(|_| out_dir.ends_with("out"))
}

fn target_dir<'a>(out_dir: &'a Path, triple: &str) -> Option<&'a Path> {
    let above_profile = profile_dir(out_dir)?.parent()?;
    match above_profile.ends_with(triple) {
        true => above_profile.parent(),
        false => Some(above_profile),
    }
}

/// A variable that cannot change what is built, so cargo need not watch it. Empty means unset.
pub(crate) fn setting(name: &str) -> Option<String> {
    let value = env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

/// Cargo runs us in the package's folder, but a relative path was meant from the shell's.
pub(crate) fn path_from_shell(path: &str) -> PathBuf {
    let path = Path::new(&setting("PWD").unwrap_or_default()).join(path);
    std::path::absolute(&path).unwrap_or(path)
}

/// Directives, held back until the build succeeds: cargo prints a failed script's whole output.
#[derive(Default)]
pub(crate) struct Directives {
    variables: BTreeSet<String>,
    paths: BTreeSet<PathBuf>,
    lines: String,
}

impl Directives {
    /// Reads a variable, and has cargo run the script again when it changes.
    pub fn variable(&mut self, name: &str) -> Option<String> {
        self.variables.insert(name.into());
        setting(name)
    }

    /// Has cargo run the script again when a file, or anything below a folder, changes.
    pub fn watch(&mut self, path: impl Into<PathBuf>) {
        self.paths.insert(path.into());
    }

    pub fn warn(&mut self, message: impl Display) {
        for line in message.to_string().lines() {
            self.add("warning", line);
        }
    }

    pub fn add(&mut self, key: &str, value: impl Display) {
        let _ = writeln!(self.lines, "cargo::{key}={value}");
    }

    pub fn emit(mut self, package: &Package) {
        for name in std::mem::take(&mut self.variables) {
            self.add("rerun-if-env-changed", name);
        }
        for path in std::mem::take(&mut self.paths) {
            // Cargo takes a path that is missing, or that the build itself writes, as always changed.
            if path.exists() && !path.starts_with(&package.out_dir) && !holds_output(&path, package)
            {
                self.add("rerun-if-changed", path.display());
            }
        }
        let _ = std::io::stdout().write_all(self.lines.as_bytes());
    }
}

/// Whether `path` is a folder that every build changes.
pub(crate) fn holds_output(path: &Path, package: &Package) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    path.is_dir() && real(&package.out_dir).starts_with(real(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_that_cargo_unifies_share_a_series() {
        let versions = ["1.4.2", "0.3.9", "0.0.7", "2.0.0-rc.1", "0.0.0"];
        assert_eq!(versions.map(series), ["1", "0.3", "0.0.7", "2", "0.0.0"]);
    }

    #[test]
    fn every_profile_and_triple_finds_the_same_target_directory() {
        let triple = "aarch64-unknown-linux-gnu";
        for out_dir in [
            "/p/target/debug/build/app-0123/out",
            "/p/target/release/build/app/0123/out",
            "/p/target/aarch64-unknown-linux-gnu/debug/build/app-0123/out",
        ] {
            assert_eq!(
                target_dir(Path::new(out_dir), triple),
                Some(Path::new("/p/target"))
            );
        }
        assert_eq!(
            target_dir(Path::new("/home/me/build/a/kernels"), triple),
            None
        );
    }
}
