#include <mxfp4_gemm.cu>

#include "inputs.h"

int main() {
  const int side = 2880, experts = 16, n = experts * side * side;
  auto x = uniform<bf16>(512 * side), bias = uniform<bf16>(experts * side);
  auto w = uniform<uint8_t>(n / 2, 0, 256), scales = uniform<uint8_t>(n / 32, 120, 124);
  auto chosen = uniform<uint32_t>(512, 0, experts);
  for (int rows : {1, 512})
    launch_mxfp4_matmul_bf16(x, w, scales, bias, zeros<bf16>(rows * 4 * side), rows, 4 * side, side,
                             true, nullptr);
  launch_mxfp4_indexed_moe_gemm_bf16(x, w, scales, bias, chosen, zeros<bf16>(16 * side), 4, 4,
                                     experts, side, side, true, false, nullptr);
  launch_mxfp4_moe_grouped_gemm_bf16(x, w, scales, bias, chosen, zeros<bf16>(512 * side), 128, 4,
                                     experts, side, side, true, false, nullptr);
}
