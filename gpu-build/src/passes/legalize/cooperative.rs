//! Finds the kernels that must be launched with all their blocks at once.
//!
//! The device headers call a marker wherever a kernel may wait for its grid. All calls must be direct.

use crate::llvm::{Module, Uses, Value};
use gpu_descriptor::Kernel;
use std::collections::BTreeSet;

const MARKER: &str = "__gpu_needs_cooperative_launch";

/// Removes the marker, and returns the symbols of the kernels that reached it.
pub(crate) fn find(module: &Module<'_>, kernels: &[Kernel]) -> BTreeSet<String> {
    let calls = module.calls_to(MARKER);
    let uses = Uses::reaching(calls.iter().copied());
    calls.into_iter().for_each(Value::erase);
    let symbols = kernels.iter().map(|kernel| &kernel.symbol);
    let reaches = |symbol: &&String| module.function(symbol).is_some_and(|it| uses.contains(it));
    symbols.filter(reaches).cloned().collect()
}
