//! What a texel is made of.
//!
//! These are `pub` so that a public trait can hide one. No other crate can name them.

/// The type of each of a texel's channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    F16,
    F32,
}

#[derive(Clone, Copy)]
pub struct Format {
    pub(crate) channel: Channel,
    /// 1, 2 or 4.
    pub(crate) channels: u32,
}

impl Channel {
    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
        }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32)
    }
}

impl Format {
    pub(crate) fn bytes(self) -> usize {
        self.channel.bytes() * self.channels as usize
    }
}
