//! Says that dynamic shared memory is aligned to 16 bytes, as nvcc does whatever the array's type.
//!
//! LLVM and ptxas can then merge neighbouring accesses, which would otherwise collide in the banks.
//! Only an array with no definition is changed.

use crate::llvm::{Module, SHARED_SPACE};

const ALIGNMENT: u64 = 16;

pub(super) fn align(module: &Module<'_>) {
    for array in module.variables() {
        if array.is_declaration() && array.ty().address_space() == SHARED_SPACE {
            array.set_alignment(array.alignment().max(ALIGNMENT));
        }
    }
}
