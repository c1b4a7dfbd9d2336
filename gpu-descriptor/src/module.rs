//! A source file's interface: its kernels and variables, under their C++ names.

use crate::{Image, Scalar, Type};
use serde::{Deserialize, Serialize};
use std::fmt;

/// One source file, compiled with one set of options.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Module {
    /// The file's stem or its key in gpu.toml. Not always a Rust identifier.
    pub name: String,
    /// The source file, relative to gpu.toml, with forward slashes.
    pub source: String,
    /// Which variant of a tuned module it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<Variant>,
    /// The union of the kernels over gpu.toml's targets.
    pub kernels: Vec<Kernel>,
    /// The `__device__` and `__constant__` variables that the host can reach.
    pub variables: Vec<Variable>,
    /// Scalar functions lifted to arrays.
    pub elementwise: Vec<Elementwise>,
    /// Kernels that differ only by element type.
    pub families: Vec<Family>,
    /// The compiled code. A target may have several images, such as a cubin and PTX.
    pub images: Vec<Image>,
}

impl Module {
    /// Whether it gets a Rust module. Of a tuned module's variants, only the first does.
    pub fn has_bindings(&self) -> bool {
        self.variant
            .as_ref()
            .is_none_or(|it| it.module == self.name)
    }
}

/// One combination of the values under `tune`. All of a module's variants list the same kernels,
/// in one order, though an instance's symbol may differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variant {
    /// The tuned module's name, which its first variant has too.
    pub module: String,
    /// Each macro and its value, in gpu.toml's order.
    pub values: Vec<(String, String)>,
    /// Changes with the module's sources and options, and so names its stored timings.
    pub fingerprint: String,
}

impl Variant {
    /// Stands between the module's name and the number of each later variant, as in `gemm@2`.
    pub const SEPARATOR: char = '@';
}

/// Such as `TILE=64 ROWS=4`. Stored timings spell this, so it must never change.
impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let settings = self
            .values
            .iter()
            .map(|(name, value)| format!("{name}={value}"));
        f.write_str(&Vec::from_iter(settings).join(" "))
    }
}

/// A line of a source file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// Relative to gpu.toml where the file is below it.
    pub file: String,
    /// Counted from 1. It is 0 for a Rust type, whose line rustc does not tell.
    pub line: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => f.write_str(&self.file),
            line => write!(f, "{}:{line}", self.file),
        }
    }
}

/// A `__global__` or `#[kernel]` function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kernel {
    /// Its symbol in every GPU image, unique in the module.
    pub symbol: String,
    /// The enclosing namespaces, outermost first, without anonymous ones.
    pub scope: Vec<String>,
    /// Such as `saxpy` or `sgemm<128, 8>`. Overloads share it.
    pub name: String,
    /// The name that `instances` in gpu.toml gives it.
    pub alias: Option<String>,
    /// Whether the build wrote it, for an [`Elementwise`] function. It then gets no stub.
    pub generated: bool,
    /// The comment above the definition, as plain text.
    pub doc: String,
    /// Where it is defined.
    pub location: Location,
    /// The parameters, in order.
    pub params: Vec<Param>,
    /// What it is written in.
    #[serde(default, skip_serializing_if = "Language::is_cpp")]
    pub language: Language,
}

/// What a [`Kernel`] is written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    /// CUDA or HIP.
    #[default]
    Cpp,
    /// It is an `unsafe fn`, or the build wrote it around a function in Rust.
    UnsafeRust,
    /// No launch and no arguments can make it go wrong, so its stub is safe.
    SafeRust,
}

impl Language {
    /// Whether it is CUDA or HIP.
    pub fn is_cpp(&self) -> bool {
        *self == Self::Cpp
    }
}

/// A kernel's parameter.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Param {
    /// Empty if it has none. The members of a parameter pack share one.
    pub name: String,
    /// The type as the source spells it, such as `const float*`.
    pub spelling: String,
    /// The type.
    pub ty: Type,
    /// The size in bytes.
    pub size: u64,
    /// The alignment in bytes. Each argument follows the last at its next multiple.
    pub align: u64,
}

/// A `__device__` or `__constant__` variable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variable {
    /// Its symbol in every GPU image, unique in the module.
    pub symbol: String,
    /// The enclosing namespaces, outermost first, without anonymous ones.
    pub scope: Vec<String>,
    /// The C++ name.
    pub name: String,
    /// The comment above the definition, as plain text.
    pub doc: String,
    /// Where it is defined.
    pub location: Location,
    /// The type.
    pub ty: Type,
    /// Whether it is known to be `__constant__`, which no kernel can write.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_constant: bool,
}

/// A scalar function that gpu.toml lifts to arrays.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Elementwise {
    /// The function's name in C++ and in gpu.toml.
    pub name: String,
    /// The listed signatures, which all have the same number of operands.
    pub signatures: Vec<ElementwiseSignature>,
}

/// One signature of an [`Elementwise`] function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ElementwiseSignature {
    /// The result's type.
    pub result: Scalar,
    /// The operands' types.
    pub operands: Vec<Scalar>,
    /// The symbol of the kernel that maps the function over arrays.
    pub map: String,
    /// The symbol of the kernel that reduces with it, for `T(T, T)`.
    pub reduce: Option<String>,
}

/// Kernels that Rust code can call generically.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Family {
    /// The key in gpu.toml.
    pub name: String,
    /// One kernel per element type.
    pub members: Vec<FamilyMember>,
}

/// One kernel of a [`Family`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FamilyMember {
    /// The element type that selects it.
    pub element: Scalar,
    /// The kernel's symbol.
    pub symbol: String,
}
