#include "device_only.h"

// The crate's file.
#include <upscale2d/upscale2d.cu>

int main() {
  const size_t images = 16, channels = 64, side = 56, area = side * side;
  const size_t n = images * channels * area;
  const Upscale2dOp op{images, channels, side, 2 * side, side, 2 * side};
  auto strides = listed({channels * area, area, side, 1});
  nearest_upscale2d_bwd_f32<<<n / 32, 128>>>(op, strides, zeros(n), uniform(4 * n));
  bilinear_upscale2d_fwd_f32<<<n / 32, 128>>>(op, strides, uniform(n), zeros(4 * n));
}
