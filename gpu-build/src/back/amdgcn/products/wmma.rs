//! Products by the WMMA instructions of RDNA 3, whose waves are one warp.
//!
//! An instruction multiplies 16 lines by 16 others. Lanes `i` and `i + 16` both give all of line `i`
//! on each side, and any order of k will do that is the same on both. One side gets the rows of A.
//! A lane offers one word in an exchange and has two rows, so the lower 8 rows take their quarters
//! in another order than the upper. The other side gets the 8 columns of B, once in each order.

use super::Multiplier;
use super::emitter::{Bits, Emitter, bits};
use super::markers::{Elements, Product};
use crate::llvm::Value;

/// The bit of a line's number that stands for the lower rows, and for their order.
const LOWER_BIT: u64 = 3;
/// That order swaps neighbouring quarters.
const ORDER: Bits = bits(LOWER_BIT, 1, 0);
/// Line `i` is row `i`.
const ROWS: [Bits; 2] = [ORDER, bits(0, 3, 2)];
/// Line `i` on this side has its sums in register `i / 2` of lanes `16 * (i % 2)` and up. Column
/// `2 * t + c` is put where that is register `4 * lower + 2 * ((t ^ lower) % 2) + c` of lanes
/// `16 * (t / 2)` and up.
const COLUMNS: [Bits; 4] = [ORDER, bits(0, 1, 4), bits(1, 2, 2), bits(LOWER_BIT, 1, 3)];
/// Lane `4 * g + t` first reads the sums of row `g + 8 * (t % 2)`.
const RESULTS: [Bits; 2] = [bits(0, 2, 3), bits(2, 3, 0)];

pub(super) struct Wmma;

impl Wmma {
    pub fn takes(arch: &str, elements: Elements) -> bool {
        arch.starts_with("gfx11") && !matches!(elements, Elements::Tf32 | Elements::F64)
    }
}

impl Multiplier for Wmma {
    /// The sums are one vector.
    fn add(&self, emit: &Emitter<'_>, product: &Product, sums: Option<&[Value]>) -> Vec<Value> {
        let (context, builder) = (emit.module.context, &emit.builder);
        let (is_odd, [upper, lower]) = (emit.lane_has_bit(0), &product.rows);
        let [row, column] = [&ROWS[..], &COLUMNS].map(|it| emit.address(it));
        let (mut rows, mut columns) = (Vec::new(), Vec::new());
        for (word, of_column) in product.column.iter().enumerate() {
            let own = [upper[word], lower[word]];
            for (pair, odd) in [(0, 0), (0, 1), (2, 0), (2, 1)] {
                let lane = |first| emit.after(emit.flip(first, odd as u64), pair);
                let offered = builder.select(is_odd, own[1 - odd], own[odd]);
                rows.push(emit.read(offered, lane(row)));
                columns.push(emit.read(*of_column, lane(column)));
            }
        }

        let ty = emit.sum.vector(8);
        let sums = sums.map_or(ty.zero(), |it| it[0]);
        let intrinsic = |name: &str, operand| {
            let name = format!("llvm.amdgcn.wmma.{name}");
            emit.module.intrinsic(&name, &[ty, operand])
        };
        let (name, number) = match product.elements {
            Elements::Bytes(signed) => {
                let intrinsic = intrinsic("i32.16x16x16.iu8", emit.word.vector(4));
                let flag = |is_set: bool| context.int(1).constant(is_set.into());
                let ([a_is_signed, b_is_signed], clamps) = (signed.map(flag), flag(false));
                let steps = rows.chunks(4).zip(columns.chunks(4));
                return vec![steps.fold(sums, |sums, (row, column)| {
                    let [a, b] = [row, column].map(|it| emit.vector(it));
                    builder.call(intrinsic, &[b_is_signed, b, a_is_signed, a, sums, clamps])
                })];
            }
            Elements::Bf16 => ("f32.16x16x16.bf16", context.int(16)),
            _ => ("f32.16x16x16.f16", context.half()),
        };
        let [a, b] = [rows, columns].map(|mut words| {
            words.resize(8, emit.word.zero());
            emit.bit_cast(emit.vector(&words), number.vector(16))
        });
        vec![builder.call(intrinsic(name, number.vector(16)), &[b, a, sums])]
    }

    fn deliver(&self, emit: &Emitter<'_>, sums: &[Value]) -> [Value; 4] {
        let (is_lower, is_odd) = (emit.lane_has_bit(LOWER_BIT), emit.lane_has_bit(0));
        let first = emit.address(&RESULTS);
        let read = [0, 1, 2, 3].map(|index| {
            let [upper, lower] = [0, 4].map(|order| emit.element(sums[0], order + index));
            let lane = emit.flip(first, (index / 2) << LOWER_BIT);
            emit.read(emit.builder.select(is_lower, lower, upper), lane)
        });
        [0, 1, 2, 3].map(|it| emit.builder.select(is_odd, read[it ^ 2], read[it]))
    }
}
