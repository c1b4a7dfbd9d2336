//! Copies loads to an earlier place, with the conditions under which they ran.

use crate::llvm::{Block, Builder, Context, Opcode, Value};

/// A condition, and the value that it must have.
pub(super) type Guard = (Value, bool);

/// The guards are in order, outermost first.
pub(super) fn all_hold(context: &Context, builder: &Builder<'_>, guards: &[Guard]) -> Value {
    let truth = context.int(1);
    guards
        .iter()
        .fold(truth.all_ones(), |so_far, (condition, wanted)| {
            let holds = builder.binary(
                Opcode::LLVMXor,
                *condition,
                truth.constant((!wanted).into()),
            );
            // Past a guard that fails, a condition may be poison, which `and` would let through.
            builder.select(so_far, holds, truth.zero())
        })
}

/// Ends `from`, and leads to `to` by way of copies of the loads if `runs`. Each load comes with its
/// address. They share one block, so that the back end can still merge them.
pub(super) fn load_if(
    context: &Context,
    [from, to]: [Block; 2],
    runs: Value,
    loads: &[(Value, Value)],
) -> Vec<Value> {
    let guarded = to.insert_before(context);
    context.builder().at_end(from).branch(runs, guarded, to);
    let builder = context.builder().at_end(guarded);
    let copies = Vec::from_iter(loads.iter().map(|(load, at)| builder.copy(*load, &[*at])));
    builder.jump(to);
    let builder = match to.instructions().first() {
        Some(first) => builder.before(*first),
        None => builder.at_end(to),
    };
    let join =
        |copy: Value| builder.phi(copy.ty(), &[(copy, guarded), (copy.ty().undefined(), from)]);
    copies.into_iter().map(join).collect()
}
