//! Writes a step anew, so that one call runs all the lanes of a wave.
//!
//! A value with a [pattern](super::pattern) is kept as its first lane alone, and any other as a
//! vector. Code that touches memory is written twice: with vectors, for when all lanes are there and
//! its patterns hold, and as a loop over the lanes for all other times.
//!
//! Each loop must have one way in and one way back, and the step's [`Divergence`] must allow it.
//!
//! [`Divergence`]: super::divergence::Divergence

mod conditions;
mod control;
mod lane_loop;
mod memory;
mod operations;
mod runs;
mod values;

pub(super) use operations::is_lanewise;

use super::divergence;
use super::variation::{Variation, local_stride};
use crate::back::cpu::stack;
use crate::back::cpu::step::Step;
use crate::llvm::Opcode::*;
use crate::llvm::{Block, Builder, Cfg, Module, Type, Value};
use std::collections::HashMap;

/// The most bytes of local arrays in a thread, since a wave holds all its lanes' at once.
const MOST_LOCAL_BYTES: u64 = 2 << 10;

/// Replaces the step's function, or returns false and leaves it as it is.
pub(super) fn step(module: &Module<'_>, step: Step) -> bool {
    let (cfg, name) = (divergence::order(step.function), step.function.name());
    if !is_regular(module, step, &cfg) {
        return false;
    }
    let variation = Variation::of(module, &cfg);
    if variation.divergence.is_fatal {
        return false;
    }
    let function = module.add_function("", step.function.value_type());
    function.copy_attributes(step.function);
    let is_written = Widener::new(module, &cfg, &variation, function)
        .write()
        .is_some();
    if is_written {
        step.function.delete();
        function.set_name(&name);
    } else {
        function.delete();
    }
    is_written
}

fn is_regular(module: &Module<'_>, step: Step, cfg: &Cfg) -> bool {
    let is_simple = |body: &std::ops::Range<usize>| {
        let from_outside = |block: usize| {
            let predecessors = cfg.predecessors[block].iter();
            predecessors.filter(|from| !body.contains(from)).count()
        };
        cfg.predecessors[body.start].len() == 2
            && cfg.predecessors[body.start].contains(&(body.end - 1))
            && body.clone().map(from_outside).sum::<usize>() == 1
    };
    let instructions = step.function.instructions();
    let allocas = instructions.iter().filter(|it| it.is(LLVMAlloca));
    let asks_of_stack = |it: &Value| it.calls_intrinsic("llvm.stack");
    let is_plain_end = |block: &Block| {
        let ends = [LLVMBr, LLVMRet, LLVMUnreachable];
        block.terminator().opcode_among(&ends).is_some()
    };
    cfg.loops.iter().all(is_simple)
        && cfg.blocks.len() == step.function.blocks().len()
        && cfg.blocks.iter().all(is_plain_end)
        && stack::dynamic_allocas(step.function).is_empty()
        && !instructions.iter().any(asks_of_stack)
        && allocas.map(|it| local_stride(module, *it)).sum::<u64>() <= MOST_LOCAL_BYTES
}

struct Widener<'a> {
    module: &'a Module<'a>,
    cfg: &'a Cfg,
    variation: &'a Variation,
    function: Value,
    /// Where code is being added, the number of the old block, and the old instruction that it is for.
    at: Block,
    number: usize,
    source: Value,
    /// The lanes that run the old block, as bits.
    mask: Value,
    /// For each old value: its first lane if it has a pattern, and else its vector.
    values: HashMap<Value, Value>,
    /// The local variables that carry values to other blocks, in the order of their first use.
    homes: Vec<(Value, Value)>,
    /// The local variable that holds what the lanes last published.
    inbox: Value,
    /// Arrays through which vectors enter and leave a loop over lanes, by their type.
    buffers: Vec<(Type, Value)>,
}

impl<'a> Widener<'a> {
    fn new(
        module: &'a Module<'a>,
        cfg: &'a Cfg,
        variation: &'a Variation,
        function: Value,
    ) -> Self {
        let (context, entry) = (module.context, Block::append(module.context, function));
        let params = cfg.blocks[0].function().params().into_iter();
        Self {
            module,
            cfg,
            variation,
            function,
            at: entry,
            number: 0,
            source: cfg.blocks[0].terminator(),
            mask: context.int(32).all_ones(),
            values: params.zip(function.params()).collect(),
            homes: Vec::new(),
            inbox: (context.builder().at_end(entry)).alloca(values::widened(context.int(32))),
            buffers: Vec::new(),
        }
    }

    fn builder(&self) -> Builder<'a> {
        let builder = self.module.context.builder().at_end(self.at);
        builder.located_as(self.source)
    }

    fn block(&self) -> Block {
        Block::append(self.module.context, self.function)
    }

    fn local(&self, ty: Type) -> Value {
        self.module.context.builder().before(self.inbox).alloca(ty)
    }

    fn word(&self, number: u64) -> Value {
        self.module.context.int(32).constant(number)
    }

    fn likely(&self, condition: Value) -> Value {
        let expect = self.module.intrinsic("llvm.expect", &[condition.ty()]);
        match condition.is_constant() {
            true => condition,
            false => self
                .builder()
                .call(expect, &[condition, condition.ty().all_ones()]),
        }
    }

    /// Writes two ways to the same results.
    fn either(
        &mut self,
        is_usual: Value,
        usual: impl FnOnce(&mut Self) -> Option<Vec<Value>>,
        other: impl FnOnce(&mut Self) -> Option<Vec<Value>>,
    ) -> Option<Vec<Value>> {
        match is_usual.as_int() {
            Some(0) => return other(self),
            Some(_) => return usual(self),
            None => {}
        }
        let [first, second, join] = [(); 3].map(|()| self.block());
        self.builder().branch(is_usual, first, second);
        self.at = first;
        let (usual, usual_end) = (usual(self)?, self.at);
        self.builder().jump(join);
        self.at = second;
        let (other, other_end) = (other(self)?, self.at);
        self.builder().jump(join);
        self.at = join;
        let builder = self.builder();
        let phi = |(a, b): (Value, Value)| builder.phi(a.ty(), &[(a, usual_end), (b, other_end)]);
        Some(usual.into_iter().zip(other).map(phi).collect())
    }
}
