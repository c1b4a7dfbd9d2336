//! Multiplies two 32-bit numbers with `mul.wide`, wherever their 64-bit product is written.
//!
//! The optimiser keeps the halves of such products in 64-bit values, as masks and shifts. The back
//! end then multiplies 64 bits, for which ptxas adds a zero to the upper word each time. Hashes,
//! random generators and long integers consist of little else.
//!
//! Both operands must be provably below 2^32.

use crate::llvm::Opcode::*;
use crate::llvm::{Module, Value};

/// How many operations to look through.
const DEPTH: u32 = 4;

/// For optimised IR, since no pass sees through the result.
pub(super) fn narrow(module: &Module<'_>) {
    let word = module.context.int(32);
    for product in module
        .definitions()
        .into_iter()
        .flat_map(Value::instructions)
    {
        if !product.is(LLVMMul) || product.ty().int_bits() != Some(64) {
            continue;
        }
        let operands = product.operands();
        let is_plain =
            |it: &Value| it.is_constant() || it.is(LLVMZExt) && it.block() == product.block();
        if operands.iter().all(|it| fits_a_word(*it, DEPTH)) && !operands.iter().all(is_plain) {
            let builder = module.context.builder().before(product);
            let words =
                Vec::from_iter(operands.iter().map(|it| builder.cast(LLVMTrunc, *it, word)));
            let text = "mul.wide.u32 $0, $1, $2;";
            product.replace_with(builder.pure_assembly(product.ty(), text, "=l,r,r", &words));
        }
    }
}

fn fits_a_word(value: Value, depth: u32) -> bool {
    if let Some(constant) = value.as_int() {
        return constant <= u32::MAX.into();
    }
    if !value.is_instruction() || depth == 0 {
        return false;
    }
    let fits = |index| fits_a_word(value.operand(index), depth - 1);
    match value.opcode_among(&[
        LLVMZExt, LLVMLShr, LLVMAnd, LLVMOr, LLVMXor, LLVMSelect, LLVMPHI,
    ]) {
        Some(LLVMZExt) => value
            .operand(0)
            .ty()
            .int_bits()
            .is_some_and(|bits| bits <= 32),
        Some(LLVMLShr) => value.operand(1).as_int().is_some_and(|bits| bits >= 32) || fits(0),
        Some(LLVMAnd) => fits(0) || fits(1),
        Some(LLVMSelect) => fits(1) && fits(2),
        Some(_) => value.operand_count() <= 2 && (0..value.operand_count()).all(fits),
        None => false,
    }
}
