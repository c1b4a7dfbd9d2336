//! Rewrites what nvcc accepts and clang refuses into code with nvcc's meaning that clang accepts.
//!
//! clang's errors only say where to look. Each rewrite checks the code at that place, and would
//! keep the meaning of valid code, so an error with another cause stays an error.

mod assembly;
mod built_ins;
mod constants;
pub(super) mod deduction_guides;
mod default_arguments;
mod device_launches;
mod host_calls;
mod outline;
mod pointers;
mod shared;
mod spaces;
mod spelling;
mod switches;
mod syntax;
mod unroll;

use super::libclang::{Diagnostic, SyntaxTree};
use super::repair::source::{Edit, Source};
use super::repair::{Refusal, Rewrite};
use outline::Outline;
use std::ops::Range;
use syntax::Syntax;

pub(super) use spaces::{OVERLOAD_WARNING, may_lack_a_body, tells_of_overload};

type Step = fn(&Module<'_>, &mut Rewrite);

/// A round makes the edits of the first group that has any. The first two mend errors that cause
/// others, since clang misreads the code around them or calls another function. The third removes
/// code that the last might edit.
const GROUPS: [&[Step]; 4] = [
    &[
        assembly::escape_registers,
        assembly::pass_strings,
        assembly::separate_operands,
        default_arguments::rename_parameters,
        spelling::follow_suggestions,
        spelling::add_typename_keywords,
        spelling::join_launch_brackets,
        unroll::drop_stray_pragmas,
    ],
    &[
        spaces::merge,
        built_ins::rename_own_types,
        built_ins::set_redefinitions_aside,
    ],
    &[device_launches::mark],
    &[
        constants::fold_floats,
        host_calls::trap,
        pointers::compare_with_zero,
        pointers::step_by_bytes,
        pointers::truncate,
        shared::adapt_declarations,
        spaces::drop_from_variables,
        spelling::add_template_keywords,
        switches::scope_cases,
    ],
];

pub(super) fn rewrite(refusal: &Refusal<'_>) -> Rewrite {
    let syntax = Syntax::new(&refusal.source.text);
    let errors = refusal.errors.iter();
    let module = Module {
        errors: errors.filter_map(|it| Error::new(&syntax, it)).collect(),
        outline: Outline::new(&syntax, refusal.tree),
        source: refusal.source,
        tree: refusal.tree,
        syntax,
    };
    let mut rewrite = Rewrite::default();
    for group in GROUPS {
        if rewrite.edits.is_empty() {
            group.iter().for_each(|step| step(&module, &mut rewrite));
        }
    }
    rewrite
}

/// The refused text. Here and below, a place is the index of a token.
struct Module<'a> {
    source: &'a Source,
    tree: &'a SyntaxTree,
    syntax: Syntax<'a>,
    outline: Outline,
    errors: Vec<Error<'a>>,
}

impl Module<'_> {
    fn error_at(&self, place: usize) -> Option<&Error<'_>> {
        self.errors.iter().find(|error| error.place == place)
    }

    fn warning(&self, place: usize, message: &str) -> String {
        match self.source.place(self.syntax.start(place)) {
            Some(at) => {
                let file = at.file.trim_start_matches("./");
                format!("{file}:{}: warning: {message}", at.line)
            }
            None => format!("warning: {message}"),
        }
    }
}

struct Error<'a> {
    place: usize,
    underlined: Vec<Range<usize>>,
    /// Where its notes point, within the text.
    notes: Vec<usize>,
    /// Whether a note points into the prelude.
    cites_prelude: bool,
    fixes: &'a [Edit],
}

impl<'a> Error<'a> {
    fn new(syntax: &Syntax<'_>, error: &'a Diagnostic) -> Option<Self> {
        let notes = error.notes.iter().map(|note| note.offset);
        Some(Self {
            place: syntax.token_at(error.offset?),
            underlined: error.ranges.iter().map(|it| syntax.tokens_in(it)).collect(),
            cites_prelude: notes.clone().any(|offset| offset.is_none()),
            notes: notes.flatten().map(|it| syntax.token_at(it)).collect(),
            fixes: &error.fixes,
        })
    }
}
