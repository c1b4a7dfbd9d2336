//! The rustc and the cargo that compile kernels written in Rust. They are those of the build itself.

use crate::support::cargo::{self, Package};
use crate::support::error::{Error, Result};
use std::path::PathBuf;
use std::process::Command;

/// Needed only where some module is in Rust.
#[derive(Clone, Debug)]
pub(crate) struct RustTools {
    pub rustc: PathBuf,
    pub cargo: PathBuf,
    /// All that `rustc -vV` says.
    pub version: String,
    /// What RUSTFLAGS sets with `--cfg`. Crates choose their code by these, as by features.
    pub cfgs: Vec<String>,
    /// Where cargo builds the crates that are modules.
    pub target_dir: PathBuf,
}

impl RustTools {
    pub fn find(package: &Package) -> Result<Self> {
        let program = |variable, name: &str| cargo::setting(variable).unwrap_or(name.into()).into();
        let mut tools = Self {
            rustc: program("RUSTC", "rustc"),
            cargo: program("CARGO", "cargo"),
            version: String::new(),
            cfgs: cfgs(&cargo::setting("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default()),
            target_dir: package.shared_dir().join("rust-crates"),
        };
        tools.version = tools.ask("-vV")?;
        Ok(tools)
    }

    /// The folder of the toolchain's libraries.
    pub fn sysroot(&self) -> Result<PathBuf> {
        Ok(self.ask("--print=sysroot")?.into())
    }

    fn ask(&self, question: &str) -> Result<String> {
        let output = Command::new(&self.rustc).arg(question).output();
        let output = output.map_err(|cause| Error::io("run", &self.rustc, &cause))?;
        let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
        match output.status.success() {
            true => Ok(text(&output.stdout)),
            false => Err(Error::new(format_args!(
                "`{} {question}` failed: {}",
                self.rustc.display(),
                text(&output.stderr)
            ))),
        }
    }
}

fn cfgs(encoded_flags: &str) -> Vec<String> {
    let joined = encoded_flags.replace("--cfg\x1f", "--cfg=");
    let flags = joined.split('\x1f');
    Vec::from_iter(flags.filter_map(|it| Some(it.strip_prefix("--cfg=")?.to_owned())))
}

#[cfg(test)]
mod tests {
    #[test]
    fn of_the_hosts_flags_only_cfgs_count() {
        let flags = [
            "--cfg",
            "a",
            "-Ctarget-cpu=native",
            "--cfg=b=\"c d\"",
            "--check-cfg",
            "cfg(e)",
        ];
        assert_eq!(super::cfgs(&flags.join("\x1f")), ["a", "b=\"c d\""]);
    }
}
