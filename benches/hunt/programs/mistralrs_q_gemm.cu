#include <q_gemm.cu>

#include "inputs.h"

int main() {
  const int rows = 4, columns = 14336, depth = 4096, groups = depth / 128, n = depth * columns;
  auto a = uniform<half>(rows * depth), scales = uniform<half>(groups * columns, 0.005, 0.01);
  auto w = random_words(n / 4), points = random_words(groups * columns / 4);
  auto order = shuffled<int>(depth),
       group = tabulated<int>(depth, [](size_t i) { return i / 128; });
  for (int bits : {3, 4})
    gemm_half_q_half_cuda_part(a, w, points, scales, order, zeros<half>(rows * columns), rows,
                               columns, depth, rows, groups, bits);
  gemm_half_q_half_alt(a, w, points, scales, group, zeros<half>(rows * columns), rows, columns,
                       depth, 4);
  reconstruct_exllama(w, points, scales, order, zeros<half>(n), depth, columns, groups, 4);
  reconstruct_gptq(w, points, scales, group, zeros<half>(n), depth, columns, groups, 4);
}
