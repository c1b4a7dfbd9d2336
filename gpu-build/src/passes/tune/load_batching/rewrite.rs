//! Puts the batched iterations in front of a loop's body, which stays on as the last of them.

use super::plan::Plan;
use super::shape::Loop;
use crate::llvm::{Block, Builder, Context, Module, Opcode, Predicate, Value};
use crate::passes::tune::effects::Span;
use crate::passes::tune::guarded_loads::{all_hold, load_if};
use std::collections::HashMap;
use std::ops::Range;

/// The copies of the body's values, for each iteration of a batch.
#[derive(Clone)]
struct Copies<'a> {
    shape: &'a Loop,
    /// For each of the body's phis, what the previous iteration gives it.
    handed_on: HashMap<Value, Value>,
    made: HashMap<(usize, Value), Value>,
}

impl Copies<'_> {
    /// Copies whatever is missing, to where `builder` is.
    fn get(&mut self, builder: &Builder<'_>, iteration: usize, value: Value) -> Value {
        if let Some(copy) = self.made.get(&(iteration, value)) {
            return *copy;
        }
        let copy = match self.handed_on.get(&value) {
            Some(next) => self.get(builder, iteration - 1, *next),
            None if self.shape.contains(value) => {
                let operands = value.operands().into_iter();
                let operands: Vec<_> = operands.map(|o| self.get(builder, iteration, o)).collect();
                builder.copy(value, &operands)
            }
            None => return value,
        };
        self.made.insert((iteration, value), copy);
        copy
    }

    /// Copies the loads to the end of `block`, under their guards. Returns the block that follows.
    fn load(
        &mut self,
        context: &Context,
        mut block: Block,
        iteration: usize,
        all: &[Value],
    ) -> Block {
        let shape = self.shape;
        for loads in all.chunk_by(|a, b| a.block() == b.block()) {
            let builder = context.builder().at_end(block);
            let mut get = |value| self.get(&builder, iteration, value);
            let mut guards = shape.guards_of(loads[0].block()).unwrap_or_default();
            if guards.is_empty() {
                loads.iter().for_each(|load| _ = get(*load));
                continue;
            }
            guards.iter_mut().for_each(|guard| guard.0 = get(guard.0));
            let runs = all_hold(context, &builder, &guards);
            let copied = Vec::from_iter(loads.iter().map(|load| (*load, get(load.operand(0)))));
            let after = shape.head().insert_before(context);
            let loaded = load_if(context, [block, after], runs, &copied);
            (self.made).extend(loads.iter().map(|load| (iteration, *load)).zip(loaded));
            block = after;
        }
        block
    }

    /// Copies one iteration from the end of `start` on, and returns the block in which it ends.
    fn finish(&mut self, context: &Context, iteration: usize, start: Block) -> Block {
        let shape = self.shape;
        let mut blocks = HashMap::from([(shape.head(), start)]);
        for block in &shape.blocks[1..] {
            let copy = shape.head().insert_before(context);
            blocks.insert(*block, copy);
            self.made
                .insert((iteration, block.as_value()), copy.as_value());
        }
        let body = shape.instructions.iter().skip(shape.carried().count());
        for instruction in body.filter(|i| **i != shape.latch().terminator()) {
            let builder = context.builder().at_end(blocks[&instruction.block()]);
            if instruction.is(Opcode::LLVMPHI) {
                let incoming = instruction.incoming().into_iter();
                let incoming: Vec<_> = incoming
                    .filter_map(|(value, from)| Some((value, *blocks.get(&from)?)))
                    .map(|(value, from)| {
                        let at_source = context.builder().before(from.terminator());
                        (self.get(&at_source, iteration, value), from)
                    })
                    .collect();
                self.made.insert(
                    (iteration, *instruction),
                    builder.phi(instruction.ty(), &incoming),
                );
            } else {
                self.get(&builder, iteration, *instruction);
            }
        }
        blocks[&shape.latch()]
    }
}

pub(super) fn apply(module: &Module<'_>, plan: &Plan) {
    let (context, shape, last) = (module.context, &plan.shape, plan.iterations - 1);
    let head = shape.head();
    let at_end = |block| context.builder().at_end(block);

    // The loop's own phis move to a new head. The body gets others, fed by both ways into it.
    let top = Block::split_before(context, head.first_after_phis());
    top.terminator().erase();
    let outer: Vec<_> = shape.carried().collect();
    let new_phi = |like: &Value| {
        context
            .builder()
            .before(head.first_after_phis())
            .phi(like.ty(), &[])
    };
    let inner: Vec<_> = outer.iter().map(new_phi).collect();
    outer
        .iter()
        .zip(&inner)
        .for_each(|(outer, inner)| outer.replace_uses_with(*inner));
    let from_latch = |phi: &Value| {
        phi.incoming()
            .into_iter()
            .find(|(_, from)| *from == shape.latch())
    };
    let pairs = || inner.iter().copied().zip(outer.iter().copied());
    let mut single = Copies {
        shape,
        handed_on: pairs()
            .filter_map(|(inner, outer)| Some((inner, from_latch(&outer)?.0)))
            .collect(),
        made: pairs().map(|(inner, outer)| ((0, inner), outer)).collect(),
    };
    let mut batch = single.clone();
    let [rest, check, mut alone, mut together] = [(); 4].map(|()| head.insert_before(context));

    // Many launches give a thread one trip, which should pay for one test only.
    for (from, iterations, to) in [(top, 0..1, rest), (rest, 1..last, check)] {
        let repeats = all_repeat(context, &at_end(from), iterations, &mut batch, top);
        at_end(from).branch(repeats, to, alone);
    }
    let builder = at_end(check);
    let mut pays = none_overlap(module, &builder, plan, &mut batch);
    let compact = plan
        .lane_strides
        .iter()
        .map(|it| it.is_short(context, &builder));
    if let Some(any) = compact.reduce(|a, b| builder.binary(Opcode::LLVMOr, a, b)) {
        pays = builder.binary(Opcode::LLVMAnd, pays, any);
    }
    builder.branch(pays, together, alone);

    alone = single.load(context, alone, 0, &plan.loads);
    for iteration in 0..=last {
        together = batch.load(context, together, iteration, &plan.loads);
    }
    for iteration in 0..last {
        together = batch.finish(context, iteration, together);
        // These must be made where the whole next iteration can see them.
        inner
            .iter()
            .for_each(|phi| _ = batch.get(&at_end(together), iteration + 1, *phi));
    }

    let loaded: Vec<_> = plan.loads.iter().map(new_phi).collect();
    for (phi, value) in inner
        .iter()
        .zip(&inner)
        .chain(loaded.iter().zip(&plan.loads))
    {
        phi.add_incoming(single.get(&at_end(alone), 0, *value), alone);
        phi.add_incoming(batch.get(&at_end(together), last, *value), together);
    }
    plan.loads
        .iter()
        .zip(loaded)
        .for_each(|(load, phi)| load.replace_with(phi));
    at_end(alone).jump(head);
    at_end(together).jump(head);
}

/// Whether each of these iterations will jump back to `top`.
fn all_repeat(
    context: &Context,
    builder: &Builder<'_>,
    iterations: Range<usize>,
    copies: &mut Copies<'_>,
    top: Block,
) -> Value {
    let (yes, no) = (context.int(1).all_ones(), context.int(1).zero());
    let repeats_on_true = copies.shape.latch().successors()[0] == top;
    iterations.fold(yes, |so_far, iteration| {
        let mut repeats = copies.get(builder, iteration, copies.shape.condition);
        if !repeats_on_true {
            repeats = builder.binary(Opcode::LLVMXor, repeats, yes);
        }
        // Past the loop's end a condition may be poison, which `and` would let through.
        builder.select(so_far, repeats, no)
    })
}

/// Whether no iteration of a batch reads what an earlier one writes.
///
/// Spans that overlap also do so modulo 2^32, so the cheap halves of the addresses are enough.
fn none_overlap(
    module: &Module<'_>,
    builder: &Builder<'_>,
    plan: &Plan,
    copies: &mut Copies<'_>,
) -> Value {
    let (context, word) = (module.context, module.context.int(32));
    let constant = |value: i64| word.constant(u64::from(value as u32));
    let mut address = |iteration, span: Span| {
        let pointer = copies.get(builder, iteration, span.base);
        // That of a store which does not happen may be poison.
        builder.freeze(low_half(module, builder, pointer))
    };
    let mut apart = context.int(1).all_ones();
    for (read, write) in plan.hazards.iter().copied() {
        let written: Vec<_> = (0..plan.iterations - 1)
            .map(|i| address(i, write))
            .collect();
        let length = constant(read.end - read.start + write.end - write.start - 1);
        for iteration in 1..plan.iterations {
            let shift = constant(read.end - 1 - write.start);
            let last_byte = builder.binary(Opcode::LLVMAdd, address(iteration, read), shift);
            for earlier in &written[..iteration] {
                let distance = builder.binary(Opcode::LLVMSub, last_byte, *earlier);
                let clear = builder.compare(Predicate::LLVMIntUGE, distance, length);
                apart = builder.binary(Opcode::LLVMAnd, apart, clear);
            }
        }
    }
    apart
}

/// Keeps clear of the whole address, which would hold two registers from here to its use.
fn low_half(module: &Module<'_>, builder: &Builder<'_>, pointer: Value) -> Value {
    let word = module.context.int(32);
    let is_indexed = pointer.is_instruction()
        && pointer.is(Opcode::LLVMGetElementPtr)
        && pointer.operand_count() == 2
        && pointer.operand(1).ty().int_bits() >= Some(32);
    if !is_indexed {
        return builder.cast(Opcode::LLVMPtrToInt, pointer, word);
    }
    let size = word.constant(u64::from(
        module.size_of(pointer.source_element_type()) as u32
    ));
    let offset = builder.binary(
        Opcode::LLVMMul,
        builder.resize(pointer.operand(1), word),
        size,
    );
    builder.binary(
        Opcode::LLVMAdd,
        low_half(module, builder, pointer.operand(0)),
        offset,
    )
}
