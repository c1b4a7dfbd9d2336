//! What the repairs of nvcc's dialect say, and where they must not apply. `tests/answers` runs them.

use crate::BuildScript;
use build_tests::Project;

#[test]
fn a_repair_that_nvcc_warns_of_names_its_line() {
    let source = "\
struct Best { int value = 0; };
int on_host(int x) { return x; }
__host__ __device__ int loud(int x) { return x ? on_host(x) : 0; }
#pragma nv_exec_check_disable
__host__ __device__ int quiet(int x) { return x ? on_host(x) : 0; }
__device__ float expf(float x) { return x; }
__global__ void k(int* o) {
  __shared__ Best best;
#pragma unroll
  best.value = loud(o[1]) + quiet(o[2]);
  o[0] = best.value;
}
";
    let warnings = Project::single("", source).build().ok().warnings();
    for expected in [
        "kernels/a.cu:3: warning: `on_host` is a host function",
        "kernels/a.cu:6: warning: kernels call the built-in `expf`",
        "kernels/a.cu:8: warning: `best` is in shared memory",
        "kernels/a.cu:9: warning: this `#pragma unroll` has no effect",
    ] {
        assert!(warnings.contains(expected), "{expected}: {warnings}");
    }
    assert_eq!(warnings.matches("warning:").count(), 4, "{warnings}");
}

#[test]
fn what_nvcc_refuses_too_is_reported_as_it_is_written() {
    let source = "\
int on_host(int x) { return x; }
__host__ __device__ int both(int x) { return x ? on_host(x) : 0; }
struct Opaque {};
__global__ void k(int* o, float* p) {
  o[0] = on_host(1) + both(o[1]);
  __shared__ int zero = 0;
  o[1] = (int)Opaque();
  o[2] = o + p;
#pragma unroll TYPO
  for (int i = 0; i < 4; i++) o[i] += zero;
  o[3] = reinterpret_cast<unsigned>(*p) + reinterpret_cast<int>(p);
}
";
    let errors = Project::single("", source).build().fails_with(&[
        "kernels/a.cu:5:10: error: no matching function for call to 'on_host'",
        "kernels/a.cu:6:18: error: initialization is not supported",
        "kernels/a.cu:7:10: error: cannot convert 'Opaque' to 'int'",
        "kernels/a.cu:8:12: error: invalid operands",
        "kernels/a.cu:9:16: error: use of undeclared identifier 'TYPO'",
        "kernels/a.cu:11:10: error: reinterpret_cast from 'float' to 'unsigned int'",
    ]);
    assert!(!errors.contains("__gpu"), "{errors}");
}

#[test]
fn a_repair_that_could_change_the_meaning_is_not_made() {
    let source = "\
__device__ int x;
__device__ int peek() { extern __shared__ int tile[4]; return tile[0]; }
__global__ void k(int* o) {
  extern __shared__ int tile[4];
  tile[0] = 1;
  switch (o[0]) {
    case 0: int x = 1; o[1] = x;
    case 1: x = peek();
  }
  __shared__ dim3 size;
  decltype(size) copy = size;
}
";
    Project::single("", source).build().fails_with(&[
        "error: __shared__ variable 'tile' cannot be 'extern'",
        "kernels/a.cu:8:5: error: cannot jump from switch statement",
        "kernels/a.cu:10:19: error: initialization is not supported",
    ]);
}

#[test]
fn overloads_that_were_written_for_clang_stay_apart() {
    let source = "\
__host__ int side();
__device__ int side();
__host__ int side() { return 1111; }
__device__ int side() { return 2222; }
__global__ void k(int* o) {
#pragma unroll
  o[0] = side();
}
";
    let project = Project::single("", source);
    let built = project.build().ok();
    let ptx = built.ptx("a");
    assert!(ptx.contains("2222") && !ptx.contains("1111"), "{ptx}");
    assert!(!built.warnings().contains("nvcc-compat"));
}

#[test]
fn a_launch_from_a_kernel_costs_only_the_kernels_that_reach_it() {
    let source = "\
namespace n { template <int N> __global__ void child(int* o) { *o = N; } }
__device__ void spawn(int* o) { if (*o) ::n::child<(2 > 1)><<<1, 1, 0, cudaStreamTailLaunch>>>(o); else *o = 1; }
__global__ void parent(int* o) { spawn(o); }
template <int N> __global__ void again(int* o) {
  for (int i = 0; i < N; i++) again<N><<<dim3(1, 2),
                                         32>>>(o + i);
}
__global__ void waits(int* o) {
  *o = cudaDeviceSynchronize() != cudaSuccess;
}
__host__ __device__ void both(int* o) { n::child<3><<<1, 1>>>(o); }
__global__ void plain(int* o) { *o = 1; }
void host(int* o) { again<2><<<1, 1>>>(o); both(o); }
";
    let project = Project::single("", source);
    let build = project.build().ok();
    let warnings = build.warnings();
    for expected in [
        "`parent`, because it reaches a launch from a kernel at kernels/a.cu:2",
        "`again<2>`, because it reaches a launch from a kernel at kernels/a.cu:5",
        "`waits`, because it reaches the device runtime's `cudaDeviceSynchronize` at kernels/a.cu:9",
    ] {
        assert!(warnings.contains(expected), "{expected}: {warnings}");
    }
    let ptx = build.ptx("a");
    assert_eq!(ptx.matches(".entry").count(), 1, "{ptx}");
    assert!(ptx.contains(".entry _Z5plainPi"), "{ptx}");
}
