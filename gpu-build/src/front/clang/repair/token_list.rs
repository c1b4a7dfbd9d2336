//! The tokens of a preprocessed module, with their brackets paired.
//!
//! Both kinds of repair read these, since clang's tree lacks the code that it refuses.

use super::source::Marker;
use super::tokens;
use std::ops::Range;

struct Token<'a> {
    text: &'a str,
    start: usize,
    is_system: bool,
    /// The opening bracket around it. A closing bracket lies inside its own.
    enclosing: Option<usize>,
    /// For an opening bracket the closing one, and otherwise the token itself.
    last: usize,
}

/// A token is named by its index. One past either end has empty text.
pub(crate) struct TokenList<'a> {
    pub text: &'a str,
    tokens: Vec<Token<'a>>,
    /// Whether each bracket has a partner of its kind.
    pub is_balanced: bool,
}

/// Other directives are always left out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pragmas {
    AreTokens,
    AreLeftOut,
}

impl<'a> TokenList<'a> {
    pub fn new(text: &'a str, pragmas: Pragmas) -> Self {
        let (mut list, mut open) = (Vec::<Token<'a>>::new(), Vec::new());
        let (mut is_system, mut is_balanced) = (false, true);
        for range in tokens::split(text) {
            let (start, word, index) = (range.start, &text[range], list.len());
            let enclosing = open.last().copied();
            match word.as_bytes()[0] {
                b'#' if pragmas == Pragmas::AreTokens && word.starts_with("#pragma") => {}
                b'#' => {
                    is_system = Marker::parse(word).map_or(is_system, |it| it.is_system_header());
                    continue;
                }
                b'(' | b'[' | b'{' => open.push(index),
                b')' | b']' | b'}' => {
                    let first = open.pop().map(|first| &mut list[first]);
                    let pair = (first.as_ref().map_or("", |it| it.text), word);
                    is_balanced &= matches!(pair, ("(", ")") | ("[", "]") | ("{", "}"));
                    first.into_iter().for_each(|it| it.last = index);
                }
                _ => {}
            }
            list.push(Token {
                text: word,
                start,
                is_system,
                enclosing,
                last: index,
            });
        }
        Self {
            text,
            tokens: list,
            is_balanced: is_balanced && open.is_empty(),
        }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    pub fn at(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    pub fn before(&self, index: usize) -> &'a str {
        self.at(index.wrapping_sub(1))
    }

    pub fn is_system(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.is_system)
    }

    /// The byte at which a token starts.
    pub fn start(&self, index: usize) -> usize {
        (self.tokens.get(index)).map_or(self.text.len(), |token| token.start)
    }

    pub fn end(&self, index: usize) -> usize {
        self.start(index) + self.at(index).len()
    }

    /// How many tokens start before a byte.
    pub fn count_before(&self, byte: usize) -> usize {
        self.tokens.partition_point(|token| token.start < byte)
    }

    pub fn touches_next(&self, index: usize) -> bool {
        index < self.tokens.len() && self.end(index) == self.start(index + 1)
    }

    pub fn enclosing(&self, index: usize) -> Option<usize> {
        self.tokens.get(index)?.enclosing
    }

    /// The next token, or for an opening bracket the one after its partner.
    pub fn after(&self, index: usize) -> usize {
        self.tokens.get(index).map_or(index, |token| token.last) + 1
    }

    /// The tokens on one line, with a space only where the text has one, so that `>>` stays a shift.
    pub fn spell(&self, indices: impl IntoIterator<Item = usize>) -> String {
        let words = indices
            .into_iter()
            .filter(|&it| !self.at(it).starts_with('#'));
        let space = |index: usize| {
            if self.touches_next(index.wrapping_sub(1)) {
                ""
            } else {
                " "
            }
        };
        String::from_iter(words.flat_map(|it| [space(it), self.at(it)]))
    }
}
