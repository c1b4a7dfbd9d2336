#include <mmq_common.cuh>
#include <mmq_gguf.cuh>

#include "inputs.h"

// One block for each multiprocessor of an H100 works through the tiles, as the crate launches it.
template <ggml_type TYPE, int TILE, bool CHECKED>
void product(int block_length, int columns) {
  const int rows = 8192, depth = 4096, blocks = 132;
  const int shared = mmq_get_nbytes_shared<TYPE>(TILE, 128, 900, 32, 8);
  auto w = quantised(rows * depth / 32 * 34);
  // Formats take a scale as one float or as two halves.
  auto x = uniform<half>((columns * depth / 128 + 128) * 72, 0.5, 1);
  allow_shared(mul_mat_q<TYPE, TILE, CHECKED>, shared);
  mul_mat_q<TYPE, TILE, CHECKED><<<blocks, dim3(32, 8), shared>>>(
      (char*)w.data, (int*)x.data, nullptr, nullptr, zeros(rows * columns),
      zeros(blocks * TILE * 128), depth, rows, columns, depth / block_length, columns, rows, 1, 1,
      0, 0, 0, 1, 1, 0, 0, 0, columns);
}

int main() {
  product<GGML_TYPE_Q4_0, 128, false>(32, 512);
  product<GGML_TYPE_Q8_0, 64, true>(32, 64);
  product<GGML_TYPE_Q3_K, 32, false>(256, 32);
  product<GGML_TYPE_Q4_K, 128, false>(256, 512);
  product<GGML_TYPE_Q6_K, 64, false>(256, 64);
}
