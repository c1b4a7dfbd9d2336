#include "device_only.h"

// The crate's file.
#include <reduce.cu>

int main() {
  const size_t rows = 8192, columns = 4096, n = rows * columns;
  auto x = uniform(n), gain = uniform(columns), turns = uniform(rows * 64);
  auto layout = listed({rows, columns, columns, 1}), narrow = listed({n / 8, 8, 8, 1});
  fast_max_f32<<<rows, 1024>>>(n, columns, 2, layout, x, zeros(rows));
  fast_argmax_f32<<<rows, 1024>>>(n, columns, 2, layout, x, zeros<uint32_t>(rows));
  fast_sum_small_f32<<<n / 8 / 256, 256>>>(n / 8, 8, 2, narrow, x, zeros(n / 8));
  layernorm_f32<<<rows, 1024>>>(x, zeros(n), gain, gain, columns, 1024, 1e-5f);
  rope_f32<<<n / 2048, 1024>>>(x, turns, turns, zeros(n), 32, rows * 128, 128, 0);
  rope_i_f32<<<n / 2048, 1024>>>(x, turns, turns, zeros(n), 32, rows * 128, 0);
  rope_thd_f32<<<n / 2048, 1024>>>(x, turns, turns, zeros(n), 1, rows, 32, 128, 0);
}
