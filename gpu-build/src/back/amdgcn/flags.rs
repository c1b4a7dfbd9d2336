//! clang's and LLVM's options for AMD.

use crate::llvm::Value;
use crate::model::architectures::Architecture;
use crate::model::spec::{Math, ModuleSpec};
use crate::toolchain::Toolchain;
use crate::toolchain::codegen::words;

/// ROCm up to 6.1 refuses version 6.
const CODE_OBJECT_VERSION: &str = "-mcode-object-version=5";

/// A block of more instructions takes LLVM's scheduler longer than all else together.
const LONG_BLOCK: usize = 5000;

pub(super) fn for_parser(
    arch: &Architecture,
    module: &ModuleSpec,
    toolchain: &Toolchain,
) -> Vec<String> {
    let mut arguments = words(&format!(
        "-x hip --offload-device-only --no-gpu-bundle-output -nogpuinc -nogpulib --rocm-path=/nonexistent \
         -fuse-cuid=none --offload-arch={} {CODE_OBJECT_VERSION} \
         -D__GPU_TARGET_AMDGCN__=1 -D__GPU_WAVE_SIZE__={} -D__GPU_CUDA_ARCH__={}",
        arch.name, arch.wave_size, module.cuda_arch,
    ));
    // These versions would promise that no atomic operation meets host memory.
    if toolchain.clang_major >= 21 {
        arguments.extend(words("-fatomic-fine-grained-memory -fatomic-remote-memory"));
    }
    if module.fast_math {
        arguments.extend(words(
            "-fgpu-flush-denormals-to-zero -fno-hip-fp32-correctly-rounded-divide-sqrt",
        ));
    }
    arguments.extend((module.math == Math::Vendor).then(|| "-D__GPU_VENDOR_MATH__=1".into()));
    // These adapt the standard headers to devices. Some versions of clang forget them for HIP.
    if let Some(folder) = &toolchain.resource_dir {
        let wrappers = folder.join("include/cuda_wrappers");
        arguments.push(format!("-isystem{}", wrappers.display()));
    }
    arguments
}

pub(super) fn for_codegen(arch: &Architecture) -> Vec<String> {
    // LLVM would take any function with a name such as `mad` or `log` for OpenCL's, and replace it.
    words(&format!(
        "-triple amdgcn-amd-amdhsa -target-cpu {} {CODE_OBJECT_VERSION} -mrelocation-model pic \
         -mllvm -amdgpu-simplify-libcall=false -vectorize-slp",
        arch.name
    ))
}

/// LLVM schedules a block up to three times, in the hope of freeing registers. In a long run of
/// matrix products that frees none. The options can only be set for a whole module.
pub(super) fn for_scheduler(multiplying: impl Iterator<Item = Value>) -> Vec<String> {
    let mut blocks = multiplying.flat_map(Value::blocks);
    if !blocks.any(|block| block.instructions().len() > LONG_BLOCK) {
        return Vec::new();
    }
    words(
        "-mllvm -amdgpu-disable-unclustered-high-rp-reschedule \
         -mllvm -amdgpu-disable-clustered-low-occupancy-reschedule",
    )
}
