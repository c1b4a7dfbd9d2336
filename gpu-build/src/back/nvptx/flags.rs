//! clang's and LLVM's options for NVIDIA.

use crate::front::clang::arguments::cuda_mode;
use crate::model::architectures::Architecture;
use crate::model::spec::{Math, ModuleSpec};
use crate::toolchain::codegen::{OPTIMISED, words};

/// LLVM's defaults unroll only short loops, and leave the last trips to run one by one. These
/// come closer to nvcc. The budget lets it count the trips of `for (i = t; i < n; i += 256)`.
const UNROLLING: &str = "-mllvm -unroll-partial-threshold=150 -mllvm -unroll-max-count=8 \
                         -mllvm -unroll-remainder -mllvm -scev-cheap-expansion-budget=5";

/// The optimiser has merged the loads, and looking again takes long in a large kernel. Strength
/// reduction takes long too, and can give each copy of an unrolled loop its own counter.
const SKIPPED_PASSES: &str = "-mllvm -enable-gvn-memdep=false -mllvm -disable-lsr";

/// Computes addresses ahead of the `if` that uses them, so that an unrolled loop's conditional loads
/// can share the arithmetic.
const SPECULATION: &str =
    "-mllvm -spec-exec-max-speculation-cost=20 -mllvm -spec-exec-max-not-hoisted=8";

/// A jump through a table waits for a load. nvcc leaves each `switch` as comparisons, of which
/// ptxas makes a table where that pays.
const NO_JUMP_TABLES: &str = "-mllvm -min-jump-table-entries=1000000";

pub(super) fn for_parser(arch: &Architecture, module: &ModuleSpec) -> Vec<String> {
    let mut arguments = cuda_mode(arch.name, arch.oldest_ptx);
    // Later versions tell LLVM of the short pointers themselves, but clang 19 does not.
    arguments.extend(words(
        "-fcuda-short-ptr -mllvm -nvptx-short-ptr -D__GPU_TARGET_NVPTX__=1 -D__GPU_WAVE_SIZE__=32",
    ));
    arguments.push(format!("-D__GPU_CUDA_ARCH__={}", arch.capability * 10));
    arguments.extend(
        module
            .fast_math
            .then(|| "-fgpu-flush-denormals-to-zero".into()),
    );
    arguments.extend((module.math == Math::Vendor).then(|| "-D__GPU_VENDOR_MATH__=1".into()));
    arguments
}

pub(super) fn for_optimiser(arch: &Architecture, module: &ModuleSpec) -> Vec<String> {
    let mut arguments = words(&format!(
        "-triple nvptx64-nvidia-cuda -target-cpu {} -target-feature +ptx{} \
         -fcuda-short-ptr -mllvm -nvptx-short-ptr -fno-verbose-asm {UNROLLING}",
        arch.name, arch.oldest_ptx
    ));
    if module.fast_math {
        arguments.extend(words(
            "-mllvm -nvptx-prec-divf32=0 -mllvm -nvptx-prec-sqrtf32=0",
        ));
    }
    arguments
}

pub(super) fn for_codegen(arch: &Architecture, module: &ModuleSpec) -> Vec<String> {
    let mut arguments = for_optimiser(arch, module);
    arguments.extend(
        [OPTIMISED, SKIPPED_PASSES, SPECULATION, NO_JUMP_TABLES]
            .into_iter()
            .flat_map(words),
    );
    if module.line_info {
        // PTX's `.file` takes one path, and not a folder and a name.
        arguments.push("-fno-dwarf-directory-asm".into());
    }
    arguments
}
