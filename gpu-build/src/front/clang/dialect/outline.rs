//! The functions and variables that the user's own files declare, refused ones included.

use super::syntax::Syntax;
use crate::front::clang::libclang::{Cursor, Kind, SyntaxTree};
use std::ops::Range;

#[derive(Default)]
pub(super) struct Outline {
    /// In the order of the text.
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
}

pub(super) struct Variable {
    pub name: usize,
    /// Its whole declaration, without the semicolon.
    pub statement: Range<usize>,
}

pub(super) struct Function {
    pub head: Head,
    /// The same for all declarations that differ at most in their execution spaces.
    pub identity: String,
    /// Whether it is a template, or lies in one.
    pub is_templated: bool,
    /// Its head and its body.
    pub extent: Range<usize>,
}

/// A function's declaration, up to its initialisers, its body or its semicolon.
pub(super) struct Head {
    pub name: usize,
    pub places: Range<usize>,
    /// Where its specifiers start: after `template <...>` and `extern "C"`.
    pub specifiers: usize,
    pub spaces: Spaces,
}

/// The execution spaces that one declaration spells out.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Spaces {
    pub host: bool,
    pub device: bool,
    pub global: bool,
}

impl Outline {
    pub fn new(syntax: &Syntax<'_>, tree: &SyntaxTree) -> Self {
        let mut outline = Self::default();
        let top_level = tree.root().children().into_iter();
        let mut pending = Vec::from_iter(top_level.map(|cursor| (cursor, false)));
        while let Some((cursor, in_template)) = pending.pop() {
            let kind = cursor.kind();
            let is_templated = in_template || TEMPLATES.contains(&kind);
            if cursor.is_declaration()
                && outline.add(syntax, cursor, is_templated).is_none()
                && kind != Kind::LINKAGE
            {
                continue;
            }
            pending.extend(cursor.children().into_iter().map(|it| (it, is_templated)));
        }
        outline.functions.sort_by_key(|it| it.head.name);
        outline.functions.dedup_by_key(|it| it.head.name);
        outline.variables.sort_by_key(|it| it.name);
        outline.variables.dedup_by_key(|it| it.name);
        outline
    }

    /// `None` for a declaration that the user did not write.
    fn add(&mut self, syntax: &Syntax<'_>, cursor: Cursor<'_>, is_templated: bool) -> Option<()> {
        let name = syntax.token_at(cursor.offset()?);
        if syntax.is_system(name) {
            return None;
        }
        let extent = syntax.tokens_in(&cursor.extent()?);
        if cursor.kind() == Kind::VARIABLE {
            let start = syntax.statement_start(extent.start);
            self.variables
                .extend(syntax.find(start, &[";"]).map(|end| Variable {
                    name,
                    statement: start..end,
                }));
        } else if cursor.kind().is_function() {
            let head = Head::around(syntax, name)?;
            // A template's instances lie at its own place.
            if cursor.template().is_some()
                && !head.is_specialisation(syntax)
                && !head.has(syntax, "friend")
            {
                return None;
            }
            // A static member's definition that clang refused is not known to be static.
            let identity = cursor.identity();
            let unmarked = identity.strip_suffix("#S").map(|rest| format!("{rest}#"));
            self.functions.push(Function {
                identity: unmarked.unwrap_or(identity),
                is_templated: is_templated || syntax.at(head.places.start) == "template",
                extent: head.places.start..extent.end.max(head.places.end),
                head,
            });
        }
        Some(())
    }

    pub fn function_named_at(&self, name: usize) -> Option<&Function> {
        self.functions.iter().find(|it| it.head.name == name)
    }

    /// The innermost one. A lambda counts as part of the function around it.
    pub fn function_around(&self, place: usize) -> Option<&Function> {
        self.functions.iter().rfind(|it| it.extent.contains(&place))
    }

    pub fn variable_named_at(&self, name: usize) -> Option<&Variable> {
        self.variables.iter().find(|it| it.name == name)
    }
}

const TEMPLATES: [Kind; 3] = [
    Kind::FUNCTION_TEMPLATE,
    Kind::CLASS_TEMPLATE,
    Kind::PARTIAL_SPECIALISATION,
];

impl Head {
    /// Reads the declaration of the function whose name starts at `name`.
    pub fn around(syntax: &Syntax<'_>, name: usize) -> Option<Self> {
        let is_call_operator = syntax.reads(name, &["operator", "(", ")"]);
        let after_name = name + if is_call_operator { 3 } else { 1 };
        let parameters = syntax.find(after_name, &["(", ";", "{"]);
        let parameters = parameters.filter(|it| syntax.at(*it) == "(")?;
        let end = syntax.find(parameters, &["{", ";", ":", "=", "try"])?;
        let places = syntax.statement_start(name)..end;

        let mut specifiers = places.start;
        loop {
            specifiers = match (syntax.at(specifiers), syntax.at(specifiers + 1)) {
                ("template", "<") => syntax.after_angles(specifiers + 1)?,
                ("template", _) | ("extern", "template") | ("[", "[") => syntax.after(specifiers),
                ("extern", language) if language.starts_with('"') => specifiers + 2,
                _ => break,
            };
        }
        let spaces = Spaces {
            host: syntax.has_attribute(&places, "host"),
            device: syntax.has_attribute(&places, "device"),
            global: syntax.has_attribute(&places, "global"),
        };
        (specifiers <= name).then_some(Self {
            name,
            places,
            specifiers,
            spaces,
        })
    }

    pub fn is_definition(&self, syntax: &Syntax<'_>) -> bool {
        syntax.at(self.places.end) != ";" && !syntax.reads(self.places.end, &["=", "0"])
    }

    /// Whether it specialises a template or instantiates one.
    pub fn is_specialisation(&self, syntax: &Syntax<'_>) -> bool {
        syntax.word_in(&self.places, "template").is_some_and(|it| {
            it < self.specifiers && (syntax.at(it + 1) != "<" || syntax.at(it + 2) == ">")
        })
    }

    pub fn has(&self, syntax: &Syntax<'_>, word: &str) -> bool {
        syntax.word_in(&self.places, word).is_some()
    }
}
