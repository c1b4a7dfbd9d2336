//! The names in the file of exported constants.

use proc_macro2::{LexError, TokenStream, TokenTree};
use std::collections::BTreeMap;
use std::str::FromStr;

/// What one C++ namespace exports.
#[derive(Default)]
pub(crate) struct Namespace {
    constants: Vec<String>,
    pub children: BTreeMap<String, Namespace>,
}

impl Namespace {
    /// Its constants, and those of the namespaces within it.
    pub fn all_constants(&self) -> Vec<&str> {
        let own = self.constants.iter().map(String::as_str);
        own.chain(self.children.values().flat_map(Self::all_constants))
            .collect()
    }

    /// The file holds nothing but `const` items, and `mod` items of the same form.
    fn scan(tokens: TokenStream) -> Self {
        let mut namespace = Self::default();
        let tokens = Vec::from_iter(tokens);
        for window in tokens.windows(3) {
            let [TokenTree::Ident(keyword), TokenTree::Ident(name), next] = window else {
                continue;
            };
            match next {
                TokenTree::Group(body) if keyword == "mod" => {
                    (namespace.children).insert(name.to_string(), Self::scan(body.stream()));
                }
                _ if keyword == "const" => namespace.constants.push(name.to_string()),
                _ => {}
            }
        }
        namespace
    }
}

impl FromStr for Namespace {
    type Err = LexError;

    fn from_str(source: &str) -> Result<Self, LexError> {
        source.parse().map(Self::scan)
    }
}
