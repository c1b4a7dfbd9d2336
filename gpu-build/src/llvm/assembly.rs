//! Calls to inline assembly.

use super::api::llvm;
use super::sys::{LLVMInlineAsmDialect, LLVMValueKind};
use super::{Builder, Place, Type, Value, borrowed_text};

impl Value {
    fn called_assembly(self) -> Option<Value> {
        self.callee()
            .filter(|callee| callee.is_kind(LLVMValueKind::LLVMInlineAsmValueKind))
    }

    /// The template of the inline assembly that this calls.
    pub fn assembly(self) -> Option<String> {
        let (callee, mut len) = (self.called_assembly()?, 0);
        let start = llvm!(LLVMGetInlineAsmAsmString(callee.0, &mut len));
        Some(borrowed_text(start, len))
    }

    /// Its constraints, such as `=r,0,~{memory}`.
    pub fn assembly_constraints(self) -> Option<String> {
        let (callee, mut len) = (self.called_assembly()?, 0);
        let start = llvm!(LLVMGetInlineAsmConstraintString(callee.0, &mut len));
        Some(borrowed_text(start, len))
    }

    /// Gives it another template.
    pub fn set_assembly(self, text: &str) {
        let Some((old, constraints)) = self.called_assembly().zip(self.assembly_constraints())
        else {
            return;
        };
        let new = llvm!(LLVMGetInlineAsm(
            llvm!(LLVMGetCalledFunctionType(self.0)),
            text.as_ptr().cast(),
            text.len(),
            constraints.as_ptr().cast(),
            constraints.len(),
            llvm!(LLVMGetInlineAsmHasSideEffects(old.0)),
            0,
            LLVMInlineAsmDialect::LLVMInlineAsmDialectATT,
            0
        ));
        self.set_operand(self.arguments().len() as u32, Value(new));
    }
}

impl Builder<'_> {
    /// Passes a value through empty inline assembly, which no pass can move or see through.
    pub fn disguise(&self, value: Value, constraints: &str) -> Value {
        self.assembly(value.ty(), "", constraints, &[value])
    }

    /// Keeps the optimiser from moving accesses to memory across this place.
    pub fn compiler_barrier(&self) {
        self.assembly(self.context.void(), "", "~{memory}", &[]);
    }

    /// Calls inline assembly that has side effects.
    pub fn assembly(&self, result: Type, text: &str, constraints: &str, inputs: &[Value]) -> Value {
        self.call_assembly(result, text, constraints, inputs, true)
    }

    /// Calls inline assembly that only computes its result, so that accesses can be merged across it.
    pub fn pure_assembly(
        &self,
        result: Type,
        text: &str,
        constraints: &str,
        inputs: &[Value],
    ) -> Value {
        let call = self.call_assembly(result, text, constraints, inputs, false);
        for promise in ["memory", "nounwind", "willreturn"] {
            call.add_attribute(Place::Function, promise, 0);
        }
        call
    }

    fn call_assembly(
        &self,
        result: Type,
        text: &str,
        constraints: &str,
        inputs: &[Value],
        has_effects: bool,
    ) -> Value {
        let types = Vec::from_iter(inputs.iter().map(|input| input.ty()));
        let (ty, none) = (Type::function(result, &types).0, c"".as_ptr());
        let (start, len) = (constraints.as_ptr().cast(), constraints.len());
        let dialect = LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
        let assembly = llvm!(LLVMGetInlineAsm(
            ty,
            text.as_ptr().cast(),
            text.len(),
            start,
            len,
            has_effects.into(),
            0,
            dialect,
            0
        ));
        let mut inputs = Vec::from_iter(inputs.iter().map(|input| input.0));
        let (start, len) = (inputs.as_mut_ptr(), inputs.len() as u32);
        Value(llvm!(LLVMBuildCall2(
            self.raw, ty, assembly, start, len, none
        )))
    }
}
