//! The uses of macros that nobody has defined, which may have stood for device code.
//!
//! A macro that registers host functions looks much like one that specialises a template. So where
//! its arguments or its place point to device code, the error is reported, and otherwise a warning
//! says what was left out.

use super::code::{Code, Span};
use super::headers::{LISTED_HEADER_HELP, MissingHeaders};
use super::launchers::Launchers;
use super::losses::{self, Harm};
use super::outline::{Outline, Role};
use super::plan::Fault;
use crate::front::clang::repair::source::Source;
use crate::front::clang::repair::tokens;
use std::collections::BTreeSet;

/// Parts of the names of the macros that change the layout of the classes after them.
const LAYOUT_WORDS: [&str; 6] = ["ALIGN", "ALIGNED", "ALIGNMENT", "PACK", "PACKED", "PACKING"];
const DEVICE_WORDS: [&str; 4] = ["__constant__", "__device__", "__global__", "__managed__"];
/// How the names of the built-in types start.
const TYPES: [&str; 15] = [
    "__half", "__nv_", "bool", "char", "double", "float", "half", "int", "long", "nv_", "short",
    "signed", "size_t", "uint", "unsigned",
];

/// An unknown macro in the place of a declaration, as in `DECLARE(x);` or `BEGIN_PACKED;`.
pub(super) struct MacroCall {
    pub name: usize,
    arguments: Span,
    entry: usize,
    /// The number of its error.
    pub cause: usize,
}

impl MacroCall {
    /// Those among the declarations with these errors.
    pub fn find(outline: &Outline<'_>, faults: &[Fault]) -> Vec<Self> {
        let code = outline.code;
        let (mut calls, mut seen) = (Vec::new(), BTreeSet::new());
        for fault in faults.iter().filter(|it| !code.is_system(it.token)) {
            let entry = outline.entry_at(fault.token);
            let entry = entry.filter(|&it| outline.entries[it].class.is_none() && seen.insert(it));
            let Some(entry) = entry else { continue };
            // With no `;` between them, several make one declaration.
            let mut name = outline.entries[entry].span.start;
            while let Some(arguments) = arguments(outline, entry, name, fault.token) {
                let next = arguments.end + usize::from(arguments.start > name + 1);
                let cause = fault.cause;
                calls.push(Self {
                    name,
                    arguments,
                    entry,
                    cause,
                });
                name = next;
            }
        }
        calls
    }

    /// Says why it cannot be left out, if its name or its arguments show that.
    pub fn danger(&self, code: &Code<'_>, passed: &[PassedMacro<'_>]) -> Option<String> {
        let name = code.at(self.name);
        let mut taken = passed.iter().filter(|it| self.arguments.contains(&it.name));
        let is_about_layouts = name.split('_').any(|part| LAYOUT_WORDS.contains(&part))
            || code.at(self.arguments.start) == "pack";
        let effect = match taken.find(|it| it.makes_device_code()) {
            Some(it) => format!("make device code with `{}`", code.at(it.name)),
            None => is_about_layouts.then(|| "change a layout".to_owned())?,
        };
        Some(format!("`{name}` looks like a macro that would {effect}"))
    }

    /// A warning, unless it is known to be for the host. The toolkit's own macros are.
    pub fn doubt(&self, code: &Code<'_>, missing: &MissingHeaders) -> Option<String> {
        let name = code.at(self.name);
        (missing.listed().next().is_some() && !self.is_for_host(code)).then(|| {
            format!("the unknown macro `{name}` was taken for host code, and left out\n{LISTED_HEADER_HELP}")
        })
    }

    /// A name in quotes is for a registry, which only the host has.
    fn is_for_host(&self, code: &Code<'_>) -> bool {
        (self.arguments.clone()).any(|it| code.at(it).ends_with('"'))
    }

    /// The uses of each template that it may have specialised.
    pub fn faults(&self, outline: &Outline<'_>, launchers: &Launchers<'_>) -> Vec<Fault> {
        let code = outline.code;
        let items = code.items(self.arguments.clone());
        let name_of = |index: usize| outline.entries[index].names().next().map(|it| code.at(it));
        let is_argument = |name| items.iter().any(|it| code.before(it.end) == name);
        let mut earlier = (0..self.entry).rev();
        let is_outermost = |it: &usize| outline.entries[*it].class.is_none();
        let previous = (earlier.clone().filter(is_outermost)).find(|&it| {
            let start = outline.entries[it].span.start;
            arguments(outline, it, start, start).is_none()
        });
        let takes_type = items.iter().any(|item| {
            let word = code.at(item.start);
            let is_class = |it: usize| {
                outline.entries[it]
                    .tag
                    .is_some_and(|it| code.at(it) == word)
            };
            let is_own = !code.is_system(code.uses(word).first().copied().unwrap_or(item.start));
            TYPES.iter().any(|it| word.starts_with(it)) || is_own && earlier.clone().any(is_class)
        });
        let is_suspect = |&index: &usize| {
            let entry = &outline.entries[index];
            let follows_it =
                |name| takes_type && previous == Some(index) && !code.has(&self.arguments, name);
            !entry.templates.is_empty()
                && !code.is_system(entry.span.start)
                && name_of(index).is_some_and(|name| {
                    (is_argument(name) || follows_it(name)) && launchers.named(name).is_none()
                })
                && outline.role(index) != Role::HostFunction
        };
        let uses = |index: usize| {
            let affected = losses::affected(outline, index, outline.role(index), Harm::Lost);
            let later = affected
                .into_iter()
                .filter(|(token, _)| *token >= self.arguments.end);
            later.map(move |(token, harm)| Fault {
                token,
                cause: self.cause,
                harm,
                source: Some(index),
            })
        };
        match self.is_for_host(code) {
            true => Vec::new(),
            false => earlier.by_ref().filter(is_suspect).flat_map(uses).collect(),
        }
    }
}

/// `None` unless a macro that makes whole declarations stands at `name`. `error` is where clang objects.
fn arguments(outline: &Outline<'_>, entry: usize, name: usize, error: usize) -> Option<Span> {
    let (code, entry) = (outline.code, &outline.entries[entry]);
    if code.at(name + 1) == "(" {
        // A body is that of a function, and a chain of calls makes a variable.
        let is_whole = !matches!(code.at(code.after(name + 1)), "{" | "." | "->");
        let is_bare = entry.declarators.iter().any(|it| it.name == name);
        return (is_whole && is_bare).then(|| code.inside(name + 1));
    }
    let is_alone = matches!(
        code.at(name + 1),
        ";" | "class" | "struct" | "typedef" | "union"
    );
    let is_macro = code.is_identifier(name) && !code.at(name).contains(char::is_lowercase);
    (is_macro && is_alone && error == name).then_some(name + 1..name + 1)
}

/// One of the module's own macros that is passed by name, as in `FOR_EACH_TYPE(DEFINE_KERNEL)`.
/// Only the unknown macro that takes it would have expanded it.
pub(super) struct PassedMacro<'a> {
    pub name: usize,
    /// All that its expansion could hold.
    words: Vec<&'a str>,
}

impl<'a> PassedMacro<'a> {
    pub fn find(code: &Code<'_>, source: &'a Source, span: &Span) -> Vec<Self> {
        let is_passed = |&it: &usize| {
            matches!(code.before(it), "(" | ",")
                && matches!(code.at(it + 1), ")" | ",")
                && source
                    .macros
                    .get(code.at(it))
                    .is_some_and(|it| it.starts_with('('))
                && !code.is_system(it)
        };
        let expanded = |name: usize| {
            let mut pending = Vec::from_iter(source.macros.get(code.at(name)));
            let (mut words, mut seen) = (Vec::new(), BTreeSet::new());
            while let Some(text) = pending.pop() {
                // To the tokens of a whole file, `#` starts a directive.
                for part in text.split('#') {
                    for word in tokens::split(part).map(|range| &part[range]) {
                        words.push(word);
                        pending.extend(source.macros.get(word).filter(|_| seen.insert(word)));
                    }
                }
            }
            Self { name, words }
        };
        span.clone().filter(is_passed).map(expanded).collect()
    }

    /// Whether it defines or specialises something for the device, and does not only instantiate it.
    fn makes_device_code(&self) -> bool {
        let is_specialisation = self.words.windows(3).any(|it| it == ["template", "<", ">"]);
        let is_instantiation = self
            .words
            .windows(2)
            .any(|it| it[0] == "template" && it[1] != "<");
        is_specialisation
            || !is_instantiation && self.words.iter().any(|it| DEVICE_WORDS.contains(it))
    }

    /// The template kernels that it would have instantiated.
    pub fn kernels<'l>(&self, launchers: &Launchers<'l>) -> Vec<&'l str> {
        let used = self.words.iter().filter_map(|word| launchers.named(word));
        used.flat_map(|it| it.kernels.iter().copied()).collect()
    }
}
