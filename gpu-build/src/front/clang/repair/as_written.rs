//! What clang says of a module as it is written, which quotes the user's own lines and macros.

use super::Repair;
use super::source::Source;
use crate::front::clang::libclang::Diagnostic;
use crate::front::clang::{prelude, run_tolerantly};
use crate::toolchain::diagnostics::Diagnostics;
use std::cell::OnceCell;

const ERROR: &str = ": error: ";

/// It takes a parse, so that waits until somebody asks.
pub(crate) struct AsWritten<'a> {
    module: Repair<'a>,
    found: OnceCell<Diagnostics>,
}

impl<'a> AsWritten<'a> {
    pub(super) fn new(module: Repair<'a>) -> Self {
        Self {
            module,
            found: OnceCell::new(),
        }
    }

    fn found(&self) -> &Diagnostics {
        self.found.get_or_init(|| {
            let Repair {
                parser,
                prelude,
                defines,
                ..
            } = self.module;
            let mut action = vec!["-fsyntax-only".to_owned()];
            action.extend(prelude::use_arguments(prelude));
            action.extend_from_slice(defines);
            let messages = run_tolerantly(parser, &action).map(|it| it.messages);
            let paths = &parser.tools.settings.paths;
            Diagnostics::parse(&paths.in_message(&messages.unwrap_or_default()))
        })
    }

    /// An error's first line, which takes no parse.
    pub fn brief(&self, source: &Source, error: &Diagnostic) -> String {
        let place = error.offset.map(|offset| self.place(source, offset) + ": ");
        format!("{}error: {}", place.unwrap_or_default(), error.message)
    }

    /// Such as `kernels/a.cu:12`.
    pub fn place(&self, source: &Source, offset: usize) -> String {
        source.name_place(offset, &self.module.parser.tools.settings.paths)
    }

    /// The whole text of an error that libclang has found.
    pub fn error(&self, source: &Source, error: &Diagnostic) -> String {
        let brief = self.brief(source, error);
        self.same_error(&brief).unwrap_or(brief)
    }

    /// `None` for an error that only the repaired text has.
    pub(super) fn same_error(&self, error: &str) -> Option<String> {
        let all = &self.found().errors;
        // Where a repair did not fit, the new error is in our words, and the old one in the user's.
        let is_cited = |(line, _): (&str, &str)| error.contains(&format!("{line}:"));
        let is_replaced = |it: &&String| gist(it, ERROR).is_some_and(is_cited);
        let replaced = all
            .iter()
            .find(is_replaced)
            .filter(|_| error.contains(" ::__gpu::"));
        same(all, error, ERROR).or(replaced.cloned())
    }

    pub(super) fn same_warning(&self, warning: &str) -> Option<String> {
        same(&self.found().warnings, warning, ": warning: ")
    }

    /// Puts errors in the order in which clang met them.
    pub(super) fn sort(&self, errors: &mut [String]) {
        let all = &self.found().errors;
        errors.sort_by_key(|error| {
            all.iter()
                .position(|it| error.starts_with(it))
                .unwrap_or(all.len())
        });
    }
}

fn same(all: &[String], wanted: &str, severity: &str) -> Option<String> {
    let wanted = gist(wanted, severity)?;
    all.iter()
        .find(|it| gist(it, severity) == Some(wanted))
        .cloned()
}

/// The file and line, and the message without a guess at the spelling or the flag that controls it.
fn gist<'a>(text: &'a str, severity: &str) -> Option<(&'a str, &'a str)> {
    let (place, message) = text.lines().find_map(|line| line.split_once(severity))?;
    let message = message
        .split("; did you mean")
        .next()?
        .split(" [-W")
        .next()?;
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    let has_column = place.rsplit(':').take(2).all(is_number);
    let line = place.rsplit_once(':').filter(|_| has_column);
    Some((line.map_or(place, |(line, _)| line), message))
}
