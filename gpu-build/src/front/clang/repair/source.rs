//! A module as one text that can be edited and compiled after the precompiled prelude.
//!
//! It has been through the preprocessor, so it holds no macro, and its line markers keep the files
//! and lines that errors and debug info name.

use super::tokens;
use crate::model::paths::ProjectPaths;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::ops::Range;

/// The pragmas whose arguments clang expands when it parses, but not when it only preprocesses.
const EXPANDED_PRAGMAS: [&str; 5] = ["unroll", "pack", "clang loop", "GCC unroll", "nv_unroll"];

pub(crate) struct Source {
    pub text: String,
    /// Each macro that was ever defined, with what follows its name in its last definition.
    pub macros: BTreeMap<String, String>,
}

/// A range of the text, and what replaces it.
pub(crate) type Edit = (Range<usize>, String);

/// A line of one of the module's files.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub file: &'a str,
    pub line: usize,
}

impl Place<'_> {
    /// A marker writes a byte outside ASCII as three octal digits after a backslash.
    pub fn file_name(&self) -> String {
        let (mut bytes, mut rest) = (Vec::new(), self.file);
        while let Some((plain, escaped)) = rest.split_once('\\') {
            let byte = escaped
                .get(..3)
                .and_then(|it| u8::from_str_radix(it, 8).ok());
            bytes.extend(plain.bytes().chain(byte.or(escaped.bytes().next())));
            rest = escaped
                .get(if byte.is_some() { 3 } else { 1 }..)
                .unwrap_or_default();
        }
        String::from_utf8_lossy(&bytes).into_owned() + rest
    }
}

/// A line such as `# 12 "a.h" 1 3`, which says where the next line is from.
pub(crate) struct Marker<'a> {
    pub place: Place<'a>,
    flags: &'a str,
}

impl<'a> Marker<'a> {
    pub fn parse(directive: &'a str) -> Option<Self> {
        let (line, rest) = directive.strip_prefix("# ")?.split_once(" \"")?;
        let (file, flags) = rest.rsplit_once('"')?;
        let line = line.parse().ok()?;
        Some(Self {
            place: Place { file, line },
            flags,
        })
    }

    pub fn is_system_header(&self) -> bool {
        self.flags.contains('3')
    }
}

impl Source {
    /// `output` is what `clang -E -dD` printed for the prelude and the module.
    pub(super) fn new(output: &[u8]) -> Self {
        let output = with_escapes(output);
        let (mut macros, mut all_macros) = (BTreeMap::new(), BTreeMap::new());
        let (mut text, mut copied) = (String::new(), 0);
        let (mut main_file, mut in_prelude) = (None, true);
        for range in tokens::split(&output).filter(|range| output[range.start..].starts_with('#')) {
            let directive = &output[range.clone()];
            if !in_prelude {
                text += &output[copied..range.start];
            }
            copied = range.end;
            if let Some(definition) = directive.strip_prefix("#define ") {
                let name = definition.split([' ', '(']).next().unwrap_or(definition);
                macros.insert(name, directive);
                all_macros.insert(name.to_owned(), definition[name.len()..].to_owned());
            } else if let Some(name) = directive.strip_prefix("#undef ") {
                macros.remove(name);
            } else if !in_prelude {
                add_directive(&mut text, directive, &macros);
            } else if let Some(Marker { place, flags }) = Marker::parse(directive)
                && *main_file.get_or_insert(place.file) == place.file
                && flags.contains('2')
            {
                in_prelude = false;
                // The precompiled prelude brings its macros, which must not expand a second time.
                text += "# 1 \"<built-in>\" 3\n";
                text.extend(macros.keys().map(|name| format!("#undef {name}\n")));
                let _ = write!(text, "# {} \"{}\"", place.line, place.file);
            }
        }
        text += &output[copied..];
        Self {
            text,
            macros: all_macros,
        }
    }

    /// Replaces each range, keeping its line breaks and line markers. Of edits that overlap, the one
    /// that starts first holds, or else the longest. A replacement has no line break.
    pub fn edit(&mut self, mut edits: Vec<Edit>) {
        edits.sort_by_key(|(range, _)| (range.start, !range.is_empty(), !range.end));
        edits.dedup();
        let (mut text, mut copied) = (String::with_capacity(self.text.len()), 0);
        for (range, replacement) in edits {
            if range.start < copied {
                continue;
            }
            text += &self.text[copied..range.start];
            text += &replacement;
            copied = range.end;
            let (old, mut blanked) = (&self.text[range], 0);
            let blank = |part: &str| part.replace(|letter| letter != '\n', " ");
            for token in tokens::split(old) {
                let kept = &old[token.clone()];
                // A pragma about the code goes with it. Others may last beyond the range.
                if kept.starts_with('#') && !is_about_next_code(kept) {
                    text += &(blank(&old[blanked..token.start]) + kept);
                    blanked = token.end;
                }
            }
            let rest = blank(&old[blanked..]);
            // What follows keeps its column, if there is room.
            let room = rest.bytes().take_while(|&byte| byte == b' ').count();
            text += &rest[room.min(if blanked == 0 { replacement.len() } else { 0 })..];
        }
        self.text = text + &self.text[copied..];
    }

    pub fn place(&self, offset: usize) -> Option<Place<'_>> {
        place_at_end(&self.text[..offset])
    }

    /// Such as `kernels/a.cu:12`.
    pub fn name_place(&self, offset: usize, paths: &ProjectPaths) -> String {
        self.place(offset).map_or_else(String::new, |place| {
            let file = paths.in_message(&place.file_name());
            format!("{}:{}", file.trim_start_matches("./"), place.line)
        })
    }
}

fn place_at_end(text: &str) -> Option<Place<'_>> {
    let mut lines = text.rsplit('\n').skip(1).enumerate();
    lines.find_map(|(distance, line)| {
        let Place { file, line } = Marker::parse(line)?.place;
        let line = line + distance;
        Some(Place { file, line })
    })
}

fn is_about_next_code(directive: &str) -> bool {
    let pragma = directive.strip_prefix("#pragma ").unwrap_or_default();
    [
        "unroll",
        "nounroll",
        "clang loop",
        "GCC unroll",
        "GCC error",
        "omp",
    ]
    .iter()
    .any(|name| pragma.starts_with(name))
}

/// A pragma such as `#pragma unroll STEPS` gets the macros that it needs, for that one line.
fn add_directive(text: &mut String, directive: &str, macros: &BTreeMap<&str, &str>) {
    let pragma = directive.strip_prefix("#pragma ").unwrap_or_default();
    let mut pending = Vec::from_iter(EXPANDED_PRAGMAS.map(|name| pragma.strip_prefix(name)));
    let mut needed = BTreeSet::new();
    while let Some(words) = pending.pop() {
        for word in words
            .unwrap_or_default()
            .split(|it: char| !it.is_alphanumeric() && it != '_')
        {
            if macros.contains_key(word) && needed.insert(word) {
                pending.push(macros[word].strip_prefix("#define"));
            }
        }
    }
    let marker = (!needed.is_empty()).then(|| {
        let mut markers = text.rsplit('\n').filter_map(Marker::parse);
        let flags = if markers.next()?.is_system_header() {
            " 3"
        } else {
            ""
        };
        let Place { file, line } = place_at_end(text)?;
        Some([line, line + 1].map(|line| format!("# {line} \"{file}\"{flags}")))
    });
    let Some([before, after]) = marker.flatten() else {
        *text += directive;
        return;
    };
    text.extend(needed.iter().map(|name| format!("{}\n", macros[name])));
    let _ = writeln!(text, "{before}\n{directive}");
    text.extend(needed.iter().map(|name| format!("#undef {name}\n")));
    *text += &after;
}

/// Bytes that are not UTF-8 can only be in literals, where an escape means the same.
fn with_escapes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:03o}")));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    const PRELUDE: &str =
        "# 1 \"a.cu\"\n# 1 \"<built-in>\" 1\n#define P 2\nint p;\n# 1 \"a.cu\" 2\n";

    fn source(module: &[u8]) -> Source {
        Source::new(&[PRELUDE.as_bytes(), module].concat())
    }

    fn line_of(source: &Source, text: &str) -> usize {
        source.place(source.text.find(text).unwrap()).unwrap().line
    }

    #[test]
    fn the_prelude_and_its_macros_are_gone() {
        assert_eq!(
            source(b"#define Q 1\nchar c = '\xe9';\n").text,
            "# 1 \"<built-in>\" 3\n#undef P\n# 1 \"a.cu\"\n\nchar c = '\\351';\n"
        );
    }

    #[test]
    fn a_pragma_keeps_its_macros_and_its_line() {
        let source = source(b"#define N (P + 1)\n#pragma unroll N\nfor (;;);\n");
        assert!(source.text.contains("#define N (P + 1)\n#define P 2\n"));
        assert!(source.text.contains("unroll N\n#undef N\n#undef P\n"));
        assert_eq!(line_of(&source, "#pragma"), 2);
        assert_eq!(line_of(&source, "for"), 3);
    }

    #[test]
    fn edits_keep_every_line_in_its_place() {
        let mut source = source(b"a { b\n# 9 \"a.cu\"\n#pragma unroll\nc } d\n");
        let at = |text| source.text.rfind(text).unwrap();
        let edits = vec![
            (at("b")..at("b") + 1, "inner".into()),
            (at("{")..at("}") + 1, ";".into()),
        ];
        source.edit(edits);
        let words = Vec::from_iter(source.text.split_whitespace().skip(9));
        assert_eq!(words, ["a", ";", "#", "9", "\"a.cu\"", "d"]);
        assert_eq!(line_of(&source, " d\n"), 10);
    }
}
