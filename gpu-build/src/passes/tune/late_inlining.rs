//! Inlines the large functions that LLVM leaves, where a call costs more than the call itself.
//!
//! Behind a call, a pointer may lead to any kind of memory, and an array that is passed by
//! reference must be on the stack. A lambda's captures are passed so. nvcc inlines nearly all.
//!
//! The function must not be recursive or `__noinline__`, or call `alloca`. It must have a single call,
//! or else be given a local variable of its caller's and not add too much code.

use crate::llvm::{Module, Opcode, Place, Value};
use std::collections::{BTreeSet, HashMap};

/// The instructions that the further copies of one function may have together.
const MOST_ADDED: usize = 20_000;

/// For optimised IR. Returns the callers, which the optimiser must see again.
pub(super) fn request(module: &Module<'_>) -> BTreeSet<String> {
    let mut inlined = HashMap::new();
    for function in module.definitions() {
        size_if_inlined(function, &mut inlined);
    }
    inlined.retain(|_, size| size.is_some());
    inlined.keys().for_each(|function| function.force_inline());
    let calls = inlined.keys().flat_map(|function| function.calls());
    calls.map(|call| call.block().function().name()).collect()
}

/// Counts what will be inlined into the function too.
fn size_if_inlined(function: Value, known: &mut HashMap<Value, Option<usize>>) -> Option<usize> {
    if let Some(size) = known.get(&function) {
        return *size;
    }
    let may = function.is_function()
        && !function.is_declaration()
        && function.is_local()
        && !function.has_attribute(Place::Function, "noinline")
        && !function.has_attribute(Place::Function, "cold")
        && !function.instructions().into_iter().any(grows_the_stack)
        && !function.is_recursive();
    let size = may.then(|| {
        let size_of = |it: Value| {
            it.callee()
                .and_then(|callee| size_if_inlined(callee, known))
        };
        let sizes = function.instructions().into_iter().map(size_of);
        sizes.map(|size| size.unwrap_or(1)).sum::<usize>()
    });
    let size = size.filter(|size| match &function.calls()[..] {
        [_] => true,
        calls => calls.iter().any(passes_a_local) && size * (calls.len() - 1) <= MOST_ADDED,
    });
    known.insert(function, size);
    size
}

/// Only a return frees that memory everywhere: LLVM 19 cannot restore the stack pointer on NVIDIA.
fn grows_the_stack(instruction: Value) -> bool {
    instruction.is(Opcode::LLVMAlloca)
        && !(instruction.operand(0).is_constant()
            && instruction.block() == instruction.block().function().entry_block())
}

fn passes_a_local(call: &Value) -> bool {
    let is_local = |it: Value| it.underlying_object().is(Opcode::LLVMAlloca);
    call.arguments()
        .into_iter()
        .any(|it| it.ty().is_pointer() && is_local(it))
}
