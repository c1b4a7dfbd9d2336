//! Tests a kernel's options once before a loop, and gives each answer a loop of its own.
//!
//! LLVM never does that on a GPU, since lanes that disagreed would run both loops in turn. Here the
//! condition must be the same in the whole block, and the loop short.

use super::loop_copy::{self, Loop};
use super::optimiser::run_passes_on;
use crate::llvm::{Cfg, Module, Opcode, Value};
use crate::passes::ptx;
use std::collections::BTreeSet;

const MOST_INSTRUCTIONS: usize = 200;
/// Each doubles the loop.
const MOST_CONDITIONS: usize = 2;
/// How many operations to look through.
const DEPTH: u32 = 6;
const SAME_IN_A_BLOCK: [&str; 3] = ["ctaid.", "ntid.", "nctaid."];

/// For optimised IR, on NVIDIA.
pub(crate) fn loops(module: &Module<'_>) -> Result<(), String> {
    let candidates = |function: Value| {
        let cfg = Cfg::new(function);
        Vec::from_iter(Loop::innermost(&cfg).filter_map(|it| Some((condition_of(&it)?, it))))
    };
    let mut kernels = module.definitions();
    for _ in 0..MOST_CONDITIONS {
        kernels.retain(|it| it.is_exported() && !candidates(*it).is_empty());
        if kernels.is_empty() {
            break;
        }
        let names = BTreeSet::from_iter(kernels.iter().map(|it| it.name()));
        run_passes_on(module, &names, loop_copy::PREPARATION)?;
        for (condition, body) in kernels.iter().copied().flat_map(candidates) {
            let builder = module.context.builder().before(body.before.terminator());
            let twins = body.copy_if(module.context, builder.freeze(condition));
            let truth = module.context.int(1);
            for branch in branches(&body).filter(|it| it.operand(0) == condition) {
                twins[&branch].set_operand(0, truth.all_ones());
                branch.set_operand(0, truth.zero());
            }
        }
        run_passes_on(module, &names, "function(simplifycfg,instsimplify,adce)")?;
    }
    Ok(())
}

/// Those that have a condition.
fn branches(body: &Loop) -> impl Iterator<Item = Value> {
    let ends = body.blocks.iter().map(|block| block.terminator());
    ends.filter(|end| end.is(Opcode::LLVMBr) && end.operand_count() > 1)
}

fn condition_of(body: &Loop) -> Option<Value> {
    let mut conditions = Vec::new();
    for condition in branches(body).map(|branch| branch.operand(0)) {
        let is_option = !body.contains(condition) && is_uniform(condition, DEPTH);
        if is_option && !condition.is_constant() && !conditions.contains(&condition) {
            conditions.push(condition);
        }
    }
    let first = *conditions.first()?;
    let is_unique = |it: Value| it.assembly().is_some_and(|text| ptx::declares_names(&text));
    let may_copy = conditions.len() <= MOST_CONDITIONS
        && body.instructions().count() <= MOST_INSTRUCTIONS
        && !body.instructions().any(is_unique);
    may_copy.then_some(first)
}

/// In a kernel, whose parameters all threads share.
fn is_uniform(value: Value, depth: u32) -> bool {
    if !value.is_instruction() {
        return true;
    }
    let reads = |name| value.calls_intrinsic(&format!("llvm.nvvm.read.ptx.sreg.{name}"));
    let follows = value.is_plain_arithmetic() || value.is(Opcode::LLVMFCmp);
    SAME_IN_A_BLOCK.into_iter().any(reads)
        || (depth > 0
            && follows
            && value
                .operands()
                .into_iter()
                .all(|it| is_uniform(it, depth - 1)))
}
