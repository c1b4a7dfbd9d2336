//! The vector forms of instructions that touch no memory.

use super::Widener;
use super::values::{count, has_vector, widened};
use crate::back::cpu::waves::LANES;
use crate::back::cpu::waves::exchanges::READ;
use crate::back::cpu::waves::variation::{POINTER_CASTS, RESIZES, integer_operation};
use crate::llvm::Opcode::{self, *};
use crate::llvm::Value;

const FLOAT_OPERATIONS: [Opcode; 4] = [LLVMFAdd, LLVMFSub, LLVMFMul, LLVMFDiv];
const OTHER_CASTS: [Opcode; 7] = [
    LLVMBitCast,
    LLVMFPExt,
    LLVMFPTrunc,
    LLVMSIToFP,
    LLVMUIToFP,
    LLVMFPToSI,
    LLVMFPToUI,
];
const OTHERS: [Opcode; 9] = [
    LLVMFNeg,
    LLVMICmp,
    LLVMFCmp,
    LLVMSelect,
    LLVMFreeze,
    LLVMGetElementPtr,
    LLVMShuffleVector,
    LLVMLoad,
    LLVMStore,
];

/// The intrinsics that take vectors. These have the type of their result in each operand.
const ALIKE: &str = "fma fmuladd fabs sqrt copysign minnum maxnum minimum maximum floor ceil trunc \
    rint nearbyint round roundeven smin smax umin umax ctpop bswap bitreverse fshl fshr \
    sadd.sat uadd.sat ssub.sat usub.sat";
/// The second operand of these is a constant.
const WITH_FLAG: &str = "abs ctlz cttz is.fpclass";
const CONVERSIONS: &str = "fptosi.sat fptoui.sat";

/// Its name among these, if it is a call of such an intrinsic.
fn among(names: &'static str, instruction: Value) -> Option<&'static str> {
    let called = instruction.callee()?.name();
    let called = called.strip_prefix("llvm.")?;
    let is_called = |name: &&str| {
        called
            .strip_prefix(name)
            .is_some_and(|it| it.starts_with('.'))
    };
    names.split(' ').find(is_called)
}

/// Whether it calls an intrinsic that works on each element of a vector.
pub(in crate::back::cpu::waves) fn is_lanewise(instruction: Value) -> bool {
    [ALIKE, WITH_FLAG, CONVERSIONS]
        .iter()
        .any(|names| among(names, instruction).is_some())
}

fn cast_of(instruction: Value) -> Option<Opcode> {
    instruction.opcode_among(&[&RESIZES[..], &POINTER_CASTS, &OTHER_CASTS].concat())
}

/// The place in a thread's own vector that an instruction reads or writes, if that is fixed.
fn place(instruction: Value) -> Option<usize> {
    let index = match instruction.opcode_among(&[LLVMExtractElement, LLVMInsertElement])? {
        LLVMExtractElement => instruction.operand(1),
        _ => instruction.operand(2),
    };
    let place = index.as_int()? as usize;
    (place < count(instruction.operand(0).ty())).then_some(place)
}

impl Widener<'_> {
    pub(super) fn has_vector_form(&self, instruction: Value) -> bool {
        let is_known = integer_operation(instruction).is_some()
            || cast_of(instruction).is_some()
            || place(instruction).is_some()
            || instruction.opcode_among(&FLOAT_OPERATIONS).is_some()
            || instruction.opcode_among(&OTHERS).is_some()
            || is_lanewise(instruction)
            || instruction.calls_function(READ);
        let moves_bits = instruction
            .access()
            .is_some_and(|it| it.1.int_bits() == Some(1));
        let mut values = instruction.operands().into_iter().chain([instruction]);
        is_known && !moves_bits && values.all(|it| it.ty().is_void() || has_vector(it.ty()))
    }

    /// One lane's [`READ`], if the instruction is that.
    pub(super) fn read(&self, instruction: Value, operands: &[Value]) -> Option<Value> {
        instruction.calls_function(READ).then(|| {
            let builder = self.builder();
            let published = builder.load(self.inbox.allocated_type(), self.inbox);
            builder.extract_lane(published, operands[0])
        })
    }

    /// The vector of an instruction that has a vector form, and is no load or store. Promises not
    /// to overflow are dropped.
    pub(super) fn operate(&mut self, instruction: Value) -> Option<Value> {
        let old = match instruction.callee() {
            Some(_) => instruction.arguments(),
            None => instruction.operands(),
        };
        if instruction.calls_function(READ) {
            let Some(sources) = self.variation.pattern(old[0]).and_then(|it| it.values()) else {
                return self
                    .by_lane(&[instruction], &[instruction], self.mask)?
                    .pop();
            };
            let builder = self.builder();
            let published = builder.load(self.inbox.allocated_type(), self.inbox);
            return Some(builder.shuffle(&[published], sources.map(|it| it as usize % LANES)));
        }
        let stays_single = |index: usize| match instruction.is(LLVMGetElementPtr) {
            true => self.variation.is_uniform(old[index]),
            false if instruction.is(LLVMSelect) => {
                index == 0 && !old[0].ty().is_vector() && self.variation.is_uniform(old[0])
            }
            false => index == 1 && among(WITH_FLAG, instruction).is_some(),
        };
        let singles = Vec::from_iter((0..old.len()).map(stays_single));
        let operands = old
            .iter()
            .zip(singles)
            .map(|(value, is_single)| match is_single {
                true => Some(self.get(*value)),
                false => self.vector(*value),
            });
        let operands: Vec<Value> = operands.collect::<Option<_>>()?;
        let result = self.combine(instruction, &operands)?;
        result.take_float_flags(instruction);
        Some(result)
    }

    fn combine(&self, instruction: Value, operands: &[Value]) -> Option<Value> {
        let (builder, ty) = (self.builder(), widened(instruction.ty()));
        let call = |name: &str, overloads: &[_]| {
            builder.call(
                self.module.intrinsic(&format!("llvm.{name}"), overloads),
                operands,
            )
        };
        // An absent lane may break the promise of a disjoint `or`, which is harmless.
        let binary = instruction
            .opcode_among(&[LLVMOr])
            .or_else(|| integer_operation(instruction));
        if let Some(opcode) = binary.or_else(|| instruction.opcode_among(&FLOAT_OPERATIONS)) {
            return Some(builder.binary(opcode, operands[0], operands[1]));
        } else if let Some(opcode) = cast_of(instruction) {
            return Some(builder.cast(opcode, operands[0], ty));
        } else if let Some(name) =
            among(ALIKE, instruction).or_else(|| among(WITH_FLAG, instruction))
        {
            return Some(call(name, &[operands[0].ty()]));
        } else if let Some(name) = among(CONVERSIONS, instruction) {
            return Some(call(name, &[ty, operands[0].ty()]));
        }
        Some(match instruction.opcode_among(&OTHERS) {
            Some(LLVMFNeg) => builder.negate(operands[0]),
            Some(LLVMFreeze) => builder.freeze(operands[0]),
            Some(LLVMICmp) => builder.compare(instruction.predicate(), operands[0], operands[1]),
            Some(LLVMFCmp) => builder.compare_floats_like(instruction, operands[0], operands[1]),
            Some(LLVMSelect) if operands[0].ty().is_vector() => {
                self.choose(operands[0], operands[1], operands[2])
            }
            Some(LLVMSelect) => builder.select(operands[0], operands[1], operands[2]),
            Some(LLVMGetElementPtr) => builder.any_element(
                instruction.source_element_type(),
                operands[0],
                &operands[1..],
            ),
            _ => self.rearrange(instruction, operands)?,
        })
    }

    /// For the instructions that move numbers within a thread's own vectors.
    fn rearrange(&self, instruction: Value, operands: &[Value]) -> Option<Value> {
        let (builder, each) = (self.builder(), count(instruction.operand(0).ty()));
        let all = LANES * each;
        if instruction.is(LLVMShuffleVector) {
            let mask = instruction.shuffle_mask();
            let of_lane = |lane: usize| {
                let sources = mask.iter().map(|source| source.unwrap_or(0) as usize);
                sources.map(move |source| source / each * all + lane * each + source % each)
            };
            return Some(builder.shuffle(operands, (0..LANES).flat_map(of_lane)));
        }
        let place = place(instruction)?;
        if instruction.is(LLVMExtractElement) {
            let sources = (0..LANES).map(|lane| lane * each + place);
            return Some(builder.shuffle(&operands[..1], sources));
        }
        let spread = builder.shuffle(&operands[1..2], (0..all).map(|it| it / each));
        let sources = (0..all).map(|it| if it % each == place { all + it } else { it });
        Some(builder.shuffle(&[operands[0], spread], sources))
    }
}
