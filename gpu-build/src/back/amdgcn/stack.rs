//! Reserves stack where the back end cannot tell how much a kernel needs.
//!
//! Left alone, it reserves none for recursion or `alloca`. HIP then gives
//! a thread 1 KiB in all, the kernel's own frame included, and nothing notices an overflow.

use crate::llvm::{Module, Opcode, Value};
use crate::passes::tune::local_arrays;
use crate::toolchain::codegen::words;

/// NVIDIA's threads have 1 KiB by default, but AMD's frames are several times as large.
pub(super) const FOR_RECURSION: u64 = 8 << 10;
/// What a guard lets recursion take of that. The rest is for the registers that are saved past the last check.
pub(super) const RECURSION_BUDGET: u32 = 6 << 10;
const FOR_ALLOCA: u64 = 4 << 10;

/// The back end's options. They cost nothing in a kernel whose stack has a known size.
pub(super) fn arguments(module: &Module<'_>) -> Vec<String> {
    let callees = module.definitions().into_iter();
    let frames = callees
        .filter(|function| !function.is_exported())
        .map(|function| local_arrays::deepest_stack(module, function));
    words(&format!(
        "-mllvm -amdgpu-assume-external-call-stack-size={} \
         -mllvm -amdgpu-assume-dynamic-stack-object-size={FOR_ALLOCA}",
        FOR_RECURSION + frames.max().unwrap_or(0)
    ))
}

/// Whether the instruction makes the stack grow as the function runs.
pub(super) fn is_dynamic_alloca(instruction: Value) -> bool {
    let block = instruction.block();
    instruction.is(Opcode::LLVMAlloca)
        && (block != block.function().entry_block() || !instruction.operand(0).is_constant())
}
