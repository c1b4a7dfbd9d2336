//! The three generators as their papers define them, with cuRAND's seeding. They skip ahead by
//! powers of matrices, where the headers use polynomials.

use std::array::from_fn;
use std::iter::successors;
use std::sync::LazyLock;

pub type Words = Box<dyn Iterator<Item = u32>>;

/// Applies `powers[k]`, which makes 2^k steps, for each bit of `count << scale`.
fn skipped<S, M>(
    state: S,
    count: u64,
    scale: usize,
    powers: &[M],
    apply: impl Fn(&M, S) -> S,
) -> S {
    (0..64)
        .filter(|bit| count >> bit & 1 == 1)
        .fold(state, |state, bit| apply(&powers[scale + bit], state))
}

type Register = [u32; 5];

fn shifted([a, b, c, d, e]: Register) -> Register {
    let t = a ^ (a >> 2);
    [b, c, d, e, e ^ (e << 4) ^ t ^ (t << 1)]
}

/// A matrix is the image of each bit.
fn image(matrix: &[Register; 160], register: Register) -> Register {
    let mut sum = [0; 5];
    for (bit, &[a, b, c, d, e]) in matrix.iter().enumerate() {
        if register[bit / 32] >> (bit % 32) & 1 == 1 {
            sum = [sum[0] ^ a, sum[1] ^ b, sum[2] ^ c, sum[3] ^ d, sum[4] ^ e];
        }
    }
    sum
}

pub fn xorwow(seed: u64, subsequence: u64, offset: u64) -> Words {
    static POWERS: LazyLock<Vec<[Register; 160]>> = LazyLock::new(|| {
        let step =
            from_fn(|bit| shifted(from_fn(|word| u32::from(word == bit / 32) << (bit % 32))));
        let squares = successors(Some(step), |m| Some(m.map(|row| image(m, row))));
        squares.take(67 + 64).collect()
    });
    let low = (seed as u32 ^ 0xaad2_6b49).wrapping_mul(1_099_087_573);
    let high = ((seed >> 32) as u32 ^ 0xf7dc_efdd).wrapping_mul(2_591_861_531);
    let mut register = [
        low.wrapping_add(123_456_789),
        low ^ 362_436_069,
        high.wrapping_add(521_288_629),
        high ^ 88_675_123,
        low.wrapping_add(5_783_321),
    ];
    register = skipped(register, subsequence, 67, &POWERS, image);
    register = skipped(register, offset, 0, &POWERS, image);
    let base = low.wrapping_add(high).wrapping_add(6_615_241);
    Box::new((u128::from(offset) + 1..).map(move |steps| {
        register = shifted(register);
        register[4]
            .wrapping_add(base)
            .wrapping_add((steps * 362_437) as u32)
    }))
}

pub fn philox_block(counter: u128, key: u64) -> [u32; 4] {
    let mut words = from_fn(|i| (counter >> (32 * i)) as u32);
    let mut key = [key as u32, (key >> 32) as u32];
    for _ in 0..10 {
        let (p, q) = (
            u64::from(words[0]) * 0xd251_1f53,
            u64::from(words[2]) * 0xcd9e_8d57,
        );
        words = [
            (q >> 32) as u32 ^ words[1] ^ key[0],
            q as u32,
            (p >> 32) as u32 ^ words[3] ^ key[1],
            p as u32,
        ];
        key = [
            key[0].wrapping_add(0x9e37_79b9),
            key[1].wrapping_add(0xbb67_ae85),
        ];
    }
    words
}

pub fn philox(seed: u64, subsequence: u64, offset: u64) -> Words {
    Box::new((u128::from(offset)..).map(move |place| {
        let counter = (u128::from(subsequence) << 64).wrapping_add(place / 4);
        philox_block(counter, seed)[place as usize % 4]
    }))
}

/// One recurrence of MRG32k3a, from the value that follows the skipped ones.
fn component(
    modulus: i128,
    weights: [i128; 3],
    factors: [u32; 3],
    subsequence: u64,
    offset: u64,
) -> impl Iterator<Item = i128> {
    let apply = move |matrix: &[[i128; 3]; 3], state: [i128; 3]| {
        matrix.map(|row| {
            (row[0] * state[0] + row[1] * state[1] + row[2] * state[2]).rem_euclid(modulus)
        })
    };
    let step = [[0, 1, 0], [0, 0, 1], weights];
    let square = |m: &[[i128; 3]; 3]| {
        let columns: [_; 3] = from_fn(|column| apply(m, m.map(|row| row[column])));
        Some(from_fn(|row| columns.map(|column| column[row])))
    };
    let powers: Vec<_> = successors(Some(step), square).take(76 + 64).collect();
    let mut state = factors.map(|factor| i128::from(factor) * 12345 % modulus);
    state = skipped(state, subsequence, 76, &powers, apply);
    state = skipped(state, offset, 0, &powers, apply);
    successors(Some(state), move |state| Some(apply(&step, *state)))
        .skip(1)
        .map(|state| state[2])
}

pub fn mrg32k3a(seed: u64, subsequence: u64, offset: u64) -> Words {
    const FIRST: i128 = 4_294_967_087;
    const SECOND: i128 = 4_294_944_443;
    let (a, b) = match seed {
        0 => (1, 1),
        _ => (seed as u32 ^ 0x5555_5555, (seed >> 32) as u32 ^ 0xaaaa_aaaa),
    };
    let first = component(
        FIRST,
        [-810_728, 1_403_580, 0],
        [a, b, a],
        subsequence,
        offset,
    );
    let second = component(
        SECOND,
        [-1_370_589, 0, 527_612],
        [b, a, b],
        subsequence,
        offset,
    );
    Box::new(first.zip(second).map(|(x, y)| {
        let residue = (x - y - 1).rem_euclid(FIRST) + 1;
        (residue as f64 * 1.000_000_048_662) as u32
    }))
}
