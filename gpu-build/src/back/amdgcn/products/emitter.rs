//! The steps that every way to multiply is written with.

use super::markers::Elements;
use crate::llvm::{Builder, Module, Opcode, Predicate, Type, Value};
use std::cell::RefCell;
use std::collections::HashMap;

/// NVIDIA's products give no other NaN.
const NAN: u64 = 0x7fff_ffff;

/// Some bits of a lane's own number, and their place in the number of the lane that it reads.
#[derive(Clone, Copy)]
pub(super) struct Bits {
    pub from: u64,
    pub count: u64,
    pub to: u64,
}

pub(super) const fn bits(from: u64, count: u64, to: u64) -> Bits {
    Bits { from, count, to }
}

/// Four times a lane's number, as `ds_bpermute` takes it.
#[derive(Clone, Copy)]
pub(super) struct Address(Value);

/// The lane's number, and the arithmetic on it that a run of products has in common.
pub(super) struct Lanes {
    own: Value,
    known: RefCell<HashMap<(u32, Value, Value), Value>>,
}

impl Lanes {
    pub fn before(module: &Module<'_>, first: Value, wave_size: u32) -> Self {
        let (builder, word) = (
            module.context.builder().before(first),
            module.context.int(32),
        );
        let halves = ["llvm.amdgcn.mbcnt.lo", "llvm.amdgcn.mbcnt.hi"].into_iter();
        let count =
            |below, half| builder.call(module.intrinsic(half, &[]), &[word.all_ones(), below]);
        let own = halves
            .take(wave_size as usize / 32)
            .fold(word.zero(), count);
        let known = RefCell::default();
        Self { own, known }
    }
}

pub(super) struct Emitter<'a> {
    pub module: &'a Module<'a>,
    /// It adds code ahead of the marker.
    pub builder: Builder<'a>,
    pub marker: Value,
    /// The type of the product's sums.
    pub sum: Type,
    pub word: Type,
    lanes: &'a Lanes,
}

impl<'a> Emitter<'a> {
    /// The products that share `lanes` must come in their order, with no branch around any.
    pub fn before(module: &'a Module<'a>, marker: Value, lanes: &'a Lanes) -> Self {
        Self {
            module,
            builder: module.context.builder().before(marker),
            marker,
            sum: marker.ty().lane(),
            word: module.context.int(32),
            lanes,
        }
    }

    fn once(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        let mut known = self.lanes.known.borrow_mut();
        let result = known.entry((opcode as u32, left, right));
        *result.or_insert_with(|| self.builder.binary(opcode, left, right))
    }

    pub fn with_constant(&self, opcode: Opcode, value: Value, constant: u64) -> Value {
        self.once(opcode, value, value.ty().constant(constant))
    }

    pub fn bit_cast(&self, value: Value, ty: Type) -> Value {
        self.builder.cast(Opcode::LLVMBitCast, value, ty)
    }

    pub fn lane_has_bit(&self, bit: u64) -> Value {
        let masked = self.with_constant(Opcode::LLVMAnd, self.lanes.own, 1 << bit);
        self.builder
            .compare(Predicate::LLVMIntNE, masked, self.word.zero())
    }

    /// The lane whose number is made of these bits. Those that come to one place are XORed.
    pub fn address(&self, parts: &[Bits]) -> Address {
        let place = |part: &Bits| {
            let shifted = self.with_constant(Opcode::LLVMLShr, self.lanes.own, part.from);
            let field = self.with_constant(Opcode::LLVMAnd, shifted, (1 << part.count) - 1);
            self.with_constant(Opcode::LLVMShl, field, part.to + 2)
        };
        let join = |all, part| self.once(Opcode::LLVMXor, all, part);
        Address(parts.iter().map(place).fold(self.word.zero(), join))
    }

    /// The lane whose number differs in these bits.
    pub fn flip(&self, lane: Address, bits: u64) -> Address {
        Address(self.with_constant(Opcode::LLVMXor, lane.0, 4 * bits))
    }

    /// A lane further on.
    pub fn after(&self, lane: Address, lanes: u64) -> Address {
        Address(self.with_constant(Opcode::LLVMAdd, lane.0, 4 * lanes))
    }

    /// The same where the distance is not a constant.
    pub fn further(&self, lane: Address, lanes: Value) -> Address {
        let bytes = self.with_constant(Opcode::LLVMShl, lanes, 2);
        Address(self.builder.binary(Opcode::LLVMAdd, lane.0, bytes))
    }

    /// The same lane, though no later pass can tell.
    pub fn disguise(&self, lane: Address) -> Address {
        Address(self.builder.disguise(lane.0, "=v,0"))
    }

    /// Another lane's word or sum.
    pub fn read(&self, value: Value, lane: Address) -> Value {
        if value.is_constant() {
            return value;
        }
        let permute = self.module.intrinsic("llvm.amdgcn.ds.bpermute", &[]);
        let read = |word| self.builder.call(permute, &[lane.0, word]);
        let moved = if value.ty().is_double() {
            let words = self.bit_cast(value, self.word.vector(2));
            self.vector(&[0, 1].map(|it| read(self.element(words, it))))
        } else {
            read(self.bit_cast(value, self.word))
        };
        self.bit_cast(moved, value.ty())
    }

    pub fn read_all(&self, words: &[Value], lane: Address) -> Vec<Value> {
        Vec::from_iter(words.iter().map(|word| self.read(*word, lane)))
    }

    pub fn vector(&self, elements: &[Value]) -> Value {
        let empty = elements[0].ty().vector(elements.len() as u32).undefined();
        (0..).zip(elements).fold(empty, |vector, (index, it)| {
            self.builder
                .insert_lane(vector, *it, self.word.constant(index))
        })
    }

    pub fn element(&self, vector: Value, index: u64) -> Value {
        self.builder.extract_lane(vector, self.word.constant(index))
    }

    /// The numbers in some words of A, which is operand 0, or of B. They have the type of the sums.
    pub fn numbers(&self, elements: Elements, operand: usize, words: &[Value]) -> Vec<Value> {
        use Opcode::*;
        let context = self.module.context;
        let split = |ty: Type, count: u32, widen: &dyn Fn(Value) -> Value| {
            let all = self.bit_cast(self.vector(words), ty.vector(count * words.len() as u32));
            let indices = 0..u64::from(count) * words.len() as u64;
            Vec::from_iter(indices.map(|index| widen(self.element(all, index))))
        };
        let extend = |opcode, number| self.builder.cast(opcode, number, self.sum);
        match elements {
            Elements::F16 => split(context.half(), 2, &|it| extend(LLVMFPExt, it)),
            Elements::Bf16 => split(context.int(16), 2, &|it| {
                let word = self.builder.resize(it, self.word);
                extend(LLVMBitCast, self.with_constant(LLVMShl, word, 16))
            }),
            Elements::Tf32 => split(self.sum, 1, &|it| it),
            Elements::F64 => vec![self.bit_cast(self.vector(words), self.sum)],
            Elements::Bytes(signed) => {
                let opcode = if signed[operand] { LLVMSExt } else { LLVMZExt };
                split(context.int(8), 4, &|it| extend(opcode, it))
            }
        }
    }

    /// An element of the result.
    pub fn accumulate(&self, c: Value, sum: Value) -> Value {
        if self.sum == self.word {
            return self.builder.binary(Opcode::LLVMAdd, c, sum);
        }
        // A sum starts at +0, so it is never -0.
        let total = match c == self.sum.zero() {
            true => sum,
            false => self.builder.binary(Opcode::LLVMFAdd, c, sum),
        };
        if self.sum.is_double() {
            return total;
        }
        let nan = self.bit_cast(self.word.constant(NAN), self.sum);
        self.builder.select(self.builder.is_nan(total), nan, total)
    }
}
