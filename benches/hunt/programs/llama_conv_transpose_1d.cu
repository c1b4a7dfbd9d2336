#include <conv-transpose-1d.cu>

#include "ggml_host.h"

int main() {
  const int window = 8, stride = 4, channels = 128, length = 256;
  const int written = (length - 1) * stride + window, n = written * channels;
  conv_transpose_1d_kernel<<<blocks_for(n, 256), 256>>>(
      stride, 0, 1, n, window, channels, channels, 1, length, channels, 1, 1, written, channels, 1,
      1, uniform(window * channels * channels), uniform(length * channels), zeros(n));
}
