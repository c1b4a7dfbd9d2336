//! The names through which host code can instantiate a template kernel.
//!
//! A function that uses none of them matters to no kernel, and simply loses its body.

use super::code::Span;
use super::declaration::parameter_name;
use super::outline::{Entry, Outline, Role};
use std::collections::{BTreeMap, BTreeSet};

/// A template kernel, or a template that leads to one.
#[derive(Default)]
pub(super) struct Launcher<'a> {
    pub kernels: BTreeSet<&'a str>,
    /// With fewer template arguments written out, a default could stand in for one that an unknown
    /// argument would have decided.
    pub fewest_arguments: usize,
}

#[derive(Default)]
pub(super) struct Launchers<'a> {
    by_name: BTreeMap<&'a str, Launcher<'a>>,
    /// Where they are used, and not declared.
    uses: BTreeMap<usize, &'a str>,
    /// The names of the functions that use one, be they templates or not.
    users: BTreeSet<&'a str>,
}

impl<'a> Launchers<'a> {
    pub fn find(outline: &Outline<'a>) -> Self {
        let code = outline.code;
        let (mut found, mut pending) = (Self::default(), Vec::new());
        for &attribute in code.uses("global") {
            let entry = outline.entry_at(attribute).map(|it| &outline.entries[it]);
            if let Some(entry) = entry.filter(|it| code.has_attribute(&it.head(), "global"))
                && let Some((name, _)) = entry.parameters(code)
                && entry.templates.iter().any(|list| !list.is_empty())
            {
                pending.push((name, code.at(name), fewest_arguments(outline, entry)));
            }
        }
        // In a large library, most names lead to most kernels, so each is followed only once.
        let mut steps = BTreeMap::new();
        while let Some((declared, kernel, fewest)) = pending.pop() {
            let name = code.at(declared);
            let launcher = found.by_name.entry(name).or_default();
            launcher.fewest_arguments = launcher.fewest_arguments.max(fewest);
            if !launcher.kernels.insert(kernel) {
                continue;
            }
            let origin = (name, name == kernel, code.is_system(declared));
            let users = steps
                .entry(origin)
                .or_insert_with(|| found.follow(outline, origin));
            pending.extend(users.iter().map(|&(name, fewest)| (name, kernel, fewest)));
        }
        found
    }

    /// Notes the uses of a name, and gives the templates that they are in, each with its
    /// [`Launcher::fewest_arguments`].
    fn follow(
        &mut self,
        outline: &Outline<'a>,
        (name, is_kernel, is_system): (&'a str, bool, bool),
    ) -> Vec<(usize, usize)> {
        let code = outline.code;
        let mut templates = BTreeMap::new();
        for &token in code.uses(name) {
            if let Some(user) = user(outline, token, is_kernel)
                && (is_system || !code.is_system(token))
            {
                self.uses.insert(token, name);
                let entry = &outline.entries[user];
                let function = entry.parameters(code).map(|(name, _)| name);
                self.users.extend(function.map(|name| code.at(name)));
                let fewest = fewest_arguments(outline, entry);
                for name in names_leading_to(outline, user, token) {
                    let key = (code.at(name), code.is_system(name));
                    let (_, most) = templates.entry(key).or_insert((name, 0));
                    *most = fewest.max(*most);
                }
            }
        }
        templates.into_values().collect()
    }

    pub fn uses_in(&self, span: &Span) -> impl Iterator<Item = (usize, &Launcher<'a>)> {
        let uses = self.uses.range(span.start..span.end.max(span.start));
        uses.map(|(token, name)| (*token, &self.by_name[name]))
    }

    pub fn named(&self, name: &str) -> Option<&Launcher<'a>> {
        self.by_name.get(name)
    }

    pub fn are_used_in(&self, span: &Span) -> bool {
        self.uses_in(span).next().is_some()
    }

    /// Whether some function of this name uses one.
    pub fn are_used_by(&self, function: &str) -> bool {
        self.users.contains(function)
    }
}

/// The declaration in which a token may be the use of a template, if it is host code.
fn user(outline: &Outline<'_>, token: usize, is_kernel: bool) -> Option<usize> {
    let code = outline.code;
    let index = outline.entry_at(token)?;
    let entry = &outline.entries[index];
    let is_instantiation = code.at(entry.specifiers) == "template";
    let is_declared = entry.names().any(|name| name == token) && !is_instantiation;
    let is_qualifier = entry.head().contains(&token) && code.at(code.after_name(token)) == "::";
    let is_used =
        is_kernel || matches!(code.at(token + 1), "<" | "(" | "{") || code.is_identifier(token + 1);
    (is_used && !is_declared && !is_qualifier && outline.role(index) != Role::Root).then_some(index)
}

/// The names whose use instantiates a token of a declaration.
fn names_leading_to(outline: &Outline<'_>, entry: usize, token: usize) -> Vec<usize> {
    let code = outline.code;
    let mut names = Vec::new();
    if outline.is_templated(entry) {
        let around = outline.with_classes(entry);
        names.extend(around.filter_map(|it| outline.entries[it].names().next()));
    }
    let declaration = &outline.entries[entry];
    if matches!(code.at(declaration.specifiers), "using" | "typedef") {
        names.extend(declaration.names());
    }
    // A generic lambda is a template too: `auto name = [&](auto x) { ... };`.
    let before = outline.entries[entry].span.start..token;
    names.extend(code.uses_in("auto", &before).iter().filter_map(|&keyword| {
        let is_lambda = code.at(keyword + 2) == "=" && code.at(keyword + 3) == "[";
        let mut rest = code.outermost(keyword..code.all().end);
        let body = is_lambda.then(|| rest.find(|&it| code.at(it) == "{"))??;
        let is_generic = code.has(&(keyword + 1..body), "auto") || code.has(&(keyword..body), "<");
        (is_generic && code.inside(body).contains(&token)).then_some(keyword + 1)
    }));
    // An operator is used without its name, but seldom without those of its operands' templates.
    if let Some((name, list)) = declaration.parameters(code)
        && code.at(name) == "operator"
        && !declaration.templates.is_empty()
    {
        let is_own_template = |&it: &usize| {
            let first = code.uses(code.at(it)).first();
            code.at(it + 1) == "<" && first.is_some_and(|&first| !code.is_system(first))
        };
        names.extend(code.inside(list).filter(is_own_template));
    }
    names.retain(|&name| code.at(name) != "operator");
    names
}

fn fewest_arguments(outline: &Outline<'_>, entry: &Entry) -> usize {
    let code = outline.code;
    let (Some(list), Some((_, parameters))) = (entry.templates.last(), entry.parameters(code))
    else {
        return 0;
    };
    let is_deducible_yet_optional = |item: &Span| {
        let name = parameter_name(code, item).map(|name| code.at(name));
        (code.has(item, "=") || code.has(item, "..."))
            && name.is_some_and(|name| code.has(&code.inside(parameters), name))
    };
    let items = code.items(list.clone());
    (items.iter().rposition(is_deducible_yet_optional)).map_or(0, |last| last + 1)
}
