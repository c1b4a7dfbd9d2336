//! Products with no matrix instruction: each lane fetches its two rows and two columns.

use super::Multiplier;
use super::emitter::{Address, Bits, Emitter, bits};
use super::markers::{Elements, Product};
use crate::llvm::{Block, Opcode, Predicate, Value};

/// The first of the four lanes that hold this lane's rows of A.
const ROW: [Bits; 1] = [bits(2, 4, 2)];
/// The first of the eight that hold its columns of B, in the same warp.
const FIRST_COLUMN: [Bits; 2] = [bits(5, 1, 5), bits(0, 2, 3)];
/// Each of a line's four lanes holds one.
const QUARTERS: u64 = 4;

pub(super) struct Portable {
    /// Whether it only stands in for faster code, whose registers and compile time it should not add
    /// to. Each product is then a loop, shares no exchange, and keeps no address alive outside it.
    is_spare: bool,
    /// Whether an instruction adds the products of four pairs of bytes.
    has_dot: bool,
}

impl Portable {
    pub fn new(arch: &str, is_spare: bool) -> Self {
        let has_dot = !matches!(arch, "gfx900" | "gfx90c" | "gfx1010");
        Self { is_spare, has_dot }
    }

    /// Adds the products of the quarter that these two lanes hold.
    fn add_quarter(
        &self,
        emit: &Emitter<'_>,
        product: &Product,
        [row, first_column]: [Address; 2],
        sums: &[Value],
    ) -> Vec<Value> {
        let dot = match product.elements {
            Elements::Bytes([true, true]) if self.has_dot => Some("llvm.amdgcn.sdot4"),
            Elements::Bytes([false, false]) if self.has_dot => Some("llvm.amdgcn.udot4"),
            _ => None,
        };
        let fetch = |operand, words: &[Value], lane| match dot {
            Some(_) => emit.read_all(words, lane),
            None => emit.numbers(product.elements, operand, &emit.read_all(words, lane)),
        };
        let rows = [0, 1].map(|it| fetch(0, &product.rows[it], row));
        let columns = [0, 4].map(|it| fetch(1, &product.column, emit.after(first_column, it)));
        let add = |(index, sum): (usize, &Value)| {
            let pairs = rows[index / 2].iter().zip(&columns[index % 2]);
            pairs.fold(*sum, |sum, (a, b)| multiply_add(emit, dot, *a, *b, sum))
        };
        Vec::from_iter(sums.iter().enumerate().map(add))
    }

    fn add_in_loop(&self, emit: &Emitter<'_>, product: &Product, sums: &[Value]) -> Vec<Value> {
        let (context, builder) = (emit.module.context, &emit.builder);
        let firsts = [&ROW[..], &FIRST_COLUMN].map(|it| emit.disguise(emit.address(it)));
        let before = Block::split_before(context, emit.marker);
        let carry = |start: &Value| builder.phi(start.ty(), &[(*start, before)]);
        let (quarter, carried) = (
            carry(&emit.word.zero()),
            Vec::from_iter(sums.iter().map(carry)),
        );
        let lanes = firsts.map(|it| emit.further(it, quarter));
        let sums = self.add_quarter(emit, product, lanes, &carried);
        let next = emit.with_constant(Opcode::LLVMAdd, quarter, 1);
        let goes_on = builder.compare(Predicate::LLVMIntNE, next, emit.word.constant(QUARTERS));

        let body = Block::split_before(context, emit.marker);
        body.terminator().erase();
        (context.builder().at_end(body)).branch(goes_on, body, emit.marker.block());
        quarter.add_incoming(next, body);
        (carried.iter().zip(&sums)).for_each(|(phi, sum)| phi.add_incoming(*sum, body));
        sums
    }
}

impl Multiplier for Portable {
    fn add(&self, emit: &Emitter<'_>, product: &Product, sums: Option<&[Value]>) -> Vec<Value> {
        let sums = sums.map_or_else(|| vec![emit.sum.zero(); 4], Vec::from);
        if self.is_spare {
            return self.add_in_loop(emit, product, &sums);
        }
        let firsts = [&ROW[..], &FIRST_COLUMN].map(|it| emit.address(it));
        (0..QUARTERS).fold(sums, |sums, quarter| {
            let lanes = firsts.map(|it| emit.after(it, quarter));
            self.add_quarter(emit, product, lanes, &sums)
        })
    }

    fn deliver(&self, _: &Emitter<'_>, sums: &[Value]) -> [Value; 4] {
        [0, 1, 2, 3].map(|it| sums[it])
    }
}

/// With the intrinsic `dot`, the factors are words of four bytes.
fn multiply_add(emit: &Emitter<'_>, dot: Option<&str>, a: Value, b: Value, sum: Value) -> Value {
    let (module, builder) = (emit.module, &emit.builder);
    if let Some(dot) = dot {
        let clamps = module.context.int(1).zero();
        builder.call(module.intrinsic(dot, &[]), &[a, b, sum, clamps])
    } else if emit.sum.is_float() {
        builder.call(module.intrinsic("llvm.fma", &[emit.sum]), &[a, b, sum])
    } else {
        builder.binary(Opcode::LLVMAdd, builder.binary(Opcode::LLVMMul, a, b), sum)
    }
}
