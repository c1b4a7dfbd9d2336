//! Prints a kernel as CUDA C++.

use super::ast::{Array, Expr, Header, Kernel, Operator, Relation, Statement, Type};
use super::interface::{MAX_BLOCK_THREADS, SCALARS};
use std::fmt::{Display, Formatter, Result};

impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        use Array::*;
        writeln!(f, "extern \"C\" __global__ void {}(", self.name())?;
        write!(f, "    const unsigned* {Input}, unsigned* {Output}, ")?;
        writeln!(f, "const unsigned* {Source}, unsigned* {Target},")?;
        let scalars = SCALARS.map(|scalar| format!("{} {}", scalar.ty, scalar.name));
        writeln!(f, "    {}) {{", scalars.join(", "))?;
        writeln!(f, "  __shared__ unsigned {Shared}[{MAX_BLOCK_THREADS}];")?;
        writeln!(f, "  unsigned {Local}[{}];", self.local_len)?;
        block(f, &self.body, "")
    }
}

/// Prints what follows an opening brace.
fn block(f: &mut Formatter<'_>, body: &[Statement], indent: &str) -> Result {
    let inner = format!("{indent}  ");
    body.iter().try_for_each(|s| statement(f, s, &inner))?;
    writeln!(f, "{indent}}}")
}

fn statement(f: &mut Formatter<'_>, statement: &Statement, indent: &str) -> Result {
    f.write_str(indent)?;
    match statement {
        Statement::Declare(new, value) => writeln!(f, "{} {} = {value};", new.ty, new.name),
        Statement::Assign(variable, value) => writeln!(f, "{} = {value};", variable.name),
        Statement::Store(array, index, value) => writeln!(f, "{array}[{index}] = {value};"),
        Statement::If(condition, yes, no) => {
            writeln!(f, "if ({condition}) {{")?;
            block(f, yes, indent)?;
            if no.is_empty() {
                return Ok(());
            }
            writeln!(f, "{indent}else {{")?;
            block(f, no, indent)
        }
        Statement::For(header, body) => {
            writeln!(f, "for ({header}) {{")?;
            block(f, body, indent)
        }
        Statement::Break => writeln!(f, "break;"),
        Statement::Continue => writeln!(f, "continue;"),
        Statement::Return => writeln!(f, "return;"),
        Statement::Barrier => writeln!(f, "__syncthreads();"),
    }
}

impl Display for Header {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let (ty, name) = (self.counter.ty, self.counter.name);
        write!(f, "{ty} {name} = {}; ", self.start)?;
        write!(f, "{}; {name} = {}", self.condition, self.next)
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let list =
            |operands: &[Expr]| Vec::from_iter(operands.iter().map(Expr::to_string)).join(", ");
        match self {
            Self::Constant(value) => write!(f, "{value}u"),
            Self::Variable(variable) => f.write_str(variable.name),
            Self::Cast(ty, value) => write!(f, "({ty}){}", Operand(value)),
            Self::Binary(operator, sides) => {
                let [left, right] = sides.each_ref().map(Operand);
                write!(f, "{left} {operator} {right}")
            }
            Self::Compare(relation, sides) => {
                let [left, right] = sides.each_ref().map(Operand);
                write!(f, "{left} {relation} {right}")
            }
            Self::Select(operands) => {
                let [condition, yes, no] = operands.each_ref().map(Operand);
                write!(f, "{condition} ? {yes} : {no}")
            }
            Self::Load(array, index) => write!(f, "{array}[{index}]"),
            Self::BarrierCount(condition) => write!(f, "__syncthreads_count({condition})"),
            Self::Ballot(operands) => write!(f, "__ballot_sync({})", list(&**operands)),
            Self::Shuffle(operands) => write!(f, "__shfl_sync({})", list(&**operands)),
            Self::ShuffleXor(operands) => write!(f, "__shfl_xor_sync({})", list(&**operands)),
        }
    }
}

/// An expression inside another, with parentheses if it has an operator.
struct Operand<'a>(&'a Expr);

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self.0 {
            Expr::Binary(..) | Expr::Compare(..) | Expr::Select(_) => write!(f, "({})", self.0),
            plain => plain.fmt(f),
        }
    }
}

macro_rules! spell {
    ($ty:ty: $($variant:ident $text:literal),*) => {
        impl Display for $ty {
            fn fmt(&self, f: &mut Formatter<'_>) -> Result {
                f.write_str(match self { $(Self::$variant => $text),* })
            }
        }
    };
}

spell!(Type: Bool "bool", U8 "unsigned char", I32 "int", U32 "unsigned", I64 "long long", U64 "size_t");
spell!(Array: Input "input", Output "output", Source "source", Target "target", Shared "tile", Local "own");
spell!(Operator: Add "+", Sub "-", Mul "*", Div "/", Rem "%", And "&", Or "|", Xor "^", Shl "<<", Shr ">>");
spell!(Relation: Less "<", LessOrEqual "<=", Greater ">", GreaterOrEqual ">=", Equal "==", NotEqual "!=");
