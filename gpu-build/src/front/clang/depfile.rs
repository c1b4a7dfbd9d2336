//! Reads the Makefile rule in which clang lists the files that it read.

use super::target_dependence::TargetDependence;
use crate::toolchain::Settings;
use std::path::{Path, PathBuf};

/// The files that are neither ours nor the standard library's.
pub(super) fn users_files(text: &str, settings: &Settings) -> Vec<String> {
    let mut files = prerequisites(text);
    files.retain(|file| {
        let path = Path::new(file);
        let is_installed = path.is_absolute() && !path.starts_with(&settings.paths.root);
        !(path.starts_with(&settings.headers)
            || is_installed && TargetDependence::is_standard_header(path))
    });
    files
}

/// A rule of which these files are the prerequisites.
pub(crate) fn listing(files: &[PathBuf]) -> String {
    let escaped = |file: &PathBuf| {
        file.to_string_lossy()
            .replace(' ', "\\ ")
            .replace('#', "\\#")
            .replace('$', "$$")
    };
    format!(
        "kernels: {}\n",
        Vec::from_iter(files.iter().map(escaped)).join(" ")
    )
}

/// The prerequisites of every rule, in order.
///
/// clang writes a space as `\ ` and doubles the backslashes before it, `#` as `\#`, and `$` as `$$`.
pub(crate) fn prerequisites(text: &str) -> Vec<String> {
    let mut files = Vec::new();
    let mut word = String::new();
    let mut past_colon = false;
    let mut chars = text.chars().chain(['\n']).filter(|&c| c != '\r').peekable();
    while let Some(c) = chars.next() {
        let mut ends_word = false;
        match c {
            '\\' => {
                let mut run = 1;
                while chars.next_if_eq(&'\\').is_some() {
                    run += 1;
                }
                let (kept, escaped) = match chars.peek() {
                    Some(' ') => (run / 2, run % 2 == 1),
                    Some('#' | '\n') => (run - 1, true),
                    _ => (run, false),
                };
                word.extend(std::iter::repeat_n('\\', kept));
                match chars.next_if(|_| escaped) {
                    Some('\n') => ends_word = true,
                    other => word.extend(other),
                }
            }
            '$' => word.push(chars.next_if_eq(&'$').unwrap_or('$')),
            ':' if !past_colon && matches!(chars.peek(), Some(' ' | '\n')) => {
                word.clear();
                past_colon = true;
            }
            ' ' | '\n' => ends_word = true,
            _ => word.push(c),
        }
        if ends_word && !word.is_empty() {
            let word = std::mem::take(&mut word);
            files.extend(past_colon.then_some(word));
        }
        past_colon &= c != '\n';
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn reads_continued_lines_escapes_and_phony_rules() {
        let text = "C:\\out\\k.bc: k.cu my\\ dir/a\\#1.h \\\r\n  größe$$.h C:\\inc\\b.h\n\nk.cu:\n";
        assert_eq!(
            prerequisites(text),
            ["k.cu", "my dir/a#1.h", "größe$.h", "C:\\inc\\b.h"]
        );
    }

    /// The rules of GNU make, written from the other side.
    fn escape(name: &str) -> String {
        let mut escaped = String::new();
        for (index, c) in name.char_indices() {
            let backslashes = index - name[..index].trim_end_matches('\\').len();
            match c {
                ' ' => escaped += &"\\".repeat(backslashes + 1),
                '#' => escaped.push('\\'),
                '$' => escaped.push('$'),
                _ => {}
            }
            escaped.push(c);
        }
        escaped
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_names_come_back(
            names in prop::collection::vec(("[a-cé/ #$:\\\\.]{0,10}h", any::<bool>()), 0..6),
        ) {
            let mut text = String::from("k.bc:");
            for (name, wrapped) in &names {
                text += if *wrapped { " \\\n  " } else { " " };
                text += &escape(name);
            }
            let names: Vec<_> = names.into_iter().map(|(name, _)| name).collect();
            prop_assert_eq!(prerequisites(&text), names);
        }

        #[test]
        fn any_text_gives_no_empty_name(text in "[a: \\\\\n\r#$]{0,40}") {
            prop_assert!(prerequisites(&text).iter().all(|name| !name.is_empty()));
        }
    }
}
