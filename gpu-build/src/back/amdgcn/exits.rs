//! Lets PTX's `exit` end one thread, where `s_endpgm` would end its whole wave.
//!
//! The thread notes that it has exited, and returns from each function that it is in. Where those
//! are inlined, a plain return from the kernel is left. Calls through pointers must be direct.

use super::limits;
use crate::llvm::{Block, Module, Place, Uses, Value};
use crate::model::findings::Findings;
use crate::passes::ptx::thread_variables;

const EXIT: &str = "__gpu_exit";
/// What may be promised of a result, and does not hold for the zero that an exited thread returns.
const PROMISES: [&str; 3] = ["nonnull", "dereferenceable", "range"];

/// For unoptimised IR.
pub(super) fn unwind(module: &Module<'_>, findings: &mut Findings) {
    let Some(exit) = module.function(EXIT) else {
        return;
    };
    let mut variadic = leading_to(module, exit);
    variadic.retain(|function| function.value_type().is_variadic());
    let stranded = variadic.into_iter().flat_map(Value::instructions).collect();
    let reason = "reaches PTX's `exit` through a variadic function, which AMD's waves cannot do";
    limits::leave_out(module, findings, stranded, reason);

    let (context, flag) = (module.context, module.context.int(8));
    let name = format!("{}has_exited", thread_variables::MARKER);
    let variable = module.declare(&name, context.pointer(), &[context.int(32)]);
    let size = [context.int(32).constant(1)];
    for callee in leading_to(module, exit).into_iter().chain([exit]) {
        allow_return(callee);
        for call in callee.calls() {
            let (function, rest) = (call.block().function(), call.block());
            let Some(next) = call.next() else { continue };
            allow_return(call);
            call.remove_tail_mark();
            let head = Block::split_before(context, next);
            head.terminator().erase();
            let (builder, end) = (
                context.builder().at_end(head),
                Block::append(context, function),
            );
            let address = builder.call(variable, &size);
            if callee == exit {
                builder.store(flag.constant(1), address);
                call.erase();
            }
            let has_exited = builder.resize(builder.load(flag, address), context.int(1));
            builder.branch(has_exited, end, rest);
            context.builder().at_end(end).leave(function);
        }
    }
    thread_variables::place(module, &findings.interface.kernels);
}

fn leading_to(module: &Module<'_>, exit: Value) -> Vec<Value> {
    let (uses, mut functions) = (Uses::reaching(exit.calls()), module.definitions());
    functions.retain(|function| uses.contains(*function));
    functions
}

/// For a function or a call.
fn allow_return(value: Value) {
    for attribute in ["noreturn", "memory"] {
        value.remove_attribute(Place::Function, attribute);
    }
    for attribute in PROMISES {
        value.remove_attribute(Place::Result, attribute);
    }
}
