//! Moves small local arrays into registers, by unrolling the loops that index them.
//!
//! Kernels rely on nvcc doing this with no `#pragma unroll`. LLVM unrolls by size alone, which
//! leaves an 8 x 8 tile of sums in memory, and the kernel many times slower.

use super::Failure;
use super::backend::Backend;
use crate::llvm::{Cfg, Context, Module, Opcode, Place, Value};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// A thread has 255 registers.
const MOST_BYTES: u64 = 255 * 4;
/// A loop that counts further does more than walk such an array.
const MOST_TRIPS: u64 = 256;

/// Runs the optimiser, and again on the functions whose arrays are worth it.
pub(super) fn optimise<'c>(
    context: &'c Context,
    mut backend: Backend<'_>,
) -> Result<Module<'c>, Failure> {
    let first = backend.optimise()?;
    let parse = |bitcode: &[u8]| context.parse(bitcode).map_err(Failure::internal);
    let mut hopeless = BTreeSet::new();
    loop {
        let module = parse(&first)?;
        let mut stack_bytes = BTreeMap::new();
        for function in module.definitions() {
            if !hopeless.contains(&function.name()) && ask_for_unrolling(&module, function) {
                stack_bytes.insert(function.name(), stack_of(&module, function));
            }
        }
        if stack_bytes.is_empty() {
            return Ok(module);
        }
        let added = set_aside(&module, |name| !stack_bytes.contains_key(name));
        backend.bitcode = module.to_bitcode();
        let module = parse(&backend.optimise()?)?;

        // Longer code that still uses the stack is only a loss.
        stack_bytes.retain(|name, before| {
            let function = module.function(name);
            function.is_some_and(|function| stack_of(&module, function) >= *before)
        });
        if stack_bytes.is_empty() {
            for (name, attribute) in added {
                module
                    .function(&name)
                    .inspect(|function| function.remove_attribute(Place::Function, attribute));
            }
            return Ok(module);
        }
        hopeless.extend(stack_bytes.into_keys());
    }
}

/// Keeps the optimiser out of some functions, and returns the attributes that it took.
fn set_aside(module: &Module<'_>, wanted: impl Fn(&str) -> bool) -> Vec<(String, &'static str)> {
    let mut added = Vec::new();
    for function in module.definitions() {
        for attribute in ["noinline", "optnone"] {
            if wanted(&function.name()) && !function.has_attribute(Place::Function, attribute) {
                function.add_attribute(Place::Function, attribute, 0);
                added.push((function.name(), attribute));
            }
        }
    }
    added
}

fn arrays_of(function: Value) -> Vec<Value> {
    let mut slots = function.entry_block().instructions();
    slots.retain(|instruction| instruction.is(Opcode::LLVMAlloca));
    slots
}

fn stack_of(module: &Module<'_>, function: Value) -> u64 {
    let size = |array: Value| module.size_of(array.allocated_type());
    arrays_of(function).into_iter().map(size).sum()
}

/// Whether any loop was marked.
fn ask_for_unrolling(module: &Module<'_>, function: Value) -> bool {
    let mut arrays = arrays_of(function);
    arrays.retain(|array| module.size_of(array.allocated_type()) <= MOST_BYTES);
    if arrays.is_empty() {
        return false;
    }
    let cfg = Cfg::new(function);
    let dominators = cfg.dominators();
    let loops_for = |array| {
        let mut search = Search {
            cfg: &cfg,
            dominators: &dominators,
            array,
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
            return cfg.predecessors[block].len() == 1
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
            let is_bound = counts_little(test) && self.is_fixed(test);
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
