//! Chooses the code that answers for an error.
//!
//! A wrong choice costs a round or leaves the error standing. It cannot change a kernel, since
//! whatever is then left out makes its users fail.

use super::launchers::Launchers;
use super::outline::{Outline, Role};
use crate::front::clang::libclang::Diagnostic;
use std::collections::BTreeSet;

/// How the notes start that say who wanted the code with the error.
const REQUESTS: [&str; 8] = [
    "called by",
    "during ",
    "in defaulted ",
    "in evaluation of ",
    "in implicit ",
    "in instantiation of ",
    "which is called by",
    "while ",
];

/// The token to blame for each error that may be left out with it, and that error's number.
pub(super) fn tokens(
    outline: &Outline<'_>,
    launchers: &Launchers<'_>,
    errors: &[Diagnostic],
) -> Vec<(usize, usize)> {
    let blamed = errors.iter().enumerate();
    let mut blamed = Vec::from_iter(
        blamed.filter_map(|(number, error)| Some((token(outline, launchers, error)?, number))),
    );
    // A template may fail only because of another error, so its turn comes once those are gone.
    let is_in_place = |&(token, number): &(usize, usize)| {
        (errors[number].offset).and_then(|it| outline.code.token_at(it)) == Some(token)
    };
    let can_go = |token| (outline.entry_at(token)).is_some_and(|it| outline.role(it) != Role::Root);
    if blamed.iter().any(|it| is_in_place(it) && can_go(it.0)) {
        blamed.retain(is_in_place);
    }
    // An unknown type can make clang take a function for a variable. Its further errors are noise.
    let (mut misread, mut names) = (BTreeSet::new(), BTreeSet::new());
    blamed.retain(|&(token, _)| {
        let Some(index) = outline.entry_at(token) else {
            return true;
        };
        let is_first = !misread.contains(&index);
        if let Some((name, list)) = outline.entries[index].parameters(outline.code)
            && outline.code.inside(list).contains(&token)
            && !(outline.declared_at(name)).is_some_and(|it| it.kind().is_function())
        {
            misread.insert(index);
            names.insert(name);
        }
        is_first
    });
    // So is the one at its name, which comes first if the type's namespace is known.
    blamed.retain(|(token, _)| !names.contains(token));
    blamed
}

/// A template may fail for the arguments of host code alone, and then the host code is to blame.
/// `None` for an error that must stand whatever holds it.
fn token(outline: &Outline<'_>, launchers: &Launchers<'_>, error: &Diagnostic) -> Option<usize> {
    let code = outline.code;
    let is_request = |note: &&Diagnostic| REQUESTS.iter().any(|it| note.message.starts_with(it));
    let places = [error]
        .into_iter()
        .chain(error.notes.iter().filter(is_request));
    let chain = Vec::from_iter(places.filter_map(|it| code.token_at(it.offset?)));
    let is_decisive = |&token: &usize| {
        outline
            .entry_at(token)
            .is_some_and(|entry| match outline.role(entry) {
                Role::Root => true,
                Role::HostFunction => {
                    !code.is_system(token) && outline.function_around(token).is_some()
                }
                _ => false,
            })
    };
    let token = chain
        .iter()
        .copied()
        .find(is_decisive)
        .or(chain.last().copied())?;

    // An assertion that fails outside a function, or beside a launch, speaks of the kernels.
    let is_launching = |function: usize| launchers.are_used_in(&outline.entries[function].span);
    let guards_kernels = error.message.starts_with("static assertion failed")
        && error.offset.is_some()
        && token == chain[0]
        && outline.function_around(token).is_none_or(is_launching);
    (!guards_kernels && !misdeclares_kernel(outline, error, token)).then_some(token)
}

/// Whether a declaration of a kernel lacks its `__global__`, which nvcc refuses too.
fn misdeclares_kernel(outline: &Outline<'_>, error: &Diagnostic, token: usize) -> bool {
    let code = outline.code;
    let head_named_at = |name: usize| {
        let entry = &outline.entries[outline.entry_at(name)?];
        (entry.parameters(code)?.0 == name).then(|| entry.head())
    };
    let is_kernel = |head| code.has_attribute(&head, "global");
    let mut cited = (error.notes.iter()).filter_map(|note| code.token_at(note.offset?));
    head_named_at(token).is_some_and(|head| !is_kernel(head))
        && cited.any(|it| code.at(it) == code.at(token) && head_named_at(it).is_some_and(is_kernel))
}
