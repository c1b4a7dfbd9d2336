//! Textures and surfaces that the runtime does not watch over.

use crate::api::element::Element;

macro_rules! handle {
    ($name:ident, $cpp:literal, $owner:literal) => {
        #[doc = concat!("A `", $cpp, "` in a struct, a buffer or a variable. The default is null.")]
        ///
        /// Like a [`DevicePtr`](crate::DevicePtr), it neither keeps anything alive nor orders work.
        #[doc = concat!("[`", $owner, "::lend`](super::", $owner, "::lend) sees to both.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name(pub(super) u64);

        impl $name {
            /// The number, for a kernel that declares it as an integer. On NVIDIA, it is the driver's.
            pub const fn to_bits(self) -> u64 {
                self.0
            }
        }

        // SAFETY: it is a `u64`.
        unsafe impl bytemuck::Zeroable for $name {}
        // SAFETY: it is a `u64`.
        unsafe impl bytemuck::Pod for $name {}
        // SAFETY: it is a `u64`.
        unsafe impl Element for $name {}
    };
}

handle!(TextureHandle, "cudaTextureObject_t", "Texture");
handle!(SurfaceHandle, "cudaSurfaceObject_t", "Surface");
