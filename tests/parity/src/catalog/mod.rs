//! The expressions that are compared.
//!
//! A probe is the types of up to three operands, and an expression in `a`, `b` and `c`. Braces in
//! a pattern list choices, as in a shell, with bars between them: `__h{add|sub}(a, b)` is two probes.

mod atomics;
mod float16;
mod float8;
mod microscaling;
mod numbers;
mod overloads;
mod warps;

use crate::types::Type;
use std::fmt;

/// How many threads a launch has, each with its own row of operands.
pub const ROWS: usize = 1 << 16;

/// Every integer type but `bool`.
const INTEGERS: [&str; 11] = [
    "c8", "i8", "u8", "i16", "u16", "i32", "u32", "isize", "usize", "i64", "u64",
];

/// What is compared, besides the type of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// The bits of the result, for a sample of operands and then for a sweep.
    Sweep,
    /// The same for the sample alone, since threads work together or the function is slow.
    Sample,
    /// For the sample, results may lie this many floats apart. Both sides are approximate.
    Within(u64),
    /// Nothing. nvcc may refuse the expression, and then any type will do.
    Type,
}

/// One expression.
#[derive(Clone, Debug)]
pub struct Probe {
    /// The types of `a`, `b` and `c`.
    pub operands: Vec<Type>,
    /// It may use the helpers in harness.h.
    pub expression: String,
    /// What is compared.
    pub check: Check,
}

impl Probe {
    /// The operands whose values matter.
    pub fn varied(&self) -> &[Type] {
        match self.check {
            Check::Type => &[],
            _ => &self.operands,
        }
    }
}

impl fmt::Display for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.operands.iter().map(|ty| ty.name).collect();
        let (names, expression) = (names.join(" "), &self.expression);
        match self.check {
            Check::Type => write!(f, "{names}: decltype({expression})"),
            _ => write!(f, "{names}: {expression}"),
        }
    }
}

/// The probes of one kernel file.
pub struct Family {
    /// The module's name.
    pub name: &'static str,
    /// In the order of their numbers.
    pub probes: Vec<Probe>,
}

impl Family {
    fn new(name: &'static str, fill: impl FnOnce(&mut Self)) -> Self {
        let probes = Vec::new();
        let mut family = Self { name, probes };
        fill(&mut family);
        family
    }

    /// Adds each choice of `operands` with each choice of `expression`.
    fn add(&mut self, check: Check, operands: &str, expression: &str) {
        for operands in choices(operands) {
            self.probes
                .extend(choices(expression).into_iter().map(|expression| Probe {
                    operands: operands.split(' ').map(Type::named).collect(),
                    expression,
                    check,
                }));
        }
    }

    fn sweep(&mut self, operands: &str, expression: &str) {
        self.add(Check::Sweep, operands, expression);
    }

    fn sample(&mut self, operands: &str, expression: &str) {
        self.add(Check::Sample, operands, expression);
    }
}

/// Expands the lists of a pattern. Braces with no bar between them are C++'s own.
fn choices(pattern: &str) -> Vec<String> {
    let list = pattern.match_indices('{').find_map(|(start, _)| {
        let (inside, after) = pattern[start + 1..].split_once('}')?;
        (inside.contains('|') && !inside.contains('{')).then_some((
            &pattern[..start],
            inside,
            after,
        ))
    });
    let Some((before, inside, after)) = list else {
        return vec![pattern.to_owned()];
    };
    let with = |choice| choices(&format!("{before}{choice}{after}"));
    inside.split('|').flat_map(with).collect()
}

/// All the probes.
pub fn families() -> Vec<Family> {
    use float16::{BFLOAT, HALF};
    vec![
        Family::new("half_conversions", |f| float16::conversions(f, HALF)),
        Family::new("half_arithmetic", |f| float16::arithmetic(f, HALF)),
        Family::new("bfloat_conversions", |f| float16::conversions(f, BFLOAT)),
        Family::new("bfloat_arithmetic", |f| float16::arithmetic(f, BFLOAT)),
        Family::new("float8", float8::all),
        Family::new("microscaling", microscaling::all),
        Family::new("casts", numbers::casts),
        Family::new("roundings", numbers::roundings),
        Family::new("exact_math", numbers::exact_math),
        Family::new("integers", numbers::integers),
        Family::new("simd", numbers::simd),
        Family::new("atomics", atomics::all),
        Family::new("warps", warps::intrinsics),
        Family::new("groups", warps::groups),
        Family::new("overloads", overloads::all),
    ]
}
