//! Decides how each value survives the waits that it lives across.

use super::abi;
use super::shape::Shapes;
use super::step::Step;
use crate::llvm::Opcode::*;
use crate::llvm::{Cfg, Module, Value};
use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

/// Working out a longer expression again costs more than storing its result.
const MAX_RECOMPUTED_INSTRUCTIONS: u32 = 32;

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
pub(super) fn survivors(
    module: &Module<'_>,
    step: Step,
    cfg: &Cfg,
    resumes: &[usize],
) -> Vec<Survivor> {
    let waits = Waits::new(cfg, resumes);
    let shapes = Shapes::guess(module, step, cfg);
    let (mut costs, mut key_words) = (HashMap::new(), vec![0; resumes.len()]);
    let mut found = Vec::new();
    for (home, block) in cfg.blocks.iter().enumerate() {
        let ahead = LazyCell::new(|| waits.ahead_of(home));
        for value in block.instructions() {
            let cost = recompute_cost(step, value, &costs);
            costs.extend(cost.map(|cost| (value, cost)));
            let uses = using_blocks(cfg, value);
            let sites = waits.between(home, &uses, Reach::All);
            if sites.is_empty() {
                continue;
            }
            let bits = if value.ty().is_pointer() {
                Some(64)
            } else {
                value.ty().int_bits()
            };
            let words = bits
                .filter(|bits| *bits <= 64)
                .map(|bits| u64::from(bits.div_ceil(32)));
            let keeping = match words.zip(shapes.of(value).block_stride()) {
                _ if cost.is_some() => Keeping::Recompute,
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
            saved_at.retain(|site| match keeping {
                Keeping::Recompute => false,
                Keeping::Key { .. } => true,
                // At a later site, an earlier one has stored it.
                Keeping::Slot => ahead.sites.contains(site),
            });
            let saving = saved_at
                .iter()
                .map(|site| cfg.predecessors[resumes[*site]][0]);
            let readers = Vec::from_iter(saving.chain(uses.iter().copied()));
            let mut restored_at = waits.between(home, &readers, Reach::Nearest);
            let mut saved_at = Some(saved_at);
            // It would be loaded only to be stored again.
            if keeping == Keeping::Slot && !ahead.comes_back {
                let for_uses = waits.between(home, &uses, Reach::Nearest);
                if for_uses.len() < restored_at.len() {
                    (saved_at, restored_at) = (None, for_uses);
                }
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
    site_at: HashMap<usize, usize>,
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
        let site_at = resumes.iter().copied().zip(0..).collect();
        Self { cfg, site_at }
    }

    /// The sites on the ways from `home` to `ends`, in order.
    fn between(&self, home: usize, ends: &[usize], reach: Reach) -> Vec<usize> {
        let (mut pending, mut seen, mut sites) = (ends.to_vec(), HashSet::new(), Vec::new());
        while let Some(block) = pending.pop() {
            if block != home && seen.insert(block) {
                let site = self.site_at.get(&block);
                sites.extend(site);
                if site.is_none() || reach == Reach::All {
                    pending.extend(&self.cfg.predecessors[block]);
                }
            }
        }
        sites.sort_unstable();
        sites
    }

    pub fn ahead_of(&self, from: usize) -> Ahead {
        let (mut ahead, mut seen) = (Ahead::default(), HashSet::new());
        let mut pending = self.cfg.successors[from].clone();
        while let Some(block) = pending.pop() {
            if let Some(site) = self.site_at.get(&block) {
                ahead.sites.insert(*site);
            } else if seen.insert(block) {
                pending.extend(&self.cfg.successors[block]);
            }
        }
        ahead.comes_back = seen.contains(&from);
        ahead
    }
}

/// How many instructions it takes to work a value out again, if that is possible and worthwhile.
/// `costs` has the answer for the values that dominate it.
fn recompute_cost(step: Step, value: Value, costs: &HashMap<Value, u32>) -> Option<u32> {
    if !is_cheap(value) && !step.is_constant_load(value) {
        return None;
    }
    let operands = value
        .operands()
        .into_iter()
        .filter(|operand| operand.is_instruction());
    let cost = 1 + operands
        .map(|operand| costs.get(&operand))
        .sum::<Option<u32>>()?;
    (cost <= MAX_RECOMPUTED_INSTRUCTIONS).then_some(cost)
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
