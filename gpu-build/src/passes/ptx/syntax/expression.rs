//! Operands. Constants are worked out as they are read.

use super::constant;
use super::cursor::{Cursor, Result};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expression {
    Integer {
        bits: u64,
        is_unsigned: bool,
    },
    Double(f64),
    /// The bits of a literal such as `0f3F800000`.
    Single(u32),
    /// With any selector, as in `%tid.x`.
    Name(String),
    Not(Box<Expression>),
    /// Terms that are not all constants.
    Sum(Vec<Expression>),
    /// `d|p`.
    Pair(Box<[Expression; 2]>),
    /// In braces.
    Vector(Vec<Expression>),
    /// In square brackets.
    Address(Vec<Expression>),
    /// What no translated instruction takes, such as a call's arguments or a negated register.
    Other,
}

use Expression::*;

/// By how tightly they bind. One that starts with another comes before it.
const OPERATORS: [(&str, u8); 18] = [
    ("||", 1),
    ("&&", 2),
    ("|", 3),
    ("^", 4),
    ("&", 5),
    ("==", 6),
    ("!=", 6),
    ("<<", 8),
    (">>", 8),
    ("<=", 7),
    (">=", 7),
    ("<", 7),
    (">", 7),
    ("+", 9),
    ("-", 9),
    ("*", 10),
    ("/", 10),
    ("%", 10),
];

impl Expression {
    /// The registers, labels and variables in it, without their selectors.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Name(name) => name.split('.').take(1).collect(),
            Not(inner) => inner.names(),
            Pair(pair) => pair.iter().flat_map(Self::names).collect(),
            Sum(all) | Vector(all) | Address(all) => all.iter().flat_map(Self::names).collect(),
            _ => Vec::new(),
        }
    }

    fn is_constant(&self) -> bool {
        matches!(self, Integer { .. } | Double(_) | Single(_))
    }
}

/// One or more, between commas.
pub(super) fn list(cursor: &mut Cursor<'_>) -> Result<Vec<Expression>> {
    let mut items = Vec::new();
    while items.is_empty() || cursor.take(",") {
        items.push(cursor.nested(conditional)?);
    }
    Ok(items)
}

fn conditional(cursor: &mut Cursor<'_>) -> Result<Expression> {
    let condition = binary(cursor, 0)?;
    if !cursor.take("?") {
        return Ok(condition);
    }
    let yes = cursor.nested(conditional)?;
    cursor.expect(":", "between the two choices")?;
    let no = cursor.nested(conditional)?;
    Ok(match condition {
        Integer { bits: 0, .. } => no,
        Integer { .. } => yes,
        _ => Other,
    })
}

/// Reads operators that bind more tightly than `outer`.
fn binary(cursor: &mut Cursor<'_>, outer: u8) -> Result<Expression> {
    let mut left = unary(cursor)?;
    loop {
        let rest = cursor.rest();
        let next = OPERATORS.iter().find(|(token, _)| rest.starts_with(token));
        // `%1 %2` lacks a comma, and is no remainder.
        let applies = |token: &str| token != "%" || left.is_constant();
        let Some(&(operator, strength)) = next.filter(|it| it.1 > outer && applies(it.0)) else {
            return Ok(left);
        };
        cursor.advance(operator.len());
        let right = cursor.nested(|cursor| binary(cursor, strength))?;
        left = match (constant::binary(operator, &left, &right), operator, left) {
            (Some(value), ..) => value,
            (None, _, left) if left.is_constant() && right.is_constant() => {
                return Err(cursor.error(format!("`{operator}` has no result for these constants")));
            }
            (None, "|", left @ (Name(_) | Vector(_))) => Pair([left, right].into()),
            (None, "+", Sum(mut terms)) => {
                terms.push(right);
                Sum(terms)
            }
            (None, "+", left) => Sum(vec![left, right]),
            (None, "-", Sum(mut terms)) => {
                terms.push(constant::unary("-", &right).unwrap_or(Other));
                Sum(terms)
            }
            _ => Other,
        };
    }
}

fn unary(cursor: &mut Cursor<'_>) -> Result<Expression> {
    let Some(operator) = ["+", "-", "!", "~"].into_iter().find(|it| cursor.take(it)) else {
        return primary(cursor);
    };
    Ok(apply(operator, cursor.nested(unary)?))
}

fn apply(operator: &str, operand: Expression) -> Expression {
    match constant::unary(operator, &operand) {
        Some(value) => value,
        None if operator == "!" => Not(operand.into()),
        None => Other,
    }
}

fn primary(cursor: &mut Cursor<'_>) -> Result<Expression> {
    let digits = cursor.rest().strip_prefix('.').unwrap_or(cursor.rest());
    if digits.starts_with(|c: char| c.is_ascii_digit()) {
        constant::literal(cursor)
    } else if cursor.take("{") {
        closed_list(cursor, "}").map(Vector)
    } else if cursor.take("[") {
        closed_list(cursor, "]").map(Address)
    } else if cursor.take("(") {
        parenthesised(cursor)
    } else {
        named(cursor)
    }
}

fn closed_list(cursor: &mut Cursor<'_>, closing: &str) -> Result<Vec<Expression>> {
    let items = list(cursor)?;
    cursor.expect(closing, "or `,`")?;
    Ok(items)
}

/// A cast, a subexpression or a call's list.
fn parenthesised(cursor: &mut Cursor<'_>) -> Result<Expression> {
    if let Some(ty) = [".u64", ".s64"].into_iter().find(|it| cursor.take(it)) {
        cursor.expect(")", "after the type")?;
        return Ok(apply(&ty[1..], cursor.nested(unary)?));
    }
    if cursor.take(")") {
        return Ok(Other);
    }
    let items = <[_; 1]>::try_from(closed_list(cursor, ")")?);
    Ok(items.map_or(Other, |[only]| only))
}

fn named(cursor: &mut Cursor<'_>) -> Result<Expression> {
    let word = cursor.word().ok_or_else(|| cursor.expected("an operand"))?;
    let mut name = word.to_owned();
    while let Some(selector) = cursor.modifier() {
        name.extend([".", selector]);
    }
    if cursor.take("[") {
        return closed_list(cursor, "]").map(|_| Other);
    }
    Ok(if name == "WARP_SZ" {
        constant::signed(32u8)
    } else {
        Name(name)
    })
}
