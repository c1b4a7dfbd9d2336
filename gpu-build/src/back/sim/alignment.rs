//! What alignment arrays have, and what accesses need.
//!
//! An access gets more alignment only if its type asks for it, and it leads into an array that no
//! struct holds.

use super::table::element_type;
use crate::llvm::Opcode::*;
use crate::llvm::{Module, Place, Type, Value};

/// The widest alignment that a GPU's loads and stores need.
pub(super) const MAX_ALIGN: u64 = 16;

/// Kernels read `float` arrays as `float4`, and GPU compilers align the arrays to allow it.
pub(super) fn generous(size: u64) -> u64 {
    1 << size.clamp(1, MAX_ALIGN).ilog2()
}

/// Where clang sees that a cast pointer leads into an array of narrower elements, it settles for
/// their alignment. The source asks for that of the type it casts to, and under nvcc gets a fault.
///
/// clang's aliasing tags tell such a cast from `memcpy`, a bit cast or a member of a packed struct,
/// which ask for nothing.
pub(super) fn restore(module: &Module<'_>, access: Value) {
    if let Some(opcode) = access.opcode_among(&[LLVMLoad, LLVMStore]) {
        let (value, pointer) = match opcode {
            LLVMLoad => (access, access.operand(0)),
            _ => (access.operand(0), access.operand(1)),
        };
        let natural = module.align_of(value.ty()).min(8);
        if access.alignment() < natural
            && is_typed_scalar(access)
            && is_in_array_of_numbers(module, pointer)
        {
            access.set_alignment(natural);
        }
    } else if access.calls_intrinsic("llvm.memcpy") && access.metadata("tbaa.struct").is_some() {
        // A vector is copied whole, so only the other side shows its type.
        for (side, other) in [(0, 1), (1, 0)] {
            let wanted = access.int_attribute(Place::Param(other), "align");
            if let Some(wanted @ ..=MAX_ALIGN) = wanted
                && Some(wanted) == access.operand(2).as_int()
                && is_in_array_of_numbers(module, access.operand(side))
                && is_aligned_by_type(module, access.operand(other as u32), wanted)
            {
                access.set_argument_alignment(side, wanted);
            }
        }
    }
}

/// Whether an access is made through a pointer to its own type, which is not one that aliases all.
fn is_typed_scalar(access: Value) -> bool {
    access.metadata("tbaa").is_some_and(|tag| {
        let [outer, inner] = [0, 1].map(|index| tag.node_operands()[index]);
        outer == inner && inner.node_operands()[0].as_metadata_string() != "omnipotent char"
    })
}

/// Whether a struct has this alignment for its type's sake, and not for the place where it lies.
fn is_aligned_by_type(module: &Module<'_>, pointer: Value, align: u64) -> bool {
    match pointer.opcode_among(&[LLVMGetElementPtr, LLVMAlloca]) {
        Some(LLVMAlloca) => {
            !is_in_array_of_numbers(module, pointer)
                && module.align_of(pointer.allocated_type()) < align
        }
        Some(_) => {
            let is_member = pointer.operand_count() > 2
                && pointer.source_element_type().array_element().is_none();
            !is_member && !is_in_array_of_numbers(module, pointer) && !is_in_variable(pointer)
        }
        None => !is_in_variable(pointer),
    }
}

fn is_in_variable(pointer: Value) -> bool {
    pointer.underlying_object().is_variable()
}

/// Whether the way to a pointer passes through no struct, which might be packed.
fn is_in_array_of_numbers(module: &Module<'_>, pointer: Value) -> bool {
    // `__half` and its like are structs too.
    let has_no_struct =
        |ty| !element_type(ty).is_aggregate() || module.size_of(element_type(ty)) <= 2;
    let is_plain_array = |ty: Type| ty.array_element().is_some_and(has_no_struct);
    match pointer.opcode_among(&[LLVMGetElementPtr, LLVMAddrSpaceCast, LLVMAlloca]) {
        Some(LLVMGetElementPtr) if !has_no_struct(pointer.source_element_type()) => false,
        Some(LLVMAlloca) => is_plain_array(pointer.allocated_type()),
        Some(_) => is_in_array_of_numbers(module, pointer.operand(0)),
        None => pointer.is_variable() && is_plain_array(pointer.value_type()),
    }
}
