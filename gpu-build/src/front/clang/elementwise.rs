//! Writes the kernels that lift a module's scalar functions to arrays.
//!
//! Their bodies are in `gpu/detail/elementwise.h`, and their parameters in docs/formats.md.

use crate::model::spec::{ElementwiseSpec, ModuleSpec, SignatureSpec};
use gpu_abi::elementwise::BLOCK_THREADS;
use gpu_descriptor::{Elementwise, ElementwiseSignature, Scalar};

/// Conversions of an operand that could change its value. They must not happen unnoticed, as they
/// would if `f64(f64)` were served by a function of `float`.
const LOSSY_CONVERSIONS: [&str; 5] = [
    "float-conversion",
    "implicit-float-conversion",
    "implicit-int-conversion",
    "shorten-64-to-32",
    "sign-conversion",
];

/// The module's elementwise functions, with the symbols of the kernels that [`source`] defines.
pub(crate) fn describe(module: &ModuleSpec) -> Vec<Elementwise> {
    let describe = |(position, function): (usize, &ElementwiseSpec)| Elementwise {
        name: function.name.clone(),
        signatures: (0..function.signatures.len())
            .map(|index| Lifted::new(function, position, index).describe())
            .collect(),
    };
    module
        .elementwise
        .iter()
        .enumerate()
        .map(describe)
        .collect()
}

/// C++ to compile right after the user's file. Empty if the module has no elementwise function.
pub(crate) fn source(module: &ModuleSpec) -> String {
    source_calling(module, &|position, _| {
        module.elementwise[position].name.clone()
    })
}

/// The same, where `callee` names the C++ function for one signature of the function at a position.
/// With no signature, it names the one to call with two floats.
pub(crate) fn source_calling(
    module: &ModuleSpec,
    callee: &dyn Fn(usize, Option<usize>) -> String,
) -> String {
    if module.elementwise.is_empty() {
        return String::new();
    }
    let mentions = |scalar| {
        let mut signatures = module.elementwise.iter().flat_map(|f| &f.signatures);
        signatures.any(|s| s.result == scalar || s.operands.contains(&scalar))
    };
    let mut lines = Vec::new();
    if mentions(Scalar::F16) {
        lines.push("#include <cuda_fp16.h>".to_owned());
    }
    if mentions(Scalar::Bf16) {
        lines.push("#include <cuda_bf16.h>".to_owned());
    }
    lines.push("#include <gpu/detail/elementwise.h>".to_owned());
    lines.push("#pragma clang diagnostic push".to_owned());
    lines.extend(LOSSY_CONVERSIONS.map(|w| format!("#pragma clang diagnostic error \"-W{w}\"")));
    for (position, function) in module.elementwise.iter().enumerate() {
        lines.extend(float_caller(function, position, &callee(position, None)));
        for (index, signature) in function.signatures.iter().enumerate() {
            let lifted = Lifted {
                function: &callee(position, Some(index)),
                ..Lifted::new(function, position, index)
            };
            for line in lifted.lines() {
                lines.push(format!("#line {} \"gpu.toml\"", signature.line.max(1)));
                lines.push(line);
            }
        }
    }
    lines.push("#pragma clang diagnostic pop\n".to_owned());
    lines.join("\n")
}

/// The macros that make reductions of 16-bit floats accumulate in `float`, one for each function
/// that may take it though gpu.toml does not say so. Where a function does not, the compiler's
/// complaint has the macro's name for a file name.
pub(crate) fn float_switches(module: &ModuleSpec) -> Vec<String> {
    let functions = module.elementwise.iter().enumerate();
    let unlisted = functions.filter(|(_, it)| reduces_halves(it) && !reduces(it, Scalar::F32));
    unlisted
        .map(|(position, _)| float_switch(position))
        .collect()
}

pub(crate) fn float_switch(position: usize) -> String {
    format!("__GPU_TAKES_FLOAT_{position}")
}

fn reduces(function: &ElementwiseSpec, ty: Scalar) -> bool {
    (function.signatures.iter()).any(|it| it.result == ty && it.operands == [ty; 2])
}

pub(crate) fn reduces_halves(function: &ElementwiseSpec) -> bool {
    reduces(function, Scalar::F16) || reduces(function, Scalar::Bf16)
}

/// A struct whose `call` combines two floats, if the function's switch is on.
fn float_caller(function: &ElementwiseSpec, position: usize, callee: &str) -> Vec<String> {
    if !reduces_halves(function) {
        return Vec::new();
    }
    let (switch, call) = (float_switch(position), format!("{callee}(__x0, __x1)"));
    let listed = (function.signatures.iter())
        .find(|it| it.result == Scalar::F32 && it.operands == [Scalar::F32; 2]);
    let (condition, place, result) = match listed {
        Some(it) => (
            format!("#define {switch}"),
            format!("#line {} \"gpu.toml\"", it.line.max(1)),
            format!("static_cast<float>({call})"),
        ),
        None => (
            String::new(),
            format!("#line 1 \"{switch}\""),
            format!("__gpu::elementwise::unrounded({call})"),
        ),
    };
    vec![
        condition,
        format!("#ifdef {switch}"),
        place,
        format!(
            "struct __gpu_in_float_{position} {{ static __device__ __forceinline__ \
             float call(float __x0, float __x1) {{ return {result}; }} }};"
        ),
        "#endif".to_owned(),
    ]
}

/// One signature of one function.
struct Lifted<'a> {
    function: &'a str,
    position: usize,
    signature: &'a SignatureSpec,
    /// Ends each name that is generated for it. The function's name is there for profilers.
    suffix: String,
}

impl<'a> Lifted<'a> {
    fn new(function: &'a ElementwiseSpec, position: usize, index: usize) -> Self {
        let name = function
            .name
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        Self {
            function: &function.name,
            position,
            signature: &function.signatures[index],
            suffix: format!("{name}_{position}_{index}"),
        }
    }

    fn describe(&self) -> ElementwiseSignature {
        let SignatureSpec {
            result, operands, ..
        } = self.signature;
        ElementwiseSignature {
            result: *result,
            operands: operands.clone(),
            map: format!("__gpu_map_{}", self.suffix),
            reduce: (*operands == [*result; 2]).then(|| format!("__gpu_reduce_{}", self.suffix)),
        }
    }

    /// Lists `item(index, C++ type)` for each operand.
    fn each(&self, item: impl Fn(usize, &str) -> String) -> String {
        let operands = self.signature.operands.iter().enumerate();
        let items: Vec<_> = operands.map(|(i, ty)| item(i, cpp_type(*ty))).collect();
        items.join(", ")
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = self.caller();
        lines.extend(self.kernels());
        lines
    }

    /// A struct whose `call` has the listed signature exactly. The user's function is named on a
    /// short line of its own, because clang shows that line when the call is wrong.
    fn caller(&self) -> Vec<String> {
        let Self {
            function, suffix, ..
        } = self;
        let result = cpp_type(self.signature.result);
        let mut lines = Vec::new();
        let is_long = |ty: &Scalar| cpp_type(*ty).ends_with("long");
        let params = if self.signature.operands.iter().any(is_long) {
            let probe = |name, arguments| {
                format!(
                    "template <class... __A> static __device__ auto {name}(__A... __a) \
                     -> decltype(void({function}({arguments})));"
                )
            };
            lines.push(format!(
                "struct __gpu_probe_{suffix} {{ {} {} }};",
                probe("callable", "__a..."),
                probe("declared", "{__a}..."),
            ));
            let types = self.each(|_, ty| ty.to_owned());
            let overloads = format!("__gpu::elementwise::Overloads<__gpu_probe_{suffix}, {types}>");
            self.each(|i, ty| format!("{overloads}::Spelled<{ty}> __x{i}"))
        } else {
            self.each(|i, ty| format!("{ty} __x{i}"))
        };
        lines.extend([
            format!(
                "struct __gpu_function_{suffix} {{ static __device__ __forceinline__ \
                 {result} call({params}) {{ return"
            ),
            format!(
                "static_cast<{result}>({function}({}))",
                self.each(|i, _| format!("__x{i}"))
            ),
            "; } };".to_owned(),
        ]);
        lines
    }

    fn kernels(&self) -> Vec<String> {
        let ElementwiseSignature { map, reduce, .. } = self.describe();
        let result = cpp_type(self.signature.result);
        let bits = |ty: &str| format!("__gpu::elementwise::Bits<{ty}>");
        let arguments = format!("<__gpu_function_{}, {result}>", self.suffix);
        let out = bits(result);
        let params = self.each(|i, ty| {
            let bits = bits(ty);
            format!("const {bits}* operand{i}, __gpu::u64 __scalar{i}")
        });
        let operands = self
            .each(|i, ty| format!("__gpu::elementwise::Operand<{ty}>{{operand{i}, __scalar{i}}}"));
        let mut lines = vec![format!(
            "extern \"C\" __global__ void __launch_bounds__({BLOCK_THREADS}) \
             {map}({out}* out, __gpu::u64 __length, {params}) \
             {{ __gpu::elementwise::map{arguments}(out, __length, {operands}); }}"
        )];
        let Some(reduce) = reduce else {
            return lines;
        };
        let head = format!(
            "extern \"C\" __global__ void __launch_bounds__({BLOCK_THREADS}) \
             {reduce}({out}* out, const {out}* operand, __gpu::u64 __length"
        );
        lines.push(match self.accumulator() {
            None => format!(
                "{head}) {{ __gpu::elementwise::reduce{arguments}(out, operand, __length); }}"
            ),
            Some(accumulator) => format!(
                "{accumulator}\n{head}, __gpu::u32 __level) {{ \
                 __gpu::elementwise::reduce_halves<__gpu_accumulator_{}, {result}>\
                 (out, operand, __length, __level); }}",
                self.suffix
            ),
        });
        lines
    }

    /// For a 16-bit float, defines how a reduction holds and combines its partial results.
    fn accumulator(&self) -> Option<String> {
        let (widen, narrow) = match self.signature.result {
            Scalar::F16 => ("__half2float", "__float2half"),
            Scalar::Bf16 => ("__bfloat162float", "__float2bfloat16"),
            _ => return None,
        };
        let Self {
            position, suffix, ..
        } = self;
        let (switch, ty) = (float_switch(*position), cpp_type(self.signature.result));
        let line = format!("#line {} \"gpu.toml\"", self.signature.line.max(1));
        Some(format!(
            "#ifdef {switch}\n{line}\n\
             struct __gpu_accumulator_{suffix} : __gpu_in_float_{position} {{ \
             using __Total = float; \
             static __GPU_INLINE float __widen({ty} __x) {{ return {widen}(__x); }} \
             static __GPU_INLINE {ty} __narrow(float __x) {{ return {narrow}(__x); }} }};\n\
             #else\n{line}\n\
             using __gpu_accumulator_{suffix} = \
             __gpu::elementwise::InOwnType<__gpu_function_{suffix}, {ty}>;\n\
             #endif\n{line}"
        ))
    }
}

pub(crate) fn cpp_type(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "bool",
        Scalar::Char => "char",
        Scalar::I8 => "signed char",
        Scalar::U8 => "unsigned char",
        Scalar::I16 => "short",
        Scalar::U16 => "unsigned short",
        Scalar::I32 => "int",
        Scalar::U32 => "unsigned",
        Scalar::I64 | Scalar::Isize => "long",
        Scalar::U64 | Scalar::Usize => "unsigned long",
        Scalar::I128 => "__int128",
        Scalar::U128 => "unsigned __int128",
        Scalar::F16 => "__half",
        Scalar::Bf16 => "__nv_bfloat16",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
    }
}
