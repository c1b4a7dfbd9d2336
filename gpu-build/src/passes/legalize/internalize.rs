//! Hides all but a module's interface, so that the optimiser knows every use of the rest.
//!
//! Nothing outside the module may name anything but its kernels and the host's variables.

use crate::llvm::{Linkage, Module, Value};
use crate::model::interface::Interface;

/// `__gpu::fault`, through which checks that the build adds report a failure.
pub(crate) const FAULT: &str = "_ZN5__gpu5faultENS_7FailureEPKcj";

/// Drops what would keep a function, or its address, alive though no code can use it.
pub(crate) fn forget_unused_roots(module: &Module<'_>) {
    ["llvm.used", "llvm.compiler.used"]
        .iter()
        .filter_map(|name| module.variable(name))
        .for_each(Value::delete);
    // Only the tables of abstract classes name these, and no device has them.
    for name in ["__cxa_pure_virtual", "__cxa_deleted_virtual"] {
        module
            .function(name)
            .inspect(|function| function.replace_uses_with(function.ty().zero()));
    }
}

/// Exports the kernels and the host's variables, and removes whatever they do not use.
pub(crate) fn keep_only_interface(
    module: &Module<'_>,
    interface: &Interface,
) -> Result<(), String> {
    for global in [module.functions(), module.variables()].concat() {
        if global.name() == FAULT {
            global.export();
        } else if !global.is_declaration() {
            global.set_linkage(Linkage::LLVMInternalLinkage);
        }
    }
    for kernel in interface
        .kernels
        .iter()
        .filter_map(|kernel| module.function(&kernel.symbol))
    {
        kernel.export();
    }
    for variable in interface
        .variables
        .iter()
        .filter_map(|v| module.variable(&v.symbol))
    {
        variable.export();
        variable.set_host_writable();
    }
    module.run_passes("globaldce")?;
    // The runtime sets it, if a kernel is left that reads it.
    if let Some(heap) = module.variable(gpu_abi::heap::VARIABLE) {
        heap.export();
        heap.set_host_writable();
    }
    Ok(())
}
