//! Puts gpu-kernel's functions in the place of those of `core` that would make a kernel large.
//!
//! Where this rustc has no function of the name and type, its own code stays, and gives the same result.

use crate::front::rust::symbols::{self, DEFERS, REPLACES};
use crate::llvm::{Module, Place, Value};

/// Of a function that does no more than call another with a constant.
const MOST_INSTRUCTIONS: usize = 4;

/// A panic with a fixed message then needs no formatting.
pub(super) fn replace_panics(module: &Module<'_>) {
    replace(module, REPLACES);
    for function in module.definitions() {
        // Unoptimised, it makes this check even with debug assertions off.
        if symbols::path(&function.name())
            == "core::hint::unreachable_unchecked::precondition_check"
        {
            function.calls().into_iter().for_each(Value::erase);
        }
    }
    // Whether a message is fixed shows where it is passed on, so what only passes it on is inlined.
    for function in module.definitions() {
        let is_small = || function.instructions().len() <= MOST_INSTRUCTIONS;
        if function.has_attribute(Place::Function, "noreturn")
            && (function.name().starts_with(REPLACES) || is_small())
        {
            function.force_inline();
            function
                .calls()
                .into_iter()
                .for_each(|call| call.remove_attribute(Place::Function, "noinline"));
        }
    }
}

/// Only the host can read a float that was left to it, so all text must be going there.
pub(super) fn defer_floats(module: &Module<'_>) {
    let is_foreign_sink = |function: &Value| {
        let path = symbols::path(&function.name());
        let passes_text_on = ["<gpu_kernel::", "<core::fmt::", "<&mut "]
            .iter()
            .any(|it| path.starts_with(it));
        path.ends_with(" as core::fmt::Write>::write_str") && !passes_text_on
    };
    if !module.definitions().iter().any(is_foreign_sink) {
        replace(module, DEFERS);
    }
}

fn replace(module: &Module<'_>, prefix: &str) {
    for old in module.definitions() {
        let new = module.function(&format!("{prefix}{}", symbols::path(&old.name())));
        if let Some(new) = new.filter(|new| new.value_type() == old.value_type()) {
            old.replace_uses_with(new);
        }
    }
}

/// Each call through a pointer has become a choice among many, and inlining those would multiply them.
pub(super) fn keep_formatting_apart(module: &Module<'_>) {
    for function in module.definitions() {
        let path = symbols::path(&function.name());
        if path.starts_with("core::fmt::") || path.starts_with('<') && path.contains("core::fmt::")
        {
            function.forbid_inlining();
        }
    }
}
