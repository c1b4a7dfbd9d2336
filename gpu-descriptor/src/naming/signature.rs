//! Kernels and types as text for people.

use super::identifier::flattened;
use crate::{ElementwiseSignature, Kernel, Scalar, Type, TypeDef, TypeId};
use std::collections::BTreeMap;

/// A name with its namespaces, as C++ spells it.
pub fn qualified(scope: &[String], name: &str) -> String {
    let parts: Vec<_> = scope.iter().map(String::as_str).chain([name]).collect();
    parts.join("::")
}

/// Such as `blas::saxpy(float* y, const float* x, float a, int n)`.
pub fn signature(kernel: &Kernel) -> String {
    let params = kernel.params.iter();
    let params: Vec<_> = params
        .map(
            |param| match kernel.language.is_cpp() || param.name.is_empty() {
                true => format!("{} {}", param.spelling, param.name),
                false => format!("{}: {}", param.name, param.spelling),
            },
        )
        .map(|param| param.trim_end().to_owned())
        .collect();
    let name = qualified(&kernel.scope, &kernel.name);
    format!("{name}({})", params.join(", "))
}

/// As gpu.toml spells it, such as `f32(u8, f32)`.
pub fn elementwise_signature(signature: &ElementwiseSignature) -> String {
    let operands: Vec<_> = signature.operands.iter().map(|ty| ty.name()).collect();
    format!("{}({})", signature.result.name(), operands.join(", "))
}

/// The name in `gpu-runtime` of a vector type, such as `Float4`. `None` if it has no such type.
pub fn vector_name(element: Scalar, lanes: u8) -> Option<String> {
    let stem = match (element, lanes) {
        (_, 0 | 5..) => return None,
        (Scalar::I8 | Scalar::Char, _) => "Char",
        (Scalar::U8, _) => "UChar",
        (Scalar::I16, _) => "Short",
        (Scalar::U16, _) => "UShort",
        (Scalar::I32, _) => "Int",
        (Scalar::U32, _) => "UInt",
        (Scalar::I64 | Scalar::Isize, _) => "Long",
        (Scalar::U64 | Scalar::Usize, _) => "ULong",
        (Scalar::F32, _) => "Float",
        (Scalar::F64, _) => "Double",
        (Scalar::F16, 2) => "Half",
        (Scalar::Bf16, 2) => return Some("BFloat162".to_owned()),
        _ => return None,
    };
    Some(format!("{stem}{lanes}"))
}

/// One word for a parameter's type, for the name of an overload.
pub(super) fn type_word(ty: &Type, types: &BTreeMap<TypeId, TypeDef>) -> String {
    match ty.innermost() {
        Type::Scalar(Scalar::Char) => "char".to_owned(),
        Type::Scalar(scalar) => scalar.name().to_owned(),
        Type::Vector { element, lanes } => format!("{}x{lanes}", element.name()),
        Type::Defined(id) if types.contains_key(id) => flattened(&types[id].name).replace("r#", ""),
        _ => "void".to_owned(),
    }
}
