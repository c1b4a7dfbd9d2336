//! Does for a module's speed what rustc's optimiser would have, and a GPU's does not.
//!
//! An iterator gives an `Option`, which its loop takes apart again. With references, `None` is null.
//! Unoptimised IR does not say that a reference is never null, and LLVM does not thread jumps for GPUs. So
//! both tests would stay in the loop, which then could not be unrolled or vectorised.

use super::local_atomics;
use super::symbols::{EXPORTED, NOT_NULL};
use crate::llvm::Opcode::*;
use crate::llvm::{Module, Place, Predicate, Value};
use std::collections::{HashMap, HashSet};

/// A branch that had become a `select` could not be threaded.
const TIDY: &str =
    "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg<no-speculate-blocks>";
/// The most instructions that inlining one function here may add to the module.
const INLINING_BUDGET: usize = 4000;

/// The simulator does without this, since it may merge accesses or drop them.
pub(super) fn run(module: &Module<'_>) -> Result<(), String> {
    module.run_passes(&format!("function({TIDY})"))?;
    // Where a pointer comes from shows only within one function.
    while mark_for_inlining(module) {
        module.run_passes(&format!("always-inline,globaldce,function({TIDY})"))?;
    }
    for function in module.definitions() {
        decide_null_tests(module, function);
    }
    local_atomics::make_plain(module);
    remove_marks(module);
    // Jump threading copies no block that has a convergent call.
    let threading = format!("sccp,{TIDY},jump-threading,correlated-propagation");
    module.run_passes(&format!("function({threading},{threading},{TIDY},adce)"))
}

pub(super) fn remove_marks(module: &Module<'_>) {
    for call in module.calls_to(NOT_NULL) {
        call.replace_with(call.operand(0));
    }
}

/// Marks the functions whose callees need no inlining first, so that their sizes are final.
fn mark_for_inlining(module: &Module<'_>) -> bool {
    let mut wanted = module.definitions();
    wanted.retain(|function| {
        let calls = function.calls();
        let is_forbidden = |it: &Value| it.has_attribute(Place::Function, "noinline");
        !function.name().starts_with(EXPORTED)
            && !calls.is_empty()
            && !calls.iter().chain([function]).any(is_forbidden)
            && !function.has_attribute(Place::Function, "alwaysinline")
            && function.instructions().len() * (calls.len() - 1) <= INLINING_BUDGET
            && !function.is_recursive()
    });
    let is_wanted = HashSet::<&Value>::from_iter(&wanted);
    let calls_wanted = |function: &Value| {
        let mut callees = function
            .instructions()
            .into_iter()
            .filter_map(Value::callee);
        callees.any(|callee| is_wanted.contains(&callee))
    };
    let leaves = Vec::from_iter(wanted.iter().copied().filter(|it| !calls_wanted(it)));
    leaves.iter().for_each(|it| it.force_inline());
    !leaves.is_empty()
}

/// Asks of each pointer's sources whether they are null, which for most is known.
fn decide_null_tests(module: &Module<'_>, function: Value) {
    let mut tests = NullTests {
        module,
        known: HashMap::new(),
    };
    for test in function
        .instructions()
        .into_iter()
        .filter(|it| it.is(LLVMICmp))
    {
        let (pointer, other) = (test.operand(0), test.operand(1));
        let predicate = test.predicate();
        let is_equality = matches!(predicate, Predicate::LLVMIntEQ | Predicate::LLVMIntNE);
        if is_equality
            && pointer.ty().is_pointer()
            && other == pointer.ty().zero()
            && has_known_sources(pointer)
        {
            let is_null = tests.of(pointer);
            let builder = module.context.builder().before(test);
            test.replace_with(builder.compare(predicate, is_null, is_null.ty().all_ones()));
        }
    }
}

/// The pointer that an offset within one object starts from, which is null only if the result is.
fn base(mut pointer: Value) -> Value {
    while pointer.is(LLVMGetElementPtr) && pointer.stays_in_bounds() {
        pointer = pointer.operand(0);
    }
    pointer
}

/// `None` for a pointer whose value decides.
fn is_null(pointer: Value) -> Option<bool> {
    let is_object =
        pointer.is_variable() || pointer.is(LLVMAlloca) || pointer.calls_function(NOT_NULL);
    let number = pointer
        .is(LLVMIntToPtr)
        .then(|| pointer.operand(0).as_int())
        .flatten();
    match number {
        _ if is_object => Some(false),
        Some(number) => Some(number == 0),
        // An `Option`'s payload is undefined where the other variant is meant.
        None => (pointer.is_undefined() || pointer == pointer.ty().zero()).then_some(true),
    }
}

fn has_known_sources(pointer: Value) -> bool {
    let (mut pending, mut seen) = (vec![pointer], HashSet::new());
    while let Some(source) = pending.pop().map(base) {
        match source.opcode_among(&[LLVMPHI, LLVMSelect]) {
            _ if !seen.insert(source) => {}
            Some(LLVMPHI) => pending.extend(source.operands()),
            Some(_) => pending.extend(&source.operands()[1..]),
            None if is_null(source).is_some() => {}
            None => return false,
        }
    }
    true
}

/// Repeats the choices among pointers on truth values.
struct NullTests<'a, 'c> {
    module: &'a Module<'c>,
    known: HashMap<Value, Value>,
}

impl NullTests<'_, '_> {
    /// For a pointer whose sources are known.
    fn of(&mut self, pointer: Value) -> Value {
        let (pointer, context) = (base(pointer), self.module.context);
        if let Some(answer) = is_null(pointer) {
            return context.int(1).constant(answer.into());
        }
        if let Some(test) = self.known.get(&pointer) {
            return *test;
        }
        if pointer.is(LLVMSelect) {
            let [yes, no] = [1, 2].map(|index| self.of(pointer.operand(index)));
            let test = context
                .builder()
                .before(pointer)
                .select(pointer.operand(0), yes, no);
            return *self.known.entry(pointer).or_insert(test);
        }
        let test = context.builder().before(pointer).phi(context.int(1), &[]);
        self.known.insert(pointer, test);
        for (source, from) in pointer.incoming() {
            test.add_incoming(self.of(source), from);
        }
        test
    }
}
