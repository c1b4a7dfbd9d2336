//! Tells the runtime where each thread waits, and which barriers it has left behind.
//!
//! A thread that returns early is not waited for, and that is fine. A thread that goes round a
//! barrier and on with the code that follows it has diverged. Both simply end, so the stores of
//! that code leave a trace.

use super::probe::Probe;
use super::table::SiteKind;
use crate::back::cpu::abi::{self, Wait};
use crate::back::cpu::waits;
use crate::llvm::Opcode::*;
use crate::llvm::{Cfg, Value};
use gpu_abi::sim::PTX_BARRIERS;

/// Stands in front of the wait at a matrix operation.
pub(super) const WHOLE_WARP: &str = "__gpu_sim_marks_whole_warp";
/// Stands in front of the wait at a barrier of PTX, with its number.
pub(super) const NUMBERED: &str = "__gpu_sim_marks_numbered_barrier";

pub(super) fn check(probe: &Probe<'_>, cfg: &Cfg, contents: &[Vec<Value>]) {
    let exits = (0..contents.len()).filter(|block| cfg.blocks[*block].terminator().is(LLVMRet));
    let returns = reachable(&cfg.predecessors, exits);
    // For each block, a bit for each of the first 64 barriers that lie behind it.
    let mut behind = vec![0u64; contents.len()];
    let mut barriers = 0;
    for (block, instructions) in contents.iter().enumerate() {
        for (index, wait) in instructions.iter().enumerate() {
            if !wait.calls_function(abi::WAIT) {
                continue;
            }
            if !waits::of(*wait).is_some_and(Wait::is_barrier) {
                let site = match index > 0 && instructions[index - 1].calls_function(WHOLE_WARP) {
                    true => probe.sites.of(*wait, SiteKind::Matrix, 0),
                    false => probe.site(*wait),
                };
                probe.call(*wait, "wait", site, &[]);
                continue;
            }
            let marker = (instructions[..index].last()).filter(|it| it.calls_function(NUMBERED));
            let site = match marker.and_then(|it| it.operand(0).as_int()) {
                Some(own) => {
                    let number = barriers * PTX_BARRIERS + own as u32 % PTX_BARRIERS;
                    probe.sites.of(*wait, SiteKind::NumberedBarrier, number)
                }
                None => probe.sites.of(*wait, SiteKind::Barrier, barriers),
            };
            probe.call(*wait, "wait", site, &[]);
            let bit = 1u64.checked_shl(barriers).unwrap_or(0);
            let follows = reachable(&cfg.successors, join_after(cfg, block, &returns));
            for (bits, _) in behind.iter_mut().zip(follows).filter(|(_, it)| *it) {
                *bits |= bit;
            }
            barriers += 1;
        }
    }

    let is_result = |i: &&Value| {
        let address = match i.opcode_among(&[LLVMStore, LLVMAtomicRMW, LLVMAtomicCmpXchg]) {
            Some(LLVMStore) => i.operand(1),
            None if !i.calls_intrinsic("llvm.mem") => return false,
            _ => i.operand(0),
        };
        !address.underlying_object().is(LLVMAlloca)
    };
    for (instructions, bits) in contents.iter().zip(behind).filter(|(_, bits)| *bits != 0) {
        if let Some(store) = instructions.iter().find(is_result) {
            probe.call(*store, "pass", probe.site(*store), &[probe.number(bits)]);
        }
    }
}

/// The first block, outside any loop around `block`, that every way from there to a return goes
/// through.
fn join_after(cfg: &Cfg, block: usize, returns: &[bool]) -> Option<usize> {
    let outermost = cfg.loops.iter().find(|body| body.contains(&block));
    let region = outermost.cloned().unwrap_or(block..block + 1);
    let reached = reachable(&cfg.successors, [block]);
    let mut furthest = 0;
    for next in (region.start..cfg.blocks.len()).filter(|b| reached[*b] && returns[*b]) {
        if next >= region.end && furthest <= next {
            return Some(next);
        }
        let targets = cfg.successors[next].iter().filter(|to| returns[**to]);
        furthest = furthest.max(*targets.max()?);
    }
    None
}

fn reachable(edges: &[Vec<usize>], starts: impl IntoIterator<Item = usize>) -> Vec<bool> {
    let (mut seen, mut pending) = (vec![false; edges.len()], Vec::from_iter(starts));
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut seen[block], true) {
            pending.extend(&edges[block]);
        }
    }
    seen
}
