//! Floats of 16 bits.

use crate::float::call;
use core::cmp::Ordering;
use core::fmt;
use core::iter::{Product, Sum};
use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, Sub, SubAssign};
use gpu_abi::element::Element;

/// `$format` is the device library's class for the type, and `$fraction` the bits after its point.
macro_rules! half {
    ($(#[$doc:meta])* $name:ident, $format:literal, $fraction:literal) => {
        $(#[$doc])*
        ///
        /// Its operators round each result to 16 bits. [`Float`](crate::Float) has its functions.
        /// The launching function takes the type of the same name from the `half` crate.
        #[allow(non_camel_case_types, reason = "it is named as the other floats are")]
        #[derive(Clone, Copy, Default)]
        #[repr(transparent)]
        pub struct $name(u16);

        // SAFETY: it is an integer.
        unsafe impl Element for $name {}

        impl $name {
            /// 0.
            pub const ZERO: Self = Self(0);
            /// 1.
            pub const ONE: Self = Self(0x3fff >> $fraction << $fraction);
            /// Infinity.
            pub const INFINITY: Self = Self(0x7fff >> $fraction << $fraction);

            /// The value with these bits.
            #[inline]
            pub const fn from_bits(bits: u16) -> Self {
                Self(bits)
            }

            /// Its bits.
            #[inline]
            pub const fn to_bits(self) -> u16 {
                self.0
            }

            /// The nearest value, with ties to even.
            #[inline]
            pub fn from_f32(value: f32) -> Self {
                Self(call!(
                    concat!($format, "::from_float"), "", (|it| software::narrow(it.into(), $fraction)),
                    (value: f32) -> u16
                ))
            }

            /// The nearest value, with ties to even.
            #[inline]
            pub fn from_f64(value: f64) -> Self {
                Self(call!(
                    concat!($format, "::from_double"), "", (|it| software::narrow(it, $fraction)),
                    (value: f64) -> u16
                ))
            }

            /// The same value.
            #[inline]
            pub fn to_f32(self) -> f32 {
                let bits = self.0;
                call!(
                    concat!($format, "::to_float"), "", (|it| software::widen(it, $fraction) as f32),
                    (bits: u16) -> f32
                )
            }

            #[inline]
            pub(crate) fn fused(self, a: Self, b: Self) -> Self {
                let (x, a, b) = (self.0, a.0, b.0);
                Self(call!(
                    concat!($format, "::fma"), "", (|x, a, b| software::fused([x, a, b], $fraction)),
                    (x: u16, a: u16, b: u16) -> u16
                ))
            }
        }

        half!(@operators $name: Add add AddAssign add_assign, Sub sub SubAssign sub_assign,
            Mul mul MulAssign mul_assign, Div div DivAssign div_assign, Rem rem);
        half!(@formats $name: Debug Display LowerExp UpperExp);

        impl Neg for $name {
            type Output = Self;
            #[inline]
            fn neg(self) -> Self {
                Self(self.0 ^ 0x8000)
            }
        }

        impl PartialEq for $name {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.to_f32() == other.to_f32()
            }
        }

        impl PartialOrd for $name {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                self.to_f32().partial_cmp(&other.to_f32())
            }
        }

        impl From<$name> for f32 {
            #[inline]
            fn from(value: $name) -> Self {
                value.to_f32()
            }
        }

        /// Accumulates in `f32`, and rounds once.
        impl Sum for $name {
            #[inline]
            fn sum<I: Iterator<Item = Self>>(values: I) -> Self {
                Self::from_f32(values.map(Self::to_f32).sum())
            }
        }

        /// Accumulates in `f32`, and rounds once.
        impl Product for $name {
            #[inline]
            fn product<I: Iterator<Item = Self>>(values: I) -> Self {
                Self::from_f32(values.map(Self::to_f32).product())
            }
        }
    };
    // An `f32` has enough bits that rounding twice gives the nearest result all the same.
    (@operators $name:ident: $($Trait:ident $method:ident $($Assign:ident $assign:ident)?),*) => {$(
        impl $Trait for $name {
            type Output = Self;
            #[inline]
            fn $method(self, other: Self) -> Self {
                Self::from_f32(self.to_f32().$method(other.to_f32()))
            }
        }
        $(impl $Assign for $name {
            #[inline]
            fn $assign(&mut self, other: Self) {
                *self = self.$method(other);
            }
        })?
    )*};
    (@formats $name:ident: $($Trait:ident)*) => {$(
        impl fmt::$Trait for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::$Trait::fmt(&self.to_f32(), f)
            }
        }
    )*};
}

half! {
    /// IEEE's half-precision float, with 5 bits of exponent and 10 of fraction.
    f16, "__gpu::Half", 10
}
half! {
    /// The upper half of an `f32`, with 8 bits of exponent and 7 of fraction.
    bf16, "__gpu::BFloat", 7
}

/// The conversions on the host, for a format with so many bits of fraction.
#[cfg(not(gpu_device))]
mod software {
    fn power_of_two(exponent: i32) -> f64 {
        f64::from_bits(((exponent + 1023) as u64) << 52)
    }

    fn bias(fraction: i32) -> i32 {
        (1 << (14 - fraction)) - 1
    }

    pub fn widen(bits: u16, fraction: i32) -> f64 {
        let (exponent, rest) = (
            i32::from(bits & 0x7fff) >> fraction,
            bits & ((1 << fraction) - 1),
        );
        let size = match exponent > 2 * bias(fraction) {
            true if rest == 0 => f64::INFINITY,
            true => f64::NAN,
            false => {
                let units = rest + (u16::from(exponent != 0) << fraction);
                f64::from(units) * power_of_two(exponent.max(1) - bias(fraction) - fraction)
            }
        };
        if bits & 0x8000 == 0 { size } else { -size }
    }

    pub fn narrow(value: f64, fraction: i32) -> u16 {
        if value.is_nan() {
            return 0x7fff;
        }
        let exponent = (value.abs().to_bits() >> 52) as i32 - 1023;
        let exponent = exponent.clamp(1 - bias(fraction), bias(fraction) + 1);
        let units = (value.abs() * power_of_two(fraction - exponent)).min(65536.0);
        // An `f64` of that size has no fraction, so the sum rounds.
        let units = (units + power_of_two(52) - power_of_two(52)) as i32;
        let size = ((exponent + bias(fraction) - 1) << fraction) + units;
        size.min(0x7fff >> fraction << fraction) as u16 | u16::from(value.is_sign_negative()) << 15
    }

    pub fn fused(operands: [u16; 3], fraction: i32) -> u16 {
        let [x, a, b] = operands.map(|bits| widen(bits, fraction));
        // The product is exact. If the sum is not, an odd last bit keeps it from seeming a tie.
        let (product, sum) = (x * a, x * a + b);
        let lost = (product - (sum - (sum - product))) + (b - (sum - product));
        let is_even = sum.to_bits() & 1 == 0;
        let sum = match lost.partial_cmp(&0.0) {
            Some(core::cmp::Ordering::Greater) if is_even => sum.next_up(),
            Some(core::cmp::Ordering::Less) if is_even => sum.next_down(),
            _ => sum,
        };
        narrow(sum, fraction)
    }
}
