//! C++ types, as far as Rust needs to know them.

use crate::Location;
use serde::{Deserialize, Serialize};

/// A number or a truth value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "each is named after its Rust type")]
pub enum Scalar {
    Bool,
    /// Plain `char`, whose sign follows the platform.
    Char,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    I128,
    U128,
    Isize,
    Usize,
    F16,
    Bf16,
    F32,
    F64,
}

impl Scalar {
    /// The Rust type's name, such as `f32`, `bf16` or `c_char`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Char => "c_char",
            Self::I8 => "i8",
            Self::U8 => "u8",
            Self::I16 => "i16",
            Self::U16 => "u16",
            Self::I32 => "i32",
            Self::U32 => "u32",
            Self::I64 => "i64",
            Self::U64 => "u64",
            Self::I128 => "i128",
            Self::U128 => "u128",
            Self::Isize => "isize",
            Self::Usize => "usize",
            Self::F16 => "f16",
            Self::Bf16 => "bf16",
            Self::F32 => "f32",
            Self::F64 => "f64",
        }
    }

    /// The size in bytes, which is also the alignment.
    pub fn size(self) -> u64 {
        match self {
            Self::Bool | Self::Char | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::Isize | Self::Usize | Self::F64 => 8,
            Self::I128 | Self::U128 => 16,
        }
    }
}

/// The type of a parameter, a field or a variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Type {
    /// Only behind a pointer. It also stands for functions and for types that are never defined.
    Void,
    /// A number or a `bool`.
    Scalar(Scalar),
    /// `float4`, `uchar3`, `__half2` and their kin, with CUDA's size and alignment.
    Vector {
        /// The type of `x`.
        element: Scalar,
        /// From 1 to 4.
        lanes: u8,
    },
    /// A pointer or a reference.
    Pointer {
        /// What it points to.
        pointee: Box<Type>,
        /// False for a pointer to `const`.
        mutable: bool,
    },
    /// `gpu::span<T>`: a pointer, then a 64-bit length.
    Span {
        /// `T`.
        element: Box<Type>,
        /// False for `gpu::span<const T>`.
        mutable: bool,
    },
    /// `cudaTextureObject_t` or `hipTextureObject_t`, of 64 bits.
    Texture,
    /// `cudaSurfaceObject_t` or `hipSurfaceObject_t`, of 64 bits.
    Surface,
    /// A fixed-size array.
    Array {
        /// The element type.
        element: Box<Type>,
        /// The number of elements.
        len: u64,
    },
    /// An entry of [`Descriptor::types`](crate::Descriptor::types).
    Defined(TypeId),
}

impl Type {
    /// What is left once every pointer, span and array is taken off.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::Pointer { pointee: inner, .. }
            | Self::Span { element: inner, .. }
            | Self::Array { element: inner, .. } => inner.innermost(),
            other => other,
        }
    }

    /// Which of [`FEATURES`](crate::FEATURES) a reader must know to parse it.
    pub fn feature(&self) -> Option<&'static str> {
        matches!(self.innermost(), Self::Texture | Self::Surface).then_some("textures")
    }
}

/// Identifies one C++ definition. Opaque: show [`TypeDef::name`] to people.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TypeId(pub String);

/// A struct, union or enum. Every target agreed on this layout.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TypeDef {
    /// The enclosing namespaces, outermost first, without anonymous ones.
    pub scope: Vec<String>,
    /// Such as `Params`, `Pair<float, 2>` or, inside a class, `Outer::Inner`. An unnamed type takes
    /// its typedef's or field's name.
    pub name: String,
    /// The comment above the definition, as plain text.
    pub doc: String,
    /// Where it is defined.
    pub location: Location,
    /// `sizeof`: 1 for an empty struct.
    pub size: u64,
    /// `alignof`. For a packed struct it is below some field's alignment.
    pub align: u64,
    /// What it holds.
    pub shape: Shape,
}

impl TypeDef {
    /// The members of a struct or union. An enum has none.
    pub fn fields(&self) -> &[Field] {
        match &self.shape {
            Shape::Struct(fields) | Shape::Union(fields) => fields,
            Shape::Enum { .. } => &[],
        }
    }
}

/// The contents of a [`TypeDef`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// Fields in order of offset, those of base classes included. They never overlap.
    Struct(Vec<Field>),
    /// Fields that all start at offset 0.
    Union(Vec<Field>),
    /// An enum, scoped or not.
    Enum {
        /// The underlying type.
        repr: Scalar,
        /// The named values.
        enumerators: Vec<Enumerator>,
    },
}

/// A data member. A run of bit-fields appears as one array of bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// The C++ name, unique in its struct.
    pub name: String,
    /// In bytes.
    pub offset: u64,
    /// The member's type.
    pub ty: Type,
    /// Whether it is a field of a Rust type that another crate cannot reach by this name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_private: bool,
}

/// A named value of an enum.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Enumerator {
    /// The C++ name.
    pub name: String,
    /// Wide enough for both `i64` and `u64` values.
    pub value: i128,
}
