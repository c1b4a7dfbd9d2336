//! C++'s integer arithmetic. An `i128` holds the true value of any of its types.

use crate::program::ast::{Operator, Relation, Type};

pub(super) fn convert(ty: Type, value: i128) -> i128 {
    match ty {
        Type::Bool => (value != 0).into(),
        Type::U8 => (value as u8).into(),
        Type::I32 => (value as i32).into(),
        Type::U32 => (value as u32).into(),
        Type::I64 => (value as i64).into(),
        Type::U64 => (value as u64).into(),
    }
}

pub(super) fn apply(operator: Operator, ty: Type, left: i128, right: i128) -> i128 {
    let exact = match operator {
        Operator::Add => left + right,
        Operator::Sub => left - right,
        Operator::Mul => left.wrapping_mul(right),
        Operator::Div => left / right,
        Operator::Rem => left % right,
        Operator::And => left & right,
        Operator::Or => left | right,
        Operator::Xor => left ^ right,
        Operator::Shl => left << right,
        Operator::Shr => left >> right,
    };
    let result = convert(ty, exact);
    let may_wrap = matches!(ty, Type::U32 | Type::U64);
    assert!(
        may_wrap || result == exact,
        "the generator let `{ty}` overflow"
    );
    result
}

pub(super) fn holds(relation: Relation, left: i128, right: i128) -> bool {
    match relation {
        Relation::Less => left < right,
        Relation::LessOrEqual => left <= right,
        Relation::Greater => left > right,
        Relation::GreaterOrEqual => left >= right,
        Relation::Equal => left == right,
        Relation::NotEqual => left != right,
    }
}
