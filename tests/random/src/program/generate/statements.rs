//! Chooses statements, and makes the assignments and branches.

use super::super::ast::Relation::{Equal, NotEqual};
use super::super::operators::compare;
use super::*;

/// Statements this deep hold no others.
const MAX_DEPTH: usize = 3;

impl Generator {
    pub(super) fn block(&mut self, scope: &Scope) -> Vec<Statement> {
        (0..self.rng.u32(1..4))
            .flat_map(|_| self.statement(scope))
            .collect()
    }

    /// One statement, or a few that belong together.
    pub(super) fn statement(&mut self, scope: &Scope) -> Vec<Statement> {
        if self.rng.usize(..MAX_DEPTH) < scope.depth {
            return vec![self.simple(scope)];
        }
        let whole_block = scope.together == Together::Block;
        let whole_warps = scope.together <= Together::Warp && !self.returns_early;
        vec![match self.rng.u32(..20) {
            0..3 if whole_block => return self.with_barriers(scope),
            3..6 if whole_warps => self.warp_operation(scope),
            3 | 4 if self.returns_early => self.rarely(scope, Statement::Return),
            6..10 => self.branch(scope),
            10..13 => self.counted_loop(scope),
            13..17 => self.strided_loop(scope),
            17 => self.local_sweep(scope),
            _ => self.simple(scope),
        }]
    }

    /// A statement with no loop, which any thread can run alone.
    pub(super) fn simple(&mut self, scope: &Scope) -> Statement {
        match self.rng.u32(..14) {
            0 | 1 => {
                let linear = self.pick(LINEAR);
                Statement::Assign(linear, linear + self.pick([WIDTH, FEW]))
            }
            2 if scope.together == Together::Block => {
                Statement::Assign(UNIFORM, UNIFORM + self.uniform(scope))
            }
            3 => {
                let index = self.local_index(scope);
                update(Array::Local, index, self.value(scope, 1))
            }
            4 if !scope.tile_is_published => {
                update(Array::Shared, RANK.into(), self.value(scope, 1))
            }
            5 | 6 => {
                let index = own_output(self.rng.u32(..BODY_ROWS));
                update(Array::Output, index, self.value(scope, 2))
            }
            7 | 8 if scope.may_break => {
                let jump = self.pick([Statement::Break, Statement::Continue]);
                self.rarely(scope, jump)
            }
            9 | 10 => {
                let answer = self.guard(scope);
                self.gather(answer)
            }
            _ => {
                let value = self.value(scope, 2);
                self.gather(value)
            }
        }
    }

    /// Mixes a value into a sum. The odd factor keeps any earlier mistake visible.
    pub(super) fn gather(&mut self, value: Expr) -> Statement {
        let sum = self.pick(SUMS);
        Statement::Assign(sum, sum * self.pick([3, 5, 31]) + value)
    }

    /// Lets most threads pass, so that what follows is still tested.
    fn rarely(&mut self, scope: &Scope, jump: Statement) -> Statement {
        let by_data = compare((self.pick(SUMS) >> 2) % 3, Equal, 0);
        let condition = self.condition(scope) & by_data;
        Statement::If(condition, vec![jump], Vec::new())
    }

    fn branch(&mut self, scope: &Scope) -> Statement {
        let (together, condition) = match self.rng.u32(..5) {
            0 => (
                Together::Block,
                compare(self.uniform(scope) % 3, NotEqual, 0),
            ),
            1 => (Together::Warp, compare((RANK / 32 + FEW) % 3, NotEqual, 0)),
            _ => (Together::Thread, self.condition(scope)),
        };
        let inner = scope.nested(together);
        let otherwise = match self.rng.bool() {
            true => self.block(&inner),
            false => Vec::new(),
        };
        Statement::If(condition, self.block(&inner), otherwise)
    }
}

/// Mixes a value into an element.
pub(super) fn update(array: Array, index: Expr, value: Expr) -> Statement {
    Statement::Store(array, index.clone(), load(array, index) * 3 + value)
}
