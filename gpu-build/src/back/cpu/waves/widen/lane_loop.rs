//! Runs instructions as they are, for one lane after another.

use super::Widener;
use super::values::{count, has_vector, widened};
use crate::llvm::Opcode::*;
use crate::llvm::Predicate::LLVMIntNE;
use crate::llvm::{Type, Value};
use std::collections::HashMap;

impl Widener<'_> {
    /// Runs `instructions` in the lanes of `mask`, which are not none, and gives the vectors of
    /// `results`. `None` if a value that enters or leaves cannot be a vector.
    pub(super) fn by_lane(
        &mut self,
        instructions: &[Value],
        results: &[Value],
        mask: Value,
    ) -> Option<Vec<Value>> {
        let (context, mut in_use) = (self.module.context, Vec::new());
        let mut inputs: Vec<(Value, Value)> = Vec::new();
        for operand in instructions.iter().flat_map(|it| it.operands()) {
            let is_seen =
                instructions.contains(&operand) || inputs.iter().any(|it| it.0 == operand);
            if !is_seen && self.variation.pattern(operand).is_none() {
                let (buffer, vector) = (self.buffer(operand.ty(), &mut in_use)?, self.get(operand));
                let builder = self.builder();
                builder.store(
                    builder.cast(LLVMZExt, vector, buffer.allocated_type()),
                    buffer,
                );
                inputs.push((operand, buffer));
            }
        }
        let outputs = results.iter().map(|it| self.buffer(it.ty(), &mut in_use));
        let outputs: Vec<Value> = outputs.collect::<Option<_>>()?;

        let (before, body, after) = (self.at, self.block(), self.block());
        self.builder().jump(body);
        self.at = body;
        let (builder, word) = (self.builder(), mask.ty());
        let left = builder.phi(word, &[(mask, before)]);
        let lowest = self.module.intrinsic("llvm.cttz", &[word]);
        let lane = builder.call(lowest, &[left, context.int(1).constant(1)]);
        let lane = builder.resize(lane, context.int(64));
        let element = |buffer: Value, ty: Type| {
            let own = buffer.allocated_type().lane().array(count(ty) as u64);
            builder.element(own, buffer, &[lane])
        };
        let mut copies = HashMap::new();
        for (input, buffer) in inputs {
            let load = builder.load(self.stored(input.ty()), element(buffer, input.ty()));
            load.set_alignment(1);
            copies.insert(input, builder.cast(LLVMTrunc, load, input.ty()));
        }
        for instruction in instructions {
            self.source = *instruction;
            self.copy_in_lane(*instruction, lane, &mut copies);
        }
        for (result, buffer) in results.iter().zip(&outputs) {
            let value = builder.cast(LLVMZExt, copies[result], self.stored(result.ty()));
            builder
                .store(value, element(*buffer, result.ty()))
                .set_alignment(1);
        }
        let rest = builder.binary(LLVMAnd, left, builder.binary(LLVMSub, left, self.word(1)));
        left.add_incoming(rest, body);
        builder.branch(builder.compare(LLVMIntNE, rest, word.zero()), body, after);

        self.at = after;
        let builder = self.builder();
        let reload = |(result, buffer): (&Value, Value)| {
            let vector = builder.load(buffer.allocated_type(), buffer);
            builder.cast(LLVMTrunc, vector, widened(result.ty()))
        };
        Some(results.iter().zip(outputs).map(reload).collect())
    }

    fn stored(&self, ty: Type) -> Type {
        match ty.int_bits() {
            Some(1) => self.module.context.int(8),
            _ => ty,
        }
    }

    fn buffer(&mut self, ty: Type, in_use: &mut Vec<Value>) -> Option<Value> {
        let ty = has_vector(ty).then(|| widened(self.stored(ty)))?;
        let free = (self.buffers.iter()).find(|it| it.0 == ty && !in_use.contains(&it.1));
        let buffer = free.map_or_else(|| self.local(ty), |it| it.1);
        self.buffers.extend(free.is_none().then_some((ty, buffer)));
        in_use.push(buffer);
        Some(buffer)
    }

    fn copy_in_lane(
        &mut self,
        instruction: Value,
        lane: Value,
        copies: &mut HashMap<Value, Value>,
    ) -> Value {
        let operands = instruction.operands().into_iter();
        let operands = Vec::from_iter(operands.map(|it| self.in_lane(it, lane, copies)));
        let read = self.read(instruction, &operands);
        let copy = read.unwrap_or_else(|| self.builder().copy(instruction, &operands));
        copies.insert(instruction, copy);
        copy
    }

    fn in_lane(&mut self, value: Value, lane: Value, copies: &mut HashMap<Value, Value>) -> Value {
        let pattern = self
            .variation
            .pattern(value)
            .filter(|_| !copies.contains_key(&value));
        let Some(pattern) = pattern else {
            return copies[&value];
        };
        if !pattern.is_proved {
            return self.copy_in_lane(value, lane, copies);
        } else if pattern.is_uniform() {
            return self.get(value);
        }
        let (first, ty, builder) = (self.get(value), self.offset_type(value), self.builder());
        let stride = pattern.offsets[1];
        let is_even = (0..)
            .zip(pattern.offsets)
            .all(|(lane, it)| it == stride.wrapping_mul(lane));
        let offset = if is_even {
            builder.binary(
                LLVMMul,
                builder.resize(lane, ty),
                ty.signed_constant(stride),
            )
        } else {
            let long = lane.ty();
            let table = Value::vector(&pattern.offsets.map(|it| long.signed_constant(it)));
            let table = self.module.add_variable("__gpu_lane_offsets", table, 0);
            table.set_read_only();
            builder.resize(
                builder.load(long, builder.element(long, table, &[lane])),
                ty,
            )
        };
        let own = self.advanced(first, offset);
        copies.insert(value, own);
        own
    }
}
