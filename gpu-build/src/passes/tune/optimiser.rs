//! Runs clang's optimiser, and again on the functions where it left something slow behind.
//!
//! A function is optimised again only if a pass edited it. Edits to its local arrays are kept only if
//! they shrink its stack.

use super::{
    call_arguments, division, kernel_parameters, late_inlining, local_arrays, picked_indices,
};
use crate::llvm::{Context, Module, Place, Value};
use crate::passes::legalize::shared_tables;
use crate::support::failure::Failure;
use crate::toolchain::codegen::{Codegen, words};
use std::collections::{BTreeMap, BTreeSet};

/// Lets a loop of up to 64 trips be unrolled though it may end early. LLVM stops at 8, and can lose
/// sight of the bound when it rewrites the loop's test.
const EARLY_EXITS: &str = "-mllvm -unroll-max-upperbound=65 -mllvm -disable-lftr";

/// Together these keep the optimiser out of a function.
const SKIP: [&str; 2] = ["noinline", "optnone"];
/// LLVM refuses a function that has one of these as well. `cold` brings the first.
const GOALS: [&str; 3] = ["optsize", "minsize", "optdebug"];

/// For both vendors.
pub(crate) fn optimise<'c>(
    context: &'c Context,
    mut codegen: Codegen<'_>,
) -> Result<Module<'c>, Failure> {
    codegen.arguments.extend(words(EARLY_EXITS));
    let mut bitcode = codegen.optimise()?;
    let mut module = context.parse(&bitcode).map_err(Failure::internal)?;

    let callers = late_inlining::request(&module);
    module = revisit(&mut codegen, module, &callers)?;

    let mut edited = call_arguments::pass_in_registers(&module);
    edited.extend(kernel_parameters::read_in_place(&module));
    edited.extend(division::expand(&module).map_err(Failure::internal)?);
    if !(edited.is_empty() && callers.is_empty()) {
        module = revisit(&mut codegen, module, &edited)?;
        bitcode = module.to_bitcode();
    }

    let mut hopeful = stacks(&module);
    loop {
        let mut edited = BTreeSet::new();
        for edit in [local_arrays::ask_for_unrolling, expand_picks] {
            let functions = hopeful.keys().filter_map(|name| module.function(name));
            let changed = functions.filter(|function| edit(&module, *function));
            let changed = changed.map(Value::name).collect();
            module = revisit(&mut codegen, module, &changed)?;
            edited.extend(changed);
        }
        // Longer code that still uses the stack is only a loss.
        let after = stacks(&module);
        edited.retain(|name| after.get(name) >= hopeful.get(name));
        if edited.is_empty() {
            // The optimiser makes a table of a `switch` that picks among shared arrays.
            shared_tables::make_local(&module)?;
            return Ok(module);
        }
        hopeful.retain(|name, _| !edited.contains(name));
        module = context.parse(&bitcode).map_err(Failure::internal)?;
    }
}

/// The bytes of stack of each function that uses any.
fn stacks(module: &Module<'_>) -> BTreeMap<String, u64> {
    let functions = module.definitions().into_iter();
    let sizes =
        functions.map(|function| (function.name(), local_arrays::stack_of(module, function)));
    sizes.filter(|(_, bytes)| *bytes > 0).collect()
}

fn expand_picks(module: &Module<'_>, function: Value) -> bool {
    let mut arrays = local_arrays::arrays_of(function);
    arrays.retain(|array| picked_indices::expand(module, *array));
    !arrays.is_empty()
}

/// Optimises the wanted functions again, and keeps the optimiser out of the others.
fn revisit<'c>(
    codegen: &mut Codegen<'_>,
    module: Module<'c>,
    wanted: &BTreeSet<String>,
) -> Result<Module<'c>, Failure> {
    if wanted.is_empty() {
        return Ok(module);
    }
    let toggled = skip_others(&module, wanted);
    module.verify().map_err(Failure::internal)?;
    codegen.bitcode = module.to_bitcode();
    let module = module.context.parse(&codegen.optimise()?);
    let module = module.map_err(Failure::internal)?;
    restore(&module, toggled);
    Ok(module)
}

/// Runs LLVM's `pipeline` on the wanted functions alone.
pub(crate) fn run_passes_on(
    module: &Module<'_>,
    wanted: &BTreeSet<String>,
    pipeline: &str,
) -> Result<(), String> {
    let toggled = skip_others(module, wanted);
    module.run_passes(pipeline)?;
    restore(module, toggled);
    Ok(())
}

/// The attributes that were added to or taken from each function.
type Toggled = Vec<(String, Vec<&'static str>)>;

fn skip_others(module: &Module<'_>, wanted: &BTreeSet<String>) -> Toggled {
    let mut toggled = Vec::new();
    for function in module.definitions() {
        let has = |attribute| function.has_attribute(Place::Function, attribute);
        // These have to be inlined into the wanted ones, and cannot be skipped.
        if wanted.contains(&function.name()) || has("alwaysinline") {
            continue;
        }
        let present = GOALS.into_iter().filter(|attribute| has(attribute));
        let missing = SKIP.into_iter().filter(|attribute| !has(attribute));
        let attributes = Vec::from_iter(present.chain(missing));
        toggle(function, &attributes);
        toggled.push((function.name(), attributes));
    }
    toggled
}

fn restore(module: &Module<'_>, toggled: Toggled) {
    for (name, attributes) in toggled {
        module
            .function(&name)
            .inspect(|function| toggle(*function, &attributes));
    }
}

fn toggle(function: Value, attributes: &[&str]) {
    for attribute in attributes {
        match function.has_attribute(Place::Function, attribute) {
            true => function.remove_attribute(Place::Function, attribute),
            false => function.add_attribute(Place::Function, attribute, 0),
        }
    }
}
