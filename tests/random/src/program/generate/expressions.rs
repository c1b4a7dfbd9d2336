//! Values and conditions.

use super::super::ast::{Operator::*, Relation, Relation::*};
use super::super::operators::{binary, compare, select};
use super::*;

impl Generator {
    /// An `unsigned` that is the same in all of a block's threads.
    pub(super) fn uniform(&mut self, scope: &Scope) -> Expr {
        match self.rng.u32(..10) {
            0 | 1 => {
                let operator = self.pick([Add, Sub, Mul, And]);
                binary(operator, self.uniform(scope), self.uniform(scope))
            }
            2 => load(Array::Input, FEW + self.rng.u32(..9)),
            3 => self.rng.u32(1..70).into(),
            4..7 if !scope.uniform_counters.is_empty() => self.counter(&scope.uniform_counters),
            _ => self
                .pick([N, FEW, BASE, WIDTH, BLOCK, UNIFORM, UNIFORM])
                .into(),
        }
    }

    /// Any `unsigned`, of at most `levels` operators from top to bottom.
    pub(super) fn value(&mut self, scope: &Scope, levels: u32) -> Expr {
        let Some(below) = levels.checked_sub(1) else {
            return self.leaf(scope);
        };
        match self.rng.u32(..14) {
            0..3 => self.leaf(scope),
            3 => load(Array::Input, self.value(scope, below) % BUFFER_LEN),
            4 => load(Array::Input, GRID_RANK + self.uniform(scope) % 64),
            5 => select(
                self.condition(scope),
                self.value(scope, below),
                self.leaf(scope),
            ),
            6 => halves(self.counting(scope)),
            7 => {
                let operator = self.pick([Shl, Shr, Div, Rem]);
                binary(operator, self.value(scope, below), self.rng.u32(1..32))
            }
            8 if scope.tile_is_published => load(Array::Shared, self.value(scope, below) % SIZE),
            9 => load(Array::Local, self.local_index(scope)),
            _ => {
                let operator = self.pick([Add, Add, Sub, Mul, Xor, Or]);
                binary(operator, self.value(scope, below), self.value(scope, below))
            }
        }
    }

    fn leaf(&mut self, scope: &Scope) -> Expr {
        match self.rng.u32(..10) {
            0 => self.uniform(scope),
            1 => self.pick([RANK, GRID_RANK, THREAD_X, THREAD_Y]).into(),
            2 => halves(self.pick(LINEAR)),
            3 => load(Array::Shared, RANK),
            4..6 if !scope.varying_counters.is_empty() => self.counter(&scope.varying_counters),
            _ => cast(Type::U32, self.pick(SUMS)),
        }
    }

    fn counter(&mut self, counters: &[Variable]) -> Expr {
        cast(Type::U32, counters[self.rng.usize(..counters.len())])
    }

    pub(super) fn local_index(&mut self, scope: &Scope) -> Expr {
        match self.indexes_local_by_data {
            true => self.leaf(scope) % self.local_len,
            false => self.rng.u32(..self.local_len).into(),
        }
    }

    /// A `bool` that threads may disagree on.
    pub(super) fn condition(&mut self, scope: &Scope) -> Expr {
        match self.rng.u32(..8) {
            0 | 1 => compare((self.leaf(scope) >> 1) % 3, self.pick([Equal, NotEqual]), 1),
            2 => {
                let index = self.pick([THREAD_X, RANK, GRID_RANK]);
                compare(index, self.relation(), self.uniform(scope) % 100)
            }
            _ => self.guard(scope),
        }
    }

    /// Compares a counting value with a uniform one, which the CPU target does once for many threads.
    pub(super) fn guard(&mut self, scope: &Scope) -> Expr {
        let counting = self.counting(scope);
        let bound = match self.rng.u32(..6) {
            0 => self.uniform(scope),
            1 => BOUND + self.rng.u32(..20),
            _ => BOUND.into(),
        };
        let bound = cast(self.pick([Type::U32, Type::I32]), bound);
        match self.rng.bool() {
            true => compare(counting, self.relation(), bound),
            false => compare(cast(counting.ty(), bound), self.relation(), counting),
        }
    }

    /// A value of any type that grows by one from thread to thread, and often wraps in mid row.
    fn counting(&mut self, scope: &Scope) -> Expr {
        let narrow = match self.rng.u32(..8) {
            0 => return cast(self.pick([Type::U64, Type::I64, Type::I32]), LINEAR[1]),
            1 | 2 => LINEAR[0].into(),
            3 => THREAD_X - self.uniform(scope),
            4 if !scope.varying_counters.is_empty() => self.counter(&scope.varying_counters) + BASE,
            _ => self.pick([THREAD_X, THREAD_X, RANK, GRID_RANK]) + BASE,
        };
        let narrow = cast(self.pick([Type::U32, Type::I32]), narrow);
        match self.rng.u32(..8) {
            0 => cast(Type::U8, narrow),
            1..4 => cast(self.pick([Type::U64, Type::I64]), narrow) + FEW,
            _ => narrow,
        }
    }

    fn relation(&mut self) -> Relation {
        match self.one_in(5) {
            true => self.pick([Equal, NotEqual]),
            false => self.pick([Less, LessOrEqual, Greater, GreaterOrEqual]),
        }
    }
}
