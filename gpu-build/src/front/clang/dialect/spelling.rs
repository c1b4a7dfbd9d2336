//! Words and spaces that nvcc's parser does not insist on.

use super::{Module, Rewrite};
use crate::front::clang::repair::tokens::is_identifier;

/// Takes those of clang's suggestions that only say what the code must already mean: a missing
/// `template` or `typename`, and a class's name before one of its own members.
pub(super) fn follow_suggestions(module: &Module<'_>, rewrite: &mut Rewrite) {
    let syntax = &module.syntax;
    for error in &module.errors {
        let [(bytes, text)] = error.fixes else {
            continue;
        };
        let adds_keyword = bytes.is_empty() && matches!(text.trim(), "template" | "typename");
        let drops_scope = text.is_empty()
            && syntax.tokens_in(bytes).end == error.place
            && syntax.before(error.place) == "::"
            && is_in_its_own_class(module, error.place);
        if adds_keyword || drops_scope {
            rewrite.edits.push((bytes.clone(), format!(" {text}")));
        }
    }
}

fn is_in_its_own_class(module: &Module<'_>, name: usize) -> bool {
    let syntax = &module.syntax;
    let body = syntax.enclosing(name).filter(|it| syntax.at(*it) == "{");
    body.is_some() && module.outline.function_named_at(name).is_some()
}

/// Where `x.f<1>(y)` also parses as two comparisons, clang suggests nothing.
pub(super) fn add_template_keywords(module: &Module<'_>, rewrite: &mut Rewrite) {
    let syntax = &module.syntax;
    for error in &module.errors {
        // For a qualified name, the error is at the start of its scope.
        let mut name = error.place;
        while let Some(next) = next_in_scope(module, name) {
            name = next;
        }
        let is_member = matches!(syntax.before(name), "." | "->" | "::");
        let has_arguments = is_member
            && is_identifier(syntax.at(name))
            && syntax.at(name + 1) == "<"
            && (syntax.after_angles(name + 1)).is_some_and(|it| syntax.at(it) == "(");
        let function = module.outline.function_around(name);
        if has_arguments && function.is_some_and(|it| name >= it.head.places.end) {
            rewrite.edits.push(syntax.insert_before(name, "template"));
        }
    }
}

/// In `A<T>::b`, the place of `b` from that of `A`.
fn next_in_scope(module: &Module<'_>, name: usize) -> Option<usize> {
    let syntax = &module.syntax;
    let end = match syntax.at(name + 1) {
        "<" => syntax.after_angles(name + 1)?,
        _ => name + 1,
    };
    (syntax.at(end) == "::").then_some(end + 1)
}

/// clang reads `Outer<T>::Inner x` as an expression, and suggests nothing there either.
pub(super) fn add_typename_keywords(module: &Module<'_>, rewrite: &mut Rewrite) {
    let syntax = &module.syntax;
    for error in module.errors.iter().filter(|error| error.fixes.is_empty()) {
        let ([name], start) = (&error.underlined[..], error.place) else {
            continue;
        };
        let is_member_of_template = name.start == start
            && syntax.at(start + 1) == "<"
            && syntax.before(name.end.wrapping_sub(1)) == "::";
        let starts_declaration = is_identifier(syntax.at(name.end))
            && (syntax.statement_start(start) == start || syntax.before(start) == "const");
        if is_member_of_template && starts_declaration {
            rewrite.edits.push(syntax.insert_before(start, "typename"));
        }
    }
}

/// Editors that do not know CUDA turn `<<<` into `<< <`, and `>>>` into `>> >`.
pub(super) fn join_launch_brackets(module: &Module<'_>, rewrite: &mut Rewrite) {
    let syntax = &module.syntax;
    for open in syntax.all() {
        let arguments = match syntax.at(open) {
            "<<<" => open + 1,
            "<" if syntax.reads(open, &["<", "<", "<"]) => open + 3,
            _ => continue,
        };
        let statement = syntax
            .level(arguments)
            .take_while(|it| syntax.at(*it) != ";");
        let close = { statement }.find(|it| syntax.reads(*it, &[">", ">", ">", "("]));
        let Some(close) = close.filter(|_| syntax.before(open) != "operator") else {
            continue;
        };
        if arguments > open + 1 {
            rewrite.edits.push(syntax.replace(open..arguments, "<<<"));
        }
        if !(syntax.touches_next(close) && syntax.touches_next(close + 1)) {
            rewrite.edits.push(syntax.replace(close..close + 3, ">>>"));
        }
    }
}
