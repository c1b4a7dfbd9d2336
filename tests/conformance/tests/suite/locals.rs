//! Local arrays, structs and wide integers, which the build moves or rewrites for GPUs.

use crate::harness::random;
use conformance::kernels::locals as k;
use gpu_runtime::{Device, Launch, Result};

cases![
    unrolled_arrays_keep_their_contents,
    picked_indices_reach_their_elements,
    a_helper_changes_only_its_copy_of_a_parameter,
    calls_see_their_arguments_change,
    long_structs_are_copied_and_cleared_whole,
    wide_integers_divide_exactly
];

fn stir(x: u32) -> u32 {
    (0..4).fold(x, |x, round| {
        (x ^ (x >> 15))
            .wrapping_mul(0x2c1b_3c6d)
            .wrapping_add(round)
    })
}

fn unrolled_arrays_keep_their_contents(dev: &Device) -> Result<()> {
    let input = random(3 * 48, |rng| rng.u32(..));
    for n in [-1, 0, 1, 9, 23, 24, 25] {
        let mut memory = dev.upload(&input)?;
        // SAFETY: 48 elements for each thread.
        unsafe { k::reversed(dev, Launch::new(1, 3), &mut memory, n)? };
        let model = |row: &[u32]| {
            let turned = row.iter().rev().zip(0..);
            let mut row = Vec::from_iter(turned.map(|(x, i)| stir(stir(*x).wrapping_add(i))));
            let part = &mut row[..n.clamp(0, 24) as usize];
            let sum = part.iter().map(|x| stir(*x)).fold(0, u32::wrapping_add);
            part.iter_mut().for_each(|x| *x = stir(*x) ^ sum);
            row
        };
        let expected = Vec::from_iter(input.chunks(48).flat_map(model));
        assert_eq!(memory.to_vec()?, expected, "n {n}");
    }
    Ok(())
}

fn picked_indices_reach_their_elements(dev: &Device) -> Result<()> {
    let mut rows = random(256 * 5, |rng| [(); 3].map(|()| rng.u32(..)));
    let mut memory = dev.upload(rows.as_flattened())?;
    // SAFETY: five rows for each thread.
    unsafe { k::sort_rows(dev, Launch::new(1, 256), &mut memory)? };
    rows.chunks_mut(5).for_each(<[_]>::sort);
    assert_eq!(memory.to_vec()?, rows.as_flattened());
    Ok(())
}

fn a_helper_changes_only_its_copy_of_a_parameter(dev: &Device) -> Result<()> {
    let entries = std::array::from_fn(|i| (i * i) as u32);
    let mut out = dev.zeros::<u32>(64)?;
    // SAFETY: one element for each thread.
    unsafe { k::look_up(dev, Launch::new(1, 64), &mut out, k::Lookup { entries })? };
    let model = |i: usize| entries[i % 3] + 1000 * u32::from(i / 2 == i % 3) + entries[i % 32];
    assert_eq!(out.to_vec()?, Vec::from_iter((0..64).map(model)));
    Ok(())
}

fn calls_see_their_arguments_change(dev: &Device) -> Result<()> {
    let mut memory = dev.upload(&[1u32, 20, 300])?;
    // SAFETY: three elements.
    unsafe { k::call_out(dev, Launch::new(1, 1), &mut memory)? };
    let (x, y) = ([21, 321, 342], [21, 301, 21]);
    let weigh =
        |x: [u32; 3], y: [u32; 3]| x[0] + 2 * x[1] + 3 * x[2] + 5 * y[0] + 7 * y[1] + 11 * y[2];
    assert_eq!(memory.to_vec()?, [weigh(x, y), weigh(y, x), 300]);
    Ok(())
}

fn long_structs_are_copied_and_cleared_whole(dev: &Device) -> Result<()> {
    let mut expected = random(4096, |rng| rng.u32(..));
    let mut memory = dev.upload(&expected)?;
    // SAFETY: three of the longest rows fit in 1024 words.
    unsafe { k::move_rows(dev, Launch::new(1, 1), &mut memory, 2)? };
    for (rows, words) in expected.chunks_mut(1024).zip([33, 40, 198, 280]) {
        rows.copy_within(..words, 2 * words);
        rows[..words].fill(0);
    }
    assert_eq!(memory.to_vec()?, expected);
    Ok(())
}

fn wide_integers_divide_exactly(dev: &Device) -> Result<()> {
    // Numbers of every length, many of them beside a power of two.
    let numbers = random(2 * 4096, |rng| {
        let bits = [rng.u128(..), rng.u128(..), u128::MAX, 1 << 127][rng.usize(..4)];
        let number = (bits >> rng.u32(..128)).wrapping_add(rng.u128(..2)).max(1);
        [number, number, number.wrapping_neg()][rng.usize(..3)]
    });
    let mut pairs = Vec::from_iter(numbers.chunks(2).map(|pair| [pair[0], pair[1]]));
    // The one signed quotient that overflows.
    pairs.retain(|pair| *pair != [1 << 127, u128::MAX]);
    let halves = |number: u128| [number as u64, (number >> 64) as u64];
    let input = Vec::from_iter(pairs.iter().copied().flatten().flat_map(halves));
    let (mut out, launch) = (
        dev.zeros(8 * pairs.len())?,
        Launch::new(pairs.len() as u32, 1),
    );
    // SAFETY: each thread reads four elements and writes eight.
    unsafe { k::divide_wide(dev, launch, &mut out, &dev.upload(&input)?)? };
    for ([n, d], found) in pairs.into_iter().zip(out.to_vec()?.chunks(8)) {
        let signed = [n as i128 / d as i128, n as i128 % d as i128];
        let expected = [n / d, n % d, signed[0] as u128, signed[1] as u128];
        assert_eq!(found, expected.map(halves).as_flattened(), "{n} by {d}");
    }
    Ok(())
}
