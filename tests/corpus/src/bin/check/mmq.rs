//! candle's products of quantised weights and quantised inputs, by `ldmatrix` and `mma` of bytes.

use gpu_runtime::Launch;

use crate::bench::{Bench, Case, Outcome, arguments};
use crate::ggml::Format;
use crate::kernels as k;

pub const CASES: &[Case] = &[
    |b| product(b, Format::Q4_0, 16, 256),
    |b| product(b, Format::Q5_1, 24, 150),
    |b| product(b, Format::Q8_0, 48, 100),
    |b| product(b, Format::Q4K, 8, 128),
    |b| product(b, Format::Q6K, 32, 128),
];

const DEPTH: usize = 512;
const TILE_ROWS: usize = 128;
/// Of 128 quantised inputs with their scales.
const INPUT_BLOCK_WORDS: usize = 36;

/// `tile_columns` is the instance's. The last tile lacks three.
fn product(b: &Bench, format: Format, tile_columns: usize, rows: usize) -> Outcome {
    let columns = 2 * tile_columns - 3;
    let x = b.exactly_quantisable(columns * DEPTH);
    let input = b.dev.upload(&x)?;
    // The product reads whole tiles.
    let mut quantised = b
        .dev
        .zeros::<i32>((columns * DEPTH / 128 + 128) * INPUT_BLOCK_WORDS)?;
    let layout = u32::from(!matches!(format, Format::Q8_0 | Format::Q6K));
    let name = format!("quantize_mmq_q8_1<(mmq_q8_1_ds_layout){layout}>");
    let (length, width) = (DEPTH as i64, columns as i32);
    let arguments = arguments![
        &input,
        null<i32>,
        &mut quantised,
        length,
        length,
        0_i64,
        0_i64,
        length,
        width,
        1
    ];
    // SAFETY: each block takes one column, and each thread four of its values.
    unsafe {
        b.run(
            &k::mmq_quantize::MODULE,
            &name,
            Launch::new(columns as u32, 128),
            arguments,
        )?
    };

    let (bytes, weights) = format.random(b, rows * DEPTH);
    let bytes = b
        .dev
        .upload(&Vec::from_iter(bytes.into_iter().map(u8::cast_signed)))?;
    let mut out = b.dev.zeros::<f32>(rows * columns)?;
    let (height, stride) = (rows as i32, (DEPTH / format.block_length()) as i32);
    let arguments = arguments![
        &bytes,
        &quantised,
        null<i32>,
        null<i32>,
        &mut out,
        null<f32>,
        DEPTH as i32,
        height,
        width,
        stride,
        width,
        height,
        1,
        1,
        0,
        0,
        0,
        1,
        1,
        0,
        0,
        0,
        width
    ];
    // With a block for each tile, none leaves a part of its sums to another kernel.
    let tiles = 2 * rows.div_ceil(TILE_ROWS) as u32;
    let launch = Launch::new(tiles, (32, 8)).shared_bytes(60 << 10);
    // SAFETY: the sizes are the buffers' own.
    unsafe { b.run(&k::mmq::MODULE, format.name(), launch, arguments)? };

    let dot = |row: &[f64], x: &[f32]| row.iter().zip(x).map(|(w, x)| w * f64::from(*x)).sum();
    let expected =
        (x.chunks(DEPTH)).flat_map(|x| weights.chunks(DEPTH).map(move |row| dot(row, x)));
    b.compare(&out, expected, 16.0)
}
