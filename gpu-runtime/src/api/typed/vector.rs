//! CUDA's vector types, with its sizes and alignments.

use crate::api::element::Element;

macro_rules! vector {
    ($name:ident, $cpp:expr, $element:ty, $align:literal, $lanes:literal, $($field:ident)+) => {
        #[doc = concat!("CUDA's `", $cpp, "`.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(C, align($align))]
        pub struct $name {
            $(
                #[doc = concat!("The `", stringify!($field), "` lane.")]
                pub $field: $element,
            )+
        }

        impl From<[$element; $lanes]> for $name {
            #[inline]
            fn from([$($field),+]: [$element; $lanes]) -> Self {
                Self { $($field),+ }
            }
        }

        impl From<$name> for [$element; $lanes] {
            #[inline]
            fn from(vector: $name) -> Self {
                [$(vector.$field),+]
            }
        }

        const _: () = assert!(size_of::<$name>() == size_of::<[$element; $lanes]>());
        // SAFETY: it holds numbers only, and the assertion rules out padding.
        unsafe impl bytemuck::Zeroable for $name {}
        // SAFETY: as above.
        unsafe impl bytemuck::Pod for $name {}
        // SAFETY: as above.
        unsafe impl Element for $name {}
    };
}

/// Three lanes are aligned like one. Two and four are aligned to their size, up to 16 bytes.
macro_rules! vectors {
    ($($cpp:literal $element:ty: $one:ident $a1:literal, $two:ident $a2:literal, $three:ident,
       $four:ident $a4:literal;)+) => {$(
        vector!($one, concat!($cpp, "1"), $element, $a1, 1, x);
        vector!($two, concat!($cpp, "2"), $element, $a2, 2, x y);
        vector!($three, concat!($cpp, "3"), $element, $a1, 3, x y z);
        vector!($four, concat!($cpp, "4"), $element, $a4, 4, x y z w);
    )+};
}

vectors! {
    "char" i8: Char1 1, Char2 2, Char3, Char4 4;
    "uchar" u8: UChar1 1, UChar2 2, UChar3, UChar4 4;
    "short" i16: Short1 2, Short2 4, Short3, Short4 8;
    "ushort" u16: UShort1 2, UShort2 4, UShort3, UShort4 8;
    "int" i32: Int1 4, Int2 8, Int3, Int4 16;
    "uint" u32: UInt1 4, UInt2 8, UInt3, UInt4 16;
    "longlong" i64: Long1 8, Long2 16, Long3, Long4 16;
    "ulonglong" u64: ULong1 8, ULong2 16, ULong3, ULong4 16;
    "float" f32: Float1 4, Float2 8, Float3, Float4 16;
    "double" f64: Double1 8, Double2 16, Double3, Double4 16;
}
#[cfg(feature = "half")]
vector!(Half2, "__half2", half::f16, 4, 2, x y);
#[cfg(feature = "half")]
vector!(BFloat162, "__nv_bfloat162", half::bf16, 4, 2, x y);
