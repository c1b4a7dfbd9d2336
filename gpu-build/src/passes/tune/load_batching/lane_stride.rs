//! Loads whose lanes walk down a column, as in `x[i * columns]` with `i` from `threadIdx.x`.
//!
//! If the rows are long, one such load already asks for 32 cache lines. More at once only crowd out
//! the lines that the blocks of the next columns are about to read.

use super::shape::Loop;
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Context, Module, Predicate, Value};

/// Lanes that are this far apart share no cache line.
const LINE_BYTES: u64 = 128;
/// How many operations to look through.
const DEPTH: u32 = 6;

/// The distance between neighbouring lanes is `elements` times `element_bytes`.
pub(super) struct LaneStride {
    elements: Value,
    element_bytes: u64,
}

impl LaneStride {
    pub fn of(module: &Module<'_>, shape: &Loop, address: Value) -> Option<Self> {
        if !shape.contains(address) || !address.is(LLVMGetElementPtr) {
            return None;
        }
        let (multiples, _) = module.offset_parts(address)?;
        let own = multiples.into_iter().find_map(|(index, element_bytes)| {
            let elements = search(index, DEPTH, &|it| factor_of_lane(shape, it))?;
            Some(Self {
                elements,
                element_bytes,
            })
        });
        own.or_else(|| Self::of(module, shape, address.operand(0)))
    }

    pub fn is_short(&self, context: &Context, builder: &Builder<'_>) -> Value {
        let word = context.int(32);
        let elements = builder.freeze(builder.resize(self.elements, word));
        let least = word.constant(LINE_BYTES.div_ceil(self.element_bytes.max(1)));
        builder.compare(Predicate::LLVMIntULT, elements, least)
    }
}

/// What multiplies a counter that starts at the thread's index, if it is the same on each trip.
fn factor_of_lane(shape: &Loop, product: Value) -> Option<Value> {
    if !shape.contains(product) || !product.is(LLVMMul) {
        return None;
    }
    let lane = |it: Value| {
        it.calls_function("llvm.nvvm.read.ptx.sreg.tid.x")
            .then_some(it)
    };
    let (a, b) = (product.operand(0), product.operand(1));
    let (counter, factor) = if shape.contains(a) { (a, b) } else { (b, a) };
    search(counter, DEPTH, &lane)?;
    (!shape.contains(factor)).then_some(factor)
}

/// Looks among the terms of a sum.
fn search(value: Value, depth: u32, find: &dyn Fn(Value) -> Option<Value>) -> Option<Value> {
    if !value.is_instruction() || depth == 0 {
        return None;
    }
    find(value).or_else(|| {
        value.opcode_among(&[LLVMAdd, LLVMOr, LLVMAnd, LLVMSExt, LLVMZExt, LLVMPHI])?;
        let mut terms = value.operands().into_iter();
        terms.find_map(|term| search(term, depth - 1, find))
    })
}
