//! Takes typed values out of parsed TOML, and gathers the mistakes that it meets.

use super::document::{Document, Problem, Span};
use crate::support::suggest;
use std::collections::BTreeMap;
use std::path::PathBuf;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub(super) type Value<'a> = &'a Spanned<DeValue<'a>>;

/// A key, its place and its value.
pub(super) type Entry<'a> = (&'a str, Span, Value<'a>);

/// The values of a table with fixed keys, by their proper spelling.
pub(super) type Keys<'a> = BTreeMap<&'static str, Value<'a>>;

/// As [`plain`] spells them, each with what takes its place.
const NVCC_OPTIONS: [(&str, &str); 6] = [
    ("generatelineinfo", "`line-info`"),
    ("arch", "`nvptx` under [targets]"),
    ("gencode", "`nvptx` under [targets]"),
    ("maxrregcount", "`max-registers`"),
    ("rdc", "a list of files as a module's `source`"),
    ("usefastmath", "`fast-math`"),
];

pub(super) struct Reader<'a> {
    pub document: &'a Document,
    pub problems: Vec<Problem>,
    /// The strings that were read as paths, where a lone backslash is no mistake.
    pub paths: Vec<Span>,
}

impl<'a> Reader<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self {
            document,
            problems: Vec::new(),
            paths: Vec::new(),
        }
    }

    /// Records a mistake, and stands for the value that could not be read.
    pub fn refuse<T>(&mut self, problem: Problem) -> Option<T> {
        self.problems.push(problem);
        None
    }

    pub fn expected<T>(&mut self, what: &str, value: Value<'_>) -> Option<T> {
        let found = match value.get_ref() {
            DeValue::String(_) => "a string",
            DeValue::Integer(_) | DeValue::Float(_) => "a number",
            DeValue::Boolean(_) => "a boolean",
            DeValue::Datetime(_) => "a date",
            DeValue::Array(_) => "a list",
            DeValue::Table(_) => "a table",
        };
        self.refuse(Problem::new(
            &value.span(),
            format!("expected {what}, found {found}"),
        ))
    }

    /// A table whose keys are the user's own.
    pub fn entries(&mut self, value: Option<&Value<'a>>) -> Vec<Entry<'a>> {
        match value.map(|value| (value, value.get_ref())) {
            Some((_, DeValue::Table(table))) => entries(table),
            Some((value, _)) => self.expected("a table", value).unwrap_or_default(),
            None => Vec::new(),
        }
    }

    /// Matches keys whatever their case, and with `_` for `-`.
    pub fn keys(&mut self, entries: Vec<Entry<'a>>, known: &[&'static str]) -> Keys<'a> {
        let mut keys = Keys::new();
        for (key, span, value) in entries {
            let problem = match known.iter().find(|known| plain(known) == plain(key)) {
                Some(known) if keys.insert(*known, value).is_none() => continue,
                Some(known) => Problem::new(&span, format!("`{known}` is set twice")),
                None => Problem::new(&span, format!("unknown key `{key}`"))
                    .help(unknown_key_advice(key, known)),
            };
            self.problems.push(problem);
        }
        keys
    }

    pub fn string(&mut self, value: Value<'a>) -> Option<&'a str> {
        match value.get_ref() {
            DeValue::String(text) => Some(text.trim()),
            _ => self.expected("a string", value),
        }
    }

    pub fn boolean(&mut self, value: Value<'a>) -> Option<bool> {
        as_boolean(value).or_else(|| self.expected("`true` or `false`", value))
    }

    /// Backslashes separate folders here, though TOML would read `"src\blur.cu"` as an escape.
    pub fn path(&mut self, value: Value<'a>) -> Option<(PathBuf, Span)> {
        let text = self.string(value)?;
        let written = self.document.text.get(value.span()).unwrap_or_default();
        let only_unicode_escapes = written.split('\\').skip(1).all(|rest| {
            let digits = rest.strip_prefix(['u', 'U']).and_then(|rest| rest.get(..4));
            digits.is_some_and(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))
        });
        let path = if written.starts_with('"') && !only_unicode_escapes {
            self.paths.push(value.span());
            written
                .trim_matches('"')
                .trim()
                .replace("\\\\", "/")
                .replace('\\', "/")
        } else {
            text.replace('\\', "/")
        };
        if path.is_empty() {
            return self.refuse(
                Problem::new(&value.span(), "this path is empty")
                    .help("the folder of gpu.toml is \".\""),
            );
        }
        Some((path.into(), value.span()))
    }

    pub fn paths(&mut self, value: Option<&Value<'a>>) -> Vec<(PathBuf, Span)> {
        value
            .into_iter()
            .flat_map(|value| items(value))
            .filter_map(|item| self.path(item))
            .collect()
    }
}

/// In the order of the file.
pub(super) fn entries<'a>(table: &'a DeTable<'a>) -> Vec<Entry<'a>> {
    let mut entries: Vec<_> = table
        .iter()
        .map(|(key, value)| (key.get_ref().as_ref(), key.span(), value))
        .collect();
    entries.sort_by_key(|(_, span, _)| span.start);
    entries
}

/// A single value stands for a list of one.
pub(super) fn items(value: Value<'_>) -> Vec<Value<'_>> {
    match value.get_ref() {
        DeValue::Array(items) => items.iter().collect(),
        _ => vec![value],
    }
}

pub(super) fn as_boolean(value: Value<'_>) -> Option<bool> {
    match value.get_ref() {
        DeValue::Boolean(truth) => Some(*truth),
        DeValue::String(text) => text.trim().to_lowercase().parse().ok(),
        _ => None,
    }
}

/// The text of a string or a number.
pub(super) fn as_text(value: Value<'_>) -> Option<String> {
    match value.get_ref() {
        DeValue::String(text) => Some(text.trim().to_owned()),
        DeValue::Float(number) => Some(number.as_str().to_owned()),
        // C++ has no `0o`.
        DeValue::Integer(number) => Some(number.to_string().replace("0o", "0")),
        _ => None,
    }
}

fn plain(key: &str) -> String {
    key.to_lowercase().replace(['-', '_', ' '], "")
}

fn unknown_key_advice(key: &str, known: &[&str]) -> String {
    let among = |keys: &[&str]| keys.iter().any(|other| plain(other) == plain(key));
    if let Some((_, ours)) = NVCC_OPTIONS.iter().find(|(name, _)| *name == plain(key)) {
        format!("that is nvcc's name; here it is {ours}")
    } else if suggest::closest(key, known.iter().copied()).is_some() {
        suggest::advice(key, known, "keys here")
    } else if among(super::TOP_KEYS) {
        format!("`{key}` belongs at the top of the file, before the first [table]")
    } else if among(super::targets::KEYS) {
        format!("`{key}` belongs under [targets]")
    } else if among(super::module::KEYS) {
        format!("`{key}` belongs under [modules.NAME]")
    } else {
        suggest::advice(key, known, "keys here")
    }
}
