//! Gives `__constant__` variables addresses of 32 bits, on the targets that keep them in ordinary
//! memory.
//!
//! The module is whole by now, so its variables are all that there are.

use crate::llvm::Opcode::*;
use crate::llvm::{Block, Builder, Linkage, Module, Predicate, Value};

/// `gpu/detail/address_spaces.h` declares these.
const ADDRESS: &str = "__gpu_constant_address";
const POINTER: &str = "__gpu_constant_pointer";

const CONSTANT_SPACE: u32 = 4;
/// What lies before each variable at least, and what its address is a multiple of.
const GAP: u64 = 256;

struct Entry {
    variable: Value,
    address: u64,
    size: u64,
}

pub(crate) fn define(module: &Module<'_>) {
    let (long, pointer) = (module.context.int(64), module.context.pointer());
    if let Some((function, ir)) = begin(module, ADDRESS) {
        let at = ir.cast(LLVMPtrToInt, function.params()[0], long);
        let found = entries(module).iter().fold(long.zero(), |found, entry| {
            let start = ir.cast(LLVMAddrSpaceCast, entry.variable, pointer);
            let offset = ir.binary(LLVMSub, at, ir.cast(LLVMPtrToInt, start, long));
            let limit = ir.binary(LLVMAdd, function.params()[1], long.constant(entry.size));
            let address = ir.binary(LLVMAdd, offset, long.constant(entry.address));
            let is_inside = ir.compare(Predicate::LLVMIntULT, offset, limit);
            ir.select(is_inside, address, found)
        });
        ir.give(ir.resize(found, module.context.int(32)));
    }
    if let Some((function, ir)) = begin(module, POINTER) {
        let address = ir.resize(function.params()[0], long);
        let found = entries(module).iter().fold(pointer.zero(), |found, entry| {
            let start = ir.cast(LLVMAddrSpaceCast, entry.variable, pointer);
            let offset = ir.binary(LLVMSub, address, long.constant(entry.address));
            let element = ir.element(module.context.int(8), start, &[offset]);
            element.allow_any_offset();
            let first = long.constant(entry.address);
            let is_reached = ir.compare(Predicate::LLVMIntUGE, address, first);
            ir.select(is_reached, element, found)
        });
        ir.give(found);
    }
}

/// Starts the body of a function, if the module declares it.
fn begin<'m>(module: &Module<'m>, name: &str) -> Option<(Value, Builder<'m>)> {
    let function = module.function(name).filter(|it| it.is_declaration())?;
    function.set_linkage(Linkage::LLVMInternalLinkage);
    function.force_inline();
    let block = Block::append(module.context, function);
    Some((function, module.context.builder().at_end(block)))
}

fn entries(module: &Module<'_>) -> Vec<Entry> {
    let mut variables = module.variables();
    variables.retain(|it| it.ty().address_space() == CONSTANT_SPACE && !it.is_declaration());
    // clang puts string literals in that space too, for AMD.
    variables.retain(|it| !it.name().is_empty() && !it.name().starts_with(".str"));
    let mut end = 0u64;
    let place = |variable: Value| {
        let address = end.next_multiple_of(GAP) + GAP;
        let size = module.size_of(variable.value_type());
        end = address + size;
        Entry {
            variable,
            address,
            size,
        }
    };
    variables.into_iter().map(place).collect()
}
