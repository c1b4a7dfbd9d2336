//! One kernel for each case, so that its assembly can be read on its own. Rust converts only when told to.

#![no_std]

use gpu_kernel::{kernel, thread_idx};

macro_rules! kernels {
    ($($name:ident: $function:ident($a:ty, $b:ty) -> $out:ty;)*) => {$(
        #[kernel]
        unsafe fn $name(a: *const $a, b: *const $b, out: *mut $out) {
            let i = thread_idx().x;
            // SAFETY: the launch has an element of each buffer for each thread.
            unsafe { *out.add(i) = (*a.add(i) as $out).$function(*b.add(i) as $out) };
        }
    )*};
}

kernels! {
    min_f64_f64: min(f64, f64) -> f64;
    min_f32_f64: min(f32, f64) -> f64;
    min_f64_f32: min(f64, f32) -> f64;
    min_f32_f32: min(f32, f32) -> f32;
    max_f64_f64: max(f64, f64) -> f64;
    max_f32_f64: max(f32, f64) -> f64;
    max_f64_f32: max(f64, f32) -> f64;
    max_f32_f32: max(f32, f32) -> f32;
    min_i32_u32: min(i32, u32) -> u32;
    max_i64_u32: max(i64, u32) -> i64;
    max_i32_f32: max(i32, f32) -> f32;
}
