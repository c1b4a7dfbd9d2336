//! Makes atomic operations work on a thread's own variables, which no GPU's atomic instructions reach.
//!
//! No other thread can have such an address, so plain accesses do the same. An operation whose address
//! may lead to either kind of memory asks which it is.

use super::symbols::NOT_NULL;
use crate::llvm::AtomicOp::{self, *};
use crate::llvm::Opcode::{self, *};
use crate::llvm::Predicate::{self, *};
use crate::llvm::{Block, Builder, Module, Value};

const REACHES: &str = "__gpu_atomic_reaches";
/// The primitives behind `AtomicF32` and `AtomicF64`.
const FLOAT_ADDITIONS: [&str; 2] = ["__gpu_atomic_add_f32", "__gpu_atomic_add_f64"];
/// The scope that `Shared` gives them.
const BLOCK_SCOPE: u64 = 0;

const ARITHMETIC: [(AtomicOp, Opcode); 5] = [
    (LLVMAtomicRMWBinOpAdd, LLVMAdd),
    (LLVMAtomicRMWBinOpSub, LLVMSub),
    (LLVMAtomicRMWBinOpAnd, LLVMAnd),
    (LLVMAtomicRMWBinOpOr, LLVMOr),
    (LLVMAtomicRMWBinOpXor, LLVMXor),
];
/// The old value stays if it compares like this with the operand.
const EXTREMES: [(AtomicOp, Predicate); 4] = [
    (LLVMAtomicRMWBinOpMax, LLVMIntSGT),
    (LLVMAtomicRMWBinOpMin, LLVMIntSLT),
    (LLVMAtomicRMWBinOpUMax, LLVMIntUGT),
    (LLVMAtomicRMWBinOpUMin, LLVMIntULT),
];

/// For inlined IR that still marks the addresses of the launch's buffers.
pub(super) fn make_plain(module: &Module<'_>) {
    let context = module.context;
    let functions = module.definitions().into_iter();
    for atomic in Vec::from_iter(functions.flat_map(Value::instructions)) {
        let Some(address) = address_of(atomic) else {
            continue;
        };
        let objects = address.underlying_objects();
        let is_elsewhere = |it: &Value| it.is_variable() || it.calls_function(NOT_NULL);
        if objects.iter().all(is_elsewhere) {
            continue;
        }
        let (rest, head) = (atomic.block(), Block::split_before(context, atomic));
        let [on_stack, elsewhere] = [(); 2].map(|()| rest.insert_before(context));
        let at_end = |block| context.builder().at_end(block).located_as(atomic);
        head.terminator().erase();
        let reaches = match objects.iter().all(|it| it.is(LLVMAlloca)) {
            true => context.int(1).zero(),
            false => {
                let question = module.declare(REACHES, context.int(1), &[context.pointer()]);
                at_end(head).call(question, &[address])
            }
        };
        at_end(head).branch(reaches, elsewhere, on_stack);
        let results = [
            (plain(&at_end(on_stack), atomic, address), on_stack),
            (
                at_end(elsewhere).copy(atomic, &atomic.operands()),
                elsewhere,
            ),
        ];
        results.iter().for_each(|it| at_end(it.1).jump(rest));
        if !atomic.ty().is_void() {
            atomic.replace_uses_with(context.builder().before(atomic).phi(atomic.ty(), &results));
        }
        atomic.erase();
    }
}

/// `None` for an instruction that is no atomic operation.
fn address_of(instruction: Value) -> Option<Value> {
    if let Some((address, _)) = instruction.access() {
        return instruction.is_atomic().then_some(address);
    }
    let adds_floats = FLOAT_ADDITIONS
        .iter()
        .any(|it| instruction.calls_function(it))
        && instruction.operand(2).as_int() != Some(BLOCK_SCOPE);
    let is_update = instruction.opcode_among(&[LLVMAtomicRMW, LLVMAtomicCmpXchg]);
    (adds_floats || is_update.is_some()).then(|| instruction.operand(0))
}

/// Does what `atomic` does, and gives what it gives.
fn plain(builder: &Builder<'_>, atomic: Value, address: Value) -> Value {
    if atomic.is(LLVMLoad) {
        return builder.load(atomic.ty(), address);
    } else if atomic.is(LLVMStore) {
        return builder.store(atomic.operand(0), address);
    }
    let operand = atomic.operand(1);
    let old = builder.load(operand.ty(), address);
    if atomic.is(LLVMAtomicCmpXchg) {
        let is_expected = builder.compare(LLVMIntEQ, old, operand);
        builder.store(builder.select(is_expected, atomic.operand(2), old), address);
        let pair = builder.insert_member(atomic.ty().undefined(), old, 0);
        return builder.insert_member(pair, is_expected, 1);
    }
    builder.store(updated(builder, atomic, old, operand), address);
    old
}

/// `core` has no updates but these.
fn updated(builder: &Builder<'_>, atomic: Value, old: Value, operand: Value) -> Value {
    if atomic.is(LLVMCall) {
        builder.binary(LLVMFAdd, old, operand)
    } else if let Some((_, opcode)) = ARITHMETIC.iter().find(|it| atomic.is_atomic_op(it.0)) {
        builder.binary(*opcode, old, operand)
    } else if let Some((_, keeps)) = EXTREMES.iter().find(|it| atomic.is_atomic_op(it.0)) {
        builder.select(builder.compare(*keeps, old, operand), old, operand)
    } else if atomic.is_atomic_op(LLVMAtomicRMWBinOpNand) {
        let both = builder.binary(LLVMAnd, old, operand);
        builder.binary(LLVMXor, both, old.ty().all_ones())
    } else {
        operand
    }
}
