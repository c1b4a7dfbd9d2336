//! Loads an array's `float4` in one piece, wherever its members are used.
//!
//! The optimiser would load each member by itself, and move those loads into the branches that use
//! them, where the back end cannot merge them again.
//!
//! The copy must be of 8 or 16 bytes, aligned to its size, from an indexed element to a local variable.

use crate::llvm::{Module, Opcode, Place, Value};

/// For unoptimised IR, where such a copy is a `memcpy`.
pub(crate) fn load(module: &Module<'_>) {
    let mut functions = module.functions();
    functions.retain(|function| function.name().starts_with("llvm.memcpy.p"));
    for copy in functions.into_iter().flat_map(Value::calls) {
        let (to, from) = (copy.operand(0), copy.operand(1));
        let Some(size @ (8 | 16)) = copy.operand(2).as_int() else {
            continue;
        };
        let is_aligned = |side| copy.int_attribute(Place::Param(side), "align") >= Some(size);
        let is_local = |it: Value| it.underlying_object().is(Opcode::LLVMAlloca);
        let is_indexed = from.is(Opcode::LLVMGetElementPtr)
            && !from.operands()[1..].iter().all(|index| index.is_constant());
        let is_volatile = copy.operand(3).as_int() != Some(0);
        if (0..2).all(is_aligned) && is_local(to) && is_indexed && !is_local(from) && !is_volatile {
            let builder = module.context.builder().before(copy);
            let value = builder.load(module.context.int(32).vector(size as u32 / 4), from);
            for access in [value, builder.store(value, to)] {
                access.set_alignment(size);
            }
            copy.erase();
        }
    }
}
