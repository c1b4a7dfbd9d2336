//! How often clang reads a file.

use crate::BuildScript;
use build_tests::{Project, clang};

/// The command lines of a build's runs of clang.
fn runs(project: &Project) -> Vec<String> {
    let (clang, runs) = (clang(), project.beside("runs"));
    let script = format!("echo \"$@\" >> {runs:?}\nexec {clang:?} \"$@\"");
    let spy = project.tool("spy", &script).display().to_string();
    (project.build_with(&[("GPU_BUILD_CLANG", &*spy), ("NUM_JOBS", "1")])).ok();
    project.take_runs()
}

#[test]
fn ordinary_launch_code_is_parsed_once() {
    let source = r#"#include <cublasLt.h>
#include <curand.h>
#include <nvtx3/nvToolsExt.h>
template <class T> __global__ void k(T* p) {}
int main() {
  float* p; cublasLtHandle_t blas; curandGenerator_t random;
  nvtxRangePushA("main"); cublasLtCreate(&blas); curandCreateGenerator(&random, CURAND_RNG_PSEUDO_DEFAULT);
  if (cudaMalloc(&p, 4)) __trap();
  p == 0;
  k<<<1, 1, 0, cudaStreamDefault>>>(p);
}"#;
    let runs = runs(&Project::single("", source));
    assert_eq!(
        runs.iter().filter(|it| it.contains("kernels/a.cu")).count(),
        1
    );
}

#[test]
fn a_second_target_repeats_the_firsts_repair() {
    // The pragma and the host code take a round each.
    let source = "#include <cuda_bf16.h>\n__global__ void k(int* p) {\n#pragma unroll\n*p = 1; }\nvoid host() { oops; }";
    let project = Project::single("", source);
    project.edit("gpu.toml", "amdgcn = false", "amdgcn = ['gfx942']");
    let runs = runs(&project);
    let repaired = runs.iter().filter(|it| it.ends_with("-ferror-limit=0 -"));
    assert_eq!(repaired.count(), 2 + 1);
}
