//! Finds what the build script of a module's crate reads, by the rules that cargo runs it again by.

use super::rustc;
use crate::model::paths::ENVIRONMENT;
use crate::support::files;
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// Where cargo keeps what a script printed, from the folder above `OUT_DIR`, in each of its layouts.
const OUTPUTS: [&str; 2] = ["output", "run/stdout"];

/// What a script that has run in the folder `package` depends on.
pub(super) fn inputs(package: &Path, out_dir: &Path) -> Vec<PathBuf> {
    let read = |name| fs::read_to_string(out_dir.with_file_name("").join(name)).ok();
    let output = OUTPUTS.into_iter().find_map(read).unwrap_or_default();
    let values = |key: &'static str| {
        let directives = output.lines().filter_map(|it| it.strip_prefix("cargo:"));
        directives.filter_map(move |it| it.trim_start_matches(':').strip_prefix(key))
    };
    let variables = values("rerun-if-env-changed=").map(|it| Path::new(ENVIRONMENT).join(it));
    let mut inputs = Vec::from_iter(variables);
    let mut paths = Vec::from_iter(values("rerun-if-changed=").map(|it| package.join(it)));
    if inputs.is_empty() && paths.is_empty() {
        paths.push(package.to_owned());
    }
    let is_source = |entry: &DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        entry.depth() == 0 || !is_hidden && !entry.path().join("CACHEDIR.TAG").exists()
    };
    for path in paths {
        let entries = WalkDir::new(path)
            .follow_links(true)
            .into_iter()
            .filter_entry(is_source);
        let found = entries.flatten().filter(|it| it.file_type().is_file());
        inputs.extend(found.map(DirEntry::into_path));
    }
    inputs
}

/// The files that the script at `program` was compiled from. Their names start from `workspace`.
pub(super) fn sources(program: &Path, workspace: &Path) -> Vec<PathBuf> {
    let mut lists = files::names_in(&program.with_file_name(""));
    lists.retain(|name| name.ends_with(".d"));
    let texts = lists
        .iter()
        .flat_map(|name| fs::read_to_string(program.with_file_name(name)));
    texts.flat_map(|it| rustc::inputs(&it, workspace)).collect()
}
