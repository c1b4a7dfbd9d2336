//! Decides how each value survives the waits that it lives across.

use super::abi;
use super::program::Form;
use super::shape::Shapes;
use super::step::Step;
use crate::llvm::Opcode::*;
use crate::llvm::{Cfg, Module, Value};
use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

/// Working out a longer expression again costs more than storing its result.
const MAX_RECOMPUTED_INSTRUCTIONS: u32 = 32;
/// The same where no vectoriser needs to see the expression, so that only its size counts.
const MAX_RECOMPUTED_IF_COMPACT: u32 = 3;

/// How a thread gets a value back after a wait.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keeping {
    /// From the thread's index and the launch's constants. An index then stays visibly linear.
    Recompute,
    /// From the site's key, which holds it less `stride` times `threadIdx.x`. The runtime runs
    /// together only threads whose keys are equal, so the loop over threads sees a linear value.
    Key { words: u64, stride: i64 },
    /// From a row with an element for each thread.
    Slot,
}

/// A value that lives across at least one wait.
pub(super) struct Survivor {
    pub value: Value,
    pub keeping: Keeping,
    /// The indices of the waits before which the thread saves it. `None` if the thread fills its slot
    /// as soon as it has the value.
    pub saved_at: Option<Vec<usize>>,
    /// The waits after which the thread needs it before the next one.
    pub restored_at: Vec<usize>,
}

/// `resumes` has, for each site, the block that follows the wait. The wait is its only predecessor.
///
/// A key is copied at every wait that its value lives across, so the compact form has none.
pub(super) fn survivors(
    module: &Module<'_>,
    step: Step,
    cfg: &Cfg,
    resumes: &[usize],
    form: Form,
) -> Vec<Survivor> {
    let waits = Waits::new(cfg, resumes);
    let (shapes, most_recomputed) = match form {
        Form::Vectorised => (
            Some(Shapes::guess(module, step, cfg)),
            MAX_RECOMPUTED_INSTRUCTIONS,
        ),
        Form::Compact | Form::Waves => (None, MAX_RECOMPUTED_IF_COMPACT),
    };
    let (mut costs, mut key_words) = (HashMap::new(), vec![0; resumes.len()]);
    let mut found = Vec::new();
    for (home, block) in cfg.blocks.iter().enumerate() {
        let ahead = LazyCell::new(|| waits.ahead_of(home));
        for value in block.instructions() {
            let cost = recompute_cost(step, value, &costs).filter(|it| *it <= most_recomputed);
            costs.extend(cost.map(|cost| (value, cost)));
            let uses = using_blocks(cfg, value);
            let for_uses = waits.between(home, &uses, Reach::Nearest);
            if for_uses.is_empty() {
                continue;
            }
            if cost.is_some() {
                found.push(Survivor {
                    value,
                    keeping: Keeping::Recompute,
                    saved_at: Some(Vec::new()),
                    restored_at: for_uses,
                });
                continue;
            }
            let sites = waits.between(home, &uses, Reach::All);
            let bits = if value.ty().is_pointer() {
                Some(64)
            } else {
                value.ty().int_bits()
            };
            let words = bits
                .filter(|bits| *bits <= 64)
                .map(|bits| u64::from(bits.div_ceil(32)));
            let stride = shapes.as_ref().and_then(|it| it.of(value).block_stride());
            let keeping = match words.zip(stride) {
                Some((words, stride))
                    if sites
                        .iter()
                        .all(|site| key_words[*site] + words <= abi::MAX_KEY_WORDS) =>
                {
                    sites.iter().for_each(|site| key_words[*site] += words);
                    Keeping::Key { words, stride }
                }
                _ => Keeping::Slot,
            };
            let mut saved_at = sites;
            if keeping == Keeping::Slot {
                // At a later site, an earlier one has stored it.
                saved_at.retain(|site| ahead.sites.contains(site));
            }
            let saving = saved_at
                .iter()
                .map(|site| cfg.predecessors[resumes[*site]][0]);
            let readers = Vec::from_iter(saving.chain(uses.iter().copied()));
            let mut restored_at = waits.between(home, &readers, Reach::Nearest);
            let mut saved_at = Some(saved_at);
            // It would be loaded only to be stored again.
            if keeping == Keeping::Slot && !ahead.comes_back && for_uses.len() < restored_at.len() {
                (saved_at, restored_at) = (None, for_uses);
            }
            found.push(Survivor {
                value,
                keeping,
                saved_at,
                restored_at,
            });
        }
    }
    found
}

/// A phi uses its value at the end of the block that it comes from.
fn using_blocks(cfg: &Cfg, value: Value) -> Vec<usize> {
    let mut blocks = Vec::new();
    for user in value.users() {
        if user.is(LLVMPHI) {
            let edges = user
                .incoming()
                .into_iter()
                .filter(|(incoming, _)| *incoming == value);
            blocks.extend(edges.filter_map(|(_, from)| cfg.number(from)));
        } else {
            blocks.extend(cfg.number(user.block()));
        }
    }
    blocks
}

/// Where the sites lie in a step.
pub(super) struct Waits<'a> {
    cfg: &'a Cfg,
    /// By the block that follows the wait.
    site_at: Vec<Option<usize>>,
}

#[derive(PartialEq)]
enum Reach {
    All,
    /// Only the last site of each way.
    Nearest,
}

/// What a block leads to with no wait between.
#[derive(Default)]
pub(super) struct Ahead {
    pub sites: HashSet<usize>,
    /// Whether that includes the block itself.
    comes_back: bool,
}

impl<'a> Waits<'a> {
    pub fn new(cfg: &'a Cfg, resumes: &[usize]) -> Self {
        let mut site_at = vec![None; cfg.blocks.len()];
        for (site, block) in resumes.iter().enumerate() {
            site_at[*block] = Some(site);
        }
        Self { cfg, site_at }
    }

    /// The sites on the ways from `home` to `ends`, in order.
    fn between(&self, home: usize, ends: &[usize], reach: Reach) -> Vec<usize> {
        // This runs for each value, and cargo does not optimise a build script. So it has no sets.
        let (mut pending, mut seen) = (ends.to_vec(), vec![false; self.site_at.len()]);
        let (mut sites, goes_on) = (Vec::new(), reach == Reach::All);
        let (seen, site_at) = (&mut seen[..], &self.site_at[..]);
        let predecessors = &self.cfg.predecessors[..];
        seen[home] = true;
        while let Some(block) = pending.pop() {
            if seen[block] {
                continue;
            }
            seen[block] = true;
            if let Some(site) = site_at[block] {
                sites.push(site);
                if !goes_on {
                    continue;
                }
            }
            pending.extend_from_slice(&predecessors[block]);
        }
        sites.sort_unstable();
        sites
    }

    pub fn ahead_of(&self, from: usize) -> Ahead {
        let (mut ahead, mut seen) = (Ahead::default(), vec![false; self.site_at.len()]);
        let mut pending = self.cfg.successors[from].clone();
        while let Some(block) = pending.pop() {
            if let Some(site) = self.site_at[block] {
                ahead.sites.insert(site);
            } else if !std::mem::replace(&mut seen[block], true) {
                pending.extend_from_slice(&self.cfg.successors[block]);
            }
        }
        ahead.comes_back = seen[from];
        ahead
    }
}

/// How many instructions it takes to work a value out again, if that is possible.
/// `costs` has the answer for the values that dominate it.
fn recompute_cost(step: Step, value: Value, costs: &HashMap<Value, u32>) -> Option<u32> {
    if !is_cheap(value) && !step.is_constant_load(value) {
        return None;
    }
    let operands = value
        .operands()
        .into_iter()
        .filter(|operand| operand.is_instruction());
    let operands: Option<u32> = operands.map(|operand| costs.get(&operand)).sum();
    Some(1 + operands?)
}

/// Whether an instruction is quick, cannot fault, and depends on nothing but its operands.
pub(super) fn is_cheap(value: Value) -> bool {
    let plain = [
        LLVMAdd,
        LLVMSub,
        LLVMMul,
        LLVMShl,
        LLVMLShr,
        LLVMAShr,
        LLVMAnd,
        LLVMOr,
        LLVMXor,
        LLVMICmp,
        LLVMSelect,
        LLVMTrunc,
        LLVMZExt,
        LLVMSExt,
        LLVMPtrToInt,
        LLVMIntToPtr,
        LLVMAddrSpaceCast,
        LLVMGetElementPtr,
        LLVMFreeze,
    ];
    let is_division = value
        .opcode_among(&[LLVMUDiv, LLVMURem, LLVMSDiv, LLVMSRem])
        .is_some();
    let is_min_or_max = |callee: Value| {
        ["llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax"]
            .iter()
            .any(|name| callee.name().starts_with(name))
    };
    value.opcode_among(&plain).is_some()
        || is_division
            && value
                .operand(1)
                .as_signed_int()
                .is_some_and(|divisor| divisor > 0)
        || value.callee().is_some_and(is_min_or_max)
}
