//! Which loads of a loop can go ahead, past which writes, and whether that pays.

use super::lane_stride::LaneStride;
use super::shape::Loop;
use crate::llvm::{Module, Opcode, Value};
use crate::passes::tune::effects::{Effect, Memory, Span, are_apart, effect, is_shared, place};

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

pub(super) struct Plan {
    pub shape: Loop,
    pub iterations: usize,
    /// The loads that go ahead.
    pub loads: Vec<Value>,
    /// What is read and what is written, wherever only their addresses can tell the two apart.
    pub hazards: Vec<(Span, Span)>,
    /// Of each read, if all of them may lie far apart in neighbouring lanes.
    pub lane_strides: Vec<LaneStride>,
}

impl Plan {
    pub fn new(module: &Module<'_>, shape: Loop) -> Option<Self> {
        let (mut loads, mut reads, mut writes) = (Vec::new(), Vec::new(), Vec::<Span>::new());
        let mut loads_left = 0;
        for instruction in shape.instructions.iter().copied() {
            match effect(module, instruction)? {
                Effect::Read(span) if place(span) != Memory::OnChip => {
                    let goes_ahead = shape.guards_of(instruction.block()).is_some()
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
        let is_certain = |load: &Value| shape.certain.contains(&load.block());
        let worthwhile = reads.iter().any(|read| shape.contains(read.base))
            && loads.len() >= loads_left
            // Conditions take registers too, which is wasted if the loop still waits.
            && (loads_left == 0 || loads.iter().any(is_certain))
            // `#pragma unroll`, in any form, has had its say.
            && !shape.latch().terminator().loop_hints().iter().any(|hint| hint.contains("unroll.disable"));
        let strides = reads
            .iter()
            .map(|read| LaneStride::of(module, &shape, read.base));
        let lane_strides = strides.collect::<Option<_>>().unwrap_or_default();
        (worthwhile && hazards.iter().all(checkable)).then_some(Self {
            shape,
            iterations,
            loads,
            hazards,
            lane_strides,
        })
    }
}

fn merge(spans: &mut Vec<Span>, new: Span) {
    match spans.iter_mut().find(|span| span.base == new.base) {
        Some(span) => (span.start, span.end) = (span.start.min(new.start), span.end.max(new.end)),
        None => spans.push(new),
    }
}
