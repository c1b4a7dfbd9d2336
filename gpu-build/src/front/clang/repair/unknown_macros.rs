//! Makes sure that no kernel depends on the macros of a header that is missing.
//!
//! `#if NCCL_MAJOR >= 2` is no error without the header: it is simply false. So a module with such
//! a test is compiled again with the opposite answers, and must give the same code.

use super::open_macros::{Guess, OpenMacros};
use super::{Repair, Repaired};
use crate::front::clang::host_code::headers::{LISTED_HEADER_HELP, MissingHeaders};
use crate::support::failure::Failure;
use crate::support::suggest;
use std::collections::BTreeMap;

/// Later than any release, and small enough to be a part of a version number.
const LATE_VERSION: u64 = 99_999;

/// Gives a warning if the kernels depend on a macro that is probably the project's own option.
pub(super) fn refuse_dependence(
    repair: Repair<'_>,
    repaired: &Repaired,
) -> Result<Option<String>, Failure> {
    let Repaired { parsed, input } = repaired;
    let open = OpenMacros::find(repair.parser, input, &parsed.depfile);
    let is_same_with = |values: Vec<(&String, String)>| {
        let mut defines = repair.defines.to_vec();
        defines.extend(values.iter().map(|(name, it)| format!("-D{name}={it}")));
        let other = Repair {
            defines: &defines,
            ..repair
        };
        (other.attempt(None, None)).is_ok_and(|other| code(&other.parsed.ir).eq(code(&parsed.ir)))
    };

    let late = |name: &str| LATE_VERSION * if name.contains("VERSION") { 100 } else { 1 };
    let is_same_for_versions = |values: &BTreeMap<String, u64>| {
        let value = |name: &str| values.get(name).copied().unwrap_or(late(name));
        is_same_with(Vec::from_iter(
            open.tested.keys().map(|it| (it, value(it).to_string())),
        ))
    };
    if let Some(place) = open.tested.values().next()
        && !(is_same_for_versions(&BTreeMap::new()) && open.narrow.iter().all(is_same_for_versions))
    {
        return Err(error(
            "the kernels",
            place,
            open.tested.keys(),
            &input.missing,
        ));
    }

    let place_of_difference = |guesses: &BTreeMap<String, Guess>| {
        let first = guesses.values().next()?;
        let values = guesses.iter().map(|(name, it)| (name, it.value.clone()));
        (!is_same_with(values.collect())).then(|| first.place.clone())
    };
    if let Some(place) = place_of_difference(&open.layouts) {
        return Err(error(
            "the kernels",
            &place,
            open.layouts.keys(),
            &input.missing,
        ));
    }
    Ok(place_of_difference(&open.switches).map(|place| {
        format!(
            "{place}: warning: the kernels may depend on {}, and were built as if the missing {} defined none of that\n\
             {LISTED_HEADER_HELP}",
            suggest::list(open.switches.keys().map(suggest::quoted)),
            suggest::list(input.missing.listed().map(suggest::quoted)),
        )
    }))
}

pub(super) fn error<'a>(
    subject: &str,
    place: &str,
    macros: impl IntoIterator<Item = &'a String>,
    missing: &MissingHeaders,
) -> Failure {
    Failure::Diagnostics(vec![format!(
        "{place}: error: {subject} depend on {}, which a missing header may define\n{}\n\
         help: or give the library's value under `defines`",
        suggest::list(macros.into_iter().map(suggest::quoted)),
        missing.note().unwrap_or_default()
    )])
}

/// The IR without its debug info, which describes some host code too, and its metadata's numbers.
fn code(ir: &str) -> impl Iterator<Item = String> {
    let lines = ir
        .lines()
        .filter(|line| !line.starts_with('!') || line.contains("ptr @"));
    lines.map(|line| {
        let parts = line.split('!');
        String::from_iter(parts.map(|part| part.trim_start_matches(|it: char| it.is_ascii_digit())))
    })
}
