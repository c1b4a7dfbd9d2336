//! Ends a thread whose recursion would overflow its stack, which on a GPU nothing else notices in time.
//!
//! It applies to each function that can call itself. All calls must be direct.

use crate::llvm::{Module, Uses, Value};
use gpu_descriptor::Kernel;
use std::collections::BTreeSet;

const MARK: &str = "__gpu_thread_mark_stack";
const CHECK: &str = "__gpu_thread_check_stack";

/// `budget` is how many bytes a thread may use beyond its kernel's frame before it enters such a function.
/// Returns the symbols of the kernels that reach one.
pub(crate) fn add(module: &Module<'_>, kernels: &[Kernel], budget: u32) -> BTreeSet<String> {
    let (context, mut recursive) = (module.context, module.definitions());
    recursive.retain(|function| function.is_recursive());
    let call = |function: Value, name: &str, arguments: &[Value]| {
        let types = Vec::from_iter(arguments.iter().map(|it| it.ty()));
        let primitive = module.declare(name, context.void(), &types);
        context
            .builder()
            .at_start(function)
            .call(primitive, arguments)
    };
    let budget = [context.int(32).constant(budget.into())];
    let uses = Uses::reaching(Vec::from_iter(
        recursive.into_iter().map(|it| call(it, CHECK, &budget)),
    ));
    let mut guarded = BTreeSet::new();
    for kernel in kernels.iter().filter_map(|it| module.function(&it.symbol)) {
        if uses.contains(kernel) {
            call(kernel, MARK, &[]);
            guarded.insert(kernel.name());
        }
    }
    guarded
}
