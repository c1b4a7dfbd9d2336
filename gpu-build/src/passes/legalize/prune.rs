//! Finds the kernels that a target cannot run, so that the rest of the module can.

use super::assembly::{Dialect, HIDDEN, UNSUPPORTED};
use super::call_graph::CallGraph;
use super::capabilities::Capabilities;
use super::direct_calls;
use crate::llvm::{Module, SHARED_SPACE, Uses, Value};
use crate::model::findings::Omissions;
use crate::model::interface::Interface;
use crate::model::paths::{CLANG_WRAPPERS, HEADERS_ALIAS};
use crate::model::spec::ModuleSpec;
use crate::support::failure::Failure;
use crate::support::{files, symbols};
use gpu_descriptor::{Kernel, Location};
use std::collections::HashMap;

/// `path` gives the instructions from a kernel to an obstacle, if it reaches one.
fn leave_out(
    omissions: &mut Omissions,
    module: &Module<'_>,
    kernels: &[Kernel],
    obstacles: Vec<(Value, String)>,
    path: impl Fn(Value) -> Vec<Value>,
) {
    let descriptions: HashMap<Value, String> = obstacles.into_iter().collect();
    for kernel in kernels.iter().filter(|_| !descriptions.is_empty()) {
        let path = module
            .function(&kernel.symbol)
            .map(&path)
            .unwrap_or_default();
        if let Some(what) = path.last().and_then(|last| descriptions.get(last)) {
            let location = last_in_user_code(&path).unwrap_or_else(|| kernel.location.clone());
            let reason = || format!("it reaches {what} at {location}");
            omissions
                .0
                .entry(kernel.symbol.clone())
                .or_insert_with(reason);
        }
    }
}

/// Deletes the kernels that reach something which `target` does not have. Which those are and where
/// pointers can lead depend on each other, so this also makes all calls direct.
pub(crate) fn remove_kernels(
    module: &Module<'_>,
    interface: &Interface,
    target: &Capabilities,
) -> Omissions {
    let (kernels, mut omissions) = (&interface.kernels, Omissions::default());
    let graph = CallGraph::new(module, kernels);
    if graph.has_pointers() {
        // The addresses that only these kernels take then cost no other kernel.
        let obstacles = find(module, target);
        let owner =
            |(instruction, _): &(Value, String)| (instruction.block().function(), *instruction);
        let first: HashMap<Value, Value> = obstacles.iter().rev().map(owner).collect();
        leave_out(&mut omissions, module, kernels, obstacles, |kernel| {
            let reach = graph.reach([kernel]);
            let obstacle = reach.functions.iter().find_map(|it| first.get(it));
            obstacle.map(|it| reach.path_to(*it)).unwrap_or_default()
        });
        let kept = kernels
            .iter()
            .filter(|it| !omissions.0.contains_key(&it.symbol));
        let variables = interface.variables.iter();
        let reach = graph.reach(
            kept.filter_map(|kernel| module.function(&kernel.symbol))
                .chain(variables.filter_map(|variable| module.variable(&variable.symbol))),
        );
        direct_calls::make_calls_direct(module, &graph, &reach, target.bad_call);
    }
    let obstacles = find(module, target);
    let uses = Uses::reaching(obstacles.iter().map(|(instruction, _)| *instruction));
    leave_out(&mut omissions, module, kernels, obstacles, |kernel| {
        uses.path(kernel)
    });
    let omitted = omissions.0.keys();
    omitted
        .filter_map(|symbol| module.function(symbol))
        .for_each(Value::delete);
    omissions
}

/// The instructions that `target` cannot run, each with what to call it.
fn find(module: &Module<'_>, target: &Capabilities) -> Vec<(Value, String)> {
    let mut obstacles: Vec<(Value, String)> = Vec::new();
    for call in [UNSUPPORTED, HIDDEN]
        .into_iter()
        .flat_map(|marker| module.calls_to(marker))
    {
        let what = call.operand(0).as_string_literal();
        obstacles.push((
            call,
            what.unwrap_or_else(|| "an unsupported operation".into()),
        ));
    }
    for function in module.functions() {
        let name = function.name();
        if (target.lacks)(function) {
            obstacles.extend(
                function
                    .calls()
                    .into_iter()
                    .map(|call| (call, format!("`{name}`"))),
            );
        }
        for instruction in function.instructions() {
            let what = instruction
                .assembly()
                .and_then(|text| Dialect::of(&text).obstacle_beside(target.assembly));
            obstacles.extend(what.map(|what| (instruction, what.to_owned())));
        }
    }
    obstacles
}

fn last_in_user_code(path: &[Value]) -> Option<Location> {
    in_user_code(path).next()
}

/// Innermost first.
fn in_user_code(path: &[Value]) -> impl Iterator<Item = Location> {
    path.iter()
        .rev()
        .flat_map(|step| step.call_stack())
        .filter(|at| !at.file.starts_with(HEADERS_ALIAS) && !at.file.contains(CLANG_WRAPPERS))
}

/// Fails if a kernel needs a function or a variable that the module only declares.
pub(crate) fn require_definitions(
    module: &Module<'_>,
    spec: &ModuleSpec,
    kernels: &[Kernel],
    target: &Capabilities,
) -> Result<(), Failure> {
    let mut errors = Vec::new();
    for global in [module.functions(), module.variables()].concat() {
        let name = global.name();
        let supplied = target.supplies.contains(&&*name)
            || name.starts_with("__gpu_")
            || global.is_intrinsic()
            || global.ty().address_space() == SHARED_SPACE;
        if supplied || !global.is_declaration() {
            continue;
        }
        let uses = Uses::reaching(Uses::instructions_using(global));
        errors.extend(kernels.iter().find_map(|kernel| {
            let path = uses.path(module.function(&kernel.symbol)?);
            let location = last_in_user_code(&path)?;
            // In Rust that line may be deep in a dependency.
            let callers = in_user_code(&path).skip(1);
            let callers = callers.filter(|at| spec.is_rust() && at.file != "<stdin>");
            Some(format!(
                "{location}: error: kernel `{}` needs `{name}`, which is declared but not defined\n{}{}",
                kernel.name,
                String::from_iter(callers.map(|at| format!("{at}: note: called from here\n"))),
                advice_on_definition(module, spec, &name)
            ))
        }));
    }
    if errors.is_empty() {
        Ok(())
    } else {
        Err(Failure::Diagnostics(errors))
    }
}

fn advice_on_definition(module: &Module<'_>, spec: &ModuleSpec, symbol: &str) -> String {
    if spec.is_rust() {
        return "note: a device has no operating system, and of the C library only math and strings. \
            If a crate links C or assembly, look for a feature of it that chooses plain Rust".into();
    }
    let bare = |symbol: &str| {
        symbols::of_symbol(symbol)
            .split('(')
            .next()
            .map(String::from)
    };
    let mut definitions = module.definitions().into_iter();
    let namesake = definitions.find(|other| bare(&other.name()) == bare(symbol));
    let note = namesake.and_then(|it| {
        let (place, name) = (it.location()?, it.name());
        Some(format!(
            "{place}: note: this defines `{name}`, which is another function\n"
        ))
    });
    let sources = spec
        .sources()
        .map(|it| format!("{:?}, ", files::portable(it)));
    format!(
        "{}help: to link the file that defines it, list it in gpu.toml:\n\
         [modules.{}]\nsource = [{}\"...\"]",
        note.unwrap_or_default(),
        gpu_descriptor::naming::identifier(&spec.name).trim_start_matches("r#"),
        String::from_iter(sources)
    )
}
