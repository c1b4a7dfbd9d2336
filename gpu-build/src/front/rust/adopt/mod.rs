//! Makes rustc's IR for the host fit for any device.

mod host_instructions;
mod refusals;
mod replacements;
mod shared_memory;

pub(super) use refusals::check_for_nvidia;

use super::signatures::Signatures;
use super::symbols::{self, EXPORTED, MARK};
use crate::llvm::{Linkage, Module, Place, Uses, Value};
use crate::passes::legalize::call_graph::CallGraph;
use crate::passes::legalize::direct_calls;
use crate::support::failure::Failure;

/// Unoptimised Rust is mostly small functions, and ways to panic that cannot be taken. This removes
/// those once for all targets. It neither adds an access nor moves one, so the simulator sees the program's own.
const SIMPLIFY: &str = "cgscc(inline,function(sroa,instsimplify,simplifycfg<no-speculate-blocks>,\
    sroa,sccp,instsimplify,simplifycfg<no-speculate-blocks>,adce)),globaldce";

/// What must come before any other pass.
pub(super) fn prepare(module: &Module<'_>) -> Result<(), String> {
    // Any call may lead to a barrier, and must then not be copied. The optimiser takes the mark off
    // again where none does.
    for function in module
        .functions()
        .into_iter()
        .filter(|it| !it.is_intrinsic())
    {
        function.add_attribute(Place::Function, "convergent", 0);
    }
    module.run_passes("function(lower-invoke)")?;
    for function in module.definitions() {
        // On the CPU, a large frame could otherwise leap the guard at the end of a host thread's stack.
        function.add_setting("probe-stack", "inline-asm");
        copy_struct_arguments(module, function);
        let calls = function
            .instructions()
            .into_iter()
            .filter(|it| Uses::is_real_call(*it));
        for call in calls.filter(|it| it.callee().is_some_and(|callee| !callee.is_function())) {
            call.add_attribute(Place::Function, "convergent", 0);
        }
    }
    // The blocks that would unwind go with this.
    module.run_passes("function(simplifycfg<no-speculate-blocks>,sroa)")?;
    (module.definitions().into_iter()).for_each(Value::remove_personality);
    Ok(())
}

/// `extern "C"` has the host copy a large struct for the callee. AMD would need to be told that the copy is
/// on the stack, so the function makes it itself.
fn copy_struct_arguments(module: &Module<'_>, function: Value) {
    for (index, param) in function.params().into_iter().enumerate() {
        let place = Place::Param(index);
        let Some(ty) = function.type_attribute(place, "byval") else {
            continue;
        };
        let builder = module.context.builder().at_start(function);
        let copy = builder.alloca(ty);
        copy.set_alignment(function.int_attribute(place, "align").unwrap_or(1));
        param.replace_uses_with(copy);
        // The caller's value may be less aligned than the copy was promised to be.
        builder.copy_memory(copy, param, module.size_of(ty), 1);
        function.remove_attribute(place, "byval");
        function.remove_attribute(place, "align");
    }
    for call in function
        .instructions()
        .into_iter()
        .filter(|it| Uses::is_real_call(*it))
    {
        for place in (0..call.arguments().len()).map(Place::Param) {
            if call.has_attribute(place, "byval") {
                call.remove_attribute(place, "byval");
                call.remove_attribute(place, "align");
            }
        }
    }
}

/// Leaves the module with only the functions that its wrappers call.
pub(super) fn finish(module: &Module<'_>, signatures: &Signatures) -> Result<(), Failure> {
    module.calls_to(MARK).into_iter().for_each(Value::erase);
    for (index, signature) in signatures.kernels.iter().enumerate() {
        module
            .function(&signature.entry)
            .inspect(|it| it.set_name(&symbols::entry(index)));
    }
    simplify(module).map_err(Failure::internal)?;
    refusals::check(module, signatures)?;

    // The stages that follow inline whatever can panic or print, unless a call forbids it.
    for function in module.definitions() {
        if function.has_attribute(Place::Function, "noinline")
            && !function.has_attribute(Place::Function, "noreturn")
        {
            function
                .calls()
                .into_iter()
                .for_each(|call| call.add_attribute(Place::Function, "noinline", 0));
        }
    }
    module.verify().map_err(Failure::internal)
}

fn simplify(module: &Module<'_>) -> Result<(), String> {
    shared_memory::lower(module)?;
    replacements::replace_panics(module);
    replacements::defer_floats(module);
    host_instructions::replace(module)?;
    for global in [module.functions(), module.variables()].concat() {
        match global.name().starts_with(EXPORTED) {
            true => global.export(),
            false if global.is_declaration() => {}
            false => global.set_linkage(Linkage::LLVMInternalLinkage),
        }
    }
    module.run_passes("globaldce")?;
    module.run_passes(SIMPLIFY)?;

    let graph = CallGraph::new(module, &[]);
    if !graph.has_pointers() {
        return Ok(());
    }
    let exported = module
        .definitions()
        .into_iter()
        .filter(|it| it.is_exported());
    direct_calls::make_calls_direct(module, &graph, &graph.reach(exported), "llvm.trap");
    replacements::keep_formatting_apart(module);
    module.run_passes(SIMPLIFY)
}
