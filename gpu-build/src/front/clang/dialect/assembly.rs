//! What nvcc forgives in an `asm` statement that has operands.

use super::{Module, Rewrite, Syntax};

/// nvcc passes on a `%` that starts no operand, where clang wants `%%`.
pub(super) fn escape_registers(module: &Module<'_>, rewrite: &mut Rewrite) {
    let syntax = &module.syntax;
    for error in &module.errors {
        let Some((open, colon)) = statement_around(syntax, error.place) else {
            continue;
        };
        // A name can be in another literal than its `%`.
        let (mut offsets, mut template) = (Vec::new(), Vec::new());
        for place in open + 1..colon {
            let literal = syntax.at(place);
            if let (Some(first), Some(last)) = (literal.find('"'), literal.rfind('"')) {
                let inside = first + 1..last.max(first + 1);
                offsets.extend(inside.clone().map(|it| syntax.start(place) + it));
                template.extend(&literal.as_bytes()[inside]);
            }
        }
        let escapes = lone_signs(&template).into_iter().map(|it| offsets[it]);
        rewrite.edits.extend(escapes.map(|it| (it..it, "%".into())));
    }
}

/// nvcc needs no comma between two operands.
pub(super) fn separate_operands(module: &Module<'_>, rewrite: &mut Rewrite) {
    let syntax = &module.syntax;
    for error in &module.errors {
        let Some((_, colon)) = statement_around(syntax, error.place) else {
            continue;
        };
        let lacks_comma = |it: &usize| syntax.before(*it) == ")" && syntax.at(*it).starts_with('"');
        let places = syntax.level(colon).filter(lacks_comma);
        rewrite
            .edits
            .extend(places.map(|it| syntax.insert_before(it, ",")));
    }
}

/// nvcc's `C` constraint writes a constant string into the statement. `passes/ptx/splice.rs` does that.
pub(super) fn pass_strings(module: &Module<'_>, rewrite: &mut Rewrite) {
    let syntax = &module.syntax;
    for error in &module.errors {
        let Some((_, colon)) = statement_around(syntax, error.place) else {
            continue;
        };
        let places = syntax.level(colon).filter(|it| syntax.at(*it) == "\"C\"");
        (rewrite.edits).extend(places.map(|it| syntax.replace_token(it, "\"i\"")));
    }
}

/// The opening bracket and the first colon of the `asm` statement that directly holds `place`.
fn statement_around(syntax: &Syntax<'_>, place: usize) -> Option<(usize, usize)> {
    let open = syntax.enclosing(place)?;
    let mut words = (0..open).rev().map(|place| syntax.at(place));
    let keyword = words.find(|word| !matches!(word.trim_matches('_'), "volatile" | "inline"))?;
    (keyword.trim_matches('_') == "asm").then_some(())?;
    Some((open, syntax.find(open + 1, &[":", "::"])?))
}

/// Where a `%` starts a name. One letter before a number or a bracket modifies an operand.
fn lone_signs(template: &[u8]) -> Vec<usize> {
    let (mut signs, mut index) = (Vec::new(), 0);
    while index < template.len() {
        match template[index..] {
            [b'%', b'%', ..] | [b'%', b'A'..=b'Z' | b'a'..=b'z', b'0'..=b'9' | b'[', ..] => {
                index += 1;
            }
            [b'%', b'A'..=b'Z' | b'a'..=b'z' | b'_' | b'$', ..] => signs.push(index),
            _ => {}
        }
        index += 1;
    }
    signs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operands_and_escaped_signs_are_left_alone() {
        assert_eq!(lone_signs(b"%0 %%tid %n1 %[a] %= %%%1 %"), [0; 0]);
        assert_eq!(lone_signs(b"%tid.x %%%envreg3 %p"), [0, 9, 18]);
    }
}
