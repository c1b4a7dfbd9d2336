//! Execution spaces, which nvcc gathers from all of a function's declarations.
//!
//! To clang, declarations with different spaces are different functions.

use super::outline::{Function, Head, Spaces};
use super::{Error, Module, Rewrite};
use crate::toolchain::run::Outcome;
use std::collections::BTreeMap;

/// Makes clang say where it takes a redeclaration for an overload.
pub(in crate::front::clang) const OVERLOAD_WARNING: &str = "-Wnvcc-compat";

pub(in crate::front::clang) fn tells_of_overload(messages: &str) -> bool {
    messages.contains(&format!("[{OVERLOAD_WARNING}]"))
}

/// Whether clang's IR may lack a device function because its body was taken for a host overload.
pub(in crate::front::clang) fn may_lack_a_body(outcome: &Outcome) -> bool {
    let is_undefined = |line: &str| {
        line.starts_with("declare ") && !line.contains("@llvm.") && !line.contains("@__gpu_")
    };
    tells_of_overload(&outcome.messages)
        && String::from_utf8_lossy(&outcome.output)
            .lines()
            .any(is_undefined)
}

/// Gives each declaration of a device function the spaces of the others.
pub(super) fn merge(module: &Module<'_>, rewrite: &mut Rewrite) {
    let mut declarations: BTreeMap<&str, Vec<&Head>> = BTreeMap::new();
    for Function { head, identity, .. } in &module.outline.functions {
        if !identity.is_empty() && !head.is_specialisation(&module.syntax) {
            declarations.entry(identity).or_default().push(head);
        }
    }
    for heads in declarations.into_values() {
        if let [only] = heads[..]
            && module.syntax.at(only.places.start) == "template"
            && only.has(&module.syntax, "friend")
            && only.spaces == Spaces::default()
            && !only.is_definition(&module.syntax)
        {
            match_friend(module, only, rewrite);
        }
        // A file that was written for clang can mean them as overloads.
        let bodies = Vec::from_iter(heads.iter().filter(|it| it.is_definition(&module.syntax)));
        let are_overloads = match bodies[..] {
            [] => false,
            [body] => {
                body.spaces.host && !body.spaces.device && module.error_at(body.name).is_none()
            }
            _ => true,
        };
        if !are_overloads {
            unite(module, &heads, &heads, rewrite);
        }
    }
    // Once the templates agree, so that a specialisation gets all their spaces.
    if rewrite.edits.is_empty() {
        for error in &module.errors {
            match_template(module, error, rewrite);
        }
    }
}

/// A class template's friend template has another identity than its definition, so it goes by name.
fn match_friend(module: &Module<'_>, friend: &Head, rewrite: &mut Rewrite) {
    let syntax = &module.syntax;
    let name = |head: &Head| {
        let words = syntax.level(head.name).map(|place| syntax.at(place));
        String::from_iter(words.take_while(|word| *word != "("))
    };
    let heads = module
        .outline
        .functions
        .iter()
        .map(|function| &function.head);
    let templates = Vec::from_iter(heads.filter(|head| {
        syntax.at(head.places.start) == "template"
            && !head.has(syntax, "friend")
            && name(head) == name(friend)
    }));
    if templates
        .windows(2)
        .all(|pair| pair[0].spaces == pair[1].spaces)
    {
        unite(module, &templates, &[friend], rewrite);
    }
}

/// clang cannot tell which template such a declaration belongs to until their spaces agree.
fn match_template(module: &Module<'_>, error: &Error<'_>, rewrite: &mut Rewrite) {
    let syntax = &module.syntax;
    let head = Head::around(syntax, error.place);
    let Some(head) = head.filter(|head| head.is_specialisation(syntax)) else {
        return;
    };
    let mut templates = Vec::from_iter(module.outline.functions.iter().filter_map(|it| {
        let fits = it.is_templated && syntax.at(it.head.name) == syntax.at(head.name);
        (fits && !it.head.is_specialisation(syntax)).then_some(&it.head)
    }));
    if templates.iter().any(|it| error.notes.contains(&it.name)) {
        templates.retain(|it| error.notes.contains(&it.name));
    }
    // A library's template can be followed, but not changed.
    let in_libraries = error
        .notes
        .iter()
        .filter(|it| syntax.is_system(**it) && syntax.at(**it) == syntax.at(head.name));
    let in_libraries = Vec::from_iter(in_libraries.filter_map(|it| Head::around(syntax, *it)));
    if !in_libraries.is_empty() {
        unite(module, &Vec::from_iter(&in_libraries), &[&head], rewrite);
    } else if head.spaces == Spaces::default() {
        unite(module, &templates, &[&head], rewrite);
    } else if !templates.is_empty() {
        templates.push(&head);
        unite(module, &templates, &templates, rewrite);
    }
}

/// Adds the spaces of `sources` to `targets`, if they include the device.
fn unite(module: &Module<'_>, sources: &[&Head], targets: &[&Head], rewrite: &mut Rewrite) {
    let any = |test: fn(Spaces) -> bool| sources.iter().any(|head| test(head.spaces));
    if any(|it| it.global) || !any(|it| it.device) {
        return;
    }
    let is_for_host = any(|it| it.host || !it.device);
    for head in targets {
        let missing = match (is_for_host && !head.spaces.host, !head.spaces.device) {
            (true, true) => "__attribute__((host, device))",
            (true, false) => "__attribute__((host))",
            (false, true) => "__attribute__((device))",
            (false, false) => continue,
        };
        let edit = module.syntax.insert_before(head.specifiers, missing);
        rewrite.edits.push(edit);
    }
}

/// `__device__` and `__constant__` mean nothing on a parameter, nor beside `__shared__`.
pub(super) fn drop_from_variables(module: &Module<'_>, rewrite: &mut Rewrite) {
    let syntax = &module.syntax;
    for error in &module.errors {
        let start = error.place.wrapping_sub(3);
        let is_space = |space| syntax.reads(start, &["__attribute__", "(", "(", space, ")", ")"]);
        if !(is_space("device") || is_space("constant")) {
            continue;
        }
        let function = module.outline.function_around(start);
        let is_parameter = syntax.enclosing(start).is_some_and(|open| {
            function.is_some_and(|it| it.head.name < open && open < it.head.places.end)
        });
        let is_shared = module.outline.variables.iter().any(|variable| {
            variable.statement.contains(&start)
                && syntax.has_attribute(&variable.statement, "shared")
        });
        if is_parameter || is_shared && is_space("device") {
            rewrite.edits.push(syntax.replace(start..start + 6, ""));
        }
    }
}
