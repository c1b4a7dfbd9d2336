//! Keeps the layout of a class that has lost a part from choosing a kernel's instance.
//!
//! In `k<sizeof(T)><<<1, 1>>>()`, nothing names the class. So such a class gets an alignment that no
//! real one has, which passes to whatever holds it, and each question about a layout gets a guard
//! that refuses that alignment. The launch then goes like any other with an error.

use super::code::{Code, Span};
use super::launchers::Launchers;
use super::outline::Outline;
use super::plan::Plan;
use super::statements::Replacement;
use std::collections::BTreeSet;

/// The guard, in `gpu/detail/host/declare.h`.
pub(super) const GUARD: &str = "__gpu_whole";
const ALIGNMENT: &str = "__gpu_damaged";

const OPERATORS: [&str; 3] = ["__alignof__", "alignof", "sizeof"];
/// Parts of the names of the standard traits whose answers depend on a class's members or bases.
const TRAITS: [&str; 15] = [
    "alignment_of",
    "assignable",
    "constructible",
    "destructible",
    "has_unique_object",
    "has_virtual_destructor",
    "is_abstract",
    "is_aggregate",
    "is_base_of",
    "is_convertible",
    "is_empty",
    "is_pod",
    "is_polymorphic",
    "is_standard_layout",
    "is_trivial",
];

#[derive(Default)]
pub(super) struct LayoutGuards {
    are_in_place: bool,
}

impl LayoutGuards {
    /// The edits for a round's damaged classes, apart from those in code that is `replaced`.
    pub fn add(
        &mut self,
        outline: &Outline<'_>,
        launchers: &Launchers<'_>,
        plan: &Plan,
        replaced: &[Replacement],
    ) -> Vec<Replacement> {
        let classes = BTreeSet::from_iter(plan.damaged.iter().map(|(entry, _)| *entry));
        let mut edits = Vec::from_iter(classes.into_iter().filter_map(|it| mark(outline, it)));
        let (code, all) = (outline.code, outline.code.all());
        let mut uses = launchers.uses_in(&all);
        if edits.is_empty() || uses.all(|(token, _)| code.is_system(token)) {
            return Vec::new();
        }
        if !std::mem::replace(&mut self.are_in_place, true) {
            edits.extend(guard(outline, launchers));
        }
        edits.retain(|(span, _)| {
            (replaced.iter()).all(|(other, _)| other.end <= span.start || span.end <= other.start)
        });
        edits
    }
}

/// Gives a damaged class its alignment, unless it has it.
fn mark(outline: &Outline<'_>, class: usize) -> Option<Replacement> {
    let (code, entry) = (outline.code, &outline.entries[class]);
    let end = code.after(entry.members?);
    let text = format!("}} __attribute__((aligned({ALIGNMENT})))");
    (!code.has(&(end..entry.span.end), ALIGNMENT)).then_some((end - 1..end, text))
}

/// Guards the questions in the user's code that could lead to a launch's template arguments.
fn guard(outline: &Outline<'_>, launchers: &Launchers<'_>) -> Vec<Replacement> {
    let code = outline.code;
    let operators = OPERATORS.iter().flat_map(|word| code.uses(word)).copied();
    let guarded = |token: usize| {
        let entry = &outline.entries[outline.entry_at(token)?];
        let is_in_body = outline.function_around(token).is_some();
        let can_matter = !is_in_body
            || launchers.are_used_in(&entry.span)
            || outline.is_constexpr(entry)
            || outline.deduces_result(entry);
        // A kernel's symbol shows the class itself, and must not change.
        if !can_matter || code.has_attribute(&entry.head(), "global") {
            return None;
        }
        // clang refuses each guard only once. Declarations of one thing must stay alike, though.
        let number = if is_in_body { token } else { 0 };
        match code.at(token) {
            "std" => around_trait(code, token + 2, number),
            _ => around_operator(code, token, number),
        }
    };
    let tokens = operators.chain(code.uses("std").iter().copied());
    let guards = tokens.filter(|&it| !code.is_system(it)).filter_map(guarded);
    guards.filter(|(_, text)| !text.contains('\n')).collect()
}

fn around_operator(code: &Code<'_>, keyword: usize, number: usize) -> Option<Replacement> {
    let operand = operand(code, keyword + 1)?;
    let span = keyword..operand.end;
    let (whole, operand) = (code.spell(span.clone()), code.spell(operand));
    let text = format!("({whole} + {GUARD}<__alignof__ {operand}, {number}>::zero)");
    Some((span, text))
}

/// A type in brackets, or an expression such as `*p` or `(a)[0].b`.
fn operand(code: &Code<'_>, start: usize) -> Option<Span> {
    let first = (start..).find(|&it| code.at(it) != "*")?;
    if code.at(first) != "(" && !code.is_identifier(first) {
        return None;
    }
    let mut end = code.after(first);
    loop {
        end = match code.at(end) {
            "(" | "[" => code.after(end),
            "." | "->" | "::" if code.is_identifier(end + 1) => end + 2,
            // Only clang knows whether template arguments start here.
            "<" | "{" if code.is_identifier(end - 1) => return None,
            _ => return Some(start..end),
        };
    }
}

fn around_trait(code: &Code<'_>, name: usize, number: usize) -> Option<Replacement> {
    let word = code.at(name);
    let is_trait = code.before(name) == "::" && TRAITS.iter().any(|it| word.contains(it));
    if !is_trait || code.before(name - 2) == "struct" {
        return None;
    }
    let mut arguments = code.items(name + 2..code.after_name(name) - 1).into_iter();
    let subject = arguments.nth(usize::from(word.starts_with("is_base_of")))?;
    let written = code.spell(subject.clone());
    let text = format!("typename {GUARD}_type<{written}, {number}>::type");
    (!code.has(&subject, "...")).then_some((subject, text))
}
