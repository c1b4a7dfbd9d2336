//! mistral.rs's Marlin: a product with weights of 4 bits, by `cp.async`, `ldmatrix` and `mma`.
//!
//! The weights start in the format of GPTQ or AWQ, and the crate's own kernels repack them.

use gpu_runtime::bytemuck::{self, Pod};
use gpu_runtime::{Buffer, Int4, Launch};
use half::f16;

use crate::bench::{Bench, Case, Outcome, arguments};
use crate::kernels as k;
use crate::real::Real;

pub const CASES: &[Case] = &[
    |b| Product::new("gptq_f16", 13, 128, 256, DEPTH).check::<f16>(b),
    #[cfg(feature = "full")]
    |b| Product::new("gptq_bf16", 30, 256, 256, 128).check::<half::bf16>(b),
    #[cfg(feature = "full")]
    |b| Product::new("awq_f16", 41, 128, 128, 64).check::<f16>(b),
    #[cfg(feature = "full")]
    |b| Product::new("awq_bf16", 64, 64, 128, 128).check::<half::bf16>(b),
];

const COLUMNS: usize = 256;
const DEPTH: usize = 768;
const SHARED_BYTES: usize = 96 << 10;
/// Which of eight numbers goes in each nibble of a word, for AWQ and for Marlin's zero points.
const INTERLEAVED: [usize; 8] = [0, 2, 4, 6, 1, 3, 5, 7];

/// One instance in the manifest.
struct Product {
    name: &'static str,
    rows: usize,
    tile_columns: usize,
    threads: u32,
    /// How many weights of a column share a scale.
    group: usize,
}

fn pack(nibble: impl Fn(usize) -> u8) -> u32 {
    (0..8).map(|i| u32::from(nibble(i)) << (4 * i)).sum()
}

/// The same bytes as other values. Marlin takes everything as `int4`.
fn regroup<A: Pod, B: Pod>(values: impl IntoIterator<Item = A>) -> Vec<B> {
    let values = Vec::from_iter(values);
    let pieces = bytemuck::cast_slice::<A, u8>(&values).chunks(size_of::<B>());
    pieces.map(bytemuck::pod_read_unaligned).collect()
}

fn upload<T: Pod>(b: &Bench, values: impl IntoIterator<Item = T>) -> Outcome<Buffer<Int4>> {
    let words = regroup(values).into_iter();
    let vectors = words.map(|[x, y, z, w]: [i32; 4]| Int4 { x, y, z, w });
    Ok(b.dev.upload(&Vec::from_iter(vectors))?)
}

impl Product {
    fn new(
        name: &'static str,
        rows: usize,
        tile_columns: usize,
        threads: u32,
        group: usize,
    ) -> Self {
        Self {
            name,
            rows,
            tile_columns,
            threads,
            group,
        }
    }

    fn is_awq(&self) -> bool {
        self.name.starts_with("awq")
    }

    /// Which scale or zero point Marlin expects at this place.
    fn permuted(&self, place: usize) -> usize {
        match self.group {
            DEPTH => place / 32 * 32 + place % 32 / 8 * 2 + place % 8 / 2 * 8 + place % 2,
            _ => place / 64 * 64 + place % 64 / 8 + place % 8 * 8,
        }
    }

    /// `weights` has a row for each step of the depth.
    fn repack(&self, b: &Bench, weights: &[u8]) -> Outcome<Buffer<Int4>> {
        let word = |at: usize| match self.is_awq() {
            true => pack(|i| weights[8 * at + INTERLEAVED[i]]),
            false => pack(|i| weights[(at / COLUMNS * 8 + i) * COLUMNS + at % COLUMNS]),
        };
        let packed = b
            .dev
            .upload(&Vec::from_iter((0..weights.len() / 8).map(word)))?;
        let mut out = b.dev.zeros::<u32>(packed.len())?;
        let (module, launch) = (
            &k::marlin_repack::MODULE,
            Launch::new(3, 256).shared_bytes(32 << 10),
        );
        let (depth, columns) = (DEPTH as i32, COLUMNS as i32);
        // SAFETY: both buffers hold a nibble for each weight.
        unsafe {
            if self.is_awq() {
                let arguments = arguments![&packed, &mut out, depth, columns];
                b.run(
                    module,
                    "awq_marlin_repack_kernel<256, 4>",
                    launch,
                    arguments,
                )?;
            } else {
                let arguments = arguments![&packed, null<u32>, &mut out, depth, columns];
                b.run(
                    module,
                    "gptq_marlin_repack_kernel<256, 4, false>",
                    launch,
                    arguments,
                )?;
            }
        }
        upload(b, out.to_vec()?)
    }

    fn check<T: Real + Pod>(&self, b: &Bench) -> Outcome {
        let nibbles = |count| Vec::from_iter(b.random_bytes(count).iter().map(|it| it & 15));
        let (weights, groups) = (nibbles(DEPTH * COLUMNS), DEPTH / self.group);
        let zeros = match self.is_awq() {
            true => nibbles(groups * COLUMNS),
            false => vec![8; groups * COLUMNS],
        };
        let (scales, _) = b.random::<T>(groups * COLUMNS, 0.05, 0.2)?;
        let (a, _) = b.random::<T>(self.rows * DEPTH, -1.0, 1.0)?;

        let scale = |at| T::from_f64(scales[self.permuted(at)]);
        let zero_points = |at: usize| pack(|i| zeros[self.permuted(8 * at + INTERLEAVED[i])]);
        let scale_buffer = upload(b, (0..scales.len()).map(scale))?;
        let a_buffer = upload(b, a.iter().map(|x| T::from_f64(*x)))?;
        let zero_buffer = upload(b, (0..zeros.len() / 8).map(zero_points))?;
        let repacked = self.repack(b, &weights)?;
        let mut c = b.dev.zeros::<Int4>(self.rows * COLUMNS / 8)?;
        // With a block for each tile, none waits for another.
        let tiles = COLUMNS / self.tile_columns;
        let mut locks = b.dev.zeros::<i32>(tiles)?;
        let launch = Launch::new(tiles as u32, self.threads).shared_bytes(SHARED_BYTES);
        let arguments = arguments![
            &a_buffer,
            &repacked,
            &mut c,
            &scale_buffer,
            &zero_buffer,
            null<i32>,
            self.rows as i32,
            COLUMNS as i32,
            DEPTH as i32,
            groups as i32,
            &mut locks
        ];
        // SAFETY: the sizes are the buffers' own, and the block has the instance's size.
        unsafe { b.run(&k::marlin::MODULE, self.name, launch, arguments)? };

        let term = |row: usize, column: usize, step: usize| {
            let group = step / self.group * COLUMNS + column;
            let weight = f64::from(weights[step * COLUMNS + column]) - f64::from(zeros[group]);
            a[row * DEPTH + step] * weight * scales[group]
        };
        let sum = |at: usize| {
            (0..DEPTH)
                .map(|step| term(at / COLUMNS, at % COLUMNS, step))
                .sum()
        };
        let words = c.to_vec()?.into_iter().map(|it| [it.x, it.y, it.z, it.w]);
        let c = b.dev.upload(&regroup::<_, T>(words))?;
        b.compare(&c, (0..self.rows * COLUMNS).map(sum), 1.5)
    }
}
