//! Shows each of the compiler's messages once, however many targets and modules repeat it.

use super::units::BuiltModule;
use crate::model::paths::ProjectPaths;
use crate::model::spec::ModuleSpec;
use crate::model::target::Target;
use crate::support::error::Error;
use crate::support::failure::Failure;
use crate::support::suggest;
use std::collections::{BTreeMap, BTreeSet};

/// Any more would bury the rest, and are likely to be a library's.
const MOST_OF_A_KIND: usize = 10;

/// The errors of the units that failed.
pub(crate) fn errors<'a>(
    failures: impl Iterator<Item = (&'a ModuleSpec, &'a Target, Failure)>,
) -> Vec<Error> {
    let mut seen = BTreeSet::new();
    let errors = failures.filter_map(|(module, target, failure)| {
        let (mut texts, separator) = match failure {
            Failure::Diagnostics(texts) => (texts, "\n"),
            Failure::Tool(text) => (vec![text], ": "),
        };
        texts.retain(|text| seen.insert(headline(text).to_owned()));
        let texts: Vec<&str> = texts.iter().map(|text| text.trim_end()).collect();
        let source = suggest::list(module.sources().map(|file| file.display()));
        let variant = module
            .variant
            .as_ref()
            .map_or_else(String::new, |it| format!(" with {it}"));
        let is_for_all = module.is_rust() && separator == "\n";
        let target = if is_for_all {
            String::new()
        } else {
            format!(" for {target}")
        };
        let report = format!(
            "cannot compile {source}{variant}{target}{separator}{}",
            texts.join("\n")
        );
        (!texts.is_empty()).then(|| Error::new(report))
    });
    errors.collect()
}

/// The warnings of all units, but only the first few of a kind from each folder of `include`.
pub(crate) fn warnings(modules: &[BuiltModule<'_>], paths: &ProjectPaths) -> Vec<String> {
    let (mut seen, mut counts, mut shown) = (BTreeSet::new(), BTreeMap::new(), Vec::new());
    for module in modules {
        let folders = Vec::from_iter(module.spec.include.iter().map(|it| paths.name(it) + "/"));
        let texts = module.units.iter().flat_map(|unit| &unit.record.warnings);
        for text in texts.filter(|text| seen.insert(headline(text))) {
            let line = headline(text);
            let folder = folders.iter().find(|folder| line.starts_with(*folder));
            let option = line.strip_suffix(']').and_then(|it| it.rsplit_once(" ["));
            if let (Some(folder), Some((_, option))) = (folder, option) {
                let count = counts.entry((folder.clone(), option)).or_insert(0);
                *count += 1;
                if *count > MOST_OF_A_KIND {
                    continue;
                }
            }
            shown.push(text.clone());
        }
    }
    for ((folder, option), count) in counts.into_iter().filter(|it| it.1 > MOST_OF_A_KIND) {
        let hidden = count - MOST_OF_A_KIND;
        shown.push(format!("{folder} has {hidden} more warnings of {option}"));
    }
    shown
}

/// The line with the place and the message. The chain of includes before it, and the notes after
/// it, differ between the modules and targets that meet one mistake.
fn headline(diagnostic: &str) -> &str {
    // rustc's start with the message, which many places may share, and have no such chain.
    if diagnostic
        .lines()
        .nth(1)
        .is_some_and(|line| line.trim_start().starts_with("--> "))
    {
        return diagnostic;
    }
    let mut lines = diagnostic.lines();
    lines
        .find(|line| line.contains("error: ") || line.contains("warning: "))
        .unwrap_or(diagnostic)
}
