//! Honours the attributes that nvcc's keywords stand for, where a file spells them out.
//!
//! clang ignores `__attribute__((cluster_dims(2)))`, with no warning in some releases, and a file can
//! silence the warning of the others. No macro can catch these names, since they are common ones.

use super::repair::source::{Edit, Source};
use super::{Parser, depfile};
use crate::model::paths::ProjectPaths;
use crate::support::failure::Failure;
use crate::support::memo::Memo;
use std::ops::Range;

/// Each with the annotation that its keyword gives in `gpu/detail/attributes.h`, if we support it.
const ATTRIBUTES: [(&str, Option<&str>); 6] = [
    ("block_size", None),
    ("cluster_dims", Some("gpu.cluster_dims")),
    ("launch_bounds", Some("gpu.cluster_bound")),
    ("local_maxnreg", None),
    ("managed", Some("gpu.managed")),
    ("maxnreg", Some("gpu.maxnreg")),
];

/// Whether each file that the build has read may spell one out.
#[derive(Default)]
pub(super) struct SpelledAttributes(Memo<String, bool>);

impl SpelledAttributes {
    pub fn may_be_in(&self, parser: &Parser<'_>, depfile: &str) -> bool {
        let settings = parser.tools.settings;
        let scan = |file: &str| {
            let bytes = std::fs::read(settings.paths.root.join(file)).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            // A macro may put the name in its list.
            let is_passed = |name| text.contains(&format!("({name}("));
            text.contains("__attribute")
                && (uses(&text).next().is_some()
                    || ["cluster_dims", "maxnreg"].into_iter().any(is_passed))
        };
        let mut files = depfile::users_files(depfile, settings).into_iter();
        files.any(|file| self.0.get(file.clone(), || scan(&file)))
    }
}

/// Gives each the form that its keyword has.
pub(super) fn edits(source: &Source, paths: &ProjectPaths) -> Result<Vec<Edit>, Failure> {
    let edit = |Use {
                    name,
                    annotation,
                    place,
                    arguments,
                }: Use<'_>| {
        let Some(annotation) = annotation else {
            let at = source.name_place(place.start, paths);
            let error =
                format!("{at}: error: the attribute `{name}` is not supported by gpu-build");
            return Err(Failure::Diagnostics(vec![error]));
        };
        let start = format!("annotate(\"{annotation}\", 0");
        let name_alone = place.start..place.start + name.len();
        Ok(match name {
            "launch_bounds" => (name_alone, format!("{start}), {name}")),
            "managed" => (place, format!("device, {start})")),
            _ if arguments.trim().is_empty() => (place, format!("{start})")),
            _ => (
                place.start..place.end - arguments.len() - 1,
                format!("{start}, "),
            ),
        })
    };
    uses(&source.text).map(edit).collect()
}

struct Use<'a> {
    name: &'static str,
    annotation: Option<&'static str>,
    /// With its brackets.
    place: Range<usize>,
    arguments: &'a str,
}

fn uses(text: &str) -> impl Iterator<Item = Use<'_>> {
    ATTRIBUTES.into_iter().flat_map(move |(name, annotation)| {
        text.match_indices(name).filter_map(move |(start, _)| {
            let after = &text[start + name.len()..];
            let rest = after.trim_start();
            if !rest.starts_with(['(', ')', ',']) || !is_in_attribute_list(&text[..start]) {
                return None;
            }
            let (mut end, mut arguments) = (start + name.len(), "");
            if let Some(inside) = rest.strip_prefix('(') {
                arguments = &inside[..unmatched(inside.char_indices(), '(', ')')?];
                end = text.len() - inside.len() + arguments.len() + 1;
            }
            // Only the third bound is dropped, and only for some architectures.
            let is_kept = name == "launch_bounds" && arguments.split(',').count() < 3;
            (!is_kept).then_some(Use {
                name,
                annotation,
                place: start..end,
                arguments,
            })
        })
    })
}

/// Whether an item of `__attribute__((...))` starts after `before`.
fn is_in_attribute_list(before: &str) -> bool {
    let keyword = || {
        let open = unmatched(before.char_indices().rev(), ')', '(')?;
        Some(before[..open].trim_end().strip_suffix('(')?.trim_end())
    };
    before.trim_end().ends_with(['(', ','])
        && keyword().is_some_and(|it| it.ends_with("__attribute__") || it.ends_with("__attribute"))
}

/// The first `close` with no `open` before it, within one statement.
fn unmatched(
    letters: impl Iterator<Item = (usize, char)>,
    open: char,
    close: char,
) -> Option<usize> {
    let mut depth = 0;
    for (index, letter) in letters.take_while(|(_, letter)| *letter != ';') {
        depth += i32::from(letter == open) - i32::from(letter == close);
        if depth < 0 {
            return Some(index);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_counts_only_as_an_item_of_the_list() {
        let text = "dim3 cluster_dims(2); f((managed)); __attribute__((aligned(block_size), \
                    launch_bounds(1, 2), managed_by)) __attribute__ (( used, maxnreg (f(8)), managed ))";
        let found = Vec::from_iter(super::uses(text).map(|it| (&text[it.place], it.arguments)));
        assert_eq!(found, [("managed", ""), ("maxnreg (f(8))", "f(8)")]);
    }
}
