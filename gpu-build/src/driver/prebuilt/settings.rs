//! Hashes of what gpu.toml means, which its comments and layout do not change.
//!
//! Later versions of this crate compare them, so they are spelled out field by field. A new key
//! must add nothing while it has its default.

use crate::manifest::Manifest;
use crate::model::paths::ProjectPaths;
use crate::model::spec::{DEFAULT_STANDARD, Math, ModuleSpec};
use crate::support::digest::Fields;
use crate::support::files;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// By the table of gpu.toml that each covers.
pub(super) fn of(manifest: &Manifest, paths: &ProjectPaths) -> BTreeMap<String, String> {
    // A later version may have other default targets, which does not make these kernels stale.
    let mut targets = Fields::default();
    let mut named = manifest.targets.clone();
    for vendor in &manifest.default_vendors {
        named.retain(|target| !vendor.defaults().contains(target));
        targets.add("default").add(vendor.key());
    }
    named
        .iter()
        .for_each(|target| _ = targets.add(target.to_string()));
    let mut types = Fields::default();
    manifest
        .types
        .iter()
        .for_each(|mapping| _ = types.add(&mapping.cpp).add(&mapping.rust));
    let modules = manifest.modules.iter().chain(&manifest.exports);
    let modules = modules.map(|module| {
        (
            format!("modules.{}", module.name),
            module_settings(module, paths),
        )
    });
    [("targets".to_owned(), targets), ("types".to_owned(), types)]
        .into_iter()
        .chain(modules)
        .map(|(table, fields)| (table, fields.digest().to_string()))
        .collect()
}

pub(crate) fn module_settings(module: &ModuleSpec, paths: &ProjectPaths) -> Fields {
    let mut fields = Fields::default();
    fields
        .add(paths.name(&module.source))
        .add(module.cuda_arch.to_string());
    fields.add(
        [
            module.fast_math,
            module.embed_assembly,
            module.math == Math::Vendor,
        ]
        .map(u8::from),
    );
    for source in &module.other_sources {
        fields.add("source").add(paths.name(source));
    }
    if module.standard != DEFAULT_STANDARD {
        fields.add("std").add(module.standard.to_string());
    }
    if module.line_info {
        fields.add("line-info");
    }
    if !module.fmad {
        fields.add("no fmad");
    }
    if let Some(count) = module.max_registers {
        fields.add("max-registers").add(count.to_string());
    }
    for (kind, targets) in &module.targets.0 {
        fields.add("targets").add(kind);
        for target in BTreeSet::from_iter(targets) {
            fields.add(target.name());
        }
    }
    // OUT_DIR, or a folder outside the project, is somewhere else for every user.
    let is_shipped = |folder: &&PathBuf| folder.is_relative();
    for folder in module.include.iter().filter(is_shipped) {
        fields.add("include").add(files::portable(folder));
    }
    for (name, value) in &module.defines {
        fields.add("define").add(name).add(value);
    }
    if !module.default_features {
        fields.add("no default features");
    }
    for feature in &module.features {
        fields.add("feature").add(feature);
    }
    if let Some(variant) = &module.variant {
        fields.add("tune").add(variant.to_string());
    }
    for instance in &module.instances {
        fields
            .add("instance")
            .add(&instance.alias)
            .add(&instance.expression);
    }
    for function in &module.elementwise {
        for signature in &function.signatures {
            fields
                .add("elementwise")
                .add(&function.name)
                .add(signature.result.name());
            signature
                .operands
                .iter()
                .for_each(|operand| _ = fields.add(operand.name()));
        }
    }
    for family in &module.families {
        for (element, kernel) in &family.members {
            fields
                .add("family")
                .add(&family.name)
                .add(element.name())
                .add(kernel);
        }
    }
    fields
}
