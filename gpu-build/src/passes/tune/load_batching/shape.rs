//! Loops whose course is known before they touch memory.

use crate::llvm::{Block, Cfg, Opcode, Value};
use crate::passes::tune::guarded_loads::Guard;
use std::collections::HashSet;
use std::ops::Range;

/// Larger bodies have enough other work to do while they wait.
const MOST_INSTRUCTIONS: usize = 100;

/// An innermost loop, entered by one edge and left only from its last block.
pub(super) struct Loop {
    /// From the head to the latch. Every edge between them goes forward, but the latch's.
    pub blocks: Vec<Block>,
    /// The blocks that every iteration runs.
    pub certain: HashSet<Block>,
    /// Of all the blocks, in order.
    pub instructions: Vec<Value>,
    /// The latch's condition.
    pub condition: Value,
    /// The instructions that cannot be evaluated for an iteration before it starts.
    late: HashSet<Value>,
}

impl Loop {
    pub fn new(cfg: &Cfg, range: Range<usize>) -> Option<Self> {
        let (head, latch) = (range.start, range.end - 1);
        let forward = |from: usize| {
            cfg.successors[from]
                .iter()
                .all(|to| (from + 1..=latch).contains(to))
        };
        let from_inside = |to: usize| cfg.predecessors[to].iter().all(|from| range.contains(from));
        let simple = (head..latch).all(|block| forward(block) && from_inside(block + 1))
            && cfg.blocks[head].predecessors().len() == 2
            && matches!(cfg.successors[latch][..], [a, b]
                if (a == head && !range.contains(&b)) || (b == head && !range.contains(&a)))
            && cfg.blocks[latch].terminator().is(Opcode::LLVMBr);
        if !simple {
            return None;
        }
        let blocks = cfg.blocks[range.clone()].to_vec();
        let instructions: Vec<_> = blocks.iter().flat_map(|b| b.instructions()).collect();
        if instructions.len() > MOST_INSTRUCTIONS {
            return None;
        }
        // A block can be skipped exactly when an edge leaps over it.
        let leaps_over = |block| {
            cfg.successors[head..block]
                .iter()
                .flatten()
                .any(|to| *to > block)
        };
        let certain = range.filter(|block| !leaps_over(*block));
        let mut shape = Self {
            certain: certain.map(|block| cfg.blocks[block]).collect(),
            condition: cfg.blocks[latch].condition()?,
            blocks,
            instructions,
            late: HashSet::new(),
        };
        shape.find_late();
        shape.is_foreseeable(shape.condition).then_some(shape)
    }

    pub fn head(&self) -> Block {
        self.blocks[0]
    }

    pub fn latch(&self) -> Block {
        self.blocks[self.blocks.len() - 1]
    }

    pub fn contains(&self, value: Value) -> bool {
        value.is_instruction() && self.blocks.contains(&value.block())
    }

    /// Whether its value in coming iterations follows from the head's phis by arithmetic alone.
    pub fn is_foreseeable(&self, value: Value) -> bool {
        !self.late.contains(&value)
    }

    /// The conditions, outermost first, and the value that each must have for a block to run. `None`
    /// unless all are foreseeable.
    pub fn guards_of(&self, block: Block) -> Option<Vec<Guard>> {
        if self.certain.contains(&block) {
            return Some(Vec::new());
        }
        let [before] = block.predecessors()[..] else {
            return None;
        };
        let is_branch = before.terminator().is(Opcode::LLVMBr);
        let condition = before
            .condition()
            .filter(|it| is_branch && self.is_foreseeable(*it))?;
        let mut guards = self.guards_of(before)?;
        guards.push((condition, before.successors()[0] == block));
        Some(guards)
    }

    /// The values that one iteration hands to the next.
    pub fn carried(&self) -> impl Iterator<Item = Value> {
        let instructions = self.instructions.iter().copied();
        instructions.take_while(|instruction| instruction.is(Opcode::LLVMPHI))
    }

    fn find_late(&mut self) {
        let impure = self.instructions.iter().skip(self.carried().count());
        let mut pending: Vec<_> = impure
            .copied()
            .filter(|i| !i.is_plain_arithmetic())
            .collect();
        while let Some(instruction) = pending.pop() {
            if self.contains(instruction) && self.late.insert(instruction) {
                pending.extend(instruction.users());
            }
        }
    }
}
