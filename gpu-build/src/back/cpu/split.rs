//! Turns a step into a state machine. At each wait the thread stores what it will need and
//! returns; called again with that site's number, it goes on from there.
//!
//! The step must hold all its waits itself. One with none keeps its control flow.

use super::abi::{self, Wait};
use super::program::Form;
use super::step::Step;
use super::values::{self, Keeping, Survivor, Waits};
use super::{stack, waits};
use crate::llvm::Opcode::*;
use crate::llvm::{Block, Builder, Cfg, Module, Type, Value};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// A kernel with more bytes of local arrays keeps them off the host's stack.
const MOST_ON_STACK: u64 = 64 << 10;

/// A place where threads wait.
pub(super) struct Site {
    pub why: Wait,
    pub key_words: u64,
}

/// What the runtime must know of a state machine.
#[derive(Default)]
pub(super) struct Machine {
    /// The best form that it was split for.
    pub form: Form,
    /// Numbered from 1. Where lanes wait at several, the earliest is the one to go first.
    pub sites: Vec<Site>,
    /// For the kernel's start and then each site: the longest key among the sites that come next.
    pub next_key_words: Vec<u64>,
    /// For a whole block.
    pub slot_bytes: u64,
    /// For a whole block: the local arrays, which keep their address across waits.
    pub frame_bytes: u64,
    /// Whether the threads take turns in one copy of those arrays.
    pub shares_frame: bool,
}

/// The code on both sides of a wait.
struct Cut {
    why: Wait,
    before: Block,
    after: Block,
}

pub(super) fn at_waits(module: &Module<'_>, step: Step, form: Form) -> Machine {
    let context = module.context;
    let instructions = step.function.instructions();
    let allocas = stack::fixed_allocas(module, step.function);
    let calls: Vec<(Value, Wait)> = instructions
        .iter()
        .filter_map(|i| Some((*i, waits::of(*i)?)))
        .collect();
    if calls.is_empty() {
        let is_large = stack::total_bytes(&allocas) > MOST_ON_STACK;
        let frame_bytes = is_large.then(|| move_to_frame(module, step, &allocas, 1));
        return Machine {
            form,
            frame_bytes: frame_bytes.unwrap_or(0),
            shares_frame: is_large,
            next_key_words: vec![0],
            ..Machine::default()
        };
    }
    let frame_bytes = move_to_frame(module, step, &allocas, form.copies());
    let befores: Vec<(Block, Wait)> = calls
        .iter()
        .map(|(call, why)| (Block::split_before(context, *call), *why))
        .collect();
    calls.iter().for_each(|(call, _)| call.erase());

    let cfg = Cfg::new(step.function);
    let mut cuts: Vec<Cut> = befores
        .into_iter()
        .map(|(before, why)| Cut {
            why,
            before,
            after: before.successors()[0],
        })
        .collect();
    cuts.retain(|cut| cfg.number(cut.before).is_some());
    cuts.sort_by_key(|cut| cfg.number(cut.before));
    let resumes: Vec<usize> = cuts
        .iter()
        .filter_map(|cut| cfg.number(cut.after))
        .collect();
    let survivors = values::survivors(module, step, &cfg, &resumes, form);

    let mut splitter = Splitter::new(module, step, &cuts, form);
    let homes: Vec<Value> = survivors
        .iter()
        .map(|survivor| splitter.keep(survivor))
        .collect();
    for (survivor, home) in survivors.iter().zip(homes) {
        demote(module, survivor.value, home);
    }
    let waits = Waits::new(&cfg, &resumes);
    let starts = [0].iter().chain(&resumes);
    let next_sites = starts.map(|block| waits.ahead_of(*block).sites);
    let (key_words, slot_bytes) = splitter.finish();
    let longest_key = |sites: HashSet<usize>| {
        sites
            .into_iter()
            .map(|site| key_words[site])
            .max()
            .unwrap_or(0)
    };
    let next_key_words = next_sites.map(longest_key).collect();
    let sites = cuts
        .iter()
        .zip(key_words)
        .map(|(cut, key_words)| Site {
            why: cut.why,
            key_words,
        })
        .collect();
    Machine {
        form,
        sites,
        next_key_words,
        slot_bytes,
        frame_bytes,
        shares_frame: false,
    }
}

/// Moves the local arrays to the frame, with a copy for each thread or one for all. Returns the
/// bytes for a block.
fn move_to_frame(module: &Module<'_>, step: Step, allocas: &[(Value, u64)], copies: u64) -> u64 {
    let (context, mut used) = (module.context, 0u64);
    let instructions = step.function.instructions().into_iter();
    instructions
        .filter(|i| i.calls_intrinsic("llvm.lifetime"))
        .for_each(Value::erase);
    for &(alloca, size) in allocas {
        let align = alloca.alignment().min(abi::ALIGN);
        let (start, stride) = (used.next_multiple_of(align), size.next_multiple_of(align));
        let builder = context.builder().before(alloca);
        let frame = builder.load(context.pointer(), builder.offset(step.block, abi::FRAME));
        let mut address = builder.offset(frame, start as i64);
        if copies > 1 {
            let thread = builder.resize(step.thread[3], context.int(64));
            address = builder.element(context.int(8).array(stride), address, &[thread]);
        }
        alloca.replace_with(address);
        used = start + stride * copies;
    }
    used
}

/// Routes a value to other blocks through a local variable, which resuming can then set too.
fn demote(module: &Module<'_>, value: Value, home: Value) {
    let builder = || module.context.builder();
    let users: Vec<Value> = value.users();
    builder().after(value).store(value, home);
    let mut seen = HashSet::new();
    for user in users.into_iter().filter(|user| seen.insert(*user)) {
        let incoming = if user.is(LLVMPHI) {
            user.incoming()
        } else {
            Vec::new()
        };
        // A phi must name one value for each block, however many edges come from it.
        let mut loads = HashMap::new();
        for (index, _) in (0..)
            .zip(user.operands())
            .filter(|(_, operand)| *operand == value)
        {
            let place = incoming
                .get(index as usize)
                .map_or(user, |(_, from)| from.terminator());
            if place.block() != value.block() {
                user.set_operand(
                    index,
                    *loads
                        .entry(place)
                        .or_insert_with(|| builder().before(place).load(value.ty(), home)),
                );
            }
        }
    }
}

/// Writes the code that leaves and re-enters a step.
struct Splitter<'a> {
    module: &'a Module<'a>,
    step: Step,
    cuts: &'a [Cut],
    form: Form,
    /// The new first block, and the kernel's own.
    dispatch: Block,
    start: Block,
    /// For each site: where resuming starts, what was recomputed there, and its key's length.
    entries: Vec<(Block, HashMap<Value, Value>, u64)>,
    slot_bytes: u64,
}

impl<'a> Splitter<'a> {
    fn new(module: &'a Module<'a>, step: Step, cuts: &'a [Cut], form: Form) -> Self {
        let start = step.function.entry_block();
        let entry = |_| {
            (
                Block::append(module.context, step.function),
                HashMap::new(),
                0,
            )
        };
        Self {
            module,
            step,
            cuts,
            form,
            dispatch: start.insert_before(module.context),
            start,
            entries: cuts.iter().map(entry).collect(),
            slot_bytes: (1 + abi::MAX_KEY_WORDS) * 4 * abi::ROW,
        }
    }

    /// The running thread's element of the row that starts at `offset`.
    fn slot(&self, builder: &Builder<'_>, offset: u64, ty: Type) -> Value {
        let thread = builder.resize(self.step.thread[3], self.module.context.int(64));
        builder.element(
            ty,
            builder.offset(self.step.slots, offset as i64),
            &[thread],
        )
    }

    /// Saves and restores a value. Returns its local variable.
    fn keep(&mut self, survivor: &Survivor) -> Value {
        let (context, value, ty) = (self.module.context, survivor.value, survivor.value.ty());
        let word = context.int(32);
        let home = context.builder().at_end(self.dispatch).alloca(ty);
        // The vectoriser does not take memory of odd widths, such as `i1`.
        let stored_ty = if ty.int_bits().is_some_and(|bits| bits < 32) {
            word
        } else {
            ty
        };
        let row = self
            .slot_bytes
            .next_multiple_of(self.module.align_of(stored_ty));
        if survivor.keeping == Keeping::Slot {
            self.slot_bytes = row + self.module.size_of(stored_ty) * self.form.copies();
        }
        let fill_slot = |builder: Builder<'_>, value: Value| {
            let widened = builder.cast(LLVMZExt, value, stored_ty);
            builder.store(widened, self.slot(&builder, row, stored_ty));
        };
        if survivor.saved_at.is_none() {
            fill_slot(context.builder().after(value), value);
        }
        let saved_at = survivor.saved_at.as_deref().unwrap_or_default();
        for &site in saved_at {
            let end = self.cuts[site].before.terminator();
            let leaving = context.builder().before(end);
            let current = leaving.load(ty, home);
            match survivor.keeping {
                Keeping::Key { words, stride } => {
                    let first = self.entries[site].2;
                    self.store_key(&leaving, current, first..first + words, stride);
                }
                _ => fill_slot(leaving, current),
            }
        }
        for &site in &survivor.restored_at {
            let resuming = context.builder().at_end(self.entries[site].0);
            let restored = match survivor.keeping {
                Keeping::Recompute => recompute(&resuming, value, &mut self.entries[site].1),
                Keeping::Slot => {
                    let slot = self.slot(&resuming, row, stored_ty);
                    resuming.cast(LLVMTrunc, resuming.load(stored_ty, slot), ty)
                }
                Keeping::Key { words, stride } => {
                    let first = self.entries[site].2;
                    self.load_key(&resuming, ty, first..first + words, stride)
                }
            };
            resuming.store(restored, home);
        }
        if let Keeping::Key { words, .. } = survivor.keeping {
            (saved_at.iter()).for_each(|site| self.entries[*site].2 += words);
        }
        home
    }

    /// `stride` times `threadIdx.x`, as an integer of the width of `ty`. `None` stands for zero.
    fn ramp(&self, builder: &Builder<'_>, ty: Type, stride: i64) -> Option<Value> {
        let bits = ty.int_bits().unwrap_or(64);
        let ty = self.module.context.int(bits);
        let factor = ty.constant(stride as u64 & u64::MAX >> (64 - bits));
        let x = || builder.resize(self.step.thread[0], ty);
        (stride != 0).then(|| builder.binary(LLVMMul, x(), factor))
    }

    fn store_key(&self, builder: &Builder<'_>, value: Value, words: Range<u64>, stride: i64) {
        let (word, long) = (self.module.context.int(32), self.module.context.int(64));
        let number = if value.ty().is_pointer() {
            builder.cast(LLVMPtrToInt, value, long)
        } else {
            value
        };
        let ramp = self.ramp(builder, value.ty(), stride);
        let key = builder.freeze(ramp.map_or(number, |it| builder.binary(LLVMSub, number, it)));
        for (index, position) in (0..).zip(words) {
            let part = match index {
                0 => key,
                _ => builder.binary(LLVMLShr, key, key.ty().constant(32 * index)),
            };
            builder.store(
                builder.resize(part, word),
                builder.offset(self.step.outcome, 4 * (1 + position) as i64),
            );
        }
    }

    fn load_key(&self, builder: &Builder<'_>, ty: Type, words: Range<u64>, stride: i64) -> Value {
        let context = self.module.context;
        let number = context.int(ty.int_bits().unwrap_or(64));
        let part = |position: u64| {
            let address = builder.offset(self.step.state, 4 * (1 + position) as i64);
            builder.resize(builder.load(context.int(32), address), number)
        };
        let key = (1..words.end - words.start).fold(part(words.start), |key, index| {
            let shift = number.constant(32 * index);
            let high = builder.binary(LLVMShl, part(words.start + index), shift);
            builder.binary(LLVMOr, key, high)
        });
        let ramp = self.ramp(builder, ty, stride);
        if ty.is_pointer() {
            let start = builder.cast(LLVMIntToPtr, key, ty);
            ramp.map_or(start, |it| builder.element(context.int(8), start, &[it]))
        } else {
            ramp.map_or(key, |it| builder.binary(LLVMAdd, key, it))
        }
    }

    /// Turns the waits into returns. Gives each site's key length, and the bytes of all slots.
    fn finish(self) -> (Vec<u64>, u64) {
        let (context, word) = (self.module.context, self.module.context.int(32));
        let switch = context
            .builder()
            .at_end(self.dispatch)
            .switch(self.step.site, self.start);
        for (number, (cut, (entry, ..))) in (1..).zip(self.cuts.iter().zip(&self.entries)) {
            cut.before.terminator().erase();
            let leaving = context.builder().at_end(cut.before);
            leaving.store(word.constant(number), self.step.outcome);
            leaving.leave(self.step.function);
            context.builder().at_end(*entry).jump(cut.after);
            switch.add_case(word.constant(number), *entry);
        }
        (
            self.entries
                .iter()
                .map(|(.., key_words)| *key_words)
                .collect(),
            self.slot_bytes,
        )
    }
}

fn recompute(builder: &Builder<'_>, value: Value, copies: &mut HashMap<Value, Value>) -> Value {
    if !value.is_instruction() {
        return value;
    }
    if let Some(copy) = copies.get(&value) {
        return *copy;
    }
    let operands: Vec<Value> = value
        .operands()
        .into_iter()
        .map(|operand| recompute(builder, operand, copies))
        .collect();
    let copy = builder.copy(value, &operands);
    copies.insert(value, copy);
    copy
}
