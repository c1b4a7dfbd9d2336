//! Gives each thread the state that PTX keeps between statements, such as the carry flag.
//!
//! The statements may lie in different functions. So a kernel has each variable that it needs on its
//! stack, and passes the address down. After inlining, the carry flag is a plain value.

use crate::llvm::{Module, Opcode, Place, Uses, Value};
use gpu_descriptor::Kernel;
use std::collections::HashMap;

/// How the names start of the functions that give a variable's address. Each takes its size.
pub(crate) const MARKER: &str = "__gpu_ptx_variable_";
/// The same for those that prepare a block's state. Their calls move to the start of the kernel.
const INITIALISER: &str = "__gpu_ptx_at_start_";

/// Calls through pointers are direct by now. A variable's first 8 bytes start as zeros.
pub(crate) fn place(module: &Module<'_>, kernels: &[Kernel]) {
    run_initialisers(module, kernels);
    let mut markers = module.functions();
    markers.retain(|function| function.name().starts_with(MARKER));
    for marker in markers {
        let Some(size) = marker
            .calls()
            .first()
            .and_then(|call| call.operand(0).as_int())
        else {
            continue;
        };
        let uses = Uses::reaching(marker.calls());
        let mut users = module.definitions();
        users.retain(|function| uses.contains(*function));
        let (mut addresses, mut callees) = (HashMap::new(), Vec::new());
        for function in users {
            let name = function.name();
            if function.value_type().is_variadic() || kernels.iter().any(|it| it.symbol == name) {
                addresses.insert(function, allocate(module, function, size));
                continue;
            }
            let (function, address) = module.append_param(function, module.context.pointer());
            if function.has_attribute(Place::Function, "noinline") {
                function.add_attribute(Place::Param(function.params().len() - 1), "noalias", 0);
            }
            addresses.insert(function, address);
            callees.push(function);
        }
        let address_at = |call: Value| addresses[&call.block().function()];
        for (callee, call) in callees
            .iter()
            .flat_map(|f| f.calls().into_iter().map(move |it| (f, it)))
        {
            let arguments = [call.arguments(), vec![address_at(call)]].concat();
            let new = module
                .context
                .builder()
                .before(call)
                .call(*callee, &arguments);
            new.follow_convention_of(*callee);
            call.replace_with(new);
        }
        marker
            .calls()
            .into_iter()
            .for_each(|call| call.replace_with(address_at(call)));
    }
}

fn run_initialisers(module: &Module<'_>, kernels: &[Kernel]) {
    let mut initialisers = module.definitions();
    initialisers.retain(|function| function.name().starts_with(INITIALISER));
    for initialiser in initialisers {
        let calls = initialiser.calls();
        let uses = Uses::reaching(calls.iter().copied());
        calls.into_iter().for_each(Value::erase);
        let kernels = kernels.iter().filter_map(|it| module.function(&it.symbol));
        for kernel in kernels.filter(|kernel| uses.contains(*kernel)) {
            module
                .context
                .builder()
                .at_start(kernel)
                .call(initialiser, &[]);
        }
    }
}

fn allocate(module: &Module<'_>, function: Value, size: u64) -> Value {
    let (context, builder) = (module.context, module.context.builder().at_start(function));
    let head = context.int(8 * size.min(8) as u32);
    let variable = builder.alloca(if size <= 8 {
        head
    } else {
        head.array(size.div_ceil(8))
    });
    builder.store(head.zero(), variable);
    builder.cast(Opcode::LLVMAddrSpaceCast, variable, context.pointer())
}
