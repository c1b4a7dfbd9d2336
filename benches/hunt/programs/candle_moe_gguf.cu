#include <moe_gguf.cu>

#include "inputs.h"

int main() {
  const int experts = 32, tokens = 64, columns = 1536, depth = 2048, q4_k = 1;
  auto owners = tabulated<int>(tokens, [](size_t i) { return i / 2; });
  moe_gemm_gguf(uniform(tokens * depth), quantised(experts * columns * depth),
                shuffled<int>(tokens), owners, uniform(tokens), zeros(tokens * columns), experts, 1,
                tokens, columns, depth, q4_k, nullptr);
}
