#include <mxfp4_gemm_wmma.cu>

#include "inputs.h"

int main() {
  const int side = 2880, experts = 16, n = experts * side * side, rows = 1024;
  auto x = uniform<bf16>(rows * side), bias = uniform<bf16>(experts * side);
  auto w = uniform<uint8_t>(n / 2, 0, 256), scales = uniform<uint8_t>(n / 32, 120, 124);
  launch_mxfp4_matmul_wmma_bf16(x, w, scales, bias, zeros<bf16>(rows * side), rows, side, side,
                                true, nullptr);
  launch_mxfp4_moe_grouped_gemm_wmma_bf16(x, w, scales, bias, uniform<uint32_t>(rows, 0, experts),
                                          zeros<bf16>(rows * side), rows / 4, 4, experts, side,
                                          side, true, false, nullptr);
}
