//! Ends the waits that a failed thread would have ended, on GPUs.
//!
//! A failed assertion ends only its thread, since a trap would ruin the context. That thread may
//! hold a lock or owe a flag. So in a kernel that can fail, each loop that may wait for another
//! thread looks at the channel once in 256 trips, and returns if the launch has failed.
//!
//! A loop is left alone if it has no access or operation through which threads meet, or if it
//! only counts. This follows the optimiser, which removes most checks and shows which loops count.
//!
//! A grid barrier has to tidy up before it ends, so it looks by itself, through two calls that
//! become constants in a kernel that cannot fail.

use super::printing;
use crate::llvm::{Block, Cfg, Context, Linkage, Module, Opcode, Place, Predicate, Uses, Value};
use gpu_abi::channel::{Beacon, Header};
use std::collections::{BTreeSet, HashSet};
use std::mem::offset_of;
use std::ops::Range;

const LOOK: &str = "__gpu_watchdog_look";
const MARK: &str = "__gpu_watchdog_mark";
const IS_MARKED: &str = "__gpu_watchdog_is_marked";
/// What a grid barrier calls in its loop, and after it.
const HAS_FAILED: &str = "__gpu_has_failed";
const END_IF_FAILED: &str = "__gpu_end_if_failed";
/// The part of a thread's state that counts trips.
const TRIPS: u64 = 255;
/// The state of a thread that must end.
const GIVE_UP: u64 = 512;

/// How the check is made on one vendor's GPUs.
#[derive(Clone, Copy)]
pub(crate) struct Style {
    /// The steady clock ticks about two to this power times in a millisecond.
    pub tick_shift: u64,
    /// Whether a failure must be noted before its branch, since waiting lanes may keep that from running.
    pub marks_early: bool,
}

/// Whether the code has the calls of a grid barrier, which [`add`] must replace.
pub(crate) fn is_asked(module: &Module<'_>) -> bool {
    let mut markers = [HAS_FAILED, END_IF_FAILED].into_iter();
    markers.any(|marker| module.function(marker).is_some())
}

/// `numbered` are the kernels whose last parameters are the channel and the launch's number.
pub(crate) fn add(
    context: &Context,
    bitcode: Vec<u8>,
    numbered: &BTreeSet<String>,
    is_asked: bool,
    style: Style,
) -> Result<Vec<u8>, String> {
    if numbered.is_empty() && !is_asked {
        return Ok(bitcode);
    }
    let module = &context.parse(&bitcode)?;
    let can_fail = |kernel: &Value| !hidden_params(*kernel)[1].users().is_empty();
    let kernels = numbered.iter().filter_map(|name| module.function(name));
    let kernels: Vec<Value> = kernels.filter(can_fail).collect();
    inline_waits(module, &kernels)?;

    let meetings = meetings(module);
    let with_loops = |kernel: Value| (kernel, waiting_loops(kernel, &meetings));
    let mut watched: Vec<_> = kernels.into_iter().map(with_loops).collect();
    let asking = Uses::reaching(module.calls_to(END_IF_FAILED));
    watched.retain(|(kernel, heads)| !heads.is_empty() || asking.contains(*kernel));
    if watched.is_empty() && !is_asked {
        return Ok(bitcode);
    }
    module.link(module.context.parse(routines().as_bytes())?)?;
    let [look, mark, is_marked] = [LOOK, MARK, IS_MARKED].map(|name| {
        let routine = module.function(name).ok_or(name);
        routine.inspect(|it| it.set_linkage(Linkage::LLVMInternalLinkage))
    });
    let (look, mark, is_marked) = (look?, mark?, is_marked?);
    for (kernel, heads) in watched {
        // First, since a call of `look` would pass for the report of a failure.
        if style.marks_early {
            mark_failures_early(module, kernel, mark);
        }
        watch(module, kernel, &heads, look, style.tick_shift);
        answer_barriers(module, kernel, is_marked);
    }
    for call in module.calls_to(HAS_FAILED) {
        call.replace_with(call.ty().zero());
    }
    (module.calls_to(END_IF_FAILED).into_iter()).for_each(Value::erase);
    module.run_passes("always-inline,globaldce,function(mem2reg)")?;
    Ok(module.to_bitcode())
}

fn routines() -> String {
    let offsets = [
        ("failed", offset_of!(Header, failed)),
        ("beacon", offset_of!(Header, beacon)),
        ("first_failed", offset_of!(Beacon, first_failed)),
        ("last_failed", offset_of!(Beacon, last_failed)),
        ("doubted", offset_of!(Beacon, doubted)),
        ("has_given_up", offset_of!(Header, has_given_up)),
        ("last_launch", offset_of!(Header, last_launch)),
    ];
    let fill = |text: String, (field, offset): (&str, usize)| {
        text.replace(&format!("OFFSET({field})"), &offset.to_string())
    };
    (offsets.into_iter()).fold(include_str!("watchdog.ll").into(), fill)
}

/// The channel and the launch's number.
fn hidden_params(kernel: Value) -> [Value; 2] {
    let params = kernel.params();
    [2, 1].map(|back| params[params.len() - back])
}

/// Brings the loops that wait into the kernels, where the channel is at hand.
fn inline_waits(module: &Module<'_>, kernels: &[Value]) -> Result<(), String> {
    let meetings = meetings(module);
    let mut helpers = module.definitions();
    helpers.retain(|it| !it.is_exported() && !waiting_loops(*it, &meetings).is_empty());
    let loops = helpers.iter().map(|it| it.entry_block().terminator());
    let waiting = Uses::reaching(loops.chain(module.calls_to(END_IF_FAILED)));
    let (mut inlined, mut callers) = (HashSet::new(), kernels.to_vec());
    while let Some(caller) = callers.pop() {
        for callee in caller.instructions().into_iter().filter_map(Value::callee) {
            if waiting.contains(callee) && !callee.is_exported() && inlined.insert(callee) {
                callee.force_inline();
                callers.push(callee);
            }
        }
    }
    match inlined.is_empty() {
        true => Ok(()),
        false => module.run_passes("always-inline,globaldce"),
    }
}

/// The functions in which a thread can learn what another has done.
fn meetings(module: &Module<'_>) -> Uses {
    let all = module
        .definitions()
        .into_iter()
        .filter(|function| !printing::writes_channel(*function))
        .flat_map(Value::instructions);
    Uses::reaching(all.filter(|instruction| is_meeting(*instruction)))
}

fn is_meeting(instruction: Value) -> bool {
    use Opcode::{LLVMAtomicCmpXchg, LLVMAtomicRMW, LLVMCall, LLVMFence, LLVMLoad};
    let kinds = [
        LLVMLoad,
        LLVMAtomicRMW,
        LLVMAtomicCmpXchg,
        LLVMFence,
        LLVMCall,
    ];
    match (instruction.opcode_among(&kinds), instruction.callee()) {
        (Some(LLVMLoad), _) => instruction.is_volatile() || instruction.is_atomic(),
        (Some(LLVMAtomicRMW | LLVMAtomicCmpXchg), _) => !instruction.users().is_empty(),
        (_, Some(callee)) if callee.is_intrinsic() => {
            let name = callee.name();
            callee.has_attribute(Place::Function, "convergent")
                && !callee.has_attribute(Place::Function, "noreturn")
                || [".membar", ".fence", ".atomic"]
                    .iter()
                    .any(|it| name.contains(it))
        }
        // Assembly may do anything, and so may a call through a pointer.
        (_, Some(callee)) => {
            !callee.is_function() && instruction.assembly().is_none_or(|text| !text.is_empty())
        }
        (kind, None) => kind.is_some(),
    }
}

/// The first instruction after the phis, of each loop that may wait for another thread.
fn waiting_loops(function: Value, meetings: &Uses) -> Vec<Value> {
    if !meetings.contains(function) {
        return Vec::new();
    }
    let cfg = Cfg::new(function);
    let (dominators, failing) = (cfg.dominators(), failing_blocks(function, &cfg));
    let meets = |it: Value| is_meeting(it) || it.callee().is_some_and(|f| meetings.contains(f));
    let waits = |body: &&Range<usize>| {
        let contents = || (cfg.blocks[(*body).clone()].iter()).flat_map(|it| it.instructions());
        let calls = |name| contents().any(|it| it.calls_function(name));
        let is_grid_barrier = || calls(HAS_FAILED) && !calls(END_IF_FAILED);
        contents().any(meets)
            && !is_grid_barrier()
            && !only_counts(&cfg, body, &dominators, &failing)
    };
    let heads = cfg.loops.iter().filter(waits).map(|body| body.start);
    heads
        .map(|head| cfg.blocks[head].first_after_phis())
        .collect()
}

/// Whether the loop has a way out other than a failure, and each is tested on every trip, with
/// nothing but arithmetic on the loop's own variables.
fn only_counts(cfg: &Cfg, body: &Range<usize>, dominators: &[usize], failing: &[bool]) -> bool {
    let leaves = |to: &usize| !body.contains(to) && !failing[*to];
    let exits = (body.clone()).filter(|block| cfg.successors[*block].iter().any(leaves));
    let exits: Vec<usize> = exits.collect();
    let latches = || {
        cfg.predecessors[body.start]
            .iter()
            .filter(|it| body.contains(it))
    };
    let dominates = |exit: usize, latch: usize| {
        let above = |block: &usize| (*block > exit).then(|| dominators[*block]);
        std::iter::successors(Some(latch), above).any(|block| block == exit)
    };
    let counts = |exit: &usize| {
        latches().all(|latch| dominates(*exit, *latch))
            && (cfg.blocks[*exit].condition()).is_some_and(|it| is_arithmetic(cfg, body, it))
    };
    !exits.is_empty() && exits.iter().all(counts)
}

/// Whether the value changes from trip to trip, by a rule that no memory and no branch has a say in.
fn is_arithmetic(cfg: &Cfg, body: &Range<usize>, value: Value) -> bool {
    let place = |it: Value| {
        it.is_instruction()
            .then(|| cfg.number(it.block()))
            .flatten()
    };
    let (mut seen, mut pending, mut changes) = (HashSet::new(), vec![value], false);
    while let Some(value) = pending.pop() {
        let Some(block) = place(value).filter(|it| body.contains(it) && seen.insert(value)) else {
            continue;
        };
        let is_phi = value.is(Opcode::LLVMPHI);
        let is_opaque = value.is(Opcode::LLVMLoad)
            || is_meeting(value)
            || value.callee().is_some_and(|callee| !callee.is_intrinsic());
        if is_opaque || (is_phi && (block != body.start || value.operand_count() > 2)) {
            return false;
        }
        changes |= is_phi;
        pending.extend(value.operands());
    }
    changes
}

/// For each block, whether every way on from it reports a failure.
fn failing_blocks(function: Value, cfg: &Cfg) -> Vec<bool> {
    let mut failing = vec![false; cfg.blocks.len()];
    let launch = function.params().pop().filter(|_| function.is_exported());
    let reports = launch.into_iter().flat_map(Value::users);
    for report in reports.filter(|user| Uses::is_real_call(*user)) {
        cfg.number(report.block()).inspect(|it| failing[*it] = true);
    }
    for (block, successors) in cfg.successors.iter().enumerate().rev() {
        failing[block] |= !successors.is_empty() && successors.iter().all(|it| failing[*it]);
    }
    failing
}

/// Has each of these loops count its trips, and call `look` when the count runs over.
fn watch(module: &Module<'_>, kernel: Value, heads: &[Value], look: Value, clock_shift: u64) {
    let (context, word) = (module.context, module.context.int(32));
    let [channel, launch] = hidden_params(kernel);
    let start = context.builder().at_start(kernel);
    let state = start.alloca(word);
    start.store(word.zero(), state);
    // Not `s_endpgm`, which would end a lane that has yet to write its failure.
    let end = Block::append(context, kernel);
    context.builder().at_end(end).leave(kernel);

    for &first in heads {
        let (head, body) = (open_before(module, first), first.block());
        let (builder, looking) = (
            context.builder().at_end(head),
            Block::append(context, kernel),
        );
        let old = builder.load(word, state);
        let new = builder.binary(Opcode::LLVMAdd, old, word.constant(1));
        builder.store(new, state);
        let trips = builder.binary(Opcode::LLVMAnd, new, word.constant(TRIPS));
        let is_due = builder.compare(Predicate::LLVMIntEQ, trips, word.zero());
        builder.branch(is_due, looking, body);

        let builder = context.builder().at_end(looking);
        let shift = context.int(64).constant(clock_shift);
        let new = builder.call(look, &[channel, launch, old, shift]);
        builder.store(new, state);
        let gives_up = builder.compare(Predicate::LLVMIntEQ, new, word.constant(GIVE_UP));
        builder.branch(gives_up, end, body);
    }
}

fn answer_barriers(module: &Module<'_>, kernel: Value, is_marked: Value) {
    let (context, hidden) = (module.context, hidden_params(kernel));
    for call in kernel.instructions() {
        if call.calls_function(HAS_FAILED) {
            call.replace_with(context.builder().before(call).call(is_marked, &hidden));
        } else if call.calls_function(END_IF_FAILED) {
            let (head, end) = (open_before(module, call), Block::append(context, kernel));
            context.builder().at_end(end).leave(kernel);
            let builder = context.builder().at_end(head);
            builder.branch(builder.call(is_marked, &hidden), end, call.block());
            call.erase();
        }
    }
}

/// A wave may put a failing lane aside until its other lanes have left their loop. So the lane
/// marks the launch before it branches off.
fn mark_failures_early(module: &Module<'_>, kernel: Value, mark: Value) {
    let (context, cfg) = (module.context, Cfg::new(kernel));
    let failing = failing_blocks(kernel, &cfg);
    for (block, successors) in cfg.blocks.iter().zip(&cfg.successors) {
        let (&[yes, no], Some(condition)) = (&successors[..], block.condition()) else {
            continue;
        };
        if failing[yes] != failing[no] && block.terminator().is(Opcode::LLVMBr) {
            let head = open_before(module, block.terminator());
            let marking = block.insert_before(context);
            let builder = context.builder().at_end(marking);
            builder.call(mark, &hidden_params(kernel));
            builder.jump(*block);
            let (yes, no) = if failing[yes] {
                (marking, *block)
            } else {
                (*block, marking)
            };
            context.builder().at_end(head).branch(condition, yes, no);
        }
    }
}

/// Moves what precedes the instruction into a new block, which has no terminator yet.
fn open_before(module: &Module<'_>, instruction: Value) -> Block {
    let head = Block::split_before(module.context, instruction);
    head.terminator().erase();
    head
}
