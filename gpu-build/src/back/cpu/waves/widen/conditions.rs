//! Turns a condition into a mask, with a bit for each lane.

use super::Widener;
use crate::back::cpu::waves::variation::swapped;
use crate::llvm::Opcode::*;
use crate::llvm::Predicate::{self, *};
use crate::llvm::Value;

impl Widener<'_> {
    /// The lanes in which a condition is true. The bits of absent lanes are arbitrary.
    pub(super) fn lanes_where(&mut self, condition: Value) -> Option<Value> {
        let word = self.module.context.int(32);
        if self.variation.is_uniform(condition) {
            let answer = self.get(condition);
            return Some(self.builder().cast(LLVMSExt, answer, word));
        }
        let as_bits = |this: &Self, answers: Value| {
            let builder = this.builder();
            let answers = if answers.is_constant() {
                answers
            } else {
                builder.freeze(answers)
            };
            builder.cast(LLVMBitCast, answers, word)
        };
        let Some([in_all, in_none]) = self.shortcuts(condition) else {
            let answers = self.vector(condition)?;
            return Some(as_bits(self, answers));
        };
        let in_some = |this: &mut Self| {
            let answers = this.operate(condition)?;
            Some(vec![as_bits(this, answers)])
        };
        let not_in_all = |this: &mut Self| {
            let in_none = this.likely(in_none);
            this.either(in_none, |_| Some(vec![word.zero()]), in_some)
        };
        (self.either(in_all, |_| Some(vec![word.all_ones()]), not_in_all)?).pop()
    }

    /// For a test such as `i < n`, what [`Self::compare_ends`] says.
    fn shortcuts(&mut self, test: Value) -> Option<[Value; 2]> {
        let is_test = test.is(LLVMICmp) && self.variation.pattern(test).is_none();
        let predicate = is_test.then(|| test.predicate())?;
        let side = (0..2).find(|side| self.variation.is_uniform(test.operand(1 - side)))?;
        let (moving, bound) = (test.operand(side), test.operand(1 - side));
        let predicate = if side == 0 {
            predicate
        } else {
            swapped(predicate)
        };
        let answers = self.compare_ends(moving, predicate, bound)?;
        let holds = self.check(&[moving]);
        Some(answers.map(|it| self.builder().binary(LLVMAnd, holds, it)))
    }

    /// Whether the ends of a value's pattern show that it compares so with a uniform bound in all
    /// lanes, and whether they show that it does in none.
    pub(super) fn compare_ends(
        &mut self,
        moving: Value,
        predicate: Predicate,
        bound: Value,
    ) -> Option<[Value; 2]> {
        let [low, high] = self.ends(moving)?;
        let (in_order, [worst, best]) = match predicate {
            LLVMIntEQ | LLVMIntNE => return None,
            LLVMIntSLT | LLVMIntSLE => (LLVMIntSLE, [high, low]),
            LLVMIntSGT | LLVMIntSGE => (LLVMIntSLE, [low, high]),
            LLVMIntULT | LLVMIntULE => (LLVMIntULE, [high, low]),
            LLVMIntUGT | LLVMIntUGE => (LLVMIntULE, [low, high]),
        };
        let (bound, builder) = (self.get(bound), self.builder());
        let [always, sometimes] = [worst, best].map(|end| builder.compare(predicate, end, bound));
        let never = builder.binary(LLVMXor, sometimes, sometimes.ty().all_ones());
        if self.variation.pattern(moving)?.never_wraps() {
            return Some([always, never]);
        }
        let is_ordered = builder.compare(in_order, low, high);
        Some([always, never].map(|it| builder.binary(LLVMAnd, is_ordered, it)))
    }
}
