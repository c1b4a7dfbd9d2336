//! Fixture projects, and ways to build them with and without cargo.

use gpu_descriptor::{Blob, Code, Descriptor, Module};
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// A `[targets]` table with the one target that is cheapest to compile for.
pub const ONE_TARGET: &str = "[targets]\nnvptx = ['sm_75']\namdgcn = false\ncpu = false\n";

/// The source of a kernel that stores `value`.
pub fn kernel(name: &str, value: &str) -> String {
    format!("extern \"C\" __global__ void {name}(int* out) {{ *out = {value}; }}\n")
}

/// The root of this repository.
pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .canonicalize()
        .unwrap()
}

/// The clang that the tests use.
pub fn clang() -> PathBuf {
    let findings = gpu_build::__private::toolchain_findings();
    let found = findings[0].outcome.as_ref().expect("the tests need clang");
    found.split(" (").next().unwrap().into()
}

/// Every file below a folder, by its relative path.
pub fn snapshot(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files
        .map(|file| {
            (
                file.path().strip_prefix(folder).unwrap().into(),
                fs::read(file.path()).unwrap(),
            )
        })
        .collect()
}

/// A project in a temporary folder, with room beside it for what its builds write.
pub struct Project {
    folder: TempDir,
    /// The folder of the sources.
    pub root: PathBuf,
}

impl Project {
    /// A project of these files, in a folder whose name has a space and a letter outside ASCII.
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::named("my größe", files)
    }

    /// The same, in a folder of another name.
    pub fn named(name: &str, files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        let project = Self {
            root: folder.path().join(name),
            folder,
        };
        fs::create_dir_all(&project.root).unwrap();
        files
            .iter()
            .for_each(|(path, text)| project.write(path, text));
        project
    }

    /// One kernel file, `kernels/a.cu`, for one target. `top` starts gpu.toml.
    pub fn single(top: &str, source: &str) -> Self {
        Self::new(&[
            (
                "gpu.toml",
                &format!("sources = ['kernels']\n{top}\n{ONE_TARGET}"),
            ),
            ("kernels/a.cu", source),
        ])
    }

    /// A copy of a folder under `fixtures`, depending on this repository's crates by path.
    pub fn fixture(name: &str) -> Self {
        let project = Self::new(&[]);
        for (path, bytes) in snapshot(&repository().join("tests/build/fixtures").join(name)) {
            let text = String::from_utf8(bytes).unwrap();
            project.write(
                path,
                text.replace("../../../..", repository().to_str().unwrap()),
            );
        }
        project.pin_dependencies();
        project
    }

    /// Gives the project this repository's versions, which are already downloaded and compiled.
    pub fn pin_dependencies(&self) {
        self.write(
            "Cargo.lock",
            fs::read(repository().join("Cargo.lock")).unwrap(),
        );
    }

    /// Creates or replaces a file.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Replaces text that a file must hold.
    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = fs::read_to_string(self.root.join(path)).unwrap();
        assert!(text.contains(from), "{path} has no {from:?}");
        self.write(path, text.replace(from, to));
    }

    /// A path outside the sources.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a shell script to `tools/<name>`, outside the sources.
    pub fn tool(&self, name: &str, body: &str) -> PathBuf {
        let (text, path) = (self.beside("script"), self.beside("tools").join(name));
        fs::create_dir_all(self.beside("tools")).unwrap();
        fs::write(&text, format!("#!/bin/sh\n{body}\n")).unwrap();
        fs::set_permissions(&text, fs::Permissions::from_mode(0o755)).unwrap();
        // Another test's child could inherit our handle for writing, and make the script "busy".
        assert!(
            Command::new("cp")
                .arg("-p")
                .args([&text, &path])
                .status()
                .unwrap()
                .success()
        );
        path
    }

    /// A clang that notes in the file `runs` when it starts and when it ends.
    pub fn spy(&self) -> PathBuf {
        let (clang, runs) = (clang(), self.beside("runs"));
        self.tool("spy", &format!("echo start >> {runs:?}\n{clang:?} \"$@\"\nstatus=$?\necho end >> {runs:?}\nexit $status"))
    }

    /// What the spy has noted since the last call.
    pub fn take_runs(&self) -> Vec<String> {
        take_lines(&self.beside("runs"))
    }

    /// Runs `program` in the project, with none of the caller's settings but the choice of clang.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        for (name, _) in std::env::vars_os() {
            let name = name.to_string_lossy();
            let is_ours = name.starts_with("GPU_") && name != "GPU_BUILD_CLANG";
            if is_ours || name.starts_with("CARGO_PKG_") || name.ends_with("MAKEFLAGS") {
                command.env_remove(&*name);
            }
        }
        command
            .current_dir(&self.root)
            .env("GPU_BUILD_PTXAS", "none")
            .env("GPU_BUILD_LOG", self.beside("log"));
        command
    }

    /// The same for cargo or one of its subcommands. The repository's target directory is shared,
    /// so that no dependency is compiled twice.
    pub fn cargo_command(&self, program: impl AsRef<Path>) -> Command {
        let test = std::env::current_exe().unwrap();
        let mut command = self.command(program);
        command
            .env("CARGO_TARGET_DIR", test.ancestors().nth(3).unwrap())
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .env("CARGO_INCREMENTAL", "false")
            .env("CARGO_NET_OFFLINE", "true")
            .env("CARGO_TERM_COLOR", "never")
            .env("GPU_BUILD_CACHE", self.beside("cache"))
            .env("GPU_DEVICE", "cpu");
        command
    }

    /// Cargo itself, with arguments separated by spaces.
    pub fn cargo(&self, arguments: &str) -> Command {
        let mut command = self.cargo_command(env!("CARGO"));
        command.args(arguments.split(' '));
        command
    }

    /// Runs a command to its end.
    pub fn run(&self, command: &mut Command) -> Outcome {
        let output = command.output().unwrap();
        let log = take_lines(&self.beside("log"));
        let units = log
            .iter()
            .filter_map(|line| line.strip_prefix("compiled ")?.split_once('/'));
        let mut compiled: Vec<String> = units.map(|(_, unit)| unit.to_owned()).collect();
        compiled.sort();
        let out_dir = command
            .get_envs()
            .find(|(name, _)| *name == "OUT_DIR")
            .and_then(|(_, path)| path);
        Outcome {
            succeeded: output.status.success(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
            compiled,
            output: Path::new(out_dir.unwrap_or_default()).join("kernels"),
        }
    }
}

fn take_lines(path: &Path) -> Vec<String> {
    let text = fs::read_to_string(path).unwrap_or_default();
    let _ = fs::remove_file(path);
    text.lines().map(str::to_owned).collect()
}

/// What a command did.
pub struct Outcome {
    succeeded: bool,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
    /// The units that went to the compiler, as `<module> <target>`, sorted.
    pub compiled: Vec<String>,
    /// The folder of the descriptor, if the command was a build script.
    pub output: PathBuf,
}

impl Outcome {
    /// Asserts success.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert!(self.succeeded, "it failed:\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts a failure with no panic, whose report holds each of `parts`. Returns the report.
    #[track_caller]
    pub fn fails_with(self, parts: &[&str]) -> String {
        assert!(!self.succeeded, "it succeeded:\n{}", self.stdout);
        assert!(!self.stderr.contains("panicked"), "{}", self.stderr);
        for part in parts {
            assert!(
                self.stderr.contains(part),
                "no {part:?} in:\n{}",
                self.stderr
            );
        }
        self.stderr
    }

    /// The values of one kind of directive to cargo.
    pub fn directives(&self, key: &str) -> Vec<&str> {
        let prefix = format!("cargo::{key}=");
        self.stdout
            .lines()
            .filter_map(|line| line.strip_prefix(&prefix))
            .collect()
    }

    /// The warnings for cargo to show.
    pub fn warnings(&self) -> String {
        self.directives("warning").join("\n")
    }

    /// What the build script tells the macro.
    pub fn descriptor(&self) -> Descriptor {
        let json = fs::read(self.output.join("descriptor.json")).unwrap();
        let descriptor = Descriptor::from_json(&json).unwrap();
        // Whatever a build writes could be shipped.
        descriptor.check().unwrap();
        descriptor
    }

    /// One module of the descriptor.
    pub fn module(&self, name: &str) -> Module {
        self.descriptor()
            .modules
            .into_iter()
            .find(|module| module.name == name)
            .unwrap()
    }

    /// A module's first PTX image.
    pub fn ptx(&self, module: &str) -> String {
        let mut images = self.module(module).images.into_iter();
        let blob = images.find_map(|image| {
            if let Code::Ptx(blob) = image.code {
                Some(blob)
            } else {
                None
            }
        });
        self.text(blob.unwrap())
    }

    /// A module's PTX for a target, or what `embed-assembly` gives for it.
    pub fn assembly(&self, module: &str, target: &str) -> String {
        let mut images = self
            .module(module)
            .images
            .into_iter()
            .filter(|it| it.target == target);
        let blob = images.find_map(|image| match image.code {
            Code::Ptx(blob) => Some(blob),
            _ => image.assembly,
        });
        self.text(blob.unwrap())
    }

    fn text(&self, blob: Blob) -> String {
        let Blob {
            file,
            unpacked_size,
        } = blob;
        let bytes = fs::read(self.output.join(file)).unwrap();
        let unpacked =
            unpacked_size.map(|size| lz4_flex::block::decompress(&bytes, size as usize).unwrap());
        String::from_utf8(unpacked.unwrap_or(bytes)).unwrap()
    }
}
