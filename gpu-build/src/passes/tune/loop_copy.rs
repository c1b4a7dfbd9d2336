//! Gives a loop a twin, which runs in its place where a condition holds.

use crate::llvm::{Block, Cfg, Context, Opcode, Place, Value};
use std::collections::HashMap;
use std::ops::Range;

/// LLVM's passes that bring a function's loops into the form that [`Loop::copy_if`] needs.
pub(super) const PREPARATION: &str = "function(loop-simplify,lcssa)";

/// A loop with none inside it, entered by one edge.
pub(super) struct Loop {
    /// The block that this edge leaves.
    pub before: Block,
    /// The head is first, and each block comes after those that lead to it.
    pub blocks: Vec<Block>,
}

impl Loop {
    pub fn innermost(cfg: &Cfg) -> impl Iterator<Item = Self> {
        // LLVM's passes skip such a function, so it cannot be prepared.
        let is_skipped = (cfg.blocks[0].function()).has_attribute(Place::Function, "optnone");
        let ranges = cfg.loops.iter().filter(move |_| !is_skipped);
        ranges.filter_map(|range| Self::new(cfg, range))
    }

    fn new(cfg: &Cfg, range: &Range<usize>) -> Option<Self> {
        let is_plain = |block: usize| {
            let earlier = range.start..block;
            cfg.predecessors[block]
                .iter()
                .all(|it| earlier.contains(it))
        };
        let mut entries = cfg.predecessors[range.start].clone();
        entries.retain(|from| !range.contains(from));
        (entries.len() == 1 && range.clone().skip(1).all(is_plain)).then(|| Self {
            before: cfg.blocks[entries[0]],
            blocks: cfg.blocks[range.clone()].to_vec(),
        })
    }

    pub fn contains(&self, value: Value) -> bool {
        value.is_instruction() && self.blocks.contains(&value.block())
    }

    pub fn instructions(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|block| block.instructions())
    }

    /// Returns the twin of each instruction. The function must have had its [`PREPARATION`], after
    /// which `before` leads nowhere else, and only phis use the loop's values outside it.
    pub fn copy_if(&self, context: &Context, condition: Value) -> HashMap<Value, Value> {
        let head = self.blocks[0];
        let twin_of = |block: &Block| (*block, head.insert_before(context));
        let blocks: HashMap<_, _> = self.blocks.iter().map(twin_of).collect();
        let as_values = |(old, new): (&Block, &Block)| (old.as_value(), new.as_value());
        let mut twins: HashMap<_, _> = blocks.iter().map(as_values).collect();
        let get = |twins: &HashMap<_, _>, value| *twins.get(&value).unwrap_or(&value);

        for instruction in self.instructions() {
            let builder = context.builder().at_end(blocks[&instruction.block()]);
            let twin = if instruction.is(Opcode::LLVMPHI) {
                builder.phi(instruction.ty(), &[])
            } else {
                let operands = instruction.operands().into_iter();
                let operands = Vec::from_iter(operands.map(|it| get(&twins, it)));
                builder.copy(instruction, &operands)
            };
            twins.insert(instruction, twin);
        }

        let mut reached = Vec::new();
        for block in self.blocks.iter().flat_map(|block| block.successors()) {
            reached.extend((!reached.contains(&block)).then_some(block));
        }
        let instructions = reached.into_iter().flat_map(Block::instructions);
        for phi in instructions.filter(|it| it.is(Opcode::LLVMPHI)) {
            for (value, from) in phi.incoming() {
                let twin = blocks.get(&from).copied();
                if let Some(from) =
                    twin.or((from == self.before && self.contains(phi)).then_some(from))
                {
                    get(&twins, phi).add_incoming(get(&twins, value), from);
                }
            }
        }
        self.before.terminator().erase();
        let builder = context.builder().at_end(self.before);
        builder.branch(condition, blocks[&head], head);
        twins
    }
}
