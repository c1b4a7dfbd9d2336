//! Wraps each kernel in a *step*: a function that runs one thread, with everything that it needs
//! to know as parameters, and with the code that it calls inlined.
//!
//! A `__noinline__` function stays apart unless it waits, polls or ends its thread.

use super::{abi, unrolling, waits};
use crate::llvm::{Block, Linkage, Module, Opcode, Place, Predicate, Uses, Value};
use gpu_descriptor::Kernel;

/// A step function and its parameters.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub function: Value,
    /// The `CpuBlock`.
    pub block: Value,
    /// The kernel's arguments, packed.
    pub arguments: Value,
    /// The last outcome of the threads being run: their site, then their key words.
    pub state: Value,
    /// The rows in which threads keep values while they wait.
    pub slots: Value,
    /// `threadIdx`, then the linear index.
    pub thread: [Value; 4],
    /// Where to go on from. 0 is the kernel's start.
    pub site: Value,
    /// Where the thread leaves its next site and that site's key words. It starts as zeros.
    pub outcome: Value,
}

impl Step {
    pub fn name(index: usize) -> String {
        format!("__gpu_step.{index}")
    }

    /// The step of the kernel with this index, unless that was left out.
    pub fn find(module: &Module<'_>, index: usize) -> Option<Self> {
        Self::of(module.function(&Self::name(index))?)
    }

    /// Whether it loads from the block or the arguments, which never change.
    pub fn is_constant_load(self, value: Value) -> bool {
        value.is(Opcode::LLVMLoad)
            && [self.block, self.arguments].contains(&value.operand(0).underlying_object())
    }

    pub fn waits(self) -> bool {
        let mut instructions = self.function.instructions().into_iter();
        instructions.any(|instruction| waits::of(instruction).is_some())
    }

    /// `None` for any other function.
    pub fn of(function: Value) -> Option<Self> {
        if !function.name().starts_with("__gpu_step.") {
            return None;
        }
        let [
            block,
            arguments,
            state,
            slots,
            x,
            y,
            z,
            linear,
            site,
            outcome,
        ] = function.params().try_into().ok()?;
        Some(Self {
            function,
            block,
            arguments,
            state,
            slots,
            thread: [x, y, z, linear],
            site,
            outcome,
        })
    }
}

/// The offset of each argument, and the size of all.
pub(super) fn argument_layout(kernel: &Kernel) -> (Vec<u64>, u64) {
    let mut end = 0u64;
    let offsets = kernel.params.iter().map(|param| {
        let offset = end.next_multiple_of(param.align);
        end = offset + param.size;
        offset
    });
    (offsets.collect(), end)
}

/// Adds a step that unpacks the arguments and calls `function`.
pub(super) fn wrap(module: &Module<'_>, function: Value, kernel: &Kernel, index: usize) {
    let context = module.context;
    let params = [
        [context.pointer(); 4].as_slice(),
        &[context.int(32); 5],
        &[context.pointer()],
    ]
    .concat();
    let Some(step) = Step::of(module.declare(&Step::name(index), context.void(), &params)) else {
        return;
    };
    let (offsets, size) = argument_layout(kernel);
    // Knowing that these never change lets LLVM read a struct argument in place.
    for (param, bytes, align) in [(0, abi::BLOCK_BYTES, 8), (1, size.max(1), abi::ALIGN)] {
        for (name, value) in [
            ("noalias", 0),
            ("readonly", 0),
            ("dereferenceable", bytes),
            ("align", align),
        ] {
            step.function
                .add_attribute(Place::Param(param), name, value);
        }
    }
    step.function.add_attribute(Place::Function, "nounwind", 0);

    let builder = context
        .builder()
        .at_end(Block::append(context, step.function));
    let mut arguments = Vec::new();
    for (index, (param, offset)) in function.params().into_iter().zip(offsets).enumerate() {
        let address = builder.offset(step.arguments, offset as i64);
        let declared = &kernel.params[index];
        arguments.push(
            if let Some(ty) = function.type_attribute(Place::Param(index), "byval") {
                function.remove_attribute(Place::Param(index), "byval");
                let copy = builder.alloca(ty);
                copy.set_alignment(declared.align);
                builder.copy_memory(copy, address, declared.size, declared.align.min(abi::ALIGN));
                copy
            } else if param.ty() == context.int(1) {
                builder.compare(
                    Predicate::LLVMIntNE,
                    builder.load(context.int(8), address),
                    context.int(8).zero(),
                )
            } else {
                builder.load(param.ty(), address)
            },
        );
    }
    builder.call(function, &arguments);
    builder.leave(step.function);

    function.set_calling_convention(0);
    function.set_linkage(Linkage::LLVMInternalLinkage);
    function.force_inline();
}

/// Inlines all but recursive and `__noinline__` functions into the steps, as a GPU compiler would,
/// and turns local variables into values. What waits or polls is inlined unless it is recursive.
pub(super) fn flatten(module: &Module<'_>) -> Result<(), String> {
    let exiting = Uses::reaching(module.calls_to(abi::EXIT));
    for function in module.definitions() {
        if is_inlinable(function)
            && (exiting.contains(function) || !function.has_attribute(Place::Function, "noinline"))
        {
            function.force_inline();
        }
    }
    inline(module)?;
    // Only now is it known whether the result of an atomic operation is used.
    let mut waiting = waiting_functions(module);
    waiting.retain(|function| !function.is_recursive());
    for function in &waiting {
        function.force_inline();
        let calls = function.calls().into_iter();
        calls.for_each(|call| call.remove_attribute(Place::Function, "noinline"));
    }
    if !waiting.is_empty() {
        inline(module)?;
    }
    answer_queries(module);
    // A copy of a wait would be one more site, and would part lanes that should meet.
    if let Some(wait) = module.function(abi::WAIT) {
        wait.add_attribute(Place::Function, "noduplicate", 0);
    }
    module.run_passes("function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)")?;
    module.definitions().into_iter().for_each(unrolling::limit);
    // Unrolling turns small arrays into values. Nothing is hoisted, which would only add to what
    // threads must keep while they wait.
    module.run_passes(
        "function(loop(loop-rotate,indvars,loop-deletion,loop-unroll-full),\
         sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,adce,simplifycfg,loop-simplify),globaldce",
    )
}

fn inline(module: &Module<'_>) -> Result<(), String> {
    module.run_passes(
        "cgscc(inline<only-mandatory>,function(sroa,early-cse,simplifycfg)),always-inline,globaldce",
    )
}

/// The functions that print and report failures stay apart. They never wait for another thread.
fn is_inlinable(function: Value) -> bool {
    let is_reporter =
        function.has_attribute(Place::Function, "cold") && function.name().starts_with("_ZN5__gpu");
    !is_reporter && Step::of(function).is_none()
}

/// The functions besides the steps that lead to a wait, or to what may be a part of polling.
pub(super) fn waiting_functions(module: &Module<'_>) -> Vec<Value> {
    let mut functions = module.definitions();
    functions.retain(|function| is_inlinable(*function));
    let instructions = functions
        .iter()
        .flat_map(|function| function.instructions());
    let waits = |i: &Value| waits::of(*i).is_some() || waits::sees_other_threads(*i);
    let uses = Uses::reaching(instructions.filter(waits));
    functions.retain(|function| uses.contains(*function));
    functions
}

/// Gives the code in each step its block and its thread's indices.
pub(super) fn answer_queries(module: &Module<'_>) {
    for call in [abi::BLOCK, abi::THREAD]
        .into_iter()
        .flat_map(|name| module.calls_to(name))
    {
        if let Some(step) = Step::of(call.block().function()) {
            let axis = (call.operand_count() > 1).then(|| call.operand(0).as_int().unwrap_or(3));
            call.replace_with(axis.map_or(step.block, |axis| step.thread[axis.min(3) as usize]));
        }
    }
}
