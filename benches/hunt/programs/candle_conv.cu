#include "device_only.h"

// The crate's file.
#include <conv.cu>

int main() {
  const size_t images = 8, channels = 64, side = 56, area = side * side;
  const size_t n = images * channels * area, blocks = blocks_for(n, 1024);
  auto x = uniform(n), weights = uniform(channels * channels * 9);
  auto plane = listed({images, channels, side, side, channels * area, area, side, 1, channels,
                       channels, 3, 3, channels * 9, 9, 3, 1});
  auto line = listed({images, channels, area, channels * area, area, 1, channels, channels, 3,
                      channels * 3, 3, 1});
  conv1d_f32<<<blocks, 1024>>>(n, area, 1, 1, 1, line, x, weights, zeros(n));
  conv2d_f32<<<blocks, 1024>>>(n, side, side, 1, 1, 1, plane, x, weights, zeros(n));
  conv_transpose1d_f32<<<blocks, 1024>>>(n, area, 1, 1, 0, 1, line, x, weights, zeros(n));
  conv_transpose2d_f32<<<blocks, 1024>>>(n, side, side, 1, 1, 0, 1, plane, x, weights, zeros(n));
  im2col1d_f32<<<blocks * 3, 1024>>>(n, area, 3, 1, 1, 1, line, x, zeros(n * 3));
  col2im1d_f32<<<blocks, 1024>>>(n, area, area / 2 - 1, channels, 4, 2, uniform(2 * n), zeros(n));
  avg_pool2d_f32<<<blocks, 1024>>>(n, 2, 2, 2, 2, plane, x, zeros(n / 4));
  max_pool2d_f32<<<blocks, 1024>>>(n, 2, 2, 2, 2, plane, x, zeros(n / 4));
  upsample_nearest2d_f32<<<blocks * 4, 1024>>>(2 * side, 2 * side, 0.5, 0.5, plane, x,
                                               zeros(4 * n));
  upsample_bilinear2d_f32<<<blocks * 16, 256>>>(2 * side, 2 * side, false, false, 0, false, 0,
                                                plane, x, zeros(4 * n));
}
