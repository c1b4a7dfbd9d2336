#include <dequant.cu>

#include "inputs.h"

int main() {
  const int n = 14336 * 4096;
  auto code = uniform(256), scales = uniform(n / 64);
  auto w = uniform<uint8_t>(n, 0, 256);
  dequantize_blockwise_bf16_int8(code, w, scales, zeros<bf16>(n), 64, n, nullptr);
  dequantize_blockwise_bf16_nf4(code, w, scales, zeros<bf16>(n), 64, n, nullptr);
}
