//! Moves small local arrays into registers, by unrolling the loops that index them.
//!
//! Kernels rely on nvcc doing this with no `#pragma unroll`. LLVM unrolls by size alone, which
//! leaves an 8 x 8 tile of sums in memory, and the kernel many times slower.
//!
//! A loop is marked only if the array fits in registers, and unrolling makes every index into it a
//! constant, or a pick among constants.

use super::picked_indices;
use crate::llvm::{Cfg, Module, Opcode, Value};
use std::collections::{BTreeSet, HashMap, HashSet};

/// A thread has 255 registers.
const MOST_BYTES: u64 = 255 * 4;
/// A loop that counts further does more than walk such an array.
const MOST_TRIPS: u64 = 256;

/// The local variables whose size is fixed.
pub(crate) fn arrays_of(function: Value) -> Vec<Value> {
    let mut slots = function.entry_block().instructions();
    slots.retain(|instruction| instruction.is_single_alloca());
    slots
}

pub(crate) fn stack_of(module: &Module<'_>, function: Value) -> u64 {
    let size = |array: Value| module.size_of(array.allocated_type());
    arrays_of(function).into_iter().map(size).sum()
}

/// The most that a function and those it calls have at once, where none is entered twice.
pub(crate) fn deepest_stack(module: &Module<'_>, function: Value) -> u64 {
    fn visit(module: &Module<'_>, function: Value, known: &mut HashMap<Value, u64>) -> u64 {
        if let Some(bytes) = known.get(&function) {
            return *bytes;
        }
        known.insert(function, 0);
        let callees = function
            .instructions()
            .into_iter()
            .filter_map(Value::callee);
        let callees = callees.filter(|it| it.is_function() && !it.is_declaration());
        let below = callees.map(|it| visit(module, it, known)).max();
        let bytes = stack_of(module, function) + below.unwrap_or(0);
        known.insert(function, bytes);
        bytes
    }
    visit(module, function, &mut HashMap::new())
}

/// For optimised IR. Whether any loop was marked.
pub(crate) fn ask_for_unrolling(module: &Module<'_>, function: Value) -> bool {
    let mut arrays = arrays_of(function);
    arrays.retain(|array| module.size_of(array.allocated_type()) <= MOST_BYTES);
    if arrays.is_empty() {
        return false;
    }
    let cfg = Cfg::new(function);
    let dominators = cfg.dominators();
    let loops_for = |array: Value| {
        let mut search = Search {
            cfg: &cfg,
            dominators: &dominators,
            array,
            may_pick: module.size_of(array.allocated_type()) <= picked_indices::MOST_BYTES,
            loops: BTreeSet::new(),
            seen: HashSet::new(),
        };
        search.has_fixed_accesses().then_some(search.loops)
    };
    let heads: BTreeSet<usize> = arrays.into_iter().filter_map(loops_for).flatten().collect();
    for head in &heads {
        for latch in cfg.predecessors[*head].iter().filter(|from| *from >= head) {
            cfg.blocks[*latch]
                .terminator()
                .set_loop_hint("llvm.loop.unroll.enable");
        }
    }
    !heads.is_empty()
}

/// Finds the loops whose unrolling would make every index into one array a constant.
struct Search<'a> {
    cfg: &'a Cfg,
    dominators: &'a [usize],
    array: Value,
    /// Whether data may pick an index from among fixed ones.
    may_pick: bool,
    /// By their heads.
    loops: BTreeSet<usize>,
    /// Taken to be fixed, since a value that is not ends the search.
    seen: HashSet<Value>,
}

impl Search<'_> {
    fn has_fixed_accesses(&mut self) -> bool {
        use Opcode::*;
        let (mut addresses, mut pending) = (HashSet::new(), vec![self.array]);
        while let Some(address) = pending.pop() {
            for user in address.users() {
                let is_harmless = match user.callee() {
                    Some(callee) => callee.is_intrinsic(),
                    None if user.is(LLVMStore) => user.operand(0) != address && !user.is_volatile(),
                    None if user.is(LLVMLoad) => !user.is_volatile(),
                    None => user.is(LLVMICmp),
                };
                if !is_harmless && addresses.insert(user) {
                    pending.push(user);
                    if !self.is_fixed(user) {
                        return false;
                    }
                }
            }
        }
        true
    }

    /// Whether `value` is a constant in each copy that unrolling makes.
    fn is_fixed(&mut self, value: Value) -> bool {
        if value.is_constant() || value == self.array || !self.seen.insert(value) {
            return true;
        }
        if !value.is_instruction() {
            return false;
        }
        if self.may_pick && value.is(Opcode::LLVMSelect) {
            return self.is_fixed(value.operand(1)) && self.is_fixed(value.operand(2));
        }
        if self.may_pick && picked_indices::has_few_values(value) {
            return true;
        }
        let follows_from_operands = if value.is(Opcode::LLVMPHI) {
            let block = self.cfg.number(value.block());
            block.is_some_and(|block| self.has_fixed_way_in(block))
        } else if value.is(Opcode::LLVMLoad) {
            let table = value.operand(0).underlying_object();
            table.is_variable() && table.is_read_only() && !table.is_exported()
        } else {
            value.is_plain_arithmetic()
        };
        follows_from_operands && value.operands().into_iter().all(|from| self.is_fixed(from))
    }

    /// Whether unrolling settles which edge leads to the block.
    fn has_fixed_way_in(&mut self, block: usize) -> bool {
        let cfg = self.cfg;
        let Some(body) = cfg.loops.iter().find(|body| body.start == block) else {
            return self.may_pick
                || cfg.predecessors[block].len() == 1
                || (self.dominators[block]..block).all(|before| {
                    cfg.successors[before].len() < 2
                        || cfg.blocks[before]
                            .condition()
                            .is_some_and(|test| self.is_fixed(test))
                });
        };
        let latches = cfg.predecessors[block]
            .iter()
            .filter(|from| **from >= block);
        let mut hints = latches.flat_map(|latch| cfg.blocks[*latch].terminator().loop_hints());
        // `#pragma unroll N` has had its say.
        if hints.any(|hint| hint == "llvm.loop.unroll.disable") {
            return false;
        }
        self.loops.insert(block);
        // Other exits may depend on data, as long as one bounds the trips.
        let leaves = |from: &usize| cfg.successors[*from].iter().any(|to| !body.contains(to));
        let tests = body
            .clone()
            .filter(leaves)
            .filter_map(|from| cfg.blocks[from].condition());
        tests.flat_map(parts_of).any(|test| {
            let before = (self.loops.clone(), self.seen.clone());
            let is_bound = match (test.operand(0), test.operand(1)) {
                (counter, limit) | (limit, counter) if is_capped(limit) => self.is_fixed(counter),
                _ => counts_little(test) && self.is_fixed(test),
            };
            if !is_bound {
                (self.loops, self.seen) = before;
            }
            is_bound
        })
    }
}

/// The comparisons that a test joins with `&&` and `||`.
fn parts_of(test: Value) -> Vec<Value> {
    match test.opcode_among(&[Opcode::LLVMAnd, Opcode::LLVMOr, Opcode::LLVMSelect]) {
        Some(_) => test.operands().into_iter().flat_map(parts_of).collect(),
        None => Vec::from_iter(test.is(Opcode::LLVMICmp).then_some(test)),
    }
}

/// Whether a comparison's limit, and the start of its counter, are both small.
fn counts_little(test: Value) -> bool {
    let sources = |value: Value| match value.is_instruction() {
        true => value.operands(),
        false => vec![value],
    };
    let near = test
        .operands()
        .into_iter()
        .flat_map(sources)
        .flat_map(sources);
    let mut numbers = near.filter_map(Value::as_signed_int);
    let is_address = test.operand(0).ty().is_pointer();
    is_address || numbers.all(|number| number.unsigned_abs() <= MOST_TRIPS)
}

/// Whether a limit is the lesser of a small number and some other. LLVM makes one such limit of
/// `i < 24 && i < n`.
fn is_capped(limit: Value) -> bool {
    use Opcode::*;
    let is_small = |value: Value| {
        let number = value.as_signed_int();
        number.is_some_and(|number| number.unsigned_abs() <= MOST_TRIPS)
    };
    let name = limit.callee().map(Value::name).unwrap_or_default();
    let is_call_to = |names: [&str; 2]| names.iter().any(|start| name.starts_with(start));
    if is_call_to(["llvm.smin.", "llvm.umin."]) {
        is_small(limit.operand(1)) || (0..2).any(|side| is_capped(limit.operand(side)))
    } else if limit.is(LLVMAdd) || is_call_to(["llvm.smax.", "llvm.umax."]) {
        is_small(limit.operand(1)) && is_capped(limit.operand(0))
    } else {
        limit.opcode_among(&[LLVMZExt, LLVMSExt]).is_some() && is_capped(limit.operand(0))
    }
}
