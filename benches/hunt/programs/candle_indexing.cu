#include "device_only.h"

// The crate's file.
#include <indexing.cu>

int main() {
  const size_t left = 32, rows = 256, right = 2048, n = left * rows * right;
  auto x = uniform(n);
  auto picks = shuffled<uint32_t>(rows), each = uniform<uint32_t>(n, 0, rows);
  auto layout = listed({left, rows, right, rows * right, right, 1});
  is_u32_f32<<<n / 1024, 1024>>>(n, 3, layout, picks, x, zeros(n), left, rows, rows, right);
  gather_u32_f32<<<n / 1024, 1024>>>(n, each, x, zeros(n), left, rows, rows, right);
  ia_u32_f32<<<left * right / 1024, 1024>>>(picks, rows, x, zeros(n), left, rows, rows, right);
  sa_u32_f32<<<left * right / 1024, 1024>>>(each, x, zeros(n), left, rows, rows, right);
  s_u32_f32<<<left * right / 1024, 1024>>>(each, x, zeros(n), left, rows, rows, right);
}
