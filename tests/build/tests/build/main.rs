//! Builds fixture projects. Most tests run the build script by itself, which costs far less than
//! cargo; those in `with_cargo` check what only cargo can show.

mod amdgcn;
mod arch_sharing;
mod arrays;
mod attributes;
mod cache;
mod choosing;
mod cliffs;
mod compiler;
mod cub_and_thrust;
mod device_headers;
mod dialect;
mod documentation;
mod dumps;
mod elementwise;
mod errors;
mod export;
mod host_code;
mod inline_ptx;
mod interface;
mod jobs;
mod libraries;
mod linking;
mod nvidia;
mod options;
mod prebuilt;
mod primitives;
mod project_paths;
mod rebuilds;
mod rust;
mod rust_soundness;
mod soundness;
mod toolchain;
mod variants;
mod vendor_math;
mod watchdog;
mod whole_waves;
mod with_cargo;
mod wmma;

use build_tests::{Outcome, Project};
use std::ffi::OsStr;
use std::process::Command;

const BUILD_SCRIPT: &str = env!("CARGO_BIN_EXE_build-script");
/// Where cargo would have the script write, beside the project.
const OUT_DIR: &str = "target/debug/build/kernels-0/out";

trait BuildScript {
    /// The build script as cargo runs it, with the project's own cache.
    fn lone_script(&self) -> Command;

    /// The same with a cache that all tests share, which spares each the precompiled headers.
    /// A macro keeps the project's own kernels apart in it.
    fn script(&self) -> Command;

    fn build_alone<V: AsRef<OsStr>>(&self, variables: &[(&str, V)]) -> Outcome;
    fn build_with<V: AsRef<OsStr>>(&self, variables: &[(&str, V)]) -> Outcome;

    fn build(&self) -> Outcome {
        self.build_with(AS_USUAL)
    }
}

impl BuildScript for Project {
    fn lone_script(&self) -> Command {
        let mut command = self.command(BUILD_SCRIPT);
        command.env("OUT_DIR", self.beside(OUT_DIR));
        command
    }

    fn script(&self) -> Command {
        let mut command = self.lone_script();
        command
            .arg("gpu.toml")
            .arg(self.beside(OUT_DIR))
            .arg(format!("FIXTURE={}", self.beside("").display()));
        command.env(
            "GPU_BUILD_CACHE",
            concat!(env!("CARGO_TARGET_TMPDIR"), "/kernel-cache"),
        );
        command.env("GPU_BUILD_CACHE_SIZE", "200M");
        command
    }

    fn build_alone<V: AsRef<OsStr>>(&self, variables: &[(&str, V)]) -> Outcome {
        self.run(
            self.lone_script()
                .envs(variables.iter().map(|(name, value)| (name, value))),
        )
    }

    fn build_with<V: AsRef<OsStr>>(&self, variables: &[(&str, V)]) -> Outcome {
        self.run(
            self.script()
                .envs(variables.iter().map(|(name, value)| (name, value))),
        )
    }
}

const AS_USUAL: &[(&str, &str)] = &[];
const NOTHING: [&str; 0] = [];
