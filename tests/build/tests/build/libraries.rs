//! What CCCL, CUTLASS and ggml need of the headers. `scripts/corpus` builds the real ones.

use crate::BuildScript;
use build_tests::Project;

#[test]
fn their_device_code_builds() {
    let project = Project::single(
        "",
        "#include <mma.h>\n#include <cudaTypedefs.h>\n#include <cuda_device_runtime_api.h>\n\
         __global__ void heap(void** p) { std::free(*p); *p = std::malloc(8); if (!*p) std::abort(); }\n\
         __global__ void chained(int* x) {\n\
           cudaGridDependencySynchronize();\n\
           *x = __isClusterShared(x) + __isGridConstant(x) + CU_TENSOR_MAP_SWIZZLE_128B;\n\
           cudaTriggerProgrammaticLaunchCompletion();\n\
         }\n",
    );
    project.edit("gpu.toml", "sm_75", "sm_90");
    let build = project.build().ok();
    assert_eq!(build.warnings(), "");
    let ptx = build.ptx("a");
    for part in [
        "malloc",
        "griddepcontrol.wait",
        "griddepcontrol.launch_dependents",
        "isspacep.param",
        "isspacep.shared::cluster",
    ] {
        assert!(ptx.contains(part), "{part}");
    }
}

#[test]
fn a_deduction_guide_may_have_one_space() {
    let project = Project::single(
        "",
        "template <class T> struct Box { T value; };\n\
         template <class T> __host__ Box(T*) -> Box<T*>;\n\
         __device__ Box(char) -> Box<long long>;\n\
         __global__ void k(int* out) { *out = 7000 + sizeof(Box{'a'}); }\n",
    );
    assert!(project.build().ok().ptx("a").contains(" 7008;"));
}
