#include <blockwise_fp8.cu>

#include "inputs.h"

int main() {
  const int side = 4096, n = side * side, tiles = side / 128;
  auto w = zeros<__nv_fp8_e4m3>(n);
  auto scales = zeros(tiles * tiles);
  launch_quant_fp8_blockwise_kernel_bf16(uniform<bf16>(n), w, scales, side, side, side, tiles, 128,
                                         128, nullptr);
  launch_dequant_fp8_blockwise_kernel_bf16(w, scales, zeros<bf16>(n), side, side, side, tiles, 128,
                                           128, nullptr);
}
