//! Addresses that move by the same step on each trip of a loop.
//!
//! All arithmetic here is modulo 2^32. That is enough to know an alignment, and to rule out an
//! overlap, and it makes overflows and extensions harmless.

use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Module, Value};
use crate::passes::tune::loop_copy::Loop;

/// How many operations to look through.
const DEPTH: u32 = 10;

/// Multiples of integers and pointers, and a constant.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Sum {
    pub terms: Vec<(Value, u32)>,
    pub constant: u32,
}

impl Sum {
    fn of(module: &Module<'_>, value: Value) -> Option<Self> {
        let mut sum = Self::default();
        sum.add(module, value, 1, DEPTH)?;
        Some(sum)
    }

    fn add(&mut self, module: &Module<'_>, value: Value, times: u32, depth: u32) -> Option<()> {
        if let Some(number) = value.as_signed_int() {
            self.add_constant(number as u32, times);
            return Some(());
        }
        if !value.ty().is_pointer() && value.ty().int_bits()? < 32 {
            return None;
        }
        match parts_of(module, value).filter(|_| depth > 0) {
            Some((parts, constant)) => {
                self.add_constant(constant, times);
                for (part, factor) in parts {
                    self.add(module, part, times.wrapping_mul(factor), depth - 1)?;
                }
            }
            None => self.add_term(value, times),
        }
        Some(())
    }

    fn add_constant(&mut self, number: u32, times: u32) {
        self.constant = self.constant.wrapping_add(number.wrapping_mul(times));
    }

    fn add_term(&mut self, value: Value, times: u32) {
        match self.terms.iter_mut().find(|(known, _)| *known == value) {
            Some((_, factor)) => *factor = factor.wrapping_add(times),
            None => self.terms.push((value, times)),
        }
    }

    pub fn is_multiple_of(&self, power_of_two: u32) -> bool {
        let factors = self.terms.iter().map(|(_, factor)| *factor);
        let mut numbers = factors.chain([self.constant]);
        numbers.all(|number| number.is_multiple_of(power_of_two))
    }

    /// Whether they differ by a constant.
    pub fn has_terms_of(&self, other: &Self) -> bool {
        self.terms.len() == other.terms.len()
            && self.terms.iter().all(|term| other.terms.contains(term))
    }

    /// Leaves out the constant.
    pub fn build_terms(&self, module: &Module<'_>, builder: &Builder<'_>) -> Value {
        let word = module.context.int(32);
        let total = self.terms.iter().fold(word.zero(), |so_far, (value, by)| {
            let low = match value.ty().is_pointer() {
                true => builder.cast(LLVMPtrToInt, *value, word),
                false => builder.resize(*value, word),
            };
            let multiple = builder.binary(LLVMMul, low, word.constant((*by).into()));
            builder.binary(LLVMAdd, so_far, multiple)
        });
        // The address of an access that does not happen may be poison.
        builder.freeze(total)
    }
}

/// The values of which this one adds up multiples, and a constant.
fn parts_of(module: &Module<'_>, value: Value) -> Option<(Vec<(Value, u32)>, u32)> {
    let opcodes = [
        LLVMGetElementPtr,
        LLVMAdd,
        LLVMSub,
        LLVMOr,
        LLVMMul,
        LLVMShl,
        LLVMSExt,
        LLVMZExt,
        LLVMTrunc,
    ];
    let opcode = value
        .opcode_among(&opcodes)
        .filter(|_| value.is_instruction())?;
    let first = value.operand(0);
    let number = || value.operand(1).as_signed_int().map(|it| it as u32);
    let parts = match opcode {
        LLVMGetElementPtr => {
            let (multiples, constant) = module.offset_parts(value)?;
            let multiples = multiples.into_iter().map(|(it, by)| (it, by as u32));
            let parts = [(first, 1)].into_iter().chain(multiples).collect();
            return Some((parts, constant as u32));
        }
        LLVMOr if !value.is_disjoint() => return None,
        LLVMAdd | LLVMOr => vec![(first, 1), (value.operand(1), 1)],
        LLVMSub => vec![(first, 1), (value.operand(1), u32::MAX)],
        LLVMMul => vec![(first, number()?)],
        LLVMShl => vec![(first, 1u32.checked_shl(number()?).unwrap_or(0))],
        _ if first.ty().int_bits()? < 32 => return None,
        _ => vec![(first, 1)],
    };
    Some((parts, 0))
}

/// `start + trip * step`. Both consist of values from before the loop.
#[derive(Clone)]
pub(super) struct Address {
    pub start: Sum,
    pub step: Sum,
}

impl Address {
    pub fn new(module: &Module<'_>, body: &Loop, pointer: Value) -> Option<Self> {
        let whole = Sum::of(module, pointer)?;
        let (mut start, mut step) = (Sum::default(), Sum::default());
        start.constant = whole.constant;
        for (value, times) in whole.terms {
            if !body.contains(value) {
                start.add_term(value, times);
                continue;
            }
            if !value.is(LLVMPHI) || value.block() != body.blocks[0] {
                return None;
            }
            let (first, next) = match value.incoming()[..] {
                [(first, from), (next, _)] | [(next, _), (first, from)] if from == body.before => {
                    (first, next)
                }
                _ => return None,
            };
            start.add(module, first, times, DEPTH)?;
            step.add(module, next, times, DEPTH)?;
            step.add_term(value, times.wrapping_neg());
        }
        step.terms.retain(|(_, factor)| *factor != 0);
        let is_steady = step.terms.iter().all(|(value, _)| !body.contains(*value));
        is_steady.then_some(Self { start, step })
    }

    pub fn moves_with(&self, other: &Self) -> bool {
        self.step.constant == other.step.constant && self.step.has_terms_of(&other.step)
    }
}
