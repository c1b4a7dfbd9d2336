//! cuRAND's and hipRAND's device API. `tests/answers/kernels/curand.cu` has cuRAND's own numbers.

mod reference;

use crate::harness::random;
use conformance_libraries::kernels::{generators as k, hip_generators as hip};
use gpu_runtime::{Device, Launch, Result};
use reference::Words;
use std::f64::consts::TAU;

cases![
    xorwow_streams,
    philox_streams,
    mrg32k3a_streams,
    distributions_follow_from_the_words,
    poisson_counts_have_their_chances,
    hiprand_has_the_same_streams;
    once: the_reference_gives_philox_published_blocks
];

const THREADS: usize = 48;

fn one_block() -> Launch {
    Launch::new(1, THREADS as u32)
}

/// Numbers of every length, and places just before a counter carries.
fn starts() -> Vec<k::Start> {
    let number = |rng: &mut fastrand::Rng| rng.u64(..) >> rng.u32(0..64);
    let mut places = random(THREADS, |rng| [number(rng), number(rng), number(rng)]);
    let edges = [
        [0, 0, 0],
        [u64::MAX; 3],
        [1, 1, (4 << 32) - 5],
        [0, u32::MAX.into(), 3],
    ];
    places[..edges.len()].copy_from_slice(&edges);
    let start = |[seed, subsequence, offset]: [u64; 3]| k::Start {
        seed,
        subsequence,
        offset,
    };
    places.into_iter().map(start).collect()
}

fn streams(generator: fn(u64, u64, u64) -> Words) -> Vec<Words> {
    let stream = |at: k::Start| generator(at.seed, at.subsequence, at.offset);
    starts().into_iter().map(stream).collect()
}

fn next_words(streams: &mut [Words], count: usize) -> Vec<u32> {
    streams
        .iter_mut()
        .flat_map(|stream| stream.take(count))
        .collect()
}

/// Checks two launches' words, and gives the states and the references that go on from there.
macro_rules! checked_streams {
    ($dev:ident, $state:ident, $start:ident, $words:ident, $reference:ident) => {{
        let mut states = $dev.zeros::<k::$state>(THREADS)?;
        let mut streams = streams(reference::$reference);
        // SAFETY: each thread has a state and a start.
        unsafe { k::$start($dev, one_block(), &mut states, &$dev.upload(&starts())?)? };
        for count in [3, 38] {
            let mut out = $dev.zeros::<u32>(THREADS * count)?;
            // SAFETY: each thread has a state and `count` words.
            unsafe { k::$words($dev, one_block(), &mut states, &mut out, count as i32)? };
            assert_eq!(out.to_vec()?, next_words(&mut streams, count));
        }
        (states, streams)
    }};
}

fn xorwow_streams(dev: &Device) -> Result<()> {
    checked_streams!(
        dev,
        curandStateXORWOW,
        start_curandStateXORWOW,
        words_curandStateXORWOW,
        xorwow
    );
    Ok(())
}

fn philox_streams(dev: &Device) -> Result<()> {
    let (mut states, mut streams) = checked_streams!(
        dev,
        curandStatePhilox4_32_10,
        start_curandStatePhilox4_32_10,
        words_curandStatePhilox4_32_10,
        philox
    );
    let mut out = dev.zeros(THREADS)?;
    // SAFETY: each thread has a state and an element.
    unsafe { k::fours(dev, one_block(), &mut states, &mut out)? };
    let words: Vec<_> = out
        .to_vec()?
        .iter()
        .flat_map(|four| [four.x, four.y, four.z, four.w])
        .collect();
    assert_eq!(words, next_words(&mut streams, 4));
    Ok(())
}

fn mrg32k3a_streams(dev: &Device) -> Result<()> {
    checked_streams!(
        dev,
        curandStateMRG32k3a,
        start_curandStateMRG32k3a,
        words_curandStateMRG32k3a,
        mrg32k3a
    );
    Ok(())
}

/// The known answers of the Random123 library.
fn the_reference_gives_philox_published_blocks() -> Result<()> {
    assert_eq!(
        reference::philox_block(0, 0),
        [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]
    );
    assert_eq!(
        reference::philox_block(u128::MAX, u64::MAX),
        [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd]
    );
    Ok(())
}

fn box_muller([size, turns]: [f64; 2]) -> [f64; 2] {
    let (sine, cosine) = (TAU * turns).sin_cos();
    [sine, cosine].map(|part| part * (-2.0 * size.ln()).sqrt())
}

fn distributions_follow_from_the_words(dev: &Device) -> Result<()> {
    let (mut states, mut out) = (dev.zeros(THREADS)?, dev.zeros(THREADS)?);
    // SAFETY: each thread has an element of each buffer.
    unsafe {
        k::start_curandStateXORWOW(dev, one_block(), &mut states, &dev.upload(&starts())?)?;
        k::draws(dev, one_block(), &mut states, &mut out)?;
    }
    let near = |found: f64, expected: f64, bound: f64| {
        assert!(
            (found - expected).abs() <= bound * expected.abs().max(1.0),
            "{found} is not {expected}"
        );
    };
    for (found, stream) in out.to_vec()?.iter().zip(streams(reference::xorwow)) {
        let words: Vec<_> = stream.take(12).collect();
        let unit = |at: usize| f64::from(words[at] as f32 / 2f32.powi(32) + 2f32.powi(-33));
        let wide = |at: usize| {
            let bits = u64::from(words[at]) ^ u64::from(words[at + 1]) << 21;
            (bits as f64 + 0.5) / 2f64.powi(53)
        };
        assert_eq!(
            (found.word, f64::from(found.uniform), found.uniform_double),
            (words[0], unit(1), wide(6))
        );
        for i in 0..2 {
            near(
                found.normal[i].into(),
                box_muller([unit(2), unit(3)])[i],
                1e-5,
            );
            let exponent = i as f64 + 0.5 * box_muller([unit(4), unit(5)])[i];
            near(found.log_normal[i].into(), exponent.exp(), 1e-5);
            near(
                found.normal_double[i],
                box_muller([wide(8), wide(10)])[i],
                1e-14,
            );
        }
    }
    Ok(())
}

/// Pearson's test, over the counts that are expected at least ten times.
fn poisson_counts_have_their_chances(dev: &Device) -> Result<()> {
    let each = if dev.name().starts_with("sim") {
        400
    } else {
        4000
    };
    let total = THREADS * each;
    for mean in [0.3, 9.5, 63.9, 64.0, 200.7, 4000.0, 30_000.0_f64] {
        let mut out = dev.zeros::<u32>(total)?;
        // SAFETY: each thread has `each` elements.
        unsafe { k::poisson(dev, one_block(), &mut out, mean, each as i32)? };
        let mut seen = vec![0.0; 2 * mean as usize + 40];
        out.to_vec()?
            .iter()
            .for_each(|&count| seen[count as usize] += 1.0);

        let (mut log_of_chance, mut statistic, mut classes) = (-mean, 0.0, 0.0_f64);
        for (count, seen) in seen.iter().enumerate() {
            let expected = total as f64 * log_of_chance.exp();
            if expected >= 10.0 {
                statistic += (seen - expected).powi(2) / expected;
                classes += 1.0;
            }
            log_of_chance += (mean / (count + 1) as f64).ln();
        }
        let bound = classes + 4.5 * (2.0 * classes).sqrt();
        assert!(
            statistic < bound,
            "a mean of {mean} gives {statistic} for {classes} classes"
        );
    }
    Ok(())
}

fn hiprand_has_the_same_streams(dev: &Device) -> Result<()> {
    let (mut words, mut points) = (dev.zeros(THREADS)?, dev.zeros(3 * THREADS)?);
    // SAFETY: each thread has one word and three points.
    unsafe {
        hip::first_words(dev, one_block(), &mut words, 1234)?;
        hip::van_der_corput(dev, one_block(), &mut points)?;
    }
    let first = |thread| reference::xorwow(1234, thread, 0).take(1);
    assert_eq!(
        words.to_vec()?,
        Vec::from_iter((0..THREADS as u64).flat_map(first))
    );
    let point = |i: u32| (i ^ i >> 1).reverse_bits();
    assert_eq!(
        points.to_vec()?,
        Vec::from_iter((0..3 * THREADS as u32).map(point))
    );
    Ok(())
}
