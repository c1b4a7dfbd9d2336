//! Gives an access through a cast pointer the alignment of the type that it was cast to, as nvcc does.
//!
//! Where clang sees that `*(int4*)&tile[i]` lies in an array of `char`, it settles for the alignment
//! of `char`, and the copy takes 16 loads and 16 stores. An access is changed if it is wider than the
//! declared element that it starts in, which only a cast explains, and if its aliasing tag names its
//! own type. So `memcpy`, bit casts and the members of packed structs are left alone.

use crate::llvm::Opcode::*;
use crate::llvm::{Module, Place, Type, Value};
use std::cell::LazyCell;
use std::collections::HashMap;

/// Makes clang tag each access and each copy of a struct with its type.
pub(crate) const CLANG_FLAGS: [&str; 3] = ["-fstrict-aliasing", "-Xclang", "-new-struct-path-tbaa"];

/// The widest alignment that a GPU's loads and stores need.
const WIDEST: u64 = 16;

/// The alignments that the source states.
#[derive(Default)]
pub(crate) struct Stated {
    /// By the mangled name of each struct.
    pub structs: HashMap<String, u64>,
    /// The least to which a typedef lowers its type's. Tags see through typedefs.
    pub lowered: Option<u64>,
}

/// For unoptimised IR. Few modules have such a copy, so `stated` is called only if one does.
pub(crate) fn raise(module: &Module<'_>, stated: impl FnOnce() -> Stated) {
    let stated = LazyCell::new(stated);
    for access in module
        .definitions()
        .into_iter()
        .flat_map(Value::instructions)
    {
        let Some(type_node) = own_type(access) else {
            continue;
        };
        let limit = |wanted: u64| wanted.min(stated.lowered.unwrap_or(WIDEST));
        if let Some((pointer, ty)) = access.access() {
            let (size, known) = (module.size_of(ty), access.alignment());
            let natural = module.align_of(ty).min(WIDEST);
            if known < natural && is_cast(module, pointer, size) && known < limit(natural) {
                access.set_alignment(limit(natural));
                align_storage(pointer, limit(natural));
            }
        } else if access.calls_intrinsic("llvm.memcpy") {
            let size = access.operand(2).as_int().unwrap_or(0);
            for side in [0, 1] {
                let pointer = access.operand(side);
                let known = access.int_attribute(Place::Param(side as usize), "align");
                let known = known.unwrap_or(1);
                if known < size.min(WIDEST)
                    && is_cast(module, pointer, size)
                    && let Some(wanted) = stated.structs.get(&name_of(type_node))
                    && known < limit(*wanted)
                {
                    access.set_argument_alignment(side, limit(*wanted));
                    align_storage(pointer, limit(*wanted));
                }
            }
        }
    }
}

/// Kernels break the rules of aliasing, so the optimiser must not see the tags.
pub(crate) fn remove_tags(module: &Module<'_>) {
    for instruction in module
        .definitions()
        .into_iter()
        .flat_map(Value::instructions)
    {
        instruction.remove_metadata("tbaa");
        instruction.remove_metadata("tbaa.struct");
    }
}

/// The node of the type that is accessed, unless it is a member of another or may alias all others.
fn own_type(access: Value) -> Option<Value> {
    let [outer, inner, ..] = access.metadata("tbaa")?.node_operands()[..] else {
        return None;
    };
    (outer == inner && name_of(inner) != "omnipotent char").then_some(inner)
}

/// A type's node has its parent, its size and then its name.
fn name_of(type_node: Value) -> String {
    let name = type_node.node_operands().get(2).copied();
    name.map(Value::as_metadata_string).unwrap_or_default()
}

/// Whether `size` bytes are more than the member or the array's element that the pointer came from.
fn is_cast(module: &Module<'_>, pointer: Value, size: u64) -> bool {
    // A constant lacks its steps to first members, so it may lead into a packed struct unseen.
    let declared = declared_type(pointer).filter(|_| !pointer.is_constant());
    declared.is_some_and(|ty| module.size_of(innermost(ty)) < size)
}

fn declared_type(pointer: Value) -> Option<Type> {
    match pointer.opcode_among(&[LLVMGetElementPtr, LLVMAddrSpaceCast, LLVMAlloca]) {
        Some(LLVMGetElementPtr) if pointer.operand_count() > 2 => {
            let step = |ty: Type, index: &Value| {
                let member = || Some(ty.undefined().element(index.as_int()? as u32)?.ty());
                ty.array_element().or_else(member)
            };
            (pointer.operands()[2..].iter()).try_fold(pointer.source_element_type(), step)
        }
        Some(LLVMAlloca) => Some(pointer.allocated_type()),
        Some(_) => declared_type(pointer.operand(0)),
        None => pointer.is_variable().then(|| pointer.value_type()),
    }
}

fn innermost(ty: Type) -> Type {
    ty.array_element().map_or(ty, innermost)
}

/// Kernels seldom declare the alignment that their casts need, and count on where nvcc puts arrays.
fn align_storage(pointer: Value, bytes: u64) {
    let object = pointer.underlying_object();
    if object.is_variable() || object.is(LLVMAlloca) {
        object.set_alignment(object.alignment().max(bytes));
    }
}
