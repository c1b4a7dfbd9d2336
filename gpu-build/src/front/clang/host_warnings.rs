//! Drops clang's warnings about the bodies of host functions, which the build leaves out anyway.
//!
//! Asking libclang for those bodies would cost a second parse. So braces give their extents, and the
//! IR says which of them are device code. A mistake costs a warning at most.

use crate::llvm::Module;
use crate::model::paths::ProjectPaths;
use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::Path;

/// What may stand between a function's parameters and its body.
const QUALIFIERS: [&str; 5] = ["const", "final", "noexcept", "override", "try"];

/// `module` is the IR of the file that drew the warnings.
pub(crate) fn remove(
    mut warnings: Vec<String>,
    module: &Module<'_>,
    paths: &ProjectPaths,
) -> Vec<String> {
    let mut by_file = HashMap::new();
    warnings.retain(|warning| {
        let Some((file, line)) = place(warning) else {
            return true;
        };
        let functions = by_file
            .entry(file.to_owned())
            .or_insert_with(|| host_functions(file, module, paths));
        !functions.iter().any(|lines| lines.contains(&line))
    });
    warnings
}

/// `None` for a warning of our own, or one that the preprocessor was told to give.
fn place(warning: &str) -> Option<(&str, u32)> {
    let mut lines = warning.lines();
    let (place, message) = lines.find_map(|line| line.split_once(": warning: "))?;
    let (file, line) = place.rsplit_once(':')?.0.rsplit_once(':')?;
    let is_about_code = !message.contains("[-W#") && !message.ends_with("[-Wmacro-redefined]");
    is_about_code.then_some((file, line.parse().ok()?))
}

fn host_functions(
    file: &str,
    module: &Module<'_>,
    paths: &ProjectPaths,
) -> Vec<RangeInclusive<u32>> {
    let bytes = std::fs::read(paths.locate(file)).unwrap_or_default();
    let mut functions = functions_without_device_marks(&bytes);
    // One file may be reached by several paths.
    let name = Path::new(file).file_name();
    let places = module.definitions().into_iter();
    for place in places.filter_map(|function| function.location()) {
        if Path::new(&place.file).file_name() == name {
            functions.retain(|lines| !lines.contains(&place.line));
        }
    }
    functions
}

/// The lines of each outermost function, from its head to its closing brace.
fn functions_without_device_marks(mut text: &[u8]) -> Vec<RangeInclusive<u32>> {
    let (mut functions, mut head) = (Vec::new(), Vec::<&str>::new());
    let (mut line, mut first_line, mut depth) = (1, 1, 0);
    while !text.is_empty() {
        let piece;
        (piece, text) = text.split_at(length(text).min(text.len()));
        match piece {
            b"{" if depth > 0 || ends_in_parameters(&head) => depth += 1,
            b"}" if depth > 1 => depth -= 1,
            b"{" | b"}" | b";" if depth == 0 => head.clear(),
            b"}" => {
                functions.extend((!is_marked_for_device(&head)).then_some(first_line..=line));
                (depth, head) = (0, Vec::new());
            }
            [b'#' | b'/', ..] => {}
            _ if depth > 0 || piece[0].is_ascii_whitespace() => {}
            _ => {
                first_line = if head.is_empty() { line } else { first_line };
                head.extend(str::from_utf8(piece));
            }
        }
        line += piece.iter().filter(|byte| **byte == b'\n').count() as u32;
    }
    functions
}

fn ends_in_parameters(head: &[&str]) -> bool {
    head.iter().rfind(|word| !QUALIFIERS.contains(word)) == Some(&")")
}

/// A `constexpr` function may give a kernel its constants, and leave no trace in the IR.
fn is_marked_for_device(head: &[&str]) -> bool {
    let has = |word| head.contains(&word);
    has("__global__")
        || has("constexpr")
        || has("consteval")
        || has("__device__") && !has("__host__")
}

/// The length of the comment, directive, literal, word or other byte that starts `text`.
fn length(text: &[u8]) -> usize {
    let up_to = |start: usize, end: &[u8]| {
        let mut index = start;
        while index < text.len() && !text[index..].starts_with(end) && text[index] != b'\n' {
            index += match text[index..] {
                [b'\\', b'\r', ..] => 3,
                [b'\\', ..] => 2,
                _ => 1,
            };
        }
        index + 1
    };
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    match text {
        [b'#', ..] | [b'/', b'/', ..] => up_to(1, b"\n"),
        [b'/', b'*', rest @ ..] => {
            (rest.windows(2).position(|it| it == b"*/")).map_or(text.len(), |end| end + 4)
        }
        [b'"' | b'\'', ..] => up_to(1, &text[..1]),
        [b'0'..=b'9', ..] => (text.iter().take_while(|it| is_word(it) || **it == b'\'')).count(),
        _ => text.iter().take_while(|it| is_word(it)).count().max(1),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_braces_in_code_delimit_a_function() {
        let text = "namespace a { struct S {\n\
                    int f() const { return '}' + 1'0; // }\n\
                    } };\n\
                    #define OPEN(x) \\\n {\n\
                    __device__ int g() { }\n\
                    /* { */ template <class T>\n\
                    void h() { if (1) { \"}\\\"}\"; }\n\
                    } int table[] = { 1 }; }";
        let found = super::functions_without_device_marks(text.as_bytes());
        assert_eq!(found, [2..=3, 7..=9]);
    }
}
