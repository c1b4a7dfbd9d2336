//! Basic blocks, and edits to the graph that they form.

use super::api::llvm;
use super::sys::*;
use super::{Context, Opcode, Value, linked};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Block(pub(super) LLVMBasicBlockRef);

impl Block {
    /// Adds an empty block at the end of `function`.
    pub fn append(context: &Context, function: Value) -> Block {
        Block(llvm!(LLVMAppendBasicBlockInContext(
            context.raw,
            function.0,
            c"".as_ptr()
        )))
    }

    /// Adds an empty block before this one.
    pub fn insert_before(self, context: &Context) -> Block {
        Block(llvm!(LLVMInsertBasicBlockInContext(
            context.raw,
            self.0,
            c"".as_ptr()
        )))
    }

    /// Moves it to the end of another function.
    pub fn move_to(self, function: Value) {
        llvm!(LLVMRemoveBasicBlockFromParent(self.0));
        llvm!(LLVMAppendExistingBasicBlock(function.0, self.0));
    }

    pub fn function(self) -> Value {
        Value(llvm!(LLVMGetBasicBlockParent(self.0)))
    }

    /// As the operand of a branch.
    pub fn as_value(self) -> Value {
        Value(llvm!(LLVMBasicBlockAsValue(self.0)))
    }

    pub fn instructions(self) -> Vec<Value> {
        let first = llvm!(LLVMGetFirstInstruction(self.0));
        Value::list(linked(first, |i| llvm!(LLVMGetNextInstruction(i))))
    }

    pub fn terminator(self) -> Value {
        Value(llvm!(LLVMGetBasicBlockTerminator(self.0)))
    }

    /// The first instruction that is not a phi.
    pub fn first_after_phis(self) -> Value {
        let mut instruction = Value(llvm!(LLVMGetFirstInstruction(self.0)));
        while let (true, Some(next)) = (instruction.is(Opcode::LLVMPHI), instruction.next()) {
            instruction = next;
        }
        instruction
    }

    pub fn successors(self) -> Vec<Block> {
        let terminator = self.terminator().0;
        let count = llvm!(LLVMGetNumSuccessors(terminator));
        (0..count)
            .map(|index| Block(llvm!(LLVMGetSuccessor(terminator, index))))
            .collect()
    }

    pub fn predecessors(self) -> Vec<Block> {
        let users = self.as_value().users();
        users
            .into_iter()
            .filter(|user| user.is_instruction())
            .map(Value::block)
            .collect()
    }

    /// The value that decides between several successors.
    pub fn condition(self) -> Option<Value> {
        (self.successors().len() > 1).then(|| self.terminator().operand(0))
    }

    fn redirect(self, from: Block, to: Block) {
        for (index, successor) in (0..).zip(self.successors()) {
            if successor == from {
                llvm!(LLVMSetSuccessor(self.terminator().0, index, to.0));
            }
        }
    }

    /// Moves what precedes `instruction` into a new block that jumps to the rest, and returns it.
    pub fn split_before(context: &Context, instruction: Value) -> Block {
        let tail = instruction.block();
        let head = tail.insert_before(context);
        for predecessor in tail.predecessors() {
            predecessor.redirect(tail, head);
        }
        let builder = context.builder().at_end(head);
        for moved in tail
            .instructions()
            .into_iter()
            .take_while(|i| *i != instruction)
        {
            builder.take(moved);
        }
        builder.jump(tail);
        head
    }

    /// Puts a new block on the edges from this block to `target`, and returns it.
    pub fn split_edge(self, context: &Context, target: Block) -> Block {
        let middle = Block::append(context, self.function());
        context.builder().at_end(middle).jump(target);
        self.redirect(target, middle);
        // The C API cannot edit a phi's blocks, so each phi is rebuilt.
        for phi in target
            .instructions()
            .into_iter()
            .take_while(|i| i.is(Opcode::LLVMPHI))
        {
            let (moved, mut kept): (Vec<_>, Vec<_>) = phi
                .incoming()
                .into_iter()
                .partition(|(_, from)| *from == self);
            kept.extend(moved.first().map(|(value, _)| (*value, middle)));
            phi.replace_with(context.builder().before(phi).phi(phi.ty(), &kept));
        }
        middle
    }
}
