//! Finds where the lanes of a wave are apart, given the branches at which they may disagree.
//!
//! A wave always goes on at the earliest block at which any lanes wait. It can run as one thread
//! only if, wherever lanes must meet, those that are absent have nothing left to do.

use super::exchanges;
use crate::back::cpu::abi;
use crate::llvm::Opcode::*;
use crate::llvm::{Cfg, Place, Value};
use std::collections::{BTreeSet, HashSet};

/// Numbers the blocks so that lanes which will meet no others do their last work first.
pub(super) fn order(function: Value) -> Cfg {
    let meetings = function
        .instructions()
        .into_iter()
        .filter(|it| exchanges::is_meeting(*it));
    let (mut pending, mut leading) = (Vec::from_iter(meetings.map(Value::block)), HashSet::new());
    while let Some(block) = pending.pop() {
        if leading.insert(block) {
            pending.extend(block.predecessors());
        }
    }
    Cfg::putting_off(function, &leading)
}

/// Each list has an item for each block. The number after the last block's stands for the end.
pub(super) struct Divergence {
    /// Whether lanes may take different ways out.
    pub parts: Vec<bool>,
    /// Whether lanes may have come in by different ways, or on different trips of a loop.
    pub joins: Vec<bool>,
    /// If some lanes may be elsewhere, a later block by which those have all been waited for.
    rejoins: Vec<Option<usize>>,
    /// Whether all that is left is nothing that another thread could notice.
    is_finished: Vec<bool>,
    has_meeting: Vec<bool>,
    /// Whether lanes that are apart might have to meet.
    pub is_fatal: bool,
}

impl Divergence {
    pub fn new(cfg: &Cfg) -> Self {
        let has = |test: fn(Value) -> bool| {
            let blocks = cfg.blocks.iter();
            Vec::from_iter(blocks.map(|block| block.instructions().into_iter().any(test)))
        };
        let (count, is_noticed) = (cfg.blocks.len(), has(is_noticed));
        let mut is_finished = vec![false; count];
        // A block in a loop has a successor that is not marked yet, and so stays unmarked.
        for block in (0..count).rev() {
            is_finished[block] =
                !is_noticed[block] && cfg.successors[block].iter().all(|to| is_finished[*to]);
        }
        Self {
            parts: vec![false; count],
            joins: is_finished.clone(),
            rejoins: vec![None; count],
            is_finished,
            has_meeting: has(exchanges::is_meeting),
            is_fatal: false,
        }
    }

    /// Returns whether that is news.
    pub fn add_branch(&mut self, cfg: &Cfg, branch: usize) -> bool {
        if std::mem::replace(&mut self.parts[branch], true) {
            return false;
        }
        let (apart, rejoin) = sweep(cfg, branch, |_| true);
        for block in apart {
            self.rejoins[block] = rejoin;
        }
        let is_at_work = |block: usize| self.is_finished.get(block) == Some(&false);
        let (apart, rejoin) = sweep(cfg, branch, is_at_work);
        self.is_fatal |= apart.iter().any(|block| self.has_meeting[*block]);
        for block in apart
            .iter()
            .chain(rejoin.iter().filter(|_| !apart.is_empty()))
        {
            // All the lanes at a loop's head come from before it, or all from its last block.
            self.joins[*block] = !cfg.loops.iter().any(|body| body.start == *block);
        }
        true
    }

    /// The first block after this one that is sure to have all the lanes. `None` if this one is.
    pub fn whole_again_at(&self, block: usize) -> Option<usize> {
        let later = |block: &usize| *self.rejoins.get(*block)?;
        std::iter::successors(later(&block), later).last()
    }
}

/// The blocks that run while some lanes wait elsewhere, and then the one that has them all. Lanes
/// that go to a block which does not count are forgotten.
fn sweep(
    cfg: &Cfg,
    branch: usize,
    counts: impl Fn(usize) -> bool,
) -> (BTreeSet<usize>, Option<usize>) {
    let ways_on = |block: usize| match &cfg.successors[block][..] {
        [] => vec![cfg.blocks.len()],
        successors => successors.to_vec(),
    };
    let mut waiting = BTreeSet::from_iter(ways_on(branch).into_iter().filter(|it| counts(*it)));
    let mut apart = BTreeSet::new();
    while waiting.len() > 1 {
        if let Some(block) = waiting.pop_first().filter(|block| apart.insert(*block)) {
            waiting.extend(ways_on(block).into_iter().filter(|it| counts(*it)));
        }
    }
    (apart, waiting.pop_first())
}

/// A thread that prints or fails may do so late, since no other thread waits for that.
fn is_noticed(instruction: Value) -> bool {
    if let Some(callee) = instruction.callee() {
        let is_reporter = callee.is_function()
            && (callee.name() == abi::FAULT
                || callee.has_attribute(Place::Function, "cold")
                    && callee.name().starts_with("_ZN5__gpu"));
        let is_idle =
            instruction.calls_intrinsic("llvm.lifetime") || super::widen::is_lanewise(instruction);
        return !is_reporter && !is_idle;
    }
    match instruction.access() {
        // A load counts too, since a store after a barrier must not reach it.
        Some((address, _)) => {
            let object = address.underlying_object();
            let is_own = object.is(LLVMAlloca)
                || object.parameter_of().is_some()
                || object.is_variable() && object.is_thread_local();
            !is_own
        }
        None => (instruction.opcode_among(&[LLVMAtomicRMW, LLVMAtomicCmpXchg])).is_some(),
    }
}
