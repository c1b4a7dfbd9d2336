//! Local arrays go to registers when unrolling allows it, with no pragma, as under nvcc.

use crate::BuildScript;
use build_tests::Project;

const SOURCE: &str = r#"
template <int N, int Rounds = N>
__device__ void exponentials(float* p) {
  float values[N], sum = 0;
  for (int i = 0; i < N; i++) sum += values[i] = expf(p[i]);
  for (int i = 0; i < Rounds; i++) p[i] = values[i % N] / sum;
}
__device__ void damp(float (&values)[24], float by) {
  for (float& value : values) value = tanhf(value * by);
}
extern "C" {
__global__ void in_registers_plain(float* p) { exponentials<48>(p); }
__global__ void in_registers_by_reference(float* p, int n) {
  float values[24];
  for (int i = 0; i < 24; i++) values[i] = p[i];
  for (int step = 0; step < n; step++) damp(values, p[step]);
  for (int i = 0; i < 24; i++) p[i] = values[i];
}
__global__ void on_stack_too_large(float* p) { exponentials<256>(p); }
__global__ void on_stack_too_many_trips(float* p) { exponentials<48, 5000>(p); }
__global__ void on_stack_index_from_data(float* p, int n) {
  float values[48];
  for (int i = 0; i < 48; i++) values[i] = expf(p[i]);
  *p = values[n];
}
__global__ void on_stack_by_request(float* p) {
  float values[48], sum = 0;
#pragma unroll 1
  for (int i = 0; i < 48; i++) sum += values[i] = expf(p[i]);
  for (int i = 0; i < 48; i++) p[i] = values[i] / sum;
}
}
"#;

#[test]
fn only_arrays_with_fixed_indices_leave_the_stack() {
    let ptx = Project::single("", SOURCE).build().ok().ptx("a");
    let kernels: Vec<&str> = ptx.split(".entry ").skip(1).collect();
    assert_eq!(kernels.len(), 6);
    for kernel in kernels {
        let name = kernel.split('(').next().unwrap();
        let stays = name.starts_with("on_stack");
        assert_eq!(kernel.contains("__local_depot"), stays, "{name}");
        // Where it cannot help, nothing is unrolled in full.
        assert_eq!(kernel.matches("ex2.").count() < 24, stays, "{name}");
    }
}
