#include <afq_gemm.cu>

#include "inputs.h"

int main() {
  const int columns = 14336, depth = 4096, n = columns * depth, rows = 64;
  auto x = uniform<bf16>(rows * depth), scales = uniform<bf16>(n / 64);
  auto w = random_words(n / 4);
  afq_qmv_4bit_gs64_bf16(x, w, scales, scales, zeros<bf16>(columns), 1, columns, depth);
  afq_qmv_3bit_gs64_bf16(x, (uint8_t*)w.data, scales, scales, zeros<bf16>(columns), 1, columns,
                         depth);
  afq_qmm_4bit_gs64_bf16(x, w, scales, scales, zeros<bf16>(rows * columns), rows, columns, depth);
}
