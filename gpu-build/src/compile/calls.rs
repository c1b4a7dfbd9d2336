//! Passes small structs in registers to the functions that are not inlined.
//!
//! They go by address, so the caller often writes them to the stack for the function to read back.
//! LLVM mends that for two members at most.

use crate::llvm::{Cfg, Linkage, Module, Opcode, Place, Type, Value};
use std::collections::{BTreeSet, HashSet};

/// Of one struct. More would take too many of the caller's registers.
const MOST_BYTES: u64 = 128;
const CARRIES: [&str; 4] = [".cc.", "addc.", "subc.", "madc."];

/// A load from a parameter, which the callers take over.
struct Read {
    load: Value,
    param: u32,
    offset: i64,
}

/// For optimised IR. Returns the functions to optimise again.
pub(super) fn pass_in_registers(module: &Module<'_>) -> BTreeSet<String> {
    let mut edited = BTreeSet::new();
    for function in module.definitions() {
        let calls = function.calls();
        if function.is_exported() || calls.is_empty() || !is_only_called(function, &calls) {
            continue;
        }
        let arity = function.params().len() as u32;
        let early = before_any_write(function);
        let reads = (0..arity).filter_map(|param| reads_of(module, &calls, param, &early));
        let reads: Vec<Read> = reads.flatten().collect();
        if !reads.is_empty() {
            edited.insert(function.name());
            edited.extend(calls.iter().map(|call| call.block().function().name()));
            move_to_callers(module, function, &reads);
        }
    }
    edited
}

/// Whether nothing takes its address, and each call has just the types that it declares.
fn is_only_called(function: Value, calls: &[Value]) -> bool {
    let is_plain = |call: &Value| {
        let mut arguments = call.operands();
        arguments.pop();
        let types: Vec<Type> = arguments.iter().map(|argument| argument.ty()).collect();
        !arguments.contains(&function) && Type::function(call.ty(), &types) == function.value_type()
    };
    calls.len() == function.users().len() && calls.iter().all(is_plain)
}

/// Whether it may change memory, or let this thread see another's changes.
fn writes(instruction: &Value) -> bool {
    use Opcode::*;
    let is_pure = |of: Value| of.int_attribute(Place::Function, "memory") == Some(0);
    if let Some(text) = instruction.assembly() {
        // The steps of a carry chain are volatile, only to keep them in order.
        let mut steps = text.split(';').filter(|step| !step.trim().is_empty());
        let is_chain = steps.all(|step| CARRIES.iter().any(|word| step.contains(word)));
        return !(is_pure(*instruction) || (is_chain && text.contains(';')));
    }
    let others = [
        LLVMStore,
        LLVMAtomicRMW,
        LLVMAtomicCmpXchg,
        LLVMFence,
        LLVMCallBr,
    ];
    match instruction.callee() {
        Some(callee) => !(callee.is_function() && is_pure(callee)),
        None if instruction.is(LLVMLoad) => instruction.is_volatile() || instruction.is_atomic(),
        None => instruction.opcode_among(&others).is_some(),
    }
}

/// The instructions that see memory as the caller left it.
fn before_any_write(function: Value) -> HashSet<Value> {
    let cfg = Cfg::new(function);
    let has_write = |block: &usize| cfg.blocks[*block].instructions().iter().any(writes);
    let first = (0..cfg.blocks.len()).find(has_write);
    let around = first.and_then(|first| cfg.loops.iter().find(|body| body.contains(&first)));
    let blocks = &cfg.blocks[..around.map_or(cfg.blocks.len(), |body| body.start)];
    let instructions = blocks.iter().flat_map(|block| block.instructions());
    instructions.take_while(|i| !writes(i)).collect()
}

/// `None` unless the parameter is only read, early and at fixed places.
fn reads_of(
    module: &Module<'_>,
    calls: &[Value],
    param: u32,
    early: &HashSet<Value>,
) -> Option<Vec<Read>> {
    let function = calls.first()?.callee()?;
    let promised = function.int_attribute(Place::Param(param as usize), "dereferenceable");
    let readable = calls.iter().map(|call| match call.operand(param) {
        local if local.is(Opcode::LLVMAlloca) => module.size_of(local.allocated_type()),
        _ => promised.unwrap_or(0),
    });
    let readable = readable.min()?;
    // The callers also make the loads that the function might have skipped.
    let limit = |load: Value| match load.block() == function.entry_block() {
        true => MOST_BYTES,
        false => MOST_BYTES.min(readable),
    };

    let mut reads = Vec::new();
    let mut pending = vec![(*function.params().get(param as usize)?, 0)];
    while let Some((address, offset)) = pending.pop() {
        for user in address.users() {
            if let Some(step) = user.byte_offset() {
                pending.push((user, step.checked_add(offset)?));
                continue;
            }
            if !user.is(Opcode::LLVMLoad)
                || !early.contains(&user)
                || u64::try_from(offset).ok()? + module.size_of(user.ty()) > limit(user)
            {
                return None;
            }
            reads.push(Read {
                load: user,
                param,
                offset,
            });
        }
    }
    Some(reads)
}

/// Appends a parameter for each read. The optimiser then drops the addresses.
fn move_to_callers(module: &Module<'_>, old: Value, reads: &[Read]) {
    let mut replaced = old.params();
    let arity = replaced.len() as u32;
    replaced.extend(reads.iter().map(|read| read.load));
    let types: Vec<Type> = replaced.iter().map(|value| value.ty()).collect();
    let new = module.add_function("", Type::function(old.value_type().result(), &types));
    new.copy_attributes(old);
    new.set_calling_convention(old.calling_convention());
    new.set_linkage(Linkage::LLVMInternalLinkage);
    // This tells memory behind parameters from the rest, and some pointers change sides.
    new.remove_attribute(Place::Function, "memory");

    for call in old.calls() {
        let builder = module.context.builder().before(call);
        let mut arguments: Vec<_> = (0..arity).map(|index| call.operand(index)).collect();
        for read in reads {
            let address = builder.offset(call.operand(read.param), read.offset);
            let load = builder.load(read.load.ty(), address);
            load.set_alignment(read.load.alignment());
            arguments.push(load);
        }
        let direct = builder.call(new, &arguments);
        direct.follow_convention_of(new);
        call.replace_with(direct);
    }
    for block in old.blocks() {
        block.move_to(new);
    }
    for (value, param) in replaced.into_iter().zip(new.params()) {
        value.replace_uses_with(param);
    }
    reads.iter().for_each(|read| read.load.erase());
    let name = old.name();
    old.delete();
    new.set_name(&name);
}
