//! The math library as methods.

use crate::half::{bf16, f16};
use core::fmt::{Debug, Display};
use core::iter::{Product, Sum};
use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, Sub, SubAssign};
use gpu_abi::element::Element;

/// Calls a function of the device library by its name in C++. On the host, `libm` takes the C
/// library's function of that name, `none` panics, and anything else is a closure to call.
macro_rules! call {
    ($name:expr, $suffix:literal, $host:tt, ($($value:ident: $ty:ty),*) -> $result:ty) => {{
        #[cfg(gpu_device)]
        unsafe extern "C" {
            // gpu-build defines it by what stands between the dots.
            #[link_name = concat!("gpu.calls.", $name, ".", $suffix)]
            safe fn function($($value: $ty),*) -> $result;
        }
        #[cfg(not(gpu_device))]
        let function: fn($($ty),*) -> $result = $crate::float::call!(@host $host, concat!($name, $suffix), ($($value: $ty),*) -> $result);
        function($($value),*)
    }};
    (@host libm, $symbol:expr, ($($value:ident: $ty:ty),*) -> $result:ty) => {{
        unsafe extern "C" {
            #[link_name = $symbol]
            safe fn in_libm($($value: $ty),*) -> $result;
        }
        |$($value),*| in_libm($($value),*)
    }};
    (@host none, $symbol:expr, ($($value:ident: $ty:ty),*) -> $result:ty) => {
        |$(_: $ty),*| $crate::primitives::not_on_host()
    };
    (@host ($closure:expr), $($rest:tt)*) => { $closure };
}
pub(crate) use call;

mod sealed {
    pub trait Sealed {}
}

macro_rules! library {
    ($($method:ident($($operand:ident),*) = $name:literal or $host:tt, $text:literal;)*) => {
        /// `f32`, `f64`, [`struct@f16`] and [`bf16`], with the math functions that `core` lacks.
        ///
        /// The methods have the names that `std` gives them. On a device they are those of C++
        /// kernels, with the same accuracy, and they follow `math` and `fast-math` in `gpu.toml`.
        /// The 16-bit types compute in `f32` and round the result.
        ///
        /// On the host they come from the C library, so the last bit can differ. Those that it lacks
        /// say so, and panic there.
        pub trait Float:
            sealed::Sealed + Element + Default + PartialOrd + Debug + Display + Sum + Product
            + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
            + Rem<Output = Self> + Neg<Output = Self> + AddAssign + SubAssign + MulAssign + DivAssign
        {
            /// 0.
            const ZERO: Self;
            /// 1.
            const ONE: Self;
            /// Infinity.
            const INFINITY: Self;

            /// The nearest value, with ties to even.
            fn from_f32(value: f32) -> Self;
            /// The nearest value, with ties to even.
            fn from_f64(value: f64) -> Self;
            /// The nearest `f32`, which is exact except for an `f64`.
            fn to_f32(self) -> f32;
            /// The same value.
            fn to_f64(self) -> f64;
            /// `self * a + b`, rounded once. It is one instruction, where `*` and `+` are two.
            fn mul_add(self, a: Self, b: Self) -> Self;
            /// Without its sign.
            fn abs(self) -> Self;
            /// The lesser, or the one that is not NaN.
            fn min(self, other: Self) -> Self;
            /// The greater, or the one that is not NaN.
            fn max(self, other: Self) -> Self;
            /// Whether it is NaN.
            fn is_nan(self) -> bool;
            /// The sine and the cosine, for less than the cost of both.
            fn sin_cos(self) -> (Self, Self);

            /// To a whole power, by repeated multiplication.
            #[inline]
            fn powi(self, exponent: i32) -> Self {
                let (mut product, mut base, mut bits) = (Self::ONE, self, exponent.unsigned_abs());
                while bits != 0 {
                    if bits & 1 != 0 {
                        product *= base;
                    }
                    (base, bits) = (base * base, bits >> 1);
                }
                if exponent < 0 { Self::ONE / product } else { product }
            }

            /// What is left beside [`trunc`](Self::trunc).
            #[inline]
            fn fract(self) -> Self {
                self - self.trunc()
            }

            $(#[doc = $text] fn $method(self, $($operand: Self),*) -> Self;)*
        }

        library!(@wide f32 "f" $($method($($operand),*) $name $host)*);
        library!(@wide f64 "" $($method($($operand),*) $name $host)*);
        library!(@narrow f16 $($method($($operand),*))*);
        library!(@narrow bf16 $($method($($operand),*))*);
    };
    (@wide $ty:ident $suffix:literal $($method:ident($($operand:ident),*) $name:literal $host:tt)*) => {
        impl sealed::Sealed for $ty {}
        impl Float for $ty {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const INFINITY: Self = $ty::INFINITY;

            #[inline] fn from_f32(value: f32) -> Self { value as _ }
            #[inline] fn from_f64(value: f64) -> Self { value as _ }
            #[inline] fn to_f32(self) -> f32 { self as _ }
            #[inline] fn to_f64(self) -> f64 { self as _ }
            #[inline] fn abs(self) -> Self { self.abs() }
            #[inline] fn min(self, other: Self) -> Self { self.min(other) }
            #[inline] fn max(self, other: Self) -> Self { self.max(other) }
            #[inline] fn is_nan(self) -> bool { self.is_nan() }

            #[inline]
            fn mul_add(self, a: Self, b: Self) -> Self {
                let x = self;
                call!("fma", $suffix, libm, (x: $ty, a: $ty, b: $ty) -> $ty)
            }

            #[inline]
            fn sin_cos(self) -> (Self, Self) {
                let (x, mut both) = (self, (0.0, 0.0));
                let (sine, cosine) = (&mut both.0, &mut both.1);
                call!(
                    "sincos", $suffix, (|x, sine, cosine| (*sine, *cosine) = (Float::sin(x), Float::cos(x))),
                    (x: $ty, sine: &mut $ty, cosine: &mut $ty) -> ()
                );
                both
            }

            $(
                #[inline]
                fn $method(self, $($operand: Self),*) -> Self {
                    let x = self;
                    call!($name, $suffix, $host, (x: $ty $(, $operand: $ty)*) -> $ty)
                }
            )*
        }
    };
    (@narrow $ty:ident $($method:ident($($operand:ident),*))*) => {
        impl sealed::Sealed for $ty {}
        impl Float for $ty {
            const ZERO: Self = $ty::ZERO;
            const ONE: Self = $ty::ONE;
            const INFINITY: Self = $ty::INFINITY;

            #[inline] fn from_f32(value: f32) -> Self { Self::from_f32(value) }
            #[inline] fn from_f64(value: f64) -> Self { Self::from_f64(value) }
            #[inline] fn to_f32(self) -> f32 { self.to_f32() }
            #[inline] fn to_f64(self) -> f64 { self.to_f32().into() }
            #[inline] fn mul_add(self, a: Self, b: Self) -> Self { self.fused(a, b) }
            #[inline] fn abs(self) -> Self { Self::from_bits(self.to_bits() & 0x7fff) }
            #[inline] fn min(self, other: Self) -> Self { Self::from_f32(self.to_f32().min(other.to_f32())) }
            #[inline] fn max(self, other: Self) -> Self { Self::from_f32(self.to_f32().max(other.to_f32())) }
            #[inline] fn is_nan(self) -> bool { self.abs().to_bits() > Self::INFINITY.to_bits() }
            #[inline] fn powi(self, exponent: i32) -> Self { Self::from_f32(Float::powi(self.to_f32(), exponent)) }

            #[inline]
            fn sin_cos(self) -> (Self, Self) {
                let (sine, cosine) = Float::sin_cos(self.to_f32());
                (Self::from_f32(sine), Self::from_f32(cosine))
            }

            $(
                #[inline]
                fn $method(self, $($operand: Self),*) -> Self {
                    Self::from_f32(Float::$method(self.to_f32(), $($operand.to_f32()),*))
                }
            )*
        }
    };
}

library! {
    floor() = "floor" or libm, "The greatest whole number that is not greater.";
    ceil() = "ceil" or libm, "The least whole number that is not less.";
    round() = "round" or libm, "The nearest whole number, with ties away from 0.";
    round_ties_even() = "rint" or libm, "The nearest whole number, with ties to even.";
    trunc() = "trunc" or libm, "Without its fraction.";
    sqrt() = "sqrt" or libm, "The square root.";
    rsqrt() = "rsqrt" or (|x| 1.0 / Float::sqrt(x)), "One over the square root, which is quicker than the root itself.";
    cbrt() = "cbrt" or libm, "The cube root.";
    hypot(other) = "hypot" or libm, "The square root of the sum of the squares.";
    exp() = "exp" or libm, "e to this power.";
    exp2() = "exp2" or libm, "2 to this power.";
    exp10() = "exp10" or (|x| Float::powf(10.0, x)), "10 to this power.";
    exp_m1() = "expm1" or libm, "e to this power, less 1.";
    powf(exponent) = "pow" or libm, "To a power.";
    ln() = "log" or libm, "The natural logarithm.";
    ln_1p() = "log1p" or libm, "The natural logarithm of 1 more.";
    log2() = "log2" or libm, "The logarithm to base 2.";
    log10() = "log10" or libm, "The logarithm to base 10.";
    sin() = "sin" or libm, "The sine, of radians.";
    cos() = "cos" or libm, "The cosine, of radians.";
    tan() = "tan" or libm, "The tangent, of radians.";
    sin_pi() = "sinpi" or none, "The sine of π times this. The host lacks it.";
    cos_pi() = "cospi" or none, "The cosine of π times this. The host lacks it.";
    asin() = "asin" or libm, "The inverse sine.";
    acos() = "acos" or libm, "The inverse cosine.";
    atan() = "atan" or libm, "The inverse tangent.";
    atan2(x_part) = "atan2" or libm, "The angle of the point with this y and that x.";
    sinh() = "sinh" or libm, "The hyperbolic sine.";
    cosh() = "cosh" or libm, "The hyperbolic cosine.";
    tanh() = "tanh" or libm, "The hyperbolic tangent.";
    asinh() = "asinh" or libm, "The inverse hyperbolic sine.";
    acosh() = "acosh" or libm, "The inverse hyperbolic cosine.";
    atanh() = "atanh" or libm, "The inverse hyperbolic tangent.";
    erf() = "erf" or libm, "The error function.";
    erfc() = "erfc" or libm, "1 less the error function.";
    erfcx() = "erfcx" or none, "`erfc` times e to the square. The host lacks it.";
    erf_inv() = "erfinv" or none, "The inverse of `erf`. The host lacks it.";
    erfc_inv() = "erfcinv" or none, "The inverse of `erfc`. The host lacks it.";
    norm_cdf() = "normcdf" or none, "The standard normal distribution function. The host lacks it.";
    norm_cdf_inv() = "normcdfinv" or none, "The inverse of `norm_cdf`. The host lacks it.";
    gamma() = "tgamma" or libm, "The gamma function.";
    ln_abs_gamma() = "lgamma" or libm, "The natural logarithm of the gamma function's size.";
    bessel_j0() = "j0" or none, "The Bessel function of the first kind and order 0. The host lacks it.";
    bessel_j1() = "j1" or none, "The same of order 1. The host lacks it.";
    bessel_y0() = "y0" or none, "The Bessel function of the second kind and order 0. The host lacks it.";
    bessel_y1() = "y1" or none, "The same of order 1. The host lacks it.";
    bessel_i0() = "cyl_bessel_i0" or none, "The modified Bessel function of the first kind and order 0. The host lacks it.";
    bessel_i1() = "cyl_bessel_i1" or none, "The same of order 1. The host lacks it.";
}
