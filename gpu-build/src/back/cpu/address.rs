//! What can be proved of the addresses that a region's loads and stores use.
//!
//! Offsets are worked out modulo 2^32. Sums, products and casts between 32 and 64 bits all keep
//! that remainder, whatever wraps, so no proof here rests on an index staying in range.

use super::region::Region;
use super::{abi, linear};
use crate::llvm::{Module, Value};
use std::collections::HashMap;

/// Deeper arithmetic counts as one unknown term.
const MAX_DEPTH: u32 = 12;

/// The memory that an address lies in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// The slots, the arguments and the like, to which the kernel's own code has no pointer.
    Runtime,
    /// The block's shared memory, or its threads' local arrays, by their field in the block's record.
    Block(i64),
    /// A buffer or a `__device__` variable, by the offset of its pointer among the arguments.
    Global(Option<i64>),
    Unknown,
}

impl Origin {
    pub fn may_overlap(self, other: Self) -> bool {
        match (self, other) {
            (Self::Runtime, _) | (_, Self::Runtime) => false,
            (Self::Unknown, _) | (_, Self::Unknown) | (Self::Global(_), Self::Global(_)) => true,
            _ => self == other,
        }
    }

    /// Whether the optimiser could find two addresses to have one base.
    pub fn may_be(self, other: Self) -> bool {
        self == other || self == Self::Unknown || other == Self::Unknown
    }
}

/// A constant plus multiples of values that are not understood further.
pub(super) struct Address {
    pub origin: Origin,
    terms: HashMap<Value, u32>,
    constant: u32,
}

impl Address {
    pub fn of(module: &Module<'_>, region: Region, pointer: Value) -> Self {
        let mut address = Self::sum(module, pointer);
        let base = pointer.underlying_object();
        if region.function.params().contains(&base) {
            address.origin = Origin::Runtime;
        } else if region.is_constant_load(base) {
            let (table, field) = (base.operand(0).underlying_object(), base.operand(0));
            let mut field = Self::sum(module, field);
            field.terms.remove(&table);
            address.origin = match i64::from(field.constant) {
                _ if !field.terms.is_empty() => Origin::Unknown,
                offset if table == region.arguments() => Origin::Global(Some(offset)),
                _ if table != region.block() => Origin::Unknown,
                abi::VARIABLES => Origin::Global(None),
                field @ (abi::SHARED | abi::FRAME) => Origin::Block(field),
                field if abi::MAIL.contains(&field) => Origin::Runtime,
                _ => Origin::Unknown,
            };
        }
        address
    }

    fn sum(module: &Module<'_>, pointer: Value) -> Self {
        let mut address = Self {
            origin: Origin::Unknown,
            terms: HashMap::new(),
            constant: 0,
        };
        address.add(module, pointer, 1, 0);
        address.terms.retain(|_, factor| *factor != 0);
        address
    }

    /// The bytes from one thread's address to the next one's, if they are always the same.
    pub fn stride(&self, region: Region) -> Option<i32> {
        let mut stride = 0u32;
        for (term, factor) in &self.terms {
            if region.indices.contains(term) {
                stride = stride.wrapping_add(*factor);
            } else if !region.is_fixed(*term) {
                return None;
            }
        }
        Some(stride as i32)
    }

    /// How far `other` lies above, if that is always the same.
    pub fn distance_to(&self, other: &Self) -> Option<i32> {
        (self.terms == other.terms).then(|| other.constant.wrapping_sub(self.constant) as i32)
    }

    fn add(&mut self, module: &Module<'_>, value: Value, factor: u32, depth: u32) {
        if let Some(number) = value.as_signed_int() {
            let product = (number as u32).wrapping_mul(factor);
            self.constant = self.constant.wrapping_add(product);
        } else if let Some((parts, offset)) = parts(module, value).filter(|_| depth < MAX_DEPTH) {
            self.constant = self
                .constant
                .wrapping_add(factor.wrapping_mul(offset as u32));
            for (part, multiple) in parts {
                self.add(
                    module,
                    part,
                    factor.wrapping_mul(multiple as u32),
                    depth + 1,
                );
            }
        } else {
            let sum = self.terms.entry(value).or_default();
            *sum = sum.wrapping_add(factor);
        }
    }
}

/// As [`linear::parts`], where the sum is right modulo 2^32.
fn parts(module: &Module<'_>, value: Value) -> Option<(Vec<(Value, i64)>, i64)> {
    let is_wide = |value: Value| {
        value.ty().is_pointer() || value.ty().int_bits().is_some_and(|bits| bits >= 32)
    };
    linear::parts(module, value)
        .filter(|_| is_wide(value) && value.operands().into_iter().all(is_wide))
}
