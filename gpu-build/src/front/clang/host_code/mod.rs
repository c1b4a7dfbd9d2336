//! Leaves out the code that has errors and that no kernel needs.
//!
//! clang says where the errors are and what each name means. A body with an error gives way to a
//! marker, which fails the build if a kernel reaches it. Any other declaration with an error goes,
//! and so does whatever might have meant it, so that all that is left means what it did. If that
//! comes to a kernel or a device variable, the error is reported.

mod blame;
mod code;
mod damaged;
mod declaration;
pub(super) mod headers;
mod launchers;
mod layout_queries;
mod losses;
mod macro_calls;
mod marker;
mod outline;
mod plan;
mod rewrite;
mod signature;
mod slips;
mod statements;
mod variables;

pub(crate) use damaged::Damaged;
pub(crate) use marker::refuse_reached;

use super::repair::as_written::AsWritten;
use super::repair::{Refusal, Rewrite};
use crate::model::spec::ModuleSpec;
use code::Code;
use headers::MissingHeaders;
use launchers::Launchers;
use layout_queries::LayoutGuards;
use macro_calls::{MacroCall, PassedMacro};
use outline::{Outline, Role};
use plan::{Fault, Plan, Planner};
use statements::Replacement;
use std::collections::BTreeSet;
use variables::KeptVariables;

/// What the rounds of one module have found out.
pub(super) struct HostCode<'a> {
    module: &'a ModuleSpec,
    as_written: &'a AsWritten<'a>,
    /// If there are any, an unknown name could be theirs, and so is no slip of the pen.
    pub missing: &'a MissingHeaders,
    /// The header whose constants are wanted for their own sake.
    exported: Option<&'a str>,
    pub damaged: Damaged,
    /// The errors that a kernel or a device variable depends on, though they are not in it.
    pub needed_errors: Vec<String>,
    /// The errors of `__device__` functions, which a build that fails anyway should show.
    pub device_errors: Vec<String>,
    /// The template kernels of which a warning has told.
    unlaunched: BTreeSet<String>,
    variables: KeptVariables,
    guards: LayoutGuards,
}

impl<'a> HostCode<'a> {
    pub fn new(
        module: &'a ModuleSpec,
        as_written: &'a AsWritten<'a>,
        missing: &'a MissingHeaders,
        exported: Option<&'a str>,
    ) -> Self {
        let named = module.instances.iter().map(|it| plain_name(&it.expression));
        Self {
            module,
            as_written,
            missing,
            exported,
            damaged: Damaged::default(),
            needed_errors: Vec::new(),
            device_errors: Vec::new(),
            unlaunched: named.map(str::to_owned).collect(),
            variables: KeptVariables::default(),
            guards: LayoutGuards::default(),
        }
    }

    pub fn rewrite(&mut self, refusal: &Refusal<'_>) -> Rewrite {
        let Some(code) = &Code::new(&refusal.source.text) else {
            return Rewrite::default();
        };
        let outline = &Outline::new(code, refusal.tree);
        let launchers = &Launchers::find(outline);
        let blamed = blame::tokens(outline, launchers, refusal.errors).into_iter();
        let overgrown = slips::overgrown(outline, refusal.errors);
        let is_delimited = |token| {
            outline
                .entry_at(token)
                .is_none_or(|it| !overgrown.contains(&it))
        };
        let faults =
            blamed.filter(|&(it, _)| is_delimited(it) && self.may_go(refusal, outline, it));
        let mut faults = Vec::from_iter(faults.map(Fault::of_error));
        let calls = MacroCall::find(outline, &faults);
        faults.extend(calls.iter().flat_map(|it| it.faults(outline, launchers)));
        let plan = Planner::plan(outline, launchers, faults);

        let as_written = self.as_written;
        let full = |cause: usize| as_written.error(refusal.source, &refusal.errors[cause]);
        let brief = |cause: usize| as_written.brief(refusal.source, &refusal.errors[cause]);
        let marker = |causes: &[usize], is_reachable: bool| match is_reachable {
            true => marker::statement(&Vec::from_iter(causes.iter().map(|&it| full(it)))),
            false => marker::statement(&[brief(causes[0])]),
        };
        let mut replacements = rewrite::replacements(outline, launchers, &plan, &marker);
        self.note_losses(outline, &plan, &full);
        let place = |token| as_written.place(refusal.source, code.start(token));
        let mut reported = BTreeSet::new();
        for fault in plan.needed.iter().filter(|it| it.source.is_some()) {
            if reported.insert(fault.cause) {
                let (error, place, name) =
                    (full(fault.cause), place(fault.token), code.at(fault.token));
                let note =
                    format!("{place}: note: device code needs `{name}`, which depends on it");
                self.needed_errors.push(format!("{error}\n{note}"));
            }
        }

        let spans = replacements.iter().map(|(span, _)| span);
        let passed = spans.flat_map(|span| PassedMacro::find(code, refusal.source, span));
        let passed = Vec::from_iter(passed);
        let mut warnings =
            self.warn_of_launches(outline, launchers, &replacements, &passed, &place);
        for call in &calls {
            let place = place(call.name);
            if let Some(note) = call.danger(code, &passed) {
                (self.needed_errors).push(format!("{}\n{place}: note: {note}", full(call.cause)));
            } else if let Some(warning) = call.doubt(code, self.missing) {
                warnings.push(format!("{place}: warning: {warning}"));
            }
        }
        if let Some(cause) = self.note_device_errors(outline, &plan, &full) {
            warnings.push(format!(
                "{}\nnote: no kernel uses this code, so the build went on without it",
                brief(cause).replacen(": error: ", ": warning: ", 1)
            ));
        }
        let variables = self.variables.keep(outline, &replacements);
        let guards = self.guards.add(outline, launchers, &plan, &replacements);
        replacements.extend(variables.into_iter().chain(guards));
        let edits = replacements
            .into_iter()
            .map(|(span, text)| code.edit(span, &text));
        Rewrite {
            edits: edits.collect(),
            warnings,
        }
    }

    /// Remembers what only the IR can show to be needed.
    fn note_losses(&mut self, outline: &Outline<'_>, plan: &Plan, full: &dyn Fn(usize) -> String) {
        for &(entry, cause) in &plan.damaged {
            self.damaged.add(outline, entry, &full(cause));
        }
        let mut removed = plan.removed.clone();
        for fault in plan.faults.iter().filter(|_| self.module.is_linked()) {
            let index = outline
                .entry_at(fault.token)
                .filter(|it| removed.remove(it));
            let entry = index
                .map(|it| &outline.entries[it])
                .filter(|it| it.body.is_some());
            if let Some((name, _)) = entry.and_then(|it| it.parameters(outline.code)) {
                (self.damaged).add_definition(outline.code.at(name), full(fault.cause));
            }
        }
    }

    fn may_go(&self, refusal: &Refusal<'_>, outline: &Outline<'_>, token: usize) -> bool {
        let code = outline.code;
        let Some(index) = outline.entry_at(token) else {
            return false;
        };
        let entry = &outline.entries[index];
        let is_exported = self.exported.is_some_and(|header| {
            let place = self.as_written.place(refusal.source, code.start(token));
            outline.role(index) == Role::Other
                && ["const", "constexpr", "enum"]
                    .iter()
                    .any(|it| code.has(&entry.head(), it))
                && place.starts_with(&format!("{header}:"))
        });
        // Nobody can tell which of its names the kernels would have found in an unknown namespace.
        let is_directive = code.at(entry.span.start + 1) == "namespace";
        !is_exported && (!is_directive || !self.missing.is_empty())
    }

    /// Gives the first error in code that the user probably meant for the device.
    fn note_device_errors(
        &mut self,
        outline: &Outline<'_>,
        plan: &Plan,
        full: &dyn Fn(usize) -> String,
    ) -> Option<usize> {
        let code = outline.code;
        let own = plan.faults.iter().filter(|fault| {
            outline.entry_at(fault.token).is_some_and(|index| {
                let entry = &outline.entries[index];
                let has = |name| code.has_attribute(&entry.head(), name);
                let names = |word| !code.uses_in(word, &entry.span).is_empty();
                let is_misspelt = fault.source.is_none()
                    && code.at(fault.token).starts_with('_')
                    && signature::may_be_macro(outline, entry, fault.token);
                let is_device = match outline.role(index) {
                    Role::DeviceFunction => has("device") && !has("host"),
                    // No missing header can account for this macro, which might define kernels.
                    Role::HostFunction
                        if signature::is_macro_call(outline, entry) && self.missing.is_empty() =>
                    {
                        true
                    }
                    // It is most likely a kernel whose `__global__` is missing or misspelt.
                    Role::HostFunction => {
                        (is_misspelt || names("threadIdx") || names("blockIdx"))
                            && !code.has_attribute(&entry.span, "device")
                    }
                    Role::Root | Role::Other => false,
                };
                is_device && !code.is_system(fault.token)
            })
        });
        let causes = BTreeSet::from_iter(own.map(|fault| fault.cause));
        self.device_errors.extend(causes.iter().map(|&it| full(it)));
        causes.first().copied()
    }

    /// Tells of each template kernel that some replaced code might have instantiated.
    fn warn_of_launches(
        &mut self,
        outline: &Outline<'_>,
        launchers: &Launchers<'_>,
        replacements: &[Replacement],
        passed: &[PassedMacro<'_>],
        place: &dyn Fn(usize) -> String,
    ) -> Vec<String> {
        let mut uses = Vec::from_iter(replacements.iter().flat_map(|it| launchers.uses_in(&it.0)));
        uses.sort_by_key(|(token, _)| *token);
        uses.retain(|(token, _)| !outline.code.is_system(*token));
        let kernels = uses
            .iter()
            .flat_map(|(token, it)| it.kernels.iter().map(|it| (*token, *it)));
        let in_macros = passed.iter().flat_map(|passed| {
            let kernels = passed.kernels(launchers).into_iter();
            kernels.map(|kernel| (passed.name, kernel))
        });
        let new = kernels
            .chain(in_macros)
            .filter(|(_, kernel)| self.unlaunched.insert((*kernel).to_owned()));
        let warning = |(token, kernel)| {
            format!(
                "{}: warning: this use of the template kernel `{kernel}` gets no stub, since its \
                 arguments depend on host code with errors\n\
                 help: name the ones that you need under `instances` in `[modules.{}]` of gpu.toml",
                place(token),
                self.module.name
            )
        };
        new.map(warning).collect()
    }
}

/// A function's name without its namespaces and template arguments.
fn plain_name(name: &str) -> &str {
    let name = name.split('<').next().unwrap_or(name);
    name.rsplit(':').next().unwrap_or(name).trim()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::front::clang::libclang;
    use crate::seeded;
    use proptest::prelude::*;

    const WORDS: &str = "k k f S x x oops int auto const struct enum template operator namespace \
        using extern if for do try catch case else return sizeof static_cast __attribute__ global \
        __attribute__((global)) __attribute__((device)) public < < > > <<< >>> :: : ; ; ; , = * & . -> ~ 1";

    fn soup() -> impl Strategy<Value = String> {
        let word = prop::sample::select(Vec::from_iter(WORDS.split_whitespace()));
        word.prop_map(String::from)
            .prop_recursive(3, 60, 9, |inner| {
                let brackets =
                    prop::sample::select(&[("(", ")"), ("{", "}"), ("[", "]"), ("", "")][..]);
                (brackets, prop::collection::vec(inner, 0..9)).prop_map(|((open, close), words)| {
                    format!("{open} {} {close}", words.join(" "))
                })
            })
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn nonsense_never_costs_the_kernel_a_token(top in soup(), body in soup(), end in soup()) {
            let kernel = "template <class T> __attribute__((global)) void k(T* p) { *p = 1; }";
            let text = format!("{kernel} {top}; void f(oops x) {{ k<int><<<1, 1>>>(x); {body} }} {end}");
            let code = &Code::new(&text).unwrap();
            let tree = libclang::tests::parse(&text).unwrap();
            let outline = &Outline::new(code, &tree);
            let launchers = &Launchers::find(outline);
            let faults = blame::tokens(outline, launchers, &tree.diagnostics()).into_iter();
            let plan = Planner::plan(outline, launchers, faults.map(Fault::of_error).collect());
            for (span, text) in rewrite::replacements(outline, launchers, &plan, &|_, _| ";".into()) {
                let (range, _) = code.edit(span, &text);
                prop_assert!(kernel.len() <= range.start && range.start <= range.end);
            }
        }
    }
}
