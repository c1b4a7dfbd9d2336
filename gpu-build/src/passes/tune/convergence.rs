//! Tells the optimiser from the start which calls do not depend on the lanes that make them.
//!
//! clang marks every call and all inline assembly as convergent. LLVM takes that back for a function
//! only as it inlines it, which is too late to see that two calls of `pow` are the same. It never does
//! for assembly, so a loop with one `lop3` is not unrolled.
//!
//! Assembly must be plain arithmetic on its operands. A function must reach nothing convergent.

use super::effects;
use crate::llvm::{Module, Opcode, Place, Uses, Value};
use crate::passes::ptx;

const CONVERGENT: &str = "convergent";
/// Instructions with these parts pass a carry from one statement to the next.
const CARRYING: [&str; 4] = ["cc", "addc", "subc", "madc"];

/// For unoptimised IR whose calls are direct, on NVIDIA.
pub(crate) fn relax(module: &Module<'_>) {
    let instructions = module
        .definitions()
        .into_iter()
        .flat_map(Value::instructions);
    let calls = Vec::from_iter(instructions.filter(|it| it.is(Opcode::LLVMCall)));
    let is_defined = |callee: &Value| callee.is_function() && !callee.is_declaration();
    let is_source = |call: &Value| match call.callee().filter(|it| it.is_function()) {
        Some(callee) => !is_defined(&callee) && callee.has_attribute(Place::Function, CONVERGENT),
        None => !is_arithmetic(*call),
    };
    let convergent = Uses::reaching(calls.iter().copied().filter(is_source));
    for call in calls {
        match call.callee().filter(is_defined) {
            Some(callee) if !convergent.contains(callee) => {
                callee.remove_attribute(Place::Function, CONVERGENT);
            }
            None if is_arithmetic(call) => {}
            _ => continue,
        }
        call.remove_attribute(Place::Function, CONVERGENT);
    }
}

fn is_arithmetic(call: Value) -> bool {
    let is_plain = |step: &ptx::Statement| {
        // Brackets enclose an address, and a name after `%` may be a special register's.
        !step.operands.contains(['[', '%']) && !CARRYING.iter().any(|part| step.has(part))
    };
    call.assembly().is_some_and(|text| {
        let steps = ptx::statements(&text);
        effects::is_pure(call) && !steps.is_empty() && steps.iter().all(is_plain)
    })
}
