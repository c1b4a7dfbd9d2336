//! Runs the preprocessor over a module, with stand-ins for the headers that it can do without.

use super::Repair;
use super::source::Source;
use crate::front::clang::host_code::headers::MissingHeaders;
use crate::front::clang::{DEPFILE, Parser, arguments, failure, run};
use crate::support::error::Error;
use crate::support::failure::Failure;
use crate::toolchain::diagnostics::Diagnostics;

pub(super) struct Preprocessed {
    pub source: Source,
    pub missing: MissingHeaders,
    pub depfile: String,
    /// The preprocessor's, which the text no longer draws.
    pub warnings: Vec<String>,
}

impl Preprocessed {
    /// `may_lack_headers` only saves the run that would find that out.
    pub fn of(repair: Repair<'_>, may_lack_headers: bool) -> Result<Self, Failure> {
        let Repair {
            parser, defines, ..
        } = repair;
        let Parser { tools, .. } = *parser;
        let run = |missing: &MissingHeaders| {
            let mut action =
                Vec::from(["-E", "-dD", "-ferror-limit=0", "-o", "-"].map(String::from));
            action.extend(arguments::include_prelude());
            action.extend(arguments::hide_paths(tools.settings));
            action.extend(arguments::track(&tools.scratch.join(DEPFILE)));
            action.extend(missing.arguments(parser));
            action.extend_from_slice(defines);
            run(parser, &action)
        };
        let mut missing = MissingHeaders::default();
        let outcome = match (!may_lack_headers).then(|| run(&missing)).transpose()? {
            Some(outcome) if !Diagnostics::tell_of_early_end(&outcome.messages) => outcome,
            _ => {
                missing = MissingHeaders::supply(parser, defines)?;
                run(&missing)?
            }
        };

        let found = Diagnostics::parse(&tools.settings.paths.in_message(&outcome.messages));
        // Our refusals are in the text too, where they may turn out to be in host code.
        let (refusals, mut errors): (Vec<_>, _) = found
            .errors
            .into_iter()
            .partition(|it| Diagnostics::is_refusal(it));
        if !outcome.succeeded && (refusals.is_empty() || !errors.is_empty()) {
            errors.truncate(Error::MOST_SHOWN);
            if !Diagnostics::tell_of_early_end(&outcome.messages) {
                super::add_note(&mut errors, missing.note());
            }
            return Err(failure(errors, &outcome));
        }
        Ok(Self {
            source: Source::new(&outcome.output),
            missing,
            warnings: found.warnings,
            depfile: String::from_utf8_lossy(&tools.read(DEPFILE)?).into_owned(),
        })
    }
}
