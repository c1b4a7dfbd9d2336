//! The details of instructions that address memory.

use super::api::llvm;
use super::sys::LLVMAtomicOrdering;
use super::{Module, Opcode, Type, Value};
use std::collections::HashSet;

impl Module<'_> {
    /// What a `getelementptr` adds to its base: multiples of its indices, and a constant.
    pub fn offset_parts(&self, element: Value) -> Option<(Vec<(Value, u64)>, u64)> {
        let operands = element.operands();
        let (mut ty, mut offset) = (element.source_element_type(), 0u64);
        let mut multiples = Vec::from_iter(operands.get(1).map(|it| (*it, self.size_of(ty))));
        for index in operands.into_iter().skip(2) {
            if let Some(item) = ty.array_element() {
                ty = item;
                multiples.push((index, self.size_of(ty)));
            } else {
                let member = index.as_int().filter(|_| ty.is_aggregate())? as u32;
                offset += self.member_offset(ty, member);
                ty = ty.undefined().element(member)?.ty();
            }
        }
        Some((multiples, offset))
    }

    /// Of a struct.
    pub fn member_offset(&self, ty: Type, member: u32) -> u64 {
        let layout = llvm!(LLVMGetModuleDataLayout(self.raw));
        llvm!(LLVMOffsetOfElement(layout, ty.0, member))
    }
}

impl Value {
    /// The objects that a pointer may lead into, where branches and loops choose among several.
    pub fn underlying_objects(self) -> Vec<Value> {
        let (mut pending, mut seen, mut objects) = (vec![self], HashSet::new(), Vec::new());
        while let Some(object) = pending.pop().map(Value::underlying_object) {
            match object.opcode_among(&[Opcode::LLVMPHI, Opcode::LLVMSelect]) {
                _ if !seen.insert(object) => {}
                Some(Opcode::LLVMPHI) => pending.extend(object.operands()),
                Some(_) => pending.extend(&object.operands()[1..]),
                None => objects.push(object),
            }
        }
        objects
    }

    /// Whether an address is at a constant offset from its base.
    pub fn is_field(self) -> bool {
        !self.is(Opcode::LLVMGetElementPtr) || {
            let operands = self.operands();
            operands[1..].iter().all(|index| index.is_constant()) && operands[0].is_field()
        }
    }

    /// For a load or a store, its address and the type that it moves.
    pub fn access(self) -> Option<(Value, Type)> {
        match self.opcode_among(&[Opcode::LLVMLoad, Opcode::LLVMStore])? {
            Opcode::LLVMLoad => Some((self.operand(0), self.ty())),
            _ => Some((self.operand(1), self.operand(0).ty())),
        }
    }

    /// Whether a load, a store or an atomic operation orders the accesses before it.
    pub fn releases(self) -> bool {
        let ordering = match self.is(Opcode::LLVMAtomicCmpXchg) {
            true => llvm!(LLVMGetCmpXchgSuccessOrdering(self.0)),
            false => llvm!(LLVMGetOrdering(self.0)),
        };
        ordering >= LLVMAtomicOrdering::LLVMAtomicOrderingRelease as u32
    }

    /// Whether it is a fence, or an atomic operation that is more than relaxed.
    pub fn orders_others(self) -> bool {
        use Opcode::*;
        match self.opcode_among(&[
            LLVMLoad,
            LLVMStore,
            LLVMAtomicRMW,
            LLVMAtomicCmpXchg,
            LLVMFence,
        ]) {
            Some(LLVMFence) => true,
            Some(LLVMAtomicCmpXchg) => {
                let success = llvm!(LLVMGetCmpXchgSuccessOrdering(self.0));
                let failure = llvm!(LLVMGetCmpXchgFailureOrdering(self.0));
                success.max(failure) > LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic as u32
            }
            Some(_) => !self.is_relaxed(),
            None => false,
        }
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

    /// Whether it is an `alloca` of just one value of its type, rather than of a run-time count.
    pub fn is_single_alloca(self) -> bool {
        self.is(Opcode::LLVMAlloca) && self.operand(0).as_int() == Some(1)
    }

    /// Whether a `getelementptr` is marked `inbounds`.
    pub fn stays_in_bounds(self) -> bool {
        llvm!(LLVMIsInBounds(self.0)) != 0
    }

    /// Lets a `getelementptr` instruction leave its object.
    pub fn allow_any_offset(self) {
        llvm!(LLVMGEPSetNoWrapFlags(self.0, 0));
    }
}
