//! Turns the wave operations of a step into calls that say what they do.
//!
//! The headers pass values through the scheduler's mail, around a wait. The step must use that mail
//! only by loads and stores, and must not poll: a wave that runs as one thread could not wait for
//! one of its own lanes.

use super::LANES;
use super::launch::field_of_block;
use crate::back::cpu::abi::{self, Wait};
use crate::back::cpu::step::Step;
use crate::back::cpu::waits;
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Module, Place, Predicate, Value};

/// `void (i32)`: offers a value to the other lanes. Those that are absent offer zero.
pub(super) const PUBLISH: &str = "__gpu_wave_publish";
/// `i32 (i32 lane)`: what that lane last offered.
pub(super) const READ: &str = "__gpu_wave_read";
/// `i32 (i1)`: the lanes that are there, and pass true.
pub(super) const BALLOT: &str = "__gpu_wave_ballot";
/// `void ()`: orders the lanes' accesses.
pub(super) const SYNC: &str = "__gpu_wave_sync";

/// Whether it involves all the lanes of a wave that are still at work.
pub(super) fn is_meeting(instruction: Value) -> bool {
    let calls = |name| instruction.calls_function(name);
    waits::of(instruction) == Some(Wait::Barrier) || [PUBLISH, BALLOT, SYNC].into_iter().any(calls)
}

/// The call that stands for a wait of a wave, and whether that names its lanes.
pub(super) fn call_for(wait: Wait) -> Option<(&'static str, bool)> {
    Some(match wait {
        Wait::WaveSync => (SYNC, true),
        Wait::WaveExchange => (PUBLISH, true),
        Wait::WaveBallot => (BALLOT, true),
        Wait::ConvergedSync => (SYNC, false),
        Wait::ConvergedExchange => (PUBLISH, false),
        Wait::ConvergedBallot | Wait::ActiveLanes => (BALLOT, false),
        _ => return None,
    })
}

/// Whether a step has wave operations, and otherwise waits only for its block.
pub(super) fn are_all_that_waits(step: Step) -> bool {
    let waits = step
        .function
        .instructions()
        .into_iter()
        .filter_map(waits::of);
    let (of_waves, others): (Vec<_>, Vec<_>) = waits.partition(|it| call_for(*it).is_some());
    let is_allowed = |it: &Wait| matches!(it, Wait::Barrier | Wait::Interleave | Wait::GridStride);
    !of_waves.is_empty() && others.iter().all(is_allowed)
}

/// `None` if the mail is used in some other way. The step is then left as it was.
pub(super) fn expose(module: &Module<'_>, step: Step) -> Option<()> {
    let (context, instructions) = (module.context, step.function.instructions());
    let (word, long) = (context.int(32), context.int(64));
    let [outbox, awaited, inbox, tally] = abi::MAIL.map(|field| {
        let loads = instructions.iter().copied();
        let bases = loads.filter(|it| field_of_block(step, *it) == Some(field));
        let found: Option<Vec<_>> = bases.map(|base| accesses(module, base)).collect();
        found.map(|found| found.concat())
    });
    let (outbox, awaited, inbox, tally) = (outbox?, awaited?, inbox?, tally?);
    let kinds = [
        (&outbox, LLVMStore, word),
        (&awaited, LLVMStore, long),
        (&inbox, LLVMLoad, word),
        (&tally, LLVMLoad, long),
    ];
    let is_usual = kinds.into_iter().all(|(accesses, opcode, ty)| {
        (accesses.iter()).all(|it| {
            it.is(opcode)
                && it
                    .access()
                    .is_some_and(|it| it.1.number_bits() == ty.number_bits())
        })
    });
    is_usual.then_some(())?;

    // A thread uses only its own element of these three.
    let builder = context.builder().at_start(step.function);
    let [posted, mask, votes] = [word, long, long].map(|ty| builder.alloca(ty));
    outbox.iter().for_each(|store| store.set_operand(1, posted));
    awaited.iter().for_each(|store| store.set_operand(1, mask));
    tally.iter().for_each(|load| load.set_operand(0, votes));

    for wait in instructions {
        let Some(why) = waits::of(wait).filter(|it| !matches!(it, Wait::Barrier | Wait::Yield))
        else {
            continue;
        };
        let builder = context.builder().before(wait);
        let call = |name, result, arguments: &[Value]| {
            let params = Vec::from_iter(arguments.iter().map(|it| it.ty()));
            let function = module.declare(name, result, &params);
            // Copies in two arms of a branch would part the lanes that should meet.
            function.add_attribute(Place::Function, "convergent", 0);
            builder.call(function, arguments)
        };
        match call_for(why) {
            Some((PUBLISH, _)) => _ = call(PUBLISH, context.void(), &[builder.load(word, posted)]),
            Some((BALLOT, is_masked)) => {
                let vote = builder.load(word, posted);
                let vote = builder.compare(Predicate::LLVMIntNE, vote, word.zero());
                let mut ballot = builder.resize(call(BALLOT, word, &[vote]), long);
                if is_masked {
                    ballot = builder.binary(LLVMAnd, ballot, builder.load(long, mask));
                }
                builder.store(ballot, votes);
            }
            Some(_) => _ = call(SYNC, context.void(), &[]),
            None => {}
        }
        wait.erase();
    }
    for load in inbox {
        let builder = context.builder().before(load);
        let bytes = offset(module, &builder, load.operand(0));
        let thread = builder.binary(LLVMLShr, bytes, word.constant(2));
        let lane = builder.binary(LLVMAnd, thread, word.constant(LANES as u64 - 1));
        let read = builder.call(module.declare(READ, word, &[word]), &[lane]);
        load.replace_with(builder.cast(LLVMBitCast, read, load.ty()));
    }
    Some(())
}

/// The loads and stores at offsets from a pointer. `None` if it may be accessed by another way.
fn accesses(module: &Module<'_>, pointer: Value) -> Option<Vec<Value>> {
    let mut found = Vec::new();
    for user in pointer.users() {
        if user.access().is_some_and(|(address, _)| address == pointer) {
            found.push(user);
        } else if user.is(LLVMGetElementPtr) && module.offset_parts(user).is_some() {
            found.extend(accesses(module, user)?);
        } else if user.opcode_among(&[LLVMPtrToInt, LLVMICmp]).is_none() {
            // Those two are how `__isShared` finds the end of the mail.
            return None;
        }
    }
    Some(found)
}

/// The low word of what a chain of `getelementptr`s adds to its base.
fn offset(module: &Module<'_>, builder: &Builder<'_>, address: Value) -> Value {
    let word = module.context.int(32);
    let parts = address
        .is(LLVMGetElementPtr)
        .then(|| module.offset_parts(address));
    let Some((indices, constant)) = parts.flatten() else {
        return word.zero();
    };
    let base = offset(module, builder, address.operand(0));
    let start = builder.binary(LLVMAdd, base, word.constant(constant));
    indices.into_iter().fold(start, |sum, (index, size)| {
        let bytes = builder.binary(LLVMMul, builder.resize(index, word), word.constant(size));
        builder.binary(LLVMAdd, sum, bytes)
    })
}
