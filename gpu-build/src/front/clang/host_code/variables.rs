//! Keeps the device variables that exist only because host code names them.
//!
//! clang makes a `static` or `inline` variable, or an instance of a template, only if some code
//! uses it. So a use in code that is left out moves to a function of its own.

use super::code::{Code, Span};
use super::outline::{Outline, Role};
use super::statements::Replacement;
use std::collections::BTreeSet;

/// The uses that have been moved. One that fails in its new place is not moved again.
#[derive(Default)]
pub(super) struct KeptVariables(BTreeSet<String>);

impl KeptVariables {
    pub fn keep(&mut self, outline: &Outline<'_>, replaced: &[Replacement]) -> Vec<Replacement> {
        let code = outline.code;
        let mut added = Vec::new();
        for (name, declaration) in device_variables(outline) {
            let uses = replaced
                .iter()
                .flat_map(|(span, _)| code.uses_in(name, span));
            for &token in uses.filter(|&&it| !matches!(code.before(it), "." | "->")) {
                let user = outline.entry_at(token);
                let user = user.filter(|&it| outline.role(it) != Role::DeviceFunction);
                let outermost = user.and_then(|it| outline.with_classes(it).last());
                let Some(user) = outermost.filter(|&it| it > declaration) else {
                    continue;
                };
                let is_template = !outline.entries[declaration].templates.is_empty();
                let end = if is_template {
                    code.after_name(token)
                } else {
                    token + 1
                };
                let user = &outline.entries[user];
                let variable = code.spell(qualified(code, token).start..end);
                let scope = Vec::from_iter(user.namespaces.iter().map(|&it| code.at(it)));
                if self.0.insert(format!("{scope:?} {variable}")) {
                    let (number, start) = (self.0.len(), user.span.start);
                    let text =
                        format!("inline void __gpu_keep_{number}() {{ (void)&{variable}; }}");
                    added.push((start..start, text));
                }
            }
        }
        added
    }
}

/// Their names, each with its declaration.
fn device_variables<'a>(outline: &Outline<'a>) -> Vec<(&'a str, usize)> {
    let code = outline.code;
    let attributes = ["device", "constant"].iter().flat_map(|it| code.uses(it));
    let attributes = attributes.filter(|&&it| code.is_attribute(it) && !code.is_system(it));
    let entries = BTreeSet::from_iter(attributes.filter_map(|&it| outline.entry_at(it)));
    let variables = entries.into_iter().filter(|&index| {
        let entry = &outline.entries[index];
        let has = |name| code.has_attribute(&entry.head(), name);
        entry.body.is_none()
            && !has("global")
            && !has("shared")
            && outline.role(index) == Role::Root
    });
    let names = |index: usize| {
        let declarators = outline.entries[index].declarators.iter();
        declarators.map(move |it| (code.at(it.name), index))
    };
    variables.flat_map(names).collect()
}

/// A name with the namespaces before it.
fn qualified(code: &Code<'_>, name: usize) -> Span {
    let mut start = name;
    while code.before(start) == "::" {
        let is_named = code.is_identifier(start - 2) && code.at(start - 2) != "return";
        start -= 1 + usize::from(is_named);
    }
    start..name + 1
}
