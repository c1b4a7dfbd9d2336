//! Gives the GPU kernels that print or assert hidden arguments: the channel's address, and then,
//! if they can fail, the number of their launch.
//!
//! A kernel gets an argument only if it reaches a call that asks for it. All calls must be direct.

use crate::llvm::{Module, SHARED_SPACE, Uses, Value};
use std::collections::BTreeSet;

/// The functions that the device headers call for those.
pub(crate) const ADDRESS: &str = "__gpu_channel";
pub(crate) const LAUNCH_NUMBER: &str = "__gpu_launch_number";

/// How the symbols start of the functions that take room in the channel.
const WRITERS: [&str; 4] = [
    "_ZN5__gpu10begin_text",
    "_ZN5__gpu11begin_panic",
    "_ZN5__gpu13write_failure",
    "_ZN5__gpu13write_message",
];

/// Whether it is one of those. It uses atomics, but no thread can wait for another through them.
pub(crate) fn writes_channel(function: Value) -> bool {
    let symbol = function.name();
    WRITERS.iter().any(|start| symbol.starts_with(start))
}

/// Returns the symbols of the kernels that now take the argument.
pub(crate) fn add_argument(
    module: &Module<'_>,
    kernels: &BTreeSet<&str>,
    marker: &str,
) -> Result<BTreeSet<String>, String> {
    let is_kernel = |function: Value| kernels.contains(&*function.name());
    let users = || {
        let uses = Uses::reaching(module.calls_to(marker));
        module
            .definitions()
            .into_iter()
            .filter(move |function| uses.contains(*function))
    };
    let Some(ty) = module.calls_to(marker).pop().map(Value::ty) else {
        return Ok(BTreeSet::new());
    };
    users()
        .filter(|function| !is_kernel(*function))
        .for_each(Value::force_inline);
    module.run_passes("always-inline,globaldce")?;

    // Recursive functions remain, and large ones that a pointer led to. They look in shared memory.
    let context = module.context;
    let stash = module.add_variable(&format!("{marker}_stash"), ty.undefined(), SHARED_SPACE);
    let outside = module
        .calls_to(marker)
        .into_iter()
        .filter(|call| !is_kernel(call.block().function()));
    let needs_stash = Uses::reaching(outside);
    let mut changed = BTreeSet::new();
    for old in users().filter(|function| is_kernel(*function)) {
        let stashes = needs_stash.contains(old);
        let (kernel, address) = module.append_param(old, ty);
        if stashes {
            context.builder().at_start(kernel).store(address, stash);
        }
        changed.insert(kernel.name());
    }
    for call in module.calls_to(marker) {
        let function = call.block().function();
        let argument = function.params().pop().filter(|_| is_kernel(function));
        call.replace_with(
            argument.unwrap_or_else(|| context.builder().before(call).load(ty, stash)),
        );
    }
    Ok(changed)
}
