//! candle's product for a mixture of experts, by WMMA.

use gpu_runtime::Launch;
use half::bf16;

use crate::bench::{Bench, Case, Outcome, arguments};
use crate::kernels::moe_wmma::MODULE;
use crate::real::Real;

const PREFILL: &str = "16, 16, 2";
const DECODE: &str = "8, 32, 1";

/// The instances for `half` are wrong under nvcc too: `from_float` takes a result's bits for a number.
pub const CASES: &[Case] = &[
    |b| product::<bf16>(b, PREFILL),
    |b| product::<bf16>(b, DECODE),
];

fn product<T: Real>(b: &Bench, shape: &str) -> Outcome {
    let (tokens, columns, depth) = (50_usize, 72_usize, 56);
    // One expert has more than a tile of tokens, and one has none.
    let offsets = [0, 37, 37, tokens as i32];
    let experts = offsets.len() - 1;
    let sorted = Vec::from_iter((0..tokens as i32).map(|place| place * 7 % tokens as i32));
    let (x, input) = b.random::<T>(tokens * depth, -1.0, 1.0)?;
    let (w, weights) = b.random::<T>(experts * columns * depth, -1.0, 1.0)?;
    let (shares, share_buffer) = b.random::<f32>(tokens, 0.5, 1.0)?;
    let (sorted_buffer, offset_buffer) = (b.dev.upload(&sorted)?, b.dev.upload(&offsets)?);
    let mut out = b.dev.zeros::<T>(tokens * columns)?;
    let arguments = arguments![
        &input,
        &weights,
        &sorted_buffer,
        &offset_buffer,
        &share_buffer,
        &mut out,
        experts as i32,
        1,
        tokens as i32,
        columns as i32,
        depth as i32
    ];
    let name = format!("vllm_rs::moe_gemm_grouped_kernel<{}, {shape}>", T::CPP);
    let grid = (experts as u32, columns.div_ceil(32) as u32);
    // SAFETY: the sizes are the buffers' own, and the launch is the crate's.
    unsafe {
        b.run(
            &MODULE,
            &name,
            Launch::new(grid, 128).shared_bytes(6 << 10),
            arguments,
        )?
    };

    let value = |at: usize| {
        let (token, column) = (at / columns, at % columns);
        let place = sorted.iter().position(|it| *it as usize == token).unwrap();
        let expert = offsets.partition_point(|start| *start as usize <= place) - 1;
        let term = |i| x[token * depth + i] * w[(expert * columns + column) * depth + i];
        shares[token] * (0..depth).map(term).sum::<f64>()
    };
    b.compare(&out, (0..tokens * columns).map(value), 1.0)
}
