//! The generic parameters of a function or a struct.

use crate::tokens::{self, code, fill, is, join};
use proc_macro::{TokenStream, TokenTree};

#[derive(Default)]
pub struct Generics {
    /// With their bounds and without their defaults, each followed by a comma.
    pub declarations: TokenStream,
    /// The names of the types and constants, each followed by a comma.
    pub arguments: TokenStream,
    /// Without their quotes.
    lifetimes: Vec<String>,
}

impl Generics {
    /// Reads the list at the start of `tokens`, if there is one, and gives what follows.
    pub fn take(tokens: &[TokenTree]) -> (Self, &[TokenTree]) {
        let mut generics = Self::default();
        let end = tokens::depths(tokens).position(|depth| depth == 0);
        let Some(end @ 1..) = end else {
            return (generics, tokens);
        };
        for entry in tokens::entries(&tokens[1..end]) {
            let (_, entry) = tokens::attributes(entry);
            match &tokens::opened(entry)[..] {
                [quote, name, ..] if is(quote, "'") => generics.lifetimes.push(name.to_string()),
                [keyword, name, ..] if is(keyword, "const") => generics.add_argument(name),
                [name, ..] => generics.add_argument(name),
                [] => {}
            }
            let mut outer = tokens::depths(entry).zip(entry);
            let default = outer.position(|(depth, token)| depth == 0 && is(token, "="));
            let declaration = join(&entry[..default.unwrap_or(entry.len())]);
            generics.declarations.extend(fill("$,", [declaration]));
        }
        (generics, &tokens[end + 1..])
    }

    fn add_argument(&mut self, name: &TokenTree) {
        self.arguments.extend(fill("$,", [name.clone().into()]));
    }

    /// The type, with these lifetimes left for the compiler to choose.
    pub fn without_lifetimes(&self, ty: &[TokenTree]) -> TokenStream {
        tokens::rewrite(join(ty), &mut |tokens| match tokens {
            [quote, name, ..] if is(quote, "'") && self.lifetimes.contains(&name.to_string()) => {
                Some((code("'_"), 2))
            }
            _ => None,
        })
    }
}

/// The bounds after a `where` among these tokens, each followed by a comma.
pub fn bounds(tokens: &[TokenTree]) -> TokenStream {
    let start = tokens.iter().position(|token| is(token, "where"));
    let entries = tokens::entries(start.map_or(&[], |start| &tokens[start + 1..]));
    TokenStream::from_iter(entries.iter().map(|bound| fill("$,", [join(bound)])))
}
