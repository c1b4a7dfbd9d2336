//! Reading and writing tokens.

use proc_macro::{Delimiter, Group, Literal, Spacing, Span, TokenStream, TokenTree};

/// A compile error.
pub struct Mistake(Span, String);

pub type Result<T> = std::result::Result<T, Mistake>;

impl Mistake {
    pub fn at(token: Option<&TokenTree>, message: impl Into<String>) -> Self {
        let span = token.map_or_else(Span::call_site, TokenTree::span);
        Self(span, message.into())
    }

    pub fn into_tokens(self) -> TokenStream {
        let tokens = fill("::core::compile_error! { $ }", [text(&self.1)]);
        let place = |mut token: TokenTree| {
            token.set_span(self.0);
            token
        };
        tokens.into_iter().map(place).collect()
    }
}

/// `source` is our own, and balanced.
pub fn code(source: &str) -> TokenStream {
    source.parse().unwrap_or_default()
}

/// `template` with the next of `parts` in place of each `$`.
pub fn fill(template: &str, parts: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    let mut parts = parts.into_iter();
    rewrite(code(template), &mut |tokens| {
        is(&tokens[0], "$").then(|| (parts.next().unwrap_or_default(), 1))
    })
}

/// New tokens, and how many old ones they replace.
pub type Replacement = (TokenStream, usize);

/// Goes through all the tokens, also those in brackets. `replace` answers where it recognises the
/// start of what it is given.
pub fn rewrite(
    stream: TokenStream,
    replace: &mut dyn FnMut(&[TokenTree]) -> Option<Replacement>,
) -> TokenStream {
    let (tokens, mut output, mut at) = (Vec::from_iter(stream), TokenStream::new(), 0);
    while let Some(token) = tokens.get(at) {
        let (new, count) = replace(&tokens[at..]).unwrap_or_else(|| match token {
            TokenTree::Group(old) => (regroup(old, rewrite(old.stream(), replace)), 1),
            other => (other.clone().into(), 1),
        });
        output.extend(new);
        at += count;
    }
    output
}

/// The same brackets around other tokens.
pub fn regroup(old: &Group, contents: TokenStream) -> TokenStream {
    let mut new = Group::new(old.delimiter(), contents);
    new.set_span(old.span());
    TokenTree::from(new).into()
}

/// A string literal.
pub fn text(text: &str) -> TokenStream {
    TokenTree::from(Literal::string(text)).into()
}

pub fn join(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

/// Whether the token is this word or this mark.
pub fn is(token: &TokenTree, wanted: &str) -> bool {
    matches!(token, TokenTree::Ident(_) | TokenTree::Punct(_)) && token.to_string() == wanted
}

/// What stands within the token, if it is a group with these brackets.
pub fn inside(token: &TokenTree, brackets: Delimiter) -> Option<Vec<TokenTree>> {
    match token {
        TokenTree::Group(group) if group.delimiter() == brackets => {
            Some(group.stream().into_iter().collect())
        }
        _ => None,
    }
}

/// Without the invisible brackets in which `macro_rules!` passes on a fragment.
pub fn opened(tokens: &[TokenTree]) -> Vec<TokenTree> {
    let open = |token: &TokenTree| match inside(token, Delimiter::None) {
        Some(fragment) => opened(&fragment),
        None => vec![token.clone()],
    };
    tokens.iter().flat_map(open).collect()
}

/// The contents of the attributes at the start, and what follows them.
pub fn attributes(mut tokens: &[TokenTree]) -> (Vec<Vec<TokenTree>>, &[TokenTree]) {
    let mut found = Vec::new();
    while let [mark, group, rest @ ..] = tokens
        && is(mark, "#")
        && let Some(attribute) = inside(group, Delimiter::Bracket)
    {
        found.push(opened(&attribute));
        tokens = rest;
    }
    (found, tokens)
}

/// How many angle brackets are open after each token.
pub fn depths(tokens: &[TokenTree]) -> impl Iterator<Item = usize> {
    let mut depth = 0usize;
    (0..tokens.len()).map(move |at| {
        let ends_arrow = at > 0 && is_joined(&tokens[at - 1], '-');
        depth += usize::from(is(&tokens[at], "<"));
        depth = depth.saturating_sub(usize::from(is(&tokens[at], ">") && !ends_arrow));
        depth
    })
}

fn is_joined(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(it) if *it == mark && it.spacing() == Spacing::Joint)
}

/// The entries of a list with commas.
pub fn entries(tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    let mut depths = depths(tokens);
    let entries = tokens.split(|token| depths.next() == Some(0) && is(token, ","));
    entries.filter(|entry| !entry.is_empty()).collect()
}

/// What stands before and after the first colon that is no part of a path.
pub fn at_colon(tokens: &[TokenTree]) -> Option<(&[TokenTree], &[TokenTree])> {
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        if is_joined(token, ':') && tokens.get(at + 1).is_some_and(|next| is(next, ":")) {
            at += 1;
        } else if is(token, ":") {
            return Some((&tokens[..at], &tokens[at + 1..]));
        }
        at += 1;
    }
    None
}
