#include "device_only.h"

// The crate's file.
#include <conv2d/conv2d.cu>

int main() {
  const size_t images = 16, channels = 64, side = 56, area = side * side;
  const size_t n = images * channels * area;
  const Conv2DOp op{3, 1, 1, 1, 1, images, channels, channels, side, side, side, side};
  auto strides = listed({channels * area, area, side, 1});
  unfold_input_into_patches_f32<<<n / 128, 128>>>(op, uniform(n), strides, zeros(9 * n));
  unfold_output_into_patches_f32<<<n / 128, 128>>>(op, uniform(n), zeros(9 * n));
}
