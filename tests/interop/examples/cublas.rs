//! A dense layer: cuBLAS multiplies, and our kernel adds the bias, on one stream with no copy.

use cudarc::cublas::{CudaBlas, Gemm, GemmConfig, sys::cublasOperation_t::CUBLAS_OP_N};
use cudarc::driver::CudaContext;
use gpu_runtime::{Launch, cudarc_0_19};
use interop_tests::kernels::layers;

const N: usize = 256;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // cudarc panics without a driver, so ask first.
    gpu_runtime::Device::open("cuda:0")?;
    let theirs = CudaContext::new(0)?.new_stream()?;
    let blas = CudaBlas::new(theirs.clone())?;
    let stream = cudarc_0_19::adopt_stream(&theirs)?;

    // Small integers, whose sums are exact.
    let values = |len, period| {
        (0..len)
            .map(|i| (i % period) as f32 - 3.0)
            .collect::<Vec<_>>()
    };
    let (weights, input, bias) = (values(N * N, 7), values(N * N, 5), values(N, 11));

    // The weights and the bias are cudarc's, and the activations are ours.
    let (their_weights, their_bias) = (theirs.clone_htod(&weights)?, theirs.clone_htod(&bias)?);
    let our_input = stream.upload(&input)?;
    let mut output = stream.zeros::<f32>(N * N)?;

    let n = N as i32;
    let config = GemmConfig {
        transa: CUBLAS_OP_N,
        transb: CUBLAS_OP_N,
        m: n,
        n,
        k: n,
        alpha: 1.0,
        lda: n,
        ldb: n,
        beta: 0.0,
        ldc: n,
    };
    cudarc_0_19::lend(&stream, &our_input, |input| {
        cudarc_0_19::lend_mut(&stream, &mut output, |output| {
            // SAFETY: the matrices are all N by N.
            unsafe { blas.gemm(config, &their_weights, input, output) }
        })
    })???;
    // SAFETY: the output is N by N, and the bias has N elements.
    unsafe {
        layers::bias_relu(
            &stream,
            Launch::for_len(N * N),
            &mut output,
            &their_bias,
            n,
            n * n,
        )?;
    }

    for (i, value) in output.to_vec()?.into_iter().enumerate() {
        let (row, column) = (i % N, i / N);
        let product: f32 = (0..N)
            .map(|k| weights[k * N + row] * input[column * N + k])
            .sum();
        assert_eq!(value, (product + bias[row]).max(0.0));
    }
    println!("{N} x {N} on {}: as on the host", stream.device());
    Ok(())
}
