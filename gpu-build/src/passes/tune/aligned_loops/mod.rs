//! Lets a thread that walks along an array take 16 bytes at a time.
//!
//! Where each thread has a row of its own, a warp's load touches 32 cache lines, and costs as much
//! for 4 bytes as for 16. A wide access must be aligned, though, and nothing says that a row is. So
//! an unrolled loop gets a twin, and asks at run time:
//!
//! ```text
//! if in all lanes the rows are aligned, and no trip writes to one row what it touches in another:
//!     the twin, whose trips load first and store last, and say how each access is aligned
//! else:
//!     the loop
//! ```
//!
//! Even where nothing merges, the twin's loads no longer wait for its stores.
//! LLVM's back end merges the twin's accesses. No operation changes, so results stay the same
//! bit for bit. Each row must move by a multiple of its alignment on every trip, and the loop must
//! have nothing that lanes run together.

mod address;
mod plan;
mod rewrite;

use super::loop_copy::{self, Loop};
use super::optimiser::run_passes_on;
use crate::llvm::{Cfg, Module, Value};
use plan::Plan;
use std::collections::BTreeSet;

/// For optimised IR, on NVIDIA.
pub(crate) fn add(module: &Module<'_>) -> Result<(), String> {
    let plans = |function: Value| {
        let cfg = Cfg::new(function);
        Vec::from_iter(Loop::innermost(&cfg).filter_map(|it| Plan::new(module, it)))
    };
    let mut functions = module.definitions();
    functions.retain(|function| !plans(*function).is_empty());
    if !functions.is_empty() {
        let names = BTreeSet::from_iter(functions.iter().map(|it| it.name()));
        run_passes_on(module, &names, loop_copy::PREPARATION)?;
    }
    for plan in functions.into_iter().flat_map(plans) {
        rewrite::apply(module, &plan);
    }
    Ok(())
}
