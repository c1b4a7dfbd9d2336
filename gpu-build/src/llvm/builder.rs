//! Creates instructions.

use super::api::llvm;
use super::sys::*;
use super::{Block, Context, Opcode, Predicate, Type, Value};
use std::ffi::c_char;

pub(super) const UNNAMED: *const c_char = c"".as_ptr();

pub(crate) struct Builder<'c> {
    pub(super) raw: LLVMBuilderRef,
    pub(super) context: &'c Context,
}

fn raw_values(values: &[Value]) -> Vec<LLVMValueRef> {
    values.iter().map(|value| value.0).collect()
}

impl<'c> Builder<'c> {
    pub(super) fn new(context: &'c Context) -> Self {
        Self {
            raw: llvm!(LLVMCreateBuilderInContext(context.raw)),
            context,
        }
    }

    pub fn at_end(self, block: Block) -> Self {
        llvm!(LLVMPositionBuilderAtEnd(self.raw, block.0));
        self
    }

    /// New instructions also take the source location of `instruction`.
    pub fn before(self, instruction: Value) -> Self {
        llvm!(LLVMPositionBuilderBefore(self.raw, instruction.0));
        self
    }

    /// Ahead of the debug records of `instruction` too, which a phi must not take over.
    pub fn before_records(self, instruction: Value) -> Self {
        llvm!(LLVMPositionBuilderBeforeInstrAndDbgRecords(
            self.raw,
            instruction.0
        ));
        self
    }

    /// As early as the result of `instruction`, which is not a terminator, can be used.
    pub fn after(self, instruction: Value) -> Self {
        match instruction.next() {
            Some(next) if !next.is(Opcode::LLVMPHI) => self.before(next),
            _ => self.before(instruction.block().first_after_phis()),
        }
    }

    /// After a function's leading `alloca`s of fixed size, which must stay in its first block.
    pub fn at_start(self, function: Value) -> Self {
        let mut instruction = function.entry_block().first_after_phis();
        let is_fixed = |it: Value| it.is(Opcode::LLVMAlloca) && it.operand(0).is_constant();
        while let (true, Some(next)) = (is_fixed(instruction), instruction.next()) {
            instruction = next;
        }
        self.before(instruction)
    }

    /// New instructions take the source location of `instruction`, wherever they go.
    pub fn located_as(self, instruction: Value) -> Self {
        let location = llvm!(LLVMInstructionGetDebugLoc(instruction.0));
        llvm!(LLVMSetCurrentDebugLocation2(self.raw, location));
        self
    }

    /// Moves an instruction here.
    pub fn take(&self, instruction: Value) {
        llvm!(LLVMInstructionRemoveFromParent(instruction.0));
        llvm!(LLVMInsertIntoBuilder(self.raw, instruction.0));
    }

    /// Copies an instruction here, with other operands.
    pub fn copy(&self, instruction: Value, operands: &[Value]) -> Value {
        let copy = Value(llvm!(LLVMInstructionClone(instruction.0)));
        llvm!(LLVMInsertIntoBuilder(self.raw, copy.0));
        (0..)
            .zip(operands)
            .for_each(|(index, operand)| copy.set_operand(index, *operand));
        copy
    }

    /// Computes what a constant expression or aggregate is, from other operands.
    pub fn rebuild(&self, constant: Value, operands: &[Value]) -> Result<Value, String> {
        use Opcode::*;
        let ty = constant.ty();
        let casts = [
            LLVMAddrSpaceCast,
            LLVMPtrToInt,
            LLVMPtrToAddr,
            LLVMIntToPtr,
            LLVMBitCast,
            LLVMTrunc,
        ];
        if constant.is(LLVMGetElementPtr) {
            Ok(self.element(constant.source_element_type(), operands[0], &operands[1..]))
        } else if let Some(cast) = constant.opcode_among(&casts) {
            Ok(self.cast(cast, operands[0], ty))
        } else if let Some(opcode) = constant.opcode_among(&[LLVMAdd, LLVMSub, LLVMMul, LLVMXor]) {
            Ok(self.binary(opcode, operands[0], operands[1]))
        } else if ty.is_aggregate() {
            let insert =
                |whole, (index, part): (u32, &Value)| self.insert_member(whole, *part, index);
            Ok((0..).zip(operands).fold(ty.undefined(), insert))
        } else {
            Err(format!(
                "cannot move the variable in `{}`",
                constant.to_text()
            ))
        }
    }

    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildBinOp(
            self.raw, opcode, left.0, right.0, UNNAMED
        )))
    }

    /// Returns `value` itself if it already has the type.
    pub fn cast(&self, opcode: Opcode, value: Value, ty: Type) -> Value {
        Value(llvm!(LLVMBuildCast(
            self.raw, opcode, value.0, ty.0, UNNAMED
        )))
    }

    /// Truncates or zero-extends an integer.
    pub fn resize(&self, value: Value, ty: Type) -> Value {
        Value(llvm!(LLVMBuildIntCast2(
            self.raw, value.0, ty.0, 0, UNNAMED
        )))
    }

    /// Widens or rounds a floating-point number.
    pub fn resize_float(&self, value: Value, ty: Type) -> Value {
        Value(llvm!(LLVMBuildFPCast(self.raw, value.0, ty.0, UNNAMED)))
    }

    pub fn compare(&self, predicate: Predicate, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildICmp(
            self.raw, predicate, left.0, right.0, UNNAMED
        )))
    }

    pub fn is_nan(&self, value: Value) -> Value {
        let unordered = LLVMRealPredicate::LLVMRealUNO;
        Value(llvm!(LLVMBuildFCmp(
            self.raw, unordered, value.0, value.0, UNNAMED
        )))
    }

    /// Makes the same comparison as the `fcmp` instruction `model`.
    pub fn compare_floats_like(&self, model: Value, left: Value, right: Value) -> Value {
        let predicate = llvm!(LLVMGetFCmpPredicate(model.0));
        Value(llvm!(LLVMBuildFCmp(
            self.raw, predicate, left.0, right.0, UNNAMED
        )))
    }

    pub fn negate(&self, float: Value) -> Value {
        Value(llvm!(LLVMBuildFNeg(self.raw, float.0, UNNAMED)))
    }

    pub fn select(&self, condition: Value, yes: Value, no: Value) -> Value {
        Value(llvm!(LLVMBuildSelect(
            self.raw,
            condition.0,
            yes.0,
            no.0,
            UNNAMED
        )))
    }

    /// Turns an undefined value into an arbitrary but fixed one.
    pub fn freeze(&self, value: Value) -> Value {
        Value(llvm!(LLVMBuildFreeze(self.raw, value.0, UNNAMED)))
    }

    pub fn phi(&self, ty: Type, incoming: &[(Value, Block)]) -> Value {
        let phi = Value(llvm!(LLVMBuildPhi(self.raw, ty.0, UNNAMED)));
        for (value, block) in incoming {
            phi.add_incoming(*value, *block);
        }
        phi
    }

    pub fn alloca(&self, ty: Type) -> Value {
        Value(llvm!(LLVMBuildAlloca(self.raw, ty.0, UNNAMED)))
    }

    pub fn alloca_array(&self, ty: Type, len: Value) -> Value {
        Value(llvm!(LLVMBuildArrayAlloca(self.raw, ty.0, len.0, UNNAMED)))
    }

    pub fn load(&self, ty: Type, address: Value) -> Value {
        Value(llvm!(LLVMBuildLoad2(self.raw, ty.0, address.0, UNNAMED)))
    }

    pub fn store(&self, value: Value, address: Value) -> Value {
        Value(llvm!(LLVMBuildStore(self.raw, value.0, address.0)))
    }

    pub fn copy_memory(&self, to: Value, from: Value, size: u64, align: u64) {
        let (size, align) = (self.context.int(64).constant(size).0, align as u32);
        llvm!(LLVMBuildMemCpy(self.raw, to.0, align, from.0, align, size));
    }

    /// Makes a `memcpy` again, from an address that may be in another address space.
    pub fn copy_memory_like(&self, copy: Value, from: Value) {
        let align = |index| {
            let promised = copy.int_attribute(super::Place::Param(index), "align");
            promised.unwrap_or(1) as u32
        };
        let (to, size) = (copy.operand(0).0, copy.operand(2).0);
        llvm!(LLVMBuildMemCpy(
            self.raw,
            to,
            align(0),
            from.0,
            align(1),
            size
        ));
    }

    /// An address within the object that `base` points into.
    pub fn element(&self, ty: Type, base: Value, indices: &[Value]) -> Value {
        let mut indices = raw_values(indices);
        let (start, len) = (indices.as_mut_ptr(), indices.len() as u32);
        Value(llvm!(LLVMBuildInBoundsGEP2(
            self.raw, ty.0, base.0, start, len, UNNAMED
        )))
    }

    /// The same, but it may lie anywhere.
    pub fn any_element(&self, ty: Type, base: Value, indices: &[Value]) -> Value {
        let mut indices = raw_values(indices);
        let (start, len) = (indices.as_mut_ptr(), indices.len() as u32);
        Value(llvm!(LLVMBuildGEP2(
            self.raw, ty.0, base.0, start, len, UNNAMED
        )))
    }

    /// `base` plus a number of bytes.
    pub fn offset(&self, base: Value, bytes: i64) -> Value {
        self.element(
            self.context.int(8),
            base,
            &[self.context.int(64).constant(bytes as u64)],
        )
    }

    pub fn insert_member(&self, aggregate: Value, member: Value, index: u32) -> Value {
        Value(llvm!(LLVMBuildInsertValue(
            self.raw,
            aggregate.0,
            member.0,
            index,
            UNNAMED
        )))
    }

    pub fn call(&self, function: Value, arguments: &[Value]) -> Value {
        let (ty, mut arguments) = (function.value_type().0, raw_values(arguments));
        let (start, len) = (arguments.as_mut_ptr(), arguments.len() as u32);
        Value(llvm!(LLVMBuildCall2(
            self.raw, ty, function.0, start, len, UNNAMED
        )))
    }

    pub fn jump(&self, target: Block) {
        llvm!(LLVMBuildBr(self.raw, target.0));
    }

    pub fn branch(&self, condition: Value, yes: Block, no: Block) {
        llvm!(LLVMBuildCondBr(self.raw, condition.0, yes.0, no.0));
    }

    pub fn switch(&self, value: Value, otherwise: Block) -> Value {
        Value(llvm!(LLVMBuildSwitch(self.raw, value.0, otherwise.0, 0)))
    }

    pub fn unreachable(&self) {
        llvm!(LLVMBuildUnreachable(self.raw));
    }

    /// Returns a value.
    pub fn give(&self, result: Value) {
        llvm!(LLVMBuildRet(self.raw, result.0));
    }

    /// Returns from `function`, with zero if it has a result.
    pub fn leave(&self, function: Value) {
        match function.value_type().result() {
            ty if ty.is_void() => llvm!(LLVMBuildRetVoid(self.raw)),
            ty => llvm!(LLVMBuildRet(self.raw, ty.zero().0)),
        };
    }
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        llvm!(LLVMDisposeBuilder(self.raw));
    }
}
