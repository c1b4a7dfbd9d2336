//! Every form of CUB's collectives and Thrust's algorithms, against what the real libraries gave.
//!
//! `python3 benches/nvcc --agreement` writes the digests, on a GPU.

use conformance_libraries::kernels::{cub_sweep, thrust_sweep};
use gpu_runtime::{Device, Launch, Result};

cases![cub, thrust];

const WORDS: u32 = 1 << 16;

fn scrambled(index: u32) -> u32 {
    let word = (index + 1).wrapping_mul(2654435761);
    let word = (word ^ word >> 15).wrapping_mul(1103515245);
    word ^ word >> 13
}

fn input(index: u32) -> u32 {
    let word = scrambled(index);
    let special = [0, 0x7f80_0000, 0x7c00_0000, 0x7fff_0000][word as usize % 4];
    match (word >> 8) % 4 {
        0 => special | word & 1 << 31,
        _ => word,
    }
}

fn digest(results: &[u32]) -> String {
    let terms = (0..)
        .zip(results)
        .map(|(i, word)| word.wrapping_mul(scrambled(i) | 1));
    format!("{:08x}", terms.fold(0, u32::wrapping_add))
}

/// Each size that the kernel was given, and the digest of its results.
fn recorded(kernel: &str) -> impl Iterator<Item = (i32, &'static str)> {
    let mut lines = include_str!("../../kernels/cccl_sweep/nvcc.txt").lines();
    let line = lines.find_map(|line| line.strip_prefix(&format!("{kernel} ")));
    line.expect(kernel).split(' ').map(|run| {
        let (size, digest) = run.split_once(':').unwrap();
        (size.parse().unwrap(), digest)
    })
}

macro_rules! check {
    ($dev:expr, $module:ident: $($kernel:ident),*) => {{
        let words = $dev.upload(&Vec::from_iter((0..WORDS).map(input)))?;
        assert_eq!($module::MODULE.kernels().count(), [$(stringify!($kernel)),*].len());
        $(
            let name = stringify!($kernel);
            let threads: u32 = name.rsplit('_').next().unwrap().parse().unwrap();
            for (size, expected) in recorded(name) {
                let mut out = $dev.zeros::<u32>(WORDS as usize)?;
                // SAFETY: the block is the kernel's, and none reads or writes more than `WORDS`.
                unsafe { $module::$kernel($dev, Launch::new(1, threads), &words, &mut out, size)? };
                assert_eq!(digest(&out.to_vec()?), expected, "{name}, given {size}");
            }
        )*
        Ok(())
    }};
}

fn cub(dev: &Device) -> Result<()> {
    check!(dev, cub_sweep:
        folds_1, folds_20, folds_32, folds_33, folds_128, folds_333, warps_32, odd_warp_13,
        exchanges_96, exchanges_16, neighbours_40, radix_sorts_70, radix_sorts_1, radix_ranks_32,
        utilities_32
    )
}

fn thrust(dev: &Device) -> Result<()> {
    check!(dev, thrust_sweep:
        searching_1, transforming_1, folding_1, filtering_1, merging_1, distributions_256
    )
}
