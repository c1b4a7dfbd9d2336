//! What generated code uses. None of it is stable.

pub use crate::api::device::best_device;
pub use crate::api::launch::launch;
pub use crate::api::texture::parameter::bound;
pub use crate::api::tuning::{Tuning, fastest, launch_tuned, pinned, variant_label};
pub use crate::api::typed::elementwise::Lifted;
pub use crate::api::typed::elementwise::operand::{InPlaceOperand, OneWritten};
pub use crate::api::typed::tensor_map::bind_map;
pub use crate::api::typed::twin::{decode, encoded, expect_field, zeroed};
pub use crate::api::typed::variable::variable;
pub use crate::engine::argument::Arg;
pub use crate::model::table::{
    Blob, Code, ImageTable, KernelTable, ModuleTable, NativeTable, ParamKind, ParamTable,
};
pub use gpu_abi::element::{Bools, encode_field, normalize_field};

use crate::api::module::Module;

/// The module that a table describes.
pub const fn module(table: ModuleTable) -> Module {
    Module::new(table)
}

/// The first variant of a tuned module.
pub const fn tuned(mut module: Module, tuning: &'static Tuning) -> Module {
    module.tuning = Some(tuning);
    module
}

/// Compiles only for a `Pod` type.
pub fn require_pod<T: bytemuck::Pod>() {}
