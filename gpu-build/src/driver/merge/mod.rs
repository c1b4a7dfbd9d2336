//! Joins what the targets saw into one descriptor.

mod bindings;
mod conditional_names;
mod interface;
mod types;
mod variants;

use super::plan::Plan;
use super::units::{Built, BuiltModule};
use crate::front::clang::elementwise;
use crate::model::target::Target;
use crate::model::unit::Format;
use crate::support::cargo::Directives;
use crate::support::error::{Error, Result};
use crate::support::suggest;
use conditional_names::ConditionalNames;
use gpu_abi::amdgcn::Borrower;
use gpu_descriptor::{
    Code, Descriptor, Entry, FORMAT_VERSION, Image, Kernel, Module, Type, TypeDef, TypeId, Variant,
    naming,
};
use std::collections::{BTreeMap, BTreeSet};

/// The descriptor, as yet without its native library and exports.
pub(crate) fn describe(
    plan: &Plan<'_>,
    built: &[BuiltModule<'_>],
    cargo: &mut Directives,
) -> Result<Descriptor> {
    let Plan {
        manifest, document, ..
    } = *plan;
    let mut errors = Vec::new();
    let mut modules = Vec::new();
    let mut types = types::Catalogue::default();
    let is_one_module = |a: &BuiltModule<'_>, b: &BuiltModule<'_>| {
        let [a, b] = [a, b].map(|it| it.spec.variant.as_ref().map(|variant| &variant.module));
        a.is_some() && a == b
    };
    for group in built.chunk_by(is_one_module) {
        let mut interfaces = Vec::new();
        for module in group {
            let targets = module.spec.targets.applied_to(&manifest.targets);
            let mut interface = interface::union(module, &targets, &mut errors);
            types.adopt(&mut interface);
            for warning in absences(module, &interface.kernels) {
                cargo.warn(warning);
            }
            interfaces.push(interface);
        }
        let mut fingerprint = String::new();
        if group[0].spec.variant.is_some() {
            variants::align(group, &mut interfaces, &mut errors);
            fingerprint = variants::fingerprint(plan, group)?;
        }
        // The stubs are made from the first variant alone.
        let (conditional, kernels) = (ConditionalNames::of(group), &interfaces[0].kernels);
        let mut families =
            bindings::families(group[0].spec, kernels, &conditional, document, &mut errors);
        for (module, interface) in group.iter().zip(interfaces) {
            let (spec, fingerprint) = (module.spec, fingerprint.clone());
            modules.push(Module {
                name: spec.name.clone(),
                source: plan.paths.name(&spec.source),
                variant: spec.variant.clone().map(|it| Variant { fingerprint, ..it }),
                elementwise: elementwise::describe(spec),
                families: std::mem::take(&mut families),
                images: module
                    .units
                    .iter()
                    .flat_map(|unit| images(unit, &interface.kernels))
                    .collect(),
                kernels: interface.kernels,
                variables: interface.variables,
            });
        }
    }
    let types = types.into_definitions();
    let conditional = ConditionalNames::of(built);
    let may_be_unused = |name: &str| manifest.is_partial || conditional.has(name);
    let type_mappings = bindings::type_mappings(
        &manifest.types,
        &types,
        may_be_unused,
        document,
        &mut errors,
    );
    for module in modules.iter().filter(|it| it.has_bindings()) {
        match naming::names(module, &types) {
            Ok(names) => names
                .warnings
                .iter()
                .for_each(|warning| cargo.warn(warning)),
            Err(message) => errors.push(Error::new(message)),
        }
    }
    Error::check(errors)?;
    Ok(Descriptor {
        version: FORMAT_VERSION,
        requires: features(&modules, &types),
        modules,
        types,
        type_mappings,
        native_library: None,
        sim_library: None,
        exports: None,
    })
}

fn features_of_image(image: &Image) -> impl Iterator<Item = &'static str> {
    let present = image.entries.iter().filter_map(|entry| match entry {
        Entry::Present(resources) => Some(resources.features()),
        Entry::Absent { .. } => None,
    });
    let borrowed = Borrower::named(&image.target).map(|_| "borrowed-code");
    present.flatten().chain(borrowed)
}

/// What a release must know to launch these kernels.
fn features(modules: &[Module], types: &BTreeMap<TypeId, TypeDef>) -> BTreeSet<String> {
    let images = modules.iter().flat_map(|module| &module.images);
    let present = images.map(features_of_image);
    let params = (modules.iter().flat_map(|it| &it.kernels)).flat_map(|it| &it.params);
    let variables = modules.iter().flat_map(|it| &it.variables);
    let fields = types.values().flat_map(TypeDef::fields);
    let mentioned = (params.map(|it| &it.ty))
        .chain(variables.map(|it| &it.ty))
        .chain(fields.map(|it| &it.ty));
    let tuned = modules
        .iter()
        .filter_map(|it| it.variant.as_ref().map(|_| "tuning"));
    let all = present.flatten().chain(mentioned.filter_map(Type::feature));
    let mut kernels = modules.iter().flat_map(|it| &it.kernels);
    let rust = kernels.any(|it| !it.language.is_cpp()).then_some("rust");
    all.chain(tuned).chain(rust).map(String::from).collect()
}

fn images<'a>(unit: &'a Built, kernels: &'a [Kernel]) -> impl Iterator<Item = Image> + 'a {
    unit.record.images.iter().map(|image| {
        let blob = image.blob.clone();
        let guarded = || Entry::Absent {
            reason: format!("a preprocessor condition leaves it out for {}", unit.target),
        };
        let entry = |kernel: &Kernel| {
            image
                .entries
                .get(&kernel.symbol)
                .cloned()
                .unwrap_or_else(guarded)
        };
        Image {
            target: unit.target.to_string(),
            code: match &image.format {
                Format::Ptx => Code::Ptx(blob),
                Format::Cubin => Code::Cubin(blob),
                Format::CodeObject => Code::CodeObject(blob),
                Format::Object { symbol } => Code::Native {
                    symbol: symbol.clone(),
                },
            },
            sim_version: (unit.target == Target::Sim).then_some(gpu_abi::sim::VERSION),
            assembly: unit.record.assembly.clone(),
            entries: kernels.iter().map(entry).collect(),
        }
    })
}

/// One warning for each set of targets from which guards remove kernels.
fn absences(module: &BuiltModule<'_>, kernels: &[Kernel]) -> Vec<String> {
    let mut groups: BTreeMap<Vec<&Target>, Vec<&Kernel>> = BTreeMap::new();
    for kernel in kernels {
        let lacks = |unit: &&Built| {
            unit.record
                .images
                .first()
                .is_some_and(|image| !image.entries.contains_key(&kernel.symbol))
        };
        let targets: Vec<&Target> = module
            .units
            .iter()
            .filter(lacks)
            .map(|unit| &unit.target)
            .collect();
        if !targets.is_empty() {
            groups.entry(targets).or_default().push(kernel);
        }
    }
    let warnings = groups.into_iter().map(|(targets, kernels)| {
        let names = suggest::list(
            kernels
                .iter()
                .map(|kernel| format!("`{}` ({})", kernel.name, kernel.location)),
        );
        format!(
            "a preprocessor condition leaves {names} out for {}; a launch there returns an error",
            suggest::list(targets)
        )
    });
    warnings.collect()
}
