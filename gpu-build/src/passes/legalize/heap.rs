//! Gives `malloc`, `free` and `new` their meaning.
//!
//! Where the driver has no heap, they come from `gpu/detail/heap/library.h`, which is compiled only
//! if a module names one of them.

use super::capabilities::Capabilities;
use super::primitives;
use crate::llvm::{Module, Place, Uses};
use crate::support::failure::Failure;
use gpu_descriptor::Kernel;
use std::collections::BTreeSet;
use std::sync::Arc;

const SOURCE: &str = "#include <gpu/detail/heap/library.h>";

/// Each function of NVIDIA's driver, and the library's that stands in for it.
pub(crate) const FUNCTIONS: [(&str, &str); 3] = [
    ("malloc", "__gpu_heap_malloc"),
    ("free", "__gpu_heap_free"),
    ("__cuda_syscall_aligned_malloc", "__gpu_heap_aligned"),
];

/// How the symbols of `operator new` and `operator new[]` start.
const NEW: [&str; 2] = ["_Znwm", "_Znam"];

/// Whether this IR has a `new` that allocates. It must then be made again with `-fcheck-new`, which
/// keeps constructors off a null result. Other modules go without, since it slows placement `new`.
pub(crate) fn has_new(ir: &str) -> bool {
    NEW.iter().any(|name| ir.contains(&format!("@{name}")))
}

/// For unoptimised IR. `compile` turns CUDA into IR for the module's target.
pub(crate) fn supply(
    module: &Module<'_>,
    target: &Capabilities,
    compile: impl FnOnce(&str) -> Result<Arc<[u8]>, Failure>,
) -> Result<(), Failure> {
    allow_null(module);
    let mut is_needed = false;
    for (name, entry) in FUNCTIONS {
        let declared = module.function(name).filter(|it| it.is_declaration());
        if let Some(function) = declared.filter(|_| !target.supplies.contains(&name)) {
            function.set_name(entry);
            is_needed = true;
        }
    }
    if !is_needed {
        return Ok(());
    }
    let library = module.context.parse(&compile(SOURCE)?);
    let is_entry =
        |name: &str| name == gpu_abi::heap::VARIABLE || FUNCTIONS.iter().any(|it| it.1 == name);
    primitives::link(module, library.map_err(Failure::internal)?, is_entry)
        .map_err(Failure::internal)
}

/// In a kernel, `new` gives null where the host's would throw.
fn allow_null(module: &Module<'_>) {
    for function in module.functions() {
        let name = function.name();
        if NEW.iter().any(|start| name.starts_with(start)) {
            for value in function.calls().into_iter().chain([function]) {
                value.remove_attribute(Place::Result, "nonnull");
            }
        }
    }
}

/// The symbols of the kernels that use a heap, be it the driver's. All calls must be direct.
pub(crate) fn users(module: &Module<'_>, kernels: &[Kernel]) -> BTreeSet<String> {
    let names = FUNCTIONS.iter().flat_map(|(drivers, ours)| [drivers, ours]);
    let uses = Uses::reaching(names.flat_map(|name| module.calls_to(name)));
    let symbols = kernels.iter().map(|kernel| &kernel.symbol);
    let reaches = |symbol: &&String| module.function(symbol).is_some_and(|it| uses.contains(it));
    symbols.filter(reaches).cloned().collect()
}
