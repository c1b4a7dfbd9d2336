//! Rewrites a loop's counter as its start plus a distance that starts from zero.
//!
//! The distance is then the same in all lanes, whatever is known of the start. It applies to a phi
//! with two ways in, one of which adds something to it. Both sums wrap alike.

use crate::back::cpu::step::Step;
use crate::llvm::Opcode::*;
use crate::llvm::{Cfg, Module, Value};

pub(super) fn start_from_zero(module: &Module<'_>, step: Step) {
    let cfg = Cfg::new(step.function);
    for body in &cfg.loops {
        let is_inside = |block| cfg.number(block).is_some_and(|it| body.contains(&it));
        let instructions = cfg.blocks[body.start].instructions().into_iter();
        for phi in instructions.filter(|it| it.is(LLVMPHI)) {
            let mut edges = phi.incoming();
            edges.sort_by_key(|(_, from)| is_inside(*from));
            let [(start, outside), (next, latch)] = edges[..] else {
                continue;
            };
            let stride = stride(module, phi, next).filter(|_| !is_inside(outside));
            let Some((amount, size)) = stride.filter(|_| !start.is_constant()) else {
                continue;
            };
            let (context, ty) = (module.context, amount.ty());
            let builder = context.builder().before_records(phi);
            let distance = builder.phi(ty, &[(ty.zero(), outside)]);
            let builder = context.builder().before(next);
            let amount = builder.binary(LLVMMul, amount, ty.constant(size));
            distance.add_incoming(builder.binary(LLVMAdd, distance, amount), latch);
            let builder = context.builder().after(phi);
            phi.replace_with(match start.ty().is_pointer() {
                true => builder.any_element(context.int(8), start, &[distance]),
                false => builder.binary(LLVMAdd, start, distance),
            });
        }
    }
}

/// What `next` adds to `phi`, as a value and its factor. A sum of data is no counter.
fn stride(module: &Module<'_>, phi: Value, next: Value) -> Option<(Value, u64)> {
    let stride = match next.opcode_among(&[LLVMAdd, LLVMGetElementPtr])? {
        LLVMAdd => {
            let side = (0..2).find(|side| next.operand(*side) == phi)?;
            (next.operand(1 - side), 1)
        }
        _ => match module
            .offset_parts(next)
            .filter(|_| next.operand(0) == phi)?
        {
            (parts, 0) if parts.len() == 1 && parts[0].0.ty().int_bits() == Some(64) => parts[0],
            _ => return None,
        },
    };
    let is_used_again = phi.users().len() > 1 || next.users().len() > 2;
    (is_used_again && stride.0 != phi && stride.0.ty().int_bits().is_some()).then_some(stride)
}
