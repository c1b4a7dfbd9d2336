//! Finds the code samples in the manual.

use std::fs;
use std::path::{Path, PathBuf};

pub struct Sample {
    /// Its page, from the repository's root.
    pub page: String,
    /// The line of its opening fence. The code is laid out to start there.
    pub line: usize,
    /// With the hidden code around it.
    pub code: String,
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Every sample whose label is `language` and no more, in order.
pub fn samples(language: &str) -> Vec<Sample> {
    let mut pages = Vec::new();
    for folder in ["", "docs/"] {
        for entry in fs::read_dir(repository().join(folder)).unwrap() {
            pages.push(format!("{folder}{}", entry.unwrap().file_name().display()));
        }
    }
    pages.retain(|page| page.ends_with(".md"));
    pages.sort();
    pages.iter().flat_map(|page| read(page, language)).collect()
}

fn read(page: &str, language: &str) -> Vec<Sample> {
    let text = fs::read_to_string(repository().join(page)).unwrap();
    let mut lines = text.lines().zip(1..);
    let (mut samples, mut previous) = (Vec::new(), "");
    while let Some((text, line)) = lines.next() {
        if let Some(label) = text.trim().strip_prefix("```") {
            let block = lines.by_ref().map(|(text, _)| text);
            let block: Vec<&str> = block.take_while(|text| text.trim() != "```").collect();
            if label == language {
                let (before, after) = hidden_code(previous);
                let code = format!("{before}\n{}\n{after}", block.join("\n"));
                let page = page.to_owned();
                samples.push(Sample { page, line, code });
            }
        }
        previous = text;
    }
    samples
}

fn hidden_code(line: &str) -> (&str, &str) {
    let comment = line.trim().strip_prefix("<!-- hidden:");
    let code = comment.and_then(|rest| rest.strip_suffix("-->"));
    let code = code.unwrap_or_default();
    code.split_once("...").unwrap_or((code, ""))
}
