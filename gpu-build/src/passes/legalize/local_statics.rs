//! Finds the `static` variables of functions that kernels may write.
//!
//! The host cannot name them, so they are no part of a module's interface. A tuned module must not
//! have one all the same, since its trials would change it.

use crate::llvm::{Module, SHARED_SPACE, Value};
use crate::support::failure::Failure;
use crate::support::symbols;

/// Fails for the first that some kernel uses. Those of our own headers do not count.
pub(crate) fn refuse(module: &Module<'_>) -> Result<(), Failure> {
    let is_writable = |variable: &Value| {
        let name = variable.name();
        name.starts_with("_ZZ")
            && !name.starts_with("_ZZN5__gpu")
            && !variable.is_read_only()
            && variable.ty().address_space() != SHARED_SPACE
    };
    let Some(variable) = module.variables().into_iter().find(is_writable) else {
        return Ok(());
    };
    Err(Failure::Diagnostics(vec![format!(
        "error: a tuned module cannot have the `static` variable `{}`, which kernels may write\n\
         help: make it `const`, or pass a buffer in its place",
        symbols::of_symbol(&variable.name())
    )]))
}
