//! Keeps a small array in registers although an index is picked from a few constants, as the row of
//! a pivot is. Each such access then touches all its candidates, and selects one.
//!
//! Any other index may be any element's, if the array is short. On the stack, lanes with different
//! indices would each touch another cache line.
//!
//! The array must have a fixed size and no volatile or atomic access. It is the thread's own, so
//! nothing else sees the further accesses.

use crate::llvm::{Module, Opcode, Predicate, Value, alignment_at};
use std::collections::BTreeSet;

/// Enough for eight equations in `float`.
pub(crate) const MOST_BYTES: u64 = 320;
const MOST_CANDIDATES: usize = 8;
/// Of an index that is some bits of a number.
const MOST_MASKED: usize = 4;
/// Even a byte holds this, so no arithmetic up to it overflows.
const LARGEST_FOLDED: i64 = 127;
/// Of the instructions behind one index, which also ends the search in a cycle.
const MOST_STEPS: usize = 200;

/// An address in the array: `start`, plus an index times its scale.
#[derive(Clone, Copy)]
struct Place {
    start: i64,
    index: Option<(Value, i64)>,
}

struct Pick {
    access: Value,
    index: Value,
    /// Each value of the index, with the offset that it leads to.
    candidates: Vec<(i64, i64)>,
}

/// For optimised IR. Whether the array has picked indices and no others that vary.
pub(crate) fn expand(module: &Module<'_>, array: Value) -> bool {
    let picks = picks_of(module, array).unwrap_or_default();
    // What one access loads may be the index of another, so all stay until each has its choice.
    let choices = Vec::from_iter(picks.iter().map(|pick| select(module, array, pick)));
    for (pick, loaded) in picks.iter().zip(choices) {
        match loaded {
            Some(loaded) => pick.access.replace_with(loaded),
            None => pick.access.erase(),
        }
    }
    !picks.is_empty()
}

fn picks_of(module: &Module<'_>, array: Value) -> Option<Vec<Pick>> {
    use Opcode::*;
    let size = Some(module.size_of(array.allocated_type())).filter(|size| *size <= MOST_BYTES)?;
    let whole = Place {
        start: 0,
        index: None,
    };
    let (mut picks, mut pending) = (Vec::new(), vec![(array, whole)]);
    while let Some((address, place)) = pending.pop() {
        for user in address.users() {
            let moved = match user.opcode_among(&[LLVMGetElementPtr, LLVMLoad, LLVMStore]) {
                Some(LLVMGetElementPtr) => {
                    pending.push((user, step(module, user, place)?));
                    continue;
                }
                Some(LLVMLoad) => user,
                Some(_) if user.operand(0) != address => user.operand(0),
                _ if place.index.is_none() && user.callee()?.is_intrinsic() => continue,
                _ => return None,
            };
            if user.is_volatile() || user.is_atomic() {
                return None;
            }
            let Some((index, scale)) = place.index else {
                continue;
            };
            let last = size.checked_sub(module.stored_size_of(moved.ty()))? as i64;
            let offset = |value: i64| value.checked_mul(scale)?.checked_add(place.start);
            let values =
                values_of(index, &mut 0).or_else(|| values_within(index, place.start, scale, last));
            let values = values?.into_iter();
            let mut candidates = Vec::from_iter(values.filter_map(|v| Some((v, offset(v)?))));
            candidates.retain(|(_, offset)| (0..=last).contains(offset));
            picks.push(Pick {
                access: user,
                index,
                candidates,
            });
        }
    }
    Some(picks)
}

/// Where a `getelementptr` leads. `None` for a second index that varies.
fn step(module: &Module<'_>, element: Value, mut place: Place) -> Option<Place> {
    let (multiples, constant) = module.offset_parts(element)?;
    place.start = place.start.checked_add(constant as i64)?;
    for (index, scale) in multiples {
        let scale = scale as i64;
        match index.as_signed_int() {
            Some(number) => place.start = number.checked_mul(scale)?.checked_add(place.start)?,
            None if place.index.is_none() => place.index = Some((index, scale)),
            None => return None,
        }
    }
    Some(place)
}

/// Every value of an index that leads to an offset from 0 to `last`, if they are few.
fn values_within(index: Value, start: i64, scale: i64, last: i64) -> Option<BTreeSet<i64>> {
    // With a far start, the index's type might not hold the values.
    if scale <= 0 || start.abs() > MOST_BYTES as i64 || index.ty().int_bits()? < 16 {
        return None;
    }
    let values = BTreeSet::from_iter(-start.div_euclid(scale)..=(last - start).div_euclid(scale));
    (values.len() <= MOST_CANDIDATES).then_some(values)
}

/// Whether data can give it only a few values.
pub(super) fn has_few_values(index: Value) -> bool {
    let is_bits = index.is(Opcode::LLVMAnd) || index.is(Opcode::LLVMZExt);
    is_bits && values_of(index, &mut 0).is_some()
}

/// Every value that an index may have, if they are few and none is negative.
fn values_of(index: Value, steps: &mut usize) -> Option<BTreeSet<i64>> {
    use Opcode::*;
    *steps += 1;
    if *steps > MOST_STEPS {
        return None;
    }
    if let Some(number) = index.as_signed_int() {
        return (number >= 0).then(|| [number].into());
    }
    let opcodes = [
        LLVMZExt, LLVMSExt, LLVMSelect, LLVMPHI, LLVMAdd, LLVMOr, LLVMXor, LLVMShl, LLVMMul,
        LLVMAnd,
    ];
    let sources = match index.opcode_among(&opcodes)? {
        _ if !index.is_instruction() => return None,
        LLVMAnd => return values_under_mask(index.operand(1).as_signed_int()?),
        opcode @ (LLVMAdd | LLVMOr | LLVMXor | LLVMShl | LLVMMul) => {
            let number = index.operand(1).as_signed_int()?;
            let values = values_of(index.operand(0), steps)?.into_iter();
            return values.map(|value| fold(opcode, value, number)).collect();
        }
        LLVMZExt if index.operand(0).ty().int_bits() == Some(1) => return Some([0, 1].into()),
        LLVMSelect => vec![index.operand(1), index.operand(2)],
        _ => index.operands(),
    };
    let mut values = BTreeSet::new();
    for source in sources {
        values.extend(values_of(source, steps)?);
    }
    (values.len() <= MOST_CANDIDATES).then_some(values)
}

/// The optimiser writes `t & 2 ? 2 : 0` so.
fn values_under_mask(mask: i64) -> Option<BTreeSet<i64>> {
    let is_small = (0..=LARGEST_FOLDED).contains(&mask) && 1 << mask.count_ones() <= MOST_MASKED;
    is_small.then(|| (0..=mask).filter(|value| value & !mask == 0).collect())
}

fn fold(opcode: Opcode, value: i64, number: i64) -> Option<i64> {
    let result = match opcode {
        Opcode::LLVMAdd => value.checked_add(number)?,
        Opcode::LLVMOr => value | number,
        Opcode::LLVMXor => value ^ number,
        Opcode::LLVMShl => value.checked_mul(2i64.checked_pow(number.try_into().ok()?)?)?,
        _ => value.checked_mul(number)?,
    };
    (0..=LARGEST_FOLDED).contains(&result).then_some(result)
}

/// Returns what replaces a load.
fn select(module: &Module<'_>, array: Value, pick: &Pick) -> Option<Value> {
    let (access, builder) = (pick.access, module.context.builder().before(pick.access));
    let stored = access.is(Opcode::LLVMStore).then(|| access.operand(0));
    let ty = stored.unwrap_or(access).ty();
    let mut loaded = ty.undefined();
    for (value, offset) in pick.candidates.iter().copied() {
        let value = pick.index.ty().constant(value as u64);
        let is_picked = builder.compare(Predicate::LLVMIntEQ, pick.index, value);
        let alignment = alignment_at(array.alignment(), offset as u64);
        let address = builder.offset(array, offset);
        let old = builder.load(ty, address);
        old.set_alignment(alignment);
        match stored {
            Some(new) => builder
                .store(builder.select(is_picked, new, old), address)
                .set_alignment(alignment),
            None => loaded = builder.select(is_picked, old, loaded),
        }
    }
    stored.is_none().then_some(loaded)
}
