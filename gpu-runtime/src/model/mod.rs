//! Plain data that every layer speaks of. Nothing here has state or calls the system.

pub(crate) mod channel;
pub(crate) mod error;
pub(crate) mod kind;
pub(crate) mod launch;
pub(crate) mod mode;
pub(crate) mod table;
pub(crate) mod text;
pub(crate) mod texture;
pub(crate) mod ticks;
pub(crate) mod tiling;
