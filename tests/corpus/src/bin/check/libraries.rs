//! Our own kernels in `kernels/`, on the real CCCL, CUTLASS and Eigen.

use gpu_runtime::{Launch, Module};

use crate::bench::{Bench, Case, Outcome, arguments};
use crate::kernels as k;

pub const CASES: &[Case] = &[
    |b| cccl(b, &k::cccl_2::MODULE),
    |b| cccl(b, &k::cccl_3::MODULE),
    |b| cute(b, &k::cutlass::MODULE),
    |b| eigen(b, &k::eigen::MODULE),
];

fn cccl(b: &Bench, module: &'static Module) -> Outcome {
    let (block, one) = (Launch::new(1, 128), Launch::new(1, 1));
    let (mut x, mut x_buffer) = b.random::<f32>(512, -1.0, 1.0)?;
    let mut total = b.dev.zeros::<f32>(1)?;
    // SAFETY: it reads one value for each thread.
    unsafe {
        b.run(
            module,
            "block_sum",
            block,
            arguments![&x_buffer, &mut total],
        )?
    };
    b.compare(&total, [x[..128].iter().sum()], 64.0)?;

    // SAFETY: each thread takes four values.
    unsafe { b.run(module, "block_sort", block, arguments![&mut x_buffer])? };
    x.sort_by(f64::total_cmp);
    b.compare(&x_buffer, x, 0.0)?;

    let mut numbers = b.dev.upload(&Vec::from_iter(0..128))?;
    // SAFETY: each thread takes one value.
    unsafe { b.run(module, "block_scan", block, arguments![&mut numbers])? };
    let sums = (0..128).map(|n: i32| n * (n - 1) / 2);
    b.require(numbers.to_vec()?.into_iter().eq(sums), || {
        "wrong sums".into()
    })?;

    let mut counts = b.dev.zeros::<i32>(2)?;
    // SAFETY: it writes two values.
    unsafe { b.run(module, "count_arrivals", block, arguments![&mut counts])? };
    b.require(counts.to_vec()? == [128; 2], || "not all arrived".into())?;

    let mut parts = b.dev.upload(&[3.0_f32, 4.0])?;
    // SAFETY: it reads and writes two values.
    unsafe { b.run(module, "magnitudes", one, arguments![&mut parts])? };
    b.compare(&parts, [5.0, 5.0], 2.0)?;

    let mut list = b.dev.upload(&[9, 2, 7, 4, 0])?;
    // SAFETY: it sorts four values, and writes one after them.
    unsafe { b.run(module, "rank_of", one, arguments![&mut list, 4_i32, 8_i32])? };
    b.require(list.to_vec()? == [2, 4, 7, 9, 3], || "wrong order".into())
}

fn cute(b: &Bench, module: &'static Module) -> Outcome {
    let (x, x_buffer) = b.random::<f32>(32 * 32, -1.0, 1.0)?;
    let mut out = b.dev.zeros::<f32>(32 * 32)?;
    // SAFETY: both hold 32 by 32 values.
    unsafe {
        b.run(
            module,
            "transpose",
            Launch::new(1, 256),
            arguments![&x_buffer, &mut out],
        )?
    };
    b.compare(&out, (0..32 * 32).map(|i| x[i % 32 * 32 + i / 32]), 0.0)?;

    // Small whole numbers, which `half` holds exactly.
    let numbers =
        |count, period| Vec::from_iter((0..count).map(|i: i16| f32::from(i % period - 3)));
    let (left, right) = (numbers(16 * 16, 7), numbers(8 * 16, 11));
    let (left_buffer, right_buffer) = (b.dev.upload(&left)?, b.dev.upload(&right)?);
    let mut product = b.dev.zeros::<f32>(16 * 8)?;
    let arguments = arguments![&left_buffer, &right_buffer, &mut product];
    // SAFETY: the sizes are the kernel's own.
    unsafe { b.run(module, "tile_product", Launch::new(1, 32), arguments)? };
    let term = |i: usize, j: usize| f64::from(left[i / 8 * 16 + j] * right[i % 8 * 16 + j]);
    b.compare(
        &product,
        (0..16 * 8).map(|i| (0..16).map(|j| term(i, j)).sum()),
        0.0,
    )
}

fn eigen(b: &Bench, module: &'static Module) -> Outcome {
    let one = Launch::new(1, 1);
    let columns = b
        .dev
        .upload(&[2.0_f32, 0.0, 1.0, 1.0, 3.0, 0.0, 0.0, 1.0, 4.0])?;
    let (sums, mut x) = (b.dev.upload(&[4.0_f32, 9.0, 13.0])?, b.dev.zeros::<f32>(3)?);
    // SAFETY: a matrix of three by three, and two vectors.
    unsafe { b.run(module, "solve", one, arguments![&columns, &sums, &mut x])? };
    b.compare(&x, [1.0, 2.0, 3.0], 8.0)?;

    // A quarter turn about z.
    let axes = [2.0, 0.0, 0.0, 0.0, 5.0, 0.0];
    let mut vectors = b.dev.upload(&[&[1.0, 2.0, 3.0], &axes[..]].concat())?;
    let angle = std::f64::consts::FRAC_PI_2;
    // SAFETY: it takes three vectors.
    unsafe { b.run(module, "turn", one, arguments![&mut vectors, angle])? };
    b.compare(&vectors, [-2.0, 1.0, 3.0].into_iter().chain(axes), 8.0)?;

    let (x, mut x_buffer) = b.random::<f32>(4, -2.0, 2.0)?;
    // SAFETY: it takes four values.
    unsafe { b.run(module, "softmax", one, arguments![&mut x_buffer])? };
    let sum: f64 = x.iter().map(|x| x.exp()).sum();
    b.compare(&x_buffer, x.iter().map(|x| x.exp() / sum), 8.0)
}
