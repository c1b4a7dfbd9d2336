//! What a back end tells the passes about its target.

use super::assembly::Dialect;
use crate::llvm::{Module, Value};

/// Each back end has one of these as a constant, so that no pass asks which target it works for.
pub(crate) struct Capabilities {
    /// The inline assembly that it can run.
    pub assembly: Option<Dialect>,
    /// Whether it cannot run a call of this function.
    pub lacks: fn(Value) -> bool,
    /// The functions that its driver or its code generator defines.
    pub supplies: &'static [&'static str],
    /// Whether it has an exact instruction for the intrinsic of this name, where others need a routine.
    pub has_instruction: fn(&str) -> bool,
    /// What a call through a pointer leads to when the pointer is no function's.
    pub bad_call: &'static str,
    /// Whether its code generator passes a variadic function's further arguments itself.
    pub passes_variadic_arguments: bool,
    /// Whether its own passes need the debug info and the source's variables as clang gave them.
    pub reads_source: bool,
    /// The bytes of stack that recursion may take. `None` where the back end guards the stack itself.
    pub recursion_budget: Option<u32>,
    /// Holds a kernel to a number of registers, for `__maxnreg__`.
    pub limit_registers: fn(&Module<'_>, Value, u64),
    /// Marks a variable as `__managed__`.
    pub mark_managed: fn(&Module<'_>, Value),
}
