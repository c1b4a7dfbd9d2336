//! Products by the MFMA instructions of CDNA 2 and 3, for both warps of a wave at once.
//!
//! An instruction multiplies 16 lines by 16 others. Lane `16 * q + i` gives quarter `q` of line `i`
//! on each side, and any order of k will do that is the same on both. One side gets 8 rows of A
//! from each warp, and the other their 8 columns of B, so each register moves by one exchange. The
//! sums that mix the two warps are dropped. Zeros in their place would spread a warp's infinities.

use super::Multiplier;
use super::emitter::{Bits, Emitter, bits};
use super::markers::{Elements, Product};
use crate::llvm::{Opcode, Type, Value};

const QUARTER: Bits = bits(4, 2, 0);
/// Line `8 * warp + g` is row `g`.
const ROWS: [Bits; 2] = [QUARTER, bits(0, 4, 2)];
/// Line `i` on this side has its sums in register `i % 4` of lanes `16 * (i / 4)` and up. Column
/// `2 * t + c` is put where that is register `2 * warp + c` of lanes `16 * t` and up.
const COLUMNS: [Bits; 4] = [QUARTER, bits(0, 1, 2), bits(1, 1, 5), bits(2, 2, 3)];
/// The same for doubles, whose sums are in register `i / 4` of lanes `16 * (i % 4)` and up.
const COLUMNS_OF_DOUBLES: [Bits; 4] = [QUARTER, bits(0, 2, 3), bits(2, 1, 2), bits(3, 1, 5)];
/// The bit of a lane's number that tells which warp its line of A is from.
const WARP_BIT: u64 = 3;
/// The inverse of [`ROWS`].
const RESULTS: [Bits; 2] = [bits(0, 2, 4), bits(2, 4, 0)];

/// Four bytes of -128.
const LEAST_BYTES: u64 = 0x8080_8080;

pub(super) struct Mfma {
    is_cdna3: bool,
    /// CDNA 2's instructions for 16-bit floats flush subnormal numbers. That for floats does not.
    widens_halves: bool,
}

/// An instruction, and the type of its operands if it takes a line's words all at once.
struct Instruction(&'static str, Option<Type>);

impl Mfma {
    /// For the architectures whose code has been run.
    pub fn of(arch: &str, may_flush: bool) -> Option<Self> {
        matches!(arch, "gfx90a" | "gfx942").then_some(Self {
            is_cdna3: arch == "gfx942",
            widens_halves: arch == "gfx90a" && !may_flush,
        })
    }

    fn instruction(&self, emit: &Emitter<'_>, elements: Elements) -> Instruction {
        let context = emit.module.context;
        let packed = |name, ty| Instruction(name, Some(ty));
        match elements {
            Elements::F16 if !self.widens_halves => {
                packed("f32.16x16x16f16", context.half().vector(4))
            }
            Elements::Bf16 if !self.widens_halves => {
                packed("f32.16x16x16bf16.1k", context.int(16).vector(4))
            }
            Elements::Tf32 if self.is_cdna3 => packed("f32.16x16x8.xf32", emit.sum.vector(2)),
            Elements::F16 | Elements::Bf16 | Elements::Tf32 => Instruction("f32.16x16x4f32", None),
            Elements::F64 => packed("f64.16x16x4f64", emit.sum),
            Elements::Bytes(_) if self.is_cdna3 => packed("i32.16x16x32.i8", context.int(64)),
            Elements::Bytes(_) => Instruction("i32.16x16x16i8", None),
        }
    }

    fn multiply(
        &self,
        emit: &Emitter<'_>,
        elements: Elements,
        lines: [&[Value]; 2],
        sums: Value,
    ) -> Value {
        let Instruction(name, packed) = self.instruction(emit, elements);
        let zero = emit.word.zero();
        let [rows, columns] = [0, 1].map(|side| match (packed, lines[side]) {
            (Some(ty), words) => {
                let both = [words[0], words.get(1).copied().unwrap_or(zero)];
                vec![emit.bit_cast(emit.vector(&both), ty)]
            }
            (None, words) if emit.sum.is_float() => emit.numbers(elements, side, words),
            (None, words) => words.to_vec(),
        });
        let intrinsic = emit
            .module
            .intrinsic(&format!("llvm.amdgcn.mfma.{name}"), &[]);
        rows.into_iter()
            .zip(columns)
            .fold(sums, |sums, (row, column)| {
                emit.builder
                    .call(intrinsic, &[column, row, sums, zero, zero, zero])
            })
    }

    /// The instructions take only signed bytes. An unsigned one is `s + 128`, where `s` has its top
    /// bit flipped, and `128 * x` is `-128 * ~x - 128`.
    fn multiply_bytes(
        &self,
        emit: &Emitter<'_>,
        signed: [bool; 2],
        lines: [&[Value]; 2],
        mut sums: Value,
    ) -> Value {
        let flip = |words: &[Value], bits| {
            Vec::from_iter(
                words
                    .iter()
                    .map(|it| emit.with_constant(Opcode::LLVMXor, *it, bits)),
            )
        };
        let [rows, columns] = [0, 1].map(|side| match signed[side] {
            true => lines[side].to_vec(),
            false => flip(lines[side], LEAST_BYTES),
        });
        let least = vec![emit.word.constant(LEAST_BYTES); rows.len()];
        let mut terms = Vec::new();
        terms.extend((!signed[0]).then(|| [least.clone(), flip(&columns, u32::MAX.into())]));
        terms.extend((!signed[1]).then(|| [flip(&rows, u32::MAX.into()), least]));
        if !terms.is_empty() {
            let each: i32 = if terms.len() == 2 {
                128 * 128 - 256
            } else {
                -128
            };
            let depth = 16 * rows.len() as i32;
            let constant = emit.word.constant(u64::from((each * depth) as u32));
            sums = emit
                .builder
                .binary(Opcode::LLVMAdd, sums, emit.vector(&[constant; 4]));
        }
        terms.push([rows, columns]);
        terms.iter().fold(sums, |sums, [rows, columns]| {
            self.multiply(emit, Elements::Bytes(signed), [rows, columns], sums)
        })
    }
}

impl Multiplier for Mfma {
    /// The sums are a vector for the upper 8 rows, and one for the lower.
    fn add(&self, emit: &Emitter<'_>, product: &Product, sums: Option<&[Value]>) -> Vec<Value> {
        let order = match product.elements {
            Elements::F64 => COLUMNS_OF_DOUBLES,
            _ => COLUMNS,
        };
        let columns = emit.read_all(&product.column, emit.address(&order));
        let multiply = |half: usize| {
            let rows = emit.read_all(&product.rows[half], emit.address(&ROWS));
            let sums = sums.map_or(emit.sum.vector(4).zero(), |it| it[half]);
            match product.elements {
                Elements::Bytes(signed) => {
                    self.multiply_bytes(emit, signed, [&rows, &columns], sums)
                }
                elements => self.multiply(emit, elements, [&rows, &columns], sums),
            }
        };
        vec![multiply(0), multiply(1)]
    }

    fn deliver(&self, emit: &Emitter<'_>, sums: &[Value]) -> [Value; 4] {
        let (is_second_warp, source) = (emit.lane_has_bit(WARP_BIT), emit.address(&RESULTS));
        [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(half, column)| {
            let [first, second] = [0, 2].map(|warp| emit.element(sums[half], warp + column));
            emit.read(emit.builder.select(is_second_warp, second, first), source)
        })
    }
}
