//! Drops the `#pragma unroll` of a loop whose copies would make too much code.
//!
//! The pragma changes no result. A GPU needs it to keep arrays in registers. Here each copy is compiled
//! three times or more, as vector code, as scalar code and for older processors.

use super::waits;
use crate::llvm::Opcode::*;
use crate::llvm::{Cfg, Value};
use std::ops::Range;

/// The most instructions for an unrolled loop. Threads run as a vector only where no loop is left
/// between two waits, which is worth much code.
const BUDGET: u64 = 2000;
/// The same inside a loop that has no wait and stays, and for a loop that only fills memory.
const SMALL_BUDGET: u64 = 400;
/// Up to this size, LLVM unrolls a loop that has no pragma.
const ALWAYS_UNROLLED: u64 = 300;
/// Stands for a number of trips that is not known yet.
const USUAL_TRIPS: u64 = 4;

/// The function's variables must be values by now.
pub(super) fn limit(function: Value) {
    let cfg = Cfg::new(function);
    let contents = Vec::from_iter(cfg.blocks.iter().map(|block| block.instructions()));
    // A loop that waits is never unrolled.
    let has_no_wait = |body: &&Range<usize>| {
        let mut instructions = contents[(*body).clone()].iter().flatten();
        instructions.all(|it| waits::of(*it).is_none())
    };
    let loops = cfg.loops.iter().filter(has_no_wait);
    let loops = Vec::from_iter(loops.map(|body| (body, trips(&cfg, body))));
    let mut sizes = Vec::from_iter(contents.iter().map(|it| it.len() as u64));
    for (index, &(body, trips)) in loops.iter().enumerate().rev() {
        let is_in_a_loop = (loops[..index].iter())
            .any(|(outer, trips)| outer.contains(&body.start) && trips.is_none());
        let latches = cfg.predecessors[body.start].iter();
        let latches = latches.filter(|it| body.contains(it));
        let mut hinted = Vec::from_iter(latches.map(|it| cfg.blocks[*it].terminator()));
        hinted.retain(|branch| branch.loop_hints().iter().any(|it| asks_to_unroll(it)));
        let budget = if hinted.is_empty() {
            ALWAYS_UNROLLED
        } else if is_in_a_loop || only_fills_memory(&contents[body.clone()]) {
            SMALL_BUDGET
        } else {
            BUDGET
        };
        let size: u64 = sizes[body.clone()].iter().sum();
        let unrolled = size.saturating_mul(trips.unwrap_or(USUAL_TRIPS));
        if unrolled <= budget.max(size) {
            sizes[body.start] += unrolled.saturating_sub(size);
        } else {
            hinted.into_iter().for_each(Value::remove_loop_hints);
        }
    }
}

/// Whether a loop stores, as one that stages a tile does, and has no local array that its copies
/// could keep in registers. Where its trips would vectorise, `interleave.rs` sees to that.
fn only_fills_memory(body: &[Vec<Value>]) -> bool {
    let mut fills = false;
    for instruction in body.iter().flatten() {
        if let Some((address, _)) = instruction.access() {
            if address.underlying_object().is(LLVMAlloca) {
                return false;
            }
            fills |= instruction.is(LLVMStore);
        }
    }
    fills
}

fn asks_to_unroll(hint: &str) -> bool {
    let kind = hint.strip_prefix("llvm.loop.unroll.");
    matches!(kind, Some("enable" | "full" | "count"))
}

/// About how often a loop runs that counts from one constant to another.
fn trips(cfg: &Cfg, body: &Range<usize>) -> Option<u64> {
    let is_inside = |block| cfg.number(block).is_some_and(|it| body.contains(&it));
    let leaves = |block: &usize| cfg.successors[*block].iter().any(|to| !body.contains(to));
    let count = |test: Value| {
        let (tested, end) = (test.operand(0), test.operand(1).as_signed_int()?);
        let counter = match tested.is(LLVMAdd) {
            true => tested.operand(0),
            false => tested,
        };
        let is_counter = counter.is(LLVMPHI) && counter.block() == cfg.blocks[body.start];
        let edges = is_counter.then(|| counter.incoming())?;
        let (next, _) = edges.iter().find(|edge| is_inside(edge.1))?;
        let (start, _) = edges.iter().find(|edge| !is_inside(edge.1))?;
        let is_step = next.is(LLVMAdd) && next.operand(0) == counter;
        let step = is_step.then(|| next.operand(1).as_signed_int())??;
        let distance = end.abs_diff(start.as_signed_int()?);
        Some(distance.div_ceil(step.unsigned_abs().max(1)))
    };
    let tests = body.clone().filter(leaves);
    let tests = tests.filter_map(|block| cfg.blocks[block].condition());
    tests.filter(|it| it.is(LLVMICmp)).filter_map(count).min()
}
