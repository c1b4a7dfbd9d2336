//! The declarations of a module outside its functions, and what each is to the device.

use super::code::{Code, Span};
use super::declaration::{Declaration, parameter_name};
use crate::front::clang::libclang::{Cursor, Kind, SyntaxTree};
use std::cell::OnceCell;
use std::ops::Deref;

/// What the device makes of a declaration.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// A kernel or a device variable, for whose sake the module is built.
    Root,
    /// A function that device code cannot call.
    HostFunction,
    /// A function that it can: `__device__`, with or without `__host__`, or `constexpr`.
    DeviceFunction,
    /// A type, a variable or anything else.
    Other,
}

pub(super) struct Entry {
    declaration: Declaration,
    /// The class that it is a member of.
    pub class: Option<usize>,
    /// The names of the namespaces around it.
    pub namespaces: Vec<usize>,
    role: OnceCell<Role>,
}

impl Deref for Entry {
    type Target = Declaration;

    fn deref(&self) -> &Declaration {
        &self.declaration
    }
}

pub(super) struct Outline<'a> {
    pub code: &'a Code<'a>,
    pub tree: &'a SyntaxTree,
    /// In the order of the text, so each class comes before its members.
    pub entries: Vec<Entry>,
}

impl<'a> Outline<'a> {
    pub fn new(code: &'a Code<'a>, tree: &'a SyntaxTree) -> Self {
        let mut outline = Self {
            code,
            tree,
            entries: Vec::new(),
        };
        outline.read(code.all(), None, &[]);
        outline
    }

    fn read(&mut self, mut rest: Span, class: Option<usize>, namespaces: &[usize]) {
        let code = self.code;
        while !rest.is_empty() {
            let first = rest.start;
            if let Some(brace) = self.opening_of_scope(&rest) {
                let names = (first..brace).filter(|&it| code.is_identifier(it));
                let inner = Vec::from_iter(namespaces.iter().copied().chain(names));
                self.read(code.inside(brace), None, &inner);
                rest.start = code.after(brace);
            } else if matches!(code.at(first), "public" | "protected" | "private") {
                rest.start += 2;
            } else {
                let declaration = Declaration::parse(code, rest.clone());
                let members = declaration.members;
                rest.start = declaration.span.end;
                self.entries.push(Entry {
                    declaration,
                    class,
                    namespaces: namespaces.to_vec(),
                    role: OnceCell::new(),
                });
                if let Some(brace) = members {
                    self.read(code.inside(brace), Some(self.entries.len() - 1), namespaces);
                }
            }
        }
    }

    /// The brace of the namespace or `extern "C"` block that starts a span.
    fn opening_of_scope(&self, span: &Span) -> Option<usize> {
        let code = self.code;
        let last = match (code.at(span.start), code.at(span.start + 1)) {
            ("namespace", _) | ("inline", "namespace") => {
                (code.outermost(span.clone())).find(|&it| matches!(code.at(it), "{" | ";"))?
            }
            ("extern", linkage) if linkage.starts_with('"') => span.start + 2,
            _ => return None,
        };
        (code.at(last) == "{").then_some(last)
    }

    /// The innermost declaration around a token.
    pub fn entry_at(&self, token: usize) -> Option<usize> {
        let next = self.entries.partition_point(|it| it.span.start <= token);
        let mut around = self.with_classes(next.checked_sub(1)?);
        around.find(|&it| self.entries[it].span.contains(&token))
    }

    /// A declaration, and then each class around it.
    pub fn with_classes(&self, entry: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(entry), |&it| self.entries[it].class)
    }

    /// The function whose initialisers or body hold a token.
    pub fn function_around(&self, token: usize) -> Option<usize> {
        let entry = self.entry_at(token)?;
        (self.entries[entry].definition()?.contains(&token)).then_some(entry)
    }

    /// Whether it is instantiated only on demand.
    pub fn is_templated(&self, entry: usize) -> bool {
        self.with_classes(entry).any(|it| {
            let it = &self.entries[it];
            let list = it
                .parameters(self.code)
                .map(|(_, list)| self.code.inside(list));
            it.templates.iter().any(|list| !list.is_empty())
                || list.is_some_and(|list| self.code.has(&list, "auto"))
        })
    }

    pub fn role(&self, entry: usize) -> Role {
        let (code, entry) = (self.code, &self.entries[entry]);
        *entry.role.get_or_init(|| {
            let mut head = entry.head();
            head.end = entry.definition().map_or(head.end, |it| it.start);
            let function = entry
                .parameters(code)
                .filter(|_| !code.has(&head, "typedef"));
            // A declaration has the attributes of earlier ones too, which only clang knows.
            let cursor = function.and_then(|(name, _)| self.declared_at(name));
            let inherited = cursor.map(Cursor::children).unwrap_or_default();
            let has = |name, kind| {
                code.has_attribute(&head, name) || inherited.iter().any(|it| it.kind() == kind)
            };
            let is_device = has("device", Kind::DEVICE_ATTRIBUTE);
            let is_prototype = entry.body.is_none() && code.at(entry.specifiers) != "template";
            // `__device__ T x(y);` is a variable, unless clang has only failed to see the type in `y`.
            let is_variable = function.is_none_or(|(_, list)| {
                let mut items = code.items(code.inside(list)).into_iter();
                cursor.is_some_and(|it| it.kind() == Kind::VARIABLE)
                    && entry.body.is_none()
                    && !items.any(|it| parameter_name(code, &it).is_some())
            });
            if has("global", Kind::GLOBAL_ATTRIBUTE) {
                // Without a name and parameters, it may be a definition that we cannot read.
                if is_prototype && function.is_some() {
                    Role::DeviceFunction
                } else {
                    Role::Root
                }
            } else if is_variable {
                let is_root = is_device
                    || has("constant", Kind::CONSTANT_ATTRIBUTE)
                    || has("shared", Kind::SHARED_ATTRIBUTE);
                if is_root { Role::Root } else { Role::Other }
            } else if is_device || self.is_constexpr(entry) || self.is_defaulted(entry) {
                Role::DeviceFunction
            } else {
                Role::HostFunction
            }
        })
    }

    pub fn is_constexpr(&self, entry: &Entry) -> bool {
        let end = entry.parameters(self.code).map_or(0, |(name, _)| name);
        (entry.specifiers..end).any(|it| matches!(self.code.at(it), "constexpr" | "consteval"))
    }

    fn is_defaulted(&self, entry: &Entry) -> bool {
        matches!(self.code.before(entry.span.end - 1), "default" | "delete")
    }

    /// Whether a function's body decides its type.
    pub fn deduces_result(&self, entry: &Entry) -> bool {
        entry.parameters(self.code).is_some_and(|(name, list)| {
            self.code.has(&(entry.specifiers..name), "auto")
                && !self
                    .code
                    .has(&(self.code.after(list)..entry.head().end), "->")
        })
    }

    pub fn is_constructor(&self, entry: &Entry) -> bool {
        let code = self.code;
        entry.parameters(code).is_some_and(|(name, _)| {
            code.before(name) != "~" && self.class_name(entry) == Some(code.at(name))
        })
    }

    /// The class that a declaration is in, or the qualifier of its name.
    pub fn class_name(&self, entry: &Entry) -> Option<&'a str> {
        let code = self.code;
        let token = match entry.class {
            Some(class) => self.entries[class].names().next()?,
            // `using a::b` declares a name where it stands.
            None if code.at(entry.specifiers) == "using" => return None,
            None => {
                let name = entry.declarators.last()?.name;
                let end = name - usize::from(code.before(name) == "~");
                let is_qualifier = |&it: &usize| code.after_name(it) + 1 == end;
                let mut words = (entry.specifiers..end).filter(|&it| code.is_identifier(it));
                words
                    .find(is_qualifier)
                    .filter(|_| code.before(end) == "::")?
            }
        };
        Some(code.at(token))
    }

    /// The declaration whose name this token is, if clang kept it.
    pub fn declared_at(&self, token: usize) -> Option<Cursor<'a>> {
        let offset = self.code.start(token);
        let cursor = self.tree.cursor_at(offset)?;
        (cursor.is_declaration() && cursor.offset() == Some(offset)).then_some(cursor)
    }

    /// What clang took a name to mean.
    pub fn meaning(&self, token: usize) -> Option<Cursor<'a>> {
        let cursor = self.tree.cursor_at(self.code.start(token))?;
        let target = cursor.referenced().filter(|_| !cursor.is_declaration())?;
        (target.is_declaration() && target.name() == self.code.at(token)).then_some(target)
    }

    /// Whether a member of a class takes room in its objects.
    pub fn is_field(&self, index: usize) -> bool {
        let entry = &self.entries[index];
        let is_type =
            entry.declarators.is_empty() && (entry.tag.is_some() || !entry.enumerators.is_empty());
        let others = ["static", "typedef", "using", "friend", "static_assert"];
        self.role(index) == Role::Other
            && !is_type
            && !others.iter().any(|word| self.code.has(&entry.head(), word))
    }

    /// The names of a class's members that are neither fields nor functions.
    pub fn constants_and_types(&self, class: usize) -> impl Iterator<Item = &'a str> {
        let members = self
            .inside(class)
            .filter(move |&it| self.entries[it].class == Some(class));
        let members = members.filter(|&it| self.role(it) == Role::Other && !self.is_field(it));
        members.flat_map(|it| self.entries[it].names().map(|name| self.code.at(name)))
    }

    /// A declaration, and then all that are in it.
    pub fn inside(&self, entry: usize) -> impl Iterator<Item = usize> {
        let end = self.entries[entry].span.end;
        (entry..self.entries.len()).take_while(move |&it| self.entries[it].span.start < end)
    }

    /// The names that a declaration adds to its scope.
    pub fn names(&self, entry: usize) -> Vec<usize> {
        let (code, entry) = (self.code, &self.entries[entry]);
        let start = entry.specifiers + usize::from(code.at(entry.specifiers) == "extern");
        if code.at(start) == "template" || code.at(start + 1) == "namespace" {
            return Vec::new();
        }
        // clang may know a name that stands where we did not expect one.
        let words = code.outermost(entry.specifiers..entry.head().end);
        let known = words.filter(|&it| code.is_identifier(it) && self.declared_at(it).is_some());
        let mut names = Vec::from_iter(entry.names().chain(known));
        names.sort_unstable();
        names.dedup();
        names
    }
}
