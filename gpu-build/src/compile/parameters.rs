//! Reads a kernel's struct parameters where they are, though a helper takes them by value.
//!
//! A copy that is indexed at run time lives on the stack, and every thread writes all of it.

use crate::llvm::{Module, Opcode, Value};
use std::collections::BTreeSet;

/// For optimised IR. Returns the kernels to optimise again.
pub(super) fn read_in_place(module: &Module<'_>) -> BTreeSet<String> {
    let functions = module.functions().into_iter();
    let copiers = functions.filter(|function| function.name().starts_with("llvm.memcpy.p"));
    let mut edited = BTreeSet::new();
    for copy in copiers.flat_map(Value::calls) {
        let [to, from] = [0, 1].map(|index| copy.operand(index).underlying_object());
        if let Some((kernel, place)) = from.parameter_of()
            && to.is(Opcode::LLVMAlloca)
            && kernel.has_attribute(place, "byval")
            && kernel.has_attribute(place, "readonly")
        {
            // LLVM then takes the parameter for a constant, and drops copies that are only read.
            kernel.add_attribute(place, "noalias", 0);
            edited.insert(kernel.name());
        }
    }
    edited
}
