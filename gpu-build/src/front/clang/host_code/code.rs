//! The tokens of a preprocessed module, with the uses of each name.

use crate::front::clang::repair::source::Edit;
use crate::front::clang::repair::token_list::{Pragmas, TokenList};
use crate::front::clang::repair::tokens;
use std::collections::HashMap;
use std::ops::{Deref, Range};

/// Tokens, by their indices.
pub(super) type Span = Range<usize>;

/// The keywords that ask about an expression without running it.
const PROBES: [&str; 9] = [
    "__alignof__",
    "__decltype",
    "__typeof",
    "__typeof__",
    "alignof",
    "decltype",
    "noexcept",
    "requires",
    "sizeof",
];

pub(super) struct Code<'a> {
    tokens: TokenList<'a>,
    uses: HashMap<&'a str, Vec<usize>>,
    /// One flag for each token.
    probed: Vec<bool>,
    attributes: Vec<bool>,
}

impl<'a> Deref for Code<'a> {
    type Target = TokenList<'a>;

    fn deref(&self) -> &TokenList<'a> {
        &self.tokens
    }
}

impl<'a> Code<'a> {
    /// `None` if the brackets do not match, so that nobody can tell where a declaration ends.
    pub fn new(text: &'a str) -> Option<Self> {
        let tokens = Some(TokenList::new(text, Pragmas::AreLeftOut)).filter(|it| it.is_balanced)?;
        let mut uses = HashMap::<_, Vec<_>>::new();
        for index in tokens.all() {
            let word = tokens.at(index);
            if let b'A'..=b'Z' | b'a'..=b'z' | b'_' | b'$' | 128.. = word.as_bytes()[0] {
                uses.entry(word).or_default().push(index);
            }
        }
        let flags = vec![false; tokens.all().end];
        let mut code = Self {
            tokens,
            uses,
            probed: flags.clone(),
            attributes: flags,
        };
        code.mark_probes();
        code.mark_attributes();
        Some(code)
    }

    fn mark_probes(&mut self) {
        for keyword in Vec::from_iter(PROBES.iter().flat_map(|it| self.uses(it)).copied()) {
            let mut end = self.after(keyword + 1);
            match (self.at(keyword), self.at(end)) {
                ("requires", "{") => end = self.after(end),
                ("noexcept", _) if self.at(keyword + 1) != "(" => continue,
                _ => {}
            }
            let operand = self.probed.iter_mut().take(end).skip(keyword + 1);
            operand.for_each(|flag| *flag = true);
        }
    }

    fn mark_attributes(&mut self) {
        let lists = self.uses("__attribute__").iter();
        let words = lists.flat_map(|&keyword| self.outermost(self.inside(keyword + 2)));
        for word in Vec::from_iter(words) {
            self.attributes[word] = true;
        }
    }

    pub fn is_identifier(&self, index: usize) -> bool {
        tokens::is_identifier(self.at(index))
    }

    pub fn starts_line(&self, index: usize) -> bool {
        (1..self.all().end).contains(&index)
            && self.tokens.text[self.end(index - 1)..self.start(index)].contains('\n')
    }

    /// Whether it is in the operand of `decltype`, `sizeof`, `requires` or their kin.
    pub fn is_probed(&self, index: usize) -> bool {
        self.probed[index]
    }

    /// Whether it is the name of an attribute, such as the `device` that `__device__` expands to.
    pub fn is_attribute(&self, index: usize) -> bool {
        self.attributes[index]
    }

    /// Wherever an identifier stands, in order.
    pub fn uses(&self, name: &str) -> &[usize] {
        self.uses.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn uses_in(&self, name: &str, span: &Span) -> &[usize] {
        let uses = self.uses(name);
        let [start, end] = [span.start, span.end].map(|at| uses.partition_point(|it| *it < at));
        &uses[start..end.max(start)]
    }

    /// What lies between an opening bracket and its partner.
    pub fn inside(&self, bracket: usize) -> Span {
        bracket + 1..self.after(bracket) - 1
    }

    /// The tokens of a span that no bracket of it encloses.
    pub fn outermost(&self, span: Span) -> impl Iterator<Item = usize> {
        let indices = std::iter::successors(Some(span.start), |&index| Some(self.after(index)));
        indices.take_while(move |&index| index < span.end)
    }

    /// The token after a name and its template arguments, if it has any.
    pub fn after_name(&self, name: usize) -> usize {
        let mut depth = 0;
        for index in self.outermost(name + 1..self.all().end) {
            match self.at(index) {
                "<" if self.is_identifier(index - 1) => depth += 1,
                ">" if depth == 1 => return index + 1,
                _ if depth == 0 => break,
                ">" => depth -= 1,
                ";" | ")" | "]" | "}" => break,
                "{" if matches!(self.before(index), ")" | "const" | "noexcept") => break,
                _ => {}
            }
        }
        name + 1
    }

    /// The parts of a list of arguments or parameters.
    pub fn items(&self, list: Span) -> Vec<Span> {
        let (mut items, mut start, mut index) = (Vec::new(), list.start, list.start);
        while index < list.end {
            if self.at(index) == "," {
                items.push(start..index);
                start = index + 1;
            }
            index = match self.is_identifier(index) {
                true => self.after_name(index),
                false => self.after(index),
            };
        }
        items.extend((start < list.end).then_some(start..list.end));
        items
    }

    pub fn has(&self, span: &Span, word: &str) -> bool {
        span.clone().any(|index| self.at(index) == word)
    }

    /// Whether `__attribute__((name))` stands in the span, as `__device__` and its kin expand.
    pub fn has_attribute(&self, span: &Span, name: &str) -> bool {
        let spellings = [name, &format!("__{name}__")];
        let mut uses = spellings.iter().flat_map(|word| self.uses_in(word, span));
        uses.any(|&word| self.is_attribute(word))
    }

    pub fn text(&self, span: Span) -> String {
        Vec::from_iter(span.map(|index| self.at(index))).join(" ")
    }

    /// The token that a diagnostic is about. A pragma is about what follows it.
    pub fn token_at(&self, offset: usize) -> Option<usize> {
        let next = self.count_before(offset + 1);
        let line = self.tokens.text.get(..offset)?.rsplit('\n').next()?;
        match line.starts_with('#') {
            true => (next < self.all().end).then_some(next),
            false => next.checked_sub(1),
        }
    }

    /// Replaces the tokens, and the pragmas that lead them. An empty span inserts.
    pub fn edit(&self, span: Span, replacement: &str) -> Edit {
        let gap = span.start.checked_sub(1).map(|before| self.end(before));
        let gap = gap.unwrap_or(0)..self.start(span.start);
        let is_led = gap.start > 0 && self.tokens.text[gap.clone()].contains("#pragma");
        let range = match span.is_empty() {
            true => gap.start..gap.start,
            false if is_led => gap.start..self.end(span.end - 1),
            false => gap.end..self.end(span.end - 1),
        };
        (range, format!(" {replacement} "))
    }
}
