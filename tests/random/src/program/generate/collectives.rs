//! Statements in which threads wait for each other.

use super::super::ast::Header;
use super::super::ast::Relation::{Equal, Greater, Less};
use super::super::operators::{compare, select};
use super::statements::update;
use super::*;
use Statement::Barrier;

impl Generator {
    /// For places that the whole block reaches together.
    pub(super) fn with_barriers(&mut self, scope: &Scope) -> Vec<Statement> {
        match self.rng.u32(..6) {
            0 | 1 if !self.returns_early => {
                let count = Expr::BarrierCount(Box::new(self.condition(scope)));
                vec![self.gather(count)]
            }
            _ if scope.tile_is_published => vec![Barrier],
            2 => vec![Barrier, tree_reduction()],
            _ => self.exchange(scope),
        }
    }

    fn exchange(&mut self, scope: &Scope) -> Vec<Statement> {
        let inner = Scope {
            tile_is_published: true,
            ..scope.nested(Together::Block)
        };
        let write = update(Array::Shared, RANK.into(), self.value(scope, 1));
        let neighbour = load(Array::Shared, (RANK + self.value(scope, 0)) % SIZE);
        let mut statements = vec![write, Barrier, self.gather(neighbour)];
        statements.extend(self.block(&inner));
        statements.push(Barrier);
        statements
    }

    /// For places that whole warps reach together. A block's last warp may be short.
    pub(super) fn warp_operation(&mut self, scope: &Scope) -> Statement {
        let remaining = SIZE - (RANK & !31);
        let lanes = select(compare(remaining.clone(), Less, 32), remaining, 32);
        let mask = Expr::from(u32::MAX) >> (Expr::from(32) - lanes.clone());
        let value = match self.one_in(4) {
            true => self.pick([SUMS[2], LINEAR[1]]).into(),
            false => self.value(scope, 1),
        };
        match self.rng.u32(..3) {
            0 => {
                let votes = Expr::Ballot(Box::new([mask, self.condition(scope)]));
                self.gather(votes)
            }
            1 => {
                let lane = self.value(scope, 0) % lanes;
                self.gather(halves_once(Expr::Shuffle(Box::new([mask, value, lane]))))
            }
            _ => {
                let operands = [u32::MAX.into(), value, self.rng.u32(1..32).into()];
                let shuffle = self.gather(halves_once(Expr::ShuffleXor(Box::new(operands))));
                Statement::If(compare(SIZE % 32, Equal, 0), vec![shuffle], Vec::new())
            }
        }
    }
}

/// Like [`halves`], for an expression that must appear only once.
fn halves_once(value: Expr) -> Expr {
    match value.ty() {
        Type::U64 => value % 0xffff_fffb,
        _ => value,
    }
}

fn tree_reduction() -> Statement {
    let half = Variable::new("reach", Type::U32);
    let header = Header {
        counter: half,
        start: (MAX_BLOCK_THREADS / 2).into(),
        condition: compare(half, Greater, 0),
        next: half >> 1,
    };
    let has_partner = compare(RANK, Less, half) & compare(RANK + half, Less, SIZE);
    let add = update(Array::Shared, RANK.into(), load(Array::Shared, RANK + half));
    let step = Statement::If(has_partner, vec![add], Vec::new());
    Statement::For(header, vec![step, Barrier])
}
