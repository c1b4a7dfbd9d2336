//! What came with sm_90: clusters, launches that overlap, and tensor maps.

use crate::harness::random;
use conformance_libraries::kernels::{clusters, overlap, tensor_maps};
use gpu_runtime::{Buffer, Device, ErrorKind, Int3, Launch, Queue, Result, Tiling};
use half::f16;

cases![
    a_clusters_blocks_share_their_memory,
    blocks_know_their_place_in_a_cluster,
    clusters_can_wait_for_their_grid,
    a_cluster_that_cannot_be_is_an_error,
    overlapping_launches_keep_their_order,
    a_launch_starts_early_only_if_asked,
    tensor_maps_load_and_store_tiles_in_order,
    a_tile_is_swizzled_and_filled_as_asked,
    a_tensor_that_no_map_can_describe_is_an_error,
];

fn is_hopper(dev: &Device) -> bool {
    let capability = dev.target().strip_prefix("sm_");
    capability.is_some_and(|number| number.parse::<u32>().is_ok_and(|it| it >= 90))
}

/// Whether the kernel ran. On any other device it must have been left out.
fn ran(dev: &Device, launched: Result<()>) -> Result<bool> {
    match launched {
        Err(error) if !is_hopper(dev) => assert_eq!(error.kind(), ErrorKind::NoImage, "{error}"),
        launched => {
            assert!(is_hopper(dev));
            launched?;
        }
    }
    Ok(is_hopper(dev))
}

fn a_clusters_blocks_share_their_memory(dev: &Device) -> Result<()> {
    let input = random(48 * 256, |rng| rng.u32(..));
    let (values, mut bins) = (dev.upload(&input)?, dev.zeros(48 * 16)?);
    let expected = |blocks: usize| {
        let mut bins = vec![0; 48 * 16];
        for (index, value) in input.iter().enumerate() {
            bins[index / (256 * blocks) * 16 * blocks + *value as usize % (16 * blocks)] += 1;
        }
        bins
    };
    let launch = Launch::new(48, 256);
    // SAFETY: each thread has a value, and each block 16 bins.
    unsafe {
        if !ran(dev, clusters::histogram(dev, launch, &values, &mut bins))? {
            return Ok(());
        }
        assert_eq!(bins.to_vec()?, expected(1));
        for blocks in [1, 2, 3, 8, 16] {
            clusters::histogram(dev, launch.cluster(blocks), &values, &mut bins)?;
            assert_eq!(bins.to_vec()?, expected(blocks as usize));
        }
        // This is rounded up to 48 blocks.
        clusters::histogram_of_4(dev, Launch::for_len(45 * 256), &values, &mut bins)?;
        assert_eq!(bins.to_vec()?, expected(4));
        let launch = launch.cluster(6);
        (dev.record_graph(|to| clusters::histogram(to, launch, &values, &mut bins))?)
            .replay(dev)?;
        assert_eq!(bins.to_vec()?, expected(6));
    }
    Ok(())
}

fn blocks_know_their_place_in_a_cluster(dev: &Device) -> Result<()> {
    let mut out = dev.zeros(48 * 12)?;
    let launch = Launch::new((4, 6, 2), 10).cluster((2, 3));
    // SAFETY: each block has 12 elements.
    if !ran(dev, unsafe { clusters::places(dev, launch, &mut out) })? {
        return Ok(());
    }
    for (got, block) in out.to_vec()?.chunks(12).zip(0..) {
        let [x, y, z] = [block % 4, block / 4 % 6, block / 24];
        let digits = |x: u32, y: u32, z: u32| x * 10000 + y * 100 + z;
        let rank = y % 3 * 2 + x % 2;
        let expected = [
            digits(2, 3, 1),
            digits(x % 2, y % 3, 0),
            digits(20, 3, 1),
            digits(x % 2 * 10 + 9, y % 3, 0),
            digits(2, 2, 2),
            digits(x / 2, y / 3, z),
            8,
            z * 4 + y / 3 * 2 + x / 2,
            60,
            rank * 10 + 9,
            (rank + 1) % 6,
            1,
        ];
        assert_eq!(got, expected, "block {block}");
    }
    Ok(())
}

fn clusters_can_wait_for_their_grid(dev: &Device) -> Result<()> {
    let kernel = clusters::MODULE.kernel("mirror_in_clusters")?;
    let launch = |blocks: u32| Launch::new(blocks, 256).cluster(4);
    let most = kernel.max_resident_blocks(dev, launch(0));
    if !ran(dev, most.clone().map(drop))? {
        return Ok(());
    }
    let most = most?;
    let [mut scratch, mut out] = [dev.zeros(most as usize)?, dev.zeros(most as usize)?];
    // SAFETY: each block has an element of both, or else the launch is refused.
    let mut run = |blocks| unsafe {
        clusters::mirror_in_clusters(dev, launch(blocks), &mut scratch, &mut out)
    };
    run(most)?;
    assert_eq!(run(most + 4).unwrap_err().kind(), ErrorKind::InvalidLaunch);
    assert_eq!(
        out.to_vec()?,
        Vec::from_iter((0..most).map(|block| 3 - block % 4))
    );
    Ok(())
}

fn a_cluster_that_cannot_be_is_an_error(dev: &Device) -> Result<()> {
    let (values, mut out) = (dev.zeros(12 * 32)?, dev.zeros(12 * 16)?);
    let launch = Launch::new(12, 32);
    let mut refusals = Vec::new();
    // SAFETY: the buffers are long enough for each of these kernels.
    unsafe {
        let mut plain = |launch| clusters::needs_no_cluster(dev, launch, &mut out);
        plain(launch.cluster(1))?;
        refusals.push((plain(launch.cluster((2, 0))), "from 1 to 16 blocks"));
        refusals.push((plain(launch.cluster((3, 3, 2))), "from 1 to 16 blocks"));
        if is_hopper(dev) {
            refusals.push((plain(launch.cluster(5)), "12 blocks along x"));
            refusals.push((clusters::places(dev, launch, &mut out), "`Launch::cluster`"));
            let other = clusters::histogram_of_4(dev, launch.cluster(2), &values, &mut out);
            refusals.push((other, "says (4, 1, 1)"));
        } else {
            refusals.push((plain(launch.cluster(2)), "sm_90 and later"));
        }
    }
    for (refusal, text) in refusals {
        let error = refusal.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidLaunch);
        assert!(error.to_string().contains(text), "{error}");
    }
    assert_eq!(out.to_vec()?[..12], Vec::from_iter(0..12));
    Ok(())
}

fn overlapping_launches_keep_their_order(dev: &Device) -> Result<()> {
    let input = random(512, |rng| rng.u32(..));
    let (first, mut a, mut b) = (dev.upload(&input)?, dev.zeros(512)?, dev.zeros(512)?);
    let launch = Launch::new(4, 128).overlap_previous();
    // SAFETY: each thread has an element of both buffers.
    let steps = |queue: &dyn Queue, a: &mut Buffer<u32>, b: &mut Buffer<u32>| unsafe {
        overlap::step(queue, launch, a, b, 512)?;
        overlap::step(queue, launch, b, a, 512)?;
        overlap::step(queue, launch, a, b, 512)?;
        overlap::step_without_waiting(queue, launch, b, a, 512)
    };
    let step = |value: u32, _| value.wrapping_mul(3).wrapping_add(1);
    let expected = Vec::from_iter(input.iter().map(|value| (0..4).fold(*value, step)));

    dev.default_stream()?.copy(&mut a, &first)?;
    steps(dev, &mut a, &mut b)?;
    assert_eq!(a.to_vec()?, expected);
    let graph = dev.record_graph(|recorder| {
        recorder.copy(&mut a, &first)?;
        steps(recorder, &mut a, &mut b)
    })?;
    graph.replay(dev)?;
    graph.replay(dev)?;
    assert_eq!(a.to_vec()?, expected);
    Ok(())
}

fn a_launch_starts_early_only_if_asked(dev: &Device) -> Result<()> {
    // Loading a kernel can wait for the one that runs.
    overlap::MODULE.load(dev)?;
    let (stream, launch) = (dev.new_stream()?, Launch::new(1, 1));
    for (second, overlaps) in [(launch, false), (launch.overlap_previous(), is_hopper(dev))] {
        let mut flags = dev.zeros(2)?;
        // SAFETY: there are two flags, which the kernels share through `volatile`.
        unsafe {
            overlap::look_for_successor(&stream, launch, &mut flags)?;
            overlap::announce(&stream, second, &mut flags)?;
        }
        assert_eq!(flags.to_vec()?, [1, overlaps.into()]);
    }
    Ok(())
}

fn tensor_maps_load_and_store_tiles_in_order(dev: &Device) -> Result<()> {
    // Neither length is a multiple of a tile's, and the input's rows are padded.
    let (rows, columns, pitch) = (1000, 76, 80);
    let packed = Tiling::new([rows, columns], [16, 32]).swizzle(128);
    let padded = packed.strides([pitch, 1]);
    let input = random(rows * pitch, |rng| f32::from(rng.i16(..)));
    let (from, mut to) = (dev.upload(&input)?, dev.upload(&vec![0.5; rows * columns])?);
    let (stream, launch) = (dev.new_stream()?, Launch::new((3, 63), 64));
    let mut add = |queue: &dyn Queue, from: &Buffer<f32>| {
        // SAFETY: the kernel reaches memory only through the maps, and stores through the second.
        unsafe { tensor_maps::add_tiles(queue, launch, padded.read(from)?, packed.write(&mut to)?) }
    };
    if !ran(dev, add(&stream, &from))? {
        return Ok(());
    }
    let graph = dev.record_graph(|recorder| add(recorder, &from))?;
    // The graph keeps the input from being reused.
    drop(from);
    let _others = [dev.zeros::<f32>(input.len())?, stream.zeros(input.len())?];
    graph.replay(dev)?;
    graph.replay(&stream)?;
    let used = input.chunks(pitch).flat_map(|row| &row[..columns]);
    assert!(to.to_vec()? == Vec::from_iter(used.map(|value| value * 6.0 + 0.5)));
    Ok(())
}

fn a_tile_is_swizzled_and_filled_as_asked(dev: &Device) -> Result<()> {
    let input = random(3 * 20 * 40, |rng| f16::from_f32(rng.f32() + 1.0));
    let (values, mut out) = (dev.upload(&input)?, dev.zeros(1024)?);
    let (corner, launch) = (Int3 { x: 16, y: -2, z: 1 }, Launch::new(1, 96));
    for (swizzle, width) in [(0, 32), (32, 16), (64, 32), (128, 64)] {
        let height = 512 / width;
        let tiling = Tiling::new([3, 20, 40], [2, height as u32, width as u32]).swizzle(swizzle);
        let tiling = if swizzle == 64 {
            tiling.fill_with_nan()
        } else {
            tiling
        };
        let map = tiling.read(&values)?;
        let raw = tensor_maps::CUtensorMap {
            opaque: map.to_words(dev)?,
        };
        // SAFETY: a tile has as many elements as `out`, and `values` outlives the launch.
        let launched = unsafe {
            match swizzle {
                0 => tensor_maps::show_source(
                    dev,
                    launch,
                    tensor_maps::Source { map: raw, corner },
                    &mut out,
                ),
                32 => tensor_maps::show_tile(dev, launch, corner, raw, &mut out),
                _ => tensor_maps::show_tile(dev, launch, corner, map, &mut out),
            }
        };
        if !ran(dev, launched)? {
            continue;
        }
        let out = out.to_vec()?;
        for index in 0..1024 {
            let [z, y, x] = [index / 512 + 1, index / width % height, index % width + 16];
            let inside = (2..22).contains(&y) && x < 40;
            let expected = inside.then(|| input[(z * 20 + y - 2) * 40 + x]);
            // Pieces of 16 bytes change places by the number of their line of 128.
            let pieces = (swizzle as usize / 16).max(1);
            let got = f16::from_bits(out[index ^ (index / 64 % pieces * 8)]);
            let is_fill = if swizzle == 64 {
                got.is_nan()
            } else {
                got == f16::ZERO
            };
            assert!(
                expected.map_or(is_fill, |it| it == got),
                "{got} at {index}, by {swizzle}"
            );
        }
    }
    Ok(())
}

fn a_tensor_that_no_map_can_describe_is_an_error(dev: &Device) -> Result<()> {
    let values = dev.zeros::<i32>(64 * 64)?;
    let tiling = |shape, tile| Tiling::<2>::new(shape, tile);
    let whole = tiling([64, 64], [8, 16]);
    let mut refusals = Vec::from_iter(
        [
            (
                tiling([65, 64], [8, 16]),
                "spans 4160 elements, and the buffer has 4096",
            ),
            (
                tiling([61, 20], [8, 16]).strides([68, 1]),
                "spans 4100 elements",
            ),
            (tiling([0, 64], [8, 16]), "axis 0 has 0 elements"),
            (
                tiling([usize::MAX; 2], [8, 16]),
                "axis 1 has 18446744073709551615",
            ),
            (
                tiling([8, 30], [8, 16]),
                "the stride of axis 0 is 120 bytes",
            ),
            (
                whole.strides([usize::MAX, 1]),
                "the stride of axis 0 must be below",
            ),
            (whole.strides([1, 64]), "a stride of 1"),
            (tiling([64, 64], [257, 16]), "257 elements along axis 0"),
            (tiling([64, 64], [8, 6]), "rows have 24 bytes"),
            (whole.swizzle(32), "more than the swizzle's 32"),
            (whole.swizzle(256), "not 256"),
            (whole.fill_with_nan(), "floats"),
        ]
        .map(|(tiling, text)| (tiling.read(&values).unwrap_err(), text)),
    );
    let small = tiling([8, 16], [8, 16]);
    refusals.push((
        small.read(&values.slice(2..)).unwrap_err(),
        "multiple of 16 bytes",
    ));
    refusals.push((
        small.read(&dev.zeros::<[f32; 3]>(128)?).unwrap_err(),
        "has 12 bytes",
    ));
    if is_hopper(dev) {
        let huge = tiling([64, 64], [256, 256]).read(&values)?.to_words(dev);
        refusals.push((huge.unwrap_err(), "a tile has 262144 bytes"));
    }
    for (error, text) in refusals {
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        assert!(error.to_string().contains(text), "{error}");
    }
    // The last row needs no padding.
    tiling([61, 16], [8, 16])
        .strides([68, 1])
        .read(&values)?
        .to_words(dev)
        .map(drop)
}
