//! Tells code where its thread's local variables can lie, which `__isLocal` and local addresses need.
//!
//! Those of a step that are not in the block's frame lie on the host's stack, below the step's own
//! start, and so do those of the functions that it calls.

use super::step::Step;
use crate::llvm::Opcode::LLVMPtrToInt;
use crate::llvm::{Module, Uses};

/// `gpu/detail/address_spaces.h` declares these.
const FRAME_BYTES: &str = "__gpu_cpu_frame_bytes";
const STACK_TOP: &str = "__gpu_cpu_stack_top";
const STACK_POINTER: &str = "__gpu_cpu_stack_pointer";

/// What leads to one of these questions.
pub(super) fn asking(module: &Module<'_>) -> Uses {
    Uses::reaching(
        [FRAME_BYTES, STACK_TOP, STACK_POINTER]
            .map(|name| module.calls_to(name))
            .concat(),
    )
}

/// `steps` are split by now, so that each of their runs starts in the first block. Each comes with
/// the size of its frame.
pub(super) fn answer(module: &Module<'_>, steps: impl IntoIterator<Item = (Step, u64)>) {
    let (context, long) = (module.context, module.context.int(64));
    for call in module.calls_to(STACK_POINTER) {
        let builder = context.builder().before(call);
        let save = module.intrinsic("llvm.stacksave", &[context.pointer()]);
        call.replace_with(builder.cast(LLVMPtrToInt, builder.call(save, &[]), long));
    }
    let questions = [FRAME_BYTES, STACK_TOP].map(|name| module.calls_to(name));
    if questions.iter().all(Vec::is_empty) {
        return;
    }
    let asking = Uses::reaching(questions.concat());
    let [frame_bytes, stack_top] = questions.map(|calls| {
        let variable = module.add_variable("__gpu_local_bound", long.zero(), 0);
        variable.set_thread_local();
        for call in calls {
            call.replace_with(context.builder().before(call).load(long, variable));
        }
        variable
    });
    let frame_address = module.intrinsic("llvm.frameaddress", &[context.pointer()]);
    for (step, bytes) in steps {
        if asking.contains(step.function) {
            let builder = context.builder().at_start(step.function);
            let top = builder.call(frame_address, &[context.int(32).zero()]);
            builder.store(builder.cast(LLVMPtrToInt, top, long), stack_top);
            builder.store(long.constant(bytes), frame_bytes);
        }
    }
}
