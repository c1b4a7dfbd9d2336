//! Gives a module that clang has refused a second chance, since nvcc and hipcc accept more.
//!
//! The module becomes one preprocessed text, which repairs edit until clang has no error left or no
//! repair applies. A module that clang accepts never comes here.

pub(super) mod as_written;
mod open_macros;
mod preprocess;
pub(super) mod shared_repairs;
pub(super) mod source;
pub(super) mod token_list;
pub(super) mod tokens;
mod unknown_macros;

use super::host_code::HostCode;
use super::libclang::{Diagnostic, SyntaxTree};
use super::{Parsed, Parser, dialect, failure, foreign_assembly, prelude, spelled_attributes};
use crate::support::digest::Digest;
use crate::support::error::Error;
use crate::support::failure::Failure;
use crate::toolchain::diagnostics::Diagnostics;
use crate::toolchain::run::Outcome;
use as_written::AsWritten;
use preprocess::Preprocessed;
use shared_repairs::{History, SharedRepairs};
use source::{Edit, Source};
use std::path::Path;

/// Each round parses the module again, so an error that repairs keep moving must end somewhere.
const MOST_ROUNDS: usize = 32;

const WHY_LIBCLANG: &str =
    "note: gpu-build uses libclang to get past errors in host code and what only nvcc accepts, but";

/// What a repair may look at.
pub(super) struct Refusal<'a> {
    pub source: &'a Source,
    pub tree: &'a SyntaxTree,
    pub errors: &'a [Diagnostic],
}

/// What a repair changes, and what the user should know of that.
#[derive(Default)]
pub(super) struct Rewrite {
    pub edits: Vec<Edit>,
    pub warnings: Vec<String>,
}

/// In each round, the first of these that has edits makes them. If none has, host code goes.
const REPAIRS: &[fn(&Refusal<'_>) -> Rewrite] = &[dialect::rewrite];

/// Whether clang refused the module, or may have misread it.
pub(super) fn is_needed(outcome: &Outcome) -> bool {
    !outcome.succeeded || dialect::may_lack_a_body(outcome)
}

/// One module, with the macros that the build adds to its own.
#[derive(Clone, Copy)]
pub(super) struct Repair<'a> {
    pub parser: &'a Parser<'a>,
    pub prelude: &'a Path,
    pub defines: &'a [String],
    pub shared: &'a SharedRepairs,
}

struct Repaired {
    parsed: Parsed,
    input: Preprocessed,
}

impl Repair<'_> {
    /// `first` is what came of the module as it is written.
    pub fn parse(self, first: Outcome) -> Result<Parsed, Failure> {
        let mut repaired = self.attempt(Some(first), None)?;
        let warning = unknown_macros::refuse_dependence(self, &repaired)?;
        repaired.parsed.warnings.extend(warning);
        Ok(repaired.parsed)
    }

    /// The repaired text and the depfile. An error in a constant of `header` stays an error.
    #[cfg(feature = "export")]
    pub fn text_with_constants_of(self, header: &str) -> Result<(String, String), Failure> {
        let Repaired { parsed, input } = self.attempt(None, Some(header))?;
        let mut open = open_macros::OpenMacros::find(self.parser, &input, &parsed.depfile);
        if let Some((name, place)) = open.tested.pop_first()
            && place.starts_with(&format!("{header}:"))
        {
            return Err(unknown_macros::error(
                "the constants may",
                &place,
                [&name],
                &input.missing,
            ));
        }
        Ok((input.source.text, parsed.depfile))
    }

    fn attempt(self, first: Option<Outcome>, exported: Option<&str>) -> Result<Repaired, Failure> {
        let Parser { tools, unit, flags } = *self.parser;
        let has_ended_early =
            (first.as_ref()).is_some_and(|it| Diagnostics::tell_of_early_end(&it.messages));
        let mut input = Preprocessed::of(self, has_ended_early)?;
        let (source, missing) = (&mut input.source, &input.missing);

        // Another vendor's register constraints are an error even in a function that nothing calls.
        let hidden = foreign_assembly::hide(&source.text, flags.assembly);
        let mut is_same = hidden.ends_with(&source.text);
        source.text = hidden;
        let mut edits = spelled_attributes::edits(source, &tools.settings.paths)?;
        edits.extend(dialect::deduction_guides::drop_spaces(&source.text));
        is_same &= edits.is_empty();
        source.edit(edits);
        let first = first.filter(|_| is_same && !has_ended_early);
        let first = first.map_or_else(|| self.compile(source), Ok)?;

        let as_written = &AsWritten::new(self);
        let key = SharedRepairs::key(self.parser, source, &first.messages);
        let (outcome, history) = match self.repeat(key, source)? {
            Some(repeated) => repeated,
            None => {
                let host_code = HostCode::new(unit.module, as_written, missing, exported);
                let (outcome, history) = self.rounds(source, first, host_code, as_written)?;
                self.shared.offer(key, &history);
                (outcome, history)
            }
        };

        let paths = &tools.settings.paths;
        let found = Diagnostics::parse(&paths.in_message(&outcome.messages));
        // Some are only about our own edits, or about what macros had hidden.
        let real = (found.warnings.iter()).filter(|it| !dialect::tells_of_overload(it));
        let real = real.filter_map(|it| as_written.same_warning(it));
        let ours = history.warnings.iter().map(|it| paths.in_message(it));
        let parsed = Parsed {
            ir: outcome.into_text(),
            warnings: input.warnings.drain(..).chain(real).chain(ours).collect(),
            depfile: std::mem::take(&mut input.depfile),
            damaged: history.damaged,
        };
        Ok(Repaired { parsed, input })
    }

    /// Makes the edits that served another target, if they serve this one.
    fn repeat(
        self,
        key: Digest,
        source: &mut Source,
    ) -> Result<Option<(Outcome, History)>, Failure> {
        let Some(history) = self.shared.find(key) else {
            return Ok(None);
        };
        let original = source.text.clone();
        if history.repeat(self.parser, source).is_some() {
            let outcome = self.compile(source)?;
            if outcome.succeeded {
                return Ok(Some((outcome, history)));
            }
        }
        source.text = original;
        Ok(None)
    }

    /// Edits the text until clang accepts it. `outcome` is what came of it so far.
    fn rounds(
        self,
        source: &mut Source,
        mut outcome: Outcome,
        mut host_code: HostCode<'_>,
        as_written: &AsWritten<'_>,
    ) -> Result<(Outcome, History), Failure> {
        let (mut history, mut obstacle) = (History::default(), None);
        for _ in 0..MOST_ROUNDS {
            // libclang runs in our own process, so it gets only what clang has survived.
            if !is_needed(&outcome) || Diagnostics::tell_of_crash(&outcome.messages) {
                break;
            }
            let rewrite = self.round(source, &mut host_code);
            let rewrite = rewrite.unwrap_or_else(|cause| {
                obstacle = Some(cause);
                Rewrite::default()
            });
            if rewrite.edits.is_empty() {
                break;
            }
            history.edit(self.parser, source, rewrite.edits);
            history.warnings.extend(rewrite.warnings);
            outcome = self.compile(source)?;
            if !host_code.needed_errors.is_empty() {
                break;
            }
        }
        if outcome.succeeded && host_code.needed_errors.is_empty() {
            history.damaged = host_code.damaged;
            return Ok((outcome, history));
        }
        let paths = &self.parser.tools.settings.paths;
        let found = Diagnostics::parse(&paths.in_message(&outcome.messages));
        let notes = [
            host_code.missing.note(),
            obstacle.map(|it| format!("{WHY_LIBCLANG} {it}")),
        ];
        let mut errors = report(found.errors, host_code, as_written);
        for note in notes {
            add_note(&mut errors, note);
        }
        Err(failure(errors, &outcome))
    }

    fn compile(self, source: &Source) -> Result<Outcome, Failure> {
        let mut arguments = [self.parser.common_arguments(), self.parser.ir_arguments()].concat();
        arguments.extend(prelude::use_arguments(self.prelude));
        arguments.extend(["-fno-crash-diagnostics", "-ferror-limit=0", "-"].map(String::from));
        self.parser.tools.clang(&arguments, source.text.as_bytes())
    }

    /// The error says why libclang could not look at the text.
    fn round(self, source: &Source, host_code: &mut HostCode<'_>) -> Result<Rewrite, String> {
        let tree = &SyntaxTree::parse(self.parser, self.prelude, &source.text)?;
        let errors = &Vec::from_iter(tree.diagnostics().into_iter().filter(|it| it.is_error));
        let refusal = &Refusal {
            source,
            tree,
            errors,
        };
        let mut proposals = REPAIRS.iter().map(|repair| repair(refusal));
        let proposal = proposals.find(|rewrite| !rewrite.edits.is_empty());
        Ok(proposal.unwrap_or_else(|| host_code.rewrite(refusal)))
    }
}

fn add_note(errors: &mut [String], note: Option<String>) {
    if let Some((last, note)) = errors.last_mut().zip(note) {
        *last += &format!("\n{note}");
    }
}

/// The errors that matter to the kernels, as the user wrote them. `left` are those of the last text.
fn report(left: Vec<String>, host_code: HostCode<'_>, as_written: &AsWritten<'_>) -> Vec<String> {
    let mut errors = host_code.needed_errors;
    // Once something needed has gone, other errors may only say that it has.
    let are_all_real = errors.is_empty();
    let real = |error: String| {
        as_written
            .same_error(&error)
            .or(are_all_real.then_some(error))
    };
    let left = left
        .into_iter()
        .flat_map(|it| host_code.damaged.explain(it));
    for error in left.filter_map(real).chain(host_code.device_errors) {
        if !errors.iter().any(|known| known.starts_with(&error)) {
            errors.push(error);
        }
    }
    as_written.sort(&mut errors);
    // Each use of a library that we lack would draw several.
    let refusal = errors.iter().position(|it| Diagnostics::is_refusal(it));
    errors.truncate(
        refusal
            .map_or(usize::MAX, |first| first + 1)
            .min(Error::MOST_SHOWN),
    );
    errors
}
