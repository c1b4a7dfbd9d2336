//! Writes the C++ that stands between a module's Rust and each target.
//!
//! clang then gives every kernel its target's way of passing arguments, and elementwise functions and
//! math get the very code that C++ modules have.

use super::signatures::{Signature, Signatures};
use super::symbols::{self, CALLS};
use crate::front::clang::elementwise::{self, cpp_type};
use crate::llvm::{Module, Type as IrType, Value};
use crate::model::interface::Interface;
use crate::model::spec::ModuleSpec;
use gpu_descriptor::{Language, Param, Scalar, Shape, Type, TypeDef, TypeId};
use std::collections::BTreeMap;

const KERNEL: &str = "__gpu_rust_kernel_";
/// The names that call for a header beyond the prelude.
const HEADERS: [(&str, &str); 3] = [
    ("__gpu::BFloat", "gpu/detail/bfloat.h"),
    ("__half", "cuda_fp16.h"),
    ("__nv_bfloat16", "cuda_bf16.h"),
];

/// Also gives the library's functions that `module` calls the names under which the C++ defines them.
pub(super) fn source(
    module: &Module<'_>,
    spec: &ModuleSpec,
    signatures: &Signatures,
) -> Result<String, String> {
    let mut body = String::from("struct __Span { void* start; __gpu::u64 length; };\n");
    for (index, signature) in signatures.kernels.iter().enumerate() {
        body += &kernel(index, signature, &signatures.types);
    }
    for (index, function) in module.functions().into_iter().enumerate() {
        let symbol = function.name();
        if let Some((name, _)) = symbol
            .strip_prefix(CALLS)
            .and_then(|it| it.rsplit_once('.'))
        {
            function.set_name(&format!("__gpu_library_{index}"));
            body += &library_call(function, name).ok_or(format!("`{name}` has an unknown type"))?;
        }
    }
    for (position, function) in spec.elementwise.iter().enumerate() {
        for (index, signature) in function.signatures.iter().enumerate() {
            body += &scalar(position, Some(index), signature.result, &signature.operands);
        }
        if module.function(&symbols::scalar(position, None)).is_some() {
            body += &scalar(position, None, Scalar::F32, &[Scalar::F32; 2]);
            body += &format!("#define {}\n", elementwise::float_switch(position));
        }
    }
    let needed = HEADERS.iter().filter(|(name, _)| body.contains(name));
    let includes = String::from_iter(needed.map(|(_, header)| format!("#include <{header}>\n")));
    let callee = |position, index| format!("{}_in_cpp", symbols::scalar(position, index));
    Ok(includes + &body + &elementwise::source_calling(spec, &callee))
}

/// Those that can tell related architectures apart.
pub(super) fn headers(source: &str) -> impl Iterator<Item = &'static str> {
    let is_needed = source.contains("bfloat") || source.contains("bf16");
    is_needed.then_some(HEADERS[0].1).into_iter()
}

/// Gives the wrappers their kernels' symbols. `generated` is what clang saw in the C++.
pub(super) fn name_kernels(
    module: &Module<'_>,
    mut generated: Interface,
    signatures: &Signatures,
) -> Interface {
    generated
        .kernels
        .retain(|kernel| !kernel.symbol.starts_with(KERNEL));
    generated
        .kernels
        .iter_mut()
        .for_each(|it| it.language = Language::UnsafeRust);
    let mut kernels = Vec::new();
    for (index, Signature { kernel, .. }) in signatures.kernels.iter().enumerate() {
        module
            .function(&format!("{KERNEL}{index}"))
            .inspect(|it| it.set_name(&kernel.symbol));
        kernels.push(kernel.clone());
    }
    kernels.extend(generated.kernels);
    Interface {
        kernels,
        variables: Vec::new(),
        types: signatures.types.clone(),
    }
}

fn kernel(index: usize, signature: &Signature, types: &BTreeMap<TypeId, TypeDef>) -> String {
    let (kernel, entry) = (&signature.kernel, symbols::entry(index));
    let (mut text, mut params, mut addresses, mut checks) =
        (String::new(), Vec::new(), String::new(), String::new());
    for (
        position,
        Param {
            name,
            ty,
            size,
            align,
            ..
        },
    ) in kernel.params.iter().enumerate()
    {
        let cpp = match ty {
            Type::Span { .. } => "__Span".into(),
            Type::Pointer { .. } => "void*".into(),
            Type::Scalar(scalar @ (Scalar::F32 | Scalar::F64)) => cpp_type(*scalar).into(),
            Type::Scalar(_) if *size <= 8 => format!("__gpu::u{}", 8 * size),
            _ => {
                let name = format!("__Bytes_{index}_{position}");
                text +=
                    &format!("struct alignas({align}) {name} {{ __gpu::u8 bytes[{size}]; }};\n");
                name
            }
        };
        params.push(format!("{cpp} a{position}"));
        addresses += &format!("&a{position}, ");
        let (file, line) = (c_string(&kernel.location.file), kernel.location.line);
        let claim = c_string(&format!("each enum in {name} has one of its values"));
        let fail =
            format!("__gpu::fail(__gpu::Failure::assertion, {file}, {line}, nullptr, {claim});");
        checks += &enum_checks(
            ty,
            &format!("reinterpret_cast<const char*>(&a{position})"),
            types,
            &fail,
        );
    }
    let bounds = signature
        .max_threads
        .map(|count| format!("__launch_bounds__({count})"));
    text + &format!(
        "extern \"C\" __device__ void {entry}(const void* const**);
        extern \"C\" __global__ void {} {KERNEL}{index}({}) {{
          {checks}
          const void* const addresses[] = {{{addresses}nullptr}};
          const void* const* next = addresses;
          {entry}(&next);
        }}\n",
        bounds.unwrap_or_default(),
        params.join(", ")
    )
}

/// An enum's twin can hold any number, and the enum itself cannot.
fn enum_checks(ty: &Type, address: &str, types: &BTreeMap<TypeId, TypeDef>, fail: &str) -> String {
    let Type::Defined(id) = ty.innermost() else {
        return String::new();
    };
    let Some(definition) = types.get(id) else {
        return String::new();
    };
    let (mut ty, mut count) = (ty, 1);
    while let Type::Array { element, len } = ty {
        (ty, count) = (element, count * len);
    }
    let check = match (ty, &definition.shape) {
        (Type::Defined(_), Shape::Enum { repr, enumerators }) => {
            let bits = 8 * repr.size();
            let case =
                |value: i128| format!("case {}ull: ", value as u64 & u64::MAX >> (64 - bits));
            let cases = String::from_iter(enumerators.iter().map(|it| case(it.value)));
            format!(
                "__gpu::u{bits} value; __builtin_memcpy(&value, at, sizeof value);
                switch (value) {{ {cases}break; default: {fail} }}"
            )
        }
        (Type::Defined(_), _) => {
            let field = |it: &gpu_descriptor::Field| {
                enum_checks(&it.ty, &format!("at + {}", it.offset), types, fail)
            };
            definition.fields().iter().map(field).collect()
        }
        _ => String::new(),
    };
    match check.is_empty() {
        true => check,
        false => format!(
            "{{ const char* const first = {address};
            for (__gpu::u64 i = 0; i < {count}; ++i) {{ const char* const at = first + i * {}; {check} }} }}\n",
            definition.size
        ),
    }
}

fn c_string(text: &str) -> String {
    format!(
        "\"{}\"",
        String::from_iter(text.bytes().map(|byte| format!("\\{byte:03o}")))
    )
}

/// Defines a declared function as a call of the device library's.
fn library_call(function: Value, name: &str) -> Option<String> {
    let types = Vec::from_iter(function.params().into_iter().map(Value::ty));
    let number = |ty: IrType| match ty.int_bits() {
        Some(bits) => Some(format!("__gpu::u{bits}")),
        None if ty.is_void() => Some("void".into()),
        None if ty.is_double() => Some("double".into()),
        None => ty.is_float().then(|| "float".into()),
    };
    let param = |(index, ty): (usize, &IrType)| match ty.is_pointer() {
        // A further result, of the first operand's type.
        true => Some(format!("{}* x{index}", number(types[0])?)),
        false => Some(format!("{} x{index}", number(*ty)?)),
    };
    let params: Vec<String> = types.iter().enumerate().map(param).collect::<Option<_>>()?;
    let arguments = Vec::from_iter((0..types.len()).map(|index| format!("x{index}")));
    // The functions of `float` that have no overload end in `f`, and so do all the others.
    let suffix = if name.contains("::") || types.first()?.is_double() {
        ""
    } else {
        "f"
    };
    Some(format!(
        "extern \"C\" __device__ __attribute__((always_inline, nodebug)) {} {}({}) {{ return ::{name}{suffix}({}); }}\n",
        number(function.value_type().result())?,
        function.name(),
        params.join(", "),
        arguments.join(", ")
    ))
}

/// A C++ function that calls one form of an elementwise function.
fn scalar(position: usize, index: Option<usize>, result: Scalar, operands: &[Scalar]) -> String {
    let (symbol, result) = (symbols::scalar(position, index), cpp_type(result));
    let each = |item: &dyn Fn(usize, &str) -> String| {
        Vec::from_iter(
            operands
                .iter()
                .enumerate()
                .map(|(i, ty)| item(i, cpp_type(*ty))),
        )
        .join(", ")
    };
    format!(
        "extern \"C\" __device__ void {symbol}(void*, {});
        __GPU_INLINE {result} {symbol}_in_cpp({}) {{ {result} result; {symbol}(&result, {}); return result; }}\n",
        each(&|_, _| "const void*".into()),
        each(&|i, ty| format!("{ty} x{i}")),
        each(&|i, _| format!("&x{i}")),
    )
}
