//! What AMD's code must hold that no run shows: the choice of instructions, and what stays fast.

use crate::BuildScript;
use build_tests::{Outcome, Project};
use gpu_descriptor::Entry;

/// One module, built for some architectures.
struct Built {
    project: Project,
    outcome: Outcome,
}

impl Built {
    fn new(architectures: &[&str], source: &str) -> Self {
        Self::with_options("", architectures, source)
    }

    fn with_options(options: &str, architectures: &[&str], source: &str) -> Self {
        let manifest = format!(
            "sources = ['kernels']\n{options}\n[targets]\ncpu = false\nnvptx = false\namdgcn = {architectures:?}"
        );
        let project = Project::new(&[("gpu.toml", &manifest), ("kernels/a.cu", source)]);
        let outcome = project.build_with(&[("GPU_BUILD_DUMP", "llvm,asm")]).ok();
        Self { project, outcome }
    }

    /// The text of a dump from `start` up to `end`.
    fn part(&self, file: &str, start: &str, end: &str) -> String {
        let folder = self.project.beside("target/gpu-build/kernels/dump");
        let text = std::fs::read_to_string(folder.join(file)).unwrap();
        let (_, rest) = text.split_once(start).expect(start);
        rest.split_once(end).unwrap().0.to_owned()
    }

    fn assembly(&self, arch: &str, kernel: &str) -> String {
        let file = format!("a.{arch}.asm.s");
        self.part(&file, &format!("\n{kernel}:"), ".Lfunc_end")
    }

    /// For a kernel that takes no vote of its own.
    fn has_scheduler(&self, arch: &str, kernel: &str) -> bool {
        let file = format!("a.{arch}.llvm.ll");
        let body = self.part(&file, &format!("void @{kernel}("), "\n}");
        body.contains("llvm.amdgcn.ballot")
    }
}

const WAITS: &str = r#"
__device__ float warp_sum(float x) {
  for (int step = 16; step; step /= 2) x += __shfl_xor_sync(~0u, x, step);
  return x;
}
extern "C" {
__global__ void first_warp_finishes(float* p, int n) {
  __shared__ float sums[32];
  for (int row = 0; row < n; ++row) {
    float x = warp_sum(p[row * blockDim.x + threadIdx.x]);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = x;
    __syncthreads();
    if (threadIdx.x < 32) p[row] = warp_sum(sums[threadIdx.x]);
  }
}
__global__ void row_for_each_warp(float* p, int n) {
  float x = 0;
  for (int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32; row < n; row += 64)
    x += warp_sum(p[32 * row + threadIdx.x % 32]) * threadIdx.x;
  p[threadIdx.x] = warp_sum(x);
}
__global__ void loop_on_a_sum(float* p) {
  float x = p[threadIdx.x];
  while (warp_sum(x) > 1) x /= 2;
  p[threadIdx.x] = warp_sum(x * x);
}
__global__ void own_mask_in_each_arm(int* p) {
  if (threadIdx.x % 2) p[threadIdx.x] = __shfl_sync(0xaaaaaaaa, p[threadIdx.x], 1);
  else atomicAdd(p, __shfl_sync(0x55555555, p[threadIdx.x], 0));
}
__global__ void retries_a_swap(unsigned* p) {
  unsigned seen = *p, expected;
  do seen = atomicCAS(p, expected = seen, seen * 3 + 1); while (seen != expected);
  p[1 + threadIdx.x] = seen;
}
__global__ void one_thread_waits(volatile int* p) {
  if (threadIdx.x == 0) { atomicAdd((int*)p, 1); while (*p < gridDim.x) {} }
  __syncthreads();
  p[1 + threadIdx.x] = 1;
}

__global__ void same_mask_in_each_arm(int* p) {
  if (threadIdx.x % 2) p[threadIdx.x] = __shfl_sync(~0u, p[threadIdx.x], 0);
  else atomicAdd(p, __shfl_sync(~0u, p[threadIdx.x], 1));
}
__global__ void loop_on_half_a_sum(float* p) {
  float x = p[threadIdx.x];
  while (x + __shfl_xor_sync(~0u, x, 16) > 1) x /= 2;
  p[threadIdx.x] = warp_sum(x * x);
}
__global__ void retries_a_lock(unsigned* p) {
  while (atomicCAS(p, 0, 1) != 0) {}
  atomicExch(p, 0);
}
__global__ void one_thread_waits_for_its_own(volatile int* p) {
  if (threadIdx.x == 0) { while (*p == 0) {} } else { *p = 1; }
}
}"#;

#[test]
fn only_lanes_that_may_wait_for_held_ones_get_a_scheduler() {
    let built = Built::new(&["gfx942", "gfx1100"], WAITS);
    let kernels = [
        ("first_warp_finishes", false),
        ("row_for_each_warp", false),
        ("loop_on_a_sum", false),
        ("own_mask_in_each_arm", false),
        ("retries_a_swap", false),
        ("one_thread_waits", false),
        ("same_mask_in_each_arm", true),
        ("loop_on_half_a_sum", true),
        ("retries_a_lock", true),
        ("one_thread_waits_for_its_own", true),
    ];
    for arch in ["gfx942", "gfx1100"] {
        let found = kernels.map(|(kernel, _)| (kernel, built.has_scheduler(arch, kernel)));
        assert_eq!(found, kernels, "{arch}");
    }
}

const INSTRUCTIONS: &str = r#"
__device__ int peaks[64];
extern "C" {
__global__ void add_int(int* p) { atomicAdd_system(p + threadIdx.x, 3); }
__global__ void add_float(float* p) { atomicAdd(p + threadIdx.x, 3); }
__global__ void add_float_system(float* p) { atomicAdd_system(p + threadIdx.x, 3); }
__global__ void or_int(int* p) { atomicOr(p + threadIdx.x, 3); }
__global__ void or_int_system(int* p) { atomicOr_system(p + threadIdx.x, 3); }
__global__ void increment(unsigned* p) { atomicInc(p + threadIdx.x, 3); }
__global__ void max_variable() { atomicMax(peaks + threadIdx.x, 3); }
__global__ void add_shared(float* p) {
  extern __shared__ float sums[];
  *p = atomicAdd(sums + threadIdx.x, 3);
}
__global__ void cycles(long long* p) { *p = clock64(); }
}"#;

#[test]
fn atomics_hold_on_host_memory_and_clocks_have_all_their_bits() {
    let architectures = ["gfx90a", "gfx942", "gfx1100"];
    let built = Built::new(&architectures, INSTRUCTIONS);
    let is_loop = [
        ("add_int", [false, false, false]),
        ("add_float", [true, false, true]),
        ("add_float_system", [true, true, true]),
        ("or_int", [true, false, true]),
        ("or_int_system", [true, true, true]),
        ("increment", [true, false, true]),
        ("max_variable", [false, false, false]),
        ("add_shared", [false, false, false]),
    ];
    for (kernel, expected) in is_loop {
        let swaps = |arch| {
            let code = built.assembly(arch, kernel);
            code.contains("cmpswap") || code.contains("ds_cmpst")
        };
        assert_eq!(architectures.map(swaps), expected, "{kernel}");
    }
    assert!(built.assembly("gfx942", "cycles").contains("s_memtime"));
    assert!(built.assembly("gfx1100", "cycles").contains("GET_REALTIME"));
}

const LIMITS: &str = "\
namespace sim { __global__ void deep(int* p) { int a[40000]; for (int i = 0; i < *p; i++) a[i] = i; *p = a[p[1]]; } }
__global__ void wide(int* p) { __shared__ int a[20000]; a[*p] = 1; __syncthreads(); *p = a[p[1]]; }
__device__ int wait_for(volatile int* p, ...) { __builtin_va_list list; __builtin_va_start(list, p); while (!*p) {} return __builtin_va_arg(list, int); }
__global__ void variadic(int* p) { p[threadIdx.x] = wait_for(p + threadIdx.x + 1, 2); }
__global__ void padded(char* p) { __shared__ char a[3]; extern __shared__ char rest[]; a[*p] = 1; rest[*p] = 2; __syncthreads(); *p = a[p[1]] + rest[p[1]]; }
__device__ int paths(int n) { return n < 2 ? 1 : paths(n - 1) * paths(n - 2) + 1; }
extern \"C\" __global__ void recursive(int* p) { *p = paths(*p); }
";

#[test]
fn a_kernel_past_a_limit_is_left_out_alone() {
    let built = Built::new(&["gfx942"], LIMITS);
    let warnings = built.outcome.warnings();
    for part in [
        "deep`, because the kernel at kernels/a.cu:1 needs 1600",
        "`wide`, because the kernel at kernels/a.cu:2 needs 80000 bytes of shared memory",
        "`variadic`, because the kernel at kernels/a.cu:4 makes lanes wait",
    ] {
        assert!(warnings.contains(part), "{warnings}");
    }
    assert!(!warnings.contains("_Z"), "{warnings}");

    let module = built.outcome.module("a");
    let entries = module.kernels.iter().zip(&module.images[0].entries);
    let present = entries.filter_map(|(kernel, entry)| match entry {
        Entry::Present(resources) => Some((&*kernel.name, resources.static_shared_bytes)),
        Entry::Absent { .. } => None,
    });
    assert_eq!(Vec::from_iter(present), [("padded", 16), ("recursive", 0)]);

    let code = built.assembly("gfx942", "recursive");
    let (_, stack) = code.split_once("private_segment_fixed_size ").unwrap();
    let stack: u32 = stack.lines().next().unwrap().parse().unwrap();
    assert!(stack >= 8192, "{stack}");
}

const PRODUCTS: &str = r#"
#define PRODUCT(name, Sum, sum, form)                                                     \
  extern "C" __global__ void name(Sum* p, const uint4* a, const uint2* b) {               \
    Sum& d = p[threadIdx.x];                                                              \
    const uint4 x = a[threadIdx.x];                                                       \
    const uint2 y = b[threadIdx.x];                                                       \
    asm("mma.sync.aligned." form " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
        : sum(d.x), sum(d.y), sum(d.z), sum(d.w)                                          \
        : "r"(x.x), "r"(x.y), "r"(x.z), "r"(x.w), "r"(y.x), "r"(y.y));                    \
  }
PRODUCT(halves, float4, "+f", "m16n8k16.row.col.f32.f16.f16.f32")
PRODUCT(bfloats, float4, "+f", "m16n8k16.row.col.f32.bf16.bf16.f32")
PRODUCT(tf32s, float4, "+f", "m16n8k8.row.col.f32.tf32.tf32.f32")
PRODUCT(bytes, int4, "+r", "m16n8k32.row.col.s32.s8.s8.s32")
extern "C" __global__ void doubles(double2* p, const double2* a) {
  double2& d = p[threadIdx.x];
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
      : "+d"(d.x), "+d"(d.y) : "d"(a[threadIdx.x].x), "d"(a[threadIdx.x].y));
}
"#;

/// The mnemonics of a kernel's matrix instructions.
fn matrix_instructions(assembly: &str) -> Vec<&str> {
    let words = assembly.split_whitespace();
    Vec::from_iter(words.filter(|it| it.starts_with("v_mfma") || it.starts_with("v_wmma")))
}

#[test]
fn products_use_the_matrix_instructions_that_have_been_run() {
    let architectures = ["gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"];
    let built = Built::new(&architectures, PRODUCTS);
    // Exchanges on CDNA include those in the loop of the portable form, for a wave of one warp.
    for (arch, kernel, instruction, count, exchanges) in [
        ("gfx942", "halves", "v_mfma_f32_16x16x16_f16", 2, 10 + 8),
        ("gfx942", "bfloats", "v_mfma_f32_16x16x16_bf16", 2, 10 + 8),
        ("gfx942", "tf32s", "v_mfma_f32_16x16x8_xf32", 2, 10 + 8),
        ("gfx942", "bytes", "v_mfma_i32_16x16x32_i8", 2, 10 + 8),
        ("gfx942", "doubles", "v_mfma_f64_16x16x4_f64", 1, 8 + 6),
        ("gfx90a", "halves", "v_mfma_f32_16x16x4f32", 8, 10 + 8),
        ("gfx90a", "bfloats", "v_mfma_f32_16x16x4f32", 8, 10 + 8),
        ("gfx90a", "tf32s", "v_mfma_f32_16x16x4f32", 4, 10 + 8),
        ("gfx90a", "bytes", "v_mfma_i32_16x16x16i8", 4, 10 + 8),
        ("gfx90a", "doubles", "v_mfma_f64_16x16x4f64", 1, 8 + 6),
        ("gfx1100", "halves", "v_wmma_f32_16x16x16_f16", 1, 20),
        ("gfx1100", "bfloats", "v_wmma_f32_16x16x16_bf16", 1, 20),
        ("gfx1100", "bytes", "v_wmma_i32_16x16x16_iu8", 2, 20),
        ("gfx1100", "tf32s", "", 0, 32),
        ("gfx1100", "doubles", "", 0, 24),
        ("gfx1030", "halves", "", 0, 32),
        ("gfx1200", "halves", "", 0, 32),
    ] {
        let assembly = built.assembly(arch, kernel);
        let found = (
            matrix_instructions(&assembly),
            assembly.matches("ds_bpermute").count(),
        );
        assert_eq!(
            found,
            (vec![instruction; count], exchanges),
            "{kernel} on {arch}"
        );
    }
}

#[test]
fn a_long_loop_of_products_is_not_unrolled_whole() {
    let source = r#"
extern "C" __global__ void long_loop(float4* p, unsigned a) {
  float4 d = p[threadIdx.x];
#pragma unroll
  for (int i = 0; i < 251; ++i)
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};"
        : "+f"(d.x), "+f"(d.y), "+f"(d.z), "+f"(d.w) : "r"(a + threadIdx.x));
  p[threadIdx.x] = d;
}
"#;
    let assembly = Built::new(&["gfx1100"], source).assembly("gfx1100", "long_loop");
    let count = matrix_instructions(&assembly).len();
    assert!((1..200).contains(&count), "{count}");
}

#[test]
fn fast_math_lets_cdna_2_flush_subnormal_halves() {
    let built = Built::with_options("fast-math = true", &["gfx90a"], PRODUCTS);
    for (kernel, instruction) in [
        ("halves", "v_mfma_f32_16x16x16f16"),
        ("bfloats", "v_mfma_f32_16x16x16bf16_1k"),
    ] {
        let assembly = built.assembly("gfx90a", kernel);
        assert_eq!(matrix_instructions(&assembly), [instruction; 2]);
    }
}

#[test]
fn a_grid_barrier_asks_hip_for_no_other_service() {
    let source = r#"
#include <cooperative_groups.h>
extern "C" __global__ void waits(int* p) {
  const auto grid = cooperative_groups::this_grid();
  atomicAdd(p, 1);
  grid.sync();
  p[1 + grid.thread_rank()] = *p;
}
"#;
    let built = Built::new(&["gfx942"], source);
    let metadata = built.part("a.gfx942.asm.s", "amdhsa.kernels:", ".end_amdgpu_metadata");
    assert!(metadata.contains("hidden_multigrid_sync_arg"), "{metadata}");
    for service in ["heap", "hostcall", "default_queue", "completion_action"] {
        assert!(
            !metadata.contains(&format!("hidden_{service}")),
            "{metadata}"
        );
    }
}
