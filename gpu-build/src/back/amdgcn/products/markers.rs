//! The products that the headers ask for, and the assembly that stands for them.

use crate::llvm::{Linkage, Module, Value};

/// The type of the numbers in A and B.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Elements {
    F16,
    Bf16,
    /// Floats whose low 13 bits are zeros.
    Tf32,
    F64,
    /// Whether A's are signed, and whether B's are.
    Bytes([bool; 2]),
}

/// The functions that the headers declare, with the type of their sums in IR.
const FUNCTIONS: [(&str, Elements, &str); 8] = [
    ("__gpu_multiply_f16_f16", Elements::F16, "float"),
    ("__gpu_multiply_bf16_bf16", Elements::Bf16, "float"),
    ("__gpu_multiply_tf32_tf32", Elements::Tf32, "float"),
    ("__gpu_multiply_f64_f64", Elements::F64, "double"),
    ("__gpu_multiply_s8_s8", Elements::Bytes([true, true]), "i32"),
    (
        "__gpu_multiply_s8_u8",
        Elements::Bytes([true, false]),
        "i32",
    ),
    (
        "__gpu_multiply_u8_s8",
        Elements::Bytes([false, true]),
        "i32",
    ),
    (
        "__gpu_multiply_u8_u8",
        Elements::Bytes([false, false]),
        "i32",
    ),
];

/// The index of the first of C's operands, after four of A and two of B.
pub(super) const FIRST_OF_C: u32 = 6;

/// LLVM weighs assembly by its operands. These unused ones make a marker about as heavy as the code
/// that it becomes, or `#pragma unroll` would copy a long loop's products hundreds of times.
const BALLAST: usize = 90;

/// A lane's part of A times B plus C.
///
/// Lane `4 * g + t` has a quarter of rows `g` and `g + 8` of A, and the same quarter of column `g`
/// of B. Of C and the result it has columns `2 * t` and `2 * t + 1`, in each of those rows.
pub(super) struct Product {
    pub elements: Elements,
    /// The words of each row. A line has at most two in a lane, and a double takes both.
    pub rows: [Vec<Value>; 2],
    pub column: Vec<Value>,
    pub c: [Value; 4],
}

impl Product {
    pub fn of(marker: Value) -> Option<Self> {
        let elements = elements_of(marker)?;
        // Shapes of half the depth fill the second words with zeros.
        let is_zero = |index| marker.operand(index).as_int() == Some(0);
        let is_short = elements != Elements::F64 && [1, 3, 5].into_iter().all(is_zero);
        let count = if is_short { 1 } else { 2 };
        let words = |first| Vec::from_iter((first..first + count).map(|it| marker.operand(it)));
        Some(Self {
            elements,
            rows: [words(0), words(2)],
            column: words(4),
            c: [0, 1, 2, 3].map(|it| marker.operand(FIRST_OF_C + it)),
        })
    }
}

fn elements_of(instruction: Value) -> Option<Elements> {
    let text = instruction.assembly()?;
    let name = text.strip_prefix("; ")?;
    FUNCTIONS.iter().find(|it| it.0 == name).map(|it| it.1)
}

pub(in crate::back::amdgcn) fn is_marker(instruction: Value) -> bool {
    elements_of(instruction).is_some()
}

/// Defines the functions that the headers declare. For unoptimised IR.
///
/// A marker has an effect, which keeps it behind the meeting of its warp's lanes.
pub(in crate::back::amdgcn) fn define(module: &Module<'_>) -> Result<(), String> {
    for (name, _, sum) in FUNCTIONS {
        if module.function(name).is_none() {
            continue;
        }
        let operands = format!(
            "i32 %upper0, i32 %upper1, i32 %lower0, i32 %lower1, i32 %column0, i32 %column1, \
             {sum} %c0, {sum} %c1, {sum} %c2, {sum} %c3"
        );
        let (constraints, ballast) = (",v".repeat(10 + BALLAST), ", i32 0".repeat(BALLAST));
        let text = format!(
            r#"define <4 x {sum}> @{name}({operands}) alwaysinline convergent nounwind {{
              %d = call <4 x {sum}> asm "; {name}", "=v{constraints}"({operands}{ballast})
                convergent nounwind willreturn memory(inaccessiblemem: readwrite)
              ret <4 x {sum}> %d
            }}"#
        );
        module.link(module.context.parse(text.as_bytes())?)?;
        if let Some(function) = module.function(name) {
            function.set_linkage(Linkage::LLVMInternalLinkage);
        }
    }
    Ok(())
}
