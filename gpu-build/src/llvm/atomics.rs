//! Atomic instructions.

use super::api::llvm;
use super::sys::LLVMAtomicOrdering::{self, *};
use super::{Builder, Value};
use std::ffi::c_uint;

impl Value {
    /// Whether an atomic operation must hold for the host and for other devices too.
    pub fn has_system_scope(self) -> bool {
        // The C API of LLVM 19 cannot read a scope.
        let text = self.to_text();
        !text.contains("syncscope(") || text.contains("syncscope(\"one-as\")")
    }

    fn ordering(self) -> LLVMAtomicOrdering {
        let stronger = [
            LLVMAtomicOrderingAcquire,
            LLVMAtomicOrderingRelease,
            LLVMAtomicOrderingAcquireRelease,
            LLVMAtomicOrderingSequentiallyConsistent,
        ];
        let raw = llvm!(LLVMGetOrdering(self.0));
        let found = stronger.into_iter().find(|it| *it as c_uint == raw);
        found.unwrap_or(LLVMAtomicOrderingMonotonic)
    }

    /// Makes a load, a store or an `atomicrmw` a relaxed atomic one. A plain one gets system scope.
    pub fn set_relaxed(self) -> Value {
        llvm!(LLVMSetOrdering(self.0, LLVMAtomicOrderingMonotonic));
        self
    }
}

impl Builder<'_> {
    /// A `cmpxchg` with system scope, and the address and ordering of an `atomicrmw`. Returns what
    /// the memory held.
    pub fn compare_exchange_like(&self, update: Value, expected: Value, desired: Value) -> Value {
        let pair = llvm!(LLVMBuildAtomicCmpXchg(
            self.raw,
            update.operand(0).0,
            expected.0,
            desired.0,
            update.ordering(),
            LLVMAtomicOrderingMonotonic,
            0
        ));
        self.extract_member(Value(pair), 0)
    }
}
