//! Names the address space in `wmma.load` and `wmma.store`.
//!
//! LLVM works out the space of its own loads, but cannot change inline assembly, and ptxas is slower
//! with a generic address. A statement is rewritten if it is one such instruction, and every way to
//! its pointer starts in the same space.

use crate::llvm::Opcode::*;
use crate::llvm::{GLOBAL_SPACE, Module, Place, SHARED_SPACE, Value};
use gpu_descriptor::Kernel;

/// What WMMA asks of a matrix. Kernels seldom declare it, and count on where nvcc puts their arrays.
const MATRIX_ALIGNMENT: u64 = 32;

pub(super) fn name(module: &Module<'_>, kernels: &[Kernel]) {
    for function in module.definitions() {
        let is_kernel = kernels.iter().any(|it| it.symbol == function.name());
        for call in function.instructions() {
            rewrite(module, call, is_kernel);
        }
    }
}

fn rewrite(module: &Module<'_>, call: Value, is_kernel: bool) -> Option<()> {
    let text = call.assembly()?;
    let (mnemonic, operands) = text.split_once(' ')?;
    let is_access = ["wmma.load.", "wmma.store."].map(|start| mnemonic.starts_with(start));
    let is_generic = !mnemonic.contains(".global") && !mnemonic.contains(".shared");
    if is_access == [false; 2] || !is_generic || operands.matches(';').count() != 1 {
        return None;
    }
    let mut arguments = call.arguments();
    let index = arguments.iter().position(|it| it.ty().is_pointer())?;
    let constraints = call.assembly_constraints()?;
    let mut constraints = Vec::from_iter(constraints.split(','));
    let outputs = constraints.iter().filter(|it| it.starts_with('=')).count();
    let number = outputs + index;
    if constraints.get(number) != Some(&"l") || !operands.contains(&format!("[${number}]")) {
        return None;
    }

    let sources = arguments[index].underlying_objects();
    let is_all_in = |space| sources.iter().all(|it| space_of(*it, is_kernel) == space);
    let (space, word, constraint) = [(SHARED_SPACE, "shared", "r"), (GLOBAL_SPACE, "global", "l")]
        .into_iter()
        .find(|(space, ..)| is_all_in(*space))?;
    for variable in sources.iter().filter(|it| it.is_variable()) {
        variable.set_alignment(variable.alignment().max(MATRIX_ALIGNMENT));
    }

    let (context, (start, element)) = (module.context, mnemonic.rsplit_once('.')?);
    let builder = context.builder().before(call);
    arguments[index] = builder.cast(
        LLVMAddrSpaceCast,
        arguments[index],
        context.pointer_in(space),
    );
    constraints[number] = constraint;
    let text = format!("{start}.{word}.{element} {operands}");
    let named = builder.assembly(call.ty(), &text, &constraints.join(","), &arguments);
    named.add_attribute(Place::Function, "convergent", 0);
    match call.ty().is_void() {
        true => call.erase(),
        false => call.replace_with(named),
    }
    Some(())
}

/// The host can only pass pointers to global memory, be it in a struct.
fn space_of(object: Value, is_kernel: bool) -> u32 {
    let is_struct = |value: Value| {
        let (function, place) = value.parameter_of().filter(|_| is_kernel)?;
        Some(function.has_attribute(place, "byval"))
    };
    let is_member = object.is(LLVMLoad) && {
        let whole = object.operand(0).underlying_object();
        let is_constant = |(function, place): (Value, _)| function.has_attribute(place, "readonly");
        is_struct(whole) == Some(true) && whole.parameter_of().is_some_and(is_constant)
    };
    match is_member || is_struct(object) == Some(false) {
        true => GLOBAL_SPACE,
        false => object.ty().address_space(),
    }
}
