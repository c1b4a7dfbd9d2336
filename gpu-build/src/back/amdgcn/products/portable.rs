//! Products with no matrix instruction: each lane fetches its two rows and two columns.

use super::Multiplier;
use super::emitter::{Bits, Emitter, bits};
use super::markers::Product;
use crate::llvm::{Opcode, Value};

/// The first of the four lanes that hold this lane's rows of A.
const ROW: [Bits; 1] = [bits(2, 4, 2)];
/// The first of the eight that hold its columns of B, in the same warp.
const FIRST_COLUMN: [Bits; 2] = [bits(5, 1, 5), bits(0, 2, 3)];

pub(super) struct Portable {
    /// Whether it only stands in for faster code, whose registers it should not add to. Its
    /// products then share no exchange, and keep no address alive outside them.
    pub is_spare: bool,
}

impl Multiplier for Portable {
    fn add(&self, emit: &Emitter<'_>, product: &Product, sums: Option<&[Value]>) -> Vec<Value> {
        let mut sums = sums.map_or_else(|| vec![emit.sum.zero(); 4], Vec::from);
        let [row, first_column] = [&ROW[..], &FIRST_COLUMN].map(|it| match self.is_spare {
            true => emit.disguise(emit.address(it)),
            false => emit.address(it),
        });
        for quarter in 0..4 {
            let fetch = |operand, words: &[Value], lane| {
                emit.numbers(product.elements, operand, &emit.read_all(words, lane))
            };
            let rows = [0, 1].map(|it| fetch(0, &product.rows[it], emit.after(row, quarter)));
            let columns =
                [0, 4].map(|it| fetch(1, &product.column, emit.after(first_column, it + quarter)));
            for (index, sum) in sums.iter_mut().enumerate() {
                for (a, b) in rows[index / 2].iter().zip(&columns[index % 2]) {
                    *sum = multiply_add(emit, *a, *b, *sum);
                }
            }
        }
        sums
    }

    fn deliver(&self, _: &Emitter<'_>, sums: &[Value]) -> [Value; 4] {
        [0, 1, 2, 3].map(|it| sums[it])
    }
}

fn multiply_add(emit: &Emitter<'_>, a: Value, b: Value, sum: Value) -> Value {
    let builder = &emit.builder;
    match emit.sum.is_float() {
        true => builder.call(emit.module.intrinsic("llvm.fma", &[emit.sum]), &[a, b, sum]),
        false => builder.binary(Opcode::LLVMAdd, builder.binary(Opcode::LLVMMul, a, b), sum),
    }
}
