//! Puts the test in front of a loop, and makes the twin's accesses ready to merge.

use super::plan::{Part, Plan, Row};
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Context, Module, Predicate, Value, alignment_at};
use std::collections::{HashMap, HashSet};

pub(super) fn apply(module: &Module<'_>, plan: &Plan) {
    let context = module.context;
    let builder = context.builder().before(plan.body.before.terminator());
    let tests = plan.parts.iter().flat_map(|it| tests(module, &builder, it));
    let holds = tests.fold(context.int(1).all_ones(), |all, test| {
        builder.binary(LLVMAnd, all, test)
    });
    // A warp whose lanes disagreed would run both loops.
    let lanes = builder.call(module.intrinsic("llvm.nvvm.activemask", &[]), &[]);
    // Used as a number, the mask stays the hardware's in HIP too. One that followed the control flow
    // would make a lane that holds a lock wait for those that want it.
    let vote = module.intrinsic("llvm.nvvm.vote.ballot.sync", &[]);
    let willing = builder.call(vote, &[lanes, holds]);
    let all = builder.compare(Predicate::LLVMIntEQ, willing, lanes);
    let twins = plan.body.copy_if(context, all);

    // ptxas would unroll both loops again, and spend registers on that.
    let blocks = plan.body.blocks.iter();
    for latch in blocks.filter(|it| it.successors().contains(&plan.body.blocks[0])) {
        for branch in [latch.terminator(), twins[&latch.terminator()]] {
            branch.set_loop_hint("llvm.loop.unroll.disable");
        }
    }
    for part in &plan.parts {
        for row in &part.rows {
            let Some(width) = row.width else { continue };
            for access in &row.accesses {
                let twin = twins[&access.instruction];
                let alignment = alignment_at(width.into(), access.offset as u64);
                twin.set_alignment(alignment.max(twin.alignment()));
            }
        }
        if part.reordering.is_some() {
            reorder(context, &part.rows, &twins);
        }
    }
}

fn tests(module: &Module<'_>, builder: &Builder<'_>, part: &Part) -> Vec<Value> {
    let constant = |number: i32| module.context.int(32).constant((number as u32).into());
    let start = |row: &Row| row.address.start.build_terms(module, builder);
    let aligned = part.rows.iter().filter_map(|row| {
        let mask = constant(row.width? as i32 - 1);
        let low_bits = builder.binary(LLVMAnd, start(row), mask);
        Some(builder.compare(Predicate::LLVMIntEQ, low_bits, constant(0)))
    });
    let apart = part.reordering.iter().flatten().map(|(a, b)| {
        let (a, b) = (&part.rows[*a], &part.rows[*b]);
        let ((a_low, a_high), (b_low, b_high)) = (a.extent(), b.extent());
        let distance = builder.binary(LLVMSub, start(a), start(b));
        // From the first byte of one to the last of the other.
        let span = builder.binary(
            LLVMAdd,
            distance,
            constant((a_high - 1).wrapping_sub(b_low)),
        );
        let length = constant((a_high - a_low) + (b_high - b_low) - 1);
        let apart = builder.compare(Predicate::LLVMIntUGE, span, length);
        if !a.may_coincide_with(b) {
            return apart;
        }
        let coincide = builder.compare(Predicate::LLVMIntEQ, distance, constant(0));
        builder.binary(LLVMOr, apart, coincide)
    });
    aligned.chain(apart).collect()
}

/// Moves the loads up to the first store, and the stores to the end, each row's together.
fn reorder(context: &Context, rows: &[Row], twins: &HashMap<Value, Value>) {
    let accesses = rows.iter().flat_map(|row| &row.accesses);
    let (stores, loads): (Vec<_>, Vec<_>) = accesses
        .map(|access| twins[&access.instruction])
        .partition(|twin| twin.is(LLVMStore));
    let block = stores[0].block();
    let mut later = block.instructions();
    later.drain(..later.iter().take_while(|it| !stores.contains(it)).count());
    let (builder, mut later) = (
        context.builder().before(later[0]),
        later.into_iter().collect(),
    );
    for load in loads {
        hoist(&builder, load, &mut later);
    }
    let builder = context.builder().before(block.terminator());
    stores.into_iter().for_each(|store| builder.take(store));
}

/// An address of a row consists of arithmetic, which may move with its load.
fn hoist(builder: &Builder<'_>, value: Value, later: &mut HashSet<Value>) {
    if later.remove(&value) {
        for operand in value.operands() {
            hoist(builder, operand, later);
        }
        builder.take(value);
    }
}
