//! Runs clang's optimiser, and again on the functions where it left something slow behind.

use super::backend::{Backend, words};
use super::{Failure, arrays, calls, division, parameters, picks};
use crate::llvm::{Context, Module, Place, Value};
use std::collections::{BTreeMap, BTreeSet};

/// Lets a loop of up to 64 trips be unrolled though it may end early. LLVM stops at 8, and can lose
/// sight of the bound when it rewrites the loop's test.
const EARLY_EXITS: &str = "-mllvm -unroll-max-upperbound=65 -mllvm -disable-lftr";

/// For both vendors.
pub(super) fn optimise<'c>(
    context: &'c Context,
    mut backend: Backend<'_>,
) -> Result<Module<'c>, Failure> {
    backend.arguments.extend(words(EARLY_EXITS));
    let mut bitcode = backend.optimise()?;
    let mut module = context.parse(&bitcode).map_err(Failure::internal)?;

    let mut edited = calls::pass_in_registers(&module);
    edited.extend(parameters::read_in_place(&module));
    edited.extend(division::expand(&module).map_err(Failure::internal)?);
    if !edited.is_empty() {
        module = revisit(&mut backend, module, &edited)?;
        bitcode = module.to_bitcode();
    }

    let mut hopeful = stacks(&module);
    loop {
        let mut edited = BTreeSet::new();
        for edit in [arrays::ask_for_unrolling, expand_picks] {
            let functions = hopeful.keys().filter_map(|name| module.function(name));
            let changed = functions.filter(|function| edit(&module, *function));
            let changed = changed.map(Value::name).collect();
            module = revisit(&mut backend, module, &changed)?;
            edited.extend(changed);
        }
        // Longer code that still uses the stack is only a loss.
        let after = stacks(&module);
        edited.retain(|name| after.get(name) >= hopeful.get(name));
        if edited.is_empty() {
            return Ok(module);
        }
        hopeful.retain(|name, _| !edited.contains(name));
        module = context.parse(&bitcode).map_err(Failure::internal)?;
    }
}

/// The bytes of stack of each function that uses any.
fn stacks(module: &Module<'_>) -> BTreeMap<String, u64> {
    let functions = module.definitions().into_iter();
    let sizes = functions.map(|function| (function.name(), arrays::stack_of(module, function)));
    sizes.filter(|(_, bytes)| *bytes > 0).collect()
}

fn expand_picks(module: &Module<'_>, function: Value) -> bool {
    let mut arrays = arrays::arrays_of(function);
    arrays.retain(|array| picks::expand(module, *array));
    !arrays.is_empty()
}

/// Optimises the wanted functions again, and keeps the optimiser out of the others.
fn revisit<'c>(
    backend: &mut Backend<'_>,
    module: Module<'c>,
    wanted: &BTreeSet<String>,
) -> Result<Module<'c>, Failure> {
    if wanted.is_empty() {
        return Ok(module);
    }
    module.verify().map_err(Failure::internal)?;
    let mut added = Vec::new();
    for function in module.definitions() {
        let has = |attribute| function.has_attribute(Place::Function, attribute);
        // `optnone` does not go with `alwaysinline`.
        if wanted.contains(&function.name()) || has("alwaysinline") {
            continue;
        }
        for attribute in ["noinline", "optnone"] {
            if !has(attribute) {
                function.add_attribute(Place::Function, attribute, 0);
                added.push((function.name(), attribute));
            }
        }
    }
    backend.bitcode = module.to_bitcode();
    let module = module.context.parse(&backend.optimise()?);
    let module = module.map_err(Failure::internal)?;
    for (name, attribute) in added {
        module
            .function(&name)
            .inspect(|function| function.remove_attribute(Place::Function, attribute));
    }
    Ok(module)
}
