//! Inlines the functions that share a register, as nvcc must have done for their PTX to be valid.
//!
//! One declares it with `.reg`, and another names it.

use super::scopes::Scopes;
use super::statements_of;
use crate::llvm::{Module, Place, Value};
use crate::passes::ptx::syntax::{self, Item};

/// How many calls may lie between the two. Recursion would make that endless.
const DEEPEST: usize = 16;

/// What a function's statements have to do with other functions'.
struct Outline {
    function: Value,
    /// The names that it uses and has not declared.
    strangers: Vec<String>,
    /// What is in scope after each statement that declares a register.
    offers: Vec<Scopes>,
    /// And after the last statement.
    left: Scopes,
    /// Whether it closes just the braces that it opens.
    is_balanced: bool,
}

impl Outline {
    fn of(function: Value) -> Self {
        let (mut strangers, mut offers, mut scopes) = (Vec::new(), Vec::new(), Scopes::default());
        let mut depth = 0;
        for (_, text) in statements_of(function) {
            let items = syntax::parse(&text).unwrap_or_default();
            for item in &items {
                match item {
                    Item::Open => {
                        depth += 1;
                        scopes.open();
                    }
                    Item::Close => {
                        depth -= 1;
                        scopes.close();
                    }
                    Item::Registers { modifiers, names } => scopes.declare(modifiers, names),
                    Item::Instruction(it) => {
                        let names = it
                            .operands
                            .iter()
                            .chain(&it.guard)
                            .flat_map(|it| it.names());
                        let is_operand =
                            |name: &str| name[1..].parse::<u32>().is_ok() && name.starts_with('%');
                        let unknown = names.filter(|name| !is_operand(name) && !scopes.has(name));
                        strangers.extend(unknown.map(String::from));
                    }
                    _ => {}
                }
            }
            if items.iter().any(|it| matches!(it, Item::Registers { .. })) {
                offers.push(scopes.clone());
            }
        }
        Self {
            function,
            strangers,
            offers,
            left: scopes,
            is_balanced: depth == 0,
        }
    }
}

pub(super) fn join(module: &Module<'_>) -> Result<(), String> {
    for _ in 0..DEEPEST {
        let outlines = Vec::from_iter(module.definitions().into_iter().map(Outline::of));
        let mut shared = Vec::from_iter(outlines.iter().flat_map(|it| &it.strangers));
        shared.sort_unstable();
        shared.dedup();
        shared.retain(|name| {
            outlines
                .iter()
                .flat_map(|it| &it.offers)
                .any(|it| it.has(name))
        });
        let takes_part = |it: &&Outline| {
            let has = |name: &&String| it.strangers.contains(name) || it.left.has(name);
            (shared.iter().any(has) || !it.is_balanced) && !it.function.calls().is_empty()
        };
        let chosen = Vec::from_iter(outlines.iter().filter(takes_part).map(|it| it.function));
        if shared.is_empty() || chosen.is_empty() {
            break;
        }
        inline_only(module, &chosen)?;
    }
    Ok(())
}

/// Later passes want the other functions as they are.
fn inline_only(module: &Module<'_>, chosen: &[Value]) -> Result<(), String> {
    let mut others = module.definitions();
    others.retain(|it| it.has_attribute(Place::Function, "alwaysinline") && !chosen.contains(it));
    (others.iter()).for_each(|it| it.remove_attribute(Place::Function, "alwaysinline"));
    let others = Vec::from_iter(others.into_iter().map(Value::name));
    chosen.iter().for_each(|function| function.force_inline());
    module.run_passes("always-inline")?;
    let left = others.iter().filter_map(|name| module.function(name));
    left.for_each(Value::force_inline);
    Ok(())
}
