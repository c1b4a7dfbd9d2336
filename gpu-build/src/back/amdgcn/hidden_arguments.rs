//! Keeps kernels from asking HIP for services that none of our code uses.
//!
//! LLVM asks for all of them wherever it loses track of the pointer to the hidden arguments. HIP 6.3
//! then sets up its heap in the middle of the first such launch. If that is a cooperative one, the
//! kernel's arguments land on top of the grid's barrier.

use crate::llvm::Module;

const UNUSED: [&str; 4] = [
    "amdgpu-no-heap-ptr",
    "amdgpu-no-hostcall-ptr",
    "amdgpu-no-default-queue",
    "amdgpu-no-completion-action",
];

/// Only kernels declare their hidden arguments, and only they are exported.
pub(super) fn drop_unused(module: &Module<'_>) {
    let functions = module.definitions().into_iter();
    for kernel in functions.filter(|function| function.is_exported()) {
        UNUSED.iter().for_each(|key| kernel.add_setting(key, ""));
    }
}
