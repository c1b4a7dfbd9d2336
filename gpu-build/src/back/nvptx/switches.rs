//! Sends the default of a `switch` that covers every value to one of its cases.
//!
//! The back end would test for the default, and end the thread there. To ptxas that is a second way
//! out of the loop around the `switch`, which costs a test on each trip and hinders its lanes from
//! joining again. The default must be `unreachable` and nothing else.

use crate::llvm::{Module, Opcode, Value};

/// For optimised IR.
pub(super) fn drop_defaults(module: &Module<'_>) {
    let blocks = module.definitions().into_iter().flat_map(Value::blocks);
    for block in blocks.filter(|block| block.terminator().is(Opcode::LLVMSwitch)) {
        let [default, .., last] = block.successors()[..] else {
            continue;
        };
        if default == last || !default.instructions()[0].is(Opcode::LLVMUnreachable) {
            continue;
        }
        block.terminator().set_operand(1, last.as_value());
        // A phi has an entry for each edge.
        for phi in last.instructions() {
            if !phi.is(Opcode::LLVMPHI) {
                break;
            }
            let entry = phi.incoming().into_iter().find(|(_, from)| *from == block);
            entry.inspect(|(value, _)| phi.add_incoming(*value, block));
        }
    }
}
