//! What the instructions of a loop do to memory, for the passes that copy and reorder them.

use crate::llvm::{GLOBAL_SPACE, Module, Opcode, Place, SHARED_SPACE, Value};
use crate::passes::ptx;

/// An instruction with one of these parts depends on which lanes run it together.
const COLLECTIVE: [&str; 7] = [
    "sync",
    "aligned",
    "activemask",
    "vote",
    "shfl",
    "bar",
    "barrier",
];

/// The bytes from `base + start` to `base + end`, which cover one access or several.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub base: Value,
    pub start: i64,
    pub end: i64,
}

pub(super) enum Effect {
    Nothing,
    Read(Span),
    Write(Span),
}

/// `None` if a load must not pass the instruction, or if lanes must run one copy of it together.
pub(super) fn effect(module: &Module<'_>, instruction: Value) -> Option<Effect> {
    use Opcode::*;
    let span =
        |address: u32, value: Value| span(instruction.operand(address), module.size_of(value.ty()));
    let accesses = [LLVMLoad, LLVMStore, LLVMAtomicRMW];
    let obstacles = [
        LLVMFence,
        LLVMAtomicCmpXchg,
        LLVMAlloca,
        LLVMIndirectBr,
        LLVMCallBr,
        LLVMVAArg,
    ];
    match instruction.opcode_among(&accesses) {
        Some(_) if instruction.is_volatile() => None,
        Some(LLVMAtomicRMW) => instruction
            .is_relaxed()
            .then(|| Effect::Write(span(0, instruction))),
        Some(_) if instruction.is_atomic() => None,
        Some(LLVMLoad) => Some(Effect::Read(span(0, instruction))),
        Some(_) => Some(Effect::Write(span(1, instruction.operand(0)))),
        None if instruction.is(LLVMCall) => is_pure(instruction).then_some(Effect::Nothing),
        None => instruction
            .opcode_among(&obstacles)
            .is_none()
            .then_some(Effect::Nothing),
    }
}

pub(super) fn is_pure(call: Value) -> bool {
    let touches_no_memory =
        |value: Value| value.int_attribute(Place::Function, "memory") == Some(0);
    if let Some(text) = call.assembly() {
        // clang calls all inline assembly convergent.
        let is_collective = |step: &ptx::Statement| COLLECTIVE.iter().any(|part| step.has(part));
        return touches_no_memory(call)
            && !ptx::statements(&text).iter().any(is_collective)
            && !ptx::declares_names(&text);
    }
    call.callee()
        .filter(|callee| callee.is_function())
        .is_some_and(|callee| {
            let has = |name| callee.has_attribute(Place::Function, name);
            callee.name() == "llvm.assume"
                || (touches_no_memory(callee) && has("willreturn") && !has("convergent"))
        })
}

fn span(address: Value, size: u64) -> Span {
    // A struct's members are worth one span, and far-off accesses are not.
    let offset = address
        .byte_offset()
        .filter(|offset| (0..256).contains(offset));
    let start = offset.unwrap_or(0);
    Span {
        base: offset.map_or(address, |_| address.operand(0)),
        start,
        end: start + size as i64,
    }
}

#[derive(PartialEq)]
pub(super) enum Memory {
    /// Shared, local or constant memory, or the arguments themselves.
    OnChip,
    /// Behind a kernel's pointer parameter, which may be `__restrict__`, or in a variable.
    Global {
        restricted: bool,
    },
    Unknown,
}

pub(super) fn place(span: Span) -> Memory {
    let object = span.base.underlying_object();
    match object.parameter_of() {
        Some((function, place)) if function.has_attribute(place, "byval") => Memory::OnChip,
        // Only kernels are exported.
        Some((function, place)) if function.is_exported() => Memory::Global {
            restricted: function.has_attribute(place, "noalias"),
        },
        _ if object.is(Opcode::LLVMAlloca) || is_shared(object) => Memory::OnChip,
        _ => match object.ty().address_space() {
            0 => Memory::Unknown,
            GLOBAL_SPACE => Memory::Global { restricted: false },
            _ => Memory::OnChip,
        },
    }
}

pub(super) fn is_shared(pointer: Value) -> bool {
    let objects = pointer.underlying_objects();
    (objects.iter()).all(|it| it.ty().address_space() == SHARED_SPACE)
}

pub(super) fn are_apart(read: Span, write: Span) -> bool {
    match (place(read), place(write)) {
        (Memory::Global { .. }, Memory::OnChip) => true,
        (Memory::Global { restricted: a }, Memory::Global { restricted: b }) => {
            let objects = [read, write].map(|span| span.base.underlying_object());
            (a || b) && objects[0] != objects[1] && !objects.iter().any(|o| o.is_instruction())
        }
        _ => false,
    }
}
