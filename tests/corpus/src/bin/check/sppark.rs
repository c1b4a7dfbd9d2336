//! sppark's prime fields, whose carries run from one `asm` statement to the next.

use gpu_runtime::{Buffer, Launch, Module};
use num_bigint::BigUint;

use crate::bench::{Bench, Case, Outcome, arguments};
use crate::kernels as k;

pub const CASES: &[Case] = &[
    |b| Field::montgomery("baby_bear", "78000001").check(b, &k::sppark_narrow::MODULE),
    |b| Field::plain("goldilocks", "ffffffff00000001").check(b, &k::sppark_narrow::MODULE),
    #[cfg(feature = "full")]
    |b| {
        let order = "30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001";
        Field::montgomery("bn254", order).check(b, &k::sppark_wide::MODULE)
    },
    #[cfg(feature = "full")]
    |b| {
        let order = "1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf\
                     6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab";
        Field::montgomery("bls12_381", order).check(b, &k::sppark_wide::MODULE)
    },
];

const THREADS: usize = 128;

struct Field {
    name: &'static str,
    order: BigUint,
    words: usize,
    /// Memory holds each element times this.
    factor: BigUint,
}

impl Field {
    fn plain(name: &'static str, order: &str) -> Self {
        let order = BigUint::parse_bytes(order.as_bytes(), 16).unwrap();
        Self {
            name,
            words: order.to_u32_digits().len(),
            order,
            factor: 1_u32.into(),
        }
    }

    fn montgomery(name: &'static str, order: &str) -> Self {
        let mut field = Self::plain(name, order);
        field.factor <<= 32 * field.words;
        field
    }

    fn encode(&self, elements: &[BigUint]) -> Vec<u32> {
        let words = |x: &BigUint| {
            let mut words = (x * &self.factor % &self.order).to_u32_digits();
            words.resize(self.words, 0);
            words
        };
        elements.iter().flat_map(words).collect()
    }

    /// The first 64 of two such lists, with the periods 1 and 8, have every pair of edge cases. The
    /// edges are those of the stored words.
    fn elements(&self, b: &Bench, period: usize) -> Vec<BigUint> {
        let (p, one) = (&self.order, BigUint::from(1_u32));
        let top = &one << (p.bits() - 1);
        let edges = [
            0_u32.into(),
            p - 1_u32,
            p - 2_u32,
            p >> 1,
            (p >> 1) + 1_u32,
            &top - 1_u32,
            top,
            one,
        ];
        let stored = |i: usize| match i < 64 {
            true => edges[i / period % 8].clone(),
            false => BigUint::from_bytes_le(&b.random_bytes(4 * self.words)),
        };
        let inverse = self.factor.modinv(p).unwrap();
        (0..THREADS).map(|i| stored(i) * &inverse % p).collect()
    }

    fn compare(&self, b: &Bench, got: &Buffer<u32>, expected: &[BigUint]) -> Outcome {
        let (got, expected) = (got.to_vec()?, self.encode(expected));
        let wrong = got.iter().zip(&expected).position(|(x, y)| x != y);
        let element = wrong.unwrap_or(0) / self.words;
        b.require(got == expected, || format!("element {element} is wrong"))
    }

    fn check(&self, b: &Bench, module: &'static Module) -> Outcome {
        let (p, launch) = (&self.order, Launch::new(2, THREADS as u32 / 2));
        let (xs, ys) = (self.elements(b, 1), self.elements(b, 8));
        let (left, right) = (
            b.dev.upload(&self.encode(&xs))?,
            b.dev.upload(&self.encode(&ys))?,
        );

        let mut out = b.dev.zeros::<u32>(7 * THREADS * self.words)?;
        let name = format!("{}_arithmetic", self.name);
        // SAFETY: each thread reads one element of each operand, and writes seven.
        unsafe { b.run(module, &name, launch, arguments![&left, &right, &mut out])? };
        let half = (p >> 1) + 1_u32;
        let results = |(x, y): (&BigUint, &BigUint)| {
            [x + y, x + p - y, p - x, x * y, x * x, x << 3, x * &half]
        };
        self.compare(
            b,
            &out,
            &Vec::from_iter(xs.iter().zip(&ys).flat_map(results)),
        )?;

        let mut out = b.dev.zeros::<u32>(THREADS * self.words)?;
        let name = format!("{}_inverse", self.name);
        // SAFETY: each thread reads and writes one element.
        unsafe { b.run(module, &name, launch, arguments![&left, &mut out])? };
        // sppark gives zero for zero.
        let inverses = xs.iter().map(|x| x.modinv(p).unwrap_or_default());
        self.compare(b, &out, &Vec::from_iter(inverses))
    }
}
