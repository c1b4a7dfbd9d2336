#include <blockwise_fp8_gemm.cu>

#include "inputs.h"

int main() {
  const int side = 2048, experts = 16, n = experts * side * side, tiles = side / 128, rows = 256;
  auto bytes = uniform<uint8_t>(n, 0, 100);
  auto* w = (__nv_fp8_e4m3*)bytes.data;
  auto x = uniform<bf16>(rows * side);
  auto scales = uniform(experts * tiles * tiles);
  launch_fp8_matmul_bf16(x, w, scales, zeros<bf16>(rows * side), rows, side, side, tiles, 128, 128,
                         nullptr);
  launch_fp8_indexed_moe_gemm_bf16(x, w, scales, uniform<uint32_t>(32, 0, experts),
                                   zeros<bf16>(32 * side), 8, 4, experts, side, side, tiles, 128,
                                   128, false, nullptr);
}
