//! Learns a module's kernels, variables and types from the debug info in its unoptimised IR.

pub(crate) mod alignments;
mod layout;
pub(super) mod metadata;
mod source;
mod types;

use crate::llvm::{CONSTANT_SPACE, Module, Place, SHARED_SPACE, Value};
use crate::model::interface::Interface;
use crate::model::paths::{HEADERS_ALIAS, ProjectPaths};
use gpu_descriptor::{Kernel, Param, Type, Variable};
use metadata::Metadata;
use source::Sources;
use std::collections::{HashMap, HashSet};
use types::Types;

/// Starts the names of the kernels and variables that the build writes.
const GENERATED_PREFIX: &str = "__gpu_";

/// `ir` is the text of `module`. Each error is a whole diagnostic.
pub(crate) fn interface(
    module: &Module<'_>,
    ir: &str,
    paths: &ProjectPaths,
) -> Result<Interface, Vec<String>> {
    let metadata = Metadata::new(ir);
    let mut types = Types::new(&metadata, Sources::new(paths));
    let (mut kernels, mut errors) = (Vec::new(), Vec::new());
    for function in kernel_functions(module) {
        match kernel(&metadata, &mut types, function) {
            Ok(kernel) => kernels.push(kernel),
            Err(error) => errors.push(error),
        }
    }
    let variables = module.variables().into_iter();
    let variables = variables
        .filter_map(|v| variable(&metadata, &mut types, v))
        .collect();
    if errors.is_empty() {
        Ok(Interface {
            kernels,
            variables,
            types: types.defined,
        })
    } else {
        Err(errors)
    }
}

/// The `__global__` functions that have a body.
fn kernel_functions(module: &Module<'_>) -> Vec<Value> {
    const PTX_KERNEL: u32 = 71;
    const AMDGPU_KERNEL: u32 = 91;
    let annotated: HashSet<Value> = annotations(module, "kernel").map(|(f, _)| f).collect();
    let mut functions = module.definitions();
    functions.retain(|f| {
        matches!(f.calling_convention(), PTX_KERNEL | AMDGPU_KERNEL) || annotated.contains(f)
    });
    functions
}

/// The limit that `__launch_bounds__` sets on a block's threads, by symbol.
pub(crate) fn launch_bounds(module: &Module<'_>) -> HashMap<String, u32> {
    let from_attribute = |function: Value| {
        let on_amd = function
            .setting("amdgpu-flat-work-group-size")
            .filter(|range| range != "1,1024");
        let text = on_amd.or_else(|| function.setting("nvvm.maxntid"))?;
        Some((function, text.rsplit(',').next()?.parse().ok()?))
    };
    let bounds = module
        .definitions()
        .into_iter()
        .filter_map(from_attribute)
        .chain(annotations(module, "maxntidx"));
    bounds
        .map(|(function, threads)| (function.name(), threads as u32))
        .collect()
}

/// Whether a kernel's `__launch_bounds__` limits its clusters.
pub(crate) fn bounds_clusters(module: &Module<'_>) -> bool {
    let is_bounded = |function: &Value| function.setting("nvvm.maxclusterrank").is_some();
    module.definitions().iter().any(is_bounded)
        || annotations(module, "maxclusterrank").next().is_some()
}

/// The functions that carry an NVVM annotation, with its value. clang 19 marks kernels this way.
fn annotations(module: &Module<'_>, key: &str) -> impl Iterator<Item = (Value, u64)> {
    module
        .named_metadata("nvvm.annotations")
        .into_iter()
        .filter_map(move |node| match node[..] {
            [function, name, value] if name.as_metadata_string() == key => {
                Some((function, value.as_int()?))
            }
            _ => None,
        })
}

fn kernel<'a>(
    metadata: &Metadata<'a>,
    types: &mut Types<'a>,
    function: Value,
) -> Result<Kernel, String> {
    let symbol = function.name();
    let Some(node) = metadata.describing(&symbol) else {
        return Err(format!(
            "error: kernel `{symbol}` is marked `nodebug`, which hides its signature"
        ));
    };
    let (scope, name) = source::qualify(metadata, &node, &node.text("name"));
    let location = source::location(metadata, &node);
    let locals = metadata.list(&node, "retainedNodes");
    let names: HashMap<u64, String> = locals
        .iter()
        .map(|local| (local.number("arg"), local.text("name")))
        .collect();
    let signature = metadata.follow(&node, "type").unwrap_or_default();
    let mut params = Vec::new();
    for (index, reference) in metadata
        .references(&signature, "types")
        .into_iter()
        .skip(1)
        .enumerate()
    {
        let param_name = names.get(&(index as u64 + 1)).cloned().unwrap_or_default();
        let declared = metadata.node(reference);
        let spelling = types::spelling(metadata, declared.as_ref());
        // A typedef's own alignment does not apply to an argument.
        let plain = layout::unaliased(metadata, declared.clone()).unwrap_or_default();
        let in_memory = ["byval", "byref"]
            .iter()
            .any(|a| function.has_attribute(Place::Param(index), a));
        let stated = function
            .int_attribute(Place::Param(index), "align")
            .filter(|_| in_memory);
        let (size, align) = (
            layout::size(metadata, &plain),
            stated.unwrap_or_else(|| layout::align(metadata, &plain)),
        );
        let ty = types.convert(declared, &param_name);
        if ty == Type::Void || size == 0 || plain.has_flag("TypePassByReference") && !in_memory {
            return Err(format!(
                "{location}: error: kernel `{name}` takes `{spelling}` by value, which Rust cannot \
                 pass: it must be a complete type of at least one byte that can be copied as bytes"
            ));
        }
        params.push(Param {
            name: param_name,
            spelling,
            ty,
            size,
            align,
        });
    }
    Ok(Kernel {
        generated: symbol.starts_with(GENERATED_PREFIX),
        doc: types.sources.comment_above(&location),
        alias: None,
        language: Default::default(),
        symbol,
        scope,
        name,
        location,
        params,
    })
}

/// Describes a global if it is a variable of the user's that the host may read and write.
fn variable<'a>(metadata: &Metadata<'a>, types: &mut Types<'a>, global: Value) -> Option<Variable> {
    if global.is_declaration() || global.ty().address_space() == SHARED_SPACE {
        return None;
    }
    let symbol = global.name();
    let node = metadata.follow(&metadata.describing(&symbol)?, "var")?;
    let (scope, name) = source::qualify(metadata, &node, &node.text("name"));
    let location = source::location(metadata, &node);
    let ty = metadata.follow(&node, "type");
    let in_function = metadata
        .follow(&node, "scope")
        .is_some_and(|scope| scope.kind == "DISubprogram");
    let ours = location.file.starts_with(HEADERS_ALIAS) || name.starts_with(GENERATED_PREFIX);
    let is_vtable = symbol.starts_with("_ZT");
    if name.is_empty() || is_vtable || in_function || ours || types::is_const(metadata, ty.as_ref())
    {
        return None;
    }
    Some(Variable {
        doc: types.sources.comment_above(&location),
        ty: types.convert(ty, &name),
        is_constant: global.ty().address_space() == CONSTANT_SPACE,
        symbol,
        scope,
        name,
        location,
    })
}
