//! The headers that a file's text may ask for. It may see too many, never too few.

/// The name in an `#include` or a `__has_include`.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Include {
    pub name: String,
    /// Whether the search starts beside the including file.
    pub quoted: bool,
}

/// Where `word` starts in `text`, overlaps included. A build script is not optimised, and the
/// standard library's substring search is then some twenty times slower than this.
pub(crate) fn places<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let (text, word, mut next) = (text.as_bytes(), word.as_bytes(), 0);
    let (first, last, len) = (word[0], word[word.len() - 1], word.len());
    let end = (text.len() + 1).saturating_sub(len);
    std::iter::from_fn(move || {
        while next < end {
            let at = next;
            next += 1;
            if text[at] == first && text[at + len - 1] == last && text[at..].starts_with(word) {
                return Some(at);
            }
        }
        None
    })
}

/// Every header that `text` might ask for by name.
pub(crate) fn includes(text: &str) -> Vec<Include> {
    let named = text.split("include").skip(1).filter_map(|rest| {
        let rest = rest
            .trim_start_matches("_next")
            .trim_start_matches([' ', '\t', '(']);
        let quoted = rest.starts_with('"');
        let name = rest.strip_prefix(['"', '<'])?;
        // A name with "include" in it is cut short here, so it is taken from the whole text.
        let start = name.as_ptr().addr() - text.as_ptr().addr();
        let name = text[start..].split(['"', '>', '\n']).next()?;
        Some(Include {
            name: name.replace('\\', "/"),
            quoted,
        })
    });
    named.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_every_way_to_name_a_header() {
        let text = "#include \"../include/a.h\"\n# include<b/c.h>\n#if __has_include( \"d.h\")\n// include this";
        let found: Vec<_> = includes(text)
            .into_iter()
            .map(|found| (found.name, found.quoted))
            .collect();
        assert_eq!(
            found,
            [
                ("../include/a.h".into(), true),
                ("b/c.h".into(), false),
                ("d.h".into(), true)
            ]
        );
    }
}
