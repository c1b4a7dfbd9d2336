//! Builds the loops and tables around a module's state machines.

use super::loops::{Outcomes, ThreadLoop};
use super::memory::Layout;
use super::region::Region;
use super::step::Step;
use super::table::{self, Entry};
use super::{abi, guards, independence, retarget};
use crate::llvm::Module;
use gpu_abi::cpu::{MAX_THREADS, WAVE_LANES};

/// In the compact form, the most instructions of a step that is inlined into its loop. For one loop
/// around all of a kernel, LLVM's time grows faster than the size, and only a call would be saved.
const MOST_INLINED: usize = 1000;
/// In the compact form, the most instructions of a function that LLVM optimises.
const MOST_OPTIMISED: usize = 8000;

/// How much compile time a program is worth.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Form {
    /// A loop for each site, shaped for the vectoriser.
    #[default]
    Vectorised,
    /// One loop for each kernel, which runs one thread after another.
    Compact,
    /// The same for steps that each run a whole wave.
    Waves,
}

impl Form {
    /// How many copies a block has of each value and array that outlives a wait.
    pub fn copies(self) -> u64 {
        match self {
            Self::Waves => MAX_THREADS as u64 / u64::from(WAVE_LANES),
            _ => abi::ROW,
        }
    }
}

/// Leaves the module with one exported symbol, [`table::PROGRAM`].
pub(super) fn build(
    module: &Module<'_>,
    entries: &[Entry<'_>],
    layout: &Layout,
    form: Form,
) -> Result<(), String> {
    let form_of = |entry: &Entry<'_>| match entry.machine.form {
        Form::Compact => Form::Compact,
        _ => form,
    };
    // `None` stands for whichever site the threads are at.
    let sites = |entry: &Entry<'_>| match form_of(entry) {
        Form::Vectorised => (0..=entry.machine.sites.len()).map(Some).collect(),
        Form::Compact | Form::Waves => vec![None],
    };
    let words = |entry: &Entry<'_>, site: Option<usize>| {
        let next = &entry.machine.next_key_words;
        1 + site.map_or_else(
            || next.iter().copied().max().unwrap_or(0),
            |site| next[site],
        )
    };
    for entry in entries {
        let step = Step::find(module, entry.index).ok_or("a kernel was lost")?;
        sites(entry)
            .into_iter()
            .for_each(|site| Region::define(module, step, entry.index, site, words(entry, site)));
        if form_of(entry) == Form::Compact && step.function.instructions().len() > MOST_INLINED {
            step.function.forbid_inlining();
            step.function.set_name(&format!("{}.step", entry.symbol));
        }
    }
    if form == Form::Vectorised {
        module.run_passes("always-inline,function(sroa,early-cse,reassociate,instcombine<no-verify-fixpoint>,simplifycfg)")?;
    }

    let plan = |entry: &Entry<'_>, site: Option<usize>| {
        let (kernel, machine) = (entry.index, &entry.machine);
        let vectorise = form_of(entry) == Form::Vectorised;
        let region = Region::find(module, kernel, site)?;
        guards::hoist(
            module,
            region,
            module.function(&Region::stretch_name(kernel, site))?,
            vectorise,
        );
        if vectorise {
            region.choose_outcome(module);
        }
        let outcomes = if machine.sites.is_empty() {
            Outcomes::None
        } else if vectorise && region.has_one_outcome(&region.position()) {
            Outcomes::ByCall
        } else if vectorise && region.has_one_outcome(&region.indices) {
            Outcomes::ByStretch
        } else {
            Outcomes::ByThread
        };
        Some(ThreadLoop {
            kernel,
            site,
            words: words(entry, site),
            outcomes,
            lanes: if form == Form::Waves { WAVE_LANES } else { 1 },
            argument_bytes: entry.argument_bytes,
            parallel: vectorise && !machine.shares_frame && independence::establish(module, region),
        })
    };
    let loops_of = |entry| {
        sites(entry)
            .into_iter()
            .map(|site| plan(entry, site))
            .collect()
    };
    let loops = entries
        .iter()
        .map(loops_of)
        .collect::<Option<Vec<Vec<_>>>>()
        .ok_or("a region was lost")?;

    let variables = layout
        .variables
        .iter()
        .filter_map(|variable| module.variable(&variable.symbol));
    let spaces: Vec<u32> = variables
        .map(|global| global.ty().address_space())
        .collect();
    let has_checks = module.variable(abi::CHECKS).is_some();
    let text = table::program(entries, &loops, layout, &spaces, has_checks);
    module.link(module.context.parse(text.as_bytes())?)?;
    retarget::export_only(module, table::PROGRAM);
    if form != Form::Compact {
        return module.run_passes("always-inline,globaldce");
    }
    module.run_passes("always-inline,globaldce,function(sroa,early-cse,adce,simplifycfg)")?;
    for function in module.definitions() {
        if function.instructions().len() > MOST_OPTIMISED {
            retarget::forgo_optimisation(function);
        }
    }
    Ok(())
}
