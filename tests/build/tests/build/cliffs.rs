//! Ordinary code that LLVM by itself makes far slower than nvcc does.

use crate::BuildScript;
use build_tests::Project;

fn ptx_of(source: &str) -> String {
    Project::single("", source).build().ok().ptx("a")
}

fn assert_no_stack(source: &str) {
    let ptx = ptx_of(source);
    assert!(!ptx.contains("__local_depot"), "{ptx}");
}

/// The most loads from global memory that are issued with no branch or store between them.
fn loads_in_flight(ptx: &str) -> usize {
    let runs = ptx.split("bra").flat_map(|block| block.split("\tst."));
    runs.map(|run| run.matches("ld.global").count())
        .max()
        .unwrap()
}

#[test]
fn loops_that_may_end_early_leave_no_array_on_the_stack() {
    assert_no_stack(
        "__global__ void k(float* p, int n) {
           float values[24], sum = 0;
         #pragma unroll
           for (int i = 0; i < 24; i++) {
             if (i >= n) break;
             sum += values[i] = expf(p[i]);
           }
           for (int i = 0; i < 24 && i < n; i++) p[i] = values[i] / sum;
         }",
    );
}

#[test]
fn a_parameter_is_not_copied_for_a_helper_that_only_reads_it() {
    assert_no_stack(
        "struct Table { float values[64]; };
         __device__ float pick(Table table, int i) { return table.values[i]; }
         __global__ void k(float* p, Table table) { *p = pick(table, threadIdx.x); }",
    );
}

#[test]
fn small_structs_reach_a_function_in_registers() {
    assert_no_stack(
        "struct Point { float x, y, z; };
         __device__ __noinline__ float dot(Point a, const Point& b) {
           return a.x * b.x + a.y * b.y + a.z * b.z;
         }
         __global__ void k(float* p) { *p = dot({p[0], p[1], p[2]}, {p[3], p[4], p[5]}); }",
    );
}

#[test]
fn a_function_does_not_fetch_its_struct_on_every_call() {
    let ptx = ptx_of(
        "struct Point { float x, y, z; };
         __device__ __noinline__ float along(Point a, float t) { return a.x + t * (a.y + t * a.z); }
         __global__ void k(float* p, const Point* points, int n) {
           Point point = points[threadIdx.x];
           float t = 0;
           for (int i = 0; i < n; i++) t = along(point, t);
           *p = t;
         }",
    );
    assert!(!ptx.contains("ld.b32") && !ptx.contains("ld.f32"), "{ptx}");
}

#[test]
fn an_unrolled_loop_keeps_one_counter() {
    let ptx = ptx_of(
        "__global__ void k(unsigned long long* p) {
           unsigned long long x = *p;
           for (int i = 0; i < 128; i++) x = (x * x + i) % 2013265921;
           *p = x;
         }",
    );
    assert!(ptx.matches("mov.").count() < 6, "{ptx}");
}

#[test]
fn long_structs_are_not_copied_or_cleared_by_the_byte() {
    let ptx = ptx_of(
        "template <class T, int N> struct Record { T fields[N]; };
         template <class R> __device__ void shift(R* p) { p[0] = p[threadIdx.x], p[2] = {}; }
         __global__ void k(Record<float, 32>* a, Record<double, 99>* b, Record<float4, 70>* c) {
           shift(a), shift(b), shift(c);
         }",
    );
    assert!(!ptx.contains("8 \t%rs") && !ptx.contains("8 \t["), "{ptx}");
}

#[test]
fn wide_division_takes_no_loop() {
    let ptx = ptx_of(
        "__global__ void k(__uint128_t* p, unsigned long long m) { p[0] = p[1] % m + p[2] / m; }",
    );
    assert!(!ptx.contains("bra"), "{ptx}");
}

#[test]
fn a_tile_is_loaded_several_elements_at_a_time() {
    let ptx = ptx_of(
        "__global__ void k(float* p) {
           __shared__ float tile[1024];
           for (int i = threadIdx.x; i < 1024; i += 256) tile[i] = p[i];
           __syncthreads();
           p[threadIdx.x] = tile[threadIdx.x ^ 1];
         }",
    );
    assert!(loads_in_flight(&ptx) >= 4, "{ptx}");
}

#[test]
fn a_loop_that_strides_by_a_constant_loads_four_at_once() {
    let ptx = ptx_of(
        "__global__ void k(float* p, int n) {
           float sum = 0;
           for (int i = threadIdx.x; i < n; i += 256) sum += p[i];
           p[threadIdx.x] = sum;
         }",
    );
    assert!(loads_in_flight(&ptx) >= 4, "{ptx}");
}

#[test]
fn swapping_with_a_pivot_row_leaves_no_array_on_the_stack() {
    assert_no_stack(
        "__global__ void k(float* p) {
           float a[5][6];
           for (int i = 0; i < 30; i++) a[i / 6][i % 6] = p[i];
           for (int k = 0; k < 5; k++) {
             int pivot = k;
             for (int i = k + 1; i < 5; i++) if (a[i][k] > a[pivot][k]) pivot = i;
             for (int j = 0; j < 6; j++) {
               p[6 * k + j] = a[pivot][j] / a[pivot][k];
               a[pivot][j] = a[k][j];
             }
           }
         }",
    );
}
