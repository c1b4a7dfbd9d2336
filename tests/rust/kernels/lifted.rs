//! Scalar functions that gpu.toml lifts to arrays.

#![no_std]
#![allow(dead_code, reason = "only gpu.toml names them")]

use core::ops::{Add, Mul};
use gpu_kernel::{Float, bf16, f16};

fn axpy<T: Add<Output = T> + Mul<Output = T>>(a: T, x: T, y: T) -> T {
    a * x + y
}

fn add<T: Add<Output = T>>(x: T, y: T) -> T {
    x + y
}

fn less(x: f64, y: f64) -> bool {
    x < y
}

fn shade(level: u8, gain: f32) -> f32 {
    f32::from(level) * gain
}

fn choose(first: bool, x: i16, y: i8) -> i16 {
    if first { x } else { y.into() }
}

/// Each type gives its own answer.
trait Kind {
    fn kind(self) -> i32;
}

macro_rules! kinds {
    ($($ty:ty: $answer:expr),*) => {$(
        impl Kind for $ty {
            fn kind(self) -> i32 {
                $answer(self)
            }
        }
    )*};
}
kinds!(i64: |_| 1, u64: |_| 2, f32: |_| 3, bf16: |x: bf16| x.to_f32() as i32);

fn kind(x: impl Kind) -> i32 {
    x.kind()
}

/// Neither commutative nor associative, so a reduction shows its exact tree.
fn mix<T: Into<u32> + TryFrom<u32> + Default>(x: T, y: T) -> T {
    let all_bits = u32::MAX >> (32 - 8 * size_of::<T>());
    let mixed = x.into().wrapping_mul(3).wrapping_add(y.into() ^ 5);
    T::try_from(mixed & all_bits).unwrap_or_default()
}

/// Takes `f32`, though gpu.toml does not list that.
fn sum<T: Float>(x: T, y: T) -> T {
    x + y
}

fn half_sum(x: f16, y: f16) -> f16 {
    x + y
}

/// Its partial results include every kind of NaN.
fn half_xor(x: f16, y: f16) -> f16 {
    f16::from_bits(x.to_bits() ^ y.to_bits())
}
