//! The part of CUDA C++ that the kernels are written in.

/// A whole kernel.
pub struct Kernel {
    /// What it was generated from.
    pub seed: u64,
    /// Whether its blocks may have more than one row.
    pub has_rows: bool,
    /// The length of [`Array::Local`].
    pub local_len: u32,
    /// What it does.
    pub body: Vec<Statement>,
}

impl Kernel {
    /// Its name, in C++ and in the module.
    pub fn name(&self) -> String {
        format!("seed_{}", self.seed)
    }
}

/// An integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// `bool`, which only comparisons make.
    Bool,
    /// `unsigned char`, which is only cast and compared, since C++ would promote it.
    U8,
    /// `int`
    I32,
    /// `unsigned`
    U32,
    /// `long long`
    I64,
    /// `size_t`
    U64,
}

/// A local variable, a parameter or a built-in index.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// Its spelling.
    pub name: &'static str,
    /// Its type.
    pub ty: Type,
}

impl Variable {
    /// A variable with this spelling and type.
    pub const fn new(name: &'static str, ty: Type) -> Self {
        Self { name, ty }
    }
}

/// An array of `unsigned`.
#[derive(Clone, Copy, Debug)]
pub enum Array {
    /// A buffer that nothing writes.
    Input,
    /// A buffer with a column for each thread.
    Output,
    /// A buffer that strided loops read. It may be the same as `Target`.
    Source,
    /// A buffer that strided loops read and write.
    Target,
    /// Shared memory, with an element for each thread.
    Shared,
    /// A thread's own.
    Local,
}

/// An operator whose operands have one type.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "these are C++'s operators")]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
}

/// A comparison of two values of one type.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "these are C++'s operators")]
pub enum Relation {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
}

/// An expression, which has no side effects.
#[derive(Clone, Debug)]
pub enum Expr {
    /// An `unsigned` literal.
    Constant(u32),
    /// A variable's value.
    Variable(Variable),
    /// `(type)value`
    Cast(Type, Box<Expr>),
    /// `left + right` and the like.
    Binary(Operator, Box<[Expr; 2]>),
    /// `left < right` and the like.
    Compare(Relation, Box<[Expr; 2]>),
    /// `condition ? yes : no`
    Select(Box<[Expr; 3]>),
    /// `array[index]`
    Load(Array, Box<Expr>),
    /// `__syncthreads_count(condition)`
    BarrierCount(Box<Expr>),
    /// `__ballot_sync(mask, condition)`
    Ballot(Box<[Expr; 2]>),
    /// `__shfl_sync(mask, value, lane)`
    Shuffle(Box<[Expr; 3]>),
    /// `__shfl_xor_sync(mask, value, lane_bits)`
    ShuffleXor(Box<[Expr; 3]>),
}

impl Expr {
    /// The type of its value.
    pub fn ty(&self) -> Type {
        match self {
            Self::Constant(_) | Self::Load(..) | Self::Ballot(_) => Type::U32,
            Self::Variable(variable) => variable.ty,
            Self::Cast(ty, _) => *ty,
            Self::Binary(_, operands) => operands[0].ty(),
            Self::Compare(..) => Type::Bool,
            Self::Select(operands) | Self::Shuffle(operands) | Self::ShuffleXor(operands) => {
                operands[1].ty()
            }
            Self::BarrierCount(_) => Type::I32,
        }
    }
}

/// A statement. Assignments convert their values as C++ does.
pub enum Statement {
    /// `type variable = value;`
    Declare(Variable, Expr),
    /// `variable = value;`
    Assign(Variable, Expr),
    /// `array[index] = value;`
    Store(Array, Expr, Expr),
    /// `if (condition) { ... } else { ... }`
    If(Expr, Vec<Statement>, Vec<Statement>),
    /// `for (...) { ... }`
    For(Header, Vec<Statement>),
    /// `break;`
    Break,
    /// `continue;`
    Continue,
    /// `return;`
    Return,
    /// `__syncthreads();`
    Barrier,
}

/// `for (type counter = start; condition; counter = next)`
pub struct Header {
    /// The variable that the loop declares.
    pub counter: Variable,
    /// Its first value.
    pub start: Expr,
    /// Whether to make another trip.
    pub condition: Expr,
    /// Its value after a trip.
    pub next: Expr,
}
