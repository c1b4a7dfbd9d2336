//! PTX's types.

/// How a type's bits are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// True or false.
    Predicate,
    /// An unsigned number, or plain bits.
    Unsigned,
    /// A number in two's complement.
    Signed,
    /// A floating-point number with this many bits of exponent.
    Float(u32),
}

/// A type, which may be a pair such as `f16x2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    /// Its name in PTX, and in `gpu/detail/ptx/form.h`.
    pub name: &'static str,
    /// Of each number.
    pub kind: Kind,
    /// The size of each number.
    pub number_bits: u32,
    /// How many numbers it holds.
    pub numbers: u32,
}

const fn row(name: &'static str, kind: Kind, number_bits: u32, numbers: u32) -> Type {
    Type {
        name,
        kind,
        number_bits,
        numbers,
    }
}

const TYPES: &[Type] = {
    use Kind::*;
    &[
        row("pred", Predicate, 1, 1),
        row("b8", Unsigned, 8, 1),
        row("b16", Unsigned, 16, 1),
        row("b32", Unsigned, 32, 1),
        row("b64", Unsigned, 64, 1),
        row("b128", Unsigned, 128, 1),
        row("u2", Unsigned, 2, 1),
        row("u4", Unsigned, 4, 1),
        row("u8", Unsigned, 8, 1),
        row("u16", Unsigned, 16, 1),
        row("u32", Unsigned, 32, 1),
        row("u64", Unsigned, 64, 1),
        row("u16x2", Unsigned, 16, 2),
        row("s2", Signed, 2, 1),
        row("s4", Signed, 4, 1),
        row("s8", Signed, 8, 1),
        row("s16", Signed, 16, 1),
        row("s32", Signed, 32, 1),
        row("s64", Signed, 64, 1),
        row("s16x2", Signed, 16, 2),
        row("e4m3", Float(4), 8, 1),
        row("e4m3x2", Float(4), 8, 2),
        row("e5m2", Float(5), 8, 1),
        row("e5m2x2", Float(5), 8, 2),
        row("f16", Float(5), 16, 1),
        row("f16x2", Float(5), 16, 2),
        row("bf16", Float(8), 16, 1),
        row("bf16x2", Float(8), 16, 2),
        row("tf32", Float(8), 32, 1),
        row("f32", Float(8), 32, 1),
        row("f64", Float(11), 64, 1),
    ]
};

impl Type {
    pub(crate) const PRED: Self = TYPES[0];
    pub(crate) const B32: Self = TYPES[3];
    pub(crate) const B64: Self = TYPES[4];

    /// The type that a modifier names, if it names one.
    pub fn named(name: &str) -> Option<Self> {
        TYPES.iter().copied().find(|ty| ty.name == name)
    }

    /// Its whole size.
    pub fn bits(self) -> u32 {
        self.number_bits * self.numbers
    }

    /// The integer of twice its size.
    pub(super) fn doubled(self) -> Option<Self> {
        Self::named(&format!("{}{}", &self.name[..1], 2 * self.bits()))
    }
}
