//! candle's quantised blocks: a half scale, then 32 small integers.

use gpu_runtime::Launch;
use half::f16;

use crate::bench::{Bench, Case, Outcome, arguments};
use crate::ggml::Format;
use crate::kernels::candle_quantized::MODULE;
use crate::real::Real;

pub const CASES: &[Case] = &[dequantize::<f16>, dequantize::<f32>, matrix_times_vector];

const FORMATS: [Format; 2] = [Format::Q4_0, Format::Q8_0];

fn dequantize<T: Real>(b: &Bench) -> Outcome {
    for format in FORMATS {
        let name = format.name();
        let (bytes, values) = format.random(b, 21 * 32);
        let (input, mut output) = (b.dev.upload(&bytes)?, b.dev.zeros::<T>(values.len())?);
        let name = format!("dequantize_block_{name}_{}", T::NAME);
        // SAFETY: each thread block takes 8 of the 21 quantised blocks, and stops at the last.
        unsafe {
            b.run(
                &MODULE,
                &name,
                Launch::new(3, 32),
                arguments![&input, &mut output, 21],
            )?
        };
        b.compare(&output, values, 0.5)?;
    }
    Ok(())
}

/// Quantises the vector on the device, then multiplies with `__dp4a`.
fn matrix_times_vector(b: &Bench) -> Outcome {
    let (rows, columns) = (6, 512);
    let x = b.exactly_quantisable(columns);
    let (input, mut quantized) = (b.dev.upload(&x)?, b.dev.zeros::<u8>(columns / 32 * 36)?);
    let (width, height) = (columns as i32, rows as i32);
    // SAFETY: each 32 inputs become a block of 36 bytes.
    unsafe {
        b.run(
            &MODULE,
            "quantize_q8_1",
            Launch::new(2, 256),
            arguments![&input, &mut quantized, width, width],
        )?
    };

    for format in FORMATS {
        let name = format.name();
        let (bytes, weights) = format.random(b, rows * columns);
        let (matrix, mut y) = (b.dev.upload(&bytes)?, b.dev.zeros::<f32>(rows)?);
        let arguments = arguments![&matrix, &quantized, &mut y, width, height, width, height];
        // SAFETY: the sizes are the buffers' own, and each thread block takes one row.
        unsafe {
            b.run(
                &MODULE,
                &format!("mul_mat_vec_{name}_q8_1_cuda1"),
                Launch::new(rows as u32, (32, 4)),
                arguments,
            )?
        };
        let dot = |row: &[f64]| row.iter().zip(&x).map(|(w, &x)| w * f64::from(x)).sum();
        b.compare(&y, weights.chunks(columns).map(dot), 16.0)?;
    }
    Ok(())
}
