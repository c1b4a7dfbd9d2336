#include <norm.cu>

#include "ggml_host.h"

int main() {
  const int rows = 4096, columns = 4096, n = rows * columns;
  auto x = uniform(n), gain = uniform(columns);
  norm_f32_cuda(x, zeros(n), columns, rows, 1, 1, columns, n, n, 1e-5f, nullptr);
  group_norm_f32_cuda(x, zeros(n), 256, 1e-5f, n / 256, n, nullptr);
  rms_norm_mul_f32_cuda(x, gain, nullptr, zeros(n), columns, rows, 1, 1, columns, n, n, columns,
                        columns, columns, columns, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 1e-5f, nullptr);
  rms_norm_back_f32_cuda(uniform(n), x, zeros(n), columns, rows, 1e-5f, nullptr);
}
