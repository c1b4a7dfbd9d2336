//! Gives an old value in the form that is needed: as its first lane, or as a vector.

use super::Widener;
use crate::back::cpu::waves::LANES;
use crate::back::cpu::waves::variation::{
    POINTER_CASTS, RESIZES, extreme, integer_operation, local_stride,
};
use crate::llvm::Opcode::*;
use crate::llvm::Predicate::*;
use crate::llvm::{Type, Value};
use std::collections::HashSet;

/// How many numbers a thread's value has.
pub(super) fn count(ty: Type) -> usize {
    ty.lanes().map_or(1, |(_, count)| count as usize)
}

/// The vector that has the first lane's numbers, then the second's, and so on.
pub(super) fn widened(ty: Type) -> Type {
    ty.lane().vector((LANES * count(ty)) as u32)
}

/// Whether [`widened`] can take it, and lies in memory as an array does. That of `i1` is converted.
pub(super) fn has_vector(ty: Type) -> bool {
    let is_bytes = matches!(ty.lane().number_bits(), Some(8 | 16 | 32 | 64));
    // A larger one would want more alignment than the slots have.
    is_bytes && ty.number_bits() <= Some(256) || ty.is_pointer() || ty.int_bits() == Some(1)
}

impl Widener<'_> {
    /// The first lane of a value with a pattern, and the vector of any other.
    pub(super) fn get(&mut self, value: Value) -> Value {
        let Some(&new) = self.values.get(&value) else {
            return value;
        };
        if !new.is_instruction()
            || !value.is_instruction()
            || value.is(LLVMAlloca)
            || value.block() == self.cfg.blocks[self.number]
        {
            return new;
        }
        let known = self.homes.iter().find(|it| it.0 == value).map(|it| it.1);
        let home = known.unwrap_or_else(|| self.local(new.ty()));
        self.homes.extend(known.is_none().then_some((value, home)));
        self.builder().load(new.ty(), home)
    }

    /// Works out the first lane of an instruction with a pattern. That lane may be absent, so
    /// promises not to overflow are dropped.
    pub(super) fn first_lane(&mut self, instruction: Value) -> Option<Value> {
        let (pattern, ty) = (self.variation.pattern(instruction)?, instruction.ty());
        if let Some(values) = pattern.values().filter(|_| ty.int_bits().is_some()) {
            return Some(ty.constant(values[0]));
        } else if instruction.is(LLVMAlloca) {
            let bytes = local_stride(self.module, instruction) * LANES as u64;
            let copies = self.local(self.module.context.int(8).array(bytes));
            copies.set_alignment(instruction.alignment());
            return Some(copies);
        }
        let old = instruction.operands();
        let operands = Vec::from_iter(old.iter().map(|it| self.get(*it)));
        let builder = self.builder();
        let casts = [RESIZES, POINTER_CASTS].concat();
        Some(if let Some(read) = self.read(instruction, &operands) {
            read
        } else if old.iter().all(|it| self.variation.is_uniform(*it)) {
            builder.copy(instruction, &operands)
        } else if let Some(opcode) = integer_operation(instruction) {
            builder.binary(opcode, operands[0], operands[1])
        } else if let Some(opcode) = instruction.opcode_among(&casts) {
            builder.cast(opcode, operands[0], ty)
        } else if instruction.is(LLVMGetElementPtr) {
            builder.any_element(
                instruction.source_element_type(),
                operands[0],
                &operands[1..],
            )
        } else if instruction.is(LLVMICmp) {
            builder.compare(instruction.predicate(), operands[0], operands[1])
        } else {
            builder.copy(instruction, &operands)
        })
    }

    /// `None` if it cannot be one.
    pub(super) fn vector(&mut self, value: Value) -> Option<Value> {
        let Some(pattern) = self.variation.pattern(value) else {
            return Some(self.get(value));
        };
        has_vector(value.ty()).then_some(())?;
        if !pattern.is_proved {
            return self.operate(value);
        }
        let (first, builder) = (self.get(value), self.builder());
        let (count, ty) = (count(value.ty()), self.offset_type(value));
        let repeated = || match first.ty().is_vector() {
            true => builder.shuffle(&[first], (0..LANES * count).map(|it| it % count)),
            false => builder.splat(first, LANES),
        };
        if pattern.is_uniform() {
            return Some(repeated());
        }
        let offsets = Value::vector(&pattern.offsets.map(|it| ty.signed_constant(it)));
        Some(self.advanced(
            if first.ty().is_pointer() {
                first
            } else {
                repeated()
            },
            offsets,
        ))
    }

    pub(super) fn offset_type(&self, value: Value) -> Type {
        self.module.context.int(value.ty().int_bits().unwrap_or(64))
    }

    /// A number plus an offset, or a pointer plus that many bytes.
    pub(super) fn advanced(&self, start: Value, offset: Value) -> Value {
        match start.ty().is_pointer() {
            true => (self.builder()).any_element(self.module.context.int(8), start, &[offset]),
            false => self.builder().binary(LLVMAdd, start, offset),
        }
    }

    /// The lanes with the least offset and the greatest, if the value has a pattern.
    pub(super) fn ends(&mut self, value: Value) -> Option<[Value; 2]> {
        let (extent, ty) = (
            self.variation.pattern(value)?.extent(),
            self.offset_type(value),
        );
        let first = self.get(value);
        Some(extent.map(|offset| self.advanced(first, ty.signed_constant(offset))))
    }

    /// Whether these values have their patterns this time.
    pub(super) fn check(&mut self, values: &[Value]) -> Value {
        let mut holds = self.module.context.int(1).constant(1);
        let (mut pending, mut seen) = (values.to_vec(), HashSet::new());
        while let Some(value) = pending.pop() {
            if self
                .variation
                .pattern(value)
                .is_some_and(|it| !it.is_proved)
                && seen.insert(value)
            {
                pending.extend(value.operands());
                if let Some(condition) = self.condition_of(value) {
                    holds = self.builder().binary(LLVMAnd, holds, condition);
                }
            }
        }
        holds
    }

    /// What an instruction's pattern rests on, besides its operands'.
    fn condition_of(&mut self, value: Value) -> Option<Value> {
        if let Some(predicate) = extreme(value) {
            let side = u32::from(self.variation.is_uniform(value.operand(0)));
            let [always, _] =
                self.compare_ends(value.operand(side), predicate, value.operand(1 - side))?;
            return Some(always);
        }
        let opcode = value.opcode_among(&[LLVMZExt, LLVMSExt, LLVMSDiv, LLVMSRem])?;
        let (operand, first) = (value.operand(0), self.get(value.operand(0)));
        if matches!(opcode, LLVMSDiv | LLVMSRem) {
            return Some(self.builder().compare(LLVMIntSGE, first, first.ty().zero()));
        }
        // Neither end may have wrapped on its way from the first lane.
        let in_order = if opcode == LLVMSExt {
            LLVMIntSLE
        } else {
            LLVMIntULE
        };
        let ([low, high], builder) = (self.ends(operand)?, self.builder());
        let [below, above] =
            [(low, first), (first, high)].map(|(a, b)| builder.compare(in_order, a, b));
        Some(builder.binary(LLVMAnd, below, above))
    }

    /// Takes `yes` in the lanes whose bits are set, and `no` in the others.
    pub(super) fn blend(&self, lanes: Value, yes: Value, no: Value) -> Value {
        let (builder, bits) = (self.builder(), widened(self.module.context.int(1)));
        self.choose(builder.cast(LLVMBitCast, lanes, bits), yes, no)
    }

    /// A `select` with one condition for each lane, however many numbers that has.
    pub(super) fn choose(&self, conditions: Value, yes: Value, no: Value) -> Value {
        let (builder, numbers) = (self.builder(), count(yes.ty()));
        let conditions = match numbers / LANES {
            1 => conditions,
            each => builder.shuffle(&[conditions], (0..numbers).map(|it| it / each)),
        };
        builder.select(conditions, yes, no)
    }
}
