//! Counted and strided loops.

use super::super::ast::Header;
use super::super::ast::Relation::{GreaterOrEqual, Less, LessOrEqual};
use super::super::operators::compare;
use super::statements::update;
use super::*;

/// How many elements of [`Array::Target`] a block has, unless the kernel strides by the grid.
const SEGMENT: u32 = BUFFER_LEN / MAX_BLOCKS;

// A strided loop reaches at most `MAX_FEW` strides past `n`.
const _: () = assert!(MAX_N + MAX_FEW * MAX_BLOCK_THREADS < SEGMENT);
const _: () = assert!(MAX_N + MAX_FEW * MAX_BLOCK_THREADS * MAX_BLOCKS < BUFFER_LEN);

impl Generator {
    /// A few trips around any statements.
    pub(super) fn counted_loop(&mut self, scope: &Scope) -> Statement {
        let counter = counter(scope, self.pick([Type::U32, Type::I32, Type::U64]));
        let together = self.pick([Together::Block, Together::Block, Together::Thread]);
        let mut inner = scope.nested(together);
        inner.may_break = inner.together == Together::Thread;
        // The body may change what these read, but the remainder still ends the loop.
        let trips = if together == Together::Block {
            inner.uniform_counters.push(counter);
            self.uniform(scope) % 4 + 1
        } else {
            inner.varying_counters.push(counter);
            self.value(scope, 0) % 5
        };
        Statement::For(upwards(counter, trips), self.block(&inner))
    }

    /// Visits each index of the local array.
    pub(super) fn over_local(
        &mut self,
        scope: &Scope,
        body: impl FnOnce(&mut Self, Variable) -> Statement,
    ) -> Statement {
        let index = counter(scope, Type::U32);
        Statement::For(
            upwards(index, self.local_len.into()),
            vec![body(self, index)],
        )
    }

    pub(super) fn local_sweep(&mut self, scope: &Scope) -> Statement {
        self.over_local(scope, |this, index| {
            let other = match this.rng.u32(..3) {
                0 => load(Array::Local, (index + this.rng.u32(1..4)) % this.local_len),
                1 => load(Array::Input, index * this.pick([1, 32]) + GRID_RANK),
                _ => (RANK + index) * (RANK ^ index),
            };
            update(Array::Local, index.into(), other + this.value(scope, 0))
        })
    }

    /// Like the core of a matrix product: too long for LLVM to unroll unasked, and with more
    /// indices that stay the same from trip to trip than a GPU should hold in registers.
    pub(super) fn register_tile(&mut self) -> Statement {
        let outer = Scope::default();
        let trip = counter(&outer, Type::U32);
        let sweep = self.over_local(&outer.nested(Together::Block), |this, index| {
            let mut value = load(Array::Local, index);
            for thread in [RANK, THREAD_X] {
                let fixed = (thread + this.rng.u32(1..99)) * (thread ^ index);
                for _ in 0..2 {
                    value = (value ^ fixed.clone()) * (this.rng.u32(..) | 1) + trip;
                    value = value ^ (load(Array::Input, trip + index) >> this.rng.u32(1..9));
                }
            }
            Statement::Store(Array::Local, index.into(), value)
        });
        Statement::For(upwards(trip, FEW + 1), vec![sweep])
    }

    /// Walks the elements of [`Array::Target`] that belong to this thread.
    pub(super) fn strided_loop(&mut self, scope: &Scope) -> Statement {
        let ty = self.pick([Type::I32, Type::U32, Type::I64, Type::U64]);
        let counter = counter(scope, ty);
        let (first, stride) = match self.strides_by_grid {
            true => (GRID_RANK, GRID_SIZE),
            false => (RANK, SIZE),
        };
        let (mut start, mut next) = (Expr::from(first), counter + stride);
        let mut index = Expr::from(counter);
        let condition = match (self.rng.u32(..6), ty) {
            (0 | 1, Type::I32 | Type::I64) => {
                start = cast(ty, N / stride * stride + first) - stride;
                next = counter - stride;
                compare(counter, GreaterOrEqual, 0)
            }
            (0..3, Type::U32 | Type::U64) => {
                start = cast(ty, BASE) + first;
                index = counter - BASE;
                compare(index.clone(), Less, N)
            }
            (3, _) => {
                next = counter + stride * (FEW + 1);
                compare(counter, LessOrEqual, N)
            }
            _ => compare(counter, Less, N),
        };
        if !self.strides_by_grid {
            index = index + BLOCK * SEGMENT;
        }

        let mut inner = scope.nested(Together::Thread);
        inner.may_break = true;
        inner.varying_counters.push(counter);
        let body = (0..self.rng.u32(1..4))
            .map(|_| self.strided_statement(&inner, &index, stride))
            .collect();
        let header = Header {
            counter,
            start,
            condition,
            next,
        };
        Statement::For(header, body)
    }

    /// Mostly plain, since the passes leave a loop with much else in it alone.
    fn strided_statement(&mut self, scope: &Scope, index: &Expr, stride: Variable) -> Statement {
        // Whole strides keep to the thread's own elements, and make one trip depend on another.
        let [from, to] = [(); 2].map(|()| match self.rng.u32(..5) {
            0 => index.clone() + stride * FEW,
            1 => index.clone() + stride * self.rng.u32(1..=MAX_FEW),
            _ => index.clone(),
        });
        let array = self.pick([Array::Source, Array::Source, Array::Target, Array::Input]);
        let element = load(array, from);
        match self.rng.u32(..10) {
            0..3 => self.gather(element),
            3..6 => Statement::Store(Array::Target, to, element * 5 + self.value(scope, 0)),
            6 | 7 => {
                let store = Statement::Store(Array::Target, to, element + 1);
                Statement::If(self.condition(scope), vec![store], Vec::new())
            }
            _ => self.simple(scope),
        }
    }
}

fn counter(scope: &Scope, ty: Type) -> Variable {
    Variable::new(["i", "j", "k"][scope.depth], ty)
}

fn upwards(counter: Variable, end: Expr) -> Header {
    Header {
        counter,
        start: 0.into(),
        condition: compare(counter, Less, end),
        next: counter + 1,
    }
}
