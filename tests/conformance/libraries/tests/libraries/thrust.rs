//! Thrust inside a kernel.

use crate::harness::random;
use conformance_libraries::kernels::thrust_kernels as k;
use gpu_runtime::{Device, Launch, Result};
use num_complex::Complex64;
use std::cmp::Reverse;

cases![
    sorting,
    sequences,
    pairs_and_tuples,
    random_numbers,
    complex_numbers
];

const WORDS: usize = 4096;
/// Each gives a range of `7 * size - 7` items.
const SIZES: [usize; 5] = [1, 2, 4, 20, 75];

macro_rules! run {
    ($dev:expr, $kernel:path, $threads:expr, $size:expr) => {{
        let (words, mut out) = ($dev.upload(&words())?, $dev.zeros::<u32>(WORDS)?);
        // SAFETY: the block is the kernel's, and no kernel reads or writes more than `WORDS`.
        unsafe {
            $kernel(
                $dev,
                Launch::new(1, $threads),
                &words,
                &mut out,
                $size as i32,
            )?
        };
        out.to_vec()?
    }};
}

fn words() -> Vec<u32> {
    random(WORDS, |rng| rng.u32(..))
}

fn sorting(dev: &Device) -> Result<()> {
    for size in SIZES {
        let mut pairs = Vec::from_iter(
            words()
                .iter()
                .map(|word| word % 50)
                .zip(0..7 * size as u32 - 7),
        );
        pairs.sort_by_key(|(key, _)| Reverse(*key));
        let (keys, places): (Vec<u32>, Vec<u32>) = pairs.into_iter().unzip();
        let count = |holds: &dyn Fn(u32) -> bool| keys.iter().filter(|key| holds(**key)).count();

        let mut expected = [&[size as u32], &*keys, &places].concat();
        expected.extend([count(&|key| key < 20), count(&|key| key <= 20)].map(|it| it as u32));
        for value in 0..50 {
            let surplus = count(&|key| key == value).abs_diff((10..30).contains(&value).into());
            expected.extend(vec![value; surplus]);
        }
        let (start, runs) = (expected.len(), Vec::from_iter(keys.chunk_by(u32::eq)));
        expected.extend(runs.iter().map(|run| run[0]));
        expected.resize(start + 50, 0);
        expected.extend(runs.iter().map(|run| run.len() as u32));
        expected.push(runs.len() as u32);
        expected.resize(WORDS, 0);
        assert!(run!(dev, k::sorting_1, 1, size) == expected, "size {size}");
    }
    Ok(())
}

fn sequences(dev: &Device) -> Result<()> {
    for size in SIZES {
        let all = words();
        let words = &all[..7 * size - 7];
        let digits = Vec::from_iter(words.iter().map(|word| word % 3));

        let (odd, even): (Vec<u32>, Vec<u32>) = words.iter().partition(|word| *word % 2 == 1);
        let mut expected = [&*odd, &even, &[odd.len() as u32]].concat();
        let runs = || words.chunk_by(|a, b| a % 3 == b % 3);
        for run in runs() {
            let before = |i| run[..i].iter().fold(5, |sum, word| word.wrapping_add(sum));
            expected.extend((0..run.len()).map(before));
        }
        expected.extend(runs().map(|run| run[0] % 3));
        for extreme in [digits.iter().min(), digits.iter().max()] {
            let place = digits.iter().position(|digit| Some(digit) == extreme);
            expected.push(place.unwrap_or(0) as u32);
        }
        let picked = digits.iter().map(|digit| all[*digit as usize]);
        expected.push(picked.fold(1, |total, word| total.wrapping_mul(3).wrapping_add(word)));
        let mut pairs = Vec::from_iter(digits.iter().zip(words));
        pairs.sort();
        expected.extend(pairs.iter().map(|pair| pair.0));
        expected.extend(pairs.iter().map(|pair| pair.1));
        expected.resize(WORDS, 0);
        assert!(
            run!(dev, k::sequences_1, 1, size) == expected,
            "size {size}"
        );
    }
    Ok(())
}

fn pairs_and_tuples(dev: &Device) -> Result<()> {
    let (words, found) = (words(), run!(dev, k::tuples_32, 32, 0));
    for (thread, found) in found.chunks(4).take(32).enumerate() {
        let (a, b) = (words[thread] % 2, words[thread + 32] % 2);
        let order = u32::from((a + 1, b) < (1, 1)) + 2 * u32::from((a, b) >= (1, 0));
        assert_eq!(found, [b, a, a + 10 + 100 * (a + 1), order]);
    }
    Ok(())
}

fn random_numbers(dev: &Device) -> Result<()> {
    const MODULUS: u64 = (1 << 31) - 1;
    /// The normal distribution's probabilities below -3, -2 and so on.
    const BELOW: [f64; 7] = [0.00135, 0.02275, 0.15866, 0.5, 0.84134, 0.97725, 0.99865];
    let found = run!(dev, k::random_32, 32, 100);
    for (thread, (found, seed)) in found.chunks(4).zip(words()).take(32).enumerate() {
        let step = |state: &u64| Some(state * 48271 % MODULUS);
        let states = std::iter::successors(Some(u64::from(seed)), step);
        let drawn = Vec::from_iter(states.skip(thread * 100 + 1).take(4));
        let fraction = |i: usize| drawn[i] as f64 / MODULUS as f64;
        assert_eq!(u64::from(found[0]), drawn[0]);
        assert_eq!(found[1], 3 + (10.0 * fraction(1)) as u32);
        assert!((f64::from(f32::from_bits(found[2])) - 4.0 * fraction(2)).abs() < 1e-6);
        let passed = BELOW.iter().filter(|below| **below < fraction(3)).count();
        assert_eq!(found[3] as i32, passed as i32 - 4);
    }
    Ok(())
}

fn complex_numbers(dev: &Device) -> Result<()> {
    for size in [0, 3] {
        let found = run!(dev, k::complex_64, 64, size);
        for (found, words) in found.chunks(32).zip(words().chunks(4)).take(64) {
            let part =
                |i: usize| (f64::from(words[i] >> 8) - 8388608.0) / f64::from(1 << (20 + size));
            let (z, w) = (
                Complex64::new(part(0), part(1)),
                Complex64::new(part(2), part(3)),
            );
            #[rustfmt::skip]
            let expected = [
                z * w + 2.0, z / w, z.inv() - w.conj(), Complex64::new(z.norm(), z.arg()),
                z.sqrt(), z.exp(), z.ln(), z.powc(w / 4.0),
                z.sin(), z.cosh(), z.tan(), z.asin(),
                z.acos(), z.atan(), z.asinh(), z.acosh(),
            ];
            for (which, (found, expected)) in found.chunks(2).zip(expected).enumerate() {
                let [re, im] = [0, 1].map(|i| f64::from(f32::from_bits(found[i])));
                let error = (Complex64::new(re, im) - expected).norm() / expected.norm();
                assert!(
                    error < 3e-6,
                    "result {which} for {z} and {w} is off by {error}"
                );
            }
        }
    }
    Ok(())
}
