//! What generated code uses. None of it is stable.

pub use crate::discovery::best_device;
pub use crate::dispatch::{Arg, launch};
pub use crate::native::ModuleTable as NativeTable;
pub use crate::table::{Blob, Code, ImageTable, KernelTable, ModuleTable, ParamKind, ParamTable};
pub use crate::typed::elementwise::Lifted;
pub use crate::typed::elementwise::operand::{InPlaceOperand, OneWritten};
pub use crate::typed::twin::{
    decode, encode_field, encoded, expect_field, normalize_field, zeroed,
};
pub use crate::typed::variable::variable;

/// The module that a table describes.
pub const fn module(table: ModuleTable) -> crate::Module {
    crate::Module::new(table)
}

/// Compiles only for a `Pod` type.
pub fn require_pod<T: bytemuck::Pod>() {}
