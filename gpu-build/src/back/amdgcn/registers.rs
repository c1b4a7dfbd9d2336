//! Decides how many registers a kernel may use.
//!
//! A kernel's blocks are limited only if it spills far past its registers, and its author set no
//! bounds.

use crate::llvm::{Module, Value};
use gpu_descriptor::Resources;
use std::collections::BTreeMap;

/// Registers wanted, and the block size that a kernel which wants more is limited to. On NVIDIA,
/// blocks of twice that size would leave a thread 128 and 64, so it was not written for those.
const BLOCK_LIMITS: [(u32, u32); 2] = [(320, 256), (192, 512)];
const BLOCK_SIZES: &str = "amdgpu-flat-work-group-size";
/// Marks a kernel whose author chose its limits, so that the build does not choose others.
const BOUNDED: &str = "gpu-bounded";
/// ptxas raises a lower limit to this, since some instructions need that many.
const FEWEST_REGISTERS: u64 = 24;

/// For `__maxnreg__`.
pub(super) fn limit(_: &Module<'_>, kernel: Value, count: u64) {
    kernel.add_setting("amdgpu-num-vgpr", &count.max(FEWEST_REGISTERS).to_string());
    kernel.add_setting(BOUNDED, "");
}

/// `__launch_bounds__` always sets this attribute. Later the optimiser sets it for every kernel.
pub(super) fn note_launch_bounds(module: &Module<'_>) {
    for function in module.definitions() {
        if function.setting("amdgpu-waves-per-eu").is_some() {
            function.add_setting(BOUNDED, "");
        }
    }
}

/// Whether it is a kernel whose blocks nobody has limited.
pub(super) fn is_unbounded(kernel: Value) -> bool {
    kernel.is_exported()
        && kernel.setting(BOUNDED).is_none()
        && kernel
            .setting(BLOCK_SIZES)
            .is_some_and(|sizes| sizes == "1,1024")
}

/// Gives more registers to the CUDA kernels that want far more than they got, and returns
/// their limits.
///
/// AMD's back end leaves room for blocks of 1024 threads unless `__launch_bounds__` says otherwise.
/// nvcc takes what it needs instead, and lets a block that does not fit fail to launch.
pub(super) fn limit_blocks(
    module: &Module<'_>,
    resources: &BTreeMap<String, Resources>,
) -> Vec<(String, u32)> {
    let mut limited = Vec::new();
    for (symbol, used) in resources {
        let spilled = used.spill_bytes.unwrap_or(0) / 4;
        let wanted = used.registers.unwrap_or(0) + spilled;
        let limit = BLOCK_LIMITS
            .iter()
            .find(|(most, _)| spilled > 0 && wanted > *most);
        let unbounded = module
            .function(symbol)
            .filter(|kernel| is_unbounded(*kernel));
        if let (Some((_, threads)), Some(kernel)) = (limit, unbounded) {
            kernel.add_setting(BLOCK_SIZES, &format!("1,{threads}"));
            // The optimiser derived this from the old size.
            kernel.remove_setting("amdgpu-waves-per-eu");
            limited.push((symbol.clone(), *threads));
        }
    }
    limited
}
