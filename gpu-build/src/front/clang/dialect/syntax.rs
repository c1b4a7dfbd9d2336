//! The shapes that a refused declaration or expression no longer has in clang's tree.

use crate::front::clang::repair::source::Edit;
use crate::front::clang::repair::token_list::{Pragmas, TokenList};
use std::ops::{Deref, Range};

/// A place is the index of a token, which may be a pragma.
pub(super) struct Syntax<'a>(TokenList<'a>);

impl<'a> Deref for Syntax<'a> {
    type Target = TokenList<'a>;

    fn deref(&self) -> &TokenList<'a> {
        &self.0
    }
}

impl<'a> Syntax<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(TokenList::new(text, Pragmas::AreTokens))
    }

    /// Whether these tokens start at `place`.
    pub fn reads(&self, place: usize, expected: &[&str]) -> bool {
        let mut expected = expected.iter().enumerate();
        expected.all(|(step, it)| self.at(place.saturating_add(step)) == *it)
    }

    /// The token that holds a byte, or else the next one.
    pub fn token_at(&self, byte: usize) -> usize {
        let next = self.count_before(byte);
        next - usize::from(next > 0 && self.end(next - 1) > byte)
    }

    pub fn tokens_in(&self, bytes: &Range<usize>) -> Range<usize> {
        self.token_at(bytes.start)..self.count_before(bytes.end)
    }

    /// The places from `start` to the end of the brackets around it, without what deeper ones hold.
    pub fn level(&self, start: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(start), |place| Some(self.after(*place)))
            .take_while(|place| !matches!(self.at(*place), "" | ")" | "]" | "}"))
    }

    /// The first of `wanted` on the level of `start`.
    pub fn find(&self, start: usize, wanted: &[&str]) -> Option<usize> {
        self.level(start).find(|it| wanted.contains(&self.at(*it)))
    }

    /// Where the declaration or statement around `place` starts. Of braces, it may hold a class's.
    pub fn statement_start(&self, mut place: usize) -> usize {
        loop {
            place = match self.before(place) {
                "}" if self.closes_class(place - 1) => self.enclosing(place - 1).unwrap_or(0),
                "" | ";" | "{" | "}" | ":" => return place,
                pragma if pragma.starts_with('#') => return place,
                ")" | "]" => self.enclosing(place - 1).unwrap_or(place - 1),
                _ => place - 1,
            };
        }
    }

    fn closes_class(&self, close: usize) -> bool {
        self.enclosing(close).is_some_and(|open| {
            let mut words = [1, 2].into_iter().map(|it| self.at(open.wrapping_sub(it)));
            words.any(|word| matches!(word, "struct" | "class" | "union"))
        })
    }

    /// The place after the `>` that would close the `<` at `open`.
    pub fn after_angles(&self, open: usize) -> Option<usize> {
        let mut depth = 0;
        for place in self.level(open) {
            match self.at(place) {
                "<" => depth += 1,
                ">" if depth == 1 => return Some(place + 1),
                ">" => depth -= 1,
                ";" => break,
                _ => {}
            }
        }
        None
    }

    /// Each `__attribute__((name...))` on the level of `places`.
    pub fn attributes(&self, places: &Range<usize>, name: &str) -> Vec<Range<usize>> {
        let names_it = |start: usize| {
            let mut words = self.level(start + 3);
            self.reads(start, &["__attribute__", "(", "("])
                && words.any(|word| self.at(word).trim_matches('_') == name)
        };
        self.level(places.start)
            .take_while(|place| *place < places.end)
            .filter(|place| names_it(*place))
            .map(|place| place..self.after(place + 1))
            .collect()
    }

    pub fn has_attribute(&self, places: &Range<usize>, name: &str) -> bool {
        !self.attributes(places, name).is_empty()
    }

    /// Where `word` is on the level of `places`.
    pub fn word_in(&self, places: &Range<usize>, word: &str) -> Option<usize> {
        let mut level = self.level(places.start).take_while(|it| *it < places.end);
        level.find(|place| self.at(*place) == word)
    }

    pub fn insert_before(&self, place: usize, text: &str) -> Edit {
        (self.start(place)..self.start(place), format!(" {text} "))
    }

    pub fn insert_after(&self, place: usize, text: &str) -> Edit {
        (self.end(place)..self.end(place), format!(" {text} "))
    }

    /// `places` is not empty.
    pub fn replace(&self, places: Range<usize>, text: &str) -> Edit {
        let bytes = self.start(places.start)..self.end(places.end - 1);
        (bytes, text.to_owned())
    }

    pub fn replace_token(&self, place: usize, text: &str) -> Edit {
        self.replace(place..place + 1, text)
    }
}
