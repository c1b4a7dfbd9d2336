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

#[test]
fn our_libraries_build_in_every_standard_and_leave_a_files_macros_alone() {
    let source = r#"#define Real float
#define Width 7000
#define warp_size 32
#define threads 64
#include <curand_kernel.h>
#include <cooperative_groups/reduce.h>
#include <cub/block/block_scan.cuh>
#include <cuda/pipeline>
#include <thrust/sort.h>
struct Tally {
  int count;
  __device__ void operator=(const Tally& other) { count = other.count; }
};
__global__ void k(Real* drawn, Tally* tally, int* macros) {
  curandState state;
  curand_init(1, 0, 0, &state);
  *drawn = curand_uniform(&state);
  cub::BlockScan<Tally, threads>().InclusiveScan(*tally, *tally, [](Tally a, Tally) { return a; });
  int left[2] = {Width + warp_size}, right[2] = {};
  using cuda::std::swap;
  using std::swap;
  swap(left[0], left[1]);
  cuda::std::swap(left, right);
  *macros = right[1];
}"#;
    for standard in ["c++11", "c++20"] {
        let project = Project::single(&format!("std = '{standard}'"), source);
        assert!(project.build().ok().ptx("a").contains(" 7032;"));
    }
}

#[test]
fn a_files_own_draws_meet_none_of_ours() {
    let project = Project::single(
        "",
        "#include <curand_kernel.h>\n\
         template <class State> __device__ int uniform(State&) { return 7000; }\n\
         __device__ int poisson(curandState&, float) { return 1; }\n\
         __global__ void k(int* out, curandState* s) { *out = uniform(*s) + poisson(*s, 3.0); }\n",
    );
    assert!(project.build().ok().ptx("a").contains(" 7001;"));
}
