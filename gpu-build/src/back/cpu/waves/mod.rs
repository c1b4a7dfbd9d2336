//! A second form of the kernels whose lanes work together, in which a whole wave is one thread.
//!
//! The loops over threads return to the scheduler at every shuffle, and at every trip of a loop over
//! a row. Here each value is a vector with an element for each lane, so a loop stays a loop and a
//! shuffle is one of the processor's own. Only barriers still cut the kernel.
//!
//! The runtime uses this form for the launches that [`gpu_abi::cpu::runs_by_wave`] accepts.

mod counters;
mod divergence;
mod exchanges;
#[cfg(test)]
mod fixtures;
mod launch;
mod pattern;
mod pauses;
mod variation;
mod widen;

use super::memory::Layout;
use super::program::{self, Form};
use super::step::Step;
use super::table::Entry;
use super::{local_bounds, split, unrolling};
use crate::llvm::{Linkage, Module, Value};
use crate::model::interface::Interface;
use gpu_abi::cpu::WAVE_LANES;

const LANES: usize = WAVE_LANES as usize;

/// A step with more instructions would take too long to compile in this form too.
const MOST_INSTRUCTIONS: usize = 3000;

/// A program with those kernels that can take this form, if there are any, and their indices. The module's steps are
/// complete but for being split.
pub(super) fn program<'c>(
    module: &Module<'c>,
    interface: &Interface,
    layout: &Layout,
) -> Result<(Option<Module<'c>>, Vec<usize>), String> {
    // A second program would have copies of its own.
    if layout.variables.iter().any(|it| it.offset.is_none()) {
        return Ok((None, Vec::new()));
    }
    let (kernels, asking) = (0..interface.kernels.len(), local_bounds::asking(module));
    let suits = |step: Step| {
        !asking.contains(step.function) && is_small(step) && exchanges::are_all_that_waits(step)
    };
    let candidates = kernels.clone().filter_map(|index| {
        let step = Step::find(module, index).filter(|step| suits(*step))?;
        Some((index, layout.shared_bytes(step)))
    });
    let candidates = Vec::from_iter(candidates);
    if candidates.is_empty() {
        return Ok((None, Vec::new()));
    }

    let module = module.clone();
    let keep_if = |test: &dyn Fn(usize, Step) -> bool| {
        for index in kernels.clone() {
            let step = Step::find(&module, index).filter(|step| !test(index, *step));
            step.map(|step| step.function)
                .into_iter()
                .for_each(Value::delete);
        }
        module.run_passes("globaldce")
    };
    let steps = || {
        kernels
            .clone()
            .filter_map(|index| Step::find(&module, index))
    };
    keep_if(&|index, step| candidates.iter().any(|it| it.0 == index) && prepare(&module, step))?;
    module.run_passes(
        "function(lower-expect,sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)",
    )?;
    steps().for_each(|step| unrolling::limit(step.function));
    // The loops of shuffles are unrolled, so that each names fixed lanes.
    module.run_passes(
        "function(loop(loop-rotate,loop-unroll-full),sroa,early-cse,correlated-propagation,\
         instcombine<no-verify-fixpoint>,adce,simplifycfg,lower-switch,loop-simplify,lcssa)",
    )?;
    keep_if(&|_, step| {
        pauses::finish_shared_reads(&module, step);
        pauses::share_grid_strides(&module, step);
        counters::start_from_zero(&module, step);
        is_small(step) && widen::step(&module, step)
    })?;
    module.run_passes("function(sroa,early-cse,adce,simplifycfg)")?;

    let entry = |(index, shared_bytes)| {
        let step = Step::find(&module, index)?;
        let machine = split::at_waits(&module, step, Form::Waves);
        step.function.force_inline();
        step.function.set_linkage(Linkage::LLVMInternalLinkage);
        Some(Entry::new(interface, index, shared_bytes, machine))
    };
    let entries = Vec::from_iter(candidates.into_iter().filter_map(entry));
    if entries.is_empty() {
        return Ok((None, Vec::new()));
    }
    module.run_passes("function(mem2reg)")?;
    program::build(&module, &entries, &Layout::default(), Form::Waves)?;
    Ok((Some(module), entries.iter().map(|it| it.index).collect()))
}

fn is_small(step: Step) -> bool {
    step.function.instructions().len() <= MOST_INSTRUCTIONS
}

/// False if the step must be given up.
fn prepare(module: &Module<'_>, step: Step) -> bool {
    pauses::yield_in_exchanging_loops(module, step);
    let is_understood = exchanges::expose(module, step).is_some();
    launch::assume_whole_waves(module, step);
    is_understood
}
