//! Defines the primitives that a module declares, such as `__gpu_block_sync`.
//!
//! They come from `gpu/detail/primitives.h`, which is compiled only if a module needs it. The module
//! may come from any front end, so this also adds what clang would have: see [`link`].

use super::internalize::{self, FAULT};
use crate::llvm::{Linkage, Module, Place, Value};
use crate::support::failure::Failure;
use crate::support::suggest;
use std::sync::Arc;

const SOURCE: &str = "#include <gpu/detail/primitives.h>";
/// Each primitive's name starts with one of these, and no other function's does.
const FAMILIES: [&str; 8] = [
    "__gpu_thread_",
    "__gpu_block_",
    "__gpu_grid_",
    "__gpu_lane_",
    "__gpu_warp_",
    "__gpu_atomic_",
    "__gpu_math_",
    "__gpu_report_",
];

/// For unoptimised IR. `compile` turns CUDA into IR for the module's target.
pub(crate) fn supply(
    module: &Module<'_>,
    compile: impl FnOnce(&str) -> Result<Arc<[u8]>, Failure>,
) -> Result<(), Failure> {
    let mut declared = module.functions();
    declared.retain(|function| function.is_declaration() && is_primitive(&function.name()));
    if declared.is_empty() {
        return Ok(());
    }
    let library = module.context.parse(&compile(SOURCE)?);
    let library = library.map_err(Failure::internal)?;
    let errors = Vec::from_iter(declared.iter().filter_map(|it| mistake(*it, &library)));
    if !errors.is_empty() {
        return Err(Failure::Diagnostics(errors));
    }
    link(module, library, is_primitive).map_err(Failure::internal)
}

fn is_primitive(name: &str) -> bool {
    FAMILIES.iter().any(|family| name.starts_with(family))
}

/// The error for a declaration that the library does not match.
fn mistake(declared: Value, library: &Module<'_>) -> Option<String> {
    let name = declared.name();
    let what = match library.function(&name) {
        Some(defined) if defined.value_type() == declared.value_type() => return None,
        Some(_) => format!("the primitive `{name}` is declared with the wrong types"),
        None => {
            let names = Vec::from_iter(library.definitions().into_iter().map(Value::name));
            let nearest = suggest::closest(&name, names.iter().map(String::as_str));
            let help = nearest.map(|it| format!("\nhelp: did you mean `{it}`?"));
            format!("there is no primitive `{name}`{}", help.unwrap_or_default())
        }
    };
    let mut places = declared.calls().into_iter().filter_map(Value::location);
    Some(match places.next_back() {
        Some(at) => format!("{at}: error: {what}"),
        None => format!("error: {what}"),
    })
}

/// Links the entry points of `library` that `module` declares. What they call stays private to
/// them, since a .hip file has other functions of the same names.
///
/// The library has no lines of its own, so errors and findings point at its callers.
pub(crate) fn link<'c>(
    module: &Module<'c>,
    library: Module<'c>,
    is_entry: impl Fn(&str) -> bool,
) -> Result<(), String> {
    library.strip_debug_info();
    internalize::forget_unused_roots(&library);
    let fault = library.function(FAULT);
    let missing_fault = fault.filter(|_| module.function(FAULT).is_none());
    missing_fault.inspect(|fault| _ = module.add_function(FAULT, fault.value_type()));
    for global in [library.functions(), library.variables()].concat() {
        if is_entry(&global.name()) || Some(global) == missing_fault {
            global.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
        } else if !global.is_declaration() && !global.is_private() {
            global.set_linkage(Linkage::LLVMInternalLinkage);
        }
    }
    // Or the optimiser could copy a call that leads to a barrier into both arms of a branch. It
    // takes the mark off again where none does.
    for function in module.definitions() {
        function.add_attribute(Place::Function, "convergent", 0);
    }
    module.link(library)
}
