//! Reads and adjusts PTX text.

use gpu_descriptor::Resources;
use std::collections::{BTreeMap, BTreeSet};

/// Parts of instructions that came after their architecture did, with ten times their PTX version.
/// LLVM does not look inside inline assembly, and without ptxas nothing else would before the driver.
const LATE_INSTRUCTIONS: [(&str, u32); 17] = [
    ("ldmatrix.", 65),
    (".m16n8k8.", 65),
    ("cvt.pack.", 65),
    ("abs.f16", 65),
    ("tanh.approx", 70),
    ("ex2.approx.f16", 70),
    (".xorsign.", 72),
    (".L2::", 74),
    (".L1::", 74),
    ("movmatrix.", 78),
    ("::cta", 78),
    ("cp.async.bulk", 80),
    ("elect.sync", 80),
    (".e4m3x2", 81),
    (".e5m2x2", 81),
    (".e4m3.", 84),
    (".e5m2.", 84),
];

pub(super) fn version_for_instructions(ptx: &str) -> u32 {
    let statements = ptx.split("// begin inline asm").skip(1);
    let statements = statements.filter_map(|rest| rest.split("// end inline asm").next());
    let assembly = String::from_iter(BTreeSet::from_iter(statements));
    let used = LATE_INSTRUCTIONS
        .iter()
        .filter(|(part, _)| assembly.contains(part));
    used.map(|(_, version)| *version).max().unwrap_or(0)
}

pub(super) fn may_need_newer_version(failure: &str) -> bool {
    failure.contains("Cannot select") || failure.contains("PTX")
}

/// Sets the `.version` line, and drops the comment above it, which names the compiler.
pub(super) fn with_version(ptx: &str, version: u32) -> String {
    let rest = ptx
        .split_once(".version ")
        .and_then(|(_, rest)| rest.split_once('\n'));
    format!(
        ".version {}.{}\n{}",
        version / 10,
        version % 10,
        rest.map_or(ptx, |(_, rest)| rest)
    )
}

#[derive(Default)]
struct Function<'a> {
    is_kernel: bool,
    /// The shared variables and the functions that it mentions.
    mentions: BTreeSet<&'a str>,
}

/// What the text says about each kernel's shared memory.
pub(super) fn resources(ptx: &str) -> BTreeMap<String, Resources> {
    let (mut functions, mut shared) = (BTreeMap::<&str, Function<'_>>::new(), BTreeMap::new());
    let (mut current, mut in_call) = ("", false);
    for line in ptx.split('\n') {
        let text = line.trim_ascii_start();
        if let Some((name, is_kernel)) = function_name(line) {
            current = name;
            functions.entry(name).or_default().is_kernel = is_kernel;
        } else if let Some((name, variable)) = shared_variable(text) {
            shared.insert(name, variable);
        } else if let Some(function) = functions.get_mut(current) {
            // A name is taken by a move, used in an access, or called over several lines.
            in_call |= text.starts_with("call");
            if in_call || text.starts_with("mov.") || text.contains(".shared") {
                let is_name = |c: char| c.is_ascii_alphanumeric() || "_$%.".contains(c);
                let names = text.split(|c| !is_name(c));
                function
                    .mentions
                    .extend(names.filter(|name| !name.starts_with('%') && !name.contains('.')));
            }
            in_call &= !text.ends_with(';');
        }
    }

    let describe = |kernel: &Function<'_>| {
        let (mut reached, mut pending) = (
            BTreeSet::new(),
            Vec::from_iter(kernel.mentions.iter().copied()),
        );
        while let Some(name) = pending.pop() {
            if let (true, Some(callee)) = (reached.insert(name), functions.get(name)) {
                pending.extend(&callee.mentions);
            }
        }
        let variables = reached.iter().filter_map(|name| shared.get(name));
        Resources {
            static_shared_bytes: variables.fold(0, |end: u32, (size, align)| {
                end.next_multiple_of(*align) + size
            }),
            ..Resources::default()
        }
    };
    let kernels = functions.iter().filter(|(_, function)| function.is_kernel);
    kernels
        .map(|(name, kernel)| ((*name).to_owned(), describe(kernel)))
        .collect()
}

/// The name in `.visible .entry name(` or `.func (.param .b32 result) name(`.
fn function_name(line: &str) -> Option<(&str, bool)> {
    let is_kernel = line.starts_with('.') && line.contains(".entry ");
    let is_function = line.starts_with('.') && line.contains(".func ");
    if !is_kernel && !is_function {
        return None;
    }
    let name = line
        .trim_end_matches(['(', ')', ' '])
        .rsplit([' ', ')'])
        .next()?;
    Some((name, is_kernel))
}

/// The name, size and alignment in `.shared .align 4 .b8 name[1024];`.
fn shared_variable(line: &str) -> Option<(&str, (u32, u32))> {
    let mut words = line
        .strip_prefix(".shared .align ")?
        .trim_end_matches(';')
        .split(' ');
    let align: u32 = words.next()?.parse().ok().filter(|align| *align > 0)?;
    let bits: u32 = words
        .next()?
        .trim_start_matches(|c: char| !c.is_ascii_digit())
        .parse()
        .ok()?;
    let declarator = words.next()?;
    let (name, len) = declarator.split_once('[').unwrap_or((declarator, "1]"));
    Some((
        name,
        (
            bits / 8 * len.trim_end_matches(']').parse::<u32>().ok()?,
            align,
        ),
    ))
}
