//! What the branch that closes a loop tells the optimiser.

use super::Value;
use super::api::llvm;
use std::ffi::c_uint;
use std::ptr::null_mut;

impl Value {
    /// Names such as `llvm.loop.unroll.disable`.
    pub fn loop_hints(self) -> Vec<String> {
        let hints = Value::optional(llvm!(LLVMGetMetadata(self.0, self.hint_kind())));
        // The first operand is the node itself.
        let hints = hints.into_iter().flat_map(Value::node_operands).skip(1);
        let names = hints.filter_map(|hint| hint.node_operands().first().copied());
        names.map(Value::as_metadata_string).collect()
    }

    /// Replaces the hints with one that takes no value.
    pub fn set_loop_hint(self, name: &str) {
        let context = self.context();
        let mut name = llvm!(LLVMMDStringInContext2(
            context,
            name.as_ptr().cast(),
            name.len()
        ));
        let itself = llvm!(LLVMTemporaryMDNode(context, null_mut(), 0));
        let mut operands = [itself, llvm!(LLVMMDNodeInContext2(context, &mut name, 1))];
        let hints = llvm!(LLVMMDNodeInContext2(context, operands.as_mut_ptr(), 2));
        // This frees the temporary node. A node that refers to itself stays where it is.
        llvm!(LLVMMetadataReplaceAllUsesWith(itself, hints));
        let hints = llvm!(LLVMMetadataAsValue(context, hints));
        llvm!(LLVMSetMetadata(self.0, self.hint_kind(), hints));
    }

    /// Forgets pragmas such as `unroll`.
    pub fn remove_loop_hints(self) {
        llvm!(LLVMSetMetadata(self.0, self.hint_kind(), null_mut()));
    }

    fn hint_kind(self) -> c_uint {
        llvm!(LLVMGetMDKindIDInContext(
            self.context(),
            c"llvm.loop".as_ptr(),
            9
        ))
    }
}
