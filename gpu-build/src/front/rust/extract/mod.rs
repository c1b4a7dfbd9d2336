//! Takes what the kernels can reach out of rustc's IR, in a form that any supported LLVM reads.
//!
//! rustc's LLVM may be newer than clang's, whose library then cannot read its bitcode. So this works on
//! text. It drops only what cannot change a result: hints for the optimiser, and all debug info but lines.

mod lines;

use super::symbols;
use crate::front::reflect::metadata::Metadata;
use crate::llvm::{Context, Module};
use lines::LineTable;
use std::collections::{BTreeMap, HashMap};

/// Promises about values, and conventions for calls. An LLVM from before one of them would refuse it,
/// and `core` was compiled with some that do not hold across a barrier.
const HINTS: [&str; 20] = [
    "captures",
    "coldcc",
    "comdat",
    "dead_on_return",
    "dead_on_unwind",
    "dereferenceable",
    "dereferenceable_or_null",
    "fastcc",
    "initializes",
    "noalias",
    "nofpclass",
    "nonnull",
    "noundef",
    "preserve_mostcc",
    "range",
    "readnone",
    "readonly",
    "samesign",
    "writable",
    "writeonly",
];
/// The calls that are only hints.
const HINT_CALLS: [&str; 3] = [
    "@llvm.lifetime.",
    "@llvm.experimental.noalias.",
    "@llvm.assume(",
];
/// The attributes of functions that stay.
const KEPT: [&str; 6] = [
    "alwaysinline",
    "cold",
    "inlinehint",
    "noinline",
    "noreturn",
    "\"target-features\"=",
];
/// Rust lets `min` and `max` give either zero, which the older intrinsics do in one instruction.
const SYNONYMS: [(&str, &str); 4] = [
    ("llvm.minimumnum.f32", "llvm.minnum.f32"),
    ("llvm.minimumnum.f64", "llvm.minnum.f64"),
    ("llvm.maximumnum.f32", "llvm.maxnum.f32"),
    ("llvm.maximumnum.f64", "llvm.maxnum.f64"),
];
/// How many attributes from a later LLVM can be found out about.
const MOST_UNKNOWN: usize = 8;

pub(super) fn parse<'c>(
    context: &'c Context,
    ir: &str,
    metadata: &Metadata<'_>,
) -> Result<Module<'c>, String> {
    let index = Index::new(ir);
    let (mut unknown, mut first_error) = (Vec::new(), None);
    loop {
        let text = index.reachable(metadata, &unknown);
        let error = match context.parse(text.as_bytes()) {
            Ok(module) => return Ok(module),
            Err(error) => error,
        };
        let word = refused_word(&text, &error).filter(|_| unknown.len() < MOST_UNKNOWN);
        let first_error = first_error.get_or_insert(error);
        unknown.push(word.ok_or_else(|| first_error.clone())?.to_owned());
    }
}

/// The word that LLVM stumbled on, if it stands where only an attribute can: in a function's heading
/// or in a call. rustc's ABI needs none but those that every LLVM knows.
fn refused_word<'a>(text: &'a str, error: &str) -> Option<&'a str> {
    let mut numbers = error
        .split(':')
        .skip(1)
        .map_while(|part| part.parse::<usize>().ok());
    let line = text.lines().nth(numbers.next()?.checked_sub(1)?)?;
    let (before, rest) = line.split_at_checked(numbers.next()?.checked_sub(1)?)?;
    let takes_attributes = ["define ", "declare ", " call ", " invoke "]
        .iter()
        .any(|it| before.contains(it));
    Some(word_at(rest)).filter(|word| takes_attributes && !word.is_empty())
}

fn word_at(text: &str) -> &str {
    let is_part = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || *byte == b'_';
    &text[..text.bytes().take_while(is_part).count()]
}

/// The name that `text` starts with, which follows an `@`, with its quotes if it has any.
fn name_at(text: &str) -> &str {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"-$._".contains(byte);
    let len = match text.strip_prefix('"') {
        Some(quoted) => quoted.find('"').map_or(text.len(), |end| end + 2),
        None => text.bytes().take_while(is_part).count(),
    };
    &text[..len]
}

/// The parts of a module's text.
#[derive(Default)]
struct Index<'a> {
    /// The data layout, the types and the groups of attributes.
    preamble: String,
    /// The lines of each function and variable, with its place among them.
    globals: HashMap<&'a str, (usize, Vec<&'a str>)>,
    aliases: HashMap<&'a str, &'a str>,
}

impl<'a> Index<'a> {
    fn new(ir: &'a str) -> Self {
        let mut index = Self::default();
        index.aliases.extend(SYNONYMS);
        let mut lines = ir.split('\n');
        while let Some(line) = lines.next() {
            let name = || line.split_once('@').map_or("", |(_, rest)| name_at(rest));
            let place = index.globals.len();
            match line.as_bytes() {
                [b'@', ..] if is_alias(line) => {
                    let target = line.rsplit_once('@').map_or("", |(_, rest)| name_at(rest));
                    index.aliases.insert(name(), target);
                }
                [b'@', ..] | [b'd', b'e', b'c', ..] => {
                    _ = index.globals.insert(name(), (place, vec![line]))
                }
                [b'd', ..] => {
                    let body = lines.by_ref().take_while(|line| *line != "}");
                    let all = [line].into_iter().chain(body).chain(["}"]).collect();
                    index.globals.insert(name(), (place, all));
                }
                [b'a', ..] => index.preamble += &kept_attributes(line),
                [b'%', ..] => index.preamble.extend([line, "\n"]),
                [b't', ..] if line.starts_with("target datalayout") => {
                    index.preamble.extend([line, "\n"])
                }
                [b'!', ..] => break,
                _ => {}
            }
        }
        index
    }

    /// A whole module, with all that the roots refer to.
    fn reachable(&self, metadata: &Metadata<'_>, unknown: &[String]) -> String {
        let is_root = |name: &&str| symbols::is_root(name.trim_start_matches('"'));
        let mut copier = Copier {
            aliases: &self.aliases,
            unknown,
            pending: self.globals.keys().copied().filter(is_root).collect(),
            places: Vec::new(),
        };
        let mut copies = BTreeMap::new();
        while let Some(name) = copier.pending.pop() {
            if let Some((place, lines)) = self.globals.get(name) {
                copies.entry(place).or_insert_with(|| copier.copy(lines));
            }
        }
        let lines = LineTable::of(metadata, copier.places);
        [self.preamble.clone(), copies.into_values().collect(), lines].concat()
    }
}

fn is_alias(line: &str) -> bool {
    let heading = line
        .split_once(" = ")
        .map_or("", |(_, rest)| rest)
        .split(' ');
    heading
        .take_while(|word| !["constant", "global"].contains(word))
        .any(|word| word == "alias")
}

/// A line such as `attributes #0 = { cold "a"="b" }`. Nothing unwinds on a device.
fn kept_attributes(line: &str) -> String {
    let (start, list) = line.split_once('{').unwrap_or_default();
    let is_kept = |word: &&str| {
        KEPT.iter()
            .any(|it| word == it || it.ends_with('=') && word.starts_with(it))
    };
    let kept = Vec::from_iter(list.split(' ').filter(is_kept));
    format!("{start}{{ nounwind {} }}\n", kept.join(" "))
}

/// Copies lines without their hints, and notes what they refer to.
struct Copier<'a> {
    aliases: &'a HashMap<&'a str, &'a str>,
    unknown: &'a [String],
    pending: Vec<&'a str>,
    /// The nodes of debug info.
    places: Vec<&'a str>,
}

impl<'a> Copier<'a> {
    fn copy(&mut self, lines: &[&'a str]) -> String {
        let mut copy = String::new();
        for line in lines {
            let statement = line.trim_start().trim_start_matches("tail ");
            let callee = statement.strip_prefix("call void ").unwrap_or_default();
            if !statement.starts_with("#dbg_")
                && !HINT_CALLS.iter().any(|it| callee.starts_with(it))
            {
                self.copy_line(line, &mut copy);
                copy.push('\n');
            }
        }
        copy
    }

    fn copy_line(&mut self, line: &'a str, copy: &mut String) {
        let (bytes, is_variable) = (line.as_bytes(), line.starts_with('@'));
        // What lies between `copied` and `at` is kept, and has yet to be copied.
        let (mut copied, mut at) = (0, 0);
        while at < bytes.len() {
            let (start, mut replacement) = (at, None);
            at += 1;
            match bytes[start] {
                b'"' => at = start + name_at(&line[start..]).len(),
                b';' => (at, replacement) = (bytes.len(), Some("")),
                b'@' => {
                    let name = name_at(&line[at..]);
                    at += name.len();
                    replacement = self.aliases.get(name).copied();
                    self.pending.push(replacement.unwrap_or(name));
                }
                // An attachment, such as `!dbg !12`.
                b'!' if bytes.get(at).is_some_and(u8::is_ascii_alphabetic) => {
                    let kind = name_at(&line[at..]);
                    let node = line.get(at + kind.len() + 1..).unwrap_or_default();
                    let node = &node[..node.find([' ', ',']).unwrap_or(node.len())];
                    at = bytes.len().min(at + kind.len() + 1 + node.len());
                    match kind == "dbg" && !is_variable {
                        true => self.places.push(node),
                        false => replacement = Some(""),
                    }
                }
                b'a'..=b'z' if start > 0 && matches!(bytes[start - 1], b' ' | b'(') => {
                    let word = word_at(&line[start..]);
                    at = start + word.len();
                    if word == "section" {
                        (at, replacement) = (at + 1 + name_at(&line[at + 1..]).len(), Some(""));
                    } else if HINTS.contains(&word) || self.unknown.iter().any(|it| it == word) {
                        (at, replacement) = (at + parenthesised(&bytes[at..]), Some(""));
                    }
                }
                _ => {}
            }
            let Some(replacement) = replacement else {
                continue;
            };
            *copy += &line[copied..start];
            copied = at;
            match bytes[start] {
                b'@' => copy.extend(["@", replacement]),
                // It was an entry of a list by itself.
                _ if matches!(bytes.get(at), None | Some(b',')) && copy.ends_with(", ") => {
                    copy.truncate(copy.len() - 2);
                }
                _ => {}
            }
        }
        *copy += &line[copied..];
    }
}

/// The length of the brackets that `bytes` starts with, if it does.
fn parenthesised(bytes: &[u8]) -> usize {
    let mut depth = 0;
    let is_closed = |byte: &u8| {
        depth += i32::from(*byte == b'(') - i32::from(*byte == b')');
        depth <= 0
    };
    match bytes.first() {
        Some(b'(') => bytes.iter().position(is_closed).map_or(0, |end| end + 1),
        _ => 0,
    }
}
