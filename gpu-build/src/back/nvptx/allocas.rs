//! Gives what stays on the stack the alignment that kernels and PTX expect.
//!
//! It applies to each `alloca` that is made at run time, and to each of 8 bytes or more.

use crate::llvm::{Module, Opcode};
use crate::passes::tune::optimiser::run_passes_on;
use std::collections::BTreeSet;

const WIDEST: u64 = 16;

pub(super) fn align(module: &Module<'_>) -> Result<(), String> {
    let mut raised = BTreeSet::new();
    for function in module.definitions() {
        for slot in function.instructions() {
            if !slot.is(Opcode::LLVMAlloca) {
                continue;
            }
            let is_fixed = slot.is_single_alloca() && slot.block() == function.entry_block();
            let wanted = match module.size_of(slot.allocated_type()) {
                // For one that asks no more than the stack's own alignment, LLVM 19 prints 0.
                _ if !is_fixed => WIDEST,
                // A function that is not inlined may cast an array to vectors, which works under nvcc.
                WIDEST.. => WIDEST,
                8.. => 8,
                _ => 1,
            };
            if slot.alignment() < wanted {
                slot.set_alignment(wanted);
                raised.insert(function.name());
            }
        }
    }
    if raised.is_empty() {
        return Ok(());
    }
    // The back end merges neighbouring accesses only if they state the alignment themselves.
    run_passes_on(module, &raised, "function(infer-alignment)")
}
