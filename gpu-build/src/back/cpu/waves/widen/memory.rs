//! The loads and stores of a wave that has all its lanes.

use super::Widener;
use super::values::{count, widened};
use crate::back::cpu::waves::LANES;
use crate::llvm::Opcode::*;
use crate::llvm::{Type, Value};

/// The most bytes that are loaded at once, to pick the lanes' values from. That is less than a page,
/// and lanes read both its ends, so the bytes between are there too.
const WIDEST_LOAD: i64 = 1024;

/// How many bytes ahead of a load in a loop the memory is fetched.
const FETCH_DISTANCE: i64 = 2048;

/// An access whose lanes lie at known offsets.
#[derive(Clone)]
struct Access {
    instruction: Value,
    address: Value,
    ty: Type,
    offsets: [i64; LANES],
    /// The first lane's address, as a sum of multiples of values and a constant.
    terms: Vec<(Value, u64)>,
    constant: i64,
    /// The bytes of one number, and of a thread's value.
    unit: i64,
    size: i64,
}

impl Widener<'_> {
    fn describe(&self, instruction: Value) -> Option<Access> {
        let (address, ty) = instruction.access()?;
        let offsets = self.variation.pattern(address)?.offsets;
        let (mut terms, mut constant) = (Vec::new(), 0);
        self.add_terms(address, 1, &mut terms, &mut constant);
        let unit = self.module.size_of(ty.lane()) as i64;
        let is_near = offsets
            .iter()
            .all(|it| it.unsigned_abs() < WIDEST_LOAD as u64 && it % unit == 0);
        is_near.then(|| Access {
            instruction,
            address,
            ty,
            offsets,
            terms,
            constant: constant as i64,
            unit,
            size: unit * count(ty) as i64,
        })
    }

    /// It looks only through arithmetic of 64 bits, so the sum wraps as the address does.
    fn add_terms(
        &self,
        value: Value,
        factor: u64,
        terms: &mut Vec<(Value, u64)>,
        constant: &mut u64,
    ) {
        let is_long = |it: Value| it.ty().is_pointer() || it.ty().int_bits() == Some(64);
        let is_sum = value.is_instruction()
            && terms.len() < 8
            && (value.operands().into_iter())
                .all(|it| is_long(it) || value.is(LLVMGetElementPtr) && it.as_int().is_some());
        let parts = is_sum.then(|| crate::back::cpu::linear::parts(self.module, value));
        if let Some(number) = value.as_signed_int() {
            *constant = constant.wrapping_add(factor.wrapping_mul(number as u64));
        } else if let Some((parts, offset)) = parts.flatten() {
            *constant = constant.wrapping_add(factor.wrapping_mul(offset as u64));
            for (part, multiple) in parts {
                self.add_terms(part, factor.wrapping_mul(multiple as u64), terms, constant);
            }
        } else {
            terms.push((value, factor));
        }
    }

    /// The accesses of a run, this one among them, to the other members of the same records.
    fn relatives(&self, access: &Access, run: &[Value]) -> Vec<Access> {
        let record = access.offsets[1].max(access.size);
        let is_relative = |other: &Access| {
            other.instruction.is(LLVMLoad) == access.instruction.is(LLVMLoad)
                && (other.ty, other.offsets) == (access.ty, access.offsets)
                && other.terms == access.terms
                && other.constant.div_euclid(record) == access.constant.div_euclid(record)
                && other.constant.wrapping_sub(access.constant) % access.unit == 0
        };
        let alike = run
            .iter()
            .filter(|it| it.access().is_some_and(|it| it.1 == access.ty));
        let mut relatives = Vec::from_iter(
            alike
                .filter_map(|it| self.describe(*it))
                .filter(is_relative),
        );
        relatives.sort_by_key(|it| it.constant);
        relatives
    }

    /// The stores that fill an array of records together with this one, in the order of memory.
    /// No other access lies between them.
    fn filling(&self, store: Value, run: &[Value]) -> Option<Vec<Access>> {
        let access = self.describe(store)?;
        let members = self.relatives(&access, run);
        let record = access.offsets[1];
        let is_member = |it: &Value| members.iter().any(|member| member.instruction == *it);
        let span = &run[run.iter().position(is_member)?..run.iter().rposition(is_member)?];
        let is_array = (0..)
            .zip(access.offsets)
            .all(|(lane, it)| it == lane * record);
        let is_dense = (members.windows(2))
            .all(|pair| pair[1].constant - pair[0].constant == access.size)
            && record == access.size * members.len() as i64
            && span.iter().all(|it| it.access().is_none() || is_member(it));
        let members = if record == access.size {
            vec![access.clone()]
        } else {
            members.clone()
        };
        (is_array && (is_dense || record == access.size)).then_some(members)
    }

    /// Whether lanes must make this access one by one.
    pub(super) fn is_scattered(&self, instruction: Value, run: &[Value]) -> bool {
        match instruction.access() {
            None => false,
            Some(_) if instruction.is(LLVMLoad) => self.describe(instruction).is_none(),
            Some((address, _)) => {
                !self.variation.is_uniform(address) && self.filling(instruction, run).is_none()
            }
        }
    }

    /// The address is worked out in the loop too, which saves making a vector of pointers.
    fn scatter(
        &mut self,
        instruction: Value,
        results: &[Value],
        run: &[Value],
    ) -> Option<Vec<Value>> {
        let (address, _) = instruction.access()?;
        let mut chain = vec![instruction];
        let mut pending = vec![address];
        while let Some(value) = pending.pop() {
            let is_cheap = value
                .opcode_among(&[LLVMGetElementPtr, LLVMSExt, LLVMZExt])
                .is_some();
            if is_cheap && run.contains(&value) {
                chain.push(value);
                pending.extend(value.operands());
            }
        }
        let chain = Vec::from_iter(run.iter().copied().filter(|it| chain.contains(it)));
        self.by_lane(&chain, results, self.mask.ty().all_ones())
    }

    /// Relatives make the same wide load, so that the optimiser keeps one.
    pub(super) fn load(&mut self, load: Value, run: &[Value]) -> Option<Value> {
        let Some(access) = self.describe(load) else {
            return self.scatter(load, &[load], run)?.pop();
        };
        let relatives = self.relatives(&access, run);
        let (lowest, highest) = (relatives.first()?, relatives.last()?);
        let (least, most) = (*access.offsets.iter().min()?, *access.offsets.iter().max()?);
        let record = highest.constant - lowest.constant + access.size;
        // Values with patterns go ahead of their run, so a later member's address is there.
        let start = self.get(lowest.address);
        if lowest.instruction == load {
            self.fetch_ahead(&access, start, most - least + record);
        }
        if let Some(member) =
            self.transpose(&access, start, access.constant - lowest.constant, record)
        {
            return Some(member);
        }
        let bytes = most - least + record;
        let long = self.module.context.int(64);
        let start = self.advanced(start, long.signed_constant(least));
        let builder = self.builder();
        let whole = builder.load(access.ty.lane().vector((bytes / access.unit) as u32), start);
        whole.set_alignment(1);
        let own = access.constant - lowest.constant - least;
        let of_lane = |offset: i64| {
            let first = ((own + offset) / access.unit) as usize;
            first..first + count(access.ty)
        };
        Some(builder.shuffle(&[whole], access.offsets.into_iter().flat_map(of_lane)))
    }

    /// A wave reads one row at a time, and the processor does not fetch past the end of a page.
    fn fetch_ahead(&self, access: &Access, start: Value, bytes: i64) {
        let is_in_loop = self.cfg.loops.iter().any(|it| it.contains(&self.number));
        if !is_in_loop || access.offsets[1] <= 0 {
            return;
        }
        let (prefetch, long) = (
            self.module.intrinsic("llvm.prefetch", &[start.ty()]),
            self.module.context.int(64),
        );
        // For reading, into every cache, as data.
        let [read, near, data] = [0, 3, 1].map(|it| self.word(it));
        for line in 0..bytes / 64 {
            let address = self.advanced(start, long.signed_constant(FETCH_DISTANCE + 64 * line));
            self.builder().call(prefetch, &[address, read, near, data]);
        }
    }

    /// Loads the member at `place` in records of which lanes read `bytes`, if that is four words or
    /// more. It transposes them within halves of AVX's registers, which takes a third of the
    /// instructions that LLVM finds by itself.
    fn transpose(&self, access: &Access, start: Value, place: i64, bytes: i64) -> Option<Value> {
        let (context, builder) = (self.module.context, self.builder());
        let window = (place / 16 * 16).min(bytes - 16);
        let (word, within) = ((place - window) as usize / 4, (place - window) % 4);
        let fits = window >= 0 && within + access.size <= 4 && !access.ty.is_vector();
        let bits = access.ty.number_bits().filter(|_| fits)?;
        let quad = |lane: usize| {
            let offset = context
                .int(64)
                .signed_constant(access.offsets[lane] + window);
            let quad = builder.load(context.int(32).vector(4), self.advanced(start, offset));
            quad.set_alignment(1);
            quad
        };
        let join = |a: Value, b| builder.shuffle(&[a, b], 0..2 * count(a.ty()));
        let eight = |first: usize| {
            let rows = [0, 1, 2, 3].map(|row| join(quad(first + row), quad(first + row + 4)));
            let zip = [0, 8, 1, 9, 4, 12, 5, 13].map(|it| it + word / 2 * 2);
            let pairs = [&rows[..2], &rows[2..]].map(|rows| builder.shuffle(rows, zip));
            builder.shuffle(
                &pairs,
                [0, 1, 8, 9, 4, 5, 12, 13].map(|it| it + word % 2 * 2),
            )
        };
        let words = join(join(eight(0), eight(8)), join(eight(16), eight(24)));
        let shift = context
            .int(32)
            .constant(8 * within as u64)
            .repeated(LANES as u64);
        let members = builder.binary(LLVMLShr, words, shift);
        let members = builder.resize(members, widened(context.int(bits)));
        Some(builder.cast(LLVMBitCast, members, widened(access.ty)))
    }

    pub(super) fn store(&mut self, store: Value, run: &[Value]) -> Option<()> {
        let (value, address) = (store.operand(0), store.operand(1));
        if self.variation.is_uniform(value) && self.variation.is_uniform(address) {
            let operands = [value, address].map(|it| self.get(it));
            self.builder().copy(store, &operands);
            return Some(());
        }
        let Some(members) = self.filling(store, run) else {
            return self.scatter(store, &[], run).map(drop);
        };
        let is_member = |it: &&Value| members.iter().any(|member| member.instruction == **it);
        if run.iter().rfind(is_member) != Some(&store) {
            return Some(());
        }
        let (each, record) = (count(value.ty()), count(value.ty()) * members.len());
        let mut whole = widened(value.ty().lane().vector(record as u32)).poison();
        for (index, member) in members.iter().enumerate() {
            let (vector, builder) = (self.vector(member.instruction.operand(0))?, self.builder());
            let all = 0..LANES * record;
            let spread = builder.shuffle(
                &[vector],
                all.clone().map(|it| it / record * each + it % each),
            );
            let is_own = |it: usize| it % record / each == index;
            let sources = all.map(|it| if is_own(it) { LANES * record + it } else { it });
            whole = builder.shuffle(&[whole, spread], sources);
        }
        let start = self.get(members[0].address);
        self.builder().store(whole, start).set_alignment(1);
        Some(())
    }
}
