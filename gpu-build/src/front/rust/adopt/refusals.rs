//! Finds what no device can do, and says at which line a kernel asks for it.

use crate::front::rust::signatures::Signatures;
use crate::front::rust::symbols::{self, EXPORTED};
use crate::llvm::{Module, Opcode, Type, Uses, Value};
use crate::model::paths::HEADERS_ALIAS;
use crate::support::failure::Failure;
use std::collections::{BTreeSet, HashSet};

/// How the intrinsics of the processors that can be hosts start.
const PROCESSORS: [&str; 6] = ["x86", "aarch64", "loongarch", "ppc", "riscv", "s390"];

/// The back ends lay out a variable of up to this size and alignment as Rust expects.
const MOST_BYTES: u64 = u32::MAX as u64;
const MOST_ALIGNMENT: u64 = gpu_abi::cpu::ALIGN as u64;

/// For simplified IR, so that code which a constant rules out does not count.
pub(super) fn check(module: &Module<'_>, signatures: &Signatures) -> Result<(), Failure> {
    let mut obstacles = Vec::new();
    for function in module.functions() {
        obstacles.extend(problem(function).map(|what| (function.calls(), what)));
        let assembly = function
            .instructions()
            .into_iter()
            .filter(|it| it.assembly().is_some_and(|text| !text.trim().is_empty()));
        obstacles.extend(assembly.map(|it| {
            (
                vec![it],
                "reaches assembly code for the host's processor. A crate's features, or `cfg(gpu_device)`, can choose other code".into(),
            )
        }));
    }

    obstacles.extend(oversized(module));

    refuse(module, signatures, obstacles)?;
    check_elementwise(module, signatures)
}

/// The kernel around such a function has barriers and shuffles of its own, which no others may meet.
fn check_elementwise(module: &Module<'_>, signatures: &Signatures) -> Result<(), Failure> {
    const WAITS: [&str; 5] = [
        "block_meet",
        "lane_sync",
        "lane_ballot",
        "lane_read",
        "lane_shuffle",
    ];
    let is_wait = |function: &Value| {
        let name = function.name();
        let primitive = name.strip_prefix("__gpu_");
        primitive.is_some_and(|it| WAITS.iter().any(|start| it.starts_with(start)))
    };
    let waits = module.functions().into_iter().filter(is_wait);
    let uses = Uses::reaching(Vec::from_iter(waits.flat_map(Value::calls)));
    let kernels = Vec::from_iter((0..signatures.kernels.len()).map(symbols::entry));
    let is_elementwise =
        |it: &Value| it.name().starts_with(EXPORTED) && !kernels.contains(&it.name());
    let mut functions = module.definitions().into_iter().filter(is_elementwise);
    functions
        .find(|it| uses.contains(*it))
        .map_or(Ok(()), |it| {
            let what = "waits for other threads, which only a `#[kernel]` can do";
            let error = error(&uses.path(it), "an elementwise function", what);
            Err(Failure::Diagnostics(vec![error]))
        })
}

/// PTX defines each variable after those that it points to. nvcc refuses the same.
pub(in crate::front::rust) fn check_for_nvidia(
    module: &Module<'_>,
    signatures: &Signatures,
) -> Result<(), Failure> {
    let held = |variable: &Value| {
        let mut globals = Vec::new();
        variable
            .initializer()
            .inspect(|it| it.collect_globals(&mut globals));
        globals.retain(|it| it.is_variable());
        globals
    };
    let reachable = |variable: &Value| {
        let (mut pending, mut seen) = (held(variable), HashSet::new());
        while let Some(next) = pending.pop() {
            if seen.insert(next) {
                pending.extend(held(&next));
            }
        }
        (*variable, seen)
    };
    let reachable = Vec::from_iter(module.variables().iter().map(reachable));
    let mut obstacles = Vec::new();
    if let Some((cyclic, _)) = reachable.iter().find(|(it, seen)| seen.contains(it)) {
        let holders = reachable.iter().filter(|(_, seen)| seen.contains(cyclic));
        let uses = holders.flat_map(|(holder, _)| Uses::instructions_using(*holder));
        let name = symbols::without_paths(&symbols::path(&cyclic.name()));
        let what = format!(
            "uses the static `{name}`, whose references lead back to itself. NVIDIA cannot load that, so link by index"
        );
        obstacles.push((uses.collect(), what));
    }
    refuse(module, signatures, obstacles)
}

/// Each obstacle is some instructions, and what a kernel does that reaches one.
fn refuse(
    module: &Module<'_>,
    signatures: &Signatures,
    obstacles: Vec<(Vec<Value>, String)>,
) -> Result<(), Failure> {
    let mut errors = BTreeSet::new();
    for (instructions, what) in obstacles {
        let uses = Uses::reaching(instructions);
        let mut entries = module
            .definitions()
            .into_iter()
            .filter(|it| it.name().starts_with(EXPORTED));
        // One kernel is enough to show the way there.
        if let Some(entry) = entries.find(|it| uses.contains(*it)) {
            let mut kernels = signatures.kernels.iter().enumerate();
            let kernel = kernels.find(|(index, _)| symbols::entry(*index) == entry.name());
            let who = kernel.map_or("an elementwise function".into(), |it| {
                format!("the kernel `{}`", it.1.kernel.name)
            });
            errors.insert(error(&uses.path(entry), &who, &what));
        }
    }
    match errors.is_empty() {
        true => Ok(()),
        false => Err(Failure::Diagnostics(errors.into_iter().collect())),
    }
}

/// The uses of each variable that is too large or too strictly aligned, and what is wrong with it.
fn oversized(module: &Module<'_>) -> Vec<(Vec<Value>, String)> {
    let functions = module.definitions().into_iter();
    let locals = (functions.flat_map(Value::instructions)).filter(|it| it.is(Opcode::LLVMAlloca));
    let locals = locals.map(|it| (it, it.allocated_type()));
    let others = (module.variables().into_iter()).map(|it| (it, it.value_type()));
    let problem = |(variable, ty): (Value, Type)| {
        let what = match (module.size_of(ty), variable.alignment()) {
            (size, _) if size > MOST_BYTES => {
                format!("has a variable of {size} bytes, and the limit is {MOST_BYTES}")
            }
            (_, align) if align > MOST_ALIGNMENT => format!(
                "has a variable that is aligned to {align} bytes, and the limit is {MOST_ALIGNMENT}"
            ),
            _ => return None,
        };
        Some((Uses::instructions_using(variable), what))
    };
    locals.chain(others).filter_map(problem).collect()
}

/// What is wrong with calling a function.
fn problem(function: Value) -> Option<String> {
    let name = function.name();
    match Vec::from_iter(name.splitn(3, '.'))[..] {
        ["gpu", "allocates"] => Some("allocates memory, which a kernel in Rust cannot do. Use an array, or a buffer from the host".into()),
        ["llvm", "threadlocal", _] => Some("reads a thread-local variable, which a device does not have".into()),
        ["llvm", processor, _] if PROCESSORS.contains(&processor) => Some(format!(
            "needs `{name}`, an instruction of the host's processor. `cfg(gpu_device)` can choose other code"
        )),
        ["llvm", ..] if !function.is_intrinsic() => Some(format!("needs `{name}`, which this clang does not know. A newer one may")),
        _ => None,
    }
}

/// `path` leads from an entry to an obstacle.
fn error(path: &[Value], who: &str, what: &str) -> String {
    // Innermost first.
    let frames = Vec::from_iter(path.iter().rev().flat_map(|step| step.call_stack()));
    let is_in_std = |file: &str| {
        file.strip_prefix(HEADERS_ALIAS)
            .is_some_and(|it| it.starts_with("std/"))
    };
    // What `std` needs of the system is beside the point.
    let outermost = frames
        .iter()
        .rposition(|at| is_in_std(&at.file) && !at.file.ends_with("/alloc.rs"));
    let what = outermost.map_or(what, |_| "uses a part of `std` that needs an operating system. A device has only `core` and gpu-kernel");
    let mut lines = Vec::from_iter(
        frames
            .iter()
            .skip(outermost.unwrap_or(0))
            .filter(|at| !at.file.starts_with(HEADERS_ALIAS)),
    );
    lines.dedup();
    match lines.split_first() {
        None => format!("error: {who} {what}"),
        Some((at, callers)) => {
            let notes = callers
                .iter()
                .map(|at| format!("\n{at}: note: called from here"));
            format!("{at}: error: {who} {what}{}", String::from_iter(notes))
        }
    }
}
