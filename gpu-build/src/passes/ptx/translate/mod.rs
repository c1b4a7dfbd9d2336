//! Turns inline PTX into IR, for the targets that cannot run it.
//!
//! Registers become local variables, and guards and branches become control flow. Each instruction
//! becomes a call to the C++ that gives its form a meaning, in `gpu/detail/ptx/`.

mod library;
mod operands;
mod scopes;
mod shared_registers;
mod statement;

use super::syntax;
use super::{Form, statements, template};
use crate::llvm::{Module, Uses, Value};
use crate::passes::legalize::assembly::{self, Dialect, Operands};
use crate::support::failure::Failure;
use gpu_descriptor::Kernel;
use library::Library;
use scopes::Scopes;
use std::sync::Arc;

/// Replaces every statement of PTX. What is not translated is marked as unsupported, and so costs
/// only the kernels that reach it. `compile` turns CUDA into IR for the module's target.
pub(crate) fn run(
    module: &Module<'_>,
    kernels: &[Kernel],
    compile: impl FnOnce(&str) -> Result<Arc<[u8]>, Failure>,
) -> Result<(), Failure> {
    translate(module, kernels)?.link(compile)
}

/// Fails if a kernel reaches malformed PTX.
pub(crate) fn check(module: &Module<'_>, kernels: &[Kernel]) -> Result<(), Failure> {
    let has_ptx = |function| !statements_of(function).is_empty();
    if module.definitions().into_iter().any(has_ptx) {
        translate(&module.clone(), kernels)?;
    }
    Ok(())
}

fn translate<'m>(module: &'m Module<'m>, kernels: &[Kernel]) -> Result<Library<'m>, Failure> {
    shared_registers::join(module).map_err(Failure::internal)?;
    let (mut library, mut errors) = (Library::new(module), Vec::new());
    for function in module.definitions() {
        // A register that one statement declares is there for the later ones.
        let mut scopes = Scopes::default();
        for (call, text) in statements_of(function) {
            let location = call.location();
            let mistakes = match syntax::parse(&text) {
                Ok(items) => statement::translate(&mut library, &mut scopes, call, &items),
                Err(error) => {
                    assembly::mark_unsupported(module, call, "inline assembly");
                    statement::discard(call);
                    // Text that starts with none of PTX's opcodes may be some other processor's.
                    let first = statements(&text).first().and_then(Form::of);
                    let is_ptx = first.is_none_or(|form| form.is_known());
                    Vec::from_iter(is_ptx.then(|| error.to_string()))
                }
            };
            for mistake in mistakes {
                if let Some(kernel) = kernel_reaching(module, kernels, function) {
                    let at = location.as_ref().unwrap_or(&kernel.location);
                    errors.push(format!("{at}: error: malformed inline PTX: {mistake}"));
                }
            }
        }
    }
    errors.dedup();
    match errors.is_empty() {
        true => Ok(library),
        false => Err(Failure::Diagnostics(errors)),
    }
}

fn kernel_reaching<'k>(
    module: &Module<'_>,
    kernels: &'k [Kernel],
    function: Value,
) -> Option<&'k Kernel> {
    let uses = Uses::reaching([function.entry_block().terminator()]);
    let is_user = |kernel: &&Kernel| {
        module
            .function(&kernel.symbol)
            .is_some_and(|it| uses.contains(it))
    };
    kernels.iter().find(is_user)
}

/// Each call to PTX with its text. clang leaves them in the order of the source.
fn statements_of(function: Value) -> Vec<(Value, String)> {
    let with_text = |call: Value| {
        let template = call
            .assembly()
            .filter(|it| Dialect::of(it) == Dialect::Ptx)?;
        let constraints = call.assembly_constraints()?;
        Some((
            call,
            template::expand(&template, &Operands::new(call, &constraints)),
        ))
    };
    function
        .instructions()
        .into_iter()
        .filter_map(with_text)
        .collect()
}
