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
const MAIN: &str = include_str!("../template/main.rs");
const PROFILE: &str = include_str!("../template/profile.toml");

pub fn new(folder: &Path, origin: &Origin) -> Result<()> {
    ensure!(
        !folder.exists(),
        "{} already exists; `cargo kernels init` adds kernels to a folder",
        folder.display()
    );
    init(folder, origin)
}

pub fn init(folder: &Path, origin: &Origin) -> Result<()> {
    ensure!(
        !folder.join("gpu.toml").exists(),
        "{} already has a gpu.toml",
        folder.display()
    );
    let source = origin.source()?;
    let manifest = folder.join("Cargo.toml");
    let is_fresh =
        !manifest.exists() && !folder.join("src").exists() && !folder.join("main.rs").exists();
    let is_new_package = !manifest.exists();
    if is_new_package {
        run(cargo().args(["init", "--quiet"]).arg(folder))?;
    }
    for (name, table) in [("gpu-runtime", None), ("gpu-build", Some("--build"))] {
        run(cargo()
            .args(["add", "--quiet", "--manifest-path"])
            .arg(&manifest)
            .args(source.arguments(name))
            .args(table))?;
    }
    let metadata = project::metadata(Some(&manifest))?;
    // Cargo reads profiles only from a workspace's root.
    if is_new_package && metadata.workspace_root.canonicalize()? == folder.canonicalize()? {
        let file = fs::File::options().append(true).open(&manifest);
        file.and_then(|mut file| file.write_all(PROFILE.as_bytes()))
            .with_context(|| format!("cannot write {}", manifest.display()))?;
    }

    let has_kernels = fs::read_dir(folder.join("kernels"))
        .into_iter()
        .flatten()
        .flatten()
        .any(|file| {
            file.path().extension().is_some_and(|extension| {
                ["cu", "hip"]
                    .iter()
                    .any(|known| extension.eq_ignore_ascii_case(known))
            })
        });
    create(
        &folder.join("gpu.toml"),
        include_str!("../template/gpu.toml"),
    )?;
    create(
        &folder.join(".clangd"),
        &clangd_settings(&manifest, &metadata)?,
    )?;
    if !create(&folder.join("build.rs"), BUILD_SCRIPT)? {
        eprintln!("Add `gpu_build::build();` to the `main` of your build.rs.");
    }
    if !has_kernels {
        create(
            &folder.join("kernels/blas.cu"),
            include_str!("../template/blas.cu"),
        )?;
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
        fs::write(&main, MAIN).with_context(|| format!("cannot write {}", main.display()))?;
        eprintln!(
            "The project is ready: `cargo run` in {} runs its kernel.",
            folder.display()
        );
    } else {
        create(&folder.join("examples/saxpy.rs"), MAIN)?;
        eprintln!("The project is ready: `cargo run --example saxpy` runs its kernel.");
    }
    Ok(())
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

fn run(cargo: &mut Command) -> Result<()> {
    let status = cargo.status().context("cannot run cargo")?;
    let action = cargo.get_args().next().unwrap_or_default();
    ensure!(status.success(), "`cargo {}` failed", action.display());
    Ok(())
}
