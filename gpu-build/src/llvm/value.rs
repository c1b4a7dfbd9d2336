//! Values: constants, globals, functions and instructions.

use super::api::llvm;
use super::sys::*;
use super::{
    AtomicOp, Block, Linkage, Opcode, Place, Predicate, Type, borrowed_text, linked, take_message,
};
use gpu_descriptor::Location;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Value(pub(super) LLVMValueRef);

/// Any value.
impl Value {
    pub(super) fn optional(raw: LLVMValueRef) -> Option<Value> {
        (!raw.is_null()).then_some(Value(raw))
    }

    pub(super) fn list(raw: Vec<LLVMValueRef>) -> Vec<Value> {
        raw.into_iter().map(Value).collect()
    }

    pub(super) fn is_kind(self, kind: LLVMValueKind) -> bool {
        llvm!(LLVMGetValueKind(self.0)) == kind as u32
    }

    pub fn is_instruction(self) -> bool {
        self.is_kind(LLVMValueKind::LLVMInstructionValueKind)
    }

    pub fn is_function(self) -> bool {
        self.is_kind(LLVMValueKind::LLVMFunctionValueKind)
    }

    pub fn is_variable(self) -> bool {
        self.is_kind(LLVMValueKind::LLVMGlobalVariableValueKind)
    }

    pub fn is_expression(self) -> bool {
        self.is_kind(LLVMValueKind::LLVMConstantExprValueKind)
    }

    /// Whether it is `undef` or `poison`.
    pub fn is_undefined(self) -> bool {
        llvm!(LLVMIsUndef(self.0)) != 0
    }

    pub fn is_constant(self) -> bool {
        llvm!(LLVMIsConstant(self.0)) != 0
    }

    /// The opcode of an instruction or a constant expression, as an integer. Otherwise 0.
    fn raw_opcode(self) -> u32 {
        match llvm!(LLVMGetInstructionOpcode(self.0)) {
            0 if self.is_expression() => llvm!(LLVMGetConstOpcode(self.0)),
            opcode => opcode,
        }
    }

    /// Whether it is an instruction or a constant expression with this opcode.
    pub fn is(self, opcode: Opcode) -> bool {
        self.raw_opcode() == opcode as u32
    }

    /// Its opcode, if that is among `opcodes`.
    pub fn opcode_among(self, opcodes: &[Opcode]) -> Option<Opcode> {
        let raw = self.raw_opcode();
        opcodes.iter().copied().find(|opcode| *opcode as u32 == raw)
    }

    /// The value of an integer constant of at most 64 bits, zero-extended.
    pub fn as_int(self) -> Option<u64> {
        (self.is_kind(LLVMValueKind::LLVMConstantIntValueKind) && self.ty().int_bits()? <= 64)
            .then(|| llvm!(LLVMConstIntGetZExtValue(self.0)))
    }

    /// The same, sign-extended.
    pub fn as_signed_int(self) -> Option<i64> {
        self.as_int()
            .map(|_| llvm!(LLVMConstIntGetSExtValue(self.0)))
    }

    /// A vector that holds this constant in each lane.
    pub fn repeated(self, lanes: u64) -> Value {
        let mut lanes = vec![self.0; lanes as usize];
        Value(llvm!(LLVMConstVector(
            lanes.as_mut_ptr(),
            lanes.len() as u32
        )))
    }

    /// The text of the string literal that this pointer refers to.
    pub fn as_string_literal(self) -> Option<String> {
        let object = self.underlying_object();
        let data = object.is_variable().then(|| object.initializer())??;
        if !data.is_kind(LLVMValueKind::LLVMConstantDataArrayValueKind) {
            return Some(String::new());
        }
        let mut len = 0;
        (llvm!(LLVMIsConstantString(data.0)) != 0).then(|| {
            let start = llvm!(LLVMGetAsString(data.0, &mut len));
            borrowed_text(start, len).trim_end_matches('\0').to_owned()
        })
    }

    /// For a parameter, its function and its place there.
    pub fn parameter_of(self) -> Option<(Value, Place)> {
        let is_parameter = self.is_kind(LLVMValueKind::LLVMArgumentValueKind);
        let function = is_parameter.then(|| Value(llvm!(LLVMGetParamParent(self.0))))?;
        let index = function.params().iter().position(|param| *param == self)?;
        Some((function, Place::Param(index)))
    }

    /// Of a metadata node. Null operands are left out.
    pub fn node_operands(self) -> Vec<Value> {
        let count = llvm!(LLVMGetMDNodeNumOperands(self.0));
        let mut operands = vec![std::ptr::null_mut(); count as usize];
        llvm!(LLVMGetMDNodeOperands(self.0, operands.as_mut_ptr()));
        operands.into_iter().filter_map(Value::optional).collect()
    }

    /// The text of a metadata string.
    pub fn as_metadata_string(self) -> String {
        let mut len = 0;
        let start = llvm!(LLVMGetMDString(self.0, &mut len));
        borrowed_text(start, len as usize)
    }

    pub fn ty(self) -> Type {
        Type(llvm!(LLVMTypeOf(self.0)))
    }

    pub fn name(self) -> String {
        let mut len = 0;
        let start = llvm!(LLVMGetValueName2(self.0, &mut len));
        borrowed_text(start, len)
    }

    pub fn set_name(self, name: &str) {
        llvm!(LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
    }

    pub fn to_text(self) -> String {
        take_message(llvm!(LLVMPrintValueToString(self.0)))
    }

    /// The users of an instruction, an argument or a global, once per use.
    pub fn users(self) -> Vec<Value> {
        let uses = linked(llvm!(LLVMGetFirstUse(self.0)), |u| llvm!(LLVMGetNextUse(u)));
        uses.into_iter()
            .map(|u| Value(llvm!(LLVMGetUser(u))))
            .collect()
    }

    pub fn replace_uses_with(self, new: Value) {
        llvm!(LLVMReplaceAllUsesWith(self.0, new.0));
    }

    /// Follows a pointer back through offsets and casts.
    pub fn underlying_object(self) -> Value {
        let steps = [
            Opcode::LLVMGetElementPtr,
            Opcode::LLVMAddrSpaceCast,
            Opcode::LLVMBitCast,
        ];
        let mut pointer = self;
        // Unreachable code can hold a cycle.
        for _ in 0..64 {
            if pointer.opcode_among(&steps).is_none() {
                break;
            }
            pointer = pointer.operand(0);
        }
        pointer
    }
}

/// An instruction or a constant.
impl Value {
    pub fn operand_count(self) -> u32 {
        llvm!(LLVMGetNumOperands(self.0)) as u32
    }

    pub fn operand(self, index: u32) -> Value {
        Value(llvm!(LLVMGetOperand(self.0, index)))
    }

    pub fn operands(self) -> Vec<Value> {
        (0..self.operand_count())
            .map(|index| self.operand(index))
            .collect()
    }

    /// Of a `getelementptr`.
    pub fn source_element_type(self) -> Type {
        Type(llvm!(LLVMGetGEPSourceElementType(self.0)))
    }

    /// A member of a constant struct or array.
    pub fn element(self, index: u32) -> Option<Value> {
        Value::optional(llvm!(LLVMGetAggregateElement(self.0, index)))
    }

    /// All the members of a constant struct or array, zeros included.
    pub fn members(self) -> impl Iterator<Item = Value> {
        (0..).map_while(move |index| self.element(index))
    }

    /// The functions and variables that a constant mentions, itself included.
    pub fn collect_globals(self, globals: &mut Vec<Value>) {
        if self.is_function() || self.is_variable() {
            globals.push(self);
        } else if self.is_constant() {
            self.operands()
                .into_iter()
                .for_each(|operand| operand.collect_globals(globals));
        }
    }
}

/// A function or a variable.
impl Value {
    pub fn is_declaration(self) -> bool {
        llvm!(LLVMIsDeclaration(self.0)) != 0
    }

    /// The type of the function, or of the variable's contents.
    pub fn value_type(self) -> Type {
        Type(llvm!(LLVMGlobalGetValueType(self.0)))
    }

    /// Sets the linkage, with default visibility and no comdat.
    pub fn set_linkage(self, linkage: Linkage) {
        llvm!(LLVMSetVisibility(
            self.0,
            LLVMVisibility::LLVMDefaultVisibility
        ));
        llvm!(LLVMSetLinkage(self.0, linkage));
        llvm!(LLVMSetComdat(self.0, std::ptr::null_mut()));
    }

    /// Makes it visible to the driver, and binds the module's own references to it.
    pub fn export(self) {
        self.set_linkage(Linkage::LLVMExternalLinkage);
        llvm!(LLVMSetVisibility(
            self.0,
            LLVMVisibility::LLVMProtectedVisibility
        ));
    }

    /// Whether it has no symbol, as with the constants that a compiler makes up.
    pub fn is_private(self) -> bool {
        llvm!(LLVMGetLinkage(self.0)) == Linkage::LLVMPrivateLinkage as u32
    }

    pub fn is_exported(self) -> bool {
        llvm!(LLVMGetLinkage(self.0)) == Linkage::LLVMExternalLinkage as u32
    }

    /// Of a variable, an `alloca`, a load or a store. 0 if none is given.
    pub fn alignment(self) -> u64 {
        llvm!(LLVMGetAlignment(self.0)).into()
    }

    pub fn set_alignment(self, bytes: u64) {
        llvm!(LLVMSetAlignment(self.0, bytes as u32));
    }

    pub fn initializer(self) -> Option<Value> {
        Value::optional(llvm!(LLVMGetInitializer(self.0)))
    }

    pub fn is_read_only(self) -> bool {
        llvm!(LLVMIsGlobalConstant(self.0)) != 0
    }

    pub fn set_read_only(self) {
        llvm!(LLVMSetGlobalConstant(self.0, 1));
    }

    /// Tells the optimiser that the host may write this variable.
    pub fn set_host_writable(self) {
        llvm!(LLVMSetGlobalConstant(self.0, 0));
        llvm!(LLVMSetExternallyInitialized(self.0, 1));
    }

    pub fn is_thread_local(self) -> bool {
        llvm!(LLVMIsThreadLocal(self.0)) != 0
    }

    pub fn set_thread_local(self) {
        llvm!(LLVMSetThreadLocal(self.0, 1));
    }

    /// Deletes a function or a variable. What still mentions it gets an undefined address.
    pub fn delete(self) {
        self.replace_uses_with(self.ty().undefined());
        if self.is_function() {
            llvm!(LLVMDeleteFunction(self.0));
        } else {
            llvm!(LLVMDeleteGlobal(self.0));
        }
    }
}

/// A function.
impl Value {
    pub fn params(self) -> Vec<Value> {
        let count = llvm!(LLVMCountParams(self.0));
        (0..count)
            .map(|index| Value(llvm!(LLVMGetParam(self.0, index))))
            .collect()
    }

    pub fn blocks(self) -> Vec<Block> {
        let first = llvm!(LLVMGetFirstBasicBlock(self.0));
        linked(first, |b| llvm!(LLVMGetNextBasicBlock(b)))
            .into_iter()
            .map(Block)
            .collect()
    }

    pub fn entry_block(self) -> Block {
        Block(llvm!(LLVMGetEntryBasicBlock(self.0)))
    }

    pub fn instructions(self) -> Vec<Value> {
        self.blocks()
            .into_iter()
            .flat_map(Block::instructions)
            .collect()
    }

    /// The instructions that call it directly.
    pub fn calls(self) -> Vec<Value> {
        let mut users = self.users();
        users.retain(|user| user.callee() == Some(self));
        users
    }

    pub fn is_intrinsic(self) -> bool {
        self.is_function() && llvm!(LLVMGetIntrinsicID(self.0)) != 0
    }

    pub fn calling_convention(self) -> u32 {
        llvm!(LLVMGetFunctionCallConv(self.0))
    }

    pub fn set_calling_convention(self, convention: u32) {
        llvm!(LLVMSetFunctionCallConv(self.0, convention));
    }
}

/// An instruction.
impl Value {
    pub fn block(self) -> Block {
        Block(llvm!(LLVMGetInstructionParent(self.0)))
    }

    pub fn next(self) -> Option<Value> {
        Value::optional(llvm!(LLVMGetNextInstruction(self.0)))
    }

    pub fn set_operand(self, index: u32, value: Value) {
        llvm!(LLVMSetOperand(self.0, index, value.0));
    }

    /// What a call calls: a function, inline assembly or a pointer. `None` for any other value.
    pub fn callee(self) -> Option<Value> {
        self.is(Opcode::LLVMCall)
            .then(|| Value(llvm!(LLVMGetCalledValue(self.0))))
    }

    /// Takes back a call's promise to leave its caller's stack alone.
    pub fn remove_tail_mark(self) {
        llvm!(LLVMSetTailCall(self.0, 0));
    }

    /// Makes a call use the calling convention of `function`.
    pub fn follow_convention_of(self, function: Value) {
        llvm!(LLVMSetInstructionCallConv(
            self.0,
            function.calling_convention()
        ));
    }

    /// Whether it is a call that must reuse its caller's frame, and so have its caller's type.
    pub fn is_forced_tail_call(self) -> bool {
        let forced = LLVMTailCallKind::LLVMTailCallKindMustTail;
        self.is(Opcode::LLVMCall) && llvm!(LLVMGetTailCallKind(self.0)) == forced as u32
    }

    /// Where it is in the source, if that is known. Also works for a function.
    pub fn location(self) -> Option<Location> {
        let mut len = 0;
        let start = llvm!(LLVMGetDebugLocFilename(self.0, &mut len));
        let file = borrowed_text(start, len as usize);
        let line = llvm!(LLVMGetDebugLocLine(self.0));
        (line != 0).then(|| Location {
            file: file.trim_start_matches("./").to_owned(),
            line,
        })
    }

    /// Lets a floating-point sum or product be fused with another.
    pub fn allow_contraction(self) {
        const CONTRACT: u32 = 1 << 5;
        llvm!(LLVMSetFastMathFlags(self.0, CONTRACT));
    }

    /// Of a load or a store.
    pub fn is_volatile(self) -> bool {
        llvm!(LLVMGetVolatile(self.0)) != 0
    }

    pub fn set_volatile(self) -> Value {
        llvm!(LLVMSetVolatile(self.0, 1));
        self
    }

    /// Of a load or a store.
    pub fn is_atomic(self) -> bool {
        llvm!(LLVMGetOrdering(self.0)) != 0
    }

    /// Whether an atomic operation orders no other access.
    pub fn is_relaxed(self) -> bool {
        llvm!(LLVMGetOrdering(self.0)) <= LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic as u32
    }

    /// Whether an `atomicrmw` does this operation.
    pub fn is_atomic_op(self, op: AtomicOp) -> bool {
        llvm!(LLVMGetAtomicRMWBinOp(self.0)) == op as u32
    }

    /// Of an `icmp`.
    pub fn predicate(self) -> Predicate {
        llvm!(LLVMGetICmpPredicate(self.0))
    }

    /// For an `icmp` or an `fcmp` that asks whether two values are equal, its result if they are.
    pub fn result_if_equal(self) -> Option<bool> {
        use super::sys::LLVMRealPredicate::*;
        if self.is(Opcode::LLVMICmp) {
            let is_equal = self.predicate() == Predicate::LLVMIntEQ;
            return (is_equal || self.predicate() == Predicate::LLVMIntNE).then_some(is_equal);
        }
        match llvm!(LLVMGetFCmpPredicate(self.0)) {
            LLVMRealOEQ | LLVMRealUEQ => Some(true),
            LLVMRealONE | LLVMRealUNE => Some(false),
            _ => None,
        }
    }

    /// Whether the operands of an `or` share no bit, which makes it a sum.
    pub fn is_disjoint(self) -> bool {
        llvm!(LLVMGetIsDisjoint(self.0)) != 0
    }

    /// Lets it round as freely as `model` may, if both are floating-point instructions.
    pub fn take_float_flags(self, model: Value) {
        let has_flags =
            |it: Value| it.is_instruction() && llvm!(LLVMCanValueUseFastMathFlags(it.0)) != 0;
        if has_flags(self) && has_flags(model) {
            llvm!(LLVMSetFastMathFlags(
                self.0,
                llvm!(LLVMGetFastMathFlags(model.0))
            ));
        }
    }

    /// Of an `alloca`.
    pub fn allocated_type(self) -> Type {
        Type(llvm!(LLVMGetAllocatedType(self.0)))
    }

    /// The values of a phi, with the blocks that they come from.
    pub fn incoming(self) -> Vec<(Value, Block)> {
        let from = |index| Block(llvm!(LLVMGetIncomingBlock(self.0, index)));
        (0..self.operand_count())
            .map(|index| (self.operand(index), from(index)))
            .collect()
    }

    /// Adds a value to a phi.
    pub fn add_incoming(self, mut value: Value, mut from: Block) {
        llvm!(LLVMAddIncoming(self.0, &mut value.0, &mut from.0, 1));
    }

    /// Adds a case to a `switch`.
    pub fn add_case(self, value: Value, target: Block) {
        llvm!(LLVMAddCase(self.0, value.0, target.0));
    }

    pub fn erase(self) {
        llvm!(LLVMInstructionEraseFromParent(self.0));
    }

    pub fn replace_with(self, new: Value) {
        self.replace_uses_with(new);
        self.erase();
    }
}
