#include <hqq.cu>

#include "inputs.h"

int main() {
  const int groups = 1 << 19;
  auto scales = uniform(groups), points = uniform(groups);
  dequantize_4bit_u8_kernel_f32(uniform<uint8_t>(32 * groups, 0, 256), scales, points,
                                zeros(64 * groups), 32, groups);
  dequantize_3bit_32_kernel_f32(uniform<int32_t>(7 * groups, 0, 1 << 30), scales, points,
                                zeros(70 * groups), 7, groups);
}
