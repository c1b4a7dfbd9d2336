//! CUB's and hipCUB's collectives.

use crate::harness::random;
use conformance_libraries::kernels::{cub_folds, cub_sorts, cub_tiles, hipcub_waves};
use gpu_runtime::{Device, Launch, Result};
use std::cmp::Reverse;

cases![
    block_reductions_keep_the_order,
    block_reductions_of_numbers,
    a_block_may_be_smaller_than_declared,
    logical_warps,
    block_scans_keep_the_order,
    a_partial_tile_may_end_in_unwritten_items,
    loads_and_stores,
    exchanges,
    neighbours,
    histograms,
    radix_sort_of_floats,
    radix_sort_of_halves,
    radix_sort_of_records,
    merge_sorts,
    hipcub_follows_the_wave,
];

const WORDS: usize = 2048;

/// Runs a kernel of `kernels/cub` on these words, and compares its rows with the expected ones.
macro_rules! check {
    ($dev:expr, $kernel:path, $block:expr, $words:expr, $valid:expr, $rows:expr) => {{
        let found = run!($dev, $kernel, $block, $words, $valid);
        let mut expected = $rows.concat();
        expected.resize(WORDS, 0);
        let wrong = found.iter().zip(&expected).position(|(a, b)| a != b);
        assert_eq!(wrong, None, "{}, valid = {}", stringify!($kernel), $valid);
    }};
}

macro_rules! run {
    ($dev:expr, $kernel:path, $block:expr, $words:expr, $valid:expr) => {{
        let (words, mut out) = ($dev.upload($words)?, $dev.zeros::<u32>(WORDS)?);
        // SAFETY: the block is the kernel's, and no kernel reads or writes more than `WORDS`.
        unsafe {
            $kernel(
                $dev,
                Launch::new(1, $block),
                &words,
                &mut out,
                $valid as i32,
            )?
        };
        out.to_vec()?
    }};
}

fn words() -> Vec<u32> {
    random(WORDS, |rng| rng.u32(..))
}

fn row(len: usize, value: impl FnMut(usize) -> u32) -> Vec<u32> {
    (0..len).map(value).collect()
}

/// A row in which only the first thread has a result.
fn first(threads: usize, value: u32) -> Vec<u32> {
    row(threads, |i| if i == 0 { value } else { 0 })
}

fn sum(words: &[u32]) -> u32 {
    words.iter().fold(0, |sum, word| sum.wrapping_add(*word))
}

/// The composition of the words' `Affine` maps, as the kernels write it.
fn compose<'a>(words: impl IntoIterator<Item = &'a u32>) -> u32 {
    // A map's offset is its value at 0, and its scale the step from there to 1.
    let words = Vec::from_iter(words);
    let at = |x: u32| {
        let apply = |x: u32, word: &&u32| x.wrapping_mul(*word | 1).wrapping_add(*word >> 7);
        words.iter().fold(x, apply)
    };
    let scale = at(1).wrapping_sub(at(0));
    scale.wrapping_mul(31).wrapping_add(at(0))
}

/// The same, after the kernels' initial value.
fn compose_seeded(words: &[u32]) -> u32 {
    compose([999].iter().chain(words))
}

/// Each thread's items, one thread after the other, of a tile that is striped over the threads.
fn striped(tile: &[u32], threads: usize) -> Vec<u32> {
    let items = tile.len() / threads;
    row(tile.len(), |i| tile[i % items * threads + i / items])
}

fn padded(words: &[u32], len: usize, valid: usize, fallback: u32) -> Vec<u32> {
    row(len, |i| if i < valid { words[i] } else { fallback })
}

fn block_reductions_keep_the_order(dev: &Device) -> Result<()> {
    let words = words();
    for valid in [1, 2, 31, 32, 33, 97, 100, 130, 131, 500] {
        let rows = |threads: usize| [first(threads, compose(&words[..valid.min(threads)]))];
        use cub_folds::{reduce_by_raking_131 as raking, reduce_by_warps_25x2x2 as warps};
        check!(dev, warps, (25, 2, 2), &words, valid, rows(100));
        check!(dev, raking, 131, &words, valid, rows(131));
    }
    Ok(())
}

fn block_reductions_of_numbers(dev: &Device) -> Result<()> {
    let words = words();
    let firsts = row(96, |i| words[i * 3]);
    let least = firsts.iter().map(|word| *word as i32).min().unwrap();
    let first_largest = (0..96).min_by_key(|&i| Reverse(firsts[i] % 8)).unwrap();
    let results = [sum(&words[..288]), least as u32, first_largest as u32];
    let rows = results.map(|value| first(96, value));
    check!(dev, cub_folds::reduce_numbers_96, 96, &words, 0, rows);
    Ok(())
}

fn a_block_may_be_smaller_than_declared(dev: &Device) -> Result<()> {
    let words = words();
    for threads in [1, 70, 1024] {
        let rows = [first(threads, sum(&row(threads, |i| words[i] % 1000)))];
        check!(
            dev,
            cub_folds::reduce_launched_70,
            threads as u32,
            &words,
            0,
            rows
        );
    }
    Ok(())
}

fn logical_warps(dev: &Device) -> Result<()> {
    let words = words();
    let where_ = |holds: &dyn Fn(usize) -> bool, value: &dyn Fn(usize) -> u32| {
        row(64, |i| if holds(i) { value(i) } else { 0 })
    };
    let is_head = |i: usize| i.is_multiple_of(32) || words[i].is_multiple_of(5);
    let next_head = |i: usize| (i + 1..).find(|&next| is_head(next)).unwrap();
    for valid in [1, 5, 8] {
        let rows = [
            where_(&|i| i % 32 == 0, &|i| sum(&words[i..i + 32])),
            where_(&is_head, &|i| sum(&words[i..next_head(i)])),
            where_(&|i| i % 8 == 0, &|i| compose(&words[i..i + valid])),
            where_(&|i| i % 32 >= 16, &|i| sum(&words[i & !15..i])),
            where_(&|i| i % 32 >= 16, &|i| sum(&words[i & !15..=i | 15])),
            where_(&|i| i % 32 < 7, &|i| compose_seeded(&words[i & !31..=i])),
            where_(&|i| i % 32 < 7, &|i| compose_seeded(&words[i & !31..i])),
        ];
        check!(dev, cub_folds::warp_folds_64, 64, &words, valid, rows);
    }
    Ok(())
}

fn block_scans_keep_the_order(dev: &Device) -> Result<()> {
    let words = words();
    let rows = |threads: usize| {
        [
            row(threads, |i| compose_seeded(&words[..i])),
            vec![compose(&words[..threads]); threads],
            row(4 * threads, |i| compose_seeded(&words[..=i])),
            row(2 * threads, |i| sum(&words[..=i])),
        ]
    };
    use cub_folds::{scan_by_raking_131, scan_by_warps_24x4, scan_in_one_warp_3};
    check!(dev, scan_by_raking_131, 131, &words, 0, rows(131));
    check!(dev, scan_by_warps_24x4, (24, 4), &words, 0, rows(96));
    check!(dev, scan_in_one_warp_3, 3, &words, 0, rows(3));
    Ok(())
}

fn a_partial_tile_may_end_in_unwritten_items(dev: &Device) -> Result<()> {
    let words = words();
    for valid in [1, 100, 192] {
        let sums = row(valid, |i| sum(&words[..i]));
        let largest = row(valid, |i| *words[..=i].iter().max().unwrap());
        let rows = [padded(&sums, 192, valid, 0), largest];
        check!(
            dev,
            cub_tiles::scan_partial_tile_64,
            64,
            &words,
            valid,
            rows
        );
    }
    Ok(())
}

fn loads_and_stores(dev: &Device) -> Result<()> {
    let words = words();
    for valid in [0, 1, 100, 191, 512] {
        let tile = |items: usize, fallback| padded(&words, 64 * items, valid, fallback);
        let rows = [
            tile(8, 7),
            tile(8, 0),
            tile(3, 7),
            tile(3, 0),
            striped(&tile(2, 7), 64),
            tile(2, 0),
            vec![0; usize::from(valid == 191)],
            words[..256].to_vec(),
        ];
        check!(
            dev,
            cub_tiles::copy_tiles_32x2,
            (32, 2),
            &words,
            valid,
            rows
        );
    }
    Ok(())
}

fn exchanges(dev: &Device) -> Result<()> {
    let words = words();
    let mut scattered = [0; 128];
    (0..128).for_each(|i| scattered[i * 5 % 128] = words[i]);
    let tiles = |len, size| words[..len].chunks(size);
    for valid in [11, 32] {
        let rows = [
            striped(&scattered, 64),
            Vec::from_iter(tiles(128, 32).flat_map(|tile| padded(tile, 32, valid, 7))),
            Vec::from_iter(tiles(256, 16).flat_map(|tile| striped(tile, 4))),
        ];
        check!(dev, cub_tiles::exchange_tiles_64, 64, &words, valid, rows);
    }
    Ok(())
}

fn neighbours(dev: &Device) -> Result<()> {
    let words = words();
    let before = |i: usize, predecessor| i.checked_sub(1).map_or(predecessor, |i| words[i]);
    let is_head = |i: usize| before(i, 1) % 2 != words[i] % 2 || i == 10;
    for valid in [1, 66, 67, 135] {
        let weigh = |i: usize, is_valid, neighbour| match is_valid {
            true => words[i].wrapping_mul(3).wrapping_sub(neighbour),
            false => words[i],
        };
        let rows = [
            row(135, |i| is_head(i).into()),
            row(135, |i| (i == 134 || is_head(i + 1)).into()),
            row(135, |i| weigh(i, i < valid, before(i, 7))),
            row(135, |i| weigh(i, i + 1 < valid, words[i + 1])),
            row(135, |i| before(i, words[0])),
        ];
        check!(
            dev,
            cub_tiles::neighbours_5x3x3,
            (5, 3, 3),
            &words,
            valid,
            rows
        );
    }
    Ok(())
}

fn histograms(dev: &Device) -> Result<()> {
    let words = words();
    let mut counts = vec![0; 60];
    for word in &words[..192] {
        counts[*word as usize % 256 % 60] += 2;
    }
    check!(dev, cub_tiles::histograms_48, 48, &words, 0, [counts]);
    Ok(())
}

/// Among them are many zeros of each sign, infinities and NaNs, in each format's leading bits.
fn float_words() -> Vec<u32> {
    let special = [0, 0x7f80_0000, 0x7c00_0000, 0x7fff_0000, 1, 0x3f80_0000];
    random(WORDS, |rng| match rng.choice(special) {
        Some(bits) if rng.bool() => bits | rng.u32(..2) << 31,
        _ => rng.u32(..),
    })
}

/// Orders floats of any width as `total_cmp` does, but for the zeros.
fn float_order(bits: u32, width: u32) -> i64 {
    let size = i64::from(bits & !(1 << (width - 1)));
    if bits >> (width - 1) == 1 {
        -size
    } else {
        size
    }
}

fn stable_order<K: Ord>(len: u32, key: impl Fn(usize) -> K) -> Vec<u32> {
    let mut places = Vec::from_iter(0..len);
    places.sort_by_key(|place| key(*place as usize));
    places
}

fn radix_sort_of_floats(dev: &Device) -> Result<()> {
    let words = float_words();
    let places = stable_order(256, |i| Reverse(float_order(words[i], 32)));
    let rows = [places.clone(), row(256, |i| words[places[i] as usize])];
    check!(dev, cub_sorts::sort_floats_16x4, (16, 4), &words, 0, rows);
    Ok(())
}

fn radix_sort_of_halves(dev: &Device) -> Result<()> {
    let words = float_words();
    let places = stable_order(111, |i| float_order(words[i] >> 16, 16));
    let rows = [striped(&places, 37)];
    check!(dev, cub_sorts::sort_halves_37, 37, &words, 0, rows);
    Ok(())
}

fn radix_sort_of_records(dev: &Device) -> Result<()> {
    let words = float_words();
    let whole = stable_order(64, |i| (words[i] % 3, float_order(words[i] >> 16, 16)));
    check!(dev, cub_sorts::sort_records_32, 32, &words, 0, [whole]);
    // Each digit of this sort lies across the fields' border, or the key's end.
    let by_sign = stable_order(64, |i| (words[i] % 3, float_order(words[i] >> 16, 16) >= 0));
    check!(dev, cub_sorts::sort_records_32, 32, &words, 15, [by_sign]);
    Ok(())
}

fn merge_sorts(dev: &Device) -> Result<()> {
    let words = words();
    let mut in_warps = words[..192].to_vec();
    for tile in in_warps.chunks_mut(24) {
        tile.sort_by_key(|word| word >> 28);
    }
    for valid in [1, 50, 97, 192] {
        let places = stable_order(valid as u32, |i| words[i] >> 28);
        let rows = [padded(&places, 192, valid, 0), in_warps.clone()];
        check!(dev, cub_sorts::merge_tiles_64, 64, &words, valid, rows);
    }
    Ok(())
}

fn hipcub_follows_the_wave(dev: &Device) -> Result<()> {
    let words = words();
    let wave = dev.wave_size() as usize;
    let in_waves = row(128, |i| compose(&words[i - i % wave..=i]));
    let rows = [
        vec![wave as u32; 160],
        padded(&in_waves, 160, 128, 0),
        first(160, compose(&words[..160])),
        row(320, |i| sum(&words[..i])),
    ];
    check!(dev, hipcub_waves::waves_160, 160, &words, 0, rows);
    Ok(())
}
