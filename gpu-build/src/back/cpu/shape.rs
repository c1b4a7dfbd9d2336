//! Guesses how each value varies across the threads of a block.
//!
//! The guesses choose how values are kept and which loops are interleaved. Either choice is right
//! for any value, so a wrong guess costs only speed.

use super::linear;
use super::step::Step;
use crate::llvm::Opcode::*;
use crate::llvm::{Cfg, Module, Uses, Value};
use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// Grows by `stride` from one `threadIdx.x` to the next. For a pointer that is in bytes.
    Linear {
        stride: i64,
        /// Whether it also depends on `threadIdx.y` or `threadIdx.z`.
        by_row: bool,
    },
    Varying,
}

use Shape::{Linear, Varying};

impl Shape {
    pub const UNIFORM: Self = Linear {
        stride: 0,
        by_row: false,
    };

    pub fn stride(self) -> Option<i64> {
        match self {
            Linear { stride, .. } => Some(stride),
            Varying => None,
        }
    }

    /// The stride, if it holds for a whole block.
    pub fn block_stride(self) -> Option<i64> {
        self.stride()
            .filter(|_| matches!(self, Linear { by_row: false, .. }))
    }

    fn combine(self, other: Self, strides: impl FnOnce(i64, i64) -> Option<i64>) -> Self {
        match (self, other) {
            (
                Linear {
                    stride: a,
                    by_row: first,
                },
                Linear {
                    stride: b,
                    by_row: second,
                },
            ) => strides(a, b).map_or(Varying, |stride| Linear {
                stride,
                by_row: first || second,
            }),
            _ => Varying,
        }
    }

    fn plus(self, other: Self, factor: i64) -> Self {
        self.combine(other, |a, b| a.checked_add(b.checked_mul(factor)?))
    }
}

pub(super) struct Shapes(HashMap<Value, Shape>);

impl Shapes {
    pub fn guess(module: &Module<'_>, step: Step, cfg: &Cfg) -> Self {
        let of_thread = [(1, false), (0, true), (0, true), (1, true)]
            .map(|(stride, by_row)| Linear { stride, by_row });
        let mut shapes = Self(step.thread.into_iter().zip(of_thread).collect());
        let contents: Vec<Vec<Value>> = cfg
            .blocks
            .iter()
            .map(|block| block.instructions())
            .collect();
        let dominators = cfg.dominators();
        // Each trip carries what is known around one more level of loops.
        for trip in 0..8 {
            let mut changed = false;
            for (block, instructions) in contents.iter().enumerate() {
                // Where the sides of a varying branch meet, a phi varies whatever its inputs are.
                let is_head = cfg.loops.iter().any(|body| body.start == block);
                let branch = cfg.blocks[dominators[block]]
                    .condition()
                    .filter(|_| !is_head);
                let is_join =
                    branch.is_some_and(|condition| shapes.of(condition).stride() != Some(0));
                for &value in instructions {
                    if trip > 0 && shapes.of(value) == Varying {
                        continue;
                    }
                    let shape = if is_join && value.is(LLVMPHI) {
                        Varying
                    } else {
                        shapes.derive(module, value)
                    };
                    changed |= shapes.0.insert(value, shape) != Some(shape);
                }
            }
            if !changed || cfg.loops.is_empty() {
                break;
            }
        }
        shapes
    }

    pub fn of(&self, value: Value) -> Shape {
        self.0.get(&value).copied().unwrap_or(Shape::UNIFORM)
    }

    fn derive(&self, module: &Module<'_>, value: Value) -> Shape {
        if let Some((parts, _)) = linear::parts(module, value) {
            let add = |sum: Shape, (part, factor)| sum.plus(self.of(part), factor);
            return parts.into_iter().fold(Shape::UNIFORM, add);
        }
        let known = [
            LLVMFreeze,
            LLVMPHI,
            LLVMLoad,
            LLVMAlloca,
            LLVMAtomicRMW,
            LLVMAtomicCmpXchg,
        ];
        match value.opcode_among(&known) {
            Some(LLVMFreeze) => self.of(value.operand(0)),
            Some(LLVMPHI) => {
                // What comes around a loop is not known on the first trip.
                let inputs = value
                    .operands()
                    .into_iter()
                    .filter(|v| !v.is_instruction() || self.0.contains_key(v));
                let agree = |a: Shape, b| a.combine(b, |a, b| (a == b).then_some(a));
                inputs
                    .map(|input| self.of(input))
                    .reduce(agree)
                    .unwrap_or(Varying)
            }
            Some(LLVMLoad) if value.is_volatile() || value.is_atomic() => Varying,
            Some(LLVMAlloca | LLVMAtomicRMW | LLVMAtomicCmpXchg) => Varying,
            _ if Uses::is_real_call(value) => Varying,
            _ => value
                .operands()
                .into_iter()
                .fold(Shape::UNIFORM, |shape, operand| {
                    shape.combine(self.of(operand), |_, stride| (stride == 0).then_some(0))
                }),
        }
    }
}
