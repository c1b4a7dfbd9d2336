//! Finds and runs the compiler and its companions.

mod clang;
pub(crate) mod codegen;
pub(crate) mod diagnostics;
mod hardening;
mod install;
pub(crate) mod outputs;
mod process_group;
pub(crate) mod report;
pub(crate) mod run;
pub(crate) mod rust;
mod vendor;

use crate::model::architectures::OLDEST_CLANG;
use crate::model::paths::ProjectPaths;
use crate::model::spec::{Math, ModuleSpec};
use crate::model::target::{Target, Vendor};
use crate::support::cargo::{self, Directives};
use crate::support::digest::Shelf;
use crate::support::digest::{Digest, Fields};
use crate::support::error::{Error, Result};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

/// These would change what clang compiles without the build's knowledge.
pub(crate) const IGNORED_VARIABLES: [&str; 5] = [
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "CCC_OVERRIDE_OPTIONS",
    "SOURCE_DATE_EPOCH",
];

/// What all the compilations of one build share.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub toolchain: Toolchain,
    /// clang runs in their root.
    pub paths: ProjectPaths,
    /// The folder that holds our device headers.
    pub headers: PathBuf,
    /// Cargo's target triple.
    pub triple: String,
    /// Keeps this crate's CPU symbols apart from other crates': its name and version.
    pub namespace: String,
    /// How long one run of a tool may take.
    pub time_limit: Duration,
    /// `None` unless some module is in Rust.
    pub rust: Option<rust::RustTools>,
}

/// The programs and libraries that compile kernels.
#[derive(Clone, Debug)]
pub(crate) struct Toolchain {
    pub clang: PathBuf,
    pub clang_major: u32,
    /// The shared LLVM library of that clang.
    pub libllvm: PathBuf,
    /// Where clang keeps its own headers.
    pub resource_dir: Option<PathBuf>,
    /// The `ld.lld` of that clang. Only AMD targets need it.
    pub lld: Option<PathBuf>,
    pub ptxas: Option<PathBuf>,
    /// NVIDIA's `libdevice.10.bc`, for `math = "vendor"`.
    pub libdevice: Option<PathBuf>,
    /// The folder of AMD's `ocml.bc`, for `math = "vendor"`.
    pub rocm_bitcode: Option<PathBuf>,
    /// The folder of the real clang, which a wrapper script may stand for.
    bin: PathBuf,
}

impl Toolchain {
    /// That clang's libclang. Few builds need it, so it is looked for only now.
    pub fn libclang(&self) -> Option<PathBuf> {
        let major = self.clang_major;
        let prefixes = [
            format!("libclang-{major}.so"),
            format!("libclang.so.{major}"),
            "libclang.dylib".into(),
        ];
        let mut folders = clang::library_folders(&self.bin).into_iter();
        folders.find_map(|folder| {
            let mut names = crate::support::files::names_in(&folder).into_iter();
            let name = names.find(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))?;
            Some(folder.join(name))
        })
    }
}

/// A [`Toolchain`], with what the cache needs to notice a change in it.
pub(crate) struct Installation {
    pub tools: Toolchain,
    /// The first line of `clang --version`.
    pub version: String,
}

impl Installation {
    /// Runs no program if `cache` has met this clang before.
    pub fn find(
        needs_lld: bool,
        cache: Option<&dyn Shelf>,
        cargo: &mut Directives,
    ) -> Result<Self> {
        let clang = clang::find(needs_lld, cache, cargo)?;
        let ptxas = vendor::ptxas(cargo)?;
        let tools = Toolchain {
            clang: clang.program,
            clang_major: clang.major,
            libllvm: clang.libllvm,
            resource_dir: clang::library_folders(&clang.bin)
                .into_iter()
                .map(|folder| folder.join(format!("clang/{}", clang.major)))
                .find(|path| path.join("include").is_dir()),
            lld: clang.lld,
            libdevice: vendor::libdevice(ptxas.as_deref(), cargo),
            rocm_bitcode: vendor::rocm_bitcode(cargo),
            ptxas,
            bin: clang.bin.clone(),
        };
        for path in [&tools.clang, &tools.libllvm]
            .into_iter()
            .chain(&tools.lld)
            .chain(&tools.ptxas)
        {
            cargo.watch(path);
        }
        // A package manager gives new files old dates, which cargo overlooks. Their folder shows
        // the change, and is quiet enough to watch where LLVM has one to itself.
        if clang
            .bin
            .parent()
            .and_then(Path::file_name)
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"llvm"))
        {
            cargo.watch(&clang.bin);
        }
        Ok(Self {
            tools,
            version: clang.version,
        })
    }

    /// Fails unless these tools can compile `modules` for `targets`.
    pub fn check(&self, modules: &[ModuleSpec], targets: &[Target]) -> Result<()> {
        let Toolchain {
            clang,
            clang_major,
            libdevice,
            rocm_bitcode,
            ..
        } = &self.tools;
        let vendor_math = modules.iter().any(|module| module.math == Math::Vendor);
        for target in targets {
            let needed = target.first_clang();
            if *clang_major < needed {
                let clang = clang.display();
                let message = format!(
                    "{target} needs clang {needed} or later, and {clang} is version {clang_major}"
                );
                return Err(Error::new(message).help(install::advice(None)));
            }
            let (library, remedy) = match target.vendor() {
                Some(Vendor::Nvidia) if vendor_math && libdevice.is_none() => {
                    ("libdevice", "CUDA_PATH to a CUDA toolkit")
                }
                Some(Vendor::Amd) if vendor_math && rocm_bitcode.is_none() => {
                    ("ocml", "ROCM_PATH to a ROCm installation")
                }
                _ => continue,
            };
            let message =
                format!("`math = \"vendor\"` needs {library} for {target}, and it was not found");
            return Err(Error::new(message)
                .help(format_args!("set {remedy}, or use `math = \"portable\"`")));
        }
        Ok(())
    }

    /// The folders in which clang finds headers without being told to.
    pub fn system_folders(&self) -> Result<Vec<PathBuf>> {
        let clang = &self.tools.clang;
        let mut command = Command::new(clang);
        command.args(["-E", "-v", "-x", "c++", "-"]);
        for name in IGNORED_VARIABLES {
            command.env_remove(name);
        }
        let output = (command.stdin(Stdio::null()).output())
            .map_err(|cause| Error::io("run", clang, &cause))?;
        let report = String::from_utf8_lossy(&output.stderr);
        let mut lines = report.lines();
        lines
            .find(|line| line.starts_with("#include <...>"))
            .ok_or_else(|| {
                Error::new(format_args!(
                    "{} does not list its include folders",
                    clang.display()
                ))
            })?;
        let folders = lines.map_while(|line| line.strip_prefix(' '));
        Ok(folders.map(PathBuf::from).collect())
    }

    /// Tells apart the tools that could give different code for `target`, wherever they are.
    pub fn identity(&self, target: &Target, math: Math) -> Digest {
        let tools = &self.tools;
        let ocml = tools
            .rocm_bitcode
            .as_ref()
            .map(|folder| folder.join("ocml.bc"));
        let (finisher, library) = match target.vendor() {
            Some(Vendor::Nvidia) => (tools.ptxas.as_ref(), tools.libdevice.as_ref()),
            Some(Vendor::Amd) => (tools.lld.as_ref(), ocml.as_ref()),
            None => (None, None),
        };
        let library = library.filter(|_| math == Math::Vendor);
        let mut fields = Fields::default();
        fields.add(&self.version);
        for path in [Some(&tools.clang), Some(&tools.libllvm), finisher, library] {
            fields.add(path.and_then(|path| sample(path)).unwrap_or_default());
        }
        fields.digest()
    }
}

/// A file's size and its beginning, which holds a program's build id and all of a script.
fn sample(path: &Path) -> Option<Vec<u8>> {
    let file = File::open(path).ok()?;
    let mut bytes = file.metadata().ok()?.len().to_le_bytes().to_vec();
    file.take(16 << 10).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

fn search_path() -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path)
        .filter(|folder| folder.is_absolute())
        .collect()
}

fn program_in(folder: &Path, name: &str) -> Option<PathBuf> {
    let path = folder.join(format!("{name}{}", std::env::consts::EXE_SUFFIX));
    path.is_file().then_some(path)
}

/// A program by its path, or by its name on `PATH`.
fn program(name: &str) -> Option<PathBuf> {
    if name.contains(std::path::is_separator) {
        return Some(cargo::path_from_shell(name)).filter(|path| path.is_file());
    }
    search_path()
        .iter()
        .find_map(|folder| program_in(folder, name))
}
