//! What generated bindings stand on: typed views of the runtime's untyped launches and copies.

pub(crate) mod argument;
pub(crate) mod elementwise;
pub(crate) mod tensor_map;
pub(crate) mod twin;
pub(crate) mod variable;
pub(crate) mod vector;
