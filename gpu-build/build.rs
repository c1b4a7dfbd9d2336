//! Embeds the device headers, the source of gpu-kernel, and a hash of the code that compiles kernels.

use std::fmt::Write as _;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    embed("include", "headers.rs")?;
    // Links to the sources of gpu-kernel and its macros.
    embed("rust", "rust.rs")?;

    // The version number alone would let a git or path dependency reuse another commit's kernels.
    let mut hasher = DefaultHasher::new();
    for path in [
        files_below(Path::new("src"))?,
        files_below(Path::new("rust"))?,
    ]
    .concat()
    {
        fs::read(path)?.hash(&mut hasher);
    }
    gpu_abi::SOURCES.hash(&mut hasher);
    let host = env::var("TARGET").unwrap_or_default();
    println!(
        "cargo::rustc-env=GPU_BUILD_SOURCE_HASH={:x}",
        hasher.finish()
    );
    println!("cargo::rustc-env=GPU_BUILD_HOST={host}");
    println!("cargo::rerun-if-changed=src");
    Ok(())
}

/// Writes a table of the folder's files, each with its name below the folder and its contents.
fn embed(folder: &str, output: &str) -> io::Result<()> {
    let mut table = String::from("&[\n");
    for path in files_below(Path::new(folder))? {
        let name = path.iter().skip(1).map(|part| part.to_string_lossy());
        let name = name.collect::<Vec<_>>().join("/");
        let _ = writeln!(
            table,
            "({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{folder}/\", {name:?}))),"
        );
    }
    table.push(']');
    println!("cargo::rerun-if-changed={folder}");
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    fs::write(out_dir.join(output), table)
}

/// Sorted, and without hidden files.
fn files_below(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        match entry.path() {
            path if path.is_dir() => files.extend(files_below(&path)?),
            path => files.push(path),
        }
    }
    files.sort();
    Ok(files)
}
