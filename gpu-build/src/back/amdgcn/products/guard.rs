//! Keeps MFMA from running while a warp of the wave is absent.
//!
//! The instruction ignores which lanes are active, so it would overwrite that warp's registers, and
//! the exchanges around it need all 64 lanes. So a block's products, with all that lies between
//! them, get a copy for one warp. The active lanes do not change within a block.

use super::markers::{FIRST_OF_C, is_marker};
use crate::llvm::{Block, Module, Opcode, Predicate, Value};
use std::collections::{HashMap, HashSet};

/// The two copies.
pub(super) struct Arms {
    pub whole_wave: Block,
    pub one_warp: Block,
}

/// For a block that has a product.
///
/// The back end would put the arms of an `if` and its `else` in a row, with the first one's results
/// and the second one's operands all alive between them. So they are put in a row here, and each
/// accumulator passes through both as one value.
pub(super) fn split(module: &Module<'_>, block: Block) -> Arms {
    let context = module.context;
    let (stretch, after) = stretch(block);
    let head = Block::split_before(context, stretch[0]);
    let whole_wave = Block::split_before(context, after);
    let [between, one_warp] = [(); 2].map(|()| block.insert_before(context));

    head.terminator().erase();
    let builder = context.builder().at_end(head);
    let ballot = module.intrinsic("llvm.amdgcn.ballot", &[context.int(64)]);
    let active = builder.call(ballot, &[context.int(1).all_ones()]);
    let is_whole = builder.compare(Predicate::LLVMIntEQ, active, active.ty().all_ones());
    builder.branch(is_whole, whole_wave, between);
    whole_wave.terminator().erase();
    context.builder().at_end(whole_wave).jump(between);

    // What the second arm has in place of each of the first one's values.
    let mut copies = HashMap::new();
    let mut results = Vec::new();
    let builder = context.builder().at_end(between);
    for &result in &stretch {
        let mut users = result.users();
        users.retain(|user| user.block() != whole_wave);
        if users.is_empty() {
            continue;
        }
        let earlier = predecessor(result, whole_wave, &copies);
        let untouched = earlier.unwrap_or(result.ty().undefined());
        let carried = builder.phi(result.ty(), &[(untouched, head), (result, whole_wave)]);
        copies.extend(earlier.map(|it| (it, carried)));
        results.push((result, carried, users));
    }
    builder.branch(is_whole, block, one_warp);

    let builder = context.builder().at_end(one_warp);
    for &instruction in &stretch {
        let operands = instruction.operands().into_iter();
        let operands = Vec::from_iter(operands.map(|it| *copies.get(&it).unwrap_or(&it)));
        copies.insert(instruction, builder.copy(instruction, &operands));
    }
    builder.jump(block);

    let builder = context.builder().before(after);
    for (result, carried, users) in results {
        let incoming = [(carried, between), (copies[&result], one_warp)];
        let joined = builder.phi(result.ty(), &incoming);
        for user in users {
            for index in (0..user.operand_count()).filter(|it| user.operand(*it) == result) {
                user.set_operand(index, joined);
            }
        }
    }
    Arms {
        whole_wave,
        one_warp,
    }
}

/// The instructions from the first product until the last has been taken apart, and the next one.
fn stretch(block: Block) -> (Vec<Value>, Value) {
    let all = block.instructions();
    let is_part = |it: &Value| {
        let takes_apart = [Opcode::LLVMExtractElement, Opcode::LLVMShuffleVector];
        is_marker(*it) || it.opcode_among(&takes_apart).is_some() && is_marker(it.operand(0))
    };
    let first = all.iter().position(|it| is_marker(*it)).unwrap_or(0);
    let last = all.iter().rposition(is_part).unwrap_or(first);
    (all[first..=last].to_vec(), all[last + 1])
}

/// An operand from before the arm that `result` could take the register of: it has the same type,
/// `result` is worked out from it, and nothing else has taken its place.
fn predecessor(result: Value, arm: Block, taken: &HashMap<Value, Value>) -> Option<Value> {
    let (mut pending, mut seen) = (vec![result], HashSet::new());
    while let Some(value) = pending.pop() {
        if !value.is_instruction() || !seen.insert(value) {
            continue;
        }
        if value.block() == arm {
            let first = if is_marker(value) { FIRST_OF_C } else { 0 };
            pending.extend(
                (first..value.operand_count())
                    .rev()
                    .map(|it| value.operand(it)),
            );
        } else if value.ty() == result.ty()
            && !taken.contains_key(&value)
            && value.users().iter().all(|user| user.block() == arm)
        {
            return Some(value);
        }
    }
    None
}
