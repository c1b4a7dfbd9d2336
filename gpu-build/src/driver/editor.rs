//! Writes `compile_commands.json`, from which clangd learns how to parse kernel files.

use crate::manifest::Manifest;
use crate::model::spec::ModuleSpec;
use crate::pipeline::Compiler;
use crate::support::cargo::Package;
use crate::support::files;
use serde::Serialize;
use std::path::{Path, PathBuf};

#[derive(Serialize)]
struct Command<'a> {
    directory: &'a Path,
    file: PathBuf,
    arguments: Vec<String>,
}

/// One database a package, for each module's first target. A build does not need it, so a
/// failure to write it is no error.
pub(crate) fn write_database(package: &Package, manifest: &Manifest, compiler: &Compiler<'_>) {
    let parts =
        (manifest.modules.iter().filter(|module| !module.is_rust())).flat_map(ModuleSpec::parts);
    let commands = parts.filter_map(|module| {
        let targets = module.targets.applied_to(&manifest.targets);
        let file = manifest.root.join(&module.source);
        let mut arguments = vec![
            compiler
                .settings
                .toolchain
                .clang
                .to_string_lossy()
                .into_owned(),
        ];
        arguments.extend(compiler.editor_arguments(&module, targets.first()?));
        arguments.push(file.to_string_lossy().into_owned());
        Some(Command {
            directory: &manifest.root,
            file,
            arguments,
        })
    });
    if let Ok(json) = serde_json::to_vec_pretty(&Vec::from_iter(commands)) {
        let _ = files::update(
            &package
                .shared_dir()
                .join(&package.name)
                .join("compile_commands.json"),
            &json,
        );
    }
}
