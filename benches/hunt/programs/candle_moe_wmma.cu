#include <moe_wmma.cu>

#include "inputs.h"

template <int M, int N, int WARPS>
void product(int tokens) {
  const int experts = 32, columns = 1536, depth = 2048;
  auto offsets = tabulated<int>(experts + 1, [=](size_t i) { return i * tokens / experts; });
  vllm_rs::moe_gemm_grouped_kernel<bf16, M, N, WARPS>
      <<<dim3(experts, columns / 32), 128, 6 << 10>>>(
          uniform<bf16>(tokens * depth), uniform<bf16>(experts * columns * depth),
          shuffled<int>(tokens), offsets, uniform(tokens), zeros<bf16>(tokens * columns), experts,
          1, tokens, columns, depth);
}

int main() {
  product<16, 16, 2>(2048);
  product<8, 32, 1>(64);
}
