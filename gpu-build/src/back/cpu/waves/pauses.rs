//! Adds the places where a wave lets others run.
//!
//! A wave may pause anywhere, since it keeps all its lanes' values. These pauses go only in loops
//! that may wait for another wave or that stride by the whole grid, and where a barrier may be missing.

use super::exchanges;
use super::launch::field_of_block;
use crate::back::cpu::abi::{self, Wait};
use crate::back::cpu::step::Step;
use crate::back::cpu::waits;
use crate::llvm::Opcode::*;
use crate::llvm::{Block, Cfg, Module, Value};
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

/// How far back a stride is followed to the grid's width.
const STRIDE_DEPTH: u32 = 6;

fn contents(cfg: &Cfg, body: &Range<usize>) -> Vec<Value> {
    let blocks = cfg.blocks[body.clone()].iter();
    blocks.flat_map(|block| block.instructions()).collect()
}

/// A wave operation makes a plain load see other threads' stores, so a loop with one can poll.
pub(super) fn yield_in_exchanging_loops(module: &Module<'_>, step: Step) {
    let cfg = Cfg::new(step.function);
    let may_poll = |body: &&Range<usize>| {
        let contents = contents(&cfg, body);
        let mut waits = contents.iter().copied().filter_map(waits::of);
        waits.any(|wait| exchanges::call_for(wait).is_some())
            && waits::may_end_by_memory(step, &cfg, body, &contents)
    };
    for body in Vec::from_iter(cfg.loops.iter().filter(may_poll)) {
        let mut latches = cfg.predecessors[body.start].clone();
        latches.retain(|from| body.contains(from));
        latches.dedup();
        for latch in &latches {
            let edge = cfg.blocks[*latch].split_edge(module.context, cfg.blocks[body.start]);
            if latches.len() == 1 {
                waits::yield_rarely(module, edge, Wait::Yield);
            } else {
                let builder = module.context.builder().before(edge.terminator());
                waits::insert(module, builder, Wait::Yield);
            }
        }
    }
}

/// Kernels often read a sum from shared memory, reduce something else, and overwrite the sum with no
/// barrier between. A GPU's waves are seldom far enough apart for that to matter. So all waves finish
/// such reads before any goes past the next wave operation or loop.
pub(super) fn finish_shared_reads(module: &Module<'_>, step: Step) {
    #[derive(Clone, Copy, PartialEq)]
    enum Event {
        Read,
        Write,
        Barrier,
        Gap,
    }
    let cfg = Cfg::new(step.function);
    let is_shared = |address: Value| {
        let mut objects = address.underlying_objects().into_iter();
        objects.any(|it| field_of_block(step, it) == Some(abi::SHARED))
    };
    let event = |it: Value| match it.access() {
        Some((address, _)) if !is_shared(address) => None,
        Some(_) if it.is(LLVMLoad) => Some((it, Event::Read)),
        Some(_) => Some((it, Event::Write)),
        None if waits::of(it) == Some(Wait::Barrier) => Some((it, Event::Barrier)),
        None => exchanges::is_meeting(it).then_some((it, Event::Gap)),
    };
    let events_of = |(number, block): (usize, &Block)| {
        let leaves = |body: &Range<usize>| {
            !body.contains(&number) && cfg.predecessors[number].iter().any(|it| body.contains(it))
        };
        let exit = cfg
            .loops
            .iter()
            .any(leaves)
            .then(|| (block.first_after_phis(), Event::Gap));
        Vec::from_iter(
            exit.into_iter()
                .chain(block.instructions().into_iter().filter_map(event)),
        )
    };
    let events = Vec::from_iter(cfg.blocks.iter().enumerate().map(events_of));
    // The events that come next from a place, on each way as far as the first for which `ends` holds.
    let first_from = |block: usize, index: usize, ends: [Event; 2]| {
        let (mut pending, mut seen, mut found) = (vec![(block, index)], HashSet::new(), Vec::new());
        while let Some((block, start)) = pending.pop() {
            match (start..events[block].len()).find(|it| ends.contains(&events[block][*it].1)) {
                Some(index) => found.push((block, index)),
                None => {
                    let unseen = cfg.successors[block].iter().filter(|to| seen.insert(**to));
                    pending.extend(unseen.map(|to| (*to, 0)));
                }
            }
        }
        found.retain(|(block, index)| events[*block][*index].1 != Event::Barrier);
        found
    };
    let places = events.iter().enumerate().flat_map(|(block, events)| {
        let reads = (0..events.len()).filter(|it| events[*it].1 == Event::Read);
        reads.flat_map(move |index| first_from(block, index, [Event::Gap, Event::Barrier]))
    });
    for (block, index) in BTreeSet::from_iter(places) {
        if !first_from(block, index, [Event::Write, Event::Barrier]).is_empty() {
            let builder = module.context.builder().before(events[block][index].0);
            waits::insert(module, builder, Wait::Interleave);
        }
    }
}

/// One wave alone would touch a little of each page, so all take such a loop's trips together.
pub(super) fn share_grid_strides(module: &Module<'_>, step: Step) {
    let cfg = Cfg::new(step.function);
    for body in &cfg.loops {
        let is_innermost = !(cfg.loops.iter()).any(|it| it != body && body.contains(&it.start));
        let head = cfg.blocks[body.start];
        let strides = |phi: Value| {
            let advances = |next: Value| {
                next.opcode_among(&[LLVMAdd, LLVMGetElementPtr]).is_some()
                    && next.operands().contains(&phi)
                    && is_from_grid_width(step, next, STRIDE_DEPTH)
            };
            phi.is(LLVMPHI) && phi.operands().into_iter().any(advances)
        };
        if is_innermost
            && head.instructions().into_iter().any(strides)
            && !contents(&cfg, body).into_iter().any(exchanges::is_meeting)
        {
            let builder = module.context.builder().before(head.first_after_phis());
            waits::insert(module, builder, Wait::GridStride);
        }
    }
}

fn is_from_grid_width(step: Step, value: Value, depth: u32) -> bool {
    let is_so = |operand| is_from_grid_width(step, operand, depth - 1);
    field_of_block(step, value) == Some(abi::GRID_DIM)
        || depth > 0 && value.is_plain_arithmetic() && value.operands().into_iter().any(is_so)
}
