//! `gpu-kernel` for the modules that do not bring their own. This crate carries its source.

use super::rustc::{self, Rustc};
use crate::support::digest::Fields;
use crate::support::failure::Failure;
use crate::support::files;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// Each file's path below the folders of the crates, and its text.
static SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/rust.rs"));

/// What a crate needs to use one that is compiled.
pub(super) struct Library {
    pub rlib: PathBuf,
    /// Where its own dependencies are.
    pub folders: Vec<PathBuf>,
}

/// Compiles it, unless an earlier build has. It is kept as the device headers are.
pub(super) fn compiled(rustc: &Rustc<'_>) -> Result<Library, Failure> {
    static COMPILING: Mutex<()> = Mutex::new(());
    let settings = rustc.tools.settings;
    let mut key = Fields::default();
    key.add(env!("GPU_BUILD_SOURCE_HASH"))
        .add(&rustc.rust.version)
        .add(&settings.triple);
    let folder = settings
        .headers
        .with_file_name(format!("rust-{}", key.digest().short()));
    let library = Library {
        rlib: folder.join("libgpu_kernel.rlib"),
        folders: vec![folder.clone()],
    };

    let _turn = COMPILING.lock().unwrap_or_else(PoisonError::into_inner);
    let (macros, abi) = (macros_file(), "libgpu_abi.rlib".into());
    // The last file to be written comes after those that it needs. A race between two builds is
    // harmless, since both make the same bytes.
    let outputs: [PathBuf; 3] = [macros, abi, "libgpu_kernel.rlib".into()];
    if !outputs.iter().all(|name| folder.join(name).is_file()) {
        let work = rustc.tools.scratch.join("library");
        compile(rustc, &work)?;
        for name in outputs {
            let (from, to) = (work.join(&name), folder.join(&name));
            let copied = std::fs::read(&from).and_then(|it| files::write_atomically(&to, &it));
            copied.map_err(|cause| Failure::io("write", &to, &cause))?;
        }
    }
    files::touch(&folder);
    Ok(library)
}

fn macros_file() -> PathBuf {
    format!("{DLL_PREFIX}gpu_kernel_macros{DLL_SUFFIX}").into()
}

fn compile(rustc: &Rustc<'_>, folder: &Path) -> Result<(), Failure> {
    let abi = gpu_abi::SOURCES.iter();
    let abi = abi.map(|(name, text)| (format!("gpu_abi/{name}"), text.as_bytes()));
    for (name, text) in abi.chain(SOURCES.iter().map(|(name, text)| (name.to_string(), *text))) {
        rustc::write(&folder.join(name), text)?;
    }
    let run = |name: &str, kind: &str, flags: &[String]| {
        let mut command = rustc.command(folder);
        command.arg(format!("{name}/lib.rs")).args(flags);
        command.args([
            "--crate-name",
            name,
            "--crate-type",
            kind,
            "--cap-lints=allow",
            "-L.",
        ]);
        command.arg(rustc::remap(folder, "<gpu-build>"));
        let outcome = rustc.tools.run_command(command)?;
        let errors = || rustc::errors(&rustc::messages(&outcome.messages), &outcome);
        match outcome.succeeded {
            true => Ok(()),
            false => Err(Failure::Tool(format!(
                "rustc cannot compile {name}:\n{}",
                errors()
            ))),
        }
    };
    let external = |names: &[&str]| Vec::from_iter(names.iter().map(|it| format!("--extern={it}")));
    let linker = crate::support::cargo::setting("RUSTC_LINKER")
        .filter(|_| rustc.tools.settings.triple == env!("GPU_BUILD_HOST"))
        .map(|linker| format!("-Clinker={linker}"));
    let for_host = [
        external(&["proc_macro"]),
        vec!["-Cstrip=debuginfo".into()],
        Vec::from_iter(linker),
    ];
    run("gpu_kernel_macros", "proc-macro", &for_host.concat())?;
    run("gpu_abi", "rlib", &rustc.flags_for_dependencies())?;
    let needed = external(&["gpu_abi", "gpu_kernel_macros"]);
    run(
        "gpu_kernel",
        "rlib",
        &[rustc.flags_for_dependencies(), needed].concat(),
    )
}
