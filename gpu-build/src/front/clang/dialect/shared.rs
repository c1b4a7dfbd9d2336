//! The `__shared__` variables that clang refuses.

use super::outline::Variable;
use super::{Module, Rewrite};
use std::ops::Range;

/// Ends the name of a variable that stands in for the one that the file declares.
const SUFFIX: &str = "__shared";

pub(super) fn adapt_declarations(module: &Module<'_>, rewrite: &mut Rewrite) {
    let (syntax, variables) = (&module.syntax, &module.outline.variables);
    for group in variables.chunk_by(|a, b| a.statement == b.statement) {
        let statement = &group[0].statement;
        let attributes = syntax.attributes(statement, "shared");
        let is_refused = |variable: &&Variable| module.error_at(variable.name).is_some();
        let is_adapted = |variable: &Variable| syntax.at(variable.name).ends_with(SUFFIX);
        if attributes.is_empty() || group.iter().any(is_adapted) {
            continue;
        }
        match syntax.word_in(statement, "extern") {
            Some(keyword) if !group.iter().any(|it| is_dynamic(module, it)) => {
                let has_error = module.errors.iter().any(|it| statement.contains(&it.place));
                if has_error && group.iter().all(|it| is_own_entity(module, it)) {
                    // nvcc takes it for a definition, with memory of its own.
                    rewrite.edits.push(syntax.replace_token(keyword, ""));
                }
            }
            Some(_) => {
                let refused = group.iter().filter(is_refused);
                let refused = refused.filter(|it| !is_asked_for_its_type(module, it));
                for variable in refused.filter(|it| is_dynamic(module, it)) {
                    rename(module, variable, rewrite);
                }
            }
            None if group.iter().any(|it| is_refused(&it)) => {
                leave_unconstructed(module, group, attributes, rewrite);
            }
            None => {}
        }
    }
}

fn is_dynamic(module: &Module<'_>, variable: &Variable) -> bool {
    module.syntax.reads(variable.name + 1, &["[", "]"])
}

/// Whether `decltype` could tell that its name has become a reference.
fn is_asked_for_its_type(module: &Module<'_>, variable: &Variable) -> bool {
    let syntax = &module.syntax;
    let scope = syntax.enclosing(variable.name);
    let in_function = module.outline.function_around(variable.name).is_some();
    let end = scope
        .filter(|_| in_function)
        .map_or(syntax.all().end, |open| syntax.after(open));
    let question = ["decltype", "(", syntax.at(variable.name), ")"];
    (variable.name..end).any(|place| syntax.reads(place, &question))
}

/// Whether no kernel can reach the variable through another declaration too.
fn is_own_entity(module: &Module<'_>, variable: &Variable) -> bool {
    let (syntax, outline) = (&module.syntax, &module.outline);
    let kernel = |variable: &Variable| {
        let function = outline.function_around(variable.name)?;
        function.head.spaces.global.then_some(function.head.name)
    };
    let mut others = outline.variables.iter().filter(|other| {
        let is_visible = outline.function_around(other.name).is_none()
            || syntax.word_in(&other.statement, "extern").is_some();
        is_visible
            && other.name != variable.name
            && syntax.at(other.name) == syntax.at(variable.name)
    });
    others.all(|other| {
        kernel(other)
            .zip(kernel(variable))
            .is_some_and(|(a, b)| a != b)
    })
}

/// All dynamic arrays start at one address, so one that clashes with another can take any name.
fn rename(module: &Module<'_>, variable: &Variable, rewrite: &mut Rewrite) {
    let syntax = &module.syntax;
    let name = syntax.at(variable.name);
    let unique = format!("{name}{}{SUFFIX}", variable.name);
    let alias = format!("constexpr auto& {name} = {unique};");
    rewrite.edits.extend([
        syntax.replace_token(variable.name, &unique),
        syntax.insert_after(variable.statement.end, &alias),
    ]);
}

/// nvcc runs no constructor or destructor for shared memory. So the declaration only names the
/// types, and each variable becomes a reference to storage that has none.
fn leave_unconstructed(
    module: &Module<'_>,
    group: &[Variable],
    mut dropped: Vec<Range<usize>>,
    rewrite: &mut Rewrite,
) {
    let (syntax, statement) = (&module.syntax, &group[0].statement);
    let is_initialised = |variable: &Variable| {
        let end = syntax
            .level(variable.name + 1)
            .find(|it| syntax.at(*it) != "[");
        end.is_some_and(|it| matches!(syntax.at(it), "=" | "(" | "{"))
    };
    let must_stay = |it| is_initialised(it) || is_asked_for_its_type(module, it);
    if group.iter().any(must_stay) || syntax.at(statement.start) == "template" {
        return;
    }
    let mut alignments = syntax.attributes(statement, "aligned");
    let keyword = syntax.word_in(statement, "alignas");
    alignments.splice(0..0, keyword.map(|it| it..syntax.after(it + 1)));
    let alignment = syntax.spell(alignments.iter().cloned().flatten());
    dropped.extend(alignments);
    dropped.extend(syntax.attributes(statement, "device"));
    dropped.extend(syntax.word_in(statement, "static").map(|it| it..it + 1));

    let edits = &mut rewrite.edits;
    edits.push(syntax.insert_before(statement.start, "typedef"));
    edits.extend(dropped.into_iter().map(|it| syntax.replace(it, "")));
    let mut storage = String::new();
    for variable in group {
        let name = syntax.at(variable.name);
        edits.push(syntax.replace_token(variable.name, &format!("{name}__type")));
        storage += &format!(
            "{alignment} static __attribute__((shared)) ::__gpu::Unconstructed<{name}__type> \
             {name}{SUFFIX}; constexpr auto& {name} = {name}{SUFFIX}.value; "
        );
        if module.error_at(variable.name).is_some() {
            let message = format!(
                "`{name}` is in shared memory, so no constructor or member initialiser runs for it"
            );
            rewrite
                .warnings
                .push(module.warning(variable.name, &message));
        }
    }
    edits.push(syntax.insert_after(statement.end, &storage));
}
