//! Which loads of a loop can go ahead, past which writes, and whether that pays.

use super::shape::Loop;
use crate::llvm::{GLOBAL_SPACE, Module, Opcode, Place, SHARED_SPACE, Value};
use crate::passes::ptx;

/// How many iterations to batch, in order of preference.
const BATCH_SIZES: [usize; 2] = [4, 2];
/// A batch's loads occupy registers, and threads that need more leave room for fewer others.
const MOST_BYTES: u64 = 24;
/// A loop that copies vectors into a shared tile may have more. The barrier that follows it makes
/// the whole block wait for each load.
const MOST_STAGED_BYTES: u64 = 64;
/// The size of such a vector.
const VECTOR_BYTES: i64 = 16;
/// Pairs of addresses to compare for each batch.
const MOST_CHECKS: usize = 6;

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

pub(super) struct Plan {
    pub shape: Loop,
    pub iterations: usize,
    /// The loads that go ahead.
    pub loads: Vec<Value>,
    /// What is read and what is written, wherever only their addresses can tell the two apart.
    pub hazards: Vec<(Span, Span)>,
}

impl Plan {
    pub fn new(module: &Module<'_>, shape: Loop) -> Option<Self> {
        let (mut loads, mut reads, mut writes) = (Vec::new(), Vec::new(), Vec::<Span>::new());
        let mut loads_left = 0;
        for instruction in shape.instructions.iter().copied() {
            match effect(module, instruction)? {
                Effect::Read(span) if place(span) != Memory::OnChip => {
                    let goes_ahead = shape.certain.contains(&instruction.block())
                        && shape.is_foreseeable(span.base)
                        && writes.iter().all(|write| are_apart(span, *write));
                    if goes_ahead {
                        loads.push(instruction);
                        merge(&mut reads, span);
                    } else {
                        loads_left += 1;
                    }
                }
                Effect::Write(span) => merge(&mut writes, span),
                _ => {}
            }
        }
        let pairs = reads
            .iter()
            .flat_map(|read| writes.iter().map(|write| (*read, *write)));
        let hazards: Vec<_> = pairs
            .filter(|(read, write)| !are_apart(*read, *write))
            .collect();
        let checkable = |(read, write): &(Span, Span)| {
            shape.is_foreseeable(write.base) && read.base.ty() == write.base.ty()
        };
        // Even one byte takes a whole register.
        let bytes: u64 = reads
            .iter()
            .map(|read| read.end.abs_diff(read.start).max(4))
            .sum();
        let is_vector = |read: &Span| read.end - read.start == VECTOR_BYTES;
        let is_staged = |load: &Value| {
            let is_store = |user: &Value| user.is(Opcode::LLVMStore) && is_shared(user.operand(1));
            load.users().iter().all(is_store)
        };
        let most_bytes = match reads.iter().all(is_vector) && loads.iter().all(is_staged) {
            true => MOST_STAGED_BYTES,
            false => MOST_BYTES,
        };
        let iterations = BATCH_SIZES.into_iter().find(|size| {
            bytes * *size as u64 <= most_bytes
                && hazards.len() * size * (size - 1) / 2 <= MOST_CHECKS
        })?;
        let worthwhile = reads.iter().any(|read| shape.contains(read.base))
            && loads.len() >= loads_left
            // `#pragma unroll`, in any form, has had its say.
            && !shape.latch().terminator().loop_hints().iter().any(|hint| hint.contains("unroll.disable"));
        (worthwhile && hazards.iter().all(checkable)).then_some(Self {
            shape,
            iterations,
            loads,
            hazards,
        })
    }
}

enum Effect {
    Nothing,
    Read(Span),
    Write(Span),
}

/// `None` if a load must not pass the instruction, or if lanes must run one copy of it together.
fn effect(module: &Module<'_>, instruction: Value) -> Option<Effect> {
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

fn is_pure(call: Value) -> bool {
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

fn merge(spans: &mut Vec<Span>, new: Span) {
    match spans.iter_mut().find(|span| span.base == new.base) {
        Some(span) => (span.start, span.end) = (span.start.min(new.start), span.end.max(new.end)),
        None => spans.push(new),
    }
}

#[derive(PartialEq)]
enum Memory {
    /// Shared, local or constant memory, or the arguments themselves.
    OnChip,
    /// Behind a kernel's pointer parameter, which may be `__restrict__`, or in a variable.
    Global {
        restricted: bool,
    },
    Unknown,
}

fn place(span: Span) -> Memory {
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

fn is_shared(pointer: Value) -> bool {
    let objects = pointer.underlying_objects();
    (objects.iter()).all(|it| it.ty().address_space() == SHARED_SPACE)
}

fn are_apart(read: Span, write: Span) -> bool {
    match (place(read), place(write)) {
        (Memory::Global { .. }, Memory::OnChip) => true,
        (Memory::Global { restricted: a }, Memory::Global { restricted: b }) => {
            let objects = [read, write].map(|span| span.base.underlying_object());
            (a || b) && objects[0] != objects[1] && !objects.iter().any(|o| o.is_instruction())
        }
        _ => false,
    }
}
