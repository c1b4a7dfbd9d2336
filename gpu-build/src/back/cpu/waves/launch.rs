//! Tells the optimiser what is known of a launch that runs by waves.
//!
//! The step's `x` and linear index count waves from here on. It is right only for a launch that
//! [`gpu_abi::cpu::runs_by_wave`] accepts.

use super::LANES;
use crate::back::cpu::abi;
use crate::back::cpu::step::Step;
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Module, Value};
use gpu_abi::cpu::{MAX_BLOCKS_BY_WAVE, MAX_THREADS};

/// `i32 ()`: the lane's number.
pub(super) const LANE: &str = "__gpu_wave_lane";

/// The bounds let LLVM turn the signed `thread / 32` of most kernels into a shift.
pub(super) fn assume_whole_waves(module: &Module<'_>, step: Step) {
    let word = module.context.int(32);
    let (lanes, threads, blocks) = (LANES as u64, MAX_THREADS as u64, MAX_BLOCKS_BY_WAVE.into());
    let with = |builder: &Builder<'_>, opcode, value, number| {
        builder.binary(opcode, value, word.constant(number))
    };
    let at_most = |builder: &Builder<'_>, value, number| {
        let least = module.intrinsic("llvm.umin", &[word]);
        builder.call(least, &[value, word.constant(number)])
    };

    let builder = module.context.builder().at_start(step.function);
    let lane = builder.call(module.declare(LANE, word, &[]), &[]);
    let lane = with(&builder, LLVMAnd, lane, lanes - 1);
    let [x, y, z, linear] = step.thread;
    for wave in [x, linear] {
        refine(wave, || {
            let first = with(&builder, LLVMMul, wave, lanes);
            builder.binary(LLVMOr, with(&builder, LLVMAnd, first, threads - 1), lane)
        });
    }
    for index in [y, z] {
        refine(index, || with(&builder, LLVMAnd, index, threads - 1));
    }

    for load in step.function.instructions() {
        let Some(field) = field_of_block(step, load).filter(|_| load.ty() == word) else {
            continue;
        };
        let builder = module.context.builder().after(load);
        refine(load, || match field {
            abi::WAVE_SIZE => word.constant(lanes),
            abi::BLOCK_IDX => with(&builder, LLVMAnd, load, blocks - 1),
            abi::GRID_DIM => at_most(&builder, load, blocks),
            abi::BLOCK_DIM => {
                let width = at_most(&builder, load, threads);
                with(&builder, LLVMAnd, width, 2 * threads - lanes)
            }
            _ => load,
        });
    }
}

/// The offset that an instruction loads from in the block's record, if it does.
pub(super) fn field_of_block(step: Step, instruction: Value) -> Option<i64> {
    match instruction.is(LLVMLoad).then(|| instruction.operand(0))? {
        address if address == step.block => Some(0),
        address => (address.byte_offset()).filter(|_| address.operand(0) == step.block),
    }
}

/// Gives the present users of a value another, which may be made from it.
fn refine(value: Value, make: impl FnOnce() -> Value) {
    let users = value.users();
    let refined = make();
    for user in users {
        let operands = (0..).zip(user.operands());
        for (index, _) in operands.filter(|(_, operand)| *operand == value) {
            user.set_operand(index, refined);
        }
    }
}
