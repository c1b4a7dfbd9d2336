//! The details of instructions that address memory.

use super::api::llvm;
use super::{Opcode, Value};
use llvm_sys::LLVMAtomicOrdering;

impl Value {
    /// Whether a load, a store or an atomic operation orders the accesses before it.
    pub fn releases(self) -> bool {
        let ordering = match self.is(Opcode::LLVMAtomicCmpXchg) {
            true => llvm!(LLVMGetCmpXchgSuccessOrdering(self.0)),
            false => llvm!(LLVMGetOrdering(self.0)),
        };
        ordering >= LLVMAtomicOrdering::LLVMAtomicOrderingRelease as u32
    }

    /// Whether a fence only restrains the compiler.
    pub fn is_single_threaded(self) -> bool {
        llvm!(LLVMIsAtomicSingleThread(self.0)) != 0
    }

    /// Sets the alignment that a call promises for a pointer argument.
    pub fn set_argument_alignment(self, index: u32, bytes: u64) {
        llvm!(LLVMSetInstrParamAlignment(self.0, index + 1, bytes as u32));
    }

    /// The constant that a `getelementptr` adds, in the form that the optimiser gives it.
    pub fn byte_offset(self) -> Option<i64> {
        let counts_bytes = self.is(Opcode::LLVMGetElementPtr)
            && self.operand_count() == 2
            && self.source_element_type().int_bits() == Some(8);
        counts_bytes.then(|| self.operand(1).as_signed_int())?
    }

    /// Lets a `getelementptr` instruction leave its object.
    pub fn allow_any_offset(self) {
        llvm!(LLVMGEPSetNoWrapFlags(self.0, 0));
    }
}
