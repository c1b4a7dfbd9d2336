//! The passes that turn kernels into loops over threads, in order.

use super::program::{self, Form};
use super::step::{self, Step};
use super::{
    abi, arithmetic, calls, faults, interleave, local_bounds, lockstep, memory, recursion,
    retarget, split, stack, streaming, table, waits, waves,
};
use crate::llvm::{Linkage, Module, Uses, Value};
use crate::model::findings::Omissions;
use crate::model::interface::Interface;
use gpu_descriptor::Resources;
use std::collections::{BTreeMap, HashSet};

/// How much of the host's stack a thread may use. NVIDIA's limit is half of this. The simulator
/// keeps more beside each byte, and runs on a large stack of its own.
const STACK_BUDGET: u64 = 1 << 20;
const CHECKED_STACK_BUDGET: u64 = 16 << 20;

/// A larger step that can run by waves is not vectorised too, which would take long and gain little.
const MOST_IN_THREE_FORMS: usize = 500;

/// Gives the IR a GPU's meaning on the host. It comes before any pass.
pub(super) fn adopt(module: &Module<'_>) {
    retarget::remove_gpu_traits(module);
    arithmetic::define_edge_cases(module);
    lockstep::add_waits(module);
}

/// The code to make.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flavour {
    /// Vectorised for x86-64-v3, with a compact twin for older processors.
    X86,
    /// Vectorised for the target's baseline.
    Plain,
    /// Threads run one after another, each from one wait of the kernel's own to the next.
    Checked,
}

/// Leaves an adopted `module` exporting only its module table, as `symbol`, and gives each kernel's
/// needs. Kernels that cannot be lowered are added to `omissions`.
pub(super) fn to_loops(
    module: &Module<'_>,
    interface: &Interface,
    variables: &[String],
    omissions: &mut Omissions,
    flavour: Flavour,
    symbol: &str,
) -> Result<BTreeMap<String, Resources>, String> {
    for (index, kernel) in interface.kernels.iter().enumerate() {
        if let Some(function) = module.function(&kernel.symbol) {
            step::wrap(module, function, kernel, index);
        }
    }
    step::flatten(module)?;
    remove_unsplittable(module, interface, omissions)?;
    let waiting = step::waiting_functions(module);
    if !waiting.is_empty() {
        recursion::merge(module, &waiting)?;
        step::answer_queries(module);
    }

    let steps = || {
        (0..interface.kernels.len()).filter_map(|index| Some((index, Step::find(module, index)?)))
    };
    let is_checked = flavour == Flavour::Checked;
    for (_, step) in steps() {
        lockstep::merge_waits(step);
        waits::end_trips(module, step);
        waits::unlock_shared_atomics(module, step);
        if !is_checked && stack::dynamic_allocas(step.function).is_empty() {
            interleave::coalesced_loops(module, step);
        }
        if step.waits() {
            stack::fix_dynamic_allocas(module, step);
        }
    }
    match is_checked {
        true => stack::guard(module, CHECKED_STACK_BUDGET, false),
        false => stack::guard(module, STACK_BUDGET, true),
    }
    let failing = faults::finish(module)?;
    let failing: HashSet<&str> = steps()
        .filter(|(_, step)| failing.contains(step.function))
        .map(|(index, _)| &*interface.kernels[index].symbol)
        .collect();
    let layout = memory::relocate(module, variables)?;
    calls::connect(module);
    (module.function(abi::CLOCK)).inspect(|clock| clock.set_name("clock_gettime"));
    let form = if is_checked {
        Form::Compact
    } else {
        Form::Vectorised
    };
    let (waves, by_wave) = match flavour {
        Flavour::X86 => waves::program(module, interface, &layout)?,
        _ => (None, Vec::new()),
    };
    let entry = |(index, step): (usize, Step)| {
        let is_streaming = streaming::is_streaming(module, step);
        let is_seldom_run = by_wave.contains(&index);
        let is_compact = is_seldom_run && step.function.instructions().len() > MOST_IN_THREE_FORMS;
        let machine = split::at_waits(module, step, if is_compact { Form::Compact } else { form });
        step.function.force_inline();
        step.function.set_linkage(Linkage::LLVMInternalLinkage);
        table::Entry {
            is_streaming,
            ..table::Entry::new(interface, index, layout.shared_bytes(step), machine)
        }
    };
    let entries: Vec<_> = steps().map(entry).collect();
    let frames = entries.iter().map(|entry| entry.machine.frame_bytes);
    local_bounds::answer(module, steps().map(|it| it.1).zip(frames));
    retarget::remove_convergence(module);
    module.run_passes("function(mem2reg)")?;

    let twin = (flavour == Flavour::X86).then(|| module.clone());
    program::build(module, &entries, &layout, form)?;
    if let Some(twin) = &twin {
        program::build(twin, &entries, &layout, Form::Compact)?;
    }
    retarget::add_module_table(module, symbol, twin, waves)?;

    let resources = |entry: &table::Entry<'_>| {
        let static_shared_bytes = u32::try_from(entry.shared_bytes).unwrap_or(u32::MAX);
        (
            entry.symbol.to_owned(),
            Resources {
                static_shared_bytes,
                uses_channel: failing.contains(entry.symbol),
                ..Resources::default()
            },
        )
    };
    Ok(entries.iter().map(resources).collect())
}

/// In recursion, lanes that took different paths may wait at one site, where they would seem to be
/// together.
pub(super) fn remove_unsplittable(
    module: &Module<'_>,
    interface: &Interface,
    omissions: &mut Omissions,
) -> Result<(), String> {
    let mut waits = module.calls_to(abi::WAIT);
    waits.retain(|call| {
        Step::of(call.block().function()).is_none()
            && waits::of(*call).is_some_and(abi::Wait::needs_convergence)
    });
    let uses = Uses::reaching(waits);
    let mut removed = Vec::new();
    for (index, kernel) in interface.kernels.iter().enumerate() {
        let Some(step) = Step::find(module, index) else {
            continue;
        };
        if uses.contains(step.function) {
            let reason = "it reaches a wave operation that names no lanes in a recursive function";
            omissions.0.insert(kernel.symbol.clone(), reason.to_owned());
            removed.push(step.function);
        }
    }
    if removed.is_empty() {
        return Ok(());
    }
    removed.into_iter().for_each(Value::delete);
    module.run_passes("globaldce")
}
