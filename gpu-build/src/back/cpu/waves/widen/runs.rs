//! Cuts a block into *runs*, which lanes may take together or one after another.
//!
//! Nothing in a run passes a value between lanes, so only threads that race can tell the difference.

use super::Widener;
use crate::back::cpu::waits;
use crate::back::cpu::waves::exchanges::{BALLOT, PUBLISH, SYNC};
use crate::back::cpu::waves::variation::{DIVISIONS, is_by_thread};
use crate::llvm::Opcode::*;
use crate::llvm::Predicate::LLVMIntEQ;
use crate::llvm::Value;

const IGNORED: [&str; 4] = [
    "llvm.lifetime",
    "llvm.assume",
    "llvm.experimental.noalias",
    "llvm.prefetch",
];

/// Lanes take a run one by one if it has a scattered access for so many instructions.
const INSTRUCTIONS_PER_SCATTER: usize = 4;

impl Widener<'_> {
    /// Writes the instructions between a block's phis and its end.
    pub(super) fn write_runs(&mut self, instructions: &[Value]) -> Option<()> {
        let (mut run, mut has_written) = (Vec::new(), false);
        for &instruction in instructions {
            if IGNORED.iter().any(|it| instruction.calls_intrinsic(it)) {
                continue;
            }
            let is_for_wave = instruction.is(LLVMFence)
                || waits::of(instruction).is_some()
                || [PUBLISH, BALLOT, SYNC]
                    .iter()
                    .any(|it| instruction.calls_function(it));
            // A value with a pattern depends on nothing in the run, and goes ahead of it.
            let goes_ahead = self.variation.pattern(instruction).is_some();
            if is_for_wave || goes_ahead && has_written && instruction.is(LLVMLoad) {
                self.write_run(&std::mem::take(&mut run))?;
                has_written = false;
            }
            self.source = instruction;
            if is_for_wave {
                self.write_for_wave(instruction)?;
            } else if goes_ahead {
                let first = self.first_lane(instruction)?;
                self.values.insert(instruction, first);
            } else {
                has_written |= instruction.is(LLVMStore) || is_by_thread(instruction);
                run.push(instruction);
            }
        }
        self.write_run(&run)
    }

    fn write_for_wave(&mut self, instruction: Value) -> Option<()> {
        if instruction.calls_function(PUBLISH) {
            let offered = self.vector(instruction.operand(0))?;
            let offered = self.blend(self.mask, offered, offered.ty().zero());
            self.builder().store(offered, self.inbox);
        } else if instruction.calls_function(BALLOT) {
            let lanes = self.lanes_where(instruction.operand(0))?;
            let ballot = self.builder().binary(LLVMAnd, lanes, self.mask);
            self.values.insert(instruction, ballot);
        } else if !instruction.calls_function(SYNC) {
            self.builder().copy(instruction, &[]);
        }
        Some(())
    }

    /// What lies between two instructions with no vector form stays with them. It may be the
    /// middle of an atomic operation, or set the thread's record for a call.
    fn write_run(&mut self, run: &[Value]) -> Option<()> {
        let is_single = |it: &Value| is_by_thread(*it) || !self.has_vector_form(*it);
        let Some(first) = run.iter().position(is_single) else {
            return self.write_vectors(run);
        };
        let end = run.iter().rposition(is_single)? + 1;
        self.write_vectors(&run[..first])?;
        self.write_singly(&run[first..end])?;
        self.write_vectors(&run[end..])
    }

    fn write_singly(&mut self, run: &[Value]) -> Option<()> {
        let results = results(run);
        let vectors = self.by_lane(run, &results, self.mask)?;
        self.values.extend(results.into_iter().zip(vectors));
        Some(())
    }

    fn write_vectors(&mut self, run: &[Value]) -> Option<()> {
        let scatters = run.iter().filter(|it| self.is_scattered(**it, run)).count();
        if scatters * INSTRUCTIONS_PER_SCATTER > run.len() {
            return self.write_singly(run);
        }
        let addresses = Vec::from_iter(run.iter().filter_map(|it| Some(it.access()?.0)));
        let mut is_whole = self.check(&addresses);
        if run.iter().any(|it| self.needs_all_lanes(*it)) {
            let builder = self.builder();
            let has_all = builder.compare(LLVMIntEQ, self.mask, self.mask.ty().all_ones());
            is_whole = builder.binary(LLVMAnd, is_whole, has_all);
        }
        let results = results(run);
        let together = |this: &mut Self| {
            for &instruction in run {
                this.source = instruction;
                let vector = match instruction.opcode_among(&[LLVMLoad, LLVMStore]) {
                    Some(LLVMLoad) => Some(this.load(instruction, run)?),
                    Some(_) => this.store(instruction, run).map(|()| None)?,
                    None => Some(this.operate(instruction)?),
                };
                this.values.extend(vector.map(|it| (instruction, it)));
            }
            Some(results.iter().map(|it| this.values[it]).collect())
        };
        let singly = |this: &mut Self| this.by_lane(run, &results, this.mask);
        let vectors = self.either(self.likely(is_whole), together, singly)?;
        self.values.extend(results.into_iter().zip(vectors));
        Some(())
    }

    /// Whether it could do harm in a lane that is absent.
    fn needs_all_lanes(&self, instruction: Value) -> bool {
        let is_positive = |it: Value| it.as_signed_int().is_some_and(|it| it > 0);
        match instruction.opcode_among(&DIVISIONS) {
            Some(_) => !is_positive(instruction.operand(1)),
            None => {
                instruction.access().is_some()
                    && !(instruction.operands().into_iter()).all(|it| self.variation.is_uniform(it))
            }
        }
    }
}

/// The values that are used outside the run.
fn results(run: &[Value]) -> Vec<Value> {
    let is_outside =
        |user: &Value| !run.contains(user) && !IGNORED.iter().any(|it| user.calls_intrinsic(it));
    let is_result = |it: &Value| it.users().iter().any(is_outside);
    run.iter().copied().filter(is_result).collect()
}
