//! libcu++: atomics, barriers and asynchronous copies.

use crate::harness::random;
use crate::twin::File;
use conformance_libraries::kernels;
use gpu_runtime::{Device, Launch, Result};

cases![
    integers_of_each_width,
    floats,
    structs_and_pointers,
    returned_values,
    a_flag_is_a_lock,
    threads_wait_for_later_ones,
    fences_publish_between_blocks,
    barriers_part_the_rounds,
    a_completion_function_runs_between_phases,
    a_latch_holds_threads_back,
    semaphores_limit_who_is_inside,
    waits_run_out_of_time,
    tiles_pass_through_a_ring,
    a_short_source_is_filled_with_zeros,
    copies_take_any_alignment_and_size,
    arithmetic,
    spans,
    parameters_take_plain_buffers;
    once: nvidia_gets_ordered_instructions, copies_are_asynchronous_from_sm_80_on
];

macro_rules! files {
    ($($name:ident: $module:ident),*) => {$(
        static $name: File = File::new(
            &kernels::$module::MODULE,
            include_str!(concat!("../../kernels/libcu/", stringify!($module), ".cu")),
        );
    )*};
}
files!(ATOMICS: atomics, WAITS: waits, COPIES: copies, SMALL: small);

fn words(len: usize) -> Vec<u64> {
    random(len, |rng| rng.u64(..))
}

fn sum(values: impl IntoIterator<Item = u64>) -> u64 {
    values.into_iter().fold(0, u64::wrapping_add)
}

fn thrice_plus(old: u64, new: u64) -> u64 {
    old.wrapping_mul(3).wrapping_add(new)
}

fn integers_of_each_width(device: &Device) -> Result<()> {
    let input = words(3 * 100);
    for (builder, out) in ATOMICS.run(device, "integers", (3, 100), &input, 32)? {
        macro_rules! check {
            ($($ty:ty, $start:literal;)*) => {$({
                let found: &[$ty] = bytemuck::cast_slice(&out[$start..$start + 8]);
                let fold = |op: fn($ty, $ty) -> $ty| input.iter().map(|it| *it as $ty).fold(0, op);
                let total = fold(<$ty>::wrapping_add);
                let expected = [
                    total,
                    total.wrapping_neg(),
                    fold(<$ty>::min),
                    fold(<$ty>::max),
                    fold(|a, b| a ^ b),
                    fold(|a, b| a | b & 0x55),
                ];
                assert_eq!(found[..6], expected, "{builder}, {}", stringify!($ty));
                assert_eq!(found[6].wrapping_add(found[7]), total, "{builder}");
                assert!(found[8..].iter().all(|it| *it == 0), "{builder}");
            })*};
        }
        check!(i8, 0; u16, 8; i32, 16; u64, 24;);
    }
    Ok(())
}

fn floats(device: &Device) -> Result<()> {
    let input = words(2 * 70);
    let values = || input.iter().map(|it| (it % 201) as f64 - 100.0);
    let total: f64 = values().sum();
    let singles = [total as f32, values().fold(0.0, f64::max) as f32];
    let lowest = values().fold(0.0, f64::min);
    let expected = [
        bytemuck::cast(singles),
        (-total).to_bits(),
        lowest.to_bits(),
    ];
    ATOMICS.expect(device, "floats", (2, 70), &input, &expected)
}

fn structs_and_pointers(device: &Device) -> Result<()> {
    let input = words(90);
    let values = || input.iter().map(|it| i64::from(*it as i16));
    let mut expected = vec![values().fold(0, i64::min) as u64];
    expected.extend([values().fold(0, i64::max) as u64, 90]);
    expected.extend(0..90);
    for (builder, mut out) in ATOMICS.run(device, "structs_and_pointers", (1, 90), &input, 93)? {
        out[3..].sort();
        assert_eq!(out, expected, "{builder}");
    }
    Ok(())
}

fn returned_values(device: &Device) -> Result<()> {
    let expected = [0x1234, 0x1234, 0x34, 7, 0, 7, 1, 9, 0, 1, 4];
    ATOMICS.expect(device, "returned_values", (1, 1), &[0x1234], &expected)
}

fn a_flag_is_a_lock(device: &Device) -> Result<()> {
    let input = words(5 * 80);
    ATOMICS.expect(device, "flag_lock", (5, 80), &input, &[sum(input.clone())])
}

fn threads_wait_for_later_ones(device: &Device) -> Result<()> {
    let input = words(80);
    let mut expected = input.clone();
    for t in (0..79).rev() {
        expected[t] = thrice_plus(expected[t + 1], input[t]);
    }
    ATOMICS.expect(device, "relay", (1, 80), &input, &expected)
}

fn fences_publish_between_blocks(device: &Device) -> Result<()> {
    let input = words(40 * 50);
    let squares = || input.iter().map(|it| it.wrapping_mul(*it));
    let expected = Vec::from_iter([sum(squares()), 40].into_iter().chain(squares()));
    ATOMICS.expect(device, "last_block_sums", (40, 50), &input, &expected)
}

fn barriers_part_the_rounds(device: &Device) -> Result<()> {
    let input = words(96);
    let mix =
        |old: Vec<u64>, _| Vec::from_iter((0..96).map(|t| thrice_plus(old[t], old[(t + 37) % 96])));
    let expected = (0..5).fold(input.clone(), mix);
    for kernel in ["in_shared_memory", "in_global_memory", "in_c", "and_ptx"] {
        WAITS.expect(
            device,
            &format!("barrier_{kernel}"),
            (1, 96),
            &input,
            &expected,
        )?;
    }
    Ok(())
}

fn a_completion_function_runs_between_phases(device: &Device) -> Result<()> {
    let input = words(96);
    let (mut values, mut sums) = (input.clone(), Vec::new());
    while !values.is_empty() {
        let total = sum(values.clone());
        sums.push(total);
        values.truncate(values.len() - 16);
        values
            .iter_mut()
            .for_each(|it| *it = it.wrapping_add(total));
    }
    WAITS.expect(device, "completion_and_drop", (1, 96), &input, &sums)
}

fn a_latch_holds_threads_back(device: &Device) -> Result<()> {
    let input = words(96);
    let value = |t: usize| input[t].wrapping_add([input[95 - t], 0][t % 2]);
    let expected = Vec::from_iter((0..96).map(value));
    WAITS.expect(device, "latch", (1, 96), &input, &expected)
}

fn semaphores_limit_who_is_inside(device: &Device) -> Result<()> {
    let input = words(96);
    let expected = [sum(input.clone()), 0, 0];
    WAITS.expect(device, "semaphores", (1, 96), &input, &expected)
}

fn waits_run_out_of_time(device: &Device) -> Result<()> {
    WAITS.expect(device, "time_limits", (1, 96), &[0], &[0, 1, 1, 1, 0, 0, 1])
}

fn tiles_pass_through_a_ring(device: &Device) -> Result<()> {
    let input = words(11 * 64);
    let total = |t: usize| {
        input
            .chunks(64)
            .map(|tile| tile[63 - t])
            .fold(0, thrice_plus)
    };
    let mut expected = Vec::from_iter((0..64).map(total));
    for kernel in [
        "thread_pipeline",
        "unified_pipeline",
        "copy_with_a_barrier",
        "copy_by_a_group",
        "copy_in_bulk",
    ] {
        COPIES.expect(device, kernel, (1, 64), &input, &expected)?;
    }
    expected.iter_mut().step_by(8).for_each(|it| *it = 0);
    COPIES.expect(device, "pipeline_with_roles", (1, 64), &input, &expected)
}

fn a_short_source_is_filled_with_zeros(device: &Device) -> Result<()> {
    let input = words(2 * 64);
    let mut expected = input.clone();
    let pieces = bytemuck::cast_slice_mut::<_, u8>(&mut expected).chunks_mut(16);
    (pieces.enumerate()).for_each(|(t, piece)| piece[16 - t % 17..].fill(0));
    COPIES.expect(device, "copy_in_c", (1, 64), &input, &expected)
}

fn copies_take_any_alignment_and_size(device: &Device) -> Result<()> {
    for [to, from, size] in [[16, 32, 405], [4, 40, 303], [3, 25, 200], [0, 32, 0]] {
        let mut input = words(64);
        input[..3].copy_from_slice(&[to, from, size].map(|it| it as u64));
        let mut expected = [0u64; 64];
        bytemuck::cast_slice_mut::<_, u8>(&mut expected)[to..to + size]
            .copy_from_slice(&bytemuck::cast_slice(&input)[from..from + size]);
        COPIES.expect(device, "copy_of_any_bytes", (1, 64), &input, &expected)?;
    }
    Ok(())
}

fn arithmetic(device: &Device) -> Result<()> {
    let mut input = random(2 * 100, |rng| (rng.u32(..) >> rng.u32(..32)).max(1).into());
    input[..4].copy_from_slice(&[u32::MAX.into(), 2, 32, 32]);
    let results = |pair: &[u64]| {
        let (a, b) = (pair[0], pair[1]);
        let start = b % 32;
        let ones = (1 << (a % (33 - start))) - 1;
        [
            a.div_ceil(b),
            a.next_multiple_of(b),
            a - a % b,
            b.ilog2().into(),
            a.reverse_bits() >> 32,
            a >> start & ones,
            a & !(ones << start) | (b & ones) << start,
            a.max(b),
            2 * a,
        ]
    };
    let expected = Vec::from_iter(input.chunks(2).flat_map(results));
    SMALL.expect(device, "arithmetic", (1, 100), &input, &expected)
}

fn spans(device: &Device) -> Result<()> {
    let expected = [123, 78, 3456, 678, 23, 42, 789, 364, 33];
    SMALL.expect(device, "spans", (1, 1), &Vec::from_iter(1..=8), &expected)
}

fn parameters_take_plain_buffers(device: &Device) -> Result<()> {
    let values = random(150, |rng| rng.i32(0..7));
    let (mut counts, mut sum) = (device.zeros::<u32>(7)?, device.zeros::<i64>(1)?);
    let (uploaded, mut lock) = (device.upload(&values)?, device.upload(&[1i32])?);
    let kernel = kernels::parameters::count_and_sum;
    // SAFETY: each value is an index of `counts`.
    unsafe {
        kernel(
            device,
            Launch::new(3, 64),
            &uploaded,
            &mut counts,
            &mut lock,
            &mut sum,
        )?
    };
    let count = |value| values.iter().filter(|it| **it == value).count() as u32;
    assert_eq!(counts.to_vec()?, Vec::from_iter((0..7).map(count)));
    assert_eq!(sum.to_vec()?, [values.iter().sum::<i32>().into()]);
    assert_eq!(lock.to_vec()?, [1]);
    Ok(())
}

/// A kernel's PTX, if the module was built for that target.
fn ptx(module: &gpu_runtime::Module, target: &str, kernel: &str) -> Option<String> {
    let text = module.assembly(target)?;
    let start = format!("{kernel}(");
    let body = text.split(".entry ").find(|it| it.starts_with(&start));
    Some(body.unwrap().to_owned())
}

fn nvidia_gets_ordered_instructions() -> Result<()> {
    for target in ["sm_75", "sm_90"] {
        for (kernel, instructions) in [
            ("relay", ["ld.acquire.cta", "st.release.cta"]),
            ("flag_lock", ["atom.acquire.sys", "st.release.sys"]),
        ] {
            let Some(text) = ptx(&kernels::atomics::MODULE, target, kernel) else {
                continue;
            };
            assert!(instructions.iter().all(|it| text.contains(it)), "{text}");
            assert!(
                !text.contains("membar") && !text.contains("fence"),
                "{text}"
            );
        }
    }
    Ok(())
}

fn copies_are_asynchronous_from_sm_80_on() -> Result<()> {
    let module = &kernels::copies::MODULE;
    for kernel in module.kernels() {
        for (target, is_asynchronous) in [("sm_75", false), ("sm_90", true)] {
            if let Some(text) = ptx(module, target, kernel.name()) {
                assert_eq!(text.contains("cp.async"), is_asynchronous, "{text}");
            }
        }
    }
    Ok(())
}
