//! The language, and `core`.

#![no_std]

use gpu_kernel::{Float, Output, bf16, f16, global_id, kernel};

#[path = "language/features.rs"]
mod features;

#[kernel]
fn evaluate(out: Output<[u128; features::COUNT]>, seeds: &[u64]) {
    if let Some(out) = out.own() {
        *out = features::all(seeds[global_id()]);
    }
}

/// Multiplies each value by `by`, and by the factor that gpu.toml defines.
#[kernel]
fn scale<T: Float>(values: Output<T>, by: T) {
    const FACTOR: i32 = gpu_kernel::define!(FACTOR, 1);
    if let Some(value) = values.own() {
        *value *= by * T::from_f32(FACTOR as f32);
    }
}

mod inner {
    use gpu_kernel::{Output, kernel};

    #[kernel(max_threads = 8 * N)]
    pub fn sum_of<'a, const N: usize>(out: Output<'a, u32>, rows: &'a [[u32; N]]) {
        out.strided()
            .for_each(|(i, out)| *out = rows[i].iter().sum());
    }

    #[kernel]
    fn nothing() {}
}

/// How two numbers are combined.
#[derive(Clone, Copy)]
#[repr(i8)]
pub enum Mode {
    /// Their sum.
    Add = -1,
    /// Their product.
    Multiply = 4,
}

/// rustc chooses its layout.
pub struct Step {
    is_on: bool,
    operand: u128,
    mode: Mode,
    bias: (u8, f32),
}

#[kernel]
fn apply(out: Output<u128>, steps: [Step; 2], (low, high): (u8, u64)) {
    let Some(out) = out.own() else { return };
    for step in steps.iter().filter(|step| step.is_on) {
        *out = match step.mode {
            Mode::Add => *out + step.operand,
            Mode::Multiply => *out * step.operand,
        } + u128::from(step.bias.0)
            + step.bias.1 as u128;
    }
    *out += u128::from(low) + u128::from(high);
}

/// A product and a sum, first apart and then fused.
#[kernel]
fn products(out: Output<[f32; 2]>, a: f32, b: f32, c: f32) {
    if let Some(out) = out.own() {
        *out = [a * b + c, Float::mul_add(a, b, c)];
    }
}

#[kernel]
fn math(singles: Output<[f32; 8]>, doubles: Output<[f64; 8]>, x: &[f64]) {
    fn each<T: Float>(x: T) -> [T; 8] {
        let ((sine, cosine), half) = (x.sin_cos(), T::from_f32(0.5));
        let round_trip = (x * half).erf().erf_inv();
        [
            x.sqrt(),
            x.exp(),
            x.ln(),
            sine,
            cosine,
            x.powi(-3),
            x.atan2(half),
            round_trip,
        ]
    }
    if let (Some(singles), Some(doubles)) = (singles.own(), doubles.own()) {
        (*singles, *doubles) = (each(x[global_id()] as f32), each(x[global_id()]));
    }
}

#[kernel]
fn halves(out: Output<(f16, bf16)>, x: &[f32]) {
    fn mixed<T: Float>(x: f32) -> T {
        T::from_f32(x).mul_add(T::from_f64(0.3), -T::ONE) / T::from_f32(3.0)
    }
    if let Some(out) = out.own() {
        *out = (mixed(x[global_id()]), mixed(x[global_id()]));
    }
}
