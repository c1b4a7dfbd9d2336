//! `cargo kernels new` and `cargo kernels init`. Neither overwrites a file of the user's.

use crate::origin::Origin;
use crate::project::{self, cargo};
use anyhow::{Context, Result, ensure};
use cargo_metadata::Metadata;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

const BUILD_SCRIPT: &str = include_str!("../template/build.rs");
const PROFILE: &str = include_str!("../template/profile.toml");
const SETTINGS: &str = include_str!("../template/gpu.toml");

/// The first kernel, and what goes with it.
struct Template {
    /// The start of gpu.toml.
    sources: &'static str,
    kernel_path: &'static str,
    kernel: &'static str,
    main: &'static str,
}

const CPP: Template = Template {
    sources: "# Every .cu and .hip file in these folders becomes a Rust module.\n\
        sources = [\"kernels\"]\n",
    kernel_path: "kernels/blas.cu",
    kernel: include_str!("../template/blas.cu"),
    main: include_str!("../template/main.rs"),
};

const RUST: Template = Template {
    sources: "# Each of these files becomes a module of launching functions.\n\
        sources = [\"kernels/blas.rs\"]\n",
    kernel_path: "kernels/blas.rs",
    kernel: include_str!("../template/rust/blas.rs"),
    main: include_str!("../template/rust/main.rs"),
};

/// What `new` and `init` share.
#[derive(clap::Args)]
pub struct Options {
    /// Write the kernel in Rust, and not in CUDA C++
    #[arg(long)]
    rust: bool,
    #[command(flatten)]
    origin: Origin,
}

pub fn new(folder: &Path, options: &Options) -> Result<()> {
    ensure!(
        !folder.exists(),
        "{} already exists; `cargo kernels init` adds kernels to a folder",
        folder.display()
    );
    init(folder, options)
}

pub fn init(folder: &Path, options: &Options) -> Result<()> {
    ensure!(
        !folder.join("gpu.toml").exists(),
        "{} already has a gpu.toml",
        folder.display()
    );
    let source = options.origin.source()?;
    let template = if options.rust { RUST } else { CPP };
    let manifest = folder.join("Cargo.toml");
    let is_fresh =
        !manifest.exists() && !folder.join("src").exists() && !folder.join("main.rs").exists();
    let is_new_package = !manifest.exists();
    if is_new_package {
        run(cargo().args(["init", "--quiet"]).arg(folder))?;
    }
    let crates = [("gpu-runtime", None), ("gpu-build", Some("--build"))];
    let for_editors = options.rust.then_some(("gpu-kernel", Some("--dev")));
    for (name, table) in crates.into_iter().chain(for_editors) {
        run(cargo()
            .args(["add", "--quiet", "--manifest-path"])
            .arg(&manifest)
            .args(source.arguments(name))
            .args(table))?;
    }
    let metadata = project::metadata(Some(&manifest))?;
    // Cargo reads profiles only from a workspace's root.
    if is_new_package && metadata.workspace_root.canonicalize()? == folder.canonicalize()? {
        append(&manifest, PROFILE)?;
    }

    let has_kernels = match options.rust {
        true => folder.join(template.kernel_path).exists(),
        false => has_cpp_files(&folder.join("kernels")),
    };
    create(
        &folder.join("gpu.toml"),
        &[template.sources, SETTINGS].concat(),
    )?;
    if !create(&folder.join("build.rs"), BUILD_SCRIPT)? {
        eprintln!("Add `gpu_build::build();` to the `main` of your build.rs.");
    }
    if !has_kernels {
        create(&folder.join(template.kernel_path), template.kernel)?;
    }
    if options.rust {
        let mut targets = metadata
            .workspace_packages()
            .into_iter()
            .flat_map(|it| &it.targets);
        let kernel = folder.join(template.kernel_path).canonicalize()?;
        if !targets.any(|it| it.src_path.canonicalize().is_ok_and(|path| path == kernel)) {
            append(&manifest, include_str!("../template/rust/target.toml"))?;
        }
    } else {
        let settings = clangd_settings(&manifest, &metadata)?;
        create(&folder.join(".clangd"), &settings)?;
    }

    let main = folder.join("src/main.rs");
    let only_greets = fs::read_to_string(&main).is_ok_and(|text| {
        text.split_whitespace()
            .eq("fn main() { println!(\"Hello, world!\"); }".split_whitespace())
    });
    if has_kernels {
        eprintln!(
            "Add `mod kernels {{ gpu_runtime::include_kernels!(); }}` to your crate to call your kernels."
        );
    } else if is_fresh || only_greets {
        fs::write(&main, template.main)
            .with_context(|| format!("cannot write {}", main.display()))?;
        eprintln!(
            "The project is ready: `cargo run` in {} runs its kernel.",
            folder.display()
        );
    } else {
        create(&folder.join("examples/saxpy.rs"), template.main)?;
        eprintln!("The project is ready: `cargo run --example saxpy` runs its kernel.");
    }
    Ok(())
}

fn has_cpp_files(folder: &Path) -> bool {
    let mut files = fs::read_dir(folder).into_iter().flatten().flatten();
    files.any(|file| {
        file.path().extension().is_some_and(|extension| {
            ["cu", "hip"]
                .iter()
                .any(|known| extension.eq_ignore_ascii_case(known))
        })
    })
}

/// Points clangd at the compilation database that each build writes.
fn clangd_settings(manifest: &Path, metadata: &Metadata) -> Result<String> {
    let manifest = manifest.canonicalize()?;
    let package = metadata.packages.iter().find(|package| {
        package
            .manifest_path
            .canonicalize()
            .is_ok_and(|path| path == manifest)
    });
    let package = package.context("cargo does not list the package")?;
    // Build scripts write below `build-dir`, which is the target directory unless it is set.
    let mut database = (metadata.build_directory.as_ref())
        .unwrap_or(&metadata.target_directory)
        .join("gpu-build")
        .join(package.name.as_str());
    // A relative path holds in every checkout.
    let inside_workspace = |path: &cargo_metadata::camino::Utf8Path| {
        path.strip_prefix(&metadata.workspace_root)
            .map(ToOwned::to_owned)
    };
    if let (Ok(below), Ok(own)) = (
        inside_workspace(&database),
        inside_workspace(&package.manifest_path),
    ) {
        database = own.iter().skip(1).map(|_| "..").chain(&below).collect();
    }
    Ok(format!(
        "CompileFlags:\n  CompilationDatabase: {}\n",
        serde_json::to_string(&database)?
    ))
}

/// Returns false, and does nothing, if the file exists.
fn create(path: &Path, text: &str) -> Result<bool> {
    if path.exists() {
        return Ok(false);
    }
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, text))
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(true)
}

fn append(path: &Path, text: &str) -> Result<()> {
    let file = fs::File::options().append(true).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}

fn run(cargo: &mut Command) -> Result<()> {
    let status = cargo.status().context("cannot run cargo")?;
    let action = cargo.get_args().next().unwrap_or_default();
    ensure!(status.success(), "`cargo {}` failed", action.display());
    Ok(())
}
