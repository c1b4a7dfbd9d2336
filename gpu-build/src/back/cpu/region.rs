//! A *region* is what one thread runs from one site to its next wait: the step, with the site fixed.

use super::step::Step;
use super::values::is_cheap;
use crate::llvm::Opcode::*;
use crate::llvm::{Block, Cfg, Module, Place, Value};
use std::collections::HashSet;

/// The parameters of a region, and of the function that measures its stretches.
pub(super) const PARAMS: &str = "ptr, ptr, ptr, ptr, i32, i32, i32, i32, i32, i32";

/// The most instructions that every thread runs in order to save a branch.
const MOST_SPECULATED: usize = 32;

/// Returns the thread's *outcome*: its next site, then that site's key words.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub function: Value,
    /// The block, the arguments and the last outcome. Nothing writes to them.
    constants: [Value; 3],
    /// `threadIdx.x` and the linear index.
    pub indices: [Value; 2],
    /// The same for the first thread of the stretch that is being run.
    pub first_indices: [Value; 2],
}

impl Region {
    pub fn name(kernel: usize, site: Option<usize>) -> String {
        format!("__gpu_region.{kernel}.{}", site.unwrap_or(0))
    }

    pub fn stretch_name(kernel: usize, site: Option<usize>) -> String {
        format!("__gpu_stretch.{kernel}.{}", site.unwrap_or(0))
    }

    pub fn find(module: &Module<'_>, kernel: usize, site: Option<usize>) -> Option<Self> {
        let function = module.function(&Self::name(kernel, site))?;
        let [
            block,
            arguments,
            state,
            _,
            x,
            _,
            _,
            linear,
            first_x,
            first_linear,
        ] = function.params().try_into().ok()?;
        Some(Self {
            function,
            constants: [block, arguments, state],
            indices: [x, linear],
            first_indices: [first_x, first_linear],
        })
    }

    /// Adds the function, with the step yet to be inlined. `words` is the length of its outcome.
    /// With no `site`, it serves them all.
    pub fn define(module: &Module<'_>, step: Step, kernel: usize, site: Option<usize>, words: u64) {
        let (context, word) = (module.context, module.context.int(32));
        let outcome = word.array(words);
        let params = [[context.pointer(); 4].as_slice(), &[word; 6]].concat();
        let function = module.declare(&Self::name(kernel, site), outcome, &params);
        function.add_attribute(Place::Function, "nounwind", 0);
        function.force_inline();
        module
            .declare(&Self::stretch_name(kernel, site), word, &params)
            .force_inline();

        let builder = context.builder().at_end(Block::append(context, function));
        let space = builder.alloca(outcome);
        builder.store(outcome.zero(), space);
        let site = site.map_or_else(
            || builder.load(word, function.params()[2]),
            |site| word.constant(site as u64),
        );
        builder.call(
            step.function,
            &[&function.params()[..8], &[site, space]].concat(),
        );
        builder.give(builder.load(outcome, space));
    }

    /// The `CpuBlock`.
    pub fn block(self) -> Value {
        self.constants[0]
    }

    pub fn arguments(self) -> Value {
        self.constants[1]
    }

    /// Whether the value is the same along a row, and can be worked out before any thread runs.
    pub fn is_fixed(self, value: Value) -> bool {
        self.is_fixed_within(value, 10)
    }

    fn is_fixed_within(self, value: Value, depth: u32) -> bool {
        if !value.is_instruction() {
            return !self.indices.contains(&value);
        }
        // An index into an argument may be in range only where the kernel has tested it.
        depth > 0
            && (is_cheap(value) || self.is_constant_load(value) && value.operand(0).is_field())
            && value
                .operands()
                .into_iter()
                .all(|operand| self.is_fixed_within(operand, depth - 1))
    }

    pub fn is_constant_load(self, value: Value) -> bool {
        value.is(LLVMLoad)
            && self
                .constants
                .contains(&value.operand(0).underlying_object())
    }

    /// Turns a last branch that only works out the outcome into a choice between two outcomes.
    /// LLVM would otherwise copy the whole loop over threads for each side.
    pub fn choose_outcome(self, module: &Module<'_>) -> Option<()> {
        let mut blocks = self.function.blocks().into_iter();
        let last = blocks.find(|block| block.terminator().is(LLVMRet))?;
        let [a, b] = last.predecessors().try_into().ok()?;
        let (fork, side) = if b.predecessors() == [a] {
            (a, b)
        } else {
            (b, a)
        };
        let (test, mut work) = (fork.condition()?, side.instructions());
        work.pop();
        let is_triangle = side.predecessors() == [fork] && side.successors() == [last];
        if !is_triangle
            || !fork.terminator().is(LLVMBr)
            || work.len() > MOST_SPECULATED
            || !work.iter().copied().all(is_cheap)
        {
            return None;
        }
        let builder = module.context.builder().before(fork.terminator());
        work.into_iter()
            .for_each(|instruction| builder.take(instruction));
        let [yes, no] = fork.successors().try_into().ok()?;
        for phi in last.instructions().into_iter().filter(|i| i.is(LLVMPHI)) {
            let by_way_of = |next: Block| {
                let from = if next == last { fork } else { side };
                phi.incoming()
                    .into_iter()
                    .find(|edge| edge.1 == from)
                    .map(|edge| edge.0)
            };
            phi.replace_with(builder.select(test, by_way_of(yes)?, by_way_of(no)?));
        }
        Some(())
    }

    /// The parameters that differ among the threads of a block.
    pub fn position(self) -> Vec<Value> {
        self.function.params().split_off(4)
    }

    /// Whether threads provably have the same outcome if only these parameters differ among them.
    pub fn has_one_outcome(self, differing: &[Value]) -> bool {
        let cfg = Cfg::new(self.function);
        let joins = cfg.post_dominators();
        let instructions = self.function.instructions();
        let differs = |i: &Value| {
            i.opcode_among(&[LLVMLoad, LLVMAlloca, LLVMAtomicRMW, LLVMAtomicCmpXchg])
                .is_some()
                && !self.is_constant_load(*i)
                || i.callee()
                    .is_some_and(|callee| !callee.is_intrinsic() || i.operand_count() == 1)
        };
        let mut pending: Vec<Value> = instructions
            .iter()
            .copied()
            .filter(differs)
            .chain(differing.iter().copied())
            .collect();
        let mut varying = HashSet::new();
        while let Some(value) = pending.pop() {
            if value.is(LLVMRet) {
                return false;
            } else if !varying.insert(value) {
                continue;
            }
            pending.extend(value.users());
            let branch = value
                .is_instruction()
                .then(|| value.block())
                .filter(|block| block.terminator() == value);
            let Some(branch) = branch.and_then(|block| cfg.number(block)) else {
                continue;
            };
            // Until the threads are sure to have met again, anything may differ.
            let (mut apart, mut next) = (HashSet::new(), cfg.successors[branch].clone());
            while let Some(block) = next.pop() {
                let mut contents = cfg.blocks[block].instructions();
                if joins[branch] == Some(block) {
                    contents.retain(|instruction| instruction.is(LLVMPHI));
                } else if apart.insert(block) {
                    next.extend(&cfg.successors[block]);
                }
                pending.extend(
                    contents
                        .into_iter()
                        .filter(|instruction| !varying.contains(instruction)),
                );
            }
        }
        true
    }
}
