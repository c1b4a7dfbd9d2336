//! The types that an image may hold.

use crate::api::element::Element;
use crate::api::typed::vector::*;
use crate::model::texture::{Channel, Format};

/// One, two or four channels of `u8`, `i8`, `u16`, `i16`, `u32`, `i32`, `f16` or `f32`.
///
/// That is such a number, an array such as `[u8; 4]`, or a vector such as
/// [`Float4`](crate::Float4). The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "an image cannot hold `{Self}`",
    label = "not a texel",
    note = "a texel has 1, 2 or 4 channels of 8-bit, 16-bit or 32-bit integers, `f16` or `f32`"
)]
pub trait Texel: Element + HasFormat {}

/// It is `pub` so that it can seal [`Texel`]. No other crate can name it.
pub trait HasFormat {
    const FORMAT: Format;
}

macro_rules! texels {
    ($channel:ident: $($ty:ty = $channels:literal),*) => {$(
        impl HasFormat for $ty {
            const FORMAT: Format = Format { channel: Channel::$channel, channels: $channels };
        }
        #[diagnostic::do_not_recommend]
        impl Texel for $ty {}
    )*};
    ($($channel:ident $number:ty: $($vector:ty = $channels:literal),*;)*) => {$(
        texels!($channel: $number = 1, [$number; 1] = 1, [$number; 2] = 2, [$number; 4] = 4);
        texels!($channel: $($vector = $channels),*);
    )*};
}

texels! {
    U8 u8: UChar1 = 1, UChar2 = 2, UChar4 = 4;
    I8 i8: Char1 = 1, Char2 = 2, Char4 = 4;
    U16 u16: UShort1 = 1, UShort2 = 2, UShort4 = 4;
    I16 i16: Short1 = 1, Short2 = 2, Short4 = 4;
    U32 u32: UInt1 = 1, UInt2 = 2, UInt4 = 4;
    I32 i32: Int1 = 1, Int2 = 2, Int4 = 4;
    F32 f32: Float1 = 1, Float2 = 2, Float4 = 4;
}
#[cfg(feature = "half")]
texels! {
    F16 half::f16: Half2 = 2;
}
