//! Launches from device code, and the calls of the device runtime that go with them.
//!
//! No target has them. Each becomes a marker, which costs only the kernels that reach it.

use super::syntax::Syntax;
use super::{Module, Rewrite};
use crate::front::clang::repair::source::Edit;
use crate::front::clang::repair::tokens::is_identifier;
use std::ops::Range;

/// The functions that CUDA gives device code too, by the type of their result.
const RUNTIME: [(&str, &str); 4] = [
    (
        "::cudaError_t",
        "cudaDeviceGetAttribute cudaDeviceGetCacheConfig cudaDeviceGetLimit \
         cudaDeviceGetSharedMemConfig cudaDeviceSynchronize cudaEventCreateWithFlags \
         cudaEventDestroy cudaEventRecord cudaEventRecordWithFlags cudaFree cudaFuncGetAttributes \
         cudaGetDevice cudaGetDeviceCount cudaGetLastError cudaGraphLaunch cudaLaunchDevice \
         cudaMalloc cudaMemcpy2DAsync cudaMemcpy3DAsync cudaMemcpyAsync cudaMemset2DAsync \
         cudaMemset3DAsync cudaMemsetAsync cudaOccupancyMaxActiveBlocksPerMultiprocessor \
         cudaPeekAtLastError cudaRuntimeGetVersion cudaStreamCreateWithFlags cudaStreamDestroy \
         cudaStreamWaitEvent",
    ),
    ("const char*", "cudaGetErrorName cudaGetErrorString"),
    ("void*", "cudaGetParameterBuffer"),
    ("void", "cudaGraphSetConditional"),
];

pub(super) fn mark(module: &Module<'_>, rewrite: &mut Rewrite) {
    let syntax = &module.syntax;
    let has_error = |places: &Range<usize>| {
        let mut errors = module.errors.iter();
        errors.any(|error| places.contains(&error.place))
    };
    for function in &module.outline.functions {
        let spaces = function.head.spaces;
        if !(spaces.global || spaces.device) {
            continue;
        }
        for place in function.head.places.end..function.extent.end {
            // Where clang accepts it in a function for both sides, it may instantiate a kernel.
            let launch = launch_at(syntax, place).filter(|it| !spaces.host || has_error(it));
            let launch = launch.map(|places| (places, "a launch from a kernel".into(), "void"));
            let call =
                || runtime_call_at(syntax, place).filter(|it| !spaces.host && has_error(&it.0));
            if let Some((places, what, result)) = launch.or_else(call) {
                rewrite.edits.push(marker(syntax, places, &what, result));
            }
        }
    }
}

fn marker(syntax: &Syntax<'_>, places: Range<usize>, what: &str, result: &str) -> Edit {
    let text = format!("(::__gpu_unsupported({what:?}), ::__gpu::same_as<{result}>())");
    syntax.replace(places, &text)
}

/// The whole launch whose `<<<` is at `open`.
fn launch_at(syntax: &Syntax<'_>, open: usize) -> Option<Range<usize>> {
    if syntax.at(open) != "<<<" || syntax.before(open) == "operator" {
        return None;
    }
    let mut statement = syntax.level(open).take_while(|it| syntax.at(*it) != ";");
    let close = statement.find(|it| syntax.reads(*it, &[">", ">", ">", "("]))?;
    Some(callee_start(syntax, open)?..syntax.after(close + 3))
}

/// Where the name, the member or the element that ends before `end` starts.
fn callee_start(syntax: &Syntax<'_>, end: usize) -> Option<usize> {
    let is_name = |word: &str| is_identifier(word) && !matches!(word, "do" | "else" | "return");
    let start = match syntax.before(end) {
        ")" => return syntax.enclosing(end - 1),
        "]" => return callee_start(syntax, syntax.enclosing(end - 1)?),
        ">" => return callee_start(syntax, angles_start(syntax, end)?),
        word if is_name(word) => end - 1,
        _ => return None,
    };
    match syntax.before(start) {
        "." | "->" => callee_start(syntax, start - 1),
        "::" if is_name(syntax.before(start - 1)) || syntax.before(start - 1) == ">" => {
            callee_start(syntax, start - 1)
        }
        "::" => Some(start - 1),
        _ => Some(start),
    }
}

/// The `<` of the template arguments that end before `end`.
fn angles_start(syntax: &Syntax<'_>, end: usize) -> Option<usize> {
    let mut earlier = (syntax.statement_start(end)..end).rev();
    earlier.find(|it| syntax.at(*it) == "<" && syntax.after_angles(*it) == Some(end))
}

/// The call, what to call it, and the type of its result.
fn runtime_call_at(
    syntax: &Syntax<'_>,
    name: usize,
) -> Option<(Range<usize>, String, &'static str)> {
    let word = Some(syntax.at(name)).filter(|word| word.starts_with("cuda"))?;
    let lists = |(_, names): &(&str, &str)| names.split_whitespace().any(|it| it == word);
    let (result, _) = RUNTIME.into_iter().find(lists)?;
    let start = name - usize::from(syntax.before(name) == "::");
    let is_global = callee_start(syntax, name + 1) == Some(start);
    (is_global && syntax.at(name + 1) == "(").then(|| {
        let what = format!("the device runtime's `{word}`");
        (start..syntax.after(name + 1), what, result)
    })
}
