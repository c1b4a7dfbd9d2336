//! Takes the GPU out of device IR, and puts the host's instruction sets in.

use super::table;
use crate::llvm::{Linkage, Module, Place, Value};

const GPU_SETTINGS: [&str; 8] = [
    "target-cpu",
    "target-features",
    "frame-pointer",
    "uniform-work-group-size",
    "nvvm.maxntid",
    "nvvm.minctasm",
    "nvvm.maxclusterrank",
    "nvvm.maxnreg",
];

pub(super) fn remove_gpu_traits(module: &Module<'_>) {
    for function in module
        .functions()
        .into_iter()
        .filter(|function| !function.is_intrinsic())
    {
        GPU_SETTINGS
            .iter()
            .for_each(|key| function.remove_setting(key));
        // One host thread does the work of many here, so `__restrict__` no longer holds.
        (0..function.params().len())
            .for_each(|index| function.remove_attribute(Place::Param(index), "noalias"));
    }
}

/// Once the waits are gone, nothing depends on which threads run together.
pub(super) fn remove_convergence(module: &Module<'_>) {
    for function in module.functions() {
        function.remove_attribute(Place::Function, "convergent");
        let calls = function
            .instructions()
            .into_iter()
            .filter(|i| i.callee().is_some());
        calls.for_each(|call| call.remove_attribute(Place::Function, "convergent"));
    }
}

/// Hides everything but one symbol.
pub(super) fn export_only(module: &Module<'_>, symbol: &str) {
    for global in [module.functions(), module.variables()].concat() {
        if !global.is_declaration() && global.name() != symbol {
            global.set_linkage(Linkage::LLVMInternalLinkage);
        }
    }
}

pub(super) fn forgo_optimisation(function: Value) {
    for name in ["alwaysinline", "optsize", "minsize"] {
        function.remove_attribute(Place::Function, name);
    }
    for name in ["noinline", "optnone"] {
        function.add_attribute(Place::Function, name, 0);
    }
}

/// Adds the module table. With a `baseline` twin, `module` itself becomes the program for processors
/// with AVX2 and FMA. Few machines will run the twin, so the back end spends no time on it.
pub(super) fn add_module_table<'c>(
    module: &Module<'c>,
    symbol: &str,
    baseline: Option<Module<'c>>,
    waves: Option<Module<'c>>,
) -> Result<(), String> {
    let by_wave = waves.is_some().then_some("__gpu_program_waves");
    if let Some((waves, name)) = waves.zip(by_wave) {
        for function in waves.definitions() {
            function.set_name(&format!("{}.waves", function.name()));
        }
        (waves.variable(table::PROGRAM)).inspect(|program| program.set_name(name));
        module.link(waves)?;
    }
    let extended = baseline.is_some().then_some("__gpu_program_v3");
    if let Some((baseline, extended)) = baseline.zip(extended) {
        for function in baseline.definitions() {
            function.set_name(&format!("{}.baseline", function.name()));
            forgo_optimisation(function);
        }
        for function in module.definitions() {
            function.add_setting("target-cpu", "x86-64-v3");
        }
        module
            .variable(table::PROGRAM)
            .inspect(|program| program.set_name(extended));
        module.link(baseline)?;
    }
    let root = table::module(symbol, table::PROGRAM, extended, by_wave);
    module.link(module.context.parse(root.as_bytes())?)?;
    export_only(module, symbol);
    module.link(module.context.parse(include_bytes!("bfloat.ll"))?)?;
    module.verify()
}
