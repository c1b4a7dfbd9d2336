//! Issues the loads of nested `if`s together, each under its own condition.
//!
//! The last trips of an unrolled loop are such a nest, and so is a loop with a `break`. Each level
//! loads, waits, and only then tests whether there is another, so the waits add up.
//!
//! A load moves up beside an earlier one only if its address and its conditions follow from
//! arithmetic on what is known there, and nothing in between may write to it. It still runs in just
//! the threads that ran it before. Inside a loop, the registers would cost more than the waits.

use super::effects::{Effect, Memory, Span, are_apart, effect, place};
use super::guarded_loads::{Guard, all_hold, load_if};
use crate::llvm::{Block, Builder, Cfg, Module, Opcode, Value};
use std::collections::HashSet;

/// The registers that the early loads of one nest may hold.
const MOST_BYTES: u64 = 16;
/// The arithmetic that may run in vain for one load.
const MOST_STEPS: usize = 10;
const MOST_LEVELS: usize = 4;

/// What follows the first load of a block, down through the blocks that it alone leads to.
#[derive(Default)]
struct Nest {
    /// All that was seen from that load on.
    instructions: HashSet<Value>,
    writes: Vec<Span>,
    /// The outer block's loads, which have to arrive for the first instruction that uses them.
    outer_loads: Vec<Value>,
    has_waited: bool,
    /// For each level, what leads to it from the one before, and its loads.
    levels: Vec<(Guard, Vec<Value>)>,
    bytes: u64,
}

/// For optimised IR.
pub(crate) fn hoist(module: &Module<'_>) {
    for function in module.definitions() {
        let cfg = Cfg::new(function);
        // A block keeps its end and its successors when its start is split off.
        let is_in_a_loop = |block: &usize| cfg.loops.iter().any(|it| it.contains(block));
        for block in (0..cfg.blocks.len()).filter(|it| !is_in_a_loop(it)) {
            let mut nest = Nest::default();
            nest.explore(module, &cfg, block);
            if !nest.levels.is_empty() {
                nest.apply(module);
            }
        }
    }
}

impl Nest {
    /// Returns at the first obstacle, with what it has found until then.
    fn explore(&mut self, module: &Module<'_>, cfg: &Cfg, mut block: usize) -> Option<()> {
        let instructions = cfg.blocks[block].instructions();
        let is_load = |it: &Value| global_read(module, *it).is_some();
        let first = instructions.iter().position(is_load)?;
        let last = instructions.iter().rposition(is_load)?;
        self.outer_loads = instructions.iter().copied().filter(is_load).collect();
        self.instructions.extend(&instructions[first..=last]);
        for instruction in &instructions[last + 1..] {
            self.pass(module, *instruction)?;
        }

        while self.levels.len() < MOST_LEVELS {
            let outer = cfg.blocks[block];
            let condition = outer
                .condition()
                .filter(|_| outer.terminator().is(Opcode::LLVMBr))?;
            let is_nested = |inner: &usize| {
                cfg.predecessors[*inner] == [block]
                    && cfg.blocks[*inner].instructions().iter().any(is_load)
            };
            block = cfg.successors[block].iter().copied().find(is_nested)?;
            let guard = (condition, outer.successors()[0] == cfg.blocks[block]);
            self.is_known(condition, &mut 0).then_some(())?;

            let (mut loads, has_waited) = (Vec::new(), self.has_waited);
            for instruction in cfg.blocks[block].instructions() {
                if let Some(read) = global_read(module, instruction) {
                    self.bytes += read.end.abs_diff(read.start).max(4);
                    let may_move = self.writes.iter().all(|write| are_apart(read, *write))
                        && self.is_known(instruction.operand(0), &mut 0);
                    // One load that stays makes the whole level wait anyway.
                    (has_waited && may_move && self.bytes <= MOST_BYTES).then_some(())?;
                    loads.push(instruction);
                }
                self.pass(module, instruction)?;
            }
            self.levels.push((guard, loads));
        }
        Some(())
    }

    /// `None` if no load may move ahead of it.
    fn pass(&mut self, module: &Module<'_>, instruction: Value) -> Option<()> {
        if let Effect::Write(span) = effect(module, instruction)? {
            self.writes.push(span);
        }
        let operands = instruction.operands();
        self.has_waited |= operands.iter().any(|it| self.outer_loads.contains(it));
        self.instructions.insert(instruction);
        Some(())
    }

    /// Whether it can be had before the outer loads arrive.
    fn is_known(&self, value: Value, steps: &mut usize) -> bool {
        if !self.instructions.contains(&value) {
            return true;
        }
        *steps += 1;
        *steps <= MOST_STEPS
            && value.is_plain_arithmetic()
            && value
                .operands()
                .into_iter()
                .all(|it| self.is_known(it, steps))
    }

    fn apply(mut self, module: &Module<'_>) {
        let context = module.context;
        let Some(next) = self.outer_loads.last().and_then(|it| it.next()) else {
            return;
        };
        // All goes in front of a placeholder, since the next instruction may have to move too.
        let rest = (context.builder().before(next)).freeze(context.int(1).zero());
        for settled in rest
            .block()
            .instructions()
            .iter()
            .take_while(|it| **it != rest)
        {
            self.instructions.remove(settled);
        }
        let mut guards = Vec::new();
        for (guard, loads) in std::mem::take(&mut self.levels) {
            let builder = context.builder().before(rest);
            let loads = Vec::from_iter(loads.into_iter().map(|it| (it, it.operand(0))));
            for value in loads.iter().map(|(_, address)| *address).chain([guard.0]) {
                self.lift(&builder, value);
            }
            guards.push(guard);
            let runs = all_hold(context, &builder, &guards);
            let before = Block::split_before(context, rest);
            before.terminator().erase();
            let loaded = load_if(context, [before, rest.block()], runs, &loads);
            for ((load, _), phi) in loads.into_iter().zip(loaded) {
                load.replace_with(phi);
            }
        }
        rest.erase();
    }

    fn lift(&mut self, builder: &Builder<'_>, value: Value) {
        if self.instructions.remove(&value) {
            for operand in value.operands() {
                self.lift(builder, operand);
            }
            builder.take(value);
        }
    }
}

fn global_read(module: &Module<'_>, instruction: Value) -> Option<Span> {
    match instruction
        .is(Opcode::LLVMLoad)
        .then(|| effect(module, instruction))??
    {
        Effect::Read(span) if place(span) != Memory::OnChip => Some(span),
        _ => None,
    }
}
