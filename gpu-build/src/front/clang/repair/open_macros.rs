//! Finds the names in a module that a missing header may have defined as macros, and that are no
//! error without it.

use super::preprocess::Preprocessed;
use super::source::Source;
use super::tokens;
use crate::front::clang::{Parser, depfile};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

#[derive(Default)]
pub(super) struct OpenMacros {
    /// Those that `#if` tests and that are named like the headers' own, each with its first place.
    pub tested: BTreeMap<String, String>,
    /// The values that decide each test which gives the earliest and the latest version one answer.
    pub narrow: BTreeSet<BTreeMap<String, u64>>,
    /// Those that stand where a macro would pack or align a class.
    pub layouts: BTreeMap<String, Guess>,
    /// The others that `#if` tests. They are more likely the project's own options.
    pub switches: BTreeMap<String, Guess>,
}

pub(super) struct Guess {
    pub place: String,
    /// A definition that would make a difference.
    pub value: String,
}

/// Where a macro is defined. If in several places, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Definition {
    /// In our headers or the system's.
    Foreign,
    Fallback,
    Own,
}

/// One line that starts with `#`, without its comment.
struct Directive<'a> {
    line: usize,
    text: &'a str,
    keyword: &'a str,
    words: Vec<&'a str>,
}

impl OpenMacros {
    pub fn find(parser: &Parser<'_>, input: &Preprocessed, depfile: &str) -> Self {
        let (settings, mut found) = (parser.tools.settings, Self::default());
        let prefixes = input.missing.macro_prefixes();
        let is_any_open = input.missing.listed().next().is_some();
        if prefixes.is_empty() {
            return found;
        }
        let known = input.source.macros.keys().cloned();
        let mut defined = BTreeMap::from_iter(known.map(|name| (name, Definition::Foreign)));
        for file in depfile::users_files(depfile, settings) {
            let bytes = std::fs::read(settings.paths.root.join(&file)).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            if !is_any_open && !prefixes.iter().any(|prefix| text.contains(prefix)) {
                continue;
            }
            let text = text.replace("\\\n", "\0");
            let (name, directives) = (settings.paths.name(Path::new(&file)), directives(&text));
            found.add_tested(&name, &directives, &prefixes, &mut defined);
            if is_any_open {
                found.add_switches(&name, &directives, &input.source);
            }
        }
        let is_given = |name: &String| parser.unit.module.defines.contains_key(name);
        let is_open = |name: &String| {
            defined
                .get(name)
                .is_none_or(|it| *it == Definition::Fallback)
        };
        (found.tested).retain(|name, _| is_open(name) && !is_given(name));
        let tested = &found.tested;
        (found.switches).retain(|name, _| !tested.contains_key(name) && !is_given(name));
        let unknown = found.narrow.into_iter().map(|mut values| {
            values.retain(|name, _| tested.contains_key(name));
            values
        });
        found.narrow = unknown.filter(|it| !it.is_empty()).collect();
        if is_any_open {
            found.layouts = layouts(parser, &input.source);
        }
        found
    }

    fn add_tested(
        &mut self,
        file: &str,
        directives: &[Directive<'_>],
        prefixes: &[String],
        defined: &mut BTreeMap<String, Definition>,
    ) {
        let mut last_test = "";
        for directive in directives {
            let mut words = directive.words.iter().copied();
            if directive.keyword == "define" {
                // `#ifndef NCCL_MAJOR` leads to a fallback, which the real header would avoid.
                let name = words.next().unwrap_or_default();
                let kind = match is_version(name) && last_test.contains(name) {
                    true => Definition::Fallback,
                    false => Definition::Own,
                };
                let known = defined.entry(name.to_owned()).or_insert(kind);
                *known = kind.max(*known);
            } else if directive.is_test() {
                last_test = directive.text;
            } else {
                continue;
            }
            // Another macro may carry a version into a test.
            let is_tested = |word: &&str| directive.is_test() || is_version(word);
            let is_theirs = |word: &&str| prefixes.iter().any(|it| word.starts_with(it));
            let words = Vec::from_iter(words.filter(is_theirs).filter(is_tested));
            self.narrow.insert(passing_values(directive.text, &words));
            for word in words {
                let place = || format!("{file}:{}", directive.line);
                self.tested.entry(word.to_owned()).or_insert_with(place);
            }
        }
    }

    fn add_switches(&mut self, file: &str, directives: &[Directive<'_>], source: &Source) {
        for (index, test) in directives.iter().enumerate().filter(|it| it.1.is_test()) {
            // Names that start with `_` are the compiler's, and macros are in capitals.
            let is_macro = |word: &&&str| {
                word.starts_with(char::is_uppercase) && !word.contains(char::is_lowercase)
            };
            for &name in test.words.iter().filter(is_macro) {
                let next = directives
                    .get(index + 1)
                    .filter(|it| it.keyword == "define");
                let fallback = next.filter(|it| it.words.len() > 1 && it.words[0] == name);
                let is_guard = index == 0 && directives.len() > 3 && name.contains("_H");
                let value = match source.macros.get(name).map(String::as_str) {
                    None => "1",
                    Some(text) if fallback.is_none() || is_guard || text.starts_with('(') => {
                        continue;
                    }
                    Some(" 0") => "1",
                    // This is false in a test, and an error in code.
                    Some(_) => name,
                };
                self.switches.entry(name.into()).or_insert_with(|| Guess {
                    place: format!("{file}:{}", test.line),
                    value: value.into(),
                });
            }
        }
    }
}

impl Directive<'_> {
    fn is_test(&self) -> bool {
        self.keyword.starts_with("if") || self.keyword.starts_with("elif")
    }
}

/// In `text`, a NUL stands for each escaped line break.
fn directives(text: &str) -> Vec<Directive<'_>> {
    let (mut found, mut number) = (Vec::new(), 1);
    for line in text.lines() {
        if let Some(rest) = line.trim_start().strip_prefix('#') {
            let text = rest.split("//").next().unwrap_or(rest);
            let parts = text
                .split("/*")
                .enumerate()
                .filter_map(|(index, part)| match index {
                    0 => Some(part),
                    _ => Some(part.split_once("*/")?.1),
                });
            let mut words = parts.flat_map(words);
            found.push(Directive {
                line: number,
                text,
                keyword: words.next().unwrap_or_default(),
                words: words.collect(),
            });
        }
        number += 1 + line.matches('\0').count();
    }
    found
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    words.filter(|word| !word.is_empty())
}

/// The names in `#pragma pack(push, NAME)`, where it passes for a label, and in `struct S {} NAME;`,
/// where it passes for a variable that nothing uses.
fn layouts(parser: &Parser<'_>, source: &Source) -> BTreeMap<String, Guess> {
    let text = &source.text;
    let all = Vec::from_iter(tokens::split(text));
    let at = |index: usize| all.get(index).map_or("", |range| &text[range.clone()]);
    let is_macro = |word: &str| {
        tokens::is_identifier(word)
            && (word.starts_with("__") || !word.contains(char::is_lowercase))
    };
    let (mut found, mut used) = (BTreeMap::new(), BTreeSet::new());
    // For each open brace, where the declaration before it starts.
    let (mut heads, mut start, mut closed_head) = (Vec::new(), 0, 0..0);
    for index in 0..all.len() {
        match at(index) {
            "{" => heads.push(std::mem::replace(&mut start, index + 1)..index),
            "}" => (start, closed_head) = (index + 1, heads.pop().unwrap_or_default()),
            ";" => start = index + 1,
            word if word.starts_with("#pragma pack") => {
                let arguments = Vec::from_iter(words(word).skip(2));
                if let [name] | ["push", name] = arguments[..]
                    && tokens::is_identifier(name)
                    && !matches!(name, "push" | "pop" | "show")
                    && !source.macros.contains_key(name)
                {
                    found.entry(name).or_insert((index, "1"));
                }
            }
            word if is_macro(word) => {
                let head = || closed_head.clone().map(at);
                let follows_class = index > 0
                    && (at(index - 1), at(index + 1)) == ("}", ";")
                    && head().any(|it| matches!(it, "struct" | "class" | "union" | "enum"))
                    && !head().any(|it| matches!(it, "typedef" | "device" | "constant" | "shared"));
                if follows_class {
                    let value = "__attribute__((packed, aligned(64)))";
                    found.entry(word).or_insert((index, value));
                } else {
                    used.insert(word);
                }
            }
            _ => {}
        }
    }
    let guess = |(name, (index, value)): (&str, (usize, &str))| {
        let place = source.name_place(all[index].start, &parser.tools.settings.paths);
        let value = value.to_owned();
        (name.to_owned(), Guess { place, value })
    };
    let unused = found.into_iter().filter(|(name, _)| !used.contains(name));
    unused.map(guess).collect()
}

/// For a test of one version or a range of them, a value of each macro that lies within it.
fn passing_values(test: &str, macros: &[&str]) -> BTreeMap<String, u64> {
    let is_range = test.contains('<') && test.contains('>');
    let is_narrow = is_range || test.contains("==") || test.contains("!=");
    let value = |rest: &str| {
        let rest = rest.trim_start_matches([' ', '\t', ')']);
        let operand = rest.trim_start_matches(['<', '>', '=', '!']);
        let digits = operand.trim_start_matches([' ', '\t', '(']);
        let digits = digits.split(|it: char| !it.is_ascii_digit()).next()?;
        let number: u64 = digits.parse().ok()?;
        match &rest[..rest.len() - operand.len()] {
            "" => None,
            "<" => number.checked_sub(1),
            ">" => number.checked_add(1),
            _ => Some(number),
        }
    };
    let first = |name: &&str| {
        Some((
            (*name).to_owned(),
            test.split(name).skip(1).find_map(value)?,
        ))
    };
    macros
        .iter()
        .filter(|_| is_narrow)
        .filter_map(first)
        .collect()
}

fn is_version(name: &str) -> bool {
    ["VERSION", "MAJOR", "MINOR"]
        .iter()
        .any(|it| name.ends_with(it))
}
