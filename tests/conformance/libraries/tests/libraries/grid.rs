//! Grid-wide barriers, and tiles wider than a warp.

use crate::harness::random;
use conformance_libraries::kernels::{grid_barrier as k, grid_of_hip, updates, wide_tiles};
use gpu_runtime::{Buffer, Device, ErrorKind, Launch, Queue, Recorder, Result};

cases![
    blocks_see_what_others_wrote_before_the_barrier,
    graphs_and_streams_launch_cooperatively,
    the_largest_resident_grid_runs_and_a_larger_one_is_an_error,
    only_a_kernel_that_passes_its_grid_on_is_cooperative,
    a_block_of_a_cooperative_launch_may_wait_for_a_later_one,
    a_failure_ends_every_block_and_spoils_no_later_launch,
    a_failure_in_a_graph_spoils_no_later_replay,
    threads_may_return_before_the_barrier,
    a_missing_block_is_reported except ["cuda", "hip"],
    a_missing_barrier_is_a_race except ["cuda", "hip", "cpu"],
    hip_has_the_barrier_too,
    wide_tiles_have_the_collectives,
    wide_tiles_wait_apart,
    a_wide_tiles_barrier_orders_no_other_tile except ["cuda", "hip", "cpu"],
    wide_tiles_combine_in_cudas_order,
    scans_and_reductions_update_atomics,
];

/// The buffers of `stir`, which ends in `even` after an even number of rounds.
struct Stirred {
    even: Buffer<u32>,
    odd: Buffer<u32>,
    expected: Vec<u32>,
}

impl Stirred {
    fn new(dev: &Device, len: usize) -> Result<Self> {
        let expected = random(len, |rng| rng.u32(..));
        Ok(Self {
            even: dev.upload(&expected)?,
            odd: dev.zeros(len)?,
            expected,
        })
    }

    fn launch(&mut self, queue: &dyn Queue, launch: Launch, rounds: u32) -> Result<()> {
        let len = self.expected.len() as u32;
        // SAFETY: both buffers have `len` elements, and callers give each thread a shared word.
        unsafe { k::stir(queue, launch, &mut self.even, &mut self.odd, len, rounds) }
    }

    /// Does on the host what a launch does.
    fn advance(&mut self, rounds: u32) {
        for round in 0..rounds {
            let (from, len) = (&self.expected, self.expected.len());
            let added = round % 3 + 1 + round / 3 * 10;
            let next = |i: usize| {
                let mirrored = from[len - 1 - i].wrapping_mul(3);
                (mirrored.wrapping_add(from[(i + 1000) % len])).wrapping_add(added)
            };
            self.expected = (0..len).map(next).collect();
        }
    }

    fn check_after(&mut self, rounds: u32) -> Result<()> {
        self.advance(rounds);
        assert!(self.even.to_vec()? == self.expected);
        Ok(())
    }
}

fn blocks_see_what_others_wrote_before_the_barrier(dev: &Device) -> Result<()> {
    let mut stirred = Stirred::new(dev, 5003)?;
    for launch in [
        Launch::new(1, 1),
        Launch::new(13, 70),
        Launch::new((3, 2, 4), (8, 4, 3)),
        Launch::new(2, 1024),
    ] {
        stirred.launch(dev, launch.shared_bytes(4096), 8)?;
        stirred.check_after(8)?;
    }
    Ok(())
}

fn graphs_and_streams_launch_cooperatively(dev: &Device) -> Result<()> {
    let launch = Launch::new(9, 64).shared_bytes(256);
    let (mut recorded, mut beside) = (Stirred::new(dev, 2000)?, Stirred::new(dev, 3000)?);
    let graph = dev.record_graph(|recorder| {
        recorded.launch(recorder, launch, 4)?;
        recorded.launch(recorder, launch, 2)
    })?;
    let streams = [dev.new_stream()?, dev.new_stream()?];
    for turn in 0..3 {
        graph.replay(&streams[turn % 2])?;
        beside.launch(&streams[1 - turn % 2], launch, 6)?;
    }
    for _ in 0..3 {
        recorded.advance(4);
        recorded.advance(2);
        beside.advance(6);
    }
    recorded.check_after(0)?;
    beside.check_after(0)
}

fn the_largest_resident_grid_runs_and_a_larger_one_is_an_error(dev: &Device) -> Result<()> {
    let (kernel, mut stirred) = (k::MODULE.kernel("stir")?, Stirred::new(dev, 1500)?);
    let launch = |blocks: u32| Launch::new(blocks, 4).shared_bytes(20_000);
    let most = kernel.max_resident_blocks(dev, launch(0))?;
    assert!(most >= dev.multiprocessors(), "{most}");
    stirred.launch(dev, launch(most), 2)?;
    stirred.check_after(2)?;

    let direct = stirred.launch(dev, launch(most + 1), 2).unwrap_err();
    let recorded = dev.record_graph(|recorder| stirred.launch(recorder, launch(most + 1), 2));
    for error in [direct, recorded.unwrap_err()] {
        assert_eq!(error.kind(), ErrorKind::InvalidLaunch);
        let room = format!("room for {most} blocks of 4 threads and 20000 bytes");
        assert!(error.to_string().contains(&room), "{error}");
    }
    let large = kernel.max_resident_blocks(dev, Launch::new(0, 1024))?;
    assert!(large < kernel.max_resident_blocks(dev, Launch::new(0, 64))?);
    for impossible in [Launch::new(1, 0), Launch::new(1, 1025)] {
        let error = kernel.max_resident_blocks(dev, impossible).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidLaunch);
    }
    stirred.check_after(0)
}

fn only_a_kernel_that_passes_its_grid_on_is_cooperative(dev: &Device) -> Result<()> {
    let (mut scratch, mut out) = (dev.zeros(500)?, dev.zeros(500)?);
    // SAFETY: each thread has an element of both.
    unsafe { k::mirror_grid(dev, Launch::new(5, 100), &mut scratch, &mut out)? };
    assert_eq!(out.to_vec()?, Vec::from_iter((0..500).rev()));

    let kernel = k::MODULE.kernel("mirror_block")?;
    let blocks = kernel.max_resident_blocks(dev, Launch::new(1, 2))? + 1;
    let mut out = dev.zeros(2 * blocks as usize)?;
    // SAFETY: each thread has an element.
    unsafe { k::mirror_block(dev, Launch::new(blocks, 2), &mut out)? };
    assert!(out.to_vec()?.iter().zip(0..).all(|(got, i)| *got == i ^ 1));
    Ok(())
}

fn a_block_of_a_cooperative_launch_may_wait_for_a_later_one(dev: &Device) -> Result<()> {
    let (mut values, mut flags) = (dev.zeros(40)?, dev.zeros(40)?);
    let launch = Launch::new(40, 64).cooperative();
    // SAFETY: each block has an element of both.
    unsafe { k::count_down(dev, launch, &mut values, &mut flags)? };
    assert_eq!(values.to_vec()?, Vec::from_iter((1..=40).rev()));
    Ok(())
}

fn a_failure_ends_every_block_and_spoils_no_later_launch(dev: &Device) -> Result<()> {
    let (stream, launch) = (dev.new_stream()?, Launch::new(6, 128));
    let mut stirred = Stirred::new(dev, 2000)?;
    // A block's first thread is the one that arrives for it, and the first block has a part of its own.
    for (culprit, traps) in [
        (0, false),
        (3 * 128, false),
        (5 * 128 + 77, false),
        (128, true),
    ] {
        let (mut count, who) = (dev.zeros(1)?, dev.upload(&[culprit])?);
        // SAFETY: both have their one element.
        unsafe { k::fail_between(&stream, launch, &mut count, &who, traps)? };
        let error = stream.synchronize().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::KernelFailed);
        let block = format!("block ({}, 0, 0)", culprit / 128);
        assert!(error.to_string().contains(&block), "{error}");

        stirred.launch(&stream, launch.shared_bytes(512), 4)?;
        stirred.check_after(4)?;
    }
    Ok(())
}

/// NVIDIA's driver clears the barrier's word for each launch, but not for each replay.
fn a_failure_in_a_graph_spoils_no_later_replay(dev: &Device) -> Result<()> {
    let (stream, launch) = (dev.new_stream()?, Launch::new(6, 128));
    let (mut count, mut who) = (dev.zeros(1)?, dev.zeros(1)?);
    // SAFETY: both have their one element.
    let record = |to: &Recorder| unsafe { k::fail_between(to, launch, &mut count, &who, false) };
    let graph = dev.record_graph(record)?;
    for culprit in [0, 3 * 128, 200] {
        stream.fill(&mut who, culprit)?;
        graph.replay(&stream)?;
        assert_eq!(
            stream.synchronize().unwrap_err().kind(),
            ErrorKind::KernelFailed
        );
        stream.fill(&mut who, u32::MAX)?;
        stream.fill(&mut count, 0)?;
        graph.replay(&stream)?;
        assert_eq!(count.to_vec()?, [6 * 128]);
    }
    Ok(())
}

fn leave_early(dev: &Device, first: u32, end: u32) -> Result<Vec<i32>> {
    let mut out = dev.zeros(384)?;
    // SAFETY: each thread has an element.
    unsafe { k::leave_early(dev, Launch::new(3, 128), &mut out, first, end)? };
    out.to_vec()
}

fn threads_may_return_before_the_barrier(dev: &Device) -> Result<()> {
    let expected = Vec::from_iter((0..384).map(|rank| i32::from(rank < 300)));
    assert_eq!(leave_early(dev, 300, 384)?, expected);
    Ok(())
}

fn a_missing_block_is_reported(dev: &Device) -> Result<()> {
    for (end, text) in [
        (256, "block (1, 0, 0) has ended, so"),
        (129, "thread (0, 0, 0) of block (1, 0, 0) has ended"),
    ] {
        let error = leave_early(dev, 128, end).unwrap_err().to_string();
        assert!(error.contains(text), "{error}");
        let has_line = error.contains("reached at kernels/grid/grid_barrier.cu:");
        assert!(has_line || dev.name().starts_with("cpu"), "{error}");
    }
    Ok(())
}

fn a_missing_barrier_is_a_race(dev: &Device) -> Result<()> {
    let mut values = dev.zeros(96)?;
    // SAFETY: each thread has an element, and the simulator stops at the race.
    unsafe { k::one_barrier_short(dev, Launch::new(3, 32), &mut values)? };
    let error = values.to_vec().unwrap_err().to_string();
    for text in [
        "data race",
        "block (0, 0, 0)",
        "block (1, 0, 0)",
        "no `grid.sync()`",
    ] {
        assert!(error.contains(text), "{error}");
    }
    Ok(())
}

fn hip_has_the_barrier_too(dev: &Device) -> Result<()> {
    let input = random(7 * 128, |rng| rng.i32(-99..99));
    let (mut values, mut total) = (dev.upload(&input)?, dev.zeros(1)?);
    // SAFETY: each thread has a value.
    unsafe { grid_of_hip::subtract_total(dev, Launch::new(7, 128), &mut values, &mut total)? };
    let total: i32 = input.iter().sum();
    assert_eq!(
        values.to_vec()?,
        Vec::from_iter(input.iter().map(|it| it - total))
    );
    Ok(())
}

fn wide_tiles_have_the_collectives(dev: &Device) -> Result<()> {
    let input = random(512, |rng| rng.i32(-9999..9999));
    let (values, launch) = (dev.upload(&input)?, Launch::new(1, (32, 4, 4)));
    for size in [64, 256] {
        let mut out = dev.zeros(6 * 512)?;
        let kernel = if size == 64 {
            wide_tiles::of_64
        } else {
            wide_tiles::of_256
        };
        // SAFETY: each thread has a value, and an element of each of six rows.
        unsafe { kernel(dev, launch, &values, &mut out)? };
        let out = out.to_vec()?;
        for thread in 0..512 {
            let (index, rank) = (thread / size, thread % size);
            let tile = &input[index * size..][..size];
            let expected = [
                (512 / size * 100_000 + index * 1024 + rank) as i32,
                tile.iter().sum(),
                tile[..=rank].iter().copied().fold(i32::MIN, i32::max),
                tile[..rank].iter().sum(),
                tile[37],
                i32::from(index == 70 / size) + 2 * i32::from(index != 200 / size),
            ];
            let got: [i32; 6] = std::array::from_fn(|row| out[row * 512 + thread]);
            assert_eq!(got, expected, "thread {thread} in tiles of {size}");
        }
    }
    Ok(())
}

fn wide_tiles_wait_apart(dev: &Device) -> Result<()> {
    let mut expected = random(512, |rng| rng.i32(-9999..9999));
    let (mut values, mut sums) = (dev.upload(&expected)?, dev.zeros(512)?);
    // SAFETY: each thread has an element of both.
    unsafe { wide_tiles::apart(dev, Launch::new(1, 512), &mut values, &mut sums)? };
    for (index, tile) in expected.chunks_mut(128).enumerate() {
        tile.rotate_left(33 * index);
    }
    assert_eq!(values.to_vec()?, expected);
    let other_warp = |thread: usize| {
        expected[(thread / 32 * 32) ^ 32..][..32]
            .iter()
            .sum::<i32>()
    };
    assert_eq!(sums.to_vec()?, Vec::from_iter((0..512).map(other_warp)));
    Ok(())
}

fn a_wide_tiles_barrier_orders_no_other_tile(dev: &Device) -> Result<()> {
    let mut out = dev.zeros(64)?;
    // SAFETY: each thread of a tile has an element, and the simulator stops at the race.
    unsafe { wide_tiles::read_the_other_tile(dev, Launch::new(1, 128), &mut out)? };
    let error = out.to_vec().unwrap_err().to_string();
    assert!(error.contains("data race in shared memory"), "{error}");
    Ok(())
}

fn wide_tiles_combine_in_cudas_order(dev: &Device) -> Result<()> {
    let mix =
        |a: u32, b: u32| (a.wrapping_mul(3).wrapping_add(b.wrapping_mul(5))).wrapping_add(a ^ b);
    let steps = |values: &[u32]| (0..values.len().ilog2()).map(|power| 1 << power);
    let butterfly = |values: &[u32]| {
        steps(values)
            .rev()
            .fold(values.to_vec(), |old, step: usize| {
                Vec::from_iter((0..old.len()).map(|i| mix(old[i], old[i ^ step])))
            })
    };
    let scan = |values: &[u32]| {
        steps(values).fold(values.to_vec(), |old, step: usize| {
            let next = |i: usize| {
                i.checked_sub(step)
                    .map_or(old[i], |lower| mix(old[i], old[lower]))
            };
            Vec::from_iter((0..old.len()).map(next))
        })
    };
    let input = random(256, |rng| rng.u32(..));
    let (values, mut reduced, mut scanned) =
        (dev.upload(&input)?, dev.zeros(256)?, dev.zeros(256)?);
    // SAFETY: each thread has an element of each.
    unsafe {
        wide_tiles::in_order(
            dev,
            Launch::new(1, 256),
            &values,
            &mut reduced,
            &mut scanned,
        )?
    };

    let totals = butterfly(&Vec::from_iter(
        input.chunks(32).map(|warp| butterfly(warp)[0]),
    ));
    assert_eq!(
        reduced.to_vec()?,
        Vec::from_iter((0..256).map(|i| totals[i / 32]))
    );
    let in_warps = Vec::from_iter(input.chunks(32).flat_map(scan));
    let earlier = scan(&Vec::from_iter(in_warps.chunks(32).map(|warp| warp[31])));
    let whole = |i: usize| {
        (i / 32)
            .checked_sub(1)
            .map_or(in_warps[i], |it| mix(in_warps[i], earlier[it]))
    };
    assert_eq!(scanned.to_vec()?, Vec::from_iter((0..256).map(whole)));
    Ok(())
}

fn scans_and_reductions_update_atomics(dev: &Device) -> Result<()> {
    let input = random(384, |rng| rng.i32(1..50));
    let (sizes, mut totals) = (dev.upload(&input)?, dev.zeros(6)?);
    let (mut starts, mut ends) = (dev.zeros(384)?, dev.zeros(384)?);
    let launch = Launch::new(3, 128);
    // SAFETY: there are six totals, and each thread has an element of the others.
    unsafe { updates::take_places(dev, launch, &sizes, &mut totals, &mut starts, &mut ends)? };
    let sum = |len: usize| input[..len].iter().sum::<i32>();
    let products = || input.iter().zip(0..).map(|(size, i)| size * i);
    let (largest, mixed) = (
        products().fold(0, i32::max),
        products().fold(0, |a, b| a ^ b),
    );
    assert_eq!(
        totals.to_vec()?,
        [sum(384), sum(384), largest, mixed, sum(64), sum(32)]
    );

    // The groups come in any order, and their places must leave no gap.
    let ends = ends.to_vec()?;
    let warp_starts = Vec::from_iter(ends.iter().zip(&input).map(|(end, size)| end - size));
    for (starts, width) in [(starts.to_vec()?, 64), (warp_starts, 32)] {
        let mut groups = Vec::from_iter(starts.chunks(width).zip(input.chunks(width)));
        groups.sort();
        let mut next = 0;
        for (start, size) in groups
            .into_iter()
            .flat_map(|(starts, sizes)| starts.iter().zip(sizes))
        {
            assert_eq!(*start, next);
            next += size;
        }
    }
    Ok(())
}
