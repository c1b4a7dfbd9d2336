//! Checks that loops and recursion end, and that calls lead to functions.
//!
//! Each loop counts its trips, and each function that was not inlined counts its calls.

use super::inline::is_pure;
use super::probe::Probe;
use super::table::{SiteKind, Variables, is_users};
use crate::llvm::Opcode::*;
use crate::llvm::{Cfg, Uses, Value};
use crate::passes::legalize::direct_calls::BAD_CALL;

/// Stands in the loop in which a warp waits at a barrier that counts its threads.
pub(super) const COUNTING_BARRIER: &str = "__gpu_sim_marks_counting_barrier";

/// Added to the depth of the loops in a function that was not inlined.
const CALLED_DEPTH: u32 = 64;

/// Adds what a function does first and last.
pub(super) fn open(probe: &Probe<'_>, is_kernel: bool, variables: &Variables) {
    if is_kernel {
        probe.call(probe.first, "start", 0, &[]);
        for (variable, object) in variables.shared_of(probe.function) {
            probe.call(probe.first, "place", 0, &[probe.number(object), variable]);
        }
        return;
    }
    let location = probe.function.location().filter(is_users);
    let place = location.map(|at| at.to_string()).unwrap_or_default();
    let site = probe.sites.named(place, SiteKind::Loop, CALLED_DEPTH);
    let locals = probe.call(probe.first, "enter", site, &[]);
    for block in probe.function.blocks() {
        if block.terminator().is(LLVMRet) {
            probe.call(block.terminator(), "leave", 0, &[locals]);
        }
    }
}

/// Makes each trip round a loop a step.
pub(super) fn count_trips(probe: &Probe<'_>, cfg: &Cfg) {
    let outside = match probe.function.users().is_empty() {
        true => 0,
        false => CALLED_DEPTH,
    };
    let marks = probe.module.calls_to(COUNTING_BARRIER).into_iter();
    let marked = marks.filter_map(|mark| cfg.number(mark.block()));
    let innermost = |block| cfg.loops.iter().rfind(|body| body.contains(&block));
    let at_barriers = Vec::from_iter(marked.filter_map(innermost));
    for body in &cfg.loops {
        let depth = cfg.loops.iter().filter(|l| l.contains(&body.start)).count() as u32;
        // Each unrolled copy of the checks would cost compile time, and save nothing.
        for from in &cfg.predecessors[body.start] {
            cfg.blocks[*from].terminator().remove_loop_hints();
        }
        let latch = cfg.predecessors[body.start].iter().max();
        let latch = cfg.blocks[*latch.unwrap_or(&body.start)].terminator();
        let kind = match at_barriers.contains(&body) {
            true => SiteKind::CountingBarrier,
            false => SiteKind::Loop,
        };
        let site = probe.sites.of(latch, kind, outside + depth);
        probe.call(cfg.blocks[body.start].first_after_phis(), "step", site, &[]);
    }
}

pub(super) fn check_calls(probe: &Probe<'_>, contents: &[Vec<Value>]) {
    for &call in contents.iter().flatten() {
        // A local variable keeps its memory to itself for as long as a look-up can find it.
        if call.calls_intrinsic("llvm.lifetime") || call.calls_intrinsic("llvm.stackrestore") {
            call.erase();
            continue;
        }
        if call.calls_function(BAD_CALL) {
            probe.call(call, "bad_call", probe.site(call), &[]);
        }
        let callee = call.callee().filter(|_| Uses::is_real_call(call));
        if callee.is_some_and(|callee| !is_pure(callee) && callee.location().is_none()) {
            probe.call(call, "call_from", probe.site(call), &[]);
        }
    }
}
