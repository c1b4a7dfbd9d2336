//! The reference: runs a block's threads in lockstep, one statement at a time.
//!
//! It shares nothing with the compiler or the runtime. A mask says which threads take part in a
//! statement, so a barrier has nothing left to do.

mod arithmetic;

use crate::inputs::{Buffers, Call};
use crate::program::ast::{Array, Expr, Header, Kernel, Statement, Variable};
use crate::program::interface::*;
use arithmetic::{apply, convert, holds};
use std::collections::HashMap;

const WARP: usize = 32;

/// A bit for each thread of a block.
type Mask = u128;
const _: () = assert!(MAX_BLOCK_THREADS <= Mask::BITS);

/// A value for each thread of a block. Those outside the mask mean nothing.
type Values = Vec<i128>;

/// Does to the buffers what a launch should.
///
/// # Panics
/// On an index out of bounds, a signed overflow or a shuffle from an absent lane, which would be
/// mistakes of the generator.
pub fn run(kernel: &Kernel, call: Call, buffers: &mut Buffers) {
    let (width, height) = call.block;
    let size = (width * height) as usize;
    for index in 0..call.blocks {
        let mut block = Block {
            size,
            in_place: call.in_place,
            buffers,
            shared: vec![0; size],
            locals: vec![vec![0; kernel.local_len as usize]; size],
            variables: HashMap::new(),
            broken: 0,
            continued: 0,
        };
        let shape = [
            (WIDTH, width),
            (HEIGHT, height),
            (BLOCK, index),
            (BLOCKS, call.blocks),
        ];
        for (variable, value) in SCALARS.into_iter().zip(call.scalars).chain(shape) {
            block
                .variables
                .insert(variable.name, vec![value.into(); size]);
        }
        let places =
            (0..height).flat_map(|y| (0..width).map(move |x| (i128::from(x), i128::from(y))));
        let (columns, rows) = places.unzip();
        block
            .variables
            .extend([(THREAD_X.name, columns), (THREAD_Y.name, rows)]);
        block.run(&kernel.body, Mask::MAX >> (Mask::BITS as usize - size));
    }
}

struct Block<'a> {
    size: usize,
    in_place: bool,
    buffers: &'a mut Buffers,
    shared: Vec<u32>,
    locals: Vec<Vec<u32>>,
    variables: HashMap<&'static str, Values>,
    /// The threads that have left the innermost loop by `break`.
    broken: Mask,
    /// Those that have left its current trip by `continue`.
    continued: Mask,
}

impl Block<'_> {
    /// Returns the threads that reach the end.
    fn run(&mut self, body: &[Statement], mut active: Mask) -> Mask {
        for statement in body {
            if active != 0 {
                active = self.execute(statement, active);
            }
        }
        active
    }

    fn execute(&mut self, statement: &Statement, active: Mask) -> Mask {
        match statement {
            Statement::Declare(variable, value) | Statement::Assign(variable, value) => {
                self.assign(*variable, value, active);
            }
            Statement::Store(array, index, value) => {
                let [indices, values] = [index, value].map(|e| self.evaluate(e, active));
                for thread in threads(active) {
                    *self.element(*array, thread, indices[thread]) = values[thread] as u32;
                }
            }
            Statement::If(condition, yes, no) => {
                let taken = self.test(condition, active);
                return self.run(yes, taken) | self.run(no, active & !taken);
            }
            Statement::For(header, body) => return self.repeat(header, body, active),
            Statement::Break => {
                self.broken |= active;
                return 0;
            }
            Statement::Continue => {
                self.continued |= active;
                return 0;
            }
            Statement::Return => return 0,
            Statement::Barrier => {}
        }
        active
    }

    fn repeat(&mut self, header: &Header, body: &[Statement], mut active: Mask) -> Mask {
        let outer = (self.broken, self.continued);
        let mut finished = 0;
        self.assign(header.counter, &header.start, active);
        while active != 0 {
            let staying = self.test(&header.condition, active);
            (self.broken, self.continued) = (0, 0);
            let at_end = self.run(body, staying);
            finished |= active & !staying | self.broken;
            active = at_end | self.continued;
            self.assign(header.counter, &header.next, active);
        }
        (self.broken, self.continued) = outer;
        finished
    }

    fn assign(&mut self, variable: Variable, value: &Expr, active: Mask) {
        let values = self.evaluate(value, active);
        let stored = self
            .variables
            .entry(variable.name)
            .or_insert_with(|| vec![0; self.size]);
        for thread in threads(active) {
            stored[thread] = convert(variable.ty, values[thread]);
        }
    }

    /// The active threads for which a condition holds.
    fn test(&mut self, condition: &Expr, active: Mask) -> Mask {
        let values = self.evaluate(condition, active);
        threads(active)
            .filter(|thread| values[*thread] != 0)
            .map(|thread| 1 << thread)
            .sum()
    }

    fn evaluate(&mut self, expr: &Expr, active: Mask) -> Values {
        let size = self.size;
        match expr {
            Expr::Constant(value) => vec![i128::from(*value); size],
            Expr::Variable(variable) => self.variables[variable.name].clone(),
            Expr::Cast(ty, value) => each(self.evaluate(value, active), active, |_, value| {
                convert(*ty, value)
            }),
            Expr::Binary(operator, sides) => {
                let [left, right] = sides.each_ref().map(|side| self.evaluate(side, active));
                let ty = expr.ty();
                each(left, active, |thread, left| {
                    apply(*operator, ty, left, right[thread])
                })
            }
            Expr::Compare(relation, sides) => {
                let [left, right] = sides.each_ref().map(|side| self.evaluate(side, active));
                each(left, active, |thread, left| {
                    holds(*relation, left, right[thread]).into()
                })
            }
            Expr::Select(operands) => {
                let [condition, yes, no] = &**operands;
                let taken = self.test(condition, active);
                let yes = self.evaluate(yes, taken);
                each(self.evaluate(no, active & !taken), taken, |thread, _| {
                    yes[thread]
                })
            }
            Expr::Load(array, index) => each(self.evaluate(index, active), active, |thread, at| {
                (*self.element(*array, thread, at)).into()
            }),
            Expr::BarrierCount(condition) => {
                vec![self.test(condition, active).count_ones().into(); size]
            }
            Expr::Ballot(operands) => {
                let [mask, condition] = &**operands;
                let votes = self.test(condition, active);
                each(self.evaluate(mask, active), active, |thread, mask| {
                    i128::from((votes >> first_of_warp(thread)) as u32) & mask
                })
            }
            Expr::Shuffle(operands) => self.shuffle(operands, active, |_, lane| lane),
            Expr::ShuffleXor(operands) => self.shuffle(operands, active, |own, bits| own ^ bits),
        }
    }

    fn shuffle(
        &mut self,
        [_mask, value, operand]: &[Expr; 3],
        active: Mask,
        source_lane: fn(usize, usize) -> usize,
    ) -> Values {
        let values = self.evaluate(value, active);
        each(self.evaluate(operand, active), active, |thread, operand| {
            let source = first_of_warp(thread) + source_lane(thread % WARP, operand as usize);
            assert!(
                active >> source & 1 == 1,
                "the generator read an absent lane"
            );
            values[source]
        })
    }

    fn element(&mut self, array: Array, thread: usize, index: i128) -> &mut u32 {
        let elements = match array {
            Array::Input => &mut self.buffers.input,
            Array::Output => &mut self.buffers.output,
            Array::Source if !self.in_place => &mut self.buffers.source,
            Array::Source | Array::Target => &mut self.buffers.target,
            Array::Shared => &mut self.shared,
            Array::Local => &mut self.locals[thread],
        };
        &mut elements[index as usize]
    }
}

/// Replaces the value of each active thread.
fn each(mut values: Values, active: Mask, mut new: impl FnMut(usize, i128) -> i128) -> Values {
    let slots = values.as_mut_slice();
    for thread in threads(active) {
        slots[thread] = new(thread, slots[thread]);
    }
    values
}

fn threads(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if mask == 0 {
            return None;
        }
        let thread = mask.trailing_zeros();
        mask &= mask - 1;
        Some(thread as usize)
    })
}

fn first_of_warp(thread: usize) -> usize {
    thread - thread % WARP
}
