//! The arithmetic of values that differ from lane to lane by amounts that are known.
//!
//! Each rule gives a result whose first lane is the operation on the operands' first lanes.

use super::LANES;
use crate::llvm::Opcode::{self, *};
use crate::llvm::Predicate::{self, *};

/// Each lane holds the first lane's value plus its offset, and the sum wraps as its type does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Pattern {
    /// In bytes, for a pointer. The first is zero.
    pub offsets: [i64; LANES],
    bits: u32,
    /// How many of the first lane's low bits are known, and those bits.
    known: u32,
    low: u64,
    /// If not, it holds only where no lanes lie on both sides of a wrap, a limit or zero, which must be
    /// checked at run time.
    pub is_proved: bool,
}

fn ones(bits: u32) -> u64 {
    u64::MAX.checked_shr(64 - bits).unwrap_or(0)
}

fn signed(number: u64, bits: u32) -> i64 {
    (number << (64 - bits)) as i64 >> (64 - bits)
}

impl Pattern {
    /// From numbers that differ from the lanes by one multiple of 2 to the power of `known`.
    fn new(bits: u32, known: u32, lanes: [u64; LANES]) -> Self {
        let known = known.min(bits);
        Self {
            offsets: lanes.map(|lane| signed(lane.wrapping_sub(lanes[0]), bits)),
            bits,
            known,
            low: lanes[0] & ones(known),
            is_proved: true,
        }
    }

    pub fn uniform(bits: u32) -> Self {
        Self::new(bits, 0, [0; LANES])
    }

    pub fn constant(bits: u32, lanes: [u64; LANES]) -> Self {
        Self::new(bits, bits, lanes)
    }

    /// The addresses of an array's elements.
    pub fn elements(size: u64) -> Self {
        Self::new(64, 0, std::array::from_fn(|lane| lane as u64 * size))
    }

    fn is_flat(&self) -> bool {
        self.offsets == [0; LANES]
    }

    pub fn is_uniform(&self) -> bool {
        self.is_proved && self.is_flat()
    }

    /// The least offset and the greatest.
    pub fn extent(&self) -> [i64; 2] {
        let widen = |[least, most]: [i64; 2], it: &i64| [least.min(*it), most.max(*it)];
        self.offsets.iter().fold([0, 0], widen)
    }

    fn lanes(&self) -> [u64; LANES] {
        (self.offsets).map(|offset| self.low.wrapping_add_signed(offset) & ones(self.bits))
    }

    /// The lanes, if all their bits are known.
    pub fn values(&self) -> Option<[u64; LANES]> {
        (self.known == self.bits && self.is_proved).then(|| self.lanes())
    }

    /// The number that all lanes hold.
    pub fn number(&self) -> Option<u64> {
        (self.known == self.bits && self.is_uniform()).then_some(self.low)
    }

    fn zeros(&self) -> u32 {
        self.low.trailing_zeros().min(self.known)
    }

    /// Whether the lanes agree in all but their known bits, so that none carries into the rest.
    fn is_aligned(&self) -> bool {
        self.lanes().iter().all(|lane| *lane <= ones(self.known))
    }

    /// Whether the lanes are in the order of their offsets, with or without a sign.
    pub fn never_wraps(&self) -> bool {
        let known = self.known.min(self.bits - 1);
        self.mapped(self.bits, known, |lane| lane).is_aligned()
    }

    fn mapped(&self, bits: u32, known: u32, map: impl Fn(u64) -> u64) -> Self {
        Self {
            is_proved: self.is_proved,
            ..Self::new(bits, known, self.lanes().map(map))
        }
    }

    pub fn unproved(self) -> Self {
        Self {
            is_proved: false,
            ..self
        }
    }

    /// What holds for a value that is either of these.
    pub fn meet(&self, other: &Self) -> Option<Self> {
        let agreeing = (self.low ^ other.low).trailing_zeros();
        let known = self.known.min(other.known).min(agreeing);
        (self.is_proved && other.is_proved && self.offsets == other.offsets)
            .then(|| self.mapped(self.bits, known, |lane| lane))
    }

    pub fn plus(&self, other: &Self) -> Self {
        let (left, right) = (self.lanes(), other.lanes());
        let lanes = std::array::from_fn(|lane| left[lane].wrapping_add(right[lane]));
        Self {
            is_proved: self.is_proved && other.is_proved,
            ..Self::new(self.bits, self.known.min(other.known), lanes)
        }
    }

    pub fn times(&self, factor: u64) -> Self {
        let known = self.known + factor.trailing_zeros();
        self.mapped(self.bits, known, |lane| lane.wrapping_mul(factor))
    }

    pub fn binary(&self, opcode: Opcode, other: &Self) -> Option<Self> {
        match (opcode, self.number(), other.number()) {
            (LLVMAdd, ..) => Some(self.plus(other)),
            (LLVMSub, ..) => Some(self.plus(&other.times(u64::MAX))),
            (LLVMMul, Some(factor), _) => Some(other.times(factor)),
            (LLVMMul, _, Some(factor)) => Some(self.times(factor)),
            (LLVMMul, ..) if self.is_uniform() && other.is_uniform() => {
                let zeros = self.zeros() + other.zeros();
                Some(Self::new(self.bits, zeros, [0; LANES]))
            }
            (_, _, Some(number)) => self.with_number(opcode, number),
            _ => None,
        }
    }

    fn with_number(&self, opcode: Opcode, number: u64) -> Option<Self> {
        let (bits, known) = (self.bits, self.known);
        let is_shift = number < bits.into();
        let power = (number.is_power_of_two() && signed(number, bits) > 0)
            .then(|| number.trailing_zeros().into());
        let aligned = |known, map: &dyn Fn(u64) -> u64| {
            let is_partial = self.known < bits && self.is_aligned();
            is_partial.then(|| self.mapped(bits, known, map))
        };
        match opcode {
            LLVMShl if is_shift => Some(self.times(1 << number)),
            LLVMAnd if number <= ones(known) => Some(self.mapped(bits, bits, |it| it & number)),
            LLVMAnd => aligned(known.max(number.trailing_zeros()), &|it| it & number),
            LLVMOr => aligned(known, &|it| it | number),
            LLVMXor if number == ones(bits) => Some(self.mapped(bits, known, |it| !it)),
            LLVMXor => aligned(known, &|it| it ^ number),
            LLVMLShr | LLVMAShr if is_shift => {
                aligned(known.saturating_sub(number as u32), &|it| it >> number)
            }
            LLVMUDiv => self.with_number(LLVMLShr, power?),
            LLVMURem => self.with_number(LLVMAnd, power.map(|_| number - 1)?),
            LLVMSDiv | LLVMSRem if !self.is_uniform() && known < bits && self.is_aligned() => {
                let unsigned = if opcode == LLVMSDiv {
                    LLVMUDiv
                } else {
                    LLVMURem
                };
                self.with_number(unsigned, number).map(Self::unproved)
            }
            _ => None,
        }
    }

    /// After a cast between integers.
    pub fn resized(&self, opcode: Opcode, bits: u32) -> Self {
        let is_signed = opcode == LLVMSExt;
        if bits <= self.bits {
            self.mapped(bits, self.known, |lane| lane)
        } else if self.known == self.bits {
            let extend = |it| {
                if is_signed {
                    signed(it, self.bits) as u64
                } else {
                    it
                }
            };
            self.mapped(bits, bits, extend)
        } else if self.is_aligned() {
            self.mapped(bits, self.known, |lane| lane)
        } else {
            Self { bits, ..*self }.unproved()
        }
    }

    /// Whether all lanes surely compare alike with a bound that is the same in all.
    pub fn compares_alike(&self, predicate: Predicate, bound: &Self) -> bool {
        let first_above = match predicate {
            LLVMIntULT | LLVMIntSLT | LLVMIntUGE | LLVMIntSGE => *bound,
            LLVMIntULE | LLVMIntSLE | LLVMIntUGT | LLVMIntSGT => {
                bound.plus(&Self::constant(self.bits, [1; LANES]))
            }
            LLVMIntEQ | LLVMIntNE => return false,
        };
        // The lanes lie in one aligned group of numbers, and the answer changes only between groups.
        let group = self.known.min(first_above.zeros()).min(self.bits - 1);
        self.is_proved && bound.is_uniform() && self.mapped(self.bits, group, |it| it).is_aligned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BITS: u32 = 12;

    /// A pattern, and lanes that have it.
    fn sample(rng: &mut fastrand::Rng) -> (Pattern, [u64; LANES]) {
        let (known, stride) = (
            rng.u32(0..=BITS),
            [0, 0, 1, 1, 2, 3, 4, u64::MAX][rng.usize(..8)],
        );
        let start = rng.u64(..1 << BITS) << rng.u32(..BITS);
        let lanes = std::array::from_fn(|lane| {
            start.wrapping_add(stride.wrapping_mul(lane as u64)) & ones(BITS)
        });
        (Pattern::new(BITS, known, lanes), lanes)
    }

    fn holds(pattern: Pattern, lanes: [u64; LANES]) -> bool {
        pattern
            == Pattern {
                is_proved: pattern.is_proved,
                ..Pattern::new(pattern.bits, pattern.known, lanes)
            }
    }

    #[test]
    fn each_rule_agrees_with_the_lanes() {
        type Operation = fn(u64, u64) -> u64;
        let operations: [(Opcode, Operation); 13] = [
            (LLVMAdd, |a, b| a + b),
            (LLVMSub, u64::wrapping_sub),
            (LLVMMul, |a, b| a * b),
            (LLVMAnd, |a, b| a & b),
            (LLVMOr, |a, b| a | b),
            (LLVMXor, |a, b| a ^ b),
            (LLVMShl, |a, b| a << b),
            (LLVMLShr, |a, b| a >> b),
            (LLVMAShr, |a, b| (signed(a, BITS) >> b) as u64),
            (LLVMUDiv, |a, b| a / b),
            (LLVMURem, |a, b| a % b),
            (LLVMSDiv, |a, b| (signed(a, BITS) / signed(b, BITS)) as u64),
            (LLVMSRem, |a, b| (signed(a, BITS) % signed(b, BITS)) as u64),
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        for (opcode, operation) in operations {
            let mut proofs = 0;
            for _ in 0..1200 {
                let (left, lanes) = sample(&mut rng);
                let number = [
                    rng.u64(..12),
                    1 << rng.u32(..BITS),
                    rng.u64(..1 << BITS),
                    ones(BITS),
                ];
                let number = [number[rng.usize(..4)]; LANES];
                let others = [sample(&mut rng), (Pattern::constant(BITS, number), number)];
                for (right, others) in others {
                    let is_checked = |it: &Pattern| it.is_proved || signed(lanes[0], BITS) >= 0;
                    if let Some(result) = left.binary(opcode, &right).filter(is_checked) {
                        let actual = std::array::from_fn(|it| operation(lanes[it], others[it]));
                        assert!(holds(result, actual), "{opcode:?} {lanes:?} {others:?}");
                        proofs += 1;
                    }
                }
            }
            assert!(proofs > 10, "{opcode:?}");
        }
    }

    #[test]
    fn casts_and_comparisons_agree_with_the_lanes() {
        let (mut rng, mut alike) = (fastrand::Rng::with_seed(2), 0);
        for _ in 0..2000 {
            let ((value, lanes), (bound, [limit, ..])) = (sample(&mut rng), sample(&mut rng));
            let as_signed = lanes.map(|lane| signed(lane, BITS));
            assert!(holds(value.resized(LLVMTrunc, 6), lanes));
            for (opcode, wide) in [(LLVMZExt, lanes), (LLVMSExt, as_signed.map(|it| it as u64))] {
                let result = value.resized(opcode, 32);
                assert!(!result.is_proved || holds(result, wide), "{lanes:?}");
            }
            let answers = [
                (LLVMIntULT, lanes.map(|it| it < limit)),
                (LLVMIntUGT, lanes.map(|it| it > limit)),
                (LLVMIntSGE, as_signed.map(|it| it >= signed(limit, BITS))),
                (LLVMIntSLE, as_signed.map(|it| it <= signed(limit, BITS))),
            ];
            for (predicate, answers) in answers {
                if value.compares_alike(predicate, &bound) {
                    assert_eq!(answers, [answers[0]; LANES], "{lanes:?} {limit}");
                    alike += usize::from(!value.is_uniform());
                }
            }
        }
        assert!(alike > 10);
    }
}
