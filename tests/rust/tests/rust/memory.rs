//! Each element has one owner in any launch, and the other ways to write are sound too.

use crate::harness::random;
use crate::{assert_mentions, failure, line_of};
use gpu_runtime::{Buffer, Device, DeviceKind, ErrorKind, Launch, Result};
use rust_tests::kernels::{memory as k, waves};

cases![
    no_launch_gives_an_element_two_owners,
    ids_cannot_wrap_around,
    an_empty_buffer_is_an_empty_slice,
    atomics_serve_any_thread,
    atomics_can_be_local_variables,
    lanes_in_different_calls_stay_within_their_wave,
    structs_pass_through_shared_memory_and_lanes,
    shared_bytes_are_always_valid_values,
    a_race_in_shared_memory_is_harmless_and_the_simulator_finds_it,
    neighbours_and_votes,
];

type Shape = (u32, u32, u32);

fn count((x, y, z): Shape) -> usize {
    (x * y * z) as usize
}

fn no_launch_gives_an_element_two_owners(dev: &Device) -> Result<()> {
    const GUARD: usize = 8;
    let mut rng = fastrand::Rng::with_seed(20);
    for case in 0..24 {
        let mut shape = |most| (rng.u32(1..=most), rng.u32(1..=most), rng.u32(1..=2));
        let (grid, block) = (shape(3), shape(7));
        let (launch, len) = (Launch::new(grid, block), rng.usize(..400));
        let width = [0, usize::MAX, 1 << 62]
            .get(case)
            .copied()
            .unwrap_or(rng.usize(1..40));
        let check = |run: &dyn Fn(&mut gpu_runtime::ViewMut<'_, usize>) -> Result<()>,
                     is_owned: &dyn Fn(usize) -> bool| {
            let mut buffer: Buffer<usize> = dev.zeros(len + 2 * GUARD)?;
            run(&mut buffer.slice_mut(GUARD..GUARD + len))?;
            let marks = (0..len).map(|i| if is_owned(i) { 1 + i } else { 0 });
            let expected = Vec::from_iter([0; GUARD].into_iter().chain(marks).chain([0; GUARD]));
            assert_eq!(
                buffer.to_vec()?,
                expected,
                "{grid:?} of {block:?}, {width} wide"
            );
            Result::Ok(())
        };
        check(&|out| k::mark_own(dev, launch, out), &|i| {
            i < count(grid) * count(block)
        })?;
        check(&|out| k::mark_strided(dev, launch, out), &|_| true)?;
        check(&|out| k::mark_rows(dev, launch, out, width), &|i| {
            width != 0 && i / width < count(grid)
        })?;
        let (rows, columns) = (
            (2 * grid.1 * block.1) as usize,
            (3 * grid.0 * block.0) as usize,
        );
        let is_in_a_tile = |i| width != 0 && i / width < rows && i % width < columns;
        check(&|out| k::mark_tiles(dev, launch, out, width), &is_in_a_tile)?;
    }
    Ok(())
}

fn ids_cannot_wrap_around(dev: &Device) -> Result<()> {
    let launch = Launch::new((1 << 22, 65535, 65535), 1023);
    let error = k::mark_own(dev, launch, &mut dev.zeros(1)?).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidLaunch);
    assert_mentions(&error.to_string(), &["2^63 threads"]);
    Ok(())
}

fn an_empty_buffer_is_an_empty_slice(dev: &Device) -> Result<()> {
    let mut out = dev.zeros(1)?;
    k::lengths(
        dev,
        Launch::new(1, 1),
        &mut out,
        k::Extra { _0: 5 },
        &dev.zeros(0)?,
    )?;
    assert_eq!(out.to_vec()?, [5]);
    k::mark_rows(dev, Launch::new(2, 2), &mut dev.zeros(0)?, 3)?;
    dev.synchronize()
}

fn atomics_serve_any_thread(dev: &Device) -> Result<()> {
    let (bytes, mut counts) = (random(5000, |rng| rng.u8(..)), dev.zeros(256)?);
    k::histogram(dev, Launch::new(3, 100), &mut counts, &dev.upload(&bytes)?)?;
    let expected = (0..=255).map(|bin| bytes.iter().filter(|it| **it == bin).count() as u32);
    assert_eq!(counts.to_vec()?, Vec::from_iter(expected));

    let (values, mut totals) = (random(300, |rng| f32::from(rng.i8(..))), dev.zeros(1)?);
    k::total(dev, Launch::new(3, 100), &mut totals, &dev.upload(&values)?)?;
    let found = totals.to_vec()?[0];
    assert_eq!(found.sum, f64::from(values.iter().sum::<f32>()));
    assert_eq!(found.peak, values.iter().copied().fold(0.0, f32::max));
    assert_eq!((found.bits, found.count), ((1 << 50) - 1, 44));
    Ok(())
}

fn atomics_can_be_local_variables(dev: &Device) -> Result<()> {
    let (mut out, mut numbers, mut floats) = (dev.zeros(40)?, dev.zeros(40)?, dev.zeros(40)?);
    let launch = Launch::new(1, 40);
    k::local_atomics(dev, launch, &mut out, &mut numbers, &mut floats, 3)?;
    let expected = [8, 11, -9, -3, -3, -2, 0x7e, 0x7f, 0x76, -1, 3, 11];
    assert_eq!(out.to_vec()?, [[expected; 3]; 40]);
    assert_eq!(numbers.to_vec()?, [8; 40]);
    Ok(())
}

fn lanes_in_different_calls_stay_within_their_wave(dev: &Device) -> Result<()> {
    // On a GPU they may wait for each other for ever.
    if dev.kind() != DeviceKind::Cpu {
        return Ok(());
    }
    const FAR: u32 = 0x7fff_fff0;
    let mut out = dev.zeros(20)?;
    k::mismatched_scans(dev, Launch::new(1, 20), &mut out, FAR)?;
    // The first lane combines nothing, and the others' results are unspecified.
    assert_eq!(out.to_vec()?[0], FAR);
    Ok(())
}

fn structs_pass_through_shared_memory_and_lanes(dev: &Device) -> Result<()> {
    let flagged = |value: u64| k::Flagged {
        is_odd: value % 2 == 1,
        value: value << 33 | value,
    };
    let mut values = dev.upload(&Vec::from_iter((0..64).map(flagged)))?;
    // The last bytes make no whole value.
    k::reverse(
        dev,
        Launch::new(1, 64).shared_bytes(64 * 16 + 9),
        &mut values,
    )?;
    assert_eq!(
        values.to_vec()?,
        Vec::from_iter((0..64).map(|i| flagged(63 - (i ^ 1))))
    );
    let message = failure(dev, k::reverse(dev, Launch::new(1, 1), &mut values));
    assert_mentions(&message, &["the len is 0 but the index is 0"]);
    Ok(())
}

fn shared_bytes_are_always_valid_values(dev: &Device) -> Result<()> {
    let mut out = dev.zeros(4)?;
    k::pun(dev, Launch::new(1, 4).shared_bytes(4), &mut out)?;
    assert_eq!(out.to_vec()?, [0, 1, 1, 1]);
    Ok(())
}

fn a_race_in_shared_memory_is_harmless_and_the_simulator_finds_it(dev: &Device) -> Result<()> {
    let mut out = dev.zeros(64)?;
    let launched = k::forget_barrier(dev, Launch::new(1, 64), &mut out);
    if !dev.name().starts_with("sim") {
        launched?;
        assert_eq!(out.to_vec()?, [7; 64]);
        return Ok(());
    }
    let line = line_of(
        include_str!("../../kernels/memory.rs"),
        "let index = staged",
    );
    assert_mentions(
        &failure(dev, launched),
        &["`staged", &format!("kernels/memory.rs:{line}")],
    );
    Ok(())
}

fn neighbours_and_votes(dev: &Device) -> Result<()> {
    let (size, mut out) = (u64::from(dev.wave_size()), dev.zeros(128)?);
    waves::neighbours(dev, Launch::new(1, (16, 8)), &mut out)?;
    let expected = (0..128).map(|id| {
        let wave = id / size * size..id / size * size + size;
        let or_own = |other: u64| if wave.contains(&other) { other } else { id };
        let thirds = wave
            .clone()
            .filter(|it| it % 3 == 0)
            .map(|it| 1 << (it % size));
        let votes = u64::from(wave.contains(&40)) + 2 * u64::from(wave.end <= 96);
        [
            or_own(id.wrapping_sub(3)),
            or_own(id + 3),
            id ^ 5,
            thirds.sum(),
            votes,
            43,
        ]
    });
    assert_eq!(out.to_vec()?, Vec::from_iter(expected));
    Ok(())
}
