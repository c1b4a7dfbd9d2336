//! Makes a loop issue the loads of several iterations together.
//!
//! A thread that waits for each load in turn leaves about half of a GPU's bandwidth unused. LLVM
//! and ptxas cannot mend that where the stride is only known at run time, as in a grid-stride loop,
//! or where a store might change what the next iteration reads. So the loop asks both at run time:
//!
//! ```text
//! top:  if three more iterations follow this one, and none reads what an earlier one writes:
//!           the loads of all four; the rest of the first three
//!       else:
//!           the loads of this one
//! body: the rest of one iteration; repeat from top
//! ```
//!
//! A load under an `if` goes ahead with its condition.
//! No operation changes, and only loads move, so results stay the same bit for bit, even when one
//! buffer is passed twice.

mod lane_stride;
mod plan;
mod rewrite;
mod shape;

use crate::llvm::{Cfg, Module};

/// For optimised IR.
pub(crate) fn loops(module: &Module<'_>) {
    for function in module.definitions() {
        let cfg = Cfg::new(function);
        // Innermost loops share no block, so rewriting one leaves the graph of the others valid.
        for blocks in &cfg.loops {
            let plan = shape::Loop::new(&cfg, blocks.clone());
            if let Some(plan) = plan.and_then(|shape| plan::Plan::new(module, shape)) {
                rewrite::apply(module, &plan);
            }
        }
    }
}
