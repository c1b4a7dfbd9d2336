//! Guards and strided loops, which the CPU target reshapes.

use crate::harness::random;
use conformance::kernels::strides as k;
use gpu_runtime::{Device, Launch, Result};

cases![
    guards_hold_where_indices_wrap,
    a_widened_counter_wraps_in_mid_row,
    each_thread_of_a_streaming_kernel_runs_once,
    strided_loops_around_a_barrier,
    nested_strided_loops
];

fn guards_hold_where_indices_wrap(dev: &Device) -> Result<()> {
    let near = |centre: u32| {
        [
            centre.wrapping_sub(50),
            centre.wrapping_sub(9),
            centre,
            centre + 11,
        ]
    };
    let values: Vec<u32> = [0, 256, 1 << 31].into_iter().flat_map(near).collect();
    let (width, size) = (70, 140);
    for (base, bound) in values
        .iter()
        .flat_map(|base| values.iter().map(|bound| (*base, *bound)))
    {
        let mut out = dev.zeros::<u32>(8 * size)?;
        // SAFETY: eight elements for each thread.
        unsafe { k::guards(dev, Launch::new(1, (width, 2)), &mut out, base, bound)? };
        let passes = |test: usize, rank: u32| {
            let i = base.wrapping_add(rank % width);
            [
                i < bound,
                i as i32 <= bound as i32,
                bound > i.wrapping_sub(7),
                i == bound,
                u64::from(i) + 3 >= u64::from(bound),
                i64::from(i as i32) > i64::from(bound) - 5,
                (i as u8) < bound as u8,
                rank != bound % 64 && i.wrapping_sub(bound) < 9,
            ][test]
        };
        let expected: Vec<u32> = (0..8 * size)
            .map(|at| passes(at / size, (at % size) as u32).into())
            .collect();
        assert!(
            out.to_vec()? == expected,
            "base {base:#x}, bound {bound:#x}"
        );
    }
    Ok(())
}

fn a_widened_counter_wraps_in_mid_row(dev: &Device) -> Result<()> {
    for base in [0, u32::MAX - 150, (1 << 31) - 20, (1 << 31) - 201] {
        let mut out = dev.zeros::<usize>(800)?;
        // SAFETY: two elements for each trip of each thread.
        unsafe { k::widened_counter(dev, Launch::new(1, 100), &mut out, base, 4)? };
        let counters = (0..400).map(|step| base.wrapping_add(step));
        let expected = counters.flat_map(|i| [i as usize, i as i32 as usize]);
        assert!(out.to_vec()? == Vec::from_iter(expected), "base {base:#x}");
    }
    Ok(())
}

fn each_thread_of_a_streaming_kernel_runs_once(dev: &Device) -> Result<()> {
    for block in [(32, 8, 1), (5, 9, 3), (100, 3, 1), (1, 70, 2)] {
        let len = 7 * 6 * 3 * block.0 * block.1 * block.2;
        let mut visits = dev.zeros::<u32>(len as usize)?;
        // SAFETY: one element for each thread.
        unsafe { k::count_visits(dev, Launch::new((7, 6, 3), block), &mut visits)? };
        assert!(visits.to_vec()? == Vec::from_iter(1..=len), "{block:?}");
    }
    Ok(())
}

fn strided_loops_around_a_barrier(dev: &Device) -> Result<()> {
    for (width, block) in [(1, 128), (127, 128), (512, 128), (1000, 96), (50, 1)] {
        let input = random(3 * width, |rng| f32::from(rng.u8(..)));
        let mut rows = dev.upload(&input)?;
        // SAFETY: one row for each block, of at most 128 threads.
        unsafe { k::normalise_rows(dev, Launch::new(3, block), &mut rows, width as i32)? };
        let of_row = |row: &[f32]| -> Vec<f32> {
            let total: f32 = row.iter().sum();
            row.iter().map(|value| total - value).collect()
        };
        assert!(
            rows.to_vec()? == input.chunks(width).flat_map(of_row).collect::<Vec<_>>(),
            "width {width}"
        );
    }
    Ok(())
}

fn nested_strided_loops(dev: &Device) -> Result<()> {
    let input = random(1234, |rng| rng.i32(-1000..1000));
    let mut out = dev.zeros::<i64>(300)?;
    // SAFETY: one sum for each thread, and the input has the stated length.
    unsafe {
        k::repeated_sums(
            dev,
            Launch::new(3, 100),
            &mut out,
            &dev.upload(&input)?,
            input.len(),
            3,
        )?
    };
    let of_thread = |first: usize| {
        let rounds: usize = (1..=3).take_while(|round| first % 5 != *round).sum();
        input[first..]
            .iter()
            .step_by(300)
            .map(|value| i64::from(*value) * rounds as i64)
            .sum()
    };
    assert_eq!(out.to_vec()?, (0..300).map(of_thread).collect::<Vec<i64>>());
    Ok(())
}
