#include "device_only.h"

// The crate's file.
#include <pool2d/pool2d.cu>

int main() {
  const size_t images = 16, channels = 64, side = 112, area = side * side;
  const size_t n = images * channels * area;
  const Pool2dOp op{MAX, 3, 2, 1, 1, images, channels, side, side / 2, side, side / 2};
  auto wide = listed({channels * area, area, side, 1});
  auto narrow = listed({channels * area / 4, area / 4, side / 2, 1});
  auto x = uniform(n), pooled = zeros(n / 4);
  pool2d_fwd_f32<<<n / 512, 128>>>(op, wide, narrow, x, pooled);
  pool2d_bwd_f32<<<n / 128, 128>>>(op, wide, narrow, x, zeros(n), pooled, uniform(n / 4));
}
