//! Reads an instruction as a sum of multiples of its operands.

use crate::llvm::Opcode::*;
use crate::llvm::{Module, Value};

/// The multiples and the constant whose sum is `value`, unless it wraps or a cast cuts it off.
pub(super) fn parts(module: &Module<'_>, value: Value) -> Option<(Vec<(Value, i64)>, i64)> {
    let known = [
        LLVMAdd,
        LLVMSub,
        LLVMOr,
        LLVMMul,
        LLVMShl,
        LLVMZExt,
        LLVMSExt,
        LLVMTrunc,
        LLVMAddrSpaceCast,
        LLVMGetElementPtr,
    ];
    let factors = match value.opcode_among(&known)? {
        LLVMGetElementPtr => {
            let (indices, offset) = module.offset_parts(value)?;
            let indices = indices.into_iter().map(|(index, by)| (index, by as i64));
            let parts = indices.chain([(value.operand(0), 1)]);
            return Some((parts.collect(), offset as i64));
        }
        LLVMOr if !value.is_disjoint() => return None,
        LLVMAdd | LLVMOr => vec![1, 1],
        LLVMSub => vec![1, -1],
        LLVMMul => vec![value.operand(1).as_signed_int()?],
        LLVMShl => vec![1 << value.operand(1).as_int().filter(|bits| *bits < 32)?],
        _ => vec![1],
    };
    Some((value.operands().into_iter().zip(factors).collect(), 0))
}
