#include <upscale.cu>

#include "ggml_host.h"

int main() {
  const int side = 128, channels = 256, area = side * side, n = channels * area, wide = 2 * side;
  auto x = uniform(n);
  upscale_f32<<<n / 64, 256>>>(x, zeros(4 * n), 4, 4 * side, 4 * area, 4 * n, wide, wide, channels,
                               1, 2, 2, 1, 1);
  for (auto kernel : {upscale_f32_bilinear_antialias, upscale_f32_bicubic})
    kernel<<<n / 64, 256>>>(x, zeros(4 * n), 4, 4 * side, 4 * area, 4 * n, side, side, wide, wide,
                            channels, 1, 2, 2, 1, 1, 0.5f);
}
