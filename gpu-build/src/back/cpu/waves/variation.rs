//! Proves how each value varies across the lanes of a wave, and which branches may part them.
//!
//! What it says of a value holds among the lanes that compute it together. The step's loops must be
//! in LLVM's simple and closed forms, so that a value leaves a loop only through a phi.

use super::LANES;
use super::divergence::Divergence;
use super::exchanges::{BALLOT, READ};
use super::launch::LANE;
use super::pattern::Pattern;
use super::widen::is_lanewise;
use crate::llvm::Opcode::{self, *};
use crate::llvm::Predicate::{self, *};
use crate::llvm::{Cfg, Module, Type, Value};
use std::collections::HashMap;

/// A value whose pattern is not proved is worked out again at each use, from this many instructions.
const MOST_UNPROVED: usize = 12;

pub(super) const DIVISIONS: [Opcode; 4] = [LLVMUDiv, LLVMSDiv, LLVMURem, LLVMSRem];
const OTHER_INTEGER_OPERATIONS: [Opcode; 9] = [
    LLVMAdd, LLVMSub, LLVMMul, LLVMShl, LLVMLShr, LLVMAShr, LLVMAnd, LLVMOr, LLVMXor,
];
pub(super) const RESIZES: [Opcode; 3] = [LLVMZExt, LLVMSExt, LLVMTrunc];
pub(super) const POINTER_CASTS: [Opcode; 3] = [LLVMAddrSpaceCast, LLVMPtrToInt, LLVMIntToPtr];

pub(super) struct Variation {
    /// `None` for a value of which nothing is known.
    patterns: HashMap<Value, Option<Pattern>>,
    pub divergence: Divergence,
}

impl Variation {
    pub fn of(module: &Module<'_>, cfg: &Cfg) -> Self {
        let contents = Vec::from_iter(cfg.blocks.iter().map(|block| block.instructions()));
        let mut this = Self {
            patterns: HashMap::new(),
            divergence: Divergence::new(cfg),
        };
        // It starts from the best that a loop's phis could be, and they only get worse.
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (number, instructions) in contents.iter().enumerate() {
                for &value in instructions {
                    let pattern = match value.is(LLVMPHI) {
                        true if this.divergence.joins[number] => None,
                        true => this.of_phi(value),
                        false => this.derive(module, value),
                    };
                    has_changed |= this.patterns.insert(value, pattern) != Some(pattern);
                }
                if (cfg.blocks[number].condition()).is_some_and(|it| !this.is_uniform(it)) {
                    has_changed |= this.divergence.add_branch(cfg, number);
                }
            }
            has_changed &= !cfg.loops.is_empty();
        }
        this
    }

    pub fn pattern(&self, value: Value) -> Option<Pattern> {
        let bits = width(value.ty()).unwrap_or(64);
        match (self.patterns.get(&value), value.as_int()) {
            (Some(pattern), _) => *pattern,
            (None, Some(number)) => Some(Pattern::constant(bits, [number; LANES])),
            (None, None) => Some(Pattern::uniform(bits)),
        }
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        (self.patterns.get(&value)).is_none_or(|it| it.as_ref().is_some_and(Pattern::is_uniform))
    }

    fn of_phi(&self, phi: Value) -> Option<Pattern> {
        let inputs = phi.operands().into_iter().chain([phi]);
        let seen = inputs.filter(|it| !it.is_instruction() || self.patterns.contains_key(it));
        let mut patterns = seen.map(|it| self.pattern(it));
        let first = patterns.next()??;
        patterns.try_fold(first.meet(&first)?, |all, next| all.meet(&next?))
    }

    fn derive(&self, module: &Module<'_>, value: Value) -> Option<Pattern> {
        let uniform = Pattern::uniform(width(value.ty()).unwrap_or(64));
        if value.calls_function(LANE) {
            return Some(Pattern::constant(32, std::array::from_fn(|it| it as u64)));
        } else if value.calls_function(BALLOT) {
            return Some(uniform);
        } else if value.is(LLVMAlloca) {
            return Some(Pattern::elements(local_stride(module, value)));
        } else if value.ty().is_void() || is_by_thread(value) {
            return None;
        }
        let has_uniform_operands = || value.operands().into_iter().all(|it| self.is_uniform(it));
        let is_worth_checking =
            |it: &Pattern| it.is_proved || self.unproved_size(value) <= MOST_UNPROVED;
        (self.by_rule(module, value).filter(is_worth_checking))
            .or_else(|| self.by_evaluation(module, value))
            .or_else(|| has_uniform_operands().then_some(uniform))
    }

    /// How many instructions lie between a value and those whose patterns are proved.
    fn unproved_size(&self, value: Value) -> usize {
        let is_unproved = |it: &Value| self.pattern(*it).is_some_and(|it| !it.is_proved);
        let operands = value.operands().into_iter().filter(is_unproved);
        1 + operands.map(|it| self.unproved_size(it)).sum::<usize>()
    }

    fn by_rule(&self, module: &Module<'_>, value: Value) -> Option<Pattern> {
        let bits = width(value.ty())?;
        let operand = |index| {
            let operand = value.operand(index);
            width(operand.ty()).and_then(|_| self.pattern(operand))
        };
        if let Some(opcode) = integer_operation(value) {
            operand(0)?.binary(opcode, &operand(1)?)
        } else if let Some(opcode) = value.opcode_among(&RESIZES) {
            Some(operand(0)?.resized(opcode, bits))
        } else if value.is(LLVMFreeze) || value.opcode_among(&POINTER_CASTS).is_some() {
            operand(0).filter(|_| width(value.operand(0).ty()) == Some(bits))
        } else if value.is(LLVMSelect) && self.is_uniform(value.operand(0)) {
            operand(1)?.meet(&operand(2)?)
        } else if extreme(value).is_some() {
            // An index that is kept in range mostly is in range.
            let side = (0..2).find(|side| !self.is_uniform(value.operand(*side)))?;
            let is_clamp = operand(1 - side)?.is_uniform()
                && operand(side)?
                    .values()
                    .and(operand(1 - side)?.number())
                    .is_none();
            operand(side).filter(|_| is_clamp).map(Pattern::unproved)
        } else if value.is(LLVMICmp) {
            let (left, right, predicate) = (operand(0)?, operand(1)?, value.predicate());
            (left.compares_alike(predicate, &right)
                || right.compares_alike(swapped(predicate), &left))
            .then(|| Pattern::uniform(1))
        } else if value.is(LLVMGetElementPtr) {
            let mut address = operand(0)?.plus(&Pattern::uniform(64));
            for (index, size) in module.offset_parts(value)?.0 {
                if !self.is_uniform(index) {
                    let index = self
                        .pattern(index)
                        .filter(|_| width(index.ty()) == Some(64))?;
                    address = address.plus(&index.times(size));
                }
            }
            Some(address)
        } else {
            None
        }
    }

    /// Works out each lane of a value that depends only on the lane's number.
    fn by_evaluation(&self, module: &Module<'_>, value: Value) -> Option<Pattern> {
        let bits = value.ty().int_bits().filter(|bits| *bits <= 64)?;
        let operands = match value.callee() {
            Some(_) => value.arguments(),
            None => value.operands(),
        };
        let tables = operands.iter().map(|it| self.pattern(*it)?.values());
        let tables: Vec<_> = tables.collect::<Option<_>>()?;
        let extreme = extreme(value);
        // A builder folds constants, and so inserts nothing.
        let (builder, mut lanes) = (module.context.builder(), [0; LANES]);
        for (lane, result) in lanes.iter_mut().enumerate() {
            let of = |index: usize| operands[index].ty().constant(tables[index][lane]);
            let folded = if let Some(opcode) = integer_operation(value) {
                builder.binary(opcode, of(0), of(1))
            } else if value.is(LLVMICmp) {
                builder.compare(value.predicate(), of(0), of(1))
            } else if value.is(LLVMSelect) {
                builder.select(of(0), of(1), of(2))
            } else {
                builder.select(builder.compare(extreme?, of(0), of(1)), of(0), of(1))
            };
            *result = folded.as_int()?;
        }
        Some(Pattern::constant(bits, lanes))
    }
}

/// Of an integer or a pointer that a pattern can describe.
fn width(ty: Type) -> Option<u32> {
    let bits = ty.int_bits().filter(|bits| *bits <= 64);
    bits.or(ty.is_pointer().then_some(64))
}

/// The same comparison, for operands that have changed places.
pub(super) fn swapped(predicate: Predicate) -> Predicate {
    let pairs = [
        [LLVMIntULT, LLVMIntUGT],
        [LLVMIntULE, LLVMIntUGE],
        [LLVMIntSLT, LLVMIntSGT],
        [LLVMIntSLE, LLVMIntSGE],
    ];
    match pairs.into_iter().find(|pair| pair.contains(&predicate)) {
        Some([less, greater]) if predicate == less => greater,
        Some([less, _]) => less,
        None => predicate,
    }
}

/// For a minimum or a maximum, how the operand that it picks compares with the other.
pub(super) fn extreme(value: Value) -> Option<Predicate> {
    let name = value.callee()?.name();
    match name.get(..10)? {
        "llvm.smin." => Some(LLVMIntSLE),
        "llvm.smax." => Some(LLVMIntSGE),
        "llvm.umin." => Some(LLVMIntULE),
        "llvm.umax." => Some(LLVMIntUGE),
        _ => None,
    }
}

/// An `or` of bits that cannot overlap counts as a sum.
pub(super) fn integer_operation(value: Value) -> Option<Opcode> {
    match value.opcode_among(&OTHER_INTEGER_OPERATIONS) {
        Some(LLVMOr) if value.is_disjoint() => Some(LLVMAdd),
        opcode => opcode.or_else(|| value.opcode_among(&DIVISIONS)),
    }
}

/// The bytes from one lane's copy of a local variable to the next one's.
pub(super) fn local_stride(module: &Module<'_>, alloca: Value) -> u64 {
    let count = alloca.operand(0).as_int().unwrap_or(0);
    let size = module
        .size_of(alloca.allocated_type())
        .saturating_mul(count);
    size.clamp(1, u32::MAX.into())
        .next_multiple_of(alloca.alignment())
}

/// Whether each thread must carry it out for itself, even if all have the same operands.
pub(super) fn is_by_thread(instruction: Value) -> bool {
    if let Some((address, _)) = instruction.access() {
        let object = address.underlying_object();
        let is_threads_own = object.is_variable() && object.is_thread_local();
        return instruction.is_volatile() || instruction.is_atomic() || is_threads_own;
    }
    match instruction.callee() {
        Some(_) => !instruction.calls_function(READ) && !is_lanewise(instruction),
        None => (instruction.opcode_among(&[LLVMAtomicRMW, LLVMAtomicCmpXchg])).is_some(),
    }
}
