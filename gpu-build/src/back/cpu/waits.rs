//! Adds the waits that a GPU does not need, because its threads really do run side by side.
//!
//! A loop gets one only if its end may depend on another thread, or if it has an operation in which
//! lanes must be together.

use super::abi::{self, Wait};
use super::lockstep;
use super::step::Step;
use crate::llvm::Opcode::*;
use crate::llvm::{AtomicOp, Block, Builder, Cfg, Module, Predicate, SHARED_SPACE, Uses, Value};
use gpu_abi::Numbered;
use std::collections::HashSet;
use std::ops::Range;

/// A loop that searches yields once in this many trips, which is a power of two.
const TRIPS_PER_YIELD: u64 = 64;

/// Why the thread waits, if this instruction is a wait.
pub(in crate::back) fn of(instruction: Value) -> Option<Wait> {
    instruction
        .calls_function(abi::WAIT)
        .then(|| Wait::from_number(instruction.operand(0).as_int()?).ok())?
}

pub(super) fn insert(module: &Module<'_>, builder: Builder<'_>, why: Wait) {
    let word = module.context.int(32);
    builder.call(
        module.declare(abi::WAIT, module.context.void(), &[word]),
        &[word.constant(why.number().into())],
    );
}

/// Makes threads yield in loops that may wait for another thread, and makes lanes meet at the end
/// of each trip of a loop in which it matters which of them are there.
pub(super) fn end_trips(module: &Module<'_>, step: Step) {
    let cfg = Cfg::new(step.function);
    let wait_for = |body: &Range<usize>| {
        let blocks = &cfg.blocks[body.clone()];
        let contents: Vec<Value> = blocks.iter().flat_map(|b| b.instructions()).collect();
        let has = |test: fn(Wait) -> bool| contents.iter().filter_map(|i| of(*i)).any(test);
        match (
            has(Wait::prefers_convergence),
            may_poll(step, &cfg, body, &contents),
        ) {
            _ if has(Wait::needs_convergence) => Some(Wait::ConvergedSync),
            (true, true) => Some(Wait::Retry),
            (true, false) => Some(Wait::Lockstep),
            (false, true) => Some(Wait::Yield),
            (false, false) => None,
        }
    };
    // All are found first, because splitting an edge erases phis.
    let waits: Vec<Option<Wait>> = cfg.loops.iter().map(wait_for).collect();
    let loops = cfg.loops.iter().zip(&waits);
    let searching = Vec::from_iter(loops.map(|(body, why)| why.is_some() && searches(&cfg, body)));
    let context = module.context;
    for ((body, why), searches) in cfg.loops.iter().zip(waits).zip(searching) {
        let Some(why) = why else { continue };
        // On the way back only: a compare-and-swap that succeeds at once then never waits.
        let mut latches: Vec<_> = cfg.predecessors[body.start]
            .iter()
            .filter(|from| body.contains(from))
            .collect();
        latches.dedup();
        for latch in latches {
            let edge = cfg.blocks[*latch].split_edge(context, cfg.blocks[body.start]);
            if searches && (why == Wait::Yield || why == Wait::Retry) {
                yield_rarely(module, edge, why);
            } else {
                insert(module, context.builder().before(edge.terminator()), why);
            }
        }
    }
}

/// Whether a loop with one way in and one way back looks at other places on each trip, as probing a
/// hash table does. It most likely ends by itself, so the lanes that have left it should wait longer.
fn searches(cfg: &Cfg, body: &Range<usize>) -> bool {
    let (head, blocks) = (cfg.blocks[body.start], &cfg.blocks[body.clone()]);
    let moving = cfg.changing_in(body);
    let contents = blocks.iter().flat_map(|block| block.instructions());
    let mut looks = contents.filter(|it| sees_other_threads(*it));
    let moves = |look: Value| look.operand_count() > 0 && moving.contains(&look.operand(0));
    head.predecessors().len() == 2 && looks.all(moves)
}

/// `edge` is the loop's only way back.
pub(super) fn yield_rarely(module: &Module<'_>, edge: Block, why: Wait) {
    let (context, word) = (module.context, module.context.int(32));
    let head = edge.successors()[0];
    let ways_in = head.predecessors().into_iter().filter(|from| *from != edge);
    let start: Vec<_> = ways_in.map(|from| (word.zero(), from)).collect();
    let builder = context.builder().before_records(head.instructions()[0]);
    let before = builder.phi(word, &start);

    let test = Block::split_before(context, edge.terminator());
    let pause = edge.insert_before(context);
    test.terminator().erase();
    let builder = context.builder().at_end(test);
    let trips = builder.binary(LLVMAdd, before, word.constant(1));
    before.add_incoming(trips, edge);
    let phase = builder.binary(LLVMAnd, trips, word.constant(TRIPS_PER_YIELD - 1));
    let is_due = builder.compare(Predicate::LLVMIntEQ, phase, word.zero());
    builder.branch(is_due, pause, edge);
    context.builder().at_end(pause).jump(edge);
    insert(module, context.builder().before(pause.terminator()), why);
    if why == Wait::Retry {
        insert(
            module,
            context.builder().before(edge.terminator()),
            Wait::Lockstep,
        );
    }
}

/// Whether a loop looks at what other threads change, and its end may depend on what it finds.
fn may_poll(step: Step, cfg: &Cfg, body: &Range<usize>, contents: &[Value]) -> bool {
    contents.iter().copied().any(sees_other_threads) && may_end_by_memory(step, cfg, body, contents)
}

/// Whether a loop's end may depend on what it loads.
pub(super) fn may_end_by_memory(
    step: Step,
    cfg: &Cfg,
    body: &Range<usize>,
    contents: &[Value],
) -> bool {
    // A failed assertion or check is not a way out that the loop is waiting for.
    let is_way_out = |to: &usize| !body.contains(to) && !cfg.only_fails(*to);
    let leaves = |block: &usize| cfg.successors[*block].iter().any(is_way_out);
    let exits: Vec<usize> = body.clone().filter(leaves).collect();
    let latches = cfg.predecessors[body.start].iter();
    let [latch] = latches.filter(|it| body.contains(it)).collect::<Vec<_>>()[..] else {
        return true;
    };
    let dominators = cfg.dominators();
    let above = |it: &usize| (*it != body.start && *it != 0).then(|| dominators[*it]);
    let on_every_trip: Vec<usize> = std::iter::successors(Some(*latch), above).collect();
    if exits.is_empty() || !exits.iter().all(|exit| on_every_trip.contains(exit)) {
        return true;
    }
    let mut unseen: HashSet<Value> = contents.iter().copied().collect();
    let mut pending = Vec::from_iter(exits.iter().filter_map(|it| cfg.blocks[*it].condition()));
    while let Some(value) = pending.pop() {
        if !unseen.remove(&value) || step.is_constant_load(value) && value.operand(0).is_field() {
            continue;
        }
        let reads = [LLVMLoad, LLVMAtomicRMW, LLVMAtomicCmpXchg];
        let is_chosen = value.is(LLVMPHI) && value.block() != cfg.blocks[body.start];
        if value.opcode_among(&reads).is_some() || is_chosen || Uses::is_real_call(value) {
            return true;
        }
        pending.extend(value.operands());
    }
    false
}

/// Whether the instruction reads what another thread may be about to change, or makes a plain load
/// do so. Kernels poll with a fence or an empty `asm` in place of `volatile`.
pub(super) fn sees_other_threads(instruction: Value) -> bool {
    let opcodes = [LLVMLoad, LLVMAtomicRMW, LLVMAtomicCmpXchg, LLVMFence];
    match instruction.opcode_among(&opcodes) {
        Some(LLVMLoad) => instruction.is_atomic() || lockstep::is_volatile_access(instruction),
        Some(LLVMFence) => true,
        Some(_) => !instruction.users().is_empty(),
        None if instruction.assembly().is_some() => true,
        None => instruction.is(LLVMCall) && lockstep::is_volatile_access(instruction),
    }
}

/// One host thread runs a whole block, so an atomic operation on shared memory needs no lock. It
/// becomes volatile instead, which keeps the vectoriser from doing several threads' at once.
pub(super) fn unlock_shared_atomics(module: &Module<'_>, step: Step) {
    use AtomicOp::*;
    let operations = [
        (LLVMAtomicRMWBinOpAdd, LLVMAdd),
        (LLVMAtomicRMWBinOpSub, LLVMSub),
        (LLVMAtomicRMWBinOpAnd, LLVMAnd),
        (LLVMAtomicRMWBinOpOr, LLVMOr),
        (LLVMAtomicRMWBinOpXor, LLVMXor),
        (LLVMAtomicRMWBinOpFAdd, LLVMFAdd),
    ];
    for atomic in step
        .function
        .instructions()
        .into_iter()
        .filter(|i| i.is(LLVMAtomicRMW))
    {
        let (address, operand) = (atomic.operand(0), atomic.operand(1));
        let operation = operations.iter().find(|(op, _)| atomic.is_atomic_op(*op));
        if let (SHARED_SPACE, Some((_, opcode))) =
            (address.underlying_object().ty().address_space(), operation)
        {
            let builder = module.context.builder().before(atomic);
            let old = builder.load(atomic.ty(), address).set_volatile();
            builder
                .store(builder.binary(*opcode, old, operand), address)
                .set_volatile();
            atomic.replace_with(old);
        }
    }
}
