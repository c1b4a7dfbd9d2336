//! Lets the generator write expressions with Rust's operators.
//!
//! The right operand is cast to the left one's type, so C++'s own conversions never come into play.

use super::ast::{Array, Expr, Operator, Relation, Type, Variable};
use std::ops;

impl From<u32> for Expr {
    fn from(value: u32) -> Self {
        Self::Constant(value)
    }
}

impl From<Variable> for Expr {
    fn from(variable: Variable) -> Self {
        Self::Variable(variable)
    }
}

pub(super) fn cast(ty: Type, value: impl Into<Expr>) -> Expr {
    match value.into() {
        value if value.ty() == ty => value,
        value => Expr::Cast(ty, Box::new(value)),
    }
}

pub(super) fn binary(operator: Operator, left: impl Into<Expr>, right: impl Into<Expr>) -> Expr {
    Expr::Binary(operator, alike(left.into(), right.into()))
}

pub(super) fn compare(left: impl Into<Expr>, relation: Relation, right: impl Into<Expr>) -> Expr {
    Expr::Compare(relation, alike(left.into(), right.into()))
}

pub(super) fn select(condition: Expr, yes: impl Into<Expr>, no: impl Into<Expr>) -> Expr {
    let [yes, no] = *alike(yes.into(), no.into());
    Expr::Select(Box::new([condition, yes, no]))
}

pub(super) fn load(array: Array, index: impl Into<Expr>) -> Expr {
    Expr::Load(array, Box::new(index.into()))
}

fn alike(left: Expr, right: Expr) -> Box<[Expr; 2]> {
    let right = cast(left.ty(), right);
    Box::new([left, right])
}

macro_rules! overload {
    ($($name:ident $method:ident $operator:ident),*) => {$(
        overload!(Expr: $name $method $operator);
        overload!(Variable: $name $method $operator);
    )*};
    ($left:ty: $name:ident $method:ident $operator:ident) => {
        impl<Right: Into<Expr>> ops::$name<Right> for $left {
            type Output = Expr;

            fn $method(self, right: Right) -> Expr {
                binary(Operator::$operator, self, right)
            }
        }
    };
}

overload!(
    Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem,
    BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr
);
