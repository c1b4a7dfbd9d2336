//! Checks each access to memory, and each use of a value that may be undefined.
//!
//! Only the runtime's own memory and struct arguments go unchecked, since no code of the user's
//! addresses them.

use super::alignment::MAX_ALIGN;
use super::assignments::{self, Part};
use super::locals::{Locals, Slot};
use super::origins::Origins;
use super::probe::Probe;
use super::shadows::{Shadow, Shadows};
use super::table::SiteKind;
use super::{padding, peeks};
use crate::llvm::Opcode::*;
use crate::llvm::{AtomicOp, Place, Type, Value};
use gpu_abi::sim::mode::{ACQUIRES, ALL_OR_NOTHING, ATOMIC, FOR_BIT_FIELD, OF_NUMBER, PARTIAL};
use std::collections::{HashMap, HashSet};

/// `cpu.h` calls these where a value leaves a lane, and where another lane's arrives.
pub(super) const SEND: &str = "__gpu_sim_marks_send";
pub(super) const RECEIVE: &str = "__gpu_sim_marks_receive";
/// `sync/in_flight.h` calls this for what lies where an asynchronous copy has not arrived yet.
pub(super) const IN_FLIGHT: &str = "__gpu_sim_marks_in_flight";
/// Before the name of a hook that the headers call with its own arguments.
pub(super) const TELL: &str = "__gpu_sim_marks_tell_";

/// The hooks take values of more bytes than this by address.
const WORD_BYTES: u64 = 8;

/// One instruction's access to one range of memory.
#[derive(Clone, Copy)]
struct Access {
    instruction: Value,
    site: u32,
    pointer: Value,
    size: Value,
    align: u64,
    mode: u32,
}

pub(super) struct Accesses<'a> {
    probe: &'a Probe<'a>,
    origins: Origins<'a>,
    shadows: Shadows<'a>,
    locals: &'a Locals,
    peeks: HashSet<Value>,
    parts: HashMap<Value, Part>,
    /// Whether the assignment in hand has stored no defined bit so far.
    is_blank: Value,
    /// By size: room for a wide value, and for its undefined bits.
    scratch: HashMap<u64, [Value; 2]>,
    /// Each call of a [`TELL`] marker, and its hook's.
    told: Vec<(Value, Value)>,
}

impl<'a> Accesses<'a> {
    pub fn new(
        probe: &'a Probe<'a>,
        origins: Origins<'a>,
        shadows: Shadows<'a>,
        locals: &'a Locals,
        contents: &[Vec<Value>],
    ) -> Self {
        Self {
            probe,
            origins,
            shadows,
            locals,
            peeks: peeks::find(contents),
            parts: assignments::parts(probe.module, contents),
            is_blank: probe.module.context.int(1).zero(),
            scratch: HashMap::new(),
            told: Vec::new(),
        }
    }

    /// Takes the instructions in an order that puts each after those whose results it uses.
    pub fn check(&mut self, instruction: Value) {
        let opcodes = [
            LLVMLoad,
            LLVMStore,
            LLVMAtomicRMW,
            LLVMAtomicCmpXchg,
            LLVMFence,
            LLVMBr,
            LLVMSwitch,
            LLVMCall,
            LLVMPHI,
        ];
        match instruction.opcode_among(&opcodes) {
            Some(LLVMLoad) => self.load(instruction),
            Some(LLVMStore) => self.store(instruction),
            Some(LLVMFence) => self.fence(instruction, !instruction.is_single_threaded()),
            Some(LLVMBr | LLVMSwitch) => self.require(instruction, instruction.operand(0)),
            Some(LLVMCall) => self.call(instruction),
            Some(LLVMPHI) => {}
            Some(_) => self.update(instruction),
            None => self.propagate(instruction),
        }
    }

    pub fn finish(self) {
        self.shadows.finish();
        for (marker, hook) in self.told.into_iter().filter(|it| !it.0.ty().is_void()) {
            marker.replace_uses_with(hook);
        }
    }

    fn propagate(&mut self, instruction: Value) {
        let shadow = self.shadows.before(instruction).result(instruction);
        self.shadows.set(instruction, shadow);
    }

    /// Makes it a finding if any bit of the value is undefined.
    fn require(&self, instruction: Value, value: Value) {
        self.require_none(instruction, self.shadows.of(value).token);
    }

    fn require_none(&self, instruction: Value, token: Value) {
        if token.as_int() != Some(0) {
            let site = self.probe.site(instruction);
            self.probe.call(instruction, "use", site, &[token]);
        }
    }

    fn fence(&self, instruction: Value, is_device_wide: bool) {
        let is_device_wide = self.probe.number(is_device_wide.into());
        self.probe.call(instruction, "fence", 0, &[is_device_wide]);
    }

    fn describe(&self, instruction: Value, pointer: Value, value: Value) -> Access {
        let is_update = instruction.opcode_among(&[LLVMLoad, LLVMStore]).is_none();
        let is_atomic = is_update || instruction.is_atomic();
        let kind = if is_atomic {
            SiteKind::Atomic
        } else {
            SiteKind::Plain
        };
        let size = self.probe.module.stored_size_of(value.ty());
        Access {
            instruction,
            site: self.probe.sites.of(instruction, kind, 0),
            pointer,
            size: self.probe.number(size),
            align: instruction.alignment().clamp(1, MAX_ALIGN),
            mode: if is_atomic || instruction.is_volatile() {
                ATOMIC
            } else {
                0
            },
        }
    }

    fn load(&mut self, load: Value) {
        if self.origins.is_trusted(load.operand(0)) {
            return;
        }
        let mut access = self.describe(load, load.operand(0), load);
        if access.mode == ATOMIC {
            access.mode |= ACQUIRES;
        }
        if self.peeks.contains(&load) {
            access.mode |= ATOMIC | ALL_OR_NOTHING;
        } else if access.mode == 0 && assignments::is_for_bit_field(load) {
            access.mode = FOR_BIT_FIELD;
        }
        let mut shadow = self.read(access, load.ty());
        if assignments::loads_raw_word(load)
            && let Some(is_padding) = padding::is_read_by(self.probe, load)
        {
            let builder = self.shadows.before(load);
            let unless_padding = |it: Value| builder.ir.select(is_padding, it.ty().zero(), it);
            shadow.bits = shadow.bits.map(unless_padding);
            shadow.token = unless_padding(shadow.token);
        }
        self.shadows.set(load, shadow);
    }

    fn store(&mut self, store: Value) {
        let (value, pointer) = (store.operand(0), store.operand(1));
        if self.origins.is_trusted(pointer) {
            return;
        }
        let mut access = self.describe(store, pointer, value);
        if assignments::stores_float(store) {
            access.mode |= OF_NUMBER;
        }
        if store.releases() {
            self.fence(store, true);
        }
        let (builder, part) = (self.shadows.before(store), self.parts[&store]);
        let mut shadow = self.shadows.of(value);
        if assignments::stores_derived_number(store) {
            shadow = builder.computed(shadow);
        }
        self.is_blank = match part.is_first || part.whole_size == 0 {
            true => builder.is_blank(shadow),
            false => builder.and(self.is_blank, builder.is_blank(shadow)),
        };
        let size = self.probe.number(part.whole_size * u64::from(part.is_last));
        let blank_size = builder.token_if(self.is_blank, size);
        // What LLVM leaves undefined must be the same for the check as for the store.
        let value = builder.frozen(value);
        store.set_operand(0, value);
        drop(builder);
        self.write(access, value, shadow, blank_size);
    }

    /// An atomic read-modify-write. It may be for the sake of a few bytes of its word, as where
    /// compare-and-swap stands in for a narrower operation, and leaves the whole word defined.
    fn update(&mut self, atomic: Value) {
        let operands = atomic.operands();
        let (access, ty) = (
            self.describe(atomic, operands[0], operands[1]),
            operands[1].ty(),
        );
        let is_exchange =
            atomic.is(LLVMAtomicRMW) && atomic.is_atomic_op(AtomicOp::LLVMAtomicRMWBinOpXchg);
        for &operand in &operands[1..] {
            let (builder, shadow) = (self.shadows.before(atomic), self.shadows.of(operand));
            let may_be_struct = (is_exchange || atomic.is(LLVMAtomicCmpXchg))
                && !assignments::is_narrow_number(operand);
            let token = match may_be_struct {
                true => {
                    let counts = builder.or(builder.is_blank(shadow), builder.is_computed(shadow));
                    builder.token_if(counts, shadow.token)
                }
                false => shadow.token,
            };
            self.require_none(atomic, token);
        }
        if atomic.releases() {
            self.fence(atomic, true);
        }
        let acquires = if atomic.users().is_empty() {
            0
        } else {
            ACQUIRES
        };
        let mode = ATOMIC | ALL_OR_NOTHING | acquires;
        let old = self.read(Access { mode, ..access }, ty);
        if is_exchange {
            self.shadows.set(atomic, old);
        } else {
            self.probe.call(atomic, "use", access.site, &[old.token]);
        }
        let (clean, never) = (self.shadows.clean(), self.probe.number(0));
        self.write(access, ty.zero(), clean, never);
    }

    fn call(&mut self, call: Value) {
        let probe = self.probe;
        if call.calls_intrinsic("llvm.memcpy") || call.calls_intrinsic("llvm.memmove") {
            self.copy(call);
        } else if call.calls_intrinsic("llvm.memset") {
            self.fill(call);
        } else if call.calls_function(SEND) {
            let bits = self.shadows.before(call).bits(call.operand(0));
            let token = self.shadows.of(call.operand(0)).token;
            probe.call(call, "send", 0, &[bits, token]);
        } else if call.calls_function(RECEIVE) {
            // The marker's arguments are the value and the lane that it came from.
            let site = probe.sites.of(call, SiteKind::Shuffle, 0);
            let pair = probe.call(call, "receive", site, &[call.operand(1)]);
            let received = self.unpack(call, pair, call.ty());
            let shadow = self.shadows.before(call).steered(received, call.operand(1));
            self.shadows.set(call, shadow);
        } else if call.calls_function(IN_FLIGHT) {
            let site = u64::from(probe.sites.of(call, SiteKind::Copy, 0));
            let token =
                probe.number(site << gpu_abi::sim::TOKEN_SITE_SHIFT | gpu_abi::sim::ONLY_MOVED);
            self.shadows
                .set(call, Shadow::new(call.ty().all_ones(), token));
        } else if let Some(hook) = told_hook(call) {
            let site = match &*hook {
                "hold" => probe.sites.of(call, SiteKind::Copy, 0),
                "allocate" | "free" => probe.site(call),
                "sample" => probe.sites.of(call, SiteKind::Sample, 0),
                _ => 0,
            };
            let arguments = call.arguments();
            arguments.iter().for_each(|it| self.require(call, *it));
            let answer = probe.call(call, &hook, site, &arguments);
            self.told.push((call, answer));
        } else {
            call.callee().inspect(|callee| self.require(call, *callee));
            self.propagate(call);
        }
    }

    /// The range at one pointer argument of `memcpy` or `memset`.
    fn describe_range(&self, call: Value, index: u32) -> Access {
        let align = call.int_attribute(Place::Param(index as usize), "align");
        Access {
            instruction: call,
            site: self.probe.site(call),
            pointer: call.operand(index),
            size: call.operand(2),
            align: align.unwrap_or(1).min(MAX_ALIGN),
            mode: 0,
        }
    }

    fn copy(&mut self, call: Value) {
        let (probe, zero) = (self.probe, self.probe.number(0));
        let (to, from) = (self.describe_range(call, 0), self.describe_range(call, 1));
        self.require(call, to.size);
        if self.origins.is_trusted(from.pointer) {
            let null = probe.module.context.pointer().zero();
            self.hook(to, "write_wide", &[from.pointer, null, zero, zero]);
            return;
        }
        let part = self.parts[&call];
        let is_whole = part.is_first && part.is_last;
        let mut arguments = vec![
            to.size,
            probe.number(if is_whole { 0 } else { PARTIAL.into() }),
        ];
        for side in [to, from] {
            self.require(call, side.pointer);
            let origin = self.origins.of(side.pointer);
            arguments.extend([origin, side.pointer, probe.number(side.align)]);
        }
        probe.call(call, "copy", to.site, &arguments);
    }

    fn fill(&mut self, call: Value) {
        let (access, byte) = (self.describe_range(call, 0), call.operand(1));
        self.require(call, access.size);
        let bits = self.shadows.before(call).bits(byte);
        let token = self.shadows.of(byte).token;
        match self.admit_private(access, true) {
            Some(slot) => slot.fill(bits, token),
            None => drop(self.hook(access, "fill", &[byte, bits, token])),
        }
    }

    /// Returns the shadow of what is read.
    fn read(&mut self, access: Access, ty: Type) -> Shadow {
        let (probe, size) = (self.probe, self.probe.module.stored_size_of(ty));
        let bytes = probe.module.context.int(8 * size as u32);
        let (bits, token) = if let Some(slot) = self.admit_private(access, false) {
            slot.read(bytes)
        } else if size > WORD_BYTES {
            let [_, room] = self.scratch(size);
            let token = self.hook(access, "read_wide", &[room]);
            (probe.before(access.instruction).load(bytes, room), token)
        } else {
            let pair = self.hook(access, "read", &[]);
            return self.unpack(access.instruction, pair, ty);
        };
        let bits = self.shadows.before(access.instruction).unflatten(bits, ty);
        Shadow::new(bits, token)
    }

    /// Takes the `Shadow` that a hook has returned.
    fn unpack(&self, instruction: Value, pair: Value, ty: Type) -> Shadow {
        let builder = self.shadows.before(instruction);
        let [bits, token] = [0, 1].map(|index| builder.ir.extract_member(pair, index));
        Shadow::new(builder.unflatten(bits, ty), token)
    }

    fn write(&mut self, access: Access, value: Value, shadow: Shadow, blank_size: Value) {
        let (probe, size) = (self.probe, self.probe.module.stored_size_of(value.ty()));
        let [value, bits] = {
            let builder = self.shadows.before(access.instruction);
            let bytes = probe.module.context.int(8 * size as u32);
            [value, builder.bits_of(shadow, value.ty())]
                .map(|it| builder.ir.resize(builder.flatten(it), bytes))
        };
        if let Some(slot) = self.admit_private(access, true) {
            slot.write(bits, shadow.token);
        } else if size > WORD_BYTES {
            let (rooms, builder) = (self.scratch(size), probe.before(access.instruction));
            builder.store(value, rooms[0]);
            builder.store(bits, rooms[1]);
            let arguments = [rooms[0], rooms[1], shadow.token, blank_size];
            self.hook(access, "write_wide", &arguments);
        } else {
            self.hook(access, "write", &[value, bits, shadow.token, blank_size]);
        }
    }

    fn scratch(&mut self, size: u64) -> [Value; 2] {
        let probe = self.probe;
        *self.scratch.entry(size).or_insert_with(|| {
            let builder = probe.before(probe.function.entry_block().first_after_phis());
            [(); 2].map(|()| builder.alloca(probe.module.context.int(8 * size as u32)))
        })
    }

    /// Calls a hook that takes the access, and then `more`.
    fn hook(&mut self, access: Access, name: &str, more: &[Value]) -> Value {
        self.require(access.instruction, access.pointer);
        let [align, mode] = [access.align, access.mode.into()].map(|n| self.probe.number(n));
        let origin = self.origins.of(access.pointer);
        let arguments = [&[origin, access.pointer, align, access.size, mode], more].concat();
        (self.probe).call(access.instruction, name, access.site, &arguments)
    }

    /// Checks an access to a local variable that has no object. `None` for any other access.
    fn admit_private(&self, access: Access, writes: bool) -> Option<Slot<'a>> {
        let (probe, start) = (self.probe, access.pointer.underlying_object());
        let local = self.locals.get(start).filter(|it| it.object.is_none())?;
        self.require(access.instruction, access.pointer);
        let (builder, long) = (
            probe.before(access.instruction),
            probe.module.context.int(64),
        );
        let [at, start] = [access.pointer, start].map(|p| builder.cast(LLVMPtrToInt, p, long));
        let offset = builder.binary(LLVMSub, at, start);
        let arguments = [
            probe.number(local.label.into()),
            local.size,
            probe.number(local.element_size),
            offset,
            access.size,
            probe.number(access.align),
            probe.number(writes.into()),
        ];
        probe.call(access.instruction, "admit_local", access.site, &arguments);
        Some(Slot {
            probe,
            local,
            instruction: access.instruction,
            offset,
            size: access.size,
        })
    }
}

fn told_hook(call: Value) -> Option<String> {
    Some(call.callee()?.name().strip_prefix(TELL)?.to_owned())
}
