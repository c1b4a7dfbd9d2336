//! A file's own definition of a name that our prelude has too.

use super::{Module, Rewrite};

const PREFIX: &str = "__gpu_unused_";

/// nvcc compiles a file's `min` or `rsqrtf`, and then calls the built-in function all the same.
pub(super) fn set_redefinitions_aside(module: &Module<'_>, rewrite: &mut Rewrite) {
    let syntax = &module.syntax;
    for error in module.errors.iter().filter(|error| error.cites_prelude) {
        let (place, name) = (error.place, syntax.at(error.place));
        let Some(function) = module.outline.function_named_at(place) else {
            continue;
        };
        let is_plain = !function.is_templated
            && !function.head.spaces.global
            && syntax.before(place) != "::"
            && syntax.at(place + 1) == "(";
        if !is_plain || name == "operator" || name.starts_with(PREFIX) {
            continue;
        }
        let renamed = format!("{PREFIX}{name}");
        rewrite.edits.push(syntax.replace_token(place, &renamed));
        if function.head.spaces.device && function.head.is_definition(syntax) {
            let message = format!("kernels call the built-in `{name}`, and not this definition");
            rewrite.warnings.push(module.warning(place, &message));
        }
    }
}

/// The prelude includes more than the vendors' do, so a file's `typedef unsigned long long uint64_t`
/// clashes only here. The file's type gets another name.
pub(super) fn rename_own_types(module: &Module<'_>, rewrite: &mut Rewrite) {
    let syntax = &module.syntax;
    for error in module.errors.iter().filter(|error| error.cites_prelude) {
        let (place, name) = (error.place, syntax.at(error.place));
        let statement = syntax.statement_start(place)..place;
        let is_typedef = syntax.word_in(&statement, "typedef").is_some()
            && matches!(syntax.at(place + 1), ";" | ",");
        let is_alias = syntax.before(place) == "using" && syntax.at(place + 1) == "=";
        let renamed = format!("{name}_");
        let is_free = || syntax.all().all(|it| syntax.at(it) != renamed);
        if !(is_typedef || is_alias) || syntax.enclosing(place).is_some() || !is_free() {
            continue;
        }
        let uses = (place..syntax.all().end).filter(|it| {
            let is_standard = syntax.reads(it.wrapping_sub(2), &["std", "::"]);
            syntax.at(*it) == name && !syntax.is_system(*it) && !is_standard
        });
        (rewrite.edits).extend(uses.map(|it| syntax.replace_token(it, &renamed)));
    }
}
